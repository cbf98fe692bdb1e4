//! Pairs whose answers are known.

use kousa_kit::shapes::*;

use crate::c::{self, Shape};
use crate::every_call;
use crate::fuzz::seeds;

fn check(label: &str, a: &str, b: &str, expected: u32) {
    check_pair(label, [a, b].map(Geometry::parse), expected);
}

fn check_pair(label: &str, [a, b]: [Geometry; 2], expected: u32) {
    assert_eq!(
        every_call::overlap(&a, &b),
        expected,
        "{label}: {a:?} {b:?}"
    );
    assert_eq!(
        oracle::overlap(&a, &b).exact,
        expected,
        "the oracle on {label}"
    );
}

#[test]
fn the_jts_cases() {
    let Some(lines) = lines("cases/jts_relate.tsv") else {
        return;
    };
    assert_eq!(lines.len(), 553);
    for line in lines {
        let columns = Vec::from_iter(line.split('\t'));
        let mut answers = ["disjoint", "touching", "overlapping"].iter();
        let expected = answers.position(|answer| Some(answer) == columns.last());
        check(columns[0], columns[1], columns[2], expected.unwrap() as u32);
    }
}

#[test]
fn the_near_degenerate_cases() {
    for (kind, [a, b]) in
        seeds(120).flat_map(|mut random| close_calls::near_degenerate(&mut random))
    {
        let (answer, truth) = (every_call::overlap(&a, &b), oracle::overlap(&a, &b));
        assert_eq!(answer, truth.exact, "{kind}: {a:?} {b:?}");
    }
}

#[test]
fn the_known_traps() {
    for (kind, pair, expected) in seeds(8).flat_map(|mut random| close_calls::traps(&mut random)) {
        check_pair(kind, pair, expected);
    }
}

#[test]
fn areas_with_odd_outlines() {
    let square = "POLYGON((0 0,8 0,8 8,0 8))";
    for (label, other, expected) in [
        ("empty", "POLYGON EMPTY", DISJOINT),
        ("equal", "POLYGON((8 8,8 0,0 0,0 8,8 8))", OVERLAPPING),
        (
            "traced twice",
            "POLYGON((0 0,8 0,8 8,0 8,0 0,8 0,8 8,0 8))",
            TOUCHING,
        ),
        (
            "fills a hole",
            "POLYGON((-1 -1,9 -1,9 9,-1 9),(0 0,0 8,8 8,8 0))",
            TOUCHING,
        ),
        (
            "in a hole",
            "POLYGON((-2 -2,10 -2,10 10,-2 10),(-1 -1,9 -1,9 9,-1 9))",
            DISJOINT,
        ),
        ("edge-on, inside", "POLYGON((2 2,5 5))", OVERLAPPING),
        (
            "edge-on, corner to corner",
            "POLYGON((0 0,8 8))",
            OVERLAPPING,
        ),
        (
            "edge-on, along an edge",
            "POLYGON((-2 0,12 0,3 0))",
            TOUCHING,
        ),
        ("one point, inside", "POLYGON((2 2))", OVERLAPPING),
        ("one point, on an edge", "POLYGON((2 8))", TOUCHING),
        (
            "a spike that arrives",
            "POLYGON((9 4,8 4,9 4,12 0,12 8))",
            TOUCHING,
        ),
        (
            "a spike that enters",
            "POLYGON((9 4,7 4,9 4,12 0,12 8))",
            OVERLAPPING,
        ),
        (
            "a bow tie beside it",
            "POLYGON((8 0,12 8,12 0,8 8))",
            TOUCHING,
        ),
        (
            "parts that wrap a corner",
            "POLYGON((8 8,8 0,12 4),(8 8,4 12,0 8))",
            TOUCHING,
        ),
    ] {
        check(label, square, other, expected);
    }
}

#[test]
fn a_line_may_cross_an_edge_into_a_hole_that_touches_it() {
    let notched = "POLYGON((0 0,8 0,8 8,0 8),(4 0,7 5,1 5))";
    check("a line", notched, "LINESTRING(4 -3,4 3)", TOUCHING);
    check(
        "beside the hole",
        notched,
        "LINESTRING(0 -1,8 1)",
        OVERLAPPING,
    );
    check("edge-on", notched, "POLYGON((4 -3,4 3))", TOUCHING);
}

#[test]
fn line_ends_count_mod_two() {
    for (lines, expected) in [
        ("LINESTRING(0 0,4 0)", TOUCHING),
        ("LINESTRING(0 0,4 0,4 4,0 0)", OVERLAPPING),
        ("MULTILINESTRING((0 0,4 0),(4 4,0 0))", OVERLAPPING),
        ("MULTILINESTRING((0 0,4 0),(4 4,0 0),(0 0,4 1))", TOUCHING),
        ("MULTILINESTRING((-4 0,4 0),(0 0,4 4))", TOUCHING),
        ("LINESTRING(0 0)", OVERLAPPING),
    ] {
        check("a point", lines, "POINT(0 0)", expected);
        check("a line", lines, "LINESTRING(-1 2,1 -2)", expected);
    }
}

#[test]
fn spirals_and_combs_of_many_sizes() {
    for points in [8, 60, 500, 3000, kousa_kit::cases(10_000).max(8)] {
        for (gap, expected) in [(1.0, DISJOINT), (0.0, TOUCHING), (-0.5, OVERLAPPING)] {
            let spirals = [7, 100].map(|per_turn| hard::spirals(points, per_turn, gap));
            for rings in spirals.into_iter().chain([hard::combs(points, gap)]) {
                let [a, b] = rings.map(Geometry::ring);
                assert_eq!(every_call::overlap(&a, &b), expected, "{points} points");
            }
        }
    }
}

#[test]
fn one_tooth_among_thousands_decides() {
    let [lower, upper] = hard::combs(8000, 1.0);
    for tooth in [0, 1000, 1999] {
        for (shift, expected) in [(0.5, DISJOINT), (1.0, TOUCHING), (1.5, OVERLAPPING)] {
            let mut bent = lower.clone();
            bent[4 * tooth + 2][0] += shift;
            let [a, b] = [bent, upper.clone()].map(Geometry::ring);
            assert_eq!(every_call::overlap(&a, &b), expected, "tooth {tooth}");
        }
    }
}

#[test]
fn a_visit_that_returns_false_is_the_last() {
    let triangle = Geometry::parse("POLYGON((0 0,1 0,0 1))");
    let shapes = [(); 30].map(|_| Shape::new(&triangle));
    assert_eq!(c::pairs(&shapes, OVERLAPPING).len(), 30 * 29 / 2);
    let mut visits = 0;
    let status = c::visit_pairs(&shapes, TOUCHING, |_, _| {
        visits += 1;
        visits < 100
    });
    assert_eq!((status, visits), (0, 100));
}
