//! What the searches need from a shape, be it indexed or a ring in the caller's array.

pub(super) mod cast;
pub(super) mod region;
pub(super) mod ring;

use std::borrow::Borrow;

use super::geometry::bounds::{Bounds, Boxes, WIDTH};
use super::geometry::edges::Edge;
use super::geometry::{Point, ShapeKind};
use super::index::leaf::Leaf;
use super::tree::{NodeId, Walk};
use crate::location::Location;
use crate::simd::{Isa, set_lanes};

/// The edges of a shape, in the leaves of a BVH.
pub(crate) trait Outline {
    fn kind(&self) -> ShapeKind;

    /// Whether it stands for all that is outside its shape, with the same outline.
    fn is_exterior(&self) -> bool;

    /// The box of the edges.
    fn bounds(&self) -> &Bounds;

    fn root(&self) -> NodeId;

    fn children<I: Isa>(&self, node: NodeId) -> impl Borrow<Boxes>;

    /// What [`Self::children`] costs, in the steps of a [`Budget`].
    fn steps_to_open(&self, node: NodeId) -> usize;

    /// A bit for each child whose box meets `query`, and maybe for others: for a single search.
    fn children_near<I: Isa>(&self, node: NodeId, query: &Bounds) -> u32;

    /// Among the children that are not near `point`, a bit for each that a ray from there due east
    /// crosses an odd number of times. Only for an area.
    fn children_crossed<I: Isa>(&self, node: NodeId, point: Point) -> u32;

    fn leaf<I: Isa>(&self, index: usize) -> impl Borrow<Leaf>;

    /// Where `point`, which is within the box, lies among the rings, if that is known without a
    /// ray. It is the same for an exterior.
    fn known_location(&self, point: Point) -> Option<Location>;

    /// Whether `test` holds for the first edge of any part, among those that start in `query` at
    /// least.
    fn any_start<I: Isa>(&self, query: &Bounds, test: impl FnMut(Edge) -> bool) -> bool;

    fn is_one_ring(&self) -> bool;

    /// Whether an odd number of line ends lie at `point`.
    fn is_end(&self, point: Point) -> bool;

    /// The first answer that `test` gives for a slot and its edge, whose box meets `query`.
    #[inline(always)]
    fn find_near<I: Isa, T>(
        &self,
        query: &Bounds,
        budget: &mut Budget,
        mut test: impl FnMut(usize, Edge) -> Option<T>,
    ) -> Option<T> {
        let mut walk = Walk::below(self.root());
        while let Some(index) = walk.next(
            #[inline(always)]
            |node| self.children_near::<I>(node, query),
        ) {
            let leaf = self.leaf::<I>(index);
            let leaf = leaf.borrow();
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

    #[inline(always)]
    pub(crate) fn spend(&mut self, steps: usize) {
        self.0 -= steps as i64;
    }

    #[inline(always)]
    pub(crate) fn is_spent(&self) -> bool {
        self.0 < 0
    }
}
