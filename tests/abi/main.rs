//! The header and the shared library keep the interface that `lock.c` records.
#![cfg(all(target_os = "linux", target_pointer_width = "64"))]

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use kousa_kit::hosts::{compile, library_folder, root, run, scratch};

const LOCK: &str = "tests/abi/lock.c";

/// The dynamic symbols of a file. `which` is `--defined-only` or `--undefined-only`.
fn symbols(file: &Path, which: &str) -> BTreeSet<String> {
    let table = run(Command::new("nm").args(["-DP", which]).arg(file));
    let names = table.lines().filter_map(|line| line.split(' ').next());
    names.map(str::to_owned).collect()
}

fn is_ours(name: &str) -> bool {
    name.starts_with("kousa_") || name == "intersect_packet"
}

/// The compiler's complaints about the lock, after one edit to a copy of the header.
fn complaints_after(old: &str, new: &str, copy: &str) -> String {
    let header = fs::read_to_string(root().join("include/kousa/kousa.h")).unwrap();
    assert!(header.contains(old), "{old}");
    let folder = scratch(copy);
    fs::create_dir_all(folder.join("kousa")).unwrap();
    fs::write(folder.join("kousa/kousa.h"), header.replace(old, new)).unwrap();
    let mut compiler = Command::new("cc");
    compiler
        .args(["-std=c11", "-fsyntax-only", "-I"])
        .arg(folder);
    let run = compiler.arg(root().join(LOCK)).output().unwrap();
    assert_eq!(run.status.success(), run.stderr.is_empty());
    String::from_utf8_lossy(&run.stderr).into_owned()
}

#[test]
fn the_interface_is_the_released_one() {
    let host = compile("lock", "c11", &[LOCK, "c_examples/first_hit.c"], &[]);
    assert!(run(&mut Command::new(&host)).starts_with("hit"));

    let careless = compile(
        "lock_careless",
        "c99",
        &["tests/hosts/careless.c"],
        &["-O0"],
    );
    let called = symbols(&careless, "--undefined-only");
    let mut locked = symbols(&host, "--undefined-only");
    locked.retain(|name| is_ours(name) && !called.contains(name));
    assert!(locked.is_empty(), "careless.c never calls {locked:?}");
}

#[test]
fn the_library_exports_only_its_own_names() {
    let mut names = symbols(&library_folder().join("libkousa.so"), "--defined-only");
    assert!(names.contains("intersect_packet"));
    names.retain(|name| !is_ours(name));
    assert!(names.is_empty(), "{names:?}");
}

#[test]
fn the_lock_refuses_each_kind_of_change() {
    for (old, new, culprit) in [
        ("kousa_isa(void)", "kousa_cpu(void)", "kousa_isa"),
        ("size_t kousa_mesh_bytes", "int kousa_mesh_bytes", "_bytes"),
        ("size_t capacity", "int capacity", "kousa_pack8"),
        ("KOUSA_CULL_FRONT 2", "KOUSA_CULL_FRONT 8", "CULL_FRONT"),
        ("uint32_t KousaStatus", "int32_t KousaStatus", "KousaStatus"),
        ("opaque[160]", "opaque[168]", "KousaPacket8"),
        ("} KousaRay;", "float time; } KousaRay;", "KousaRay has"),
        ("float u;\n  float v;", "float v, u;", "KousaHit.u"),
        ("float t_min;", "int32_t t_min;", "KousaRay.t_min"),
    ] {
        let complaints = complaints_after(old, new, "changed");
        assert!(complaints.contains(culprit), "{new}: {complaints}");
    }
}

#[test]
fn the_lock_lets_additions_pass() {
    let old = "#define KOUSA_OK 0";
    let new =
        format!("{old}\n#define KOUSA_NEW 8\nstruct KousaNew {{ int n; }};\nint kousa_new(void);");
    assert_eq!(complaints_after(old, &new, "grown"), "");
}
