//! Rings of up to 64 points that nowhere come within rounding of touching.
//!
//! ```text
//! keep the edges of each ring that reach the other's box
//! if any two of them cross, the rings overlap
//! if one box holds the other, they overlap if a point of the inner ring is inside the outer
//! ```

use super::edges::{Edge, EdgeLanes, splat};
use super::ring::Ring;
use super::{Overlap, Point};
use crate::simd::{Isa, Lanes};

/// The verdict on rings whose boxes meet, or `None` if they are large or it needs more care.
#[inline(always)]
pub(super) fn relate<I: Isa>(_: I, a: &Ring, b: &Ring, enough: Overlap) -> Option<Overlap> {
    if a.points.len().max(b.points.len()) > 64 {
        return None;
    }
    let [width, height] = a.bounds.union(b.bounds).size();
    let error = I::F64x4::splat(width * height * 1e-15 + 1e-290);
    let mut near = 0u64;
    for first in (0..a.points.len()).step_by(4) {
        near |= u64::from(a.lanes::<I>(first).near(&b.bounds)) << first;
    }
    near &= u64::MAX >> (64 - a.points.len());
    let far = I::F64x4::splat(f64::INFINITY);
    let (mut least, mut closest) = (far, far);
    for first in (0..b.points.len()).step_by(4) {
        let edges = b.lanes::<I>(first);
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

#[inline(always)]
fn gap<F: Lanes<f64, 4>>(edges: &EdgeLanes<F>, edge: &Edge) -> F {
    let (from, to) = (splat::<F>(edge.from), splat::<F>(edge.to));
    let (ff, tf) = (minus(edges.from, from), minus(edges.to, from));
    let (ft, tt) = (minus(edges.from, to), minus(edges.to, to));
    let (a, b, c, d) = (cross(ff, ft), cross(tf, tt), cross(ff, tf), cross(ft, tt));
    a.min(b)
        .max(c.min(d))
        .max(a.max(b).min(c.max(d)) ^ F::splat(-0.0))
}

#[inline(always)]
fn encloses<I: Isa>(ring: &Ring, point: Point, error: I::F64x4) -> Option<bool> {
    let at = splat::<I::F64x4>(point);
    let (mut crossed, mut unsure) = (0u64, 0);
    for first in (0..ring.points.len()).step_by(4) {
        let EdgeLanes { from, to } = ring.lanes::<I>(first);
        let (from_above, to_above) = (at[1].lt(from[1]), at[1].lt(to[1]));
        let (spans, turn) = (from_above ^ to_above, cross(minus(from, at), minus(to, at)));
        crossed |= u64::from((spans & (turn ^ to_above)).bits()) << first;
        unsure |= (spans & turn.abs().le(error)).bits();
    }
    (unsure == 0).then_some((crossed << (64 - ring.points.len())).count_ones() % 2 == 1)
}
