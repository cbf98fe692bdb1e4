//! The stack and the heap.

use std::thread;

use kousa::{Build, ErrorKind, Intersect, Mesh, Ray, Triangles};
use kousa_kit::figures::Heap;
use kousa_kit::{cases, meshes};

use crate::scenery::*;

#[test]
fn the_deepest_trees_fit_a_fibers_stack() {
    let growing = (0..1300 * 5).map(|number| {
        let r = 1.1_f64.powi(number / 5 - 880) as f32;
        [[r, 0.0, 0.0], [r, r / 100.0, 0.0], [r, 0.0, r / 100.0]]
    });
    let floats = Vec::from_iter(growing);
    // More than one task's share, so that the top stage runs too.
    let doubles = in_doubles(&floats.repeat(2));
    let job = || {
        for build in qualities().map(|build| build.parallel_for(&backward)) {
            let mut mesh = built(&floats, &build);
            mesh.refit(Triangles::new(&floats), &build).unwrap();
            let along = Ray::new([0.0; 3], [1.0, 0.002, 0.002]);
            assert_eq!(mesh.intersect_all(&along, &mut []), floats.len());
            built(&doubles, &build)
                .refit(Triangles::new(&doubles), &build)
                .unwrap();
        }
    };
    let small = thread::Builder::new().stack_size(64 << 10);
    thread::scope(|scope| small.spawn_scoped(scope, job).unwrap().join().unwrap());
}

/// Refuses each allocation in turn, or each few on a slow machine, until the job succeeds.
fn starve<T>(mut job: impl FnMut(usize) -> kousa::Result<T>) -> T {
    for granted in (0..).step_by(4_usize.div_ceil(cases(4)).pow(2)) {
        let held = Heap::held();
        match job(granted) {
            Ok(done) => {
                assert!(granted > 0);
                return done;
            }
            Err(error) => assert_eq!((error.kind(), Heap::held()), (ErrorKind::OutOfMemory, held)),
        }
    }
    unreachable!()
}

#[test]
fn a_build_without_memory_fails_and_leaks_nothing() {
    // The larger has a top stage.
    for (count, build) in [300, 10_000, 300].into_iter().zip(qualities()) {
        let (triangles, build) = (soup(count, 1), build.parallel_for(&backward));
        let mesh = starve(|granted| {
            Heap::granting(granted, || {
                Mesh::new_with(Triangles::new(&triangles), &build)
            })
        });
        assert_as_packets(&mesh, &triangles, &rays_at(&triangles, 8));
    }
}

#[test]
fn a_refit_without_memory_changes_nothing() {
    let (before, after, build) = (
        soup(10_000, 1),
        soup(10_000, 2),
        Build::new().parallel_for(&backward),
    );
    let rays = rays_at(&before, 4);
    for shared in [false, true] {
        let mut mesh = built(&before, &build);
        let (_clone, expected) = (
            shared.then(|| mesh.clone()),
            (visits(&mesh, &rays), mesh.bounds()),
        );
        starve(|granted| {
            let outcome = Heap::granting(granted, || mesh.refit(Triangles::new(&after), &build));
            assert!(outcome.is_ok() || (visits(&mesh, &rays), mesh.bounds()) == expected);
            outcome
        });
        assert_as_packets(&mesh, &after, &rays_at(&after, 4));
    }
}

#[test]
fn bytes_is_what_a_mesh_keeps() {
    let triangles = soup(10_000, 1);
    for build in qualities() {
        let held = Heap::held();
        let mesh = built(&triangles, &build);
        assert_eq!(
            (Heap::held() - held) as usize,
            mesh.bytes() - size_of::<Mesh>()
        );
    }
}

#[test]
fn a_mesh_of_doubles_takes_at_most_200_bytes_a_triangle() {
    let real = meshes::NAMES.into_iter().filter_map(meshes::load);
    for triangles in real
        .chain([meshes::ring(40)])
        .map(|mesh| in_doubles(&meshes::corners(&mesh)))
    {
        for build in qualities() {
            assert!(built(&triangles, &build).bytes() <= 200 * triangles.len());
        }
    }
}
