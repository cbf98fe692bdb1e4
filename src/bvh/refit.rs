//! The fit: writes each leaf and node of a topology, from the bottom up.

use super::assemble::{Fitted, assemble};
use super::line::{Line, lines_of, write};
use super::topology::{Part, Step, Topology};
use super::{Build, Child, Contents, Primitives, WIDE};
use crate::Result;
use crate::memory::reserved;

/// How many primitives the prefetching runs ahead.
const LOOKAHEAD: usize = 32;

/// Returns the root's contents. It allocates before it writes, so an error changes nothing.
pub(super) fn fit<P: Primitives>(
    topology: &Topology,
    mut lines: &mut [Line],
    primitives: &P,
    build: &Build<'_>,
) -> Result<Contents> {
    assert!(primitives.count() == topology.count && lines_of::<P::Leaf>() == topology.leaf_lines);
    let mut jobs = reserved(1 + topology.subtrees.len())?;
    for (first_line, part) in topology.parts() {
        let own;
        (own, lines) = lines.split_at_mut(part.lines);
        jobs.push(Job {
            part,
            first_line,
            lines: own,
            waiting: reserved(part.height)?,
        });
    }
    let (top, subtrees) = jobs.split_at_mut(1);
    build
        .sized(topology.count)
        .for_each(subtrees, |job| job.run(primitives, &[]))?;
    top[0].run(primitives, subtrees);
    Ok(top[0].waiting[0].contents)
}

struct Job<'a> {
    part: &'a Part,
    first_line: usize,
    lines: &'a mut [Line],
    /// Nodes that wait for their parent. In the end it holds the root.
    waiting: Vec<Fitted>,
}

impl Job<'_> {
    fn run<P: Primitives>(&mut self, primitives: &P, subtrees: &[Job<'_>]) {
        let (mut numbers, mut subtrees) = (&self.part.numbers[..], subtrees.iter());
        let mut members = [Fitted::leaf(Child::ROOT, Contents::NOTHING); WIDE];
        for step in &self.part.steps {
            let Step::Node(step) = *step else {
                self.waiting
                    .extend(subtrees.next().map(|job| job.waiting[0]));
                continue;
            };
            let nodes = usize::from(step.nodes);
            let rest = self.waiting.len() - nodes;
            members[..nodes].copy_from_slice(&self.waiting[rest..]);
            self.waiting.truncate(rest);
            let (mut leaves, before) = ([&[][..]; WIDE], numbers.len());
            for (slot, (_, leaf)) in leaves
                .iter_mut()
                .zip(step.leaves(lines_of::<P::Leaf>(), &mut numbers))
            {
                *slot = leaf;
            }
            let ahead = numbers.get(LOOKAHEAD..LOOKAHEAD + before - numbers.len());
            primitives.prefetch(ahead.unwrap_or_default());
            let (mut count, mut line) = (nodes, step.leaf_line as usize);
            primitives.pack(
                &leaves[..step.leaves.into()],
                #[inline(always)]
                |leaf, contents| {
                    write(&mut self.lines[line..], leaf);
                    members[count] = Fitted::leaf(Child::leaf_at(self.first_line + line), contents);
                    (count, line) = (count + 1, line + lines_of::<P::Leaf>());
                },
            );
            assert!(count == nodes + usize::from(step.leaves));
            let child = Child::node_at(self.first_line + step.line as usize);
            let lines = &mut self.lines[step.line as usize..];
            self.waiting.push(assemble(&members[..count], child, lines));
        }
    }
}
