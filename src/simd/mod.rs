//! Lanes of floats, on three instruction sets, and the choice between them.
//!
//! A kernel is written once, `#[inline(always)]` and generic over [`Isa`], and entered through
//! [`dispatch!`]. Everything that touches lanes must be inlined into it, closures included: code
//! that isn't is compiled for the oldest CPU, and calls each instruction as a function.

/// What a method of lanes returns: lanes, or else the type that is named.
macro_rules! result {
    () => { Self };
    ($mask:ident) => { $mask<Self> };
}

mod boxes;
#[cfg(target_arch = "x86_64")]
mod detect;
mod mask;
mod pair;
mod plane;
mod portable;
mod quads;
mod scalar;
mod vectors;
mod words;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::mem::MaybeUninit;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Sub};

use wide::bytemuck::{Pod, cast, cast_ref};

use crate::array::Each;
use crate::real::Float;

pub(crate) use boxes::{BoxOps, coarse, prefetch, prefetch_all};
pub(crate) use mask::Mask;
pub(crate) use plane::PlaneOps;
pub(crate) use portable::Portable;
pub(crate) use quads::{QuadOps, Ranges};
pub(crate) use vectors::{
    cross, dot, ends, largest, least, minus, minus_scaled, normal, reduce, splat,
};
pub(crate) use words::Words;

/// A SIMD vector.
pub(crate) trait Lanes:
    Pod
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
{
    type Real: Float;
    type Array: Pod;
    const COUNT: usize = size_of::<Self::Array>() / size_of::<Self::Real>();

    fn splat(value: Self::Real) -> Self;
    /// `self * b + c`, rounded once or twice.
    fn mul_add(self, b: Self, c: Self) -> Self;
    /// `self * b - c`, rounded once or twice.
    fn mul_sub(self, b: Self, c: Self) -> Self;
    /// `c - self * b`, rounded once or twice.
    fn neg_mul_add(self, b: Self, c: Self) -> Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    /// Either operand, if one is NaN.
    fn min(self, other: Self) -> Self;
    /// Either operand, if one is NaN.
    fn max(self, other: Self) -> Self;
    /// False for NaN.
    fn lt(self, other: Self) -> Mask<Self>;
    /// False for NaN.
    fn le(self, other: Self) -> Mask<Self>;
    /// False for NaN.
    fn eq(self, other: Self) -> Mask<Self>;
    /// [`Mask::select`].
    fn select(mask: Mask<Self>, yes: Self, no: Self) -> Self;
    /// Each lane's sign bit, lane 0 lowest.
    fn signs(self) -> u32;

    #[inline(always)]
    fn load(values: &Self::Array) -> Self {
        cast(*values)
    }

    #[inline(always)]
    fn to_array(self) -> Self::Array {
        cast(self)
    }

    /// To read one lane where it lies. A copy of the vector would have to be stored first.
    #[inline(always)]
    fn as_array(&self) -> &Self::Array {
        cast_ref(self)
    }

    /// Zero in the lanes of a mask. The compiler makes one instruction of it.
    #[inline(always)]
    fn and_not(self, mask: Mask<Self>) -> Self {
        self ^ (self & mask.0)
    }

    /// A number in each lane, rounded to their precision.
    #[inline(always)]
    fn constant(value: f64) -> Self {
        Self::splat(Float::of(value))
    }

    #[inline(always)]
    fn negated(self) -> Self {
        self ^ Self::constant(-0.0)
    }
}

/// `N` lanes of `T`.
pub(crate) trait LanesOf<T, const N: usize>: Lanes<Real = T, Array = [T; N]> {}

impl<T, const N: usize, V: Lanes<Real = T, Array = [T; N]>> LanesOf<T, N> for V {}

/// Floats as doubles. A subnormal may become zero.
#[inline(always)]
pub(crate) fn to_doubles<D: LanesOf<f64, N>, const N: usize>(floats: impl LanesOf<f32, N>) -> D {
    D::load(&floats.to_array().each(f64::from))
}

