//! The determinants of a line and triangles in fixed point, where that holds all their numbers.
//!
//! Ties and zeros are rarely chance: they come of round numbers, or of floats that were only moved.
//! Those have few digits, so a few machine words do for them what wide integers do for any number.

use std::cmp::Ordering;

use super::line::{Line, Placed};
use super::scaled::is_exact_product;
use crate::Each;
use crate::simd::{Isa, Lanes, LanesOf, Mask, max_of_three};
use crate::vector::Vector;

/// Coordinates in steps of a grid. One of a difference of points is below 2^52.
pub(super) type Whole = [i64; 3];

/// The base of a [`Volume`] is 2 to this power.
const DIGIT: u32 = 52;

/// A line and `N` triangles, with nothing rounded.
pub(super) struct Fixed<const N: usize> {
    /// It has a grid of its own, since no sign depends on its length.
    pub(super) direction: Whole,
    /// The triangles' corners in the world, less a point of the line.
    pub(super) triangles: [[Whole; 3]; N],
}

impl<const N: usize> Fixed<N> {
    /// Measures from the line's point at `t`, which is finite. `None` if some number doesn't fit.
    #[inline(always)]
    pub(super) fn new(line: &Line, t: f64, triangles: [&Placed<'_>; N]) -> Option<Self> {
        count!(Fixed);
        let second = line.point.unwrap_or(line.direction);
        let scales_exactly = |vector: Vector| vector.iter().all(|&x| is_exact_product(t, x));
        let are_terms_exact = line.is_moderate
            && triangles.iter().all(|triangle| triangle.is_moderate())
            && (t.to_bits() == 0 || (scales_exactly(line.origin) && scales_exactly(second)));
        if !are_terms_exact {
            return None;
        }
        dispatch_narrow!(|isa| Self::on(isa, line, t, triangles))
    }

    /// Each axis has a lane, and each point is a sum of exact terms.
    #[inline(always)]
    fn on<I: Isa>(_: I, line: &Line, t: f64, triangles: [&Placed<'_>; N]) -> Option<Self> {
        let (all, zero) = (I::F64x4::splat, I::F64x4::splat(0.0));
        let lanes = inlined!(|[x, y, z]: Vector| I::F64x4::load(&[x, y, z, z]));
        let origin = lanes(line.origin);
        let direction = match line.point {
            Some(point) => [lanes(point), zero - origin],
            None => [lanes(line.direction), zero],
        };
        let start = [origin, direction[0] * all(t), direction[1] * all(t)];
        let terms = each!(triangles, |triangle| {
            let [x, y, z, shift] = triangle.transform().columns.each(lanes);
            let terms = inlined!(|[a, b, c]: Vector| [shift, x * all(a), y * all(b), z * all(c)]);
            triangle.corners.each(terms)
        });
        let mut farthest = reach(start);
        for &corner in terms.as_flattened() {
            farthest = farthest.max(reach(corner));
        }

        let (mut of_points, mut of_direction) = (Grid::new(farthest), Grid::new(reach(direction)));
        let start = of_points.sum(start);
        let fixed = Self {
            direction: minus(of_direction.sum(direction), of_direction.sum([])),
            triangles: each!(terms, |all| each!(|k| minus(of_points.sum(all[k]), start))),
        };
        ((of_points.fits & of_direction.fits).bits() == 0b1111).then_some(fixed)
    }
}

/// The sum of the terms' magnitudes.
#[inline(always)]
fn reach<V: LanesOf<f64, 4>, const TERMS: usize>(terms: [V; TERMS]) -> V {
    let mut sum = terms[0].abs();
    for term in &terms[1..] {
        sum = sum + term.abs();
    }
    sum
}

/// The doubles of one binade are evenly spaced, and their bits count the steps.
struct Grid<V> {
    /// The middle of that binade.
    zero: V,
    /// The axes on which all terms so far were whole steps.
    fits: Mask<V>,
}

impl<V: LanesOf<f64, 4>> Grid<V> {
    /// No sum within `reach` leaves the middle half of the binade.
    #[inline(always)]
    fn new(reach: V) -> Self {
        let zero = (max_of_three(reach) & V::splat(f64::INFINITY)) * V::splat(12.0);
        let fits = zero.lt(V::splat(f64::MAX));
        Self { zero, fits }
    }

    /// The sum of some terms in steps, plus a constant.
    #[inline(always)]
    fn sum<const TERMS: usize>(&mut self, terms: [V; TERMS]) -> Whole {
        let mut sum = self.zero;
        for term in terms {
            let next = sum + term;
            (sum, self.fits) = (next, self.fits & (next - sum).eq(term));
        }
        let [x, y, z, _] = sum.to_array();
        [x, y, z].each(|x| x.to_bits().cast_signed())
    }
}

/// It wraps only for numbers that didn't fit.
#[inline(always)]
pub(super) fn minus(a: Whole, b: Whole) -> Whole {
    each!(|axis| a[axis].wrapping_sub(b[axis]))
}

fn product(a: i64, b: i64) -> i128 {
    i128::from(a) * i128::from(b)
}

#[inline(always)]
pub(super) fn cross(a: Whole, b: Whole) -> [i128; 3] {
    [(1, 2), (2, 0), (0, 1)].each(|(i, j)| product(a[i], b[j]) - product(a[j], b[i]))
}

#[inline(always)]
pub(super) fn normal([a, b, c]: [Whole; 3]) -> [i128; 3] {
    cross(minus(b, a), minus(c, a))
}

/// A number's lowest digit, which isn't negative, and the rest.
fn split(number: i128) -> (i64, i128) {
    (number as i64 & ((1 << DIGIT) - 1), number >> DIGIT)
}

/// A determinant in three digits, lowest first. Only the last has a sign, and it is below 2^56.
#[derive(Clone, Copy)]
pub(super) struct Volume([i64; 3]);

impl Volume {
    #[inline(always)]
    pub(super) fn new(vector: Whole, area: [i128; 3]) -> Self {
        let (mut low, mut high) = (0, 0);
        for (factor, (digit, rest)) in vector.into_iter().zip(area.each(split)) {
            low += product(factor, digit);
            high += product(factor, rest as i64);
        }
        let (first, carry) = split(low);
        let (second, third) = split(high + carry);
        Self([first, second, third as i64])
    }

    pub(super) fn sign(self) -> Ordering {
        let [first, second, third] = self.0;
        (third, first | second).cmp(&(0, 0))
    }

    /// The sign of `a * b - c * d`.
    #[inline(always)]
    pub(super) fn compare_products([a, b]: [Self; 2], [c, d]: [Self; 2]) -> Ordering {
        let (mut carry, mut below) = (0, 0);
        for place in 0..5_usize {
            for i in place.saturating_sub(2)..place.min(2) + 1 {
                carry += product(a.0[i], b.0[place - i]) - product(c.0[i], d.0[place - i]);
            }
            let digit;
            (digit, carry) = split(carry);
            below |= digit;
        }
        (carry, below).cmp(&(0, 0))
    }
}
