//! The C++ headers. Each host checks itself, and fails with the line that didn't hold.

use std::fs;
use std::process::Command;

use kousa_kit::hosts::{compile, root, run_everywhere, run_on_each_path, works};

/// Hosts have stricter warnings than ours, and a header must not set them off.
const STRICT: [&str; 5] = [
    "-Wconversion",
    "-Wsign-conversion",
    "-Wshadow",
    "-Wold-style-cast",
    "-Wcast-qual",
];

pub fn has_header(name: &str) -> bool {
    let mut probe = Command::new("c++");
    probe.args(["-E", "-xc++", "-include", name, "/dev/null"]);
    works(&mut probe, &format!("a host that includes {name}"))
}

#[test]
fn the_drop_in_serves_every_kind_of_vector_class() {
    let host = compile("drop_in", "c++11", &["tests/hosts/drop_in.cpp"], &["-O1"]);
    run_everywhere(&host, &[]);
}

#[test]
fn the_drop_in_serves_glm() {
    if has_header("glm/fwd.hpp") {
        let host = compile(
            "glm",
            "c++11",
            &["tests/hosts/drop_in.cpp"],
            &["-DWITH_GLM"],
        );
        run_on_each_path(&host, &[]);
    }
}

#[test]
fn the_drop_in_brings_in_no_standard_names() {
    let bare = ["-fno-exceptions", "-fno-rtti", "-nostdinc++"];
    let flags = [&STRICT[..], &bare].concat();
    let host = compile("old_names", "c++11", &["tests/hosts/old_names.cpp"], &flags);
    run_on_each_path(&host, &[]);
}

#[test]
fn the_headers_compile_after_the_macros_of_windows_h() {
    let source = ["tests/hosts/after_windows.cpp"];
    run_on_each_path(&compile("after_windows", "c++17", &source, &["-O0"]), &[]);
}

#[test]
fn the_cpp_layer_does_what_the_c_calls_do() {
    let flags = [&STRICT[..], &["-O1"]].concat();
    let host = compile("layer", "c++17", &["tests/hosts/layer.cpp"], &flags);
    run_everywhere(&host, &[]);
}

#[test]
fn the_cpp_layer_builds_refits_and_places_meshes() {
    let flags = [&STRICT[..], &["-O1", "-pthread"]].concat();
    let host = compile("meshes", "c++17", &["tests/hosts/meshes.cpp"], &flags);
    run_on_each_path(&host, &[]);
}

#[test]
fn the_cpp_layer_reads_eigen_and_glm_as_they_are_meant() {
    if has_header("eigen3/Eigen/Core") && has_header("glm/fwd.hpp") {
        let flags = [&STRICT[..], &["-O0", "-isystem/usr/include/eigen3"]].concat();
        let source = ["tests/hosts/containers.cpp"];
        run_on_each_path(&compile("containers", "c++17", &source, &flags), &[]);
    }
}

#[test]
fn the_cpp_layer_refuses_at_compile_time_what_it_would_misread() {
    const SOURCE: &str = "tests/hosts/mistakes.cpp";
    let mut compiler = Command::new("c++");
    compiler.current_dir(root());
    compiler.args(["-std=c++17", "-fsyntax-only", "-Iinclude", SOURCE]);
    let errors = String::from_utf8(compiler.output().unwrap().stderr).unwrap();
    let source = fs::read_to_string(root().join(SOURCE)).unwrap();
    let mut mistakes = 0;
    for (line, text) in (1..).zip(source.lines()) {
        let Some((_, words)) = text.split_once(" // ") else {
            continue;
        };
        // The compiler names the line that led to an assertion, and then the assertion.
        let place = format!("{SOURCE}:{line}:");
        let mut reports = errors.split(&place).skip(1);
        let names_it = |report: &str| report.split(SOURCE).next().unwrap().contains(words);
        assert!(reports.any(names_it), "{text}\n{errors}");
        mistakes += 1;
    }
    assert!(mistakes > 10);
}
