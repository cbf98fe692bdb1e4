//! The nearest points of two meshes, and their promised bound.

use std::array::from_fn;

use kousa::{Closest, ErrorKind};
use kousa_kit::proximity::{Point, Triangle, gap, has_area};
use kousa_kit::vector::{along, length, minus, mix};
use kousa_kit::{cases, meshes};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::pairs::{Matrix, grazing_soup, lattice_soup, matrix, rounded_image, turned};
use crate::solids::{self, exact_map, flushing, mapped, random_point, voxels, widened};

fn box_of(corners: &[Point]) -> [Point; 2] {
    [f64::min, f64::max].map(|pick| from_fn(|k| corners.iter().map(|p| p[k]).reduce(pick).unwrap()))
}

fn farthest(triangles: &[Triangle]) -> Point {
    let with_area = Vec::from_iter(triangles.iter().copied().filter(|&t| has_area(t)));
    let [low, high] = box_of(with_area.as_flattened());
    from_fn(|k| high[k].max(-low[k]))
}

/// Returns the true distance.
fn check(both @ [first, second]: [&[Triangle]; 2], by: Option<&Matrix>, rng: &mut StdRng) -> f64 {
    if !both.iter().all(|all| all.iter().any(|&t| has_area(t))) {
        return f64::INFINITY;
    }
    let place = |point| by.map_or(point, |by| rounded_image(by, point));
    let corner = farthest(second);
    let corner = by.map_or(corner, |by| rounded_image(&by.map(f64::abs), corner));
    let bound = 128.0 * f64::EPSILON * length(farthest(first)).max(length(corner));

    // Every pair is measured, but for those whose boxes are clearly farther apart than the least.
    let boxes_gap = |[i, j]: [usize; 2]| {
        let (a, b) = (box_of(&first[i]), box_of(&second[j].map(place)));
        length(from_fn(|k| {
            (a[0][k] - b[1][k]).max(b[0][k] - a[1][k]).max(0.0)
        }))
    };
    let pairs = (0..first.len()).flat_map(|i| (0..second.len()).map(move |j| [i, j]));
    let mut pairs = Vec::from_iter(pairs.map(|pair| (boxes_gap(pair), pair)));
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut least = f64::INFINITY;
    for (at_least, [i, j]) in pairs {
        if least > 0.0 && at_least <= least + bound && has_area(first[i]) && has_area(second[j]) {
            least = least.min(gap(first[i], second[j], by));
        }
    }

    let others = solids::meshes(second, rng);
    for mesh in solids::meshes(first, rng) {
        for other in &others {
            let flush = rng.random();
            let within = |radius| flushing(flush, || mesh.clearance(other, by, radius).unwrap());
            let found @ [ours, theirs] = within(f64::INFINITY).unwrap();
            let triangles = [first[ours.id as usize], second[theirs.id as usize]];
            let case = format!("{found:?}, not {least:e}, in {triangles:?} under {by:?}");
            assert_eq!(ours.distance, theirs.distance);
            assert_eq!(ours.distance == 0.0, least == 0.0, "{case}");
            assert!((ours.distance - least).abs() <= bound, "{case}");
            let apart = length(minus(ours.point, theirs.point));
            assert!((apart - least).abs() <= bound, "{case}");
            let placed = [triangles[0], triangles[1].map(place)];
            for (Closest { point, u, v, .. }, [a, b, c]) in found.into_iter().zip(placed) {
                assert!(u >= 0.0 && v >= 0.0 && u + v <= 1.0, "{case}");
                let by_weights = along(mix(a, b, u), minus(c, a), v);
                assert!(length(minus(by_weights, point)) <= bound, "{case}");
            }
            assert!(triangles.into_iter().all(has_area), "{case}");
            assert_eq!(within(0.0).is_some(), least == 0.0, "{case}");
            assert!(within(least + bound).is_some(), "{case}");
            assert_eq!(within(least - bound), None, "{case}");
        }
    }
    least
}

fn random_turn(shift: Point, rng: &mut StdRng) -> Matrix {
    turned(from_fn(|_| rng.random_range(0.0..7.0)), shift)
}

#[test]
fn parallel_faces_and_edges_on_a_lattice() {
    let (rng, mut touching) = (&mut StdRng::seed_from_u64(1), [0; 2]);
    for _ in 0..cases(200) {
        let (map, step) = (exact_map(rng), solids::lattice_point(4, rng));
        let second = mapped(&lattice_soup(3, rng), |p| map(along(p, step, 1.0)));
        let first = mapped(&lattice_soup(3, rng), &map);
        touching[usize::from(check([&first, &second], None, rng) == 0.0)] += 1;
    }
    assert!(touching[0] > 0 && touching[1] > 0);
}

