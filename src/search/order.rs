//! The exact order of two hits. docs/exactness.md has the rules.

use std::cmp::Ordering;

use super::candidate::{Candidate, Store};
use crate::array::Each;
use crate::exact::{Estimates, Quad, order_of_crossings};
use crate::ray::TrueRay;
use crate::simd::set_lanes;

/// Whether `a` comes before `b`: by true `t`, then by instance, and then by id.
#[inline(always)]
pub(super) fn precedes(ray: &TrueRay, store: &dyn Store, a: &Candidate, b: &Candidate) -> bool {
    // The copy for the rare call lets the candidate stay in registers.
    a.is_surely_before(b) || (!b.is_surely_before(a) && precedes_closely(ray, store, [&{ *a }, b]))
}

#[inline(never)]
fn precedes_closely(ray: &TrueRay, store: &dyn Store, pair @ [a, b]: [&Candidate; 2]) -> bool {
    if b.contact == 0 {
        return true;
    }
    let quads = [store.quad(a.address()), store.quad(b.address())];
    let label = |k: usize| {
        (
            quads[k].instance,
            quads[k].ids[usize::from(pair[k].address().lane) % 4],
        )
    };
    order_in_t(ray, pair, &quads)
        .then_with(|| label(0).cmp(&label(1)))
        .is_lt()
}

#[inline(always)]
fn order_in_t(ray: &TrueRay, [a, b]: [&Candidate; 2], quads: &[Quad<'_>; 2]) -> Ordering {
    if a.earliest == a.latest && b.earliest == b.latest {
        return Ordering::Equal;
    }
    let lanes = [a, b].each(|candidate| usize::from(candidate.address().lane) % 4);
    let [first, second] = [0, 1].each(|k| quads[k].corners.bits(lanes[k]));
    let is_level = |axis: usize| {
        first
            .iter()
            .chain(&second)
            .all(|p| p[axis] == first[0][axis])
    };
    let share_plane = quads[0].instance == quads[1].instance && (0..3).any(is_level);
    if share_plane || sharing_contact(a, &quads[0], &quads[1]) >> lanes[1] & 1 != 0 {
        return Ordering::Equal;
    }
    let Some(line) = ray.line() else {
        return Ordering::Equal;
    };
    let [p, q] = [0, 1].each(|k| Estimates::new(&line, &quads[k]).t.lane(lanes[k]));
    let gap = p.value - q.value;
    if gap.abs() > 2.0 * (p.error + q.error) {
        return if gap < 0.0 {
            Ordering::Less
        } else {
            Ordering::Greater
        };
    }
    order_of_crossings(
        &line,
        &quads[0].triangle(lanes[0]),
        &quads[1].triangle(lanes[1]),
    )
}

/// A bit for each triangle of `other` that has the vertex, edge or whole triangle in which the ray
/// meets a candidate of `quad`.
///
/// A line that isn't parallel to a triangle meets its plane only once. So any such triangle is hit at
/// the same `t`, or not at all.
#[inline(always)]
pub(super) fn sharing_contact(candidate: &Candidate, quad: &Quad<'_>, other: &Quad<'_>) -> u32 {
    let mut lanes = if quad.instance == other.instance {
        0b1111
    } else {
        0
    };
    for corner in set_lanes(candidate.contact.into()) {
        lanes &= other
            .corners
            .holding(quad.corners.point(corner, candidate.address().lane.into()));
    }
    lanes
}
