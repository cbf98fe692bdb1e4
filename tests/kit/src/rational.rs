//! A line against a triangle, by Cramer's rule in rational arithmetic.
//!
//! Where doubles leave no doubt about a verdict, the integers wait until a number is asked for.

use std::array::from_fn;
use std::cmp::Ordering;
use std::slice::from_ref;
use std::sync::OnceLock;

use num_bigint::{BigInt, Sign};
use num_rational::BigRational;
use num_traits::float::FloatCore;
use num_traits::{Signed, ToPrimitive, Zero};

use crate::instances::Matrix;
use crate::vector;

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
    given: Given,
    solution: OnceLock<Solution>,
}

struct Given {
    origin: Point,
    aim: Aim,
    corners: [Point; 3],
    matrix: Option<Matrix>,
}

/// Solves `t d = a + u (b - a) + v (c - a)`. Points are relative to the line's origin.
struct Solution {
    /// The numerators of `t`, `u` and `v`.
    numerators: Vector,
    /// `|direction . normal|`.
    divisor: BigInt,
    front: bool,
    mirrored: bool,
    corners: [Vector; 3],
    /// `b - a` and `c - a`, and their cross product.
    edges: [Vector; 2],
    normal: Vector,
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
    let given = Given {
        origin,
        aim,
        corners,
        matrix: matrix.copied(),
    };
    let (inside, inside_when_moved, front, solution) = match given.clear_verdict() {
        Some((inside, front)) => (inside, inside, front, OnceLock::new()),
        None => {
            let solution = given.solve()?;
            let (inside, inside_when_moved) = solution.is_inside();
            (inside, inside_when_moved, solution.front, solution.into())
        }
    };
    Some(Crossing {
        inside,
        inside_when_moved,
        front,
        given,
        solution,
    })
}

/// A vector in doubles. Each component is within five roundings of its size from the truth.
#[derive(Clone, Copy)]
struct Rounded {
    value: Point,
    size: Point,
}

impl Rounded {
    /// The floor on the sizes keeps the doubt far above what underflow can lose.
    fn new(value: Point, size: Point) -> Self {
        let size = size.map(|x| x.abs() + 1e-90);
        Self { value, size }
    }

    /// A determinant, and four times what 20 roundings of its terms could add up to.
    fn determinant([a, b, c]: [Self; 3]) -> (f64, f64) {
        let terms = |i: usize, j: usize| b.size[i] * c.size[j] + b.size[j] * c.size[i];
        (
            vector::dot(a.value, vector::cross(b.value, c.value)),
            1e-14 * vector::dot(a.size, [terms(1, 2), terms(2, 0), terms(0, 1)]),
        )
    }
}

/// The determinant of a matrix's axes, and its doubt.
fn rounded_volume(matrix: &Matrix) -> (f64, f64) {
    let axis = |index| Rounded::new(column(matrix, index), column(matrix, index));
    Rounded::determinant(from_fn(axis))
}

impl Given {
    /// Whether the line is inside and whether it meets the front, if rounding can change neither.
    fn clear_verdict(&self) -> Option<(bool, bool)> {
        let is_positive = |(value, doubt): (f64, f64)| {
            (value.is_finite() && value.abs() > doubt).then_some(value > 0.0)
        };
        let direction = match self.aim {
            Aim::Along(direction) => direction,
            Aim::To(end) => vector::minus(end, self.origin),
        };
        let d = Rounded::new(direction, direction);
        let [a, b, c] = self.corners.map(|corner| self.rounded(corner));
        let sides = [[d, b, c], [d, c, a], [d, a, b]].map(Rounded::determinant);
        let [u, v, w] = sides;
        let along_normal = is_positive((u.0 + v.0 + w.0, u.1 + v.1 + w.1))?;
        let mirrored = match &self.matrix {
            Some(matrix) => !is_positive(rounded_volume(matrix))?,
            None => false,
        };
        let sides = sides.map(is_positive);
        let inside = sides == [Some(along_normal); 3];
        (inside || sides.contains(&Some(!along_normal)))
            .then_some((inside, along_normal == mirrored))
    }

    /// A corner, placed and relative to the line's origin.
    fn rounded(&self, corner: Point) -> Rounded {
        let Some(matrix) = &self.matrix else {
            let offset = vector::minus(corner, self.origin);
            return Rounded::new(offset, offset);
        };
        let terms: [[f64; 5]; 3] = from_fn(|row| {
            let [x, y, z] = from_fn(|axis| column(matrix, axis)[row] * corner[axis]);
            [x, y, z, column(matrix, 3)[row], -self.origin[row]]
        });
        Rounded::new(
            terms.map(|row| row.iter().sum()),
            terms.map(|row| row.iter().map(|term| term.abs()).sum()),
        )
    }

