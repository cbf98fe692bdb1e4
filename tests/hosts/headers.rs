//! The C++ headers. Each host checks itself, and fails with the line that didn't hold.

use std::process::Command;

use kousa_kit::hosts::{compile, root, run_everywhere, run_on_both_paths, works};

/// Hosts have stricter warnings than ours, and a header must not set them off.
const STRICT: [&str; 5] = [
    "-Wconversion",
    "-Wsign-conversion",
    "-Wshadow",
    "-Wold-style-cast",
    "-Wcast-qual",
];

#[test]
fn the_drop_in_serves_every_kind_of_vector_class() {
    let host = compile("drop_in", "c++11", &["tests/hosts/drop_in.cpp"], &["-O1"]);
    run_everywhere(&host, &[]);
}

#[test]
fn the_drop_in_serves_glm() {
    let mut probe = Command::new("c++");
    probe.args(["-E", "-xc++", "-include", "glm/fwd.hpp", "/dev/null"]);
    if works(&mut probe, "the drop-in with GLM") {
        let host = compile(
            "glm",
            "c++11",
            &["tests/hosts/drop_in.cpp"],
            &["-DWITH_GLM"],
        );
        run_on_both_paths(&host, &[]);
    }
}

#[test]
fn the_drop_in_brings_in_no_standard_names() {
    let flags = [&STRICT[..], &["-fno-exceptions", "-fno-rtti"]].concat();
    let host = compile("old_names", "c++11", &["tests/hosts/old_names.cpp"], &flags);
    run_on_both_paths(&host, &[]);
}

#[test]
fn the_cpp_layer_does_what_the_c_calls_do() {
    let flags = [&STRICT[..], &["-O1"]].concat();
    let host = compile("layer", "c++17", &["tests/hosts/layer.cpp"], &flags);
    run_everywhere(&host, &[]);
}

#[test]
fn the_cpp_layer_refuses_at_compile_time_what_it_would_misread() {
    for (mistake, message) in [
        ("DOUBLES_INTO_FLOATS", "would be rounded"),
        ("SHORT_INDICES", "32-bit integers"),
        ("FLAT_POINTS", "too few coordinates"),
    ] {
        let run = Command::new("c++")
            .current_dir(root())
            .args(["-std=c++17", "-fsyntax-only", "-Iinclude", "-D", mistake])
            .arg("tests/hosts/mistakes.cpp")
            .output()
            .unwrap();
        let errors = String::from_utf8_lossy(&run.stderr);
        assert!(errors.contains(message), "{mistake}: {errors}");
    }
}
