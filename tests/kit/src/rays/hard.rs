//! Seeded rays and triangles that rounding would get wrong.

use std::array::from_fn;

use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use super::{Point, Precision, RaySpec, Triangle};
use crate::vector::{along, minus, mix};

/// Makes triangles in one precision, and rays at them in the same or the other.
pub struct Hard {
    /// For the caller's own choices too.
    pub rng: StdRng,
    mesh: Precision,
    ray: Precision,
}

/// How a scene of about unit size is scaled and moved.
#[derive(Clone, Copy)]
pub struct Place {
    /// Its size.
    pub scale: f64,
    /// Its middle, in units of `scale`.
    pub offset: Point,
    /// Whether the scene is on whole numbers, where coincidences are exact.
    pub lattice: bool,
}

impl Hard {
    /// For triangles of the first precision, and rays of the second.
    pub fn new(seed: u64, mesh: Precision, ray: Precision) -> Self {
        let rng = StdRng::seed_from_u64(seed);
        Self { rng, mesh, ray }
    }

    /// A number from 0 up to, but not including, `count`.
    pub fn below(&mut self, count: usize) -> usize {
        self.rng.random_range(0..count)
    }

    /// Anywhere from the tiniest numbers to the largest, and near the origin or far from it.
    pub fn place(&mut self) -> Place {
        // Float rays reach only a part of what doubles can hold.
        let coarse = self.ray.epsilon > self.mesh.epsilon && self.below(4) != 0;
        let Precision {
            least,
            limit,
            epsilon,
            ..
        } = if coarse { self.ray } else { self.mesh };
        let scale = match self.below(10) {
            0..4 => 1.0,
            4..7 => self.power(2.0_f64.powi(-40), 2.0_f64.powi(40)),
            7 => self.power(least, limit),
            8 => self.power(least, least / epsilon.powi(2)),
            _ => self.power(limit / 16.0, limit * 2.0),
        };
        let lattice = self.below(4) == 0;
        let distance = match self.below(3) {
            0 => self.power(1.0, 0.125 / epsilon),
            _ => 0.0,
        };
        let offset = self.point(lattice).map(|x| x * distance);
        Place {
            scale,
            offset,
            lattice,
        }
    }

    /// Triangles with the ids 0, 1, 2, ... in random order. A third are kin of an earlier one.
    pub fn triangles(
        &mut self,
        count: usize,
        mut place: impl FnMut(&mut Self) -> Place,
    ) -> Vec<(Triangle, Place)> {
        let mut all: Vec<(Triangle, Place)> = Vec::new();
        let mut ids = Vec::from_iter(0..count as u32);
        ids.shuffle(&mut self.rng);
        for id in ids {
            let (corners, place) = if !all.is_empty() && self.below(3) == 0 {
                let (triangle, place) = all[self.below(all.len())];
                (self.kin(triangle.corners, place), place)
            } else {
                let place = place(self);
                (self.triangle(place), place)
            };
            all.push((Triangle::new(corners, id), place));
        }
        all
    }

    /// A triangle that rays meet at the same `t` as this one, or within rounding of it.
    fn kin(&mut self, mut corners: [Point; 3], place: Place) -> [Point; 3] {
        corners.shuffle(&mut self.rng);
        let [a, b, c] = corners;
        let (mesh, other) = (self.mesh, self.triangle(place));
        let corners = match self.below(7) {
            0 => corners,
            1 => [a, b, c.map(|x| self.nudged(mesh, x))],
            2 => corners.map(|corner| corner.map(|x| self.nudged(mesh, x))),
            3 => [a, b, other[0]],
            4 => [a, other[0], other[1]],
            5 => [a, mix(a, b, 0.5), mix(a, c, 2.0)],
            _ => [(a, b, c), (b, c, a), (c, a, b)].map(|(p, q, r)| along(p, minus(q, r), 1.0)),
        };
        corners.map(|corner| corner.map(|x| self.vertex(x)))
    }

    fn vertex(&self, coordinate: f64) -> f64 {
        (self.mesh).rounded(coordinate.clamp(-self.mesh.limit, self.mesh.limit))
    }

