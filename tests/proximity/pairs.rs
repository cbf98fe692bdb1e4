//! The triangles that cross, between two meshes and within one.

use std::array::from_fn;
use std::ops::ControlFlow;

use kousa_kit::proximity::{Point, Triangle, boxes_meet, meet, meet_beyond_common};
use kousa_kit::vector::{along, mix};
use kousa_kit::{cases, meshes};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::solids::{
    self, exact_map, lattice_point, mapped, nudged, random_point, visited, voxels, widened,
};

pub type Matrix = [f64; 16];

pub fn matrix([x, y, z, shift]: [Point; 4]) -> Matrix {
    let columns = [(x, 0.0), (y, 0.0), (z, 0.0), (shift, 1.0)];
    from_fn(|at| *columns[at / 4].0.get(at % 4).unwrap_or(&columns[at / 4].1))
}

pub fn rounded_image(matrix: &Matrix, [x, y, z]: Point) -> Point {
    from_fn(|k| matrix[k] * x + matrix[4 + k] * y + matrix[8 + k] * z + matrix[12 + k])
}

/// Returns how many pairs there are.
fn check_within(triangles: &[Triangle], rng: &mut StdRng) -> usize {
    let all = (0..triangles.len()).flat_map(|i| (i + 1..triangles.len()).map(move |j| [i, j]));
    let truth = Vec::from_iter(all.filter(|&[i, j]| {
        boxes_meet(triangles[i], triangles[j]) && meet_beyond_common(triangles[i], triangles[j])
    }));
    for mesh in solids::meshes(triangles, rng) {
        for flush in [false, true] {
            let found = visited(flush, |visit| mesh.self_pairs(visit));
            assert_same(&found, &truth, [triangles; 2], None);
        }
    }
    truth.len()
}

/// Returns how many pairs there are.
fn check_between(both: [&[Triangle]; 2], matrix: Option<&Matrix>, rng: &mut StdRng) -> usize {
    let [first, second] = both;
    // A box that surely holds a moved triangle.
    let roomy = |triangle: &Triangle| {
        let Some(matrix) = matrix else {
            return *triangle;
        };
        let sizes = triangle.map(|p| rounded_image(&matrix.map(f64::abs), p.map(f64::abs)));
        let margin = 1e-14 * sizes.as_flattened().iter().sum::<f64>();
        let [a, b, c] = triangle.map(|point| rounded_image(matrix, point));
        let low = from_fn(|k| a[k].min(b[k]).min(c[k]) - margin);
        [low, low, from_fn(|k| a[k].max(b[k]).max(c[k]) + margin)]
    };
    let boxes = Vec::from_iter(second.iter().map(roomy));
    let all = (0..first.len()).flat_map(|i| (0..second.len()).map(move |j| [i, j]));
    let meets =
        |&[i, j]: &[usize; 2]| boxes_meet(first[i], boxes[j]) && meet(first[i], second[j], matrix);
    let truth = Vec::from_iter(all.filter(meets));
    let others = solids::meshes(second, rng);
    for mesh in solids::meshes(first, rng) {
        for (other, flush) in others
            .iter()
            .flat_map(|other| [(other, false), (other, true)])
        {
            let found = visited(flush, |visit| mesh.pairs(other, matrix, visit).unwrap());
            assert_same(&found, &truth, both, matrix);
        }
    }
    truth.len()
}

fn assert_same(
    found: &[[usize; 2]],
    truth: &[[usize; 2]],
    both: [&[Triangle]; 2],
    matrix: Option<&Matrix>,
) {
    for (these, those, fault) in [(found, truth, "false"), (truth, found, "missed")] {
        if let Some(&[i, j]) = these.iter().find(|pair| those.binary_search(pair).is_err()) {
            panic!(
                "{fault}: {:?} and {:?} under {matrix:?}",
                both[0][i], both[1][j]
            );
        }
    }
    assert_eq!(found, truth, "a pair was visited twice");
}

