//! The nearest point, and its promised bound.

use std::array::from_fn;

use kousa::Closest;
use kousa_kit::proximity::{Point, Triangle, boxes_meet, distance, has_area};
use kousa_kit::vector::{along, length, minus, mix};
use kousa_kit::{cases, meshes};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::solids::{self, exact_map, flushing, lattice_point, mapped, random_point, widened};

fn reach(point: Point, triangle: Triangle) -> f64 {
    let lengths = triangle.map(|corner| length(minus(corner, point)));
    lengths.into_iter().fold(0.0, f64::max)
}

/// The error of the distance, in units of `EPSILON * reach`.
fn error(triangles: &[Triangle], point: Point, found: Closest) -> f64 {
    let Closest { u, v, .. } = found;
    let returned @ [a, b, c] = triangles[found.id as usize];
    assert!(
        has_area(returned) && u >= 0.0 && v >= 0.0 && u + v <= 1.0,
        "{found:?}"
    );
    let mut least = (distance(point, returned), returned);
    let [low, high] = [-1.01, 1.01].map(|side| point.map(|x| x + side * least.0));
    for &triangle in triangles {
        if boxes_meet(triangle, [low, low, high]) && has_area(triangle) {
            let candidate = (distance(point, triangle), triangle);
            least = if candidate.0 < least.0 {
                candidate
            } else {
                least
            };
        }
    }
    let unit = f64::EPSILON * reach(point, returned).max(reach(point, least.1));
    let allowed = 64.0 * unit + 2.0 * f64::EPSILON * length(found.point);
    let by_weights = along(mix(a, b, u), minus(c, a), v);
    assert!(
        length(minus(by_weights, found.point)) <= allowed,
        "{found:?}"
    );
    assert!(
        (length(minus(found.point, point)) - least.0).abs() <= allowed,
        "{found:?}"
    );
    (found.distance - least.0).abs() / unit
}

fn check(triangles: &[Triangle], points: &[Point], rng: &mut StdRng) {
    for mesh in solids::meshes(triangles, rng) {
        let (flush, mut many) = (rng.random(), vec![None; points.len()]);
        let count = flushing(flush, || {
            mesh.closest_many(points, f64::INFINITY, &mut many)
        });
        assert_eq!(count, points.len());
        for (&point, found) in points.iter().zip(many.into_iter().flatten()) {
            let error = error(triangles, point, found);
            assert!(error <= 64.0, "{error} eps at {point:?}: {found:?}");
            let within = |radius| flushing(flush, || mesh.closest(point, radius));
            assert_eq!(within(f64::INFINITY), Some(found));
            let bound = 128.0 * f64::EPSILON * reach(point, triangles[found.id as usize]);
            assert!(within(found.distance + bound).is_some(), "{point:?}");
            assert_eq!(within(found.distance - bound), None, "{point:?}");
        }
    }
}

/// Points on the triangles, and from a hair to very far off them.
fn around(triangles: &[Triangle], count: usize, farthest: i32, rng: &mut StdRng) -> Vec<Point> {
    let mut point = |_| {
        let [a, b, c] = triangles[rng.random_range(0..triangles.len())];
        let on = mix(mix(a, b, rng.random()), c, rng.random());
        let away = length(minus(b, a)) * 10_f64.powi(rng.random_range(-17..=farthest));
        along(on, random_point(rng), away).map(|x| x.clamp(-1e70, 1e70))
    };
    (0..count).map(&mut point).collect()
}

#[test]
fn slivers_and_needles_keep_the_bound() {
    let rng = &mut StdRng::seed_from_u64(1);
    for _ in 0..cases(1500) {
        let (a, b) = (random_point(rng), random_point(rng));
        let foot = mix(a, b, [0.0, 1.0, rng.random()][rng.random_range(0..3)]);
        let width = 10_f64.powi(-rng.random_range(0..17));
        let mut thin = [a, b, along(foot, random_point(rng), width)];
        thin.rotate_left(rng.random_range(0..3));
        if rng.random_ratio(1, 4) {
            thin = thin.map(|point| point.map(|x| f64::from(x as f32)));
        }
        if has_area(thin) {
            check(&[thin], &around(&[thin], 8, 3, rng), rng);
        }
    }
}

