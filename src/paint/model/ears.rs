//! Triangles within the outline of a bent polygon that is concave, by ear clipping.

use super::trapezoids::Windings;
use crate::Result;
use crate::memory::{self, TryGrow};
use crate::paint::budget::Spend;
use crate::paint::geometry::*;
use crate::sort::sorted_by_key;

/// A quad this thick for its width is a tetrahedron, with no outline to speak of. The cells of a
/// noisy height field that look concave are at least half as thick as they are wide.
const THICK: f64 = 1.0 / 3.0;
/// A quad whose diagonals halve each other within this share is a parallelogram.
const GRID_CELL: f64 = 1e-3;

/// The polygon's normal, if the fan from its first corner reaches outside it as seen from there.
/// `offsets` run from that corner to the others.
#[inline]
pub(super) fn notched_normal(offsets: impl Iterator<Item = Vector> + Clone) -> Option<Vector> {
    let fan = offsets.clone().zip(offsets.clone().skip(1));
    let mut normals = fan.map(|(a, b)| cross(a, b));
    let normal = normals.clone().fold([0.0; 3], plus);
    if normals.all(|part| dot(part, normal) >= -1e-9 * dot(normal, normal)) {
        return None;
    }
    let mut corners = offsets;
    match [(); 4].map(|()| corners.next()) {
        [Some(b), Some(c), Some(d), None] if is_twisted([b, c, d], normal) => None,
        _ => Some(normal),
    }
}

/// Whether a quad looks concave only because its corners are far out of one plane.
fn is_twisted([b, c, d]: [Vector; 3], normal: Vector) -> bool {
    let (twist, size) = (minus(c, plus(b, d)), Extent::of([[0.0; 3], b, c, d]).size());
    let straight_axes = (0..3).filter(|&k| size[k] > 0.0 && twist[k].abs() <= GRID_CELL * size[k]);
    let chords = [b, c, d, minus(c, b), minus(d, b), minus(d, c)];
    let longest = best(chords, |&chord| dot(chord, chord)).unwrap_or_default();
    let across = cross(normal, longest);
    let extent = |direction: Vector| {
        let reaches = chords.map(|chord| dot(chord, direction).abs());
        reaches.into_iter().fold(0.0, max) / dot(direction, direction).sqrt()
    };
    straight_axes.count() >= 2 || extent(normal) >= THICK * extent(across)
}

/// The corner numbers of triangles that fill a ring as seen along `normal`, or none if it crosses
/// itself there. Calls `spend` with the steps taken.
pub(super) fn triangulate(
    ring: impl Iterator<Item = Vector>,
    normal: Vector,
    spend: Spend,
) -> Result<Vec<[u32; 3]>> {
    let unit = |vector: Vector| scaled(vector, 1.0 / length(vector));
    let mut other = [0.0; 3];
    other[(main_axis(normal) + 1) % 3] = 1.0;
    let right = unit(cross(other, normal));
    let up = unit(cross(normal, right));
    let points = memory::collected(ring.map(|point| [dot(point, right), dot(point, up), 0.0]))?;
    let slack = ROUNDING * max_norm(Extent::of(points.iter().copied()).size());
    if !points.as_flattened().iter().all(|x| x.is_finite()) {
        return Ok(Vec::new());
    }
    let mut windings = Windings::default();
    windings.add_ring(&points, slack, spend)?;
    match windings.are_simple() {
        true => EarClipper::new(points, slack)?.clip_ears(spend),
        false => Ok(Vec::new()),
    }
}

/// What is left of a ring that turns left.
struct EarClipper {
    points: Vec<Vector>,
    /// For each corner, the one before and the one after. `None` once it is clipped.
    neighbours: Vec<Option<[u32; 2]>>,
    /// The corners that weren't convex at the start, each after its x. Only these can lie in an ear.
    reflex: Vec<(f64, u32)>,
    triangles: Vec<[u32; 3]>,
    slack: f64,
}

