//! Cases that rounding gets wrong. Each test fails if the error bound in its name is zero.

use kousa_kit::shapes::*;
use rand::RngExt;

use crate::c;
use crate::fuzz::seeds;

#[test]
fn turn_bound_covers_points_that_were_rounded_onto_an_edge() {
    for mut random in seeds(2000) {
        let [a, b, apex] = [(); 3].map(|_| [(); 2].map(|_| random.random_range(-9.0..9.0)));
        let share = random.random_range(0.0..1.0);
        let point: Point = [0, 1].map(|axis| a[axis] + share * (b[axis] - a[axis]));
        let expected = oracle::locate(&Geometry::ring(vec![a, b, apex]), &[point], false);
        assert_eq!(
            [c::polygon_locate(&[a, b, apex], point, false)],
            expected[..]
        );
    }
}

/// Triangles on a lattice, with a corner of one on an edge of the other, under exact `scales`.
fn check_corners_on_edges(most: i32, scales: [f64; 2]) {
    for mut random in seeds(500) {
        let [step, p, q, r] =
            [(); 4].map(|_| [(); 2].map(|_| f64::from(random.random_range(-most..most))));
        let rings = [
            vec![p, [0.0; 2], step.map(|x| 7.0 * x)],
            vec![q, r, step.map(|x| 3.0 * x)],
        ];
        let shapes = rings.map(Geometry::ring);
        let truth = oracle::overlap(&shapes[0], &shapes[1]);
        let [a, b] = shapes.map(|shape| shape.map(|[x, y]| [x * scales[0], y * scales[1]]));
        let answer = c::polygons_overlap(&a.parts[0], &b.parts[0]);
        assert!(
            truth.accepts(answer),
            "{answer}, not {truth:?}\n{a:?}\n{b:?}"
        );
    }
}

#[test]
fn gap_bound_covers_products_that_floats_round() {
    check_corners_on_edges(1 << 18, [1.0; 2]);
}

#[test]
fn underflow_covers_products_and_coordinates_too_small_for_floats() {
    check_corners_on_edges(100, [2f64.powi(-79); 2]);
    check_corners_on_edges(100, [2f64.powi(-152), 2f64.powi(48)]);
}
