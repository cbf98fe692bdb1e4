//! Vectors of three doubles. Nothing here is fused, so every CPU rounds alike.

use std::ops::Sub;

use crate::real::{Float, MAX_DOUBLE, max};

pub(crate) type Vector = [f64; 3];

/// Exact, even where the CPU reads subnormal inputs as zero.
#[inline(always)]
pub(crate) fn widen<T: Float>([x, y, z]: [T; 3]) -> Vector {
    [x.widen(), y.widen(), z.widen()]
}

pub(crate) fn plus(a: Vector, b: Vector) -> Vector {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[inline(always)]
pub(crate) fn minus<T: Copy + Sub<Output = T>>(a: [T; 3], b: [T; 3]) -> [T; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

pub(crate) fn scaled(a: Vector, factor: f64) -> Vector {
    [a[0] * factor, a[1] * factor, a[2] * factor]
}

pub(crate) fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

pub(crate) fn cross(a: Vector, b: Vector) -> Vector {
    [
        a[1] * b[2] - a[2] * b[1],
        a[2] * b[0] - a[0] * b[2],
        a[0] * b[1] - a[1] * b[0],
    ]
}

/// `(b - a) x (c - a)`.
#[inline(always)]
pub(crate) fn normal([a, b, c]: [Vector; 3]) -> Vector {
    cross(minus(b, a), minus(c, a))
}

/// Whether each coordinate is within the limit, which no NaN is.
#[inline(always)]
pub(crate) fn is_allowed<const N: usize>(point: &[f64; N]) -> bool {
    (0..N).fold(true, |all, axis| all & (point[axis].abs() <= MAX_DOUBLE))
}

/// The first axis on which a vector is longest.
#[inline(always)]
pub(crate) fn main_axis<T: Float>(vector: [T; 3]) -> usize {
    let size = |axis: usize| vector[axis].magnitude();
    let longer = |a, b| if size(b) > size(a) { b } else { a };
    longer(longer(0, 1), 2)
}

pub(crate) fn abs(a: Vector) -> Vector {
    [a[0].abs(), a[1].abs(), a[2].abs()]
}

/// The largest magnitude among the components.
#[inline(always)]
pub(crate) fn max_norm(a: Vector) -> f64 {
    max(max(a[0].abs(), a[1].abs()), a[2].abs())
}
