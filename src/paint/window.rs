//! The quick test that two areas don't overlap.
//!
//! Nothing is fused, so both instruction sets give the same answer, whichever area asks.

use super::vector::Vector;
use crate::simd::{Isa, Lanes};

/// An area's corners and edges in lanes, to rule out its many neighbours without a branch.
pub(super) struct Window<I: Isa> {
    corners: [I::F64x4; 2],
    edges: [I::F64x4; 2],
    margins: I::F64x4,
    slack: f64,
}

impl<I: Isa> Window<I> {
    #[inline(always)]
    pub(super) fn new([a, b, c, d]: [Vector; 4], slack: f64) -> Self {
        let x = I::F64x4::load(&[a[0], b[0], c[0], d[0]]);
        let y = I::F64x4::load(&[a[1], b[1], c[1], d[1]]);
        let dx = I::F64x4::load(&[b[0], c[0], d[0], a[0]]) - x;
        let dy = I::F64x4::load(&[b[1], c[1], d[1], a[1]]) - y;
        Self {
            corners: [x, y],
            edges: [dx, dy],
            margins: (dx.abs() + dy.abs()) * I::F64x4::splat(slack),
            slack,
        }
    }

    /// Whether an edge of either area has all of the other outside it, or on it.
    #[inline(always)]
    pub(super) fn is_apart_from(&self, other: [Vector; 4]) -> bool {
        let theirs = Self::new(other, self.slack);
        let [x, y] = self.corners;
        let (x, y) = (x.to_array(), y.to_array());
        let ours = [0, 1, 2, 3].map(
            #[inline(always)]
            |k| [x[k], y[k], 0.0],
        );
        (self.edges_clear_of(other) | theirs.edges_clear_of(ours)).bits() != 0
    }

    /// The edge of no length that a triangle has is never clear, as its margin is zero.
    #[inline(always)]
    fn edges_clear_of(&self, [a, b, c, d]: [Vector; 4]) -> I::F64x4 {
        let deepest = self
            .turns(a)
            .max(self.turns(b))
            .max(self.turns(c).max(self.turns(d)));
        deepest.lt(self.margins)
    }

    #[inline(always)]
    fn turns(&self, point: Vector) -> I::F64x4 {
        let ([x, y], [dx, dy]) = (self.corners, self.edges);
        dx * (I::F64x4::splat(point[1]) - y) - dy * (I::F64x4::splat(point[0]) - x)
    }
}
