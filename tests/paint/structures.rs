//! Frames, lattices, stairs and stacked boxes, from the views of a technical drawing.

use kousa::paint::Painting;
use kousa_kit::cases;
use kousa_kit::figures::{self, Camera, Drawing, Point};
use kousa_kit::vector::{along, cross, dot, scaled, unit};

use crate::sight::{Sight, visible};
use crate::{CAMERA, Matrix, checked, figure};

/// Along the axes, along a face's diagonal, isometric, and from nowhere special.
fn cameras() -> impl Iterator<Item = Camera> {
    let isometric = 0.5f64.sqrt().atan().to_degrees();
    let views = [
        (0.0, 0.0),
        (-90.0, 90.0),
        (45.0, 0.0),
        (45.0, isometric),
        (-135.0, isometric),
        (-53.7, 28.3),
    ];
    views.into_iter().flat_map(|(azimuth, elevation)| {
        [None, Some(2.5)].map(|distance| Camera {
            azimuth,
            elevation,
            distance,
        })
    })
}

fn check_both_ways(drawing: &Drawing, matrix: &Matrix, name: &str) {
    // Fewer samples could all miss the thin beams.
    let samples = cases(300).max(60);
    checked(drawing, Some(matrix), samples, name);
    let painting = visible(drawing, Some(matrix));
    let counts = Sight::new(drawing, matrix, &painting).check(samples);
    let [hidden, shown] = counts.unwrap_or_else(|fault| panic!("{name}: {fault}"));
    assert!(hidden + shown > 0, "{name}");
}

/// As quads and as triangles, in doubles and in floats.
fn check_from_every_view(drawing: Drawing) {
    for (facets, doubles) in [
        ("triangles", drawing.clone().triangulated()),
        ("quads", drawing),
    ] {
        let doubles = doubles.with_edges();
        for (precision, drawing) in [
            ("floats", doubles.clone().in_floats()),
            ("doubles", doubles),
        ] {
            for camera in cameras() {
                let name = format!("{facets} in {precision}, {camera:?}");
                check_both_ways(&drawing, &camera.matrix(&drawing), &name);
            }
        }
    }
}

#[test]
fn frames_are_right() {
    check_from_every_view(figures::space_frame(cases(3).clamp(2, 6), 0.03));
}

#[test]
fn lattices_are_right() {
    check_from_every_view(figures::lattice(cases(3).clamp(2, 6), 0.03));
}

#[test]
fn stairs_are_right() {
    check_from_every_view(figures::stairs(7));
}

#[test]
fn stacked_boxes_are_right() {
    check_from_every_view(figures::stacked_boxes(4));
}

/// Looks at the origin with z up, a focal length of 2, and depths from 0.1 to 1e5.
fn looking_from(eye: Point) -> Matrix {
    let (near, far, away) = (0.1, 1e5, unit(scaled(eye, -1.0)));
    let right = unit(cross(away, [0.0, 0.0, 1.0]));
    let row =
        |axis: Point, scale: f64| [axis[0], axis[1], axis[2], -dot(axis, eye)].map(|x| scale * x);
    let mut rows = [
        row(right, 2.0),
        row(cross(right, away), 2.0),
        row(away, (far + near) / (far - near)),
        row(away, 1.0),
    ];
    rows[2][3] -= 2.0 * far * near / (far - near);
    std::array::from_fn(|entry| rows[entry % 4][entry / 4])
}

/// Cuts along the line of sight leave seams just beside the strokes at the joints.
#[test]
fn no_stroke_shows_through_the_beams_of_a_frame_in_floats() {
    for view in 0..cases(2) {
        let mut quads = figures::space_frame(6, 0.005);
        // Every other frame has its faces halved along their other diagonals.
        (quads.indices.chunks_mut(4)).for_each(|quad| quad.rotate_left(view % 2));
        let sway = [1.7, 2.3, 0.77].map(|rate| (rate * (view / 2) as f64).sin());
        let eye = along([1.1237, -1.4519, 0.9071], sway, 0.3);
        let drawing = quads.triangulated().with_edges().in_floats();
        check_both_ways(&drawing, &looking_from(eye), &format!("from {eye:?}"));
    }
}

/// It has that many when `KOUSA_EFFORT` is 2 or more, and usually 108.
#[test]
fn a_frame_of_432_beams_is_within_the_limit() {
    let side = cases(6).clamp(3, 12);
    let drawing = figures::space_frame(side, 0.005)
        .triangulated()
        .with_edges();
    for visible_only in [false, true] {
        let figure = figure(&drawing).with_visible_only(visible_only);
        let painting = Painting::new(&figure, Some(&CAMERA.matrix(&drawing))).unwrap();
        // Each joint has 48 long items through it, and cuts each at most twice.
        assert!(painting.pieces().len() < side.pow(3) * 48 * 2);
    }
}
