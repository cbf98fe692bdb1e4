//! Bad input, the limit on work, and memory.

use kousa::ErrorKind::{self, *};
use kousa::paint::{Figure, Painting};
use kousa_kit::figures::{self, Camera, Drawing, Facets, Heap};

use crate::{CAMERA, Matrix, dense_share, figure};

#[global_allocator]
static HEAP: Heap = Heap;

const CORNERS: [[f64; 3]; 3] = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];

#[track_caller]
fn assert_refused(figure: Figure, matrix: Option<&Matrix>, kind: ErrorKind, words: &str) {
    let error = Painting::new(&figure, matrix).unwrap_err();
    assert!(
        error.kind() == kind && error.to_string().contains(words),
        "{error:?}"
    );
}

#[test]
fn bad_indices_and_sizes_are_named() {
    let refused = |indices, sizes, kind, words| {
        assert_refused(Figure::new(&CORNERS, indices, sizes), None, kind, words)
    };
    refused(
        &[0, 1, 3],
        &[1, 2],
        BadIndex,
        "item 1: index 3, but there are 3 vertices",
    );
    refused(&[u32::MAX], &[1], BadIndex, "item 0: index 4294967295");
    refused(&[0, 1, 2], &[3, 0], InvalidArgument, "item 1: size 0");
    refused(
        &[0, 1, 2],
        &[2, 2],
        InvalidArgument,
        "item 1: size 2, but 1 indices are left",
    );
    refused(
        &[0, 1, 2],
        &[u32::MAX, 4],
        InvalidArgument,
        "item 0: size 4294967295",
    );
    refused(
        &[0, 1, 2],
        &[2],
        InvalidArgument,
        "add up to 2, but there are 3 indices",
    );
}

#[test]
fn bad_numbers_are_named() {
    let triangle = Figure::new(&CORNERS, &[0, 1, 2], &[3]);
    for bad in [f64::NAN, f64::NEG_INFINITY, 1.1e70] {
        let positions = [CORNERS[0], CORNERS[1], [0.0, bad, 0.0]];
        assert_refused(
            Figure::new(&positions, &[0, 1, 2], &[3]),
            None,
            BadCoordinate,
            "vertex 2: y is",
        );
    }
    for bad in [f64::NAN, f64::INFINITY] {
        let mut matrix = [1.0; 16];
        matrix[7] = bad;
        assert_refused(triangle, Some(&matrix), BadCoordinate, "view_projection[7]");
        assert_refused(
            triangle.with_line_bias(bad),
            None,
            InvalidArgument,
            "line_bias",
        );
    }
    for bad in [f64::NAN, f64::INFINITY, -1e-9] {
        assert_refused(
            triangle.with_tolerance(bad),
            None,
            InvalidArgument,
            "tolerance is",
        );
    }
    assert_refused(
        triangle,
        Some(&[0.0; 16]),
        InvalidArgument,
        "vertex 0: view_projection gives w = 0",
    );
}

#[test]
fn thousands_of_planes_that_all_cross_are_too_large() {
    assert_refused(
        figure(&figures::crossing_planes(5000)),
        None,
        TooLarge,
        "too many items cross or overlap for the limit on work; try a tolerance",
    );
}

#[test]
fn each_refused_allocation_is_reported_and_leaks_nothing() {
    let mut mixed = figures::planes();
    mixed.add([
        [0.0, 0.0, 0.0],
        [0.9, 0.0, 0.5],
        [0.9, 0.9, 0.0],
        [0.8, 0.1, -0.5],
    ]);
    mixed.add([
        [-0.9, 0.0, 0.3],
        [0.0, 0.2, 0.3],
        [0.9, 0.0, 0.3],
        [0.0, 0.9, 0.3],
    ]);
    mixed.add([[-1.0, -1.0, -1.0], [1.0, 0.9, 0.7]]);
    mixed.add([
        [0.9, 0.3, 0.1],
        [0.3, 0.3, 0.0],
        [0.3, 0.9, 0.0],
        [0.0; 3],
        [0.9, 0.0, 0.0],
    ]);
    let from_inside = Camera {
        distance: Some(0.6),
        ..CAMERA
    };
    let from_above = Camera {
        elevation: 80.0,
        ..CAMERA
    };
    let plots = [
        (mixed.clone(), from_inside, false),
        (figures::beams(), from_above, false),
        (mixed.with_edges(), CAMERA, true),
    ];
    for (drawing, camera, visible_only) in plots {
        let figure = figure(&drawing).with_visible_only(visible_only);
        let matrix = camera.matrix(&drawing);
        let expected = Painting::new(&figure, Some(&matrix)).unwrap();
        let held = Heap::held();
        for granted in 0.. {
            match Heap::granting(granted, || Painting::new(&figure, Some(&matrix))) {
                Err(error) => assert_eq!(error.kind(), OutOfMemory),
                Ok(painting) => {
                    assert!(granted > 100 && painting == expected);
                    break;
                }
            }
            assert_eq!(Heap::held(), held);
        }
    }
}

#[test]
fn memory_grows_with_the_items_and_not_with_the_pairs() {
    let bytes_an_item = |drawing: Drawing| {
        let matrix = CAMERA.matrix(&drawing);
        let (_, peak) =
            Heap::peak_during(|| Painting::new(&figure(&drawing), Some(&matrix)).unwrap());
        peak / drawing.sizes.len()
    };
    let surface = |cells| bytes_an_item(figures::surface(cells, Facets::Triangles));
    assert!(surface(120) < surface(20) * 5 / 4);
    let stack = |count| bytes_an_item(figures::slices(count));
    assert!(stack(1000) < stack(100) * 5 / 4);
}

#[test]
fn dense_plots_take_under_two_kilobytes_a_piece() {
    for (name, drawing) in figures::dense_plots(dense_share()) {
        let matrix = CAMERA.matrix(&drawing);
        let (painting, peak) =
            Heap::peak_during(|| Painting::new(&figure(&drawing), Some(&matrix)).unwrap());
        let bytes = peak / painting.pieces().len();
        assert!(bytes < 2000, "{name}: {bytes}");
    }
}
