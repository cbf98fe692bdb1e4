//! The determinants of a line and a triangle: first in doubles with an error bound, and where
//! that isn't enough, exactly. docs/exactness.md derives the bounds.

use std::cmp::Ordering;

use super::wide::{self, Scaled};
use crate::real::{Float, power_of_two};

pub(crate) use crate::vector::{Vector as Point, minus, widen};

/// No term of an estimate here passes through more than nine roundings.
const ESTIMATE_BOUND: f64 = 10.0 * f64::ROUNDOFF;
/// From this magnitude to its inverse, no product of three differences overflows or underflows.
const LEAST_MODERATE: f64 = power_of_two(-240);

/// A polynomial in the input: an estimate, and the way to its exact value.
#[derive(Clone, Copy)]
pub(crate) struct Determinant<F> {
    estimate: f64,
    /// The true value is nearer to the estimate than this, or both are zero. NaN if unknown.
    error: f64,
    exact: F,
}

impl<F: Fn() -> Scaled> Determinant<F> {
    #[inline(always)]
    pub(crate) fn sign(&self) -> Ordering {
        self.to_within(1.0).sign()
    }

    /// The value, with a relative error of at most `tolerance` or one rounding.
    #[inline(always)]
    pub(crate) fn to_within(&self, tolerance: f64) -> Scaled {
        self.to_error(tolerance * self.estimate.abs())
    }

    /// The value, off by at most `allowed` or one rounding.
    #[inline(always)]
    pub(crate) fn to_error(&self, allowed: f64) -> Scaled {
        match self.error <= allowed {
            true => self.estimate.into(),
            false => (self.exact)(),
        }
    }
}

/// The line through `origin` along `direction`, and a triangle. All numbers are finite.
pub(crate) struct Crossing {
    origin: Point,
    direction: Point,
    corners: [Point; 3],
    bound: f64,
}

impl Crossing {
    #[inline(always)]
    pub(crate) fn new<T: Float>(origin: [T; 3], direction: [T; 3], corners: [[T; 3]; 3]) -> Self {
        let [a, b, c] = corners;
        Self {
            origin: widen(origin),
            direction: widen(direction),
            corners: [widen(a), widen(b), widen(c)],
            bound: bound(&[origin, direction, a, b, c]),
        }
    }

    /// `direction . ((p - origin) x (q - origin))`, for the edge `pq` across from a corner: that
    /// corner's weight, times [`Self::facing`].
    #[inline(always)]
    pub(crate) fn weight(&self, corner: usize) -> Determinant<impl Fn() -> Scaled> {
        let (p, q) = self.edge(corner);
        let (o, d) = (self.origin, self.direction);
        self.triple([d, minus(p, o), minus(q, p)], move || {
            wide::sum([terms(d, p, q), terms(d, q, o), terms(d, o, p)].as_flattened())
        })
    }

    /// The sign that a weight of zero takes when the line moves by `(e, e^2, e^3)`, for a tiny `e`:
    /// that of the first component of `direction x (q - p)` that isn't zero.
    pub(crate) fn tie_break(&self, corner: usize) -> Ordering {
        let ((p, q), d) = (self.edge(corner), self.direction);
        let signs = [(1, 2), (2, 0), (0, 1)].into_iter().map(|(i, j)| {
            let products = [d[i] * (q[j] - p[j]), d[j] * (q[i] - p[i])];
            let terms = [[d[i], q[j]], [-d[i], p[j]], [-d[j], q[i]], [d[j], p[i]]];
            difference(products, self.bound, || wide::sum(&terms)).sign()
        });
        signs.fold(Ordering::Equal, Ordering::then)
    }

    /// `direction . normal`.
    #[inline(always)]
    pub(crate) fn facing(&self) -> Determinant<impl Fn() -> Scaled> {
        let [a, b, c] = self.corners;
        self.triple([self.direction, minus(b, a), minus(c, a)], || {
            wide::sum(self.normal_terms(self.direction).as_flattened())
        })
    }

    /// `(v0 - origin) . normal`, which is `t` times [`Self::facing`].
    #[inline(always)]
    pub(crate) fn height(&self) -> Determinant<impl Fn() -> Scaled> {
        let [a, b, c] = self.corners;
        self.triple([minus(a, self.origin), minus(b, a), minus(c, a)], || {
            wide::sum(self.height_terms().as_flattened())
        })
    }

