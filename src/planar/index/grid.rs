//! A grid over a large area, which knows the side of each cell that no leaf's box reaches.
//!
//! A point in such a cell needs no ray. It rests on one fact, which rounding keeps: a larger
//! coordinate never gets an earlier cell.

use super::seams::{LAST_SEAM, Seam};
use crate::planar::geometry::{Bounds, Point};
use crate::planar::tree::BoxTree;
use crate::{Location, Result, memory};

/// More cells answer more points at once, but take a byte each, and time to fill.
const CELLS_PER_LEAF: usize = 16;
/// With fewer leaves, their boxes would leave few cells clear.
const MIN_LEAVES: usize = 16;
/// Across less than this, the cells to a unit of length might overflow.
const MIN_EXTENT: f64 = 1e-100;
/// A cell that is neither outside (0) nor inside (1).
const NEAR_OUTLINE: u8 = 2;

pub(crate) struct Grid {
    origin: Point,
    /// Cells to a unit of length.
    scale: [f64; 2],
    /// Columns and rows.
    size: [u32; 2],
    cells: Vec<u8>,
}

impl Grid {
    /// `seams` holds the seam before each leaf of `tree`. `None` for an area with too few edges to
    /// gain from a grid, or with no width or height.
    pub(crate) fn new(tree: &BoxTree, seams: &[Seam]) -> Result<Option<Self>> {
        let extent = tree.bounds.size();
        if seams.len() < MIN_LEAVES || extent[0].min(extent[1]) < MIN_EXTENT {
            return Ok(None);
        }
        let cells = seams.len().saturating_mul(CELLS_PER_LEAF).min(1 << 30) as f64;
        let for_squares = (cells * extent[0] / extent[1]).sqrt();
        let columns = for_squares.clamp(8.0, cells / 8.0);
        let size = [columns as u32, (cells / columns) as u32];
        let mut grid = Self {
            origin: tree.bounds.low,
            scale: [0, 1].map(|axis| f64::from(size[axis]) / extent[axis]),
            size,
            cells: Vec::new(),
        };
        grid.cells = grid.classify(tree, seams)?;
        Ok(Some(grid))
    }

    #[inline(always)]
    fn cell(&self, axis: usize, coordinate: f64) -> usize {
        let cell = ((coordinate - self.origin[axis]) * self.scale[axis]) as u32;
        cell.min(self.size[axis] - 1) as usize
    }

    /// Each leaf marks the corners of its box, and running sums fill the boxes in, so that large
    /// boxes cost no more than small ones. A sum's low bits count the boxes over its cell. Its top
    /// bit, which loses a carry, is the parity of the crossings to the west along the row's top.
    fn classify(&self, tree: &BoxTree, seams: &[Seam]) -> Result<Vec<u8>> {
        const CROSSING: u32 = 1 << 31;
        let [columns, rows] = self.size.map(|size| size as usize);
        let stride = columns + 1;
        let mut marks = memory::filled(0u32, stride * (rows + 1))?;
        let mut mark = |row: usize, column: usize, step: u32| {
            let mark = &mut marks[row * stride + column];
            *mark = mark.wrapping_add(step);
        };
        let mut before = [0; 2];
        for leaf in 0..seams.len() {
            let Bounds { low, high } = tree.item(leaf);
            let [west, east] = [low[0], high[0]].map(|x| self.cell(0, x));
            let [south, north] = [low[1], high[1]].map(|y| self.cell(1, y));
            for (row, step) in [(south, 1), (north + 1, u32::MAX)] {
                mark(row, west, step);
                mark(row, east + 1, step.wrapping_neg());
            }
            let after = seams.get(leaf + 1).unwrap_or(&LAST_SEAM);
            let after = after.map(|y| self.cell(1, y));
            for row in [before[0], before[1], after[0], after[1]] {
                mark(row, west, CROSSING);
            }
            before = after;
        }

        let mut cells = memory::filled(0u8, columns * rows)?;
        let mut sums = memory::filled(0u32, columns)?;
        for (row, marks) in cells.chunks_mut(columns).zip(marks.chunks(stride)) {
            let mut change = 0u32;
            for (sum, &mark) in sums.iter_mut().zip(marks) {
                change = change.wrapping_add(mark);
                *sum = sum.wrapping_add(change);
            }
            for (cell, &sum) in row.iter_mut().zip(&sums) {
                *cell = match sum & !CROSSING {
                    0 => u8::from(sum != 0),
                    _ => NEAR_OUTLINE,
                };
            }
        }
        Ok(cells)
    }

    /// Where `point`, which is within the area's box, lies, or `None` near the outline.
    #[inline(always)]
    pub(crate) fn locate(&self, point: Point) -> Option<Location> {
        let row = self.cell(1, point[1]) * self.size[0] as usize;
        let cell = self.cells[row + self.cell(0, point[0])];
        (cell != NEAR_OUTLINE).then_some(Location::inside_if(cell == 1))
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.cells.capacity()
    }
}
