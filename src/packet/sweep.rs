//! One ray against many packets.

use std::ops::ControlFlow;

use super::{Beam, Packet, Width};
use crate::Ray;
use crate::query::Query;
use crate::simd::Isa;

#[inline(always)]
pub(super) fn sweep<I: Isa, T: Width<N>, const N: usize>(
    isa: I,
    packets: &[Packet<T, N>],
    ray: &Ray<T>,
    query: &mut impl Query<T>,
) -> ControlFlow<()> {
    // No test in lanes rules out a NaN.
    if packets.len() >= 64 && !ray.is_sound() {
        return ControlFlow::Continue(());
    }
    let beam = Beam::new(isa, ray);
    for packet in packets {
        beam.test(packet, query)?;
    }
    ControlFlow::Continue(())
}
