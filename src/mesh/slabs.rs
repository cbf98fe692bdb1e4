//! The box test. It never rejects a box that the ray meets; docs/exactness.md derives the padding.
//!
//! The ray crosses a plane at `plane * inverse - offset`. That rounds in proportion to the plane's
//! place and to the origin's, so boxes are padded when they are built, and origins once a ray.

use crate::Ray;
use crate::exact::space::widen;
use crate::real::{Float, binade, power_of_two};
use crate::simd::{BoxOps, Isa, Lanes};

/// Padding as a part of a coordinate, for the roundings.
const ROUNDING_PAD: f32 = 5.0 * f32::ROUNDOFF as f32;
/// No component of a direction counts as less than this part of the largest, so that none is zero.
const LEAST_SLOPE: f32 = power_of_two(-42) as f32;
/// Padding as a part of the largest coordinate, for the drift that this gives a ray.
const DRIFT_PAD: f32 = 4.0 * LEAST_SLOPE;
/// Padding for underflow.
const LEAST_PAD: f32 = power_of_two(-75) as f32;

/// Between these lengths of direction, and up to this origin, no crossing overflows.
const SHORTEST: f32 = power_of_two(-20) as f32;
const LONGEST: f32 = power_of_two(44) as f32;
const FARTHEST: f32 = power_of_two(61) as f32;

/// A box, grown by its share of the error.
pub(super) fn pad([low, high]: [[f32; 3]; 2]) -> [[f32; 3]; 2] {
    let largest = (low.iter().chain(&high)).fold(0.0_f32, |largest, x| largest.max(x.abs()));
    let pad = |x: f32| x.abs() * ROUNDING_PAD + largest * DRIFT_PAD;
    [low.map(|x| x - pad(x)), high.map(|x| x + pad(x))]
}

/// A ray, ready for boxes. A plain one has moderate numbers and no negative `t`.
pub(super) struct Slabs<const PLAIN: bool> {
    pub(super) inverse: [f32; 4],
    pub(super) near_offset: [f32; 4],
    pub(super) far_offset: [f32; 4],
    /// A bit for each axis along which the ray runs backward.
    pub(super) octant: usize,
    /// Distances here are `t` times this power of two.
    scale: f64,
}

impl Slabs<true> {
    #[inline(always)]
    pub(super) fn plain<I: Isa>(ray: &Ray) -> Option<Self> {
        let ([ox, oy, oz], [dx, dy, dz]) = (ray.origin, ray.direction);
        let origin = I::F32x4::load(&[ox, oy, oz, ray.t_min]);
        let direction = I::F32x4::load(&[dx, dy, dz, ray.t_max]);
        let moderate =
            origin.abs().le(Lanes::splat(FARTHEST)) & direction.abs().le(Lanes::splat(LONGEST));
        let long_enough = I::F32x4::splat(SHORTEST).le(direction.abs());
        let plain = (moderate.bits() & 7 == 7)
            & (long_enough.bits() & 7 != 0)
            & (ray.t_min.to_bits() <= (-0.0_f32).to_bits())
            & (ray.t_min <= ray.t_max);
        if !plain {
            return None;
        }
        Some(Self::new(origin, direction, 1.0))
    }
}

impl Slabs<false> {
    /// `None` if the ray can hit nothing.
    #[inline(always)]
    pub(super) fn general<I: Isa>(ray: &Ray) -> Option<Self> {
        let (direction, [ox, oy, oz]) = (widen(ray.direction), ray.origin);
        let longest = direction
            .iter()
            .fold(0.0_f64, |longest, x| longest.max(x.abs()));
        if !ray.is_sound() || longest == 0.0 {
            return None;
        }
        // The longest direction allowed has inverses below 1, so even the farthest origin is safe.
        let scale = 2.0 * binade(longest) / f64::from(LONGEST);
        let [dx, dy, dz] = direction.map(|x| (x / scale) as f32);
        let (origin, direction) = ([ox, oy, oz, 0.0], [dx, dy, dz, 0.0]);
        Some(Self::new(
            I::F32x4::load(&origin),
            Lanes::load(&direction),
            scale,
        ))
    }
}

