//! Shapes in the plane: read from WKT or generated, and an oracle for them.

pub mod close_calls;
pub mod hard;
pub mod oracle;
pub mod random;

use std::fs;

use wkt::Wkt;
use wkt::types::{Coord, LineString, Polygon};

/// `x, y`.
pub type Point = [f64; 2];

/// The C interface's answers for two shapes, by number.
pub const DISJOINT: u32 = 0;
/// See [`DISJOINT`].
pub const TOUCHING: u32 = 1;
/// See [`DISJOINT`].
pub const OVERLAPPING: u32 = 2;

/// The C interface's answers for a point, by number.
pub const OUTSIDE: u32 = 0;
/// See [`OUTSIDE`].
pub const ON_BOUNDARY: u32 = 1;
/// See [`OUTSIDE`].
pub const INSIDE: u32 = 2;

/// What the parts of a shape are, numbered as in the C interface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Rings.
    Area,
    /// Open polylines.
    Lines,
    /// Runs of separate points.
    Points,
}

/// A shape as plain lists.
#[derive(Clone, Debug, PartialEq)]
pub struct Geometry {
    /// What the parts are.
    pub kind: Kind,
    /// Any may be empty.
    pub parts: Vec<Vec<Point>>,
}

impl Geometry {
    /// An area of one ring.
    pub fn ring(points: Vec<Point>) -> Self {
        let (kind, parts) = (Kind::Area, vec![points]);
        Self { kind, parts }
    }

    /// Reads any WKT geometry but a collection.
    pub fn parse(text: &str) -> Self {
        let xy = |coord: &Coord<f64>| [coord.x, coord.y];
        let lone = |point: &wkt::types::Point<f64>| Vec::from_iter(point.coord().map(xy));
        let line = |line: &LineString<f64>| Vec::from_iter(line.coords().iter().map(xy));
        let rings = |polygon: &Polygon<f64>| Vec::from_iter(polygon.rings().iter().map(line));
        let (kind, parts) = match text.parse().expect(text) {
            Wkt::Point(one) => (Kind::Points, vec![lone(&one)]),
            Wkt::MultiPoint(all) => (Kind::Points, all.points().iter().map(lone).collect()),
            Wkt::LineString(one) => (Kind::Lines, vec![line(&one)]),
            Wkt::MultiLineString(all) => {
                (Kind::Lines, all.line_strings().iter().map(line).collect())
            }
            Wkt::Polygon(one) => (Kind::Area, rings(&one)),
            Wkt::MultiPolygon(all) => (Kind::Area, all.polygons().iter().flat_map(rings).collect()),
            Wkt::GeometryCollection(_) => panic!("a collection is not one shape: {text}"),
        };
        Self { kind, parts }
    }

    /// The ring, if this is an area that has just one.
    pub fn as_ring(&self) -> Option<&[Point]> {
        (self.kind == Kind::Area && self.parts.len() == 1).then(|| &self.parts[0][..])
    }

    /// The points of all parts.
    pub fn points(&self) -> impl Iterator<Item = Point> {
        self.parts.iter().flatten().copied()
    }

    /// The shape with each point moved.
    pub fn map(&self, change: impl Fn(Point) -> Point) -> Self {
        let mut moved = self.clone();
        for point in moved.parts.iter_mut().flatten() {
            *point = change(*point);
        }
        moved
    }

    /// The lowest corner of the shape's box, and the highest.
    pub fn bounds(&self) -> [Point; 2] {
        let along = |axis: usize| self.points().map(move |point| point[axis]);
        [
            [0, 1].map(|axis| along(axis).fold(f64::INFINITY, f64::min)),
            [0, 1].map(|axis| along(axis).fold(f64::NEG_INFINITY, f64::max)),
        ]
    }
}

/// Whether two results of [`Geometry::bounds`] share a point.
pub fn boxes_meet(a: &[Point; 2], b: &[Point; 2]) -> bool {
    (0..2).all(|axis| a[0][axis] <= b[1][axis] && b[0][axis] <= a[1][axis])
}

/// Each pair `a < b` of shapes whose boxes meet.
pub fn candidates(shapes: &[Geometry]) -> Vec<(usize, usize)> {
    let boxes = Vec::from_iter(shapes.iter().map(Geometry::bounds));
    let all = (0..boxes.len()).flat_map(|a| (a + 1..boxes.len()).map(move |b| (a, b)));
    all.filter(|&(a, b)| boxes_meet(&boxes[a], &boxes[b]))
        .collect()
}

/// The lines of a file in the data set, or `None`, with a notice, if there is no data set.
pub fn lines(relative: &str) -> Option<Vec<String>> {
    let text = fs::read_to_string(crate::data(relative)?).expect(relative);
    Some(text.lines().map(String::from).collect())
}

/// The shapes of `shapes/<name>.wkt` in the data set.
pub fn load(name: &str) -> Option<Vec<Geometry>> {
    let lines = lines(&format!("shapes/{name}.wkt"))?;
    Some(lines.iter().map(|line| Geometry::parse(line)).collect())
}
