//! Exact intersection kernels in SIMD. Each verdict is what infinite precision gives for the
//! numbers passed in, on every CPU: no ray slips between two triangles, and there is no epsilon.
//!
//! ```
//! use kousa::{Intersect, Mesh, Packet8, Ray, Triangles};
//!
//! let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
//! let square = Triangles::indexed(&corners, &[[0, 1, 2], [0, 2, 3]]);
//! // Exactly through the edge that the two triangles share.
//! let ray = Ray::new([0.5, 0.5, 2.0], [0.0, 0.0, -1.0]);
//!
//! let packets = Packet8::pack(square)?;
//! assert_eq!(packets.intersect(&ray).map(|hit| hit.t), Some(2.0));
//!
//! let mesh = Mesh::new(square)?;
//! assert_eq!(mesh.intersect_all(&ray, &mut []), 2);
//! assert_eq!(mesh.intersect_all(&ray.crossing_once(), &mut []), 1);
//! # Ok::<(), kousa::Error>(())
//! ```
//!
//! | For | Use |
//! |---|---|
//! | A few triangles, or the leaves of your own tree | [`Packet8`], [`Packet4`], [`Packet4D`] |
//! | A whole mesh: rays, points, and other meshes against it | [`Mesh`] |
//! | Instances of meshes | [`Scene`] |
//! | Spheres, curves and other primitives of your own | [`Bvh`] |
//! | Whether 2D shapes are disjoint, touch or overlap | [`planar`] |
//! | The order in which to paint a 3D figure as vectors | [`paint`] |
//! | The classic scalar test, with its epsilon | [`classic`] |
//!
//! AVX-512 or AVX2 is chosen at run time, so no compiler flag is needed; see [`isa`]. The same
//! library serves C and C++ through the headers in `include/kousa`.

#![deny(unsafe_code)]
// The unit tests leave out the C functions, so that only the kernels that they reach are compiled.
#![cfg_attr(test, allow(dead_code, unused_imports))]

/// The `Debug` of a type whose contents are private: `summary!(Type, |own| name: value, ...)`.
macro_rules! summary {
    ($type:ident, |$own:ident| $($name:ident: $value:expr),*) => {
        impl std::fmt::Debug for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let ($own, mut fields) = (self, f.debug_struct(stringify!($type)));
                fields$(.field(stringify!($name), &$value))*.finish_non_exhaustive()
            }
        }
    };
}

#[macro_use]
mod work;
#[macro_use]
mod error;
#[macro_use]
#[allow(unsafe_code)]
mod array;
#[macro_use]
#[allow(unsafe_code)]
mod simd;

mod boxes;
mod bvh;
#[cfg(all(feature = "capi", not(test)))]
#[allow(unsafe_code)]
mod capi;
pub mod classic;
mod error_bounds;
mod exact;
mod extent;
mod geometry;
mod location;
mod memory;
mod mesh;
#[allow(unsafe_code)]
mod options;
mod packet;
pub mod paint;
pub mod planar;
mod query;
mod ray;
mod real;
mod scene;
mod search;
mod sort;
#[doc(hidden)]
pub mod unstable;
mod vector;

use array::Each;
use extent::Extent;
use location::Location;

pub use boxes::Bvh;
pub use error::{Error, ErrorKind, Result};
pub use mesh::{Closest, Mesh};
pub use options::{Build, Quality};
pub use packet::{Packet, Packet4, Packet4D, Packet8};
pub use ray::triangles::{Triangles, Vertex};
pub use ray::{Hit, Intersect, Ray, SceneHit, SceneRay, Side};
pub use real::Real;
pub use scene::{Instance, Scene};
pub use simd::isa;

/// The id that no triangle has. It marks a miss, or the lack of an edge.
pub const NO_ID: u32 = u32::MAX;

#[cfg(test)]
kousa_kit::also_on_every_path!(crate::isa());

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/proximity.md")]
#[doc = include_str!("../docs/building.md")]
struct Manual;
