//! A BVH's shape without its boxes: the program that a fit runs.

use crate::memory::held;

/// No leaf has more nodes above it than this.
pub(super) const MAX_DEPTH: usize = 56;

/// On no path from the root do the nodes have more other children than this, all together. It
/// bounds the stack of every traversal.
pub(super) const MAX_PUT_OFF: usize = 224;

/// The most primitives in any kind of leaf.
pub(super) const MAX_LEAF: usize = 8;

/// Nodes and leaves are stored in the order of the steps that write them, part after part.
pub(crate) struct Topology {
    /// Subtrees, each of which can be fitted by a task of its own, and last the nodes above them.
    pub(super) parts: Vec<Part>,
    pub(super) count: usize,
}

#[derive(Default)]
pub(super) struct Part {
    /// Children come before their parent.
    pub(super) steps: Vec<FitStep>,
    /// The primitives of each leaf, in the order of the steps.
    pub(super) numbers: Vec<u32>,
    pub(super) nodes: usize,
    pub(super) leaves: usize,
    /// The most results that wait for their parent at once.
    pub(super) height: usize,
}

#[derive(Clone, Copy)]
pub(super) enum FitStep {
    /// The next subtree's result.
    Subtree,
    Node(NodeStep),
}

#[derive(Clone, Copy, Default)]
pub(super) struct NodeStep {
    /// How many of the waiting results are its children.
    pub(super) nodes: u8,
    pub(super) leaves: u8,
    /// Three bits for each leaf: one less than the number of its primitives.
    pub(super) leaf_sizes: u64,
}

impl NodeStep {
    /// Each leaf's primitives, which it takes from the start of `numbers`.
    #[inline(always)]
    pub(super) fn leaves<'a>(
        self,
        numbers: &mut &'a [u32],
    ) -> impl Iterator<Item = &'a [u32]> + use<'a> {
        let size = move |leaf: u8| (self.leaf_sizes >> (3 * leaf)) as usize % MAX_LEAF + 1;
        let mut own;
        (own, *numbers) = numbers.split_at((0..self.leaves).map(size).sum());
        (0..self.leaves).map(move |leaf| own.split_off(..size(leaf)).unwrap_or_default())
    }
}

impl Topology {
    pub(super) fn nodes(&self) -> usize {
        self.parts.iter().map(|part| part.nodes).sum()
    }

    pub(super) fn leaves(&self) -> usize {
        self.parts.iter().map(|part| part.leaves).sum()
    }

    pub(super) fn bytes(&self) -> usize {
        let of_part = |part: &Part| held(&part.steps) + held(&part.numbers);
        held(&self.parts) + self.parts.iter().map(of_part).sum::<usize>()
    }

    /// The primitives of each leaf, in the order in which the leaves are stored.
    pub(crate) fn numbers(&self) -> impl Iterator<Item = &[u32]> {
        self.parts.iter().flat_map(|part| {
            let mut numbers = &part.numbers[..];
            let nodes = part.steps.iter().filter_map(|step| match step {
                FitStep::Subtree => None,
                FitStep::Node(node) => Some(node),
            });
            nodes.flat_map(move |node| node.leaves(&mut numbers))
        })
    }
}
