//! What a meeting of two edges says about their shapes.
//!
//! The vertices of both shapes cut the outlines into stretches. Unless two edges cross, a stretch
//! is wholly inside the other shape, outside it, or on its outline, and that can change only at a
//! contact. So it is enough to look along each edge just after each contact: the shapes overlap if
//! the edge runs through the other's interior, or along its outline with both fills on one side.

use crate::planar::geometry::edges::{Edge, Meeting};
use crate::planar::geometry::{Overlap, Point, ShapeKind};
use crate::planar::outline::{Budget, Outline, cast};
use crate::simd::Isa;

/// An edge with its shape.
type ShapeEdge<'a, O> = (&'a O, &'a Edge);

/// The least that the shapes do, as far as these two edges show.
#[inline(always)]
pub(super) fn judge<I: Isa, O: Outline>(
    isa: I,
    a: ShapeEdge<O>,
    b: ShapeEdge<O>,
    enough: Overlap,
    budget: &mut Budget,
) -> Overlap {
    let meeting = a.1.meeting(b.1);
    let overlapping = match meeting {
        Meeting::Apart => return Overlap::Disjoint,
        _ if enough == Overlap::Touching => false,
        Meeting::Crossing => outlined!(isa, crossing_overlaps(isa, a, b, budget)),
        Meeting::Ends(ends) if has_area(a, b) => {
            let mut at = |point| begins_overlap(isa, a, b, point, budget);
            ends[0] && at(a.1.from) || ends[2] && a.1.from != b.1.from && at(b.1.from)
        }
        Meeting::Ends(ends) => {
            let points = [a.1.from, a.1.to, b.1.from, b.1.to];
            let mut shared = (0..4).filter(|&end| ends[end]).map(|end| points[end]);
            let first = shared.next().unwrap_or_default();
            shared.any(|point| point != first) || is_interior_to_both(a, b, first)
        }
    };
    if overlapping {
        Overlap::Overlapping
    } else {
        Overlap::Touching
    }
}

#[inline(always)]
fn has_area<O: Outline>(a: ShapeEdge<O>, b: ShapeEdge<O>) -> bool {
    a.0.kind() == ShapeKind::Area || b.0.kind() == ShapeKind::Area
}

/// For lines and points.
fn is_interior_to_both<O: Outline>(a: ShapeEdge<O>, b: ShapeEdge<O>, point: Point) -> bool {
    !a.0.is_end(point) && !b.0.is_end(point)
}

/// Edges that cross show an overlap, unless a hole, a part or a line's end has a vertex just there.
#[inline(always)]
fn crossing_overlaps<I: Isa, O: Outline>(
    isa: I,
    a: ShapeEdge<O>,
    b: ShapeEdge<O>,
    budget: &mut Budget,
) -> bool {
    for outline in [a.0, b.0] {
        if let Some(vertex) = vertex_on_both::<I>(outline, a.1, b.1, budget) {
            return match has_area(a, b) {
                true => begins_overlap(isa, a, b, vertex, budget),
                false => is_interior_to_both(a, b, vertex),
            };
        }
    }
    true
}

#[inline(always)]
fn vertex_on_both<I: Isa>(
    outline: &impl Outline,
    a: &Edge,
    b: &Edge,
    budget: &mut Budget,
) -> Option<Point> {
    let query = a.bounds().common(b.bounds());
    let is_on_both = |&end: &Point| query.holds(end) && a.holds(end) && b.holds(end);
    outline.find_near::<I, _>(&query, budget, |_, edge| {
        [edge.from, edge.to].into_iter().find(is_on_both)
    })
}

/// Whether the stretch of either edge that begins at `point`, which lies on both, shows an overlap.
#[inline(always)]
fn begins_overlap<I: Isa, O: Outline>(
    isa: I,
    a: ShapeEdge<O>,
    b: ShapeEdge<O>,
    point: Point,
    budget: &mut Budget,
) -> bool {
    // Where an edge of an area ends the next begins, and that one is judged in its place.
    let is_over = |(outline, edge): ShapeEdge<O>| {
        outline.kind() == ShapeKind::Area && edge.to == point && edge.from != point
    };
    if is_over(a) || is_over(b) {
        return false;
    }
    outlined!(isa, {
        let ahead = [a.1.to, b.1.to].map(|to| (to != point).then_some(to));
        let mut seen = [[cast::Sides::default(); 2]; 2];
        for (outline, sides) in [a.0, b.0].into_iter().zip(&mut seen) {
            if outline.kind() == ShapeKind::Area {
                budget.spend(4);
                *sides = cast::sides::<I>(outline, point, ahead, budget);
            }
        }
        (0..2).any(|edge| {
            let (own, other) = (seen[edge][edge], seen[1 - edge][edge]);
            let fills_share_a_side = own.left & other.left | own.right & other.right;
            ahead[edge].is_some() && (other.in_interior() || fills_share_a_side)
        })
    })
}
