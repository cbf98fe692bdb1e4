//! One ray against many packets: a cheap sieve first, and the filter on what it lets through.
//!
//! The sieve shears space so that the ray runs along an axis. That leaves a test in the plane,
//! which reads half of each packet. It needs a division first, so a short sweep goes without it.
//! docs/exactness.md derives its bound.

use std::ops::ControlFlow;

use super::{Beam, Packet, Width};
use crate::Ray;
use crate::query::Query;
use crate::simd::{Isa, Lanes, set_lanes};

/// The sieve's error from the triangle's size, in roundings.
const SIZE_BOUND: f64 = 256.0;
/// The sieve's error from the distances of the corner and the origin from zero, in roundings.
const PLACE_BOUND: f64 = 64.0;
/// Below this many packets the sieve doesn't pay for its set-up.
const FEWEST_TO_SIEVE: usize = 4;
/// Packets sieved between branches: a bit for each.
const BLOCK: usize = u32::BITS as usize;

#[inline(always)]
pub(super) fn sweep<I: Isa, T: Width<N>, const N: usize>(
    isa: I,
    packets: &[Packet<T, N>],
    ray: &Ray<T>,
    query: &mut impl Query<T>,
) -> ControlFlow<()> {
    let mut sieve = None;
    if packets.len() >= FEWEST_TO_SIEVE {
        sieve = Sieve::new(ray);
        if sieve.is_none() && !ray.is_sound() {
            return ControlFlow::Continue(());
        }
    }
    let beam = Beam::new(isa, ray);
    for block in packets.chunks(BLOCK) {
        let kept = match &sieve {
            Some(sieve) => sieve.run::<I, N>(block),
            None => u32::MAX >> (BLOCK - block.len()),
        };
        for from_end in set_lanes(kept) {
            beam.test(&block[block.len() - 1 - from_end], query)?;
        }
    }
    ControlFlow::Continue(())
}

/// A ray as `x = start[0] + slope[0] * z` and `y = start[1] + slope[1] * z`.
struct Sieve<T> {
    /// The axis called `z`, along which the ray runs fastest. `x` and `y` are the next two.
    axis: usize,
    slope: [T; 2],
    start: [T; 2],
    origin_error: T,
}

impl<T: crate::Real> Sieve<T> {
    /// `None` for a ray so extreme that the sieve might overflow or underflow.
    #[inline(always)]
    fn new(ray: &Ray<T>) -> Option<Self> {
        let (o, d) = (ray.origin, ray.direction);
        let axis = usize::from(d[1].magnitude() > d[0].magnitude());
        let axis = if d[2].magnitude() > d[axis].magnitude() {
            2
        } else {
            axis
        };
        let [x, y] = [[1, 2], [2, 0], [0, 1]][axis];
        let norm = |v: [T; 3]| v[0].magnitude() + v[1].magnitude() + v[2].magnitude();
        let moderate = d[axis].magnitude() >= T::of(T::LEAST_LENGTH)
            && norm(o) + norm(d) <= T::of(T::LARGEST / 64.0);
        let slope = [d[x] / d[axis], d[y] / d[axis]];
        moderate.then_some(Self {
            axis,
            slope,
            start: [o[x] - slope[0] * o[axis], o[y] - slope[1] * o[axis]],
            origin_error: norm(o) * T::of(PLACE_BOUND * T::ROUNDOFF),
        })
    }

    /// A bit for each packet that the ray's line may hit, the last packet's lowest.
    #[inline(always)]
    fn run<I: Isa, const N: usize>(&self, block: &[Packet<T, N>]) -> u32
    where
        T: Width<N>,
    {
        match self.axis {
            0 => self.run_along::<T::Lanes<I>, N>(block, [1, 2, 0]),
            1 => self.run_along::<T::Lanes<I>, N>(block, [2, 0, 1]),
            _ => self.run_along::<T::Lanes<I>, N>(block, [0, 1, 2]),
        }
    }

    #[inline(always)]
    fn run_along<V: Lanes<T, N>, const N: usize>(
        &self,
        block: &[Packet<T, N>],
        [x, y, z]: [usize; 3],
    ) -> u32 {
        let (slope_x, slope_y) = (V::splat(self.slope[0]), V::splat(self.slope[1]));
        let (start_x, start_y) = (V::splat(self.start[0]), V::splat(self.start[1]));
        let origin_error = V::splat(self.origin_error);
        let place_bound = V::splat(T::of(-PLACE_BOUND * T::ROUNDOFF));
        let size_bound = V::splat(T::of(-SIZE_BOUND * T::ROUNDOFF));
        let mut kept = 0;
        for packet in block {
            let [first, second] = &packet.edges;
            let (depth, size) = (V::load(&packet.v0[z]), V::load(&packet.size));
            let sx = slope_x.neg_mul_add(depth, V::load(&packet.v0[x]) - start_x);
            let sy = slope_y.neg_mul_add(depth, V::load(&packet.v0[y]) - start_y);
            let ax = slope_x.neg_mul_add(V::load(&first[z]), V::load(&first[x]));
            let ay = slope_y.neg_mul_add(V::load(&first[z]), V::load(&first[y]));
            let bx = slope_x.neg_mul_add(V::load(&second[z]), V::load(&second[x]));
            let by = slope_y.neg_mul_add(V::load(&second[z]), V::load(&second[y]));

            let facing = ax.mul_sub(by, ay * bx);
            let sign = facing & V::splat(T::of(-0.0));
            let u = bx.mul_sub(sy, by * sx) ^ sign;
            let v = sx.mul_sub(ay, sy * ax) ^ sign;
            let least = u.min(v).min((facing ^ sign).mul_sub(size, u) - v);
            let below = size.mul_add(size_bound, depth.abs().mul_sub(place_bound, origin_error));
            kept = 2 * kept + u32::from(least.lt(below).bits() < (1 << N) - 1);
        }
        kept
    }
}
