//! One lane, so that a kernel that is written for lanes also serves one ray.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Sub};

use super::{Lanes, Mask};
use crate::real::{max, min};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Scalar<const FUSES: bool>(f64);

// SAFETY: it is a double.
unsafe impl<const FUSES: bool> wide::bytemuck::Zeroable for Scalar<FUSES> {}
// SAFETY: as above.
unsafe impl<const FUSES: bool> wide::bytemuck::Pod for Scalar<FUSES> {}

macro_rules! operators {
    ($($operator:ident $method:ident $($to:ident $from:ident)?),*) => {$(
        impl<const FUSES: bool> $operator for Scalar<FUSES> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self($(f64::$from)?(self.0$(.$to())?.$method(other.0$(.$to())?)))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);
operators!(BitAnd bitand to_bits from_bits, BitOr bitor to_bits from_bits, BitXor bitxor to_bits from_bits);

macro_rules! methods {
    ($($method:ident($own:ident $(, $arg:ident)*) $(-> $mask:ident)? = $value:expr;)*) => {$(
        #[inline(always)]
        fn $method(self $(, Self($arg): Self)*) -> result!($($mask)?) {
            let Self($own) = self;
            $($mask)?(Self($value))
        }
    )*};
}

#[inline(always)]
fn mask(holds: bool) -> f64 {
    f64::from_bits(u64::from(holds).wrapping_neg())
}

impl<const FUSES: bool> Lanes for Scalar<FUSES> {
    type Real = f64;
    type Array = [f64; 1];

    methods! {
        mul_add(a, b, c) = if FUSES { a.mul_add(b, c) } else { a * b + c };
        mul_sub(a, b, c) = if FUSES { a.mul_add(b, -c) } else { a * b - c };
        neg_mul_add(a, b, c) = if FUSES { a.mul_add(-b, c) } else { c - a * b };
        abs(a) = a.abs();
        sqrt(a) = a.sqrt();
        min(a, b) = min(a, b);
        max(a, b) = max(a, b);
        lt(a, b) -> Mask = mask(a < b);
        le(a, b) -> Mask = mask(a <= b);
        eq(a, b) -> Mask = mask(a == b);
    }

    #[inline(always)]
    fn select(mask: Mask<Self>, yes: Self, no: Self) -> Self {
        if mask.bits() != 0 { yes } else { no }
    }

    #[inline(always)]
    fn splat(value: f64) -> Self {
        Self(value)
    }

    #[inline(always)]
    fn signs(self) -> u32 {
        self.0.is_sign_negative().into()
    }
}
