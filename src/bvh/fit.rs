//! The fit: writes each leaf and node of a topology, from the bottom up.

use std::mem::MaybeUninit;

use super::assemble::{Fitted, assemble};
use super::node::{Child, Node, WIDTH};
use super::primitives::{Contents, Primitives};
use super::topology::{FitStep, Part, Topology};
use crate::memory::reserved;
use crate::{Build, Result};

/// How many primitives the prefetching runs ahead.
const LOOKAHEAD: usize = 64;

/// Storage for each node and leaf of a topology, or of one part.
pub(super) struct Storage<'a, P: Primitives> {
    pub(super) nodes: &'a mut [MaybeUninit<Node>],
    pub(super) leaves: &'a mut [MaybeUninit<P::Leaf>],
    pub(super) extras: &'a mut [MaybeUninit<P::Extra>],
}

/// Fills the room, and returns the root's contents. It allocates before it writes, so an error
/// changes nothing.
pub(super) fn fit<P: Primitives>(
    topology: &Topology,
    mut room: Storage<'_, P>,
    primitives: &P,
    build: &Build<'_>,
) -> Result<Contents> {
    assert!(primitives.count() == topology.count);
    let (mut jobs, mut next_leaf) = (reserved(topology.parts.len())?, 0);
    for part in &topology.parts {
        let nodes_left = room.nodes.len();
        let (nodes, leaves, extras);
        (nodes, room.nodes) = room.nodes.split_at_mut(part.nodes);
        (leaves, room.leaves) = room.leaves.split_at_mut(part.leaves);
        (extras, room.extras) = room.extras.split_at_mut(part.leaves);
        jobs.push(Job {
            part,
            nodes_left,
            first_leaf: next_leaf,
            room: Storage::<P> {
                nodes,
                leaves,
                extras,
            },
            waiting: reserved(part.height)?,
        });
        next_leaf += part.leaves;
    }
    let (subtrees, top) = jobs.split_at_mut(topology.parts.len() - 1);
    let build = build.sized(topology.count);
    build.run(subtrees, |job| job.run(primitives, &[]))?;
    top[0].run(primitives, subtrees);
    Ok(top[0].waiting[0].contents)
}

struct Job<'a, P: Primitives> {
    part: &'a Part,
    /// The nodes of the whole tree from this part's first on.
    nodes_left: usize,
    first_leaf: usize,
    room: Storage<'a, P>,
    /// Nodes that wait for their parent. In the end it holds the root.
    waiting: Vec<Fitted>,
}

impl<P: Primitives> Job<'_, P> {
    fn run(&mut self, primitives: &P, subtrees: &[Job<'_, P>]) {
        let mut numbers = &self.part.numbers[..];
        let mut subtrees = subtrees.iter().map(|job| job.waiting[0]);
        let mut members = [Fitted::new(Child::ROOT, Contents::NOTHING, 0.0); WIDTH];
        let (mut next_node, mut next_leaf) = (0, 0);
        for step in &self.part.steps {
            let FitStep::Node(step) = *step else {
                self.waiting.extend(subtrees.next());
                continue;
            };
            let nodes = usize::from(step.nodes);
            let rest = self.waiting.len() - nodes;
            members[..nodes].copy_from_slice(&self.waiting[rest..]);
            self.waiting.truncate(rest);
            let (mut leaves, before) = ([&[][..]; WIDTH], numbers.len());
            for (slot, leaf) in leaves.iter_mut().zip(step.leaves(&mut numbers)) {
                *slot = leaf;
            }
            let ahead = numbers.get(LOOKAHEAD..LOOKAHEAD + before - numbers.len());
            primitives.prefetch(ahead.unwrap_or_default());
            let mut count = nodes;
            let put = inlined!(|leaf, extra, contents| {
                self.room.leaves[next_leaf].write(leaf);
                self.room.extras[next_leaf].write(extra);
                let child = Child::leaf::<P::Leaf>(self.first_leaf + next_leaf);
                members[count] = Fitted::new(child, contents, 0.0);
                (count, next_leaf) = (count + 1, next_leaf + 1);
            });
            primitives.pack(&leaves[..step.leaves.into()], put);
            assert!(count == nodes + usize::from(step.leaves));
            let child = Child::node(self.nodes_left - next_node);
            let node = &mut self.room.nodes[next_node];
            self.waiting.push(assemble(&members[..count], child, node));
            next_node += 1;
        }
    }
}
