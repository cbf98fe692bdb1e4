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
