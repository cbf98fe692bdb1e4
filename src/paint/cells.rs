//! The convex cells that pairs are tested with. A part of the picture has one or more.

use super::budget::{Budget, CELL};
use super::frame::Tolerance;
use super::trapezoids::{self, Windings, along, back_from};
use super::vector::*;
use crate::Result;
use crate::memory::{self, TryGrow};

/// What a cell looks like on the screen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Shape {
    /// A triangle or convex quad, with its corners turning left.
    Area,
    /// The same, seen edge-on.
    Wall,
    Line,
    Dot,
}

#[derive(Clone, Copy)]
pub(super) struct Cell {
    /// Indices of points. A cell with fewer than four repeats its last.
    pub(super) corners: [u32; 4],
    pub(super) part: u32,
    /// How far in depth a polygon that is only nearly planar may be from this cell's plane.
    pub(super) blur: f32,
    pub(super) shape: Shape,
}

pub(super) struct Cells {
    /// The figure's vertices in the frame's units, then any other points that cells need.
    pub(super) points: Vec<Vector>,
    pub(super) all: Vec<Cell>,
    pub(super) tolerance: Tolerance,
}

impl Cells {
    #[inline(always)]
    pub(super) fn at<const N: usize>(&self, corners: [u32; N]) -> [Vector; N] {
        std::array::from_fn(
            #[inline(always)]
            |k| self.points[corners[k] as usize],
        )
    }

    /// Whether a cell's part has other cells. Those of one part stand together.
    pub(super) fn has_siblings(&self, cell: u32) -> bool {
        let part = |cell: u32| self.all.get(cell as usize).map(|cell| cell.part);
        [cell.wrapping_sub(1), cell + 1]
            .map(part)
            .contains(&part(cell))
    }

    pub(super) fn add_point(&mut self, point: Vector) -> Result<u32> {
        self.points.try_push(point)?;
        Ok(self.points.len() as u32 - 1)
    }

    #[inline(always)]
    fn add(&mut self, part: u32, shape: Shape, corners: [u32; 4], blur: f32) -> Result<()> {
        self.all.try_push(Cell {
            corners,
            part,
            blur,
            shape,
        })
    }

    /// Cells must be wider than this to have an inside that survives the tolerance.
    #[inline(always)]
    fn least_width(&self) -> f64 {
        4.0 * self.tolerance.screen
    }

    /// A segment, or a marker if the ends are the same.
    pub(super) fn add_line(&mut self, part: u32, [a, b]: [u32; 2]) -> Result<()> {
        self.add_thin(part, Shape::Line, [a, b, b, b])
    }

    /// A line or a wall, which may be seen end-on.
    fn add_thin(&mut self, part: u32, shape: Shape, corners: [u32; 4]) -> Result<()> {
        let [width, height, _] = Extent::of(self.at(corners)).size();
        if width + height > self.least_width() {
            return self.add(part, shape, corners, 0.0);
        }
        self.add_dot(part, &corners)
    }

    /// Of corners that appear in one place, only the nearest shows.
    fn add_dot(&mut self, part: u32, corners: &[u32]) -> Result<()> {
        let nearest = best(corners, |&&corner| -self.points[corner as usize][2]);
        self.add(part, Shape::Dot, [*nearest.unwrap_or(&0); 4], 0.0)
    }

    /// Which way a triangle turns on the screen, or zero if it is edge-on.
    #[inline(always)]
    pub(super) fn facing(&self, corners: [u32; 3]) -> i32 {
        let [a, b, c] = self.at(corners);
        let thin = self.least_width() * (screen_distance(a, b) + screen_distance(a, c));
        let area = turn(a, b, c);
        i32::from(area > thin) - i32::from(area < -thin)
    }

    #[inline(always)]
    pub(super) fn add_triangle(&mut self, part: u32, [a, b, c]: [u32; 3], blur: f32) -> Result<()> {
        match self.facing([a, b, c]) {
            0 => self.add_thin(part, Shape::Wall, [a, b, c, c]),
            facing => {
                let corners = if facing > 0 {
                    [a, b, c, c]
                } else {
                    [a, c, b, b]
                };
                self.add(part, Shape::Area, corners, blur)
            }
        }
    }

