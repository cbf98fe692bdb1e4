//! Bad input gets a status and a message, and leaves the outputs alone.

use std::ptr::{null, null_mut};

use kousa_kit::shapes::*;

use crate::c::*;

const NULL_POINTER: u32 = 1;
const INVALID_ARGUMENT: u32 = 2;
const BAD_COORDINATE: u32 = 4;
const TOO_LARGE: u32 = 5;

const BAD: [f64; 5] = [
    f64::NAN,
    -f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    1e70_f64.next_up(),
];
const TRIANGLE: [Point; 3] = [[0.0, 0.0], [4.0, 0.0], [0.0, 4.0]];
const UNTOUCHED: u32 = 77;

#[track_caller]
fn refused(status: u32, expected: u32, message: &str) {
    assert_eq!(status, expected, "{message}");
    assert!(last_error().starts_with(message), "{}", last_error());
}

fn zigzag(count: usize) -> Vec<Point> {
    (0..count).map(|at| [at as f64, (at % 3) as f64]).collect()
}

#[test]
fn a_bad_coordinate_is_found_at_any_place_in_a_ring() {
    for count in (1..=18).chain([32, 33, 64, 65, 70]) {
        for (at, axis, bad) in (0..10 * count).map(|case| (case / 10, case % 2, BAD[case % 5])) {
            let mut ring = zigzag(count);
            ring[at][axis] = bad;
            let place = format!("point {at}: {} is {bad:e}", ["x", "y"][axis]);
            let (mut answer, mut meet) = (UNTOUCHED, true);
            // The other ring is far away, empty, or crosses this one long before its bad point.
            for other in [&[[-9.0, -9.0]; 3][..], &[], &TRIANGLE, &zigzag(12)] {
                for (name, a, b) in [("a", &ring[..], other), ("b", other, &ring[..])] {
                    let message = format!("polygon {name}, {place}");
                    let (a, m, b, n) = (flat(a), a.len(), flat(b), b.len());
                    // SAFETY: the pointers and counts come from slices.
                    unsafe {
                        refused(
                            kousa_polygons_overlap(a, m, b, n, &mut answer),
                            BAD_COORDINATE,
                            &message,
                        );
                        refused(
                            kousa_polygons_intersect(a, m, b, n, &mut meet),
                            BAD_COORDINATE,
                            &message,
                        );
                    }
                }
            }
            // SAFETY: the pointer and count come from a slice.
            let status =
                unsafe { kousa_polygon_locate(flat(&ring), count, -1.0, 9.0, 0, &mut answer) };
            refused(status, BAD_COORDINATE, &format!("ring, {place}"));
            assert_eq!((answer, meet), (UNTOUCHED, true));
        }
    }
}

#[test]
fn a_shape_names_the_part_and_the_position() {
    for (kind, bad) in (0..15).map(|case| (case % 3, BAD[case as usize % 5])) {
        let mut points = zigzag(9);
        points[7][1] = bad;
        let status = Shape::try_new(kind, &points, &[3, 0, 6]).err().unwrap();
        refused(
            status,
            BAD_COORDINATE,
            &format!("part 2, point 4: y is {bad:e}"),
        );
    }
}

#[test]
fn part_sizes_must_add_up() {
    for (sizes, message) in [
        (&[2][..], "part_sizes add up to 2, but there are 3 points"),
        (&[], "part_sizes add up to 0, but there are 3 points"),
        (
            &[2, 2],
            "part 1: size 2, but only 1 of the 3 points are left",
        ),
        (&[1, usize::MAX, 3], "part 1: size"),
    ] {
        let status = Shape::try_new(0, &TRIANGLE, sizes).err().unwrap();
        refused(status, INVALID_ARGUMENT, message);
    }
}

#[test]
fn a_bad_point_is_outside_or_refused() {
    for kind in 0..3 {
        let shape = Shape::try_new(kind, &zigzag(200), &[200]).unwrap();
        for point in BAD
            .into_iter()
            .chain([1e100])
            .flat_map(|bad| [[bad, 1.0], [1.0, bad], [bad; 2]])
        {
            assert_eq!(shape.locate(point), OUTSIDE);
            let mut answers = [UNTOUCHED; 2];
            let status = shape.locate_many(&[[1.0, 1.0], point], &mut answers);
            refused(status, BAD_COORDINATE, "point 1: ");
            let ([x, y], answer) = (point, &mut answers[0]);
            // SAFETY: the ring has three points.
            let status = unsafe { kousa_polygon_locate(flat(&TRIANGLE), 3, x, y, 0, answer) };
            refused(status, BAD_COORDINATE, "the point to locate: ");
            assert_eq!(answers, [UNTOUCHED; 2]);
        }
    }
}

