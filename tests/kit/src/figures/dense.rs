//! Ordinary plots whose items cross, or hide each other in cycles, by the thousand.

use std::collections::BTreeSet;
use std::f64::consts::{PI, TAU};
use std::ops::RangeInclusive;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::crowds::{SQUARE, random_points};
use super::{Drawing, Facets, Point, orbit};
use crate::vector::{along, cross, minus, unit};

impl Drawing {
    /// The same items, and then a segment for each edge of a polygon that has none yet.
    pub fn with_edges(mut self) -> Self {
        let edges_of = |sizes: RangeInclusive<usize>| -> BTreeSet<[u32; 2]> {
            let items = self.items().filter(|item| sizes.contains(&item.len()));
            let edges = items.flat_map(|item| item.iter().zip(item.iter().cycle().skip(1)));
            edges.map(|(&a, &b)| [a.min(b), a.max(b)]).collect()
        };
        let edges = &edges_of(3..=usize::MAX) - &edges_of(2..=2);
        edges.iter().for_each(|ends| self.join(ends));
        self
    }
}

/// Markers in a cube, and four times as many segments between random pairs of them.
pub fn network(nodes: usize) -> Drawing {
    let (mut drawing, mut point) = (Drawing::default(), random_points());
    let mut random = StdRng::seed_from_u64(2);
    (0..nodes).for_each(|_| drawing.add([point()]));
    for _ in 0..4 * nodes {
        let from = random.random_range(0..nodes);
        let to = (from + random.random_range(1..nodes)) % nodes;
        drawing.join(&[from as u32, to as u32]);
    }
    drawing
}

/// Spheres of 288 quads along a random walk, whose steps are as long as their radius.
pub fn molecule(atoms: usize) -> Drawing {
    const RADIUS: f64 = 0.15;
    let (mut drawing, mut point, mut centre) = (Drawing::default(), random_points(), [0.0; 3]);
    for _ in 0..atoms {
        drawing.add_sheet([24, 12], Facets::Quads, |u, v| {
            let ((sin, cos), (level, rise)) = ((TAU * u).sin_cos(), (PI * v).sin_cos());
            along(centre, [level * cos, level * sin, rise], RADIUS)
        });
        centre = along(centre, unit(point()), RADIUS);
    }
    drawing
}

/// Boxes along the axes, each of which passes through about twenty others if there are 1,000.
pub fn boxes(count: usize) -> Drawing {
    let (mut drawing, mut point) = (Drawing::default(), random_points());
    for _ in 0..count {
        let (centre, half) = (point(), point().map(|x| 0.15 + 0.1 * x));
        drawing.add_box(|corner| [0, 1, 2].map(|axis| centre[axis] + half[axis] * corner[axis]));
    }
    drawing
}

/// A tube of eight sides round the Lorenz attractor, which passes through itself.
pub fn tube(sections: usize) -> Drawing {
    const RADIUS: f64 = 0.4;
    let path = orbit(sections + 1).positions;
    let mut across = [0.0, 0.0, 1.0];
    let axes = path.windows(2).map(|ends| {
        let ahead = minus(ends[1], ends[0]);
        let up = unit(cross(ahead, across));
        across = unit(cross(up, ahead));
        [across, up]
    });
    let axes: Vec<[Point; 2]> = axes.collect();
    let mut drawing = Drawing::default();
    drawing.add_sheet([sections, 8], Facets::Quads, |u, v| {
        let k = (u * sections as f64).round() as usize;
        let ([across, up], (sin, cos)) = (axes[k], (TAU * v).sin_cos());
        along(along(path[k], across, RADIUS * cos), up, RADIUS * sin)
    });
    drawing
}

/// A surface of noisy quads, and one flat quad through it.
pub fn flooded_surface(cells: usize) -> Drawing {
    let (mut drawing, mut point) = (Drawing::default(), random_points());
    drawing.add_graph(cells, Facets::Quads, |x, y| {
        0.3 * (4.0 * x).sin() * (3.0 * y).cos()
    });
    let mut drawing = drawing.moved(|[x, y, z]| [x, y, z + 0.05 * point()[0]]);
    drawing.add(SQUARE.map(|[x, y]| [x, y, 0.0]));
    drawing
}

/// The plots above with their names, at a share of their full number of items.
pub fn dense_plots(share: f64) -> [(&'static str, Drawing); 5] {
    let scaled = |full: f64, share: f64| ((full * share) as usize).max(2);
    [
        ("network", network(scaled(1250.0, share))),
        ("molecule", molecule(scaled(200.0, share))),
        ("boxes", boxes(scaled(1000.0, share))),
        ("tube", tube(scaled(10_000.0, share))),
        (
            "flooded surface",
            flooded_surface(scaled(450.0, share.sqrt())),
        ),
    ]
}

/// Concentric 32-gons on one sloping plane, from the largest, with their corners rounded to floats.
pub fn target(rings: usize) -> Drawing {
    let ring = |k: usize| {
        let radius = 1.0 - k as f64 / rings as f64;
        let corners = (0..32).map(|corner| (TAU * f64::from(corner) / 32.0).sin_cos());
        Vec::from_iter(corners.map(|(sin, cos)| [radius * cos, radius * sin, 0.0]))
    };
    Drawing::of((0..rings).map(ring))
        .moved(|[x, y, _]| [x, y, 0.3 * x + 0.5 * y + 1.0].map(|x| f64::from(x as f32)))
}
