//! Shapes in the plane: disjoint, touching, overlapping or covered, exactly.
//!
//! A ring may run either way, be concave, cross itself, repeat points, and repeat its first point
//! at the end or not. It fills by the even-odd rule, so holes and separate parts are just more
//! rings. All of an area's outline is its boundary, spikes and rings of one or two points
//! included; the rest of the fill is its interior.
//!
//! Verdicts are exact while every coordinate but zero lies between 1e-70 and 1e70 in magnitude,
//! with one allowance: where a shape's own outline crosses or runs over itself, a touch at that
//! very place may be called [`Overlap::Overlapping`], and [`Shape::covers`] may miss a cover.

mod border;
mod bounds;
mod cast;
mod check;
mod contact;
mod convex;
mod cover;
mod descent;
mod edges;
mod grid;
mod hilbert;
mod index;
mod indexed;
mod layer;
mod leaf;
mod outline;
mod polygon;
mod region;
mod relate;
mod ring;
mod rounded;
mod scan;
mod seams;
mod shape;
mod slabs;
mod small;
mod starts;
mod sweep;
mod tree;

pub use crate::location::Location;
pub use layer::{Layer, Relation};
pub use polygon::{polygon_locate, polygons_intersect, polygons_overlap};
pub use shape::{Shape, pairs};

/// `x, y`.
pub type Point = [f64; 2];

/// Coordinates above this in magnitude are refused.
pub const MAX_COORDINATE: f64 = crate::real::MAX_DOUBLE;

/// How two shapes meet, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Overlap {
    /// They share no point. An empty shape is disjoint from everything.
    #[default]
    Disjoint = 0,
    /// They share points, but only through a boundary.
    Touching = 1,
    /// Their interiors share a point, or the outline of one area enters the interior of another.
    Overlapping = 2,
}

/// Which points a ring that crosses itself fills.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum FillRule {
    /// Those from which a ray crosses the ring an odd number of times.
    #[default]
    EvenOdd,
    /// Those around which the ring winds.
    NonZero,
}

impl FillRule {
    /// For a point that is off the outline.
    #[inline(always)]
    fn location(self, winding: i64) -> Location {
        let inside = match self {
            Self::EvenOdd => winding & 1 != 0,
            Self::NonZero => winding != 0,
        };
        [Location::Outside, Location::Inside][usize::from(inside)]
    }
}

/// What the parts of a [`Shape`] are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShapeKind {
    /// Rings, filled together by the even-odd rule.
    Area,
    /// Open polylines. Their boundary is where an odd number of them end.
    Lines,
    /// Runs of separate points, which are all interior.
    Points,
}