/// Doubles, rounded to floats.
#[inline(always)]
pub(crate) fn to_floats<V: LanesOf<f32, N>, const N: usize>(doubles: impl LanesOf<f64, N>) -> V {
    V::load(&doubles.to_array().each(f32::of))
}

/// An instruction set. A value of the type proves that this CPU runs it.
pub(crate) trait Isa: Copy {
    type F32x16: BoxOps;
    type F32x8: LanesOf<f32, 8>;
    type F32x4: LanesOf<f32, 4>;
    type F64x1: LanesOf<f64, 1>;
    type F64x4: LanesOf<f64, 4> + PlaneOps<Floats = Self::F32x8>;
    type F64x8: LanesOf<f64, 8>;

    /// Whether [`Lanes::mul_add`] is sure to round only once.
    const FUSES: bool;

    /// Runs `kernel`, which must be `#[inline(always)]`, compiled for this instruction set. Its three
    /// arguments go in registers, where captures would go through memory.
    fn enter_with<A, B, C, R>(self, a: A, b: B, c: C, kernel: impl FnOnce(A, B, C) -> R) -> R;
}

/// An instruction set whose widest vector holds `N` floats.
pub(crate) trait Wide<const N: usize>: Isa {
    type F32: QuadOps<N>;
    type F64: LanesOf<f64, N>;

    /// Room for an item for each vector that 64 floats fill.
    fn room_for_64<T>() -> impl AsMut<[MaybeUninit<T>]>;
}

/// `dispatch!(|isa| kernel(isa, ...))` runs the kernel on the chosen instruction set. Three values
/// that are named after `isa` go in registers.
macro_rules! dispatch {
    (|$isa:ident $(, $value:ident)*| $kernel:expr) => {
        match $crate::simd::choose() {
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Choice::Avx512($isa) => entered!($isa, [$($value),*] => $kernel),
            #[cfg(target_arch = "x86_64")]
            $crate::simd::Choice::Avx2($isa) => entered!($isa, [$($value),*] => $kernel),
            _ => {
                let $isa = $crate::simd::Portable;
                entered!($isa, [$($value),*] => $kernel)
            }
        }
    };
}

/// As [`dispatch!`], but on AVX2 where there is AVX-512: for a kernel that isn't worth a third copy.
macro_rules! dispatch_narrow {
    (|$isa:ident| $kernel:expr) => {
        match $crate::simd::choose_narrow() {
            #[cfg(target_arch = "x86_64")]
            Some($isa) => entered!($isa, $kernel),
            _ => {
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

/// As [`apart`], where the caller should save its registers only if it comes to the call.
#[cold]
#[inline(never)]
pub(crate) fn rarely<R>(call: impl FnOnce() -> R) -> R {
    call()
}

/// `entered!(isa, kernel(isa, ...))` makes a function of a kernel, so that it can recurse. The
/// compiler may still inline it into another.
macro_rules! entered {
    ($isa:expr, [$a:tt, $b:tt, $c:tt] => $kernel:expr) => {
        $crate::simd::Isa::enter_with($isa, $a, $b, $c, #[inline(always)] move |$a, $b, $c| $kernel)
    };
    ($isa:expr, [] => $kernel:expr) => {
        entered!($isa, [(), (), ()] => $kernel)
    };
    ($isa:expr, $kernel:expr) => {
        entered!($isa, [] => $kernel)
    };
}

/// What [`dispatch!`] has chosen.
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub(crate) enum Choice<A, B> {
    Avx512(A),
    Avx2(B),
    Portable,
    NotYet,
}

#[cfg(target_arch = "x86_64")]
pub(crate) use detect::{choice, choose, choose_narrow};

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
pub(crate) fn choice() -> Choice<Portable, Portable> {
    Choice::Portable
}

#[cfg(not(target_arch = "x86_64"))]
pub(crate) use choice as choose;

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
pub(crate) fn choose_narrow() -> Option<Portable> {
    None
}

/// The instruction set in use: `"avx512"`, `"avx2"`, or the portable path's `"sse2"`, `"neon"`, ...
///
/// `KOUSA_ISA=avx2` or `KOUSA_ISA=portable` in the environment allows nothing above that path. It
/// is read once.
pub fn isa() -> &'static str {
    isa_c_str().to_str().unwrap_or_default()
}

pub(crate) fn isa_c_str() -> &'static std::ffi::CStr {
    match choose() {
        Choice::Avx512(_) => c"avx512",
        Choice::Avx2(_) => c"avx2",
        _ if cfg!(target_feature = "sse2") => c"sse2",
        _ if cfg!(target_feature = "neon") => c"neon",
        _ if cfg!(target_feature = "simd128") => c"simd128",
        _ => c"scalar",
    }
}

/// The positions of the set bits of a lane mask, lowest first.
#[inline(always)]
pub(crate) fn set_lanes(bits: u32) -> impl Iterator<Item = usize> {
    set_bits(bits.into())
}

/// The mask of the lanes below `count` that pass a test.
#[inline(always)]
pub(crate) fn bits_of(count: usize, is_set: impl Fn(usize) -> bool) -> u32 {
    (0..count).fold(0, |bits, lane| bits | u32::from(is_set(lane)) << lane)
}

/// As [`set_lanes`], for eight lanes and with no branch. Zeros follow the last.
#[inline(always)]
pub(crate) fn places_of(bits: u32) -> [u8; 8] {
    static PLACES: [u64; 256] = {
        let (mut table, mut entry) = ([0; 256], 0);
        while entry < 256 * 8 {
            let (mask, place) = (entry / 8, 7 - entry % 8);
            if mask >> place & 1 != 0 {
                table[mask] = table[mask] << 8 | place as u64;
            }
            entry += 1;
        }
        table
    };
    PLACES[bits as usize % 256].to_le_bytes()
}

/// As [`set_lanes`], for a mask of rays.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(inlined!(move || {
        let place = (bits != 0).then_some(bits.trailing_zeros() as usize % 64);
        bits &= bits.wrapping_sub(1);
        place
    }))
}

