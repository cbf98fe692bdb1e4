//! Why a call refused its input.

use std::borrow::Cow;
use std::collections::TryReserveError;
use std::fmt::{self, Arguments, Write};

use crate::real::Float;

/// The result of a call that checks its input.
pub type Result<T> = std::result::Result<T, Error>;

/// The kind of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A size, stride, id or option makes no sense.
    InvalidArgument,
    /// An index points past the last vertex.
    BadIndex,
    /// A coordinate is NaN, infinite or past the limit.
    BadCoordinate,
    /// The input is past a stated limit on size or work.
    TooLarge,
    /// The allocator refused.
    OutOfMemory,
}

/// A refusal. Its text names the cause and the place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: Cow<'static, str>,
}

impl Error {
    /// Room for every message that the library writes.
    pub(crate) const MESSAGE_BYTES: usize = 256;

    pub(crate) const OUT_OF_MEMORY: Self = Self {
        kind: ErrorKind::OutOfMemory,
        message: Cow::Borrowed("out of memory"),
    };

    #[cold]
    #[inline(never)]
    pub(crate) fn new(kind: ErrorKind, text: Arguments<'_>) -> Self {
        // `format!` would abort the host if the allocator refused.
        let mut message = String::new();
        if message.try_reserve(Self::MESSAGE_BYTES).is_err() || message.write_fmt(text).is_err() {
            return Self::OUT_OF_MEMORY;
        }
        let message = Cow::Owned(message);
        Self { kind, message }
    }

    /// What kind of refusal this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

/// `error!(BadIndex: "triangle {i}: ...")`. Write coordinates as `{x:e}`, which stays short.
macro_rules! error {
    ($kind:ident: $($text:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format_args!($($text)+))
    };
}

/// Returns an [`error!`] from the function.
macro_rules! refuse {
    ($($error:tt)+) => { return Err(error!($($error)+).into()) };
}

/// The names of the axes, for messages.
pub(crate) const XYZ: [char; 3] = ['x', 'y', 'z'];

/// Refuses a number that is NaN, or past a limit in magnitude.
#[inline(always)]
pub(crate) fn check_number<T: Float>(value: T, limit: f64, name: Arguments<'_>) -> Result<()> {
    if value.magnitude() <= T::of(limit) {
        return Ok(());
    }
    refuse!(BadCoordinate: "{name} is {value:e}, but must be finite and within {:e}", T::of(limit))
}

/// Refuses more `things` than a limit.
pub(crate) fn check_count(count: usize, limit: usize, things: &str) -> Result<()> {
    match count <= limit {
        true => Ok(()),
        false => refuse!(TooLarge: "{count} {things}, but the limit is {limit}"),
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<TryReserveError> for Error {
    fn from(_: TryReserveError) -> Self {
        Self::OUT_OF_MEMORY
    }
}
