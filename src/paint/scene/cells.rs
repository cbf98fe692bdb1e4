//! The convex cells that pairs are tested with. A part of the picture has one or more.

use crate::Result;
use crate::array::Each;
use crate::memory::TryGrow;
use crate::paint::geometry::*;
use crate::paint::project::Tolerance;

/// What a cell looks like on the screen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Shape {
    /// A triangle or convex quad, with its corners turning left.
    Area,
    /// The same, seen edge-on.
    Wall,
    Line,
    Dot,
}

/// It holds its own corners and slope, so that testing a pair reads two places in memory.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Cell {
    /// x, y and depth of each corner. A cell with fewer than four repeats its last.
    pub(crate) rows: [[f64; 4]; 3],
    /// How depth falls along x and y: for an area, or for a line if it is level across it.
    pub(crate) slope: [f64; 2],
    pub(crate) part: u32,
    /// Its part's turn.
    pub(crate) turn: u32,
    /// How far in depth a polygon that is only nearly planar may be from this cell's plane.
    pub(crate) blur: f32,
    pub(crate) shape: Shape,
    /// False where an outline winds round it an even number of times, so that it hides nothing.
    pub(crate) is_filled: bool,
}

impl Cell {
    #[inline(always)]
    pub(crate) fn corners(&self) -> [Vector; 4] {
        let [x, y, z] = &self.rows;
        [
            [x[0], y[0], z[0]],
            [x[1], y[1], z[1]],
            [x[2], y[2], z[2]],
            [x[3], y[3], z[3]],
        ]
    }
}

/// The edges of a cell, without the one that a repeated corner makes.
#[inline(always)]
pub(crate) fn edges([a, b, c, d]: [Vector; 4]) -> impl Iterator<Item = (Vector, Vector)> {
    let count = if c == d { 3 } else { 4 };
    [(a, b), (b, c), (d, a), (c, d)].into_iter().take(count)
}

pub(crate) struct Cells {
    /// The figure's vertices in the frame's units, then any others that the part being added needs.
    pub(crate) points: Vec<Vector>,
    pub(crate) all: Vec<Cell>,
    /// Each cell's part again, close together.
    pub(crate) owners: Vec<u32>,
    pub(crate) tolerance: Tolerance,
}

impl Cells {
    #[inline(always)]
    pub(crate) fn at<const N: usize>(&self, corners: [u32; N]) -> [Vector; N] {
        corners.each(|corner| self.points[corner as usize])
    }

    #[inline(always)]
    pub(crate) fn corners(&self, cell: u32) -> [Vector; 4] {
        self.all[cell as usize].corners()
    }

    /// Whether a cell's part has other cells. Those of one part stand together.
    pub(crate) fn has_siblings(&self, cell: u32) -> bool {
        let part = |cell: u32| self.owners.get(cell as usize);
        [cell.wrapping_sub(1), cell + 1]
            .map(part)
            .contains(&part(cell))
    }

    pub(crate) fn add_point(&mut self, point: Vector) -> Result<u32> {
        self.points.try_push(point)?;
        Ok(self.points.len() as u32 - 1)
    }

    #[inline(always)]
    pub(super) fn add(
        &mut self,
        part: u32,
        shape: Shape,
        corners: [u32; 4],
        blur: f32,
    ) -> Result<()> {
        let [a, b, c, d] = self.at(corners);
        let [x, y, z] = match shape {
            Shape::Area => cross(minus(c, a), minus(d, b)),
            _ => cross(minus(b, a), [a[1] - b[1], b[0] - a[0], 0.0]),
        };
        self.owners.try_push(part)?;
        self.all.try_push(Cell {
            rows: [0, 1, 2].each(|axis| [a[axis], b[axis], c[axis], d[axis]]),
            slope: [x / z, y / z],
            part,
            blur,
            shape,
            turn: 0,
            is_filled: true,
        })
    }

    /// Cells must be wider than this to have an inside that survives the tolerance.
    #[inline(always)]
    pub(super) fn min_width(&self) -> f64 {
        4.0 * self.tolerance.screen
    }

    /// A segment, or a marker if the ends are the same.
    pub(crate) fn add_line(&mut self, part: u32, [a, b]: [u32; 2]) -> Result<()> {
        self.add_thin(part, Shape::Line, [a, b, b, b])
    }

    /// A line or a wall, which may be seen end-on.
    fn add_thin(&mut self, part: u32, shape: Shape, corners: [u32; 4]) -> Result<()> {
        let [width, height, _] = Extent::of(self.at(corners)).size();
        if width + height > self.min_width() {
            return self.add(part, shape, corners, 0.0);
        }
        self.add_dot(part, &corners)
    }

    /// Of corners that appear in one place, only the nearest shows.
    pub(super) fn add_dot(&mut self, part: u32, corners: &[u32]) -> Result<()> {
        let nearest = best(corners, |&&corner| -self.points[corner as usize][2]);
        self.add(part, Shape::Dot, [*nearest.unwrap_or(&0); 4], 0.0)
    }

    /// Which way a triangle turns on the screen, or zero if it is edge-on.
    #[inline(always)]
    pub(crate) fn facing(&self, corners: [u32; 3]) -> i32 {
        let [a, b, c] = self.at(corners);
        let thin = self.min_width() * (screen_distance(a, b) + screen_distance(a, c));
        let area = turn(a, b, c);
        i32::from(area > thin) - i32::from(area < -thin)
    }

    #[inline(always)]
    pub(crate) fn add_triangle(&mut self, part: u32, [a, b, c]: [u32; 3], blur: f32) -> Result<()> {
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
}
