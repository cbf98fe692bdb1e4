//! The C++ form, which goes through the C one.

use std::process::Command;

use kousa_kit::hosts::{compile, run};

#[test]
fn the_header_passes_tolerances_and_flags() {
    let host = compile("paint_options", "c++17", &["tests/paint/options.cpp"], &[]);
    assert_eq!(
        run(&mut Command::new(host)).lines().collect::<Vec<_>>(),
        [
            "doubles: 0 1",
            "floats: 1 0",
            "tolerance: 1 0",
            "bias: 1 0",
            "visible: 1",
            "wide: 1 0",
            "refused: tolerance is -1e0, but must be from 0 to 1e70",
        ]
    );
}
