//! The nearest hit in one packet, which a host's own tree asks for at every leaf.
//!
//! Here the cost of the call counts. So this code calls nothing but in its last step, which lets it
//! save no registers, and it hands all but a miss or one sure hit to the general path.

use std::mem::MaybeUninit;

use super::filter::{RangeLanes, RayLanes, TriangleLanes};
use super::{Packet, Width};
use crate::ray::{HIT_FRONT, RoundedRay, TO_POINT, culls};
use crate::simd::{self, Choice, Isa, Lanes, Portable, read_alone};
use crate::{Hit, Ray};

/// Writes the hit, or leaves the whole job to `general`.
#[inline(always)]
pub(crate) fn nearest_in_one<T: Width<N>, const N: usize>(
    packet: &Packet<T, N>,
    ray: &Ray<T>,
    slot: &mut MaybeUninit<Hit<T>>,
    general: impl FnOnce(&Packet<T, N>, &Ray<T>, &mut MaybeUninit<Hit<T>>) -> bool,
) -> bool {
    match simd::choice() {
        Choice::Avx512(isa) => run(isa, packet, ray, slot, general),
        Choice::Avx2(isa) => run(isa, packet, ray, slot, general),
        Choice::Portable => run(Portable, packet, ray, slot, general),
        Choice::NotYet => general(packet, ray, slot),
    }
}

#[inline(always)]
fn run<I: Isa, T: Width<N>, const N: usize>(
    isa: I,
    packet: &Packet<T, N>,
    ray: &Ray<T>,
    slot: &mut MaybeUninit<Hit<T>>,
    general: impl FnOnce(&Packet<T, N>, &Ray<T>, &mut MaybeUninit<Hit<T>>) -> bool,
) -> bool {
    isa.enter_with(
        packet,
        ray,
        slot,
        #[inline(always)]
        move |packet, ray, slot| {
            if ray.flags & TO_POINT != 0 {
                return general(packet, ray, slot);
            }
            let (rows, rounded) = (&packet.rows, RoundedRay::of(ray));
            let (lanes, triangles) = (
                RayLanes::<T::Lanes<I>>::broadcast(&rounded),
                TriangleLanes::of(rows),
            );
            let weights = lanes.weigh(&triangles);
            if weights.met == 0 {
                return false;
            }
            let rounded = RoundedRay {
                t_min: read_alone(&ray.t_min),
                ..rounded
            };
            let hits = lanes.filter(
                &triangles,
                &weights,
                &RangeLanes::broadcast(&rounded, ray.t_max),
            );
            // In this order a sure hit doesn't wait for the work that rules lanes out of range.
            if weights.met != hits.sure || !weights.met.is_power_of_two() {
                return hits.open != 0 && general(packet, ray, slot);
            }
            let lane = weights.met.trailing_zeros() as usize % N;
            let (id, front) = (rows.id(lane), hits.facing.bits() >> lane & 1 != 0);
            let has_options = ray.flags | ray.skip_count != 0;
            if has_options
                && ray
                    .options()
                    .is_none_or(|options| options.skips(id) || culls(ray.flags, front))
            {
                return false;
            }
            let [x, y, z] = &rows.normal;
            let hit = Hit {
                t: hits.t.to_array()[lane],
                u: hits.u.to_array()[lane],
                v: hits.v.to_array()[lane],
                id,
                normal: [x[lane], y[lane], z[lane]],
                flags: if front { HIT_FRONT } else { 0 },
            };
            slot.write(hit.normalised());
            true
        },
    )
}
