//! The children that a traversal has met and put off.

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use crate::bvh::{MAX_DEPTH, WIDE};

/// Each node on a path puts off all but one of its children, and the last holds all for a moment.
const CAPACITY: usize = MAX_DEPTH * (WIDE - 1) + 1;

/// Apart from the [`Stack`], so that its pointers can stay in registers.
pub(super) struct Room<T>([MaybeUninit<T>; CAPACITY]);

impl<T: Copy> Room<T> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self([MaybeUninit::uninit(); CAPACITY])
    }
}

pub(super) struct Stack<'a, T> {
    base: *mut T,
    top: *mut T,
    room: PhantomData<&'a mut Room<T>>,
}

impl<'a, T: Copy> Stack<'a, T> {
    #[inline(always)]
    pub(super) fn new(room: &'a mut Room<T>) -> Self {
        let base = room.0.as_mut_ptr().cast();
        Self {
            base,
            top: base,
            room: PhantomData,
        }
    }

    #[inline(always)]
    fn len(&self) -> usize {
        (self.top.addr() - self.base.addr()) / size_of::<T>()
    }

    /// # Safety
    /// The stack holds only children of the nodes on one path from the root, each once.
    #[inline(always)]
    pub(super) unsafe fn push(&mut self, item: T) {
        // SAFETY: the caller's promise is the same.
        unsafe { self.push_if(true, item) }
    }

    /// Takes no branch.
    ///
    /// # Safety
    /// As for [`Self::push`].
    #[inline(always)]
    pub(super) unsafe fn push_if(&mut self, wanted: bool, item: T) {
        debug_assert!(self.len() < CAPACITY);
        // SAFETY: no path has more children than the room holds.
        unsafe {
            self.top.write(item);
            self.top = self.top.add(usize::from(wanted));
        }
    }

    /// Pushes an item, and lets it sink past each of the top `depth` that is `nearer`.
    ///
    /// # Safety
    /// As for [`Self::push`], and the stack holds at least `depth` items.
    #[inline(always)]
    pub(super) unsafe fn insert(&mut self, item: T, depth: usize, nearer: impl Fn(&T) -> bool) {
        debug_assert!(depth <= self.len() && self.len() < CAPACITY);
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
    pub(super) fn pop(&mut self) -> Option<T> {
        // SAFETY: everything from `base` up to `top` has been written.
        (self.top != self.base).then(|| unsafe {
            self.top = self.top.sub(1);
            self.top.read()
        })
    }
}
