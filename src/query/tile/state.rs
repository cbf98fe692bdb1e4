//! What each ray of a tile has found.

use super::lanes::RayLanes;
use crate::Each;
use crate::query::batch::Batch;
use crate::ray::{Entry, SpaceRay, TMap};
use crate::real::min;
use crate::search::{Address, Candidate, Query, Search};
use crate::simd::{Lanes, QuadOps, Wide, Words, prefetch};

/// A group's ranges, options and nearest hits.
#[derive(Clone, Copy)]
pub(super) struct State<V, const N: usize> {
    pub(super) t_min: V,
    pub(super) t_max: V,
    /// The flags, and two ids to skip, which are `NO_ID` where a ray skips none.
    pub(super) options: [Words<V, N>; 3],
    pub(super) nearest: Nearest<V, N>,
}

/// A candidate in each lane.
#[derive(Clone, Copy)]
pub(super) struct Nearest<V, const N: usize> {
    /// The current `t_max`: no earlier than the nearest hit, however that was found.
    pub(super) latest: V,
    /// No later than that hit.
    pub(super) earliest: V,
    pub(super) leaf: Words<V, N>,
    /// The lane in the leaf, [`NOT_CLEAR`] and the contact from bit 4 up, under a sign bit that is set at
    /// the front.
    pub(super) details: Words<V, N>,
    /// As in an [`Address`].
    pub(super) instance: Words<V, N>,
    /// These two hold only for hits that aren't in [`Tile::found_alone`].
    pub(super) id: Words<V, N>,
    pub(super) corners: [[V; 3]; 3],
}

const NOT_CLEAR: u32 = 8;

impl<V: QuadOps<N>, const N: usize> State<V, N> {
    #[inline(always)]
    pub(super) fn new([t_min, t_max]: [V; 2], options: [Words<V, N>; 3]) -> Self {
        let none = Words::splat(0);
        let nearest = Nearest {
            latest: t_max,
            earliest: V::splat(f32::INFINITY),
            leaf: none,
            details: none,
            instance: none,
            id: none,
            corners: [[V::splat(0.0); 3]; 3],
        };
        Self {
            t_min,
            t_max,
            options,
            nearest,
        }
    }
}

impl<V: QuadOps<N>, const N: usize> Nearest<V, N> {
    #[inline(always)]
    pub(super) fn address(&self, lane: usize) -> Address {
        let leaf = Address::of_leaf(self.leaf.lane(lane) as usize, self.instance.lane(lane));
        leaf.at(self.details.lane(lane) as usize % 8)
    }

    /// The hit in a lane, whose true `t` lies between these ends.
    #[inline(always)]
    pub(super) fn candidate(&self, lane: usize, ends: [f64; 2]) -> Candidate {
        let details = self.details.lane(lane);
        let candidate = Candidate::clear(self.address(lane), ends, details >> 31 != 0);
        match details & NOT_CLEAR {
            0 => candidate,
            _ => candidate.touching((details >> 4) as u8 % 8),
        }
    }

    /// Takes some lanes from `new`.
    #[inline(always)]
    pub(super) fn take(&mut self, lanes: u32, new: &Self) {
        let mask = V::mask(lanes);
        self.latest = self.latest.with_at_once(mask, new.latest);
        self.earliest = self.earliest.with_at_once(mask, new.earliest);
        self.leaf = self.leaf.with(mask, new.leaf);
        self.details = self.details.with(mask, new.details);
        self.instance = self.instance.with(mask, new.instance);
        self.id = self.id.with(mask, new.id);
        for k in 0..9 {
            let old = &mut self.corners[k / 3][k % 3];
            *old = old.with(mask, new.corners[k / 3][k % 3]);
        }
    }
}

