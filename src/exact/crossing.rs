//! The signs that decide whether a line hits a triangle. Each comes from the cheapest stage that is
//! sure of it: the estimate, the grid that the inputs lie on, or wide integers.

use std::cell::OnceCell;
use std::cmp::Ordering;

use super::determinants::Determinant;
use super::estimate::{ESTIMATE_BOUND, Estimate, Estimates};
use super::line::{Line, Placed, Quad, is_zero};
use super::scaled::split;
use crate::array::Each;
use crate::real::{Float, power_of_two};
use crate::vector::{Vector, minus};

type Grid = [i32; 3];

/// A line, and one triangle of a quad.
pub(crate) struct Crossing<'a> {
    line: &'a Line,
    quad: &'a Quad<'a>,
    estimates: &'a Estimates,
    lane: usize,
    /// On each axis, every point and the direction are whole multiples of 2 to these powers.
    grids: OnceCell<[Grid; 2]>,
}

impl<'a> Crossing<'a> {
    #[inline(always)]
    pub(crate) fn new(
        line: &'a Line,
        quad: &'a Quad<'a>,
        estimates: &'a Estimates,
        lane: usize,
    ) -> Self {
        let grids = OnceCell::new();
        Self {
            line,
            quad,
            estimates,
            lane,
            grids,
        }
    }

    #[inline(always)]
    fn triangle(&self) -> Placed<'a> {
        self.quad.triangle(self.lane)
    }

    #[inline(always)]
    pub(crate) fn facing(&self) -> Ordering {
        self.sign(self.estimates.facing.lane(self.lane), Determinant::Facing)
    }

    #[inline(always)]
    pub(crate) fn weight(&self, corner: usize) -> Ordering {
        self.sign(
            self.estimates.weights[corner].lane(self.lane),
            Determinant::Weight(corner),
        )
    }

    /// The crossing's `t` against an end of a range. `facing` is [`Self::facing`], and not zero.
    #[inline(always)]
    pub(crate) fn against(&self, end: f64, facing: Ordering) -> Ordering {
        let t = self.estimates.t.lane(self.lane);
        let gap = t.value - end;
        // Twice the error, for the rounding of the gap; a gap of zero may have underflowed.
        if gap.abs() > 2.0 * t.error && t.value.is_finite() || end.is_infinite() {
            return if end == f64::INFINITY || gap < 0.0 {
                Ordering::Less
            } else {
                Ordering::Greater
            };
        }
        let height = if is_zero(end) {
            self.sign(
                self.estimates.height.lane(self.lane),
                Determinant::Height(0.0),
            )
        } else if t.error == 0.0 && t.value == 1.0 && end == 1.0 {
            Ordering::Equal
        } else {
            Determinant::Height(end)
                .of(self.line, &self.triangle())
                .sign()
        };
        if facing.is_lt() {
            height.reverse()
        } else {
            height
        }
    }

    /// The sign that a weight of zero takes when the line moves by `(e, e^2, e^3)`, for a tiny `e`:
    /// that of the first component of `direction x (q - p)` that isn't zero.
    pub(crate) fn tie_break(&self, corner: usize) -> Ordering {
        let (triangle, d) = (self.triangle(), self.line.direction);
        let edge = minus(
            triangle.corners[(corner + 2) % 3],
            triangle.corners[(corner + 1) % 3],
        );
        let trusted =
            triangle.placement.is_none() && !self.estimates.facing.lane(self.lane).error.is_nan();
        let bound = if trusted { ESTIMATE_BOUND } else { f64::NAN };
        let mut signs = [(1, 2), (2, 0), (0, 1)]
            .into_iter()
            .enumerate()
            .map(|(axis, (i, j))| {
                let (plus, minus) = (d[i] * edge[j], d[j] * edge[i]);
                let (value, error) = (plus - minus, bound * (plus.abs() + minus.abs()));
                self.sign(
                    Estimate { value, error },
                    Determinant::Sweep { corner, axis },
                )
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
        let exact = |which: Determinant| which.of(self.line, &self.triangle());
        let value = exact(Determinant::Height(0.0)).over(exact(Determinant::Facing));
        let error = 4.0 * f64::ROUNDOFF * value.abs() + f64::UNDERFLOW;
        Estimate {
            value: value.clamp(-f64::MAX, f64::MAX),
            error,
        }
    }

    #[inline(always)]
    fn sign(&self, Estimate { value, error }: Estimate, which: Determinant) -> Ordering {
        if value.abs() >= error {
            (value > 0.0).cmp(&(value < 0.0))
        } else {
            self.close_sign(value.abs() + error, which)
        }
    }

    /// A determinant of numbers on a grid is on a grid too, so one that is small enough is zero.
    #[inline(never)]
    fn close_sign(&self, largest: f64, which: Determinant) -> Ordering {
        let &[points, direction] = self.grids.get_or_init(|| self.find_grids());
        // Each term of a determinant has one factor from each axis.
        let across = |axis: usize, a: Grid, b: Grid| a[(axis + 1) % 3] + b[(axis + 2) % 3];
        let along = |axis: usize| direction[axis] + across(axis, points, points);
        let grid = match which {
            Determinant::Weight(_) | Determinant::Facing => along(0).min(along(1)).min(along(2)),
            Determinant::Height(_) => points[0] + across(0, points, points),
            Determinant::Normal(axis) => across(axis, points, points),
            Determinant::Sweep { axis, .. } => {
                across(axis, points, direction).min(across(axis, direction, points))
            }
        };
        if grid > -1000 && largest < power_of_two(grid.min(1000) - 1) {
            return Ordering::Equal;
        }
        which.of(self.line, &self.triangle()).sign()
    }

    fn find_grids(&self) -> [Grid; 2] {
        let (
            Placed {
                corners: [a, b, c],
                placement,
            },
            line,
        ) = (self.triangle(), self.line);
        let mut points = finer(finer(grid_of(a), grid_of(b)), grid_of(c));
        if let Some(placement) = placement {
            let columns = placement.transform.columns;
            let term = |k: usize| grid_of(columns[k]).each(|entry| entry + points[k]);
            points = finer(finer(term(0), term(1)), finer(term(2), grid_of(columns[3])));
        }
        let origin = grid_of(line.origin);
        let direction = match line.point {
            Some(point) => finer(grid_of(point), origin),
            None => grid_of(line.direction),
        };
        [finer(points, origin), direction]
    }
}

/// The exponent of the lowest bit that is set in each coordinate.
#[inline(always)]
fn grid_of(point: Vector) -> Grid {
    const OF_ZERO: i32 = 1 << 12;
    point.each(|x| match split(x) {
        (0, _) => OF_ZERO,
        (integer, exponent) => exponent + integer.trailing_zeros() as i32,
    })
}

#[inline(always)]
fn finer(a: Grid, b: Grid) -> Grid {
    [0, 1, 2].each(|axis| a[axis].min(b[axis]))
}
