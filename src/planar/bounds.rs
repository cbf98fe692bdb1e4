//! Closed, axis-aligned boxes: one, and eight side by side.

use super::Point;
use crate::real::{least, most};
use crate::simd::{Isa, Lanes};

/// A closed box: boxes that share only a corner meet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Bounds {
    pub(super) min: Point,
    pub(super) max: Point,
}

impl Bounds {
    /// Holds nothing, and meets no finite box.
    pub(super) const EMPTY: Self = Self {
        min: [f64::INFINITY; 2],
        max: [f64::NEG_INFINITY; 2],
    };

    #[inline(always)]
    pub(super) fn at(point: Point) -> Self {
        let (min, max) = (point, point);
        Self { min, max }
    }

    #[inline(always)]
    pub(super) fn of(points: &[Point]) -> Self {
        let boxes = points.iter().map(|&point| Self::at(point));
        boxes.fold(Self::EMPTY, Self::union)
    }

    #[inline(always)]
    pub(super) fn union(self, other: Self) -> Self {
        let (a, b) = (self, other);
        Self {
            min: [least(a.min[0], b.min[0]), least(a.min[1], b.min[1])],
            max: [most(a.max[0], b.max[0]), most(a.max[1], b.max[1])],
        }
    }

    /// The part that two boxes that meet have in common.
    #[inline(always)]
    pub(super) fn common(self, other: Self) -> Self {
        let (a, b) = (self, other);
        Self {
            min: [most(a.min[0], b.min[0]), most(a.min[1], b.min[1])],
            max: [least(a.max[0], b.max[0]), least(a.max[1], b.max[1])],
        }
    }

    #[inline(always)]
    pub(super) fn meets(&self, other: &Self) -> bool {
        (self.min[0] <= other.max[0])
            & (self.min[1] <= other.max[1])
            & (other.min[0] <= self.max[0])
            & (other.min[1] <= self.max[1])
    }

    /// The same corners in each other's place: a query that meets just the boxes that cover this
    /// one, which must not be empty.
    #[inline(always)]
    pub(super) fn reversed(&self) -> Self {
        let (min, max) = (self.max, self.min);
        Self { min, max }
    }

    /// `other` is not empty.
    #[inline(always)]
    pub(super) fn covers(&self, other: &Self) -> bool {
        self.meets(&other.reversed())
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.min[0] > self.max[0]
    }

    /// False for NaN.
    #[inline(always)]
    pub(super) fn holds(&self, point: Point) -> bool {
        self.meets(&Self::at(point))
    }

    #[inline(always)]
    pub(super) fn size(&self) -> [f64; 2] {
        [self.max[0] - self.min[0], self.max[1] - self.min[1]]
    }

    #[inline(always)]
    pub(super) fn centre(&self) -> Point {
        [0, 1].map(|axis| 0.5 * self.min[axis] + 0.5 * self.max[axis])
    }
}

/// How many boxes a node of a tree holds, and how many edges a leaf.
pub(super) const WIDTH: usize = 8;

/// One coordinate of eight things, as two vectors.
pub(super) type Row = [[f64; 4]; 2];

/// Eight boxes, a coordinate to a row.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Boxes {
    pub(super) min: [Row; 2],
    pub(super) max: [Row; 2],
}

impl Boxes {
    pub(super) const EMPTY: Self = Self {
        min: [[[f64::INFINITY; 4]; 2]; 2],
        max: [[[f64::NEG_INFINITY; 4]; 2]; 2],
    };

    #[inline(always)]
    pub(super) fn get(&self, lane: usize) -> Bounds {
        let lane = lane % WIDTH;
        let (min, max) = (&self.min, &self.max);
        Bounds {
            min: [min[0].as_flattened()[lane], min[1].as_flattened()[lane]],
            max: [max[0].as_flattened()[lane], max[1].as_flattened()[lane]],
        }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, lane: usize, bounds: Bounds) {
        for axis in 0..2 {
            self.min[axis].as_flattened_mut()[lane] = bounds.min[axis];
            self.max[axis].as_flattened_mut()[lane] = bounds.max[axis];
        }
    }

    pub(super) fn union(&self) -> Bounds {
        let boxes = (0..WIDTH).map(|lane| self.get(lane));
        boxes.fold(Bounds::EMPTY, Bounds::union)
    }

    /// A bit for each box that lies wholly east of `x`.
    #[inline(always)]
    pub(super) fn east_of<I: Isa>(&self, x: f64) -> u32 {
        let (x, [low, high]) = (I::F64x4::splat(x), &self.min[0]);
        x.lt(Lanes::load(low)).bits() | x.lt(Lanes::load(high)).bits() << 4
    }

    /// A bit for each box that meets `query`.
    #[inline(always)]
    pub(super) fn meeting<I: Isa>(&self, query: &Bounds) -> u32 {
        let mut bits = 0;
        for half in 0..2 {
            let min = [&self.min[0][half], &self.min[1][half]];
            let max = [&self.max[0][half], &self.max[1][half]];
            let min = [I::F64x4::load(min[0]), I::F64x4::load(min[1])];
            let max = [I::F64x4::load(max[0]), I::F64x4::load(max[1])];
            bits |= lanes_meeting(min, max, query) << (4 * half);
        }
        bits
    }
}

/// A bit for each of four boxes that meets `query`.
#[inline(always)]
pub(super) fn lanes_meeting<F: Lanes<f64, 4>>(min: [F; 2], max: [F; 2], query: &Bounds) -> u32 {
    let in_x = min[0].le(F::splat(query.max[0])) & F::splat(query.min[0]).le(max[0]);
    let in_y = min[1].le(F::splat(query.max[1])) & F::splat(query.min[1]).le(max[1]);
    (in_x & in_y).bits()
}
