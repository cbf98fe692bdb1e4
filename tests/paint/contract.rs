//! What the order and the corners promise.

use std::hash::{DefaultHasher, Hash, Hasher};

use kousa::NO_ID;
use kousa::paint::Painting;
use kousa_kit::figures::{self, Camera, Drawing, Facets, Point};

use crate::{CAMERA, Matrix, checked, figure, items, order, square};

/// Looks down -z from the origin, with the near plane at 1 and the far plane at 3.
const FRUSTUM: Matrix = [
    1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, -2.0, -1.0, 0.0, 0.0, -3.0, 0.0,
];

#[test]
fn an_empty_figure_has_no_pieces() {
    for matrix in [None, Some(&FRUSTUM)] {
        let painting = Painting::new(&figure(&Drawing::default()), matrix).unwrap();
        assert_eq!((painting.pieces().len(), painting.corners().len()), (0, 0));
    }
}

#[test]
fn the_order_is_by_depth_in_the_overlap_and_not_by_mean_depth() {
    let ramp = vec![[0.0, -1.0, 1.0], [20.0, 0.0, -19.0], [0.0, 1.0, 1.0]];
    let patch = vec![[0.0, 0.0, 0.0], [0.5, 0.0, 0.0], [0.0, 0.5, 0.0]];
    assert_eq!(order(&Drawing::of([&patch, &ramp])), [1, 0]);
    assert_eq!(order(&Drawing::of([&ramp, &patch])), [0, 1]);
}

#[test]
fn depths_within_a_billionth_of_the_size_are_equal() {
    let stack = |gap: f64| Drawing::of([square([0.0; 3]), square([0.0, 0.0, gap])]);
    for scale in [1e-30, 1.0, 1e30] {
        let scaled = |gap| stack(gap).moved(|point| point.map(|x| x * scale));
        assert_eq!(order(&scaled(1e-9)), [0, 1]);
        assert_eq!(order(&scaled(-1e-9)), [0, 1]);
        assert_eq!(order(&scaled(1e-8)), [1, 0]);
    }
}

#[test]
fn depth_has_its_own_scale() {
    for height in [1.0, 1e6] {
        let triangle = |depth: f64| [[0.0, 0.0, depth], [1e6, 0.0, depth], [0.0, height, depth]];
        let drawing = Drawing::of([0.5, 0.501].map(triangle));
        assert_eq!(
            items(&Painting::new(&figure(&drawing), None).unwrap()),
            [1, 0]
        );
    }
}

