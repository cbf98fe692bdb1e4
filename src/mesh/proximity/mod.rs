//! Points and meshes against a mesh: inside or outside, the closest point, crossing triangles, and
//! clearance.
//!
//! Points first try a leaf in floats. All else is in lanes of doubles, in true coordinates.
//! docs/proximity.md derives the bounds.

mod clearance;
mod closest;
mod features;
mod foot;
mod leaf;
mod locate;
mod pairs;
mod separation;
mod solid;

pub use closest::Closest;
pub(super) use solid::LazySurvey;

use super::MeshData;
use crate::real::{Float, max};
use crate::vector::Vector;

/// False for NaN.
#[inline(always)]
fn is_valid([x, y, z]: Vector) -> bool {
    (x.abs() <= f64::LIMIT) & (y.abs() <= f64::LIMIT) & (z.abs() <= f64::LIMIT)
}

impl MeshData {
    /// The largest magnitude of a coordinate on each axis, if any triangle has an area.
    fn farthest(&self) -> Option<Vector> {
        let [low, high] = self.bounds?;
        Some([0, 1, 2].map(|axis| max(-low[axis], high[axis])))
    }
}
