//! The cache lines that hold a BVH's nodes and leaves.

use std::mem::MaybeUninit;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Line(MaybeUninit<[u8; 64]>);

impl Line {
    pub(super) const BLANK: Self = Self(MaybeUninit::uninit());
}

pub(super) const fn lines_of<T>() -> usize {
    size_of::<T>().div_ceil(size_of::<Line>())
}

/// Puts a node or a leaf at the start of `lines`.
#[inline(always)]
pub(super) fn write<T: Copy>(lines: &mut [Line], item: T) {
    const { assert!(align_of::<T>() <= align_of::<Line>()) };
    let lines = &mut lines[..lines_of::<T>()];
    // SAFETY: the lines are long and aligned enough, and may hold any bytes.
    unsafe { lines.as_mut_ptr().cast::<T>().write(item) };
}
