//! Arithmetic on three doubles.

use std::array::from_fn;

pub type Vector = [f64; 3];

pub fn along(p: Vector, d: Vector, t: f64) -> Vector {
    from_fn(|axis| p[axis] + t * d[axis])
}

pub fn minus(p: Vector, q: Vector) -> Vector {
    along(p, q, -1.0)
}

pub fn scaled(p: Vector, factor: f64) -> Vector {
    p.map(|x| x * factor)
}

pub fn dot(p: Vector, q: Vector) -> f64 {
    p[0] * q[0] + p[1] * q[1] + p[2] * q[2]
}

pub fn cross(p: Vector, q: Vector) -> Vector {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| p[i] * q[j] - p[j] * q[i])
}

pub fn unit(p: Vector) -> Vector {
    scaled(p, 1.0 / dot(p, p).sqrt())
}
