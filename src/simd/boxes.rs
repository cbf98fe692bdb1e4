//! What a tree's box test needs beyond [`Lanes`].

use super::Lanes;

/// Order among distances where only those from +0.0 up matter, and none is NaN. Such floats sort
/// as their bits do, and an integer comparison takes a quarter of the time.
pub(crate) trait BoxOps: Lanes<f32, 8> {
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

    /// A bit for each lane where `self`, which is not negative, is above `other`. The bits past the
    /// eighth mean nothing.
    #[inline(always)]
    fn after(self, other: Self) -> u32 {
        !self.le(other).bits()
    }
}

impl BoxOps for wide::f32x8 {}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use super::super::x86::F32x8;
    use super::BoxOps;

    macro_rules! as_integers {
        ($intrinsic:ident($a:expr, $b:expr)) => {{
            let (a, b) = ($a.0, $b.0);
            // SAFETY: an `F32x8` exists, so the CPU has AVX2.
            F32x8(unsafe {
                _mm256_castsi256_ps($intrinsic(_mm256_castps_si256(a), _mm256_castps_si256(b)))
            })
        }};
    }

    /// Spelled out, since with AVX-512 the compiler would go through a mask register, which takes
    /// longer, and a ray waits for this at each node.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn after(a: __m256, b: __m256) -> u32 {
        let bits;
        // SAFETY: they are instructions of AVX2, and touch only these registers.
        unsafe {
            std::arch::asm!(
                "vpcmpgtd {mask}, {a}, {b}",
                "vmovmskps {bits:e}, {mask}",
                a = in(ymm_reg) a,
                b = in(ymm_reg) b,
                mask = lateout(ymm_reg) _,
                bits = lateout(reg) bits,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        bits
    }

    impl BoxOps for F32x8 {
        #[inline(always)]
        fn later(self, other: Self) -> Self {
            as_integers!(_mm256_max_epi32(self, other))
        }

        #[inline(always)]
        fn sooner(self, other: Self) -> Self {
            as_integers!(_mm256_min_epi32(self, other))
        }

        #[inline(always)]
        fn after(self, other: Self) -> u32 {
            // SAFETY: an `F32x8` exists, so the CPU has AVX2.
            unsafe { after(self.0, other.0) }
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
