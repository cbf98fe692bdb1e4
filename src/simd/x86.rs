//! Lanes on x86-64: AVX2 with FMA, and AVX-512.
//!
//! Code outside `simd` reaches these types only through a value from [`super::detect`], which
//! has checked the CPU. That is why the intrinsics here are sound.

use std::arch::x86_64::*;
use std::mem::MaybeUninit;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Sub};

use super::pair::Pair;
use super::scalar::Scalar;
use super::{Isa, Lanes, Mask, Wide};

#[derive(Clone, Copy)]
pub(super) struct Avx2;

/// It shares AVX2's narrower vectors, for which the compiler then has twice the registers.
#[derive(Clone, Copy)]
pub(super) struct Avx512;

/// As methods of the kernel, these are compiled with the kernel's own module, and so in parallel.
trait Kernel<A, B, C, R>: FnOnce(A, B, C) -> R + Sized {
    #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")]
    unsafe fn with_avx2(self, a: A, b: B, c: C) -> R {
        self(a, b, c)
    }

    #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512vl,avx512dq,avx512bw")]
    unsafe fn with_avx512(self, a: A, b: B, c: C) -> R {
        self(a, b, c)
    }
}

impl<A, B, C, R, F: FnOnce(A, B, C) -> R> Kernel<A, B, C, R> for F {}

/// A set, by its vectors of sixteen floats and of eight doubles, and then by its widest ones.
macro_rules! isa {
    ($isa:ident::$enter:ident: $f32x16:ty, $f64x8:ty; $n:literal: $floats:ty, $doubles:ty) => {
        impl Isa for $isa {
            type F32x16 = $f32x16;
            type F32x8 = F32x8;
            type F32x4 = F32x4;
            type F64x1 = Scalar<true>;
            type F64x4 = F64x4;
            type F64x8 = $f64x8;
            const FUSES: bool = true;

            #[inline(always)]
            fn enter_with<A, B, C, R>(self, a: A, b: B, c: C, job: impl FnOnce(A, B, C) -> R) -> R {
                // SAFETY: a value of this type exists, so the CPU has its features.
                unsafe { job.$enter(a, b, c) }
            }
        }

        impl Wide<$n> for $isa {
            type F32 = $floats;
            type F64 = $doubles;

            #[inline(always)]
            fn room_for_64<T>() -> impl AsMut<[MaybeUninit<T>]> {
                [const { MaybeUninit::uninit() }; 64 / $n]
            }
        }
    };
}

isa!(Avx2::with_avx2: Pair<F32x8>, Pair<F64x4>; 8: F32x8, Pair<F64x4>);
isa!(Avx512::with_avx512: F32x16, F64x8; 16: F32x16, Pair<F64x8>);

/// Methods that are one intrinsic each.
macro_rules! intrinsics {
    ($($method:ident($($arg:ident),*) $(-> $mask:ident)? = $intrinsic:expr;)*) => {$(
        #[inline(always)]
        fn $method(self $(, $arg: Self)*) -> result!($($mask)?) {
            // SAFETY: the CPU has this vector's instructions; see the top of the file.
            $($mask)?(Self(unsafe { $intrinsic(self.0 $(, $arg.0)*) }))
        }
    )*};
}

