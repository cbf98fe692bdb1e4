//! From what a tile has found to the batch's answers.

use std::mem::MaybeUninit;

use super::report::{Report, report_doubles};
use super::state::Tile;
use crate::bvh::traverse::{TILE, lanes_of};
use crate::query::batch::{Answers, Rays, Slots};
use crate::query::target::Target;
use crate::query::walk::trace_converted;
use crate::ray::Record;
use crate::search::Search;
use crate::simd::{QuadOps, Wide, align_frame, set_bits};

/// Bounds on `t` for a candidate that is only to be measured.
const ANYWHERE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

impl<I: Wide<N>, const N: usize> Tile<'_, '_, '_, I, N> {
    /// Writes the answers of the tile's `count` rays.
    #[inline(always)]
    pub(super) fn answer<const ANY: bool>(&mut self, count: usize) {
        align_frame();
        let (isa, first) = (self.isa, self.batch.next);
        while self.upcoming
            < self
                .batch
                .rays
                .address(first + 3 * TILE)
                .min(self.batch.rays.address(first + 3 * count))
        {
            self.fetch_ahead(4);
        }
        let mut rest = if ANY { 0 } else { self.found };
        if let Answers::Occluded(slots) = &mut self.batch.answers {
            for (ray, slot) in slots[first..][..count].iter_mut().enumerate() {
                slot.write(self.found >> ray & 1 != 0);
            }
        } else if let Answers::DoubleHits(slots) = &mut self.batch.answers {
            slots.prefetch(first + 2 * TILE, count);
            slots.clear(first..first + count);
            if let (Target::Mesh(mesh), Rays::Doubles(rays), false) =
                (self.batch.target, self.batch.rays, ANY)
            {
                for (group, state) in self.states.iter().enumerate() {
                    let (start, lanes) = (
                        first + group * N,
                        lanes_of::<N>(self.found & !self.found_alone, group),
                    );
                    if lanes != 0 {
                        let put = inlined!(|lane, hit| slots.put(start + lane, Some(hit)));
                        let hits = report_doubles::<I, N>(
                            (mesh, &rays[start..]),
                            &state.nearest,
                            lanes,
                            put,
                        );
                        rest &= !(u64::from(hits) << (group * N));
                    }
                }
            }
        } else if !ANY {
            for (group, state) in self.states.iter().enumerate() {
                let lanes = lanes_of::<N>(self.found & !self.found_alone, group);
                let report = self.report(group, &state.nearest, lanes);
                rest &= !(u64::from(report.hits) << (group * N));
                let places = first + group * N..first + count;
                match &mut self.batch.answers {
                    Answers::Hits(slots) => write(&report, slots, places),
                    Answers::SceneHits(slots) => write(&report, slots, places),
                    Answers::LocalHits(slots) => write(&report, slots, places),
                    _ => {}
                }
            }
        }
        self.batch.hit_count += (self.found & !rest).count_ones() as usize;
        if rest | self.brute_forced != 0 {
            outlined!(isa, self.answer_alone::<ANY>(rest));
        }
    }

    #[inline(always)]
    fn answer_alone<const ANY: bool>(&mut self, unmeasured: u64) {
        let (isa, target) = (self.isa, self.batch.target);
        for ray in set_bits(unmeasured | self.brute_forced) {
            let index = self.batch.next + ray;
            let Some(true_ray) = self.batch.rays.decode(index) else {
                continue;
            };
            let (mut search, mut ended) = (Search::new(true_ray, index), false);
            if unmeasured >> ray & 1 != 0 {
                search.best = self.states[ray / N].nearest.candidate(ray % N, ANYWHERE);
            } else {
                ended = self.batch.with_query(isa, |query| {
                    trace_converted::<I, ANY>(isa, target, &mut search, query)
                });
            }
            self.batch.answer::<ANY>(isa, &search, ended);
        }
    }
}

/// Writes a group's hits and misses to the first of these places.
#[inline(always)]
fn write<V: QuadOps<N>, const N: usize, H: Record<Real = f32>>(
    report: &Report<V, N>,
    slots: &mut Slots<'_, H>,
    places: std::ops::Range<usize>,
) {
    slots.prefetch(places.start + 2 * TILE, N);
    if let Slots::Plain(slots) = slots
        && let Some(group) = slots[places.clone()].first_chunk_mut()
    {
        match report.hits {
            0 => group.fill(MaybeUninit::new(H::default())),
            _ => _ = report.write(group),
        }
        return;
    }
    let room = &mut [MaybeUninit::uninit(); N];
    for (lane, (place, &hit)) in places.zip(report.write(room)).enumerate() {
        slots.put(place, (report.hits >> lane & 1 != 0).then_some(hit));
    }
}
