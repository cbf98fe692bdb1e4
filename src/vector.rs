//! Vectors of three doubles. Nothing here is fused, so every CPU rounds alike.

use crate::real::{Float, max};

pub(crate) type Vector = [f64; 3];

/// Exact, even where the CPU reads subnormal inputs as zero.
#[inline(always)]
pub(crate) fn widen<T: Float>([x, y, z]: [T; 3]) -> Vector {
    [x.widen(), y.widen(), z.widen()]
}

#[inline(always)]
pub(crate) fn plus(a: Vector, b: Vector) -> Vector {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[inline(always)]
pub(crate) fn minus(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
pub(crate) fn scaled(a: Vector, factor: f64) -> Vector {
    [a[0] * factor, a[1] * factor, a[2] * factor]
}

#[inline(always)]
pub(crate) fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
pub(crate) fn cross(a: Vector, b: Vector) -> Vector {
    [
        a[1] * b[2] - a[2] * b[1],
        a[2] * b[0] - a[0] * b[2],
        a[0] * b[1] - a[1] * b[0],
    ]
}

#[inline(always)]
pub(crate) fn abs(a: Vector) -> Vector {
    [a[0].abs(), a[1].abs(), a[2].abs()]
}

/// The largest magnitude among the components.
#[inline(always)]
pub(crate) fn max_norm(a: Vector) -> f64 {
    max(max(a[0].abs(), a[1].abs()), a[2].abs())
}