#[test]
fn near_and_far_at_every_scale() {
    let rng = &mut StdRng::seed_from_u64(2);
    for _ in 0..cases(40) {
        let map = exact_map(rng);
        let mut small = || {
            let corner = lattice_point(12, rng);
            from_fn(|_| map(along(corner, lattice_point(3, rng), 1.0)))
        };
        let soup = Vec::from_iter((0..60).map(|_| small()));
        check(&soup, &around(&soup, 20, 20, rng), rng);
    }
}

#[test]
fn whole_meshes() {
    let rng = &mut StdRng::seed_from_u64(3);
    let ring = widened(&meshes::ring(8));
    for triangles in [mapped(&ring, |p| p.map(|x| x * 0.1 + 6.4e6)), ring] {
        check(&triangles, &around(&triangles, cases(200), 10, rng), rng);
    }
    for mesh in meshes::NAMES.into_iter().filter_map(meshes::load) {
        let triangles = widened(&mesh);
        check(&triangles, &around(&triangles, cases(30), -1, rng), rng);
    }
}

#[test]
fn a_radius_that_ends_at_the_surface_reaches_it() {
    let rng = &mut StdRng::seed_from_u64(4);
    for mesh in solids::meshes(&solids::voxels(4, |_| true, rng), rng) {
        for (point, nearest, radius) in [
            ([1.5, 2.25, 7.0], [1.5, 2.25, 4.0], 3.0),
            ([-3.0, 1.0, -4.0], [0.0, 1.0, 0.0], 5.0),
            ([5.0, 6.0, 6.0], [4.0, 4.0, 4.0], 3.0),
            ([2.0, 0.5, 2.0], [2.0, 0.0, 2.0], 0.5),
            ([4.0, 1.0, 3.0], [4.0, 1.0, 3.0], 0.0),
        ] {
            let found = mesh.closest(point, radius).unwrap();
            assert_eq!((found.point, found.distance), (nearest, radius));
            assert_eq!(mesh.closest(point, radius.next_down()), None);
        }
    }
}

#[test]
fn a_corner_comes_back_as_it_was_given() {
    let rng = &mut StdRng::seed_from_u64(5);
    for _ in 0..cases(3000) {
        let triangle = from_fn(|_| random_point(rng));
        let mesh = &solids::meshes(&[triangle], rng)[0];
        for corner in triangle {
            let found = mesh.closest(corner, 0.0).map(|found| found.point);
            assert_eq!(found, Some(corner));
        }
    }
}

#[test]
fn shells_within_shells_make_a_deep_tree() {
    let rng = &mut StdRng::seed_from_u64(6);
    let cube = solids::voxels(1, |_| true, rng);
    let shell = |level: i32| mapped(&cube, |p| p.map(|x| (x + 1.0) * 2_f64.powi(level)));
    let shells = Vec::from_iter((-100..56).flat_map(shell));
    let mut points = around(&shells, cases(40), 0, rng);
    points.extend([[0.0; 3]; 8]);
    check(&shells, &points, rng);
}

#[test]
fn specks_that_floats_cannot_tell_apart_from_afar() {
    let rng = &mut StdRng::seed_from_u64(7);
    for _ in 0..cases(20) {
        let mut speck = || from_fn(|_| random_point(rng).map(|x| x * 1e-7));
        let mut soup = Vec::from_iter((0..40).map(|_| speck()));
        // These put the points inside the mesh's box.
        soup.extend([-9.0, 9.0].map(|x| [[x, x, x], [x, x, x + 1.0], [x, x + 1.0, x]]));
        let points: [Point; 10] = from_fn(|_| random_point(rng));
        check(&soup, &points, rng);
    }
}
