//! Edges rounded to floats, and what they show about two rings, with a bound on the error.

use std::array::from_fn;

use crate::error_bounds::{GAP_BOUND, GAP_UNDERFLOW};
use crate::planar::geometry::{Bounds, EdgeLanes, Overlap, Point, WIDTH, splat};
use crate::planar::index::Leaf;
use crate::simd::{Isa, Lanes, LanesOf, PlaneOps};

/// No product overflows in a box with sides up to this.
const MAX_SIDE: f64 = 1e18;

/// Rounds points to floats, measured from an origin among them. That keeps the order of
/// coordinates.
pub(crate) struct Origin<I: Isa>(I::F64x4);

impl<I: Isa> Origin<I> {
    #[inline(always)]
    pub(crate) fn at(origin: &Point) -> Self {
        Self(I::F64x4::pair(origin, origin))
    }

    #[inline(always)]
    pub(crate) fn round(&self, [a, b, c, d, e, f, g, h]: [&Point; WIDTH]) -> [I::F32x8; 2] {
        let pairs = [(a, b), (c, d), (e, f), (g, h)];
        I::F64x4::narrow(each!(pairs, |(a, b)| I::F64x4::pair(a, b) - self.0))
    }

    /// The lowest and the highest corner of each of two boxes.
    #[inline(always)]
    pub(crate) fn boxes(&self, a: &Bounds, b: &Bounds) -> [[[I::F32x8; 2]; 2]; 2] {
        let [a, b] = each!([a, b], |own| I::F64x4::pair(&own.low, &own.high) - self.0);
        let [x, y] = I::F64x4::narrow([a, b, a, b]);
        let (x, y) = (x.to_array(), y.to_array());
        let corner = inlined!(|k: usize| splat([x[k], y[k]]));
        [[corner(0), corner(1)], [corner(2), corner(3)]]
    }

    /// A ring's edges. Those past its last run from its first point to itself, which is harmless.
    #[inline(always)]
    pub(crate) fn edges<const N: usize>(&self, ring: &[Point]) -> [EdgeLanes<I::F32x8>; N] {
        let [from, to] = [[I::F32x8::splat(0.0); 2]; 2];
        let mut blocks = [EdgeLanes { from, to }; N];
        for (index, block) in blocks.iter_mut().enumerate() {
            let rest = ring.get(index * WIDTH..).unwrap_or_default();
            block.from = match rest.first_chunk() {
                Some(all) => self.round(all.each_ref()),
                None => self.round(from_fn(|lane| rest.get(lane).unwrap_or(&ring[0]))),
            };
        }
        for index in 0..N {
            let (from, next) = (blocks[index].from, blocks[(index + 1) % N].from);
            blocks[index].to = each!([0, 1], |axis| I::F64x4::advance(from[axis], next[axis]));
        }
        blocks
    }
}

/// As [`Origin::edges`], for a leaf that holds one whole ring.
#[inline(always)]
pub(crate) fn round_leaf<I: Isa>(leaf: &Leaf, origin: Point) -> EdgeLanes<I::F32x8> {
    let [x, y] = each!([0, 1], |axis| {
        let [row @ .., _] = leaf.rows[axis];
        I::F32x8::load(&each!(row, |exact| (exact - origin[axis]) as f32))
    });
    let (from, to) = ([x, y], [I::F64x4::advance(x, x), I::F64x4::advance(y, y)]);
    EdgeLanes { from, to }
}

/// Edges as the sum of their ends, and the step from one to the other.
pub(crate) struct CentredEdges<F> {
    pub(crate) sum: [F; 2],
    pub(crate) step: [F; 2],
}

impl<F: LanesOf<f32, WIDTH>> CentredEdges<F> {
    #[inline(always)]
    pub(crate) fn of(&EdgeLanes { from, to }: &EdgeLanes<F>) -> Self {
        let (sum, step) = ([from[0] + to[0], from[1] + to[1]], minus(to, from));
        Self { sum, step }
    }

    /// Negative where two edges cross, positive where the line of one separates them, and
    /// otherwise zero. Along each edge's normal, it is the distance between their middles less
    /// the reach of the other edge.
    #[inline(always)]
    fn gap(&self, other: &Self) -> F {
        let apart = minus(self.sum, other.sum);
        let (ours, theirs) = (cross(apart, self.step), cross(apart, other.step));
        ours.abs().max(theirs.abs()) - cross(self.step, other.step).abs()
    }
}