macro_rules! lanes {
    ($name:ident($register:ty) = [$t:ty; $n:literal]:
     $set1:ident $add:ident $sub:ident $mul:ident $div:ident $and:ident $or:ident $xor:ident
     $fmadd:ident $fmsub:ident $fnmadd:ident $min:ident $max:ident $cmp:ident
     $sqrt:ident $blendv:ident $movemask:ident) => {
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub(super) struct $name(pub(super) $register);

        // SAFETY: any bits are a valid vector.
        unsafe impl wide::bytemuck::Zeroable for $name {}
        // SAFETY: as above.
        unsafe impl wide::bytemuck::Pod for $name {}

        lanes!(@operators $name: Add add $add, Sub sub $sub, Mul mul $mul, Div div $div,
               BitAnd bitand $and, BitOr bitor $or, BitXor bitxor $xor);

        impl Lanes for $name {
            type Real = $t;
            type Array = [$t; $n];

            intrinsics! {
                mul_add(b, c) = $fmadd;
                mul_sub(b, c) = $fmsub;
                neg_mul_add(b, c) = $fnmadd;
                sqrt() = $sqrt;
                min(other) = $min;
                max(other) = $max;
                lt(other) -> Mask = $cmp::<_CMP_LT_OQ>;
                le(other) -> Mask = $cmp::<_CMP_LE_OQ>;
                eq(other) -> Mask = $cmp::<_CMP_EQ_OQ>;
            }

            #[inline(always)]
            fn splat(value: $t) -> Self {
                // SAFETY: as above.
                Self(unsafe { $set1(value) })
            }

            #[inline(always)]
            fn abs(self) -> Self {
                self.and_not(Mask(Self::splat(-0.0)))
            }

            #[inline(always)]
            fn select(mask: Mask<Self>, yes: Self, no: Self) -> Self {
                // SAFETY: as above.
                Self(unsafe { $blendv(no.0, yes.0, mask.0.0) })
            }

            #[inline(always)]
            fn signs(self) -> u32 {
                // SAFETY: as above.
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
    _mm256_max_ps _mm256_cmp_ps _mm256_sqrt_ps _mm256_blendv_ps _mm256_movemask_ps);
lanes!(F32x4(__m128) = [f32; 4]:
    _mm_set1_ps _mm_add_ps _mm_sub_ps _mm_mul_ps _mm_div_ps _mm_and_ps
    _mm_or_ps _mm_xor_ps _mm_fmadd_ps _mm_fmsub_ps _mm_fnmadd_ps _mm_min_ps
    _mm_max_ps _mm_cmp_ps _mm_sqrt_ps _mm_blendv_ps _mm_movemask_ps);
lanes!(F64x4(__m256d) = [f64; 4]:
    _mm256_set1_pd _mm256_add_pd _mm256_sub_pd _mm256_mul_pd _mm256_div_pd _mm256_and_pd
    _mm256_or_pd _mm256_xor_pd _mm256_fmadd_pd _mm256_fmsub_pd _mm256_fnmadd_pd _mm256_min_pd
    _mm256_max_pd _mm256_cmp_pd _mm256_sqrt_pd _mm256_blendv_pd _mm256_movemask_pd);
lanes!(F32x16(__m512) = [f32; 16]:
    _mm512_set1_ps _mm512_add_ps _mm512_sub_ps _mm512_mul_ps _mm512_div_ps _mm512_and_ps
    _mm512_or_ps _mm512_xor_ps _mm512_fmadd_ps _mm512_fmsub_ps _mm512_fnmadd_ps _mm512_min_ps
    _mm512_max_ps compare_ps _mm512_sqrt_ps blend_ps signs_ps);
lanes!(F64x8(__m512d) = [f64; 8]:
    _mm512_set1_pd _mm512_add_pd _mm512_sub_pd _mm512_mul_pd _mm512_div_pd _mm512_and_pd
    _mm512_or_pd _mm512_xor_pd _mm512_fmadd_pd _mm512_fmsub_pd _mm512_fnmadd_pd _mm512_min_pd
    _mm512_max_pd compare_pd _mm512_sqrt_pd blend_pd signs_pd);

/// AVX-512 compares into mask registers. These spell a mask as a vector, as the other sets do, and
/// the compiler takes out the way there and back.
macro_rules! masks {
    ($register:ty, $mask:ty: $compare:ident $blend:ident $signs:ident =
     $cmp:ident $movm:ident $to_mask:ident $mask_blend:ident) => {
        #[inline(always)]
        unsafe fn $compare<const HOW: i32>(a: $register, b: $register) -> $register {
            // SAFETY: the caller has a vector of 512 bits, so the CPU has AVX-512.
            unsafe { std::mem::transmute::<__m512i, $register>($movm($cmp::<HOW>(a, b))) }
        }

        #[inline(always)]
        unsafe fn $signs(vector: $register) -> $mask {
            // SAFETY: as above.
            unsafe { $to_mask(std::mem::transmute::<$register, __m512i>(vector)) }
        }

        #[inline(always)]
        unsafe fn $blend(no: $register, yes: $register, mask: $register) -> $register {
            // SAFETY: as above.
            unsafe { $mask_blend($signs(mask), no, yes) }
        }
    };
}

masks!(__m512, __mmask16: compare_ps blend_ps signs_ps =
    _mm512_cmp_ps_mask _mm512_movm_epi32 _mm512_movepi32_mask _mm512_mask_blend_ps);
masks!(__m512d, __mmask8: compare_pd blend_pd signs_pd =
    _mm512_cmp_pd_mask _mm512_movm_epi64 _mm512_movepi64_mask _mm512_mask_blend_pd);
