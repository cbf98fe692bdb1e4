//! The exported functions, as Embree's manual describes them. Each relies on the host's contract.
//!
//! They may unwind, but only with an exception that the host's own error function throws.
#![allow(non_snake_case)]

#[macro_use]
mod boundary;
mod buffer;
mod device;
mod geometry;
mod query;
mod scene;
mod unsupported;
