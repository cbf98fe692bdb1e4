//! Stage 5: what to cut, and where, when parts can't be ordered as they are.
//!
//! Of two parts that cross, only one is cut, along the plane of the other. Each part is cut first by
//! the highest in rank that it crosses, and pieces keep their item's rank. So many planes divide
//! each other as in a BSP tree, which has no cycles.

mod cycle;

use std::ops::Range;

pub(crate) use cycle::break_cycle;

use super::compare::contact::contact;
use super::scene::Scene;
use super::scene::cells::Shape;
use super::scene::plane::Plane;
use crate::Result;

/// What was done about a crossing or a cycle.
pub(crate) enum Remedy {
    /// This part was cut, and its pieces have these cells.
    Cut(u32, Range<u32>),
    /// No cut helps, so the first of these cells need not be painted before the second.
    Waive([u32; 2]),
}

/// A cell's rank as a cutter, in 30 bits. An area is never cut by a line.
#[inline]
pub(crate) fn rank(scene: &Scene, cell: u32) -> u32 {
    let is_area = scene.cells.all[cell as usize].shape == Shape::Area;
    u32::from(is_area) << 29 | scene.part_of(cell).rank
}

/// Cuts the first cell's part if it can, else the second's, else settles their order as they are.
pub(crate) fn part_crossing(scene: &mut Scene, [first, second]: [u32; 2]) -> Result<Remedy> {
    let [a, b] = [first, second].map(|cell| scene.cells.all[cell as usize]);
    // The second is cut only by one of its own shape.
    for (victim, cutter) in [(a, b), (b, a)] {
        if victim.shape == a.shape
            && let Some(remedy) = try_cut(scene, victim.part, &Plane::of(&cutter, &scene.cells))?
        {
            return Ok(remedy);
        }
    }
    Ok(settle_crossing(scene, [first, second]))
}

/// For cells of which one pokes through by no more than the other's thickness. The larger gap decides.
fn settle_crossing(scene: &Scene, [first, second]: [u32; 2]) -> Remedy {
    let [first, second] = [first.min(second), first.max(second)];
    let found = contact(&scene.cells, [first, second], |_| {});
    match found.is_some_and(|found| found.gap[0] + found.gap[1] > 0.0) {
        true => Remedy::Waive([second, first]),
        false => Remedy::Waive([first, second]),
    }
}

/// Cuts a part along the plane of a cell, and returns the cells of its pieces if it could.
pub(crate) fn along(scene: &mut Scene, part: u32, cutter: u32) -> Result<Option<Range<u32>>> {
    scene.cut(
        part,
        &Plane::of(&scene.cells.all[cutter as usize], &scene.cells),
    )
}

fn try_cut(scene: &mut Scene, part: u32, plane: &Plane) -> Result<Option<Remedy>> {
    Ok(scene
        .cut(part, plane)?
        .map(|cells| Remedy::Cut(part, cells)))
}
