//! Polygons that are concave, not planar, degenerate or huge.

use std::f64::consts::TAU;

use kousa::paint::{Corner, Painting, Piece};
use kousa_kit::cases;
use kousa_kit::figures::{self, Camera, Drawing, Point};
use kousa_kit::vector::{cross, minus, scaled};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::{checked, figure, items, level, order, piece_counts, square};

/// A U, whose notch lies between x = 1 and 2, above y = 1.
fn fork() -> Vec<Point> {
    level(&[
        [0, 0],
        [3, 0],
        [3, 3],
        [2, 3],
        [2, 1],
        [1, 1],
        [1, 3],
        [0, 3],
    ])
}

#[test]
fn an_item_may_pass_through_a_notch_or_a_hole() {
    let frame = level(&[
        [0, 0],
        [3, 0],
        [3, 4],
        [0, 4],
        [0, 0],
        [1, 1],
        [1, 3],
        [2, 3],
        [2, 1],
        [1, 1],
    ]);
    let peg = vec![[1.2, 1.5, -1.0], [1.8, 1.5, -1.0], [1.5, 2.5, 1.0]];
    for ring in [fork(), frame] {
        assert_eq!(piece_counts(&Drawing::of([&ring, &peg])), [1, 1]);
    }
}

#[test]
fn a_concave_face_from_a_text_file_is_still_planar() {
    let peg = vec![[1.2, 1.5, -1.0], [1.8, 1.5, -1.0], [1.5, 2.5, 1.0]];
    let tilted = |[x, y, z]: Point| [x, y, z + x / 3.0 + y / 7.0].map(|x| (x * 1e6).round() / 1e6);
    let drawing = Drawing::of([fork(), peg]).moved(tilted);
    let painting = Painting::new(&figure(&drawing), None).unwrap();
    assert_eq!(painting.pieces().len(), 2);
}

#[test]
fn a_cut_across_both_prongs_leaves_three_pieces() {
    let mut drawing = Drawing::of([fork()]);
    // Two blades that also cross each other, so that the fork doesn't outrank them.
    drawing.add([[-9.0, 1.0, -1.0], [9.0, 1.0, -1.0], [0.0, 5.0, 3.0]]);
    for x in [-3.0, -4.0, -5.0] {
        drawing.add([[x, 1.5, -5.0], [x, 1.6, 5.0]]);
    }
    assert_eq!(piece_counts(&drawing)[..2], [3, 1]);
}

#[test]
fn a_fan_stays_whole_unless_it_folds_over() {
    let saddle = [
        [0.0, 0.0, 0.0],
        [1.0, 0.0, 1.0],
        [1.0, 1.0, 0.0],
        [0.0, 1.0, 1.0],
    ];
    let folded = [
        [0.0, 0.0, 0.0],
        [1.0, 0.0, 1.0],
        [1.0, 1.0, 0.0],
        [0.8, 0.1, -1.0],
    ];
    assert_eq!(order(&Drawing::of([saddle])), [0]);
    assert_eq!(order(&Drawing::of([folded])), [0, 0]);
    // The fan's diagonal is at depth 0. The other diagonal, at depth 1, would hide nothing here.
    assert_eq!(
        order(&Drawing::of([&saddle[..], &[[0.5, 0.5, 0.1]]])),
        [1, 0]
    );
}

/// The area that a painting's pieces cover on the screen, counting each overlap twice.
fn area_covered(painting: &Painting) -> f64 {
    let area = |piece: Piece| {
        let arm = |corner: &Corner| minus(corner.screen, piece.corners[0].screen);
        let fan = piece
            .corners
            .windows(2)
            .map(|rim| cross(arm(&rim[0]), arm(&rim[1]))[2]);
        fan.sum::<f64>().abs() / 2.0
    };
    painting.pieces().map(area).sum()
}

#[test]
fn a_bent_face_keeps_its_notch_at_any_tolerance() {
    let face = [
        [3.634, 1.123, 2.041],
        [1.001, 1.123, 0.603],
        [1.001, 4.123, 0.603],
        [0.123, 4.123, 0.123],
        [0.123, 0.123, 0.123],
        [3.634, 0.123, 2.041],
    ];
    let drawing = Drawing::of([face]);
    for tolerance in [0.0, 1e-7, 0.0005, 0.1] {
        let painting = Painting::new(&figure(&drawing).with_tolerance(tolerance), None).unwrap();
        assert!((area_covered(&painting) - (3.511 + 3.0 * 0.878)).abs() < 1e-12);
        assert_eq!(
            painting.pieces().len(),
            if tolerance < 0.0005 { 4 } else { 1 }
        );
    }
}

