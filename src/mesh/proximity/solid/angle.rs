//! A cap triangle's *share* of the winding number: its solid angle over 4π, less its signed
//! crossing of the ray along +z. The share jumps only where the ray passes one of its edges.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2, TAU};

use super::super::leaf::{Doubles, FromAbove, in_lane, loaded};
use super::tree::Triangle;
use crate::Each;
use crate::error_bounds::{MIN_TANGENT_SIZE, TANGENT_BOUND};
use crate::exact::space;
use crate::real::power_of_two;
use crate::simd::{self, set_lanes};
use crate::vector::{Vector, cross, dot, minus};

/// Triangles in a leaf of the cap, and clusters in a node.
pub(super) const WIDTH: usize = 8;

/// Terms of the arc tangent's series, which leave out less than 2^-37 up to tan(π/8).
const SERIES_TERMS: usize = 13;
/// The relative error that is allowed in each component of the normal through a point and an edge.
const NORMAL_TOLERANCE: f64 = power_of_two(-44);

/// Up to [`WIDTH`] triangles, by corner, axis and lane.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Facets([[[f64; WIDTH]; 3]; 3]);

impl Facets {
    pub(super) fn new(triangles: &[Triangle; WIDTH]) -> Self {
        Self(each!(|k| each!(|axis| triangles.each(|all| all[k][axis]))))
    }

    /// The shares of the first `count` triangles, spread over the lanes.
    #[inline(always)]
    pub(super) fn shares<F: Doubles>(&self, count: usize, point: Vector) -> F {
        let (corners, from) = (loaded::<F>(&self.0), simd::splat(point));
        let seen = FromAbove::new(corners, from);
        let ([u, v, w], beside, within) = (seen.turns, seen.beside, seen.within);

        // Van Oosterom and Strackee, "The solid angle of a plane triangle" (1983).
        let [a, b, c] = each!(corners, |corner| simd::minus(corner, from));
        let length = inlined!(|way: [F; 3]| simd::dot(way, way).sqrt());
        let (to_a, to_b, to_c) = (length(a), length(b), length(c));
        let size = to_a * to_b * to_c;
        let rise = simd::dot([a[2], b[2], c[2]], [u.value, v.value, w.value]);
        let run = simd::dot(a, b).mul_add(to_c, size)
            + simd::dot(b, c).mul_add(to_a, simd::dot(c, a) * to_b);

        let zero = F::splat(0.0);
        let has_side = (size * F::splat(TANGENT_BOUND)).lt(rise.abs());
        let is_clear = (size * F::splat(MIN_TANGENT_SIZE)).lt(rise.abs() + run.abs());
        let sure = is_clear & ((has_side & (beside | within)) | (beside & zero.lt(run)));
        let crossed = within.and_not(zero.lt(rise) ^ u.left());
        let magnitude =
            angle(rise.abs(), run).mul_sub(F::splat(1.0 / TAU), crossed.keep(F::splat(1.0)));
        let used = F::load(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]).lt(F::splat(count as f64));
        let shares = (sure & used).keep(magnitude ^ (rise & F::splat(-0.0)));
        match used.and_not(sure).bits() {
            0 => shares,
            doubts => shares + F::splat(self.shares_by_edges(doubts, point) / WIDTH as f64),
        }
    }

    #[inline(never)]
    fn shares_by_edges(&self, lanes: u32, point: Vector) -> f64 {
        let of_lane = |lane: usize| {
            let [a, b, c] = in_lane(&self.0, lane);
            edge_angle(point, a, b) + edge_angle(point, b, c) + edge_angle(point, c, a)
        };
        set_lanes(lanes).map(of_lane).sum::<f64>() / -TAU
    }
}

/// `atan2(rise, run)`, for a `rise` that isn't negative.
#[inline(always)]
fn angle<F: Doubles>(rise: F, run: F) -> F {
    let (low, high) = (rise.min(run.abs()), rise.max(run.abs()));
    let is_wide = (high * F::splat(SQRT_2 - 1.0)).lt(low);
    let tangent = (low - is_wide.keep(high)) / (high + is_wide.keep(low));
    let (square, mut series) = (tangent * tangent, F::splat(0.0));
    for term in (0..SERIES_TERMS).rev() {
        series = series.neg_mul_add(square, F::splat(1.0 / (2 * term + 1) as f64));
    }
    let angle = series.mul_add(tangent, is_wide.keep(F::splat(FRAC_PI_4)));
    let is_steep = run.abs().lt(rise);
    let angle = is_steep.select(F::splat(FRAC_PI_2) - angle, angle);
    run.lt(F::splat(0.0)).select(F::splat(PI) - angle, angle)
}

/// Half the solid angle that an edge makes with the direction -z, positive if it turns left as
/// seen from above. The point is moved aside by `(e, e^2, 0)`, as it is for a crossing.
fn edge_angle(point: Vector, from: Vector, to: Vector) -> f64 {
    const ASIDE: Vector = [-1.0, 0.0, 0.0];
    if from[..2] == to[..2] {
        return 0.0;
    }
    let (a, b) = (minus(from, point), minus(to, point));
    // An end straight above has only a bearing, and one at the point only a direction.
    let is_overhead = |end: Vector| end[0] == 0.0 && end[1] == 0.0 && end[2] > 0.0;
    if is_overhead(a) {
        return rise_or_side(-b[1], from, to).atan2(-b[0]);
    } else if is_overhead(b) {
        return rise_or_side(a[1], from, to).atan2(-a[0]);
    }
    let (a, b, mut normal) = if a == [0.0; 3] {
        (ASIDE, b, cross(ASIDE, b))
    } else if b == [0.0; 3] {
        (a, ASIDE, cross(a, ASIDE))
    } else {
        let normal = space::normal([point, from, to], NORMAL_TOLERANCE);
        (a, b, normal.map(|part| part.shifted(0)))
    };
    let (to_a, to_b) = (dot(a, a).sqrt(), dot(b, b).sqrt());
    let (drop_a, drop_b) = (drop_of(a, to_a), drop_of(b, to_b));
    if dot(a, b) >= 0.0 {
        let run = drop_a * drop_b + a[0] * b[0] + a[1] * b[1];
        return rise_or_side(normal[2], from, to).atan2(run);
    }
    // Beside the edge that sum cancels, so it is made from the normal.
    let bulge = dot(normal, normal) / (to_a * to_b - dot(a, b));
    for step in [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]] {
        if normal == [0.0; 3] {
            normal = cross(step, minus(from, to));
        }
    }
    let run = match drop_a * to_b <= drop_b * to_a {
        true => (bulge * drop_a - cross(normal, a)[2]) / to_a,
        false => (bulge * drop_b + cross(normal, b)[2]) / to_b,
    };
    rise_or_side(normal[2], from, to).atan2(run)
}

/// `length - z`, without cancelling.
fn drop_of([x, y, z]: Vector, length: f64) -> f64 {
    match z > 0.0 {
        true => (x * x + y * y) / (length + z),
        false => length - z,
    }
}

/// A rise of zero takes the sign that it has once the point is moved aside.
fn rise_or_side(rise: f64, from: Vector, to: Vector) -> f64 {
    match (rise == 0.0, from[1] == to[1]) {
        (false, _) => rise,
        (true, false) => 0.0_f64.copysign(from[1] - to[1]),
        (true, true) => 0.0_f64.copysign(to[0] - from[0]),
    }
}
