//! The short programs in `c_examples`.

use kousa_kit::hosts::{compile, run_everywhere, scratch};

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

#[test]
fn the_overlap_example_gives_one_answer_on_every_cpu() {
    let host = compile("overlap", "c99", &["c_examples/overlap.c"], &[]);
    let printed = run_everywhere(&host, &[]);
    assert!(printed[0].contains("touching"), "{}", printed[0]);
    assert!(printed.iter().all(|text| *text == printed[0]));
}

#[test]
fn the_plot_example_writes_an_svg() {
    let (host, svg) = (
        compile("plot", "c99", &["c_examples/plot.c"], &[]),
        scratch("plot.svg"),
    );
    std::fs::write(&svg, "").unwrap();
    run_everywhere(&host, &[svg.to_str().unwrap()]);
    let text = std::fs::read_to_string(svg).unwrap();
    assert!(text.matches("/>").count() > 2 && text.trim_end().ends_with("</svg>"));
}
