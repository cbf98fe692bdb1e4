//! Inside and outside on meshes with holes, overlaps and wrong windings, beside the sum over all
//! triangles.

use std::array::from_fn;
use std::f64::consts::TAU;

use kousa::planar::Location::{self, Inside, OnBoundary, Outside};
use kousa::{Build, Mesh, Triangles};
use kousa_kit::proximity::{Point, Triangle, boxes_meet, distance, has_area};
use kousa_kit::vector::{along, cross, dot, mix};
use kousa_kit::winding::{edge_uses, wind_alike, winding_number};
use kousa_kit::{cases, meshes};
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::locate::{check, on_and_beside, truth};
use crate::solids::{self, exact_map, lattice_point, mapped, random_point, visited, widened};

/// Wound outward. Its last two triangles are its lid.
fn cube(low: Point, side: f64) -> Vec<Triangle> {
    let face = |index: usize| {
        let (axis, level) = (index / 2, index % 2);
        let corner = |[u, v]: [usize; 2]| {
            from_fn(|k| low[k] + side * [level, u, v][(k + 3 - axis) % 3] as f64)
        };
        let [a, b, c, d]: [Point; 4] = [[0, 0], [1, 0], [1, 1], [0, 1]].map(corner);
        match level {
            0 => [[a, c, b], [a, d, c]],
            _ => [[a, b, c], [a, c, d]],
        }
    };
    (0..6).flat_map(face).collect()
}

fn reversed(triangles: &[Triangle]) -> Vec<Triangle> {
    triangles.iter().map(|&[a, b, c]| [a, c, b]).collect()
}

fn flipped_at_random(triangles: &[Triangle], share: f64, rng: &mut StdRng) -> Vec<Triangle> {
    let flip = |&[a, b, c]: &Triangle| {
        if rng.random_bool(share) {
            [a, c, b]
        } else {
            [a, b, c]
        }
    };
    triangles.iter().map(flip).collect()
}

fn mesh_of(triangles: &[Triangle]) -> Mesh {
    Mesh::new_with(Triangles::new(triangles), &Build::new()).unwrap()
}

fn all_over(triangles: &[Triangle], count: usize, rng: &mut StdRng) -> Vec<Point> {
    let [low, high] = mesh_of(triangles).bounds().unwrap();
    let mut point = |_| from_fn(|k| low[k] + (high[k] - low[k]) * rng.random_range(-0.02..1.02));
    (0..count).map(&mut point).collect()
}

/// Holds a mesh of `given` to the winding number of `wound`, and counts the points inside.
fn check_by_sum(
    given: &[Triangle],
    wound: &[Triangle],
    points: &[Point],
    rng: &mut StdRng,
) -> usize {
    let open = edge_uses(given)
        .iter()
        .filter(|uses| uses.len() % 2 == 1)
        .count();
    let mesh = mesh_of(given);
    assert_eq!(mesh.open_edges(), Ok(open));
    let [low, high] = mesh.bounds().unwrap_or_default();
    let by_sum = |&point: &Point| {
        let holds =
            |&t: &Triangle| boxes_meet(t, [point; 3]) && has_area(t) && distance(point, t) == 0.0;
        if wound.iter().any(holds) {
            return Some((point, OnBoundary));
        }
        let number = winding_number(point, wound).abs();
        let is_inside = number > 0.5 && boxes_meet([low, low, high], [point; 3]);
        let is_clear = !(0.5..0.55).contains(&number);
        is_clear.then_some((point, if is_inside { Inside } else { Outside }))
    };
    let (points, truths): (Vec<Point>, Vec<Location>) = points.iter().filter_map(by_sum).unzip();
    check(given, &points, &truths, rng);
    truths.iter().filter(|&&truth| truth == Inside).count()
}

#[test]
fn a_hole_keeps_the_outside_out_and_an_overlap_is_inside() {
    let rng = &mut StdRng::seed_from_u64(1);
    let whole = cube([0.0; 3], 4.0);
    let points = [[1.0, 2.0, -100.0], [1.0, 2.0, 2.0], [2.5, 2.25, 2.0]];
    for (triangles, open) in [
        (whole[..10].to_vec(), 4),
        ([&whole[..], &whole[10..]].concat(), 4),
        ([whole.clone(), reversed(&whole[10..])].concat(), 4),
        ([whole.clone(), cube([1.5; 3], 4.0)].concat(), 0),
        (whole.repeat(2), 0),
    ] {
        assert_eq!(mesh_of(&triangles).open_edges(), Ok(open));
        check(&triangles, &points, &[Outside, Inside, Inside], rng);
    }
}

