//! Following a border along which two areas share their vertices, by comparisons alone.
//!
//! Most contacts there need no judging. Where an edge only ends, the next is judged in its place.
//! And where both outlines arrive from one vertex and leave for another, no stretch begins in an
//! interior, so the question is only whether the fills are on the same side. That changes at a
//! vertex only if some edge enters an interior, which is seen on that edge, or if both areas have
//! more edges there, and those are judged against this border.

use crate::planar::geometry::Bounds;
use crate::planar::index::Leaf;
use crate::simd::Isa;

/// A bit for each edge of a leaf.
#[derive(Default)]
pub(super) struct Joints {
    /// Those that share an end with the edge in question.
    pub(super) all: u32,
    /// Those among them whose contact must be judged.
    pub(super) in_doubt: u32,
}

/// How edge `lane` of one area's leaf is joined to the edges of another's.
#[inline(always)]
pub(super) fn joints<I: Isa>(ours: &Leaf, lane: usize, theirs: &Leaf) -> Joints {
    let edge = ours.get(lane);
    let (leave_start, reach_start) = theirs.leaving_and_reaching::<I>(edge.from);
    let (leave_end, reach_end) = theirs.leaving_and_reaching::<I>(edge.to);
    let all = leave_start | reach_start | leave_end | reach_end;
    if all == 0 {
        return Joints::default();
    }

    // Joined edges may also run over each other, so that one starts in the middle of the other.
    let start_on_ours = theirs.starting_in::<I>(&edge.bounds());
    let under_our_start = theirs.near::<I>(&Bounds::at(edge.from));
    let begin = leave_start | start_on_ours & !leave_end | under_our_start & !reach_start;

    // The first edge of a leaf never counts as going on, so a border that is a loop is judged too.
    let before = ours.get(lane.saturating_sub(1));
    let has_before = (lane > 0) & ours.has(lane.saturating_sub(1)) & (before.from != edge.from);
    let (leave_before, reach_before) = theirs.leaving_and_reaching::<I>(before.from);
    let same_way = (leave_before & reach_start) << 1 & reach_end;
    let other_way = (leave_end & reach_start) << 1 & reach_before;
    let may_go_on = has_before && edge.from != edge.to;
    let go_on = leave_start & if may_go_on { same_way | other_way } else { 0 };
    let in_doubt = all & begin & !go_on;
    Joints { all, in_doubt }
}
