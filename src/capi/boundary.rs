//! The one panic boundary, and the one place that checks the caller's pointers.

use std::mem::MaybeUninit;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::slice;

use super::status::*;

pub(super) type Checked<T> = Result<T, Failure>;
/// An output array, which may be uninitialised.
type Room<'a, T> = &'a mut [MaybeUninit<T>];
type Batch<'a, T, A> = (&'a [T], Room<'a, A>);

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

/// Refuses a pointer that is null.
pub(super) fn needed<T>(pointer: Option<T>, name: &str) -> Checked<T> {
    pointer.ok_or_else(|| null(name))
}

/// Refuses a value that is none of an enum's.
#[cold]
pub(super) fn outside_enum<T>(name: &str, value: u32, allowed: &str) -> Checked<T> {
    refuse!(InvalidArgument: "{name} is {value}, but must be {allowed}")
}

/// What a visitor's answer means.
pub(super) fn go_on(answer: bool) -> ControlFlow<()> {
    match answer {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    }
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

/// An output array, for queries that leave the last error alone.
///
/// # Safety
/// `pointer` is null, or valid for writes of `count` items for `'a`, through no other pointer.
#[inline(always)]
pub(super) unsafe fn try_room<'a, T>(pointer: *mut T, count: usize) -> Option<Room<'a, T>> {
    if count == 0 {
        return Some(&mut []);
    }
    // SAFETY: not null, not too long, and the header asks that it be valid.
    is_array(pointer, count).then(|| unsafe { slice::from_raw_parts_mut(pointer.cast(), count) })
}

/// A batch's inputs, and the slots for its answers. If either array is bad, both are empty.
///
/// # Safety
/// As for [`try_array`] and [`try_room`].
#[inline(always)]
pub(super) unsafe fn batch<'a, T, A>(of: *const T, to: *mut A, count: usize) -> Batch<'a, T, A> {
    // SAFETY: the same contract.
    unsafe { try_array(of, count).zip(try_room(to, count)) }.unwrap_or_default()
}

/// # Safety
/// As for [`try_array`].
#[inline(always)]
pub(super) unsafe fn array<'a, T>(pointer: *const T, count: usize, name: &str) -> Checked<&'a [T]> {
    // SAFETY: the same contract.
    unsafe { try_array(pointer, count) }.ok_or_else(|| bad_array(pointer, count, name))
}

/// # Safety
/// As for [`try_room`].
#[inline(always)]
pub(super) unsafe fn room<'a, T>(start: *mut T, count: usize, name: &str) -> Checked<Room<'a, T>> {
    // SAFETY: the same contract.
    unsafe { try_room(start, count) }.ok_or_else(|| bad_array(start, count, name))
}