    fn solve(&self) -> Option<Solution> {
        let (Aim::Along(second) | Aim::To(second)) = self.aim;
        let (mut corners, mut corners_exponent) = whole_numbers(self.corners);
        let (mut shift, mut mirrored) = (self.origin, false);
        if let Some(matrix) = &self.matrix {
            let (axes, exponent) = whole_numbers(from_fn(|axis| column(matrix, axis)));
            let [x, y, z] = &axes;
            corners = corners.map(|[a, b, c]| from_fn(|i| &x[i] * &a + &y[i] * &b + &z[i] * &c));
            corners_exponent += exponent;
            let volume = determinant(x, y, z);
            mirrored = (!volume.is_zero()).then(|| volume.is_negative())?;
            shift = column(matrix, 3);
        }
        // No verdict or ratio depends on the unit, as long as all share it.
        let (mut line, line_exponent) = whole_numbers([self.origin, second, shift]);
        let unit = corners_exponent.min(line_exponent);
        for (points, exponent) in [(&mut corners, corners_exponent), (&mut line, line_exponent)] {
            (points.as_flattened_mut().iter_mut()).for_each(|x| *x <<= exponent - unit);
        }
        let [o, second, shift] = line;
        let own_origin = minus(&shift, &o);
        for corner in &mut corners {
            for axis in 0..3 {
                match self.matrix {
                    Some(_) => corner[axis] += &own_origin[axis],
                    None => corner[axis] -= &o[axis],
                }
            }
        }
        let direction = match self.aim {
            Aim::Along(_) => second,
            Aim::To(_) => minus(&second, &o),
        };
        let [a, b, c] = &corners;
        let edges = [minus(b, a), minus(c, a)];
        let normal = product(&edges[0], &edges[1]);
        let signed = dot(&direction, &normal);
        let against = (!signed.is_zero()).then(|| signed.is_negative())?;
        let oriented = |x: BigInt| if against { -x } else { x };
        let [u, v] = weights(&direction, a, &edges);
        Some(Solution {
            numerators: [dot(a, &normal), u, v].map(oriented),
            divisor: oriented(signed),
            front: against != mirrored,
            mirrored,
            corners,
            edges,
            normal,
            own_origin,
            direction,
        })
    }
}

/// `u` and `v`, times `direction . normal`, for a triangle whose first corner is `a`.
fn weights(direction: &Vector, a: &Vector, [first, second]: &[Vector; 2]) -> [BigInt; 2] {
    let across = product(direction, a);
    [-dot(&across, second), dot(&across, first)]
}

impl Solution {
    /// [`Crossing::inside`] and [`Crossing::inside_when_moved`].
    fn is_inside(&self) -> (bool, bool) {
        let least = |u: &BigInt, v: &BigInt, whole: &BigInt| {
            u.sign().min(v.sign()).min((whole - u - v).sign())
        };
        let [_, u, v] = &self.numerators;
        let sign = least(u, v, &self.divisor);
        if sign != Sign::NoSign {
            return (sign == Sign::Plus, sign == Sign::Plus);
        }
        // With e = 2^-shift, and everything times e^-3 to keep it whole.
        let numbers = self.direction.iter().chain(self.edges.as_flattened());
        let shift = 2 * numbers.map(BigInt::bits).max().unwrap() + 8;
        let step = |axis: usize| BigInt::from(1) << (shift * (2 - axis as u64));
        let moved = from_fn(|axis| (&self.corners[0][axis] << (3 * shift)) - step(axis));
        let oriented = |x: BigInt| if self.front != self.mirrored { -x } else { x };
        let [u, v] = weights(&self.direction, &moved, &self.edges).map(oriented);
        (
            true,
            least(&u, &v, &(&self.divisor << (3 * shift))) == Sign::Plus,
        )
    }

    /// `reach * 2^log_length / divisor`, to about twelve digits.
    fn reach_times(&self, log_length: f64) -> f64 {
        let log_factor = log_length - log2_of_length(from_ref(&self.divisor));
        let times = |point: &Vector| (log2_of_length(point) + log_factor).exp2();
        self.corners.iter().map(times).fold(0.0, f64::max) + times(&self.own_origin)
    }
}

