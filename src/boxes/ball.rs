//! The leaves within a radius that shrinks.

use std::ops::ControlFlow;

use crate::Extent;
use crate::bvh::{Bvh, LeafRef, PointQuery};
use crate::real::{Float, min};
use crate::simd::Isa;
use crate::vector::{Vector, abs, dot, is_allowed, max_norm, minus};

/// More than the relative error of a squared length, and of a difference of two.
const SQUARE_ERROR: f64 = 32.0 * f64::ROUNDOFF;

/// No squared distance that is truly within `radius` is computed as more than this.
pub(crate) fn generous_square(radius: f64) -> f64 {
    radius * radius * (1.0 + SQUARE_ERROR) + f64::MIN_POSITIVE
}

/// Visits each leaf whose box is within a radius of a point, and says whether `visit` stopped it.
/// `visit` may lower the radius. The BVH is in true coordinates, and `bounds` holds all that is in it.
#[inline(always)]
pub(crate) fn leaves_in_ball<I: Isa, L: Copy, X: Copy>(
    _: I,
    bvh: &Bvh<L, X>,
    bounds: Extent,
    (point, mut radius): (Vector, f64),
    mut visit: impl FnMut(&L, &mut f64) -> ControlFlow<()>,
) -> bool {
    let is_valid = is_allowed(&point) && radius >= 0.0 && !bounds.is_empty();
    let Some(tree) = bvh.tree().filter(|_| is_valid) else {
        return false;
    };
    let (clamped, reach) = (bounds.clamp(point), max_norm(bounds.magnitude()));
    let beyond = abs(minus(point, clamped));
    let extra_square = |radius: f64| generous_square(radius) - dot(beyond, beyond);
    let query = PointQuery::new(clamped, reach as f32, beyond, 1.0).within(extra_square(radius));
    let mut has_stopped = false;
    let visit = inlined!(|leaf: LeafRef<'_, L>| {
        let mut lowered = radius;
        has_stopped = visit(&leaf, &mut lowered).is_break();
        radius = min(lowered, radius);
        match has_stopped || radius < 0.0 {
            true => f64::NEG_INFINITY,
            false => extra_square(radius),
        }
    });
    tree.leaves_near::<I>(&query, visit);
    has_stopped
}
