//! The determinants of a line and four triangles in double lanes, each with an error bound.
//! docs/exactness.md derives the bounds.
//!
//! ```text
//! P[k] = v[k] - origin,   E[k] = v[k + 2] - v[k + 1],   M[k] = direction x P[k],   N = E[1] x E[2]
//! weight[k] = E[k] . M[k + 1],   facing = direction . N,   height = P[0] . N,   t = height / facing
//! ```

use super::grid::Steps;
use super::line::{CornerRows, Line, MIN_MODERATE, Placed, Quad};
use crate::Each;
use crate::error_bounds::{ESTIMATE_BOUND, PLACED_ESTIMATE_BOUND};
use crate::real::Float;
use crate::simd::{Isa, Lanes, LanesOf, Mask, align_frame, cross, dot, minus, splat};

/// The true value is nearer to `value` than `error`, or equal to it. `error` is NaN if unknown.
#[derive(Clone, Copy)]
pub(crate) struct Estimate<T = f64> {
    pub(crate) value: T,
    pub(crate) error: T,
}

impl Estimate<[f64; 4]> {
    pub(crate) fn lane(&self, lane: usize) -> Estimate {
        let [value, error] = [self.value[lane % 4], self.error[lane % 4]];
        Estimate { value, error }
    }
}

pub(crate) struct Estimates {
    /// Each corner's barycentric weight, times `facing`.
    pub(crate) weights: [Estimate<[f64; 4]>; 3],
    pub(crate) facing: Estimate<[f64; 4]>,
    pub(crate) height: Estimate<[f64; 4]>,
    pub(crate) t: Estimate<[f64; 4]>,
    /// `(v1 - v0) x (v2 - v0)`.
    pub(crate) normal: [[f64; 4]; 3],
    /// A bit for each triangle whose `t`, weights and normal are as good as floats can hold.
    pub(crate) fine: u32,
    /// A bit for each triangle that the line surely misses, or is parallel to.
    pub(crate) missed: u32,
}

/// A vector, and for each component the sum of the magnitudes of the terms that made it.
#[derive(Clone, Copy)]
struct Terms<V> {
    value: [V; 3],
    size: [V; 3],
}

impl<V: LanesOf<f64, 4>> Terms<V> {
    #[inline(always)]
    fn of(value: [V; 3]) -> Self {
        let size = each!(|axis| value[axis].abs());
        Self { value, size }
    }

    #[inline(always)]
    fn cross(self, other: Self) -> Self {
        let (value, p, q) = (cross(self.value, other.value), self.size, other.size);
        let terms = inlined!(|j: usize, k: usize| p[j].mul_add(q[k], p[k] * q[j]));
        let size = [terms(1, 2), terms(2, 0), terms(0, 1)];
        Self { value, size }
    }

    /// `columns * self + offset`.
    #[inline(always)]
    fn moved(self, [x, y, z]: [[V; 3]; 3], offset: [V; 3]) -> Self {
        let mut moved = Self::of(offset);
        for (k, column) in [x, y, z].into_iter().enumerate() {
            let column = Self::of(column);
            moved.value = each!(|i| column.value[i].mul_add(self.value[k], moved.value[i]));
            moved.size = each!(|i| column.size[i].mul_add(self.size[k], moved.size[i]));
        }
        moved
    }

    /// A determinant, and its error.
    #[inline(always)]
    fn dot(self, other: Self, bound: V) -> [V; 2] {
        let error = dot(self.size, other.size) * bound;
        [dot(self.value, other.value), error]
    }
}

/// A value and its error, both made zero where the truth is nearer to zero than a step of its grid.
#[inline(always)]
fn snapped<V: LanesOf<f64, 4>>([value, error]: [V; 2], step: V) -> [V; 2] {
    let is_zero = (value.abs() + error).lt(step);
    [value.and_not(is_zero), error.and_not(is_zero)]
}

