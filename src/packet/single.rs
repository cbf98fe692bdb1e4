//! The nearest hit in one packet, which a host's own tree asks for at every leaf.
//!
//! Here the cost of the call counts. So this code calls nothing but in its last step, which lets it
//! save no registers, and it hands all but a miss or one sure hit to the general path.

use super::{Beam, Packet, Width};
use crate::simd::{self, Choice, Isa, Portable};
use crate::{Hit, Ray};

/// Writes the hit through `found`, or leaves the whole job to `general`.
#[inline(always)]
pub(crate) fn nearest_in_one<T: Width<N>, const N: usize, F: FnOnce(Hit<T>)>(
    packet: &Packet<T, N>,
    ray: &Ray<T>,
    found: F,
    general: impl FnOnce(&Packet<T, N>, &Ray<T>, F) -> bool,
) -> bool {
    match simd::choice() {
        Choice::Avx512(isa) => run(isa, packet, ray, found, general),
        Choice::Avx2(isa) => run(isa, packet, ray, found, general),
        Choice::Portable => run(Portable, packet, ray, found, general),
        Choice::NotYet => general(packet, ray, found),
    }
}

#[inline(always)]
fn run<T: Width<N>, const N: usize, F: FnOnce(Hit<T>)>(
    isa: impl Isa,
    packet: &Packet<T, N>,
    ray: &Ray<T>,
    found: F,
    general: impl FnOnce(&Packet<T, N>, &Ray<T>, F) -> bool,
) -> bool {
    isa.enter_with(
        packet,
        ray,
        found,
        #[inline(always)]
        move |packet, ray, found| {
            let Some(lanes) = Beam::new(isa, ray).filter(packet, ray.t_max) else {
                return false;
            };
            // In this order a sure hit doesn't wait for the work that rules lanes out of range.
            if lanes.met != lanes.sure || !lanes.met.is_power_of_two() {
                return lanes.open != 0 && general(packet, ray, found);
            }
            let lane = lanes.met.trailing_zeros() as usize % N;
            if !ray.admits(packet.rows.id(lane), lanes.is_front(lane)) {
                return false;
            }
            found(lanes.hit(packet, lane).normalised());
            true
        },
    )
}
