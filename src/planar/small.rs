//! Rings of up to 64 points that nowhere come within rounding of touching.
//!
//! ```text
//! keep the edges of each ring that reach the other's box
//! if any two of them cross, the rings overlap
//! if one box holds the other, they overlap if a point of the inner ring is inside the outer
//! ```

use super::edges::{Edge, EdgeLanes, splat};
use super::ring::{Ring, edge_lanes};
use super::{Overlap, Point};
use crate::simd::{Isa, Lanes};

/// A bit of a `u64` for each edge.
const MOST_POINTS: usize = u64::BITS as usize;
/// A cross product of differences within a box is off by at most 6.7e-16 of the box's area.
const RELATIVE_ERROR: f64 = 1e-15;
/// More than a product can lose by underflow.
const LEAST_ERROR: f64 = 1e-290;

/// The verdict on rings whose boxes meet, or `None` if they are large or it needs more care.
#[inline(always)]
pub(super) fn relate<I: Isa>(a: &Ring, b: &Ring, enough: Overlap) -> Option<Overlap> {
    if a.points.len().max(b.points.len()) > MOST_POINTS {
        return None;
    }
    let [width, height] = a.bounds.union(b.bounds).size();
    let error = I::F64x4::splat(width * height * RELATIVE_ERROR + LEAST_ERROR);
    let mut near = 0u64;
    for first in (0..a.points.len()).step_by(4) {
        near |= u64::from(edge_lanes::<I>(a.points, first).near(&b.bounds)) << first;
    }
    near &= u64::MAX >> (MOST_POINTS - a.points.len());
    let far = I::F64x4::splat(f64::INFINITY);
    let (mut least, mut closest) = (far, far);
    for first in (0..b.points.len()).step_by(4) {
        let edges = edge_lanes::<I>(b.points, first);
        if edges.near(&a.bounds) == 0 {
            continue;
        }
        let mut left = near;
        while left != 0 {
            let gap = gap(&edges, &a.edge(left.trailing_zeros() as usize));
            left &= left - 1;
            (least, closest) = (least.min(gap), closest.min(gap.abs()));
        }
        if enough == Overlap::Touching && (least + error).bits() != 0 {
            return Some(Overlap::Touching);
        }
    }
    if closest.le(error).bits() != 0 {
        return None;
    }
    if least.bits() != 0 {
        return Some(Overlap::Overlapping);
    }
    for (outer, inner) in [(a, b), (b, a)] {
        if outer.bounds.holds(inner.bounds.min) & outer.bounds.holds(inner.bounds.max)
            && encloses::<I>(outer, inner.points[0], error)?
        {
            return Some(Overlap::Overlapping);
        }
    }
    Some(Overlap::Disjoint)
}

#[inline(always)]
fn minus<F: Lanes<f64, 4>>(a: [F; 2], b: [F; 2]) -> [F; 2] {
    [a[0] - b[0], a[1] - b[1]]
}

#[inline(always)]
fn cross<F: Lanes<f64, 4>>(a: [F; 2], b: [F; 2]) -> F {
    a[0].mul_sub(b[1], a[1] * b[0])
}

/// Negative where two edges cross, positive where one lies to a side of the other's line, and
/// otherwise zero. It is one of the four orientations, or its negative, and so has their error.
#[inline(always)]
fn gap<F: Lanes<f64, 4>>(edges: &EdgeLanes<F>, edge: &Edge) -> F {
    let (from, to) = (splat::<F>(edge.from), splat::<F>(edge.to));
    let starts = [minus(edges.from, from), minus(edges.from, to)];
    let ends = [minus(edges.to, from), minus(edges.to, to)];
    let (a, b) = (cross(starts[0], starts[1]), cross(ends[0], ends[1]));
    let (c, d) = (cross(starts[0], ends[0]), cross(starts[1], ends[1]));
    let (to_the_left, to_the_right) = (a.min(b).max(c.min(d)), a.max(b).min(c.max(d)));
    to_the_left.max(to_the_right ^ F::splat(-0.0))
}

/// By the even-odd rule, or `None` if `point` is within `error` of an edge.
#[inline(always)]
fn encloses<I: Isa>(ring: &Ring, point: Point, error: I::F64x4) -> Option<bool> {
    let at = splat::<I::F64x4>(point);
    let (mut crossed, mut unsure) = (0u64, 0);
    for first in (0..ring.points.len()).step_by(4) {
        let EdgeLanes { from, to } = edge_lanes::<I>(ring.points, first);
        let (from_above, to_above) = (at[1].lt(from[1]), at[1].lt(to[1]));
        let (spans, turn) = (from_above ^ to_above, cross(minus(from, at), minus(to, at)));
        crossed |= u64::from((spans & (turn ^ to_above)).bits()) << first;
        unsure |= (spans & turn.abs().le(error)).bits();
    }
    (unsure == 0).then_some((crossed << (MOST_POINTS - ring.points.len())).count_ones() % 2 == 1)
}
