//! The traversals: for one ray, a tile of rays that are alike, a stream of rays that aren't, points,
//! and a pair of trees. Each takes the work at a leaf as a parameter.
//!
//! Their soundness rests on two invariants of a tree. Each child that is read from a node is a node
//! or a leaf of the same tree. And a traversal that puts off the other children of the nodes on its
//! path never holds more than [`MAX_PUT_OFF`](super::topology::MAX_PUT_OFF).

mod above;
mod gap;
mod pair;
mod point;
mod ray;
mod slab;
mod stack;
mod stream;
mod tile;

pub(crate) use above::MAX_POINTS;
pub(crate) use gap::GapQuery;
pub(crate) use pair::BoxMap;
pub(crate) use point::{POINT_SLOTS, PointQuery, PointStream};
pub(crate) use slab::SlabRay;
pub(crate) use stream::{Level, RAY_SLOTS, RayStream, Start, trace_stream};
pub(crate) use tile::{Bundle, SlabLanes, TILE, TileVisitor, box_cost, groups, lanes_of};
