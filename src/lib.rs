//! Exact intersection kernels.

#![deny(unsafe_code)]

#[macro_use]
#[allow(unsafe_code)]
mod simd;

#[allow(unsafe_code)]
mod capi;
pub mod classic;
mod error;
mod exact;
mod memory;
mod mesh;
mod packet;
pub mod paint;
pub mod planar;
mod query;
mod ray;
mod real;
mod triangles;
mod work;

pub use error::{Error, ErrorKind, Result};
pub use mesh::Mesh;
pub use packet::{Packet, Packet4, Packet4D, Packet8};
pub use query::Intersect;
pub use ray::{Hit, Ray, Side};
pub use real::Real;
pub use simd::isa;
pub use triangles::{Triangles, Vertex};

/// The id that no triangle has. It marks a miss, or the lack of an edge.
pub const NO_ID: u32 = u32::MAX;
