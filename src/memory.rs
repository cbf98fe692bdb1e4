//! Vectors that report a refused allocation, where the standard ones abort the host.

use crate::Result;

#[allow(unsafe_code, dead_code)]
mod pages;
#[allow(unused_imports)]
pub(crate) use pages::Pages;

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

/// As [`reserved`], for a large array that is read at random. Where the system agrees, it gets
/// huge pages, which spare most of those reads a walk through the page tables.
pub(crate) fn reserved_in_huge_pages<T>(capacity: usize) -> Result<Vec<T>> {
    #[allow(unused_mut)]
    let mut items: Vec<T> = reserved(capacity)?;
    #[cfg(target_os = "linux")]
    #[allow(unsafe_code)]
    {
        use std::ffi::{c_int, c_void};
        unsafe extern "C" {
            fn madvise(start: *mut c_void, bytes: usize, advice: c_int) -> c_int;
        }
        const MADV_HUGEPAGE: c_int = 14;
        const HUGE_PAGE: usize = 2 << 20;
        let start = items.as_mut_ptr().cast::<c_void>();
        let skipped = start.addr().wrapping_neg() % HUGE_PAGE;
        let pages = (capacity * size_of::<T>()).saturating_sub(skipped) / HUGE_PAGE;
        if pages > 0 {
            // SAFETY: whole pages inside the vector's own buffer. The advice changes no byte, and
            // a refusal is harmless.
            unsafe { madvise(start.byte_add(skipped), pages * HUGE_PAGE, MADV_HUGEPAGE) };
        }
    }
    Ok(items)
}
