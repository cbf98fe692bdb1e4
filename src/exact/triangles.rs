//! How a triangle meets a point or another triangle, from signs alone. Every triangle has an area.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::corners::{self, Corners};
use super::scaled::sign;
use crate::Each;
use crate::vector::Vector;

const FIRST: [usize; 3] = [0, 1, 2];
const SECOND: [usize; 3] = [3, 4, 5];

/// How a triangle meets the ray that rises from a point along +z.
pub(crate) enum Overhead {
    Clear,
    /// The ray passes through it, once moved aside by `(e, e^2, 0)` for an infinitesimal `e`.
    /// It holds the way that the triangle turns, as seen from above.
    Crossed(Ordering),
    /// The point itself is on it.
    Touched,
}

#[inline(never)]
pub(crate) fn overhead([a, b, c]: [Vector; 3], point: Vector) -> Overhead {
    let edges = [[a, b], [b, c], [c, a]];
    let turns = |axis: usize| edges.map(|[from, to]| corners::turn(axis, [from, to, point]));
    let is_outside = |turns: [Ordering; 3]| turns.contains(&Less) && turns.contains(&Greater);
    let from_above = turns(2);
    if is_outside(from_above) {
        return Overhead::Clear;
    }
    let facing = from_above.into_iter().fold(Equal, Ordering::then);
    if facing == Equal {
        // The triangle is upright, and the point is in its plane.
        return match is_outside(turns(0)) || is_outside(turns(1)) {
            true => Overhead::Clear,
            false => Overhead::Touched,
        };
    }
    let keeps_inside = |(&edge, turn): (_, Ordering)| turn.then(turn_aside(edge)) == facing;
    let mut turns_inside = edges.iter().zip(from_above);
    match corners::side([a, b, c, point]) {
        Equal => Overhead::Touched,
        side if side != facing && turns_inside.all(keeps_inside) => Overhead::Crossed(facing),
        _ => Overhead::Clear,
    }
}

/// How an edge turns, seen from above, about a point of its line that is moved by `(e, e^2, 0)`.
fn turn_aside([from, to]: [Vector; 2]) -> Ordering {
    sign(from[1] - to[1]).then(sign(to[0] - from[0]))
}

/// The side of a triangle's plane that has the point *beside* the triangle `[p, q, r]`, which is
/// `p + e (q - p) + e^2 (r - p) + (e^3, e^4, e^5)` for an infinitesimal `e`, and so is in no plane.
pub(crate) fn side_beside(triangle @ [a, b, c]: [Vector; 3], probe: [Vector; 3]) -> Ordering {
    let side = |&point: &Vector| corners::side([a, b, c, point]);
    let turns = (0..3).map(|axis| corners::turn(axis, triangle));
    first_sign(probe.iter().map(side).chain(turns))
}

/// 1 if the ray along +z from beside `probe` crosses a triangle from behind, -1 if from the front,
/// or else 0. The triangle needn't have an area.
pub(crate) fn crossing_beside(triangle @ [a, b, c]: [Vector; 3], probe: [Vector; 3]) -> i32 {
    let turn = |edge @ [from, to]: [Vector; 2]| {
        let turn = |&point: &Vector| corners::turn(2, [from, to, point]);
        first_sign(probe.iter().map(turn)).then(turn_aside(edge))
    };
    let facing = turn([a, b]);
    let is_crossed = turn([b, c]) == facing
        && turn([c, a]) == facing
        && side_beside(triangle, probe) == facing.reverse();
    if is_crossed { facing as i32 } else { 0 }
}

pub(crate) fn has_area(triangle: [Vector; 3]) -> bool {
    (0..3).any(|axis| corners::turn(axis, triangle) != Equal)
}

fn first_sign(mut signs: impl Iterator<Item = Ordering>) -> Ordering {
    signs.find(|&sign| sign != Equal).unwrap_or(Equal)
}

