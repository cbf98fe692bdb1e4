//! Lanes of integers, such as ids and flags.

use super::{Mask, QuadOps};

/// A `u32` in each lane of a vector of floats, on which no arithmetic can be done.
#[derive(Clone, Copy)]
pub(crate) struct Words<V, const N: usize>(V);

impl<V: QuadOps<N>, const N: usize> Words<V, N> {
    #[inline(always)]
    pub(crate) fn splat(word: u32) -> Self {
        Self(V::splat(f32::from_bits(word)))
    }

    /// Four words for each lane, as four vectors.
    #[inline(always)]
    pub(crate) fn gather(of_lane: impl Fn(usize) -> [u32; 4]) -> [Self; 4] {
        let [a, b, c, d] = V::gather(inlined!(|lane| wide::bytemuck::cast(of_lane(lane))));
        [Self(a), Self(b), Self(c), Self(d)]
    }

    /// `word`, under the sign bit of each lane of `signs`.
    #[inline(always)]
    pub(crate) fn with_signs(word: u32, signs: V) -> Self {
        Self(Self::splat(word).0 | (signs & V::splat(-0.0)))
    }

    /// For a transpose together with floats.
    #[inline(always)]
    pub(crate) fn as_floats(self) -> V {
        self.0
    }

    #[inline(always)]
    pub(crate) fn lane(&self, lane: usize) -> u32 {
        self.0.as_array()[lane % N].to_bits()
    }

    /// A mask of the lanes that hold this word.
    #[inline(always)]
    pub(crate) fn is(self, word: u32) -> Mask<V> {
        self.0.same_bits(Self::splat(word).0)
    }

    /// A mask of the lanes that hold none of these bits.
    #[inline(always)]
    pub(crate) fn lacks(self, bits: u32) -> Mask<V> {
        Self(self.0 & Self::splat(bits).0).is(0)
    }

    /// Takes `new` in the lanes of a mask.
    #[inline(always)]
    pub(crate) fn with(self, mask: Mask<V>, new: Self) -> Self {
        Self(self.0.with(mask, new.0))
    }
}
