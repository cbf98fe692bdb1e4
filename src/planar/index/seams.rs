//! Counting a ray's crossings with a whole node of an area's BVH, without opening it.
//!
//! A *seam* is a point of the chain, between two slots. It splits at most one ring, and
//! the chain from that ring's first point to the seam crosses a level line an odd number of times
//! just if its two ends lie on opposite sides. Whole rings cross an even number of times. So the
//! parity of any run of edges follows from the seams at its two ends, and a ray needs to open only
//! the nodes that hold its origin, however many parts lie beyond.

use crate::planar::geometry::WIDTH;
use crate::planar::tree::{BoxTree, NodeId};
use crate::simd::{Isa, Lanes, prefetch_all};
use crate::{Result, memory};

/// The `y` of a seam, and that of the first point of the ring that it splits.
pub(crate) type Seam = [f64; 2];

/// The seam after the last edge, which splits no ring.
pub(crate) const LAST_SEAM: Seam = [0.0; 2];

/// For each node of a tree, the seams before, between and after its children, a height to a row.
#[derive(Default)]
pub(crate) struct Seams(Vec<[[f64; WIDTH + 1]; 2]>);

impl Seams {
    /// `before_leaves` holds the seam before each item of `tree`.
    pub(crate) fn new(tree: &BoxTree, before_leaves: &[Seam]) -> Result<Self> {
        let mut rows = memory::reserved(tree.node_count())?;
        for level in 1..=tree.root().level {
            let leaves_each = 1usize << (WIDTH.ilog2() * (level - 1));
            for first in (0..before_leaves.len()).step_by(leaves_each.saturating_mul(WIDTH)) {
                let seam = |lane: usize| {
                    let leaf = first.saturating_add(lane.saturating_mul(leaves_each));
                    before_leaves.get(leaf).unwrap_or(&LAST_SEAM)
                };
                rows.push([0, 1].map(|end| std::array::from_fn(|lane| seam(lane)[end])));
            }
        }
        Ok(Self(rows))
    }

    /// A bit for each child of `node` whose edges cross the line just above `y` an odd number of
    /// times. The tree's nodes are stored.
    #[inline(always)]
    pub(crate) fn odd_children<I: Isa>(&self, tree: &BoxTree, node: NodeId, y: f64) -> u32 {
        let mut odd = 0;
        for [row @ .., last] in &self.0[tree.position(node)] {
            odd ^= I::F64x8::splat(y).lt(Lanes::load(row)).bits() | u32::from(y < *last) << WIDTH;
        }
        odd ^ odd >> 1
    }

    #[inline(always)]
    pub(crate) fn prefetch_root(&self) {
        self.0.last().inspect(|root| prefetch_all(*root));
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        memory::held(&self.0)
    }
}
