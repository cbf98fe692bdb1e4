//! Cutting the outline of a segment or polygon in two.

use std::ops::RangeInclusive;

use super::Model;
use super::trapezoids::{Windings, facing_z};
use crate::Result;
use crate::memory::{self, TryGrow};
use crate::paint::corner::Corner;
use crate::paint::geometry::*;
use crate::sort::sorted_by_key;

/// The corners of a piece.
pub(crate) type Ring = Vec<Corner>;

/// The part of a fan that joins its first corner to those in `rim`.
pub(crate) fn sector(fan: &[Corner], rim: RangeInclusive<usize>) -> Result<Ring> {
    let (first, last) = (*rim.start(), *rim.end());
    let leaving_unless = |k: usize, follows: bool| if follows { fan[k] } else { fan[k].leaving() };
    let hub = [leaving_unless(0, first == 1)];
    let end = [leaving_unless(last, last + 1 == fan.len())];
    memory::collected(hub.iter().chain(&fan[first..last]).chain(&end).copied())
}

/// The triangle of these corners of a ring, which come in the ring's order.
pub(crate) fn triangle(ring: &[Corner], corners: [u32; 3]) -> Result<Ring> {
    memory::collected([0, 1, 2].map(|k| {
        let [from, to] = [k, (k + 1) % 3].map(|k| corners[k] as usize);
        match (from + 1) % ring.len() == to {
            true => ring[from],
            false => ring[from].leaving(),
        }
    }))
}

/// A segment or planar polygon that a plane has cut.
pub(crate) struct CutRing {
    /// The corners, and the points where edges pass through the plane.
    corners: Ring,
    /// For each of them, whether the edge that starts there lies above the plane.
    above: Vec<bool>,
    /// For each of them, its position in the model. Empty if the outline just passes through the plane
    /// twice, as a convex one does, which leaves nothing to decide.
    points: Vec<Vector>,
    /// The axis along which the line of the cut runs fastest.
    axis: usize,
    closed: bool,
}

impl CutRing {
    /// `heights` are the corners' distances above the plane. `between(a, b, t)` makes the corner
    /// where the height is zero. Returns `None` unless there are corners on both sides.
    pub(crate) fn new(
        ring: &[Corner],
        heights: &[f64],
        model: &Model,
        between: &dyn Fn(&Corner, &Corner, f64) -> Result<Corner>,
    ) -> Result<Option<Self>> {
        if !heights.iter().any(|&h| h > 0.0) || !heights.iter().any(|&h| h < 0.0) {
            return Ok(None);
        }
        let closed = ring.len() > 2;
        let mut corners = memory::reserved(ring.len() + 2)?;
        let mut levels = memory::reserved(ring.len() + 2)?;
        for (k, corner) in ring.iter().enumerate() {
            corners.try_push(*corner)?;
            levels.try_push(heights[k])?;
            let next = (k + 1) % ring.len();
            let (from, to) = (heights[k], heights[next]);
            if (closed || k == 0) && min(from, to) < 0.0 && max(from, to) > 0.0 {
                // Start from the nearer end: that is more precise, and the same for a neighbour
                // that runs along this edge the other way, so no crack opens.
                let point = match (from.abs(), from) < (to.abs(), to) {
                    true => between(corner, &ring[next], from / (from - to))?,
                    false => between(&ring[next], corner, to / (to - from))?,
                };
                let edge = corner.edge;
                corners.try_push(Corner { edge, ..point })?;
                levels.try_push(0.0)?;
            }
        }
        let (mut points, mut axis) = (Vec::new(), 0);
        let above = if corners.len() <= ring.len() + 2 && !heights.contains(&0.0) {
            let ahead = levels.iter().zip(levels[1..].iter().chain(&levels));
            memory::collected(ahead.map(|(from, to)| from + to > 0.0))?
        } else {
            let position = |corner: &Corner| model.mixed_offset(corner.shares(), ring[0].vertex[0]);
            points = memory::collected(corners.iter().map(position))?;
            let on_plane = (0..points.len()).filter(|&k| levels[k] == 0.0);
            axis = main_axis(Extent::of(on_plane.map(|k| points[k])).size());
            sides_of_edges(&points, &levels)?
        };
        Ok(Some(Self {
            corners,
            above,
            points,
            axis,
            closed,
        }))
    }

