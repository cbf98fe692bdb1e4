//! Vectors, boxes and shares that report a refused allocation, where the standard ones abort the host.

use std::alloc::{self, Layout};

use crate::{Error, Result};

#[allow(unsafe_code)]
mod pages;
pub(crate) use pages::Pages;
pub(crate) use triomphe::Arc;

/// `Arc::new(value)`.
pub(crate) fn shared<T>(value: T) -> Result<Arc<T>> {
    Arc::try_new(value).map_err(|_| Error::OUT_OF_MEMORY)
}

/// What [`shared`] allocates: a count, and the value.
pub(crate) const fn shared_bytes<T>() -> usize {
    size_of::<(usize, T)>()
}

/// `Box::new(value)`.
///
/// # Errors
/// No memory.
#[allow(unsafe_code)]
pub fn boxed<T>(value: T) -> Result<Box<T>> {
    const { assert!(size_of::<T>() > 0) };
    // SAFETY: the layout's size is not zero.
    let place = unsafe { alloc::alloc(Layout::new::<T>()) }.cast::<T>();
    if place.is_null() {
        return Err(Error::OUT_OF_MEMORY);
    }
    // SAFETY: the global allocator has just given it the layout of a `T`, as a box has.
    unsafe {
        place.write(value);
        Ok(Box::from_raw(place))
    }
}

/// The bytes that a vector holds on the heap.
pub(crate) fn held<T>(items: &Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
}

/// An empty vector with room for exactly `capacity` items.
pub(crate) fn reserved<T>(capacity: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(capacity)?;
    Ok(items)
}

/// `vec![value; len]`.
pub(crate) fn filled<T: Clone>(value: T, len: usize) -> Result<Vec<T>> {
    let mut items = reserved(len)?;
    items.resize(len, value);
    Ok(items)
}

/// `items.resize(len, value)`, unless they are that many already.
#[inline]
pub(crate) fn grow_to<T: Clone>(items: &mut Vec<T>, len: usize, value: T) -> Result<()> {
    if items.len() < len {
        items.try_reserve(len - items.len())?;
        items.resize(len, value);
    }
    Ok(())
}

/// `items.collect()`.
pub(crate) fn collected<T>(items: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
    let items = items.into_iter();
    let mut all = reserved(items.size_hint().0)?;
    all.try_extend(items)?;
    Ok(all)
}

/// `push` and `extend` that can fail.
pub(crate) trait TryGrow<T> {
    fn try_push(&mut self, item: T) -> Result<()>;
    fn try_extend(&mut self, items: impl IntoIterator<Item = T>) -> Result<()>;
}

impl<T> TryGrow<T> for Vec<T> {
    #[inline]
    fn try_push(&mut self, item: T) -> Result<()> {
        if self.len() == self.capacity() {
            self.try_reserve(1)?;
        }
        self.push(item);
        Ok(())
    }

    #[inline]
    fn try_extend(&mut self, items: impl IntoIterator<Item = T>) -> Result<()> {
        let mut items = items.into_iter();
        let (least, most) = items.size_hint();
        self.try_reserve(least)?;
        if most == Some(least) {
            self.extend(items);
            return Ok(());
        }
        items.try_for_each(|item| self.try_push(item))
    }
}
