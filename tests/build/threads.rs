//! Neither the quality nor the threads change an answer.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use kousa::{Build, ErrorKind, Mesh, Triangles, Vertex};
use kousa_kit::cases;

use crate::scenery::*;

fn on_four_threads(count: usize, task: Task<'_>) {
    let next = AtomicUsize::new(0);
    let work = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        indices.take_while(|&index| index < count).for_each(task);
    };
    thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(work))));
}

#[test]
fn each_quality_is_exact() {
    for count in [1, 5, 33, 300] {
        let triangles = soup(count, 3);
        for build in qualities() {
            assert_exact(
                &built(&triangles, &build),
                &triangles,
                &rays_at(&triangles, cases(20).max(4)),
            );
        }
    }
}

#[test]
fn real_threads_make_the_same_tree() {
    let (before, after) = (soup(20_000, 1), soup(20_000, 2));
    let (rays, later_rays) = (rays_at(&before, cases(100).max(8)), rays_at(&after, 8));
    for build in qualities() {
        let mut alone = built(&before, &build);
        assert_as_packets(&alone, &before, &rays);
        let expected = (alone.bytes(), visits(&alone, &rays));
        alone.refit(Triangles::new(&after), &build).unwrap();
        assert_as_packets(&alone, &after, &later_rays);
        for build in [
            build.parallel_for(&backward),
            build.parallel_for(&on_four_threads),
        ] {
            let mut mesh = built(&before, &build);
            assert_eq!((mesh.bytes(), visits(&mesh, &rays)), expected);
            mesh.refit(Triangles::new(&after), &build).unwrap();
            assert_eq!(visits(&mesh, &later_rays), visits(&alone, &later_rays));
        }
    }
}

#[test]
fn the_first_fault_is_named_in_any_order_of_tasks() {
    let mut triangles = soup(20_000, 1);
    (triangles[9_001][1][2], triangles[19_000][0][0]) = (f32::NAN, f32::INFINITY);
    let build = Build::new().parallel_for(&backward);
    let error = Mesh::new_with(Triangles::new(&triangles), &build).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BadCoordinate);
    assert!(
        error
            .to_string()
            .starts_with("triangle 9001: vertex 27004 has z = NaN"),
        "{error}"
    );
}

#[test]
fn a_careless_hook_does_no_harm() {
    let triangles = soup(20_000, 1);
    let rays = rays_at(&triangles, 20);
    let careless =
        |count: usize, task: Task<'_>| [1, 1, count, usize::MAX].into_iter().for_each(task);
    let mesh = built(&triangles, &Build::new().parallel_for(&careless));
    assert_eq!(
        visits(&mesh, &rays),
        visits(&built(&triangles, &Build::new()), &rays)
    );
}

#[test]
fn a_panic_that_the_hook_hides_reaches_the_caller() {
    struct Faulty;
    impl Vertex for Faulty {
        type Real = f32;
        fn position(&self) -> [f32; 3] {
            std::panic::resume_unwind(Box::new(()))
        }
    }
    let hiding = |count: usize, task: Task<'_>| {
        (0..count).for_each(|index| drop(catch_unwind(AssertUnwindSafe(|| task(index)))));
    };
    let (indices, build) = (vec![[0; 3]; 10_000], Build::new().parallel_for(&hiding));
    let job = || Mesh::new_with(Triangles::indexed(&[Faulty], &indices), &build);
    assert!(catch_unwind(AssertUnwindSafe(job)).is_err());
}

#[test]
fn a_small_build_wakes_no_thread() {
    let triangles = soup(2_000, 1);
    let refusing = |_: usize, _: Task<'_>| panic!("the hook was called");
    for build in qualities().map(|build| build.parallel_for(&refusing)) {
        built(&triangles, &build)
            .refit(Triangles::new(&triangles), &build)
            .unwrap();
    }
}

#[test]
fn vertices_for_one_thread_need_not_be_sync() {
    struct Counted(Rc<[f32; 3]>);
    impl Vertex for Counted {
        type Real = f32;
        fn position(&self) -> [f32; 3] {
            *self.0
        }
    }
    let corners =
        [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]].map(|at| Counted(Rc::new(at)));
    let mesh = Mesh::new(Triangles::new(&[corners])).unwrap();
    assert_eq!(mesh.bounds(), Some([[0.0; 3], [1.0, 2.0, 0.0]]));
}
