//! Plots of the kinds that people draw.

use std::f64::consts::TAU;

use super::{Drawing, Point};

/// What a grid of vertices is filled with.
#[derive(Clone, Copy, PartialEq)]
pub enum Facets {
    /// Two to a cell.
    Triangles,
    /// One to a cell, which is seldom planar.
    Quads,
}

impl Drawing {
    /// Adds the surface `at(u, v)` for `u` and `v` from 0 to 1, and returns its rows of vertices.
    pub fn add_sheet(
        &mut self,
        cells: [usize; 2],
        facets: Facets,
        at: impl Fn(f64, f64) -> Point,
    ) -> Vec<Vec<u32>> {
        let [us, vs] = cells.map(|count| (0..=count).map(move |k| k as f64 / count as f64));
        let rows: Vec<_> = us
            .map(|u| self.add_vertices(vs.clone().map(|v| at(u, v))))
            .collect();
        for pair in rows.windows(2) {
            for k in 0..cells[1] {
                let [a, b, c, d] = [pair[0][k], pair[1][k], pair[1][k + 1], pair[0][k + 1]];
                if facets == Facets::Quads {
                    self.join(&[a, b, c, d]);
                } else {
                    self.join(&[a, b, c]);
                    self.join(&[a, c, d]);
                }
            }
        }
        rows
    }

    /// Adds the graph of `height` over the square from -1 to 1.
    pub fn add_graph(
        &mut self,
        cells: usize,
        facets: Facets,
        height: fn(f64, f64) -> f64,
    ) -> Vec<Vec<u32>> {
        self.add_sheet([cells; 2], facets, |u, v| {
            let (x, y) = (2.0 * u - 1.0, 2.0 * v - 1.0);
            [x, y, height(x, y)]
        })
    }

    /// Adds a segment between each vertex and the next.
    pub fn add_path(&mut self, vertices: &[u32]) {
        vertices.windows(2).for_each(|ends| self.join(ends));
    }

    /// Adds the six faces of the box that `at` maps the cube from -1 to 1 to.
    pub fn add_box(&mut self, at: impl Fn(Point) -> Point) {
        let corner = |k: usize| at([1, 2, 4].map(|bit| if k & bit == 0 { -1.0 } else { 1.0 }));
        let vertices = self.add_vertices((0..8).map(corner));
        for [a, b, c] in [[1, 2, 4], [2, 4, 1], [4, 1, 2]] {
            self.join(&[0, b, a + b, a].map(|k| vertices[k]));
            self.join(&[0, a, a + b, b].map(|k| vertices[k + c]));
        }
    }
}

/// A wave that spreads from near the middle, and hides parts of itself.
pub fn ripple(x: f64, y: f64) -> f64 {
    let radius = (x + 0.11).hypot(y - 0.06);
    0.6 * (8.0 * radius).cos() / (1.0 + 4.0 * radius * radius)
}

/// The graph of [`ripple`].
pub fn surface(cells: usize, facets: Facets) -> Drawing {
    let mut drawing = Drawing::default();
    drawing.add_graph(cells, facets, ripple);
    drawing
}

/// The same, with a grid line along every `step`th row and column.
pub fn surface_with_grid(cells: usize, step: usize) -> Drawing {
    let mut drawing = Drawing::default();
    let rows = drawing.add_graph(cells, Facets::Triangles, ripple);
    for k in (0..=cells).step_by(step) {
        drawing.add_path(&rows[k]);
        drawing.add_path(&rows.iter().map(|row| row[k]).collect::<Vec<_>>());
    }
    drawing
}

/// A ripple and a saddle that pass through each other. Each has half of the items.
pub fn crossing_surfaces(cells: usize, facets: Facets) -> Drawing {
    let mut drawing = surface(cells, facets);
    drawing.add_graph(cells, facets, |x, y| 0.45 * (x * x - y * y) + 0.1 * x);
    drawing
}

/// Three squares that all cross.
pub fn planes() -> Drawing {
    let square = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    Drawing::of([
        square.map(|[u, v]| [0.1, u, v]),
        square.map(|[u, v]| [v, -0.05, u]),
        square.map(|[u, v]| [u, v, 0.08]),
    ])
}

/// Three beams that don't touch. From above, each lies over the next.
pub fn beams() -> Drawing {
    let mut drawing = Drawing::default();
    for beam in 0..3 {
        let (sin, cos) = (TAU * f64::from(beam) / 3.0).sin_cos();
        drawing.add_box(|[across, along, up]| {
            let out = 0.33 + 0.08 * across;
            [
                out * cos - along * sin,
                out * sin + along * cos,
                0.15 * along + 0.03 * up,
            ]
        });
    }
    drawing
}

/// A floor, and `count` by `count` bars that stand on it. Bars of width 1 touch.
pub fn bars(count: u32, width: f64) -> Drawing {
    let floor = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];
    let mut drawing = Drawing::of([floor.map(|[x, y]| [1.15 * x, 1.15 * y, 0.0])]);
    let side = f64::from(count);
    for bar in 0..count * count {
        let [u, v] = [bar / count, bar % count].map(|k| f64::from(2 * k + 1) / side - 1.0);
        let height = 0.08 + (-1.5 * (u + 0.3).powi(2) - 2.0 * (v - 0.2).powi(2)).exp();
        let height = height * (1.0 + 0.3 * (2.4 * f64::from(bar)).sin());
        drawing.add_box(|[x, y, z]| {
            [
                u + x * width / side,
                v + y * width / side,
                height * (z + 1.0) / 2.0,
            ]
        });
    }
    drawing
}

/// A helix just outside an open cylinder of tall faces.
pub fn helix() -> Drawing {
    let at = |radius: f64, turns: f64, z: f64| {
        [
            radius * (TAU * turns).cos(),
            radius * (TAU * turns).sin(),
            z,
        ]
    };
    let mut drawing = Drawing::default();
    drawing.add_sheet([40, 1], Facets::Quads, |u, v| at(0.5, u, 2.0 * v - 1.0));
    let steps = (0..=400).map(|k| f64::from(k) / 400.0);
    let path = drawing.add_vertices(steps.map(|t| at(0.58, 5.0 * t, 1.7 * t - 0.85)));
    drawing.add_path(&path);
    drawing
}

/// A tube round a trefoil knot.
pub fn knot(cells: [usize; 2]) -> Drawing {
    let mut drawing = Drawing::default();
    drawing.add_sheet(cells, Facets::Triangles, |u, v| {
        let radius = 2.0 + (3.0 * TAU * u).cos() + 0.45 * (TAU * v).cos();
        let (sin, cos) = (2.0 * TAU * u).sin_cos();
        [
            radius * cos,
            radius * sin,
            (3.0 * TAU * u).sin() + 0.45 * (TAU * v).sin(),
        ]
    });
    drawing
}

/// Clean plots at the sizes that people draw them, with their names.
pub fn plain_plots() -> [(&'static str, Drawing); 9] {
    [
        ("surface of triangles", surface(100, Facets::Triangles)),
        ("torus knot", knot([500, 20])),
        (
            "crossing surfaces",
            crossing_surfaces(60, Facets::Triangles),
        ),
        ("surface of quads", surface(100, Facets::Quads)),
        ("surface with grid lines", surface_with_grid(50, 1)),
        ("bar chart", bars(8, 0.8)),
        ("helix", helix()),
        ("beams", beams()),
        ("planes", planes()),
    ]
}
