//! Whether one shape covers another.

use std::cmp::Ordering;

use kousa_kit::shapes::*;
use kousa_kit::{cases, flush};
use rand::RngExt;
use rand::rngs::StdRng;

use crate::every_call;
use crate::fuzz::{respelled, seeds};

/// Holds the library to the oracle, and returns its answer.
pub fn check(a: &Geometry, b: &Geometry) -> bool {
    let answer = every_call::covers(a, b);
    assert_eq!(answer, oracle::covers(a, b), "\n{a:?}\n{b:?}");
    assert_eq!(flush::to_zero(|| every_call::covers(a, b)), answer);
    answer
}

fn expect(label: &str, a: &str, b: &str, expected: bool) {
    let (a, b) = (Geometry::parse(a), Geometry::parse(b));
    assert_eq!(check(&a, &b), expected, "{label}: {a:?} {b:?}");
}

/// The table of OGC predicates in docs/planar.md, against their DE-9IM patterns.
fn check_predicates(a: &Geometry, b: &Geometry, matrix: &str) {
    let is = |pattern: &str| {
        let fits = |(wanted, cell)| wanted == '*' || (wanted == 'F') == (cell == 'F');
        pattern.chars().zip(matrix.chars()).all(fits)
    };
    let overlap = every_call::overlap(a, b) == OVERLAPPING;
    let (covers, covered) = (every_call::covers(a, b), every_call::covers(b, a));
    let overlaps_or_crosses = match (a.kind as u32).cmp(&(b.kind as u32)) {
        Ordering::Less => "T*****T**",
        Ordering::Equal => "T*T***T**",
        Ordering::Greater => "T*T******",
    };
    assert_eq!(
        [
            covers && (overlap || b.kind == Kind::Area),
            covers && covered,
            overlap && !covers && !covered
        ],
        [is("T*****FF*"), is("T*F**FFF*"), is(overlaps_or_crosses)],
        "{matrix} {a:?} {b:?}"
    );
}

#[test]
fn the_jts_matrices_both_ways() {
    let Some(lines) = lines("cases/jts_relate.tsv") else {
        return;
    };
    for line in lines {
        let [label, a, b, matrix, _] = Vec::from_iter(line.split('\t'))[..] else {
            panic!("{line}");
        };
        // Rows are the interior, boundary and exterior of `a`, and columns those of `b`.
        let are_empty = |cells: &[usize]| cells.iter().all(|&at| matrix.as_bytes()[at] == b'F');
        let meet = !are_empty(&[0, 1, 3, 4]);
        expect(label, a, b, meet && are_empty(&[6, 7]));
        expect(label, b, a, meet && are_empty(&[2, 5]));
        check_predicates(&Geometry::parse(a), &Geometry::parse(b), matrix);
    }
}

#[test]
fn holes_corners_and_parts_that_touch() {
    let frame = "POLYGON((0 0,9 0,9 9,0 9),(3 3,6 3,6 6,3 6))";
    let ell = "POLYGON((0 0,8 0,8 4,4 4,4 8,0 8))";
    let chessmen = "MULTIPOLYGON(((0 0,4 0,4 4,0 4)),((4 4,8 4,8 8,4 8)))";
    let notched = "POLYGON((0 0,8 0,8 8,0 8),(4 0,7 5,1 5))";
    let perched = "MULTIPOLYGON(((0 0,8 0,8 4,0 4)),((4 4,8 8,0 8)))";
    let dotted = "POLYGON((0 0,8 0,8 8,0 8),(4 4))";
    for (label, a, b, expected) in [
        ("itself", frame, frame, true),
        ("nothing", frame, "POLYGON EMPTY", false),
        ("by nothing", "POLYGON EMPTY", "POINT(1 1)", false),
        ("fills the hole", frame, "POLYGON((3 3,6 3,6 6,3 6))", false),
        ("over the hole", frame, "POLYGON((1 1,8 1,8 8,1 8))", false),
        (
            "the hole's rim",
            frame,
            "LINESTRING(3 3,6 3,6 6,3 6,3 3)",
            true,
        ),
        (
            "a wider hole",
            frame,
            "POLYGON((0 0,9 0,9 9,0 9),(2 2,6 3,7 7,3 6))",
            true,
        ),
        ("across the hole", frame, "LINESTRING(3 3,6 6)", false),
        (
            "along the outline",
            ell,
            "LINESTRING(2 0,8 0,8 4,1 4)",
            true,
        ),
        ("out by a reflex corner", ell, "LINESTRING(2 2,6 6)", false),
        ("past a reflex corner", ell, "LINESTRING(2 6,6 2)", true),
        ("between two tips", ell, "LINESTRING(8 4,4 8)", false),
        ("through a pinch", chessmen, "LINESTRING(1 1,7 7)", true),
        ("along a pinch", chessmen, "LINESTRING(0 4,8 4)", true),
        ("across a pinch", chessmen, "LINESTRING(2 6,6 2)", false),
        (
            "in both parts",
            chessmen,
            "POLYGON((2 1,4 4,6 7,7 6,4 4,1 2))",
            true,
        ),
        (
            "around a pinch",
            chessmen,
            "POLYGON((1 2,2 1,7 6,6 7))",
            false,
        ),
        ("into a touching part", perched, "LINESTRING(4 1,4 7)", true),
        (
            "into a touching hole",
            notched,
            "LINESTRING(4 0,4 3)",
            false,
        ),
        (
            "under a touching hole",
            notched,
            "POLYGON((0 0,8 0,8 1,4 0,0 1))",
            true,
        ),
        (
            "over a ring of one point",
            dotted,
            "POLYGON((1 1,7 1,7 7,1 7))",
            true,
        ),
        ("points", frame, "MULTIPOINT((0 0),(1 1),(3 4))", true),
        (
            "a point in the hole",
            frame,
            "MULTIPOINT((0 0),(4 4))",
            false,
        ),
    ] {
        expect(label, a, b, expected);
    }
}

