//! A triangle's normal, which cancels badly in a sliver.

use super::Scaled;
use super::estimate::ESTIMATE_BOUND;
use super::line::are_moderate;
use super::wide;
use crate::real::Float;
use crate::vector::{Vector, minus, widen};

const AXES: [(usize, usize); 3] = [(1, 2), (2, 0), (0, 1)];

/// `(v1 - v0) x (v2 - v0)`, each component to within a relative `tolerance` or one rounding.
#[inline(always)]
pub(crate) fn normal<T: Float>(corners: [[T; 3]; 3], tolerance: f64) -> [Scaled; 3] {
    let wide = [widen(corners[0]), widen(corners[1]), widen(corners[2])];
    let [(x, x_size), (y, y_size), (z, z_size)] = products(&wide);
    let good = |value: f64, size: f64| ESTIMATE_BOUND * size <= tolerance * value.abs();
    if good(x, x_size) && good(y, y_size) && good(z, z_size) && are_moderate(&corners) {
        return [x.into(), y.into(), z.into()];
    }
    exact_normal(&wide)
}

#[inline(never)]
fn exact_normal(corners: &[Vector; 3]) -> [Scaled; 3] {
    wide::with_arena(|arena| {
        let [a, b, c] = corners.map(|corner| arena.vector(corner));
        wide::cross(wide::minus(b, a), wide::minus(c, a)).map(|part| part.rounded())
    })
}

/// Each component, and the magnitudes of its two terms.
#[inline(always)]
fn products(&[a, b, c]: &[Vector; 3]) -> [(f64, f64); 3] {
    let (first, second) = (minus(b, a), minus(c, a));
    let component = |(i, j): (usize, usize)| {
        let (plus, minus) = (first[i] * second[j], first[j] * second[i]);
        (plus - minus, plus.abs() + minus.abs())
    };
    [component(AXES[0]), component(AXES[1]), component(AXES[2])]
}

/// The normal to within 16 roundings of its 1-norm, if it is above 2^-50 of its terms and nothing
/// underflows. It is quick only where `mul_add` is an instruction.
#[inline(always)]
pub(crate) fn quick_normal(corners: &[Vector; 3]) -> Vector {
    let [(x, x_size), (y, y_size), (z, z_size)] = products(corners);
    if x_size + y_size + z_size <= 4.0 * (x.abs() + y.abs() + z.abs()) {
        return [x, y, z];
    }
    // Knuth's two-sum gives what each edge lost, and Kahan's method what the products would lose.
    let (mut edges, mut lost) = ([[0.0; 3]; 2], [[0.0; 3]; 2]);
    for (edge, axis) in [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2)] {
        let (to, from) = (corners[edge + 1][axis], corners[0][axis]);
        let difference = to - from;
        let seen = to - difference;
        edges[edge][axis] = difference;
        lost[edge][axis] = (to - (difference + seen)) + (seen - from);
    }
    let ([p, q], [dp, dq], mut normal) = (edges, lost, [0.0; 3]);
    for (part, (i, j)) in normal.iter_mut().zip(AXES) {
        let minus = p[j] * q[i];
        let leading = p[i].mul_add(q[j], -minus) + (-p[j]).mul_add(q[i], minus);
        *part = leading + ((p[i] * dq[j] + dp[i] * q[j]) - (p[j] * dq[i] + dp[j] * q[i]));
    }
    normal
}