#[inline(always)]
fn minus<F: LanesOf<f32, WIDTH>>(a: [F; 2], b: [F; 2]) -> [F; 2] {
    [a[0] - b[0], a[1] - b[1]]
}

#[inline(always)]
fn cross<F: LanesOf<f32, WIDTH>>(a: [F; 2], b: [F; 2]) -> F {
    a[0].mul_sub(b[1], a[1] * b[0])
}

/// What has been seen of two rings so far.
pub(crate) struct Filter<I: Isa> {
    error: I::F32x8,
    lowest_gap: I::F32x8,
    /// The smallest magnitude of any number whose sign was used.
    margin: I::F32x8,
    is_inside: bool,
}

impl<I: Isa> Filter<I> {
    /// For rings with these boxes. `None` if they are too wide for floats.
    #[inline(always)]
    pub(crate) fn new(a: &Bounds, b: &Bounds) -> Option<Self> {
        let [width, height] = a.union(*b).size();
        let error = (width + GAP_UNDERFLOW) * (height + GAP_UNDERFLOW) * GAP_BOUND + GAP_UNDERFLOW;
        (width + height <= MAX_SIDE).then_some(Self {
            error: Lanes::splat(error as f32),
            lowest_gap: Lanes::splat(f32::INFINITY),
            margin: Lanes::splat(f32::INFINITY),
            is_inside: false,
        })
    }

    /// Each lane pairs an edge of one ring with an edge of the other.
    #[inline(always)]
    pub(crate) fn compare(&mut self, a: &CentredEdges<I::F32x8>, b: &CentredEdges<I::F32x8>) {
        let gap = a.gap(b);
        self.lowest_gap = self.lowest_gap.min(gap);
        self.margin = self.margin.min(gap.abs());
    }

    /// A bit for each lane in which a ray from `at` crosses an odd number of `blocks`.
    #[inline(always)]
    pub(crate) fn cast_ray(&mut self, blocks: &[EdgeLanes<I::F32x8>], at: [I::F32x8; 2]) -> u32 {
        let mut crossed = I::F32x8::splat(0.0);
        for &EdgeLanes { from, to } in blocks {
            let (from_above, to_above) = (at[1].lt(from[1]), at[1].lt(to[1]));
            let (spans, turn) = (from_above ^ to_above, cross(minus(from, at), minus(to, at)));
            crossed = crossed ^ spans.keep(turn ^ to_above.keep(Lanes::splat(-0.0)));
            self.margin = spans.select(self.margin.min(turn.abs()), self.margin);
        }
        crossed.signs()
    }

    /// `crossed` has a bit for each crossing of a ring by a ray from the other.
    #[inline(always)]
    pub(crate) fn count(&mut self, crossed: u32) {
        self.is_inside |= crossed.count_ones() % 2 == 1;
    }

    /// A bit for each lane that has seen two edges surely cross.
    #[inline(always)]
    pub(crate) fn crossings(&self) -> u32 {
        (self.lowest_gap + self.error).signs()
    }

    /// A bit for each lane that has used a sign that rounding could have changed.
    #[inline(always)]
    fn doubts(&self) -> u32 {
        self.margin.le(self.error).bits()
    }

    /// Once all that can meet was compared, and each ring that can be inside has cast a ray.
    #[inline(always)]
    pub(crate) fn verdict(&self, enough: Overlap) -> Option<Overlap> {
        let meet = (self.crossings() != 0) | self.is_inside;
        // That the rings meet is settled by one crossing, whatever the doubts. Asking both in one
        // comparison keeps the compiler from a branch on the crossing, which no CPU can predict.
        let excused = self.crossings() * (u32::from(enough == Overlap::Touching) << WIDTH);
        (self.doubts() <= excused).then_some([Overlap::Disjoint, enough][usize::from(meet)])
    }

    /// As [`Self::verdict`]: whether one ring lies wholly inside the other.
    #[inline(always)]
    pub(crate) fn is_nested(&self) -> Option<bool> {
        (self.doubts() == 0).then_some(self.is_inside & (self.crossings() == 0))
    }
}
