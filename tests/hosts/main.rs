//! Compiles C and C++ hosts, and runs them against the real shared library.
#![cfg(unix)]

mod boundary;
mod docs;
mod examples;
mod headers;
mod renderer;
