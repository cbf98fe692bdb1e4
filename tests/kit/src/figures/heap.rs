//! An allocator that measures, or refuses, what one thread asks for.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static HELD: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
    static REQUESTS_LEFT: Cell<usize> = const { Cell::new(usize::MAX) };
}

/// Its functions work once it is the `#[global_allocator]`.
pub struct Heap;

impl Heap {
    /// Runs a job, and returns the most bytes that it held at once.
    pub fn peak_during<T>(job: impl FnOnce() -> T) -> (T, usize) {
        let before = HELD.get();
        PEAK.set(before);
        (job(), (PEAK.get() - before) as usize)
    }

    /// Runs a job, and refuses all its requests after the first `granted`.
    pub fn granting<T>(granted: usize, job: impl FnOnce() -> T) -> T {
        REQUESTS_LEFT.set(granted);
        let result = job();
        REQUESTS_LEFT.set(usize::MAX);
        result
    }

    /// The bytes that this thread has taken and not given back.
    pub fn held() -> isize {
        HELD.get()
    }
}

fn request(bytes: isize, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
    let Some(left) = REQUESTS_LEFT.get().checked_sub(1) else {
        return std::ptr::null_mut();
    };
    REQUESTS_LEFT.set(left);
    HELD.set(HELD.get() + bytes);
    PEAK.set(PEAK.get().max(HELD.get()));
    allocate()
}

// SAFETY: each call goes to the system's allocator unchanged, or is refused.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the same contract.
        request(layout.size() as isize, || unsafe { System.alloc(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        let growth = size as isize - layout.size() as isize;
        // SAFETY: the same contract.
        request(growth, || unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size() as isize);
        // SAFETY: the same contract.
        unsafe { System.dealloc(block, layout) }
    }
}
