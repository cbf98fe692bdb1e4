//! The short programs in `c_examples`.

use kousa_kit::hosts::{compile, run_everywhere};

#[test]
fn the_first_hit_is_found_and_the_error_is_named() {
    let host = compile("first_hit", "c99", &["c_examples/first_hit.c"], &[]);
    for printed in run_everywhere(&host, &[]) {
        assert_eq!(
            printed,
            "hit triangle 1 at t = 2, u = 0.25, v = 0.5\n\
             refused: triangle 1: index 900, but there are 4 vertices\n"
        );
    }
}

#[test]
fn the_drop_in_draws_what_the_hosts_own_routines_drew() {
    let pictures = ["before", "after", "batch"].map(|name| {
        let source = format!("c_examples/drop_in/{name}.cpp");
        run_everywhere(&compile(name, "c++11", &[&source], &[]), &[])
    });
    let before = &pictures[0][0];
    assert!(before.matches(['#', '%', '@']).count() > 100, "{before}");
    for picture in pictures.iter().flatten() {
        assert_eq!(picture, before);
    }
}
