//! The tree's nodes and leaves.

use super::LEAF;
use super::slabs::pad;
use crate::packet::Packet;

/// Children of a node.
pub(super) const WIDE: usize = 8;
/// No leaf has more nodes above it than this.
pub(super) const MAX_DEPTH: usize = 64;

/// A node or a leaf of one tree.
#[derive(Clone, Copy)]
pub(super) struct Child(pub(super) u32);

impl Child {
    pub(super) const ROOT: Self = Self(0);

    pub(super) fn node(index: usize) -> Self {
        Self(2 * index as u32)
    }

    pub(super) fn leaf(index: usize) -> Self {
        Self(2 * index as u32 + 1)
    }

    #[inline(always)]
    pub(super) fn is_leaf(self) -> bool {
        self.0 & 1 != 0
    }

    #[inline(always)]
    pub(super) fn index(self) -> usize {
        self.0 as usize / 2
    }
}

#[derive(Clone)]
#[repr(C, align(64))]
pub(super) struct Node {
    /// The children's boxes: low x, high x, low y, and so on. An empty slot's is inside out.
    pub(super) planes: [[f32; WIDE]; 6],
    pub(super) children: [Child; WIDE],
}

impl Node {
    pub(super) const EMPTY: Self = {
        let (low, high) = ([f32::INFINITY; WIDE], [f32::NEG_INFINITY; WIDE]);
        Self {
            planes: [low, high, low, high, low, high],
            children: [Child::ROOT; WIDE],
        }
    };

    pub(super) fn set(&mut self, slot: usize, corners: [[f32; 3]; 2], child: Child) {
        let [low, high] = pad(corners);
        for axis in 0..3 {
            self.planes[2 * axis][slot] = low[axis];
            self.planes[2 * axis + 1][slot] = high[axis];
        }
        self.children[slot] = child;
    }
}

#[derive(Clone)]
#[repr(align(64))]
pub(super) struct Leaf(pub(super) Packet<f32, LEAF>);

#[derive(Clone)]
pub(super) struct Tree {
    pub(super) nodes: Vec<Node>,
    pub(super) leaves: Vec<Leaf>,
}

impl Tree {
    pub(super) fn new(nodes: Vec<Node>, leaves: Vec<Leaf>) -> Self {
        Self { nodes, leaves }
    }

    pub(super) fn bytes(&self) -> usize {
        self.nodes.capacity() * size_of::<Node>() + self.leaves.capacity() * size_of::<Leaf>()
    }
}
