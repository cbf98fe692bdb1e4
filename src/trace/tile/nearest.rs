//! What each ray of a tile has found, and how that becomes the batch's answers.

use std::mem::MaybeUninit;

use super::Searches;
use crate::array::Each;
use crate::bvh::trace::{Column, TILE, groups, lanes_of};
use crate::ray::{Candidate, Grade, HIT_FRONT, Location, Record, Search};
use crate::real::{Float, max, min};
use crate::simd::{Lanes, QuadOps, Wide, set_bits};
use crate::trace::Target;
use crate::trace::batch::{Answers, Batch, Slots};
use crate::{Hit, NO_ID};

/// Each ray's nearest hit so far, if the filter was sure of it. Integers are held as bits.
pub(super) struct Nearest {
    /// The current `t_max`: no earlier than the nearest hit, however that was found.
    pub(super) latest: Column,
    /// No later than it.
    pub(super) earliest: Column,
    pub(super) t: Column,
    pub(super) u: Column,
    pub(super) v: Column,
    pub(super) id: Column,
    pub(super) normal: [Column; 3],
    pub(super) packet: Column,
    /// The lane in the packet, under a sign bit that is set at the front.
    pub(super) lane: Column,
    /// The top-level leaf, and the instance's index.
    pub(super) instance: [Column; 2],
}

impl Nearest {
    #[inline(always)]
    pub(super) fn clear<V: Lanes<f32, N>, const N: usize>(&mut self, group: usize, t_max: V) {
        self.latest.set(group, t_max);
        self.earliest.set(group, V::splat(f32::INFINITY));
    }

    fn candidate<T: Target>(&self, ray: usize) -> Candidate {
        let [t, earliest, latest, u, v] = [&self.t, &self.earliest, &self.latest, &self.u, &self.v]
            .each(|column| f64::from(column.0[ray]));
        let [packet, lane, instance] =
            [&self.packet, &self.lane, &self.instance[0]].each(|column| column.0[ray].to_bits());
        Candidate {
            t,
            error: max(latest - t, t - earliest) * (1.0 + f32::ROUNDOFF),
            u,
            v,
            location: Location::new(if T::INSTANCED { instance } else { NO_ID }, packet as usize)
                .at(lane as usize % 4),
            contact: Candidate::INTERIOR,
            front: lane >> 31 != 0,
            grade: Grade::Rough,
        }
    }

    /// Writes a group's hits, with the same arithmetic as `Hit::normalised`.
    #[inline(always)]
    fn write<V: QuadOps<N>, const N: usize, H: Record<Real = f32>>(
        &self,
        group: usize,
        found: u32,
        hits: &mut [MaybeUninit<H>; N],
    ) {
        if found == 0 {
            return hits.fill(MaybeUninit::new(H::default()));
        }
        let (found, zero) = (V::mask(found), V::splat(0.0));
        let get = inlined!(|column: &Column, miss: V| found.select(column.get(group), miss));
        let (no_id, one) = (V::splat(f32::from_bits(NO_ID)), V::splat(1.0));
        let [x, y, z] = [
            get(&self.normal[0], zero),
            get(&self.normal[1], zero),
            get(&self.normal[2], zero),
        ];
        let length = found.select((x * x + y * y + z * z).sqrt(), one);
        let is_back = (get(&self.lane, zero) & V::splat(-0.0)).same_bits(zero);
        let flags = V::splat(f32::from_bits(HIT_FRONT)).and_not(is_back);
        let instances = get(&self.instance[1], no_id).to_array();
        let places = V::scatter([
            get(&self.t, V::splat(f32::INFINITY)),
            get(&self.u, zero),
            get(&self.v, zero),
            get(&self.id, no_id),
        ]);
        let normals = V::scatter([x / length, y / length, z / length, flags]);
        // Without the barrier, the compiler undoes the transposes and moves each number by itself.
        let (places, normals) = std::hint::black_box((&places, &normals));
        for (lane, slot) in hits.iter_mut().enumerate() {
            let hit = slot
                .write(H::new(Hit::default(), instances[lane].to_bits()))
                .hit();
            // SAFETY: a hit is these eight numbers in this order, and any bits make one.
            let quads = unsafe { &mut *std::ptr::from_mut(hit).cast::<[[f32; 4]; 2]>() };
            quads[0] = places.of_lane(lane);
            quads[1] = normals.of_lane(lane);
        }
    }
}

