//! One ray's visit to a packet: the filter, and then what its search makes of the lanes left open.

use super::FilterRows;
use super::filter::{RangeLanes, RayLanes, TriangleLanes};
use crate::Real;
use crate::ray::{Accept, Candidate, Grade, Location, Options, RoundedRay, Search, culls};
use crate::real::min;
use crate::simd::{Lanes, set_lanes};
use crate::work::{self, Step};

/// A ray on its way through packets. With `ANY`, the first hit ends its search.
pub(crate) struct Visitor<'a, 'r, 'f, const ANY: bool> {
    pub(crate) search: &'a mut Search<'r>,
    pub(crate) accept: &'a mut Accept<'f>,
    pub(crate) options: Options,
}

impl<const ANY: bool> Visitor<'_, '_, '_, ANY> {
    /// Tests the lanes `among` of a packet, lowers `t_max` to what is found, and says whether the
    /// search has ended. `lanes` is `ray`, broadcast.
    #[inline(always)]
    pub(crate) fn visit<T: Real, const N: usize, V: Lanes<T, N>>(
        &mut self,
        (ray, lanes): (&RoundedRay<T>, &RayLanes<V>),
        (rows, location): (&FilterRows<T, N>, Location),
        among: u32,
        t_max: &mut T,
    ) -> bool {
        work::count(Step::Packet);
        let triangles = TriangleLanes::of(rows);
        let weights = lanes.weigh(&triangles);
        if weights.met & among == 0 {
            return false;
        }
        let found = lanes.filter(&triangles, &weights, &RangeLanes::broadcast(ray, *t_max));
        let numbers = [
            found.t.to_array(),
            found.error.to_array(),
            found.u.to_array(),
            found.v.to_array(),
        ];
        let masks = [found.open & among, found.sure, found.facing.bits()];
        let number = inlined!(|number: usize, lane: usize| numbers[number][lane]);
        self.resolve((rows, location), masks, number, t_max)
    }

    /// Offers the sure hits, and has the other open lanes decided. `number` gives a lane's `t`,
    /// error, `u` and `v`.
    #[inline(always)]
    pub(crate) fn resolve<T: Real, const N: usize>(
        &mut self,
        (rows, location): (&FilterRows<T, N>, Location),
        [open, sure, fronts]: [u32; 3],
        number: impl Fn(usize, usize) -> T,
        t_max: &mut T,
    ) -> bool {
        let mut undecided = 0;
        for lane in set_lanes(open) {
            // Tells the compiler that the lane is in bounds.
            let lane = lane % N;
            let front = fronts >> lane & 1 != 0;
            if self.options.skips(rows.id(lane)) {
                continue;
            } else if sure >> lane & 1 == 0 {
                undecided |= u32::from(rows.is_used(lane)) << lane;
            } else if !culls(self.options.flags, front) {
                let candidate = Candidate {
                    t: number(0, lane).into_f64(),
                    error: number(1, lane).into_f64(),
                    u: number(2, lane).into_f64(),
                    v: number(3, lane).into_f64(),
                    location: location.at(lane),
                    contact: Candidate::INTERIOR,
                    front,
                    grade: Grade::Rough,
                };
                if self.search.offer(candidate, ANY, self.accept) {
                    if ANY {
                        return true;
                    }
                    *t_max = min(number(0, lane) + number(1, lane), *t_max);
                }
            }
        }
        if undecided == 0 {
            return false;
        }
        let ended = self.search.decide(location, undecided, ANY, self.accept);
        if !ANY {
            *t_max = min(T::of(self.search.t_max()), *t_max);
        }
        ended
    }
}
