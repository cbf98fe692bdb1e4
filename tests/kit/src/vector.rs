//! Plain arithmetic on three floats or three doubles.

use std::array::from_fn;

use num_traits::Float;

/// `p + t * d`.
pub fn along<T: Float>(p: [T; 3], d: [T; 3], t: T) -> [T; 3] {
    from_fn(|axis| p[axis] + t * d[axis])
}

/// The point that lies the share `t` of the way from `p` to `q`.
pub fn mix<T: Float>(p: [T; 3], q: [T; 3], t: T) -> [T; 3] {
    along(p, minus(q, p), t)
}

/// `p - q`.
pub fn minus<T: Float>(p: [T; 3], q: [T; 3]) -> [T; 3] {
    from_fn(|axis| p[axis] - q[axis])
}

/// `p * factor`.
pub fn scaled<T: Float>(p: [T; 3], factor: T) -> [T; 3] {
    p.map(|x| x * factor)
}

/// `p . q`.
pub fn dot<T: Float>(p: [T; 3], q: [T; 3]) -> T {
    p[0] * q[0] + p[1] * q[1] + p[2] * q[2]
}

/// `p x q`.
pub fn cross<T: Float>(p: [T; 3], q: [T; 3]) -> [T; 3] {
    let term = |i: usize, j: usize| p[i] * q[j] - p[j] * q[i];
    [term(1, 2), term(2, 0), term(0, 1)]
}

/// The 2-norm, with no overflow on the way.
pub fn length<T: Float>(p: [T; 3]) -> T {
    p[0].hypot(p[1]).hypot(p[2])
}

/// The same direction, with a length of 1.
pub fn unit<T: Float>(p: [T; 3]) -> [T; 3] {
    p.map(|x| x / length(p))
}
