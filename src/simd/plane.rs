//! Shuffles that points stored as `x, y` pairs need.

pub(crate) trait PlaneOps: Sized {}

impl PlaneOps for wide::f64x4 {}

#[cfg(target_arch = "x86_64")]
impl PlaneOps for super::avx2::F64x4 {}
