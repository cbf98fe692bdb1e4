//! Compiles C and C++ hosts, and runs them against the real shared library.
#![cfg(unix)]

mod boundary;
mod docs;
mod examples;
mod headers;
mod renderer;

/// It runs early, so that no later test holds a thread while it waits for the compiler.
#[test]
fn both_large_examples_compile() {
    assert!(renderer::RENDERER.exists() && examples::CHECKER.exists());
}
