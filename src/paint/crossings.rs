//! Cutting parts that pass through each other.
//!
//! Of two that cross, only one is cut, along the plane of the other. Items are ranked, and each part
//! is cut by the highest that it crosses. So one large plane cuts the many facets that pass through
//! it and stays whole. Pieces keep their item's rank, so many planes divide each other as in a BSP
//! tree, which has no cycles.

use std::cmp::Reverse;
use std::ops::Range;

use super::bond::{Bond, bond};
use super::budget::RECROSSING;
use super::cells::Shape;
use super::contact::contact;
use super::plane::Plane;
use super::scene::{Scene, State};
use super::window::Window;
use crate::Result;
use crate::memory::{self, TryGrow};
use crate::simd::Portable;

/// Pieces with more cells than this are left for the index to pair, when the tangle is ordered again.
const FEW_CELLS: usize = 16;

/// Cuts the parts of these pairs of cells, and then their pieces, while any are known to cross.
pub(super) fn cut(scene: &mut Scene, mut crossings: Vec<[u32; 2]>) -> Result<()> {
    let ends = crossings.as_flattened().iter();
    let mut items = memory::collected(ends.map(|&cell| scene.part_of(cell).item))?;
    items.sort_unstable();
    let counts = memory::collected(items.chunk_by(u32::eq).map(|run| (run[0], run.len())))?;
    drop(items);
    while !crossings.is_empty() {
        let heirs = cut_once(scene, &crossings, &counts)?;
        crossings = inherited(scene, &crossings, &heirs)?;
    }
    Ok(())
}

/// A part that was cut, and the cells of its pieces.
type Heirs = (u32, Range<u32>);

/// Cuts each part at most once. `counts` holds each item, in order, with its number of crossings at
/// the start. The result is sorted.
fn cut_once(
    scene: &mut Scene,
    crossings: &[[u32; 2]],
    counts: &[(u32, usize)],
) -> Result<Vec<Heirs>> {
    let rank = |cell: u32| {
        let item = scene.part_of(cell).item;
        let count = counts[counts.partition_point(|&(other, _)| other < item)].1;
        let is_area = scene.cells.all[cell as usize].shape == Shape::Area;
        // Near equals are shuffled, so that a line through a stack is halved, not peeled.
        let lot = (item + 1).wrapping_mul(0x9e37_79b9);
        (is_area, count.ilog2(), lot, cell)
    };
    // The part to cut, the rank of its cutter, and its own cell.
    let mut choices = memory::collected(crossings.iter().map(|cells| {
        let [a, b] = cells.map(rank);
        let (.., cell) = a.min(b);
        (scene.cells.all[cell as usize].part, Reverse(a.max(b)), cell)
    }))?;
    choices.sort_unstable();
    choices.dedup_by_key(|(part, ..)| *part);

    let mut heirs = Vec::new();
    for (_, Reverse((.., cutter)), cell) in choices {
        let first = scene.cells.all.len() as u32;
        if let Some(part) = cut_either(scene, [cell, cutter])? {
            heirs.try_push((part, first..scene.cells.all.len() as u32))?;
        }
    }
    heirs.sort_unstable_by_key(|(part, _)| *part);
    Ok(heirs)
}

/// The crossings that are left. Pieces can cross only what their parents did.
fn inherited(scene: &mut Scene, crossings: &[[u32; 2]], heirs: &[Heirs]) -> Result<Vec<[u32; 2]>> {
    let successors = |cell: u32| {
        let part = scene.cells.all[cell as usize].part;
        let found = heirs.binary_search_by_key(&part, |(part, _)| *part);
        found.map_or((cell, cell + 1), |k| (heirs[k].1.start, heirs[k].1.end))
    };
    let mut suspects = memory::collected(crossings.iter().map(|cells| {
        let [a, b] = cells.map(successors);
        [a.min(b), a.max(b)]
    }))?;
    suspects.retain(|pair| {
        pair.iter()
            .all(|&(start, end)| (start..end).len() <= FEW_CELLS)
    });
    suspects.sort_unstable();
    suspects.dedup();

    let mut left = Vec::new();
    for [these, those] in suspects {
        let mut steps = 0;
        for a in these.0..these.1 {
            let window = Window::<Portable>::new(&scene.cells, a);
            for b in those.0..those.1 {
                steps += 1;
                if window.may_overlap(&scene.cells, b)
                    && bond(scene, [a, b], Bond::Crossing, &mut steps).is_some()
                {
                    steps += RECROSSING;
                    left.try_push([a, b])?;
                }
            }
        }
        let item = scene.part_of(these.0).item;
        scene.budget.spend(steps, item)?;
        scene.budget.check_links(left.len(), item)?;
    }
    Ok(left)
}

/// Cuts the first cell's part if it can, else the second's, else settles their order as they are.
/// Returns the part that it cut.
fn cut_either(scene: &mut Scene, [first, second]: [u32; 2]) -> Result<Option<u32>> {
    let [a, b] = [first, second].map(|cell| scene.cells.all[cell as usize]);
    for (victim, cutter) in [(a, b), (b, a)] {
        if scene.parts[victim.part as usize].state == State::Cut {
            return Ok(None);
        }
        // The second is cut only by one of its own shape: never an area by a line.
        if victim.shape == a.shape && scene.cut(victim.part, &Plane::of(&cutter, &scene.cells))? {
            return Ok(Some(victim.part));
        }
    }
    // One pokes through by no more than the other's thickness. The larger gap decides.
    let found = contact(&scene.cells, [first, second], |_| {});
    let is_behind = found.is_some_and(|found| found.gap[0] + found.gap[1] > 0.0);
    scene.waive(if is_behind {
        [second, first]
    } else {
        [first, second]
    })?;
    Ok(None)
}
