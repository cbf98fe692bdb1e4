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
pub mod paint;
pub mod planar;

pub use error::{Error, ErrorKind, Result};
pub use simd::isa;

/// The id that no triangle has. It marks a miss, or the lack of an edge.
pub const NO_ID: u32 = u32::MAX;
