//! The leaves within a radius that shrinks.

use std::array::from_fn;
use std::ops::ControlFlow;

use crate::bvh::traverse::PointQuery;
use crate::bvh::{Bvh, LeafRef};
use crate::real::{Float, max, min};
use crate::simd::Isa;
use crate::vector::{Vector, abs, dot, minus};

/// More than the relative error of a squared length, and of a difference of two.
const SQUARE_ERROR: f64 = 32.0 * f64::ROUNDOFF;

/// No squared distance that is truly within `radius` is computed as more than this.
#[inline(always)]
pub(crate) fn generous_square(radius: f64) -> f64 {
    radius * radius * (1.0 + SQUARE_ERROR) + f64::MIN_POSITIVE
}

/// Visits each leaf whose box is within a radius of a point, and says whether `visit` stopped it.
/// `visit` may lower the radius. The BVH is in true coordinates, and `bounds` holds all that is in it.
#[inline(always)]
pub(crate) fn leaves_in_ball<I: Isa, L: Copy, X: Copy>(
    _: I,
    bvh: &Bvh<L, X>,
    bounds: Option<[Vector; 2]>,
    (point, mut radius): (Vector, f64),
    mut visit: impl FnMut(&L, &mut f64) -> ControlFlow<()>,
) -> bool {
    let is_valid = point.iter().all(|x| x.abs() <= f64::LIMIT) && radius >= 0.0;
    let (Some(tree), Some([low, high]), true) = (bvh.tree(), bounds, is_valid) else {
        return false;
    };
    let clamped = from_fn(|axis| min(max(point[axis], low[axis]), high[axis]));
    let beyond = abs(minus(point, clamped));
    let reach = (0..3).fold(0.0, |all, k| max(all, max(-low[k], high[k])));
    let query = PointQuery::new(clamped, reach as f32, beyond, 1.0);
    let extra_square = |radius: f64| generous_square(radius) - dot(beyond, beyond);
    let (at_first, mut has_stopped) = (extra_square(radius), false);
    let visit = inlined!(|leaf: LeafRef<'_, L>| {
        let mut lowered = radius;
        has_stopped = visit(&leaf, &mut lowered).is_break();
        if lowered < radius {
            radius = lowered;
        }
        match has_stopped || radius < 0.0 {
            true => f64::NEG_INFINITY,
            false => extra_square(radius),
        }
    });
    tree.leaves_near::<I>(&query, at_first, visit);
    has_stopped
}
