//! The library's rays and hits in both precisions, to and from the kit's.

use kousa::{Hit, Ray, Side};
use kousa_kit::rays::{Precision, RaySpec, Report};

pub trait Number: kousa::Real + Into<f64> {
    const PRECISION: Precision;

    fn of(value: f64) -> Self;
}

impl Number for f32 {
    const PRECISION: Precision = Precision::FLOAT;

    fn of(value: f64) -> Self {
        value as f32
    }
}

impl Number for f64 {
    const PRECISION: Precision = Precision::DOUBLE;

    fn of(value: f64) -> Self {
        value
    }
}

pub fn narrow<T: Number>(corners: &[[[f64; 3]; 3]]) -> Vec<[[T; 3]; 3]> {
    let narrow = |triangle: &[[f64; 3]; 3]| triangle.map(|corner| corner.map(T::of));
    corners.iter().map(narrow).collect()
}

pub fn ray<T: Number>(spec: &RaySpec) -> Ray<T> {
    let make = if spec.to_point {
        Ray::to_point
    } else {
        Ray::new
    };
    let [t_min, t_max] = spec.range.map(T::of);
    let mut ray = make(spec.origin.map(T::of), spec.direction.map(T::of)).within(t_min..=t_max);
    for (side, culled) in [Side::Front, Side::Back].into_iter().zip(spec.culls) {
        ray = if culled { ray.culling(side) } else { ray };
    }
    ray = if spec.once { ray.crossing_once() } else { ray };
    ray = if spec.open_ends {
        ray.with_open_ends()
    } else {
        ray
    };
    (spec.skipped.iter().flatten()).fold(ray, |ray, &(_, id)| ray.also_skipping(id))
}

pub fn report<T: Number>(hit: &Hit<T>, instance: u32) -> Report {
    Report {
        key: (instance, hit.id),
        t_u_v: [hit.t, hit.u, hit.v].map(Into::into),
        normal: hit.normal.map(Into::into),
        front: hit.side() == Side::Front,
    }
}

/// Stores a nearest hit, and counts it.
pub fn keep<H>(hit: Option<H>, place: &mut Option<H>) -> usize {
    *place = hit;
    place.iter().count()
}
