//! Allocations that report a refusal. The standard ones abort the host, so this package makes none.

use std::alloc::{self, Layout};
use std::hint::black_box;

pub use triomphe::Arc;

use crate::error::{Error, Result, require};

pub fn try_arc<T>(value: T) -> Result<Arc<T>> {
    Arc::try_new(value).map_err(|_| Error::OutOfMemory)
}

pub fn try_box<T>(value: T) -> Result<Box<T>> {
    const { assert!(size_of::<T>() > 0) };
    // SAFETY: the layout's size is not zero.
    let place = unsafe { alloc::alloc(Layout::new::<T>()) }.cast::<T>();
    require(!place.is_null(), Error::OutOfMemory)?;
    // SAFETY: it has just been allocated as a box's is.
    unsafe {
        place.write(value);
        Ok(Box::from_raw(place))
    }
}

#[inline(always)]
pub fn try_push<T>(items: &mut Vec<T>, item: T) -> Result {
    items.try_reserve(1)?;
    items.push(item);
    Ok(())
}

/// Whether there is room for what the standard library allocates by itself, to unwind or to count cores.
pub fn has_headroom() -> bool {
    black_box(&mut Vec::<u8>::new())
        .try_reserve_exact(64 << 10)
        .is_ok()
}
