//! The tree's nodes and leaves.
//!
//! Both lie in one array of cache lines. A child's address then takes no branch on its kind, and a
//! node's children lie side by side. A [`Child`] is trusted, not checked: a ray follows dozens.

use std::mem::MaybeUninit;

use super::LEAF;
use super::node::{Child, Node};
use crate::Result;
use crate::memory::reserved_in_huge_pages;
use crate::packet::Packet;
use crate::simd::prefetch;

/// No leaf has more nodes above it than this.
pub(super) const MAX_DEPTH: usize = 56;

pub(super) type Leaf = Packet<f32, LEAF>;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line(MaybeUninit<[u8; 64]>);

const fn lines_of<T>() -> usize {
    size_of::<T>().div_ceil(size_of::<Line>())
}

/// With this many, even a leaf and a node for each triangle leave a [`Child`] within 32 bits.
pub(super) const MAX_TRIANGLES: usize = 200_000_000;
const _: () = assert!(MAX_TRIANGLES * (lines_of::<Node>() + lines_of::<Leaf>()) < 1 << 31);

#[derive(Clone)]
pub(super) struct Tree {
    lines: Vec<Line>,
}

impl Tree {
    /// An empty root, and room for this many nodes and leaves in all.
    pub(super) fn with_room(nodes: usize, leaves: usize) -> Result<Self> {
        let lines = nodes * lines_of::<Node>() + leaves * lines_of::<Leaf>();
        let lines = reserved_in_huge_pages(lines)?;
        let mut tree = Self { lines };
        tree.add_node();
        Ok(tree)
    }

    pub(super) fn add_node(&mut self) -> Child {
        Child(2 * self.add(Node::EMPTY))
    }

    pub(super) fn add_leaf(&mut self, leaf: Leaf) -> Child {
        Child(2 * self.add(leaf) + 1)
    }

    /// Replaces a node that [`Self::add_node`] made.
    pub(super) fn set_node(&mut self, child: Child, node: Node) {
        self.write(child.0 as usize / 2, node);
    }

    fn add<T>(&mut self, item: T) -> u32 {
        let first = self.lines.len();
        (self.lines).resize(first + lines_of::<T>(), Line(MaybeUninit::uninit()));
        self.write(first, item);
        first as u32
    }

    fn write<T>(&mut self, first: usize, item: T) {
        const { assert!(align_of::<T>() <= align_of::<Line>()) };
        let lines = &mut self.lines[first..first + lines_of::<T>()];
        // SAFETY: the lines are long and aligned enough, and may hold any bytes.
        unsafe { lines.as_mut_ptr().cast::<T>().write(item) };
    }

    pub(super) fn bytes(&self) -> usize {
        self.lines.capacity() * size_of::<Line>()
    }

    /// A node's address, or half a line past a leaf's.
    #[inline(always)]
    fn address(&self, child: Child) -> *const u8 {
        let offset = child.0 as usize * (size_of::<Line>() / 2);
        self.lines.as_ptr().cast::<u8>().wrapping_add(offset)
    }

    /// # Safety
    /// `child` is the root, or comes from a node of this tree and is no leaf.
    #[inline(always)]
    pub(super) unsafe fn node(&self, child: Child) -> &Node {
        // SAFETY: `add_node` wrote a node there.
        unsafe { &*self.address(child).cast() }
    }

    /// # Safety
    /// `child` comes from a node of this tree, and is a leaf.
    #[inline(always)]
    pub(super) unsafe fn leaf(&self, child: Child) -> &Leaf {
        // SAFETY: `add_leaf` wrote a leaf there.
        unsafe { &*self.address(child).sub(size_of::<Line>() / 2).cast() }
    }

    /// Asks for the four lines that a visit to either kind reads.
    #[inline(always)]
    pub(super) fn prefetch(&self, child: Child) {
        for line in 0..4 {
            prefetch(self.address(child).wrapping_add(line * size_of::<Line>()));
        }
    }
}
