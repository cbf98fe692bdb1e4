//! Orientations in the plane.

use std::cmp::Ordering;

use super::sign;
use super::wide::with_arena;
use crate::error_bounds::TURN_BOUND;
use crate::simd::{Lanes, Mask};

type Point = [f64; 2];

/// Positive if `a`, `b`, `c` turn left, negative if right, and zero on a line. The sign is exact.
#[inline]
pub(crate) fn orient(a: Point, b: Point, c: Point) -> f64 {
    let coord = |[x, y]: Point| robust::Coord { x, y };
    robust::orient2d(coord(a), coord(b), coord(c))
}

/// [`orient`] in lanes, rounded: the sign is exact where the value is at least the error.
#[derive(Clone, Copy)]
pub(crate) struct Turns<F> {
    pub(crate) value: F,
    pub(crate) error: F,
}

impl<F: Lanes<Real = f64>> Turns<F> {
    /// Both numbers are zero where `c` is `a` or `b`, or all three share an `x` or a `y`.
    #[inline(always)]
    pub(crate) fn new(a: [F; 2], b: [F; 2], c: [F; 2]) -> Self {
        let first = (a[0] - c[0]) * (b[1] - c[1]);
        let second = (a[1] - c[1]) * (b[0] - c[0]);
        Self {
            value: first - second,
            error: (first.abs() + second.abs()) * F::splat(TURN_BOUND),
        }
    }

    /// The lanes that surely turn left.
    #[inline(always)]
    pub(crate) fn left(self) -> Mask<F> {
        self.error.lt(self.value)
    }

    /// The lanes that surely turn right.
    #[inline(always)]
    pub(crate) fn right(self) -> Mask<F> {
        self.value.lt(self.error.negated())
    }
}

/// How the point where two segments cross compares with `point`, by `x` and then by `y`, without
/// computing it. `rising` runs from the right of `falling` to its left.
pub(crate) fn compare_crossing(falling: [Point; 2], rising: [Point; 2], point: Point) -> Ordering {
    // Lift `rising` to the height of one of its coordinates, and `falling` to that of `point`.
    // The lifted lines pass over each other at the crossing, and their twist says which is higher.
    let along = |axis: usize| {
        let lift = |[x, y]: Point, z: f64| robust::Coord3D { x, y, z };
        let [a, b] = falling.map(|end| lift(end, point[axis]));
        let [c, d] = rising.map(|end| lift(end, end[axis]));
        sign(robust::orient3d(a, b, c, d))
    };
    along(0).then_with(|| along(1))
}

/// Whether the lines of two segments cut a third, which they both cross, at the same point.
#[cold]
pub(crate) fn are_concurrent([first, second, third]: [[Point; 2]; 3]) -> bool {
    with_arena(|arena| {
        let side = |[a, b]: [Point; 2], c: Point| {
            let from_c = |end: Point, axis: usize| arena.of(end[axis]) - arena.of(c[axis]);
            arena.keep(|| from_c(a, 0) * from_c(b, 1) - from_c(a, 1) * from_c(b, 0))
        };
        // A line cuts the third segment in the ratio of the distances to its ends.
        let [[p, q], [r, s]] = [first, second].map(|line| third.map(|end| side(line, end)));
        (p * s - q * r).sign().is_eq()
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_crossing_compares_as_its_point_would() {
        let (falling, rising) = ([[0.0, 3.0], [4.0, 1.0]], [[2.0, 0.0], [2.0, 5.0]]);
        for point in (0..9).map(|k| [1 + k / 3, 1 + k % 3].map(f64::from)) {
            let order = super::compare_crossing(falling, rising, point);
            assert_eq!(Some(order), [2.0, 2.0].partial_cmp(&point));
        }
    }
}
