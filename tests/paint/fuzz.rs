//! Seeded figures of every kind of item, against the depth test.

use std::f64::consts::TAU;

use kousa_kit::cases;
use kousa_kit::figures::{Camera, Drawing, Point};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::checked;

/// A point of a small lattice, where coplanar, collinear and equal are common, or any point.
pub fn point(random: &mut StdRng, on_lattice: bool) -> Point {
    [(); 3].map(|()| match on_lattice {
        true => f64::from(random.random_range(-2..=2)),
        false => random.random_range(-2.0..2.0),
    })
}

fn item(random: &mut StdRng, on_lattice: bool) -> Vec<Point> {
    let [origin, u, v] = [(); 3].map(|()| point(random, on_lattice));
    let in_plane = |[s, t]: [f64; 2]| [0, 1, 2].map(|k| origin[k] + s * u[k] + t * v[k]);
    match random.random_range(0..12) {
        0 => vec![origin],
        1..=3 => vec![origin, u],
        4..=6 => vec![origin, u, v],
        7 => [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]
            .map(in_plane)
            .to_vec(),
        8 => (0..random.random_range(4..7))
            .map(|_| point(random, on_lattice))
            .collect(),
        // Any ring in a plane: it may cross itself, repeat corners and have spikes.
        9 => (0..random.random_range(4..9))
            .map(|_| point(random, on_lattice))
            .map(|[s, t, _]| in_plane([s / 2.0, t / 2.0]))
            .collect(),
        10 => [
            [0, 0],
            [3, 0],
            [3, 3],
            [2, 3],
            [2, 1],
            [1, 1],
            [1, 2],
            [0, 2],
        ]
        .map(|p| in_plane(p.map(|x| f64::from(x) / 2.0 - 0.5)))
        .to_vec(),
        _ => {
            let count = random.random_range(5..12);
            let corner = |k: u32| {
                let (radius, angle) = (
                    random.random_range(0.2..1.0),
                    TAU * f64::from(k) / f64::from(count),
                );
                in_plane([radius * angle.cos(), radius * angle.sin()])
            };
            (0..count).map(corner).collect()
        }
    }
}

pub fn camera(random: &mut StdRng) -> Camera {
    let is_round = random.random();
    let mut angle = |most: i32| match is_round {
        true => f64::from(45 * random.random_range(-most / 45..=most / 45)),
        false => random.random_range(-1.0..1.0) * f64::from(most),
    };
    Camera {
        azimuth: angle(180),
        elevation: angle(90),
        distance: *[None, None, Some(3.0), Some(0.5)].choose(random).unwrap(),
    }
}

fn fuzz(name: &str, count: usize, make: impl Fn(&mut StdRng) -> Drawing) {
    fuzz_seeds(name, 0..cases(count) as u64, make);
}

fn fuzz_seeds(
    name: &str,
    seeds: impl IntoIterator<Item = u64>,
    make: impl Fn(&mut StdRng) -> Drawing,
) {
    for seed in seeds {
        let mut random = StdRng::seed_from_u64(seed);
        let drawing = make(&mut random);
        let matrix = (seed % 3 != 0).then(|| camera(&mut random).matrix(&drawing));
        let name = format!("{name}, seed {seed}");
        let count = checked(&drawing, matrix.as_ref(), 300, &name)
            .pieces()
            .len();
        // Cuts that only close in on a point would make far more.
        assert!(count <= 25 * drawing.sizes.len(), "{name}: {count} pieces");
    }
}

pub fn soup(random: &mut StdRng, on_lattice: bool) -> Drawing {
    let mut items: Vec<Vec<Point>> = Vec::new();
    for _ in 0..random.random_range(2..10) {
        let twin = items
            .choose(random)
            .filter(|_| random.random_ratio(1, 8))
            .cloned();
        items.push(twin.unwrap_or_else(|| item(random, on_lattice)));
    }
    Drawing::of(items)
}

#[test]
fn items_anywhere() {
    fuzz("anywhere", 200, |random| soup(random, false));
}

/// Samples on a fan's diagonals, and cuts through spikes that close a hole or leave the fill.
#[test]
fn rare_rings_with_spikes() {
    let seeds = [6260, 7425, 10494, 29155, 65311, 86125, 96094, 174_317];
    fuzz_seeds("lattice", seeds, |random| soup(random, true));
}

#[test]
fn polygons_without_area_among_other_items() {
    fuzz("no area", 200, |random| {
        let mut drawing = soup(random, true);
        let [origin, run] = [(); 2].map(|()| point(random, true));
        let stops = (0..random.random_range(3..7)).map(|_| random.random_range(-2..=2));
        drawing.add(stops.map(|t| [0, 1, 2].map(|k| origin[k] + 0.5 * f64::from(t) * run[k])));
        drawing
    });
}

#[test]
fn items_on_a_lattice() {
    fuzz("lattice", 400, |random| soup(random, true));
}

#[test]
fn items_on_a_lattice_far_from_the_origin() {
    for seed in 0..cases(100) as u64 {
        let mut random = StdRng::seed_from_u64(seed);
        let drawing = soup(&mut random, true).moved(|[x, y, z]| [x + 1e6, y - 3e7, z + 1e5]);
        checked(&drawing, None, 300, &format!("far, seed {seed}"));
    }
}

/// Thin items seldom cross, but hide each other in many cycles.
#[test]
fn heaps_of_sticks() {
    fuzz("sticks", 30, |random| {
        let stick = |_| {
            let [a, b, c] = [(); 3].map(|()| point(random, false));
            let mut corners = vec![a, b, [0, 1, 2].map(|k| a[k] + 0.03 * c[k])];
            corners.truncate(random.random_range(2..=3));
            corners
        };
        Drawing::of((0..40).map(stick))
    });
}

/// Rounding makes depths that are equal for one pair, and not for the next.
#[test]
fn sheets_within_the_tolerance_of_each_other() {
    fuzz("sheets", 60, |random| {
        let thickness = *[1e-8, 3e-9, 1e-9].choose(random).unwrap();
        let mut sheet = |size| Vec::from_iter((0..size).map(|_| point(random, false)));
        let sheets = Drawing::of([3, 3, 2, 3, 3, 2, 3, 3].map(&mut sheet));
        sheets.moved(|[x, y, z]| [x, y, 0.3 * x + thickness * z])
    });
}
