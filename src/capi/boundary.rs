//! The one panic boundary, and the one place that checks the caller's pointers.

use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::slice;

use super::status::*;
use crate::memory::boxed;

pub(super) type Checked<T> = Result<T, Failure>;

/// Runs the body of a function that returns a status.
#[inline(always)]
pub(super) fn status(body: impl FnOnce() -> Checked<()>) -> KousaStatus {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => KOUSA_OK,
        Ok(Err(failure)) => failure.0,
        Err(_) => fault().0,
    }
}

#[cold]
fn fault() -> Failure {
    Failure::new(KOUSA_INTERNAL_ERROR, format_args!("a fault in Kousa"))
}

/// Runs the body of a query that answers directly. `None` gives miss, 0, disjoint or outside. So does
/// a panic, but that sets the last error.
#[inline(always)]
pub(super) fn answer<T: Default>(body: impl FnOnce() -> Option<T>) -> T {
    let outcome = catch_unwind(AssertUnwindSafe(body)).map_err(|_| fault());
    outcome.ok().flatten().unwrap_or_default()
}

#[cold]
pub(super) fn null(name: &str) -> Failure {
    Failure::new(KOUSA_NULL_POINTER, format_args!("{name} is NULL"))
}

#[inline(always)]
fn is_array<T>(pointer: *const T, count: usize) -> bool {
    !pointer.is_null() && count <= isize::MAX as usize / size_of::<T>()
}

#[cold]
fn bad_array<T>(pointer: *const T, count: usize, name: &str) -> Failure {
    if pointer.is_null() {
        return null(name);
    }
    let text = format_args!("{name}: the size in bytes of {count} items overflows");
    Failure::new(KOUSA_TOO_LARGE, text)
}

/// An input array, for queries that leave the last error alone.
///
/// # Safety
/// `pointer` is null, or valid for reads of `count` items for `'a`.
#[inline(always)]
pub(super) unsafe fn try_array<'a, T>(pointer: *const T, count: usize) -> Option<&'a [T]> {
    if count == 0 {
        return Some(&[]);
    }
    // SAFETY: not null, not too long, and the header asks that it be valid.
    is_array(pointer, count).then(|| unsafe { slice::from_raw_parts(pointer, count) })
}

/// An output array, which may be uninitialised, for queries that leave the last error alone.
///
/// # Safety
/// `pointer` is null, or valid for writes of `count` items for `'a`, through no other pointer.
#[inline(always)]
pub(super) unsafe fn try_output_array<'a, T>(
    pointer: *mut T,
    count: usize,
) -> Option<&'a mut [MaybeUninit<T>]> {
    if count == 0 {
        return Some(&mut []);
    }
    // SAFETY: not null, not too long, and the header asks that it be valid.
    is_array(pointer, count).then(|| unsafe { slice::from_raw_parts_mut(pointer.cast(), count) })
}

/// # Safety
/// As for [`try_output_array`], with one item.
#[inline(always)]
pub(super) unsafe fn try_output<'a, T>(pointer: *mut T) -> Option<&'a mut MaybeUninit<T>> {
    // SAFETY: the header asks for pointers that are null or valid.
    unsafe { pointer.cast::<MaybeUninit<T>>().as_mut() }
}

/// A batch's inputs, and the slots for its answers.
///
/// # Safety
/// As for [`try_array`] and [`try_output_array`].
#[inline(always)]
pub(super) unsafe fn try_batch<'a, T, A>(
    inputs: *const T,
    answers: *mut A,
    count: usize,
) -> Option<(&'a [T], &'a mut [MaybeUninit<A>])> {
    // SAFETY: the same contract.
    unsafe { Some((try_array(inputs, count)?, try_output_array(answers, count)?)) }
}

/// # Safety
/// As for [`try_array`].
#[inline(always)]
pub(super) unsafe fn array<'a, T>(pointer: *const T, count: usize, name: &str) -> Checked<&'a [T]> {
    // SAFETY: the same contract.
    unsafe { try_array(pointer, count) }.ok_or_else(|| bad_array(pointer, count, name))
}

/// # Safety
/// As for [`try_output_array`].
#[inline(always)]
pub(super) unsafe fn output_array<'a, T>(
    pointer: *mut T,
    count: usize,
    name: &str,
) -> Checked<&'a mut [MaybeUninit<T>]> {
    // SAFETY: the same contract.
    unsafe { try_output_array(pointer, count) }.ok_or_else(|| bad_array(pointer, count, name))
}

/// # Safety
/// As for [`try_array`], with one item.
#[inline(always)]
pub(super) unsafe fn input<'a, T>(pointer: *const T, name: &str) -> Checked<&'a T> {
    // SAFETY: the header asks for pointers that are null or valid.
    unsafe { pointer.as_ref() }.ok_or_else(|| null(name))
}

/// # Safety
/// As for [`try_output_array`], with one item.
#[inline(always)]
pub(super) unsafe fn output<'a, T>(pointer: *mut T, name: &str) -> Checked<&'a mut MaybeUninit<T>> {
    // SAFETY: the same contract.
    unsafe { try_output(pointer) }.ok_or_else(|| null(name))
}

/// Moves an object to the heap.
pub(super) fn into_handle<T>(object: T) -> Checked<*mut T> {
    Ok(Box::into_raw(boxed(object)?))
}

/// # Safety
/// `handle` is null, or came from [`into_handle`] and is not used again.
pub(super) unsafe fn free_handle<T>(handle: *mut T) {
    if !handle.is_null() {
        // SAFETY: `into_handle` took it from a box.
        drop(unsafe { Box::from_raw(handle) });
    }
}
