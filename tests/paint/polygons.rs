//! Polygons that are concave, not planar, degenerate or huge.

use std::f64::consts::TAU;

use kousa::paint::Painting;
use kousa_kit::figures::{self, Camera, Drawing, Point};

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
    const COUNT: u32 = 20_000;
    let polar = |radius: f64, turns: f64| {
        [
            radius * (TAU * turns).cos(),
            radius * (TAU * turns).sin(),
            0.0,
        ]
    };
    let shares = || (0..COUNT).map(|k| (k, f64::from(k) / f64::from(COUNT)));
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
