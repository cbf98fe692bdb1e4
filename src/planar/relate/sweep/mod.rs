//! Relates two outlines by a sweep (Bentley and Ottmann, 1979), for when boxes don't prune.
//!
//! It takes `O((n + k) log n)` for `n` edges and `k` places where a shape crosses itself.
//!
//! ```text
//! for each vertex, by x and then y:
//!     swap the neighbours that have crossed since the last vertex
//!     take out the edges through the vertex; put back, by slope, those that go on or begin
//!     judge the vertex, each edge that leaves it, and each gap between those
//! ```
//!
//! A crossing is never computed, only placed between two vertices, and that exactly.

mod status;
#[cfg(test)]
mod tests;

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use self::status::{FLOOR, Handle, Status};
use super::bundle::{BOTH, Bundle, Crossing, FIRST, SECOND, Shapes};
use super::contact::{self, Contact};
use crate::Result;
use crate::error::check_count;
use crate::exact::plane::{compare_crossing, orient};
use crate::exact::sign;
use crate::memory::{self, TryGrow};
use crate::planar::geometry::{Edge, Overlap, Point, ShapeKind};
use crate::planar::outline::{Budget, Outline};
use crate::simd::Portable;
use crate::sort::compare_points;

/// What one edge costs at one vertex, in the steps of a [`Budget`].
const STEPS_PER_EDGE: usize = 8;

/// An edge, with its ends in the order of the sweep.
#[derive(Clone, Copy, Default)]
struct Segment {
    first: Point,
    last: Point,
    shape: Shapes,
    /// The bundle that it is in, from the last vertex that it passed.
    bundle: Bundle,
    /// The areas that fill the gap between this segment and the next above.
    fill_above: Shapes,
}

impl Segment {
    /// Positive if `point` is above. A vertical segment counts as leaning to the east.
    fn side(&self, point: Point) -> f64 {
        orient(self.first, self.last, point)
    }

    /// Whether this segment, now below `upper`, has yet to cross it.
    fn will_cross(&self, upper: &Self) -> bool {
        upper.side(self.last) > 0.0 && self.side(upper.last) < 0.0
    }

    fn compare_crossing(&self, upper: &Self, point: Point) -> Ordering {
        compare_crossing([upper.first, upper.last], [self.first, self.last], point)
    }
}

/// A segment that leaves a vertex, ordered by its slope.
struct Leaving {
    vertex: Point,
    segment: Segment,
}

impl Ord for Leaving {
    fn cmp(&self, other: &Self) -> Ordering {
        sign(orient(other.segment.last, self.segment.last, self.vertex))
    }
}

