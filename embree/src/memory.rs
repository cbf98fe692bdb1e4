//! Allocations that report a refusal. The standard ones abort the host, so this package makes none.

use std::hint::black_box;

pub use triomphe::Arc;

use crate::error::{Error, Result};

pub fn try_arc<T>(value: T) -> Result<Arc<T>> {
    Arc::try_new(value).map_err(|_| Error::OutOfMemory)
}

pub fn try_box<T>(value: T) -> Result<Box<T>> {
    Ok(kousa::unstable::boxed(value)?)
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
