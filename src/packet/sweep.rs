//! One ray against many packets: a cheap sieve first, and the filter on what it lets through.
//!
//! The sieve shears space so that the ray runs along an axis. That leaves tests in the plane: is
//! the ray near a triangle at all, which reads a fifth of a packet, and is it inside, which reads
//! half. It needs a division first, so a short sweep goes without it. docs/exactness.md derives
//! its bound.

use std::ops::ControlFlow;

use super::{Beam, Packet, Width};
use crate::Ray;
use crate::query::Query;
use crate::simd::{Isa, Lanes, differing, prefetch, set_lanes};

/// The sieve's error from the triangle's size, in roundings.
const SIZE_BOUND: f64 = 256.0;
/// The sieve's error from the distances of the corner and the origin from zero, in roundings.
const PLACE_BOUND: f64 = 64.0;
/// Below this many packets the sieve doesn't pay for its set-up.
const FEWEST_TO_SIEVE: usize = 8;
/// Packets sieved between branches: a bit for each.
const BLOCK: usize = u32::BITS as usize;
/// Where the ray is near more packets of a block than this, asking that first doesn't pay.
const CROWDED: u32 = 18;
/// How many blocks then go without the question.
const PAUSE: u32 = 7;
/// How many packets ahead to fetch. The CPU's own guess would bring in whole packets.
const AHEAD: usize = 16;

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
        let kept = match &mut sieve {
            Some(sieve) => sieve.run::<I, N>(block),
            None => u32::MAX >> (BLOCK - block.len()),
        };
        for index in set_lanes(kept) {
            beam.test(&block[index], query)?;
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
    /// How far a sheared triangle may reach from its first corner, in spans.
    reach: T,
    pause: u32,
}

impl<T: crate::Real> Sieve<T> {
    /// `None` for a ray so extreme that the sieve might overflow or underflow.
    #[inline(always)]
    fn new(ray: &Ray<T>) -> Option<Self> {
        let (o, d) = (ray.origin, ray.direction);
        let [x, y, z] = [d[0].magnitude(), d[1].magnitude(), d[2].magnitude()];
        let (axis, o, d) = if z > x && z > y {
            (2, o, d)
        } else if y > x {
            (1, [o[2], o[0], o[1]], [d[2], d[0], d[1]])
        } else {
            (0, [o[1], o[2], o[0]], [d[1], d[2], d[0]])
        };
        let norm = |v: [T; 3]| v[0].magnitude() + v[1].magnitude() + v[2].magnitude();
        let moderate = d[2].magnitude() >= T::of(T::LEAST_LENGTH)
            && norm(o) + norm(d) <= T::of(T::LARGEST / 64.0);
        let slope = [d[0] / d[2], d[1] / d[2]];
        let [a, b] = [slope[0].magnitude(), slope[1].magnitude()];
        moderate.then_some(Self {
            axis,
            slope,
            start: [o[0] - slope[0] * o[2], o[1] - slope[1] * o[2]],
            origin_error: norm(o) * T::of(PLACE_BOUND * T::ROUNDOFF),
            reach: T::of(0.5 + SIZE_BOUND * T::ROUNDOFF) + T::of(0.5) * if a > b { a } else { b },
            pause: 0,
        })
    }

    /// A bit for each packet that the ray's line may hit.
    #[inline(always)]
    fn run<I: Isa, const N: usize>(&mut self, block: &[Packet<T, N>]) -> u32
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
        &mut self,
        block: &[Packet<T, N>],
        axes: [usize; 3],
    ) -> u32 {
        // A byte for each packet, with a bit for each lane that is ruled out.
        let all = u8::MAX >> (8 - N);
        let mut out = [all; BLOCK];
        if self.pause > 0 {
            self.pause -= 1;
            for (out, packet) in out.iter_mut().zip(block) {
                *out = self.outside::<V, N>(packet, axes) as u8;
            }
            return differing(out, all);
        }
        for (out, packet) in out.iter_mut().zip(block) {
            let ahead = std::ptr::from_ref(packet).wrapping_add(AHEAD).cast::<u8>();
            for line in 0..size_of::<[[T; N]; 4]>() / 64 {
                prefetch(ahead.wrapping_add(64 * line));
            }
            *out = self.far::<V, N>(packet, axes) as u8;
        }
        let near = differing(out, all);
        if near.count_ones() > CROWDED {
            self.pause = PAUSE;
        }
        let mut kept = 0;
        for index in set_lanes(near) {
            kept |= u32::from(self.outside::<V, N>(&block[index], axes) < all.into()) << index;
        }
        kept
    }

    /// The sheared way from each lane's first corner to the ray, and the error that comes from its place.
    #[inline(always)]
    fn corner<V: Lanes<T, N>, const N: usize>(
        &self,
        packet: &Packet<T, N>,
        [x, y, z]: [usize; 3],
    ) -> ([V; 2], V) {
        let depth = V::load(&packet.v0[z]);
        let (x, y) = (V::load(&packet.v0[x]), V::load(&packet.v0[y]));
        let x = V::splat(self.slope[0]).mul_add(depth, V::splat(self.start[0]) - x);
        let y = V::splat(self.slope[1]).mul_add(depth, V::splat(self.start[1]) - y);
        let place_bound = V::splat(T::of(PLACE_BOUND * T::ROUNDOFF));
        let error = (depth.abs()).mul_add(place_bound, V::splat(self.origin_error));
        ([x, y], error)
    }

    #[inline(always)]
    fn far<V: Lanes<T, N>, const N: usize>(&self, packet: &Packet<T, N>, axes: [usize; 3]) -> u32 {
        let ([x, y], error) = self.corner::<V, N>(packet, axes);
        let reach = V::load(&packet.span).mul_add(V::splat(self.reach), error);
        reach.lt(x.abs().max(y.abs())).bits()
    }

    #[inline(always)]
    fn outside<V: Lanes<T, N>, const N: usize>(
        &self,
        packet: &Packet<T, N>,
        [x, y, z]: [usize; 3],
    ) -> u32 {
        let ([sx, sy], error) = self.corner::<V, N>(packet, [x, y, z]);
        let (slope_x, slope_y) = (V::splat(self.slope[0]), V::splat(self.slope[1]));
        let ([first, second], size) = (&packet.edges, packet.size::<V>());
        let ax = slope_x.neg_mul_add(V::load(&first[z]), V::load(&first[x]));
        let ay = slope_y.neg_mul_add(V::load(&first[z]), V::load(&first[y]));
        let bx = slope_x.neg_mul_add(V::load(&second[z]), V::load(&second[x]));
        let by = slope_y.neg_mul_add(V::load(&second[z]), V::load(&second[y]));

        let facing = ax.mul_sub(by, ay * bx);
        let sign = facing & V::splat(T::of(-0.0));
        let u = by.mul_sub(sx, bx * sy) ^ sign;
        let v = sy.mul_sub(ax, sx * ay) ^ sign;
        let least = u.min(v).min((facing ^ sign).mul_sub(size, u) - v);
        let below = size.mul_sub(V::splat(T::of(-SIZE_BOUND * T::ROUNDOFF)), error);
        least.lt(below).bits()
    }
}
