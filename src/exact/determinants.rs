//! The determinants of a line and a triangle, without any error but a last rounding.

use std::cmp::Ordering;

use super::Scaled;
use super::estimate::estimate_pair;
use super::fixed::{self, Fixed, Volume};
use super::line::{Line, Placed};
use super::wide::{Arena, Big, cross, dot, with_arena, with_arena_for_floats};
use crate::Each;
use crate::vector::minus;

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
    #[inline(always)]
    pub(super) fn sign(self, line: &Line, triangle: &Placed<'_>) -> Ordering {
        self.sign_in_fixed_point(line, triangle)
            .unwrap_or_else(|| self.of(line, triangle).sign())
    }

    #[inline(never)]
    fn sign_in_fixed_point(self, line: &Line, triangle: &Placed<'_>) -> Option<Ordering> {
        let t = if let Self::Height(t) = self { t } else { 0.0 };
        let fixed = Fixed::new(line, t, [triangle])?;
        let (direction, [corners]) = (fixed.direction, fixed.triangles);
        let across = |corner: usize| [corners[(corner + 1) % 3], corners[(corner + 2) % 3]];
        Some(match self {
            Self::Weight(corner) => {
                let [p, q] = across(corner);
                Volume::new(direction, fixed::cross(p, q)).sign()
            }
            Self::Facing => Volume::new(direction, fixed::normal(corners)).sign(),
            Self::Height(_) => Volume::new(corners[0], fixed::normal(corners)).sign(),
            Self::Normal(axis) => fixed::normal(corners)[axis].cmp(&0),
            Self::Sweep { corner, axis } => {
                let [p, q] = across(corner);
                fixed::cross(direction, fixed::minus(q, p))[axis].cmp(&0)
            }
        })
    }

    #[inline(never)]
    pub(crate) fn of(self, line: &Line, triangle: &Placed<'_>) -> Scaled {
        with_arena_for(triangle, |room| self.exact(room, line, triangle).rounded())
    }

    #[inline(never)]
    fn exact<'a>(self, arena: &'a Arena, line: &Line, triangle: &Placed<'_>) -> Big<'a> {
        let vertex = |k: usize| match triangle.placement {
            Some(placement) => placement.transform().place(arena, triangle.corners[k % 3]),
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
                let edge = minus(vertex(corner + 2), p);
                let to_edge = minus(p, arena.vector(line.origin));
                dot(direction(), cross(to_edge, edge))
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
#[inline(always)]
pub(crate) fn order_of_crossings(line: &Line, pair: [&Placed<'_>; 2]) -> Ordering {
    let [p, q] = estimate_pair(line, pair);
    let gap = p.value - q.value;
    if gap.abs() > 2.0 * (p.error + q.error) {
        return p.value.total_cmp(&q.value);
    }
    order_in_fixed_point(line, pair)
        .unwrap_or_else(|| with_arena_for(pair[0], |arena| order_in(arena, line, pair)))
}

#[inline(never)]
fn order_in_fixed_point(line: &Line, pair: [&Placed<'_>; 2]) -> Option<Ordering> {
    let fixed = Fixed::new(line, 0.0, pair)?;
    let [[height_a, facing_a], [height_b, facing_b]] = fixed.triangles.each(|corners| {
        let normal = fixed::normal(corners);
        [corners[0], fixed.direction].each(|vector| Volume::new(vector, normal))
    });
    let order = Volume::compare_products([height_a, facing_b], [height_b, facing_a]);
    Some(reversed_if(facing_a.sign() != facing_b.sign(), order))
}

pub(super) fn reversed_if(reverses: bool, order: Ordering) -> Ordering {
    if reverses { order.reverse() } else { order }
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
fn order_in(arena: &Arena, line: &Line, pair: [&Placed<'_>; 2]) -> Ordering {
    let [[height_a, facing_a], [height_b, facing_b]] = pair.map(|triangle| {
        [Determinant::Height(0.0), Determinant::Facing]
            .map(|which| which.exact(arena, line, triangle))
    });
    let order = (height_a * facing_b - height_b * facing_a).sign();
    reversed_if(facing_a.sign() != facing_b.sign(), order)
}

/// Floats of several sizes fill all the digits, and a triangle's own corners make the zeros.
#[test]
fn fixed_point_agrees_with_wide_integers() {
    use rand::{RngExt, SeedableRng};
    let (rng, mut fitted) = (&mut rand::rngs::StdRng::seed_from_u64(1), 0);
    for round in 0..4000 {
        let mut number = || rng.random_range(-1.0..1.0_f32) / (1 << rng.random_range(0..30)) as f32;
        let points = [(); 8].map(|()| [(); 3].map(|()| f64::from(number())));
        let t = [0.0, 1.0, -0.75][round % 3];
        let mut pick = || points[rng.random_range(0..8)];
        let line = Line::new(pick(), pick(), round % 2 == 0);
        let [a, b] = &[(); 2].map(|()| Placed {
            corners: [pick(), pick(), pick()],
            id: 0,
            instance: None,
            placement: None,
        });
        let (corner, axis) = (round / 3 % 3, round / 9 % 3);
        for which in [
            Determinant::Weight(corner),
            Determinant::Facing,
            Determinant::Height(t),
            Determinant::Normal(axis),
            Determinant::Sweep { corner, axis },
        ] {
            let sign = which.sign_in_fixed_point(&line, a);
            assert!(sign.is_none_or(|sign| sign == which.of(&line, a).sign()));
        }
        if let Some(order) = order_in_fixed_point(&line, [a, b]) {
            assert_eq!(order, with_arena(|arena| order_in(arena, &line, [a, b])));
            fitted += 1;
        }
    }
    assert!((1000..4000).contains(&fitted), "{fitted}");
}
