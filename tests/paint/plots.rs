//! Whole plots, from many views, flat and in perspective.

use kousa::paint::Painting;
use kousa_kit::cases;
use kousa_kit::figures::{self, Camera, Drawing, Facets};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::checked;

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
fn the_scripted_scenes_are_right_with_few_pieces() {
    for (azimuth, elevation) in views(cases(1)).into_iter().take(cases(1)) {
        for (name, drawing) in figures::scripted(azimuth, elevation, None) {
            for matrix in [None, Some(Camera::deepened(&drawing, 2.5))] {
                let kind = if matrix.is_some() {
                    "perspective"
                } else {
                    "flat"
                };
                let view = format!("{name}, {kind}, from {azimuth} and {elevation}");
                let painting = checked(&drawing, matrix.as_ref(), cases(1500).min(30_000), &view);
                let ratio = pieces_an_item(&drawing, &painting);
                println!("{view}: {ratio:.4} pieces an item");
                if ["bars", "helix", "surface_tris", "surface_grid"].contains(&name.as_str()) {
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
fn real_meshes_are_right() {
    let names = ["house", "elephant", "fandisk", "cheese", "engine"];
    for name in names.into_iter().take(cases(2)) {
        let Some(path) = kousa_kit::data(&format!("meshes/{name}.obj")) else {
            continue;
        };
        // Whole faces in a text file are only nearly planar, which the depth test doesn't model.
        let mesh = kousa_support::load_obj(&path).unwrap();
        let corners =
            |triangle: &[u32; 3]| triangle.map(|k| mesh.positions[k as usize].map(f64::from));
        let drawing = Drawing::of(mesh.triangles.iter().map(corners));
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
