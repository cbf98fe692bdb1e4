//! What is decided before projection: whether a polygon is planar, and a corner's weights.

use super::corner::Corner;
use super::vector::*;
use super::view::View;

/// A polygon this close to a plane, as a share of the figure's size, is planar.
const PLANAR: f64 = 1e-10;
/// So is a concave one this close, as a share of its own size. Corners that were once floats or
/// text leave their plane, and a fan would then cover the notch.
const PLANAR_IF_CONCAVE: f64 = 1e-5;

pub(super) struct Model<'a> {
    positions: &'a [Vector],
    view: Option<View>,
    /// Brings the figure to unit size, with the axes weighed as the matrix weighs them.
    scale: Vector,
    /// The rounding error of a coordinate, after scaling.
    noise: Vector,
}

impl<'a> Model<'a> {
    pub(super) fn new(positions: &'a [Vector], extent: Extent, view: Option<View>) -> Self {
        let weights = view.map_or([1.0; 3], |view| view.axis_weights());
        let (size, magnitude) = (extent.size(), extent.magnitude());
        let size = largest([0, 1, 2].map(|axis| size[axis] * weights[axis]));
        let scale = weights.map(|weight| (weight / size.max(f64::MIN_POSITIVE)).min(f64::MAX));
        let noise = magnitude.map(|x| (x * f64::EPSILON).max(f64::from_bits(1)));
        Self {
            positions,
            view,
            scale,
            noise: [0, 1, 2].map(|axis| noise[axis] * scale[axis]),
        }
    }

    #[inline]
    fn offset(&self, vertex: u32, origin: u32) -> Vector {
        let [to, from] = [vertex, origin].map(|vertex| self.positions[vertex as usize]);
        [0, 1, 2].map(|axis| (to[axis] - from[axis]) * self.scale[axis])
    }

    /// Where a corner lies, from the vertex `origin`.
    pub(super) fn place(&self, corner: &Corner, origin: u32) -> Vector {
        self.mixed_offset(corner.shares(), origin)
    }

    fn mixed_offset(&self, shares: impl Iterator<Item = (u32, f64)>, origin: u32) -> Vector {
        shares.fold([0.0; 3], |sum, (vertex, weight)| {
            let offset = self.offset(vertex, origin);
            [0, 1, 2].map(|axis| sum[axis] + weight * offset[axis])
        })
    }

    /// Whether a polygon stands for what its outline encloses, rather than for a fan.
    pub(super) fn is_planar(&self, vertices: &[u32]) -> bool {
        let offsets = vertices[1..].iter().map(|&v| self.offset(v, vertices[0]));
        let normal = spanning_normal(offsets.clone());
        let rise = (offsets.clone()).fold(0.0, |rise, p| most(rise, dot(p, normal).abs()));
        let across = |size: Vector| dot(normal.map(f64::abs), size);
        let allowed = PLANAR * length(normal) + 4.0 * across(self.noise);
        if rise <= allowed {
            return true;
        }
        let size = Extent::of(offsets.clone()).with([0.0; 3]).size();
        if rise > 10.0 * allowed + PLANAR_IF_CONCAVE * across(size) {
            return false;
        }
        let fan = offsets.clone().zip(offsets.skip(1));
        let facings = fan.map(|(a, b)| dot(cross(a, b), normal));
        facings.clone().any(|facing| facing > 0.0) && facings.clone().any(|facing| facing < 0.0)
    }

    /// The point that appears the share `t` of the way from `a` to `b`.
    pub(super) fn between_on_screen(&self, a: &Corner, b: &Corner, t: f64) -> Corner {
        let share = self.view.map_or(t, |view| {
            let w = |vertex: u32| view.apply(self.positions[vertex as usize])[3];
            let [wa, wb] = [a, b].map(|corner| {
                let terms = corner.shares().map(|(vertex, weight)| weight * w(vertex));
                terms.sum::<f64>().max(f64::MIN_POSITIVE)
            });
            t * wa / ((1.0 - t) * wb + t * wa)
        });
        self.mix(a, b, share, between(a.screen, b.screen, t))
    }

    /// The point that lies the given share of the way from `a` to `b`, and appears at `screen`.
    pub(super) fn mix(&self, a: &Corner, b: &Corner, share: f64, screen: Vector) -> Corner {
        let mut shares = [(a.vertex[0], 0.0); 6];
        let mut count = 0;
        for (corner, part) in [(a, 1.0 - share), (b, share)] {
            for (vertex, weight) in corner.shares().filter(|&(_, weight)| weight > 0.0) {
                let known = shares[..count].iter().position(|share| share.0 == vertex);
                let slot = known.unwrap_or(count);
                count = count.max(slot + 1);
                shares[slot] = (vertex, shares[slot].1 + weight * part);
            }
        }
        let three = match count {
            ..=3 => [shares[0], shares[1], shares[2]],
            _ => self.three_of(&shares[..count]),
        };
        Corner {
            screen,
            weight: three.map(|share| share.1),
            vertex: three.map(|share| share.0),
            edge: a.edge,
        }
    }

    /// A mix of points in a plane lies in the triangle of some three of them.
    fn three_of(&self, shares: &[(u32, f64)]) -> [(u32, f64); 3] {
        let origin = shares[0].0;
        let point = self.mixed_offset(shares.iter().copied(), origin);
        let arm = |vertex: u32| minus(self.offset(vertex, origin), point);
        let count = shares.len();
        let pairs = (0..count).flat_map(|i| (i + 1..count).map(move |j| (i, j)));
        // With `k == j` the mix is of two, for points that all lie on a line.
        let triples = pairs.flat_map(|(i, j)| (j..count).map(move |k| [i, j, k]));
        let mixes = triples.filter_map(|triple| {
            let vertices = triple.map(|i| shares[i].0);
            let [a, b, c] = vertices.map(arm);
            let weights = match triple[1] == triple[2] {
                true => [length(b), length(a), 0.0],
                false => [cross(b, c), cross(c, a), cross(a, b)].map(length),
            };
            let sum = length(weights);
            (sum > 0.0).then(|| [0, 1, 2].map(|i| (vertices[i], weights[i] / sum)))
        });
        let miss =
            |mix: &[(u32, f64); 3]| minus(self.mixed_offset((*mix).into_iter(), origin), point);
        best(mixes, |mix| -length(miss(mix))).unwrap_or([
            (origin, 1.0),
            (origin, 0.0),
            (origin, 0.0),
        ])
    }
}
