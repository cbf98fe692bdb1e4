//! The short programs in `c_examples`.

use std::process::Command;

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
fn the_overlap_example_relates_its_shapes() {
    let host = compile("overlap", "c99", &["c_examples/overlap.c"], &[]);
    for printed in run_everywhere(&host, &[]) {
        let mut lines: Vec<&str> = printed.lines().collect();
        lines.sort_unstable();
        let wanted = [
            "(4, 5) is outside the park",
            "park and path: overlapping",
            "park and pond: touching",
            "pond and path: touching",
            "the park covers the bench",
            "the triangles are touching",
            "visitor 0 is in the pond",
            "visitor 1 is in the open",
        ];
        assert_eq!(lines, wanted);
    }
}

#[test]
fn the_plot_example_writes_its_pieces() {
    let host = compile("plot", "c99", &["c_examples/plot.c"], &[]);
    let path = scratch("plot.svg");
    for printed in run_everywhere(&host, &[path.to_str().unwrap()]) {
        assert!(printed.starts_with("5 items, 10 pieces: "), "{printed}");
    }
    let picture = std::fs::read_to_string(path).unwrap();
    assert_eq!(picture.matches("<polygon").count(), 7);
    assert!(picture.ends_with("</svg>\n"));
}

#[test]
fn the_model_checker_lists_crossings_and_draws_a_slice() {
    let flags = ["-O1", "-pthread", "-lkousa_support"];
    let host = compile(
        "check_model",
        "c++17",
        &["c_examples/check_model.cpp"],
        &flags,
    );
    let tetrahedron = "v 0 0 0\nv 4 0 0\nv 0 4 0\nv 0 0 4\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n";
    let spike = "v 1 1 -1\nv 1 1 1\nv 1.5 1 1\nf 5 6 7\n";
    let (model, slice) = (scratch("checked.obj"), scratch("slice.png"));
    for (extra, status, lines) in [
        (
            "",
            0,
            [
                "open edges      0\n",
                "crossing pairs  0\n",
                "z = 2, at most 0.5",
            ],
        ),
        (
            spike,
            1,
            [
                "open edges      3,",
                "crossing pairs  1\n",
                "triangles 0 and 4;",
            ],
        ),
    ] {
        std::fs::write(&model, format!("{tetrahedron}{extra}")).unwrap();
        let mut command = Command::new(&host);
        command
            .env_remove("LD_LIBRARY_PATH")
            .arg("--out")
            .args([&slice, &model]);
        let run = command.output().unwrap();
        let printed = String::from_utf8(run.stdout).unwrap();
        assert_eq!(run.status.code(), Some(status));
        assert!(lines.iter().all(|line| printed.contains(line)), "{printed}");
        assert!(std::fs::read(&slice).unwrap().starts_with(b"\x89PNG"));
    }
}
