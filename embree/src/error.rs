//! Why a call failed, in Embree's codes.

use std::collections::TryReserveError;
use std::ffi::c_char;
use std::fmt;
use std::io::Write;

use crate::abi::*;

pub type Result<T = ()> = std::result::Result<T, Error>;

pub enum Error {
    InvalidArgument(&'static str),
    InvalidOperation(&'static str),
    /// Embree has no code for it.
    Unknown(&'static str),
    OutOfMemory,
    Cancelled,
    /// A feature that Embree has.
    Unsupported(&'static str),
    /// A limit of Kousa's that Embree doesn't have.
    Refused(kousa::Error),
}

impl Error {
    pub const NULL: Self = Self::InvalidArgument("a handle or a pointer is NULL");
    pub const WRONG_KIND: Self =
        Self::InvalidOperation("this type of geometry has no such operation");
    pub const OTHER_DEVICE: Self = Self::InvalidArgument("the objects belong to different devices");

    pub fn code(&self) -> u32 {
        match self {
            Self::InvalidArgument(_) => ERROR_INVALID_ARGUMENT,
            Self::InvalidOperation(_) | Self::Unsupported(_) | Self::Refused(_) => {
                ERROR_INVALID_OPERATION
            }
            Self::Unknown(_) => ERROR_UNKNOWN,
            Self::OutOfMemory => ERROR_OUT_OF_MEMORY,
            Self::Cancelled => ERROR_CANCELLED,
        }
    }

    /// Whether Embree would have done what was asked, so that the host has no reason to check.
    pub fn is_a_surprise(&self) -> bool {
        matches!(self, Self::Unsupported(_) | Self::Refused(_))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidArgument(text) | Self::InvalidOperation(text) | Self::Unknown(text) => {
                f.write_str(text)
            }
            Self::OutOfMemory => f.write_str("out of memory"),
            Self::Cancelled => f.write_str("the progress monitor cancelled the commit"),
            Self::Unsupported(feature) => write!(f, "kousa-embree does not support {feature}"),
            Self::Refused(cause) => write!(f, "kousa-embree cannot build the scene: {cause}"),
        }
    }
}

/// An error's text as a C string, which needs no allocation.
#[derive(Clone, Copy, PartialEq)]
pub struct Message([u8; Self::ROOM + 1]);

impl Message {
    const ROOM: usize = 303;
    pub const EMPTY: Self = Self([0; Self::ROOM + 1]);

    pub fn of(error: &Error) -> Self {
        let mut message = Self::EMPTY;
        // What doesn't fit is cut off.
        _ = write!(&mut message.0[..Self::ROOM], "{error}");
        message
    }

    pub fn as_ptr(&self) -> *const c_char {
        self.0.as_ptr().cast()
    }
}

impl From<TryReserveError> for Error {
    fn from(_: TryReserveError) -> Self {
        Self::OutOfMemory
    }
}

impl From<kousa::Error> for Error {
    fn from(error: kousa::Error) -> Self {
        match error.kind() {
            kousa::ErrorKind::OutOfMemory => Self::OutOfMemory,
            _ => Self::Refused(error),
        }
    }
}

/// Fails unless `condition` holds.
pub fn require(condition: bool, otherwise: Error) -> Result {
    if condition { Ok(()) } else { Err(otherwise) }
}
