//! Arrays in kernels, where a call costs more than the work.

use std::mem::MaybeUninit;
use std::slice::from_raw_parts_mut;

/// A closure that touches lanes, and so must be inlined.
macro_rules! inlined {
    ($closure:expr) => {
        std::convert::identity(
            #[inline(always)]
            $closure,
        )
    };
}

/// A map that is sure to be inlined, which the standard one is not. With a large closure it may stay
/// a loop, so a kernel that needs the results in registers writes out the calls.
pub(crate) trait Each<T, const N: usize> {
    fn each<U: Copy>(self, f: impl FnMut(T) -> U) -> [U; N];
}

impl<T: Copy, const N: usize> Each<T, N> for [T; N] {
    #[inline(always)]
    fn each<U: Copy>(self, mut f: impl FnMut(T) -> U) -> [U; N] {
        // `f` is called in one place only: each call is a copy to compile, and nested maps multiply those.
        let (mut mapped, mut index) = ([MaybeUninit::<U>::uninit(); N], 0);
        while index < N {
            mapped[index] = MaybeUninit::new(f(self[index]));
            index += 1;
        }
        // SAFETY: all `N` have been written.
        unsafe { *(&raw const mapped).cast() }
    }
}

/// `each!(array, |item| ...)` is [`Each::each`] with a closure that may touch lanes. With no array, it
/// maps 0, 1 and 2: the axes, or a triangle's corners.
macro_rules! each {
    (|$index:ident| $body:expr) => {{
        #[allow(unused_mut)]
        let mut item = inlined!(|$index: usize| $body);
        [item(0), item(1), item(2)]
    }};
    ($array:expr, $closure:expr) => {
        $crate::array::Each::each(
            $array,
            #[inline(always)]
            $closure,
        )
    };
}

/// Writes `item(index)` to each of the first `count` places of `room`, and returns those.
#[inline(always)]
pub(crate) fn fill<T: Copy>(
    room: &mut [MaybeUninit<T>],
    count: usize,
    mut item: impl FnMut(usize) -> T,
) -> &mut [T] {
    for (index, place) in room[..count].iter_mut().enumerate() {
        place.write(item(index));
    }
    // SAFETY: that many have been written.
    unsafe { from_raw_parts_mut(room.as_mut_ptr().cast(), count) }
}

/// [`fill`], for two rooms at once.
#[inline(always)]
pub(crate) fn fill_both<'a, A: Copy, B: Copy>(
    first: &'a mut [MaybeUninit<A>],
    second: &'a mut [MaybeUninit<B>],
    count: usize,
    mut items: impl FnMut(usize) -> (A, B),
) -> (&'a mut [A], &'a mut [B]) {
    let item = inlined!(|index: usize| {
        let (a, b) = items(index);
        second[index].write(b);
        a
    });
    let first = fill(first, count, item);
    // SAFETY: as many of the second have been written.
    let second = unsafe { from_raw_parts_mut(second.as_mut_ptr().cast(), count) };
    (first, second)
}
