//! What batches of rays need beyond [`Lanes`]. A quad is four neighbouring lanes.

use wide::bytemuck::cast;
use wide::{f32x4, u32x4};

use super::{LanesOf, Mask};

pub(crate) trait QuadOps<const N: usize>: LanesOf<f32, N> {
    fn from_quads(quad: impl Fn(usize) -> [f32; 4]) -> Self;
    /// Transposes each of the four-by-four blocks that the vectors' quads make.
    fn transpose(rows: [Self; 4]) -> [Self; 4];
    /// The mask whose [`Mask::bits`] are the low `N` of these.
    #[inline(always)]
    fn mask(bits: u32) -> Mask<Self> {
        let lanes = Self::load(&std::array::from_fn(|lane| f32::from_bits(1 << lane)));
        (Self::splat(f32::from_bits(bits)) & lanes).same_bits(lanes)
    }
    /// A mask of the lanes that hold the same bits.
    fn same_bits(self, other: Self) -> Mask<Self>;

    /// Takes `new` in the lanes of a mask, for a vector that goes back to where it was read from.
    #[inline(always)]
    fn with(self, mask: Mask<Self>, new: Self) -> Self {
        mask.select(new, self)
    }

    /// [`Self::with`], for a vector that is soon read again. A masked store would hold up that read.
    #[inline(always)]
    fn with_at_once(self, mask: Mask<Self>, new: Self) -> Self {
        self.with(mask, new)
    }