    /// The sign of `height - t * facing`, for a finite `t`.
    #[inline(always)]
    pub(crate) fn height_at(&self, t: f64) -> Ordering {
        let (height, facing) = (self.height(), self.facing());
        if is_zero(t) {
            return height.sign();
        }
        let exact = || {
            let mut all = [[0.0; 4]; 42];
            let (heights, facings) = (self.height_terms(), self.normal_terms(self.direction));
            let heights = heights.as_flattened().iter().map(|term| (term, 1.0));
            let facings = facings.as_flattened().iter().map(|term| (term, -t));
            for (slot, (&[x, y, z], factor)) in all.iter_mut().zip(heights.chain(facings)) {
                *slot = [x, y, z, factor];
            }
            wide::sum(&all)
        };
        let estimate = height.estimate - t * facing.estimate;
        let error = height.error + t.abs() * facing.error + f64::UNDERFLOW;
        let known = t.abs() >= LEAST_MODERATE && error.is_finite();
        let error = if known { error } else { f64::NAN };
        Determinant {
            estimate,
            error,
            exact,
        }
        .sign()
    }

    #[inline(always)]
    fn edge(&self, corner: usize) -> (Point, Point) {
        (
            self.corners[(corner + 1) % 3],
            self.corners[(corner + 2) % 3],
        )
    }

    fn normal_terms(&self, x: Point) -> [[[f64; 3]; 6]; 3] {
        let [a, b, c] = self.corners;
        [terms(x, a, b), terms(x, b, c), terms(x, c, a)]
    }

    fn height_terms(&self) -> [[[f64; 3]; 6]; 4] {
        let [a, b, c] = self.corners;
        let [first, second, third] = self.normal_terms(self.origin.map(|x| -x));
        [terms(a, b, c), first, second, third]
    }

    /// `x . (y x z)`.
    #[inline(always)]
    fn triple<F>(&self, [x, y, z]: [Point; 3], exact: F) -> Determinant<F> {
        let part = |i: usize, j: usize, k: usize| {
            let (plus, minus) = (y[j] * z[k], y[k] * z[j]);
            (
                x[i] * (plus - minus),
                x[i].abs() * (plus.abs() + minus.abs()),
            )
        };
        let parts = [part(0, 1, 2), part(1, 2, 0), part(2, 0, 1)];
        Determinant {
            estimate: parts[0].0 + parts[1].0 + parts[2].0,
            error: self.bound * (parts[0].1 + parts[1].1 + parts[2].1),
            exact,
        }
    }
}

/// `(v1 - v0) x (v2 - v0)`, each component to within a relative `tolerance` or one rounding.
#[inline(always)]
pub(crate) fn normal<T: Float>(corners: [[T; 3]; 3], tolerance: f64) -> [Scaled; 3] {
    let (a, b, c) = (widen(corners[0]), widen(corners[1]), widen(corners[2]));
    let (first, second, bound) = (minus(b, a), minus(c, a), bound(&corners));
    let component = |i: usize, j: usize| {
        let products = [first[i] * second[j], first[j] * second[i]];
        let terms = |p: Point, q: Point| [[p[i], q[j]], [-p[j], q[i]]];
        let exact = || wide::sum([terms(a, b), terms(b, c), terms(c, a)].as_flattened());
        difference(products, bound, exact).to_within(tolerance)
    };
    [component(1, 2), component(2, 0), component(0, 1)]
}

#[inline(always)]
fn difference<F>([plus, minus]: [f64; 2], bound: f64, exact: F) -> Determinant<F> {
    Determinant {
        estimate: plus - minus,
        error: bound * (plus.abs() + minus.abs()),
        exact,
    }
}

/// The six terms of `x . (y x z)`.
fn terms(x: Point, y: Point, z: Point) -> [[f64; 3]; 6] {
    [
        [x[0], y[1], z[2]],
        [x[1], y[2], z[0]],
        [x[2], y[0], z[1]],
        [-x[0], y[2], z[1]],
        [-x[1], y[0], z[2]],
        [-x[2], y[1], z[0]],
    ]
}

/// The relative bound on estimates from these points. Every float is moderate as a double.
#[inline(always)]
fn bound<T: Float>(points: &[[T; 3]]) -> f64 {
    let moderate =
        |x: f64| is_zero(x) || (LEAST_MODERATE..=1.0 / LEAST_MODERATE).contains(&x.abs());
    let trusted = size_of::<T>() == 4 || points.as_flattened().iter().all(|x| moderate(x.widen()));
    if trusted { ESTIMATE_BOUND } else { f64::NAN }
}

/// False for a subnormal, even where the CPU reads it as zero.
#[inline(always)]
fn is_zero(value: f64) -> bool {
    // Without the barrier the compiler may turn this back into a comparison of floats.
    value == 0.0 && std::hint::black_box(value.to_bits()) << 1 == 0
}
