//! Arrays in kernels, where a call costs more than the work.

use std::mem::MaybeUninit;

/// A map that is sure to be inlined, which the standard one is not.
pub(crate) trait Each<T, const N: usize> {
    fn each<U: Copy>(self, f: impl FnMut(T) -> U) -> [U; N];
}

impl<T: Copy, const N: usize> Each<T, N> for [T; N] {
    #[inline(always)]
    fn each<U: Copy>(self, mut f: impl FnMut(T) -> U) -> [U; N] {
        let (mut mapped, mut index) = ([f(self[0]); N], 1);
        while index < N {
            mapped[index] = f(self[index]);
            index += 1;
        }
        mapped
    }
}

/// A list in borrowed room, which costs nothing to make.
pub(crate) struct List<'a, T> {
    /// The first `len` are initialised.
    room: &'a mut [MaybeUninit<T>],
    len: usize,
}

impl<'a, T: Copy> List<'a, T> {
    #[inline(always)]
    pub(crate) fn new(room: &'a mut [MaybeUninit<T>]) -> Self {
        Self { room, len: 0 }
    }

    /// Takes no branch but the check for room, which it needs even if the item isn't wanted.
    #[inline(always)]
    pub(crate) fn push_if(&mut self, wanted: bool, item: T) {
        self.room[self.len].write(item);
        self.len += usize::from(wanted);
    }

    #[inline(always)]
    #[allow(unsafe_code)]
    pub(crate) fn into_slice(self) -> &'a mut [T] {
        // SAFETY: that many are initialised.
        unsafe { std::slice::from_raw_parts_mut(self.room.as_mut_ptr().cast(), self.len) }
    }
}

/// Writes `item(index)` to each of the first `count` places of `room`, and returns those.
#[inline(always)]
pub(crate) fn fill<T: Copy>(
    room: &mut [MaybeUninit<T>],
    count: usize,
    mut item: impl FnMut(usize) -> T,
) -> &mut [T] {
    let mut list = List::new(room);
    for index in 0..count {
        list.push_if(true, item(index));
    }
    list.into_slice()
}

/// [`fill`], for two rooms at once.
#[inline(always)]
pub(crate) fn fill_both<'a, A: Copy, B: Copy>(
    first: &'a mut [MaybeUninit<A>],
    second: &'a mut [MaybeUninit<B>],
    count: usize,
    mut items: impl FnMut(usize) -> (A, B),
) -> (&'a mut [A], &'a mut [B]) {
    let (mut first, mut second) = (List::new(first), List::new(second));
    for index in 0..count {
        let (a, b) = items(index);
        first.push_if(true, a);
        second.push_if(true, b);
    }
    (first.into_slice(), second.into_slice())
}
