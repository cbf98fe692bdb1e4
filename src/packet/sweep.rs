//! One ray against many packets: a cheap sieve first, and the filter on what it lets through.
//!
//! The sieve asks whether the ray's line meets each packet's bounding sphere. It takes a packet in
//! each lane, and reads one cache line of each. docs/exactness.md derives its bound.

use std::ops::ControlFlow;

use super::filter::{cross, dot};
use super::{Beam, Packet, Width};
use crate::Ray;
use crate::query::Query;
use crate::simd::{Isa, Lanes, SphereOps};

/// The error in the line's distance from a sphere's centre, in roundings of the origin's.
const DISTANCE_BOUND: f64 = 64.0;
/// Packets sieved between branches: a bit for each.
const BLOCK: usize = u64::BITS as usize;

#[inline(always)]
pub(super) fn sweep<I: Isa, T: Width<N>, const N: usize>(
    isa: I,
    packets: &[Packet<T, N>],
    ray: &Ray<T>,
    query: &mut impl Query<T>,
) -> ControlFlow<()> {
    let beam = Beam::new(isa, ray);
    for block in packets.chunks(BLOCK) {
        let mut near = (u64::MAX >> (BLOCK - block.len())) & !far(&beam, block);
        // No test in lanes rules out a NaN.
        if near == u64::MAX && !ray.is_sound() {
            break;
        }
        while near != 0 {
            beam.test(&block[near.trailing_zeros() as usize], query)?;
            near &= near - 1;
        }
    }
    ControlFlow::Continue(())
}

/// A bit for each packet that the ray's line is sure to miss. Fewer than `N` aren't worth asking.
#[inline(always)]
fn far<I: Isa, T: Width<N>, const N: usize>(beam: &Beam<I, T, N>, block: &[Packet<T, N>]) -> u64 {
    let Some(last) = block.len().checked_sub(N) else {
        return 0;
    };
    let constant = |value: f64| T::Lanes::<I>::splat(T::of(value));
    let (origin, d) = (beam.origin, beam.direction);
    let length_squared = dot(d, d) + constant(T::LEAST_LENGTH * T::LEAST_LENGTH);
    let spread = constant((DISTANCE_BOUND * T::ROUNDOFF) * (DISTANCE_BOUND * T::ROUNDOFF));
    let (mut far, mut first) = (0, 0);
    loop {
        let group = &block[first..][..N];
        let [x, y, z, radius_squared] = T::Lanes::<I>::spheres(|lane| group[lane].sphere());
        let s = [x - origin[0], y - origin[1], z - origin[2]];
        let m = cross(s, d);
        let reach_squared = dot(s, s).mul_add(spread, radius_squared);
        let most = reach_squared.mul_add(length_squared, constant(T::UNDERFLOW));
        far |= u64::from(most.lt(dot(m, m)).bits()) << first;
        if first == last {
            return far;
        }
        // The last group may overlap the one before it.
        first = last.min(first + N);
    }
}
