//! The filter: a ray and a triangle in each lane, judged with error bounds. docs/exactness.md
//! derives them.
//!
//! ```text
//! s = v0 - origin,  m = s x direction,  facing = direction . normal
//! U = edge2 . m,    V = edge1 . m,      W = size * facing - U - V      (times facing's sign)
//! miss if min(U, V, W) < -bound,        t = (s . normal) / facing + shift
//! hit if min(U, V, W) > bound and t is in range by more than its error; the rest are undecided
//! ```
//!
//! Each comparison is written so that an overflow or a NaN leaves the lane undecided.

use super::FilterRows;
use crate::Real;
use crate::ray::RoundedRay;
use crate::real::power_of_two;
use crate::simd::Lanes;
use crate::simd::vectors::{cross, dot, minus};

/// The error of a weight, in roundings of `(|s| + size + slack) * |direction|`.
const WEIGHT_BOUND: f64 = 20.0;
/// The error of a dot product with the normal, in roundings of its terms' magnitudes.
pub(super) const DOT_BOUND: f64 = 10.0;
/// The bound is worked out this much too large, so that it overflows before what it bounds.
pub(super) const HEADROOM: f64 = 4.0;
/// Only where `t` and `facing` are known to this part of themselves do first-order bounds hold.
const T_PRECISION: f64 = power_of_two(-10);

/// A [`RoundedRay`] in each lane, as far as the test of its line needs.
#[derive(Clone, Copy)]
pub(crate) struct RayLanes<V> {
    pub(crate) origin: [V; 3],
    pub(crate) direction: [V; 3],
    /// The direction's 1-norm, times [`HEADROOM`].
    pub(crate) length: V,
    pub(crate) slack: V,
}

/// The rest of those rays.
#[derive(Clone, Copy)]
pub(crate) struct RangeLanes<V> {
    pub(crate) t_min: V,
    pub(crate) t_max: V,
    /// No hit past this matters any more.
    pub(crate) current_t_max: V,
    pub(crate) shift: V,
    pub(crate) t_slack: V,
}

/// A triangle in each lane.
pub(crate) struct TriangleLanes<V> {
    v0: [V; 3],
    pub(super) size: V,
    pub(super) edges: [[V; 3]; 2],
    pub(crate) normal: [V; 3],
}

/// What the test of the line finds.
pub(crate) struct Weights<V> {
    /// A bit for each lane where the line may meet the triangle.
    pub(crate) met: u32,
    /// `s . normal`, and the magnitudes of its terms.
    height: [V; 2],
    facing: V,
    u: V,
    v: V,
    min_weight: V,
    /// The error bound, negated.
    below: V,
}

/// What the filter knows of each lane.
pub(crate) struct Filtered<V> {
    /// A bit for each lane that may be a hit that matters.
    pub(crate) open: u32,
    /// A bit for each lane that is a hit. The rest of this holds only for those.
    pub(crate) sure: u32,
    pub(crate) t: V,
    pub(crate) error: V,
    pub(crate) u: V,
    pub(crate) v: V,
    /// Negative at the front.
    pub(crate) facing: V,
}

impl<V: Copy> RayLanes<V> {
    #[inline(always)]
    pub(crate) fn new<T: Real, const N: usize>(origin: [V; 3], direction: [V; 3], slack: V) -> Self
    where
        V: Lanes<T, N>,
    {
        let [x, y, z] = direction;
        let length = (x.abs() + y.abs()) + (z.abs() + constant(T::LEAST_LENGTH));
        Self {
            origin,
            direction,
            length: length * constant(HEADROOM),
            slack,
        }
    }

    /// One ray in every lane.
    #[inline(always)]
    pub(crate) fn broadcast<T: Real, const N: usize>(ray: &RoundedRay<T>) -> Self
    where
        V: Lanes<T, N>,
    {
        let ([ox, oy, oz], [dx, dy, dz]) = (ray.origin, ray.direction);
        let origin = [V::splat(ox), V::splat(oy), V::splat(oz)];
        Self::new(
            origin,
            [V::splat(dx), V::splat(dy), V::splat(dz)],
            V::splat(ray.slack),
        )
    }

    #[inline(always)]
    pub(crate) fn weigh<T: Real, const N: usize>(&self, triangles: &TriangleLanes<V>) -> Weights<V>
    where
        V: Lanes<T, N>,
    {
        let (s, reach, height) = triangles.seen_from(self.origin, self.slack);
        let m = cross(s, self.direction);
        let facing = dot(self.direction, triangles.normal);
        let sign = facing & constant(-0.0);
        let (u, v) = (
            dot(triangles.edges[1], m) ^ sign,
            dot(triangles.edges[0], m) ^ sign,
        );
        let min_weight = u.min(v).min(facing.abs().mul_sub(triangles.size, u) - v);
        let below = (reach * self.length).mul_sub(
            constant(-WEIGHT_BOUND * T::ROUNDOFF / HEADROOM),
            // More than the verdict needs, so that underflow can't spoil a sure hit's `u` and `v`.
            constant(T::UNDERFLOW / (16.0 * T::ROUNDOFF)),
        );
        let met = min_weight.lt(below).bits() ^ ((1 << N) - 1);
        Weights {
            met,
            height,
            facing,
            u,
            v,
            min_weight,
            below,
        }
    }

