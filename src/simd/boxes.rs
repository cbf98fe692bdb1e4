//! What a test of a node's sixteen boxes needs beyond [`Lanes`].

use std::mem::MaybeUninit;

use wide::bytemuck::cast;
use wide::{i16x8, u16x8};

use super::pair::Pair;
use super::{LanesOf, set_lanes};

/// Room for a node's children, and for those with their keys.
type Kept = [MaybeUninit<u32>; 16];
type Keyed<'a> = (&'a mut Kept, &'a mut [u16; 16]);

/// Order among distances where only those from +0.0 up matter, and none is NaN. Such floats sort
/// as their bits do, and an integer comparison is quicker.
pub(crate) trait BoxOps: LanesOf<f32, 16> {
    /// The maximum, or either operand if both are negative.
    #[inline(always)]
    fn later(self, other: Self) -> Self {
        self.max(other)
    }

    /// The minimum, or either operand if both are negative.
    #[inline(always)]
    fn sooner(self, other: Self) -> Self {
        self.min(other)
    }

    /// A bit for each lane where `self`, which is not negative, is at most `other`.
    #[inline(always)]
    fn not_after(self, other: Self) -> u32 {
        self.le(other).bits()
    }

    /// The `chosen` lane that is least as a signed integer, but for its last four bits. If none is
    /// chosen, it is any lane.
    #[inline(always)]
    fn least(self, chosen: u32) -> usize {
        let bits: [i32; 16] = cast(self.to_array());
        let keys = set_lanes(chosen).map(|lane| bits[lane % 16] & !15 | lane as i32);
        keys.fold(i32::MAX, i32::min) as usize % 16
    }

    /// Writes the `chosen` items of a row to the start of `kept`, and anything after them.
    #[inline(always)]
    fn compress(chosen: u32, row: &[u32; 16], kept: &mut Kept) {
        // Most masks have few bits, so the first few take no branch.
        let mut left = chosen;
        for place in &mut kept[..3] {
            place.write(row[left.trailing_zeros() as usize % 16]);
            left &= left.wrapping_sub(1);
        }
        for (lane, place) in set_lanes(left).zip(&mut kept[3..]) {
            place.write(row[lane % 16]);
        }
    }

    /// [`Self::compress`], which also writes the [`coarse`] distances in those lanes to `keys`.
    #[inline(always)]
    fn compress_with_keys(self, chosen: u32, row: &[u32; 16], (kept, keys): Keyed<'_>) {
        let (distances, mut left, mut place) = (self.to_array(), chosen, 0);
        while place < 3 || left != 0 {
            let lane = left.trailing_zeros() as usize % 16;
            kept[place % 16].write(row[lane]);
            keys[place % 16] = coarse(distances[lane]);
            (left, place) = (left & left.wrapping_sub(1), place + 1);
        }
    }

    /// The least of the last `count` keys, and its place. With none, it is `u16::MAX`.
    #[inline(always)]
    fn least_of_last(keys: &[u16; 8], count: usize) -> (u16, usize) {
        let keys = (last_keys(keys, count) ^ u16x8::splat(1 << 15)).to_array();
        let signed: i16x8 = cast(keys);
        let least = signed.reduce_min();
        let place = signed.simd_eq(i16x8::splat(least)).to_bitmask();
        (least as u16 ^ 1 << 15, place.trailing_zeros() as usize % 8)
    }
}

/// A distance that isn't negative, cut to nine digits. Such keys sort as their distances do.
#[inline(always)]
pub(crate) fn coarse(distance: f32) -> u16 {
    (distance.to_bits() >> 15) as u16
}

/// All but the last `count` become `u16::MAX`.
#[inline(always)]
fn last_keys(keys: &[u16; 8], count: usize) -> u16x8 {
    static FILL: [[u16; 8]; 2] = [[u16::MAX; 8], [0; 8]];
    let fill = FILL.as_flattened()[count.min(8)..].first_chunk();
    u16x8::from_array(*keys) | u16x8::from_array(*fill.unwrap_or(&FILL[0]))
}

