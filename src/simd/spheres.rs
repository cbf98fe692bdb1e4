//! Gathering the spheres that packets keep in the fractions of four numbers.

use wide::bytemuck::cast;
use wide::{f32x4, f32x8, f64x4, u32x4, u64x4};

use crate::real::{F32_HEAD, F64_HEAD};

pub(crate) trait SphereOps<T>: Sized {
    /// Turns four numbers for each lane into four vectors. Each number loses its sign and
    /// exponent, and its fraction moves up to take their place.
    fn spheres(of_lane: impl Fn(usize) -> [T; 4]) -> [Self; 4];
}

impl SphereOps<f32> for f32x4 {
    #[inline(always)]
    fn spheres(of_lane: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
        let row = |lane| cast(cast::<_, u32x4>(of_lane(lane)) << F32_HEAD as u32);
        Self::transpose([row(0), row(1), row(2), row(3)])
    }
}

impl SphereOps<f32> for f32x8 {
    #[inline(always)]
    fn spheres(of_lane: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
        let (low, high) = (
            f32x4::spheres(&of_lane),
            f32x4::spheres(|lane| of_lane(lane + 4)),
        );
        [0, 1, 2, 3].map(|k| cast([low[k], high[k]]))
    }
}

impl SphereOps<f64> for f64x4 {
    #[inline(always)]
    fn spheres(of_lane: impl Fn(usize) -> [f64; 4]) -> [Self; 4] {
        let row = |lane| cast(cast::<_, u64x4>(of_lane(lane)) << F64_HEAD as u32);
        Self::transpose([row(0), row(1), row(2), row(3)])
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use super::super::PlaneOps;
    use super::super::x86::{F32x4, F32x8, F64x4};
    use super::{F32_HEAD, F64_HEAD, SphereOps, cast, f32x4};

    impl SphereOps<f32> for F32x4 {
        #[inline(always)]
        fn spheres(of_lane: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
            let [x, y, z, w] = f32x4::spheres(of_lane);
            [Self(cast(x)), Self(cast(y)), Self(cast(z)), Self(cast(w))]
        }
    }

    impl SphereOps<f32> for F32x8 {
        #[inline(always)]
        fn spheres(of_lane: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
            // SAFETY: only a kernel for AVX2 has this type.
            unsafe {
                let a = _mm256_set_m128i(cast(of_lane(4)), cast(of_lane(0)));
                let b = _mm256_set_m128i(cast(of_lane(5)), cast(of_lane(1)));
                let c = _mm256_set_m128i(cast(of_lane(6)), cast(of_lane(2)));
                let d = _mm256_set_m128i(cast(of_lane(7)), cast(of_lane(3)));
                let (xy, zw) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
                let (xy2, zw2) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
                [
                    lift(_mm256_unpacklo_epi64(xy, xy2)),
                    lift(_mm256_unpackhi_epi64(xy, xy2)),
                    lift(_mm256_unpacklo_epi64(zw, zw2)),
                    lift(_mm256_unpackhi_epi64(zw, zw2)),
                ]
            }
        }
    }

    #[inline(always)]
    fn lift(fractions: __m256i) -> F32x8 {
        // SAFETY: only a kernel for AVX2 gets here.
        F32x8(cast(unsafe { _mm256_slli_epi32::<F32_HEAD>(fractions) }))
    }

    impl SphereOps<f64> for F64x4 {
        #[inline(always)]
        fn spheres(of_lane: impl Fn(usize) -> [f64; 4]) -> [Self; 4] {
            let pairs = |lane| cast::<_, [[f64; 2]; 2]>(of_lane(lane));
            let [a, b, c, d] = [pairs(0), pairs(1), pairs(2), pairs(3)];
            let [x, y] = Self::unzip([&a[0], &b[0], &c[0], &d[0]]);
            let [z, w] = Self::unzip([&a[1], &b[1], &c[1], &d[1]]);
            [
                lift_doubles(x),
                lift_doubles(y),
                lift_doubles(z),
                lift_doubles(w),
            ]
        }
    }

    #[inline(always)]
    fn lift_doubles(fractions: F64x4) -> F64x4 {
        // SAFETY: an `F64x4` exists, so the CPU has AVX2.
        F64x4(cast(unsafe {
            _mm256_slli_epi64::<F64_HEAD>(cast(fractions.0))
        }))
    }
}
