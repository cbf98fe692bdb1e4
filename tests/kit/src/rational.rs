//! A line against a triangle, by Cramer's rule in rational arithmetic.

use std::array::from_fn;
use std::cmp::Ordering;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::float::FloatCore;
use num_traits::{Signed, ToPrimitive, Zero};

use crate::instances::Matrix;

type Point = [f64; 3];
pub(crate) type Vector = [BigInt; 3];

/// What gives a line its direction.
#[derive(Clone, Copy)]
pub enum Aim {
    /// The direction itself.
    Along(Point),
    /// The point at `t = 1`.
    To(Point),
}

/// The truth about a line that isn't parallel to a triangle.
pub struct Crossing {
    /// Whether it meets the plane in the closed triangle.
    pub inside: bool,
    /// Whether it still does when it moves aside by `(e, e^2, e^3)`, for a tiny `e`.
    pub inside_when_moved: bool,
    /// Whether the line runs against the normal.
    pub front: bool,
    /// The numerators of `t`, `u` and `v`.
    solution: Vector,
    divisor: BigInt,
    mirrored: bool,
    /// These are all relative to the line's origin.
    corners: [Vector; 3],
    own_origin: Vector,
    direction: Vector,
}

/// `None` if the line is parallel to the triangle, or the triangle has no area.
pub fn cross(origin: Point, direction: Point, corners: [Point; 3]) -> Option<Crossing> {
    cross_placed(origin, Aim::Along(direction), corners, None)
}

/// [`cross`] for a triangle that a matrix moves, with no rounding. A mirror reverses the normal,
/// and a determinant of zero gives `None`.
pub fn cross_placed(
    origin: Point,
    aim: Aim,
    corners: [Point; 3],
    matrix: Option<&Matrix>,
) -> Option<Crossing> {
    let (Aim::Along(second) | Aim::To(second)) = aim;
    let (mut corners, mut corners_exponent) = whole_numbers(corners);
    let (mut shift, mut handedness) = (origin, BigInt::from(1));
    if let Some(matrix) = matrix {
        let (axes, exponent) = whole_numbers(from_fn(|axis| column(matrix, axis)));
        let [x, y, z] = &axes;
        corners = corners.map(|[a, b, c]| from_fn(|i| &x[i] * &a + &y[i] * &b + &z[i] * &c));
        (shift, handedness) = (column(matrix, 3), determinant(x, y, z));
        corners_exponent += exponent;
    }
    // No verdict or ratio depends on the unit, as long as all share it.
    let (line, line_exponent) = whole_numbers([origin, second, shift]);
    let in_unit = |points: [Vector; 3], exponent: i32| {
        let steps = exponent - corners_exponent.min(line_exponent);
        points.map(|point| point.map(|x| x << steps))
    };
    let [o, second, shift] = in_unit(line, line_exponent);
    let back = match matrix {
        Some(_) => minus(&o, &shift),
        None => o.clone(),
    };
    let corners = in_unit(corners, corners_exponent).map(|corner| minus(&corner, &back));
    let direction = match aim {
        Aim::Along(_) => second,
        Aim::To(_) => minus(&second, &o),
    };
    let mirrored = (!handedness.is_zero()).then(|| handedness.is_negative())?;
    solve(direction, corners, minus(&shift, &o), mirrored)
}

/// Solves `t d = a + u (b - a) + v (c - a)`.
fn solve(d: Vector, corners: [Vector; 3], own_origin: Vector, mirrored: bool) -> Option<Crossing> {
    let [a, b, c] = &corners;
    let (first, second) = (minus(b, a), minus(c, a));
    let [back, offset] = [&d, a].map(|vector| vector.each_ref().map(|x| -x));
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
    let [u, v, _] = all;
    Some(Crossing {
        inside,
        inside_when_moved,
        front: signed.is_positive() != mirrored,
        solution: [t, u, v],
        divisor,
        mirrored,
        corners,
        own_origin,
        direction: d,
    })
}

/// At least a matrix's condition number in the 2-norm, and at most three times that.
pub fn condition(matrix: &Matrix) -> f64 {
    let ([x, y, z], _) = whole_numbers(from_fn(|axis| column(matrix, axis)));
    let square = |all: [&Vector; 3]| all.iter().map(|v| dot(v, v)).sum::<BigInt>();
    let cofactors = [&product(&y, &z), &product(&z, &x), &product(&x, &y)];
    let volume = determinant(&x, &y, &z);
    // The product of the Frobenius norms of a matrix and its inverse exceeds it by more than 1.
    ratio(
        &(square([&x, &y, &z]) * square(cofactors)),
        &(&volume * &volume),
    )
    .sqrt()
        - 1.0
}

