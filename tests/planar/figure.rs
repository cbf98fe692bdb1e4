//! The figure in `docs/planar.md`. `KOUSA_UPDATE_FIGURES=1` draws it again.

use std::{env, fs};

use kousa_kit::hosts::root;
use kousa_kit::shapes::*;
use svg::Document;
use svg::node::element::path::Data;
use svg::node::element::{Circle, Group, Path, Rectangle, Text};

use crate::every_call;

/// A heading, a shape, and three others: disjoint from it, touching it, and overlapping it.
const COLUMNS: [(&str, &str, [&str; 3]); 6] = [
    (
        "Areas",
        "POLYGON((0 0,6 0,2 4,6 8,0 8))",
        [
            "POLYGON((4 4,8 1,8 7))",
            "POLYGON((2 4,5 1,8 3,8 6))",
            "POLYGON((1 4,8 1,8 7))",
        ],
    ),
    (
        "A hole",
        "POLYGON((0 0,8 0,8 8,0 8),(2 2,6 2,6 6,2 6))",
        [
            "POLYGON((3 3,5 3,4 5))",
            "POLYGON((2 2,6 2,6 6,2 6))",
            "POLYGON((3 3,7 4,4 5))",
        ],
    ),
    (
        "A line and an area",
        "POLYGON((0 0,5 0,5 8,0 8))",
        [
            "LINESTRING(8 0,6 2,6 6,8 8)",
            "LINESTRING(8 0,5 2,5 6,8 8)",
            "LINESTRING(8 0,3 2,3 6,8 8)",
        ],
    ),
    (
        "Lines",
        "LINESTRING(1 0,3 4,1 8)",
        [
            "LINESTRING(8 1,5 4,8 7)",
            "LINESTRING(8 1,3 4)",
            "LINESTRING(8 1,3 4,8 7)",
        ],
    ),
    (
        "Points",
        "POLYGON((0 0,8 0,0 8))",
        [
            "MULTIPOINT(5 5,7 7)",
            "MULTIPOINT(4 4,7 7)",
            "MULTIPOINT(2 2,7 7)",
        ],
    ),
    (
        "A face seen edge-on",
        "POLYGON((0 2,5 2,5 6,0 6))",
        [
            "POLYGON((7 0,7 8,7 3))",
            "POLYGON((5 0,5 8,5 3))",
            "POLYGON((3 0,3 8,3 3))",
        ],
    ),
];

/// In pixels: a unit of the shapes, a panel, and the room for the rows' and the columns' headings.
const UNIT: f64 = 12.0;
const PANEL: [usize; 2] = [132, 120];
const MARGIN: [usize; 2] = [120, 44];

/// Dots mark points, and the ends of lines.
fn drawn(shape: &Geometry, colour: &str) -> Group {
    let shape = shape.map(|[x, y]| [UNIT * x, UNIT * (8.0 - y)]);
    let (mut group, mut data) = (Group::new().set("stroke", colour), Data::new());
    for part in &shape.parts {
        let ([x, y], last) = (part[0], part[part.len() - 1]);
        let line = |data: Data, &[x, y]: &Point| data.line_to((x, y));
        data = part[1..].iter().fold(data.move_to((x, y)), line);
        if shape.kind == Kind::Area {
            data = data.close();
            continue;
        }
        for [x, y] in [[x, y], last] {
            let dot = Circle::new().set("cx", x).set("cy", y).set("r", 3);
            group = group.add(dot.set("fill", colour));
        }
    }
    let is_filled = shape.kind == Kind::Area;
    let path = Path::new().set("d", data).set("fill-opacity", 0.3);
    group.add(path.set("fill", if is_filled { colour } else { "none" }))
}

#[test]
fn the_figure_shows_the_answers_that_the_library_gives() {
    let (width, height) = (MARGIN[0] + 6 * PANEL[0] - 12, MARGIN[1] + 3 * PANEL[1]);
    let paper = Rectangle::new().set("width", width).set("height", height);
    let mut figure = Document::new()
        .set("viewBox", (0, 0, width, height))
        .set("font-family", "sans-serif")
        .set("font-size", 13)
        .set("text-anchor", "middle")
        .set("fill-rule", "evenodd")
        .set("stroke-width", 2)
        .set("stroke-linejoin", "round")
        .add(paper.set("fill", "white"));
    let text = |words: &str, x: usize, y: usize| Text::new(words).set("x", x).set("y", y);
    let top = |row: usize| MARGIN[1] + row * PANEL[1];
    for (row, answer) in ["Disjoint", "Touching", "Overlapping"].iter().enumerate() {
        figure = figure.add(text(answer, 58, top(row) + 52).set("font-weight", "bold"));
    }
    for (column, (heading, first, others)) in COLUMNS.into_iter().enumerate() {
        let left = MARGIN[0] + column * PANEL[0];
        figure = figure.add(text(heading, left + 48, 24));
        for (row, other) in others.into_iter().enumerate() {
            let [a, b] = [first, other].map(Geometry::parse);
            assert_eq!(every_call::overlap(&a, &b), row as u32, "{other}");
            let panel = Group::new().set("transform", format!("translate({left} {})", top(row)));
            figure = figure.add(panel.add(drawn(&a, "#0072b2")).add(drawn(&b, "#d55e00")));
        }
    }
    let (path, figure) = (root().join("docs/images/overlap.svg"), figure.to_string());
    if env::var_os("KOUSA_UPDATE_FIGURES").is_some() {
        fs::write(&path, &figure).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap().lines().eq(figure.lines()));
}
