//! What a meeting of two edges says about their shapes.
//!
//! The vertices of both shapes cut the outlines into stretches. Unless two edges cross, a stretch
//! is wholly inside the other shape, outside it, or on its outline, and that can change only at a
//! contact. So it is enough to look along each edge just after each contact: the shapes overlap if
//! the edge runs through the other's interior, or along its outline with both fills on one side.
//! The outline of an exterior is no part of it, so there only the fills count.

use super::bundle::{Crossing, FIRST, SECOND};
use crate::planar::geometry::{Edge, Meeting, Overlap, Point};
use crate::planar::outline::{Budget, Outline, cast};
use crate::simd::Isa;

/// An edge with its shape.
type ShapeEdge<'a> = (&'a Outline<'a>, &'a Edge);
type Pair<'a> = [ShapeEdge<'a>; 2];

/// The least that two shapes do, as far as one place shows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Contact {
    Apart,
    Touch,
    /// The outline of an exterior may enter the other's fill here, but the exterior doesn't yet.
    InnerEdge,
    Overlap,
}

impl Contact {
    #[inline(always)]
    pub(super) fn overlap_or(self, overlaps: bool) -> Self {
        if overlaps { Self::Overlap } else { self }
    }
}

#[inline(always)]
pub(super) fn judge<I: Isa>(isa: I, pair: Pair, enough: Overlap, budget: &mut Budget) -> Contact {
    let [a, b] = pair;
    match a.1.meeting(b.1) {
        Meeting::Apart => Contact::Apart,
        _ if enough == Overlap::Touching => Contact::Touch,
        Meeting::Crossing => outlined!(isa, at_crossing(isa, [a, b], budget)),
        Meeting::Ends(ends) if a.0.is_area() || b.0.is_area() => {
            let mut contact = Contact::Touch;
            if ends[0] {
                contact = at_vertex(isa, [a, b], a.1.from, budget);
            }
            if ends[2] && a.1.from != b.1.from && contact != Contact::Overlap {
                contact = contact.max(at_vertex(isa, [a, b], b.1.from, budget));
            }
            contact
        }
        Meeting::Ends(ends) => {
            let points = [a.1.from, a.1.to, b.1.from, b.1.to];
            let mut shared = (0..4).filter(|&end| ends[end]).map(|end| points[end]);
            let first = shared.next().unwrap_or_default();
            let run_together = shared.any(|point| point != first);
            Contact::Touch.overlap_or(run_together || is_interior_to_both(a, b, first))
        }
    }
}

/// For lines and points.
fn is_interior_to_both(a: ShapeEdge, b: ShapeEdge, point: Point) -> bool {
    !a.0.is_end(point) && !b.0.is_end(point)
}

/// Edges that cross show an overlap, unless a hole, a part or a line's end has a vertex just there.
/// For an exterior, all other edges through the point count too.
#[inline(always)]
pub(super) fn at_crossing<I: Isa>(isa: I, [a, b]: Pair, budget: &mut Budget) -> Contact {
    let (a, b) = if b.0.is_exterior { (b, a) } else { (a, b) };
    let query = a.1.bounds().common(b.1.bounds());
    let is_on_both = |&end: &Point| query.holds(end) && a.1.holds(end) && b.1.holds(end);
    let mut crossing = Crossing::default();
    for (outline, shape) in [(a.0, FIRST), (b.0, SECOND)] {
        let counts = a.0.is_exterior && outline.is_area();
        let vertex = outline.find_near::<I, _>(&query, budget, |_, edge| {
            if counts {
                crossing.count([a.1, b.1], edge, shape);
            }
            [edge.from, edge.to].into_iter().find(is_on_both)
        });
        match vertex {
            Some(vertex) if a.0.is_area() || b.0.is_area() => {
                return at_vertex(isa, [a, b], vertex, budget);
            }
            Some(vertex) => return Contact::Touch.overlap_or(is_interior_to_both(a, b, vertex)),
            // The first shape's edges alone mostly settle it.
            None if counts && crossing.is_uncovered() => return Contact::Overlap,
            None => {}
        }
    }
    Contact::InnerEdge.overlap_or(!a.0.is_exterior)
}

/// What the stretch of either edge that begins at `point`, which lies on both, shows.
#[inline(always)]
fn at_vertex<I: Isa>(isa: I, [a, b]: Pair, point: Point, budget: &mut Budget) -> Contact {
    // Where an edge of an area ends the next begins, and that one is judged in its place.
    let is_over =
        |(outline, edge): ShapeEdge| outline.is_area() && edge.to == point && edge.from != point;
    if is_over(a) || is_over(b) {
        return Contact::Touch;
    }
    outlined!(isa, {
        let ahead = [a.1.to, b.1.to].map(|to| (to != point).then_some(to));
        let mut seen = [[cast::Sides::default(); 2]; 2];
        for (outline, sides) in [a.0, b.0].into_iter().zip(&mut seen) {
            if outline.is_area() {
                budget.spend(4);
                *sides = cast::sides::<I>(outline, point, ahead, budget);
            }
        }
        let mut contact = Contact::Touch;
        for edge in (0..2).filter(|&edge| ahead[edge].is_some()) {
            let (own, other) = (seen[edge][edge], seen[1 - edge][edge]);
            if own.left & other.left | own.right & other.right {
                return Contact::Overlap;
            } else if !other.on_outline && other.left {
                let is_exterior = [a.0, b.0][edge].is_exterior;
                contact = contact.max(Contact::InnerEdge.overlap_or(!is_exterior));
            }
        }
        contact
    })
}
