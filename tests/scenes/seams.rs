//! No ray slips between instances whose edges coincide, and each crossing counts once.

use std::array::from_fn;

use kousa::{Scene, Side};
use kousa_kit::cases;
use kousa_kit::instances::{TILTED, UPRIGHT, combine, on_a_seam, tile, tiled_box};
use kousa_kit::meshes::Point;
use kousa_kit::rays::RaySpec;
use kousa_kit::vector::{along, minus, scaled};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::layout::{Layout, compare, scene_ray};

const SIDE: usize = 4;

/// The axes and the corner of boxes whose tiles' matrices are exact.
fn frames() -> [([Point; 3], Point); 5] {
    let sheared = [[3.0, 0.0, 0.0], [5.0, 7.0, 0.0], [-1.0, 2.0, -11.0]];
    let squashed = [
        TILTED[0],
        scaled(TILTED[1], 1024.0),
        scaled(TILTED[2], 1.0 / 64.0),
    ];
    [
        (UPRIGHT, [0.0; 3]),
        (TILTED, [-7.0, 3.0, 1.0]),
        (TILTED, [60_000.0, -300.0, 80_000.0]),
        (sheared, [1.0, 2.0, 3.0]),
        (squashed, [0.0; 3]),
    ]
}

/// A ray from the eye through a point, exactly or with a rounded direction.
fn through(eye: Point, target: Point, exactly: bool) -> RaySpec {
    let ray = RaySpec::new(eye, if exactly { target } else { minus(target, eye) });
    RaySpec {
        to_point: exactly,
        ..ray
    }
}

fn crossings(scene: &Scene, ray: RaySpec) -> usize {
    scene.intersect_all(&scene_ray(&RaySpec { once: true, ..ray }), &mut [])
}

#[test]
fn a_box_of_tiles_is_watertight() {
    let rng = &mut StdRng::seed_from_u64(31);
    for (axes, corner) in frames() {
        let tiles = tiled_box(SIDE, axes, corner, rng);
        let layout = Layout::of(&tile(), &tiles);
        let (scene, mut outward) = (layout.scene(), Vec::new());
        let at = |within: Point| along(corner, combine(axes, within), 1.0);
        for (n, tile) in tiles.iter().cycle().take(cases(2000).max(8)).enumerate() {
            // From the middle, many rays run along the planes of the seams.
            let within = from_fn(|_| {
                if n % 4 == 0 {
                    2.0
                } else {
                    rng.random_range(0.5..3.5)
                }
            });
            let target = on_a_seam(tile, rng);
            let ray = through(at(within), target, n % 3 == 0);
            assert_eq!(crossings(&scene, ray), 1, "{ray:?}");
            let side = scene
                .intersect(&scene_ray(&ray))
                .map(|found| found.hit.side());
            assert_eq!(side, Some(Side::Back), "{ray:?}");
            outward.push(ray);

            let ray = through(at(along(within, [0.0, 0.0, 1.0], -6.0)), target, n % 3 == 0);
            assert!([0, 2].contains(&crossings(&scene, ray)), "{ray:?}");
        }
        let rays = Vec::from_iter(outward.iter().map(scene_ray));
        assert_eq!(compare(&scene, &rays), rays.len());
        layout.judged(outward.into_iter().step_by(13));
    }
}

/// Rays from one eye at a run of points along a seam are alike, and all in doubt.
#[test]
fn a_floor_of_tiles_is_watertight() {
    let rng = &mut StdRng::seed_from_u64(32);
    for (axes, corner) in frames() {
        let floor = &tiled_box(SIDE, axes, corner, rng)[..SIDE * SIDE];
        let layout = Layout::of(&tile(), floor);
        let scene = layout.scene();
        let at = |within: Point| along(corner, combine(axes, within), 1.0);
        let steps = cases(64).clamp(8, 4096);
        for (seam, exactly) in [(1.0, true), (2.0, false), (3.0, true)] {
            let on_seam = |n: usize| at([0.0, 1.0 + 2.0 * n as f32 / steps as f32, seam]);
            let rays = (0..steps).map(|n| through(at([-9.0, 2.0, 2.0]), on_seam(n), exactly));
            assert_eq!(rays.clone().find(|&ray| crossings(&scene, ray) != 1), None);
            let front_only = rays.map(|ray| RaySpec {
                culls: [false, true],
                ..ray
            });
            assert_eq!(layout.judged(front_only).hits, steps);
        }
    }
}
