//! The direction in which parts are placed, and the boxes that go with it.

use crate::bvh::Aabb;
use crate::paint::bvh::{HalfSpace, rounded_box};
use crate::paint::geometry::{Extent, Vector, dot, length, min, minus, plus, quad_turn, scaled};
use crate::paint::scene::{Cell, Cells, Plane, Shape, edges};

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
        let stride = 6 * (cells.all.len() / (6 * SAMPLE)) + 1;
        let sample = cells.all.iter().step_by(stride);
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

    /// Makes a depth key rise along this sweep.
    pub(super) fn oriented(&self, key: u32) -> u32 {
        if self.from_back { key } else { !key }
    }

    /// Puts a blocker and the cell that waits for it in the order of painting, or back again.
    pub(super) fn painted(&self, [blocker, cell]: [u32; 2]) -> [u32; 2] {
        [[cell, blocker], [blocker, cell]][usize::from(self.from_back)]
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
        rounded_box(low, high)
    }

    /// A box that meets or lies ahead of each cell that may block this one. Half-spaces narrow it,
    /// if the cell fills little of it.
    #[inline(always)]
    pub(super) fn search_box(&self, cell: &Cell, cells: &Cells) -> (Aabb, Option<[HalfSpace; 3]>) {
        let (tolerance, Extent { low, high }) = (&cells.tolerance, self.extent(cell));
        let across = 4.0 * cells.crack(cell);
        let deep = 2.0 * tolerance.max_depth()
            + f64::from(cell.blur)
            + 4.0 * tolerance.max_play(self.axis)
            + 2.0 * MAX_LEAN * across;
        let wider = plus(high, [across, across, 0.0]);
        let aabb = rounded_box(minus(low, [across, across, deep]), wider);
        let is_thin = 4.0 * quad_turn(cell.corners()) < (high[0] - low[0]) * (high[1] - low[1]);
        let is_narrowed = is_thin && matches!(cell.shape, Shape::Area | Shape::Line);
        let narrowed = || self.half_spaces(cell, cells, [across, deep]);
        (aabb, is_narrowed.then(narrowed))
    }

    /// One on each side of a cell's longest edge, and one that its plane bounds.
    fn half_spaces(&self, cell: &Cell, cells: &Cells, [across, deep]: [f64; 2]) -> [HalfSpace; 3] {
        let (corners, plane) = (cell.corners(), Plane::of(cell, cells));
        let [x, y, _] = cell.run();
        let holding = |normal: Vector, margin: f64| {
            let offsets = corners.into_iter().map(|corner| dot(normal, corner));
            let along = normal[2] * self.axis[2];
            let [x, y, _] = minus(normal, scaled(self.axis, along));
            HalfSpace::new([x, y, along], offsets.fold(f64::INFINITY, min) - margin)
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
