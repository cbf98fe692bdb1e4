//! Bad input, empty meshes, and the limits on stack and magnitude.

use std::array::from_fn;
use std::ops::ControlFlow;

use kousa::planar::Location::{Inside, OnBoundary, Outside};
use kousa::{ErrorKind, Mesh};
use kousa_kit::cases;
use kousa_kit::proximity::Triangle;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::solids::{self, visited, voxels};

const IDENTITY: [f64; 16] = [
    1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1.,
];

fn cubes() -> Vec<Mesh> {
    let rng = &mut StdRng::seed_from_u64(1);
    solids::meshes(&voxels(1, |_| true, rng), rng)
}

#[test]
fn a_bad_point_or_radius_finds_nothing() {
    for cube in cubes() {
        for bad in [f64::NAN, f64::INFINITY, -2e70] {
            let points = [[0.5; 3], [0.5, 0.5, bad]];
            assert_eq!(cube.locate(points[1]), Outside);
            let mut locations = [OnBoundary; 2];
            let error = cube.locate_many(&points, &mut locations).unwrap_err();
            assert_eq!(
                (error.kind(), locations),
                (ErrorKind::BadCoordinate, [OnBoundary; 2])
            );
            assert!(error.to_string().starts_with("point 1 "), "{error}");

            let mut found = [cube.closest(points[0], 1.0); 2];
            assert_eq!(cube.closest_many(&points, f64::INFINITY, &mut found), 1);
            assert_eq!(
                found.map(|found| found.map(|at| at.distance)),
                [Some(0.5), None]
            );
        }
        let mixed = [[0.5; 3], [f64::NAN; 3], [9.0; 3]].repeat(40);
        let mut found = vec![cube.closest(mixed[0], 1.0); mixed.len()];
        assert_eq!(cube.closest_many(&mixed, 1.0, &mut found), 40);
        assert!(
            found
                .iter()
                .enumerate()
                .all(|(i, at)| at.is_some() == (i % 3 == 0))
        );
        assert_eq!(cube.locate([0.5; 3]), Inside);
        assert_eq!(
            [f64::NAN, -1.0].map(|radius| cube.closest([0.0; 3], radius)),
            [None; 2]
        );
        assert!(cube.closest([0.0; 3], f64::MAX).is_some());
    }
}

#[test]
fn a_bad_matrix_is_refused_before_any_visit() {
    let cube = &cubes()[0];
    for (place, value, kind, words) in [
        (5, f64::NAN, ErrorKind::BadCoordinate, "[5]"),
        (12, 2e70, ErrorKind::BadCoordinate, "[12]"),
        (3, 0.5, ErrorKind::InvalidArgument, "transposed"),
        (10, 0.0, ErrorKind::InvalidArgument, "determinant"),
    ] {
        let mut matrix = IDENTITY;
        matrix[place] = value;
        let error = cube
            .pairs(cube, Some(&matrix), |_, _| panic!())
            .unwrap_err();
        assert!(
            error.kind() == kind && error.to_string().contains(words),
            "{error}"
        );
    }
}

#[test]
fn triangles_without_area_take_no_part() {
    let rng = &mut StdRng::seed_from_u64(2);
    let line = [[0.0; 3], [1.0; 3], [2.0; 3]];
    for triangles in [&[][..], &[line; 9]] {
        for (mesh, cube) in solids::meshes(triangles, rng).iter().zip(&cubes()) {
            assert_eq!(mesh.locate([1.0; 3]), Outside);
            assert_eq!(mesh.closest([1.0; 3], f64::INFINITY), None);
            for [a, b] in [[mesh, cube], [cube, mesh]] {
                assert_eq!(a.clearance(b, None, f64::INFINITY).unwrap(), None);
            }
            let found = visited(false, |visit| {
                mesh.self_pairs(&mut *visit);
                mesh.pairs(cube, None, &mut *visit).unwrap();
                cube.pairs(mesh, Some(&IDENTITY), visit).unwrap();
            });
            assert!(found.is_empty());
        }
    }
}

/// Below 1e-70 no verdict is promised, but every call must still return.
#[test]
fn the_widest_numbers_fit_a_small_stack() {
    let rng = &mut StdRng::seed_from_u64(3);
    for case in 0..cases(40) {
        let sizes = [[1e-320, 1e-300, 9e69], [1e-320, 1e-310, 1e-315]][case % 2];
        let mut number = || rng.random_range(-1.0..1.0) * sizes[rng.random_range(0..3)];
        let soup: [Triangle; 6] = from_fn(|_| from_fn(|_| from_fn(|_| number())));
        let matrix = from_fn(|at| if at % 4 == 3 { IDENTITY[at] } else { number() });
        let mesh = solids::meshes(&soup, rng).remove(0);
        let queries = move || {
            let go_on = |_, _| ControlFlow::Continue(());
            mesh.self_pairs(go_on);
            mesh.pairs(&mesh, Some(&matrix), go_on).unwrap();
            let gap = mesh.clearance(&mesh, Some(&matrix), f64::INFINITY);
            assert!(gap.unwrap().is_some());
            let points = soup.as_flattened();
            mesh.locate_many(points, &mut [Outside; 18]).unwrap();
            assert_eq!(
                mesh.closest_many(points, f64::INFINITY, &mut [None; 18]),
                18
            );
            [soup[0][0], [1e70; 3]].map(|point| mesh.closest(point, f64::INFINITY).is_some())
        };
        let thread = std::thread::Builder::new()
            .stack_size(64 << 10)
            .spawn(queries);
        assert_eq!(thread.unwrap().join().unwrap(), [true; 2]);
    }
}