impl PartialOrd for Leaving {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Leaving {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Leaving {}

/// As [`super::traversal::relate`], but it allocates. `a` may also be the exterior of lines or
/// points, which fills both sides of each edge.
pub(super) fn relate(
    [a, b]: [Outline; 2],
    enough: Overlap,
    budget: Budget,
) -> Result<Option<Overlap>> {
    let edges = a.edge_count + b.edge_count;
    // Each edge has two ends, which are numbered in 32 bits.
    check_count(edges, u32::MAX as usize / 2, "edges")?;
    let mut segments = memory::reserved(edges)?;
    let mut vertices = memory::reserved(edges)?;
    let mut areas = 0;
    let mut segment = Segment::default();
    for (outline, shape) in [(a, FIRST), (b, SECOND)] {
        areas |= shape * u8::from(outline.is_area());
        for edge in outline.edges() {
            ([segment.first, segment.last], segment.shape) = (edge.sorted_ends(), shape);
            segments.try_push(segment)?;
            vertices.try_push(edge.from)?;
            if outline.kind == ShapeKind::Lines {
                vertices.try_push(edge.to)?;
            }
        }
    }
    segments.sort_unstable_by(|a, b| compare_points(&a.first, &b.first));
    vertices.sort_unstable_by(compare_points);
    vertices.dedup();

    let floor = Segment {
        fill_above: a.is_exterior.into(),
        ..Segment::default()
    };
    let sweep = Sweep {
        outlines: [a, b],
        areas,
        enterable: if a.is_exterior { FIRST } else { BOTH },
        waiting: &segments,
        vertices: &vertices,
        now: 0,
        status: Status::new(floor)?,
        swaps: BinaryHeap::new(),
        leaving: Vec::new(),
        verdict: Overlap::Disjoint,
        budget,
    };
    sweep.run(enough)
}

struct Sweep<'a> {
    outlines: [Outline<'a>; 2],
    areas: Shapes,
    /// The fills that the other outline overlaps by entering them. An exterior's outline is no part
    /// of it, and overlaps nothing.
    enterable: Shapes,
    /// The segments that have not begun.
    waiting: &'a [Segment],
    vertices: &'a [Point],
    /// The index of the current vertex.
    now: usize,
    status: Status<Segment>,
    /// A vertex, and a handle that may have to swap with the one above before it.
    swaps: BinaryHeap<Reverse<(u32, Handle)>>,
    leaving: Vec<Leaving>,
    verdict: Overlap,
    budget: Budget,
}

impl Sweep<'_> {
    fn run(mut self, enough: Overlap) -> Result<Option<Overlap>> {
        while self.verdict < enough && self.now < self.vertices.len() {
            if self.budget.is_spent() {
                return Ok(None);
            }
            match self.swaps.peek() {
                Some(&Reverse((vertex, handle))) if vertex as usize <= self.now => {
                    self.swaps.pop();
                    self.swap_if_crossed(handle)?;
                }
                _ => self.pass_vertex()?,
            }
        }
        Ok(Some(self.verdict))
    }

    fn record(&mut self, overlapping: bool) {
        if overlapping {
            self.verdict = Overlap::Overlapping;
        }
    }

    fn has_no_fill(&self) -> bool {
        self.areas == 0 && !self.outlines[0].is_exterior
    }

    /// The handle above `lower`, if their segments have yet to cross.
    fn converging(&self, lower: Handle) -> Option<Handle> {
        let upper = self.status.above(lower)?;
        (lower != FLOOR && self.status[lower].will_cross(&self.status[upper])).then_some(upper)
    }

    /// Looks ahead for a crossing of the segment in `handle` with its new neighbour above.
    fn watch(&mut self, handle: Handle) -> Result<()> {
        let Some(above) = self.converging(handle) else {
            return Ok(());
        };
        self.budget.spend(8 * STEPS_PER_EDGE);
        let (lower, upper) = (self.status[handle], self.status[above]);
        let ahead = &self.vertices[self.now..];
        // A crossing at a vertex is settled there, with everything else that passes through.
        let Err(next) = ahead.binary_search_by(|&at| lower.compare_crossing(&upper, at).reverse())
        else {
            return Ok(());
        };
        if lower.shape != upper.shape {
            let overlapping = !self.outlines[0].is_exterior || self.is_uncovered([lower, upper]);
            self.record(overlapping);
        }
        self.swaps.try_reserve(1)?;
        self.swaps.push(Reverse(((self.now + next) as u32, handle)));
        Ok(())
    }

    /// For segments of both shapes that cross between vertices. Their bundles rule out most, but
    /// only the BVHs can tell what else passes through the point.
    fn is_uncovered(&mut self, [p, q]: [Segment; 2]) -> bool {
        let pair = if p.shape == FIRST { [p, q] } else { [q, p] };
        let (bundles, odd) = (pair.map(|segment| segment.bundle), self.areas);
        let edges = pair.map(|segment| Edge {
            from: segment.first,
            to: segment.last,
        });
        let pair = [0, 1].map(|shape| (&self.outlines[shape], &edges[shape]));
        Crossing { bundles, odd }.is_uncovered()
            && contact::at_crossing(Portable, pair, &mut self.budget) == Contact::Overlap
    }

