//! Closed, axis-aligned boxes (AABBs): one, and eight side by side.

use super::Point;
use crate::real::{max, min};
use crate::simd::{Isa, Lanes, LanesOf};

/// A closed box: boxes that share only a corner meet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Bounds {
    pub(crate) min: Point,
    pub(crate) max: Point,
}

impl Bounds {
    /// Holds nothing, and meets no finite box.
    pub(crate) const EMPTY: Self = Self {
        min: [f64::INFINITY; 2],
        max: [f64::NEG_INFINITY; 2],
    };

    #[inline(always)]
    pub(crate) fn at(point: Point) -> Self {
        let (min, max) = (point, point);
        Self { min, max }
    }

    #[inline(always)]
    pub(crate) fn of(points: &[Point]) -> Self {
        let boxes = points.iter().map(|&point| Self::at(point));
        boxes.fold(Self::EMPTY, Self::union)
    }

    #[inline(always)]
    pub(crate) fn union(self, other: Self) -> Self {
        let (a, b) = (self, other);
        Self {
            min: [min(a.min[0], b.min[0]), min(a.min[1], b.min[1])],
            max: [max(a.max[0], b.max[0]), max(a.max[1], b.max[1])],
        }
    }

    /// The part that two boxes that meet have in common.
    #[inline(always)]
    pub(crate) fn common(self, other: Self) -> Self {
        let (a, b) = (self, other);
        Self {
            min: [max(a.min[0], b.min[0]), max(a.min[1], b.min[1])],
            max: [min(a.max[0], b.max[0]), min(a.max[1], b.max[1])],
        }
    }

    #[inline(always)]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        (self.min[0] <= other.max[0])
            & (self.min[1] <= other.max[1])
            & (other.min[0] <= self.max[0])
            & (other.min[1] <= self.max[1])
    }

    /// The same corners in each other's place: a query that meets just the boxes that cover this
    /// one, which must not be empty.
    #[inline(always)]
    pub(crate) fn reversed(&self) -> Self {
        let (min, max) = (self.max, self.min);
        Self { min, max }
    }

    /// `other` is not empty.
    #[inline(always)]
    pub(crate) fn covers(&self, other: &Self) -> bool {
        self.meets(&other.reversed())
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.min[0] > self.max[0]
    }

    /// False for NaN.
    #[inline(always)]
    pub(crate) fn holds(&self, point: Point) -> bool {
        self.meets(&Self::at(point))
    }

    #[inline(always)]
    pub(crate) fn size(&self) -> [f64; 2] {
        [self.max[0] - self.min[0], self.max[1] - self.min[1]]
    }

    #[inline(always)]
    pub(crate) fn centre(&self) -> Point {
        [0, 1].map(|axis| 0.5 * self.min[axis] + 0.5 * self.max[axis])
    }
}

/// How many boxes a node of a tree holds, and how many edges a leaf.
pub(crate) const WIDTH: usize = 8;

/// Eight boxes, a coordinate to a row.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Boxes {
    min: [[f64; WIDTH]; 2],
    max: [[f64; WIDTH]; 2],
}

impl Boxes {
    pub(crate) const EMPTY: Self = Self {
        min: [[f64::INFINITY; WIDTH]; 2],
        max: [[f64::NEG_INFINITY; WIDTH]; 2],
    };

    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> Bounds {
        let lane = lane % WIDTH;
        Bounds {
            min: [self.min[0][lane], self.min[1][lane]],
            max: [self.max[0][lane], self.max[1][lane]],
        }
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, lane: usize, bounds: Bounds) {
        for axis in 0..2 {
            self.min[axis][lane] = bounds.min[axis];
            self.max[axis][lane] = bounds.max[axis];
        }
    }

    pub(crate) fn union(&self) -> Bounds {
        let boxes = (0..WIDTH).map(|lane| self.get(lane));
        boxes.fold(Bounds::EMPTY, Bounds::union)
    }

    /// A bit for each box that lies wholly east of `x`.
    #[inline(always)]
    pub(crate) fn east_of<I: Isa>(&self, x: f64) -> u32 {
        I::F64x8::splat(x).lt(Lanes::load(&self.min[0])).bits()
    }

    /// A bit for each box that meets `query`.
    #[inline(always)]
    pub(crate) fn meeting<I: Isa>(&self, query: &Bounds) -> u32 {
        let min = [I::F64x8::load(&self.min[0]), I::F64x8::load(&self.min[1])];
        let max = [I::F64x8::load(&self.max[0]), I::F64x8::load(&self.max[1])];
        lanes_meeting([min, max], [splat(query.min), splat(query.max)])
    }
}

/// One point in all lanes.
#[inline(always)]
pub(crate) fn splat<T: Copy, F: LanesOf<T, N>, const N: usize>(point: [T; 2]) -> [F; 2] {
    [F::splat(point[0]), F::splat(point[1])]
}

/// A bit for each lane in which two boxes, each a lowest corner and a highest, meet.
#[inline(always)]
pub(crate) fn lanes_meeting<T, F: LanesOf<T, WIDTH>>(a: [[F; 2]; 2], b: [[F; 2]; 2]) -> u32 {
    let in_x = a[0][0].le(b[1][0]) & b[0][0].le(a[1][0]);
    let in_y = a[0][1].le(b[1][1]) & b[0][1].le(a[1][1]);
    (in_x & in_y).bits()
}
