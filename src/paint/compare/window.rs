//! The quick tests of a pair of cells, with a cell's corners in lanes.
//!
//! Nothing is fused, so all instruction sets give the same answer, whichever cell asks.

use super::contact::{ALONGSIDE, MAX_PLAY};
use super::edges::EdgeLanes;
use crate::paint::geometry::{cross, length, scaled};
use crate::paint::scene::{Cell, Cells, Plane, Shape};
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
    edges: EdgeLanes<I>,
    /// How far inside all edges another cell must get, to meet this one and to overlap it for sure:
    /// if the other is an area, and if not.
    depths: [[f64; 2]; 2],
}

impl<'a, I: Isa> Window<'a, I> {
    #[inline(always)]
    pub(crate) fn new(cell: &'a Cell, cells: &Cells) -> Self {
        // A stroke that runs along an outline needs an order, so it must be well clear.
        let slack = cells.tolerance.screen;
        let thin = [-2.0 * cells.crack(cell), 8.0 * slack];
        let is_area = cell.shape == Shape::Area;
        Self {
            cell,
            edges: EdgeLanes::of(cell),
            depths: [if is_area { [slack; 2] } else { thin }, thin],
        }
    }

    /// The separating axis test, on the edges of both. It is never in doubt about two areas.
    #[inline(always)]
    pub(crate) fn meeting(&self, other: &Cell) -> Meeting {
        let depths = self.depths[usize::from(other.shape != Shape::Area)];
        let ours = self.edges.keep_out(other, depths);
        let theirs = EdgeLanes::<I>::of(other).keep_out(self.cell, depths);
        let meets = !(ours[0] | theirs[0]);
        let overlaps = meets & !(ours[1] | theirs[1]);
        match usize::from(meets) + usize::from(overlaps) {
            0 => Meeting::Apart,
            1 => Meeting::InDoubt,
            _ => Meeting::Overlap,
        }
    }
}

/// Whether a line merely ends on the outline of an area, or at the end of another line, as the
/// edges of a mesh do on most of their neighbours. That calls for no order.
#[inline(always)]
pub(super) fn only_ends_on<I: Isa>(line: &Cell, other: &Cell, cells: &Cells) -> bool {
    let edges = EdgeLanes::<I>::of(other);
    let (from, to) = (edges.turns(line, 0), edges.turns(line, 1));
    let outside = I::F64x4::splat(-ALONGSIDE * cells.crack(line));
    let on = I::F64x4::splat(0.5 * cells.tolerance.screen);
    let leaves = from.min(to).lt(edges.lengths * outside);
    let stays_out = from.max(to).le(edges.lengths * on);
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
pub(super) struct PlaneSide {
    /// It is behind, though it may reach the plane if it lies at a clear angle.
    pub(super) is_behind: bool,
    pub(super) is_in_front: bool,
    /// It is in front of the plane, or in it.
    pub(super) is_never_behind: bool,
}

/// Only an area has a plane. Otherwise nothing is known.
#[inline(always)]
pub(super) fn side_of<I: Isa>(cell: &Cell, other: &Cell, cells: &Cells) -> PlaneSide {
    let (plane, tolerance) = (Plane::of(other, cells), &cells.tolerance);
    // Twice the widest tolerance that their contact could have, so that the two never disagree.
    let mut clear = 2.0 * (plane.doubt + tolerance.max_depth() + f64::from(other.blur + cell.blur));
    let mut far = AT_AN_ANGLE * clear;
    if tolerance.has_play() {
        clear += 2.0 * MAX_PLAY * tolerance.max_play(plane.normal);
        // A small cell's plane may then tilt far from a large one that it ties with.
        far = match cell.shape {
            Shape::Area => f64::INFINITY,
            _ => AT_AN_ANGLE * clear,
        };
    }
    let [x, y, z] = each!(|k| I::F64x4::load(&cell.rows[k]) - I::F64x4::splat(other.rows[k][0]));
    let heights = x * I::F64x4::splat(other.slope[0]) + y * I::F64x4::splat(other.slope[1]) + z;
    let behind = I::F64x4::splat(0.0).lt(heights).bits();
    let in_front = heights.lt(I::F64x4::splat(0.0)).bits();
    let sizes = heights.abs();
    let on = sizes.le(I::F64x4::splat(tolerance.min_depth)).bits();
    let is_clear = I::F64x4::splat(clear).lt(sizes).bits() == 0b1111;
    let is_steep = I::F64x4::splat(far).lt(sizes).bits() != 0;
    let is_area = other.shape == Shape::Area;
    let is_decided = is_area & (is_clear | is_steep);
    PlaneSide {
        is_behind: is_decided & (behind | on == 0b1111),
        is_in_front: is_decided & (in_front | on == 0b1111),
        is_never_behind: is_area & (in_front | on == 0b1111),
    }
}

/// Whether the first cell is clearly behind the second, and whether it is clearly in front, by a
/// plane along the longest edges of both. Long, thin cells mostly reach through each other's own.
#[inline(always)]
pub(super) fn skew_order<I: Isa>(first: &Cell, second: &Cell, cells: &Cells) -> [bool; 2] {
    let normal = cross(first.run(), second.run());
    let normal @ [x, y, z] = scaled(normal, 1f64.copysign(normal[2]));
    let tolerance = &cells.tolerance;
    let clear = 4.0 * tolerance.screen * length(normal)
        + z * (2.0 * tolerance.max_depth() + f64::from(first.blur + second.blur))
        + 2.0 * tolerance.max_play(normal);
    let splat = I::F64x4::splat;
    let heights = inlined!(|cell: &Cell| {
        let [xs, ys, zs] = each!(|axis| I::F64x4::load(&cell.rows[axis]));
        xs * splat(x) + ys * splat(y) + zs * splat(z)
    });
    let (ours, theirs) = (heights(first), heights(second));
    let middle = splat(0.5 * (ours.to_array()[0] + theirs.to_array()[0]));
    let (low, high) = (middle - splat(clear), middle + splat(clear));
    let is_behind = (theirs.lt(low) & high.lt(ours)).bits() == 0b1111;
    [is_behind, (ours.lt(low) & high.lt(theirs)).bits() == 0b1111]
}