/// Triangles on a small lattice, all in one plane at times. Some have no area.
pub fn lattice_soup(count: usize, rng: &mut StdRng) -> Vec<Triangle> {
    let (side, height) = (rng.random_range(2..6), rng.random_range(0..3).min(1));
    let mut corner = || {
        let [x, y, z] = lattice_point(side, rng);
        [x, y, z * f64::from(height)]
    };
    (0..count).map(|_| from_fn(|_| corner())).collect()
}

/// Triangles whose corners are those of earlier ones, or within rounding of their edges and faces.
pub fn grazing_soup(count: usize, rng: &mut StdRng) -> Vec<Triangle> {
    let mut soup: Vec<Triangle> = vec![from_fn(|_| random_point(rng))];
    while soup.len() < count {
        let base = soup[rng.random_range(0..soup.len())];
        soup.push(from_fn(|corner| {
            let on_line = mix(
                base[corner],
                base[(corner + 1) % 3],
                rng.random_range(-1.0..2.0),
            );
            match rng.random_range(0..8) {
                0..3 => base[corner],
                3 => nudged(base[corner], rng),
                4 => on_line,
                5 | 6 => mix(on_line, base[(corner + 2) % 3], rng.random_range(-1.0..1.0)),
                _ => random_point(rng),
            }
        }));
    }
    soup
}

/// A turn about z by an angle, and about x by another.
pub fn turned(angles: [f64; 2], shift: Point) -> Matrix {
    let [(s, c), (t, d)] = angles.map(f64::sin_cos);
    matrix([[c, d * s, t * s], [-s, d * c, t * c], [0.0, -t, d], shift])
}

#[test]
fn contacts_on_a_lattice() {
    let (rng, mut pairs) = (&mut StdRng::seed_from_u64(1), [0; 2]);
    for _ in 0..cases(200) {
        let soup = mapped(&lattice_soup(20, rng), exact_map(rng));
        pairs[0] += check_within(&soup, rng);
        pairs[1] += check_between([&soup[..10], &soup[10..]], None, rng);
    }
    assert!(pairs[0] > 0 && pairs[1] > 0);
}

#[test]
fn contacts_within_rounding() {
    let rng = &mut StdRng::seed_from_u64(2);
    for _ in 0..cases(150) {
        let scale = 2_f64.powi([0, 0, -160, 220][rng.random_range(0..4)]);
        let soup = mapped(&grazing_soup(10, rng), |point| point.map(|x| x * scale));
        check_within(&soup, rng);
        check_between([&soup[..5], &soup[5..]], None, rng);
    }
}

#[test]
fn a_matrix_is_applied_without_rounding() {
    let rng = &mut StdRng::seed_from_u64(3);
    for case in 0..cases(240) {
        let (shift, angle) = (random_point(rng), rng.random_range(0.0..7.0));
        let by = match case % 6 {
            0 => matrix([
                [0.0, 1.0, 0.0],
                [1.0, 0.0, 0.0],
                [0.0, 0.0, 2.0],
                [1.0, 0.0, -1.0],
            ]),
            1 => turned([0.0; 2], shift.map(|x| x * 1e9)),
            2 => turned([angle, 0.0], [shift[0], shift[1], 0.0]),
            3 => turned([std::f64::consts::FRAC_PI_2, 0.0], [0.0; 3]),
            4 => turned([angle, 1.0], shift),
            _ => {
                let scale = 2_f64.powi(rng.random_range(-150..150));
                matrix(from_fn(|_| random_point(rng).map(|x| x * scale)))
            }
        };
        // The first mesh touches the second where rounding would put it.
        let soup = if rng.random() {
            lattice_soup(8, rng)
        } else {
            grazing_soup(8, rng)
        };
        let first = mapped(&soup[..5], |point| rounded_image(&by, point));
        check_between([&first, &soup[3..]], Some(&by), rng);
    }
}

