//! Each thread's last error message.

use std::ffi::{CStr, c_char};
use std::fmt;
use std::io::Write;

use crate::Error;

type Message = [u8; Error::MESSAGE_BYTES];

const OUT_OF_MEMORY: &CStr = c"out of memory";

pub(super) fn set(text: fmt::Arguments<'_>) {
    let mut message: Message = [0; _];
    // A message that doesn't fit is cut short, and the last byte stays zero.
    let _ = (&mut message[..Error::MESSAGE_BYTES - 1]).write_fmt(text);
    store::set(message);
}

pub(super) use store::{get, set_out_of_memory};

/// In a library loaded by `dlopen`, a thread's first use of a `thread_local!` allocates, and the
/// loader aborts if that fails. POSIX keys report it.
#[cfg(unix)]
mod store {
    use std::sync::OnceLock;
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::*;

    struct Keys {
        /// The thread's buffer. Its destructor is libc's, so it may outlive this library.
        buffer: libc::pthread_key_t,
        /// The buffer, or a static text.
        text: libc::pthread_key_t,
    }

    /// Made by the first failure.
    static KEYS: OnceLock<Option<Keys>> = OnceLock::new();
    /// Some thread had no room even for a pointer.
    static LOST: AtomicBool = AtomicBool::new(false);

    fn keys() -> Option<&'static Keys> {
        let make = || {
            let (mut buffer, mut text) = (0, 0);
            // SAFETY: both are places for a key, and buffers come from `malloc`.
            let made = unsafe {
                libc::pthread_key_create(&mut buffer, Some(libc::free)) == 0
                    && libc::pthread_key_create(&mut text, None) == 0
            };
            made.then_some(Keys { buffer, text })
        };
        KEYS.get_or_init(make).as_ref()
    }

    fn buffer() -> Option<*mut Message> {
        let key = keys()?.buffer;
        // SAFETY: the key is live. A block that it can't take is freed, and not returned.
        unsafe {
            let mut buffer = libc::pthread_getspecific(key);
            if buffer.is_null() {
                buffer = libc::malloc(size_of::<Message>());
                if buffer.is_null() || libc::pthread_setspecific(key, buffer) != 0 {
                    libc::free(buffer);
                    return None;
                }
            }
            Some(buffer.cast())
        }
    }

    fn point_to(text: *const c_char) {
        // SAFETY: the key is live.
        let set = |keys: &Keys| unsafe { libc::pthread_setspecific(keys.text, text.cast()) == 0 };
        if !keys().is_some_and(set) {
            LOST.store(true, Ordering::Relaxed);
        }
    }

    pub(super) fn set(message: Message) {
        let Some(buffer) = buffer() else {
            return set_out_of_memory();
        };
        // SAFETY: this thread's own block, of that size.
        unsafe { buffer.write(message) };
        point_to(buffer.cast());
    }

    pub(in crate::capi) fn set_out_of_memory() {
        point_to(OUT_OF_MEMORY.as_ptr());
    }

    pub(in crate::capi) fn get() -> *const c_char {
        let keys = KEYS.get().and_then(Option::as_ref);
        // SAFETY: the key is live.
        match keys.map(|keys| unsafe { libc::pthread_getspecific(keys.text) }) {
            Some(text) if !text.is_null() => text.cast(),
            _ if LOST.load(Ordering::Relaxed) => OUT_OF_MEMORY.as_ptr(),
            _ => c"".as_ptr(),
        }
    }
}

#[cfg(not(unix))]
mod store {
    use std::cell::Cell;

    use super::*;

    thread_local! {
        // A plain array needs no destructor to outlive an unloaded library.
        static LAST_ERROR: Cell<Message> = const { Cell::new([0; _]) };
    }

    pub(super) fn set(message: Message) {
        LAST_ERROR.set(message);
    }

    pub(in crate::capi) fn set_out_of_memory() {
        super::set(format_args!("{}", OUT_OF_MEMORY.to_string_lossy()));
    }

    pub(in crate::capi) fn get() -> *const c_char {
        LAST_ERROR.with(|message| message.as_ptr().cast_const().cast())
    }
}
