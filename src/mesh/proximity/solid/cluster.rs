//! Groups of the cap's triangles, whose solid angle from afar is a short series with a known error.
//!
//! The series is that of Barill and others, "Fast winding numbers for soups and clouds" (2018).

use std::array::from_fn;
use std::f32::consts::PI;

use super::angle::WIDTH;
use super::tree::Triangle;
use crate::Extent;
use crate::error_bounds::SERIES_BOUND;
use crate::real::{max, min, power_of_two};
use crate::simd::{self, LanesOf, to_floats};
use crate::vector::{Vector, cross, dot, minus, plus, scaled};

/// The series isn't tried from nearer than this many radii, where its bound loses its accuracy.
const MIN_DISTANCE: f32 = 1.125;
/// Offsets are clamped to this many radii, so that their squares fit a float.
const MAX_OFFSET: f64 = power_of_two(24);
const MIN_RADIUS: f64 = power_of_two(-400);

/// Integrals over some triangles, of the offset `y` from the centre, in radii, and the unit normal `n`.
#[derive(Clone, Copy, Default)]
pub(super) struct Cluster {
    bounds: [Vector; 2],
    centre: Vector,
    radius: f64,
    /// Of 1.
    area: f64,
    /// Of `y`.
    offset: Vector,
    /// Of `y . y`.
    spread: f64,
    /// Of `n`.
    normal: Vector,
    /// Of `n[i] * y`.
    moments: [Vector; 3],
}

impl Cluster {
    pub(super) fn of_triangles(triangles: &[Triangle]) -> Self {
        let corners = triangles.as_flattened();
        let mut all = Self::around(Extent::of(corners.iter().copied()));
        let reach = |&corner: &Vector| square(minus(corner, all.centre));
        all.radius = max(corners.iter().map(reach).fold(0.0, max).sqrt(), MIN_RADIUS);
        let per_radius = 1.0 / all.radius;
        for &[a, b, c] in triangles {
            let in_radii = |to, from| scaled(minus(to, from), per_radius);
            let normal = scaled(cross(in_radii(b, a), in_radii(c, a)), 0.5);
            let [a, b, c] = [a, b, c].map(|corner| in_radii(corner, all.centre));
            let (area, sum) = (square(normal).sqrt(), plus(plus(a, b), c));
            let middle = scaled(sum, 1.0 / 3.0);
            all.area += area;
            all.offset = plus(all.offset, scaled(middle, area));
            all.spread += area * (square(a) + square(b) + square(c) + square(sum)) / 12.0;
            all.normal = plus(all.normal, normal);
            all.moments = from_fn(|i| plus(all.moments[i], scaled(middle, normal[i])));
        }
        all
    }

    pub(super) fn of_clusters(parts: &[Self]) -> Self {
        let mut all = Self::around(Extent::of(parts.iter().flat_map(|part| part.bounds)));
        let reach = |part: &Self| square(minus(part.centre, all.centre)).sqrt() + part.radius;
        let by_box = square(all.half_widths()).sqrt();
        let by_parts = parts.iter().map(reach).fold(0.0, max);
        all.radius = max(min(by_parts, by_box), MIN_RADIUS);
        for part in parts {
            // An offset `y` in the part is `ratio * y + shift` in the whole.
            let ratio = part.radius / all.radius;
            let shift = scaled(minus(part.centre, all.centre), 1.0 / all.radius);
            let weight = ratio * ratio;
            let moved =
                |of_y, of_one| scaled(plus(scaled(of_y, ratio), scaled(shift, of_one)), weight);
            all.area += weight * part.area;
            all.offset = plus(all.offset, moved(part.offset, part.area));
            all.spread += weight
                * (weight * part.spread
                    + 2.0 * ratio * dot(shift, part.offset)
                    + square(shift) * part.area);
            all.normal = plus(all.normal, scaled(part.normal, weight));
            all.moments = from_fn(|i| plus(all.moments[i], moved(part.moments[i], part.normal[i])));
        }
        all
    }

    fn around(Extent { low, high }: Extent) -> Self {
        Self {
            bounds: [low, high],
            centre: scaled(plus(low, high), 0.5),
            ..Self::default()
        }
    }

    fn half_widths(&self) -> Vector {
        let ([low, high], centre) = (self.bounds, self.centre);
        from_fn(|axis| max(high[axis] - centre[axis], centre[axis] - low[axis]))
    }
}

