//! Edges: one, four in lanes, and the eight of a leaf.

use std::cmp::Ordering;

use super::Point;
use super::bounds::{Bounds, Row, WIDTH, lanes_meeting};
use crate::exact::plane::{Turns, orient};
use crate::real::{max, min};
use crate::simd::{Isa, Lanes, Portable};

/// By `x`, then by `y`.
#[inline(always)]
pub(super) fn compare_points(a: &Point, b: &Point) -> Ordering {
    // Without branches, for the sake of sorting.
    let is_before = |a: &Point, b: &Point| (a[0] < b[0]) | (a[0] == b[0]) & (a[1] < b[1]);
    match (is_before(a, b), is_before(b, a)) {
        (true, _) => Ordering::Less,
        (false, true) => Ordering::Greater,
        (false, false) => Ordering::Equal,
    }
}

/// A closed segment. A lone point is an edge from itself to itself.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) from: Point,
    pub(super) to: Point,
}

/// How two edges meet.
pub(super) enum Meeting {
    Apart,
    /// At one point, which is an end of neither.
    Crossing,
    /// Which ends lie on the other edge: the first's `from` and `to`, then the second's.
    Ends([bool; 4]),
}

impl Edge {
    #[inline(always)]
    pub(super) fn bounds(&self) -> Bounds {
        Bounds::at(self.from).union(Bounds::at(self.to))
    }

    #[inline(always)]
    pub(super) fn is_point(&self) -> bool {
        self.from == self.to
    }

    /// Both ends, in the order of [`compare_points`].
    #[inline(always)]
    pub(super) fn sorted_ends(&self) -> [Point; 2] {
        match compare_points(&self.from, &self.to) {
            Ordering::Less => [self.from, self.to],
            _ => [self.to, self.from],
        }
    }

    /// Positive if `point` is to the left.
    #[inline(always)]
    pub(super) fn side(&self, point: Point) -> f64 {
        orient(self.from, self.to, point)
    }

    #[inline(always)]
    pub(super) fn holds(&self, point: Point) -> bool {
        self.bounds().holds(point) && self.side(point) == 0.0
    }

    #[inline(always)]
    pub(super) fn meeting(&self, other: &Self) -> Meeting {
        let sides = [
            other.side(self.from),
            other.side(self.to),
            self.side(other.from),
            self.side(other.to),
        ];
        let opposite = |a: f64, b: f64| (a < 0.0) & (b > 0.0) | (a > 0.0) & (b < 0.0);
        if opposite(sides[0], sides[1]) & opposite(sides[2], sides[3]) {
            return Meeting::Crossing;
        }
        let (ours, theirs) = (self.bounds(), other.bounds());
        let ends = [
            (sides[0] == 0.0) & theirs.holds(self.from),
            (sides[1] == 0.0) & theirs.holds(self.to),
            (sides[2] == 0.0) & ours.holds(other.from),
            (sides[3] == 0.0) & ours.holds(other.to),
        ];
        match ends {
            [false, false, false, false] => Meeting::Apart,
            _ => Meeting::Ends(ends),
        }
    }
}

/// One point in all lanes.
#[inline(always)]
pub(super) fn splat<F: Lanes<f64, 4>>(point: Point) -> [F; 2] {
    [F::splat(point[0]), F::splat(point[1])]
}

/// The lanes in which two points are the same.
#[inline(always)]
pub(super) fn same<F: Lanes<f64, 4>>(a: [F; 2], b: [F; 2]) -> F {
    a[0].eq(b[0]) & a[1].eq(b[1])
}

/// Four edges.
#[derive(Clone, Copy)]
pub(super) struct EdgeLanes<F> {
    pub(super) from: [F; 2],
    pub(super) to: [F; 2],
}

impl<F: Lanes<f64, 4>> EdgeLanes<F> {
    /// A bit for each edge whose box meets `query`.
    #[inline(always)]
    pub(super) fn near(&self, query: &Bounds) -> u32 {
        let Self { from, to } = *self;
        let min = [from[0].min(to[0]), from[1].min(to[1])];
        let max = [from[0].max(to[0]), from[1].max(to[1])];
        lanes_meeting(min, max, query)
    }