impl Crossing {
    /// Where along the line it meets the plane, and the weights of the second and third corners
    /// there. Each is rounded once.
    pub fn t_u_v(&self) -> [f64; 3] {
        (self.solution.each_ref()).map(|numerator| ratio(numerator, &self.divisor))
    }

    /// Whether the true `t` is in a range, ends included.
    pub fn is_within(&self, t_min: f64, t_max: f64) -> bool {
        self.t_against(t_min).is_ge() && self.t_against(t_max).is_le()
    }

    /// The true `t`, compared with a number that may be infinite.
    pub fn t_against(&self, end: f64) -> Ordering {
        if end.is_infinite() {
            return 0.0_f64.total_cmp(&end);
        }
        let ([[end, ..]], exponent) = whole_numbers([[end, 0.0, 0.0]]);
        (&self.solution[0] << (-exponent).max(0)).cmp(&((end * &self.divisor) << exponent.max(0)))
    }

    /// The true `t`, compared with that of another crossing of the same line.
    pub fn t_order(&self, other: &Self) -> Ordering {
        (&self.solution[0] * &other.divisor).cmp(&(&other.solution[0] * &self.divisor))
    }

    /// The triangle's unit normal.
    pub fn normal(&self) -> [f64; 3] {
        let normal = self.long_normal();
        let longest = normal.iter().map(Signed::abs).max().unwrap();
        let [x, y, z] = normal.map(|part| ratio(&part, &longest));
        let length = x.hypot(y).hypot(z);
        [x, y, z].map(|part| part / if self.mirrored { -length } else { length })
    }

    /// `reach / (|direction| * |cos|)`, the unit of the promised bound on `t`. Under a matrix,
    /// `reach` grows by the distance between the line's origin and the triangle's own.
    pub fn t_unit(&self) -> f64 {
        let normal = self.long_normal();
        self.reach_times(dot(&normal, &normal))
    }

    /// `reach * longest edge / (2 * area * |cos|)`, the like unit for `u` and `v`.
    pub fn uv_unit(&self) -> f64 {
        let ([a, b, c], d) = (&self.corners, &self.direction);
        let longest = |all: [&Vector; 3]| all.iter().map(|v| dot(v, v)).max().unwrap();
        let edges = [&minus(b, a), &minus(c, a), &minus(c, b)];
        self.reach_times(longest(edges) * dot(d, d))
    }

    /// `reach * sqrt(square) / divisor`. The divisor is `|direction . normal|`.
    fn reach_times(&self, square: BigInt) -> f64 {
        let farthest = self.corners.iter().map(|c| dot(c, c)).max().unwrap();
        let root =
            |length_squared: BigInt| root_of_ratio(&(length_squared * &square), &self.divisor);
        root(farthest) + root(dot(&self.own_origin, &self.own_origin))
    }

    fn long_normal(&self) -> Vector {
        let [a, b, c] = &self.corners;
        product(&minus(b, a), &minus(c, a))
    }
}

fn column(matrix: &Matrix, index: usize) -> Point {
    from_fn(|row| matrix[4 * index + row].into())
}

/// The points as whole multiples of a power of two, and its exponent.
fn whole_numbers<const N: usize>(points: [Point; N]) -> ([Vector; N], i32) {
    let split = |x: f64| {
        let (digits, exponent, sign) = FloatCore::integer_decode(x);
        let zeros = digits.trailing_zeros() % 64;
        (
            (digits >> zeros) as i64 * i64::from(sign),
            i32::from(exponent) + zeros as i32,
        )
    };
    let parts = points.map(|point| point.map(split));
    let exponents = parts.as_flattened().iter().filter(|part| part.0 != 0);
    let least = exponents.map(|part| part.1).min().unwrap_or(0);
    let whole = |(digits, exponent): (i64, i32)| BigInt::from(digits) << (exponent - least).max(0);
    (parts.map(|point| point.map(whole)), least)
}

/// `sqrt(square) / divisor`, to about twelve digits.
fn root_of_ratio(square: &BigInt, divisor: &BigInt) -> f64 {
    let log2 = |x: &BigInt| {
        let dropped = x.bits().saturating_sub(60);
        (x >> dropped).to_f64().unwrap().log2() + dropped as f64
    };
    (log2(square) / 2.0 - log2(divisor)).exp2()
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
