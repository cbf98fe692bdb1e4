//! The children that a traversal has met and put off.

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use crate::bvh::node::WIDTH;
use crate::simd::BoxOps;

/// Its room lies apart from it, so that its pointers can stay in registers.
pub(super) struct Stack<'a, T> {
    base: *mut T,
    top: *mut T,
    capacity: usize,
    room: PhantomData<&'a mut [T]>,
}

impl<'a, T: Copy> Stack<'a, T> {
    #[inline(always)]
    pub(super) fn new<const N: usize>(room: &'a mut [MaybeUninit<T>; N]) -> Self {
        let base = room.as_mut_ptr().cast();
        Self {
            base,
            top: base,
            capacity: N,
            room: PhantomData,
        }
    }

    fn len(&self) -> usize {
        (self.top.addr() - self.base.addr()) / size_of::<T>()
    }

    /// Takes no branch but the check for room, which it needs even if the item isn't wanted.
    #[inline(always)]
    pub(super) fn checked_push_if(&mut self, wanted: bool, item: T) {
        assert!(self.len() < self.capacity);
        // SAFETY: there is room.
        unsafe { self.push_if(wanted, item) }
    }

    /// Takes no branch.
    ///
    /// # Safety
    /// There is room for one more.
    #[inline(always)]
    pub(super) unsafe fn push_if(&mut self, wanted: bool, item: T) {
        debug_assert!(self.len() < self.capacity);
        // SAFETY: `top` is within the room.
        unsafe {
            self.top.write(item);
            self.top = self.top.add(usize::from(wanted));
        }
    }

    /// Pushes an item, and lets it sink past each of the top `depth` that is `nearer`.
    ///
    /// # Safety
    /// There is room for one more, and the stack holds at least `depth` items.
    #[inline(always)]
    pub(super) unsafe fn insert(&mut self, item: T, depth: usize, nearer: impl Fn(&T) -> bool) {
        debug_assert!(depth <= self.len() && self.len() < self.capacity);
        // SAFETY: it reads the top `depth` items, and writes those and one more.
        unsafe {
            let (mut place, floor) = (self.top, self.top.sub(depth));
            while place != floor && nearer(&*place.sub(1)) {
                place.write(place.sub(1).read());
                place = place.sub(1);
            }
            place.write(item);
            self.top = self.top.add(1);
        }
    }

    #[inline(always)]
    pub(super) fn last_mut(&mut self) -> Option<&mut T> {
        // SAFETY: everything from `base` up to `top` has been written.
        (self.top != self.base).then(|| unsafe { &mut *self.top.sub(1) })
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<T> {
        // SAFETY: everything from `base` up to `top` has been written.
        (self.top != self.base).then(|| unsafe {
            self.top = self.top.sub(1);
            self.top.read()
        })
    }
}

impl Stack<'_, u32> {
    /// Pushes the `chosen` children, with no branch.
    ///
    /// # Safety
    /// There is room for all sixteen.
    #[inline(always)]
    pub(super) unsafe fn push_chosen<V: BoxOps>(&mut self, chosen: u32, children: &[u32; WIDTH]) {
        debug_assert!(self.len() + WIDTH <= self.capacity);
        // SAFETY: those places are within the room, and `compress` writes the first of them.
        unsafe {
            V::compress(chosen, children, &mut *self.top.cast());
            self.top = self.top.add(chosen.count_ones() as usize);
        }
    }
}
