//! A file's bytes, and errors that name the file.

use std::error::Error;
use std::fs;
use std::path::Path;

pub(crate) type Outcome<T> = Result<T, Box<dyn Error>>;

pub(crate) fn load<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Outcome<T>) -> Result<T, String> {
    let parsed = match fs::read(path) {
        Ok(bytes) if bytes.is_empty() => Err("the file is empty".into()),
        Ok(bytes) => parse(&bytes),
        Err(error) => Err(error.into()),
    };
    parsed.map_err(|cause| format!("{}: {cause}", path.display()))
}
