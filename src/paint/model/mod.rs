//! Stage 1: what is decided before projection. That is what a polygon stands for, and the weights
//! and outlines of its pieces.

mod ears;
pub(crate) mod ring;
pub(crate) mod trapezoids;
mod view;

use super::budget::Spend;
use super::corner::Corner;
use super::geometry::*;
use crate::Result;
use crate::real::binade;
pub(crate) use view::{Homogeneous, View, divide, past_near_plane};

/// A polygon this close to a plane, as a share of the figure's size, is planar.
const PLANAR: f64 = 1e-10;
/// So is a concave one this close, as a share of its own size. Corners that were once floats or
/// text leave their plane, and a fan would then cover the notch.
const PLANAR_IF_CONCAVE: f64 = 1e-5;

/// What an item, or a piece of one, stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// A marker or a segment.
    Stroke,
    /// What its outline encloses.
    Planar,
    /// The same, though it is planar only within the caller's tolerance.
    Rounded,
    /// The fan of triangles from its first corner, unless it has [`Model::triangles`].
    Bent,
}

pub(crate) struct Model<'a> {
    positions: &'a [Vector],
    view: Option<View>,
    /// Brings the figure to unit size, with the axes weighed as the matrix weighs them.
    scale: Vector,
    /// The rounding error of a coordinate, after scaling.
    noise: Vector,
    /// The caller's tolerance, after scaling.
    play: Vector,
    /// As `scale`, without its small differences, which change as the view turns.
    steady: Vector,
}

impl<'a> Model<'a> {
    /// `weights` say how much a unit along each axis matters to the picture.
    pub(crate) fn new(
        positions: &'a [Vector],
        extent: Extent,
        weights: Vector,
        view: Option<View>,
        tolerances: Vector,
    ) -> Self {
        let (size, magnitude) = (extent.size(), extent.magnitude());
        let size = max_norm(each!(|axis| size[axis] * weights[axis]));
        let scale = weights.map(|weight| (weight / size.max(f64::MIN_POSITIVE)).min(f64::MAX));
        let noise = magnitude.map(|x| (x * f64::EPSILON).max(f64::from_bits(1)));
        let widest = binade(max_norm(scale));
        Self {
            positions,
            view,
            scale,
            noise: each!(|axis| noise[axis] * scale[axis]),
            play: each!(|axis| (tolerances[axis] * scale[axis]).min(4.0)),
            steady: scale.map(|part| {
                // Axes this far apart are in different units, and only the picture compares them.
                let is_alike = max_norm(scale) < 256.0 * part;
                if is_alike { widest } else { part }
            }),
        }
    }

    fn offset(&self, vertex: u32, origin: u32) -> Vector {
        let [to, from] = [vertex, origin].map(|vertex| self.positions[vertex as usize]);
        each!(|axis| (to[axis] - from[axis]) * self.scale[axis])
    }

    /// Where a mix of vertices lies, from the vertex `origin`.
    fn mixed_offset(&self, shares: impl Iterator<Item = (u32, f64)>, origin: u32) -> Vector {
        shares.fold([0.0; 3], |sum, (vertex, weight)| {
            plus(sum, scaled(self.offset(vertex, origin), weight))
        })
    }

    pub(crate) fn form(&self, vertices: &[u32]) -> Form {
        match vertices.len() {
            ..=2 => Form::Stroke,
            3 => Form::Planar,
            _ => self.form_of_polygon(vertices),
        }
    }

