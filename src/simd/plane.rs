//! Shuffles that points stored as `x, y` pairs need.

use super::{LanesOf, Mask};

pub(crate) trait PlaneOps: LanesOf<f64, 4> {
    /// Eight floats, on the same instruction set.
    type Floats: LanesOf<f32, 8>;

    /// Two points, as they are stored.
    #[inline(always)]
    fn pair(a: &[f64; 2], b: &[f64; 2]) -> Self {
        Self::load(&[a[0], a[1], b[0], b[1]])
    }

    /// The `x` of four points, and their `y`.
    #[inline(always)]
    fn unzip([a, b, c, d]: [&[f64; 2]; 4]) -> [Self; 2] {
        let x = Self::load(&[a[0], b[0], c[0], d[0]]);
        [x, Self::load(&[a[1], b[1], c[1], d[1]])]
    }

    /// Lanes 2, 3, 0, 1.
    #[inline(always)]
    fn swap_halves(self) -> Self {
        let [a, b, c, d] = self.to_array();
        Self::load(&[c, d, a, b])
    }

    /// The `x` of eight points that come in pairs, and their `y`, rounded to floats.
    fn narrow(pairs: [Self; 4]) -> [Self::Floats; 2];
    /// The lanes of `row` that `places` name.
    fn permute(row: Self::Floats, places: [u8; 8]) -> Self::Floats;
    /// Lanes 1 to 7 of `row`, and lane 0 of `next`.
    #[inline(always)]
    fn advance(row: Self::Floats, next: Self::Floats) -> Self::Floats {
        let both = Mask::from_fn(|lane| lane == 0).select(next, row);
        Self::permute(both, [1, 2, 3, 4, 5, 6, 7, 0])
    }
}

impl PlaneOps for wide::f64x4 {
    type Floats = wide::f32x8;

    #[inline(always)]
    fn narrow(pairs: [Self; 4]) -> [wide::f32x8; 2] {
        let points: [[f64; 2]; 8] = wide::bytemuck::cast(pairs);
        wide::bytemuck::cast(each!([0, 1], |axis| each!(points, |at| at[axis] as f32)))
    }

    #[inline(always)]
    fn permute(row: wide::f32x8, places: [u8; 8]) -> wide::f32x8 {
        wide::f32x8::from_array(each!(places, |place| row.as_array()[place as usize % 8]))
    }
}

#[cfg(target_arch = "x86_64")]
impl PlaneOps for super::x86::F64x4 {
    type Floats = super::x86::F32x8;

    #[inline(always)]
    fn narrow([a, b, c, d]: [Self; 4]) -> [Self::Floats; 2] {
        use std::arch::x86_64::*;
        // SAFETY: this type is used only under an `Isa` with AVX2.
        unsafe {
            let first = _mm256_set_m128(_mm256_cvtpd_ps(c.0), _mm256_cvtpd_ps(a.0));
            let second = _mm256_set_m128(_mm256_cvtpd_ps(d.0), _mm256_cvtpd_ps(b.0));
            let x = _mm256_shuffle_ps::<0b10_00_10_00>(first, second);
            [x, _mm256_shuffle_ps::<0b11_01_11_01>(first, second)].map(super::x86::F32x8)
        }
    }

    #[inline(always)]
    fn permute(row: Self::Floats, places: [u8; 8]) -> Self::Floats {
        use std::arch::x86_64::*;
        // SAFETY: this type is used only under an `Isa` with AVX2.
        unsafe {
            let places = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(i64::from_le_bytes(places)));
            super::x86::F32x8(_mm256_permutevar8x32_ps(row.0, places))
        }
    }
}
