//! Whether to use AVX2. This is the only source of its type, whose name `simd` keeps to itself.

use std::sync::atomic::{AtomicU8, Ordering};

use super::avx2::Avx2;
use super::{Choice, Isa};

const NOT_YET: u8 = 0;
const AVX2: u8 = 1;
const PORTABLE: u8 = 2;
static CHOICE: AtomicU8 = AtomicU8::new(NOT_YET);

/// Makes the choice, if nothing has yet.
#[inline(always)]
pub(crate) fn avx2() -> Option<impl Isa> {
    let choice = CHOICE.load(Ordering::Relaxed);
    (choice == AVX2 || (choice == NOT_YET && choose())).then_some(Avx2)
}

/// Calls nothing, so that its caller needs to save no registers.
#[inline(always)]
pub(crate) fn choice() -> Choice<impl Isa> {
    match CHOICE.load(Ordering::Relaxed) {
        AVX2 => Choice::Avx2(Avx2),
        PORTABLE => Choice::Portable,
        _ => Choice::NotYet,
    }
}

#[cold]
#[inline(never)]
fn choose() -> bool {
    let usable = std::env::var_os("KOUSA_ISA").is_none_or(|name| name != "portable")
        && is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("popcnt");
    CHOICE.store(if usable { AVX2 } else { PORTABLE }, Ordering::Relaxed);
    usable
}
