//! One ray's search for its nearest hit, or for any.

use std::cmp::Ordering;

use super::{CROSS_ONCE, Candidate, Context, ExactRay, Grade, Location, OPEN_ENDS, culls};
use crate::exact::{Crossing, Estimates, Quad};
use crate::real::{Float, min};
use crate::simd::set_lanes;
use crate::work::{self, Step};

/// Has the last word on each candidate. Other queries are made of this: to list all hits, search
/// for any, and let it note each and refuse it.
pub(crate) type Accept<'a> = Option<&'a mut dyn FnMut(&Context<'_>, &Candidate) -> bool>;

#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    pub(crate) context: Context<'a>,
    /// Kept only in a search for the nearest hit.
    pub(crate) best: Candidate,
    /// The current `t_max` on the ray's clock. It stays an upper bound if rounded to a float.
    pub(crate) t_max: f64,
}

impl<'a> Search<'a> {
    #[inline(always)]
    pub(crate) fn new(context: Context<'a>) -> Self {
        Self {
            context,
            best: Candidate::ABSENT,
            t_max: f64::INFINITY,
        }
    }

    #[inline(always)]
    pub(crate) fn nearest(&self) -> Option<&Candidate> {
        (self.best.grade != Grade::Absent).then_some(&self.best)
    }

    /// Takes a hit, and says whether that ends the search, as it does one for `any`.
    #[inline(always)]
    pub(crate) fn offer(
        &mut self,
        candidate: Candidate,
        any: bool,
        accept: &mut Accept<'_>,
    ) -> bool {
        // Copies for the rare calls let the candidate stay in registers.
        if !any
            && !candidate.is_surely_before(&self.best)
            && !self.context.precedes(&{ candidate }, &self.best)
        {
            return false;
        }
        if let Some(accept) = accept
            && !accept(&self.context, &{ candidate })
        {
            return false;
        }
        if !any {
            self.best = candidate;
            let latest = candidate.t + candidate.error;
            let margin = latest.abs() * (2.0 * f32::ROUNDOFF) + f32::UNDERFLOW;
            self.t_max = min(latest + margin, self.t_max);
        }
        any
    }

    /// Judges exactly the triangles in some lanes of a packet, and offers those that are hit.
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
        for first in [0, 4].into_iter().filter(|first| lanes >> first & 15 != 0) {
            let quad = self.context.store.quad(packet.at(first));
            let estimates = Estimates::new(&ray.line, &quad);
            work::count(Step::Undecided);
            for lane in set_lanes(lanes >> first & 15 & !estimates.missed) {
                if let Some(candidate) =
                    self.judge(&ray, &quad, &estimates, packet.at(first + lane))
                    && self.offer(candidate, any, accept)
                {
                    return true;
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
