//! A ring in the caller's array, as an outline whose boxes are worked out when they are needed.

use std::mem::ManuallyDrop;

use super::Outline;
use crate::planar::geometry::{Bounds, Boxes, EdgeLanes, MAX_COORDINATE, Point, WIDTH};
use crate::planar::index::{Indexed, Leaf};
use crate::planar::tree::NodeId;
use crate::simd::{Isa, Lanes, PlaneOps};

#[derive(Clone, Copy)]
pub(crate) struct Ring<'a> {
    /// Without a closing point.
    pub(crate) points: &'a [Point],
    pub(crate) bounds: Bounds,
}

/// A ring without the point that may repeat its first at the end.
#[inline(always)]
fn unclosed(points: &[Point]) -> &[Point] {
    match points {
        [first, .., last] if (first[0] == last[0]) & (first[1] == last[1]) => {
            &points[..points.len() - 1]
        }
        _ => points,
    }
}

/// The box of `points` and `last`, and whether all their coordinates are within the limit.
#[inline(always)]
fn measure<I: Isa>(points: &[Point], last: Point) -> (Bounds, bool) {
    let limit = I::F64x4::splat(MAX_COORDINATE);
    let odd = points.last().unwrap_or(&last);
    let seed = I::F64x4::load(&[odd[0], odd[1], last[0], last[1]]);
    let (mut min, mut max, mut valid) = (seed, seed, seed.abs().le(limit));
    for two in points.as_flattened().as_chunks().0 {
        let two = I::F64x4::load(two);
        (min, max) = (min.min(two), max.max(two));
        valid = valid & two.abs().le(limit);
    }
    let [min_x, min_y, ..] = min.min(min.swap_halves()).to_array();
    let [max_x, max_y, ..] = max.max(max.swap_halves()).to_array();
    let bounds = Bounds::new([min_x, min_y], [max_x, max_y]);
    (bounds, valid.bits() == 0b1111)
}

/// Four edges of a ring, from `first` on. Those past the ring's last edge repeat it.
#[inline(always)]
pub(crate) fn edge_lanes<I: Isa>(points: &[Point], first: usize) -> EdgeLanes<I::F64x4> {
    if let Some([a, b, c, d, e]) = points.get(first..first + 5) {
        let (from, to) = (PlaneOps::unzip([a, b, c, d]), PlaneOps::unzip([b, c, d, e]));
        return EdgeLanes { from, to };
    }
    let last = points.len() - 1;
    let from = |lane: usize| &points[last.min(first + lane)];
    let to = |lane: usize| points.get(first + lane + 1).unwrap_or(&points[0]);
    EdgeLanes {
        from: PlaneOps::unzip([from(0), from(1), from(2), from(3)]),
        to: PlaneOps::unzip([to(0), to(1), to(2), &points[0]]),
    }
}

impl<'a> Ring<'a> {
    /// `None` if a coordinate is NaN or past the limit.
    #[inline(always)]
    pub(crate) fn new<I: Isa>(points: &'a [Point]) -> Option<Self> {
        let points = unclosed(points);
        let (bounds, valid) = match points.first() {
            Some(&first) => measure::<I>(points, first),
            None => (Bounds::EMPTY, true),
        };
        valid.then_some(Self { points, bounds })
    }

    /// Runs a job on its outline, with no allocation.
    #[inline(always)]
    pub(crate) fn with_outline<R>(&self, job: impl FnOnce(Outline) -> R) -> R {
        // It holds no memory, so there is no need to look for any to free.
        let shape = ManuallyDrop::new(Indexed::unstored(self.points.len(), self.bounds));
        let mut outline = Outline::of(&shape);
        outline.ring = self.points;
        job(outline)
    }
}

/// The first edge of a node, and the logarithm of how many lie under each full child.
#[inline(always)]
fn span(node: NodeId) -> (usize, u32) {
    let shift = WIDTH.ilog2() * node.level;
    ((node.index * WIDTH) << shift, shift)
}

#[inline(always)]
pub(super) fn child_count(ring: &[Point], node: NodeId) -> usize {
    let (first, shift) = span(node);
    WIDTH.min((ring[first + 1..].len() >> shift) + 1)
}

/// What the boxes of all a node's children cost, in the steps of a [`Budget`](super::Budget).
#[inline(always)]
pub(crate) fn steps_to_open(ring: &[Point], node: NodeId) -> usize {
    (child_count(ring, node) << span(node).1) / WIDTH
}

#[inline(always)]
pub(super) fn child<I: Isa>(ring: &[Point], node: NodeId, lane: usize) -> Bounds {
    let (first, shift) = span(node);
    let start = first + (lane << shift);
    let end = ring.len().min(start + (1 << shift));
    measure::<I>(&ring[start..end], *ring.get(end).unwrap_or(&ring[0])).0
}

#[inline(always)]
pub(crate) fn children<I: Isa>(ring: &[Point], node: NodeId) -> Boxes {
    let mut boxes = Boxes::EMPTY;
    for lane in 0..child_count(ring, node) {
        boxes.set(lane, child::<I>(ring, node, lane));
    }
    boxes
}

#[inline(always)]
pub(super) fn leaf(ring: &[Point], index: usize) -> Leaf {
    let (mut leaf, rest) = (Leaf::default(), &ring[index * WIDTH..]);
    for place in 0..=WIDTH {
        leaf.set_point(place, *rest.get(place).unwrap_or(&ring[0]));
    }
    leaf.used = (1 << rest.len().min(WIDTH)) - 1;
    leaf
}
