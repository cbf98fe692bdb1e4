//! The exact order of two hits. docs/exactness.md has the rules.

use std::cmp::Ordering;

use super::candidate::{Candidate, Store};
use crate::exact::order_of_crossings;
use crate::ray::TrueRay;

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
    let lanes = [a.lane(), b.lane()];
    let is_on_plane_of = |k: usize, other: usize| {
        quads[other].holding_in_plane(1 << lanes[other], &quads[k], lanes[k], pair[k].contact) != 0
    };
    let is_tie = (a.earliest == a.latest && b.earliest == b.latest)
        || is_on_plane_of(0, 1)
        || (b.contact != Candidate::INTERIOR && is_on_plane_of(1, 0));
    let mut order = Ordering::Equal;
    if !is_tie && let Some(line) = &ray.line() {
        let triangles = [quads[0].triangle(lanes[0]), quads[1].triangle(lanes[1])];
        order = order_of_crossings(line, triangles.each_ref());
    }
    let label = |k: usize| quads[k].label(lanes[k]);
    order.then_with(|| label(0).cmp(&label(1))).is_lt()
}
