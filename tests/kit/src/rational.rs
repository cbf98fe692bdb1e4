//! A line against a triangle, by Cramer's rule in rational arithmetic.

use std::array::from_fn;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::float::FloatCore;
use num_traits::{Signed, ToPrimitive, Zero};

pub(crate) type Vector = [BigInt; 3];

/// The truth about a line that isn't parallel to a triangle. `t`, `u` and `v` are rounded once.
pub struct Crossing {
    /// Where along the line it meets the triangle's plane.
    pub t: f64,
    /// The weight of the second corner there.
    pub u: f64,
    /// The weight of the third corner there.
    pub v: f64,
    /// Whether that point is in the closed triangle.
    pub inside: bool,
    /// Whether it still is when the line moves aside by `(e, e^2, e^3)`, for a tiny `e`.
    pub inside_when_moved: bool,
    /// Whether the line runs against the normal.
    pub front: bool,
    exact_t: (BigInt, BigInt),
    corners: [Vector; 3],
    direction: Vector,
}

/// `None` if the line is parallel to the triangle, or the triangle has no area.
pub fn cross(origin: [f64; 3], direction: [f64; 3], corners: [[f64; 3]; 3]) -> Option<Crossing> {
    let [o, d, a, b, c] = whole_numbers([origin, direction, corners[0], corners[1], corners[2]]);
    // Solves o + t d = a + u (b - a) + v (c - a).
    let (first, second, offset) = (minus(&b, &a), minus(&c, &a), minus(&o, &a));
    let back = d.clone().map(|x| -x);
    let signed = determinant(&back, &first, &second);
    if signed.is_zero() {
        return None;
    }
    let (sign, divisor) = (signed.signum(), signed.abs());
    let weights = |offset: &Vector, divisor: &BigInt| {
        let u = determinant(&back, offset, &second) * &sign;
        let v = determinant(&back, &first, offset) * &sign;
        let w = divisor - &u - &v;
        [u, v, w]
    };
    let t = determinant(&offset, &first, &second) * &sign;
    let all = weights(&offset, &divisor);
    let inside = !all.iter().any(Signed::is_negative);
    let inside_when_moved = inside
        && (all.iter().all(Signed::is_positive) || {
            // With e = 2^-shift, and everything times e^-3 to keep it whole.
            let numbers = d.iter().chain(&first).chain(&second);
            let shift = 2 * numbers.map(BigInt::bits).max().unwrap() + 8;
            let step = |axis: usize| BigInt::from(1) << (shift * (2 - axis as u64));
            let moved = from_fn(|axis| (&offset[axis] << (3 * shift)) + step(axis));
            let all = weights(&moved, &(&divisor << (3 * shift)));
            all.iter().all(Signed::is_positive)
        });
    Some(Crossing {
        t: ratio(&t, &divisor),
        u: ratio(&all[0], &divisor),
        v: ratio(&all[1], &divisor),
        inside,
        inside_when_moved,
        front: signed.is_positive(),
        exact_t: (t, divisor),
        corners: [minus(&a, &o), minus(&b, &o), minus(&c, &o)],
        direction: d,
    })
}

impl Crossing {
    /// Whether the true `t` is in a range, ends included.
    pub fn is_within(&self, t_min: f64, t_max: f64) -> bool {
        let (t, divisor) = &self.exact_t;
        let against = |end: f64| match BigRational::from_float(end) {
            Some(end) => (t * end.denom()).cmp(&(end.numer() * divisor)),
            None => 0.0_f64.total_cmp(&end),
        };
        against(t_min).is_ge() && against(t_max).is_le()
    }

    /// The triangle's unit normal.
    pub fn normal(&self) -> [f64; 3] {
        let normal = self.long_normal();
        let longest = normal.iter().map(Signed::abs).max().unwrap();
        let [x, y, z] = normal.map(|part| ratio(&part, &longest));
        [x, y, z].map(|part| part / x.hypot(y).hypot(z))
    }

    /// `reach / (|direction| * |cos|)`, the unit of the promised bound on `t`.
    pub fn t_unit(&self) -> f64 {
        let normal = self.long_normal();
        let reach_squared = self.corners.iter().map(|c| dot(c, c)).max().unwrap();
        let product = reach_squared * dot(&normal, &normal);
        ratio(&product.sqrt(), &dot(&self.direction, &normal).abs())
    }

    /// `reach * longest edge / (2 * area * |cos|)`, the like unit for `u` and `v`.
    pub fn uv_unit(&self) -> f64 {
        let ([a, b, c], d) = (&self.corners, &self.direction);
        let longest = |all: [&Vector; 3]| all.iter().map(|v| dot(v, v)).max().unwrap();
        let edges = [&minus(b, a), &minus(c, a), &minus(c, b)];
        let product = longest([a, b, c]) * longest(edges) * dot(d, d);
        ratio(&product.sqrt(), &dot(d, &self.long_normal()).abs())
    }

    fn long_normal(&self) -> Vector {
        let [a, b, c] = &self.corners;
        product(&minus(b, a), &minus(c, a))
    }
}

/// The numerators over a common denominator. No verdict or ratio depends on which.
fn whole_numbers<const N: usize>(points: [[f64; 3]; N]) -> [Vector; N] {
    let parts = points.map(|point| point.map(FloatCore::integer_decode));
    let exponents = parts.as_flattened().iter().filter(|part| part.0 != 0);
    let least = exponents.map(|part| part.1).min().unwrap_or(0);
    parts.map(|point| {
        point.map(|(digits, exponent, sign)| {
            (BigInt::from(digits) * sign) << (exponent - least).max(0)
        })
    })
}

fn ratio(numerator: &BigInt, denominator: &BigInt) -> f64 {
    let ratio = BigRational::new_raw(numerator.clone(), denominator.clone());
    ratio.to_f64().unwrap()
}

pub(crate) fn minus(p: &Vector, q: &Vector) -> Vector {
    from_fn(|axis| &p[axis] - &q[axis])
}

pub(crate) fn dot(p: &Vector, q: &Vector) -> BigInt {
    p.iter().zip(q).map(|(p, q)| p * q).sum()
}

pub(crate) fn product(p: &Vector, q: &Vector) -> Vector {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| &p[i] * &q[j] - &p[j] * &q[i])
}

fn determinant(a: &Vector, b: &Vector, c: &Vector) -> BigInt {
    dot(a, &product(b, c))
}
