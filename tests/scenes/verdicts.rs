//! A scene answers as one mesh would that held every triangle, moved without rounding.

use std::array::from_fn;

use kousa::Ray;
use kousa_kit::instances::{Matrix, cloud, matrix, place};
use kousa_kit::meshes::{self, Line};
use kousa_kit::rays::{Hard, Precision, RaySpec, Tally, Triangle, on_a_small_stack};
use kousa_kit::vector::along;
use kousa_kit::{cases, flush};

use crate::hard::{layout, place_of};
use crate::layout::{Layout, Placement, compare, judge, scene_ray};

const FLOAT: Precision = Precision::FLOAT;

#[test]
fn hard_scenes() {
    let (mut hard, mut tally) = (Hard::new(21, FLOAT, FLOAT), Tally::default());
    for round in 0..cases(1200) {
        let (size, count) = [(1, 1), (2, 2), (6, 3), (20, 2), (2, 20)][round % 5];
        let (layout, place) = layout(&mut hard, 3, size, count);
        let world = layout.world();
        let exam = world.exam((0..16).map(|_| {
            let [aim, other] = [0; 2].map(|_| world.triangles[hard.below(world.triangles.len())]);
            let mut ray = hard.ray_at(&aim, place_of(&aim, place));
            ray.kinds = [0, 0, 0, 1, 2, 8][hard.below(6)];
            // The same id in another instance must still be hit.
            let keys = [(other.key.0, aim.key.1), other.key];
            ray.skipped = keys.map(|key| (hard.below(6) == 0).then_some(key));
            ray
        }));
        let meshes = layout.meshes(round % 11 < 5);
        let build = || layout.scene_of(&meshes, round);
        let scene = if round % 7 < 3 {
            flush::to_zero(build)
        } else {
            build()
        };
        tally += judge(&exam, &scene);
    }
    println!("{tally:?} on {}", kousa::isa());
    assert!(
        tally.hits > tally.rays / 8 && tally.ties > 0 && tally.near_ties > 0,
        "{tally:?}"
    );
}

#[test]
fn bundles_of_hard_rays() {
    let (mut hard, mut tally) = (Hard::new(22, FLOAT, FLOAT), Tally::default());
    for round in 0..cases(160).max(12) {
        let (size, count) = [(1, 1), (2, 2), (10, 2), (2, 10)][round % 4];
        let (layout, place) = layout(&mut hard, 2, size, count);
        let (world, size) = (layout.world(), [64, 64, 16 + hard.below(120)][round % 3]);
        let aim = world.triangles[0];
        let mut rays = hard.bundle(size, &aim, place_of(&aim, place));
        if round % 5 == 0 {
            rays.iter_mut()
                .for_each(|ray| ray.kinds = hard.below(4) as u32);
        }
        tally += judge(&world.exam(rays), &layout.scene());
    }
    assert!(tally.hits > tally.rays / 16, "{tally:?}");
}

/// A renderer's rays in a cloud of rings: some against the oracle, and all against single calls.
#[test]
fn frames_of_a_cloud() {
    let (ring, mut hard) = (meshes::ring(4), Hard::new(23, FLOAT, FLOAT));
    let matrices = cloud(&[meshes::sphere(&ring.positions); 216], &mut hard.rng);
    let layout = Layout::of(&ring, &matrices);
    let (scene, world) = (layout.scene(), layout.world());
    let outline = Vec::from_iter(matrices.iter().map(|matrix| place(matrix, [0.0; 3])));
    let rows = meshes::camera(&outline, cases(128 * 128).isqrt().next_power_of_two());
    let frame = meshes::frame_of(meshes::in_tiles(&rows), &outline, |[origin, direction]| {
        let nearest = scene.intersect(&Ray::new(origin, direction).into());
        nearest.map(|found| (found.hit.t, found.hit.normal))
    });
    let plain = |&[origin, direction]: &Line| RaySpec::new(origin, direction);
    let segment = |&[origin, direction]: &Line| RaySpec {
        open_ends: true,
        ..RaySpec::between(origin, along(origin, direction, 1.0))
    };
    let every = |lines: &[Line], spec: fn(&Line) -> RaySpec| Vec::from_iter(lines.iter().map(spec));
    let plain = [&rows, &frame.camera, &frame.bounce].map(|lines| every(lines, plain));
    for rays in plain.into_iter().chain([every(&frame.shadow, segment)]) {
        assert!(compare(&scene, &Vec::from_iter(rays.iter().map(scene_ray))) > 0);
        let some = rays[rays.len() / 4..].iter().take(cases(192));
        judge(&world.exam(some.copied()), &scene);
    }
}

