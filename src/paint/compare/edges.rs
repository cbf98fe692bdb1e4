//! A cell's edges on the screen, in lanes. Nothing is fused, so all instruction sets agree.

use crate::paint::scene::{Cell, Shape};
use crate::simd::{Isa, Lanes};

pub(super) struct EdgeLanes<I: Isa> {
    starts: [I::F64x4; 2],
    runs: [I::F64x4; 2],
    /// An edge from a repeated corner has no length, and so never parts two cells.
    pub(super) lengths: I::F64x4,
    /// False for a wall, whose corners turn neither way.
    has_sides: bool,
}

impl<I: Isa> EdgeLanes<I> {
    #[inline(always)]
    pub(super) fn of(cell: &Cell) -> Self {
        let rows = [cell.rows[0], cell.rows[1]];
        let starts = each!(rows, |row| I::F64x4::load(&row));
        let ends = each!(rows, |[a, b, c, d]| I::F64x4::load(&[b, c, d, a]));
        let [dx, dy] = [ends[0] - starts[0], ends[1] - starts[1]];
        Self {
            starts,
            runs: [dx, dy],
            lengths: dx.abs() + dy.abs(),
            has_sides: cell.shape != Shape::Wall,
        }
    }

    /// For each of two depths, whether there is an edge that a cell gets less far inside of.
    #[inline(always)]
    pub(super) fn keep_out(&self, cell: &Cell, depths: [f64; 2]) -> [bool; 2] {
        let first = self.turns(cell, 0).max(self.turns(cell, 1));
        let reach = first.max(self.turns(cell, 2).max(self.turns(cell, 3)));
        let outer = reach.lt(self.lengths * I::F64x4::splat(depths[0])).bits() != 0;
        let inner = reach.lt(self.lengths * I::F64x4::splat(depths[1])).bits() != 0;
        [outer & self.has_sides, inner | !self.has_sides]
    }

    #[inline(always)]
    pub(super) fn turns(&self, cell: &Cell, corner: usize) -> I::F64x4 {
        self.turns_to([cell.rows[0][corner], cell.rows[1][corner]])
    }

    /// How far a point lies to the left of each edge, times the edge's length.
    #[inline(always)]
    pub(super) fn turns_to(&self, [to_x, to_y]: [f64; 2]) -> I::F64x4 {
        let ([x, y], [dx, dy]) = (self.starts, self.runs);
        dx * (I::F64x4::splat(to_y) - y) - dy * (I::F64x4::splat(to_x) - x)
    }
}
