//! Seeded work. The benchmark against the peers uses this file too.

use kousa_kit::shapes::{Geometry, Point, boxes_meet, random};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::c;

/// Corners, and whether the polygons are convex.
pub const SMALL_POLYGONS: [(usize, bool); 7] = [
    (3, true),
    (4, true),
    (4, false),
    (8, true),
    (8, false),
    (32, true),
    (32, false),
];

pub fn name(corners: usize, convex: bool) -> String {
    format!(
        "{corners} corners, {}",
        if convex { "convex" } else { "concave" }
    )
}

/// Pairs whose boxes meet, of which a random half intersect: too many for a branch predictor to
/// learn.
pub fn small_pairs(corners: usize, convex: bool) -> Vec<[Vec<Point>; 2]> {
    let random = &mut StdRng::seed_from_u64(corners as u64);
    let mut pair = |_| {
        let wanted: bool = random.random();
        loop {
            let centre = [(); 2].map(|_| random.random_range(-2.0..2.0));
            let pair = [[0.0; 2], centre].map(|at| random::blob(random, corners, convex, at));
            let [a, b] = pair.clone().map(|ring| Geometry::ring(ring).bounds());
            if boxes_meet(&a, &b) && c::polygons_intersect(&pair[0], &pair[1]) == wanted {
                return pair;
            }
        }
    };
    (0..20_000).map(&mut pair).collect()
}

/// Concave octagons, scattered so that each meets about two others.
pub fn octagons(count: usize) -> Vec<Vec<Point>> {
    let random = &mut StdRng::seed_from_u64(8);
    let side = 1.5 * (count as f64).sqrt();
    let octagon = |_| {
        let centre = [(); 2].map(|_| random.random_range(0.0..side));
        random::blob(random, 8, false, centre)
    };
    (0..count).map(octagon).collect()
}

/// Points spread evenly over a shape's box.
pub fn points_over(shape: &Geometry, count: usize) -> Vec<Point> {
    let ([low, high], mut random) = (shape.bounds(), StdRng::seed_from_u64(2));
    let point = |_| [0, 1].map(|axis| random.random_range(low[axis]..high[axis]));
    (0..count).map(point).collect()
}