/// Every ray passes exactly through the image of each mesh's corner at (0, 0, 0), and all other
/// numbers come from both ends of the floats' range.
#[test]
fn the_widest_numbers_fit_a_small_stack() {
    let (mut hard, mut tally) = (Hard::new(24, FLOAT, FLOAT), Tally::default());
    for round in 0..cases(8) {
        let largest = [1.0, 1e8, 1e17][round % 3];
        let [a, b] = [0; 2].map(|_| hard.wild_point(FLOAT, [FLOAT.least, largest]));
        let hub = hard.wild_point(FLOAT, [FLOAT.least, 1e17]);
        let placement = |_| {
            let axes = from_fn(|_| hard.wild_point(FLOAT, [FLOAT.least, 1e17 / largest]));
            let matrix = matrix(
                axes.map(|axis| axis.map(|x| x as f32)),
                hub.map(|x| x as f32),
            );
            Placement {
                part: 0,
                matrix,
                hidden_from: 0,
            }
        };
        let layout = Layout {
            parts: vec![vec![
                Triangle::new([[0.0; 3], a, b], 0),
                Triangle::new([b, a, [0.0; 3]], 1),
            ]],
            placements: (0..3).map(placement).collect(),
        };
        let rays = (0..24).map(|n| {
            let ray = RaySpec::between(hard.wild_point(FLOAT, [FLOAT.least, FLOAT.most]), hub);
            let [t_min, t_max, _] = hard
                .wild_point(FLOAT, [FLOAT.least, FLOAT.most])
                .map(f64::abs);
            RaySpec {
                range: if n % 3 == 0 {
                    [-t_min, t_max]
                } else {
                    ray.range
                },
                once: n % 5 == 4,
                ..ray
            }
        });
        let exam = layout.world().exam(rays);
        tally += on_a_small_stack(|| judge(&exam, &layout.scene()));
    }
    assert!(tally.ties > tally.rays / 4, "{tally:?}");
}

/// Sizes that grow geometrically make both the top level and the mesh as deep as they get.
#[test]
fn the_deepest_trees_fit_a_small_stack() {
    let sizes = |largest: f32, count: usize| {
        std::iter::successors(Some(largest), |size| Some(size / 2.0)).take(count)
    };
    let triangle =
        |(s, id): (f32, u32)| Triangle::new([[s, s, s], [s, 2.0 * s, s], [s, s, 2.0 * s]], id);
    let scaling =
        |s: f32| -> Matrix { matrix([[s, 0.0, 0.0], [0.0, s, 0.0], [0.0, 0.0, s]], [0.0; 3]) };
    let layout = Layout {
        parts: vec![
            sizes(1.0, 120).zip(0..).map(triangle).collect(),
            vec![triangle((1.0, 0))],
        ],
        placements: Vec::from_iter(sizes(3e17, 170).enumerate().map(|(n, size)| Placement {
            part: usize::from(n % 160 != 0),
            matrix: scaling(size),
            hidden_from: 0,
        })),
    };
    let outward = RaySpec::new([0.0; 3], [1.0, 1.25, 1.25]);
    let inward = RaySpec {
        range: [f64::NEG_INFINITY, 0.0],
        direction: [-1.0, -1.25, -1.25],
        ..outward
    };
    let exam = layout.world().exam([outward, inward]);
    on_a_small_stack(|| {
        let scene = layout.scene();
        assert_eq!(judge(&exam, &scene).hits, 2);
        let [outward, inward] = [outward, inward].map(|ray| scene_ray(&ray));
        assert_eq!(compare(&scene, &[outward].repeat(70)), 70);
        assert_eq!(compare(&scene, &[outward, inward].repeat(35)), 70);
    });
}
