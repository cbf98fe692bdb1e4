//! What the searches need from a shape, be it indexed or a ring in the caller's array.

pub(super) mod cast;
pub(super) mod ring;

use std::mem::MaybeUninit;
use std::ops::Deref;

use super::geometry::{Bounds, Edge, Point, WIDTH};
use super::index::{Indexed, Leaf};
use super::tree::{NodeId, Walk};
use crate::simd::{Isa, set_lanes};

/// The edges of a shape, in the leaves of a BVH.
#[derive(Clone, Copy)]
pub(crate) struct Outline<'a> {
    shape: &'a Indexed,
    /// If the shape is [unstored](Indexed::unstored), its leaves and nodes are worked out from this.
    pub(crate) ring: &'a [Point],
    /// Whether it stands for all that is outside its shape, with the same edges.
    pub(crate) is_exterior: bool,
}

impl Deref for Outline<'_> {
    type Target = Indexed;

    fn deref(&self) -> &Indexed {
        self.shape
    }
}

impl<'a> Outline<'a> {
    #[inline(always)]
    pub(crate) fn of(shape: &'a Indexed) -> Self {
        Self {
            shape,
            ring: &[],
            is_exterior: false,
        }
    }

    /// The same edges, with the fill on their other side.
    #[inline(always)]
    pub(crate) fn exterior(mut self) -> Self {
        self.is_exterior = true;
        self
    }

    /// A bit for each child whose box meets `query`, and maybe for others: for a single search.
    #[inline(always)]
    fn children_near<I: Isa>(&self, node: NodeId, query: &Bounds, budget: &mut Budget) -> u32 {
        if let Some(boxes) = self.tree.stored(node) {
            return boxes.meeting::<I>(query);
        }
        let count = ring::child_count(self.ring, node);
        // Working out the boxes above the leaves would read the points once more for each level.
        if node.level > 1 {
            return (1 << count) - 1;
        }
        budget.spend(count);
        // With no seams, a ray must open all that lies to its east.
        let reach = Bounds::new(query.low, [f64::INFINITY, query.high[1]]);
        let mut near = 0;
        for lane in 0..count {
            near |= u32::from(ring::child::<I>(self.ring, node, lane).meets(&reach)) << lane;
        }
        near
    }

    /// Among an area's children that are not near a point, a bit for each that a ray from there due
    /// east crosses an odd number of times.
    #[inline(always)]
    fn children_crossed<I: Isa>(&self, node: NodeId, [x, y]: Point) -> u32 {
        let Some(boxes) = self.tree.stored(node) else {
            return 0;
        };
        boxes.east_of::<I>(x) & self.seams.odd_children::<I>(&self.tree, node, y)
    }

    #[inline(always)]
    pub(crate) fn leaf<'r>(&'r self, index: usize, room: &'r mut MaybeUninit<Leaf>) -> &'r Leaf {
        match self.leaves.get(index) {
            Some(leaf) => leaf,
            None => room.write(ring::leaf(self.ring, index)),
        }
    }

    /// The first answer that `test` gives for a slot and its edge, whose box meets `query`.
    #[inline(always)]
    pub(crate) fn find_near<I: Isa, T>(
        &self,
        query: &Bounds,
        budget: &mut Budget,
        mut test: impl FnMut(usize, Edge) -> Option<T>,
    ) -> Option<T> {
        let mut walk = Walk::below(self.tree.root());
        while let Some(index) = walk.next(inlined!(|at| self.children_near::<I>(at, query, budget)))
        {
            let room = &mut MaybeUninit::uninit();
            let leaf = self.leaf(index, room);
            let near = leaf.near::<I>(query);
            budget.spend(1 + near.count_ones() as usize);
            for lane in set_lanes(near) {
                if let Some(answer) = test(index * WIDTH + lane, leaf.get(lane)) {
                    return Some(answer);
                }
            }
        }
        None
    }
}

/// What it costs to orient the edges of a leaf in lanes, or two edges exactly.
pub(crate) const STEPS_TO_ORIENT: usize = 6;

/// The work left before a method gives way to another, in steps of about one node or leaf.
#[derive(Clone, Copy)]
pub(crate) struct Budget(i64);

impl Budget {
    pub(crate) const UNLIMITED: Self = Self(i64::MAX);

    #[inline(always)]
    pub(crate) fn of(steps: u64) -> Self {
        Self(steps.min(i64::MAX as u64) as i64)
    }

    pub(crate) fn spend(&mut self, steps: usize) {
        self.0 -= steps as i64;
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.0 < 0
    }
}
