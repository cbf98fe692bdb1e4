//! Figures in which each item lies over many others.

use std::f64::consts::TAU;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::{Drawing, Facets, Point, ripple, surface};

pub(super) const SQUARE: [[f64; 2]; 4] = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];

pub(super) fn random_points() -> impl FnMut() -> Point {
    let mut random = StdRng::seed_from_u64(1);
    move || [(); 3].map(|()| random.random_range(-1.0..1.0))
}

/// Markers on both sides of a surface.
pub fn scatter(count: usize) -> Drawing {
    let (mut drawing, mut point) = (surface(20, Facets::Triangles), random_points());
    for _ in 0..count {
        let [x, y, z] = point();
        drawing.add([[x, y, ripple(x, y) + 0.3 * z]]);
    }
    drawing
}

/// Tilted sheets over one square, which nearly all cross.
pub fn crossing_planes(count: usize) -> Drawing {
    let mut point = random_points();
    Drawing::of((0..count).map(|_| {
        let [a, b, c] = point();
        SQUARE.map(|[x, y]| [x, y, a * x + b * y + 0.2 * c])
    }))
}

/// A stack of level sheets, as through a volume.
pub fn slices(count: usize) -> Drawing {
    Drawing::of((0..count).map(|k| SQUARE.map(|[x, y]| [x, y, k as f64 / count as f64])))
}

/// Long segments, as in the drawing of a network.
pub fn random_lines(count: usize) -> Drawing {
    let mut point = random_points();
    Drawing::of((0..count).map(|_| [point(), point()]))
}

/// A path of `count` segments round the Lorenz attractor.
pub fn orbit(count: usize) -> Drawing {
    let step = |&[x, y, z]: &Point| {
        let velocity = [10.0 * (y - x), x * (28.0 - z) - y, x * y - 8.0 / 3.0 * z];
        Some([0, 1, 2].map(|axis| [x, y, z][axis] + 0.005 * velocity[axis]))
    };
    let mut drawing = Drawing::default();
    let path = drawing.add_vertices(std::iter::successors(Some([1.0; 3]), step).take(count + 1));
    drawing.add_path(&path);
    drawing
}

/// Filled spectra, one behind another. Each is a concave polygon of 502 corners.
pub fn waterfall(count: usize) -> Drawing {
    let mut point = random_points();
    Drawing::of((0..count).map(|row| {
        let y = 2.0 * row as f64 / count as f64 - 1.0;
        let curve = (0..500).map(|k| {
            let x = f64::from(k) / 249.5 - 1.0;
            [x, y, 0.3 + 0.2 * (TAU * (x + y)).sin() + 0.05 * point()[0]]
        });
        Vec::from_iter(curve.chain([[1.0, y, 0.0], [-1.0, y, 0.0]]))
    }))
}

/// A surface of measured data, whose noise is far taller than its cells are wide.
pub fn rough_surface(cells: usize) -> Drawing {
    let mut point = random_points();
    surface(cells, Facets::Quads).moved(|[x, y, z]| [x, y, z + 0.1 * point()[0]])
}

/// `count` sheets across each axis of a cube.
pub fn slices_three_ways(count: usize) -> Drawing {
    Drawing::of((0..3 * count).map(|k| {
        let place = (2 * (k / 3) + 1) as f64 / count as f64 - 1.0;
        SQUARE.map(|[u, v]| [0, 1, 2].map(|axis| [place, u, v][(axis + k) % 3]))
    }))
}