    /// The pieces on one side. A concave polygon may leave several, if it is known to be simple.
    /// Otherwise they might overlap, and only a single ring is sure to keep the fill.
    pub(crate) fn side(&self, above: bool, is_simple: bool) -> Result<Vec<Ring>> {
        let count = self.corners.len();
        if !self.closed {
            let start = usize::from(self.above[0] != above);
            let ends = [self.corners[start], self.corners[start + 1].leaving()];
            return memory::collected([memory::collected(ends)?]);
        }
        // A chain is a run of edges on this side: its first corner, and its last.
        let inside = |k: usize| self.above[k % count] == above;
        let starts = (0..count).filter(|&k| inside(k) && !inside(k + count - 1));
        let end_of = |start: usize| (start..start + count).find(|&k| !inside(k));
        let chain = |(start, end): (usize, usize)| {
            let run = (start..end).map(move |k| self.corners[k % count]);
            run.chain([self.corners[end % count].leaving()])
        };
        let chains = memory::collected(starts.filter_map(|start| Some((start, end_of(start)?))))?;

        if self.points.is_empty() {
            return memory::collected([memory::collected(chain(chains[0]))?]);
        }
        let mut successors = self.successors(&chains, is_simple)?;
        let (mut rings, mut outlines) = (Vec::new(), Vec::new());
        for first in 0..chains.len() {
            let (mut ring, mut points, mut number) = (Ring::new(), Vec::new(), first);
            while let Some(next) = successors[number].take() {
                let (start, end) = chains[number];
                ring.try_extend(chain((start, end)))?;
                if is_simple && chains.len() > 1 {
                    points.try_extend((start..end + 1).map(|k| self.points[k % count]))?;
                }
                number = next;
            }
            if !points.is_empty() {
                outlines.try_push(points)?;
            }
            // A stray edge along the cut must not pass for a segment.
            if let [_, end] = ring[..] {
                ring.try_push(end)?;
            }
            if !ring.is_empty() {
                rings.try_push(ring)?;
            }
        }
        // A cut may part the two sides of a spike, or of a bridge to a hole. Then one ring runs
        // backward over fill that another has too much of.
        if rings.len() > 1 && !self.are_simple(outlines)? {
            return self.side(above, false);
        }
        Ok(rings)
    }

    /// Whether each of these rings of points winds once round its fill, and all the same way.
    fn are_simple(&self, outlines: Vec<Vec<Vector>>) -> Result<bool> {
        let offsets = self.points.iter().map(|&p| minus(p, self.points[0]));
        let (axis, mut windings) = (main_axis(spanning_normal(offsets)), Windings::default());
        for outline in outlines {
            let outline = memory::collected(outline.iter().map(|&p| facing_z(axis, p)))?;
            // The polygon has paid for as many steps already, when it was tiled.
            windings.add_ring(&outline, ROUNDING, &mut |_| Ok(()))?;
        }
        Ok(windings.are_simple())
    }

    /// For each chain, the one that the outline reaches next by following the cut.
    fn successors(&self, chains: &[(usize, usize)], is_simple: bool) -> Result<Vec<Option<usize>>> {
        let count = chains.len();
        let mut successors = memory::collected((1..=count).map(|next| Some(next % count)))?;
        if count < 2 || !is_simple {
            return Ok(successors);
        }
        let along = |corner: usize| self.points[corner % self.points.len()][self.axis];
        let starts = sorted_by_key(0..count as u32, |chain| along(chains[chain].0))?;
        let ends = sorted_by_key(0..count as u32, |chain| along(chains[chain].1))?;
        let alternate = |first: &[(f64, u32)], second: &[(f64, u32)]| {
            let before = |(a, b): (&(f64, u32), &(f64, u32))| a.0 <= b.0;
            first.iter().zip(second).all(before) && second.iter().zip(&first[1..]).all(before)
        };
        // They do, unless rounding has swapped two that nearly touch.
        if alternate(&starts, &ends) || alternate(&ends, &starts) {
            for (start, end) in starts.iter().zip(&ends) {
                successors[end.1 as usize] = Some(start.1 as usize);
            }
        }
        Ok(successors)
    }
}

/// Whether each edge lies above the plane. One that lies in it goes with the fill beside it.
fn sides_of_edges(points: &[Vector], levels: &[f64]) -> Result<Vec<bool>> {
    let count = points.len();
    let next = |k: usize| (k + 1) % count;
    let top = best(0..count, |&k| levels[k]).unwrap_or_default();
    let arm = |k: usize| minus(points[k], points[top]);
    let fan = (0..count).map(|k| cross(arm(k), arm(next(k))));
    let normal = fan.fold([0.0; 3], plus);
    let mut above = memory::filled(true, count)?;
    let mut side = true;
    for k in (0..count).map(|step| (top + step) % count) {
        let mut level = levels[k] + levels[next(k)];
        if level == 0.0 {
            let edge = minus(points[next(k)], points[k]);
            level = dot(normal, cross(edge, minus(points[top], points[k])));
        }
        if level != 0.0 {
            side = level > 0.0;
        }
        above[k] = side;
    }
    Ok(above)
}