#[test]
fn values_outside_an_enum_are_refused() {
    let status = Shape::try_new(3, &TRIANGLE, &[3]).err().unwrap();
    refused(status, INVALID_ARGUMENT, "kind is 3");
    for at_least in [DISJOINT, 3] {
        let status = visit_pairs(&[], at_least, |_, _| true);
        refused(status, INVALID_ARGUMENT, &format!("at_least is {at_least}"));
    }
    let mut answer = UNTOUCHED;
    // SAFETY: the ring has three points.
    let status = unsafe { kousa_polygon_locate(flat(&TRIANGLE), 3, 1.0, 1.0, 2, &mut answer) };
    refused(status, INVALID_ARGUMENT, "rule is 2");
    assert_eq!(answer, UNTOUCHED);
}

#[test]
fn nulls_and_huge_counts_are_refused_but_empty_arrays_are_not() {
    extern "C" fn stop(_: usize, _: usize, _: *mut std::ffi::c_void) -> bool {
        false
    }
    let shape = Shape::try_new(0, &TRIANGLE, &[3]).unwrap();
    let (ring, mut answer, mut made) = (flat(&TRIANGLE), UNTOUCHED, null_mut());
    let no = |status, name| refused(status, NULL_POINTER, &format!("{name} is NULL"));
    // SAFETY: each pointer is null, or valid for its count, or has a count that no array can have.
    unsafe {
        no(kousa_polygons_overlap(null(), 3, ring, 3, &mut answer), "a");
        no(kousa_polygons_overlap(ring, 3, null(), 3, &mut answer), "b");
        no(
            kousa_polygons_overlap(ring, 3, ring, 3, null_mut()),
            "overlap",
        );
        no(
            kousa_polygons_intersect(ring, 3, ring, 3, null_mut()),
            "meet",
        );
        no(
            kousa_polygon_locate(null(), 3, 0.0, 0.0, 0, &mut answer),
            "ring",
        );
        no(
            kousa_shape_new(0, ring, 3, null(), 1, &mut made),
            "part_sizes",
        );
        no(kousa_shape_new(0, ring, 3, &3, 1, null_mut()), "shape");
        no(
            kousa_shape_locate_many(null(), ring, 1, &mut answer),
            "shape",
        );
        no(
            kousa_shape_locate_many(shape.0, ring, 1, null_mut()),
            "locations",
        );
        let handles = [shape.0.cast_const(), null()];
        no(
            kousa_shapes_pairs(handles.as_ptr(), 2, 1, Some(stop), null_mut()),
            "shape 1",
        );
        no(
            kousa_shapes_pairs(handles.as_ptr(), 1, 1, None, null_mut()),
            "visit",
        );
        let huge = usize::MAX / 16 + 2;
        refused(
            kousa_polygons_overlap(ring, 3, ring, huge, &mut answer),
            TOO_LARGE,
            "b: ",
        );
        refused(
            kousa_shape_new(0, ring, huge, &huge, 1, &mut made),
            TOO_LARGE,
            "points: ",
        );
        assert_eq!((answer, made), (UNTOUCHED, null_mut()));

        assert!(!kousa_shapes_intersect(shape.0, null()));
        assert_eq!(kousa_shapes_overlap(null(), shape.0), DISJOINT);
        assert_eq!(kousa_shape_locate(null(), 0.0, 0.0), OUTSIDE);
        assert_eq!(kousa_shape_bytes(null()), 0);
        kousa_shape_free(null_mut());

        assert_eq!(kousa_polygons_overlap(null(), 0, ring, 3, &mut answer), 0);
        assert_eq!(answer, DISJOINT);
        assert_eq!(kousa_shape_locate_many(shape.0, null(), 0, null_mut()), 0);
        assert_eq!(kousa_shapes_pairs(null(), 0, 1, Some(stop), null_mut()), 0);
        assert_eq!(kousa_shape_new(0, null(), 0, null(), 0, &mut made), 0);
        let empty = Shape(made);
        assert_eq!(
            [empty.overlap(&shape), empty.overlap(&empty)],
            [DISJOINT; 2]
        );
    }
}

#[test]
fn a_layer_refuses_what_it_cannot_use() {
    let triangle = || Shape::try_new(0, &TRIANGLE, &[3]).unwrap();
    let (shapes, with_a_null) = ([triangle()], [triangle(), Shape(null_mut())]);
    let status = Layer::try_new(&with_a_null).err().unwrap();
    refused(status, NULL_POINTER, "shape 1 is NULL");
    assert!(!shapes[0].covers(&with_a_null[1]) && !with_a_null[1].covers(&shapes[0]));

    let (layer, never) = (Layer::new(&shapes), |_, _| panic!("visited"));
    let status = layer.visit(MEETS, &with_a_null, never);
    refused(status, NULL_POINTER, "shape 1 is NULL");
    let status = Layer(null_mut()).visit(MEETS, &shapes, never);
    refused(status, NULL_POINTER, "layer is NULL");
    for relation in [0, 5] {
        let status = layer.visit(relation, &shapes, never);
        refused(status, INVALID_ARGUMENT, &format!("relation is {relation}"));
    }
    for bad in BAD {
        let mut first = [UNTOUCHED; 2];
        let status = layer.locate_many(&[[1.0, 1.0], [1.0, bad]], &mut first);
        refused(status, BAD_COORDINATE, &format!("point 1: y is {bad:e}"));
        assert_eq!(first, [UNTOUCHED; 2]);
    }
}
