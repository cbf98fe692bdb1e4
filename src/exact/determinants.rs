//! The determinants of a line and a triangle, without any error but a last rounding.

use std::cmp::Ordering;

use super::Scaled;
use super::line::{Line, Placed};
use super::wide::{Arena, Big, cross, dot, minus, with_arena, with_arena_for_floats};

#[derive(Clone, Copy)]
pub(crate) enum Determinant {
    /// `direction . ((p - origin) x (q - p))`, for the edge `pq` across from this corner: the
    /// corner's weight, times [`Self::Facing`].
    Weight(usize),
    /// `direction . normal`.
    Facing,
    /// `(v0 - origin) . normal - t * facing`, for a finite `t`. It is zero at the crossing.
    Height(f64),
    /// A component of `(v1 - v0) x (v2 - v0)`.
    Normal(usize),
    /// A component of `direction x (q - p)`, for the edge across from a corner.
    Sweep { corner: usize, axis: usize },
}

impl Determinant {
    #[inline(never)]
    pub(crate) fn of(self, line: &Line, triangle: &Placed<'_>) -> Scaled {
        with_arena_for(triangle, |arena| {
            self.exact(arena, line, triangle).rounded()
        })
    }

    #[inline(never)]
    fn exact<'a>(self, arena: &'a Arena, line: &Line, triangle: &Placed<'_>) -> Big<'a> {
        let vertex = |k: usize| match triangle.placement {
            Some(placement) => placement.transform.place(arena, triangle.corners[k % 3]),
            None => arena.vector(triangle.corners[k % 3]),
        };
        let direction = || match line.point {
            Some(point) => minus(arena.vector(point), arena.vector(line.origin)),
            None => arena.vector(line.direction),
        };
        let normal = |a: [Big<'a>; 3]| cross(minus(vertex(1), a), minus(vertex(2), a));
        arena.keep(|| match self {
            Self::Weight(corner) => {
                let p = vertex(corner + 1);
                let moment = cross(
                    minus(p, arena.vector(line.origin)),
                    minus(vertex(corner + 2), p),
                );
                dot(direction(), moment)
            }
            Self::Facing => dot(direction(), normal(vertex(0))),
            Self::Height(t) => {
                let (a, t) = (vertex(0), arena.of(t));
                let (normal, to_corner) = (normal(a), minus(a, arena.vector(line.origin)));
                match t.sign() {
                    Ordering::Equal => dot(to_corner, normal),
                    _ => dot(to_corner, normal) - dot(direction(), normal) * t,
                }
            }
            Self::Normal(axis) => normal(vertex(0))[axis],
            Self::Sweep { corner, axis } => {
                cross(direction(), minus(vertex(corner + 2), vertex(corner + 1)))[axis]
            }
        })
    }
}

/// The order of the `t` at which the line crosses two triangles' planes. It is parallel to neither.
#[inline(never)]
pub(crate) fn order_of_crossings(line: &Line, a: &Placed<'_>, b: &Placed<'_>) -> Ordering {
    with_arena_for(a, |arena| order_in(arena, line, a, b))
}

/// All of a scene's numbers are floats, and its batches take the most stack.
#[inline(always)]
fn with_arena_for<R>(triangle: &Placed<'_>, job: impl FnOnce(&Arena) -> R) -> R {
    match triangle.instance {
        Some(_) => with_arena_for_floats(job),
        None => with_arena(job),
    }
}

#[inline(never)]
fn order_in(arena: &Arena, line: &Line, a: &Placed<'_>, b: &Placed<'_>) -> Ordering {
    let [[height_a, facing_a], [height_b, facing_b]] = [a, b].map(|triangle| {
        [Determinant::Height(0.0), Determinant::Facing]
            .map(|which| which.exact(arena, line, triangle))
    });
    let order = (height_a * facing_b - height_b * facing_a).sign();
    if facing_a.sign() == facing_b.sign() {
        order
    } else {
        order.reverse()
    }
}
