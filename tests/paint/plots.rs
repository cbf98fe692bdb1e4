//! Whole plots, from many views, flat and in perspective.

use kousa::paint::Painting;
use kousa_kit::cases;
use kousa_kit::figures::{self, Camera, Drawing, Facets};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::{CAMERA, checked, dense_share};

/// A view that gives the knot a long cycle, views along the axes, and random ones.
fn views(random_count: usize) -> Vec<(f64, f64)> {
    let mut random = StdRng::seed_from_u64(6);
    let mut views = vec![
        (163.1, 47.7),
        (0.0, 0.0),
        (90.0, 90.0),
        (90.0, 0.0),
        (180.0, 30.0),
        (45.0, 0.0),
    ];
    let mut angle = |most: i32| f64::from(random.random_range(-10 * most..10 * most)) / 10.0;
    views.extend((0..random_count).map(|_| (angle(180), angle(90))));
    views
}

fn pieces_an_item(drawing: &Drawing, painting: &Painting) -> f64 {
    painting.pieces().len() as f64 / drawing.sizes.len() as f64
}

#[test]
fn plots_are_right_from_every_side() {
    let plots = [
        ("bars", figures::bars(5, 0.8), true),
        ("touching bars", figures::bars(5, 1.0), true),
        ("helix", figures::helix(), true),
        ("surface", figures::surface(16, Facets::Triangles), true),
        ("grid", figures::surface_with_grid(14, 1), true),
        ("quads", figures::surface(16, Facets::Quads), false),
        (
            "crossing triangles",
            figures::crossing_surfaces(10, Facets::Triangles),
            false,
        ),
        (
            "crossing quads",
            figures::crossing_surfaces(10, Facets::Quads),
            false,
        ),
        ("planes", figures::planes(), false),
        ("beams", figures::beams(), false),
        ("knot", figures::knot([50, 6]), false),
    ];
    for (name, drawing, has_no_cycles) in &plots {
        for (azimuth, elevation) in views(cases(3)) {
            for distance in [None, Some(2.5), Some(0.4)] {
                let camera = Camera {
                    azimuth,
                    elevation,
                    distance,
                };
                let name = format!("{name}, {camera:?}");
                let painting = checked(drawing, Some(&camera.matrix(drawing)), 400, &name);
                if *has_no_cycles && distance != Some(0.4) {
                    assert_eq!(pieces_an_item(drawing, &painting), 1.0, "{name}");
                }
            }
        }
    }
}

/// One view usually. Each whole step of `KOUSA_EFFORT` adds another, and prints the pieces.
#[test]
fn plain_plots_are_right_with_few_pieces() {
    for (azimuth, elevation) in views(cases(1)).into_iter().take(cases(1)) {
        for (name, drawing) in figures::plain_plots() {
            for distance in [None, Some(2.5)] {
                let camera = Camera {
                    azimuth,
                    elevation,
                    distance,
                };
                let (view, matrix) = (format!("{name}, {camera:?}"), camera.matrix(&drawing));
                let painting = checked(&drawing, Some(&matrix), cases(1500).min(30_000), &view);
                let ratio = pieces_an_item(&drawing, &painting);
                println!("{view}: {ratio:.4} pieces an item");
                if [
                    "bar chart",
                    "helix",
                    "surface of triangles",
                    "surface with grid lines",
                ]
                .contains(&name)
                {
                    assert_eq!(ratio, 1.0, "{view}");
                }
                assert!(
                    drawing.sizes.len() < 10_000 || ratio <= 1.15,
                    "{view}: {ratio}"
                );
            }
        }
    }
}

#[test]
fn dense_plots_are_right() {
    for (name, drawing) in figures::dense_plots(dense_share()) {
        checked(
            &drawing,
            Some(&CAMERA.matrix(&drawing)),
            cases(600).min(10_000),
            name,
        );
    }
}

/// Edges lie on faces that are in cycles, and meet each other at every vertex.
#[test]
fn meshes_with_their_edges_are_right() {
    let own = [
        figures::knot([60, 6]),
        figures::molecule(4),
        figures::boxes(40),
    ];
    let real = ["house", "engine"].into_iter().take(cases(100) / 100);
    for drawing in own.into_iter().chain(real.filter_map(Drawing::model)) {
        let drawing = drawing.with_edges();
        let name = format!("{} items with edges", drawing.sizes.len());
        checked(
            &drawing,
            Some(&CAMERA.matrix(&drawing)),
            cases(600).min(10_000),
            &name,
        );
    }
}

#[test]
fn real_meshes_are_right() {
    let names = ["house", "elephant", "fandisk", "cheese", "engine"];
    for name in names.into_iter().take(cases(5)) {
        let Some(drawing) = Drawing::model(name) else {
            continue;
        };
        for (azimuth, elevation) in views(0).into_iter().take(cases(1)) {
            let camera = Camera {
                azimuth,
                elevation,
                distance: (azimuth > 90.0).then_some(2.5),
            };
            let view = format!("{name}, {camera:?}");
            let painting = checked(
                &drawing,
                Some(&camera.matrix(&drawing)),
                cases(1500).min(30_000),
                &view,
            );
            println!(
                "{view}: {:.4} pieces an item",
                pieces_an_item(&drawing, &painting)
            );
        }
    }
}
