//! Cutting parts that pass through each other.
//!
//! Of two that cross, only one is cut, along the plane of the other. Parts are ranked, and each is
//! cut by the highest that it crosses. So one large plane cuts the many facets that pass through it
//! and stays whole, and many planes halve each other as a BSP tree would.

use super::bond::Bond;
use super::cells::Shape;
use super::contact::contact;
use super::links::{Finder, Group, Link};
use super::plane::Plane;
use super::scene::{Scene, State};
use crate::Result;
use crate::memory::{self, TryGrow};
use crate::simd::Isa;

/// Cuts the parts that these links join, and then their pieces, until none of them cross.
pub(super) fn cut(scene: &mut Scene, finder: &mut Finder, mut crossings: Vec<Link>) -> Result<()> {
    while !crossings.is_empty() {
        let suspects = Group::fresh(cut_once(scene, &crossings)?);
        crossings.clear();
        let (scene, finder, crossings) = (&mut *scene, &mut *finder, &mut crossings);
        dispatch!(|isa| find(isa, scene, finder, suspects, crossings))?;
    }
    Ok(())
}

#[inline(always)]
fn find<I: Isa>(
    _: I,
    scene: &mut Scene,
    finder: &mut Finder,
    suspects: Group,
    crossings: &mut Vec<Link>,
) -> Result<()> {
    for part in finder.start(scene, suspects)? {
        finder.retire(scene, part);
        finder.links_to::<I>(scene, part, Bond::Crossing, crossings)?;
    }
    Ok(())
}

/// Cuts each part at most once. Returns the pieces, and the parts that weren't cut.
fn cut_once(scene: &mut Scene, crossings: &[Link]) -> Result<Vec<u32>> {
    let part_of = |cell: u32| scene.cells.all[cell as usize].part;
    let mut ends = memory::reserved(2 * crossings.len())?;
    ends.try_extend(crossings.iter().flat_map(|link| link.cells.map(part_of)))?;
    ends.sort_unstable();
    // Each part, with its number of crossings.
    let counts = memory::collected(ends.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())))?;
    let ranked = |cell: u32| {
        let place = counts.partition_point(|&(part, _)| part < part_of(cell));
        let is_area = scene.cells.all[cell as usize].shape == Shape::Area;
        // Shuffled, so that a line through a stack is cut near its middle, not peeled.
        let lot = (u64::from(cell) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((is_area, counts[place].1, lot), place, cell)
    };
    // For each part: the rank of its cutter, its own cell, and the cutter's.
    let mut choices = memory::filled(None, counts.len())?;
    for link in crossings {
        let [a, b] = link.cells.map(ranked);
        let ((_, victim, cell), (rank, _, cutter)) = (a.min(b), a.max(b));
        choices[victim] = choices[victim].max(Some((rank, [cell, cutter])));
    }

    let first_piece = scene.parts.len() as u32;
    for (_, cells) in choices.into_iter().flatten() {
        cut_either(scene, cells)?;
    }
    let all = counts
        .iter()
        .map(|&(part, _)| part)
        .chain(first_piece..scene.parts.len() as u32);
    memory::collected(all.filter(|&part| scene.parts[part as usize].state != State::Cut))
}

/// Cuts the first cell's part if it can, else the second's, else settles their order as they are.
fn cut_either(scene: &mut Scene, [first, second]: [u32; 2]) -> Result<()> {
    let [victim, cutter] = [first, second].map(|cell| scene.cells.all[cell as usize]);
    let is_cut = |part: u32, scene: &Scene| scene.parts[part as usize].state == State::Cut;
    if is_cut(victim.part, scene)
        || scene.cut(victim.part, &Plane::of(&cutter, &scene.cells))?
        || is_cut(cutter.part, scene)
        || (victim.shape == cutter.shape
            && scene.cut(cutter.part, &Plane::of(&victim, &scene.cells))?)
    {
        return Ok(());
    }
    // One pokes through by no more than the other's thickness. The larger gap decides.
    let found = contact(&scene.cells, [first, second], |_| {});
    let is_behind = found.is_some_and(|found| found.gap[0] + found.gap[1] > 0.0);
    scene.waive(if is_behind {
        [second, first]
    } else {
        [first, second]
    })
}