#[test]
fn triangles_of_zero_area_may_close_a_mesh() {
    let rng = &mut StdRng::seed_from_u64(2);
    let mut triangles = cube([1.0; 3], 2.0);
    let [a, b, c] = triangles.pop().unwrap();
    let middle = mix(b, c, 0.5);
    triangles.extend([[a, b, middle], [a, middle, c]]);
    for (more, open) in [
        ([a, a, a], 3),
        ([b, c, b], 3),
        ([b, middle, c], 0),
        ([a, a, c], 0),
    ] {
        triangles.push(more);
        for mesh in solids::meshes(&triangles, rng) {
            assert_eq!(
                (mesh.open_edges(), mesh.locate([2.0; 3])),
                (Ok(open), Inside)
            );
        }
    }
    assert_eq!(mesh_of(&[]).open_edges(), Ok(0));
    assert_eq!(mesh_of(&[[b, middle, c]]).open_edges(), Ok(3));
}

#[test]
fn nothing_is_inside_a_flat_sheet() {
    let rng = &mut StdRng::seed_from_u64(3);
    let sheet = mapped(&cube([0.0; 3], 4.0)[10..], |[x, y, _]| [x, y, x + 2.0 * y]);
    let points = [on_and_beside(&sheet, 500, rng), all_over(&sheet, 500, rng)].concat();
    assert_eq!(check_by_sum(&sheet, &sheet, &points, rng), 0);
}

/// On a lattice, most points are exactly under open edges or corners, or on a cap.
#[test]
fn soups_on_a_lattice_go_by_the_sum() {
    let (rng, mut inside) = (&mut StdRng::seed_from_u64(4), 0);
    for _ in 0..cases(120) {
        let map = exact_map(rng);
        let mut soup = Vec::from_iter((0..16).map(|_| from_fn(|_| map(lattice_point(4, rng)))));
        // Neighbours of equal area would leave their winding open.
        soup = wind_alike(&mut soup)
            .iter()
            .map(|group| soup[group[0]])
            .collect();
        if edge_uses(&soup)
            .iter()
            .any(|uses| uses.len() == 2 && uses[0].1 == uses[1].1)
        {
            continue;
        }
        let mut points = on_and_beside(&soup, 30, rng);
        points.extend((0..60).map(|_| map(lattice_point(7, rng).map(|x| x / 2.0))));
        points.extend([-1e70, 1e70].map(|z| [soup[0][0][0], soup[0][0][1], z]));
        inside += check_by_sum(&soup, &soup, &points, rng);
    }
    assert!(inside > 0);
}

#[test]
fn closed_meshes_with_faces_removed_flipped_or_parted_go_by_the_sum() {
    let rng = &mut StdRng::seed_from_u64(5);
    let mut wholes = vec![widened(&meshes::ring(20))];
    wholes.extend(meshes::load("fandisk").map(|mesh| widened(&mesh)));
    for whole in wholes {
        let shrunk =
            |&[a, b, c]: &Triangle| [a, b, c].map(|p| mix(p, mix(a, mix(b, c, 0.5), 0.6), 0.2));
        let mut damaged = vec![Vec::from_iter(whole.iter().map(shrunk))];
        for share in [0.002, 0.1, 0.4] {
            let mut kept = flipped_at_random(&whole, 0.1, rng);
            kept.retain(|_| !rng.random_bool(share));
            damaged.push(kept);
        }
        for given in damaged {
            let mut wound = given.clone();
            wind_alike(&mut wound);
            let count = cases(100).max(30);
            let mut points = [
                all_over(&given, count, rng),
                on_and_beside(&given, count, rng),
            ]
            .concat();
            let corners = (0..count).map(|_| given[rng.random_range(0..given.len())][0]);
            points.extend(corners.map(|[x, y, z]| [x, y, z - 0.125]));
            assert!(check_by_sum(&given, &wound, &points, rng) > 0);
        }
    }
}

#[test]
fn overlapping_copies_are_their_union() {
    let rng = &mut StdRng::seed_from_u64(6);
    let ring = widened(&meshes::ring(8));
    for _ in 0..cases(6) {
        let shifts = [[0.0; 3], random_point(rng), random_point(rng)];
        let wound = shifts
            .map(|shift| mapped(&ring, |p| along(p, shift, 0.4)))
            .concat();
        let points = [all_over(&wound, 150, rng), on_and_beside(&wound, 50, rng)].concat();
        let given = flipped_at_random(&wound, 0.2, rng);
        assert!(check_by_sum(&given, &wound, &points, rng) > 0);
    }
}

