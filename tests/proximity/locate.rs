//! Inside, outside and on the boundary.

use std::array::from_fn;

use kousa::planar::Location::{self, Inside, OnBoundary, Outside};
use kousa_kit::proximity::{Point, Triangle, boxes_meet, is_inside};
use kousa_kit::vector::mix;
use kousa_kit::{cases, meshes};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::solids::{self, exact_map, flushing, mapped, nudged, voxels, widened};

/// The oracle's answer along an axis.
pub fn truth(point: Point, triangles: &[Triangle], axis: usize) -> Location {
    let (mut end, mut direction) = (point, [0.0; 3]);
    (end[axis], direction[axis]) = (f64::INFINITY, 1.0);
    let mut near = triangles.to_vec();
    near.retain(|&triangle| boxes_meet(triangle, [point, point, end]));
    is_inside(point, &near, direction).map_or(OnBoundary, |odd| if odd { Inside } else { Outside })
}

pub fn check(triangles: &[Triangle], points: &[Point], truths: &[Location], rng: &mut StdRng) {
    for mesh in solids::meshes(triangles, rng) {
        let mut many = vec![Outside; points.len()];
        flushing(true, || mesh.locate_many(points, &mut many)).unwrap();
        for ((&point, &truth), many) in points.iter().zip(truths).zip(many) {
            assert_eq!([mesh.locate(point), many], [truth; 2], "{point:?}");
        }
    }
}

/// Corners, points of edges and of faces, and their neighbours by one rounding.
pub fn on_and_beside(triangles: &[Triangle], count: usize, rng: &mut StdRng) -> Vec<Point> {
    let mut point = |_| {
        let [a, b, c] = triangles[rng.random_range(0..triangles.len())];
        let edge = mix(a, b, [0.0, 0.5, 0.25, rng.random()][rng.random_range(0..4)]);
        let on = mix(edge, c, [0.0, 0.5][rng.random_range(0..2)]);
        if rng.random() { on } else { nudged(on, rng) }
    };
    (0..count).map(&mut point).collect()
}

#[test]
fn voxel_solids_on_their_own_lattice() {
    let rng = &mut StdRng::seed_from_u64(1);
    for _ in 0..cases(60) {
        let filled: [[[bool; 4]; 4]; 4] = rng.random();
        let is_filled = |cell: [i32; 3]| {
            let [x, y, z] = cell.map(|x| x as usize);
            x.max(y).max(z) < 4 && filled[x][y][z]
        };
        let halves = (0..11_i32.pow(3)).map(|i| [i % 11 - 1, i / 11 % 11 - 1, i / 121 - 1]);
        // A point is on the boundary where the cells round it differ.
        let by_cells = |half: [i32; 3]| {
            let cell = |k: i32| from_fn(|axis| (half[axis] - (k >> axis & 1)).div_euclid(2));
            match (0..8).filter(|&k| is_filled(cell(k))).count() {
                0 => Outside,
                8 => Inside,
                _ => OnBoundary,
            }
        };
        let map = exact_map(rng);
        let points = halves
            .clone()
            .map(|half| map(half.map(|x| f64::from(x) / 2.0)));
        let (points, truths) = (Vec::from_iter(points), Vec::from_iter(halves.map(by_cells)));
        check(
            &mapped(&voxels(4, is_filled, rng), map),
            &points,
            &truths,
            rng,
        );
    }
}

#[test]
fn a_cavity_is_outside_and_an_island_in_it_inside() {
    let rng = &mut StdRng::seed_from_u64(2);
    let shell = |cell: [i32; 3]| cell.iter().map(|x| (x - 2).abs()).max() != Some(1);
    let points = [-0.5, 0.5, 1.0, 1.5, 2.0, 2.5].map(|x| [x; 3]);
    let truths = [Outside, Inside, OnBoundary, Outside, OnBoundary, Inside];
    check(&voxels(5, shell, rng), &points, &truths, rng);
}

#[test]
fn closed_meshes_agree_with_a_ray_in_another_direction() {
    let rng = &mut StdRng::seed_from_u64(3);
    let ring = widened(&meshes::ring(12));
    let mut solids = vec![mapped(&ring, |p| p.map(|x| x * 0.1 + 6.4e6)), ring];
    let real = meshes::NAMES[..3]
        .iter()
        .filter_map(|name| meshes::load(name));
    solids.extend(real.map(|mesh| widened(&mesh)));
    for triangles in solids {
        let count = if triangles.len() < 1000 { 3000 } else { 200 };
        let points = on_and_beside(&triangles, cases(count).max(50), rng);
        let truths = Vec::from_iter(points.iter().map(|&point| truth(point, &triangles, 0)));
        assert!(
            [Inside, OnBoundary, Outside]
                .iter()
                .all(|kind| truths.contains(kind))
        );
        check(&triangles, &points, &truths, rng);
    }
}

#[test]
fn every_ray_may_cross_thousands_of_shells() {
    let rng = &mut StdRng::seed_from_u64(5);
    let sheet = |z: u32| [[0.0, 0.0], [4.0, 0.0], [0.0, 4.0]].map(|[x, y]| [x, y, z.into()]);
    let slab = |level: u32| {
        let ([a, b, c], [.., top]) = (sheet(2 * level), sheet(2 * level + 1));
        [[a, c, b], [a, b, top], [b, c, top], [c, a, top]]
    };
    let slabs = Vec::from_iter((0..10_000).flat_map(slab));
    let points = Vec::from_iter((0..150).map(|quarter| [1.0, 2.0, f64::from(quarter) / 4.0]));
    let period = [&[OnBoundary, Inside, OnBoundary][..], &[Outside; 5]].concat();
    check(&slabs, &points, &period.repeat(19), rng);
}

#[test]
fn points_within_a_rounding_of_slanted_faces() {
    let rng = &mut StdRng::seed_from_u64(9);
    for _ in 0..cases(100) {
        let [a, b, c, d] = from_fn(|_| solids::random_point(rng));
        let solid = [[a, c, b], [a, b, d], [a, d, c], [b, c, d]];
        let points = on_and_beside(&solid, 30, rng);
        let truths = Vec::from_iter(points.iter().map(|&point| truth(point, &solid, 0)));
        check(&solid, &points, &truths, rng);
    }
}

#[test]
fn points_within_a_rounding_of_a_lone_triangle_are_not_inside() {
    let rng = &mut StdRng::seed_from_u64(10);
    for _ in 0..cases(300) {
        let sheet = [from_fn(|_| solids::random_point(rng))];
        let mesh = &solids::meshes(&sheet, rng)[0];
        for point in on_and_beside(&sheet, 100, rng) {
            assert_ne!(mesh.locate(point), Inside, "{point:?} by {sheet:?}");
        }
    }
}