#[test]
fn outlines_that_run_over_or_cross_themselves() {
    let tiles = "MULTIPOLYGON(((0 0,2 0,2 2,0 2)),((2 0,4 0,4 2,2 2)))";
    let bricks = "MULTIPOLYGON(((0 0,4 0,4 2,0 2)),((0 2,2 2,2 4,0 4)),((2 2,4 2,4 4,2 4)))";
    let halves = "POLYGON((0 0,8 8,0 8,0 0,8 0,8 8))";
    let bridged = "POLYGON((0 0,9 0,9 9,0 9,0 0,4 4,4 6,6 6,6 4,4 4))";
    let spiked = "POLYGON((0 0,8 0,8 4,12 4,2 4,8 4,8 8,0 8))";
    let bow = "POLYGON((0 0,6 6,6 0,0 6))";
    let twice = "POLYGON((0 0,8 0,0 8),(0 0,8 0,0 8))";
    #[rustfmt::skip]
    let cases = [
        ("over a shared edge", tiles, "LINESTRING(1 1,3 1)", true),
        ("the tiles' union", tiles, "POLYGON((0 0,4 0,4 2,0 2))", true),
        ("around a corner on an edge", bricks, "POLYGON((1 1,3 1,3 3,1 3))", true),
        ("through a corner on an edge", bricks, "LINESTRING(1 1,3 3)", true),
        ("two halves in one small ring", halves, "POLYGON((1 3,6 1,7 5,2 7))", true),
        ("over a bridge", bridged, "POLYGON((1 2,2 1,3 2,2 3))", true),
        ("around a bridged hole", bridged, "POLYGON((1 2,8 1,8 8,1 8))", false),
        ("around a spike's tip", spiked, "POLYGON((1 1,7 1,7 7,1 7))", true),
        ("along a spike", spiked, "LINESTRING(1 4,12 4)", true),
        ("across a bare spike", spiked, "LINESTRING(10 3,10 5)", false),
        ("through a knot", bow, "LINESTRING(1 3,5 3)", true),
        ("across a knot", bow, "LINESTRING(3 1,3 5)", false),
        ("a thinner bow", bow, "POLYGON((1 2,5 4,5 2,1 4))", true),
        ("a bow and itself", bow, bow, true),
        ("a doubled ring has no fill", twice, "POLYGON((0 0,8 0,0 8))", false),
        ("so its rim covers it", "LINESTRING(0 0,8 0,0 8,0 0)", twice, true),
    ];
    for (label, a, b, expected) in cases {
        expect(label, a, b, expected);
    }
}

