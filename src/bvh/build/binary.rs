//! A binary tree, and the choice of which forks become wide nodes.
//!
//! That choice makes the wide nodes' total area least, after Ylitie, Karras and Laine, "Efficient
//! incoherent ray traversal on GPUs through compressed wide BVHs" (2017).

use std::ops::Range;

use super::reference::{Bounds, Meter};
use crate::Result;
use crate::bvh::node::WIDTH;
use crate::memory::{TryGrow, collected, filled, reserved};
use crate::simd::{Isa, Lanes, Portable};

#[derive(Clone, Copy)]
pub(super) enum Link {
    /// A run of the tree's references: the first, and their count.
    Leaf(u32, u8),
    Fork(u32),
    /// From the top tree to the root of another.
    Subtree(u32),
}

impl Link {
    /// A leaf's references.
    pub(super) fn range(self) -> Range<usize> {
        match self {
            Self::Leaf(first, count) => first as usize..first as usize + usize::from(count),
            _ => 0..0,
        }
    }
}

impl Default for Link {
    /// Nothing.
    fn default() -> Self {
        Self::Leaf(0, 0)
    }
}

/// A fork and one of its sides, or `None` for the root's place.
pub(super) type Parent = Option<(u32, u8)>;

/// Each fork comes before its children.
#[derive(Default)]
pub(super) struct Forks {
    pub(super) root: Link,
    pub(super) forks: Vec<[Link; 2]>,
}

impl Forks {
    pub(super) fn with_capacity(forks: usize) -> Result<Self> {
        let (root, forks) = (Link::default(), reserved(forks)?);
        Ok(Self { root, forks })
    }

    pub(super) fn link(&mut self, parent: Parent, link: Link) {
        match parent {
            Some((fork, side)) => self.forks[fork as usize][usize::from(side) % 2] = link,
            None => self.root = link,
        }
    }

    #[inline(always)]
    pub(super) fn add_fork(&mut self, parent: Parent) -> Result<u32> {
        let fork = self.forks.len() as u32;
        self.forks.try_push([Link::default(); 2])?;
        self.link(parent, Link::Fork(fork));
        Ok(fork)
    }
}

/// What a fork's parent needs to know of it.
#[derive(Clone, Copy)]
struct Summary {
    bounds: Bounds,
    /// With `n + 1` slots in a wide node, the least total area of the wide nodes below. The last
    /// four bits of each hold its share.
    areas: [f32; WIDTH],
}

/// A tree that is ready to collapse.
pub(super) struct Binary {
    pub(super) tree: Forks,
    /// For each fork, with `n + 1` slots in a wide node, how many its first child should get. 0
    /// means that the fork should take one slot, as a wide node of its own.
    pub(super) shares: Vec<[u8; WIDTH]>,
    /// Each reference's primitive.
    pub(super) numbers: Vec<u32>,
    root: Summary,
}

impl Binary {
    pub(super) fn new(
        tree: Forks,
        references: &[Bounds],
        subtrees: &[Self],
        meter: Meter,
    ) -> Result<Self> {
        let count = tree.forks.len();
        // The last forks' summaries, in reverse.
        let mut done = reserved(count)?;
        let summary = inlined!(|link: Link, done: &[Summary]| match link {
            Link::Leaf(..) => Summary {
                bounds: Bounds::of_all::<Portable>(&references[link.range()]),
                // Not zero, so that the sums stay normal numbers with a share in their last bits.
                areas: [f32::MIN_POSITIVE; WIDTH],
            },
            Link::Fork(index) => done[count - 1 - index as usize],
            Link::Subtree(index) => subtrees[index as usize].root,
        });
        let mut shares = filled([0; WIDTH], count)?;
        let (forks, results) = (tree.forks.iter().zip(&mut shares).rev(), &mut done);
        dispatch!(|isa| for (&[left, right], shares) in forks {
            let (left, right) = (summary(left, results), summary(right, results));
            let bounds = left.bounds.union::<Portable>(&right.bounds);
            let areas = share_slots(isa, [&left.areas, &right.areas], meter.area(&bounds));
            *shares = each!(areas, |area| area.to_bits() as u8 % 16);
            results.push(Summary { bounds, areas });
        });
        Ok(Self {
            root: summary(tree.root, &done),
            numbers: collected(references.iter().map(Bounds::number))?,
            tree,
            shares,
        })
    }
}

#[inline(always)]
fn share_slots<I: Isa>(_: I, [left, right]: [&[f32; WIDTH]; 2], area: f32) -> [f32; WIDTH] {
    /// Above any sum of areas.
    const TOO_FEW: f32 = 1e37;
    let untagged = I::F32x16::splat(f32::from_bits(!15));
    let mut best = I::F32x16::splat(TOO_FEW);
    // Each share reads the right side's areas from that many places earlier.
    let shifted = [[TOO_FEW; WIDTH], *right];
    let shifted = shifted.as_flattened();
    for share in 1..WIDTH {
        let rest = shifted[WIDTH - share..].first_chunk().unwrap_or(right);
        let total = I::F32x16::splat(left[share - 1]) + I::F32x16::load(rest);
        best = best.min(total & untagged | I::F32x16::splat(f32::from_bits(share as u32)));
    }
    // With all the slots it is that wide node, so it can't choose to be another.
    let mut all_but_last = [0.0; WIDTH];
    all_but_last[WIDTH - 1] = TOO_FEW;
    let all_but_last = I::F32x16::load(&all_but_last);
    let alone = I::F32x16::splat(area + best.to_array()[WIDTH - 1]) + all_but_last;
    best.min(alone & untagged).to_array()
}
