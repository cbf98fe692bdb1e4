//! A large array that is read at random, in huge pages where the system has them. They spare most
//! of those reads a walk through the page tables.
//!
//! The advice that asks for them can't be taken back, so such an array has a mapping of its own,
//! and never lies in the host's heap.

use std::alloc::{self, Layout};
use std::mem::MaybeUninit;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::slice;

use crate::{Error, Result};

/// A vector that never grows past the capacity that it was made with.
pub(crate) struct Pages<T: Copy> {
    start: NonNull<T>,
    len: usize,
    capacity: usize,
}

// SAFETY: it owns its items, as a vector does.
unsafe impl<T: Copy + Send> Send for Pages<T> {}
// SAFETY: as above.
unsafe impl<T: Copy + Sync> Sync for Pages<T> {}

impl<T: Copy> Pages<T> {
    pub(crate) fn with_capacity(capacity: usize) -> Result<Self> {
        let layout = Layout::array::<T>(capacity).map_err(|_| Error::OUT_OF_MEMORY)?;
        let start = match layout.size() {
            0 => NonNull::dangling().as_ptr(),
            #[cfg(all(target_os = "linux", not(miri)))]
            bytes @ mapping::HUGE_PAGE.. => mapping::new(bytes).cast(),
            // SAFETY: the size is not zero.
            _ => unsafe { alloc::alloc(layout) }.cast(),
        };
        Ok(Self {
            start: NonNull::new(start).ok_or(Error::OUT_OF_MEMORY)?,
            len: 0,
            capacity,
        })
    }

    #[inline]
    pub(crate) fn spare_capacity_mut(&mut self) -> &mut [MaybeUninit<T>] {
        let spare = self.capacity - self.len;
        // SAFETY: the rest of the array's own memory.
        unsafe { slice::from_raw_parts_mut(self.start.add(self.len).as_ptr().cast(), spare) }
    }

    /// # Safety
    /// The first `len` items are initialised, and within the capacity.
    pub(crate) unsafe fn set_len(&mut self, len: usize) {
        self.len = len;
    }
}

impl<T: Copy> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: that many items are initialised.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }
}

impl<T: Copy> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: that many items are initialised.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

impl<T: Copy> Drop for Pages<T> {
    fn drop(&mut self) {
        let (start, bytes) = (self.start.as_ptr().cast(), self.capacity * size_of::<T>());
        // SAFETY: each size goes back to where `with_capacity` took it from, with the same layout.
        unsafe {
            match bytes {
                0 => {}
                #[cfg(all(target_os = "linux", not(miri)))]
                mapping::HUGE_PAGE.. => mapping::free(start, bytes),
                _ => alloc::dealloc(start, Layout::array::<T>(self.capacity).unwrap_unchecked()),
            }
        }
    }
}

#[cfg(all(target_os = "linux", not(miri)))]
mod mapping {
    use std::ptr::null_mut;

    pub(super) const HUGE_PAGE: usize = 2 << 20;

    /// Starts on a huge page's boundary. Null if the system refuses.
    pub(super) fn new(bytes: usize) -> *mut u8 {
        let kept = bytes.next_multiple_of(HUGE_PAGE);
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let kind = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: a new mapping, and then only parts of it. The advice changes no byte.
        unsafe {
            let whole = libc::mmap(null_mut(), kept + HUGE_PAGE, access, kind, -1, 0);
            if whole == libc::MAP_FAILED {
                return null_mut();
            }
            let skipped = whole.addr().wrapping_neg() % HUGE_PAGE;
            let start = whole.byte_add(skipped);
            if skipped > 0 {
                libc::munmap(whole, skipped);
            }
            libc::munmap(start.byte_add(kept), HUGE_PAGE - skipped);
            // A last page that is only partly used would cost its whole size.
            libc::madvise(start, bytes - bytes % HUGE_PAGE, libc::MADV_HUGEPAGE);
            start.cast()
        }
    }

    /// # Safety
    /// `start` came from `new(bytes)`, and is not used again.
    pub(super) unsafe fn free(start: *mut u8, bytes: usize) {
        // SAFETY: the whole of what `new` kept.
        unsafe { libc::munmap(start.cast(), bytes.next_multiple_of(HUGE_PAGE)) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_and_large_arrays_keep_their_items() {
        for count in [0, 5, if cfg!(miri) { 9 } else { 700_001 }] {
            let mut items = Pages::with_capacity(count).unwrap();
            for (slot, item) in items.spare_capacity_mut().iter_mut().zip(0_u32..) {
                slot.write(item);
            }
            // SAFETY: all have just been written.
            unsafe { items.set_len(count) };
            assert!(items.iter().copied().eq(0..count as u32));
        }
        assert!(Pages::<u64>::with_capacity(usize::MAX / 8).is_err());
    }
}