/// `t` and its error, which is zero in the lanes of the mask `is_known`.
#[inline(always)]
fn quotient<V: LanesOf<f64, 4>>(height: [V; 2], facing: [V; 2], is_known: Mask<V>) -> [V; 2] {
    let ([height, height_error], [facing, facing_error]) = (height, facing);
    let t = height / facing;
    // The quotient's own rounding is within what the bound spares of `|t| * facing_error`.
    let error = t.abs().mul_add(facing_error, height_error) / (facing.abs() - facing_error);
    let error = error + V::splat(f64::UNDERFLOW).and_not(height_error.eq(V::splat(0.0)));
    let is_steep = (facing_error + facing_error).lt(facing.abs());
    let unknown = V::splat(f64::NAN);
    [t, is_steep.select(error.and_not(is_known), unknown)]
}

/// The `t` of two triangles' planes, at a small part of the cost of all [`Estimates`].
#[inline(never)]
pub(super) fn estimate_pair(line: &Line, pair: [&Placed<'_>; 2]) -> [Estimate; 2] {
    let t = dispatch_narrow!(|isa| pair_on(isa, line, pair));
    [t.lane(0), t.lane(1)]
}

#[inline(always)]
fn pair_on<I: Isa>(_: I, line: &Line, [a, b]: [&Placed<'_>; 2]) -> Estimate<[f64; 4]> {
    let both =
        inlined!(|a: [f64; 3], b: [f64; 3]| each!(|i| I::F64x4::load(&[a[i], b[i], a[i], b[i]])));
    let corners = each!(|k| both(a.corners[k], b.corners[k]));
    let (origin, zero) = (splat(line.origin), I::F64x4::splat(0.0));
    let mut p = Terms::of(minus(corners[0], origin));
    let edge = inlined!(|k: usize| Terms::of(minus(corners[k], corners[0])));
    let mut e = [edge(1), edge(2)];
    let mut bound = bound_if(line.is_moderate && a.is_moderate() && b.is_moderate());
    if a.placement.is_some() || b.placement.is_some() {
        let (a, b) = (&a.transform().columns, &b.transform().columns);
        let columns = each!(|k| both(a[k], b[k]));
        p = Terms::of(corners[0]).moved(columns, minus(both(a[3], b[3]), origin));
        e = each!(e, |edge| edge.moved(columns, [zero; 3]));
        bound = PLACED_ESTIMATE_BOUND;
    }
    let n = e[0].cross(e[1]);
    let d = Terms::of(splat(line.direction));
    let bound = Lanes::splat(bound);
    let t = quotient(p.dot(n, bound), d.dot(n, bound), Mask::splat(false));
    stored(t)
}

#[inline(always)]
fn stored<V: LanesOf<f64, 4>>(estimate: [V; 2]) -> Estimate<[f64; 4]> {
    let [value, error] = estimate.each(V::to_array);
    Estimate { value, error }
}

/// The bound for numbers that no transform moves, or NaN if it doesn't hold.
fn bound_if(is_trusted: bool) -> f64 {
    if is_trusted { ESTIMATE_BOUND } else { f64::NAN }
}

impl Estimates {
    #[inline(never)]
    pub(crate) fn new(line: &Line, quad: &Quad<'_>) -> Self {
        dispatch!(|isa| Self::on(isa, line, quad))
    }

    #[inline(always)]
    fn on<I: Isa>(_: I, line: &Line, quad: &Quad<'_>) -> Self {
        align_frame();
        let constant = I::F64x4::splat;
        let zero = constant(0.0);
        let wide = quad.corners.widened();
        let corners = each!(|k| each!(|axis| I::F64x4::load(&wide[k][axis])));
        let d = Terms::of(splat(line.direction));
        let origin = splat::<I::F64x4>(line.origin);
        let mut p = each!(|k| Terms::of(minus(corners[k], origin)));
        let mut e = each!(|k| Terms::of(minus(corners[(k + 2) % 3], corners[(k + 1) % 3])));

        // Masks of the lanes where a corner is the ray's second point.
        let mut aimed_at = [Mask::splat(false); 3];
        let mut bound = constant(bound_if(line.is_moderate));
        if let Some(placement) = quad.placement {
            let [x, y, z, shift] = placement.transform().columns.each(splat);
            p = each!(|k| Terms::of(corners[k]).moved([x, y, z], minus(shift, origin)));
            e = each!(|k| e[k].moved([x, y, z], [zero; 3]));
            bound = constant(PLACED_ESTIMATE_BOUND);
        } else if let Some(point) = line.point {
            let [x, y, z] = splat(point);
            aimed_at = each!(|k| corners[k][0].eq(x) & corners[k][1].eq(y) & corners[k][2].eq(z));
        }
        if let CornerRows::Doubles(_) = quad.corners {
            let mut extreme = Mask::splat(false);
            for &coordinate in corners.as_flattened() {
                let size = coordinate.abs();
                // A subnormal may compare equal to zero, but its bits show in another number.
                let is_zero = size.eq(zero) & (size | constant(1.0)).eq(constant(1.0));
                let tiny = size.lt(constant(MIN_MODERATE)).and_not(is_zero);
                extreme = extreme | tiny;
            }
            // No corner is too large: those are refused.
            bound = bound | extreme.keep(constant(f64::NAN));
        }

        // The line passes through a corner whose moment is zero, and so meets both its edges.
        let m = each!(|k| d.cross(p[k]));
        let mut weights = each!(|k| {
            let (from, to) = ((k + 1) % 3, (k + 2) % 3);
            // Either end gives the weight, and the nearer with less error.
            let sizes = [dot(e[k].size, m[from].size), dot(e[k].size, m[to].size)];
            let values = [dot(e[k].value, m[from].value), dot(e[k].value, m[to].value)];
            let value = sizes[1].lt(sizes[0]).select(values[1], values[0]);
            let vanishes = aimed_at[from] | aimed_at[to];
            let error = sizes[0].min(sizes[1]).and_not(vanishes) * bound;
            [value.and_not(vanishes), error]
        });

        let n = e[1].cross(e[2]);
        let mut facing = d.dot(n, bound);
        let sizes = each!(|k| dot(p[k].size, n.size));
        let in_plane = sizes[0].min(sizes[1]).min(sizes[2]).eq(zero);
        let height_error = sizes[0].and_not(in_plane) * bound;
        let mut height = [dot(p[0].value, n.value).and_not(in_plane), height_error];

        let is_open = inlined!(|[value, error]: [I::F64x4; 2]| value.abs().lt(error));
        let open_weights = is_open(weights[0]) | is_open(weights[1]) | is_open(weights[2]);
        if (open_weights | is_open(facing) | is_open(height)).bits() != 0 {
            let steps = Steps::new(line, &corners, quad.placement);
            weights = each!(|k| snapped(weights[k], steps.weight));
            (facing, height) = (snapped(facing, steps.facing), snapped(height, steps.height));
        }

        let at_point = aimed_at[0] | aimed_at[1] | aimed_at[2];
        let [t, error] = quotient(height, facing, at_point);
        let ([facing, facing_error], [height, height_error]) = (facing, height);

        let [mut above, mut below] = [Mask::splat(false); 2];
        let normal_error = (n.size[0] + n.size[1] + n.size[2]) * bound;
        let normal_size = n.value[0].abs() + n.value[1].abs() + n.value[2].abs();
        let within = constant(f32::ROUNDOFF);
        let mut fine = normal_error.lt(normal_size * within) & error.le(t.abs() * within);
        fine = fine & facing_error.lt(facing.abs() * within);
        for [value, error] in weights {
            fine = fine & error.lt(facing.abs() * within);
            above = above | error.lt(value);
            below = below | error.lt(value.negated());
        }
        Self {
            weights: each!(|k| stored(weights[k])),
            facing: stored([facing, facing_error]),
            height: stored([height, height_error]),
            t: stored([at_point.select(constant(1.0), t), error]),
            normal: each!(|axis| n.value[axis].to_array()),
            fine: fine.bits(),
            missed: ((above & below) | facing_error.eq(zero)).bits(),
        }
    }
}
