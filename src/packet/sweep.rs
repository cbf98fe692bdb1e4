//! One ray against many packets: cheap culling first, and the filter on what that lets through.
//!
//! Culling shears space so that the ray runs along an axis, and asks whether each triangle's `v0`
//! is then within the triangle's own size of it. It reads four rows, and doesn't depend on the
//! order of the triangles. docs/exactness.md derives its bound.

use super::filter::{LineLanes, TriangleLanes};
use super::layout::{Packet, Width};
use crate::error_bounds::PACKET_CULL_BOUND;
use crate::ray::{TMap, TO_POINT};
use crate::search::{Accept, Address, Query, Search, Verdicts};
use crate::simd::{Isa, Lanes, align_frame, read_alone, set_bits, set_lanes, splat};
use crate::vector::main_axis;
use crate::{NO_ID, Ray, Real};

/// Packets culled between branches: a bit for each.
const BLOCK: usize = u64::BITS as usize;
/// Fewer packets don't repay the set-up of culling.
pub(super) const MIN_CULLED: usize = 5;

/// Says whether a search for any hit has found one.
#[inline(always)]
pub(super) fn sweep<I: Isa, T: Width<N>, const N: usize, const ANY: bool>(
    _: I,
    store: &&[Packet<T, N>],
    ray: &Ray<T>,
    search: &mut Search,
    accept: Accept<'_>,
) -> bool {
    align_frame();
    let (packets, accept, any) = (*store, accept.map(|accept| accept as _), ANY);
    let query = &mut Query { store, accept, any };
    let (origin, mut direction) = ray.read_line();
    if ray.flags & TO_POINT != 0 {
        direction = [0, 1, 2].map(|axis| direction[axis] - origin[axis]);
    }
    let (lanes, mut t_max) = (LineLanes::<T::Lanes<I>>::new(origin, direction), ray.t_max);
    let cull = match packets.len() {
        ..MIN_CULLED => None,
        _ => Cull::<T::Lanes<I>>::new(&origin, &direction),
    };
    for (block, first) in packets.chunks(BLOCK).zip((0..).step_by(BLOCK)) {
        let mut near = match &cull {
            Some(cull) => cull.near(block),
            None => u64::MAX >> (BLOCK - block.len()),
        };
        // No test in lanes rules out a NaN.
        if near == u64::MAX && search.ray.line().is_none() {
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
            count!(Leaf);
            let rows = &block[index].rows;
            let triangles = TriangleLanes::of(rows);
            let weights = lanes.weigh(&triangles);
            if weights.met == 0 {
                continue;
            }
            let found = lanes.filter(&triangles, &weights, [ray.t_min, ray.t_max, t_max]);
            // A packet of zero bytes has ids, but no sizes.
            let has_size = T::Lanes::<I>::splat(T::of(0.0)).lt(Lanes::load(&rows.sizes));
            let (mut open, [a, b]) = (found.open & has_size.bits(), search.ray.skipped_in(0));
            for lane in set_lanes(open) {
                let id = rows.id(lane % N);
                open ^= u32::from((id == a) | (id == b) | (id == NO_ID)) << lane;
            }
            let verdicts = Verdicts {
                address: Address::of_leaf(first + index, 0),
                open,
                sure: found.sure,
                fronts: found.facing.signs(),
                earliest: found.earliest.to_array(),
                latest: found.latest.to_array(),
                map: TMap::default(),
            };
            if search.consider(query, &verdicts, &mut t_max, ANY) {
                return true;
            }
        }
    }
    false
}

/// With `z` the direction's longest axis, and `k = direction.x / direction.z`, it maps `x` to
/// `2 * (x - k * z - the same for the origin) / (1 + |k|)`, and likewise `y`.
struct Cull<V> {
    /// Those `x`, `y` and `z`.
    axes: [usize; 3],
    /// For `x` and `y`: its own factor, that of `z`, and the constant.
    factors: [[V; 3]; 2],
    slack: V,
}

impl<T: Real, V: Lanes<Real = T, Array = [T; N]>, const N: usize> Cull<V> {
    /// `None` if the direction is too short or long to divide by.
    #[inline(always)]
    fn new(o: &[T; 3], d: &[T; 3]) -> Option<Self> {
        let z = main_axis(each!(|axis| read_alone(&d[axis])));
        let ([x, y], longest) = ([[1, 2], [2, 0], [0, 1]][z], d[z].magnitude());
        if !(T::of(T::MIN_LENGTH)..T::of(1.0 / T::MIN_LENGTH)).contains(&longest) {
            return None;
        }
        let sign = T::of(if d[z] < T::of(0.0) { 1.0 } else { -1.0 });
        let factors = |axis: usize| {
            // A little under 2, which covers the roundings in proportion to a triangle's size.
            let scale = T::of(2.0 - 2.0 * PACKET_CULL_BOUND * T::ROUNDOFF)
                / (longest + d[axis].magnitude());
            let (own, depth) = (longest * scale, sign * d[axis] * scale);
            [own, depth, -(own * o[axis] + depth * o[z])]
        };
        // It overflows before the constants do.
        let distance = (o[0].magnitude() + o[1].magnitude() + o[2].magnitude()) * T::of(4.0);
        Some(Self {
            axes: [x, y, z],
            factors: [splat(factors(x)), splat(factors(y))],
            slack: V::splat(distance * T::of(PACKET_CULL_BOUND * T::ROUNDOFF / 4.0)),
        })
    }

    /// A bit for each packet that the ray's line may meet.
    #[inline(always)]
    fn near(&self, block: &[Packet<T, N>]) -> u64 {
        let ([[a, b, c], [p, q, r]], mut near) = (self.factors, 0);
        for Packet { rows, .. } in block.iter().rev() {
            let row = inlined!(|k: usize| V::load(&rows.v0[self.axes[k] % 3]));
            let (x, y, z) = (row(0), row(1), row(2));
            let (x, y) = (x.mul_add(a, z.mul_add(b, c)), y.mul_add(p, z.mul_add(q, r)));
            let bound = V::constant(PACKET_CULL_BOUND * T::ROUNDOFF);
            let limit = z.abs().mul_add(bound, V::load(&rows.sizes) + self.slack);
            near = 2 * near + u64::from(limit.lt(x.abs().max(y.abs())).bits() < (1 << N) - 1);
        }
        near
    }
}
