//! Two vectors as one of twice the width, for the sets that have no wider one.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Sub};

use wide::bytemuck::{Pod, Zeroable};

use super::{Lanes, Mask};

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Pair<V>(pub(super) V, pub(super) V);

// SAFETY: two of one type leave no padding.
unsafe impl<V: Pod> Zeroable for Pair<V> {}
// SAFETY: as above.
unsafe impl<V: Pod> Pod for Pair<V> {}

macro_rules! on_both {
    ($($method:ident($($arg:ident),*))*) => {$(
        #[inline(always)]
        fn $method(self $(, $arg: Self)*) -> Self {
            Self(self.0.$method($($arg.0),*), self.1.$method($($arg.1),*))
        }
    )*};
    (Mask: $($method:ident)*) => {$(
        #[inline(always)]
        fn $method(self, other: Self) -> Mask<Self> {
            Mask(Self(self.0.$method(other.0).0, self.1.$method(other.1).0))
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

/// An array that has one of twice its length.
pub(crate) trait Half {
    type Twice: Pod;
}

impl Half for [f64; 4] {
    type Twice = [f64; 8];
}

impl<T: Pod> Half for [T; 8] {
    type Twice = [T; 16];
}

impl<V: Lanes<Array: Half>> Lanes for Pair<V> {
    type Real = V::Real;
    type Array = <V::Array as Half>::Twice;

    on_both! {
        mul_add(b, c) mul_sub(b, c) neg_mul_add(b, c) abs() sqrt() min(other) max(other)
    }
    on_both! { Mask: lt le eq }

    #[inline(always)]
    fn select(Mask(Self(low, high)): Mask<Self>, yes: Self, no: Self) -> Self {
        let (low, high) = (Mask(low), Mask(high));
        Self(low.select(yes.0, no.0), high.select(yes.1, no.1))
    }

    #[inline(always)]
    fn splat(value: V::Real) -> Self {
        Self(V::splat(value), V::splat(value))
    }

    #[inline(always)]
    fn signs(self) -> u32 {
        self.0.signs() | self.1.signs() << V::COUNT
    }
}
