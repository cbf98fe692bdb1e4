//! Compiles C and C++ hosts, and runs them against the real shared library.
#![cfg(unix)]

mod docs;
mod examples;
mod headers;
mod renderer;
