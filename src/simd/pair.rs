//! Two vectors as one of twice the width, for the sets that have no wider one.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Sub};

use super::Lanes;

#[derive(Clone, Copy)]
pub(crate) struct Pair<V>(pub(super) V, pub(super) V);

macro_rules! on_both {
    ($($method:ident($($arg:ident),*))*) => {$(
        #[inline(always)]
        fn $method(self $(, $arg: Self)*) -> Self {
            Self(self.0.$method($($arg.0),*), self.1.$method($($arg.1),*))
        }
    )*};
}

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<V: $operator<Output = V>> $operator for Pair<V> {
            type Output = Self;
            on_both! { $method(other) }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div, BitAnd bitand, BitOr bitor, BitXor bitxor);

macro_rules! lanes {
    ($([$t:ty; $n:literal] from $half:literal),*) => {$(
        impl<V: Lanes<$t, $half>> Lanes<$t, $n> for Pair<V> {
            on_both! {
                mul_add(b, c) mul_sub(b, c) neg_mul_add(b, c) abs() sqrt() min(other) max(other)
                lt(other) le(other) eq(other) and_not(mask) select(yes, no)
            }

            #[inline(always)]
            fn splat(value: $t) -> Self {
                Self(V::splat(value), V::splat(value))
            }

            #[inline(always)]
            fn load(values: &[$t; $n]) -> Self {
                let halves = values.as_chunks().0;
                Self(V::load(&halves[0]), V::load(&halves[1]))
            }

            #[inline(always)]
            fn to_array(self) -> [$t; $n] {
                wide::bytemuck::cast([self.0.to_array(), self.1.to_array()])
            }

            #[inline(always)]
            fn bits(self) -> u32 {
                self.0.bits() | self.1.bits() << $half
            }
        }
    )*};
}

lanes!([f64; 8] from 4, [f64; 16] from 8, [f32; 16] from 8);
