//! What the searches need from a shape, be it indexed or a ring in the caller's array.

use std::borrow::Borrow;

use super::bounds::{Bounds, Boxes};
use super::edges::Leaf;
use super::tree::Node;
use super::{Point, ShapeKind};
use crate::simd::Isa;

/// The edges of a shape, in leaves under a hierarchy of boxes.
pub(super) trait Outline {
    fn kind(&self) -> ShapeKind;

    fn bounds(&self) -> &Bounds;

    fn root(&self) -> Node;

    fn children<I: Isa>(&self, node: Node) -> impl Borrow<Boxes>;

    /// What [`Self::children`] costs, in the steps of a [`Budget`].
    fn steps_to_open(&self, node: Node) -> usize;

    /// A bit for each child whose box meets `query`, and maybe for others: for a single search.
    fn children_near<I: Isa>(&self, node: Node, query: &Bounds) -> u32;

    fn leaf<I: Isa>(&self, index: usize) -> impl Borrow<Leaf>;

    /// The nearest place due east of `point`, or at it, whose side of the outline is known.
    fn landmark(&self, point: Point) -> Landmark;

    /// Whether `test` holds for the first point of any part, among those in `query` at least.
    fn any_start<I: Isa>(&self, query: &Bounds, test: impl FnMut(Point) -> bool) -> bool;

    fn is_one_ring(&self) -> bool;

    /// Whether an odd number of line ends lie at `point`.
    fn is_end(&self, point: Point) -> bool;
}

/// A place that lies in no edge's box.
pub(super) struct Landmark {
    pub(super) x: f64,
    pub(super) inside: bool,
}

impl Landmark {
    /// Past every coordinate, and short of the spare lanes of a leaf.
    pub(super) const FAR_EAST: Self = Self {
        x: Leaf::FAR / 2.0,
        inside: false,
    };
}

/// What it costs to orient the edges of a leaf in lanes, or two edges exactly.
pub(super) const STEPS_TO_ORIENT: usize = 6;

/// The work left before a method gives way to another, in steps of about one node or leaf.
#[derive(Clone, Copy)]
pub(super) struct Budget(i64);

impl Budget {
    pub(super) const UNLIMITED: Self = Self(i64::MAX);

    #[inline(always)]
    pub(super) fn of(steps: u64) -> Self {
        Self(steps.min(i64::MAX as u64) as i64)
    }

    #[inline(always)]
    pub(super) fn spend(&mut self, steps: usize) {
        self.0 -= steps as i64;
    }

    #[inline(always)]
    pub(super) fn is_spent(&self) -> bool {
        self.0 < 0
    }
}
