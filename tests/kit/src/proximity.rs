//! Points and triangles against triangles, in rational arithmetic. Where the library compares
//! signs, this constructs the nearest point or the shared polygon itself.

use std::array::from_fn;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};

use crate::rational::{self, Vector, dot, minus, product};

/// `x, y, z`.
pub type Point = [f64; 3];
/// Three corners.
pub type Triangle = [Point; 3];

/// Whether the corners are off one line.
pub fn has_area(triangle: Triangle) -> bool {
    let ([a, b, c], _) = over_one_denominator(triangle.map(exactly));
    !is_zero(&product(&minus(&b, &a), &minus(&c, &a)))
}

/// The distance to a triangle that has an area, to within a rounding. It is zero only on it.
pub fn distance(point: Point, [a, b, c]: Triangle) -> f64 {
    let ([p, corners @ ..], denominator) = over_one_denominator([point, a, b, c].map(exactly));
    to_triangle(&p, &corners, &denominator)
}

/// The distance between triangles that have an area, likewise, once a column-major matrix has moved
/// the second. It is zero only if they meet.
pub fn gap(first: Triangle, second: Triangle, matrix: Option<&[f64; 16]>) -> f64 {
    let (corners, denominator) = placed(first, second, matrix);
    if !shared_polygon(&corners).is_empty() {
        return 0.0;
    }
    let (both, mut least) = (corners.as_chunks::<3>().0, f64::INFINITY);
    for (i, p) in both[0].iter().enumerate() {
        least = least.min(to_triangle(p, &both[1], &denominator));
        least = least.min(to_triangle(&both[1][i], &both[0], &denominator));
        for (j, q) in both[1].iter().enumerate() {
            let edges = [
                minus(&both[0][(i + 1) % 3], p),
                minus(&both[1][(j + 1) % 3], q),
            ];
            let (offset, normal) = (minus(q, p), product(&edges[0], &edges[1]));
            let whole = dot(&normal, &normal);
            // The lines' common perpendicular must end inside each edge.
            let is_inside = |other: &Vector| {
                let share = dot(&product(&offset, other), &normal);
                share.is_positive() && share < whole
            };
            if edges.iter().all(is_inside) {
                least = least.min(root(dot(&offset, &normal).pow(2), whole, &denominator));
            }
        }
    }
    least
}

/// The root of `square / divisor`, over `denominator`.
fn root(square: BigInt, divisor: BigInt, denominator: &BigInt) -> f64 {
    if square.is_zero() {
        return 0.0;
    }
    // The shift gives the whole root 64 bits or more.
    let root = ((square * &divisor) << 128_u32).sqrt();
    let length = BigRational::new_raw(root, (divisor * denominator) << 64_u32);
    length.to_f64().unwrap().max(f64::MIN_POSITIVE)
}

fn to_triangle(p: &Vector, [a, b, c]: &[Vector; 3], denominator: &BigInt) -> f64 {
    let normal = product(&minus(b, a), &minus(c, a));
    let edges = [(a, b), (b, c), (c, a)].map(|(from, to)| (minus(to, from), minus(p, from)));
    let is_over = |(edge, offset): &(Vector, Vector)| dot(&product(edge, offset), &normal);
    let root = |square, divisor| root(square, divisor, denominator);
    if edges.iter().map(is_over).all(|turn| turn.is_positive()) {
        return root(dot(&edges[0].1, &normal).pow(2), dot(&normal, &normal));
    }
    let to_edge = |(edge, offset): (Vector, Vector)| {
        let length = dot(&edge, &edge);
        let along = dot(&offset, &edge).clamp(BigInt::zero(), length.clone());
        let gap = from_fn(|axis| &offset[axis] * &length - &edge[axis] * &along);
        root(dot(&gap, &gap), length.pow(2))
    };
    edges.map(to_edge).into_iter().fold(f64::INFINITY, f64::min)
}

/// `None` on a triangle. Otherwise, whether a ray from the point crosses an odd number of them.
pub fn is_inside(point: Point, triangles: &[Triangle], direction: Point) -> Option<bool> {
    let mut inside = false;
    for &triangle in triangles {
        if boxes_meet(triangle, [point; 3])
            && has_area(triangle)
            && distance(point, triangle) == 0.0
        {
            return None;
        }
        let crossing = rational::cross(point, direction, triangle);
        inside ^=
            crossing.is_some_and(|at| at.inside_when_moved && at.is_within(0.0, f64::INFINITY));
    }
    Some(inside)
}

