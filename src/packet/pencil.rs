//! A cheap first test for a *pencil*: rays that all start, or all end, near one point, as those of a
//! camera or to a point light do.
//!
//! That point and a triangle's edges span three planes, which are worked out once. A ray can hit the
//! triangle only if its direction lies between them. docs/exactness.md derives the bound.

use super::filter::{DOT_BOUND, HEADROOM};
use super::{FilterRows, TriangleLanes};
use crate::array::Each;
use crate::real::Float;
use crate::simd::Lanes;
use crate::simd::vectors::{cross, splat};

/// The error of a weight, in roundings of `(|s| + size + slack) * |direction|`.
const PLANE_BOUND: f64 = 32.0;
/// The test would let too much through unless a triangle is this many times as large as the slack's
/// rounding.
const MIN_SIZE: f64 = 256.0;

#[derive(Clone, Copy)]
pub(crate) struct Pencil {
    pub(crate) apex: [f32; 3],
    /// Each ray passes within `3u * slack` of the apex on each axis, before or after all its hits.
    pub(crate) slack: f32,
    /// The largest 1-norm of a direction.
    pub(crate) length: f32,
    /// Whether the rays end at the apex.
    pub(crate) converges: bool,
}

/// The planes of a packet's four triangles.
pub(crate) struct Wedges {
    /// By edge, axis and triangle. They point inward.
    normals: [[[f32; 4]; 3]; 3],
    bounds: [f32; 4],
}

impl Pencil {
    /// `None` if the pencil is too blunt for these triangles.
    #[inline(always)]
    pub(crate) fn wedges<V: Lanes<f32, 4>>(&self, rows: &FilterRows<f32, 4>) -> Option<Wedges> {
        let constant = inlined!(|value: f64| V::splat(value as f32));
        let (triangles, slack) = (TriangleLanes::<V>::of(rows), V::splat(self.slack));
        let TriangleLanes {
            size,
            edges,
            normal,
            ..
        } = triangles;
        if (slack * constant(MIN_SIZE * f32::ROUNDOFF)).lt(size).bits() == 0 {
            return None;
        }
        let (s, reach, [height, terms]) = triangles.seen_from(splat(self.apex), slack);
        let bound = (reach * V::splat(self.length * HEADROOM as f32)).mul_add(
            constant(PLANE_BOUND * f32::ROUNDOFF / HEADROOM),
            constant(f32::UNDERFLOW),
        );
        // Where the side that the apex is on isn't known, normals of zero let every ray through.
        let is_sure = (terms * constant(DOT_BOUND * f32::ROUNDOFF)).lt(height.abs())
            & bound.lt(constant(f64::INFINITY));
        let sign = (height ^ constant(if self.converges { -0.0 } else { 0.0 })) & constant(-0.0);
        let (u, v) = (cross(edges[1], s), cross(edges[0], s));
        let w = [0, 1, 2].each(inlined!(
            |axis: usize| normal[axis].mul_sub(size, u[axis]) - v[axis]
        ));
        let inward = inlined!(|part: V| ((part ^ sign) & is_sure).to_array());
        Some(Wedges {
            normals: [u.each(inward), v.each(inward), w.each(inward)],
            bounds: bound.to_array(),
        })
    }
}

impl Wedges {
    /// A bit for each direction that surely misses one of the triangles.
    #[inline(always)]
    pub(crate) fn missed<V: Lanes<f32, N>, const N: usize>(
        &self,
        triangle: usize,
        [x, y, z]: [V; 3],
    ) -> u32 {
        let of = inlined!(|row: &[f32; 4]| V::splat(row[triangle]));
        let side = inlined!(|[a, b, c]: &[[f32; 4]; 3]| {
            z.mul_add(of(c), y.mul_add(of(b), x.mul_add(of(a), of(&self.bounds))))
        });
        let [u, v, w] = &self.normals;
        (side(u) | side(v) | side(w)).bits()
    }
}
