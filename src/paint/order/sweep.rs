//! The direction in which parts are placed, and the boxes that go with it.

use super::bvh::{Aabb, HalfSpace};
use crate::paint::geometry::{Extent, Vector, best, dot, length, min, minus, scaled, turn};
use crate::paint::scene::cells::{Cell, Cells, Shape, edges};
use crate::paint::scene::plane::Plane;

/// About this many cells are read to choose the lean.
const SAMPLE: usize = 512;
/// A steeper lean would cost the boxes precision.
const MAX_LEAN: f64 = 4.0;

#[derive(Clone, Copy)]
pub(super) struct Sweep {
    pub(super) from_back: bool,
    /// Boxes measure depth along this direction. Any is right that falls along the sweep on each
    /// line of sight, so it leans to lie across the cells, which makes their boxes thin.
    axis: Vector,
}

impl Sweep {
    pub(super) fn new(cells: &Cells, from_back: bool) -> Self {
        // The least-squares slope of the edges, each weighed by its length.
        let [mut xx, mut xy, mut yy, mut xz, mut yz] = [0.0; 5];
        // An odd stride doesn't fall in step with the faces of boxes or the halves of quads.
        let sample = cells
            .all
            .iter()
            .step_by(6 * (cells.all.len() / (6 * SAMPLE)) + 1);
        for (from, to) in sample.flat_map(|cell| edges(cell.corners())) {
            let run @ [x, y, z] = minus(to, from);
            let [u, v] = [x, y].map(|part| part / (length(run) + f64::MIN_POSITIVE));
            [xx, xy, yy, xz, yz] = [xx + u * x, xy + u * y, yy + v * y, xz + u * z, yz + v * z];
        }
        // This keeps the lean small in a direction that few edges take.
        let damping = 0.01 * (xx + yy);
        let [xx, yy] = [xx + damping, yy + damping];
        let [x, y] = [xy * yz - yy * xz, xy * xz - xx * yz].map(|part| {
            (part / (xx * yy - xy * xy + f64::MIN_POSITIVE)).clamp(-MAX_LEAN, MAX_LEAN)
        });
        Self {
            from_back,
            axis: scaled([x, y, 1.0], if from_back { 1.0 } else { -1.0 }),
        }
    }

    /// Makes a turn to be painted a turn in this sweep, lowest first.
    #[inline]
    pub(super) fn turn(&self, turn: u32) -> u32 {
        if self.from_back { turn } else { !turn }
    }

    /// Puts a blocker and the cell that waits for it in the order of painting, or back again.
    #[inline]
    pub(super) fn painted(&self, [blocker, cell]: [u32; 2]) -> [u32; 2] {
        if self.from_back {
            [blocker, cell]
        } else {
            [cell, blocker]
        }
    }

    #[inline(always)]
    fn extent(&self, cell: &Cell) -> Extent {
        let [a, b, c, d] = cell.corners();
        let leaning = |point: Vector| [point[0], point[1], dot(self.axis, point)];
        Extent::of([leaning(a), leaning(b), leaning(c), leaning(d)])
    }

    #[inline(always)]
    pub(super) fn aabb(&self, cell: &Cell) -> Aabb {
        let Extent { low, high } = self.extent(cell);
        Aabb::new(low, high)
    }

    /// A box that meets or lies ahead of each cell that may block this one. Half-spaces narrow it,
    /// if the cell fills little of it.
    #[inline(always)]
    pub(super) fn region(&self, cell: &Cell, cells: &Cells) -> (Aabb, Option<[HalfSpace; 3]>) {
        let (tolerance, Extent { low, high }) = (&cells.tolerance, self.extent(cell));
        let across = 16.0 * tolerance.screen;
        let deep = 2.0 * tolerance.max_depth()
            + f64::from(cell.blur)
            + 4.0 * tolerance.max_play(self.axis)
            + 2.0 * MAX_LEAN * across;
        let aabb = Aabb::new(
            minus(low, [across, across, deep]),
            minus(high, [-across, -across, 0.0]),
        );
        let [a, b, c, d] = cell.corners();
        let is_thin =
            4.0 * (turn(a, b, c) + turn(a, c, d)) < (high[0] - low[0]) * (high[1] - low[1]);
        match cell.shape {
            Shape::Area | Shape::Line if is_thin => {
                (aabb, Some(self.half_spaces(cell, cells, [across, deep])))
            }
            _ => (aabb, None),
        }
    }

    /// One on each side of a cell's longest edge, and one that its plane bounds.
    fn half_spaces(&self, cell: &Cell, cells: &Cells, [across, deep]: [f64; 2]) -> [HalfSpace; 3] {
        let (corners, plane) = (cell.corners(), Plane::of(cell, cells));
        let runs = edges(corners).map(|(from, to)| minus(to, from));
        let [x, y, _] = best(runs, |run| run[0].abs() + run[1].abs()).unwrap_or_default();
        let holding = |normal: Vector, margin: f64| {
            let offsets = corners.into_iter().map(|corner| dot(normal, corner));
            let along = normal[2] * self.axis[2];
            let leaning = [
                normal[0] - along * self.axis[0],
                normal[1] - along * self.axis[1],
                along,
            ];
            HalfSpace::new(leaning, offsets.fold(f64::INFINITY, min) - margin)
        };
        let across = across * (x.abs() + y.abs());
        let deep = deep + 2.0 * plane.doubt + 4.0 * cells.tolerance.max_play(plane.normal);
        [
            holding([-y, x, 0.0], across),
            holding([y, -x, 0.0], across),
            holding(scaled(plane.normal, self.axis[2]), deep),
        ]
    }
}
