//! Points, boxes and edges, and the enums that every stage shares.

mod bounds;
pub(super) mod check;
mod edges;

pub(super) use bounds::{Bounds, Boxes, WIDTH, corners, lanes_meeting, splat};
pub(super) use edges::{Edge, EdgeLanes, Meeting, same};

use crate::Location;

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
    pub(super) fn location(self, winding: i64) -> Location {
        Location::inside_if(match self {
            Self::EvenOdd => winding & 1 != 0,
            Self::NonZero => winding != 0,
        })
    }
}

/// What the parts of a [`Shape`](super::Shape) are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ShapeKind {
    /// Rings, filled together by the even-odd rule.
    Area,
    /// Open polylines. Their boundary is where an odd number of them end.
    Lines,
    /// Runs of separate points, which are all interior.
    Points,
}
