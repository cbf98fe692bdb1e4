//! The quick test that two cells don't overlap.
//!
//! Nothing is fused, so both instruction sets give the same answer, whichever cell asks.

use super::cells::{Cells, Shape};
use super::vector::Vector;
use crate::simd::{Isa, Lanes};

/// A cell's edges in lanes, to rule out its many neighbours with few branches.
pub(super) struct Window<I: Isa> {
    shape: Shape,
    corners: [Vector; 4],
    starts: [I::F64x4; 2],
    edges: [I::F64x4; 2],
    lengths: I::F64x4,
}

impl<I: Isa> Window<I> {
    #[inline(always)]
    pub(super) fn new(cells: &Cells, cell: u32) -> Self {
        let cell = &cells.all[cell as usize];
        let corners @ [a, b, c, d] = cells.at(cell.corners);
        let x = I::F64x4::load(&[a[0], b[0], c[0], d[0]]);
        let y = I::F64x4::load(&[a[1], b[1], c[1], d[1]]);
        let dx = I::F64x4::load(&[b[0], c[0], d[0], a[0]]) - x;
        let dy = I::F64x4::load(&[b[1], c[1], d[1], a[1]]) - y;
        Self {
            shape: cell.shape,
            corners,
            starts: [x, y],
            edges: [dx, dy],
            lengths: dx.abs() + dy.abs(),
        }
    }

    /// False if an edge of either cell parts them. For two areas, true means that they overlap.
    #[inline(always)]
    pub(super) fn may_overlap(&self, cells: &Cells, cell: u32) -> bool {
        let other = Self::new(cells, cell);
        let slack = match (self.shape, other.shape) {
            (Shape::Area, Shape::Area) => cells.tolerance.screen,
            // A wall's corners turn neither way, so its edges have no outside.
            (Shape::Wall, _) | (_, Shape::Wall) => return true,
            // A stroke that runs along an outline needs an order, so it must be well clear.
            _ => -8.0 * cells.tolerance.screen,
        };
        (self.edges_clear_of(&other, slack) | other.edges_clear_of(self, slack)).bits() == 0
    }

    /// The edges that the other cell gets less than `slack` inside of. One of no length, from a
    /// repeated corner, is never clear, as its margin is zero.
    #[inline(always)]
    fn edges_clear_of(&self, other: &Self, slack: f64) -> I::F64x4 {
        let [a, b, c, d] = other.corners;
        let first = self.turns(a).max(self.turns(b));
        let second = self.turns(c).max(self.turns(d));
        first.max(second).lt(self.lengths * I::F64x4::splat(slack))
    }

    #[inline(always)]
    fn turns(&self, point: Vector) -> I::F64x4 {
        let ([x, y], [dx, dy]) = (self.starts, self.edges);
        dx * (I::F64x4::splat(point[1]) - y) - dy * (I::F64x4::splat(point[0]) - x)
    }
}
