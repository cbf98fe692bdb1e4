//! The nearest hit in one packet or a few, which a host's own tree asks for at every leaf.
//!
//! Here the cost of the call counts. So this code calls nothing but in its last step, which lets it
//! save no registers, and it hands all but misses and sure hits to the general path.

use std::mem::MaybeUninit;

use super::filter::{Filtered, LineLanes, TriangleLanes};
use super::layout::{FilterRows, Packet, Width};
use super::sweep::MIN_CULLED;
use crate::array::fill;
use crate::ray::{HIT_FRONT, KNOWN_FLAGS, TO_POINT, culls};
use crate::simd::{self, Choice, Isa, Lanes, LanesOf, Portable, read_alone, set_lanes};
use crate::{Hit, Ray, Real};

/// Writes the hit, or leaves the whole job to `general`.
#[inline(always)]
pub(crate) fn nearest_in_one<T: Width<N>, const N: usize>(
    packet: &Packet<T, N>,
    ray: &Ray<T>,
    slot: &mut MaybeUninit<Hit<T>>,
    general: impl FnOnce(&Packet<T, N>, &Ray<T>, &mut MaybeUninit<Hit<T>>) -> bool,
) -> bool {
    macro_rules! run {
        ($isa:expr) => {
            entered!($isa, [packet, ray, slot] => in_one($isa, packet, ray, slot)
                .unwrap_or_else(|| general(packet, ray, slot)))
        };
    }
    match simd::choice() {
        Choice::Avx512(isa) => run!(isa),
        Choice::Avx2(isa) => run!(isa),
        Choice::Portable => run!(Portable),
        Choice::NotYet => general(packet, ray, slot),
    }
}

/// `None` leaves the job to the general path.
#[inline(always)]
fn in_one<I: Isa, T: Width<N>, const N: usize>(
    _: I,
    Packet { rows, .. }: &Packet<T, N>,
    ray: &Ray<T>,
    slot: &mut MaybeUninit<Hit<T>>,
) -> Option<bool> {
    let (origin, direction) = (ray.flags & TO_POINT == 0).then(|| ray.read_line())?;
    let lanes = LineLanes::<T::Lanes<I>>::new(origin, direction);
    let triangles = TriangleLanes::of(rows);
    let weights = lanes.weigh(&triangles);
    if weights.met == 0 {
        return Some(false);
    }
    let range = [read_alone(&ray.t_min), ray.t_max, ray.t_max];
    let hits = lanes.filter(&triangles, &weights, range);
    // In this order a sure hit doesn't wait for the work that rules lanes out of range.
    if weights.met != hits.sure || !weights.met.is_power_of_two() {
        return (hits.open == 0).then_some(false);
    }
    let lane = weights.met.trailing_zeros() as usize % N;
    Some(write(hit_in(rows, &hits, lane, ray), slot))
}

/// As [`in_one`], for up to four packets and a ray without `TO_POINT`.
#[inline(always)]
pub(super) fn nearest_in_few<I: Isa, T: Width<N>, const N: usize>(
    _: I,
    packets: &[Packet<T, N>],
    ray: &Ray<T>,
    slot: &mut MaybeUninit<Hit<T>>,
) -> Option<bool> {
    let (origin, direction) = ray.read_line();
    let (lanes, mut met) = (LineLanes::<T::Lanes<I>>::new(origin, direction), 0_u32);
    // Whether the line meets a packet can't be predicted, so that is first found for all.
    let room = &mut [MaybeUninit::uninit(); MIN_CULLED - 1];
    let weigh = inlined!(|index: usize| {
        let weights = lanes.weigh(&TriangleLanes::of(&packets[index].rows));
        met |= weights.met << (N * index);
        weights
    });
    let weights = fill(room, packets.len(), weigh);
    let filtered = inlined!(|triangle: usize| {
        let (rows, weights) = (&packets[triangle / N].rows, &weights[triangle / N]);
        let range = [read_alone(&ray.t_min), ray.t_max, ray.t_max];
        (rows, lanes.filter(&TriangleLanes::of(rows), weights, range))
    });
    if met == 0 {
        return Some(false);
    } else if met.is_power_of_two() {
        let triangle = met.trailing_zeros() as usize;
        let (rows, hits) = filtered(triangle);
        if hits.sure >> (triangle % N) & 1 == 0 {
            return (hits.open == 0).then_some(false);
        }
        return Some(write(hit_in(rows, &hits, triangle % N, ray), slot));
    }
    let (mut best, mut ends) = (None, [T::of(f64::INFINITY); 2]);
    for triangle in set_lanes(met) {
        let ((rows, hits), lane) = (filtered(triangle), triangle % N);
        let own = [hits.earliest.to_array()[lane], hits.latest.to_array()[lane]];
        if hits.open >> lane & 1 == 0 {
            continue;
        }
        (hits.sure >> lane & 1 != 0).then_some(())?;
        if let Some(hit) = hit_in(rows, &hits, lane, ray).filter(|_| own[0] <= ends[1]) {
            (own[1] < ends[0]).then_some(())?;
            (best, ends) = (Some(hit), own);
        }
    }
    Some(write(best, slot))
}

#[inline(always)]
fn write<T: Real>(hit: Option<Hit<T>>, slot: &mut MaybeUninit<Hit<T>>) -> bool {
    hit.map(|hit| slot.write(hit.normalised())).is_some()
}

/// A sure hit, unless the ray's options rule it out. Its normal is of any length.
#[inline(always)]
fn hit_in<T: Real, const N: usize>(
    rows: &FilterRows<T, N>,
    hits: &Filtered<impl LanesOf<T, N>>,
    lane: usize,
    ray: &Ray<T>,
) -> Option<Hit<T>> {
    let (id, front) = (rows.id(lane), hits.facing.signs() >> lane & 1 != 0);
    if ray.flags | ray.skip_count != 0 {
        let skipped = ray.skip_ids.get(..ray.skip_count as usize)?;
        (ray.flags & !KNOWN_FLAGS == 0 && !culls(ray.flags, front)).then_some(())?;
        (skipped.first() != Some(&id) && skipped.last() != Some(&id)).then_some(())?;
    }
    let [x, y, z] = &rows.normal;
    Some(Hit {
        t: hits.t.to_array()[lane],
        u: hits.u.to_array()[lane],
        v: hits.v.to_array()[lane],
        id,
        normal: [x[lane], y[lane], z[lane]],
        flags: if front { HIT_FRONT } else { 0 },
    })
}
