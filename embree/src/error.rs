//! Why a call failed, in Embree's codes.

use std::collections::TryReserveError;
use std::ffi::CString;

use crate::abi::*;

pub type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Clone)]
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

    pub fn message(&self) -> CString {
        let text = match self {
            Self::InvalidArgument(text) | Self::InvalidOperation(text) | Self::Unknown(text) => {
                (*text).to_owned()
            }
            Self::OutOfMemory => "out of memory".to_owned(),
            Self::Cancelled => "the progress monitor cancelled the commit".to_owned(),
            Self::Unsupported(feature) => format!("kousa-embree does not support {feature}"),
            Self::Refused(cause) => format!("kousa-embree cannot build the scene: {cause}"),
        };
        CString::new(text).unwrap_or_default()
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

/// `push` that reports a refused allocation, where the standard one aborts the host.
pub fn try_push<T>(items: &mut Vec<T>, item: T) -> Result {
    items.try_reserve(1)?;
    items.push(item);
    Ok(())
}
