//! Lanes of floats, on two instruction sets, and the choice between them.
//!
//! A kernel is written once, `#[inline(always)]` and generic over [`Isa`], and entered through
//! [`dispatch!`]. Everything that touches lanes must be inlined into it, closures included: code
//! that isn't is compiled without AVX2, and calls each instruction as a function.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod boxes;
#[cfg(target_arch = "x86_64")]
mod detect;
mod plane;
mod portable;
mod spheres;

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Sub};

pub(crate) use boxes::{BoxOps, prefetch};
pub(crate) use plane::PlaneOps;
pub(crate) use portable::Portable;
pub(crate) use spheres::SphereOps;

/// `N` lanes of `T`. A comparison gives a mask: all ones in the lanes where it holds.
pub(crate) trait Lanes<T, const N: usize>:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
{
    fn splat(value: T) -> Self;
    fn load(values: &[T; N]) -> Self;
    fn to_array(self) -> [T; N];
    /// `self * b + c`, rounded once or twice.
    fn mul_add(self, b: Self, c: Self) -> Self;
    /// `self * b - c`, rounded once or twice.
    fn mul_sub(self, b: Self, c: Self) -> Self;
    /// `c - self * b`, rounded once or twice.
    fn neg_mul_add(self, b: Self, c: Self) -> Self;
    fn abs(self) -> Self;
    /// Either operand, if one is NaN.
    fn min(self, other: Self) -> Self;
    /// Either operand, if one is NaN.
    fn max(self, other: Self) -> Self;
    /// False for NaN.
    fn lt(self, other: Self) -> Self;
    /// False for NaN.
    fn le(self, other: Self) -> Self;
    /// False for NaN.
    fn eq(self, other: Self) -> Self;
    /// `self & !mask`.
    fn and_not(self, mask: Self) -> Self;
    /// `yes` where the mask `self` is set, `no` elsewhere.
    fn select(self, yes: Self, no: Self) -> Self;
    /// Each lane's sign bit, lane 0 lowest.
    fn bits(self) -> u32;
}

/// An instruction set. A value of the type proves that this CPU runs it.
pub(crate) trait Isa: Copy {
    type F32x8: Lanes<f32, 8> + BoxOps + SphereOps<f32>;
    type F32x4: Lanes<f32, 4> + SphereOps<f32>;
    type F64x4: Lanes<f64, 4> + PlaneOps + SphereOps<f64>;

    /// Runs `kernel`, which must be `#[inline(always)]`, compiled for this instruction set.
    #[inline(always)]
    fn enter<R>(self, kernel: impl FnOnce() -> R) -> R {
        self.enter_with(
            (),
            (),
            (),
            #[inline(always)]
            move |(), (), ()| kernel(),
        )
    }

    /// As [`Self::enter`], with three arguments in registers. Captures would go through memory.
    fn enter_with<A, B, C, R>(self, a: A, b: B, c: C, kernel: impl FnOnce(A, B, C) -> R) -> R;
}

/// `dispatch!(|isa| kernel(isa, ...))` runs the kernel on the chosen instruction set.
macro_rules! dispatch {
    (|$isa:ident| $kernel:expr) => {
        match $crate::simd::avx2() {
            Some($isa) => entered!($isa, $kernel),
            None => {
                let $isa = $crate::simd::Portable;
                entered!($isa, $kernel)
            }
        }
    };
}

/// `outlined!(isa, kernel(isa, ...))` keeps a rare or large path out of its caller.
macro_rules! outlined {
    ($isa:expr, $kernel:expr) => {{
        let isa = $isa;
        $crate::simd::apart(move || entered!(isa, $kernel))
    }};
}

/// rustc ignores `#[inline(never)]` beside `#[target_feature]`, so one kernel that enters another
/// would take it in whole, and do its set-up ahead of the hot loop. This call stands between them.
#[inline(never)]
pub(crate) fn apart<R>(call: impl FnOnce() -> R) -> R {
    call()
}

/// `entered!(isa, kernel(isa, ...))` makes a function of a kernel, so that it can recurse. The
/// compiler may still inline it into another.
macro_rules! entered {
    ($isa:expr, $kernel:expr) => {
        $crate::simd::Isa::enter(
            $isa,
            #[inline(always)]
            move || $kernel,
        )
    };
}

/// What [`dispatch!`] has chosen.
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub(crate) enum Choice<I> {
    Avx2(I),
    Portable,
    NotYet,
}

#[cfg(target_arch = "x86_64")]
pub(crate) use detect::{avx2, choice};

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
pub(crate) fn choice() -> Choice<impl Isa> {
    Choice::<Portable>::Portable
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
pub(crate) fn avx2() -> Option<impl Isa> {
    None::<Portable>
}

/// The instruction set in use: `"avx2"`, or the portable path's `"sse2"`, `"neon"`, ...
///
/// `KOUSA_ISA=portable` in the environment forces the portable path. It is read once.
pub fn isa() -> &'static str {
    isa_c_str().to_str().unwrap_or_default()
}

pub(crate) fn isa_c_str() -> &'static std::ffi::CStr {
    if avx2().is_some() {
        c"avx2"
    } else if cfg!(target_feature = "sse2") {
        c"sse2"
    } else if cfg!(target_feature = "neon") {
        c"neon"
    } else if cfg!(target_feature = "simd128") {
        c"simd128"
    } else {
        c"scalar"
    }
}

/// The positions of the set bits of a lane mask, lowest first.
#[inline(always)]
pub(crate) fn set_lanes(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lane
    })
}

/// Reads one number and not its neighbour too. A wider read stalls if the caller has just written
/// the two apart, as it does when it fills in a ray.
#[inline(always)]
pub(crate) fn read_alone<T: Copy>(number: &T) -> T {
    // SAFETY: it is a reference.
    unsafe { std::ptr::read_volatile(number) }
}
