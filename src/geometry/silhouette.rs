//! The silhouette test: a cheap first test of a leaf for many rays that are nearly parallel.
//!
//! The leaf's triangles are projected once, along the rays' mean direction. Each ray is then a point
//! in that plane, and can hit a triangle only if it lies within a margin of its three edges. The margin
//! covers how far the rays fan out across the leaf's depth. docs/exactness.md derives it.

use super::shear::{MIN_SLOPE, Shear};
use super::triangles::{Axis, LEAF, Leaf};
use crate::Each;
use crate::error_bounds::{SHEAR_MIN_SLACK, SILHOUETTE_BOUND};
use crate::real::{Float, max};
use crate::simd::{Isa, Lanes, QuadOps, Ranges};

/// How some rays differ, on the axes of their shear.
#[derive(Clone, Copy)]
pub(crate) struct Spread {
    slope: [f32; 2],
    /// The margin for each unit of depth within a leaf, for each unit of the way to it, and besides.
    margins: [f32; 3],
    /// The least and the greatest `z` of an origin.
    origins: [f32; 2],
}

impl Spread {
    /// `of_group` gives a group's rays, their slack, and a bit for each lane that counts.
    #[inline(always)]
    pub(crate) fn of<V: QuadOps<N>, const N: usize>(
        groups: impl Iterator<Item = usize>,
        of_group: impl Fn(usize) -> (Shear<V>, V, u32),
    ) -> Self {
        let [mut slopes, mut others] = [Ranges::new(); 2];
        for group in groups {
            let (shear, slack, lanes) = of_group(group);
            let ([x, y], z) = (shear.slope, shear.origin[2]);
            slopes.add(V::mask(lanes), [[x; 2], [y; 2]]);
            others.add(V::mask(lanes), [[z; 2], [slack; 2]]);
        }
        let ([[x0, x1], [y0, y1]], [origins, [_, slack]]) = (slopes.ends(), others.ends());
        let steepest = max(max(-x0, x1), max(-y0, y1)) + MIN_SLOPE;
        let rounding = SILHOUETTE_BOUND * steepest;
        // An origin's low part moves it by a rounding.
        let low = max(-origins[0], origins[1]) * (2.0 * f32::ROUNDOFF) as f32;
        Self {
            slope: [0.5 * (x0 + x1), 0.5 * (y0 + y1)],
            margins: [
                0.5 * max(x1 - x0, y1 - y0) + rounding,
                rounding,
                2.5 * (1.0 + steepest) * (SHEAR_MIN_SLACK + slack) + low * rounding,
            ],
            origins,
        }
    }
}

/// The edges of a leaf's triangles, as lines in the plane.
pub(crate) struct Silhouettes {
    /// The leaf's first corner, on the axes of the shear. It is the origin of that plane.
    pub(crate) anchor: [f32; 3],
    /// By edge, coefficient and triangle. A line is positive where the anchor, sheared by a ray, may
    /// lie if that ray hits.
    lines: [[[f32; LEAF]; 3]; 2],
    /// The sum of all three lines, which is the same everywhere.
    sum: [f32; LEAF],
}

impl Silhouettes {
    #[inline(always)]
    pub(crate) fn new<I: Isa>(leaf: &Leaf, axes: [Axis; 3], spread: &Spread) -> Self {
        let (rows, splat) = (leaf.rows(axes), I::F32x8::splat);
        let anchor = rows.each(|rows| rows[0][0]);
        // With this much width, the floor also covers an edge's normal that is flushed to zero.
        let (mut width, mut depth) = (splat(SHEAR_MIN_SLACK), splat(0.0));
        let corners = each!(|corner| {
            let [x, y, z] = each!(|k| I::F32x8::load(&rows[k][corner]) - splat(anchor[k]));
            let x = z.neg_mul_add(splat(spread.slope[0]), x);
            let y = z.neg_mul_add(splat(spread.slope[1]), y);
            (width, depth) = (width.max(x.abs().max(y.abs())), depth.max(z.abs()));
            [x, y]
        });
        let way = max(anchor[2] - spread.origins[0], spread.origins[1] - anchor[2]);
        let margin = splat(way * spread.margins[1] + spread.margins[2]);
        let margin = width.mul_add(splat(SILHOUETTE_BOUND), margin);
        let margin = depth.mul_add(splat(spread.margins[0]), margin);
        // This covers a wrong sign of the area. It overflows before a line's value can.
        let floor = ((width + margin) * splat(16.0) * width)
            .mul_add(splat(SILHOUETTE_BOUND / 8.0), splat(f32::UNDERFLOW as f32));

        let normals = each!(|edge| {
            let ([x0, y0], [x1, y1]) = (corners[edge], corners[(edge + 1) % 3]);
            [y1 - y0, x0 - x1]
        });
        let sign =
            normals[0][0].mul_sub(normals[1][1], normals[0][1] * normals[1][0]) & splat(-0.0);
        let lines = each!(|edge| {
            let [a, b] = each!(normals[edge], |part| part ^ sign);
            let [x, y] = corners[edge];
            let constant = a.mul_add(x, b.mul_add(y, (a.abs() + b.abs()).mul_add(margin, floor)));
            [a, b, constant]
        });
        let [first, second, [_, _, third]] = lines;
        Self {
            anchor,
            lines: [first, second]
                .each(inlined!(|line: [I::F32x8; 3]| line.each(I::F32x8::to_array))),
            sum: (first[2] + second[2] + floor.mul_add(splat(3.0), third)).to_array(),
        }
    }

    /// A bit for each ray that surely misses a triangle. `x` and `y` are of the anchor, sheared by it.
    #[inline(always)]
    pub(crate) fn missed<V: Lanes<Real = f32>>(&self, triangle: usize, [x, y]: [V; 2]) -> u32 {
        let of = inlined!(|row: &[f32; LEAF]| V::splat(row[triangle]));
        let side =
            inlined!(|[a, b, c]: &[[f32; LEAF]; 3]| x.mul_add(of(a), y.mul_add(of(b), of(c))));
        let [first, second] = self.lines.each_ref().each(side);
        let third = of(&self.sum) - (first + second);
        first.min(second).min(third).lt(V::splat(0.0)).bits()
    }
}