#[test]
fn one_shell_may_pass_through_itself() {
    let rng = &mut StdRng::seed_from_u64(12);
    // Each angle about the ring's axis is doubled, so that it goes round twice.
    let twice = |[x, y, z]: Point| {
        let radius = x.hypot(z);
        [(x * x - z * z) / radius, y + 0.1 * x, 2.0 * x * z / radius]
    };
    let wound = mapped(&widened(&meshes::ring(12)), twice);
    let points = [all_over(&wound, 200, rng), on_and_beside(&wound, 50, rng)].concat();
    let is_doubled = |&point: &Point| winding_number(point, &wound).abs() > 1.5;
    assert!(points[..200].iter().any(is_doubled));
    check_by_sum(&flipped_at_random(&wound, 0.5, rng), &wound, &points, rng);
}

#[test]
fn voxels_may_be_separate_cubes() {
    let rng = &mut StdRng::seed_from_u64(7);
    for _ in 0..cases(20) {
        let mut cells = Vec::from_iter((0..64).map(|i| [i % 4, i / 4 % 4, i / 16].map(f64::from)));
        cells.retain(|_| rng.random());
        let map = exact_map(rng);
        let wound = mapped(
            &Vec::from_iter(cells.iter().flat_map(|&cell| cube(cell, 1.0))),
            &map,
        );
        let points = Vec::from_iter((0..200).map(|_| map(lattice_point(17, rng).map(|x| x / 4.0))));
        assert!(check_by_sum(&wound, &wound, &points, rng) > 0);
        // These can't be made to cancel, and keep parity.
        check_by_sum(&flipped_at_random(&wound, 0.5, rng), &wound, &points, rng);
    }
}

#[test]
fn a_free_shell_is_wound_by_its_nesting() {
    let rng = &mut StdRng::seed_from_u64(8);
    let body = cube([0.0; 3], 16.0);
    let [cavity, island, hollow] = [1.0, 2.0, 3.0].map(|low| cube([low; 3], 9.0 - 2.0 * low));
    let points = [0.5, 1.5, 2.5, 3.5, 12.5].map(|x| [x, x + 0.25, x]);
    for case in 0..cases(64) {
        let outer = match case % 4 {
            0 => body.clone(),
            1 => body[..11].to_vec(),
            2 => [body.clone(), cube([12.0; 3], 8.0)].concat(),
            _ => [body.clone(), cube([16.0, 0.0, 0.0], 16.0)].concat(),
        };
        let mut triangles = if rng.random() {
            reversed(&outer)
        } else {
            outer
        };
        for shell in [&cavity, &island, &hollow] {
            let share = [0.0, 0.5, 1.0][rng.random_range(0..3)];
            triangles.extend(flipped_at_random(shell, share, rng));
        }
        triangles.shuffle(rng);
        check(
            &triangles,
            &points,
            &[Inside, Outside, Inside, Outside, Inside],
            rng,
        );
    }
}

/// A fan over a rim of `steps` edges, wound upward.
fn cone(steps: u32, height: f64) -> Vec<Triangle> {
    let rim = |step: u32| {
        let (sin, cos) = (TAU * f64::from(step % steps) / f64::from(steps)).sin_cos();
        [cos, sin, 0.0]
    };
    (0..steps)
        .map(|step| [rim(step), rim(step + 1), [0.0, 0.0, height]])
        .collect()
}

#[test]
fn sheets_on_one_rim_keep_parity_however_they_are_wound() {
    let rng = &mut StdRng::seed_from_u64(9);
    for choice in 0..16 {
        let sheet = |k: usize| {
            flipped_at_random(
                &cone(5, [2.0, 1.0, -1.0, -2.0][k]),
                f64::from(choice >> k & 1),
                rng,
            )
        };
        let triangles = Vec::from_iter((0..4).flat_map(sheet));
        let points = [
            all_over(&triangles, 30, rng),
            vec![[0.0; 3], [0.0, 0.0, 1.5]],
        ]
        .concat();
        let truths = Vec::from_iter(points.iter().map(|&point| truth(point, &triangles, 0)));
        check(&triangles, &points, &truths, rng);
    }
}

/// A search for all the pairs in it would take minutes.
#[test]
fn a_large_fan_may_have_a_cavity() {
    let halves = [cone(50_000, 1.0), cone(50_000, -1.0), cube([-0.1; 3], 0.2)];
    let mesh = mesh_of(&halves.concat());
    assert_eq!(
        [0.0, 0.3, 0.9].map(|x| mesh.locate([x; 3])),
        [Outside, Inside, Outside]
    );
}

