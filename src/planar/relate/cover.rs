//! Whether lines or points cover a shape. They have no fill, so they must hold it edge by edge.

use super::bundle;
use crate::planar::geometry::{Bounds, Point};
use crate::planar::outline::{Budget, Outline};
use crate::simd::Isa;
use crate::sort::compare_points;

/// Whether the edges of `a` hold every point of `b`, or `None` if the budget runs out.
#[inline(always)]
pub(super) fn by_edges<I: Isa>(_: I, a: &Outline, b: &Outline, mut budget: Budget) -> Option<bool> {
    // An area can be covered only if it has no fill, as when a face is seen edge-on.
    if b.is_area() {
        if bundle::any_on_border::<I>(b, b.bounds(), &mut budget, |_, _| true) {
            return Some(false);
        } else if budget.is_spent() {
            return None;
        }
    }
    let mut slot = usize::MAX;
    for edge in b.edges() {
        // A route through a network goes on along the same part, one way or the other.
        let is_copy = |&next: &usize| a.edge(next).is_some_and(|ours| ours.has_ends_of(&edge));
        let beside = [slot.wrapping_add(1), slot.wrapping_sub(1)];
        if let Some(next) = beside.into_iter().find(is_copy) {
            slot = next;
            continue;
        }
        let [mut reached, last] = edge.sorted_ends();
        loop {
            if budget.is_spent() {
                return None;
            }
            let Some(furthest) = furthest_along::<I>(a, [reached, last], &mut budget) else {
                return Some(false);
            };
            (slot, reached) = furthest;
            if compare_points(&reached, &last).is_ge() {
                break;
            }
        }
    }
    Some(true)
}

/// The slot and the end of the edge of `lines` that runs furthest from `from` towards `to`, which is
/// not before it in the order of [`compare_points`]. On one line, that is the order of position.
#[inline(always)]
fn furthest_along<I: Isa>(
    lines: &Outline,
    [from, to]: [Point; 2],
    budget: &mut Budget,
) -> Option<(usize, Point)> {
    let mut furthest = (0, from);
    let to_the_end = lines.find_near::<I, _>(&Bounds::at(from), budget, |slot, edge| {
        let [_, end] = edge.sorted_ends();
        if compare_points(&end, &furthest.1).is_ge() && edge.side(to) == 0.0 && edge.holds(from) {
            furthest = (slot, end);
            return compare_points(&end, &to).is_ge().then_some(furthest);
        }
        None
    });
    to_the_end.or((furthest.1 != from).then_some(furthest))
}
