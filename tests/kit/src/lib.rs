//! What Kousa's tests and benchmarks share. It uses none of the library's code.

pub mod cliffs;
pub mod figures;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub mod flush;
pub mod forest;
pub mod grids;
pub mod hosts;
pub mod instances;
pub mod layout;
pub mod meshes;
pub mod proximity;
pub mod race;
pub mod rational;
pub mod rays;
pub mod sections;
pub mod shapes;
pub mod vector;
pub mod winding;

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

/// The values of `KOUSA_ISA` for each path that this CPU has, fastest first.
pub fn paths() -> Vec<&'static str> {
    let mut paths = Vec::new();
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::is_x86_feature_detected as has;
        if has!("avx2") && has!("fma") && has!("bmi1") && has!("bmi2") && has!("popcnt") {
            if has!("avx512f") && has!("avx512vl") && has!("avx512dq") && has!("avx512bw") {
                paths.push("avx512");
            }
            paths.push("avx2");
        }
    }
    paths.push("portable");
    paths
}

/// The value of `KOUSA_ISA` that selects what `kousa::isa` calls `isa`.
pub fn path_of(isa: &str) -> &str {
    match isa {
        "avx512" | "avx2" => isa,
        _ => "portable",
    }
}

/// This test binary again, once for each of the CPU's paths below `isa`. The library reads
/// `KOUSA_ISA` once a process. There are none if that is set, since this is then a rerun itself.
pub fn reruns(isa: &str) -> Vec<(&'static str, Command)> {
    if let Ok(forced) = env::var("KOUSA_ISA") {
        if paths().contains(&forced.as_str()) {
            assert_eq!(path_of(isa), forced, "KOUSA_ISA was not obeyed");
        }
        return Vec::new();
    }
    let lower = paths().into_iter().skip_while(|&path| path != path_of(isa));
    let rerun = |path| {
        let mut command = Command::new(env::current_exe().unwrap());
        command.env("KOUSA_ISA", path);
        (path, command)
    };
    lower.skip(1).map(rerun).collect()
}

/// Adds a test that runs the whole test binary again on each other path that the CPU has.
#[macro_export]
macro_rules! also_on_every_path {
    () => {
        $crate::also_on_every_path!(kousa::isa());
    };
    ($isa:expr) => {
        #[test]
        fn every_test_passes_on_every_path() {
            $crate::rerun_on_every_path($isa);
        }
    };
}

/// The body of [`also_on_every_path`].
pub fn rerun_on_every_path(isa: &str) {
    let mut tested = vec![path_of(isa)];
    for (path, mut command) in reruns(isa) {
        let run = command.output().unwrap();
        let report = String::from_utf8_lossy(&run.stdout);
        assert!(run.status.success(), "on the {path} path:\n{report}");
        tested.push(path);
    }
    let _ = writeln!(stderr(), "paths tested: {}", tested.join(", "));
}
