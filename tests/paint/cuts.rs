//! Only what crosses, or lies on a cycle, is cut.

use std::f64::consts::TAU;

use kousa_kit::figures::{self, Drawing, Facets, Point};

use crate::{CAMERA, checked, level, order, piece_counts, square};

/// `count` long items round the origin. Each starts behind the last, and ends before the next.
fn ring_of(count: u32, corners: &[Point]) -> Drawing {
    Drawing::of((0..count).map(|k| {
        let (sin, cos) = (TAU * f64::from(k) / f64::from(count)).sin_cos();
        let reach = 1.4 * (TAU / f64::from(2 * count)).tan();
        let turned = |&[out, along, depth]: &Point| {
            [
                out * cos - reach * along * sin,
                out * sin + reach * along * cos,
                depth,
            ]
        };
        corners.iter().map(turned).collect::<Vec<_>>()
    }))
}

const STICK: [Point; 3] = [[1.0, -1.0, 1.0], [1.0, 1.0, -1.0], [1.01, 1.0, -1.0]];

#[test]
fn a_cycle_takes_one_cut() {
    for count in [3, 4, 9] {
        for corners in [&STICK[..], &STICK[..2]] {
            assert_eq!(order(&ring_of(count, corners)).len(), count as usize + 1);
        }
    }
}

#[test]
fn items_before_and_behind_a_cycle_stay_whole() {
    let mut drawing = ring_of(3, &STICK);
    for depth in [-2.0, 2.0] {
        drawing.add(square([0.5, 0.0, depth]));
    }
    let painted = order(&drawing);
    assert_eq!((painted.len(), painted[0], painted[5]), (6, 4, 3));
}

#[test]
fn a_segment_is_cut_and_not_the_face_that_it_pierces() {
    let needle = vec![[-0.5, 0.0, -1.0], [0.5, 0.0, 1.0]];
    assert_eq!(order(&Drawing::of([square([0.0; 3]), needle])), [1, 0, 1]);
}

/// Level faces that take several cells, which meet on the line x = 0.
fn faces_with_a_seam() -> [Vec<Point>; 2] {
    let hexagon = [[0, -2], [2, -1], [2, 1], [0, 2], [-2, 1], [-2, -1]];
    let arrow = [[-2, -2], [2, -2], [2, 2], [0, 1], [-2, 3], [-3, 0]];
    [level(&hexagon), level(&arrow)]
}

#[test]
fn a_face_stays_whole_when_it_is_pierced_on_a_seam() {
    let needle = vec![[-1.5, 0.1, -1.5], [1.0, -0.4, 1.0]];
    let edge_on = vec![[0.0, -1.0, -1.0], [0.0, 0.5, -1.0], [0.0, 0.0, 1.0]];
    for face in faces_with_a_seam() {
        for thin in [&needle, &edge_on] {
            assert_eq!(order(&Drawing::of([face.clone(), thin.clone()])), [1, 0, 1]);
        }
    }
}

#[test]
fn a_polygon_along_one_line_is_cut_once_where_it_pierces_a_face() {
    let face = vec![[2.0, -2.0, -2.0], [-1.0, 1.0, 2.0], [0.0, 2.0, 1.0]];
    let line = [-1.0, 4.0, -3.0, 2.0, 2.0].map(|t| [1.0, t, t]).to_vec();
    assert_eq!(order(&Drawing::of([face, line])), [1, 0, 1]);
}

#[test]
fn a_marker_follows_its_face_though_a_later_line_runs_from_it_to_the_back() {
    let (marker, line) = (
        vec![[1.0, 1.0, 0.0]],
        vec![[1.0, 1.0, 0.0], [0.0, 0.5, 1.0]],
    );
    assert_eq!(
        order(&Drawing::of([marker, line, square([0.0; 3])])),
        [1, 2, 0]
    );
}

#[test]
fn meeting_the_plane_of_a_face_is_not_crossing_it() {
    let beside = vec![[0.0, 0.0, -1.0], [4.0, 0.0, 1.0], [4.0, 1.0, 1.0]];
    let standing_on = vec![[-0.5, 0.0, 0.0], [-0.5, 0.5, 0.0], [-0.9, 0.2, -1.0]];
    let drawing = Drawing::of([beside, standing_on, square([0.0; 3])]);
    assert_eq!(piece_counts(&drawing), [1, 1, 1]);
}

#[test]
fn three_planes_take_four_cuts() {
    let tilted = figures::planes().moved(|[x, y, z]| [x - 0.8 * y, z + 0.4 * (x + y), x + y - z]);
    assert_eq!(order(&tilted).len(), 7);
}

#[test]
fn a_large_plane_cuts_only_the_facets_that_pass_through_it() {
    let mut drawing = figures::surface(12, Facets::Triangles);
    let passes = |item: &[u32]| {
        let is_below = |&vertex: &u32| drawing.positions[vertex as usize][2] < 0.05;
        item.iter().any(is_below) && !item.iter().all(is_below)
    };
    let mut expected: Vec<usize> = drawing
        .items()
        .map(|item| 1 + usize::from(passes(item)))
        .collect();
    drawing.add(square([0.0, 0.0, 0.05]));
    expected.push(1);
    assert_eq!(piece_counts(&drawing), expected);
}

#[test]
fn many_planes_that_all_cross_are_right() {
    let count = order(&figures::crossing_planes(24)).len();
    // No more than if each were cut by all the others.
    assert!(count <= 24 * (1 + 23 * 24 / 2), "{count}");
}

#[test]
fn slices_along_three_axes_are_cut_only_where_they_cross() {
    let count = 8;
    let drawing = figures::slices_three_ways(count);
    let painting = checked(&drawing, Some(&CAMERA.matrix(&drawing)), 600, "slices");
    // As in a BSP tree, each piece parts one box into two.
    assert_eq!(painting.pieces().len(), (count + 1).pow(3) - 1);
}

#[test]
fn a_thicket_of_lines_is_right() {
    let drawing = figures::random_lines(700);
    let painting = checked(&drawing, Some(&CAMERA.matrix(&drawing)), 3000, "lines");
    assert!(painting.pieces().len() < 5 * 700);
}
