//! The filter: one ray, and a triangle in each lane, judged with error bounds. docs/exactness.md
//! derives them.
//!
//! ```text
//! s = v0 - origin,  m = s x direction,  facing = direction . normal
//! U = edge2 . m,    V = edge1 . m,      W = size * facing - U - V      (times facing's sign)
//! miss if min(U, V, W) < -bound,        t = (s . normal) / facing
//! hit if min(U, V, W) > bound and t is in range by more than its error; the rest are undecided
//! ```
//!
//! Each comparison is written so that an overflow or a NaN leaves the lane undecided.

use super::layout::FilterRows;
use crate::Real;
use crate::error_bounds::{PACKET_DOT_BOUND, PACKET_WEIGHT_BOUND};
use crate::real::power_of_two;
use crate::simd::{Lanes, cross, dot, minus, splat};

/// The bound is worked out this much too large, so that it overflows before what it bounds.
const HEADROOM: f64 = 4.0;
/// Only where `t` and `facing` are known to this part of themselves do first-order bounds hold.
const T_PRECISION: f64 = power_of_two(-10);

/// A ray's line, in every lane.
#[derive(Clone, Copy)]
pub(super) struct LineLanes<V> {
    origin: [V; 3],
    /// Each component may have been rounded once.
    direction: [V; 3],
    /// The direction's 1-norm, times [`HEADROOM`].
    length: V,
}

/// A triangle in each lane.
pub(super) struct TriangleLanes<V> {
    v0: [V; 3],
    size: V,
    edges: [[V; 3]; 2],
    normal: [V; 3],
}

/// What the test of the line finds.
#[derive(Clone, Copy)]
pub(super) struct Weights<V> {
    /// A bit for each lane where the line may meet the triangle.
    pub(super) met: u32,
    facing: V,
    u: V,
    v: V,
    min_weight: V,
    /// The error bound, negated.
    below: V,
}

/// What the filter knows of each lane.
pub(super) struct Filtered<V> {
    /// A bit for each lane that may be a hit that matters.
    pub(super) open: u32,
    /// A bit for each lane that is a hit. The rest of this holds only for those.
    pub(super) sure: u32,
    pub(super) t: V,
    pub(super) earliest: V,
    pub(super) latest: V,
    pub(super) u: V,
    pub(super) v: V,
    /// Negative at the front.
    pub(super) facing: V,
}

impl<T: Real, V: Lanes<Real = T>> LineLanes<V> {
    #[inline(always)]
    pub(super) fn new(origin: [T; 3], direction: [T; 3]) -> Self {
        let direction @ [x, y, z] = splat::<V>(direction);
        let length = (x.abs() + y.abs()) + (z.abs() + V::constant(T::MIN_LENGTH));
        Self {
            origin: splat(origin),
            direction,
            length: length * V::constant(HEADROOM),
        }
    }

    /// `s`, and its 1-norm plus the triangle's size.
    #[inline(always)]
    fn offset(&self, triangles: &TriangleLanes<V>) -> ([V; 3], V) {
        let s = minus(triangles.v0, self.origin);
        (s, (s[0].abs() + s[1].abs()) + (s[2].abs() + triangles.size))
    }

    #[inline(always)]
    pub(super) fn weigh(&self, triangles: &TriangleLanes<V>) -> Weights<V> {
        let (s, reach) = self.offset(triangles);
        let m = cross(s, self.direction);
        let facing = dot(self.direction, triangles.normal);
        let sign = facing & V::constant(-0.0);
        let u = dot(triangles.edges[1], m) ^ sign;
        let v = dot(triangles.edges[0], m) ^ sign;
        let min_weight = u.min(v).min(facing.abs().mul_sub(triangles.size, u) - v);
        let below = (reach * self.length).mul_sub(
            V::constant(-PACKET_WEIGHT_BOUND * T::ROUNDOFF / HEADROOM),
            // More than the verdict needs, so that underflow can't spoil a sure hit's `u` and `v`.
            V::constant(T::UNDERFLOW / (16.0 * T::ROUNDOFF)),
        );
        Weights {
            met: min_weight.lt(below).clear_bits(),
            facing,
            u,
            v,
            min_weight,
            below,
        }
    }

    /// No hit past `current_t_max` matters any more.
    #[inline(always)]
    pub(super) fn filter(
        &self,
        triangles: &TriangleLanes<V>,
        weights: &Weights<V>,
        [t_min, t_max, current_t_max]: [T; 3],
    ) -> Filtered<V> {
        let (s, reach) = self.offset(triangles);
        let (normal, facing) = (triangles.normal, weights.facing);
        let height = dot(s, normal);
        let height_terms = dot_terms(s, normal, reach * V::constant(T::MIN_NORMAL));
        let inverse = V::constant(1.0) / facing;
        let t = height * inverse;
        let floor = V::constant(T::MIN_NORMAL);

        let facing_terms = dot_terms(self.direction, normal, self.length * floor);
        let terms = t.abs().mul_add(facing_terms, height_terms);
        // In this order no product underflows before the last, however long the direction.
        let error = (terms * V::constant(PACKET_DOT_BOUND * T::ROUNDOFF))
            .mul_add(inverse.abs(), V::constant(T::UNDERFLOW));
        let (earliest, latest) = (t - error, t + error);

        let out_of_range = latest.lt(V::splat(t_min)) | V::splat(current_t_max).lt(earliest);
        let steep = (facing_terms * inverse.abs())
            .lt(V::constant(T_PRECISION / (PACKET_DOT_BOUND * T::ROUNDOFF)));
        let inside = weights.below.negated().lt(weights.min_weight);
        let in_range = V::splat(t_min).lt(earliest) & latest.lt(V::splat(t_max));
        let is_precise = error.lt(t.abs() * V::constant(T_PRECISION));
        // Flipping the exponent's bits turns a power of two into twice its inverse.
        let scale =
            inverse.abs() * ((triangles.size ^ V::constant(f64::INFINITY)) * V::constant(0.5));
        Filtered {
            open: weights.met & !(out_of_range & steep).bits(),
            sure: ((inside & steep) & (in_range & is_precise)).bits(),
            t,
            earliest,
            latest,
            u: weights.u * scale,
            v: weights.v * scale,
            facing,
        }
    }
}

impl<T: Real, V: Lanes<Real = T, Array = [T; N]>, const N: usize> TriangleLanes<V> {
    #[inline(always)]
    pub(super) fn of(rows: &FilterRows<T, N>) -> Self {
        let load = inlined!(|[x, y, z]: &[[T; N]; 3]| [V::load(x), V::load(y), V::load(z)]);
        Self {
            v0: load(&rows.v0),
            // The mask keeps the sign and the exponent.
            size: V::load(&rows.sizes) & V::constant(f64::NEG_INFINITY),
            edges: [load(&rows.edges[0]), load(&rows.edges[1])],
            normal: load(&rows.normal),
        }
    }
}

/// `floor` plus the magnitudes of a dot product's terms.
#[inline(always)]
fn dot_terms<V: Lanes>(a: [V; 3], b: [V; 3], floor: V) -> V {
    let term = inlined!(|k: usize, sum| a[k].abs().mul_add(b[k].abs(), sum));
    term(2, term(1, term(0, floor)))
}
