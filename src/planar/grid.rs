//! A grid over a large area, which knows the side of each cell that no edge comes near.
//!
//! A point in such a cell needs no ray, and any other needs one only as far as the next such cell.
//! It rests on one fact, which rounding keeps: a larger coordinate never gets an earlier cell.

use super::Point;
use super::bounds::Bounds;
use super::edges::Edge;
use super::outline::Landmark;
use crate::{Result, memory};

/// More cells answer more points at once, at a byte each.
const CELLS_PER_EDGE: usize = 4;
/// The distance that stands for no clear cell within reach.
const TOO_FAR: u8 = 127;

#[derive(Clone)]
pub(super) struct Grid {
    origin: Point,
    /// Cells to a unit of length, and the reverse in `x`.
    scale: [f64; 2],
    cell_width: f64,
    /// Columns and rows.
    size: [u32; 2],
    /// Twice the distance east to the nearest clear cell, plus 1 if that is inside.
    cells: Vec<u8>,
}

impl Grid {
    /// `None` for an area with too few edges to gain from a grid, or with no width or height.
    pub(super) fn new(
        bounds: &Bounds,
        count: usize,
        edges: impl Iterator<Item = Edge>,
    ) -> Result<Option<Self>> {
        let extent = bounds.size();
        if count <= 64 || extent[0] < 1e-100 || extent[1] < 1e-100 {
            return Ok(None);
        }
        let cells = count.saturating_mul(CELLS_PER_EDGE).min(1 << 30) as f64;
        let columns = (cells * extent[0] / extent[1])
            .sqrt()
            .clamp(8.0, cells / 8.0);
        let size = [columns as u32, (cells / columns) as u32];
        let mut grid = Self {
            origin: bounds.min,
            scale: [0, 1].map(|axis| f64::from(size[axis]) / extent[axis]),
            cell_width: extent[0] / f64::from(size[0]),
            size,
            cells: Vec::new(),
        };
        grid.cells = grid.classify(edges)?;
        Ok(Some(grid))
    }

    #[inline(always)]
    fn cell(&self, axis: usize, coordinate: f64) -> usize {
        let cell = ((coordinate - self.origin[axis]) * self.scale[axis]) as u32;
        cell.min(self.size[axis] - 1) as usize
    }

    /// Each edge marks the corners of its box, and running sums fill the boxes in, so that long
    /// edges cost no more than short ones.
    fn classify(&self, edges: impl Iterator<Item = Edge>) -> Result<Vec<u8>> {
        let [columns, rows] = self.size.map(|size| size as usize);
        let stride = columns + 1;
        let mut corners = memory::filled(0u32, stride * (rows + 1))?;
        // At first: whether an odd number of edges start or stop crossing into the row above.
        let mut cells = memory::filled(0u8, columns * rows)?;
        for edge in edges {
            let Bounds { min, max } = edge.bounds();
            let [west, east] = [min[0], max[0]].map(|x| self.cell(0, x));
            let [south, north] = [min[1], max[1]].map(|y| self.cell(1, y));
            for (row, step) in [(south, 1), (north + 1, -1)] {
                for (column, step) in [(west, step), (east + 1, -step)] {
                    let corner = &mut corners[row * stride + column];
                    *corner = corner.wrapping_add_signed(step);
                }
            }
            cells[south * columns + west] ^= 1;
            cells[north * columns + west] ^= 1;
        }

        // For each column: the boxes that cover it, and the parity of the edges from the row below.
        let mut covers = memory::filled(0u32, columns)?;
        let mut crossings = memory::filled(0u8, columns)?;
        for (row, corners) in cells.chunks_mut(columns).zip(corners.chunks(stride)) {
            let mut change = 0u32;
            for (cover, &corner) in covers.iter_mut().zip(corners) {
                change = change.wrapping_add(corner);
                *cover = cover.wrapping_add(change);
            }
            let (mut inside, mut code) = (0, 2 * TOO_FAR);
            for ((cell, crossing), &cover) in row.iter_mut().zip(&mut crossings).zip(&covers).rev()
            {
                inside ^= *crossing;
                *crossing ^= *cell;
                code = if cover == 0 {
                    inside
                } else {
                    code.saturating_add(2)
                };
                *cell = code;
            }
        }
        Ok(cells)
    }

    /// `point` is within the area's box.
    #[inline(always)]
    pub(super) fn landmark(&self, point: Point) -> Landmark {
        let column = self.cell(0, point[0]);
        let code = self.cells[self.cell(1, point[1]) * self.size[0] as usize + column];
        let (distance, inside) = (code / 2, code & 1 != 0);
        if distance == 0 {
            let x = point[0];
            return Landmark { x, inside };
        }
        let clear = column + usize::from(distance);
        let x = self.origin[0] + (f64::from(clear as u32) + 0.5) * self.cell_width;
        // Far from zero, a cell may be too narrow to hold any double.
        if distance == TOO_FAR || self.cell(0, x) != clear {
            return Landmark::FAR_EAST;
        }
        Landmark { x, inside }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.cells.capacity()
    }
}