#[test]
fn slivers_and_edges_that_are_almost_parallel() {
    let rng = &mut StdRng::seed_from_u64(2);
    for _ in 0..cases(600) {
        let (a, b) = (random_point(rng), random_point(rng));
        let [tilt, width, away] = from_fn(|_| 10_f64.powi(-rng.random_range(0..17)));
        let mut sliver = |away: f64| {
            let shift = random_point(rng);
            let mut near = |share: f64, by: f64| {
                let share = share + rng.random_range(-0.4..0.4);
                along(along(mix(a, b, share), shift, away), random_point(rng), by)
            };
            let mut thin = [near(0.0, tilt), near(1.0, tilt), near(0.5, width)];
            thin.rotate_left(rng.random_range(0..3));
            [thin]
        };
        let both = [sliver(0.0), sliver(away)];
        check([&both[0], &both[1]], None, rng);
    }
}

#[test]
fn parts_that_touch_or_miss_by_a_rounding() {
    let (rng, mut hairs) = (&mut StdRng::seed_from_u64(3), 0);
    // Fewer cases could hold no gap of one rounding.
    for case in 0..cases(400).max(40) {
        let scale = 2_f64.powi([0, 0, -150, 150][rng.random_range(0..4)]);
        let by = match case % 3 {
            0 => None,
            1 => Some(random_turn(random_point(rng), rng)),
            _ => Some(matrix(from_fn(|_| random_point(rng).map(|x| x * scale)))),
        };
        let soup = grazing_soup(3, rng);
        let first = mapped(&soup[..1], |p| by.map_or(p, |by| rounded_image(&by, p)));
        let least = check([&first, &soup[1..]], by.as_ref(), rng);
        hairs += usize::from(least > 0.0 && least < 1e-15);
    }
    assert!(hairs > 0);
}

#[test]
fn whole_meshes_near_far_and_one_round_the_other() {
    let rng = &mut StdRng::seed_from_u64(4);
    let ring = widened(&meshes::ring(9));
    for case in 0..cases(18) {
        let away = [0.0, 1.0, 2.0, 2.5, 30.0, 1e9][case % 6];
        let centre = [0.0, 6.4e6][rng.random_range(0..2)];
        let shift = along([centre; 3], meshes::direction(rng).map(f64::from), away);
        let first = mapped(&ring, |p| p.map(|x| x + centre));
        let size = if away == 0.0 { 0.25 } else { 1.0 };
        let second = mapped(&ring, |p| p.map(|x| x * size));
        check([&first, &second], Some(&random_turn(shift, rng)), rng);
    }
}

#[test]
fn soups_under_any_matrix_at_any_scale() {
    let rng = &mut StdRng::seed_from_u64(5);
    for _ in 0..cases(60) {
        let scales: [f64; 3] =
            from_fn(|_| 2_f64.powi([0, 0, 0, -170, 225][rng.random_range(0..5)]));
        let [first, second] = [scales[0], scales[1]].map(|scale| {
            let speck = |_| {
                let centre = random_point(rng);
                from_fn(|_| along(centre, random_point(rng), 0.1).map(|x| x * scale))
            };
            Vec::<Triangle>::from_iter((0..[40, 9][usize::from(scales != [1.0; 3])]).map(speck))
        });
        let by = matrix(from_fn(|_| random_point(rng).map(|x| x * scales[2])));
        check([&first, &second], Some(&by), rng);
    }
}

#[test]
fn a_radius_that_ends_at_the_gap_reaches_across_it() {
    let rng = &mut StdRng::seed_from_u64(6);
    let cubes = solids::meshes(&voxels(4, |_| true, rng), rng);
    for (shift, radius) in [
        ([0.25, 1.0, 4.5], 0.5),
        ([7.0, 8.0, 0.5], 5.0),
        ([-5.0, 6.0, -6.0], 3.0),
        ([4.0, 4.0, 4.0], 0.0),
    ] {
        let by = turned([0.0; 2], shift);
        for (a, b) in cubes.iter().flat_map(|a| cubes.iter().map(move |b| (a, b))) {
            let within = |radius: f64| a.clearance(b, Some(&by), radius).unwrap();
            assert_eq!(within(radius).unwrap()[0].distance, radius);
            assert_eq!(within(radius.next_down()), None);
        }
    }
    let refusal = cubes[0].clearance(&cubes[1], None, f64::NAN).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::InvalidArgument);
}