    /// Four numbers for each lane, as four vectors.
    #[inline(always)]
    fn gather(of_lane: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
        macro_rules! rows {
            ($($row:literal)*) => {
                [$(Self::from_quads(#[inline(always)] |quad| of_lane(4 * quad + $row))),*]
            };
        }
        Self::transpose(rows!(0 1 2 3))
    }

    /// Four vectors, rearranged so that each lane's four numbers lie together.
    #[inline(always)]
    fn scatter(vectors: [Self; 4]) -> Scattered<N> {
        let [a, b, c, d] = Self::transpose(vectors);
        Scattered([a.to_array(), b.to_array(), c.to_array(), d.to_array()])
    }
}

pub(crate) struct Scattered<const N: usize>([[f32; N]; 4]);

impl<const N: usize> Scattered<N> {
    #[inline(always)]
    pub(crate) fn of_lane(&self, lane: usize) -> [f32; 4] {
        self.0[lane % 4].as_chunks().0[lane / 4]
    }
}

/// The least and the greatest of two quantities, over some lanes of many vectors.
#[derive(Clone, Copy)]
pub(crate) struct Ranges<V, const N: usize>([V; 4]);

impl<V: QuadOps<N>, const N: usize> Ranges<V, N> {
    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self([V::splat(f32::INFINITY); 4])
    }

    /// Each quantity comes as its low end and its high one, which is kept negated.
    #[inline(always)]
    pub(crate) fn add(&mut self, chosen: Mask<V>, [[a, b], [c, d]]: [[V; 2]; 2]) {
        for (least, value) in self.0.iter_mut().zip([a, b.negated(), c, d.negated()]) {
            *least = chosen.select(value.min(*least), *least);
        }
    }

    #[inline(always)]
    pub(crate) fn ends(self) -> [[f32; 2]; 2] {
        let [a, b, c, d] = V::transpose(self.0);
        let quads = a.min(b).min(c.min(d)).to_array();
        let quads = quads.as_chunks().0.iter().copied().map(f32x4::from_array);
        let [a, b, c, d] = quads.reduce(f32x4::fast_min).unwrap_or_default().to_array();
        [[a, -b], [c, -d]]
    }
}

impl QuadOps<4> for f32x4 {
    #[inline(always)]
    fn from_quads(quad: impl Fn(usize) -> [f32; 4]) -> Self {
        Self::from_array(quad(0))
    }

    #[inline(always)]
    fn transpose(rows: [Self; 4]) -> [Self; 4] {
        f32x4::transpose(rows)
    }

    #[inline(always)]
    fn same_bits(self, other: Self) -> Mask<Self> {
        let [ours, theirs]: [u32x4; 2] = cast([self, other]);
        Mask(cast(ours.simd_eq(theirs)))
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::super::x86::{F32x8, F32x16};
    use super::{Mask, QuadOps, cast};

    /// The methods that differ only in the names of their intrinsics.
    macro_rules! alike {
        ($low:ident $high:ident $shuffle:ident) => {
            #[inline(always)]
            fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] {
                // SAFETY: only a kernel for a CPU that has these instructions has this type.
                unsafe {
                    let (p, q) = ($low(a.0, b.0), $high(a.0, b.0));
                    let (r, s) = ($low(c.0, d.0), $high(c.0, d.0));
                    let (a, b) = ($shuffle::<0x44>(p, r), $shuffle::<0xee>(p, r));
                    let (c, d) = ($shuffle::<0x44>(q, s), $shuffle::<0xee>(q, s));
                    [Self(a), Self(b), Self(c), Self(d)]
                }
            }
        };
    }

    /// Spelled out, since the compiler would make a masked store of it, and AVX2's is slow on
    /// AMD's CPUs.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn blend(mask: __m256, new: __m256, mut old: __m256) -> __m256 {
        // SAFETY: it is an instruction of AVX, and touches only these registers.
        unsafe {
            std::arch::asm!(
                "vblendvps {old}, {old}, {new}, {mask}",
                old = inout(ymm_reg) old,
                new = in(ymm_reg) new,
                mask = in(ymm_reg) mask,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        old
    }

    /// Hides where a vector was read from.
    #[inline]
    #[target_feature(enable = "avx512f")]
    fn opaque(mut vector: __m512) -> __m512 {
        // SAFETY: it is only a comment.
        unsafe {
            std::arch::asm!("/* {0} */", inout(zmm_reg) vector, options(pure, nomem, nostack, preserves_flags));
        }
        vector
    }

    impl QuadOps<8> for F32x8 {
        alike!(_mm256_unpacklo_ps _mm256_unpackhi_ps _mm256_shuffle_ps);

        #[inline(always)]
        fn from_quads(quad: impl Fn(usize) -> [f32; 4]) -> Self {
            // SAFETY: only a kernel for AVX2 has this type.
            Self(unsafe { _mm256_set_m128(cast(quad(1)), cast(quad(0))) })
        }

        #[inline(always)]
        fn with(self, mask: Mask<Self>, new: Self) -> Self {
            // SAFETY: as above.
            Self(unsafe { blend(mask.0.0, new.0, self.0) })
        }

        #[inline(always)]
        fn same_bits(self, other: Self) -> Mask<Self> {
            // SAFETY: as above.
            unsafe { Mask(Self(cast(_mm256_cmpeq_epi32(cast(self.0), cast(other.0))))) }
        }
    }

    impl QuadOps<16> for F32x16 {
        alike!(_mm512_unpacklo_ps _mm512_unpackhi_ps _mm512_shuffle_ps);

        #[inline(always)]
        fn with_at_once(self, mask: Mask<Self>, new: Self) -> Self {
            // SAFETY: only a kernel for AVX-512 has this type.
            mask.select(new, Self(unsafe { opaque(self.0) }))
        }

        #[inline(always)]
        fn from_quads(quad: impl Fn(usize) -> [f32; 4]) -> Self {
            // SAFETY: only a kernel for AVX-512 has this type.
            unsafe {
                let one = _mm512_castps128_ps512(cast(quad(0)));
                let two = _mm512_insertf32x4::<1>(one, cast(quad(1)));
                let three = _mm512_insertf32x4::<2>(two, cast(quad(2)));
                Self(_mm512_insertf32x4::<3>(three, cast(quad(3))))
            }
        }

        #[inline(always)]
        fn mask(bits: u32) -> Mask<Self> {
            // SAFETY: as above.
            Mask(Self(cast(unsafe { _mm512_movm_epi32(bits as u16) })))
        }

        #[inline(always)]
        fn same_bits(self, other: Self) -> Mask<Self> {
            // SAFETY: as above.
            Self::mask(unsafe { _mm512_cmpeq_epi32_mask(cast(self.0), cast(other.0)) }.into())
        }
    }
}
