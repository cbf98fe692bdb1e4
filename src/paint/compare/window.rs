//! The quick tests of a pair of cells, with a cell's corners in lanes.
//!
//! Nothing is fused, so all instruction sets give the same answer, whichever cell asks.

use super::contact::MAX_PLAY;
use super::edges::Edges;
use crate::paint::scene::cells::{Cell, Cells, Shape};
use crate::paint::scene::plane::Plane;
use crate::simd::{Isa, Lanes};

/// A cell lies at a clear angle to a plane if it rises this many times the tolerance from it.
const AT_AN_ANGLE: f64 = 1024.0;

/// What the quick test knows of two cells on the screen.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Meeting {
    Apart,
    /// They may touch, overlap, or lie just apart.
    InDoubt,
    Overlap,
}

/// One cell, ready to be tested against its many neighbours.
pub(crate) struct Window<'a, I: Isa> {
    cell: &'a Cell,
    edges: Edges<I>,
    /// How far inside all edges another cell must get, to meet this one and to overlap it for sure:
    /// if the other is an area, and if not.
    depths: [[f64; 2]; 2],
}

impl<'a, I: Isa> Window<'a, I> {
    #[inline(always)]
    pub(crate) fn new(cell: &'a Cell, slack: f64) -> Self {
        // A stroke that runs along an outline needs an order, so it must be well clear.
        let thin = [-8.0 * slack, 8.0 * slack];
        Self {
            cell,
            edges: Edges::of(cell),
            depths: [
                if cell.shape == Shape::Area {
                    [slack; 2]
                } else {
                    thin
                },
                thin,
            ],
        }
    }

    /// The separating axis test, on the edges of both. It is never in doubt about two areas.
    #[inline(always)]
    pub(crate) fn meeting(&self, other: &Cell) -> Meeting {
        let depths = self.depths[usize::from(other.shape != Shape::Area)];
        let (ours, theirs) = (
            self.edges.keep_out(other, depths),
            Edges::<I>::of(other).keep_out(self.cell, depths),
        );
        let meets = !(ours[0] | theirs[0]);
        let overlaps = meets & !(ours[1] | theirs[1]);
        [Meeting::Apart, Meeting::InDoubt, Meeting::Overlap]
            [usize::from(meets) + usize::from(overlaps)]
    }
}

/// Whether a line merely ends on the outline of an area, or at the end of another line, as the
/// edges of a mesh do on most of their neighbours. That calls for no order.
#[inline(always)]
pub(super) fn only_ends_on<I: Isa>(line: &Cell, other: &Cell, slack: f64) -> bool {
    let edges = Edges::<I>::of(other);
    let (from, to) = (edges.turns(line, 0), edges.turns(line, 1));
    let leaves = from
        .min(to)
        .lt(edges.lengths * I::F64x4::splat(-8.0 * slack));
    let stays_out = from
        .max(to)
        .le(edges.lengths * I::F64x4::splat(0.5 * slack));
    let ([a, b, ..], [c, d, ..]) = (line.corners(), other.corners());
    (leaves & stays_out).bits() != 0
        && match other.shape {
            Shape::Area => true,
            Shape::Line => a == c || a == d || b == c || b == d,
            _ => false,
        }
}

/// How a cell lies against the plane of another.
#[derive(Clone, Copy)]
pub(super) struct Side {
    /// It is behind, though it may reach the plane if it lies at a clear angle.
    pub(super) is_behind: bool,
    pub(super) is_in_front: bool,
    /// It is in front of the plane, or in it.
    pub(super) is_never_behind: bool,
}

/// Only an area has a plane, or a line for another line. Otherwise nothing is known.
#[inline(always)]
pub(super) fn side_of<I: Isa>(cell: &Cell, other: &Cell, cells: &Cells) -> Side {
    let (plane, tolerance) = (Plane::of(other, cells), &cells.tolerance);
    // Twice the widest tolerance that their contact could have, so that the two never disagree.
    let mut clear = 2.0 * (plane.doubt + tolerance.max_depth() + f64::from(other.blur + cell.blur));
    let mut far = AT_AN_ANGLE * clear;
    if tolerance.has_play() {
        clear += 2.0 * MAX_PLAY * tolerance.max_play(plane.normal);
        // A small cell's plane may then tilt far from a large one that it ties with.
        far = if other.shape == Shape::Area && cell.shape == Shape::Area {
            f64::INFINITY
        } else {
            AT_AN_ANGLE * clear
        };
    }
    let [x, y, z] = &cell.rows;
    let x = I::F64x4::load(x) - I::F64x4::splat(other.rows[0][0]);
    let y = I::F64x4::load(y) - I::F64x4::splat(other.rows[1][0]);
    let z = I::F64x4::load(z) - I::F64x4::splat(other.rows[2][0]);
    let heights = x * I::F64x4::splat(other.slope[0]) + y * I::F64x4::splat(other.slope[1]) + z;
    let (behind, in_front) = (
        I::F64x4::splat(0.0).lt(heights).bits(),
        heights.lt(I::F64x4::splat(0.0)).bits(),
    );
    let sizes = heights.abs();
    let on = sizes.le(I::F64x4::splat(tolerance.min_depth())).bits();
    let is_clear = I::F64x4::splat(clear).lt(sizes).bits() == 0b1111;
    let is_steep = I::F64x4::splat(far).lt(sizes).bits() != 0;
    let (is_area, are_lines) = (
        other.shape == Shape::Area,
        (other.shape == Shape::Line) & (cell.shape == Shape::Line),
    );
    let is_decided = is_area & (is_clear | is_steep) | are_lines & is_clear;
    Side {
        is_behind: is_decided & (behind | on == 0b1111),
        is_in_front: is_decided & (in_front | on == 0b1111),
        is_never_behind: is_area & (in_front | on == 0b1111),
    }
}
