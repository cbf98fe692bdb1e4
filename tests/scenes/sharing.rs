//! A scene keeps its meshes as they were when it was made.

use std::sync::Barrier;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;

use kousa::{Build, Intersect, Ray, Triangles};
use kousa_kit::cases;
use kousa_kit::instances::{TILTED, UPRIGHT, matrix};
use kousa_kit::meshes::{self, INSIDE_RING};
use kousa_kit::rays::RaySpec;
use kousa_kit::vector::along;

use crate::layout::{Layout, judge};

#[test]
fn meshes_may_be_refitted_and_freed_while_others_query() {
    let ring = meshes::ring(10);
    let layout = Layout::of(
        &ring,
        &[matrix(UPRIGHT, [0.0; 3]), matrix(TILTED, [1.0; 3])],
    );
    let picture = meshes::camera(&ring.positions, 8).into_iter();
    let exam = layout
        .world()
        .exam(picture.map(|[eye, forward]| RaySpec::new(eye, forward)));
    let mut meshes = layout.meshes(false);
    let scene = layout.scene_of(&meshes, 0);
    let (start, done) = (Barrier::new(3), AtomicBool::new(false));
    let query = || {
        start.wait();
        // The last round starts after the mesh is freed.
        let mut last = false;
        while !last {
            last = done.load(Relaxed);
            assert!(judge(&exam, &scene).hits > 0);
        }
    };
    let change = || {
        start.wait();
        for step in 1..=cases(20) {
            let lift = |point: [f32; 3]| along(point, [0.0, 3.0, 0.0], step as f32);
            let moved = Vec::from_iter(ring.positions.iter().copied().map(lift));
            meshes[0]
                .refit(Triangles::indexed(&moved, &ring.triangles), &Build::new())
                .unwrap();
            let level = |origin: [f32; 3]| Ray::new(origin, [1.0, 0.0, 0.0]);
            assert!(meshes[0].occluded(&level(lift(INSIDE_RING))));
            assert!(!meshes[0].occluded(&level(INSIDE_RING)));
            assert!(
                layout
                    .scene_of(&meshes, step)
                    .occluded(&level(lift(INSIDE_RING)).into())
            );
        }
        meshes.clear();
    };
    thread::scope(|scope| {
        scope.spawn(query);
        scope.spawn(query);
        let changed = scope.spawn(change).join();
        done.store(true, Relaxed);
        changed.unwrap();
    });
}
