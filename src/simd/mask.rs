//! The result of a comparison in lanes.

use std::ops::{BitAnd, BitOr, BitXor};

use wide::bytemuck::cast_slice_mut;

use super::Lanes;

/// A truth value for each lane of a `V`, kept as all ones or all zeros.
#[derive(Clone, Copy)]
pub(crate) struct Mask<V>(pub(super) V);

macro_rules! operators {
    ($($operator:ident $method:ident),*) => {$(
        impl<V: $operator<Output = V>> $operator for Mask<V> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )*};
}

operators!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl<V: Lanes> Mask<V> {
    #[inline(always)]
    pub(crate) fn splat(is_set: bool) -> Self {
        Self::from_fn(|_| is_set)
    }

    #[inline(always)]
    pub(crate) fn from_fn(is_set: impl Fn(usize) -> bool) -> Self {
        let mut lanes = V::zeroed();
        let words: &mut [u32] = cast_slice_mut(std::slice::from_mut(&mut lanes));
        for (place, word) in words.iter_mut().enumerate() {
            *word = u32::from(is_set(4 * place / size_of::<V::Real>())).wrapping_neg();
        }
        Self(lanes)
    }

    #[inline(always)]
    pub(crate) fn and_not(self, other: Self) -> Self {
        Self(self.0.and_not(other))
    }

    /// `yes` in the lanes that are set, and `no` in the others.
    #[inline(always)]
    pub(crate) fn select(self, yes: V, no: V) -> V {
        V::select(self, yes, no)
    }

    /// `lanes` where it is set, and zero elsewhere.
    #[inline(always)]
    pub(crate) fn keep(self, lanes: V) -> V {
        self.0 & lanes
    }

    /// A bit for each lane that is set, lane 0 lowest.
    #[inline(always)]
    pub(crate) fn bits(self) -> u32 {
        self.0.signs()
    }

    /// A bit for each lane that is clear.
    #[inline(always)]
    pub(crate) fn clear_bits(self) -> u32 {
        self.bits() ^ ((1 << V::COUNT) - 1)
    }
}
