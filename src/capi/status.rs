//! Status codes, this thread's last error, and facts about the library.

use std::ffi::c_char;
use std::fmt;

use super::last_error;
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

/// A failure whose message is already this thread's last error.
pub(super) struct Failure(pub(super) KousaStatus);

impl Failure {
    #[cold]
    #[inline(never)]
    pub(super) fn new(status: KousaStatus, text: fmt::Arguments<'_>) -> Self {
        match status {
            KOUSA_OUT_OF_MEMORY => last_error::set_out_of_memory(),
            _ => last_error::set(text),
        }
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
/// Never NULL. The text lasts until this thread's next failed call, or its end. If no memory is
/// left to hold the text, it says only that.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_last_error() -> *const c_char {
    last_error::get()
}

/// The library's version, such as "0.3.0". The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The instruction set in use: "avx512", "avx2", or the portable path's "sse2", "neon", ... The text
/// is static. KOUSA_ISA=avx2 or KOUSA_ISA=portable in the environment forces a lower path; it is
/// read once.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_isa() -> *const c_char {
    crate::simd::isa_c_str().as_ptr()
}