#[test]
fn bent_outlines_are_filled_once() {
    let frame = [
        [0, 0],
        [3, 0],
        [3, 4],
        [0, 4],
        [0, 0],
        [1, 1],
        [1, 3],
        [2, 3],
        [2, 1],
        [1, 1],
    ];
    let dart = [[0, 0], [2, 1], [4, 0], [2, 4]];
    let mut rings = vec![fork(), level(&frame), level(&dart)];
    let mut random = StdRng::seed_from_u64(3);
    for count in (0..cases(100)).map(|k| 5 + k % 40) {
        let corner = |k: usize| {
            let (sin, cos) = (TAU * k as f64 / count as f64).sin_cos();
            scaled([cos, sin, 0.0], random.random_range(0.5..2.0))
        };
        rings.push((0..count).map(corner).collect());
    }
    for mut ring in rings {
        let flat = Drawing::of([&ring]);
        let expected = area_covered(&Painting::new(&figure(&flat), None).unwrap());
        for _ in 0..ring.len().min(4) {
            ring.rotate_left(1);
            let bent = Drawing::of([&ring]).moved(|[x, y, _]| [x, y, 0.3 * x + 1e-3 * x * y]);
            let area = area_covered(&checked(&bent, None, 30, "bent"));
            assert!(
                (area - expected).abs() < 1e-9,
                "{area} for {expected}: {ring:?}"
            );
        }
    }
}

#[test]
fn a_huge_bent_outline_is_triangulated() {
    let corner = |k: u32| {
        let (sin, cos) = (TAU * f64::from(k) / 10_000.0).sin_cos();
        scaled([cos, sin, 0.01 * sin * cos], 1.0 - 0.1 * f64::from(k % 2))
    };
    let drawing = Drawing::of([Vec::from_iter((0..10_000).map(corner))]);
    let painting = Painting::new(&figure(&drawing), None).unwrap();
    assert!((area_covered(&painting) - 0.9 * TAU / 2.0).abs() < 1e-5);
}

/// Seen along its own normal, such a cell often looks concave.
#[test]
fn the_cells_of_a_noisy_grid_are_fans() {
    let upright = figures::rough_surface(60).moved(|[x, y, z]| [x, y, 3.0 * z]);
    let turned = upright
        .clone()
        .moved(|[x, y, z]| [0.6 * x - 0.8 * z, y, 0.8 * x + 0.6 * z]);
    for drawing in [turned, upright.moved(|[x, y, z]| [x, 20.0 * y, z])] {
        let items: Vec<&[u32]> = drawing.items().collect();
        for piece in Painting::new(&figure(&drawing), None).unwrap().pieces() {
            let has = |vertex: u32| {
                piece
                    .corners
                    .iter()
                    .any(|c| c.weight[0] == 1.0 && c.vertex[0] == vertex)
            };
            let quad = items[piece.item as usize];
            assert!(piece.corners.len() == 4 || !(has(quad[1]) && has(quad[3])));
        }
    }
}

#[test]
fn polygons_that_enclose_nothing_come_back_in_their_place() {
    for ring in [
        level(&[[0, 0]; 3]),
        level(&[[0, 0]; 7]),
        level(&[[-1, 0], [0, 0], [1, 0]]),
        level(&[[-1, 0], [1, 1], [-1, 0], [1, 1]]),
        level(&[[0, 0], [1, 0], [0, 0], [0, 1], [0, 0]]),
    ] {
        let drawing = Drawing::of([square([0.0, 0.1, -1.0]), ring, square([0.0, 0.1, 1.0])]);
        assert_eq!(order(&drawing), [2, 1, 0]);
    }
}

#[test]
fn a_thousand_duplicates_keep_their_order() {
    for item in [square([0.0; 3]), vec![[0.0; 3], [1.0; 3]], vec![[0.5; 3]]] {
        assert!(
            order(&Drawing::of(vec![item; 1000]))
                .into_iter()
                .eq(0..1000)
        );
    }
}

