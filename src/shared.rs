//! An `Arc` that reports a refused allocation, where the standard one aborts the host.

use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::atomic::{AtomicUsize, Ordering, fence};

use crate::Result;
use crate::memory::boxed;

/// A value on the heap, which is dropped with the last of its owners.
#[repr(transparent)]
pub(crate) struct Shared<T>(NonNull<Counted<T>>, PhantomData<Counted<T>>);

struct Counted<T> {
    owners: AtomicUsize,
    value: T,
}

// SAFETY: any thread may read the value or drop it, as the bounds allow, and the count is atomic.
unsafe impl<T: Send + Sync> Send for Shared<T> {}
// SAFETY: the same.
unsafe impl<T: Send + Sync> Sync for Shared<T> {}

impl<T> Shared<T> {
    /// The size of the allocation.
    pub(crate) const BYTES: usize = size_of::<Counted<T>>();

    pub(crate) fn new(value: T) -> Result<Self> {
        let owners = AtomicUsize::new(1);
        let counted = Box::leak(boxed(Counted { owners, value })?);
        Ok(Self(counted.into(), PhantomData))
    }

    /// The value, if it has no other owner.
    pub(crate) fn get_mut(&mut self) -> Option<&mut T> {
        // Acquire orders the reads of former owners before the caller's writes.
        let is_alone = self.counted().owners.load(Ordering::Acquire) == 1;
        // SAFETY: only this owner could make another, and it is borrowed.
        Some(unsafe { &mut is_alone.then_some(&mut self.0)?.as_mut().value })
    }

    #[inline(always)]
    fn counted(&self) -> &Counted<T> {
        // SAFETY: it lives as long as it has an owner.
        unsafe { self.0.as_ref() }
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.counted().value
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        // Only owners that were leaked can be this many, and a count that wrapped would free early.
        if self.counted().owners.fetch_add(1, Ordering::Relaxed) > isize::MAX as usize {
            std::process::abort();
        }
        Self(self.0, PhantomData)
    }
}

impl<T> Drop for Shared<T> {
    fn drop(&mut self) {
        if self.counted().owners.fetch_sub(1, Ordering::Release) == 1 {
            // Orders the other owners' reads before the drop.
            fence(Ordering::Acquire);
            // SAFETY: this was the last owner, and `new` took the pointer from a box.
            drop(unsafe { Box::from_raw(self.0.as_ptr()) });
        }
    }
}