    /// The handle may have changed hands since it was queued, so everything is tested again.
    fn swap_if_crossed(&mut self, handle: Handle) -> Result<()> {
        self.budget.spend(STEPS_PER_EDGE);
        let Some(above) = self.converging(handle) else {
            return Ok(());
        };
        let (lower, upper) = (self.status[handle], self.status[above]);
        let vertex = self.vertices[self.now];
        if lower.compare_crossing(&upper, vertex).is_ge() {
            return Ok(());
        }
        (self.status[handle], self.status[above]) = (upper, lower);
        self.status[handle].fill_above =
            lower.fill_above ^ (lower.shape ^ upper.shape) & self.areas;
        self.status[above].fill_above = upper.fill_above;
        self.watch(self.status.below(handle))?;
        self.watch(above)
    }

    fn pass_vertex(&mut self) -> Result<()> {
        let vertex = self.vertices[self.now];
        self.now += 1;
        let below = self.status.last_where(|segment| segment.side(vertex) > 0.0);
        let fill = self.status[below].fill_above;

        let (mut present, mut arriving, mut handle) = (0, 0, below);
        let mut leaving = std::mem::take(&mut self.leaving);
        let mut meet = |segment: Segment| {
            present |= segment.shape;
            match compare_points(&vertex, &segment.last) {
                Ordering::Less => leaving.try_push(Leaving { vertex, segment }),
                _ => Ok(()),
            }
        };
        while let Some(above) = self.status.above(handle)
            && self.status[above].side(vertex) == 0.0
        {
            meet(self.status[above])?;
            (handle, arriving) = (above, arriving + 1);
        }
        while let Some((&segment, rest)) = self.waiting.split_first()
            && segment.first == vertex
        {
            meet(segment)?;
            self.waiting = rest;
        }
        let edges = arriving + leaving.len();
        self.budget.spend(STEPS_PER_EDGE * edges);

        // Unlike a slice's sort, a heap's doesn't panic when underflow makes the order inconsistent.
        let mut leaving = BinaryHeap::from(leaving).into_sorted_vec();
        self.judge_vertex(vertex, present, fill);
        self.judge_leaving(&mut leaving, fill);
        self.replace(below, arriving, &leaving)?;
        leaving.clear();
        self.leaving = leaving;
        Ok(())
    }

    /// The outlines `present` pass through `vertex`, and the areas `fill` lie just below it.
    fn judge_vertex(&mut self, vertex: Point, present: Shapes, fill: Shapes) {
        self.record(fill & !present & self.enterable != 0 || fill == BOTH);
        if present == BOTH {
            self.verdict = self.verdict.max(Overlap::Touching);
            let is_end = |outline: &Outline| outline.is_end(vertex);
            self.record(self.has_no_fill() && !self.outlines.iter().any(is_end));
        }
    }

    /// Also sets each segment's bundle, and the fill above it.
    fn judge_leaving(&mut self, leaving: &mut [Leaving], mut fill: Shapes) {
        for together in leaving.chunk_by_mut(|a, b| a == b) {
            let mut bundle = Bundle::default();
            for Leaving { segment, .. } in &mut *together {
                bundle.present |= segment.shape;
                bundle.odd ^= segment.shape & self.areas;
                segment.fill_above = fill ^ bundle.odd;
            }
            (together.iter_mut()).for_each(|each| each.segment.bundle = bundle);
            fill ^= bundle.odd;
            let enters = fill & !bundle.present & self.enterable != 0;
            self.record(enters || fill == BOTH || self.has_no_fill() && bundle.present == BOTH);
        }
    }

    /// Puts `leaving` in place of the `arriving` segments above `below`.
    fn replace(&mut self, below: Handle, arriving: usize, leaving: &[Leaving]) -> Result<()> {
        let mut top = below;
        for (index, &Leaving { segment, .. }) in leaving.iter().enumerate() {
            top = match self.status.above(top) {
                Some(above) if index < arriving => {
                    self.status[above] = segment;
                    above
                }
                _ => self.status.insert_above(top, segment)?,
            };
        }
        for _ in leaving.len()..arriving {
            if let Some(above) = self.status.above(top) {
                self.status.remove(above);
            }
        }
        if top != below {
            self.watch(top)?;
        }
        self.watch(below)
    }
}
