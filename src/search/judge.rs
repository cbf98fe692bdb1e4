//! The exact verdict on the triangles that a test in floats has left undecided.

use std::cmp::Ordering;

use super::candidate::{Address, Candidate};
use crate::exact::{Crossing, Estimate, Quad};
use crate::ray::{CROSS_ONCE, OPEN_ENDS, TO_POINT, TrueRay, culls};

/// The hit, if a ray's line crosses a triangle in a way that counts.
#[inline(always)]
pub(super) fn judge(ray: &TrueRay, crossing: &Crossing<'_>, address: Address) -> Option<Candidate> {
    let facing = crossing.facing();
    let front = facing.is_lt() != crossing.quad.placement.is_some_and(|by| by.mirrors);
    if facing.is_eq() || culls(ray.flags, front) {
        return None;
    }
    for (end, outside) in [(ray.t_min, Ordering::Less), (ray.t_max, Ordering::Greater)] {
        let side = crossing.against(end, facing);
        if side == outside || (side.is_eq() && ray.flags & OPEN_ENDS != 0) {
            return None;
        }
    }
    let mut contact = 0;
    for corner in 0..3 {
        let sign = crossing.weight(corner);
        contact |= u8::from(sign.is_ne()) << corner;
        let inside = match sign {
            Ordering::Equal => ray.flags & CROSS_ONCE == 0 || crossing.tie_break(corner) == facing,
            sign => sign == facing,
        };
        if !inside {
            return None;
        }
    }
    let Estimate { value, error } = crossing.t();
    Some(Candidate::clear(address, [value - error, value + error], front).touching(contact))
}

/// A bit for each triangle that has a corner at an end of the ray that its range leaves out. The
/// line meets such a triangle there, or is parallel to it.
#[inline(always)]
pub(super) fn ending_on(ray: &TrueRay, quad: &Quad<'_>) -> u32 {
    if quad.placement.is_some() {
        return 0;
    }
    let (is_open, mut lanes) = (ray.flags & OPEN_ENDS != 0, 0);
    if ray.t_min > 0.0 || (is_open && ray.is_forward()) {
        lanes |= quad.corners.holding_exactly(ray.origin);
    }
    if ray.flags & TO_POINT != 0 && (ray.t_max < 1.0 || (is_open && ray.t_max == 1.0)) {
        lanes |= quad.corners.holding_exactly(ray.second);
    }
    lanes
}
