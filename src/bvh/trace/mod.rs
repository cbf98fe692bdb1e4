//! Traversals for rays: one alone, a tile of rays that are alike, and unlike rays in turns. Each
//! takes the work at a leaf as a parameter.

mod single;
mod slab;
mod stack;
mod tile;
mod turns;

use std::marker::PhantomData;

pub(crate) use single::traverse;
pub(crate) use slab::{SlabRay, Slabs};
pub(crate) use tile::{Column, TILE, TileCost, TileLeaves, TileSlabs, groups, lanes_of};
pub(crate) use turns::{SLOTS, TurnLeaves, Turns, Walker};

use super::{Bvh, Child, Node};
use crate::array::Each;
use crate::simd::{Isa, Lanes, prefetch};

/// A tree's nodes and leaves, as one pointer. A [`Child`] is trusted, not checked: a ray follows
/// dozens.
#[derive(Clone, Copy)]
pub(crate) struct Nodes<'a>(*const u8, PhantomData<&'a Bvh>);

// SAFETY: it is a shared reference to a tree.
unsafe impl Send for Nodes<'_> {}
// SAFETY: as above.
unsafe impl Sync for Nodes<'_> {}

impl Bvh {
    #[inline(always)]
    pub(crate) fn nodes(&self) -> Nodes<'_> {
        Nodes(self.base(), PhantomData)
    }
}

impl<'a> Nodes<'a> {
    /// A node's address, or half a line past a leaf's.
    #[inline(always)]
    fn address(self, child: Child) -> *const u8 {
        self.0.wrapping_add(child.0 as usize * 32)
    }

    /// # Safety
    /// `child` is the root, or comes from a node of this tree and is no leaf.
    #[inline(always)]
    pub(crate) unsafe fn node(self, child: Child) -> &'a Node {
        // SAFETY: the fit wrote a node there.
        unsafe { &*self.address(child).cast() }
    }

    /// # Safety
    /// `child` is a leaf of this tree, and its leaves start with an `L`.
    #[inline(always)]
    pub(crate) unsafe fn leaf<L>(self, child: Child) -> &'a L {
        // SAFETY: the fit wrote a leaf there.
        unsafe { &*self.address(child).sub(32).cast() }
    }

    /// Asks for the four lines that a visit to either kind reads.
    #[inline(always)]
    pub(crate) fn prefetch(self, child: Child) {
        for line in 0..4 {
            prefetch(self.address(child).wrapping_add(64 * line));
        }
    }
}

impl Node {
    /// A bit for each slot that a ray can hit something in, if it doesn't move on the axes `still`.
    #[inline(always)]
    fn unparallel(&self, still: u32) -> u32 {
        self.orders[still as usize % 8] >> 24
    }

    /// [`Isa::sift`] for a ray or tile of an octant, without the slots that it is parallel to.
    #[inline(always)]
    fn sift<I: Isa>(
        &self,
        isa: I,
        [octant, still]: [u32; 2],
        [entry, mut exit]: [I::F32x8; 2],
        payload: I::F32x8,
    ) -> ([I::F32x8; 2], u32) {
        if still != 0 {
            let kept = self.unparallel(still);
            let signs = [0, 1, 2, 3, 4, 5, 6, 7]
                .each(|slot| f32::from_bits(!(kept >> slot & 1).wrapping_neg()));
            // All ones are a NaN, which is after nothing.
            exit = exit | Lanes::load(&signs);
        }
        isa.sift(self.orders[octant as usize % 8], [entry, exit], payload)
    }
}