/// The largest magnitude among the first three lanes, in every lane.
#[inline(always)]
pub(crate) fn max_of_three<T: Copy, V: LanesOf<T, 4>>(vector: V) -> V {
    let [x, y, z, _] = vector.abs().to_array();
    V::splat(x).max(V::splat(y)).max(V::splat(z))
}

/// Aligns the frame of the kernel that calls it. The compiler otherwise spills vectors wherever the
/// host's stack happens to lie, and those that straddle two cache lines are slow to read back.
#[inline(always)]
pub(crate) fn align_frame() {
    #[repr(align(64))]
    struct Aligned(#[allow(dead_code)] std::mem::MaybeUninit<u8>);
    std::hint::black_box(&mut Aligned(std::mem::MaybeUninit::uninit()));
}

/// Reads one number and not its neighbour too. A wider read stalls if the caller has just written
/// the two apart, as it does when it fills in a ray.
#[inline(always)]
pub(crate) fn read_alone<T: Copy>(number: &T) -> T {
    // SAFETY: it is a reference.
    unsafe { std::ptr::read_volatile(number) }
}

/// Hides a number's origin from the compiler, at no cost.
#[inline(always)]
#[allow(unused_mut)]
pub(crate) fn opaque(mut number: u32) -> u32 {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it is only a comment.
    unsafe {
        std::arch::asm!("/* {0:e} */", inout(reg) number, options(pure, nomem, nostack, preserves_flags));
    }
    number
}

/// The last set lane of a mask that has one. `ilog2` would use `bsr`, which is slow on AMD's CPUs.
#[inline(always)]
pub(crate) fn last_lane(bits: u32) -> usize {
    (opaque(bits.leading_zeros()) ^ 31) as usize
}

/// Makes the compiler read through a reference after this point. Otherwise it fills a dozen vectors ahead
/// of a traversal, only to spill them.
#[inline(always)]
#[allow(unused_mut)]
pub(crate) fn afresh<T>(value: &T) -> &T {
    let mut pointer = std::ptr::from_ref(value);
    // SAFETY: it is only a comment, so the pointer is still that reference.
    unsafe {
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        std::arch::asm!("/* {0} */", inout(reg) pointer, options(readonly, nostack, preserves_flags));
        &*pointer
    }
}
