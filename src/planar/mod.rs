//! Shapes in the plane: disjoint, touching, overlapping or covered, exactly.
//!
//! A ring may run either way, be concave, cross itself, repeat points, and repeat its first point
//! at the end or not. It fills by the even-odd rule, so holes and separate parts are just more
//! rings. All of an area's outline is its boundary, spikes and rings of one or two points
//! included; the rest of the fill is its interior.
//!
//! Verdicts are exact while every coordinate but zero lies between 1e-70 and 1e70 in magnitude,
//! with one allowance: where a shape's own outline crosses or runs over itself, a touch at that
//! very place may be called [`Overlap::Overlapping`].

// The stages, each of which uses only those above it:
//
//     geometry  points, boxes and edges
//     tree      a BVH over boxes in a given order, and the R-tree that sorts them first
//     index     a shape's edges under such a BVH, with what locates a point quickly
//     outline   one view of an indexed shape and of a ring in the caller's array; rays through it
//     filter    fast paths in rounded arithmetic
//     relate    the exact verdict on two outlines, by traversal or by sweep
//     polygon, shape, layer    the public calls
//
// The terms:
//
//     part      a ring, a polyline or a lone point
//     outline   all of a shape's edges
//     fill      the points off an area's outline that the even-odd rule puts inside
//     exterior  all that is neither outline nor fill
//     bundle    the edges that run over each other along one stretch of a line
//     slot      a step along a shape's points: an edge, or a jump to the next part

mod filter;
mod geometry;
mod index;
mod layer;
mod outline;
mod polygon;
mod relate;
mod shape;
mod tree;

pub use crate::location::Location;
pub use geometry::{FillRule, MAX_COORDINATE, Overlap, Point, ShapeKind};
pub use layer::{Layer, Relation};
pub use polygon::{polygon_locate, polygons_intersect, polygons_overlap};
pub use shape::{Shape, pairs};
