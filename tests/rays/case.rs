//! A ray and a triangle, and what the oracle asks of the library's answer.

use kousa::{Hit, Ray, Side};
use kousa_kit::rational::{self, Crossing};

use crate::kinds::Number;

/// Every number is one that the precision under test holds exactly.
#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub corners: [[f64; 3]; 3],
    pub origin: [f64; 3],
    pub direction: [f64; 3],
    pub range: [f64; 2],
    pub culled: Option<Side>,
    pub once: bool,
}

impl Case {
    pub fn ray<T: Number>(&self) -> Ray<T> {
        let ray = Ray::new(self.origin.map(T::of), self.direction.map(T::of));
        let ray = ray.within(T::of(self.range[0])..=T::of(self.range[1]));
        let ray = self.culled.map_or(ray, |side| ray.culling(side));
        if self.once { ray.crossing_once() } else { ray }
    }

    pub fn crossing(&self) -> Option<Crossing> {
        rational::cross(self.origin, self.direction, self.corners)
    }

    pub fn true_hit(&self) -> Option<Crossing> {
        self.crossing().filter(|crossing| {
            crossing.inside
                && (crossing.inside_when_moved || !self.once)
                && self.culled != Some(side(crossing))
                && crossing.is_within(self.range[0], self.range[1])
        })
    }

    /// Checks every promise about one hit or miss.
    pub fn check<T: Number>(&self, truth: Option<&Crossing>, hit: Option<&Hit<T>>) {
        assert_eq!(hit.is_some(), truth.is_some(), "verdict: {self:?}");
        let Some((hit, truth)) = hit.zip(truth) else {
            return;
        };
        assert_eq!(hit.side(), side(truth), "{self:?}");

        let [t, u, v]: [f64; 3] = [hit.t, hit.u, hit.v].map(Into::into);
        assert!(self.range[0] <= t && t <= self.range[1], "{hit:?} {self:?}");
        let within_one = u.min(v) <= 1.0 - u.max(v);
        assert!(u >= 0.0 && v >= 0.0 && within_one, "{hit:?} {self:?}");

        let allowed = 64.0 * T::EPSILON * truth.t_unit() + T::LEAST_NORMAL;
        let close = (t - truth.t).abs() <= allowed || T::of(truth.t.abs()).into() == f64::INFINITY;
        assert!(close, "t is {}: {hit:?} {self:?}", truth.t);
        for (ours, true_part) in hit.normal.into_iter().zip(truth.normal()) {
            let close = (ours.into() - true_part).abs() <= 16.0 * T::EPSILON;
            assert!(close, "normal: {hit:?} {self:?}");
        }
        let allowed = (64.0 * T::EPSILON * truth.uv_unit()).min(0.5);
        let close = (u - truth.u).abs() <= allowed && (v - truth.v).abs() <= allowed;
        assert!(close, "u, v are {}, {}: {hit:?} {self:?}", truth.u, truth.v);
    }
}

fn side(crossing: &Crossing) -> Side {
    if crossing.front {
        Side::Front
    } else {
        Side::Back
    }
}
