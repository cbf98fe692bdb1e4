//! One ray's search for its nearest hit, or for any.

use std::cmp::Ordering;

use super::candidate::Contact;
use super::{CROSS_ONCE, Candidate, Context, ExactRay, Grade, Location, OPEN_ENDS, culls};
use crate::array::Each;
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
        let store = self.context.store;
        for first in [0, 4].into_iter().filter(|first| lanes >> first & 15 != 0) {
            let quad = store.quad(packet.at(first));
            let (mut waiting, mut ties) =
                (lanes >> first & 15 & !self.context.ray.ends_on(&quad), 0);
            // Where the nearest hit is on a vertex or an edge, the triangles around it tie with it.
            let tie_with = inlined!(|best: &Candidate, its_quad: &Quad<'_>, waiting: &mut u32| {
                let ties = Contact(best, its_quad).shared_by(&quad, packet.instance);
                let id = its_quad.ids[usize::from(best.location.lane % 4)];
                let [a, b, c, d] = quad.ids.each(|other| u32::from(other < id));
                *waiting &= a | b << 1 | c << 2 | d << 3 | !ties;
                ties
            });
            if let Some(best) = self
                .nearest()
                .filter(|best| best.contact != Candidate::INTERIOR)
            {
                ties = tie_with(best, &store.quad(best.location), &mut waiting);
            }
            if waiting == 0 {
                continue;
            }
            let Some(ray) = &self.context.ray.exact() else {
                return false;
            };
            work::count(Step::Undecided);
            let estimates = Estimates::new(&ray.line, &quad);
            waiting &= !estimates.missed;
            while waiting != 0 {
                // The lowest id first, since that wins a tie.
                let key = |lane: usize| {
                    let absent = u64::from(waiting >> lane & 1).wrapping_sub(1);
                    u64::from(quad.ids[lane]) << 2 | lane as u64 | absent
                };
                let lane = key(0).min(key(1)).min(key(2).min(key(3))) as usize % 4;
                waiting &= !(1 << lane);
                let Some(candidate) = self.judge(ray, &quad, &estimates, packet.at(first + lane))
                else {
                    continue;
                };
                let is_taken = match ties >> lane & 1 {
                    0 => self.offer(candidate, any, accept),
                    _ => self.take(candidate, any, accept),
                };
                if is_taken && any {
                    return true;
                } else if is_taken && waiting != 0 {
                    ties = tie_with(&candidate, &quad, &mut waiting);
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
