//! The signs that decide whether a line hits a triangle. Each comes from its estimate where that is
//! sure of it, and otherwise from integers.

use std::cmp::Ordering;

use super::determinants::{Determinant, reversed_if};
use super::estimate::{Estimate, Estimates};
use super::grid::sweep_steps;
use super::line::{Line, Placed, Quad, is_zero};
use super::scaled::sign;
use crate::error_bounds::ESTIMATE_BOUND;
use crate::real::Float;
use crate::vector::minus;

/// A line, and one triangle of a quad.
pub(crate) struct Crossing<'a> {
    pub(crate) line: &'a Line,
    pub(crate) quad: &'a Quad<'a>,
    pub(crate) estimates: &'a Estimates,
    pub(crate) lane: usize,
}

impl<'a> Crossing<'a> {
    #[inline(always)]
    fn triangle(&self) -> Placed<'a> {
        self.quad.triangle(self.lane)
    }

    #[inline(always)]
    pub(crate) fn facing(&self) -> Ordering {
        self.sign(&self.estimates.facing, Determinant::Facing)
    }

    #[inline(always)]
    pub(crate) fn weight(&self, corner: usize) -> Ordering {
        self.sign(&self.estimates.weights[corner], Determinant::Weight(corner))
    }

    /// The crossing's `t` against an end of a range. `facing` is [`Self::facing`], and not zero.
    #[inline(always)]
    pub(crate) fn against(&self, end: f64, facing: Ordering) -> Ordering {
        let t = self.estimates.t.lane(self.lane);
        let gap = t.value - end;
        // Twice the error, for the rounding of the gap; a gap of zero may have underflowed.
        if gap.abs() > 2.0 * t.error && t.value.is_finite() || end.is_infinite() {
            return reversed_if(end == f64::INFINITY || gap < 0.0, Ordering::Greater);
        }
        let height = if is_zero(end) {
            self.sign(&self.estimates.height, Determinant::Height(0.0))
        } else if t.error == 0.0 && t.value == 1.0 && end == 1.0 {
            Ordering::Equal
        } else {
            self.exact_sign(Determinant::Height(end))
        };
        reversed_if(facing.is_lt(), height)
    }

    /// The sign that a weight of zero takes when the line moves by `(e, e^2, e^3)`, for a tiny `e`:
    /// that of the first component of `direction x (q - p)` that isn't zero.
    pub(crate) fn tie_break(&self, corner: usize) -> Ordering {
        let (triangle, d) = (self.triangle(), self.line.direction);
        let [p, q] = [1, 2].map(|step| triangle.corners[(corner + step) % 3]);
        let edge = minus(q, p);
        let trusted =
            triangle.placement.is_none() && !self.estimates.facing.lane(self.lane).error.is_nan();
        let bound = if trusted { ESTIMATE_BOUND } else { f64::NAN };
        let mut signs = (0..3).map(|axis| {
            let (i, j) = ((axis + 1) % 3, (axis + 2) % 3);
            let (plus, minus) = (d[i] * edge[j], d[j] * edge[i]);
            let (value, error) = (plus - minus, bound * (plus.abs() + minus.abs()));
            if value.abs() >= error {
                sign(value)
            } else if value.abs() + error < sweep_steps(self.line, p, q)[axis] {
                Ordering::Equal
            } else {
                self.exact_sign(Determinant::Sweep { corner, axis })
            }
        });
        signs.find(|sign| sign.is_ne()).unwrap_or(Ordering::Equal)
    }

    /// The crossing's `t`, by wide integers if the estimate says nothing.
    #[inline(always)]
    pub(crate) fn t(&self) -> Estimate {
        let t = self.estimates.t.lane(self.lane);
        if t.error.is_finite() && t.value.is_finite() {
            return t;
        }
        self.exact_t()
    }

    #[cold]
    #[inline(never)]
    fn exact_t(&self) -> Estimate {
        let exact = |which: Determinant| which.of(self.line, &self.triangle());
        let value = exact(Determinant::Height(0.0)).over(exact(Determinant::Facing));
        let error = 4.0 * f64::ROUNDOFF * value.abs() + f64::UNDERFLOW;
        let value = value.clamp(-f64::MAX, f64::MAX);
        Estimate { value, error }
    }

    #[inline(always)]
    fn sign(&self, estimate: &Estimate<[f64; 4]>, which: Determinant) -> Ordering {
        let Estimate { value, error } = estimate.lane(self.lane);
        match value.abs() >= error {
            true => sign(value),
            false => self.exact_sign(which),
        }
    }

    #[cold]
    #[inline(never)]
    fn exact_sign(&self, which: Determinant) -> Ordering {
        which.sign(self.line, &self.triangle())
    }
}
