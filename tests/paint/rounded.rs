//! Coordinates that were rounded, and the tolerance that allows for it.

use kousa::paint::{Figure, Painting};
use kousa_kit::cases;
use kousa_kit::figures::{self, Drawing, Point};
use kousa_kit::vector::{along, cross, dot, unit};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::fuzz::{camera, point, soup};
use crate::grid::Grid;
use crate::truth::{Truth, encloses};
use crate::{CAMERA, Matrix, figure, items, level, square};

const THREE_DECIMALS: f64 = 0.0005;

fn to_three_decimals(point: Point) -> Point {
    point.map(|x| (1e3 * x).round() / 1e3)
}

fn painted(drawing: &Drawing, matrix: Option<&Matrix>, tolerance: f64) -> Painting {
    Painting::new(&figure(drawing).with_tolerance(tolerance), matrix).unwrap()
}

fn outlines(painting: &Painting) -> Vec<Vec<Point>> {
    let outline = |piece: kousa::paint::Piece| piece.corners.iter().map(|c| c.screen).collect();
    painting.pieces().map(outline).collect()
}

#[test]
fn a_marker_in_floats_follows_its_face() {
    let floats = [
        [6.0, 1.0, 0.6],
        [0.0; 3],
        [10.0, 0.0, 1.0],
        [0.0, 10.0, 0.0],
    ];
    let (indices, sizes) = ([0, 1, 2, 3], [1, 3]);
    let order = |figure: Figure| items(&Painting::new(&figure, None).unwrap());
    assert_eq!(order(Figure::from_f32(&floats, &indices, &sizes)), [1, 0]);
    let doubles = floats.map(|position| position.map(f64::from));
    let figure = Figure::new(&doubles, &indices, &sizes);
    assert_eq!(order(figure), [0, 1]);
    assert_eq!(order(figure.with_tolerance(6e-8)), [1, 0]);
}

#[test]
fn the_rounding_of_wide_floats_leaves_depth_its_own_scale() {
    for ([x, y], depths) in [
        ([1e6, 1e6], [0.5, 0.501]),
        ([1920.0, 1080.0], [0.999, 0.9991]),
        ([1.7e9, 100.0], [0.2, 90.0]),
    ] {
        let stacked = depths.map(|z| [[0.0, 0.0, z], [x, 0.0, z], [0.0, y, z]]);
        let figure = Figure::from_f32(stacked.as_flattened(), &[0, 1, 2, 3, 4, 5], &[3, 3]);
        assert_eq!(items(&Painting::new(&figure, None).unwrap()), [1, 0]);
        assert_eq!(
            items(&Painting::new(&figure.with_visible_only(true), None).unwrap()),
            [0]
        );
    }
}

#[test]
fn rings_in_floats_come_back_whole_and_in_order() {
    let drawing = figures::target(20);
    for matrix in [None, Some(CAMERA.matrix(&drawing))] {
        let painting = painted(&drawing, matrix.as_ref(), f64::from(f32::EPSILON) / 2.0);
        assert!(items(&painting).into_iter().eq(0..20));
    }
}

#[test]
fn decals_from_a_text_file_keep_their_order_from_any_side() {
    let fork = level(&[
        [-3, -3],
        [3, -3],
        [3, 3],
        [2, 3],
        [2, 2],
        [-2, 2],
        [-2, 3],
        [-3, 3],
    ]);
    // They all cover the origin, and most are partly over each other's edges.
    let decals = Drawing::of([
        level(&[[-1, -1], [4, -1], [-1, 2]]),
        fork,
        square([0.1, 0.2, 0.0]),
        vec![[-0.02, -0.02, 0.0], [0.03, -0.01, 0.0], [0.0, 0.03, 0.0]],
        level(&[[-2, -1], [0, -2], [2, -1], [2, 1], [0, 2], [-2, 1]]),
        level(&[[-4, -1], [4, 1]]),
        level(&[[0, 0]]),
    ]);
    for seed in 0..cases(300) as u64 {
        let mut random = StdRng::seed_from_u64(seed);
        let [origin, u, other] = [(); 3].map(|()| point(&mut random, false));
        let [u, v] = [u, cross(u, other)].map(unit);
        let drawing = decals
            .clone()
            .moved(|[x, y, _]| to_three_decimals(along(along(origin, u, x), v, y)));
        let distance = (seed % 2 == 0).then_some(3.0);
        let camera = figures::Camera {
            distance,
            ..camera(&mut random)
        };
        let facing = dot(cross(u, v), camera.towards_eye());
        if facing.abs() > 0.4 {
            let order = items(&painted(
                &drawing,
                Some(&camera.matrix(&drawing)),
                THREE_DECIMALS,
            ));
            assert_eq!(order[..5], [0, 1, 2, 3, 4], "seed {seed}");
            assert_eq!(order.len(), 7, "seed {seed}");
        }
    }
}

