//! A BVH over the caller's boxes, beside a test of every box in rational arithmetic.

use std::array::from_fn;
use std::ops::ControlFlow::{Break, Continue};

use kousa::{Build, Bvh, ErrorKind, Ray, Side};
use kousa_kit::cases;
use num_rational::BigRational;
use num_traits::Zero;
use rand::prelude::*;

use crate::scenery::qualities;

type Corners = [[f32; 3]; 2];

fn exact(x: impl Into<f64>) -> BigRational {
    BigRational::from_float(x.into()).unwrap()
}

fn is_inside_out([low, high]: &Corners) -> bool {
    (0..3).any(|axis| low[axis] > high[axis])
}

/// Whether a ray meets a closed box within its range.
fn meets(ray: &Ray, is_to_point: bool, corners: &Corners) -> bool {
    let end = |t: f32| exact(f64::from(t).clamp(-2_f64.powi(300), 2_f64.powi(300)));
    let (mut entry, mut exit) = (end(ray.t_min), end(ray.t_max));
    for axis in 0..3 {
        let (origin, mut step) = (exact(ray.origin[axis]), exact(ray.direction[axis]));
        if is_to_point {
            step -= &origin;
        }
        let [low, high] = corners.map(|corner| exact(corner[axis]) - &origin);
        if !step.is_zero() {
            let (a, b) = (low / &step, high / &step);
            (entry, exit) = (entry.max(a.clone().min(b.clone())), exit.min(a.max(b)));
        } else if low > step || high < step {
            return false;
        }
    }
    entry <= exit && !is_inside_out(corners)
}

fn squared_distance(point: [f64; 3], [low, high]: &Corners) -> BigRational {
    let gap = |k: usize| exact(point[k]) - exact(point[k].clamp(low[k].into(), high[k].into()));
    (0..3).map(|axis| gap(axis) * gap(axis)).sum()
}

/// Places on a small grid, so that boxes are often flat and rays often lie in their faces.
struct Grid {
    random: StdRng,
    step: f32,
    centre: f32,
}

impl Grid {
    fn new(seed: usize) -> Self {
        let (step, centre) = [
            (1.0, 0.0),
            (0.1, 0.0),
            (1e-42, 0.0),
            (1e17, 0.0),
            (0.3, 5e4),
            (1e-20, 0.0),
        ][seed % 6];
        Self {
            random: StdRng::seed_from_u64(seed as u64),
            step,
            centre,
        }
    }

    fn point(&mut self) -> [f32; 3] {
        from_fn(
            |_| match self.centre + self.step * self.random.random_range(-3..=3) as f32 {
                0.0 if self.random.random() => -0.0,
                other => other,
            },
        )
    }

    fn boxes(&mut self) -> Vec<Corners> {
        let count = [1, 20, 60][self.random.random_range(0..3)];
        let one = |_| {
            let (a, b) = (self.point(), self.point());
            match self.random.random_range(0..8) {
                0 => [a, b],
                1 => [a, a],
                _ => [from_fn(|k| a[k].min(b[k])), from_fn(|k| a[k].max(b[k]))],
            }
        };
        (0..count).map(one).collect()
    }

    /// Also says whether it is aimed at a point.
    fn ray(&mut self) -> (Ray, bool) {
        let (mut origin, target) = (self.point(), self.point());
        origin[self.random.random_range(0..3)] *=
            [1.0, 1.0, 1.0, 1e3, 1e20][self.random.random_range(0..5)];
        let ends = [
            f32::NEG_INFINITY,
            -1.0,
            -0.0,
            0.0,
            0.0,
            0.5,
            1.0,
            1.0,
            f32::INFINITY,
        ];
        let first = self.random.random_range(0..7);
        let range = ends[first]..=ends[self.random.random_range(first..9)];
        match self.random.random() {
            true => (Ray::to_point(origin, target).within(range), true),
            false => (
                Ray::new(origin, from_fn(|k| target[k] - origin[k])).within(range),
                false,
            ),
        }
    }
}

fn traced(bvh: &Bvh, ray: &Ray, new_limit: f32) -> Vec<u32> {
    let mut visited = Vec::new();
    assert!(!bvh.trace(ray, |index, t_max| {
        visited.push(index);
        *t_max = new_limit;
        Continue(())
    }));
    visited
}

fn found_near(bvh: &Bvh, point: [f64; 3], radius: f64, new_limit: f64) -> Vec<u32> {
    let mut visited = Vec::new();
    assert!(!bvh.near(point, radius, |index, radius| {
        visited.push(index);
        *radius = new_limit;
        Continue(())
    }));
    visited
}

/// Runs a query as it is, and with subnormals flushed. Returns how many boxes were due.
fn assert_visits(
    boxes: &[Corners],
    query: impl Fn() -> Vec<u32>,
    is_due: impl Fn(&Corners) -> bool,
) -> usize {
    let runs = [query(), kousa_kit::flush::to_zero(&query)];
    let due = boxes.iter().zip(0..).filter(|&(corners, index)| {
        let is_due = !is_inside_out(corners) && is_due(corners);
        for visited in &runs {
            let visits = visited.iter().filter(|&&other| other == index).count();
            let allowed = usize::from(is_due)..=usize::from(!is_inside_out(corners));
            assert!(allowed.contains(&visits), "{visits} visits to {corners:?}");
        }
        is_due
    });
    due.count()
}

