//! What the benchmarks beside other libraries share.

pub mod embree;
