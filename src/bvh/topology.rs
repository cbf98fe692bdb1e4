//! A BVH's shape without its boxes: the program that a fit runs.

use super::line::lines_of;
use super::{Child, Node};

/// No leaf has more nodes above it than this.
pub(crate) const MAX_DEPTH: usize = 56;

/// The most primitives in any kind of leaf.
pub(super) const MAX_LEAF: usize = 4;

pub(super) struct Topology {
    /// The nodes above the subtrees. Its lines come first, and theirs follow in order.
    pub(super) top: Part,
    /// Each can be fitted by a task of its own.
    pub(super) subtrees: Vec<Part>,
    pub(super) count: usize,
    pub(super) leaf_lines: usize,
}

/// Nodes and leaves in a run of lines that starts with their root.
#[derive(Default)]
pub(super) struct Part {
    /// Children come before their parent.
    pub(super) steps: Vec<Step>,
    /// The primitives of each leaf, in the order of the steps.
    pub(super) numbers: Vec<u32>,
    pub(super) lines: usize,
    /// The most results that wait for their parent at once.
    pub(super) height: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// The next subtree's result.
    Subtree,
    Node(NodeStep),
}

/// Lines are counted from the part's first.
#[derive(Clone, Copy)]
pub(super) struct NodeStep {
    pub(super) line: u32,
    /// Its leaves lie side by side from here.
    pub(super) leaf_line: u32,
    /// How many of the waiting results are its children.
    pub(super) nodes: u8,
    pub(super) leaves: u8,
    /// Two bits for each leaf: one less than the number of its primitives.
    pub(super) leaf_sizes: u16,
}

impl NodeStep {
    /// Each leaf's line and primitives, which it takes from the start of `numbers`.
    #[inline(always)]
    pub(super) fn leaves<'a>(
        self,
        leaf_lines: usize,
        numbers: &mut &'a [u32],
    ) -> impl Iterator<Item = (usize, &'a [u32])> + use<'a> {
        let size = move |leaf: usize| usize::from(self.leaf_sizes >> (2 * leaf)) % MAX_LEAF + 1;
        let leaves = 0..usize::from(self.leaves);
        let mut own;
        (own, *numbers) = numbers.split_at(leaves.clone().map(size).sum());
        leaves.map(move |leaf| {
            let taken;
            (taken, own) = own.split_at(size(leaf));
            (self.leaf_line as usize + leaf * leaf_lines, taken)
        })
    }
}

impl Topology {
    pub(super) fn lines(&self) -> usize {
        self.parts().map(|(_, part)| part.lines).sum()
    }

    pub(super) fn bytes(&self) -> usize {
        let of_part = |(_, part): (usize, &Part)| {
            part.steps.capacity() * size_of::<Step>() + part.numbers.capacity() * size_of::<u32>()
        };
        self.subtrees.capacity() * size_of::<Part>() + self.parts().map(of_part).sum::<usize>()
    }

    /// Each part under its first line, the top first.
    pub(super) fn parts(&self) -> impl Iterator<Item = (usize, &Part)> {
        [&self.top]
            .into_iter()
            .chain(&self.subtrees)
            .scan(0, |next, part| {
                *next += part.lines;
                Some((*next - part.lines, part))
            })
    }

    /// Each leaf, with its primitives.
    pub(super) fn leaves(&self) -> impl Iterator<Item = (Child, &[u32])> {
        self.parts().flat_map(move |(first, part)| {
            let mut numbers = &part.numbers[..];
            let nodes = part.steps.iter().filter_map(|step| match step {
                Step::Subtree => None,
                Step::Node(node) => Some(node),
            });
            let leaves = nodes.flat_map(move |node| node.leaves(self.leaf_lines, &mut numbers));
            leaves.map(move |(line, numbers)| (Child::leaf_at(first + line), numbers))
        })
    }
}

pub(super) const NODE_LINES: usize = lines_of::<Node>();
