//! Painting order, against an independent depth test.

mod contract;
mod cuts;
mod depth;
mod doubles;
mod fuzz;
mod grid;
mod hosts;
mod pieces;
mod plots;
mod polygons;
mod refusals;
mod rounded;
mod sight;
mod structures;
mod truth;
mod visible;

use kousa::paint::{Figure, Painting};
use kousa_kit::figures::{Camera, Drawing, Point};

/// Painting has one copy for AVX2 and AVX-512, so only the portable path is left to run.
#[test]
fn every_test_passes_on_every_path() {
    let reruns = kousa_kit::reruns(kousa::isa()).into_iter();
    for (_, mut rerun) in reruns.filter(|(path, _)| *path == "portable") {
        // A refusal takes seconds, and the steps that it counts are the same on every path.
        if kousa_kit::cases(1) == 1 {
            rerun.args(["--skip", "thousands_of_planes"]);
        }
        let run = rerun.output().unwrap();
        assert!(
            run.status.success(),
            "{}",
            String::from_utf8_lossy(&run.stdout)
        );
    }
}

type Matrix = [f64; 16];

const CAMERA: Camera = Camera {
    azimuth: 31.0,
    elevation: 24.0,
    distance: Some(2.5),
};

/// A tenth of their full size usually, and all of it when `KOUSA_EFFORT` is 10.
fn dense_share() -> f64 {
    kousa_kit::cases(100).min(1000) as f64 / 1000.0
}

/// No figure here is of a size that needs `hypot`, which is slow.
fn length([x, y, z]: Point) -> f64 {
    (x * x + y * y + z * z).sqrt()
}

fn figure(drawing: &Drawing) -> Figure<'_> {
    Figure::new(&drawing.positions, &drawing.indices, &drawing.sizes)
}

/// Paints a drawing, and checks its pieces and their order at about `samples` points.
fn checked(drawing: &Drawing, matrix: Option<&Matrix>, samples: usize, name: &str) -> Painting {
    let painting = Painting::new(&figure(drawing), matrix);
    let painting = painting.unwrap_or_else(|error| panic!("{name}: {error}"));
    let verdict = pieces::check(drawing, matrix, &painting)
        .and_then(|()| depth::check(drawing, matrix, &painting, samples));
    if let Err(fault) = verdict {
        let shown = (drawing.sizes.len() <= 12).then_some((drawing, matrix));
        panic!("{name}: {fault}\n{shown:?}");
    }
    painting
}

fn items(painting: &Painting) -> Vec<u32> {
    painting.pieces().map(|piece| piece.item).collect()
}

/// The items in the order of painting, for a small drawing in screen space.
fn order(drawing: &Drawing) -> Vec<u32> {
    items(&checked(drawing, None, 300, "a small drawing"))
}

/// A square of side 2 about a point of the screen, facing the eye.
fn square([x, y, depth]: Point) -> Vec<Point> {
    let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    corners.map(|[u, v]| [x + u, y + v, depth]).to_vec()
}

/// A polygon at depth 0.
fn level(ring: &[[i32; 2]]) -> Vec<Point> {
    ring.iter()
        .map(|&[x, y]| [f64::from(x), f64::from(y), 0.0])
        .collect()
}

/// How many pieces each item of a small drawing in screen space comes back in.
fn piece_counts(drawing: &Drawing) -> Vec<usize> {
    let mut counts = vec![0; drawing.sizes.len()];
    for item in order(drawing) {
        counts[item as usize] += 1;
    }
    counts
}
