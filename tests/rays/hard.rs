//! Seeded rays and triangles that rounding would get wrong.

use std::array::from_fn;
use std::marker::PhantomData;

use kousa::Side;
use kousa_kit::vector::{along, mix};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::case::Case;
use crate::kinds::Number;

type Point = [f64; 3];

pub struct Hard<T> {
    rng: StdRng,
    precision: PhantomData<T>,
}

/// How a scene of about unit size is scaled and moved.
#[derive(Clone, Copy)]
pub struct Place {
    scale: f64,
    offset: Point,
    /// Whether the scene is on whole numbers, where coincidences are exact.
    lattice: bool,
}

impl<T: Number> Hard<T> {
    pub fn new(seed: u64) -> Self {
        Self {
            rng: StdRng::seed_from_u64(seed),
            precision: PhantomData,
        }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.rng.random_range(0..count)
    }

    pub fn case(&mut self) -> Case {
        let place = self.place();
        let corners = self.triangle(place);
        self.ray_at(corners, place)
    }

    pub fn place(&mut self) -> Place {
        let scale = match self.below(10) {
            0..4 => 1.0,
            4..7 => self.power(2.0_f64.powi(-40), 2.0_f64.powi(40)),
            7 => self.power(T::LEAST, T::LIMIT),
            8 => self.power(T::LEAST, T::LEAST / T::EPSILON.powi(2)),
            _ => self.power(T::LIMIT / 16.0, T::LIMIT * 2.0),
        };
        let lattice = self.below(4) == 0;
        let distance = match self.below(3) {
            0 => self.power(1.0, 0.125 / T::EPSILON),
            _ => 0.0,
        };
        let offset = self.point(lattice).map(|x| x * distance);
        Place {
            scale,
            offset,
            lattice,
        }
    }

    pub fn triangle(&mut self, place: Place) -> [Point; 3] {
        let [a, b, mut c] = from_fn(|_| self.point(place.lattice));
        let thin = self.power(T::EPSILON / 4.0, 0.01);
        let shape = self.below(20);
        match shape {
            0..3 => c = along(mix(a, b, self.fraction(place.lattice)), c, thin),
            3..5 => c = along(b, c, thin),
            5 => c = mix(a, b, [0.0, 0.5, 2.0][self.below(3)]),
            _ => {}
        }
        let mut corners = [a, b, c];
        corners.rotate_left(self.below(3));
        let axis = self.below(3);
        match shape {
            6..9 => corners.iter_mut().for_each(|p| p[axis] = a[axis]),
            9 => corners.iter_mut().for_each(|p| p[axis] *= thin * thin),
            10 => corners = corners.map(|p| p.map(|x| x * self.power(T::LEAST, T::LIMIT))),
            11 => corners[axis] = a.map(|x| x / thin),
            _ => {}
        }
        let limited = |x: f64| T::rounded((x * place.scale).clamp(-T::LIMIT, T::LIMIT));
        corners.map(|corner| along(corner, place.offset, 1.0).map(limited))
    }

    pub fn ray_at(&mut self, corners: [Point; 3], place: Place) -> Case {
        let target = self.target(corners, place.lattice);
        let mut origin = self.origin(corners, target, place).map(T::rounded);
        let mut direction = along(target, origin, -1.0);
        match self.below(12) {
            0 => (origin, direction) = (target.map(T::rounded), self.point(place.lattice)),
            1 => direction = direction.map(|x| -x),
            _ => {}
        }
        let longest = direction.iter().fold(T::LEAST, |most, x| most.max(x.abs()));
        let stretch = match self.below(8) {
            0 => 1.0 / longest,
            1 => self.power(T::LEAST / longest, T::MOST / longest),
            2 => self.power(1e-12, 1e12),
            _ => 1.0,
        };
        let mut case = Case {
            corners,
            origin,
            direction: direction.map(|x| self.finish_component(x * stretch)),
            range: [0.0, f64::INFINITY],
            culled: [Side::Front, Side::Back].get(self.below(12)).copied(),
            once: self.below(3) == 0,
        };
        case.range = self.range(&case);
        case
    }

    fn target(&mut self, corners: [Point; 3], lattice: bool) -> Point {
        let first = self.below(3);
        let [a, b, c] = from_fn(|turn| corners[(first + turn) % 3]);
        let on_edge = mix(a, b, self.fraction(lattice));
        match self.below(10) {
            0..3 => a,
            3..6 => on_edge,
            6..8 => mix(on_edge, c, self.signed_power(T::EPSILON / 4.0, 0.01)),
            _ => mix(on_edge, c, self.fraction(lattice)),
        }
    }

    fn origin(&mut self, [a, b, c]: [Point; 3], target: Point, place: Place) -> Point {
        let [x, y, z] = self.point(place.lattice);
        let in_plane = along(mix(a, b, 2.0 * x), along(c, a, -1.0), 2.0 * y);
        let away = self.point(place.lattice).map(|x| x * place.scale);
        let axis = self.below(3);
        match self.below(16) {
            0 => in_plane,
            1..3 => along(in_plane, away, self.power(T::EPSILON / 4.0, 0.01)),
            3 => along(target, away, self.power(T::EPSILON / 4.0, 0.01)),
            4..6 => along(target, away, self.power(1.0, 16.0 / T::EPSILON)),
            6 => [0.0; 3],
            7 => from_fn(|_| self.signed_power(T::LEAST, T::MOST)),
            8..10 => from_fn(|i| target[i] + f64::from(i == axis) * z * place.scale),
            10 => from_fn(|i| target[i] + f64::from(i != axis) * away[i]),
            11 => from_fn(|i| target[i] + f64::from(i == axis) * self.signed_power(1.0, T::MOST)),
            _ => along(target, away, 2.0),
        }
    }

    fn finish_component(&mut self, value: f64) -> f64 {
        match (T::rounded(value), self.below(16)) {
            (0.0, 0..8) => -0.0,
            (value, 8) => self.nudged(value),
            (value, _) => value,
        }
    }

    fn range(&mut self, case: &Case) -> [f64; 2] {
        let kind = self.below(12);
        let crossing = (kind < 5).then(|| case.crossing()).flatten();
        let t = T::rounded(crossing.map_or(1.0, |crossing| crossing.t));
        let (end, other) = (self.nudged(t), self.nudged(t));
        match kind {
            0 | 1 => [f64::NEG_INFINITY, end],
            2 | 3 => [end, f64::INFINITY],
            4 => [end, other],
            5 => [-0.0, 1.0],
            6 | 7 => [f64::NEG_INFINITY, f64::INFINITY],
            _ => case.range,
        }
    }

    fn nudged(&mut self, value: f64) -> f64 {
        T::rounded(T::of(value).stepped(self.rng.random_range(-2..=2)).into())
    }

    fn point(&mut self, lattice: bool) -> Point {
        from_fn(|_| match lattice {
            true => self.rng.random_range(-3..=3).into(),
            false => self.rng.random_range(-1.0..1.0),
        })
    }

    fn fraction(&mut self, lattice: bool) -> f64 {
        match lattice {
            true => self.below(5) as f64 / 4.0,
            false => self.rng.random(),
        }
    }

    /// A power of two between two magnitudes.
    fn power(&mut self, low: f64, high: f64) -> f64 {
        let exponents = low.log2() as i32..=high.log2() as i32;
        2.0_f64.powi(self.rng.random_range(exponents))
    }

    fn signed_power(&mut self, low: f64, high: f64) -> f64 {
        self.power(low, high) * self.rng.random_range(-2.0..2.0)
    }
}
