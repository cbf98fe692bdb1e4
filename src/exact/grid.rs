//! A determinant of numbers on a grid is on a grid too, so one that is small enough is zero.
//! docs/exactness.md has the argument.

use super::affine::Placement;
use super::line::Line;
use crate::Each;
use crate::real::Float;
use crate::simd::{Lanes, LanesOf, splat};
use crate::vector::Vector;

/// In each lane, at most the least magnitude but zero that each determinant can have.
pub(super) struct Steps<V> {
    pub(super) weight: V,
    pub(super) facing: V,
    pub(super) height: V,
}

impl<V: LanesOf<f64, 4>> Steps<V> {
    #[inline(always)]
    pub(super) fn new(line: &Line, corners: &[[V; 3]; 3], placement: Option<&Placement>) -> Self {
        let [a, b, c] = corners;
        let mut edges = each!(|axis| step(a[axis]).min(step(b[axis])).min(step(c[axis])));
        let mut offset = steps_of::<V>(line.origin);
        if let Some(placement) = placement {
            let [x, y, z, shift] = each!(placement.transform().columns, |at| steps_of::<V>(at));
            let ([x, y, z], [a, b, c]) = ([spread(x), spread(y), spread(z)], edges);
            edges = each!(|k| (x[k] * a).min(y[k] * b).min(z[k] * c));
            offset = offset.min(shift);
        }
        let (offset, direction) = (spread(offset), spread(direction_steps::<V>(line)));
        let points = each!(|axis| edges[axis].min(offset[axis]));
        // Each term of a determinant has one factor from each axis.
        let least_term = inlined!(|a: [V; 3], [x, y, z]: [V; 3]| (a[0] * (y * z))
            .min(a[1] * (z * x))
            .min(a[2] * (x * y)));
        // A weight's factors are the direction, a point and an edge.
        let area = inlined!(|j: usize, k: usize| (points[j] * edges[k]).min(points[k] * edges[j]));
        let [x, y, z] = direction;
        Self {
            weight: (x * area(1, 2)).min(y * area(2, 0)).min(z * area(0, 1)),
            facing: least_term(direction, edges),
            height: least_term(points, edges),
        }
    }
}

/// The same for each component of `direction x (q - p)`.
pub(super) fn sweep_steps(line: &Line, p: Vector, q: Vector) -> Vector {
    let direction = direction_steps::<wide::f64x4>(line).to_array();
    let edge = Lanes::min(steps_of::<wide::f64x4>(p), steps_of(q)).to_array();
    [(1, 2), (2, 0), (0, 1)].each(|(i, j)| (direction[i] * edge[j]).min(direction[j] * edge[i]))
}

/// The value of a number's lowest set bit, or at least half of that. Infinite for zero.
#[inline(always)]
fn step<V: LanesOf<f64, 4>>(number: V) -> V {
    let size = number.abs();
    let just_below = size * V::splat(1.0 - f64::ROUNDOFF);
    let is_zero = size.eq(V::splat(0.0));
    (size - (size & just_below)) | is_zero.keep(V::splat(f64::INFINITY))
}

/// With an axis in each lane.
#[inline(always)]
fn steps_of<V: LanesOf<f64, 4>>([x, y, z]: Vector) -> V {
    step(V::load(&[x, y, z, 0.0]))
}

#[inline(always)]
fn direction_steps<V: LanesOf<f64, 4>>(line: &Line) -> V {
    match line.point {
        Some(point) => steps_of::<V>(point).min(steps_of(line.origin)),
        None => steps_of(line.direction),
    }
}

#[inline(always)]
fn spread<V: LanesOf<f64, 4>>(axes: V) -> [V; 3] {
    let [x, y, z, _] = axes.to_array();
    splat([x, y, z])
}
