//! Covering a planar polygon with cells.

use super::cells::{Cells, Shape};
use crate::Result;
use crate::memory::{self, TryGrow};
use crate::paint::budget::{CELL, Spend};
use crate::paint::geometry::*;
use crate::paint::model::Form;
use crate::paint::model::trapezoids::{self, Windings, facing_axis, facing_z};

/// What the cells of one polygon share.
#[derive(Clone, Copy)]
struct Tiling {
    part: u32,
    blur: f32,
    /// A triangle passes through its corners, so it is as near the true plane as they are.
    only_triangles: bool,
}

impl Cells {
    /// Adds a planar quad, if it is clearly convex on the screen.
    #[inline]
    fn add_if_convex(&mut self, tiling: Tiling, [a, b, c, d]: [u32; 4]) -> Result<bool> {
        let bends = [[a, b, c], [b, c, d], [c, d, a], [d, a, b]];
        let [a, b, c, d] = match bends.into_iter().map(|bend| self.facing(bend)).sum() {
            4 => [a, b, c, d],
            -4 => [a, d, c, b],
            _ => return Ok(false),
        };
        let Tiling { part, blur, .. } = tiling;
        if tiling.only_triangles {
            self.add(part, Shape::Area, [a, b, c, c], blur)?;
            self.add(part, Shape::Area, [a, c, d, d], blur)?;
        } else {
            self.add(part, Shape::Area, [a, b, c, d], blur)?;
        }
        Ok(true)
    }

    /// A quad that is convex in its own plane, but may be edge-on or have corners that coincide.
    fn add_tile(&mut self, tiling: Tiling, [a, b, c, d]: [u32; 4]) -> Result<()> {
        if self.add_if_convex(tiling, [a, b, c, d])? {
            return Ok(());
        }
        for triangle in [[a, b, c], [a, c, d]] {
            let [p, q, r] = self.at(triangle);
            let (u, v) = (minus(q, p), minus(r, p));
            if length(cross(u, v)) > self.tolerance.screen * (length(u) + length(v)) {
                self.add_triangle(tiling.part, triangle, tiling.blur)?;
            }
        }
        Ok(())
    }

    /// Adds a planar polygon of four corners or more. Returns false if its outline crosses itself. Calls
    /// `spend` with the steps taken.
    pub(super) fn add_planar(
        &mut self,
        part: u32,
        ring: &[u32],
        form: Form,
        spend: Spend,
    ) -> Result<bool> {
        let origin = self.points[ring[0] as usize];
        let point = |&k: &u32| self.points[k as usize];
        let offsets = ring[1..].iter().map(|k| minus(point(k), origin));
        let normal = spanning_normal(offsets.clone());
        let rise = offsets.fold(0.0, |rise, offset| max(rise, dot(offset, normal).abs()));
        // A cell's plane may stray as far as the corners do, on either side, at both its ends.
        let blur = min(4.0 * rise / max(normal[2].abs(), f64::MIN_POSITIVE), 4.0) as f32;
        let only_triangles = form == Form::Rounded;
        let tiling = Tiling {
            part,
            blur: if only_triangles { 0.0 } else { blur },
            only_triangles,
        };
        if let Ok(quad) = ring.try_into()
            && self.add_if_convex(tiling, quad)?
        {
            return Ok(true);
        }

        // Tile it as seen along its normal, so that it doesn't matter if it is edge-on.
        let axis = main_axis(normal);
        let face_on = (ring.iter()).map(|&k| facing_z(axis, self.points[k as usize]));
        let face_on = memory::collected(face_on)?;
        let (first, slack) = (self.all.len(), self.tolerance.screen);
        if is_convex(&face_on, slack) {
            self.add_convex(tiling, ring)?;
            if self.all.len() > first {
                return Ok(true);
            }
        }
        // For each edge, the width over which it has a cell beside it.
        let mut lined = memory::filled(0.0, ring.len())?;
        let mut windings = Windings::default();
        let spend = &mut |steps| spend(steps + CELL);
        trapezoids::decompose(&face_on, slack, spend, &mut |tile| {
            let (start, count) = (self.points.len() as u32, self.all.len());
            let corners = tile.corners.map(|point| facing_axis(axis, point));
            self.points.try_extend(corners)?;
            self.add_tile(tiling, [0, 1, 2, 3].map(|k| start + k))?;
            for cell in &mut self.all[count..] {
                cell.is_filled = tile.winding % 2 != 0;
            }
            for edge in tile.edges.into_iter().filter(|_| self.all.len() > count) {
                lined[edge as usize] += tile.corners[1][0] - tile.corners[0][0];
            }
            windings.add(tile.winding);
            Ok(())
        })?;
        // Bare edges stray from the plane as the other cells do. Those of a wall have no blur.
        let blur = self.all.get(first).map_or(0.0, |cell| cell.blur);
        for (k, next) in (0..ring.len()).zip((1..ring.len()).chain([0])) {
            if lined[k] <= (1.0 - 1e-6) * (face_on[next][0] - face_on[k][0]).abs() {
                self.add_bare_edge(part, [ring[k], ring[next]], blur)?;
            }
        }
        if self.all.len() == first {
            self.add_dot(part, ring)?;
        }
        Ok(windings.are_simple())
    }

    /// An edge that may have no fill beside it, like a curve on its baseline, is still stroked.
    fn add_bare_edge(&mut self, part: u32, [a, b]: [u32; 2], blur: f32) -> Result<()> {
        let [from, to] = self.at([a, b]);
        // A cut through a spike leaves an edge of no length. A cell there would call for another cut.
        if screen_distance(from, to) <= self.min_width() {
            return Ok(());
        }
        self.add(part, Shape::Wall, [a, b, b, b], blur)
    }

    /// Trims quads off all round, again and again. A fan's slivers would all have large boxes.
    fn add_convex(&mut self, tiling: Tiling, ring: &[u32]) -> Result<()> {
        let last = ring.len() - 1;
        let mut stride = 1;
        while stride < last {
            for start in (0..last - stride).step_by(3 * stride) {
                let quad = [0, 1, 2, 3].map(|k| ring[last.min(start + k * stride)]);
                self.add_tile(tiling, quad)?;
            }
            stride *= 3;
        }
        Ok(())
    }
}

/// Whether a ring goes round once, and turns one way only.
fn is_convex(ring: &[Vector], slack: f64) -> bool {
    let mut steps = (0..ring.len()).map(|k| minus(ring[(k + 1) % ring.len()], ring[k]));
    let reach = |step: &Vector| step[0].abs() + step[1].abs();
    let Some(first) = steps.find(|step| reach(step) > slack) else {
        return true;
    };
    let (mut last, mut turned) = (first, [false; 2]);
    let (mut heading, mut reversals) = (0.0, 0);
    for step in steps.filter(|step| reach(step) > slack).chain([first]) {
        let bend = turn([0.0; 3], last, step);
        let straight = slack * min(reach(&last), reach(&step));
        if bend.abs() > straight {
            turned[usize::from(bend > 0.0)] = true;
        } else if last[0] * step[0] + last[1] * step[1] < 0.0 {
            return false;
        }
        if step[0].abs() > slack {
            reversals += usize::from(heading * step[0] < 0.0);
            heading = step[0];
        }
        last = step;
    }
    turned != [true; 2] && reversals <= 2
}
