//! The short programs in `c_examples`.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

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

pub static CHECKER: LazyLock<PathBuf> = LazyLock::new(|| {
    let flags = ["-O1", "-pthread", "-lkousa_support"];
    compile(
        "check_model",
        "c++17",
        &["c_examples/check_model.cpp"],
        &flags,
    )
});

/// Checks `text` as a file called `name`. The run must end with `status`, and print each of `lines`.
fn check(name: &str, text: &str, status: i32, lines: &[&str]) {
    check_all(&[(name, text)], status, lines);
}

fn check_all(files: &[(&str, &str)], status: i32, lines: &[&str]) {
    let slice = scratch(&format!("{}.png", files[0].0));
    for (name, text) in files {
        std::fs::write(scratch(name), text).unwrap();
    }
    let _ = std::fs::remove_file(&slice);
    let mut command = Command::new(&*CHECKER);
    command.env_remove("LD_LIBRARY_PATH").arg("--out");
    let run = command
        .arg(&slice)
        .args(files.iter().map(|file| scratch(file.0)))
        .output()
        .unwrap();
    let printed = String::from_utf8([run.stdout, run.stderr].concat()).unwrap();
    assert_eq!(run.status.code(), Some(status), "{printed}");
    assert!(lines.iter().all(|line| printed.contains(line)), "{printed}");
    let is_drawn = std::fs::read(&slice).is_ok_and(|bytes| bytes.starts_with(b"\x89PNG"));
    assert_eq!(is_drawn, status != 2);
}

const TETRAHEDRON: &str =
    "v 0 0 0\nv 4 0 0\nv 0 4 0\nv 0 0 4\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n";
const SOUND: [&str; 2] = ["open edges      0\n", "crossing pairs  0\n"];

#[test]
fn the_model_checker_lists_crossings_and_draws_a_slice() {
    let lines = [
        SOUND[0],
        SOUND[1],
        "triangles       4,",
        "z = 2, at most 0.5",
    ];
    check("sound.obj", TETRAHEDRON, 0, &lines);
    let spiked = format!("{TETRAHEDRON}v 1 1 -1\nv 1 1 1\nv 1.5 1 1\nf 5 6 7\n");
    let lines = [
        "open edges      3,",
        "crossing pairs  1\n",
        "triangles 0 and 4;",
    ];
    check("spiked.obj", &spiked, 1, &lines);
}

#[test]
fn the_model_checker_tests_two_parts_for_a_clash() {
    let small = |x: f64, z: f64| {
        let corners = [
            [x, 0.5, z],
            [x + 1.0, 0.5, z],
            [x, 1.5, z],
            [x, 0.5, z + 1.0],
        ];
        let vertices = corners.map(|[x, y, z]| format!("v {x} {y} {z}\n")).concat();
        vertices + "f -4 -2 -3\nf -4 -3 -1\nf -3 -2 -1\nf -2 -4 -1\n"
    };
    let (below, within) = (small(0.5, -1.5), small(0.5, 0.25));
    let both = format!("{below}{within}");
    for (second, status, lines) in [
        (
            &*below,
            0,
            ["clearance       0.5\n", "at (0.5, 0.5, -0.5)", "neither"],
        ),
        (
            &small(0.5, -0.5),
            1,
            ["clearance       0\n", "pairs  3\n", "triangles 0 and 3;"],
        ),
        (
            &within,
            1,
            [
                "0.25\n",
                "from triangle 0 of",
                "  the second lies inside the first\n",
            ],
        ),
        (
            &both,
            1,
            [
                "0.25\n",
                "triangles       8,",
                "some of the second lies inside",
            ],
        ),
        ("v 0 0 0\n", 2, ["second.obj: "; 3]),
    ] {
        check_all(
            &[("first.obj", TETRAHEDRON), ("second.obj", second)],
            status,
            &lines,
        );
    }
    let files = [("inner.obj", &*within), ("outer.obj", TETRAHEDRON)];
    check_all(&files, 1, &["  the first lies inside the second\n"]);
}

#[test]
fn the_model_checker_reads_stl_and_ply_and_names_the_kinds_that_it_reads() {
    let corners = ["0 0 0", "4 0 0", "0 4 0", "0 0 4"];
    let faces = [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]];
    let facets = faces.map(|face| {
        let vertices = face.map(|k| format!("vertex {}\n", corners[k])).concat();
        format!("facet normal 0 0 0\nouter loop\n{vertices}endloop\nendfacet\n")
    });
    let stl = format!("solid\n{}endsolid\n", facets.concat());
    let ply = format!(
        "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\n\
         property float z\nelement face 4\nproperty list uchar int vertex_indices\n\
         end_header\n{}\n{}",
        corners.join("\n"),
        faces.map(|[a, b, c]| format!("3 {a} {b} {c}\n")).concat()
    );
    for (name, text) in [("sound.STL", stl), ("sound.ply", ply)] {
        check(name, &text, 0, &["triangles       4,", "at most 0.5"]);
    }
    let kinds = ["part.step: ", ".obj, .stl, .ply, .gltf or .glb"];
    check("part.step", "ISO-10303-21;", 2, &kinds);
}

#[test]
fn triangles_that_meet_only_along_one_with_no_area_do_not_cross() {
    // Vertices 5 and 6 lie on the edge from 1 to 2, between the base and the front.
    let rest = "v 0 0 0\nv 4 0 0\nv 0 4 0\nv 0 0 4\nv 1 0 0\nv 3 0 0\nf 2 3 4\nf 3 1 4\n";
    let base = "f 1 3 5\nf 5 3 2\n";
    let front = "f 1 6 4\nf 6 2 4\n";
    for (faces, remark) in [
        (format!("f 1 5 2\n{base}f 1 2 4\n"), "1 (triangle 2)"),
        (format!("f 1 5 2\nf 1 2 6\n{base}{front}"), "2 (the first"),
        (format!("f 1 5 6\nf 5 2 6\n{base}{front}"), "2 (the first"),
    ] {
        let lines = [SOUND[0], SOUND[1], &format!("with no area    {remark}")];
        check("capped.obj", &format!("{rest}{faces}"), 0, &lines);
    }

    // The front is folded flat onto the base, so they share more than the seam.
    let folded = format!("v 0 0 0\nv 4 0 0\nv 0 4 0\nv 1 1 0\nv 1 0 0\nf 1 5 2\n{base}f 1 2 4\n");
    let lines = [
        "crossing pairs  2\n",
        "triangles 1 and 3;",
        "triangles 2 and 3;",
    ];
    check("folded.obj", &folded, 1, &lines);
    // A sliver has an area, however little, and here it lies on the base.
    let sliver = format!("{rest}f 1 5 2\nf 1 3 2\nf 1 2 4\n").replace("v 1 0 0", "v 1 1e-14 0");
    check("sliver.obj", &sliver, 1, &["triangles 2 and 3;"]);
}