#[test]
fn what_no_rounding_could_put_in_the_plane_goes_by_depth() {
    let order = |other: Vec<Point>| {
        items(&painted(
            &Drawing::of([square([0.0; 3]), other]),
            None,
            THREE_DECIMALS,
        ))
    };
    assert_eq!(order(square([0.5, 0.0, 0.0009])), [0, 1]);
    assert_eq!(order(square([0.5, 0.0, 0.0011])), [1, 0]);
    // It is within the tolerance where they overlap, but leaves the plane beyond.
    assert_eq!(
        order(vec![
            [0.9995, -0.5, 0.0],
            [2.0, 0.0, 1.0],
            [0.9995, 0.5, 0.0]
        ]),
        [1, 0]
    );
}

#[test]
fn bars_that_poke_through_their_floor_by_rounding_stay_whole() {
    let tilted = |[x, y, z]: Point| [0.8 * x - 0.6 * z, y, 0.6 * x + 0.8 * z];
    let drawing = figures::bars(5, 1.0)
        .with_edges()
        .moved(|point| to_three_decimals(tilted(point.map(|x| x * 1.0123))));
    let count = |tolerance| {
        painted(&drawing, Some(&CAMERA.matrix(&drawing)), tolerance)
            .pieces()
            .len()
    };
    assert!(count(0.0) > drawing.sizes.len());
    assert_eq!(count(THREE_DECIMALS), drawing.sizes.len());
}

/// The picture of a rounded figure is that of the true one, away from outlines and crossings.
#[test]
fn rounded_figures_look_like_the_true_ones() {
    const TOLERANCE: f64 = 1e-6;
    for seed in 0..cases(300) as u64 {
        let mut random = StdRng::seed_from_u64(seed);
        let soup = soup(&mut random, true);
        let is_planar = Truth::new(&soup, None).is_planar;
        let flat = soup
            .items()
            .zip(is_planar)
            .filter(|(_, is_planar)| *is_planar);
        let exact = Drawing::of(
            flat.map(|(item, _)| Vec::from_iter(item.iter().map(|&k| soup.positions[k as usize]))),
        );
        if exact.sizes.is_empty() {
            continue;
        }
        let rounded = exact
            .clone()
            .moved(|point| point.map(|x| x + TOLERANCE * random.random_range(-1.0..1.0)));
        let matrix = figures::Camera {
            distance: Some(3.0),
            ..camera(&mut random)
        }
        .matrix(&exact);
        let paintings = [(&exact, 0.0), (&rounded, TOLERANCE)]
            .map(|(drawing, tolerance)| painted(drawing, Some(&matrix), tolerance));
        assert!(
            paintings[1].pieces().len() <= 25 * exact.sizes.len(),
            "seed {seed}"
        );
        let rings = paintings.each_ref().map(outlines);
        let [low, high] = Grid::new(&rings[0]).bounds;
        let top = |which: usize, spot| {
            let mut pieces = paintings[which].pieces().zip(&rings[which]);
            pieces
                .rfind(|(_, ring)| ring.len() > 2 && encloses(ring, spot))
                .map(|(piece, _)| piece.item)
        };
        for _ in 0..100 {
            let [x, y] = [0, 1].map(|k| low[k] + random.random::<f64>() * (high[k] - low[k]));
            let around = [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0], [0.0; 2]];
            let mut truths = around
                .into_iter()
                .map(|[u, v]| top(0, [x + 1e-4 * u, y + 1e-4 * v]));
            assert!(
                truths.any(|truth| truth == top(1, [x, y])),
                "seed {seed} at {x}, {y}"
            );
        }
    }
}
