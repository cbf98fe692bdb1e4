//! The nearest points of two triangles, in lanes. docs/proximity.md derives their error.

use super::foot::{on_edge, project, share};
use super::leaf::CornerLanes;
use crate::Each;
use crate::real::Float;
use crate::simd::{Lanes, cross, dot, minus, minus_scaled};

/// A point of each triangle, and their squared distance.
#[derive(Clone, Copy)]
pub(super) struct NearestPoints<F> {
    pub(super) square: F,
    /// For each triangle, the weights of its second and third corners.
    pub(super) weights: [[F; 2]; 2],
}

impl<F: Lanes<Real = f64>> NearestPoints<F> {
    /// For triangles that don't cross. They are a corner and a point of a face, or lie on two edges.
    #[inline(always)]
    pub(super) fn of(pair: &[CornerLanes<F>; 2]) -> Self {
        let zero = F::splat(0.0);
        let mut nearest = Self {
            square: F::splat(f64::INFINITY),
            weights: [[zero; 2]; 2],
        };
        for corner in 0..3 {
            for side in 0..2 {
                nearest.try_point(pair, side, pair[side][corner], edge_weights(corner, zero));
            }
            let (start, edge) = edge_of(&pair[0], corner);
            for other in 0..3 {
                let (other_start, other_edge) = edge_of(&pair[1], other);
                let (square, s, t) = between_edges(minus(other_start, start), edge, other_edge);
                nearest.keep(square, [edge_weights(corner, s), edge_weights(other, t)]);
            }
        }
        nearest
    }

    /// Also tries the points where an edge passes through the other triangle's plane.
    pub(super) fn try_crossings(&mut self, pair: &[CornerLanes<F>; 2]) {
        for side in 0..2 {
            let [a, b, c] = pair[1 - side];
            let (ab, ac) = (minus(b, a), minus(c, a));
            let altitude = minus_scaled(ac, ab, share(ac, ab));
            let normal = cross(moderate(ab), moderate(altitude));
            for corner in 0..3 {
                let (start, edge) = edge_of(&pair[side], corner);
                let s = dot(normal, minus(a, start)) / dot(normal, edge);
                // The comparison also drops the NaN of an edge that lies in the plane.
                let s = F::splat(0.0).lt(s).keep(s).min(F::splat(1.0));
                let point = minus_scaled(start, edge, s.negated());
                self.try_point(pair, side, point, edge_weights(corner, s));
            }
        }
    }

    /// From a point of one triangle, which has the weights `own`, to the other.
    #[inline(always)]
    fn try_point(&mut self, pair: &[CornerLanes<F>; 2], side: usize, point: [F; 3], own: [F; 2]) {
        let foot = project(pair[1 - side], point);
        let mut both = [[foot.u, foot.v]; 2];
        both[side] = own;
        self.keep(foot.square, both);
    }

    #[inline(always)]
    fn keep(&mut self, square: F, weights: [[F; 2]; 2]) {
        let is_shorter = square.lt(self.square);
        self.square = is_shorter.select(square, self.square);
        for (kept, [u, v]) in self.weights.iter_mut().zip(weights) {
            *kept = [is_shorter.select(u, kept[0]), is_shorter.select(v, kept[1])];
        }
    }
}

/// A corner, and the way from it to the next.
#[inline(always)]
fn edge_of<F: Lanes<Real = f64>>(corners: &CornerLanes<F>, k: usize) -> ([F; 3], [F; 3]) {
    (corners[k], minus(corners[(k + 1) % 3], corners[k]))
}

/// The weights of the point at a share of the edge that starts at a corner.
#[inline(always)]
fn edge_weights<F: Lanes<Real = f64>>(corner: usize, share: F) -> [F; 2] {
    let (zero, rest) = (F::splat(0.0), F::splat(1.0) - share);
    match corner {
        0 => [share, zero],
        1 => [rest, share],
        _ => [zero, rest],
    }
}

/// The squared distance between a point of each edge, and their shares of the edges. They are the
/// nearest, unless an end is as near. `offset` runs from the first's start to the second's.
#[inline(always)]
fn between_edges<F: Lanes<Real = f64>>(offset: [F; 3], first: [F; 3], second: [F; 3]) -> (F, F, F) {
    // Gram-Schmidt, since the common normal of edges that are almost parallel would cancel.
    let (along, lean) = (share(offset, first), share(second, first));
    let across = minus_scaled(second, first, lean);
    let back = share(minus_scaled(offset, first, along), across);
    let back = back.min(F::splat(0.0)).max(F::splat(-1.0));
    let to_second = minus_scaled(offset, second, back);
    let (s, square) = on_edge(to_second, first, back.neg_mul_add(lean, along));
    (square, s, back.abs())
}

/// The same direction, at a length whose products neither overflow nor underflow.
fn moderate<F: Lanes<Real = f64>>(vector @ [x, y, z]: [F; 3]) -> [F; 3] {
    let size = x.abs() + y.abs() + z.abs() + F::splat(f64::UNDERFLOW);
    vector.each(|part| part / size)
}
