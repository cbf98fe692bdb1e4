//! From four triangles to the numbers that the filter reads of them, in lanes of doubles.

use wide::f64x4;

use crate::error_bounds::NORMAL_BOUND;
use crate::exact::{are_moderate, space};
use crate::simd::{Lanes, largest, minus, set_lanes};
use crate::vector::widen;
use crate::{Each, Real};

/// Keeps the leading 26 bits of a double. The product of two such numbers is exact.
const HALF_MASK: f64 = f64::from_bits(u64::MAX << 27);

/// The rows of [`FilterRows`](super::layout::FilterRows), before they are rounded.
pub(super) struct Shape {
    /// A bit for each lane whose triangle has an area. The rest of this holds only for those.
    pub(super) used: u32,
    pub(super) sizes: [f64; 4],
    pub(super) edges: [[[f64; 4]; 3]; 2],
    pub(super) normal: [[f64; 4]; 3],
}

impl Shape {
    /// That of four checked triangles, for rows in `T`.
    #[inline]
    pub(super) fn of<T: Real>(given: &[[[T; 3]; 3]; 4]) -> Self {
        let corners = given.each(|triangle| triangle.each(widen));
        // No coordinate is so small that a difference or a product may underflow.
        let is_moderate = are_moderate(given.as_flattened());
        let splat = f64x4::splat;
        let row = |k: usize, axis: usize| f64x4::from_array(corners.each(|all| all[k][axis]));
        let [a, b, c] = [0, 1, 2].each(|k| [row(k, 0), row(k, 1), row(k, 2)]);
        let edges = [minus(a, b), minus(c, a), minus(c, b)];
        let longest = largest(edges.each(largest)).fast_max(splat(T::MIN_LENGTH));
        // The factor outweighs the roundings of the edge and of this product.
        let sizes = longest * splat(2.0 + 8.0 * T::ROUNDOFF);
        let sizes = sizes.to_array().each(|size| T::of(size).into_f64());
        let shrink = splat(1.0) / (f64x4::from_array(sizes) & splat(f64::INFINITY));

        // A sliver's normal cancels badly, and the filter's bound counts on one rounding.
        let (tolerance, zero) = (T::ROUNDOFF / 128.0, splat(0.0));
        let short =
            each!(|k| is_short(a[k], b[k], edges[0][k]) & is_short(c[k], a[k], edges[1][k]));
        let (mut known, mut area) = (0xf * u32::from(is_moderate), zero);
        let mut normal = each!(|k| {
            let (i, j) = ((k + 1) % 3, (k + 2) % 3);
            let (plus, minus) = (edges[1][i] * edges[0][j], edges[1][j] * edges[0][i]);
            let is_close = ((plus.abs() + minus.abs()) * splat(NORMAL_BOUND / tolerance))
                .simd_le((plus - minus).abs());
            // Exact products settle the true zeros of modelled meshes, such as an upright wall's. Where
            // two corners coincide along this axis, the two products are the same one.
            let is_exact =
                (short[i] & short[j]) | (edges[2][i].simd_eq(zero) & edges[2][j].simd_eq(zero));
            known &= (is_close | is_exact).signs();
            area += (plus - minus).abs();
            ((plus - minus) * (shrink * shrink)).to_array()
        });
        let mut used = zero.simd_lt(area).signs() & known;
        for lane in set_lanes(known ^ 0xf) {
            let exact = space::normal(corners[lane], tolerance);
            let exponent = (shrink.to_array()[lane].to_bits() >> 52) as i32 - 1023;
            for (row, part) in normal.iter_mut().zip(exact) {
                row[lane] = part.shifted(2 * exponent);
            }
            used |= u32::from(exact.iter().any(|part| part.fraction != 0.0)) << lane;
        }
        let edges = [0, 1].each(|edge| edges[edge].each(|row| (row * shrink).to_array()));
        Self {
            used,
            sizes,
            edges,
            normal,
        }
    }
}

/// A mask of the lanes where `difference` is exactly `p - q`, and has at most 26 bits. Of the two
/// ways back, the one from the larger operand never rounds.
#[inline(always)]
fn is_short(p: f64x4, q: f64x4, difference: f64x4) -> f64x4 {
    let head = difference & f64x4::splat(HALF_MASK);
    (p - difference).simd_eq(q) & (difference + q).simd_eq(p) & head.simd_eq(difference)
}
