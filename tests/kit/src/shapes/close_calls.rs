//! Pairs of shapes that are within rounding of a different answer.

use std::f64::consts::TAU;

use rand::RngExt;
use rand::rngs::StdRng;

use super::{DISJOINT, Geometry, Kind, OVERLAPPING, Point, TOUCHING};

/// One pair of each kind, with the kind's name. Only the oracle can tell their answers.
pub fn near_degenerate(random: &mut StdRng) -> Vec<(&'static str, [Geometry; 2])> {
    let shape = |kind, points: &[Point]| Geometry {
        kind,
        parts: vec![points.to_vec()],
    };
    let area = |points: &[Point]| shape(Kind::Area, points);
    let mut pairs = Vec::new();
    for (name, centre, size) in [
        ("a corner by an edge", 0.0, 1.0),
        ("the same, on a map", 1e7, 50.0),
    ] {
        let edge = Edge::new(random, centre, size);
        let corner = edge.almost_on(random);
        pairs.push((name, [edge.triangle(), edge.wedge(corner)]));
    }
    let edge = Edge::new(random, 0.0, 1.0);
    let [p, q] = [(); 2].map(|()| edge.almost_on(random));
    let outside = edge.at(0.5, -1.0);
    pairs.extend([
        (
            "an edge along an edge",
            [edge.triangle(), area(&[p, q, outside])],
        ),
        (
            "a point by an edge",
            [edge.triangle(), shape(Kind::Points, &[p])],
        ),
        (
            "a line's end by a line",
            [edge.ends, [q, outside]].map(|ends| shape(Kind::Lines, &ends)),
        ),
    ]);
    // Doubling and negating are exact, so the origin lies exactly on this edge.
    let start = edge.ends[0];
    let edge = Edge {
        ends: [start, start.map(|x| -2.0 * x)],
    };
    let share = 1e-20 * random.random_range(0.1..1.0);
    for (name, corner) in [
        ("a corner exactly on an edge", start.map(|x| x / 4.0)),
        ("a tiny corner by a long edge", start.map(|x| x * share)),
    ] {
        pairs.push((name, [edge.triangle(), edge.wedge(corner)]));
    }
    let mut node = || [(); 2].map(|()| f64::from(random.random_range(0..6)));
    let on_grid = [(); 2].map(|()| area(&[node(), node(), node()]));
    pairs.push(("triangles on a small grid", on_grid));
    pairs
}

/// An edge with a triangle on its left.
struct Edge {
    ends: [Point; 2],
}

impl Edge {
    fn new(random: &mut StdRng, centre: f64, size: f64) -> Self {
        let start = [(); 2].map(|()| centre + random.random_range(-size..size));
        let (sin, cos) = random.random_range(0.0..TAU).sin_cos();
        Self {
            ends: [start, [start[0] + size * cos, start[1] + size * sin]],
        }
    }

    /// So many of its lengths along it, and to its left, rounded.
    fn at(&self, along: f64, left: f64) -> Point {
        let [[x, y], end] = self.ends;
        let [dx, dy] = [end[0] - x, end[1] - y];
        [x + along * dx - left * dy, y + along * dy + left * dx]
    }

    fn almost_on(&self, random: &mut StdRng) -> Point {
        let rounded = self.at(random.random_range(0.1..0.9), 0.0);
        rounded.map(|x| [x.next_down(), x, x.next_up()][random.random_range(0..3)])
    }

    fn triangle(&self) -> Geometry {
        Geometry::ring(vec![self.ends[0], self.ends[1], self.at(0.4, 0.8)])
    }

    /// A triangle on its right, but for one corner.
    fn wedge(&self, corner: Point) -> Geometry {
        Geometry::ring(vec![corner, self.at(0.1, -0.7), self.at(0.8, -0.9)])
    }
}

/// Kinds of pair that users of other libraries have reported, with their answers.
#[rustfmt::skip]
const TRAPS: [(&str, &str, &str, u32); 12] = [
    ("collinear lines that overlap", "LINESTRING(1 2,10 5)", "LINESTRING(7 4,16 7)", OVERLAPPING),
    ("a line wholly inside", "POLYGON((0 0,11 1,10 9,1 12))", "LINESTRING(3 3,6 7,8 2)", OVERLAPPING),
    ("lines that share an end", "LINESTRING(24.9384012 60.1698557,24.9383105 60.1698214)", "LINESTRING(24.9382671 60.1699032,24.9383105 60.1698214)", TOUCHING),
    ("neighbours along part of an edge", "POLYGON((0 0,4 0,8 8,0 7))", "POLYGON((5 2,12 1,12 12,10 12))", TOUCHING),
    ("a sliver of overlap", "POLYGON((0 0,10 1,0 5))", "POLYGON((0 0,10 -3,10 1,1 0.1))", OVERLAPPING),
    ("a sliver of a gap", "POLYGON((0 0,10 1,0 5))", "POLYGON((0 0,10 -3,10 1,1 0.09999999999999999))", TOUCHING),
    ("a line through a corner", "POLYGON((0 0,5 0,5 3,0 3))", "LINESTRING(2 5,11 -1)", TOUCHING),
    ("a line on a hole's edge", "POLYGON((0 0,9 0,9 9,0 9),(2 2,7 2,7 6,2 6))", "LINESTRING(7 2,7 6)", TOUCHING),
    ("a tiny box on a long edge", "POLYGON((10 50,18 48.4,17 40,9 41))", "POLYGON((14 49.1997,14.001 49.1997,14.001 49.2007,14 49.2007))", OVERLAPPING),
    ("nearly collinear, and far apart", "LINESTRING(3 -9,3 -2,0 -2)", "LINESTRING(0 8,3 8,2.9999999999996 1)", DISJOINT),
    ("a point level with two corners", "POLYGON((0 3,4 0,9 3,5 8))", "POINT(2 3)", OVERLAPPING),
    ("large integers, with a determinant of one", "POLYGON((0 0,800000001 800000003,0 900000000))", "POINT(400000000 400000001)", OVERLAPPING),
];

/// Each trap's name, pair and answer, mirrored and scaled at random in ways that round nothing.
pub fn traps(random: &mut StdRng) -> Vec<(&'static str, [Geometry; 2], u32)> {
    let moved = |(name, a, b, answer)| {
        let factors = [(); 2].map(|()| {
            let size = 2.0_f64.powi(random.random_range(-20..20));
            if random.random() { size } else { -size }
        });
        let first = random.random_range(0..2);
        let change = |point: Point| [first, 1 - first].map(|axis| factors[axis] * point[axis]);
        (
            name,
            [a, b].map(|text| Geometry::parse(text).map(change)),
            answer,
        )
    };
    TRAPS.map(moved).into()
}
