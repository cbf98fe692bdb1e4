//! Vectors in space, with one in each lane. Products may be fused with their sums.

use super::{Lanes, LanesOf};
use crate::real::min;
pub(crate) use crate::vector::minus;

#[inline(always)]
pub(crate) fn splat<V: Lanes>([x, y, z]: [V::Real; 3]) -> [V; 3] {
    [V::splat(x), V::splat(y), V::splat(z)]
}

/// `a - b * factor`.
#[inline(always)]
pub(crate) fn minus_scaled<V: Lanes>(a: [V; 3], b: [V; 3], factor: V) -> [V; 3] {
    each!(|axis| b[axis].neg_mul_add(factor, a[axis]))
}

#[inline(always)]
pub(crate) fn dot<V: Lanes>(a: [V; 3], b: [V; 3]) -> V {
    a[2].mul_add(b[2], a[1].mul_add(b[1], a[0] * b[0]))
}

#[inline(always)]
pub(crate) fn cross<V: Lanes>([a, b, c]: [V; 3], [x, y, z]: [V; 3]) -> [V; 3] {
    let part = inlined!(|p: V, q: V, r: V, s: V| p.mul_sub(q, r * s));
    [part(b, z, c, y), part(c, x, a, z), part(a, y, b, x)]
}

/// `(b - a) x (c - a)`.
#[inline(always)]
pub(crate) fn normal<V: Lanes>([a, b, c]: [[V; 3]; 3]) -> [V; 3] {
    cross(minus(b, a), minus(c, a))
}

/// The least and the greatest of three numbers.
#[inline(always)]
pub(crate) fn ends<V: Lanes>([a, b, c]: [V; 3]) -> [V; 2] {
    [a.min(b).min(c), a.max(b).max(c)]
}

/// The largest magnitude among the components.
#[inline(always)]
pub(crate) fn largest<V: Lanes>([x, y, z]: [V; 3]) -> V {
    x.abs().max(y.abs()).max(z.abs())
}

/// The least of the lanes, none of which is NaN.
#[inline(always)]
pub(crate) fn least<T: Copy + PartialOrd, const N: usize, V: LanesOf<T, N>>(lanes: V) -> T {
    reduce(lanes.to_array(), min)
}

/// Joins a power of two of numbers in pairs, which the compiler can vectorise.
#[inline(always)]
pub(crate) fn reduce<T: Copy, const N: usize>(mut lanes: [T; N], join: impl Fn(T, T) -> T) -> T {
    for count in (0..N.ilog2()).rev().map(|level| 1 << level) {
        (0..count).for_each(|lane| lanes[lane] = join(lanes[lane], lanes[lane + count]));
    }
    lanes[0]
}
