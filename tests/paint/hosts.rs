//! The C example.

use kousa_kit::hosts::{compile, run_everywhere, scratch};

#[test]
fn the_c_host_writes_its_plot() {
    let host = compile("plot", "c99", &["c_examples/plot.c"], &[]);
    let path = scratch("plot.svg");
    for printed in run_everywhere(&host, &[path.to_str().unwrap()]) {
        assert!(printed.starts_with("5 items, 10 pieces: "), "{printed}");
    }
    let picture = std::fs::read_to_string(path).unwrap();
    assert_eq!(picture.matches("<polygon").count(), 7);
    assert!(picture.ends_with("</svg>\n"));
}
