//! A triangle's normal, which cancels badly in a sliver.

use super::Scaled;
use super::line::are_moderate;
use super::wide::{self, Big};
use crate::Each;
use crate::error_bounds::ESTIMATE_BOUND;
use crate::real::{Float, power_of_two};
use crate::simd::{Isa, Lanes};
use crate::vector::{Vector, minus, widen};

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
    wide::with_arena(|arena| wide::normal(corners.map(|at| arena.vector(at))).map(Big::rounded))
}

/// Each component, and the magnitudes of its two terms.
#[inline(always)]
fn products(&[a, b, c]: &[Vector; 3]) -> [(f64, f64); 3] {
    let (first, second) = (minus(b, a), minus(c, a));
    each!([(1, 2), (2, 0), (0, 1)], |(i, j)| {
        let (plus, minus) = (first[i] * second[j], first[j] * second[i]);
        (plus - minus, plus.abs() + minus.abs())
    })
}

/// The normal to within 16 roundings of its 1-norm. `None` if it is below 2^-48 of its terms.
/// Nothing may underflow.
#[inline(always)]
pub(crate) fn quick_normal<I: Isa>(corners: &[Vector; 3]) -> Option<Vector> {
    let [(x, x_size), (y, y_size), (z, z_size)] = products(corners);
    let terms = x_size + y_size + z_size;
    if terms <= 4.0 * (x.abs() + y.abs() + z.abs()) {
        return Some([x, y, z]);
    }
    // Each lane is a component. Knuth's two-sum gives what an edge lost to rounding.
    let edge = inlined!(|corner: usize, first_axis: usize| {
        let turned = inlined!(|point: Vector| {
            I::F64x4::load(&[0, 1, 2, 2].each(|lane| point[(first_axis + lane) % 3]))
        });
        let (to, from) = (turned(corners[corner]), turned(corners[0]));
        let difference = to - from;
        let seen = to - difference;
        (difference, (to - (difference + seen)) + (seen - from))
    });
    let product = inlined!(|(p, p_lost): (I::F64x4, _), (q, q_lost): (I::F64x4, _)| {
        (p * q, product_error::<I>(p, q) + (p * q_lost + q * p_lost))
    });
    let (plus, plus_lost) = product(edge(1, 1), edge(2, 2));
    let (minus, minus_lost) = product(edge(1, 2), edge(2, 1));
    let [x, y, z, _] = ((plus - minus) + (plus_lost - minus_lost)).to_array();
    (terms * power_of_two(-48) < x.abs() + y.abs() + z.abs()).then_some([x, y, z])
}

/// What rounding takes from `a * b`. Without the CPU's own fused multiply-add it splits the factors,
/// after Dekker, "A floating-point technique for extending the available precision" (1971).
#[inline(always)]
fn product_error<I: Isa>(a: I::F64x4, b: I::F64x4) -> I::F64x4 {
    if I::FUSES {
        return a.mul_sub(b, a * b);
    }
    let halves = inlined!(|x: I::F64x4| {
        let spread = x * Lanes::splat(power_of_two(27) + 1.0);
        let high = spread - (spread - x);
        (high, x - high)
    });
    let ((a_high, a_low), (b_high, b_low)) = (halves(a), halves(b));
    (((a_high * b_high - a * b) + a_high * b_low) + a_low * b_high) + a_low * b_low
}
