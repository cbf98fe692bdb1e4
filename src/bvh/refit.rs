//! The fit: writes each leaf and node of a topology, from the bottom up.

use std::array::from_fn;

use super::line::{Line, lines_of, write};
use super::topology::{Part, Step, Topology};
use super::{Build, Child, Contents, Node, Primitives, WIDE};
use crate::Result;
use crate::memory::reserved;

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
    build.for_each(subtrees, |job| job.run(primitives, &[]))?;
    top[0].run(primitives, subtrees);
    Ok(top[0].waiting[0].contents)
}

/// A leaf or a node that has been written.
#[derive(Clone, Copy)]
struct Fitted {
    child: Child,
    contents: Contents,
    /// The area of its boxes: in proportion to the visits that a random ray pays it.
    cost: f64,
}

impl Fitted {
    const UNUSED: Self = Self {
        child: Child::ROOT,
        contents: Contents::NOTHING,
        cost: 0.0,
    };

    fn hits_a_visit(&self) -> f64 {
        self.contents.cover / (self.cost + f64::MIN_POSITIVE)
    }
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
        for step in &self.part.steps {
            let Step::Node(step) = *step else {
                self.waiting
                    .extend(subtrees.next().map(|job| job.waiting[0]));
                continue;
            };
            let (mut members, nodes) = ([Fitted::UNUSED; WIDE], usize::from(step.nodes));
            let rest = self.waiting.len() - nodes;
            members[..nodes].copy_from_slice(&self.waiting[rest..]);
            self.waiting.truncate(rest);
            let leaves = step.leaves(lines_of::<P::Leaf>(), &mut numbers);
            for (member, (line, numbers)) in members[nodes..].iter_mut().zip(leaves) {
                let (leaf, contents) = primitives.pack(numbers);
                write(&mut self.lines[line..], leaf);
                let (child, cost) = (
                    Child::leaf_at(self.first_line + line),
                    contents.bounds.area(),
                );
                *member = Fitted {
                    child,
                    contents,
                    cost,
                };
            }
            // A ray that wants any hit takes the slots in order.
            members[..nodes + usize::from(step.leaves)]
                .sort_unstable_by(|a, b| b.hits_a_visit().total_cmp(&a.hits_a_visit()));
            write(&mut self.lines[step.line as usize..], node(&members));
            let contents = members
                .iter()
                .fold(Contents::NOTHING, |all, one| all.union(one.contents));
            self.waiting.push(Fitted {
                child: Child::node_at(self.first_line + step.line as usize),
                contents,
                cost: contents.bounds.area() + members.iter().map(|one| one.cost).sum::<f64>(),
            });
        }
    }
}

fn node(members: &[Fitted; WIDE]) -> Node {
    let boxes = members.map(|member| member.contents.bounds.padded());
    let order = |octant: usize| {
        let depths = boxes.map(|bounds| {
            let along = |axis: usize| {
                (bounds.low[axis] + bounds.high[axis]) * (1.0 - 2.0 * (octant >> axis & 1) as f32)
            };
            along(0) + along(1) + along(2)
        });
        let mut slots: [usize; WIDE] = from_fn(|slot| slot);
        slots.sort_unstable_by(|&a, &b| depths[a].total_cmp(&depths[b]));
        slots
            .iter()
            .fold(0, |order, &slot| order << 3 | slot as u32)
    };
    let flat = |axes: usize| {
        let bit = |slot: usize| u32::from(members[slot].contents.flat >> axes & 1) << slot;
        (0..WIDE).map(bit).sum::<u32>()
    };
    Node {
        planes: from_fn(|row| boxes.map(|bounds| [bounds.low, bounds.high][row % 2][row / 2])),
        children: members.map(|member| member.child),
        orders: from_fn(|index| order(index) | flat(index) << 24),
    }
}
