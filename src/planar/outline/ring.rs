//! A ring in the caller's array, as an outline whose boxes are worked out when they are needed.

use std::borrow::Borrow;

use super::Outline;
use crate::location::Location;
use crate::planar::geometry::bounds::{Bounds, Boxes, WIDTH};
use crate::planar::geometry::edges::{Edge, EdgeLanes};
use crate::planar::geometry::{MAX_COORDINATE, Point, ShapeKind};
use crate::planar::index::leaf::Leaf;
use crate::planar::tree::{NodeId, height_over};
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
    let (min, max) = ([min_x, min_y], [max_x, max_y]);
    (Bounds { min, max }, valid.bits() == 0b1111)
}

/// Four edges of a ring, from `first` on. Those past the ring's last edge repeat it.
#[inline(always)]
pub(crate) fn edge_lanes<I: Isa>(points: &[Point], first: usize) -> EdgeLanes<I::F64x4> {
    if let Some([a, b, c, d, e]) = points.get(first..first + 5) {
        return EdgeLanes {
            from: PlaneOps::unzip([a, b, c, d]),
            to: PlaneOps::unzip([b, c, d, e]),
        };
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

    #[inline(always)]
    pub(crate) fn edge(&self, index: usize) -> Edge {
        let next = if index + 1 < self.points.len() {
            index + 1
        } else {
            0
        };
        Edge {
            from: self.points[index],
            to: self.points[next],
        }
    }

    /// The first edge of a node, how many lie under each full child, and how many children it has.
    #[inline(always)]
    fn span(&self, node: NodeId) -> (usize, usize, usize) {
        let shift = WIDTH.ilog2() * node.level;
        let first = (node.index * WIDTH) << shift;
        let children = ((self.points.len() - first - 1) >> shift) + 1;
        (first, 1 << shift, children.min(WIDTH))
    }
}

impl Outline for Ring<'_> {
    #[inline(always)]
    fn kind(&self) -> ShapeKind {
        ShapeKind::Area
    }

    #[inline(always)]
    fn is_exterior(&self) -> bool {
        false
    }

    #[inline(always)]
    fn bounds(&self) -> &Bounds {
        &self.bounds
    }

    #[inline(always)]
    fn root(&self) -> NodeId {
        let level = height_over(self.points.len().div_ceil(WIDTH));
        NodeId { level, index: 0 }
    }

    #[inline(always)]
    fn steps_to_open(&self, node: NodeId) -> usize {
        let (_, each, children) = self.span(node);
        each / WIDTH * children
    }

    #[inline(always)]
    fn children<I: Isa>(&self, node: NodeId) -> impl Borrow<Boxes> {
        let (first, each, children) = self.span(node);
        let mut boxes = Boxes::EMPTY;
        for lane in 0..children {
            let start = first + lane * each;
            let end = self.points.len().min(start + each);
            let (bounds, _) = measure::<I>(&self.points[start..end], self.edge(end - 1).to);
            boxes.set(lane, bounds);
        }
        boxes
    }

    /// All of them: working out a box costs as much as looking at its edges.
    #[inline(always)]
    fn children_near<I: Isa>(&self, node: NodeId, _: &Bounds) -> u32 {
        (1 << self.span(node).2) - 1
    }

    #[inline(always)]
    fn children_crossed<I: Isa>(&self, _: NodeId, _: Point) -> u32 {
        0
    }

    #[inline(always)]
    fn leaf<I: Isa>(&self, index: usize) -> impl Borrow<Leaf> {
        let (mut leaf, rest) = (Leaf::default(), &self.points[index * WIDTH..]);
        for place in 0..=WIDTH {
            leaf.set_point(place, *rest.get(place).unwrap_or(&self.points[0]));
        }
        leaf.used = (1 << rest.len().min(WIDTH)) - 1;
        leaf
    }

    #[inline(always)]
    fn known_location(&self, _: Point) -> Option<Location> {
        None
    }

    #[inline(always)]
    fn any_start<I: Isa>(&self, _: &Bounds, mut test: impl FnMut(Edge) -> bool) -> bool {
        test(self.edge(0))
    }

    #[inline(always)]
    fn is_one_ring(&self) -> bool {
        true
    }

    #[inline(always)]
    fn is_end(&self, _: Point) -> bool {
        false
    }
}
