//! One ray against one packet. docs/exactness.md derives the bounds.
//!
//! ```text
//! s = v0 - origin,  m = s x direction,  facing = direction . normal
//! U = edge2 . m,    V = edge1 . m,      W = size * facing - U - V      (times facing's sign)
//! miss if min(U, V, W) < -bound,        t = (s . normal) / facing
//! hit if min(U, V, W) > bound and t is in range by more than its error; settle the rest
//! ```
//!
//! Each comparison is written so that an overflow or a NaN leaves the lane undecided.

use std::ops::ControlFlow;

use super::settle::settle;
use super::{Packet, Width};
use crate::query::{Query, T_PRECISION};
use crate::ray::HIT_FRONT;
use crate::simd::{Isa, Lanes, read_alone, set_lanes};
use crate::work::{self, Step};
use crate::{Hit, Ray, Real};

/// The error of a weight, in roundings of `(|s| + size) * |direction|`.
const WEIGHT_BOUND: f64 = 16.0;
/// The error of a dot product with the normal, in roundings of its terms' magnitudes.
const DOT_BOUND: f64 = 8.0;
/// The bound is worked out this much too large, so that it overflows before what it bounds.
const HEADROOM: f64 = 4.0;

/// A ray, in every lane.
pub(crate) struct Beam<'a, I: Isa, T: Width<N>, const N: usize> {
    isa: I,
    ray: &'a Ray<T>,
    pub(super) origin: [T::Lanes<I>; 3],
    pub(super) direction: [T::Lanes<I>; 3],
    /// The direction's 1-norm, times [`HEADROOM`].
    length: T::Lanes<I>,
}

impl<'a, I: Isa, T: Width<N>, const N: usize> Beam<'a, I, T, N> {
    #[inline(always)]
    pub(crate) fn new(isa: I, ray: &'a Ray<T>) -> Self {
        let direction = splat3::<T, N, T::Lanes<I>>(&ray.direction);
        let [x, y, z] = direction;
        let length = (x.abs() + y.abs()) + (z.abs() + Self::constant(T::LEAST_LENGTH));
        Self {
            isa,
            ray,
            origin: splat3(&ray.origin),
            direction,
            length: length * Self::constant(HEADROOM),
        }
    }

    #[inline(always)]
    fn constant(value: f64) -> T::Lanes<I> {
        Lanes::splat(T::of(value))
    }