    /// Adds a planar quad as one cell, if it is clearly convex on the screen.
    #[inline]
    fn add_if_convex(&mut self, part: u32, [a, b, c, d]: [u32; 4], blur: f32) -> Result<bool> {
        let turns = [[a, b, c], [b, c, d], [c, d, a], [d, a, b]];
        match turns.into_iter().map(|turn| self.facing(turn)).sum() {
            4 => self.add(part, Shape::Area, [a, b, c, d], blur)?,
            -4 => self.add(part, Shape::Area, [a, d, c, b], blur)?,
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// A quad that is convex in its own plane, but may be edge-on or have corners that coincide.
    fn add_tile(&mut self, part: u32, [a, b, c, d]: [u32; 4], blur: f32) -> Result<()> {
        if self.add_if_convex(part, [a, b, c, d], blur)? {
            return Ok(());
        }
        for triangle in [[a, b, c], [a, c, d]] {
            let [p, q, r] = self.at(triangle);
            let (u, v) = (minus(q, p), minus(r, p));
            if length(cross(u, v)) > self.tolerance.screen * (length(u) + length(v)) {
                self.add_triangle(part, triangle, blur)?;
            }
        }
        Ok(())
    }

    /// A planar polygon of four corners or more, which belongs to `item`. Returns false if its
    /// outline crosses itself.
    pub(super) fn add_planar(
        &mut self,
        part: u32,
        ring: &[u32],
        item: u32,
        budget: &mut Budget,
    ) -> Result<bool> {
        let origin = self.points[ring[0] as usize];
        let offsets = ring[1..]
            .iter()
            .map(|&k| minus(self.points[k as usize], origin));
        let normal = spanning_normal(offsets.clone());
        let rise = offsets.fold(0.0, |rise, offset| most(rise, dot(offset, normal).abs()));
        // A cell's plane may stray as far as the corners do, on either side, at both its ends.
        let blur = least(4.0 * rise / most(normal[2].abs(), f64::MIN_POSITIVE), 4.0) as f32;
        if let Ok(quad) = ring.try_into()
            && self.add_if_convex(part, quad, blur)?
        {
            return Ok(true);
        }

        // Tile it as seen along its normal, so that it doesn't matter if it is edge-on.
        let axis = main_axis(normal);
        let face_on = ring.iter().map(|&k| along(axis, self.points[k as usize]));
        let face_on = memory::collected(face_on)?;
        let (first, slack) = (self.all.len(), self.tolerance.screen);
        if is_convex(&face_on, slack) {
            self.add_convex(part, ring, blur)?;
            if self.all.len() > first {
                return Ok(true);
            }
        }
        // For each edge, the width over which it has a cell beside it.
        let mut lined = memory::filled(0.0, ring.len())?;
        let mut windings = Windings::default();
        let spend = |steps| budget.spend(steps + CELL, item);
        trapezoids::cover(&face_on, slack, spend, |tile| {
            let (start, count) = (self.points.len() as u32, self.all.len());
            self.points
                .try_extend(tile.corners.map(|point| back_from(axis, point)))?;
            self.add_tile(part, [0, 1, 2, 3].map(|k| start + k), blur)?;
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
        if screen_distance(from, to) <= self.least_width() {
            return Ok(());
        }
        self.add(part, Shape::Wall, [a, b, b, b], blur)
    }

    /// Trims quads off all round, again and again. A fan's slivers would all have large boxes.
    fn add_convex(&mut self, part: u32, ring: &[u32], blur: f32) -> Result<()> {
        let last = ring.len() - 1;
        let mut stride = 1;
        while stride < last {
            for start in (0..last - stride).step_by(3 * stride) {
                let quad = [0, 1, 2, 3].map(|k| ring[last.min(start + k * stride)]);
                self.add_tile(part, quad, blur)?;
            }
            stride *= 3;
        }
        Ok(())
    }
}

/// Whether a ring goes round once, and turns one way only.
fn is_convex(ring: &[Vector], slack: f64) -> bool {
    let mut steps = ring
        .iter()
        .zip(ring[1..].iter().chain(ring))
        .map(|(&a, &b)| minus(b, a));
    let reach = |step: &Vector| step[0].abs() + step[1].abs();
    let Some(first) = steps.find(|step| reach(step) > slack) else {
        return true;
    };
    let (mut last, mut turned) = (first, [false; 2]);
    let (mut heading, mut reversals) = (0.0, 0);
    for step in steps.filter(|step| reach(step) > slack).chain([first]) {
        let (bend, straight) = (
            turn([0.0; 3], last, step),
            slack * least(reach(&last), reach(&step)),
        );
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
