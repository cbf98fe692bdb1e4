//! Edges that run over each other, and what they mean for covering.
//!
//! A bundle with an odd number of an area's edges has the fill on one side and the exterior on the
//! other. One with an even number, such as an edge that two parts share, has the same on both.

use crate::exact::plane::are_concurrent;
use crate::planar::geometry::{Bounds, Edge, Point};
use crate::planar::outline::{Budget, Outline};
use crate::simd::Isa;

/// A set of the two shapes, a bit for each. Only the first can be an exterior.
pub(super) type Shapes = u8;
pub(super) const FIRST: Shapes = 1;
pub(super) const SECOND: Shapes = 2;
pub(super) const BOTH: Shapes = FIRST | SECOND;

#[derive(Clone, Copy, Default)]
pub(super) struct Bundle {
    /// The shapes that have an edge in it.
    pub(super) present: Shapes,
    /// The areas that have an odd number.
    pub(super) odd: Shapes,
}

/// What passes through the point, which is no vertex, where edges of the two shapes cross.
#[derive(Default)]
pub(super) struct Crossing {
    /// That of the first shape's edge, and that of the second's.
    pub(super) bundles: [Bundle; 2],
    /// The areas that have an odd number of edges through the point, in any direction.
    pub(super) odd: Shapes,
}

impl Crossing {
    /// Counts an edge of `area` if it passes through the crossing of `pair`.
    #[inline(always)]
    pub(super) fn count(&mut self, pair: [&Edge; 2], edge: Edge, area: Shapes) {
        let (own, mut along) = (usize::from(area == SECOND), None);
        // Most are neighbours of their own shape's edge, so that one comes first.
        for index in [own, 1 - own] {
            let [from, to] = [pair[index].side(edge.from), pair[index].side(edge.to)];
            if (from > 0.0) != (to < 0.0) || (from < 0.0) != (to > 0.0) {
                return;
            } else if from == 0.0 {
                along = Some(index);
            }
        }
        if let Some(index) = along {
            self.bundles[index].present |= area;
            self.bundles[index].odd ^= area;
        }
        if along.is_some() || are_concurrent([pair[0], pair[1], &edge].map(|e| [e.from, e.to])) {
            self.odd ^= area;
        }
    }

    /// Whether the second shape surely has a point here that the first lacks.
    ///
    /// No ray is needed. An odd number of edges puts an area's fill in just one of each two opposite
    /// directions, and an even number in both or neither. So if both fills have a border here and
    /// either number is odd, one fill can hold the other only if their borders are the same.
    /// Whatever this misses goes on along a bundle through the point, and is seen where it begins.
    #[inline(always)]
    pub(super) fn is_uncovered(&self) -> bool {
        let [outer, inner] = self.bundles;
        let edge_leaves = self.odd & !inner.present & FIRST != 0;
        let fills_differ = inner.odd & SECOND != 0 && inner.odd & outer.odd != BOTH;
        outer.odd & FIRST != 0 && (edge_leaves || fills_differ && self.odd != 0)
    }
}

/// Whether an odd bundle of `area` leaves `end`, either way along the line of `edge`, which has
/// that end. Both the fill and the exterior then reach it.
#[inline(always)]
pub(super) fn borders_fill<I: Isa>(
    area: &Outline,
    edge: Edge,
    end: Point,
    budget: &mut Budget,
) -> bool {
    let (mut before, mut after) = (false, false);
    area.find_near::<I, ()>(&Bounds::at(end), budget, |_, other| {
        if edge.side(other.from) == 0.0 && edge.side(other.to) == 0.0 {
            let [first, last] = other.sorted_ends();
            (before, after) = (before ^ (first != end), after ^ (last != end));
        }
        None
    });
    edge.from != edge.to && (before || after)
}

/// Whether `test` holds for a vertex in `query` that [`borders_fill`], before the budget runs out.
#[inline(always)]
pub(super) fn any_on_border<I: Isa>(
    area: &Outline,
    query: &Bounds,
    budget: &mut Budget,
    test: impl Fn(Point, &mut Budget) -> bool,
) -> bool {
    let passes = inlined!(|_, edge: Edge| {
        for end in [edge.from, edge.to] {
            if query.holds(end) && borders_fill::<I>(area, edge, end, budget) && test(end, budget) {
                return Some(true);
            }
        }
        budget.is_spent().then_some(false)
    });
    area.find_near::<I, _>(query, &mut { Budget::UNLIMITED }, passes) == Some(true)
}
