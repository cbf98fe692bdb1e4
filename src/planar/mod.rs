//! Shapes in the plane.
#![allow(dead_code, unused_imports)]

mod bounds;
mod hilbert;
mod index;
mod tree;

pub(crate) use bounds::Bounds;
pub(crate) use index::BoxIndex;

/// `x, y`.
pub type Point = [f64; 2];