    /// Often a sliver, flat on an axis, of zero area, or of wildly mixed magnitudes.
    pub fn triangle(&mut self, place: Place) -> [Point; 3] {
        let [a, b, mut c] = from_fn(|_| self.point(place.lattice));
        let thin = self.power(self.mesh.epsilon / 4.0, 0.01);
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
            10 => {
                corners =
                    corners.map(|p| p.map(|x| x * self.power(self.mesh.least, self.mesh.limit)))
            }
            11 => corners[axis] = a.map(|x| x / thin),
            _ => {}
        }
        let limited = |x: f64| self.vertex(x * place.scale);
        corners.map(|corner| along(corner, place.offset, 1.0).map(limited))
    }

    /// A ray at or within rounding of a corner or an edge, or grazing, or from very near or far.
    /// Its range often ends within rounding of the hit, and it has any flags.
    pub fn ray_at(&mut self, triangle: &Triangle, place: Place) -> RaySpec {
        let (precision, corners) = (self.ray, triangle.placed());
        let rounded = |point: Point| point.map(|x| precision.rounded(x));
        let target = self.target(corners, place.lattice);
        let mut origin = rounded(self.origin(corners, target, place));
        let mut direction = minus(target, origin);
        let turn = self.below(12);
        match turn {
            0 => (origin, direction) = (rounded(target), self.point(place.lattice)),
            1 => direction = direction.map(|x| -x),
            _ => {}
        }
        let longest = direction
            .iter()
            .fold(precision.least, |most, x| most.max(x.abs()));
        let stretch = match self.below(8) {
            0 => 1.0 / longest,
            1 => self.power(precision.least / longest, precision.most / longest),
            2 => self.power(1e-12, 1e12),
            _ => 1.0,
        };
        let to_point = self.below(4) == 0;
        let second = match to_point {
            true if turn > 1 && stretch == 1.0 => target,
            true => along(origin, direction, stretch),
            false => direction.map(|x| x * stretch),
        };
        let mut ray = RaySpec::new(origin, second.map(|x| self.finish_component(x)));
        ray.culls = [0; 2].map(|_| self.below(12) == 0);
        (ray.once, ray.to_point, ray.open_ends) =
            (self.below(3) == 0, to_point, self.below(5) == 0);
        ray.range = self.range(&ray, triangle);
        ray
    }

    /// Rays that are alike enough to be traced together, round one that is hard. A few have their
    /// own range, flags or skipped triangle, and a few are spoiled.
    pub fn bundle(&mut self, count: usize, triangle: &Triangle, place: Place) -> Vec<RaySpec> {
        let mut middle = self.ray_at(triangle, place);
        let (precision, style) = (self.ray, self.below(12));
        if style < 8 {
            (middle.range[0], middle.culls, middle.once) = (0.0, [false; 2], false);
        }
        // Some end together, at the triangle or past it, as shadow rays do at a light.
        let end = (style % 6 == 1).then(|| {
            let way = match middle.to_point {
                true => minus(middle.direction, middle.origin),
                false => middle.direction,
            };
            let end = along(middle.origin, way, [1.0, 1.001, 2.0, 50.0][self.below(4)]);
            end.map(|x| precision.rounded(x))
        });
        let spread = [0.0, 2.0 * precision.epsilon, 1e-4, 1e-2, 0.2][self.below(5)];
        let oddity = [100, 1000, usize::MAX][self.below(3)];
        let mut rays = vec![middle; count];
        for ray in &mut rays[usize::from(end.is_none())..] {
            let mut shake = |point: Point| {
                point.map(|x| {
                    precision.rounded(x * (1.0 + spread * self.rng.random_range(-1.0..1.0)))
                })
            };
            // From one point, in parallel, or neither.
            if style % 3 != 1 {
                ray.direction = shake(ray.direction);
            }
            if style % 3 != 0 {
                ray.origin = shake(ray.origin);
            }
            if let Some(end) = end {
                let way = minus(end, ray.origin).map(|x| precision.rounded(x));
                (ray.direction, ray.range) = (if ray.to_point { end } else { way }, [0.0, 1.0]);
            }
            match self.below(oddity) {
                0..5 => ray.skipped[self.below(2)] = Some(triangle.key),
                5..10 => ray.range = self.range(ray, triangle),
                10..13 => ray.range[self.below(2)] = 1.0,
                13 => ray.culls[self.below(2)] = true,
                14 => ray.once = true,
                15 => ray.open_ends = true,
                16 => ray.to_point = !ray.to_point,
                17 => ray.range[0] = -1.0,
                18..20 => *ray = *ray.spoiled().choose(&mut self.rng).unwrap(),
                _ => {}
            }
        }
        rays
    }

    /// Coordinates that each have any magnitude between two, and all their digits.
    pub fn wild_point(&mut self, precision: Precision, [low, high]: [f64; 2]) -> Point {
        from_fn(|_| {
            let (low, high) = (2.0 * low, high / 2.0);
            let power = [low, high, self.power(low, high)][self.below(3)];
            let sign = [-1.0, 1.0][self.below(2)];
            precision.narrowed(sign * power * self.rng.random_range(1.0..2.0))
        })
    }

    fn target(&mut self, corners: [Point; 3], lattice: bool) -> Point {
        let first = self.below(3);
        let [a, b, c] = from_fn(|turn| corners[(first + turn) % 3]);
        let on_edge = mix(a, b, self.fraction(lattice));
        match self.below(10) {
            0..3 => a,
            3..6 => on_edge,
            6..8 => mix(on_edge, c, self.signed_power(self.ray.epsilon / 4.0, 0.01)),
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
            1..3 => along(in_plane, away, self.power(self.ray.epsilon / 4.0, 0.01)),
            3 => along(target, away, self.power(self.ray.epsilon / 4.0, 0.01)),
            4..6 => along(target, away, self.power(1.0, 16.0 / self.ray.epsilon)),
            6 => [0.0; 3],
            7 => from_fn(|_| self.signed_power(self.ray.least, self.ray.most)),
            8..10 => from_fn(|i| target[i] + f64::from(i == axis) * z * place.scale),
            10 => from_fn(|i| target[i] + f64::from(i != axis) * away[i]),
            11 => from_fn(|i| {
                target[i] + f64::from(i == axis) * self.signed_power(1.0, self.ray.most)
            }),
            _ => along(target, away, 2.0),
        }
    }

    fn finish_component(&mut self, value: f64) -> f64 {
        match (self.ray.rounded(value), self.below(16)) {
            (0.0, 0..8) => -0.0,
            (value, 8) => self.nudged(self.ray, value),
            (value, _) => value,
        }
    }

    fn range(&mut self, ray: &RaySpec, triangle: &Triangle) -> [f64; 2] {
        let kind = self.below(13);
        let crossing = (kind < 5).then(|| triangle.crossing(ray)).flatten();
        let t = self
            .ray
            .rounded(crossing.map_or(1.0, |crossing| crossing.t_u_v()[0]));
        let (end, other) = (self.nudged(self.ray, t), self.nudged(self.ray, t));
        match kind {
            0 | 1 => [f64::NEG_INFINITY, end],
            2 | 3 => [end, f64::INFINITY],
            4 => [end, other],
            5 => [-0.0, 1.0],
            6 | 7 => [f64::NEG_INFINITY, f64::INFINITY],
            8 => [f64::NEG_INFINITY, 0.0],
            _ => ray.range,
        }
    }

    /// The number, or one of the two next to it on either side.
    pub fn nudged(&mut self, precision: Precision, value: f64) -> f64 {
        precision.stepped(value, self.rng.random_range(-2..=2))
    }

    /// A point of about unit size, which may be on whole numbers.
    pub fn point(&mut self, lattice: bool) -> Point {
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
    pub fn power(&mut self, low: f64, high: f64) -> f64 {
        let exponents = low.log2() as i32..=high.log2() as i32;
        2.0_f64.powi(self.rng.random_range(exponents))
    }

    fn signed_power(&mut self, low: f64, high: f64) -> f64 {
        self.power(low, high) * self.rng.random_range(-2.0..2.0)
    }
}