/// A tile under way. Each mask has a bit for each ray.
pub(super) struct Tile<'t, 'a, I: Wide<N>, const N: usize> {
    pub(super) isa: I,
    pub(super) batch: &'t mut Batch<'a>,
    /// In the target's space.
    pub(super) rays: &'t [RayLanes<I::F32>],
    pub(super) states: &'t mut [State<I::F32, N>],
    /// Those that have a hit.
    pub(super) found: u64,
    /// Those whose hit was found outside the lanes.
    pub(super) found_alone: u64,
    /// Those that aren't plain, whose `t` is not the true one.
    pub(super) converted: u64,
    /// Those that no rounded ray says anything about.
    pub(super) brute_forced: u64,
    /// Whether any culls or skips.
    pub(super) has_options: bool,
    /// How much cheaper it has been than a stream, in lanes of box tests.
    pub(super) gain: i64,
    /// The next line of later tiles' rays to ask for. A large batch comes from memory, and asking for
    /// a whole tile at once would stall the CPU as reading it does.
    pub(super) upcoming: *const u8,
}

impl<I: Wide<N>, const N: usize> Tile<'_, '_, I, N> {
    #[inline(always)]
    pub(super) fn fetch_ahead(&mut self, lines: usize) {
        (0..lines).for_each(|line| prefetch(self.upcoming.wrapping_add(64 * line)));
        self.upcoming = self.upcoming.wrapping_add(64 * lines);
    }

    /// A group's current `t_max`.
    #[inline(always)]
    pub(super) fn t_max(&self, group: usize) -> I::F32 {
        self.states[group].nearest.latest
    }

    /// One ray's search as it stands, and the ray in the target's space.
    #[inline(always)]
    fn search(&self, ray: usize) -> Option<(Search, SpaceRay)> {
        let (index, space) = (self.batch.next + ray, self.batch.target.space());
        let mut search = Search::new(self.batch.rays.decode(index)?, index);
        let entered = match self.converted >> ray & 1 {
            0 => space.scaled(self.isa, &search.ray),
            _ => match self.batch.enter(index, &search.ray) {
                Entry::Rounded(entered) => entered,
                _ => return None,
            },
        };
        if self.found >> ray & 1 != 0 {
            let state = &self.states[ray / N].nearest;
            let [earliest, latest] =
                [&state.earliest, &state.latest].each(|t| f64::from(t.as_array()[ray % N]));
            // `latest` may be the rounded end of the range.
            let ends = [earliest, TMap::default().after(latest)].each(|t| entered.map.true_t(t));
            search.best = state.candidate(ray % N, ends);
        }
        Some((search, entered))
    }

    /// Lets one ray go on outside the lanes, and takes back what it finds. `job` gets its current
    /// `t_max`, and says whether a search for any hit has ended.
    #[inline(always)]
    pub(super) fn alone(
        &mut self,
        ray: usize,
        job: impl FnOnce(&mut Search, &SpaceRay, &mut Query<'_>, f32) -> bool,
    ) {
        let Some((mut search, entered)) = self.search(ray) else {
            return;
        };
        let state = &mut self.states[ray / N].nearest;
        let before = search.nearest().map(Candidate::address);
        let t_max = state.latest.as_array()[ray % N];
        let ended = job(&mut search, &entered, &mut self.batch.query, t_max);
        self.found |= u64::from(ended) << ray;
        let is_new = |best: &&Candidate| Some(best.address()) != before;
        let Some(best) = search.nearest().filter(is_new) else {
            return;
        };
        (self.found, self.found_alone) = (self.found | 1 << ray, self.found_alone | 1 << ray);
        let (mask, address) = (I::F32::mask(1 << (ray % N)), best.address());
        let details =
            u32::from(address.lane) | u32::from(best.contact) << 4 | u32::from(best.front) << 31;
        let details = details | if best.is_clear { 0 } else { NOT_CLEAR };
        let latest = min(entered.map.after(best.latest) as f32, t_max);
        let earliest = entered.map.before(best.earliest) as f32;
        state.latest = mask.select(Lanes::splat(latest), state.latest);
        state.earliest = mask.select(Lanes::splat(earliest), state.earliest);
        state.leaf = state.leaf.with(mask, Words::splat(address.leaf as u32));
        state.details = state.details.with(mask, Words::splat(details));
        state.instance = state.instance.with(mask, Words::splat(address.instance));
    }
}