    /// Offers the query each hit in the packet, but for some that are past its horizon.
    #[inline(always)]
    pub(crate) fn test(&self, packet: &Packet<T, N>, query: &mut impl Query<T>) -> ControlFlow<()> {
        let ray = self.ray;
        let Some(lanes) = self.filter(packet, query.horizon(ray)) else {
            return ControlFlow::Continue(());
        };
        for lane in set_lanes(lanes.open) {
            // Tells the compiler that the lane is in bounds.
            let lane = lane % N;
            let id = packet.rows.id(lane);
            if lanes.sure >> lane & 1 != 0 {
                if ray.admits(id, lanes.is_front(lane)) {
                    query.offer(lanes.hit(packet, lane))?;
                }
            } else if !ray.skips(id)
                && let Some(hit) = outlined!(self.isa, settle(packet, lane, ray))
            {
                query.offer(hit)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// `None` if the ray's line misses every triangle.
    #[inline(always)]
    pub(super) fn filter(
        &self,
        packet: &Packet<T, N>,
        horizon: T,
    ) -> Option<Filtered<T::Lanes<I>>> {
        work::count(Step::Packet);
        let (ray, d) = (self.ray, self.direction);
        let [x, y, z] = load3::<T, N, T::Lanes<I>>(&packet.rows.v0);
        let s = [x - self.origin[0], y - self.origin[1], z - self.origin[2]];
        let (normal, size) = (load3(&packet.rows.normal), packet.rows.size());

        let m = cross(s, d);
        let facing = dot(d, normal);
        let sign = facing & Self::constant(-0.0);
        let u = dot(load3(&packet.rows.edges[1]), m) ^ sign;
        let v = dot(load3(&packet.rows.edges[0]), m) ^ sign;
        let least = u.min(v).min(facing.abs().mul_sub(size, u) - v);

        let reach = (s[0].abs() + s[1].abs()) + (s[2].abs() + size);
        let below = (reach * self.length).mul_sub(
            Self::constant(-WEIGHT_BOUND * T::ROUNDOFF / HEADROOM),
            // More than the verdict needs, so that underflow can't spoil a sure hit's `u` and `v`.
            Self::constant(T::UNDERFLOW / (16.0 * T::ROUNDOFF)),
        );
        let outside = least.lt(below);
        if outside.bits() == (1 << N) - 1 {
            return None;
        }

        let inverse = Self::constant(1.0) / facing;
        let t = dot(s, normal) * inverse;
        let floor = Self::constant(T::LEAST_NORMAL);
        let height_terms = dot_terms(s, normal, reach * floor);
        let facing_terms = dot_terms(d, normal, self.length * floor);
        let terms = t.abs().mul_add(facing_terms, height_terms);
        // In this order no product underflows before the last, however long the direction.
        let error = (terms * Self::constant(DOT_BOUND * T::ROUNDOFF))
            .mul_add(inverse.abs(), Self::constant(T::UNDERFLOW));
        let (earliest, latest) = (t - error, t + error);

        let precision = Self::constant(T_PRECISION);
        let (t_min, t_max) = (
            Lanes::splat(read_alone(&ray.t_min)),
            Lanes::splat(ray.t_max),
        );
        let out_of_range = latest.lt(t_min) | T::Lanes::<I>::splat(horizon).lt(earliest);
        let steep = (facing_terms * inverse.abs())
            .lt(Self::constant(T_PRECISION / (DOT_BOUND * T::ROUNDOFF)));
        let missed = outside | (out_of_range & steep);
        let inside = (below ^ Self::constant(-0.0)).lt(least);
        let in_range = t_min.lt(earliest) & latest.lt(t_max);
        Some(Filtered {
            met: outside.bits() ^ ((1 << N) - 1),
            open: missed.bits() ^ ((1 << N) - 1),
            sure: (inside & in_range & error.lt(t.abs() * precision)).bits(),
            t,
            u,
            v,
            inverse,
        })
    }
}

/// What the filter knows of each lane.
pub(super) struct Filtered<V> {
    /// A bit for each lane that the line may meet, in the ray's range or not.
    pub(super) met: u32,
    /// A bit for each lane that may be a hit.
    pub(super) open: u32,
    /// A bit for each lane that is a hit. The rest of this holds only for those.
    pub(super) sure: u32,
    t: V,
    u: V,
    v: V,
    inverse: V,
}

impl<V> Filtered<V> {
    #[inline(always)]
    pub(super) fn is_front<T, const N: usize>(&self, lane: usize) -> bool
    where
        V: Lanes<T, N>,
    {
        self.inverse.bits() >> lane & 1 != 0
    }

    #[inline(always)]
    pub(super) fn hit<T: Real, const N: usize>(&self, packet: &Packet<T, N>, lane: usize) -> Hit<T>
    where
        V: Lanes<T, N>,
    {
        let weight = self.inverse.abs() / packet.rows.size();
        let [x, y, z] = &packet.rows.normal;
        Hit {
            t: self.t.to_array()[lane],
            u: (self.u * weight).to_array()[lane],
            v: (self.v * weight).to_array()[lane],
            id: packet.rows.id(lane),
            normal: [x[lane], y[lane], z[lane]],
            flags: if self.is_front(lane) { HIT_FRONT } else { 0 },
        }
    }
}

#[inline(always)]
fn splat3<T: Copy, const N: usize, V: Lanes<T, N>>([x, y, z]: &[T; 3]) -> [V; 3] {
    [
        V::splat(read_alone(x)),
        V::splat(read_alone(y)),
        V::splat(read_alone(z)),
    ]
}

#[inline(always)]
fn load3<T, const N: usize, V: Lanes<T, N>>([x, y, z]: &[[T; N]; 3]) -> [V; 3] {
    [V::load(x), V::load(y), V::load(z)]
}

#[inline(always)]
pub(super) fn cross<T, const N: usize, V: Lanes<T, N>>(a: [V; 3], b: [V; 3]) -> [V; 3] {
    [
        a[1].mul_sub(b[2], a[2] * b[1]),
        a[2].mul_sub(b[0], a[0] * b[2]),
        a[0].mul_sub(b[1], a[1] * b[0]),
    ]
}

#[inline(always)]
pub(super) fn dot<T, const N: usize, V: Lanes<T, N>>(a: [V; 3], b: [V; 3]) -> V {
    a[2].mul_add(b[2], a[1].mul_add(b[1], a[0] * b[0]))
}

/// `floor` plus the magnitudes of a dot product's terms.
#[inline(always)]
fn dot_terms<T, const N: usize, V: Lanes<T, N>>(a: [V; 3], b: [V; 3], floor: V) -> V {
    let sum = a[0].abs().mul_add(b[0].abs(), floor);
    let sum = a[1].abs().mul_add(b[1].abs(), sum);
    a[2].abs().mul_add(b[2].abs(), sum)
}
