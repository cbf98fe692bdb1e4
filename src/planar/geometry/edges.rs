//! Edges: one, and several in lanes.

use std::cmp::Ordering;

use super::Point;
use super::bounds::{Bounds, WIDTH, corners, lanes_meeting, splat};
use crate::Each;
use crate::exact::plane::{Turns, orient};
use crate::simd::{Lanes, LanesOf, Mask};
use crate::sort::compare_points;

/// A closed segment. A lone point is an edge from itself to itself.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub(crate) from: Point,
    pub(crate) to: Point,
}

/// How two edges meet.
pub(crate) enum Meeting {
    Apart,
    /// At one point, which is an end of neither.
    Crossing,
    /// Which ends lie on the other edge: the first's `from` and `to`, then the second's.
    Ends([bool; 4]),
}

impl Edge {
    pub(crate) fn bounds(&self) -> Bounds {
        Bounds::at(self.from).with(self.to)
    }

    #[inline(always)]
    pub(crate) fn has_ends_of(&self, other: &Self) -> bool {
        [self.from, self.to] == [other.from, other.to]
            || [self.to, self.from] == [other.from, other.to]
    }

    /// Both ends, in the order of [`compare_points`].
    #[inline(always)]
    pub(crate) fn sorted_ends(&self) -> [Point; 2] {
        match compare_points(&self.from, &self.to) {
            Ordering::Less => [self.from, self.to],
            _ => [self.to, self.from],
        }
    }

    /// Positive if `point` is to the left.
    #[inline(always)]
    pub(crate) fn side(&self, point: Point) -> f64 {
        orient(self.from, self.to, point)
    }

    #[inline(always)]
    pub(crate) fn holds(&self, point: Point) -> bool {
        self.bounds().holds(point) && self.side(point) == 0.0
    }

    #[inline(always)]
    pub(crate) fn meeting(&self, other: &Self) -> Meeting {
        let (a, b) = (self, other);
        let pairs = [(b, a.from), (b, a.to), (a, b.from), (a, b.to)];
        let sides = each!(pairs, |(edge, end)| edge.side(end));
        let opposite = |a: f64, b: f64| (a < 0.0) & (b > 0.0) | (a > 0.0) & (b < 0.0);
        if opposite(sides[0], sides[1]) & opposite(sides[2], sides[3]) {
            return Meeting::Crossing;
        }
        let is_on = |k: usize| (sides[k] == 0.0) & pairs[k].0.bounds().holds(pairs[k].1);
        match [0, 1, 2, 3].each(is_on) {
            [false, false, false, false] => Meeting::Apart,
            ends => Meeting::Ends(ends),
        }
    }
}

/// The lanes in which two points are the same.
#[inline(always)]
pub(crate) fn same<F: LanesOf<f64, WIDTH>>(a: [F; 2], b: [F; 2]) -> Mask<F> {
    a[0].eq(b[0]) & a[1].eq(b[1])
}

/// An edge in each lane.
#[derive(Clone, Copy)]
pub(crate) struct EdgeLanes<F> {
    pub(crate) from: [F; 2],
    pub(crate) to: [F; 2],
}

impl<T, F: Lanes<Real = T, Array = [T; WIDTH]>> EdgeLanes<F> {
    /// A bit for each edge whose box meets the one with these lowest and highest corners.
    #[inline(always)]
    pub(crate) fn near(&self, corners: [[F; 2]; 2]) -> u32 {
        let Self { from, to } = *self;
        let min = [from[0].min(to[0]), from[1].min(to[1])];
        let max = [from[0].max(to[0]), from[1].max(to[1])];
        lanes_meeting([min, max], corners)
    }
}

impl<F: LanesOf<f64, WIDTH>> EdgeLanes<F> {
    /// A bit for each edge whose line surely passes by `query`.
    #[inline(always)]
    pub(crate) fn passing_by(&self, query: &Bounds) -> u32 {
        let Self { from, to } = *self;
        let [min, max] = corners::<F>(query);
        let (east, north) = (from[0].lt(to[0]), from[1].lt(to[1]));
        let leftmost = [north.select(min[0], max[0]), east.select(max[1], min[1])];
        let rightmost = [north.select(max[0], min[0]), east.select(min[1], max[1])];
        (Turns::new(from, to, leftmost).right() | Turns::new(from, to, rightmost).left()).bits()
    }

    /// A bit for each edge that surely misses `edge`, because one lies to a side of the other.
    #[inline(always)]
    pub(crate) fn missing(&self, edge: &Edge) -> u32 {
        let ([p, q], [r, s]) = ([splat(edge.from), splat(edge.to)], [self.from, self.to]);
        let (a, b) = (Turns::new(p, q, r), Turns::new(p, q, s));
        let (c, d) = (Turns::new(r, s, p), Turns::new(r, s, q));
        let left = a.left() & b.left() | c.left() & d.left();
        (left | a.right() & b.right() | c.right() & d.right()).bits()
    }
}
