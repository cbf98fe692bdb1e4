//! The winding number of a point in a ring, in one pass that checks the coordinates too.

use crate::exact::plane::Turns;
use crate::planar::geometry::{EdgeLanes, MAX_COORDINATE, Point, splat};
use crate::planar::outline::ring::edge_lanes;
use crate::simd::{Isa, Lanes};
use crate::vector::is_allowed;

/// In a longer ring few edges reach the point's height, so it pays to branch past the rest.
const SHORT: usize = 32;

/// `None` for a bad coordinate, or where the point is within rounding of an edge's line.
#[inline(always)]
pub(crate) fn winding<I: Isa>(_: I, ring: &[Point], point: Point) -> Option<i64> {
    let at: [I::F64x4; 2] = splat(point);
    let limit = I::F64x4::splat(MAX_COORDINATE);
    let (mut winding, mut is_sure) = (0, limit.eq(limit));
    let mut first = 0;
    while first < ring.len() {
        let EdgeLanes { from, to } = edge_lanes::<I>(ring, first);
        let left_over = ring.len() - first;
        first += 4;
        is_sure = is_sure & from[0].abs().le(limit) & from[1].abs().le(limit);
        let (from_above, to_above) = (at[1].lt(from[1]), at[1].lt(to[1]));
        let at_height = from_above ^ to_above | at[1].eq(from[1]);
        if ring.len() > SHORT && at_height.bits() == 0 {
            continue;
        }
        let turns = Turns::new(from, to, at);
        let (left, right) = (turns.left(), turns.right());
        is_sure = is_sure.and_not(at_height.and_not(left | right));
        let used = (1 << left_over.min(4)) - 1;
        winding += i64::from(((to_above.and_not(from_above) & left).bits() & used).count_ones());
        winding -= i64::from(((from_above.and_not(to_above) & right).bits() & used).count_ones());
    }
    ((is_sure.bits() == 0b1111) & is_allowed(&point)).then_some(winding)
}