impl Searches {
    #[inline(always)]
    pub(super) fn clear(&mut self, first: usize) {
        (self.first, self.culling, self.skipping) = (first, [0; 2], 0);
        (self.converted, self.apart, self.found, self.doubts) = (0, 0, 0, 0);
    }

    /// One ray's search as it stands, to go on with outside the lanes.
    #[inline(always)]
    pub(super) fn search<'a, T: Target, const ANY: bool>(
        &self,
        batch: &Batch<'a, '_, '_, T>,
        ray: usize,
    ) -> Search<'a> {
        let mut search = batch.search(self.first + ray);
        if self.converted >> ray & 1 != 0 {
            // SAFETY: a clock is written as its bit is set.
            search.context.clock = unsafe { self.clocks[ray].assume_init() };
        }
        if !ANY && self.apart >> ray & 1 != 0 {
            // SAFETY: a candidate is written as its bit is set.
            search.best = unsafe { self.candidates[ray].assume_init() };
        } else if !ANY && self.found >> ray & 1 != 0 {
            search.best = self.nearest.candidate::<T>(ray);
        }
        search
    }

    /// Takes a search back. `ended` says that one for any hit has found one.
    #[inline(always)]
    pub(super) fn keep(&mut self, ray: usize, search: &Search<'_>, ended: bool) {
        self.found |= u64::from(ended) << ray;
        if let Some(best) = search.nearest() {
            (self.found, self.apart) = (self.found | 1 << ray, self.apart | 1 << ray);
            self.candidates[ray].write(*best);
            let (
                Nearest {
                    latest, earliest, ..
                },
                soonest,
            ) = (&mut self.nearest, best.t - best.error);
            latest.0[ray] = min(search.t_max() as f32, latest.0[ray]);
            let below = soonest - soonest.abs() * (2.0 * f32::ROUNDOFF) - f32::UNDERFLOW;
            earliest.0[ray] = min(below, f32::LARGEST) as f32;
        }
    }

    /// Writes the answers of the tile's `count` rays.
    #[inline(always)]
    pub(super) fn answer<I: Wide<N>, const N: usize, T: Target, const ANY: bool>(
        &self,
        batch: &mut Batch<'_, '_, '_, T>,
        count: usize,
    ) {
        let all = u64::MAX >> (64 - count);
        let rest = match &mut batch.answers {
            Answers::Occluded(slots) if ANY => {
                for (ray, slot) in slots[self.first..][..count].iter_mut().enumerate() {
                    slot.write(self.found >> ray & 1 != 0);
                }
                0
            }
            Answers::Hits(slots) if !ANY && !T::INSTANCED => {
                self.write::<I::F32, N, _>(slots, count)
            }
            Answers::SceneHits(slots) if !ANY && T::INSTANCED => {
                self.write::<I::F32, N, _>(slots, count)
            }
            _ => all,
        };
        batch.hit_count += (self.found & !rest).count_ones() as usize;
        for ray in set_bits(rest).filter(|_| !ANY) {
            batch.answer::<ANY>(&self.search::<T, ANY>(batch, ray), false);
        }
    }

    /// Writes hits straight from the lanes, and returns the rays for which that won't do.
    #[inline(always)]
    fn write<V: QuadOps<N>, const N: usize, H: Record<Real = f32>>(
        &self,
        slots: &mut Slots<'_, H>,
        count: usize,
    ) -> u64 {
        let rest = self.found & (self.apart | self.converted);
        for group in groups::<N>(u64::MAX >> (64 - count)) {
            let (found, place) = (lanes_of::<N>(self.found & !rest, group), self.first + group);
            slots.prefetch(place + 2 * TILE, N);
            let mut spare = [MaybeUninit::uninit(); N];
            let direct = match slots {
                Slots::Plain(slots) => slots[place..self.first + count].first_chunk_mut(),
                Slots::Optional(_) => None,
            };
            let is_direct = direct.is_some();
            self.nearest
                .write::<V, N, H>(group, found, direct.unwrap_or(&mut spare));
            for (lane, hit) in
                spare
                    .iter()
                    .enumerate()
                    .take(if is_direct { 0 } else { count - group })
            {
                // SAFETY: `write` has filled them all.
                slots.put(
                    place + lane,
                    (found >> lane & 1 != 0).then(|| unsafe { hit.assume_init() }),
                );
            }
        }
        rest
    }
}
