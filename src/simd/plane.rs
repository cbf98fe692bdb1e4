//! Shuffles that points stored as `x, y` pairs need.

pub(crate) trait PlaneOps: Sized {
    /// The `x` of four points, and their `y`.
    fn unzip(points: [&[f64; 2]; 4]) -> [Self; 2];
    /// Lanes 2, 3, 0, 1.
    fn swap_halves(self) -> Self;
}

impl PlaneOps for wide::f64x4 {
    #[inline(always)]
    fn unzip([a, b, c, d]: [&[f64; 2]; 4]) -> [Self; 2] {
        [
            Self::from_array([a[0], b[0], c[0], d[0]]),
            Self::from_array([a[1], b[1], c[1], d[1]]),
        ]
    }

    #[inline(always)]
    fn swap_halves(self) -> Self {
        let [a, b, c, d] = self.to_array();
        Self::from_array([c, d, a, b])
    }
}

#[cfg(target_arch = "x86_64")]
impl PlaneOps for super::x86::F64x4 {
    #[inline(always)]
    fn unzip([a, b, c, d]: [&[f64; 2]; 4]) -> [Self; 2] {
        use std::arch::x86_64::*;
        // SAFETY: the CPU has AVX2, and each pointer is to two doubles.
        unsafe {
            let even = _mm256_loadu2_m128d(c.as_ptr(), a.as_ptr());
            let odd = _mm256_loadu2_m128d(d.as_ptr(), b.as_ptr());
            [
                Self(_mm256_unpacklo_pd(even, odd)),
                Self(_mm256_unpackhi_pd(even, odd)),
            ]
        }
    }

    #[inline(always)]
    fn swap_halves(self) -> Self {
        // SAFETY: the CPU has AVX2.
        Self(unsafe { std::arch::x86_64::_mm256_permute4x64_pd::<0b01_00_11_10>(self.0) })
    }
}
