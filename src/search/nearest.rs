//! One ray's search for its nearest hit, or for any.

use super::candidate::{Address, Candidate, Store};
use super::judge::{ending_on, judge};
use super::order::precedes;
use crate::exact::{Crossing, Estimates, Quad};
use crate::ray::{CULL_BACK, CULL_FRONT, TMap, TrueRay, culls};
use crate::real::min;
use crate::simd::set_lanes;
use crate::{Each, Real};

/// Has the last word on each candidate. Filters and lists are made of this: to list all hits, search
/// for any, and let it note each and refuse it.
pub(crate) type Accept<'a> = Option<&'a mut dyn FnMut(&Search, &Candidate) -> bool>;

/// What all the rays of a call share.
pub(crate) struct Query<'a> {
    pub(crate) store: &'a dyn Store,
    pub(crate) accept: Accept<'a>,
    /// Whether any hit ends a ray's search. Otherwise it seeks the nearest.
    pub(crate) any: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Search {
    pub(crate) ray: TrueRay,
    /// Kept only in a search for the nearest hit.
    pub(crate) best: Candidate,
    /// The ray's place in a batch.
    pub(crate) index: usize,
}

/// What a test in floats knows of the `N` triangles of a leaf or a packet.
#[derive(Clone, Copy)]
pub(crate) struct Verdicts<T, const N: usize> {
    pub(crate) address: Address,
    /// A bit for each lane that may be a hit that matters, and that the ray doesn't skip.
    pub(crate) open: u32,
    /// A bit for each lane that is a hit. The rest of this holds only for those.
    pub(crate) sure: u32,
    pub(crate) fronts: u32,
    /// The true `t` lies between these, once they have been mapped.
    pub(crate) earliest: [T; N],
    pub(crate) latest: [T; N],
    pub(crate) map: TMap,
}

impl<T: Real, const N: usize> Verdicts<T, N> {
    /// The hit in a sure lane.
    #[inline(always)]
    fn hit(&self, lane: usize) -> Candidate {
        let ends = [self.earliest[lane % N], self.latest[lane % N]];
        let ends = ends.each(|t| self.map.true_t(t.into_f64()));
        Candidate::clear(self.address.at(lane), ends, self.fronts >> lane & 1 != 0)
    }
}

impl Search {
    pub(crate) fn new(ray: TrueRay, index: usize) -> Self {
        Self {
            ray,
            best: Candidate::NONE,
            index,
        }
    }

    pub(crate) fn nearest(&self) -> Option<&Candidate> {
        (self.best.contact != 0).then_some(&self.best)
    }

    /// Lowers a rounded ray's `t_max` to just past the nearest hit.
    #[inline(always)]
    pub(crate) fn lower<T: Real>(&self, t_max: &mut T, map: TMap) {
        *t_max = min(T::of(map.after(self.best.latest)), *t_max);
    }

    /// Takes in the sure hits, has the other open lanes decided, and lowers `t_max` to what is found.
    /// Says whether that has ended a search for `any` hit, which is the query's, as a constant.
    #[inline(always)]
    pub(crate) fn consider<T: Real, const N: usize>(
        &mut self,
        query: &mut Query<'_>,
        verdicts: &Verdicts<T, N>,
        t_max: &mut T,
        any: bool,
    ) -> bool {
        debug_assert_eq!(any, query.any);
        let (mut open, flags) = (verdicts.open, self.ray.flags);
        if flags & (CULL_BACK | CULL_FRONT) != 0 {
            let culled = |front: bool| u32::from(culls(flags, front)).wrapping_neg();
            open &= !(verdicts.sure
                & (verdicts.fronts & culled(true) | !verdicts.fronts & culled(false)));
        }
        if query.accept.is_none() {
            if any && open & verdicts.sure != 0 {
                return true;
            }
            for lane in set_lanes(if any { 0 } else { open & verdicts.sure }) {
                let hit = verdicts.hit(lane);
                if hit.is_surely_before(&self.best) {
                    (self.best, *t_max) = (hit, min(verdicts.latest[lane % N], *t_max));
                } else if !self.best.is_surely_before(&hit) {
                    continue;
                }
                open ^= 1 << lane;
            }
        }
        if open == 0 {
            return false;
        }
        let ended = self.consider_closely(query, &Verdicts { open, ..*verdicts });
        if !any {
            self.lower(t_max, verdicts.map);
        }
        ended
    }

    /// The part of [`Self::consider`] that makes calls. It is cold, even with a filter, so that a
    /// traversal saves its registers only here.
    #[cold]
    #[inline(never)]
    fn consider_closely<T: Real, const N: usize>(
        &mut self,
        query: &mut Query<'_>,
        verdicts: &Verdicts<T, N>,
    ) -> bool {
        let (leaf, undecided) = (verdicts.address, verdicts.open & !verdicts.sure);
        let mut hits = set_lanes(verdicts.open & verdicts.sure).map(|lane| verdicts.hit(lane));
        // A filter sees a leaf's candidates nearest first.
        if query.accept.is_some() && !verdicts.open.is_power_of_two() {
            return self.offer_in_order(query, hits, leaf, undecided);
        }
        hits.any(inlined!(|hit| self.offer(query, hit) && query.any))
            || (undecided != 0 && self.decide(query, leaf, undecided))
    }