impl EarClipper {
    fn new(points: Vec<Vector>, slack: f64) -> Result<Self> {
        let count = points.len() as u32;
        let around = |k: u32| Some([(k + count - 1) % count, (k + 1) % count]);
        let mut outline = Self {
            neighbours: memory::collected((0..count).map(around))?,
            reflex: Vec::new(),
            triangles: memory::reserved(points.len() - 2)?,
            points,
            slack,
        };
        // Spikes go first. The corners beside one look convex where the fill is not.
        for mut tip in (0..count).chain(0..count) {
            while let Some(spike) = outline.corner(tip).filter(|&c| outline.is_spike(c)) {
                outline.clip(spike)?;
                tip = spike[0];
            }
        }
        let is_reflex = |&k: &u32| outline.corner(k).is_some_and(|c| outline.side(c) <= 0);
        outline.reflex = sorted_by_key((0..count).filter(is_reflex), |k| outline.points[k][0])?;
        Ok(outline)
    }

    /// A corner between its neighbours, unless it is clipped.
    fn corner(&self, tip: u32) -> Option<[u32; 3]> {
        self.neighbours[tip as usize].map(|[before, after]| [before, tip, after])
    }

    fn corners_left(&self) -> usize {
        self.points.len() - self.triangles.len()
    }

    fn is_spike(&self, corner: [u32; 3]) -> bool {
        let [a, b, c] = corner.map(|k| self.points[k as usize]);
        let shorter = min(screen_distance(a, b), screen_distance(c, b));
        let turns_back = shorter <= self.slack || dot(minus(a, b), minus(c, b)) > 0.0;
        self.corners_left() > 3 && self.side(corner) == 0 && turns_back
    }

    fn clip(&mut self, ear @ [before, tip, after]: [u32; 3]) -> Result<()> {
        self.neighbours[tip as usize] = None;
        for (corner, way, other) in [(before, 1, after), (after, 0, before)] {
            if let Some(neighbours) = &mut self.neighbours[corner as usize] {
                neighbours[way] = other;
            }
        }
        self.triangles.try_push(ear)
    }

    fn side(&self, corners: [u32; 3]) -> i32 {
        facing(corners.map(|k| self.points[k as usize]), self.slack)
    }

    /// Whether no other corner lies in a triangle. Those at the far side of a bridge to a hole
    /// coincide with its own, and don't count.
    fn is_empty(&self, triangle @ [a, b, c]: [u32; 3], steps: &mut usize) -> bool {
        let point = |k: u32| self.points[k as usize];
        let corners = triangle.map(point);
        let Extent { low, high } = Extent::of(corners);
        let first = self.reflex.partition_point(|&(x, _)| x < low[0]);
        let is_near = |(x, _): &&(f64, u32)| *x <= high[0];
        let mut near = self.reflex[first..].iter().take_while(is_near);
        !near.any(|&(_, k)| {
            *steps += 1;
            (low[1]..=high[1]).contains(&point(k)[1])
                && self.neighbours[k as usize].is_some()
                && !corners.contains(&point(k))
                && [[a, b, k], [b, c, k], [c, a, k]].map(|edge| self.side(edge) >= 0) == [true; 3]
        })
    }

    fn clip_ears(mut self, spend: Spend) -> Result<Vec<[u32; 3]>> {
        let first = (0..self.points.len() as u32).find(|&k| self.corner(k).is_some());
        let (mut tip, mut failures) = (first.unwrap_or_default(), 0);
        while let Some(corner @ [_, _, after]) = self.corner(tip) {
            let (left, mut steps) = (self.corners_left(), 4);
            // Corners on one line make an ear only once a whole lap has found no other.
            let is_ear = match self.side(corner) {
                1 => self.is_empty(corner, &mut steps),
                0 => failures >= left || self.is_spike(corner),
                _ => false,
            };
            spend(steps)?;
            if !is_ear {
                (tip, failures) = (after, failures + 1);
                if failures > 2 * left {
                    break;
                }
                continue;
            }
            self.clip(corner)?;
            if left == 3 {
                return Ok(self.triangles);
            }
            // Skipping a corner trims the ring all round, where a fan would be all slivers.
            (tip, failures) = (self.corner(after).map_or(after, |[.., next]| next), 0);
        }
        Ok(Vec::new())
    }
}