    fn form_of_polygon(&self, vertices: &[u32]) -> Form {
        let offsets = vertices[1..].iter().map(|&v| self.offset(v, vertices[0]));
        let [a, b] = spanning_pair(offsets.clone());
        let normal = cross(a, b);
        let rise = (offsets.clone()).fold(0.0, |rise, p| max(rise, dot(p, normal).abs()));
        let across = |size: Vector| dot(normal.map(f64::abs), size);
        let allowed = PLANAR * length(normal) + 4.0 * across(self.noise);
        if rise <= allowed {
            return Form::Planar;
        }
        let play = across(self.play);
        let is_within_play = |offset: Vector| {
            dot(offset, normal).abs() <= allowed + play * (1.0 + leverage([[0.0; 3], a, b], offset))
        };
        if play > 0.0 && offsets.clone().all(is_within_play) {
            return Form::Rounded;
        }
        let size = Extent::of(offsets.clone()).with([0.0; 3]).size();
        if rise > 10.0 * allowed + PLANAR_IF_CONCAVE * across(size) {
            return Form::Bent;
        }
        let fan = offsets.clone().zip(offsets.skip(1));
        let facings = fan.map(|(a, b)| dot(cross(a, b), normal));
        let has = |sign: f64| facings.clone().any(|facing| sign * facing > 0.0);
        let is_concave = has(1.0) && has(-1.0);
        if is_concave { Form::Planar } else { Form::Bent }
    }

    /// The corner numbers of triangles within the outline of a bent polygon, if its fan would cover
    /// a notch. Otherwise none. Calls `spend` with the steps taken.
    #[inline]
    pub(crate) fn triangles(&self, vertices: &[u32], spend: Spend) -> Result<Vec<[u32; 3]>> {
        let position = |vertex: u32| self.positions[vertex as usize];
        let points = vertices.iter().map(|&vertex| {
            let offset = minus(position(vertex), position(vertices[0]));
            each!(|axis| offset[axis] * self.steady[axis])
        });
        match ears::notched_normal(points.clone().skip(1)) {
            Some(normal) => ears::triangulate(points, normal, spend),
            None => Ok(Vec::new()),
        }
    }

    /// The point that appears the share `t` of the way from `a` to `b`.
    pub(crate) fn between_on_screen(&self, a: &Corner, b: &Corner, t: f64) -> Corner {
        let share = self.view.as_ref().map_or(t, |view| {
            let w = |vertex: u32| view.w(self.positions[vertex as usize]);
            let [wa, wb] = [a, b].map(|corner| {
                let terms = corner.shares().map(|(vertex, weight)| weight * w(vertex));
                terms.sum::<f64>().max(f64::MIN_POSITIVE)
            });
            t * wa / ((1.0 - t) * wb + t * wa)
        });
        self.mix(a, b, share, between(a.screen, b.screen, t))
    }

    /// The point that lies the given share of the way from `a` to `b`, and appears at `screen`.
    pub(crate) fn mix(&self, a: &Corner, b: &Corner, share: f64, screen: Vector) -> Corner {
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
        let (count, mut arms) = (shares.len(), [[0.0; 3]; 6]);
        for (arm, share) in arms.iter_mut().zip(shares) {
            *arm = minus(self.offset(share.0, origin), point);
        }
        let pairs = (0..count).flat_map(|i| (i + 1..count).map(move |j| (i, j)));
        // With `k == j` the mix is of two, for points that all lie on a line.
        let triples = pairs.flat_map(|(i, j)| (j..count).map(move |k| [i, j, k]));
        let mixes = triples.filter_map(|[i, j, k]| {
            let [a, b, c] = [arms[i], arms[j], arms[k]];
            let weights = match j == k {
                true => [length(b), length(a), 0.0],
                false => [cross(b, c), cross(c, a), cross(a, b)].map(length),
            };
            let sum = length(weights);
            let [u, v, w] = [weights[0] / sum, weights[1] / sum, weights[2] / sum];
            let miss = length(plus(plus(scaled(a, u), scaled(b, v)), scaled(c, w)));
            (sum > 0.0).then_some((miss, [(shares[i].0, u), (shares[j].0, v), (shares[k].0, w)]))
        });
        let alone = [(origin, 1.0), (origin, 0.0), (origin, 0.0)];
        best(mixes, |&(miss, _)| -miss).map_or(alone, |(_, mix)| mix)
    }
}
