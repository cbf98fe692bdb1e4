//! Rays, hits and input triangles: as the caller gives them, and as the kernels see them.
//!
//! A query decodes its ray into a [`TrueRay`], which the exact stages judge. A [`Space`] rounds that
//! to a [`RoundedRay`], which the tests in floats see, and which states how far off it is.

mod given;
mod hit;
mod rounded;
mod space;
pub(crate) mod triangles;
mod true_ray;

pub(crate) use given::{
    CROSS_ONCE, CULL_BACK, CULL_FRONT, KNOWN_FLAGS, OPEN_ENDS, Sealed, TO_POINT,
};
pub use given::{Intersect, Ray, SceneRay};
pub(crate) use hit::{HIT_FRONT, Record};
pub use hit::{Hit, LocalHit, SceneHit, Side};
pub(crate) use rounded::{RoundedRay, TMap, inverse_direction, is_moderate};
pub(crate) use space::{Entry, Frame, Space, SpaceRay};
pub(crate) use true_ray::{GivenRay, TrueRay, culls};
