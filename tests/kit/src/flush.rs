//! The mode that many renderers run in: subnormal inputs and results count as zero.

use std::arch::asm;
use std::hint::black_box;

/// Runs `job` with flush-to-zero on, for inputs and for results.
pub fn to_zero<R>(job: impl FnOnce() -> R) -> R {
    let usual = control();
    set_control(usual | FLUSH_BITS);
    let flushed = black_box(f32::MIN_POSITIVE) * black_box(0.5);
    let flushes = black_box(flushed).to_bits() == 0;
    let result = black_box(black_box(job)());
    set_control(usual);
    assert!(flushes, "this CPU ignored the request to flush");
    result
}

#[cfg(target_arch = "x86_64")]
const FLUSH_BITS: u64 = 1 << 15 | 1 << 6;

#[cfg(target_arch = "x86_64")]
fn control() -> u64 {
    let mut value = 0_u32;
    // SAFETY: it stores four bytes into `value`.
    unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut value) };
    value.into()
}

#[cfg(target_arch = "x86_64")]
fn set_control(value: u64) {
    // SAFETY: it changes only how this thread treats subnormals, as a C host may before any call.
    unsafe { asm!("ldmxcsr [{}]", in(reg) &(value as u32)) };
}

#[cfg(target_arch = "aarch64")]
const FLUSH_BITS: u64 = 1 << 24;

#[cfg(target_arch = "aarch64")]
fn control() -> u64 {
    let value;
    // SAFETY: it only reads a register.
    unsafe { asm!("mrs {}, fpcr", out(reg) value) };
    value
}

#[cfg(target_arch = "aarch64")]
fn set_control(value: u64) {
    // SAFETY: it changes only how this thread treats subnormals, as a C host may before any call.
    unsafe { asm!("msr fpcr, {}", in(reg) value) };
}
