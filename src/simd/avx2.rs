//! Lanes on AVX2 with FMA.
//!
//! Code outside `simd` reaches these types only through a value from [`super::detect`], which
//! has checked the CPU. That is why the intrinsics here are sound.

use std::arch::x86_64::*;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Sub};

use super::{Isa, Lanes};

#[derive(Clone, Copy)]
pub(super) struct Avx2;

impl Isa for Avx2 {
    type F32x8 = F32x8;
    type F32x4 = F32x4;
    type F64x4 = F64x4;

    #[inline(always)]
    fn enter_with<A, B, C, R>(self, a: A, b: B, c: C, kernel: impl FnOnce(A, B, C) -> R) -> R {
        #[target_feature(enable = "avx2,fma,bmi1,popcnt")]
        fn with_avx2<A, B, C, R>(a: A, b: B, c: C, kernel: impl FnOnce(A, B, C) -> R) -> R {
            kernel(a, b, c)
        }
        // SAFETY: an `Avx2` exists, so the CPU has these features.
        unsafe { with_avx2(a, b, c, kernel) }
    }
}

/// Methods that are one intrinsic each.
macro_rules! intrinsics {
    ($($method:ident($($arg:ident),*) = $intrinsic:expr;)*) => {$(
        #[inline(always)]
        fn $method(self $(, $arg: Self)*) -> Self {
            // SAFETY: the CPU has AVX2 and FMA; see the top of the file.
            Self(unsafe { $intrinsic(self.0 $(, $arg.0)*) })
        }
    )*};
}

macro_rules! lanes {
    ($name:ident($register:ty) = [$t:ty; $n:literal]:
     $set1:ident $add:ident $sub:ident $mul:ident $div:ident $and:ident $or:ident $xor:ident
     $fmadd:ident $fmsub:ident $fnmadd:ident $min:ident $max:ident $cmp:ident $andnot:ident
     $blendv:ident $movemask:ident) => {
        #[derive(Clone, Copy)]
        pub(super) struct $name(pub(super) $register);

        lanes!(@operators $name: Add add $add, Sub sub $sub, Mul mul $mul, Div div $div,
               BitAnd bitand $and, BitOr bitor $or, BitXor bitxor $xor);

        impl Lanes<$t, $n> for $name {
            intrinsics! {
                mul_add(b, c) = $fmadd;
                mul_sub(b, c) = $fmsub;
                neg_mul_add(b, c) = $fnmadd;
                min(other) = $min;
                max(other) = $max;
                lt(other) = $cmp::<_CMP_LT_OQ>;
                le(other) = $cmp::<_CMP_LE_OQ>;
                eq(other) = $cmp::<_CMP_EQ_OQ>;
            }

            #[inline(always)]
            fn splat(value: $t) -> Self {
                // SAFETY: the CPU has AVX2.
                Self(unsafe { $set1(value) })
            }

            #[inline(always)]
            fn load(values: &[$t; $n]) -> Self {
                Self(wide::bytemuck::cast(*values))
            }

            #[inline(always)]
            fn to_array(self) -> [$t; $n] {
                wide::bytemuck::cast(self.0)
            }

            #[inline(always)]
            fn abs(self) -> Self {
                self.and_not(Self::splat(-0.0))
            }

            #[inline(always)]
            fn and_not(self, mask: Self) -> Self {
                // SAFETY: the CPU has AVX2.
                Self(unsafe { $andnot(mask.0, self.0) })
            }

            #[inline(always)]
            fn select(self, yes: Self, no: Self) -> Self {
                // SAFETY: the CPU has AVX2.
                Self(unsafe { $blendv(no.0, yes.0, self.0) })
            }

            #[inline(always)]
            fn bits(self) -> u32 {
                // SAFETY: the CPU has AVX2.
                unsafe { $movemask(self.0) as u32 }
            }
        }
    };
    (@operators $name:ident: $($operator:ident $method:ident $intrinsic:ident),*) => {$(
        impl $operator for $name {
            type Output = Self;
            intrinsics! { $method(other) = $intrinsic; }
        }
    )*};
}

lanes!(F32x8(__m256) = [f32; 8]:
    _mm256_set1_ps _mm256_add_ps _mm256_sub_ps _mm256_mul_ps _mm256_div_ps _mm256_and_ps
    _mm256_or_ps _mm256_xor_ps _mm256_fmadd_ps _mm256_fmsub_ps _mm256_fnmadd_ps _mm256_min_ps
    _mm256_max_ps _mm256_cmp_ps _mm256_andnot_ps _mm256_blendv_ps _mm256_movemask_ps);
lanes!(F32x4(__m128) = [f32; 4]:
    _mm_set1_ps _mm_add_ps _mm_sub_ps _mm_mul_ps _mm_div_ps _mm_and_ps
    _mm_or_ps _mm_xor_ps _mm_fmadd_ps _mm_fmsub_ps _mm_fnmadd_ps _mm_min_ps
    _mm_max_ps _mm_cmp_ps _mm_andnot_ps _mm_blendv_ps _mm_movemask_ps);
lanes!(F64x4(__m256d) = [f64; 4]:
    _mm256_set1_pd _mm256_add_pd _mm256_sub_pd _mm256_mul_pd _mm256_div_pd _mm256_and_pd
    _mm256_or_pd _mm256_xor_pd _mm256_fmadd_pd _mm256_fmsub_pd _mm256_fnmadd_pd _mm256_min_pd
    _mm256_max_pd _mm256_cmp_pd _mm256_andnot_pd _mm256_blendv_pd _mm256_movemask_pd);
