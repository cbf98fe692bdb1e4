//! One ray against many packets: cheap culling first, and the filter on what that lets through.
//!
//! Culling shears space so that the ray runs along an axis, and asks whether each triangle's `v0`
//! is then within the triangle's own size of it. It reads four rows, and doesn't depend on the
//! order of the triangles. docs/exactness.md derives its bound.

use super::filter::{RayLanes, TriangleLanes};
use super::{FilterRows, Packet, Visitor, Width};
use crate::Real;
use crate::ray::{Accept, Location, RoundedRay, Search};
use crate::simd::{Isa, Lanes, align_frame, set_bits};
use crate::{NO_ID, Ray};

/// The error of a sheared coordinate, in roundings of the origin's coordinates and the depth.
const SHEAR_BOUND: f64 = 64.0;
/// Packets culled between branches: a bit for each.
const BLOCK: usize = u64::BITS as usize;
/// Fewer packets don't repay the set-up of culling.
pub(super) const MIN_CULLED: usize = 5;

/// Says whether a search for any hit has found one.
#[inline(always)]
pub(super) fn sweep<I: Isa, T: Width<N>, const N: usize, const ANY: bool>(
    _: I,
    packets: &[Packet<T, N>],
    ray: &Ray<T>,
    search: &mut Search<'_>,
    accept: &mut Accept<'_>,
) -> bool {
    align_frame();
    let Some(options) = ray.options() else {
        return false;
    };
    let ray = RoundedRay::of(ray).aimed(ray.flags);
    let (lanes, mut t_max) = (RayLanes::<T::Lanes<I>>::broadcast(&ray), ray.t_max);
    let mut visitor = Visitor::<ANY> {
        search,
        accept,
        options,
    };
    if packets.len() < MIN_CULLED {
        for (index, packet) in packets.iter().enumerate() {
            let packet = (&packet.rows, Location::new(NO_ID, index));
            if visitor.visit((&ray, &lanes), packet, u32::MAX, &mut t_max) {
                return true;
            }
        }
        return false;
    }
    let shear = Shear::<T::Lanes<I>>::new(&ray);
    for (block, first) in packets.chunks(BLOCK).zip((0..).step_by(BLOCK)) {
        let mut near = match &shear {
            Some(shear) => shear.near(block),
            None => u64::MAX >> (BLOCK - block.len()),
        };
        // No test in lanes rules out a NaN.
        if near == u64::MAX && !visitor.search.context.ray.is_sound() {
            break;
        }
        if !ANY {
            // Whether the line meets a packet can't be predicted, so that is first found for all.
            for index in set_bits(near) {
                let is_missed = lanes.weigh(&TriangleLanes::of(&block[index].rows)).met == 0;
                near ^= u64::from(is_missed) << index;
            }
        }
        for index in set_bits(near) {
            let packet = (&block[index].rows, Location::new(NO_ID, first + index));
            if visitor.visit((&ray, &lanes), packet, u32::MAX, &mut t_max) {
                return true;
            }
        }
    }
    false
}

/// With `z` the direction's longest axis, and `k = direction.x / direction.z`, it maps `x` to
/// `2 * (x - k * z - the same for the origin) / (1 + |k|)`, and likewise `y`.
struct Shear<V> {
    /// Those `x`, `y` and `z`.
    axes: [usize; 3],
    /// For `x` and `y`: its own factor, that of `z`, and the constant.
    factors: [[V; 3]; 2],
    slack: V,
}

impl<V: Copy> Shear<V> {
    /// `None` if the direction is too short or long to divide by.
    #[inline(always)]
    fn new<T: Real, const N: usize>(ray: &RoundedRay<T>) -> Option<Self>
    where
        V: Lanes<T, N>,
    {
        let (o, d) = (&ray.origin, &ray.direction);
        let z = usize::from(d[1].magnitude() > d[0].magnitude());
        let z = if d[2].magnitude() > d[z].magnitude() {
            2
        } else {
            z
        };
        let ([x, y], longest) = ([[1, 2], [2, 0], [0, 1]][z], d[z].magnitude());
        if !(T::of(T::LEAST_LENGTH)..T::of(1.0 / T::LEAST_LENGTH)).contains(&longest) {
            return None;
        }
        let sign = if d[z] < T::of(0.0) {
            T::of(1.0)
        } else {
            T::of(-1.0)
        };
        let factors = |axis: usize| {
            // A little under 2, which covers the roundings in proportion to a triangle's size.
            let scale =
                T::of(2.0 - 2.0 * SHEAR_BOUND * T::ROUNDOFF) / (longest + d[axis].magnitude());
            let (own, depth) = (longest * scale, sign * d[axis] * scale);
            [own, depth, -(own * o[axis] + depth * o[z])]
        };
        let ([a, b, c], [p, q, r]) = (factors(x), factors(y));
        // It overflows before the constants do.
        let distance = (o[0].magnitude() + o[1].magnitude() + o[2].magnitude()) * T::of(4.0);
        Some(Self {
            axes: [x, y, z],
            factors: [
                [V::splat(a), V::splat(b), V::splat(c)],
                [V::splat(p), V::splat(q), V::splat(r)],
            ],
            slack: V::splat(distance * T::of(SHEAR_BOUND * T::ROUNDOFF / 4.0)),
        })
    }

    /// A bit for each packet that the ray's line may meet.
    #[inline(always)]
    fn near<T: Real, const N: usize>(&self, block: &[Packet<T, N>]) -> u64
    where
        V: Lanes<T, N>,
    {
        let ([[a, b, c], [p, q, r]], mut near) = (self.factors, 0);
        for Packet {
            rows: FilterRows { v0, sizes, .. },
            ..
        } in block.iter().rev()
        {
            let [x, y, z] = [
                &v0[self.axes[0] % 3],
                &v0[self.axes[1] % 3],
                &v0[self.axes[2] % 3],
            ];
            let (x, y, z) = (V::load(x), V::load(y), V::load(z));
            let aside = x
                .mul_add(a, z.mul_add(b, c))
                .abs()
                .max(y.mul_add(p, z.mul_add(q, r)).abs());
            let limit = z.abs().mul_add(
                V::splat(T::of(SHEAR_BOUND * T::ROUNDOFF)),
                V::load(sizes) + self.slack,
            );
            near = 2 * near + u64::from(limit.lt(aside).bits() < (1 << N) - 1);
        }
        near
    }
}
