//! The textbook methods, in scalar code with early exits. None is exact.

use std::f64::consts::PI;

use kousa_kit::shapes::Point;

fn edges(ring: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    let mut last = ring[ring.len() - 1];
    ring.iter()
        .map(move |&point| (std::mem::replace(&mut last, point), point))
}

fn turn(a: Point, b: Point, c: Point) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

fn bounds(ring: &[Point]) -> [Point; 2] {
    let (mut low, mut high) = (ring[0], ring[0]);
    for point in ring {
        low = [0, 1].map(|axis| {
            if point[axis] < low[axis] {
                point[axis]
            } else {
                low[axis]
            }
        });
        high = [0, 1].map(|axis| {
            if point[axis] > high[axis] {
                point[axis]
            } else {
                high[axis]
            }
        });
    }
    [low, high]
}

pub fn crossing_count(ring: &[Point], point: Point) -> bool {
    let crosses = |&(a, b): &(Point, Point)| {
        (a[1] > point[1]) != (b[1] > point[1]) && (turn(a, b, point) > 0.0) == (b[1] > a[1])
    };
    edges(ring).filter(crosses).count() % 2 == 1
}

pub fn angle_sum(ring: &[Point], [x, y]: Point) -> bool {
    let angle = |(a, b): (Point, Point)| {
        let (u, v) = ([a[0] - x, a[1] - y], [b[0] - x, b[1] - y]);
        let lengths = ((u[0] * u[0] + u[1] * u[1]) * (v[0] * v[0] + v[1] * v[1])).sqrt();
        let cosine = (u[0] * v[0] + u[1] * v[1]) / lengths;
        cosine
            .clamp(-1.0, 1.0)
            .acos()
            .copysign(u[0] * v[1] - u[1] * v[0])
    };
    edges(ring).map(angle).sum::<f64>().abs() > PI
}

/// Boxes, then a vertex inside, then edges that cross. One vertex of each ring is enough, and
/// faster than trying them all.
#[inline(never)]
pub fn recipe(a: &[Point], b: &[Point]) -> bool {
    let cross = |(p, q), (r, s)| {
        (turn(p, q, r) > 0.0) != (turn(p, q, s) > 0.0)
            && (turn(r, s, p) > 0.0) != (turn(r, s, q) > 0.0)
    };
    kousa_kit::shapes::boxes_meet(&bounds(a), &bounds(b))
        && (crossing_count(a, b[0])
            || crossing_count(b, a[0])
            || edges(a).any(|ours| edges(b).any(|theirs| cross(ours, theirs))))
}
