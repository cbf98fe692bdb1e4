//! A painting of what is visible has each stroke once.

use kousa::paint::{Figure, Painting};
use kousa_kit::figures::{self, Camera, Drawing, Point};

use crate::figure;

/// Each stretch's item and the x of its ends, in millionths, by item.
fn stretches(figure: Figure) -> Vec<(u32, [f64; 2])> {
    let painting = Painting::new(&figure.with_visible_only(true), None).unwrap();
    let segments = painting.pieces().filter(|piece| piece.corners.len() == 2);
    let mut found: Vec<_> = segments
        .map(|piece| {
            (
                piece.item,
                [0, 1].map(|k| (1e6 * piece.corners[k].screen[0]).round() / 1e6),
            )
        })
        .collect();
    found.sort_by(|a, b| a.partial_cmp(b).unwrap());
    found
}

/// Segments on one slanting line of the screen, from the x and depth of their ends.
fn in_line(segments: &[[[i32; 2]; 2]]) -> Drawing {
    let point = |[x, depth]: [i32; 2]| [x.into(), 0.3 * f64::from(x), depth.into()];
    Drawing::of(segments.iter().map(|ends| ends.map(point)))
}

#[test]
fn the_nearest_segment_has_the_shared_stretch_and_the_others_keep_the_rest() {
    let drawing = in_line(&[[[2, 0], [3, 0]], [[9, 2], [0, 2]], [[5, 1], [12, 1]]]);
    assert_eq!(
        stretches(figure(&drawing)),
        [
            (0, [2.0, 3.0]),
            (1, [2.0, 0.0]),
            (1, [5.0, 3.0]),
            (2, [5.0, 12.0])
        ]
    );
}

#[test]
fn the_last_segment_has_it_if_they_tie() {
    let drawing = in_line(&[[[0, 0], [4, 4]], [[3, 3], [1, 1]], [[2, 2], [6, 6]]]);
    assert_eq!(
        stretches(figure(&drawing)),
        [(0, [0.0, 1.0]), (1, [2.0, 1.0]), (2, [2.0, 6.0])]
    );
}

#[test]
fn segments_that_cross_in_depth_each_have_their_near_half() {
    let drawing = in_line(&[[[0, 0], [4, 2]], [[0, 2], [4, 0]]]);
    let expected = [(0, [0.0, 2.0]), (1, [2.0, 4.0])];
    assert_eq!(stretches(figure(&drawing)), expected);
    let mut apart = drawing;
    apart.positions[..2]
        .iter_mut()
        .for_each(|end| end[1] += 1e-4);
    assert_eq!(stretches(figure(&apart).with_tolerance(1e-4)).len(), 2);
}

#[test]
fn segments_that_only_meet_or_cross_stay_whole() {
    let mut drawing = in_line(&[[[0, 0], [2, 0]], [[2, 0], [4, 0]]]);
    drawing.add([[0.0, 0.0, 1.0], [4.0, 1.2001, 1.0]]);
    drawing.add([[1.0, 1.0, 2.0], [3.0, -1.0, 2.0]]);
    assert_eq!(
        stretches(figure(&drawing)),
        [
            (0, [0.0, 2.0]),
            (1, [2.0, 4.0]),
            (2, [0.0, 4.0]),
            (3, [1.0, 3.0])
        ]
    );
}

#[test]
fn the_tolerance_decides_what_overlaps_and_what_ties() {
    let level = |y: f64, depth: f64| [[0.0, y, depth], [1.0, y, depth]];
    let items = |second: [Point; 2], tolerance: f64| {
        let drawing = Drawing::of([level(0.0, 0.0), second, level(1.0, 1.0)]);
        let found = stretches(figure(&drawing).with_tolerance(tolerance));
        Vec::from_iter(found.into_iter().map(|(item, _)| item))
    };
    assert_eq!(items(level(5e-4, 5e-4), 0.0), [0, 1, 2]);
    assert_eq!(items(level(5e-4, 5e-4), 5e-4), [1, 2]);
    assert_eq!(items(level(5e-4, 0.01), 5e-4), [0, 2]);
    assert_eq!(items(level(0.01, 0.01), 5e-4), [0, 1, 2]);
}

#[test]
fn hatching_closer_than_the_tolerance_is_thinned_and_not_lost() {
    let line = |k: i32| [0.0, 1.0].map(|x| [x, 1e-3 * f64::from(k), 0.01 * f64::from(k)]);
    let count = stretches(figure(&Drawing::of((0..100).map(line))).with_tolerance(1e-3)).len();
    assert!((20..=50).contains(&count), "{count}");
}

#[test]
fn a_segment_seen_end_on_is_a_dot_unless_a_stroke_is_there() {
    let drawing = in_line(&[
        [[0, 0], [2, 0]],
        [[1, 0], [1, 5]],
        [[4, 3], [4, 1]],
        [[4, 2], [4, 5]],
    ]);
    assert_eq!(
        stretches(figure(&drawing)),
        [(0, [0.0, 2.0]), (2, [4.0, 4.0])]
    );
}

#[test]
fn a_cube_seen_square_on_is_its_front_square() {
    let cube = Drawing::of_blocks([[[0.0; 3], [1.0; 3]]]).with_edges();
    let painting = Painting::new(&figure(&cube).with_visible_only(true), None).unwrap();
    let strokes = painting.pieces().filter(|piece| piece.corners.len() == 2);
    let depths: Vec<f64> = strokes
        .flat_map(|piece| piece.corners)
        .map(|corner| corner.screen[2])
        .collect();
    assert_eq!(depths, [0.0; 8]);
}

#[test]
fn blocks_with_edges_of_their_own_are_drawn_once_though_they_are_turned_and_rounded() {
    let (sin, cos) = 30f64.to_radians().sin_cos();
    let turned =
        figures::stacked_boxes(3).moved(|[x, y, z]| [cos * x - sin * y, sin * x + cos * y, z]);
    let drawing = turned.with_edges().in_floats();
    let camera = Camera {
        azimuth: 30.0,
        elevation: 0.0,
        distance: None,
    };
    let figure = figure(&drawing)
        .with_tolerance(3e-8)
        .with_visible_only(true);
    let painting = Painting::new(&figure, Some(&camera.matrix(&drawing))).unwrap();
    // Six squares in a staircase have 18 sides between them.
    assert_eq!(
        painting
            .pieces()
            .filter(|piece| piece.corners.len() == 2)
            .count(),
        18
    );
}