impl BoxOps for Pair<wide::f32x8> {}

/// The methods that take no vector are reached only through an `Isa` that has these types.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::super::x86::{F32x8, F32x16, F64x4};
    use super::super::{Lanes, PlaneOps, opaque, places_of};
    use super::{BoxOps, Kept, Keyed, Pair, cast, last_keys};

    const LANES: [i32; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];

    macro_rules! on_halves {
        ($intrinsic:ident($a:ident, $b:ident)) => {{
            let [a, b]: [[__m256i; 2]; 2] = cast([$a, $b]);
            // SAFETY: an `F32x8` exists, so the CPU has AVX2.
            cast::<_, Self>(unsafe { [$intrinsic(a[0], b[0]), $intrinsic(a[1], b[1])] })
        }};
    }

    /// Moves the `chosen` lanes to the front.
    #[inline(always)]
    fn to_front(lanes: __m256i, chosen: u32) -> __m256i {
        cast(F64x4::permute(cast(lanes), places_of(chosen)))
    }

    /// The lane that is named in the last four bits of the least key.
    ///
    /// # Safety
    /// The CPU has AVX2.
    #[inline(always)]
    unsafe fn least_key([low, high]: [__m256i; 2]) -> usize {
        // SAFETY: the CPU has AVX2.
        unsafe {
            let [low, high] = cast(_mm256_min_epi32(low, high));
            let four = _mm_min_epi32(low, high);
            let two = _mm_min_epi32(four, _mm_shuffle_epi32::<0x4e>(four));
            _mm_cvtsi128_si32(_mm_min_epi32(two, _mm_shuffle_epi32::<0xb1>(two))) as usize % 16
        }
    }

    impl BoxOps for Pair<F32x8> {
        #[inline(always)]
        fn later(self, other: Self) -> Self {
            on_halves!(_mm256_max_epi32(self, other))
        }

        #[inline(always)]
        fn sooner(self, other: Self) -> Self {
            on_halves!(_mm256_min_epi32(self, other))
        }

        #[inline(always)]
        fn not_after(self, other: Self) -> u32 {
            let Pair(low, high) = on_halves!(_mm256_cmpgt_epi32(self, other));
            // Left to itself, the compiler joins the halves by four slow shuffles.
            (opaque(low.signs()) | opaque(high.signs()) << 8) ^ 0xffff
        }

        #[inline(always)]
        fn least(self, chosen: u32) -> usize {
            // SAFETY: an `F32x8` exists, so the CPU has AVX2.
            unsafe {
                let keys = inlined!(|half: F32x8, lanes: __m256i| {
                    let key = _mm256_and_si256(cast(half.0), _mm256_set1_epi32(!15));
                    let shifts = _mm256_sub_epi32(_mm256_set1_epi32(31), lanes);
                    let is_chosen = _mm256_sllv_epi32(_mm256_set1_epi32(chosen as i32), shifts);
                    let (key, none) = (_mm256_or_si256(key, lanes), _mm256_set1_epi32(i32::MAX));
                    cast(_mm256_blendv_ps(cast(none), cast(key), cast(is_chosen)))
                });
                let [low, high] = cast(LANES);
                least_key([keys(self.0, low), keys(self.1, high)])
            }
        }

        #[inline(always)]
        fn compress(chosen: u32, row: &[u32; 16], kept: &mut Kept) {
            let ([low, high], start) = (cast(*row), kept.as_mut_ptr());
            // SAFETY: the CPU has AVX2, and the second half starts at most eight items in.
            unsafe {
                let (low, high) = (to_front(low, chosen), to_front(high, chosen >> 8));
                _mm256_storeu_si256(start.cast(), low);
                _mm256_storeu_si256(start.add((chosen as u8).count_ones() as usize).cast(), high);
            }
        }

        #[inline(always)]
        fn compress_with_keys(self, chosen: u32, row: &[u32; 16], (kept, keys): Keyed<'_>) {
            Self::compress(chosen, row, kept);
            // SAFETY: the CPU has AVX2, and the second half starts at most eight keys in.
            unsafe {
                let [low, high] =
                    each!([self.0, self.1], |half| _mm256_srai_epi32::<15>(cast(half)));
                let both = _mm256_packus_epi32(to_front(low, chosen), to_front(high, chosen >> 8));
                let [low, high] = cast(_mm256_permute4x64_epi64::<0xd8>(both));
                let start = keys.as_mut_ptr();
                _mm_storeu_si128(start.cast(), low);
                _mm_storeu_si128(start.add((chosen as u8).count_ones() as usize).cast(), high);
            }
        }

        #[inline(always)]
        fn least_of_last(keys: &[u16; 8], count: usize) -> (u16, usize) {
            // SAFETY: only a kernel for a CPU that has AVX2 has this type.
            let least =
                unsafe { _mm_cvtsi128_si32(_mm_minpos_epu16(cast(last_keys(keys, count)))) };
            (least as u16, (least as u32 >> 16) as usize)
        }
    }

    impl BoxOps for F32x16 {
        #[inline(always)]
        fn later(self, other: Self) -> Self {
            // SAFETY: an `F32x16` exists, so the CPU has AVX-512.
            unsafe { Self(cast(_mm512_max_epi32(cast(self.0), cast(other.0)))) }
        }

        #[inline(always)]
        fn sooner(self, other: Self) -> Self {
            // SAFETY: as above.
            unsafe { Self(cast(_mm512_min_epi32(cast(self.0), cast(other.0)))) }
        }

        #[inline(always)]
        fn not_after(self, other: Self) -> u32 {
            // SAFETY: as above.
            unsafe { _mm512_cmple_epi32_mask(cast(self.0), cast(other.0)) }.into()
        }

        #[inline(always)]
        fn least(self, chosen: u32) -> usize {
            // SAFETY: as above.
            unsafe {
                let keys = _mm512_and_si512(cast(self.0), _mm512_set1_epi32(!15));
                let none = _mm512_set1_epi32(i32::MAX);
                let named = _mm512_mask_or_epi32(none, chosen as u16, keys, cast(LANES));
                least_key(cast(named))
            }
        }

        #[inline(always)]
        fn compress(chosen: u32, row: &[u32; 16], kept: &mut Kept) {
            // SAFETY: the CPU has AVX-512, and `kept` is a vector long. Merging spares Zen a false
            // dependency of the zeroing form.
            unsafe {
                let front = _mm512_mask_compress_epi32(cast(*row), chosen as u16, cast(*row));
                _mm512_storeu_si512(kept.as_mut_ptr().cast(), front);
            }
        }

        #[inline(always)]
        fn compress_with_keys(self, chosen: u32, row: &[u32; 16], (kept, keys): Keyed<'_>) {
            Self::compress(chosen, row, kept);
            // SAFETY: an `F32x16` exists, so the CPU has AVX-512.
            *keys = cast(unsafe {
                let all = _mm512_srli_epi32::<15>(cast(self.0));
                _mm512_cvtepi32_epi16(_mm512_mask_compress_epi32(all, chosen as u16, all))
            });
        }

        #[inline(always)]
        fn least_of_last(keys: &[u16; 8], count: usize) -> (u16, usize) {
            Pair::<F32x8>::least_of_last(keys, count)
        }
    }
}

/// Asks for a cache line. Any address will do.
#[inline(always)]
pub(crate) fn prefetch(_address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has SSE, and a prefetch can't fault.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.cast());
    }
}

/// Asks for each cache line of `value`.
#[inline(always)]
pub(crate) fn prefetch_all<T>(value: *const T) {
    for offset in (0..size_of::<T>()).step_by(64) {
        prefetch(value.cast::<u8>().wrapping_add(offset));
    }
    if align_of::<T>() < 64 {
        prefetch(value.wrapping_add(1).cast::<u8>().wrapping_sub(1));
    }
}
