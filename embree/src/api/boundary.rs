//! Handles, and the one place where errors and panics stop.

use std::any::Any;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;

use crate::buffer::Buffer;
use crate::device::{Device, raise};
use crate::error::{Error, Result};
use crate::geometry::Geometry;
use crate::memory::{Arc, try_arc};
use crate::scene::Scene;

/// Exports each function under its own name.
macro_rules! export {
    ($($(#[$attribute:meta])* fn $name:ident($($parameters:tt)*) $(-> $result:ty)? $body:block)*) => {$(
        $(#[$attribute])*
        #[unsafe(no_mangle)]
        unsafe extern "C-unwind" fn $name($($parameters)*) $(-> $result)? $body
    )*};
}

/// A pointer into an `Arc`, of which the host owns a count.
#[repr(transparent)]
pub struct Live<T>(NonNull<T>);

/// As the host passes it, which may be NULL.
pub type Handle<T> = Option<Live<T>>;

impl<T> Copy for Live<T> {}

impl<T> Clone for Live<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Deref for Live<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: by the host's contract, a handle is live during a call.
        unsafe { self.0.as_ref() }
    }
}

impl<T> Live<T> {
    /// Gives the host a new object.
    pub fn new(object: T) -> Result<Handle<T>> {
        try_arc(object).map(Self::give)
    }

    /// Gives the host this count.
    pub fn give(object: Arc<T>) -> Handle<T> {
        NonNull::new(Arc::into_raw(object).cast_mut()).map(Self)
    }

    /// A handle that comes with no count.
    pub fn lend(object: &Arc<T>) -> Handle<T> {
        NonNull::new(Arc::as_ptr(object).cast_mut()).map(Self)
    }

    pub fn share(self) -> Arc<T> {
        // SAFETY: it points into a live `Arc`, whose count this borrows and never gives up.
        let borrowed = ManuallyDrop::new(unsafe { Arc::from_raw(self.0.as_ptr()) });
        Arc::clone(&borrowed)
    }
}

/// What a handle stands for.
pub trait Object {
    /// The device that takes its errors.
    fn device(&self) -> &Device;
}

impl Object for Device {
    fn device(&self) -> &Device {
        self
    }
}

impl Object for Buffer {
    fn device(&self) -> &Device {
        Buffer::device(self)
    }
}

impl Object for Geometry {
    fn device(&self) -> &Device {
        &self.device
    }
}

impl Object for Scene {
    fn device(&self) -> &Device {
        &self.device
    }
}

/// Runs the body of a function. After an error it returns NULL, 0 or false.
#[inline(always)]
pub fn with<O: Object, T: Default>(
    handle: Handle<O>,
    body: impl FnOnce(Live<O>) -> Result<T>,
) -> T {
    let Some(object) = handle else {
        raise(None, &Error::NULL);
        return T::default();
    };
    let outcome = catch_unwind(AssertUnwindSafe(|| body(object)));
    outcome
        .unwrap_or_else(|panic| Err(cause_of(panic)))
        .unwrap_or_else(|error| {
            raise(Some(object.device()), &error);
            T::default()
        })
}

#[cold]
fn cause_of(panic: Box<dyn Any + Send>) -> Error {
    panic
        .downcast()
        .map_or(Error::Unknown("a fault in kousa-embree"), |error| *error)
}

pub fn retain<O: Object>(handle: Handle<O>) {
    with(handle, |object| Ok(Live::give(object.share())));
}

/// # Safety
/// The host gives up a count that it owns.
pub unsafe fn release<O: Object>(handle: Handle<O>) {
    match handle {
        // SAFETY: it points into an `Arc`, and the count is the host's.
        Some(object) => drop(unsafe { Arc::from_raw(object.0.as_ptr()) }),
        None => raise(None, &Error::NULL),
    }
}

pub fn non_null<T>(pointer: *const T) -> Result {
    if pointer.is_null() {
        Err(Error::NULL)
    } else {
        Ok(())
    }
}