/// At least a matrix's condition number in the 2-norm, and at most three times that.
pub fn condition(matrix: &Matrix) -> f64 {
    // The product of the Frobenius norms of a matrix and its inverse exceeds it by more than 1.
    let (axes @ [x, y, z], (volume, doubt)) =
        (from_fn(|k| column(matrix, k)), rounded_volume(matrix));
    if volume.abs() > 1e11 * doubt {
        let norm = |rows: [Point; 3]| vector::length(rows.map(vector::length));
        let cofactors = [(y, z), (z, x), (x, y)].map(|(p, q)| vector::cross(p, q));
        return norm(axes) * norm(cofactors) / volume.abs() - 1.0;
    }
    let ([x, y, z], _) = whole_numbers(axes);
    let square = |all: [&Vector; 3]| all.iter().map(|v| dot(v, v)).sum::<BigInt>();
    let cofactors = [&product(&y, &z), &product(&z, &x), &product(&x, &y)];
    let volume = determinant(&x, &y, &z);
    let norms = square([&x, &y, &z]) * square(cofactors);
    ratio(&norms, &(&volume * &volume)).sqrt() - 1.0
}

impl Crossing {
    fn solution(&self) -> &Solution {
        let solve = || self.given.solve().expect("it is clearly not parallel");
        self.solution.get_or_init(solve)
    }

    /// Where along the line it meets the plane, and the weights of the second and third corners
    /// there. Each is rounded once.
    pub fn t_u_v(&self) -> [f64; 3] {
        let exact = self.solution();
        from_fn(|k| ratio(&exact.numerators[k], &exact.divisor))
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
        let (exact, ([[end, ..]], exponent)) = (self.solution(), whole_numbers([[end, 0.0, 0.0]]));
        let t = &exact.numerators[0] << (-exponent).max(0);
        t.cmp(&((end * &exact.divisor) << exponent.max(0)))
    }

    /// The true `t`, compared with that of another crossing of the same line.
    pub fn t_order(&self, other: &Self) -> Ordering {
        let (ours, theirs) = (self.solution(), other.solution());
        (&ours.numerators[0] * &theirs.divisor).cmp(&(&theirs.numerators[0] * &ours.divisor))
    }

    /// The triangle's unit normal.
    pub fn normal(&self) -> [f64; 3] {
        let exact = self.solution();
        let normal = vector::unit(leading_digits(&exact.normal).0);
        vector::scaled(normal, if exact.mirrored { -1.0 } else { 1.0 })
    }

    /// `reach / (|direction| * |cos|)`, the unit of the promised bound on `t`. Under a matrix,
    /// `reach` grows by the distance between the line's origin and the triangle's own.
    pub fn t_unit(&self) -> f64 {
        let exact = self.solution();
        exact.reach_times(log2_of_length(&exact.normal))
    }

    /// `reach * longest edge / (2 * area * |cos|)`, the like unit for `u` and `v`.
    pub fn uv_unit(&self) -> f64 {
        let exact = self.solution();
        let [first, second] = &exact.edges;
        let [a, b, c] = [first, second, &minus(second, first)].map(|edge| log2_of_length(edge));
        exact.reach_times(a.max(b).max(c) + log2_of_length(&exact.direction))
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

/// Up to three numbers as doubles, over a power of two that keeps them finite, and its exponent.
fn leading_digits(numbers: &[BigInt]) -> (Point, u64) {
    let bits = numbers.iter().map(BigInt::bits).max().unwrap();
    let (mut digits, dropped) = ([0.0; 3], bits.saturating_sub(1000));
    for (digits, number) in digits.iter_mut().zip(numbers) {
        *digits = match dropped {
            0 => number.to_f64().unwrap(),
            _ => (number >> dropped).to_f64().unwrap(),
        };
    }
    (digits, dropped)
}

fn log2_of_length(components: &[BigInt]) -> f64 {
    let (digits, dropped) = leading_digits(components);
    vector::length(digits).log2() + dropped as f64
}

fn ratio(numerator: &BigInt, denominator: &BigInt) -> f64 {
    let ratio = BigRational::new_raw(numerator.clone(), denominator.clone());
    ratio.to_f64().unwrap()
}

pub(crate) fn minus(p: &Vector, q: &Vector) -> Vector {
    from_fn(|axis| &p[axis] - &q[axis])
}

pub(crate) fn dot(p: &Vector, q: &Vector) -> BigInt {
    &p[0] * &q[0] + &p[1] * &q[1] + &p[2] * &q[2]
}

pub(crate) fn product(p: &Vector, q: &Vector) -> Vector {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| &p[i] * &q[j] - &p[j] * &q[i])
}

fn determinant(a: &Vector, b: &Vector, c: &Vector) -> BigInt {
    dot(a, &product(b, c))
}