#[test]
fn huge_outlines_are_ordered_and_cut() {
    let count = cases(5000).clamp(1000, 20_000) as u32;
    let polar = |radius: f64, turns: f64| {
        [
            radius * (TAU * turns).cos(),
            radius * (TAU * turns).sin(),
            0.0,
        ]
    };
    let shares = || (0..count).map(|k| (k, f64::from(k) / f64::from(count)));
    let disc: Vec<Point> = shares().map(|(_, t)| polar(1.0, t)).collect();
    let gear = shares()
        .map(|(k, t)| polar(1.0 - 0.002 * f64::from(k % 2), t))
        .collect();
    let comb = shares().map(|(k, t)| [2.0 * t - 1.0, f64::from(k % 2), 0.0]);
    let comb = comb.chain([[1.0, -1.0, 0.0], [-1.0, -1.0, 0.0]]).collect();
    let coil = |t: f64, width: f64| polar(0.1 + 0.8 * t + width, 10.0 * t);
    let spiral = shares()
        .map(|(_, t)| coil(t, 0.0))
        .chain(shares().rev().map(|(_, t)| coil(t, 0.04)))
        .collect();
    for (name, ring) in [
        ("disc", disc),
        ("gear", gear),
        ("comb", comb),
        ("spiral", spiral),
    ] {
        let other: Vec<Point> = ring
            .iter()
            .map(|&[x, y, _]| [y, x, 0.5 * y + 0.1])
            .collect();
        let other = if name == "comb" {
            vec![[-2.0, 0.0, -1.0], [2.0, 0.0, -1.0], [0.0, 2.0, 3.0]]
        } else {
            other
        };
        checked(&Drawing::of([ring, other]), None, 60, name);
    }
}

#[test]
fn a_waterfall_plot_needs_no_cut() {
    let drawing = figures::waterfall(12);
    for azimuth in [-60.0, 0.0, 90.0] {
        let matrix = Camera {
            azimuth,
            elevation: 30.0,
            distance: Some(2.5),
        }
        .matrix(&drawing);
        assert_eq!(
            checked(&drawing, Some(&matrix), 300, "waterfall")
                .pieces()
                .len(),
            12
        );
    }
}

/// The prongs are apart where the cut passes, and overlap beyond it. That overlap isn't filled.
#[test]
fn a_cut_keeps_the_fill_of_a_ring_that_crosses_itself() {
    let outline = [
        [0, 0],
        [6, 0],
        [6, 4],
        [1, 9],
        [0, 8],
        [5, 3],
        [5, 1],
        [1, 1],
        [1, 3],
        [6, 8],
        [5, 9],
        [0, 4],
    ];
    let mut drawing = Drawing::of([level(&outline)]);
    drawing.add([
        [-9.0, 1.9, -1.0],
        [19.0, 1.9, -1.0],
        [19.0, 2.1, 1.0],
        [-9.0, 2.1, 1.0],
    ]);
    // Lines through the wall give it the most crossings, so that it does the cutting.
    for x in (-8..0).map(f64::from) {
        drawing.add([[x, 0.0, 0.0], [x, 4.0, 0.0]]);
    }
    checked(&drawing, None, 6000, "crossed prongs");
    assert_eq!(piece_counts(&drawing)[..2], [2, 1]);
}

/// Each one's spike lies over the other's face, which makes a cycle that no line parts.
#[test]
fn twin_fans_with_a_spike_keep_their_order() {
    let hub = [-2.0, -1.0, 2.0];
    let fan = [
        hub,
        [-1.0, 0.0, 1.0],
        hub,
        [1.0, 1.0, 0.0],
        [1.0, 1.0, 2.0],
        [-1.0, 2.0, -2.0],
    ];
    let line = [[0.0, -2.0, 1.0], [0.0; 3]];
    checked(
        &Drawing::of([&fan[..], &line, &fan]),
        None,
        300,
        "twin fans",
    );
}

#[test]
fn a_curve_that_lies_on_its_baseline_is_in_order_there() {
    let spectrum = [[0, 0], [1, 2], [2, 0], [9, 0]];
    for is_upright in [false, true] {
        // The baseline slopes away. By its far end alone, it would come before the square.
        let place = |[along, up]: [f64; 2], depth| match is_upright {
            true => [up, along, depth],
            false => [along, up, depth],
        };
        let spectrum = spectrum.map(|corner| corner.map(f64::from));
        let spectrum = spectrum.map(|corner| place(corner, corner[0])).to_vec();
        let drawing = Drawing::of([spectrum, square(place([4.0, 0.0], 7.0))]);
        assert_eq!(order(&drawing), [1, 0]);
    }
}

#[test]
fn a_decal_over_the_edge_of_a_face_from_a_text_file_keeps_its_order() {
    let mut face = level(&[[2, 4], [2, 2], [0, 2], [0, 0], [4, 0], [4, 4]]);
    (face[4][2], face[5][2]) = (1e-6, -1e-6);
    let decal = level(&[[3, -1], [6, 2], [3, 5]]);
    for pair in [[face.clone(), decal.clone()], [decal, face]] {
        let drawing = Drawing::of(pair).moved(|[x, y, z]| [x, y, z + x / 3.0 + y / 7.0]);
        let painting = Painting::new(&figure(&drawing), None).unwrap();
        assert_eq!(items(&painting), [0, 1]);
    }
}
