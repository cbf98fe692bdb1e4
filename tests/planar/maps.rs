//! Real map shapes.

use kousa_kit::cases;
use kousa_kit::shapes::*;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::c::{self, Shape};
use crate::every_call;

#[test]
fn of_the_counties_9137_pairs_touch_and_3_overlap() {
    let Some(counties) = load("counties") else {
        return;
    };
    let candidates = candidates(&counties);
    let mut counts = [0; 3];
    for &(a, b) in &candidates {
        counts[every_call::overlap(&counties[a], &counties[b]) as usize] += 1;
    }
    assert_eq!(counts, [9969 - 9140, 9137, 3]);

    let shapes = Vec::from_iter(counties.iter().map(Shape::new));
    std::thread::scope(|threads| {
        threads.spawn(|| assert_eq!(c::pairs(&shapes, TOUCHING).len(), 9140));
        threads.spawn(|| assert_eq!(c::pairs(&shapes, OVERLAPPING).len(), 3));
    });
}

#[test]
fn small_countries_and_rivers_meet_as_the_oracle_says() {
    let (Some(countries), Some(rivers)) = (load("countries"), load("rivers")) else {
        return;
    };
    let mut shapes = [countries, rivers].concat();
    shapes.retain(|shape| shape.points().count() < 100);
    let candidates = candidates(&shapes);
    for &(a, b) in candidates.sample(&mut StdRng::seed_from_u64(1), cases(40)) {
        let verdict = every_call::overlap(&shapes[a], &shapes[b]);
        assert_eq!(
            verdict,
            oracle::overlap(&shapes[a], &shapes[b]).exact,
            "{a} and {b}"
        );
    }
}

#[test]
fn points_on_and_beside_a_long_coast_are_located() {
    let Some(shapes) = load("large_polygon") else {
        return;
    };
    let (coast, mut random) = (&shapes[0].parts[0], StdRng::seed_from_u64(1));
    let points = Vec::from_iter((0..cases(100)).map(|_| {
        let at = random.random_range(1..coast.len());
        let ([x, y], [next_x, next_y]) = (coast[at - 1], coast[at]);
        match random.random_range(0..4) {
            0 => [x, y],
            1 => [x.next_down(), y],
            2 => [x + random.random_range(-9.0..9.0), y],
            _ => [(x + next_x) / 2.0, (y + next_y) / 2.0],
        }
    }));
    let expected = oracle::locate(&shapes[0], &points, false);
    assert_eq!(every_call::locate(&shapes[0], &points), expected);
}
