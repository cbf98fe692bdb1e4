//! The exact verdict for one triangle that the filter left undecided.

use std::cmp::Ordering;

use super::Packet;
use crate::exact::space::{self, Crossing};
use crate::exact::wide::Scaled;
use crate::ray::HIT_FRONT;
use crate::triangles::Triangle;
use crate::work::{self, Step};
use crate::{Hit, Ray, Real};

#[inline(always)]
pub(super) fn settle<T: Real, const N: usize>(
    packet: &Packet<T, N>,
    lane: usize,
    ray: &Ray<T>,
) -> Option<Hit<T>> {
    let Triangle { corners, id } = packet.triangle(lane)?;
    if !ray.is_sound() {
        return None;
    }
    work::count(Step::Undecided);
    let crossing = Crossing::new(ray.origin, ray.direction, corners);
    let facing = crossing.facing().sign();
    let front = facing.is_lt();
    let hit = facing.is_ne()
        && ray.admits(id, front)
        && is_in_range(&crossing, facing, ray)
        && is_inside(&crossing, facing, ray.crosses_once());
    if !hit {
        return None;
    }

    // Two such errors and a division are well inside the promised bound on `t`.
    let tolerance = 16.0 * T::ROUNDOFF;
    let facing = crossing.facing().to_within(tolerance);
    let t = crossing.height().to_within(tolerance).over(facing);
    let allowed = tolerance * facing.to_f64().abs();
    let weight = |corner| crossing.weight(corner).to_error(allowed).over(facing);
    let (u, v) = clamp_weights(weight(1), weight(2));
    Some(Hit {
        t: clamp_to_range(t, ray),
        u,
        v,
        id,
        normal: rescale(space::normal(corners, tolerance)),
        flags: if front { HIT_FRONT } else { 0 },
    })
}

#[inline(always)]
fn is_inside(crossing: &Crossing, facing: Ordering, once: bool) -> bool {
    for corner in 0..3 {
        let inside = match crossing.weight(corner).sign() {
            Ordering::Equal => !once || crossing.tie_break(corner) == facing,
            sign => sign == facing,
        };
        if !inside {
            return false;
        }
    }
    true
}

#[inline(always)]
fn is_in_range<T: Real>(crossing: &Crossing, facing: Ordering, ray: &Ray<T>) -> bool {
    for (end, outside) in [(ray.t_min, Ordering::Less), (ray.t_max, Ordering::Greater)] {
        let end = end.widen();
        let t_against_end = match (end.is_finite(), facing) {
            (false, _) => 0.0_f64.total_cmp(&end),
            (true, Ordering::Less) => crossing.height_at(end).reverse(),
            (true, _) => crossing.height_at(end),
        };
        if t_against_end == outside {
            return false;
        }
    }
    true
}

#[inline(always)]
fn clamp_to_range<T: Real>(t: f64, ray: &Ray<T>) -> T {
    let t = T::of(t.clamp(-T::LARGEST, T::LARGEST));
    if t.widen() <= ray.t_min.widen() {
        ray.t_min
    } else if t.widen() >= ray.t_max.widen() {
        ray.t_max
    } else {
        t
    }
}

/// Keeps `u + v <= 1` before any rounding: one minus the larger is exact whenever it matters.
#[inline(always)]
fn clamp_weights<T: Real>(u: f64, v: f64) -> (T, T) {
    let unit = |x: f64| T::of(if x > 0.0 { x.min(1.0) } else { 0.0 });
    let rest = |x: T, larger: T| match T::of(1.0) - larger {
        room if x > room => room,
        _ => x,
    };
    match (unit(u), unit(v)) {
        (u, v) if u < v => (rest(u, v), v),
        (u, v) => (u, rest(v, u)),
    }
}

/// The same direction, with a length near 1.
#[inline(always)]
fn rescale<T: Real>([x, y, z]: [Scaled; 3]) -> [T; 3] {
    let shift = -x.magnitude().max(y.magnitude()).max(z.magnitude());
    let part = |part: Scaled| T::of(part.shifted(shift));
    [part(x), part(y), part(z)]
}
