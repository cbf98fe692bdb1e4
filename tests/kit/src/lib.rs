//! What Kousa's tests and benchmarks share. It uses none of the library's code.

pub mod figures;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub mod flush;
pub mod hosts;
pub mod meshes;
pub mod race;
pub mod rational;
pub mod sections;
pub mod shapes;
pub mod vector;

use std::env;
use std::io::{Write, stderr};
use std::path::PathBuf;
use std::process::Command;

/// Says that something was left out, past the test runner's capture of output.
pub fn left_out(what: &str, why: &str) {
    let _ = writeln!(stderr(), "left out: {what} ({why})");
}

/// The path of a file in the data set, or `None`, with a notice, if `KOUSA_DATA` is unset.
pub fn data(relative: &str) -> Option<PathBuf> {
    let folder = env::var_os("KOUSA_DATA");
    if folder.is_none() {
        left_out(relative, "KOUSA_DATA is unset");
    }
    Some(PathBuf::from(folder?).join(relative))
}

/// How many cases a seeded test runs: `usual`, times `KOUSA_EFFORT` if that is set.
pub fn cases(usual: usize) -> usize {
    let effort = env::var("KOUSA_EFFORT").map_or(1.0, |text| {
        text.parse::<f64>().expect("KOUSA_EFFORT is a number")
    });
    (usual as f64 * effort).ceil() as usize
}

/// Adds a test that runs the whole test binary again on the portable path.
#[macro_export]
macro_rules! also_on_the_portable_path {
    () => {
        #[test]
        fn every_test_passes_on_the_portable_path() {
            $crate::rerun_on_the_portable_path(kousa::isa());
        }
    };
}

/// The body of [`also_on_the_portable_path`]. The library reads `KOUSA_ISA` once a process.
pub fn rerun_on_the_portable_path(isa: &str) {
    if env::var("KOUSA_ISA").is_ok_and(|name| name == "portable") {
        assert_ne!(isa, "avx2");
    }
    if isa != "avx2" {
        return;
    }
    let run = Command::new(env::current_exe().unwrap())
        .env("KOUSA_ISA", "portable")
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&run.stdout);
    assert!(run.status.success(), "on the portable path:\n{report}");
}