fn square(vector: Vector) -> f64 {
    dot(vector, vector)
}

/// Up to [`WIDTH`] clusters in lanes. A spare lane holds zeros, and so is never far.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Clusters {
    centres: [[f64; WIDTH]; 3],
    per_radius: [f64; WIDTH],
    half_widths: [[f32; WIDTH]; 3],
    area: [f32; WIDTH],
    spread: [f32; WIDTH],
    normal: [[f32; WIDTH]; 3],
    /// The second term's factors of xx, yy, zz, yz, zx and xy in the unit direction.
    quadric: [[f32; WIDTH]; 6],
}

/// The shares of the clusters that are far enough, bounds on their errors, and the other lanes.
pub(super) struct Estimate<F> {
    pub(super) shares: F,
    pub(super) errors: F,
    pub(super) near: u32,
}

impl Clusters {
    pub(super) fn new(clusters: &[Cluster]) -> Self {
        let mut all = Self::default();
        for (lane, cluster) in clusters.iter().enumerate() {
            let (m, half_widths) = (cluster.moments, cluster.half_widths());
            all.per_radius[lane] = 1.0 / cluster.radius;
            all.area[lane] = cluster.area as f32;
            all.spread[lane] = cluster.spread as f32;
            for i in 0..3 {
                let (j, k) = ((i + 1) % 3, (i + 2) % 3);
                all.centres[i][lane] = cluster.centre[i];
                // A point's offset takes the same roundings, which keep order, so this needs no pad.
                all.half_widths[i][lane] = (half_widths[i] * all.per_radius[lane]) as f32;
                all.normal[i][lane] = cluster.normal[i] as f32;
                all.quadric[i][lane] = (m[j][j] + m[k][k] - 2.0 * m[i][i]) as f32;
                all.quadric[3 + i][lane] = (-3.0 * (m[j][k] + m[k][j])) as f32;
            }
        }
        all
    }

    /// A cluster is far enough if its error is within `tolerance`, and the ray along +z misses it.
    #[inline(always)]
    pub(super) fn estimate<D: LanesOf<f64, WIDTH>, F: LanesOf<f32, WIDTH>>(
        &self,
        point: Vector,
        tolerance: f32,
    ) -> Estimate<F> {
        let one = F::splat(1.0);
        let offset = each!(|axis| {
            let wide = D::load(&self.centres[axis]) - D::splat(point[axis]);
            let wide = (wide * D::load(&self.per_radius)).min(D::splat(MAX_OFFSET));
            to_floats::<F, WIDTH>(wide.max(D::splat(-MAX_OFFSET)))
        });
        let is_overhead = offset[0].abs().le(F::load(&self.half_widths[0]))
            & offset[1].abs().le(F::load(&self.half_widths[1]))
            & F::splat(0.0).le(offset[2] + F::load(&self.half_widths[2]));

        let distance = simd::dot(offset, offset).sqrt();
        // One division gives 1 / d and 1 / (d - 1).
        let gap = distance - one;
        let both = one / (distance * gap);
        let (nearness, per_gap) = (both * gap, both * distance);
        let [x, y, z] = each!(offset, |part| part * nearness);
        let ([nx, ny, nz], [xx, yy, zz, yz, zx, xy]) = (&self.normal, &self.quadric);
        let first = simd::dot([x, y, z], [F::load(nx), F::load(ny), F::load(nz)]);
        let with_x = x.mul_add(F::load(xx), y * F::load(xy));
        let with_y = y.mul_add(F::load(yy), z * F::load(yz));
        let with_z = z.mul_add(F::load(zz), x * F::load(zx));
        let second = simd::dot([x, y, z], [with_x, with_y, with_z]);
        let scale = nearness * nearness * F::splat(0.25 / PI);
        let tail = nearness.neg_mul_add(F::splat(2.0), F::splat(3.0)) * per_gap * per_gap;
        let rounding = F::load(&self.area) * F::splat(SERIES_BOUND);
        let errors = scale * tail.mul_add(F::load(&self.spread), rounding);
        let is_far = (F::splat(MIN_DISTANCE).lt(distance) & errors.le(F::splat(tolerance)))
            .and_not(is_overhead);
        Estimate {
            shares: is_far.keep(second.mul_add(nearness, first) * scale),
            errors: is_far.keep(errors),
            near: is_far.bits() ^ 0xff,
        }
    }
}
