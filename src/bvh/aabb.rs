//! Axis-aligned bounding boxes (AABBs) in floats.

use std::array::from_fn;

use crate::real::{Float, max, min, power_of_two};

/// Padding as a part of a coordinate, for a slab test's roundings. docs/exactness.md derives it.
const ROUNDING_PAD: f32 = 8.0 * f32::ROUNDOFF as f32;
/// Padding as a part of the largest coordinate, for the drift of a ray whose slopes are raised.
const DRIFT_PAD: f32 = power_of_two(-40) as f32;
/// Padding for subnormal coordinates, which flush-to-zero reads as 0.
const LEAST_PAD: f32 = 2.0 * f32::MIN_POSITIVE;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Aabb {
    pub(crate) low: [f32; 3],
    pub(crate) high: [f32; 3],
}

impl Aabb {
    /// Inside out, so that it adds nothing to a union.
    pub(crate) const EMPTY: Self = Self {
        low: [f32::INFINITY; 3],
        high: [f32::NEG_INFINITY; 3],
    };

    /// A box that holds a box of doubles, even if each of those is off by a few roundings.
    #[inline(always)]
    pub(crate) fn around([low, high]: [[f64; 3]; 2]) -> Self {
        let step = |x: f32| x.abs() * f32::EPSILON + LEAST_PAD;
        Self {
            low: low.map(|x| x as f32 - step(x as f32)),
            high: high.map(|x| x as f32 + step(x as f32)),
        }
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.low[0] > self.high[0]
    }

    #[inline(always)]
    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            low: from_fn(|axis| min(self.low[axis], other.low[axis])),
            high: from_fn(|axis| max(self.high[axis], other.high[axis])),
        }
    }

    /// The largest magnitude of a coordinate; 0 if it is empty.
    #[inline(always)]
    pub(crate) fn radius(&self) -> f32 {
        (0..3).fold(0.0, |all, k| max(all, max(-self.low[k], self.high[k])))
    }

    /// Half the surface area, in a type where it can't overflow or underflow; 0 if it is empty.
    #[inline(always)]
    pub(crate) fn area(&self) -> f64 {
        let [x, y, z] = from_fn(|axis| f64::from(max(self.high[axis] - self.low[axis], 0.0)));
        x * (y + z) + y * z
    }

    /// As a node stores it: grown by its share of a slab test's error.
    #[inline(always)]
    pub(super) fn padded(self) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        let drift = self.radius() * DRIFT_PAD + LEAST_PAD;
        let pad = |x: f32| x.abs() * ROUNDING_PAD + drift;
        Self {
            low: self.low.map(|x| x - pad(x)),
            high: self.high.map(|x| x + pad(x)),
        }
    }
}
