//! Seeded work. The benchmark against the peers uses this file too.

#![allow(dead_code)]

use kousa_kit::shapes::{Geometry, Point, boxes_meet, random};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::c;

/// Corners, and whether the polygons are convex.
pub const SMALL_POLYGONS: [(usize, bool); 9] = [
    (3, true),
    (4, true),
    (4, false),
    (8, true),
    (8, false),
    (16, true),
    (16, false),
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

pub fn box_covers(outer: &[Point; 2], inner: &[Point; 2]) -> bool {
    boxes_meet(outer, &[inner[1], inner[0]])
}

/// Pairs in which the second ring, a third of the first's size, lies within its box.
pub fn nested_pairs(corners: usize, convex: bool) -> Vec<[Vec<Point>; 2]> {
    let random = &mut StdRng::seed_from_u64(corners as u64);
    let pairs = std::iter::repeat_with(|| {
        let centre = [(); 2].map(|_| random.random_range(-2.0..2.0));
        let [outer, inner] =
            [[0.0; 2], centre].map(|at| Geometry::ring(random::blob(random, corners, convex, at)));
        [outer, inner.map(|point| point.map(|x| x / 3.0))]
    });
    let nested = pairs.filter(|[outer, inner]| box_covers(&outer.bounds(), &inner.bounds()));
    let rings = nested.map(|pair| pair.map(|shape| shape.parts.concat()));
    rings.take(10_000).collect()
}

/// Points in no order, each within the box of a random part of a random shape, with that box's
/// smaller side.
fn places_among(shapes: &[Geometry], count: usize) -> impl Iterator<Item = (Point, f64)> {
    let mut random = StdRng::seed_from_u64(3);
    (0..count).map(move |_| {
        let part = shapes
            .choose(&mut random)
            .unwrap()
            .parts
            .choose(&mut random);
        let [low, high] = Geometry::ring(part.unwrap().clone()).bounds();
        let point = [0, 1].map(|axis| random.random_range(low[axis]..=high[axis]));
        (point, (high[0] - low[0]).min(high[1] - low[1]))
    })
}

/// Points in no order, as dense as the shapes are.
pub fn points_among(shapes: &[Geometry], count: usize) -> Vec<Point> {
    places_among(shapes, count).map(|place| place.0).collect()
}

/// Quads in no order, as dense as the shapes are, and about a fifth as wide.
pub fn quads_over(shapes: &[Geometry], count: usize) -> Vec<Vec<Point>> {
    let random = &mut StdRng::seed_from_u64(4);
    let quad = |(centre, side): (Point, f64)| {
        let corners = random::blob(random, 4, true, [0.0; 2]).into_iter();
        Vec::from_iter(corners.map(|at| [0, 1].map(|axis| centre[axis] + at[axis] * side / 8.0)))
    };
    places_among(shapes, count).map(quad).collect()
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
