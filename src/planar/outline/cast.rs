//! Rays cast due east, to learn where a point lies in an area, and what lies around it.
//!
//! A ray runs an infinitesimal distance above its point, so it never meets a vertex.

use std::cmp::Ordering;
use std::mem::MaybeUninit;

use super::{Budget, Outline, STEPS_TO_ORIENT};
use crate::Location;
use crate::exact::plane::{Turns, orient};
use crate::exact::sign;
use crate::planar::geometry::{Bounds, Edge, EdgeLanes, FillRule, Point, splat};
use crate::planar::tree::Walk;
use crate::simd::{Isa, Lanes, set_lanes};

/// The winding number of `point`, counting only edges that don't pass through it. Those that do
/// go to `through`. For an indexed outline, only the parity is right.
#[inline(always)]
fn winding<I: Isa>(
    area: &Outline,
    point: Point,
    budget: &mut Budget,
    mut through: impl FnMut(Edge),
) -> i64 {
    let mut winding = i64::from(area.is_exterior);
    let ray = Bounds::new(point, [f64::INFINITY, point[1]]);
    let at: [I::F64x8; 2] = splat(point);
    let mut walk = Walk::below(area.tree.root());
    while let Some(index) = walk.next(inlined!(|node| {
        budget.spend(1);
        winding += i64::from(area.children_crossed::<I>(node, point).count_ones());
        area.children_near::<I>(node, &Bounds::at(point), budget)
    })) {
        budget.spend(1);
        let room = &mut MaybeUninit::uninit();
        let leaf = area.leaf(index, room);
        let near = leaf.near::<I>(&ray);
        if near == 0 {
            continue;
        }
        budget.spend(STEPS_TO_ORIENT);
        let EdgeLanes { from, to } = leaf.lanes::<I>();
        let turns = Turns::new(from, to, at);
        let (from_above, to_above) = (at[1].lt(from[1]).bits(), at[1].lt(to[1]).bits());
        let (mut left, mut right) = (turns.left().bits(), turns.right().bits());
        for lane in set_lanes(near & !(left | right)) {
            let edge = leaf.get(lane);
            let side = edge.side(point);
            if side == 0.0 && edge.bounds().holds(point) {
                through(edge);
            } else {
                // Zero here means an edge wholly to the east: level, or so tiny that it underflowed.
                left |= u32::from(side >= 0.0) << lane;
                right |= u32::from(side <= 0.0) << lane;
            }
        }
        winding += i64::from((near & to_above & !from_above & left).count_ones());
        winding -= i64::from((near & from_above & !to_above & right).count_ones());
    }
    winding
}

/// Where `point`, which may be any pair of numbers, lies in an area.
#[inline(always)]
pub(crate) fn locate<I: Isa>(
    area: &Outline,
    point: Point,
    rule: FillRule,
    budget: &mut Budget,
) -> Location {
    let known = match area.bounds().holds(point) {
        true => area.known_location(point),
        false => Some(Location::Outside),
    };
    match known {
        Some(Location::OnBoundary) => return Location::OnBoundary,
        Some(side) => return Location::inside_if((side == Location::Inside) ^ area.is_exterior),
        None => {}
    }
    let mut on_outline = false;
    let winding = winding::<I>(area, point, budget, |_| on_outline = true);
    match on_outline {
        true => Location::OnBoundary,
        false => rule.location(winding),
    }
}

/// What an area has at the very start of a segment that leaves some point.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sides {
    /// The segment runs along the outline.
    pub(crate) on_outline: bool,
    /// The fill is on the segment's left.
    pub(crate) left: bool,
    pub(crate) right: bool,
}

/// The sides of the segments from `point`, which is within the area's box, to each of `targets`.
///
/// The ray gives the fill just above due east. From there, turning left, each edge that leaves
/// `point` switches it.
#[inline(always)]
pub(crate) fn sides<I: Isa>(
    area: &Outline,
    point: Point,
    targets: [Option<Point>; 2],
    budget: &mut Budget,
) -> [Sides; 2] {
    let mut all = [Sides::default(); 2];
    let pass = |edge: Edge| {
        for end in [edge.from, edge.to].into_iter().filter(|&end| end != point) {
            for (sides, target) in all.iter_mut().zip(targets) {
                let Some(target) = target else { continue };
                let order = compare_bearings(point, end, target);
                sides.on_outline |= order.is_eq();
                sides.left ^= order.is_le();
                sides.right ^= order.is_lt();
            }
        }
    };
    let inside = winding::<I>(area, point, budget, pass) & 1 != 0;
    for sides in &mut all {
        sides.left ^= inside;
        sides.right ^= inside;
    }
    all
}

/// Orders directions from `centre` by their angle, turning left from east, which comes last.
#[inline(always)]
fn compare_bearings(centre: Point, a: Point, b: Point) -> Ordering {
    if a == b {
        return Ordering::Equal;
    }
    let in_second_half = |[x, y]: Point| (y < centre[1]) | (y == centre[1]) & (x > centre[0]);
    let by_turn = || sign(orient(a, b, centre)).reverse();
    in_second_half(a).cmp(&in_second_half(b)).then_with(by_turn)
}
