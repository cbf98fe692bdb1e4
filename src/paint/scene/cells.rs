//! The convex cells that pairs are tested with. A part of the picture has one or more.

use std::ops::Index;

use crate::memory::TryGrow;
use crate::paint::geometry::*;
use crate::paint::project::Tolerance;
use crate::{Each, Result};

/// A crack is at most this share of the cell beside it, so that fine detail keeps its own gaps.
const CRACK_OF_CELL: f64 = 1e-3;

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
    /// Its part's depth key.
    pub(crate) depth_key: u32,
    /// How far in depth a polygon that is only nearly planar may be from this cell's plane.
    pub(crate) blur: f32,
    pub(crate) shape: Shape,
    /// The corner that its longest edge starts from.
    longest: u8,
    /// False where an outline winds round it an even number of times, so that it hides nothing.
    pub(crate) is_filled: bool,
}

impl Cell {
    /// Its longest edge on the screen.
    pub(crate) fn run(&self) -> Vector {
        let from = usize::from(self.longest);
        each!(|axis| self.rows[axis][(from + 1) % 4] - self.rows[axis][from % 4])
    }

    pub(crate) fn corners(&self) -> [Vector; 4] {
        let [x, y, z] = &self.rows;
        [0, 1, 2, 3].each(|k| [x[k], y[k], z[k]])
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

impl Index<u32> for Cells {
    type Output = Cell;

    fn index(&self, cell: u32) -> &Cell {
        &self.all[cell as usize]
    }
}

impl Cells {
    pub(crate) fn at<const N: usize>(&self, corners: [u32; N]) -> [Vector; N] {
        corners.each(|corner| self.points[corner as usize])
    }

    /// The widest gap beside a cell that doesn't count.
    pub(crate) fn crack(&self, cell: &Cell) -> f64 {
        let mut crack = self.tolerance.crack;
        if crack > 0.0 && cell.shape != Shape::Dot {
            crack = min(crack, CRACK_OF_CELL * length(cell.run()));
        }
        max(crack, 4.0 * self.tolerance.screen)
    }

    /// Whether a cell's part has other cells. Those of one part stand together.
    pub(crate) fn has_siblings(&self, cell: u32) -> bool {
        let part = |cell: u32| self.owners.get(cell as usize);
        part(cell.wrapping_sub(1)) == part(cell) || part(cell + 1) == part(cell)
    }

    #[inline(always)]
    pub(super) fn add(&mut self, part: u32, shape: Shape, at: [u32; 4], blur: f32) -> Result<()> {
        let [a, b, c, d] = self.at(at);
        let [x, y, z] = match shape {
            Shape::Area => cross(minus(c, a), minus(d, b)),
            _ => cross(minus(b, a), [a[1] - b[1], b[0] - a[0], 0.0]),
        };
        let lengths = [(a, b), (b, c), (c, d), (d, a)].each(|(p, q)| screen_distance(p, q));
        self.owners.try_push(part)?;
        self.all.try_push(Cell {
            rows: each!(|axis| [a[axis], b[axis], c[axis], d[axis]]),
            slope: [x / z, y / z],
            part,
            blur,
            shape,
            longest: best(0..4, |&k| lengths[usize::from(k)]).unwrap_or_default(),
            depth_key: 0,
            is_filled: true,
        })
    }

    /// Cells must be wider than this to have an inside that survives the tolerance.
    pub(super) fn min_width(&self) -> f64 {
        4.0 * self.tolerance.screen
    }

    /// A line or a wall, which may be seen end-on.
    pub(super) fn add_thin(&mut self, part: u32, shape: Shape, corners: [u32; 4]) -> Result<()> {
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
        facing(self.at(corners), self.min_width())
    }

    #[inline(always)]
    pub(crate) fn add_triangle(&mut self, part: u32, [a, b, c]: [u32; 3], blur: f32) -> Result<()> {
        match self.facing([a, b, c]) {
            0 => self.add_thin(part, Shape::Wall, [a, b, c, c]),
            1 => self.add(part, Shape::Area, [a, b, c, c], blur),
            _ => self.add(part, Shape::Area, [a, c, b, b], blur),
        }
    }
}
