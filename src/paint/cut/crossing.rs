//! Cutting parts that cross.
//!
//! Of two parts that cross, only one is cut, along the plane of the other. Each part is cut first by
//! the highest in rank that it crosses, and pieces keep their item's rank. So many planes divide
//! each other as in a BSP tree, which has no cycles.

use std::ops::Range;

use crate::Result;
use crate::paint::compare::contact::contact;
use crate::paint::scene::{Plane, Scene, Shape};

/// What was done about a crossing or a cycle.
pub(crate) enum Remedy {
    /// This part was cut, and its pieces have these cells.
    Cut(u32, Range<u32>),
    /// No cut helps, so the first of these cells need not be painted before the second.
    Waive([u32; 2]),
}

/// A cell's rank as a cutter, in 30 bits. An area is never cut by a line.
pub(crate) fn rank(scene: &Scene, cell: u32) -> u32 {
    let is_area = scene.cells[cell].shape == Shape::Area;
    u32::from(is_area) << 29 | scene.part_of(cell).rank
}

/// Cuts the first cell's part if it can, else the second's, else settles their order as they are.
pub(crate) fn part_crossing(scene: &mut Scene, [first, second]: [u32; 2]) -> Result<Remedy> {
    // The second is cut only by one of its own shape.
    for (victim, cutter) in [(first, second), (second, first)] {
        if scene.cells[victim].shape == scene.cells[first].shape
            && let Some(remedy) = try_cut(scene, victim, scene.cells.plane(cutter))?
        {
            return Ok(remedy);
        }
    }
    // One pokes through by no more than the other's thickness, so the larger gap decides.
    let [first, second] = [first.min(second), first.max(second)];
    let found = contact(&scene.cells, [first, second], None);
    let is_behind = found.is_some_and(|found| found.gap[0] + found.gap[1] > 0.0);
    let waived = [[first, second], [second, first]][usize::from(is_behind)];
    Ok(Remedy::Waive(waived))
}

/// Cuts a cell's part, unless the plane only grazes it.
pub(crate) fn try_cut(scene: &mut Scene, cell: u32, plane: Plane) -> Result<Option<Remedy>> {
    let part = scene.cells[cell].part;
    let pieces = scene.cut(part, &plane)?;
    Ok(pieces.map(|cells| Remedy::Cut(part, cells)))
}
