//! Shapes on which boxes prune badly. Each ring of a pair has about `points` points.
//!
//! The two rings are `gap` apart all along: disjoint for 1, touching for 0, and overlapping for -0.5.

use std::f64::consts::TAU;

use rand::RngExt;
use rand::rngs::StdRng;

use super::{Geometry, Kind, Point};

/// Two strips that wind around each other, with `per_turn` corners to a turn.
pub fn spirals(points: usize, per_turn: usize, gap: f64) -> [Vec<Point>; 2] {
    let side = |offset: f64| {
        (0..points / 2).map(move |step| {
            let radius = 8.0 + offset + 8.0 * step as f64 / per_turn as f64;
            let (sin, cos) = (TAU * (step % per_turn) as f64 / per_turn as f64).sin_cos();
            [radius * cos, radius * sin]
        })
    };
    [0.0, 2.0 + gap].map(|inner| side(inner).chain(side(inner + 2.0).rev()).collect())
}

/// Two combs whose long teeth interleave, at 45 degrees.
pub fn combs(points: usize, gap: f64) -> [Vec<Point>; 2] {
    let teeth = (points / 4).max(1);
    let length = 8.0 * teeth as f64;
    let comb = |offset: f64, spine: f64, root: f64, tip: f64| {
        let tooth = |tooth: usize| {
            let x = 8.0 * tooth as f64 + offset;
            [[x, root], [x, tip], [x + 2.0, tip], [x + 2.0, root]]
        };
        let back = [[length + offset, spine], [offset, spine]];
        let upright = (0..teeth).flat_map(tooth).chain(back);
        upright.map(|[x, y]| [x + y, y]).collect()
    };
    [
        comb(0.0, -2.0, -1.0, length - 1.0),
        comb(2.0 + gap, length + 1.0, length, 0.0),
    ]
}

/// Two pairs of which the first covers the second: a comb in the gaps of another, which is a hole
/// in a wide square; and a comb's outline over the same in half edges, as lines.
pub fn covers(points: usize) -> [[Geometry; 2]; 2] {
    let [hole, comb] = combs(points, 0.0);
    let far = 8.0 * points as f64 + 32.0;
    let square = vec![[-far, -far], [far, -far], [far, far], [-far, far]];
    let shape = |kind, parts| Geometry { kind, parts };
    let outline = shape(Kind::Lines, vec![comb.clone()]);
    let halve = |ends: &[Point]| [ends[0], [0, 1].map(|i| (ends[0][i] + ends[1][i]) / 2.0)];
    let halves = shape(Kind::Lines, vec![comb.windows(2).flat_map(halve).collect()]);
    [
        [shape(Kind::Area, vec![square, hole]), Geometry::ring(comb)],
        [outline, halves],
    ]
}

/// An area of long strips at 45 degrees that share their edges, and a band across most of them,
/// which it covers.
pub fn strips(count: usize) -> [Geometry; 2] {
    let n = count as f64;
    let slanted = |[left, right]: Point, [low, high]: Point| {
        Vec::from([[left, low], [right, low], [right, high], [left, high]].map(|[x, y]| [x + y, y]))
    };
    let strip = |x: usize| slanted([x as f64, x as f64 + 1.0], [0.0, n]);
    let (kind, parts) = (Kind::Area, (0..count).map(strip).collect());
    let band = slanted([0.5, n - 0.5], [n / 4.0, n / 2.0]);
    [Geometry { kind, parts }, Geometry::ring(band)]
}

/// An area of so many parts, most of whose boxes overlap: hexagons one inside another if `nested`,
/// and otherwise long strips at 45 degrees. Neighbours may share their edges.
pub fn stacked(random: &mut StdRng, parts: usize, nested: bool) -> Geometry {
    let (length, mut reach) = (2.0 * parts as f64, 0.0);
    let part = |_| {
        let [near, r] = [(); 2].map(|_| {
            reach += f64::from(random.random_range(0..3));
            reach
        });
        let end = length + f64::from(random.random_range(0..50));
        match nested {
            true => vec![[r, 0.0], [r, r], [0.0, r], [-r, 0.0], [-r, -r], [0.0, -r]],
            false => vec![[near, 0.0], [r, 0.0], [r + end, end], [near + end, end]],
        }
    };
    let (kind, parts) = (Kind::Area, (0..parts).map(part).collect());
    Geometry { kind, parts }
}
