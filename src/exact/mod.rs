//! Exact signs and well-rounded values of determinants, and nothing else.

#[allow(dead_code)]
mod affine;
pub(crate) mod corners;
pub(crate) mod plane;
mod scaled;
pub(crate) mod space;
pub(crate) mod triangles;
#[allow(unsafe_code, dead_code)]
pub(crate) mod wide;

#[allow(unused_imports)]
pub(crate) use affine::{Affine, MatrixFault};
pub(crate) use scaled::Scaled;