impl<const PLAIN: bool> Slabs<PLAIN> {
    #[inline(always)]
    fn new<V: Lanes<f32, 4>>(origin: V, direction: V, scale: f64) -> Self {
        let least = largest(direction) * V::splat(LEAST_SLOPE);
        let slowness = V::splat(1.0) / direction.abs().max(least);
        let inverse = slowness | (direction & V::splat(-0.0));
        let pad = largest(origin).mul_add(V::splat(DRIFT_PAD), V::splat(LEAST_PAD));
        let pad = origin.abs().mul_add(V::splat(ROUNDING_PAD), pad);
        let offset = origin * inverse;
        Self {
            inverse: inverse.to_array(),
            near_offset: pad.mul_add(slowness, offset).to_array(),
            far_offset: pad.neg_mul_add(slowness, offset).to_array(),
            octant: direction.bits() as usize & 7,
            scale,
        }
    }

    /// A `t` as a distance to compare with those of [`Probe::test`].
    #[inline(always)]
    pub(super) fn distance(&self, t: f32) -> f32 {
        // A plain distance is compared as an integer, where -0.0 is the lowest of all.
        if PLAIN {
            t.abs()
        } else {
            (t.widen() * self.scale) as f32
        }
    }

    #[inline(always)]
    pub(super) fn probe<V: Lanes<f32, 8>>(&self, t_min: f32) -> Probe<V, PLAIN> {
        Probe {
            near_inverse: splat3(self.inverse),
            far_inverse: splat3(self.inverse),
            near_offset: splat3(self.near_offset),
            far_offset: splat3(self.far_offset),
            start: V::splat(self.distance(t_min)),
        }
    }
}

#[inline(always)]
fn largest<V: Lanes<f32, 4>>(vector: V) -> V {
    let [x, y, z, _] = vector.abs().to_array();
    V::splat(x).max(V::splat(y)).max(V::splat(z))
}

#[inline(always)]
pub(super) fn splat3<V: Lanes<f32, 8>>([x, y, z, _]: [f32; 4]) -> [V; 3] {
    [V::splat(x), V::splat(y), V::splat(z)]
}

/// Rays in lanes, to test against boxes in lanes.
pub(super) struct Probe<V, const PLAIN: bool> {
    pub(super) near_inverse: [V; 3],
    pub(super) far_inverse: [V; 3],
    pub(super) near_offset: [V; 3],
    pub(super) far_offset: [V; 3],
    pub(super) start: V,
}

impl<V: Lanes<f32, 8> + BoxOps, const PLAIN: bool> Probe<V, PLAIN> {
    /// The lanes where the ray meets the box before `end`, and the distances at which it enters.
    #[inline(always)]
    pub(super) fn test(&self, near: [V; 3], far: [V; 3], end: V) -> (u32, V) {
        let [ax, ay, az] = crossings(near, self.near_inverse, self.near_offset);
        let [bx, by, bz] = crossings(far, self.far_inverse, self.far_offset);
        if PLAIN {
            let entry = ax.later(ay).later(az.later(self.start));
            (entry.not_after(bx.sooner(by).sooner(bz.sooner(end))), entry)
        } else {
            let entry = ax.max(ay).max(az.max(self.start));
            (entry.le(bx.min(by).min(bz.min(end))).bits(), entry)
        }
    }
}

#[inline(always)]
fn crossings<V: Lanes<f32, 8>>(planes: [V; 3], inverse: [V; 3], offset: [V; 3]) -> [V; 3] {
    [
        planes[0].mul_sub(inverse[0], offset[0]),
        planes[1].mul_sub(inverse[1], offset[1]),
        planes[2].mul_sub(inverse[2], offset[2]),
    ]
}
