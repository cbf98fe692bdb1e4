//! Cutting parts that pass through each other.
//!
//! Of two that cross, only one is cut, along the plane of the other. Parts are ranked, and each is
//! cut by the highest that it crosses. So one large plane cuts the many facets that pass through it
//! and stays whole, and many planes halve each other as a BSP tree would.

use super::cells::Shape;
use super::contact::contact;
use super::links::Bond;
use super::plane::Plane;
use super::scene::Scene;
use super::tangle::{Tangle, Tie};
use crate::Result;
use crate::memory::{self, TryGrow};

/// Cuts each member at most once.
pub(super) fn cut(tangle: &mut Tangle, scene: &mut Scene) -> Result<()> {
    let crossings = tangle
        .ties
        .iter()
        .filter(|tie| tie.link.bond == Bond::Crossing);
    let mut counts = memory::filled(0_u32, tangle.parts.len())?;
    for member in crossings.clone().flat_map(|tie| tie.members) {
        counts[member as usize] += 1;
    }
    let rank = |&(member, cell): &(u32, u32)| {
        let is_area = scene.cells.all[cell as usize].shape == Shape::Area;
        // Shuffled, so that a line through a stack is cut near its middle, not peeled.
        let lot = (u64::from(cell) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (is_area, counts[member as usize], lot)
    };
    // For each member: its cell, and the member and cell to cut it with.
    let mut cutters: Vec<Option<(u32, (u32, u32))>> = memory::filled(None, counts.len())?;
    for Tie { members, link } in crossings {
        let mut pair = [0, 1].map(|k| (members[k], link.cells[k]));
        pair.sort_unstable_by_key(rank);
        let [(victim, cell), cutter] = pair;
        let chosen = &mut cutters[victim as usize];
        if chosen.is_none_or(|(_, other)| rank(&other) < rank(&cutter)) {
            *chosen = Some((cell, cutter));
        }
    }

    let plane_of =
        |cell: u32, scene: &Scene| Plane::of(&scene.cells.all[cell as usize], &scene.cells);
    for (victim, choice) in (0..).zip(cutters) {
        let Some((cell, (cutter, cutter_cell))) = choice else {
            continue;
        };
        if tangle.is_cut(victim)
            || tangle.cut(scene, victim, &plane_of(cutter_cell, scene))?
            || tangle.is_cut(cutter)
        {
            continue;
        }
        let [a, b] = [cell, cutter_cell].map(|cell| scene.cells.all[cell as usize].shape);
        if a == b && tangle.cut(scene, cutter, &plane_of(cell, scene))? {
            continue;
        }
        // One pokes through by no more than the other's thickness. The larger gap decides.
        let found = contact(&scene.cells, [cell, cutter_cell], |_| {});
        let is_behind = found.is_some_and(|found| found.gap[0] + found.gap[1] > 0.0);
        tangle.waived.try_push(if is_behind {
            [cutter_cell, cell]
        } else {
            [cell, cutter_cell]
        })?;
    }
    Ok(())
}
