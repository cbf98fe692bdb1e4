//! Status codes, this thread's last error, and facts about the library.

use std::cell::Cell;
use std::ffi::c_char;
use std::fmt;
use std::io::Write;

use crate::{Error, ErrorKind};

/// KOUSA_OK, or why a call failed. kousa_last_error() then has the details.
pub type KousaStatus = u32;

/// The call succeeded.
pub const KOUSA_OK: KousaStatus = 0;
/// A pointer that is needed is NULL.
pub const KOUSA_NULL_POINTER: KousaStatus = 1;
/// A size, stride, capacity, id, flag or enum value makes no sense.
pub const KOUSA_INVALID_ARGUMENT: KousaStatus = 2;
/// An index points past the last vertex.
pub const KOUSA_BAD_INDEX: KousaStatus = 3;
/// A coordinate is NaN, infinite or past the limit.
pub const KOUSA_BAD_COORDINATE: KousaStatus = 4;
/// A count's size in bytes overflows, or the input is past a stated limit.
pub const KOUSA_TOO_LARGE: KousaStatus = 5;
/// The allocator refused. Nothing has leaked, and the library goes on working.
pub const KOUSA_OUT_OF_MEMORY: KousaStatus = 6;
/// A fault in Kousa. Please report it.
pub const KOUSA_INTERNAL_ERROR: KousaStatus = 7;

thread_local! {
    // A plain array needs no allocation, and no destructor to outlive an unloaded library.
    static LAST_ERROR: Cell<[u8; Error::MESSAGE_BYTES]> =
        const { Cell::new([0; Error::MESSAGE_BYTES]) };
}

/// A failure whose message is already this thread's last error.
pub(super) struct Failure(pub(super) KousaStatus);

impl Failure {
    #[cold]
    #[inline(never)]
    pub(super) fn new(status: KousaStatus, text: fmt::Arguments<'_>) -> Self {
        let mut message = [0; Error::MESSAGE_BYTES];
        // A message that doesn't fit is cut short, and the last byte stays zero.
        let _ = (&mut message[..Error::MESSAGE_BYTES - 1]).write_fmt(text);
        LAST_ERROR.set(message);
        Self(status)
    }
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::InvalidArgument => KOUSA_INVALID_ARGUMENT,
            ErrorKind::BadIndex => KOUSA_BAD_INDEX,
            ErrorKind::BadCoordinate => KOUSA_BAD_COORDINATE,
            ErrorKind::TooLarge => KOUSA_TOO_LARGE,
            ErrorKind::OutOfMemory => KOUSA_OUT_OF_MEMORY,
        };
        Self::new(status, format_args!("{error}"))
    }
}

/// The cause and place of this thread's last failed call, or "" if none has failed.
/// Never NULL. The text lasts until this thread's next failed call.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_last_error() -> *const c_char {
    LAST_ERROR.with(|message| message.as_ptr().cast_const().cast())
}

/// The library's version, such as "0.1.0". The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The instruction set in use: "avx2", or the portable path's "sse2", "neon", ... The text is
/// static. KOUSA_ISA=portable in the environment forces the portable path; it is read once.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_isa() -> *const c_char {
    crate::simd::isa_c_str().as_ptr()
}
