//! Which parts must be painted before a given one.

use super::budget::{CELL, CROSSING, OVERLAP};
use super::cells::{Cells, Shape};
use super::contact::{Contact, contact};
use super::scene::{Form, Scene};
use super::tree::{Block, Tree};
use super::vector::{Extent, Vector};
use super::window::Window;
use crate::Result;
use crate::memory::{self, TryGrow};
use crate::simd::Isa;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bond {
    /// Only the width of a stroke could show the order, so it isn't worth a cut.
    Loose,
    Firm,
    /// Each is partly behind the other, so the opposite link exists too.
    Crossing,
}

/// One cell must be painted before another.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) cells: [u32; 2],
    pub(super) bond: Bond,
}

/// Finds links within a group of parts.
#[derive(Default)]
pub(super) struct Finder {
    tree: Tree,
    /// The links that are given up, sorted: they contradict others only within the tolerances.
    waived: Vec<[u32; 2]>,
    keeps_loose: bool,
}

impl Finder {
    pub(super) fn start(
        &mut self,
        scene: &mut Scene,
        group: &[u32],
        keeps_loose: bool,
    ) -> Result<()> {
        let cells_of = |&part: &u32| scene.parts[part as usize].cells.clone();
        let mut blocks = memory::reserved(group.iter().map(|part| cells_of(part).len()).sum())?;
        for cell in group.iter().flat_map(cells_of) {
            let corners = scene.cells.at(scene.cells.all[cell as usize].corners);
            blocks.try_push((cell, block(corners, [0.0; 3])))?;
        }
        if let Some(&part) = group.first() {
            scene
                .budget
                .spend(CELL * blocks.len(), scene.parts[part as usize].item)?;
        }
        self.keeps_loose = keeps_loose;
        self.tree.rebuild(&blocks, scene.cells.all.len())
    }

    pub(super) fn waive(&mut self, cells: [u32; 2], scene: &mut Scene) -> Result<()> {
        let item = scene.part_of(cells[0]).item;
        scene.budget.spend(CELL + self.waived.len() / 32, item)?;
        let place = self.waived.partition_point(|&other| other < cells);
        self.waived.try_reserve(1)?;
        self.waived.insert(place, cells);
        Ok(())
    }

    /// Leaves a part out of all further links.
    #[inline]
    pub(super) fn retire(&mut self, scene: &Scene, part: u32) {
        for cell in scene.parts[part as usize].cells.clone() {
            self.tree.remove(cell);
        }
    }

    /// Brings back a part that was retired.
    pub(super) fn recall(&mut self, scene: &Scene, part: u32) {
        for cell in scene.parts[part as usize].cells.clone() {
            self.tree.restore(cell);
        }
    }

    /// Appends the links to a retired part from those that aren't.
    #[inline(always)]
    pub(super) fn links_to<I: Isa>(
        &mut self,
        scene: &mut Scene,
        part: u32,
        links: &mut Vec<Link>,
    ) -> Result<()> {
        let (item, slack) = (
            scene.parts[part as usize].item,
            scene.cells.tolerance.screen,
        );
        for after in scene.parts[part as usize].cells.clone() {
            let Cells { all, tolerance, .. } = &scene.cells;
            let cell = all[after as usize];
            let corners = scene.cells.at(cell.corners);
            let window = Window::<I>::new(corners, slack);
            let margin = [
                2.0 * slack,
                2.0 * slack,
                2.0 * tolerance.depth + f64::from(cell.blur),
            ];
            let (found, nodes_read) = self.tree.not_nearer::<I>(block(corners, margin));
            let mut steps = nodes_read + found.len();
            for &before in found {
                let other = &all[before as usize];
                if (cell.shape, other.shape) == (Shape::Area, Shape::Area)
                    && window.is_apart_from(scene.cells.at(other.corners))
                {
                    continue;
                }
                steps += OVERLAP;
                let cells = [before, after];
                match bond(scene, cells, &self.waived) {
                    None => {}
                    Some(Bond::Loose) if !self.keeps_loose => {}
                    Some(bond) => {
                        steps += if bond == Bond::Crossing { CROSSING } else { 0 };
                        links.try_push(Link { cells, bond })?;
                    }
                }
            }
            scene.budget.spend(steps, item)?;
        }
        Ok(())
    }
}

#[inline(always)]
fn block(corners: [Vector; 4], margin: Vector) -> Block {
    let Extent { low, high } = Extent::of(corners);
    Block {
        low: [0, 1, 2].map(|axis| (low[axis] - margin[axis]) as f32),
        high: [0, 1, 2].map(|axis| (high[axis] + margin[axis]) as f32),
    }
}

/// Whether the first cell must be painted before the second, and how firmly.
#[inline(never)]
fn bond(scene: &Scene, [before, after]: [u32; 2], waived: &[[u32; 2]]) -> Option<Bond> {
    let Contact {
        gap: [low, high],
        tolerance,
        firm,
        shared,
    } = contact(&scene.cells, [before, after], |_| {})?;
    let is_waived = |cells: [u32; 2]| waived.binary_search(&cells).is_ok();
    if is_waived([before, after]) {
        return None;
    }
    let shapes = [before, after].map(|cell| scene.cells.all[cell as usize].shape);
    let has_wall = shapes.contains(&Shape::Wall);
    let (behind, in_front) = (high > tolerance, low < -tolerance);
    // A wall has a range of depths at each place. A line anywhere in that range lies on it.
    let on_wall =
        has_wall && !shapes.contains(&Shape::Area) && low <= tolerance && high >= -tolerance;
    let strength = |firm: bool| if firm { Bond::Firm } else { Bond::Loose };
    if on_wall || !(behind || in_front) {
        let rank = |cell: u32| {
            let part = scene.part_of(cell);
            (part.form == Form::Stroke, part.item, cell)
        };
        return (shared && rank(before) < rank(after)).then(|| strength(firm && !has_wall));
    }
    match (behind, in_front && !is_waived([after, before])) {
        (true, true) => firm.then_some(Bond::Crossing),
        (true, false) => Some(strength(firm)),
        (false, _) => None,
    }
}
