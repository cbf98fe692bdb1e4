//! One ray's search for its nearest hit, or for any.

use std::cmp::Ordering;

use super::candidate::Contact;
use super::{CROSS_ONCE, Candidate, Context, ExactRay, Grade, Location, OPEN_ENDS, culls};
use crate::exact::{Crossing, Estimates, Quad};
use crate::real::Float;
use crate::work::{self, Step};

/// Has the last word on each candidate. Other queries are made of this: to list all hits, search
/// for any, and let it note each and refuse it.
pub(crate) type Accept<'a> = Option<&'a mut dyn FnMut(&Context<'_>, &Candidate) -> bool>;

#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    pub(crate) context: Context<'a>,
    /// Kept only in a search for the nearest hit.
    pub(crate) best: Candidate,
}

impl<'a> Search<'a> {
    #[inline(always)]
    pub(crate) fn new(context: Context<'a>) -> Self {
        Self {
            context,
            best: Candidate::ABSENT,
        }
    }

    #[inline(always)]
    pub(crate) fn nearest(&self) -> Option<&Candidate> {
        (self.best.grade != Grade::Absent).then_some(&self.best)
    }

    /// No hit past this `t` on the ray's clock matters. It stays a bound if rounded to a float.
    #[inline(always)]
    pub(crate) fn t_max(&self) -> f64 {
        let latest = self.best.t + self.best.error;
        latest + (latest.abs() * (2.0 * f32::ROUNDOFF) + f32::UNDERFLOW)
    }

    /// Says whether it takes a hit: as the nearest so far, or as the end of a search for `any`.
    #[inline(always)]
    pub(crate) fn offer(
        &mut self,
        candidate: Candidate,
        any: bool,
        accept: &mut Accept<'_>,
    ) -> bool {
        // Copies for the rare calls let the candidate stay in registers.
        let is_nearer = any
            || candidate.is_surely_before(&self.best)
            || self.context.precedes(&{ candidate }, &self.best);
        is_nearer && self.take(candidate, any, accept)
    }

    #[inline(always)]
    fn take(&mut self, candidate: Candidate, any: bool, accept: &mut Accept<'_>) -> bool {
        if let Some(accept) = accept
            && !accept(&self.context, &{ candidate })
        {
            return false;
        }
        if !any {
            self.best = candidate;
        }
        true
    }

    /// Judges exactly the triangles in some lanes of a packet, and offers those that are hit. Says
    /// whether that has ended a search for `any`.
    #[inline(never)]
    pub(crate) fn decide(
        &mut self,
        packet: Location,
        lanes: u32,
        any: bool,
        accept: &mut Accept<'_>,
    ) -> bool {
        let Some(ray) = self.context.ray.exact() else {
            return false;
        };
        let store = self.context.store;
        // Where the nearest hit is on a vertex or an edge, the triangles around it tie with it.
        let is_on_rim = self
            .nearest()
            .is_some_and(|best| best.contact != Candidate::INTERIOR);
        let mut contact =
            is_on_rim.then(|| Contact::new(&self.best, &store.quad(self.best.location)));
        for first in [0, 4].into_iter().filter(|first| lanes >> first & 15 != 0) {
            let (quad, mut estimates) = (store.quad(packet.at(first)), None);
            let mut waiting = lanes >> first & 15;
            while waiting != 0 {
                // The lowest id first, since that wins a tie.
                let key = |lane: usize| {
                    if waiting >> lane & 1 == 0 {
                        u64::MAX
                    } else {
                        u64::from(quad.ids[lane]) << 2 | lane as u64
                    }
                };
                let lane = key(0).min(key(1)).min(key(2).min(key(3))) as usize % 4;
                let location = packet.at(first + lane);
                waiting &= !(1 << lane);
                let tie = contact
                    .as_ref()
                    .filter(|contact| contact.is_part_of(&quad, location));
                if tie.is_some_and(|contact| contact.id <= quad.ids[lane]) {
                    continue;
                }
                let estimates = estimates.get_or_insert_with(|| {
                    work::count(Step::Undecided);
                    Estimates::new(&ray.line, &quad)
                });
                waiting &= !estimates.missed;
                if estimates.missed >> lane & 1 == 0
                    && let Some(candidate) = self.judge(&ray, &quad, estimates, location)
                    && if tie.is_some() {
                        self.take(candidate, any, accept)
                    } else {
                        self.offer(candidate, any, accept)
                    }
                {
                    if any {
                        return true;
                    }
                    contact = (candidate.contact != Candidate::INTERIOR)
                        .then(|| Contact::new(&candidate, &quad));
                }
            }
        }
        false
    }

    #[inline(always)]
    fn judge(
        &self,
        ray: &ExactRay,
        quad: &Quad<'_>,
        estimates: &Estimates,
        location: Location,
    ) -> Option<Candidate> {
        let lane = usize::from(location.lane % 4);
        let crossing = Crossing::new(&ray.line, quad, estimates, lane);
        let facing = crossing.facing();
        let front = facing.is_lt() != quad.placement.is_some_and(|placement| placement.mirrors);
        if facing.is_eq() || culls(ray.flags, front) {
            return None;
        }
        for (end, outside) in [
            (ray.range[0], Ordering::Less),
            (ray.range[1], Ordering::Greater),
        ] {
            let side = crossing.against(end, facing);
            if side == outside || (side.is_eq() && ray.flags & OPEN_ENDS != 0) {
                return None;
            }
        }
        let mut contact = 0;
        for corner in 0..3 {
            let sign = crossing.weight(corner);
            contact |= u8::from(sign.is_ne()) << corner;
            let inside = match sign {
                Ordering::Equal => {
                    ray.flags & CROSS_ONCE == 0 || crossing.tie_break(corner) == facing
                }
                sign => sign == facing,
            };
            if !inside {
                return None;
            }
        }
        let t = self.context.clock.read(crossing.t());
        let inverse = 1.0 / estimates.facing.value[lane];
        Some(Candidate {
            t: t.value,
            error: t.error,
            u: estimates.weights[1].value[lane] * inverse,
            v: estimates.weights[2].value[lane] * inverse,
            location,
            contact,
            front,
            grade: if estimates.fine >> lane & 1 != 0 {
                Grade::Fine
            } else {
                Grade::Coarse
            },
        })
    }
}