#[test]
fn lines_and_points_cover_only_what_they_hold() {
    let line = "LINESTRING(1 1,7 7)";
    for (label, a, b, expected) in [
        (
            "end to end",
            "MULTILINESTRING((0 0,4 4),(8 8,4 4))",
            line,
            true,
        ),
        (
            "lapped",
            "MULTILINESTRING((5 5,0 0),(3 3,8 8),(0 8,8 0))",
            line,
            true,
        ),
        ("a gap", "MULTILINESTRING((0 0,3 3),(4 4,8 8))", line, false),
        ("a detour", "LINESTRING(0 0,3 3,3 4,4 4,8 8)", line, false),
        ("just its ends", "MULTIPOINT((1 1),(7 7))", line, false),
        ("an edge-on face", line, "POLYGON((2 2,6 6,3 3))", true),
        (
            "a face's rim",
            "LINESTRING(0 0,4 0,0 4,0 0)",
            "POLYGON((0 0,4 0,0 4))",
            false,
        ),
        ("points on it", line, "MULTIPOINT((1 1),(2 2))", true),
        (
            "a line of one point",
            "MULTIPOINT((1 1),(7 7))",
            "LINESTRING(7 7,7 7)",
            true,
        ),
        (
            "another point",
            "MULTIPOINT((1 1),(7 7))",
            "POINT(2 2)",
            false,
        ),
    ] {
        expect(label, a, b, expected);
    }
}

fn fuzz(count: usize, generate: impl Fn(&mut StdRng) -> [Geometry; 2]) {
    let covers = seeds(count).map(|mut random| {
        let [a, b] = generate(&mut random);
        check(&a, &b)
    });
    let covered = covers.filter(|&covers| covers).count();
    let is_varied = (count / 8..count * 7 / 8).contains(&covered);
    assert!(is_varied || cases(count) != count, "{covered} of {count}");
}

fn nested(random: &mut StdRng, sizes: std::ops::Range<i32>) -> [Geometry; 2] {
    let size = random.random_range(sizes);
    let shapes = random::nested(random, size);
    random::sheared(random, &shapes)
}

#[test]
fn nested_shapes_on_a_lattice() {
    fuzz(15_000, |random| nested(random, 1..4));
    fuzz(150, |random| nested(random, 4..12));
}

fn tangled(random: &mut StdRng) -> [Geometry; 2] {
    let size = random.random_range(1..4);
    match random.random() {
        true => random::walls(random, size),
        false => random::stars(random),
    }
}

#[test]
fn tangled_areas_on_a_lattice() {
    fuzz(6000, |random| {
        let shapes = tangled(random);
        random::sheared(random, &shapes)
    });
    fuzz(30, |random| random::walls(random, 6));
}

#[test]
fn tangled_areas_near_rounding_and_at_all_magnitudes() {
    fuzz(300, |random| {
        let shapes = tangled(random);
        match random.random() {
            true => random::rounded(random, &shapes),
            false => random::stretched(random, &shapes),
        }
    });
}

#[test]
fn nested_shapes_near_rounding_and_at_all_magnitudes() {
    fuzz(500, |random| {
        let shapes = random::nested(random, 2);
        match random.random() {
            true => random::rounded(random, &shapes),
            false => random::stretched(random, &shapes),
        }
    });
}

#[test]
fn a_shape_against_another_spelling_of_itself() {
    fuzz(5000, |random| {
        let [a, _] = random::scribbles(random);
        let mut b = respelled(random, &a);
        b.kind = [b.kind, Kind::Area, Kind::Lines][random.random_range(0..3)];
        [a, b]
    });
}

#[test]
fn one_tooth_among_thousands_decides() {
    for [a, b] in hard::covers(4000) {
        assert!(every_call::covers(&a, &b));
        for tooth in [1, 500, 998] {
            let mut bent = b.clone();
            bent.parts[0][4 * tooth + 1][0] -= 0.5;
            assert!(!every_call::covers(&a, &bent), "tooth {tooth}");
        }
    }
}

#[test]
fn one_strip_among_thousands_decides() {
    let [strips, band] = hard::strips(2000);
    for kind in [Kind::Area, Kind::Lines] {
        let band = Geometry {
            kind,
            ..band.clone()
        };
        assert!(every_call::covers(&strips, &band));
        for missing in [700, 1300] {
            let mut strips = strips.clone();
            strips.parts.remove(missing);
            assert!(!every_call::covers(&strips, &band), "strip {missing}");
        }
    }
}

#[test]
fn a_county_covers_itself_and_its_outline_but_no_neighbour() {
    let Some(counties) = load("counties") else {
        return;
    };
    let small = counties
        .iter()
        .filter(|county| county.points().count() < 30);
    for county in small.take(cases(100)) {
        let (kind, parts) = (Kind::Lines, county.parts.clone());
        let outline = Geometry { kind, parts };
        assert!(check(county, county) && check(county, &outline) && check(&outline, &outline));
    }
    let nested = candidates(&counties)
        .into_iter()
        .flat_map(|(a, b)| [(a, b), (b, a)]);
    for (a, b) in nested.filter(|&(a, b)| every_call::covers(&counties[a], &counties[b])) {
        assert!(oracle::covers(&counties[a], &counties[b]), "{a} and {b}");
    }
}
