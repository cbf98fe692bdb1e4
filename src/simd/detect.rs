//! Which instruction set to use. This is the only source of the x86 sets' types, whose names `simd`
//! keeps to itself.

use std::sync::atomic::{AtomicU8, Ordering};

use super::x86::{Avx2, Avx512};
use super::{Choice, Wide};

const NOT_YET: u8 = 0;
const PORTABLE: u8 = 1;
const AVX2: u8 = 2;
const AVX512: u8 = 3;
static CHOICE: AtomicU8 = AtomicU8::new(NOT_YET);

/// Makes the choice, if nothing has yet.
#[inline(always)]
pub(crate) fn choose() -> Choice<impl Wide<16>, impl Wide<8>> {
    named(match CHOICE.load(Ordering::Relaxed) {
        NOT_YET => detect(),
        made => made,
    })
}

/// AVX2, if the choice is that or above.
#[inline(always)]
pub(crate) fn choose_narrow() -> Option<impl Wide<8>> {
    let choice = CHOICE.load(Ordering::Relaxed);
    (choice >= AVX2 || (choice == NOT_YET && detect() >= AVX2)).then_some(Avx2)
}

/// Calls nothing, so that its caller needs to save no registers.
#[inline(always)]
pub(crate) fn choice() -> Choice<impl Wide<16>, impl Wide<8>> {
    named(CHOICE.load(Ordering::Relaxed))
}

#[inline(always)]
fn named(choice: u8) -> Choice<Avx512, Avx2> {
    match choice {
        AVX512 => Choice::Avx512(Avx512),
        AVX2 => Choice::Avx2(Avx2),
        PORTABLE => Choice::Portable,
        _ => Choice::NotYet,
    }
}

#[cold]
#[inline(never)]
fn detect() -> u8 {
    macro_rules! has {
        ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    let best = if !has!("avx2" "fma" "bmi1" "bmi2" "lzcnt" "popcnt") {
        PORTABLE
    } else if has!("avx512f" "avx512vl" "avx512dq" "avx512bw") {
        AVX512
    } else {
        AVX2
    };
    let choice = best.min(allowed());
    CHOICE.store(choice, Ordering::Relaxed);
    choice
}

/// `std::env::var_os` would allocate, and abort the host if memory had run out.
#[cfg(any(unix, windows))]
fn allowed() -> u8 {
    // SAFETY: the name ends in a NUL, and so does the value, which is read at once. Whoever changes
    // the environment must see to it that no other thread reads it, in Rust as in C.
    let value = unsafe {
        let value = libc::getenv(c"KOUSA_ISA".as_ptr());
        (!value.is_null()).then(|| std::ffi::CStr::from_ptr(value).to_bytes())
    };
    match value {
        Some(b"portable") => PORTABLE,
        Some(b"avx2") => AVX2,
        _ => AVX512,
    }
}

#[cfg(not(any(unix, windows)))]
fn allowed() -> u8 {
    AVX512
}
