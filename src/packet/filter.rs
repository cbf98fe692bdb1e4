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

/// The error of a weight, in roundings of `(|s| + size + slack) * |direction|`.
const WEIGHT_BOUND: f64 = 20.0;
/// The error of a dot product with the normal, in roundings of its terms' magnitudes.
const DOT_BOUND: f64 = 10.0;
/// The bound is worked out this much too large, so that it overflows before what it bounds.
const HEADROOM: f64 = 4.0;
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
    size: V,
    edges: [[V; 3]; 2],
    pub(crate) normal: [V; 3],
}

/// What the test of the line finds.
pub(crate) struct Weights<V> {
    /// A bit for each lane where the line may meet the triangle.
    pub(crate) met: u32,
    s: [V; 3],
    reach: V,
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
        let (
            &TriangleLanes {
                v0,
                size,
                edges,
                normal,
            },
            d,
        ) = (triangles, self.direction);
        let s = [
            v0[0] - self.origin[0],
            v0[1] - self.origin[1],
            v0[2] - self.origin[2],
        ];
        let m = cross(s, d);
        let facing = dot(d, normal);
        let sign = facing & constant(-0.0);
        let (u, v) = (dot(edges[1], m) ^ sign, dot(edges[0], m) ^ sign);
        let min_weight = u.min(v).min(facing.abs().mul_sub(size, u) - v);

        let reach = (s[0].abs() + s[1].abs()) + (s[2].abs() + (size + self.slack));
        let below = (reach * self.length).mul_sub(
            constant(-WEIGHT_BOUND * T::ROUNDOFF / HEADROOM),
            // More than the verdict needs, so that underflow can't spoil a sure hit's `u` and `v`.
            constant(T::UNDERFLOW / (16.0 * T::ROUNDOFF)),
        );
        let met = min_weight.lt(below).bits() ^ ((1 << N) - 1);
        Weights {
            met,
            s,
            reach,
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
        let (&Weights { s, facing, .. }, normal) = (weights, triangles.normal);
        let inverse = constant::<T, N, V>(1.0) / facing;
        let way = dot(s, normal) * inverse;
        let floor = constant(T::LEAST_NORMAL);
        let height_terms = dot_terms(s, self.slack, normal, weights.reach * floor);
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
        let scale = inverse.abs() / triangles.size;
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

impl<V> TriangleLanes<V> {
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
            4..10 => &self.edges.as_flattened()[k - 4],
            _ => &self.normal[k - 10],
        }
    }
}

#[inline(always)]
fn constant<T: Real, const N: usize, V: Lanes<T, N>>(value: f64) -> V {
    V::splat(T::of(value))
}

#[inline(always)]
fn cross<T, const N: usize, V: Lanes<T, N>>(a: [V; 3], b: [V; 3]) -> [V; 3] {
    [
        a[1].mul_sub(b[2], a[2] * b[1]),
        a[2].mul_sub(b[0], a[0] * b[2]),
        a[0].mul_sub(b[1], a[1] * b[0]),
    ]
}

#[inline(always)]
fn dot<T, const N: usize, V: Lanes<T, N>>(a: [V; 3], b: [V; 3]) -> V {
    a[2].mul_add(b[2], a[1].mul_add(b[1], a[0] * b[0]))
}

/// `floor` plus the magnitudes of a dot product's terms, where `a` is uncertain by `slack`.
#[inline(always)]
fn dot_terms<T, const N: usize, V: Lanes<T, N>>(a: [V; 3], slack: V, b: [V; 3], floor: V) -> V {
    let sum = (a[0].abs() + slack).mul_add(b[0].abs(), floor);
    let sum = (a[1].abs() + slack).mul_add(b[1].abs(), sum);
    (a[2].abs() + slack).mul_add(b[2].abs(), sum)
}
