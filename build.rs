//! With the `header-check` feature, generates `kousa.h` and compares it with the committed one.
//! Without it, does nothing, so that users never build cbindgen.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "header-check")]
    check_header();
}

#[cfg(feature = "header-check")]
fn check_header() {
    use std::{env, fs, path::PathBuf};

    const COMMITTED: &str = "include/kousa/kousa.h";
    for input in ["src/capi", "cbindgen.toml", COMMITTED] {
        println!("cargo::rerun-if-changed={input}");
    }
    println!("cargo::rerun-if-env-changed=KOUSA_UPDATE_HEADER");

    let generated = PathBuf::from(env::var_os("OUT_DIR").expect("set by cargo")).join("kousa.h");
    cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_file("cbindgen.toml").expect("a valid cbindgen.toml"))
        .with_src("src/capi/mod.rs")
        .generate()
        .expect("src/capi parses")
        .write_to_file(&generated);

    if fs::read(&generated).ok() == fs::read(COMMITTED).ok() {
        return;
    }
    if env::var_os("KOUSA_UPDATE_HEADER").is_some() {
        fs::copy(&generated, COMMITTED).expect("the header is writable");
    } else {
        println!("cargo::error={COMMITTED} is stale; run again with KOUSA_UPDATE_HEADER=1");
    }
}
