//! State that the host's contract guards, in place of a lock.

use std::cell::UnsafeCell;
use std::ops::Deref;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Rays and their callbacks read geometries from many threads, where a lock would make them all
/// write to one cache line.
#[derive(Default)]
pub struct Unlocked<T>(UnsafeCell<T>);

// SAFETY: by the host's contract, no thread changes an object while another uses it. The host's own
// pointers in the state are only passed back to it.
unsafe impl<T> Sync for Unlocked<T> {}
// SAFETY: as above.
unsafe impl<T> Send for Unlocked<T> {}

impl<T> Unlocked<T> {
    pub fn new(value: T) -> Self {
        Self(UnsafeCell::new(value))
    }

    /// # Safety
    /// Nothing else refers to the value while the result is in use.
    #[allow(clippy::mut_from_ref)]
    pub unsafe fn edit(&self) -> &mut T {
        // SAFETY: the same contract.
        unsafe { &mut *self.0.get() }
    }
}

impl<T> Deref for Unlocked<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: whoever edits it has seen to it that this isn't called meanwhile.
        unsafe { &*self.0.get() }
    }
}

/// Locks a mutex even after a panic, which leaves no state here half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
