//! Compiles C and C++ against the shared library that cargo built for this test or benchmark.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The root of the checkout.
pub fn root() -> &'static Path {
    let kit = Path::new(env!("CARGO_MANIFEST_DIR"));
    kit.ancestors().nth(2).unwrap()
}

/// Where cargo leaves the shared library: beside the running test or benchmark.
pub fn library_folder() -> PathBuf {
    env::current_exe().unwrap().parent().unwrap().to_owned()
}

/// A path for a file that a test makes, under `target`.
pub fn scratch(name: &str) -> PathBuf {
    // A rerun on another path works at the same time as its parent.
    let isa = env::var("KOUSA_ISA").unwrap_or_default();
    let folder = library_folder().with_file_name(format!("scratch{isa}"));
    std::fs::create_dir_all(&folder).unwrap();
    folder.join(name)
}

/// Compiles `sources`, relative to the root, into the scratch file `name`, with warnings as
/// errors. `standard` is `c99`, `c++11` or the like.
pub fn compile(name: &str, standard: &str, sources: &[&str], flags: &[&str]) -> PathBuf {
    let (variable, usual) = match standard.contains("++") {
        true => ("CXX", "c++"),
        false => ("CC", "cc"),
    };
    let (output, library) = (scratch(name), library_folder());
    run(Command::new(env::var_os(variable).unwrap_or(usual.into()))
        .current_dir(root())
        .arg(format!("-std={standard}"))
        .args([
            "-O2",
            "-Wall",
            "-Wextra",
            "-Werror",
            "-pedantic",
            "-Iinclude",
        ])
        .args(sources)
        .args(flags)
        .arg(format!("-L{}", library.display()))
        .arg(format!("-Wl,-rpath,{}", library.display()))
        .args(["-lkousa", "-lm", "-o"])
        .arg(&output));
    output
}

/// Runs a command that must succeed, and returns what it printed.
pub fn run(command: &mut Command) -> String {
    // Cargo's search path would beat the rpath, and may hold a stale copy of the library.
    let run = command.env_remove("LD_LIBRARY_PATH").output();
    let run = run.unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let printed = String::from_utf8_lossy(&run.stdout).into_owned();
    let errors = String::from_utf8_lossy(&run.stderr);
    assert!(
        run.status.success(),
        "{command:?}: {}\n{printed}{errors}",
        run.status
    );
    printed
}

/// Whether a command runs and succeeds. If not, says that `what` was left out.
pub fn works(command: &mut Command, what: &str) -> bool {
    let works = command.output().is_ok_and(|run| run.status.success());
    if !works {
        crate::left_out(what, &format!("{command:?} fails"));
    }
    works
}

/// Runs a host on each path that the CPU has, and returns what it printed each time.
pub fn run_on_each_path(host: &Path, arguments: &[&str]) -> Vec<String> {
    let run_on = |path| run(Command::new(host).args(arguments).env("KOUSA_ISA", path));
    crate::paths().into_iter().map(run_on).collect()
}

/// Runs a host on each path. If `KOUSA_EMULATE` is set, as in CI, it also runs under valgrind, and on an
/// emulated CPU that has no AVX. Returns what it printed each time.
pub fn run_everywhere(host: &Path, arguments: &[&str]) -> Vec<String> {
    let mut printed = run_on_each_path(host, arguments);
    if env::var_os("KOUSA_EMULATE").is_some() {
        for runner in [VALGRIND, NEHALEM] {
            let mut command = Command::new(runner[0]);
            printed.push(run(command.args(&runner[1..]).arg(host).args(arguments)));
        }
    }
    printed
}

const NEHALEM: &[&str] = &["qemu-x86_64", "-cpu", "Nehalem"];
const VALGRIND: &[&str] = &[
    "valgrind",
    "--quiet",
    "--error-exitcode=99",
    "--leak-check=full",
    "--errors-for-leak-kinds=definite,indirect",
];
