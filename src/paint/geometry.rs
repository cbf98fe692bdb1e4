//! Points, boxes and turns on the screen. Nothing here is fused, so every CPU rounds alike.

use std::ops::Deref;

pub(super) use crate::extent::Extent;
pub(super) use crate::real::{max, min};
pub(super) use crate::vector::{Vector, cross, dot, main_axis, max_norm, minus, plus, scaled};

/// 256 roundings: far above the error of any test or cut, and far below what can be seen.
pub(super) const ROUNDING: f64 = 256.0 * f64::EPSILON;

/// The point that lies the share `t` of the way from `a` to `b`.
pub(super) fn between(a: Vector, b: Vector, t: f64) -> Vector {
    each!(|axis| a[axis] + t * (b[axis] - a[axis]))
}

/// The sum of the components' magnitudes: a cheap length, at most 1.74 times the true one.
pub(super) fn length(a: Vector) -> f64 {
    a[0].abs() + a[1].abs() + a[2].abs()
}

/// The same, between two points on the screen.
pub(super) fn screen_distance(a: Vector, b: Vector) -> f64 {
    (b[0] - a[0]).abs() + (b[1] - a[1]).abs()
}

/// Twice the area of a triangle on the screen, positive if it turns left.
pub(super) fn turn(a: Vector, b: Vector, c: Vector) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

/// 1 for a left turn, -1 for a right turn, and 0 for corners within `slack` of one line.
pub(super) fn facing([a, b, c]: [Vector; 3], slack: f64) -> i32 {
    let thin = slack * (screen_distance(a, b) + screen_distance(a, c));
    i32::from(turn(a, b, c) > thin) - i32::from(turn(a, b, c) < -thin)
}

/// Twice the area of a quad on the screen, positive if it turns left.
pub(super) fn quad_turn([a, b, c, d]: [Vector; 4]) -> f64 {
    turn(a, b, c) + turn(a, c, d)
}

/// The first of the items with the highest score.
#[inline(always)]
pub(super) fn best<T>(items: impl IntoIterator<Item = T>, score: impl Fn(&T) -> f64) -> Option<T> {
    let scored = items.into_iter().map(|item| (score(&item), item));
    let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.map(|(_, item)| item)
}

/// Two corners that make a large triangle with the origin, among points given as offsets from one
/// of them. Unlike a sum over the edges, its normal doesn't cancel for a ring that crosses itself.
#[inline]
pub(super) fn spanning_pair(offsets: impl Iterator<Item = Vector> + Clone) -> [Vector; 2] {
    let farthest = best(offsets.clone(), |&offset| length(offset)).unwrap_or_default();
    let widest = best(offsets, |&offset| length(cross(farthest, offset)));
    [farthest, widest.unwrap_or_default()]
}

/// The normal of the [`spanning_pair`].
#[inline]
pub(super) fn spanning_normal(offsets: impl Iterator<Item = Vector> + Clone) -> Vector {
    let [a, b] = spanning_pair(offsets);
    cross(a, b)
}

/// By how much an error at a triangle's corners can grow, when their plane is extended to a point:
/// the sum of the magnitudes of its barycentric weights. It is 1 within the triangle.
pub(super) fn leverage(triangle: [Vector; 3], point: Vector) -> f64 {
    let [a, b, c] = triangle.map(|corner| minus(corner, point));
    let normal = crate::vector::normal([a, b, c]);
    let weights = [cross(b, c), cross(c, a), cross(a, b)].map(|part| dot(part, normal));
    length(weights) / max(dot(normal, normal), f64::MIN_POSITIVE)
}

/// The corners of a convex polygon of up to six that has been cut four times. Rounding might add
/// more than that, which are dropped.
#[derive(Clone, Copy, Default)]
pub(super) struct Convex<P = Vector> {
    pub(super) count: usize,
    room: [P; 10],
}

impl<P> Convex<P> {
    pub(super) fn push(&mut self, corner: P) {
        if let Some(slot) = self.room.get_mut(self.count) {
            (*slot, self.count) = (corner, self.count + 1);
        }
    }
}

impl<P> Deref for Convex<P> {
    type Target = [P];

    fn deref(&self) -> &[P] {
        &self.room[..self.count]
    }
}
