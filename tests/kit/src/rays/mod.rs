//! Rays against triangles: hard cases, their true hits, and a judge of every query's answers.

mod hard;
mod judge;
mod oracle;
mod precision;

pub use hard::{Hard, Place};
pub use judge::{Call, Filter, Report, Subject, Tally, on_a_small_stack};
pub use oracle::{Exam, Triangle, World};
pub use precision::Precision;

use crate::rational::Aim;

/// A point or a direction.
pub type Point = [f64; 3];

/// Names a triangle: its instance, which is 0 outside a scene, and its id.
pub type Key = (u32, u32);

/// A ray with all its options. The precision under test must hold every number exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RaySpec {
    /// The point at `t = 0`.
    pub origin: Point,
    /// The direction, or under `to_point` the point at `t = 1`.
    pub direction: Point,
    /// `t_min` and `t_max`.
    pub range: [f64; 2],
    /// `KOUSA_CULL_FRONT` and `KOUSA_CULL_BACK`.
    pub culls: [bool; 2],
    /// `KOUSA_CROSS_ONCE`.
    pub once: bool,
    /// `KOUSA_TO_POINT`.
    pub to_point: bool,
    /// `KOUSA_OPEN_ENDS`.
    pub open_ends: bool,
    /// The triangles to ignore.
    pub skipped: [Option<Key>; 2],
    /// It ignores the instances that are hidden from any of these.
    pub kinds: u32,
}

impl RaySpec {
    /// A plain ray from `t = 0` to infinity.
    pub fn new<T: Into<f64>>(origin: [T; 3], direction: [T; 3]) -> Self {
        Self {
            origin: origin.map(Into::into),
            direction: direction.map(Into::into),
            range: [0.0, f64::INFINITY],
            culls: [false; 2],
            once: false,
            to_point: false,
            open_ends: false,
            skipped: [None; 2],
            kinds: 0,
        }
    }

    /// The segment between two points, ends included.
    pub fn between<T: Into<f64>>(origin: [T; 3], point: [T; 3]) -> Self {
        let mut segment = Self::new(origin, point);
        (segment.range[1], segment.to_point) = (1.0, true);
        segment
    }

    /// Every way to spoil this ray's numbers so that it must miss.
    pub fn spoiled(self) -> Vec<Self> {
        let mut rays = vec![self; 4];
        rays[0].direction = if self.to_point { self.origin } else { [0.0; 3] };
        rays[1].range[0] = f64::NAN;
        rays[2].range[1] = f64::NAN;
        rays[3].range = [9.0, -9.0];
        for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
            for axis in 0..3 {
                let mut pair = [self; 2];
                (pair[0].origin[axis], pair[1].direction[axis]) = (bad, bad);
                rays.extend(pair);
            }
        }
        rays
    }

    fn aim(&self) -> Aim {
        match self.to_point {
            true => Aim::To(self.direction),
            false => Aim::Along(self.direction),
        }
    }
}
