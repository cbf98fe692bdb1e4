//! Points and meshes against a mesh: inside or outside, the closest point, and crossing triangles.
//!
//! Leaves of either precision are tested in four lanes of doubles, in true coordinates.
//! docs/proximity.md derives the bounds.

mod closest;
mod foot;
mod leaf;
mod locate;
mod pairs;
mod separation;
mod solid;
#[cfg(test)]
mod tests;

pub use closest::Closest;
pub(super) use solid::LazySurvey;

use crate::real::Float;
use crate::vector::Vector;

/// False for NaN.
#[inline(always)]
fn is_valid([x, y, z]: Vector) -> bool {
    (x.abs() <= f64::LIMIT) & (y.abs() <= f64::LIMIT) & (z.abs() <= f64::LIMIT)
}