#[test]
fn a_refit_answers_as_a_new_mesh_does() {
    let rng = &mut StdRng::seed_from_u64(10);
    let with_second = |low: f64| [cube([0.0; 3], 8.0), cube([low, low, 1.0], 4.0)].concat();
    let mut torn = with_second(1.0);
    torn[11] = torn[11].map(|[x, y, z]| [x, y, z + 1.0]);
    let stacked = [cube([0.0; 3], 8.0), cube([0.0, 0.0, 8.0], 8.0)].concat();
    let mirrored = mapped(&with_second(1.0), |[x, y, z]| [8.0 - x, y, z]);
    let poses = [
        with_second(1.0),
        with_second(6.0),
        with_second(9.0),
        torn,
        stacked,
        mirrored,
    ];
    let points = Vec::from_iter((0..100).map(|_| lattice_point(13, rng).map(|x| x + 0.5)));
    let answers = |mesh: &Mesh| {
        (
            mesh.open_edges(),
            Vec::from_iter(points.iter().map(|&p| mesh.locate(p))),
        )
    };
    let mut mesh = mesh_of(&poses[0]);
    for _ in 0..cases(200) {
        let pose = &poses[rng.random_range(0..poses.len())];
        let shared = rng.random_bool(0.3).then(|| (mesh.clone(), answers(&mesh)));
        mesh.refit(Triangles::new(pose), &Build::new()).unwrap();
        assert!(shared.is_none_or(|(clone, before)| answers(&clone) == before));
        if rng.random_bool(0.8) {
            assert_eq!(answers(&mesh), answers(&mesh_of(pose)));
        }
    }
}

#[test]
fn threads_share_one_survey_and_the_mesh_counts_its_bytes() {
    let triangles = &widened(&meshes::ring(40))[1..];
    let (mut mesh, alone) = (mesh_of(triangles), mesh_of(triangles));
    let unsurveyed = mesh.bytes();
    let inside = meshes::INSIDE_RING.map(f64::from);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(mesh.locate(inside), Inside));
        }
    });
    assert_eq!((alone.open_edges(), mesh.bytes()), (Ok(3), alone.bytes()));
    mesh.refit(Triangles::new(triangles), &Build::new())
        .unwrap();
    assert!(unsurveyed < mesh.bytes() && mesh.bytes() < alone.bytes());
}

/// Winds each closed group of neighbours that meets no other triangle, by its volume and the sum.
fn wind_by_nesting(triangles: &mut [Triangle], groups: &[Vec<usize>]) {
    let mut group_of = vec![0; triangles.len()];
    for (index, group) in groups.iter().enumerate() {
        group.iter().for_each(|&number| group_of[number] = index);
    }
    let mut meets = vec![false; groups.len()];
    for pair in visited(false, |visit| mesh_of(triangles).self_pairs(visit)) {
        let [a, b] = pair.map(|number| group_of[number]);
        (meets[a], meets[b]) = (meets[a] || a != b, meets[b] || a != b);
    }
    for (index, group) in groups
        .iter()
        .enumerate()
        .filter(|(index, _)| !meets[*index])
    {
        let own = Vec::from_iter(group.iter().map(|&number| triangles[number]));
        if has_area(own[0]) && edge_uses(&own).iter().all(|uses| uses.len() % 2 == 0) {
            let others = (0..triangles.len()).filter(|&number| group_of[number] != index);
            let others = Vec::from_iter(others.map(|number| triangles[number]));
            let [a, b, c] = own[0];
            let is_cavity = winding_number(mix(a, mix(b, c, 0.5), 0.6), &others) > 0.5;
            let volume: f64 = own.iter().map(|&[a, b, c]| dot(a, cross(b, c))).sum();
            if is_cavity != (volume < 0.0) {
                group
                    .iter()
                    .for_each(|&number| triangles[number].swap(1, 2));
            }
        }
    }
}

#[test]
fn the_house_and_the_engine_go_by_the_sum() {
    let rng = &mut StdRng::seed_from_u64(11);
    for mesh in ["house", "engine"].into_iter().filter_map(meshes::load) {
        let given = widened(&mesh);
        let mut wound = given.clone();
        let groups = wind_alike(&mut wound);
        wind_by_nesting(&mut wound, &groups);
        let count = cases(100).max(30);
        let points = [
            all_over(&given, count, rng),
            on_and_beside(&given, count, rng),
        ]
        .concat();
        assert!(check_by_sum(&given, &wound, &points, rng) > 0);
    }
}