#[test]
fn a_ray_visits_each_box_that_it_meets_once() {
    let mut met = 0;
    for seed in 0..cases(18).max(6) {
        let mut grid = Grid::new(seed);
        let boxes = grid.boxes();
        let bvh = Bvh::new_with(&boxes, &qualities()[seed / 6 % 3]).unwrap();
        for round in 0..24 {
            let (ray, is_to_point) = grid.ray();
            if ray.direction == if is_to_point { ray.origin } else { [0.0; 3] } {
                assert_eq!(traced(&bvh, &ray, f32::NAN), []);
                continue;
            }
            // A limit that is higher, or NaN, changes nothing.
            let limit = [f32::NAN, f32::INFINITY, 0.5, 0.0][round % 4];
            let shortened = ray.within(ray.t_min..=ray.t_max.min(limit));
            let flagged = ray.with_open_ends().crossing_once().culling(Side::Front);
            met += assert_visits(
                &boxes,
                || traced(&bvh, &flagged, limit),
                |corners| meets(&shortened, is_to_point, corners),
            );
        }
    }
    assert!(met > 20);
}

#[test]
fn a_point_visits_each_box_within_the_radius_once() {
    let mut within = 0;
    for seed in 0..cases(18).max(6) {
        let mut grid = Grid::new(seed);
        let boxes = grid.boxes();
        let bvh = Bvh::new(&boxes).unwrap();
        for round in 0..12 {
            let mut point = grid.point().map(f64::from);
            point[round % 3] *= [1.0, 1.0 + 1e-12, 1.0, 1e9][round % 4];
            // Just enough to reach the first box, on its farthest axis.
            let gap = |k: usize| {
                (f64::from(boxes[0][0][k]) - point[k]).max(point[k] - f64::from(boxes[0][1][k]))
            };
            let radius = (0..3).map(gap).fold(0.0, f64::max);
            let is_due = |corners: &Corners| {
                squared_distance(point, corners) <= exact(radius) * exact(radius)
            };
            within += assert_visits(
                &boxes,
                || found_near(&bvh, point, radius, f64::INFINITY),
                is_due,
            );
            assert_visits(
                &boxes,
                || found_near(&bvh, point, f64::INFINITY, radius),
                is_due,
            );
        }
    }
    assert!(within > 20);
}

fn row_of_cubes(count: u16) -> Vec<Corners> {
    let cube = |k: u16| {
        [
            [2.0 * f32::from(k), 0.0, 0.0],
            [2.0 * f32::from(k) + 1.0, 1.0, 1.0],
        ]
    };
    (0..count).map(cube).collect()
}

#[test]
fn a_lower_limit_spares_the_boxes_beyond_it() {
    let bvh = Bvh::new(&row_of_cubes(10_000)).unwrap();
    for start in [-1.0, -1e7] {
        let ray = Ray::new([start, 0.5, 0.5], [1.0, 0.0, 0.0]);
        assert_eq!(traced(&bvh, &ray, f32::INFINITY).len(), 10_000);
        assert!((3..8).contains(&traced(&bvh, &ray, 4.5 - start).len()));
        assert_eq!(traced(&bvh, &ray.skipping([0, 1]), -1.0), [2]);
        assert!(bvh.trace(&ray, |_, _| Break(())));
    }
    assert_eq!(
        found_near(&bvh, [100.25, 0.5, 0.5], f64::INFINITY, 1.5),
        [50, 49]
    );
    assert_eq!(found_near(&bvh, [100.25, 0.5, 0.5], 9.0, -1.0), [50]);
    let mut visits = 0;
    assert!(bvh.near([0.0; 3], 9.0, |_, _| {
        visits += 1 + found_near(&bvh, [2.5, 0.5, 0.5], 0.0, 0.0).len();
        Break(())
    }));
    assert_eq!(visits, 2);
}

#[test]
fn a_bad_box_is_refused_or_dropped() {
    let everything = |bvh: Bvh| found_near(&bvh, [0.0; 3], f64::INFINITY, f64::INFINITY);
    assert_eq!(everything(Bvh::new(&[]).unwrap()), []);
    for bad in [f32::NAN, f32::INFINITY, 2e18] {
        let mut boxes = row_of_cubes(3);
        boxes[1][1][2] = bad;
        let error = Bvh::new(&boxes).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::BadCoordinate);
        assert!(error.to_string().starts_with("box 1: its high z is"));
        let dropping = Build::new().dropping_bad_triangles();
        assert_eq!(
            everything(Bvh::new_with(&boxes, &dropping).unwrap()),
            [0, 2]
        );
        boxes[1][0][0] = f32::INFINITY;
        assert_eq!(everything(Bvh::new(&boxes).unwrap()), [0, 2]);
    }
}
