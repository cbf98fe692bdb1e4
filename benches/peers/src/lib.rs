//! What the benchmarks beside other libraries share.

pub mod embree;
#[cfg(feature = "rays")]
pub mod harness;