/// Whether two triangles share a point, once a column-major matrix has moved the second.
pub fn meet(first: Triangle, second: Triangle, matrix: Option<&[f64; 16]>) -> bool {
    !shared_polygon(&placed(first, second, matrix).0).is_empty()
}

fn placed(first: Triangle, second: Triangle, matrix: Option<&[f64; 16]>) -> ([Vector; 6], BigInt) {
    let moved = |point: Point| match matrix {
        None => exactly(point),
        Some(matrix) => from_fn(|axis| {
            let term = |k: usize| fraction(matrix[4 * k + axis]) * fraction(point[k]);
            term(0) + term(1) + term(2) + fraction(matrix[12 + axis])
        }),
    };
    let ([a, b, c], [d, e, f]) = (first.map(exactly), second.map(moved));
    over_one_denominator([a, b, c, d, e, f])
}

/// Whether two triangles share more than a common corner or a common edge.
pub fn meet_beyond_common([a, b, c]: Triangle, [d, e, f]: Triangle) -> bool {
    let (corners, _) = over_one_denominator([a, b, c, d, e, f].map(exactly));
    let common = Vec::from_iter(corners[..3].iter().filter(|one| corners[3..].contains(one)));
    let is_beyond = |(point, weight): &Weighted| {
        let from = |corner: &Vector| from_fn(|axis| &point[axis] - &corner[axis] * weight);
        match common[..] {
            [corner] => !is_zero(&from(corner)),
            [start, end] => !is_zero(&product(&from(start), &minus(end, start))),
            _ => true,
        }
    };
    shared_polygon(&corners).iter().any(is_beyond)
}

/// Whether the triangles' closed boxes share a point.
pub fn boxes_meet(first: Triangle, second: Triangle) -> bool {
    let is_below = |low: Triangle, high: Triangle, axis: usize| {
        (low.iter()).all(|p| high.iter().all(|q| p[axis] < q[axis]))
    };
    !(0..3).any(|axis| is_below(first, second, axis) || is_below(second, first, axis))
}

/// A point's numerators, and their positive denominator.
type Weighted = (Vector, BigInt);

/// Clips the second triangle to both sides of the first's plane, and to the inside of its edges.
/// It is empty if either has no area.
fn shared_polygon([a, b, c, d, e, f]: &[Vector; 6]) -> Vec<Weighted> {
    let normal = product(&minus(b, a), &minus(c, a));
    if is_zero(&normal) || is_zero(&product(&minus(e, d), &minus(f, d))) {
        return Vec::new();
    }
    let inward = |from: &Vector, to: &Vector| product(&normal, &minus(to, from));
    let planes = [
        (a, normal.clone()),
        (a, normal.clone().map(|x| -x)),
        (a, inward(a, b)),
        (b, inward(b, c)),
        (c, inward(c, a)),
    ];
    let mut polygon = Vec::from([d, e, f].map(|corner| (corner.clone(), BigInt::one())));
    for (origin, normal) in planes {
        let height =
            |(point, weight): &Weighted| dot(point, &normal) - dot(origin, &normal) * weight;
        let heights = Vec::from_iter(polygon.iter().map(height));
        let mut kept = Vec::new();
        for (this, p) in polygon.iter().enumerate() {
            let next = (this + 1) % polygon.len();
            if !heights[this].is_negative() {
                kept.push(p.clone());
            }
            if heights[this].sign() * heights[next].sign() == num_bigint::Sign::Minus {
                let (q, s, t) = (&polygon[next], heights[next].abs(), heights[this].abs());
                kept.push((
                    from_fn(|k| &p.0[k] * &s + &q.0[k] * &t),
                    &p.1 * &s + &q.1 * &t,
                ));
            }
        }
        kept.dedup();
        polygon = kept;
    }
    polygon
}

fn fraction(value: f64) -> BigRational {
    BigRational::from_float(value).unwrap()
}

fn exactly(point: Point) -> [BigRational; 3] {
    point.map(fraction)
}

/// Every denominator is a power of two, so the largest serves all.
fn over_one_denominator<const N: usize>(points: [[BigRational; 3]; N]) -> ([Vector; N], BigInt) {
    let denominators = points.as_flattened().iter().map(BigRational::denom);
    let largest = denominators.max().unwrap().clone();
    let whole = |x: BigRational| x.numer() << (largest.bits() - x.denom().bits());
    (points.map(|point| point.map(whole)), largest)
}

fn is_zero(vector: &Vector) -> bool {
    vector.iter().all(Zero::is_zero)
}
