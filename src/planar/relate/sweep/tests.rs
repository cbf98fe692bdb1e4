//! The sweep alone, on shapes too small to reach it through the public calls.

use kousa_kit::shapes::{Geometry, oracle, random};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::*;
use crate::planar::index::Indexed;

fn indexed(shape: &Geometry) -> Indexed {
    let kind = [ShapeKind::Area, ShapeKind::Lines, ShapeKind::Points][shape.kind as usize];
    Indexed::new(kind, &shape.parts).unwrap()
}

fn fuzz(count: usize, generate: impl Fn(&mut StdRng) -> [Geometry; 2]) {
    for seed in 0..kousa_kit::cases(count) {
        let [a, b] = generate(&mut StdRng::seed_from_u64(seed as u64));
        let (truth, p, q) = (oracle::overlap(&a, &b), indexed(&a), indexed(&b));
        let run = |p, enough| relate([p, Outline::of(&q)], enough, Budget::UNLIMITED);
        let sweep = |enough| run(Outline::of(&p), enough).unwrap().unwrap();
        let answer = kousa_kit::flush::to_zero(|| sweep(Overlap::Overlapping));
        let is_right = truth.accepts(answer as u32);
        assert!(is_right, "{answer:?}, not {truth:?}\n{a:?}\n{b:?}");
        let meet = sweep(Overlap::Touching) != Overlap::Disjoint;
        assert_eq!(meet, truth.exact != 0);
        if b.points().next().is_some() {
            let escape = run(Outline::of(&p).exterior(), Overlap::Overlapping).unwrap();
            let answer = escape != Some(Overlap::Overlapping);
            assert_eq!(answer, oracle::covers(&a, &b), "\n{a:?}\n{b:?}");
        }
    }
}

/// Two shapes that cross themselves a lot, and each other little.
fn tangles(random: &mut StdRng) -> [Geometry; 2] {
    let [mut a, mut b] = random::scribbles(random);
    for (shape, side) in [(&mut a, 1), (&mut b, -1)] {
        let mut point = |_| [random.random_range(0..9), side * random.random_range(2..9)];
        let part = (0..9).map(|at| point(at).map(f64::from)).collect();
        shape.parts.push(part);
    }
    let lift = f64::from(random.random_range(0..5));
    let above = a.map(|[x, y]| [x, y.max(2.0)]);
    [above, b.map(|[x, y]| [x, y.min(-2.0) + 2.0 + lift])]
}

#[test]
fn agrees_with_the_oracle_on_lattices() {
    fuzz(20_000, |random| {
        let size = random.random_range(1..5);
        let shapes = match random.random_range(0..10) {
            0 => random::mosaics(random, size),
            4 | 5 => random::nested(random, size),
            1 => tangles(random),
            6 | 7 => random::walls(random, size.min(2)),
            8 | 9 => random::stars(random),
            _ => random::scribbles(random),
        };
        random::sheared(random, &shapes)
    });
}

#[test]
fn agrees_with_the_oracle_near_rounding_and_at_all_magnitudes() {
    fuzz(600, |random| {
        let shapes = match random.random_range(0..3) {
            0 => random::mosaics(random, 2),
            1 => tangles(random),
            _ => random::scribbles(random),
        };
        match random.random() {
            true => random::rounded(random, &shapes),
            false => random::stretched(random, &shapes),
        }
    });
}
