//! What a traversal keeps for each node on its way down from the root.

use std::mem::MaybeUninit;

/// A stack of up to `N` levels, which costs nothing to make.
pub(super) struct Path<'a, T, const N: usize> {
    /// Apart from the depth, so that the depth can stay in a register.
    levels: &'a mut [MaybeUninit<T>; N],
    depth: usize,
}

impl<'a, T: Copy, const N: usize> Path<'a, T, N> {
    #[inline(always)]
    pub(super) fn new(levels: &'a mut [MaybeUninit<T>; N]) -> Self {
        Self { levels, depth: 0 }
    }

    /// Takes no branch, but needs room for the level even if it isn't wanted.
    #[inline(always)]
    pub(super) fn push_if(&mut self, wanted: bool, level: T) {
        self.levels[self.depth].write(level);
        self.depth += usize::from(wanted);
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<T> {
        self.depth = self.depth.checked_sub(1)?;
        // SAFETY: every level below the depth has been written.
        Some(unsafe { self.levels.get_unchecked(self.depth).assume_init() })
    }
}