    /// A bit for each edge whose line surely passes by `query`.
    #[inline(always)]
    pub(super) fn passing_by(&self, query: &Bounds) -> u32 {
        let Self { from, to } = *self;
        let (min, max) = (splat::<F>(query.min), splat::<F>(query.max));
        let (east, north) = (from[0].lt(to[0]), from[1].lt(to[1]));
        let leftmost = [north.select(min[0], max[0]), east.select(max[1], min[1])];
        let rightmost = [north.select(max[0], min[0]), east.select(min[1], max[1])];
        (Turns::new(from, to, leftmost).right() | Turns::new(from, to, rightmost).left()).bits()
    }

    /// A bit for each edge that surely misses `edge`, because one lies to a side of the other.
    #[inline(always)]
    pub(super) fn missing(&self, edge: &Edge) -> u32 {
        let (from, to) = (splat(edge.from), splat(edge.to));
        let (a, b) = (
            Turns::new(from, to, self.from),
            Turns::new(from, to, self.to),
        );
        let (c, d) = (
            Turns::new(self.from, self.to, from),
            Turns::new(self.from, self.to, to),
        );
        let left = a.left() & b.left() | c.left() & d.left();
        (left | a.right() & b.right() | c.right() & d.right()).bits()
    }
}

/// Eight edges, a coordinate to a row.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Leaf {
    pub(super) from: [Row; 2],
    pub(super) to: [Row; 2],
}

impl Leaf {
    /// Where spare lanes lie: past every coordinate, but with a finite square.
    pub(super) const FAR: f64 = 1e100;

    pub(super) const EMPTY: Self = Self {
        from: [[[Self::FAR; 4]; 2]; 2],
        to: [[[Self::FAR; 4]; 2]; 2],
    };

    #[inline(always)]
    pub(super) fn get(&self, lane: usize) -> Edge {
        let lane = lane % WIDTH;
        let (from, to) = (&self.from, &self.to);
        Edge {
            from: [from[0].as_flattened()[lane], from[1].as_flattened()[lane]],
            to: [to[0].as_flattened()[lane], to[1].as_flattened()[lane]],
        }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, lane: usize, edge: Edge) {
        for axis in 0..2 {
            self.from[axis].as_flattened_mut()[lane] = edge.from[axis];
            self.to[axis].as_flattened_mut()[lane] = edge.to[axis];
        }
    }

    pub(super) fn bounds(&self) -> Bounds {
        if self.get(WIDTH - 1).from[0] == Self::FAR {
            let boxes = self.edges().map(|edge| edge.bounds());
            return boxes.fold(Bounds::EMPTY, Bounds::union);
        }
        let mut bounds = Bounds::EMPTY;
        for axis in 0..2 {
            let ([a, b], [c, d]) = (self.from[axis], self.to[axis]);
            let [a, b, c, d] = [a, b, c, d].map(<Portable as Isa>::F64x4::from);
            let (low, high) = (
                a.fast_min(b).fast_min(c.fast_min(d)),
                a.fast_max(b).fast_max(c.fast_max(d)),
            );
            let (low, high) = (low.to_array(), high.to_array());
            bounds.min[axis] = min(min(low[0], low[2]), min(low[1], low[3]));
            bounds.max[axis] = max(max(high[0], high[2]), max(high[1], high[3]));
        }
        bounds
    }

    pub(super) fn edges(&self) -> impl Iterator<Item = Edge> {
        let lanes = (0..WIDTH).map(|lane| self.get(lane));
        lanes.filter(|edge| edge.from[0] != Self::FAR)
    }

    #[inline(always)]
    pub(super) fn half<I: Isa>(&self, half: usize) -> EdgeLanes<I::F64x4> {
        EdgeLanes {
            from: [
                Lanes::load(&self.from[0][half]),
                Lanes::load(&self.from[1][half]),
            ],
            to: [
                Lanes::load(&self.to[0][half]),
                Lanes::load(&self.to[1][half]),
            ],
        }
    }

    /// A bit for each edge that starts at `point`, and one for each that ends there.
    #[inline(always)]
    pub(super) fn leaving_and_reaching<I: Isa>(&self, point: Point) -> (u32, u32) {
        let (low, high, at) = (self.half::<I>(0), self.half::<I>(1), splat(point));
        (
            same(at, low.from).bits() | same(at, high.from).bits() << 4,
            same(at, low.to).bits() | same(at, high.to).bits() << 4,
        )
    }

    /// A bit for each edge whose box meets `query`.
    #[inline(always)]
    pub(super) fn near<I: Isa>(&self, query: &Bounds) -> u32 {
        self.half::<I>(0).near(query) | self.half::<I>(1).near(query) << 4
    }
}
