//! From what a tile has found to the batch's answers.

use std::mem::MaybeUninit;

use super::report::{Report, report_doubles};
use super::state::Tile;
use crate::bvh::{TILE, lanes_of};
use crate::query::batch::{Answers, Rays, Slots};
use crate::query::target::Target;
use crate::ray::Record;
use crate::search::Search;
use crate::simd::{QuadOps, Wide, align_frame, set_bits};

/// Bounds on `t` for a candidate that is only to be measured.
const ANYWHERE: [f64; 2] = [f64::NEG_INFINITY, f64::INFINITY];

impl<I: Wide<N>, const N: usize> Tile<'_, '_, I, N> {
    /// Writes the answers of the tile's `count` rays.
    #[inline(never)]
    pub(super) fn answer(&mut self, count: usize) {
        let (isa, this) = (self.isa, &mut *self);
        let rest = entered!(isa, this.answer_in_lanes(count));
        self.batch.hit_count += (self.found & !rest).count_ones() as usize;
        let first = self.batch.next;
        for ray in set_bits(rest) {
            if let Some(true_ray) = self.batch.rays.decode(first + ray) {
                let search = &mut Search::new(true_ray, first + ray);
                search.best = self.states[ray / N].nearest.candidate(ray % N, ANYWHERE);
                self.batch.answer_hit(search);
            }
        }
        set_bits(self.brute_forced).for_each(|ray| self.batch.trace_alone(first + ray));
    }

    /// Returns the rays whose hits it can't measure.
    #[inline(always)]
    fn answer_in_lanes(&mut self, count: usize) -> u64 {
        align_frame();
        let first = self.batch.next;
        while self.upcoming < self.batch.rays.address(first + 3 * count) {
            self.fetch_ahead(4);
        }
        if let Answers::Occluded(slots) = &mut self.batch.answers {
            for (ray, slot) in slots[first..][..count].iter_mut().enumerate() {
                slot.write(self.found >> ray & 1 != 0);
            }
            return 0;
        }
        let mut rest = self.found;
        for (group, state) in self.states.iter().enumerate() {
            let lanes = lanes_of::<N>(self.found & !self.found_alone, group);
            let places = first + group * N..first + count;
            let hits = if let Answers::DoubleHits(slots) = &mut self.batch.answers {
                slots.prefetch(places.start + 2 * TILE, N);
                (places.clone().take(N)).for_each(|place| slots.put(place, None));
                let put = inlined!(|lane, hit| slots.put(places.start + lane, Some(hit)));
                match (self.batch.target, self.batch.rays, lanes) {
                    (Target::Mesh(mesh), Rays::Doubles(rays), 1..) => {
                        let rays = &rays[places.start..];
                        report_doubles::<I, N>((mesh, rays), &state.nearest, lanes, put)
                    }
                    _ => 0,
                }
            } else {
                let report = self.report(group, &state.nearest, lanes);
                match &mut self.batch.answers {
                    Answers::Hits(slots) => write(&report, slots, places),
                    Answers::SceneHits(slots) => write(&report, slots, places),
                    Answers::LocalHits(slots) => write(&report, slots, places),
                    _ => {}
                }
                report.hits
            };
            rest &= !(u64::from(hits) << (group * N));
        }
        rest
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
