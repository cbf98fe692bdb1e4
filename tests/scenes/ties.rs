//! Instances that touch or share a plane, and others on which floats can't decide.

use kousa_kit::cases;
use kousa_kit::cliffs::{POSES, scenes};
use kousa_kit::instances::{matrix, place};
use kousa_kit::meshes::Obj;
use kousa_kit::rays::{RaySpec, Tally};
use kousa_kit::vector::{along, length, minus};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::layout::{Layout, compare, scene_ray};

#[test]
fn cliffs_in_every_pose() {
    let (rng, mut tally) = (&mut StdRng::seed_from_u64(41), Tally::default());
    for cliff in POSES.into_iter().flat_map(|pose| scenes::all(16, pose)) {
        let (part, instances) = (&cliff.layout.parts[0], &cliff.layout.instances);
        let mut matrices = Vec::from_iter(instances.iter().map(|instance| instance.1));
        let rays = Vec::from_iter(cliff.rays.iter().map(|&[o, d]| RaySpec::new(o, d)));
        let scene = Layout::of(part, &matrices).scene();
        compare(&scene, &Vec::from_iter(rays.iter().map(scene_ray)));

        // The oracle reads every triangle, so it gets only the instances around one hit.
        let aim = rng.random_range(0..rays.len());
        let ([origin, direction], found) =
            (cliff.rays[aim], scene.intersect(&scene_ray(&rays[aim])));
        let t = found.map_or(0.0, |found| found.hit.t);
        let point = along(origin, direction, t);
        matrices
            .retain(|to| instances.len() <= 8 || length(minus(place(to, [0.5; 3]), point)) < 3.0);
        let count = if part.triangles.len() > 100 {
            1
        } else {
            cases(8)
        };
        let some = rays[aim..].iter().take(count).copied();
        tally += Layout::of(part, &matrices).judged(some);
    }
    assert!(tally.ties > tally.rays / 8, "{tally:?}");
}

/// The planes' heights are sums that doubles would round to the same number.
#[test]
fn level_planes_tie_only_at_the_very_same_height() {
    let (rng, mut tally) = (&mut StdRng::seed_from_u64(42), Tally::default());
    for _ in 0..cases(200).max(40) {
        let height = *[1.0, 0.3, 1e-20, 1e-42].choose(rng).unwrap();
        let corners = [[-4.0, -4.0], [4.0, -4.0], [4.0, 4.0], [-4.0, 4.0]];
        let square = Obj {
            positions: corners.map(|[x, y]| [x, y, height]).into(),
            triangles: vec![[0, 1, 2], [0, 2, 3]],
        };
        let up = rng.random_range(0..3);
        let turned = |mut vector: [f32; 3]| {
            vector.rotate_left(up);
            vector
        };
        let matrices = [0; 5].map(|_| {
            let (sin, cos) = [0.0, 0.7_f32].choose(rng).unwrap().sin_cos();
            let [scale, shift] =
                [[1.0, 2.0, -1.0], [0.0, 1.0, height]].map(|some| *some.choose(rng).unwrap());
            let axes = [[cos, sin, 0.0], [-sin, cos, 0.0], [0.0, 0.0, scale]];
            matrix(
                axes.map(turned),
                turned([rng.random_range(0..2) as f32, 0.0, shift]),
            )
        });
        let rays = [[0.0, 0.0], [4.0, 4.0], [0.3, 1.1], [4.0, 0.1]].map(|[x, y]| {
            let from = *[5.0, -5.0].choose(rng).unwrap();
            RaySpec::new(turned([x, y, from]), turned([0.0, 0.0, -from]))
        });
        tally += Layout::of(&square, &matrices).judged(rays);
    }
    assert!(tally.ties > 0 && tally.near_ties > 0, "{tally:?}");
}
