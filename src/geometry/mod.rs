//! What a leaf holds, and its test: eight triangles, or an instance of a mesh.

#[allow(unsafe_code)]
mod instance;
mod shear;
mod silhouette;
mod triangles;

pub(crate) use instance::{InstanceTree, PlacedMesh, WorldLanes, WorldRay};
pub(crate) use shear::{Crossings, Shear, Weights, axes_along};
pub(crate) use silhouette::{Silhouettes, Spread};
pub(crate) use triangles::{Axis, LEAF, Leaf, Rows, Site, TriangleTree, on_either};