    #[inline(always)]
    pub(crate) fn filter<T: Real, const N: usize>(
        &self,
        triangles: &TriangleLanes<V>,
        weights: &Weights<V>,
        range: &RangeLanes<V>,
    ) -> Filtered<V>
    where
        V: Lanes<T, N>,
    {
        let (
            &Weights {
                height: [height, height_terms],
                facing,
                ..
            },
            normal,
        ) = (weights, triangles.normal);
        let inverse = constant::<T, N, V>(1.0) / facing;
        let way = height * inverse;
        let floor = constant(T::LEAST_NORMAL);

        let facing_terms = dot_terms(self.direction, constant(-0.0), normal, self.length * floor);
        let terms = way.abs().mul_add(facing_terms, height_terms);
        // In this order no product underflows before the last, however long the direction.
        let error =
            (terms * constant(DOT_BOUND * T::ROUNDOFF)).mul_add(inverse.abs(), range.t_slack);
        let t = way + range.shift;
        let (earliest, latest) = (t - error, t + error);

        let out_of_range = latest.lt(range.t_min) | range.current_t_max.lt(earliest);
        let steep =
            (facing_terms * inverse.abs()).lt(constant(T_PRECISION / (DOT_BOUND * T::ROUNDOFF)));
        let inside = (weights.below ^ constant(-0.0)).lt(weights.min_weight);
        let in_range = range.t_min.lt(earliest) & latest.lt(range.t_max);
        let is_precise = error.lt(t.abs() * constant(T_PRECISION));
        // Flipping the exponent's bits turns a power of two into twice its inverse.
        let scale = inverse.abs() * ((triangles.size ^ constant(f64::INFINITY)) * constant(0.5));
        Filtered {
            open: weights.met & !(out_of_range & steep).bits(),
            sure: ((inside & steep) & (in_range & is_precise)).bits(),
            t,
            error,
            u: weights.u * scale,
            v: weights.v * scale,
            facing,
        }
    }
}

impl<V> RangeLanes<V> {
    #[inline(always)]
    pub(crate) fn broadcast<T: Real, const N: usize>(ray: &RoundedRay<T>, current_t_max: T) -> Self
    where
        V: Lanes<T, N>,
    {
        Self {
            t_min: V::splat(ray.t_min),
            t_max: V::splat(ray.t_max),
            current_t_max: V::splat(current_t_max),
            shift: V::splat(ray.shift),
            t_slack: V::splat(ray.t_slack),
        }
    }
}

impl<V: Copy> TriangleLanes<V> {
    /// `s`, the length that the bound on the weights grows with, and the height with its terms.
    #[inline(always)]
    pub(super) fn seen_from<T: Real, const N: usize>(
        &self,
        origin: [V; 3],
        slack: V,
    ) -> ([V; 3], V, [V; 2])
    where
        V: Lanes<T, N>,
    {
        let s = minus(self.v0, origin);
        let reach = (s[0].abs() + s[1].abs()) + (s[2].abs() + (self.size + slack));
        let terms = dot_terms(s, slack, self.normal, reach * constant(T::LEAST_NORMAL));
        (s, reach, [dot(s, self.normal), terms])
    }

    /// `row(k)` gives the lanes of [`FilterRows::row`] `k`.
    #[inline(always)]
    pub(crate) fn new<T: Real, const N: usize>(row: impl Fn(usize) -> V) -> Self
    where
        V: Lanes<T, N>,
    {
        Self {
            v0: [row(0), row(1), row(2)],
            // The mask keeps the sign and the exponent.
            size: row(3) & constant(f64::NEG_INFINITY),
            edges: [[row(4), row(5), row(6)], [row(7), row(8), row(9)]],
            normal: [row(10), row(11), row(12)],
        }
    }

    #[inline(always)]
    pub(crate) fn of<T: Real, const N: usize>(rows: &FilterRows<T, N>) -> Self
    where
        V: Lanes<T, N>,
    {
        Self::new(inlined!(|k| V::load(rows.row(k))))
    }
}

impl<T: Real, const N: usize> FilterRows<T, N> {
    #[inline(always)]
    pub(crate) fn row(&self, k: usize) -> &[T; N] {
        match k {
            0..3 => &self.v0[k],
            3 => &self.sizes,
            4..10 => &self.edges[(k - 4) / 3][(k - 4) % 3],
            _ => &self.normal[k - 10],
        }
    }
}

#[inline(always)]
fn constant<T: Real, const N: usize, V: Lanes<T, N>>(value: f64) -> V {
    V::splat(T::of(value))
}

/// `floor` plus the magnitudes of a dot product's terms, where `a` is uncertain by `slack`.
#[inline(always)]
fn dot_terms<T, const N: usize, V: Lanes<T, N>>(a: [V; 3], slack: V, b: [V; 3], floor: V) -> V {
    let sum = (a[0].abs() + slack).mul_add(b[0].abs(), floor);
    let sum = (a[1].abs() + slack).mul_add(b[1].abs(), sum);
    (a[2].abs() + slack).mul_add(b[2].abs(), sum)
}
