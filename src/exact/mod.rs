//! Exact signs and well-rounded values of determinants, and nothing else.

mod affine;
pub(crate) mod corners;
mod crossing;
mod determinants;
mod estimate;
mod fixed;
mod grid;
mod line;
pub(crate) mod plane;
mod scaled;
pub(crate) mod space;
mod ties;
pub(crate) mod triangles;
#[allow(unsafe_code)]
pub(crate) mod wide;

pub(crate) use affine::{Affine, Placement};
pub(crate) use crossing::Crossing;
pub(crate) use determinants::{Determinant, order_of_crossings};
pub(crate) use estimate::{Estimate, Estimates};
pub(crate) use line::{Line, Placed, Quad, are_moderate, is_zero};
pub(crate) use scaled::{Scaled, sign};