    /// Says whether it takes a hit: as the nearest so far, or as the end of a search for any hit.
    #[inline(always)]
    fn offer(&mut self, query: &mut Query<'_>, hit: Candidate) -> bool {
        (query.any || precedes(&self.ray, query.store, &hit, &self.best)) && self.take(query, hit)
    }

    #[inline(always)]
    fn take(&mut self, query: &mut Query<'_>, candidate: Candidate) -> bool {
        // The copy for the call lets the candidate stay in registers.
        if let Some(accept) = &mut query.accept
            && !accept(self, &{ candidate })
        {
            return false;
        }
        if !query.any {
            self.best = candidate;
        }
        true
    }

    /// Judges the `undecided` lanes, and offers their hits and the `sure` ones, nearest first, until one is taken.
    #[inline(never)]
    fn offer_in_order(
        &mut self,
        query: &mut Query<'_>,
        sure: impl Iterator<Item = Candidate>,
        leaf: Address,
        undecided: u32,
    ) -> bool {
        let (store, mut hits, mut count) = (query.store, [Candidate::NONE; 8], 0);
        let mut insert = |search: &Self, hit: &Candidate| {
            let mut place = count;
            while place > 0 && precedes(&search.ray, store, hit, &hits[place - 1]) {
                (hits[place], place) = (hits[place - 1], place - 1);
            }
            (hits[place], count) = (*hit, count + 1);
            false
        };
        sure.for_each(|hit| _ = insert(self, &hit));
        if undecided != 0 {
            let (accept, any): (Accept<'_>, _) = (Some(&mut insert), query.any);
            self.decide(&mut Query { store, accept, any }, leaf, undecided);
        }
        hits[..count].iter().any(|&hit| self.offer(query, hit)) && query.any
    }

    /// Judges exactly the triangles in some lanes of a leaf, and offers those that are hit. Says
    /// whether that has ended a search for any hit.
    #[inline(never)]
    pub(crate) fn decide(&mut self, query: &mut Query<'_>, leaf: Address, lanes: u32) -> bool {
        let (store, ray) = (query.store, self.ray);
        for first in set_lanes(u32::from(lanes & 0x0f != 0) | u32::from(lanes & 0xf0 != 0) << 4) {
            let quad = store.quad(leaf.at(first));
            let (mut waiting, mut ties) = (lanes >> first & 15 & !ending_on(&ray, &quad), 0);
            // Where the nearest hit is on a vertex or an edge, the triangles around it tie with it.
            let tie_with = inlined!(|best: &Candidate, its_quad: &Quad<'_>, waiting: &mut u32| {
                let lane = best.lane();
                let ties = quad.holding_in_plane(*waiting, its_quad, lane, best.contact);
                let label = its_quad.label(lane);
                let [a, b, c, d] = [0, 1, 2, 3].each(|lane| u32::from(quad.label(lane) < label));
                *waiting &= a | b << 1 | c << 2 | d << 3 | !ties;
                ties
            });
            if (1..Candidate::INTERIOR).contains(&self.best.contact) {
                ties = tie_with(&self.best, &store.quad(self.best.address()), &mut waiting);
            }
            if waiting == 0 {
                continue;
            }
            let Some(line) = &ray.line() else {
                return false;
            };
            count!(Undecided);
            let estimates = &Estimates::new(line, &quad);
            waiting &= !estimates.missed;
            while waiting != 0 {
                let lane = lowest_id(&quad, waiting);
                waiting &= !(1 << lane);
                let crossing = Crossing {
                    line,
                    quad: &quad,
                    estimates,
                    lane,
                };
                let Some(candidate) = judge(&ray, &crossing, leaf.at(first + lane)) else {
                    continue;
                };
                let is_taken = match ties >> lane & 1 {
                    0 => self.offer(query, candidate),
                    _ => self.take(query, candidate),
                };
                if is_taken && query.any {
                    return true;
                } else if is_taken && waiting != 0 {
                    ties = tie_with(&candidate, &quad, &mut waiting);
                }
            }
        }
        false
    }
}

/// The one of some lanes that would win a tie.
fn lowest_id(quad: &Quad<'_>, lanes: u32) -> usize {
    let key = |lane: usize| {
        let absent = u64::from(lanes >> lane & 1).wrapping_sub(1);
        u64::from(quad.ids[lane]) << 2 | lane as u64 | absent
    };
    key(0).min(key(1)).min(key(2).min(key(3))) as usize % 4
}