/// Whether two closed triangles share a point. It follows Guigue and Devillers, "Fast and robust
/// triangle-triangle overlap test using orientation predicates" (2003).
#[inline(never)]
pub(crate) fn meet(corners: &Corners<'_>) -> bool {
    let second_sides = corners.sides(FIRST, SECOND);
    if second_sides == [Equal; 3] {
        return meet_in_plane(corners);
    }
    let Some((mut second, second_is_above)) = lone_corner_first(SECOND, second_sides) else {
        return false;
    };
    let first_sides = corners.sides(SECOND, FIRST);
    let Some((mut first, first_is_above)) = lone_corner_first(FIRST, first_sides) else {
        return false;
    };
    if !first_is_above {
        second.swap(1, 2);
    }
    if !second_is_above {
        first.swap(1, 2);
    }
    // Each triangle cuts an interval from the line where the planes meet. These compare the ends.
    corners.sides([first[0], first[1], second[0]], [second[1]]) != [Greater]
        && corners.sides([first[0], first[2], second[2]], [second[0]]) != [Greater]
}

/// Whether two triangles share more than a common corner or a common edge.
#[inline(never)]
pub(crate) fn meet_beyond_common(mut first: [Vector; 3], mut second: [Vector; 3]) -> bool {
    let mut common = 0;
    for corner in 0..3 {
        if let Some(twin) = second.iter().position(|&other| other == first[corner]) {
            first.swap(common, corner);
            second.swap(common, twin);
            common += 1;
        }
    }
    let corners = Corners::new(first, second, None);
    match common {
        0 => meet(&corners),
        1 => wedges_meet(&corners),
        2 => {
            let (axis, facing) = view(&corners);
            corners.turn(axis, SECOND) == facing && corners.sides(FIRST, [5]) == [Equal]
        }
        _ => true,
    }
}

/// Rotates a triangle so that the other's plane parts its first corner from the rest, and says
/// whether that corner is the higher. `None` if the triangle doesn't reach the plane.
#[inline(always)]
fn lone_corner_first(corners: [usize; 3], sides: [Ordering; 3]) -> Option<([usize; 3], bool)> {
    // The lone corner is the only one that is highest, or the only one that is lowest.
    let is_top = |[lone, next, last]: [Ordering; 3]| {
        lone > next.max(last) && next.max(last) != Greater && lone != Less
    };
    let rotations = [[0, 1, 2], [1, 2, 0], [2, 0, 1]];
    rotations.into_iter().find_map(|order| {
        let (triangle, sides) = (order.each(|k| corners[k]), order.each(|k| sides[k]));
        let is_above = is_top(sides);
        (is_above || is_top(sides.each(Ordering::reverse))).then_some((triangle, is_above))
    })
}

/// An axis along which the first triangle isn't seen edge on, and the way that it turns there.
fn view(corners: &Corners<'_>) -> (usize, Ordering) {
    let mut views = (0..3).map(|axis| (axis, corners.turn(axis, FIRST)));
    views.find(|view| view.1 != Equal).unwrap_or((0, Equal))
}

/// Two triangles in one plane are apart only if one lies wholly outside an edge of the other.
fn meet_in_plane(corners: &Corners<'_>) -> bool {
    let (axis, facing) = view(corners);
    let shuts_out = |[a, b, c]: [usize; 3], facing: Ordering, others: [usize; 3]| {
        [[a, b], [b, c], [c, a]].iter().any(|&[from, to]| {
            let is_outside = |&other| corners.turn(axis, [from, to, other]) == facing.reverse();
            others.iter().all(is_outside)
        })
    };
    !shuts_out(FIRST, facing, SECOND) && !shuts_out(SECOND, corners.turn(axis, SECOND), FIRST)
}

/// Whether the wedges of two triangles share a ray from their common corner, which is 0 and 3.
fn wedges_meet(corners: &Corners<'_>) -> bool {
    let second_sides = corners.sides(FIRST, [4, 5]);
    if second_sides == [Equal; 2] {
        let (axis, facing) = view(corners);
        let holds = |[tip, from, to]: [usize; 3], facing: Ordering, other: usize| {
            corners.turn(axis, [tip, from, other]) != facing.reverse()
                && corners.turn(axis, [tip, other, to]) != facing.reverse()
        };
        // If the second has no side within the first, it holds all of the first or none.
        return holds(FIRST, facing, 4)
            || holds(FIRST, facing, 5)
            || holds(SECOND, corners.turn(axis, SECOND), 1);
    }
    if second_sides[0] == second_sides[1] {
        return false;
    }
    // Each wedge holds one half of the line where the planes meet. Its sides' order says which.
    let first_sides = corners.sides(SECOND, [1, 2]);
    first_sides[0].cmp(&first_sides[1]) == second_sides[1].cmp(&second_sides[0])
}