/// Near the eye, the projection's rounding is a million times what it is at the far end.
#[test]
fn a_floor_through_the_near_plane_blurs_no_far_depths() {
    let (near, far) = (0.001, 1e4);
    let mut matrix = FRUSTUM;
    matrix[10] = (far + near) / (near - far);
    matrix[14] = 2.0 * far * near / (near - far);
    let triangle = |z: f64| vec![[-50.0, 0.0, z], [50.0, 0.0, z], [0.0, 80.0, z]];
    let floor =
        [[-1.0, 1.0], [1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].map(|[x, z]| [2e3 * x, -1.0, 2e3 * z]);
    let drawing = Drawing::of([triangle(-1000.0), triangle(-1000.1), floor.to_vec()]);
    let mut painted = items(&Painting::new(&figure(&drawing), Some(&matrix)).unwrap());
    painted.retain(|&item| item < 2);
    assert_eq!(painted, [1, 0]);
}

#[test]
fn coplanar_faces_keep_their_order_and_strokes_follow_them() {
    let drawing = Drawing::of([
        vec![[0.3, 0.1, 0.0]],
        vec![[-0.9, 0.1, 0.0], [0.9, 0.1, 0.0]],
        square([0.2, 0.0, 0.0]),
        square([0.0; 3])
            .iter()
            .map(|p| p.map(|x| 5.0 * x))
            .collect(),
        vec![[0.0, 0.0, 0.0], [0.0, 0.7, 0.0], [0.7, 0.0, 0.0]],
        square([0.2, 0.0, 0.0]),
    ]);
    let drawing = drawing.moved(|[x, y, _]| [x, y, 0.1 * x - 0.7 * y]);
    for (elevation, distance) in [(24.0, None), (24.0, Some(2.5)), (-70.0, Some(2.5))] {
        let matrix = Camera {
            elevation,
            distance,
            ..CAMERA
        }
        .matrix(&drawing);
        let painting = checked(&drawing, Some(&matrix), 300, "decals");
        assert_eq!(items(&painting), [2, 3, 4, 5, 0, 1]);
    }
}

#[test]
fn a_grid_line_follows_the_faces_on_both_its_sides() {
    let drawing = figures::surface_with_grid(12, 1);
    let corners: Vec<&[u32]> = drawing.items().collect();
    let matrix = Camera {
        elevation: 80.0,
        ..CAMERA
    }
    .matrix(&drawing);
    let painted = items(&checked(&drawing, Some(&matrix), 300, "a grid"));
    for (turn, &item) in painted.iter().enumerate() {
        if let &[a, b] = corners[item as usize] {
            let mut later = painted[turn + 1..]
                .iter()
                .map(|&item| corners[item as usize]);
            assert!(!later.any(|face| face.contains(&a) && face.contains(&b)));
        }
    }
}

#[test]
fn markers_come_out_on_their_own_sides() {
    let sheet = Drawing::of([
        square([0.0; 3]),
        vec![[0.9, 0.0, 1e-6]],
        vec![[-0.9, 0.0, -1e-6]],
    ]);
    assert_eq!(
        order(&sheet.moved(|[x, y, z]| [x, y, z - 3.0 * x])),
        [1, 0, 2]
    );
    let cloud = figures::scatter(500);
    checked(&cloud, Some(&CAMERA.matrix(&cloud)), 3000, "a cloud");
}

#[test]
fn the_bias_lifts_strokes_but_not_their_corners() {
    let line = vec![[-0.5, 0.0, 0.01], [0.5, 0.0, -0.01]];
    let drawing = Drawing::of([line, vec![[0.0, 0.5, 0.01]], square([0.0; 3])]);
    let painted = |bias| Painting::new(&figure(&drawing).with_line_bias(bias), None).unwrap();
    let place_of_face = |bias| items(&painted(bias)).iter().position(|&item| item == 2);
    assert_eq!(painted(0.0).pieces().len(), 4);
    for (bias, place) in [(0.02, 0), (1e300, 0), (-0.02, 2)] {
        assert_eq!(
            (painted(bias).pieces().len(), place_of_face(bias)),
            (3, Some(place))
        );
    }
    for corner in painted(0.02).corners() {
        assert_eq!(corner.screen, drawing.positions[corner.vertex[0] as usize]);
    }
    let partly = painted(0.005);
    let cut = partly
        .corners()
        .iter()
        .find(|corner| corner.weight[0] != 1.0)
        .unwrap();
    assert!((cut.screen[0] + 0.25).abs() < 1e-12 && (cut.screen[2] - 0.005).abs() < 1e-12);
}

#[test]
fn a_face_seen_edge_on_is_ordered_and_cut_like_any_other() {
    let wall = |near: f64, far: f64| {
        vec![
            [0.0, -0.5, near],
            [0.0, 0.5, near],
            [0.0, 0.5, far],
            [0.0, -0.5, far],
        ]
    };
    assert_eq!(
        order(&Drawing::of([square([0.0; 3]), wall(0.0, 1.0)])),
        [1, 0]
    );
    assert_eq!(
        order(&Drawing::of([wall(-1.0, 0.0), square([0.0; 3])])),
        [1, 0]
    );
    assert_eq!(
        order(&Drawing::of([square([0.0; 3]), wall(-1.0, 1.0)])),
        [1, 0, 1]
    );
}

#[test]
fn whole_items_come_back_as_they_were() {
    let drawing = Drawing::of([
        square([0.1, 0.0, 3.0]),
        vec![[0.0, 0.0, 2.0], [0.3, 0.7, 2.0]],
        vec![[0.0; 3]],
    ]);
    let painting = checked(&drawing, None, 300, "three items");
    let edges: Vec<u32> = painting
        .corners()
        .iter()
        .map(|corner| corner.edge)
        .collect();
    assert_eq!(edges, [0, 1, 2, 3, 0, NO_ID, NO_ID]);
    for (vertex, corner) in painting.corners().iter().enumerate() {
        assert_eq!(corner.screen, drawing.positions[vertex]);
        assert_eq!(
            (corner.vertex[0], corner.weight),
            (vertex as u32, [1.0, 0.0, 0.0])
        );
    }
}

#[test]
fn weights_are_correct_in_perspective() {
    let drawing = Drawing::of([
        vec![[-1.0, 0.0, -1.5], [1.0, 0.0, -5.5]],
        square([0.0, 0.0, -2.5]),
    ]);
    let painting = checked(&drawing, Some(&FRUSTUM), 300, "a pierced square");
    assert_eq!(items(&painting), [0, 1, 0]);
    let cut = painting.corners()[0];
    let of_far_end = cut.weight[usize::from(cut.vertex[0] == 0)];
    assert!((of_far_end - 0.25).abs() < 1e-12, "{cut:?}");
}

#[test]
fn what_lies_before_the_near_plane_is_clipped() {
    let drawing = Drawing::of([
        vec![[0.0, 0.0, -0.5]],
        square([0.0, 0.0, 4.0]),
        vec![[-1.0, -1.0, -3.0], [0.0, -1.0, 1.0], [1.0, -1.0, -3.0]],
        vec![[0.5, 0.5, 0.0], [0.5, 0.5, -2.0]],
        // Past the far plane, and outside the viewport.
        vec![[90.0, 0.0, -9.0]],
    ]);
    let painting = checked(&drawing, Some(&FRUSTUM), 300, "clipped");
    let mut pieces: Vec<_> = painting.pieces().collect();
    pieces.sort_by_key(|piece| piece.item);
    let sizes: Vec<_> = pieces
        .iter()
        .map(|piece| (piece.item, piece.corners.len()))
        .collect();
    assert_eq!(sizes, [(2, 4), (3, 2), (4, 1)]);
    let on_plane = pieces[0]
        .corners
        .iter()
        .filter(|corner| corner.edge == NO_ID);
    let on_plane: Vec<Point> = on_plane.map(|corner| corner.screen).collect();
    assert_eq!(on_plane, [[-0.5, -1.0, -1.0]]);
    assert_eq!(pieces[1].corners[0].screen, [0.5, 0.5, -1.0]);
}

#[test]
fn any_scale_gives_the_same_pieces() {
    let drawing = figures::crossing_surfaces(6, Facets::Triangles)
        .moved(|[x, y, z]| [x + 0.3 * y, z + 0.4 * y, y]);
    let expected = items(&checked(&drawing, None, 300, "unit size"));
    for exponent in [-900, -200, -30, 30, 200] {
        let scaled = drawing
            .clone()
            .moved(|point| point.map(|x| x * 2f64.powi(exponent)));
        assert_eq!(
            items(&Painting::new(&figure(&scaled), None).unwrap()),
            expected,
            "2^{exponent}"
        );
    }
}

/// A plot of years against millivolts, say. Only its matrix makes a cube of it.
#[test]
fn axes_may_have_any_units() {
    let units = [1e9, 1e-7, 300.0];
    let drawing = figures::crossing_surfaces(8, Facets::Quads);
    let mut matrix = CAMERA.matrix(&drawing);
    let expected = checked(&drawing, Some(&matrix), 300, "unit axes")
        .pieces()
        .len();
    (0..12).for_each(|entry| matrix[entry] /= units[entry / 4]);
    let stretched = drawing.moved(|point: Point| [0, 1, 2].map(|axis| point[axis] * units[axis]));
    assert_eq!(
        Painting::new(&figure(&stretched), Some(&matrix))
            .unwrap()
            .pieces()
            .len(),
        expected
    );
}

#[test]
fn vertices_that_no_item_uses_may_hold_anything() {
    let mut drawing = figures::planes();
    let matrix = CAMERA.matrix(&drawing);
    let paint = |drawing: &Drawing| {
        [None, Some(&matrix)].map(|matrix| Painting::new(&figure(drawing), matrix).unwrap())
    };
    let expected = paint(&drawing);
    drawing
        .positions
        .extend([[f64::NAN; 3], [1e300, f64::INFINITY, 0.0]]);
    assert_eq!(paint(&drawing), expected);
}

#[test]
fn all_code_paths_give_the_same_bits() {
    let mut hasher = DefaultHasher::new();
    for drawing in [
        figures::crossing_planes(12),
        figures::knot([50, 6]),
        figures::random_lines(150),
        figures::bars(4, 1.0),
        figures::rough_surface(12),
    ] {
        let rounded = figure(&drawing)
            .with_tolerance(1e-4)
            .with_visible_only(true);
        for figure in [figure(&drawing), rounded] {
            let painting = Painting::new(&figure, Some(&CAMERA.matrix(&drawing)));
            format!("{:?}", painting.unwrap()).hash(&mut hasher);
        }
    }
    let digest = format!("digest {:x}", hasher.finish());
    println!("{digest}");
    for (_, mut again) in kousa_kit::reruns(kousa::isa()) {
        again.args(["all_code_paths", "--nocapture"]);
        assert!(kousa_kit::hosts::run(&mut again).contains(&digest));
    }
}
