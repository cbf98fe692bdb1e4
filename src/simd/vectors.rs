//! Vectors in space, with one in each lane. Products may be fused with their sums.

use super::{Lanes, LanesOf};
use crate::real::min;

#[inline(always)]
pub(crate) fn splat<V: Lanes>([x, y, z]: [V::Real; 3]) -> [V; 3] {
    [V::splat(x), V::splat(y), V::splat(z)]
}

#[inline(always)]
pub(crate) fn minus<V: Lanes>(a: [V; 3], b: [V; 3]) -> [V; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

/// `a - b * factor`.
#[inline(always)]
pub(crate) fn minus_scaled<V: Lanes>(a: [V; 3], b: [V; 3], factor: V) -> [V; 3] {
    [
        b[0].neg_mul_add(factor, a[0]),
        b[1].neg_mul_add(factor, a[1]),
        b[2].neg_mul_add(factor, a[2]),
    ]
}

#[inline(always)]
pub(crate) fn dot<V: Lanes>(a: [V; 3], b: [V; 3]) -> V {
    a[2].mul_add(b[2], a[1].mul_add(b[1], a[0] * b[0]))
}

#[inline(always)]
pub(crate) fn cross<V: Lanes>(a: [V; 3], b: [V; 3]) -> [V; 3] {
    [
        a[1].mul_sub(b[2], a[2] * b[1]),
        a[2].mul_sub(b[0], a[0] * b[2]),
        a[0].mul_sub(b[1], a[1] * b[0]),
    ]
}

/// The largest magnitude among the components.
#[inline(always)]
pub(crate) fn largest<V: Lanes>([x, y, z]: [V; 3]) -> V {
    x.abs().max(y.abs()).max(z.abs())
}

/// The least of the lanes, none of which is NaN.
#[inline(always)]
pub(crate) fn least<T: Copy + PartialOrd, const N: usize, V: LanesOf<T, N>>(lanes: V) -> T {
    let (mut lanes, mut count) = (lanes.to_array(), N);
    while count > 1 {
        count /= 2;
        for lane in 0..count {
            lanes[lane] = min(lanes[lane], lanes[lane + count]);
        }
    }
    lanes[0]
}