#[test]
fn a_part_is_brought_back_from_where_doubles_are_coarse() {
    let rng = &mut StdRng::seed_from_u64(8);
    let sheet = |k: i32| {
        [[-9.0, -9.0], [30.0, -9.0], [-9.0, 30.0]].map(|[y, z]| [f64::from(k) / 64.0, y, z])
    };
    let sheets = Vec::from_iter((-24..24).map(sheet));
    for _ in 0..cases(12) {
        let (far, scale) = (
            rng.random_range(2e15..4e15_f64).round(),
            rng.random_range(0.7..1.0),
        );
        let by = matrix([
            [scale, 0.0, 0.0],
            [0.0, 1.0, 0.0],
            [0.0, 0.0, 1.0],
            [-scale * far, 0.0, 0.0],
        ]);
        let part = [
            [far, 0.0, 0.0],
            [far + 2.0, 1.0, 0.0],
            [far + 2.0, 0.0, 1.0],
        ];
        assert!(check_between([&sheets, &[part]], Some(&by), rng) > 0);
    }
}

#[test]
fn placed_corners_may_pass_the_limits_of_a_coordinate() {
    let rng = &mut StdRng::seed_from_u64(4);
    for scale in [2_f64.powi(-225), 2_f64.powi(225)] {
        let by = matrix([
            [scale, 0.0, 0.0],
            [0.0, 0.0, scale],
            [0.0, scale, 0.0],
            [1.0, 1.0, 0.0],
        ]);
        for _ in 0..cases(10) {
            let second = mapped(&lattice_soup(6, rng), |point| {
                point.map(|x| (x - 1.0) * scale)
            });
            check_between([&lattice_soup(6, rng), &second], Some(&by), rng);
        }
    }
}

#[test]
fn whole_meshes_whose_vertices_are_shaken() {
    let rng = &mut StdRng::seed_from_u64(5);
    let mut ring = meshes::ring(if cases(100) < 100 { 6 } else { 14 });
    let smooth = widened(&ring);
    assert_eq!(check_within(&smooth, rng), 0);
    for position in &mut ring.positions {
        *position = along(*position, meshes::direction(rng), 0.3);
    }
    let shaken = widened(&ring);
    assert!(check_within(&shaken, rng) > 0);
    let by = turned([0.4, 1.1], [0.5, 0.1, 0.0]);
    assert!(check_between([&smooth, &shaken], Some(&by), rng) > 0);

    let far = mapped(&smooth, |point| point.map(|x| x * 0.7 + 6.4e6));
    let by = turned([0.4, 1.1], [6.4e6; 3]);
    assert!(check_between([&far, &smooth], Some(&by), rng) > 0);
}

#[test]
fn neighbours_are_a_pair_only_when_folded_flat_or_copied() {
    let rng = &mut StdRng::seed_from_u64(6);
    let (a, b, c) = ([0.0, 0.0, 1.0], [4.0, 0.0, 1.0], [0.0, 4.0, 1.0]);
    for (other, pairs) in [
        ([b, a, [1.0, -1.0, 1.0]], 0),
        ([b, a, [1.0, 1.0, 1.0]], 1),
        ([b, a, [1.0, 1.0, 1.0_f64.next_up()]], 0),
        ([c, b, a], 1),
        ([a, [-4.0, 0.0, 1.0], [0.0, -4.0, 1.0]], 0),
        ([a, [2.0, 0.0, 1.0], [0.0, -4.0, 3.0]], 1),
    ] {
        assert_eq!(check_within(&[[a, b, c], other], rng), pairs, "{other:?}");
    }
    let filled: [bool; 27] = rng.random();
    let solid = voxels(3, |[x, y, z]| filled[(9 * x + 3 * y + z) as usize], rng);
    assert_eq!(check_within(&solid, rng), 0);
}

#[test]
fn a_search_stops_when_told_to() {
    let rng = &mut StdRng::seed_from_u64(7);
    let copies = [[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]; 100];
    for mesh in solids::meshes(&copies, rng) {
        assert_eq!(visited(false, |visit| mesh.self_pairs(visit)).len(), 4950);
        let mut calls = 0;
        let mut stop = |_, _| {
            calls += 1;
            ControlFlow::Break(())
        };
        mesh.self_pairs(&mut stop);
        mesh.pairs(&mesh, None, &mut stop).unwrap();
        assert_eq!(calls, 2);
    }
}
