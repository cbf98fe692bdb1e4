//! Lanes on whatever the build's target has, through `wide`.

use std::mem::MaybeUninit;

use wide::{f32x4, f32x8, f64x4};

use super::pair::Pair;
use super::scalar::Scalar;
use super::{Isa, Lanes, Mask, Wide};

#[derive(Clone, Copy)]
pub(crate) struct Portable;

/// As a method of the kernel, this is compiled with the kernel's own module, and so in parallel.
trait PortableKernel<A, B, C, R>: FnOnce(A, B, C) -> R + Sized {
    #[inline(never)]
    fn apart(self, a: A, b: B, c: C) -> R {
        self(a, b, c)
    }
}

impl<A, B, C, R, F: FnOnce(A, B, C) -> R> PortableKernel<A, B, C, R> for F {}

impl Isa for Portable {
    type F32x16 = Pair<f32x8>;
    type F32x8 = f32x8;
    type F32x4 = f32x4;
    type F64x1 = Scalar<false>;
    type F64x4 = f64x4;
    type F64x8 = Pair<f64x4>;

    const FUSES: bool = false;

    #[inline(always)]
    fn enter_with<A, B, C, R>(self, a: A, b: B, c: C, kernel: impl FnOnce(A, B, C) -> R) -> R {
        kernel.apart(a, b, c)
    }
}

impl Wide<4> for Portable {
    type F32 = f32x4;
    type F64 = f64x4;

    #[inline(always)]
    fn room_for_64<T>() -> impl AsMut<[MaybeUninit<T>]> {
        [const { MaybeUninit::uninit() }; 16]
    }
}

/// Methods that `wide` has under the same or another name.
macro_rules! forward {
    ($vector:ty: $($method:ident($($arg:ident),*) $(-> $mask:ident)? = $theirs:ident;)*) => {$(
        #[inline(always)]
        fn $method(self $(, $arg: Self)*) -> result!($($mask)?) {
            $($mask)?(<$vector>::$theirs(self $(, $arg)*))
        }
    )*};
}

macro_rules! lanes {
    ($vector:ty = [$t:ty; $n:literal]) => {
        impl Lanes for $vector {
            type Real = $t;
            type Array = [$t; $n];

            forward! { $vector:
                mul_add(b, c) = mul_add;
                mul_sub(b, c) = mul_sub;
                neg_mul_add(b, c) = mul_neg_add;
                abs() = abs;
                sqrt() = sqrt;
                min(other) = fast_min;
                max(other) = fast_max;
                lt(other) -> Mask = simd_lt;
                le(other) -> Mask = simd_le;
                eq(other) -> Mask = simd_eq;
            }

            #[inline(always)]
            fn splat(value: $t) -> Self {
                <$vector>::splat(value)
            }

            #[inline(always)]
            fn select(mask: Mask<Self>, yes: Self, no: Self) -> Self {
                <$vector>::select(mask.0, yes, no)
            }

            #[inline(always)]
            fn signs(self) -> u32 {
                // `wide` promises `to_bitmask` only for masks. The first step compiles to nothing.
                self.is_sign_negative().to_bitmask()
            }
        }
    };
}

lanes!(f32x8 = [f32; 8]);
lanes!(f32x4 = [f32; 4]);
lanes!(f64x4 = [f64; 4]);
