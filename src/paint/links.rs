//! Which parts must be painted before a given one.

use super::bond::{Bond, bond};
use super::budget::{CELL, CROSSING, LINK};
use super::scene::Scene;
use super::tree::{Block, Tree};
use super::vector::{Extent, Vector};
use super::window::Window;
use crate::Result;
use crate::memory::{self, TryGrow};
use crate::simd::Isa;

/// One cell must be painted before another.
#[derive(Clone, Copy)]
pub(super) struct Link {
    pub(super) cells: [u32; 2],
    /// The part of the first cell.
    pub(super) before: u32,
    pub(super) bond: Bond,
}

/// Parts to be ordered among themselves.
#[derive(Default)]
pub(super) struct Group {
    /// The old ones come first: the links between those are known. The others are fresh.
    pub(super) parts: Vec<u32>,
    /// The known links to each old part, one part after another.
    pub(super) links: Vec<Link>,
    /// For each old part, where its links end.
    pub(super) ends: Vec<usize>,
}

impl Group {
    pub(super) fn fresh(parts: Vec<u32>) -> Self {
        Self {
            parts,
            ..Self::default()
        }
    }
}

/// Finds the links within a group. After a cut, it tests only the pairs that have a new piece.
#[derive(Default)]
pub(super) struct Finder {
    group: Group,
    /// For each part of the scene that is old in the group, its place there. Others hold anything.
    places: Vec<u32>,
    /// The cells of the fresh parts, and of the old.
    trees: [Tree; 2],
}

impl Finder {
    /// Returns the group's parts, farthest first.
    pub(super) fn start(
        &mut self,
        scene: &mut Scene,
        group: Group,
    ) -> Result<impl Iterator<Item = u32> + use<>> {
        let (old, fresh) = group.parts.split_at(group.ends.len());
        for (tree, parts) in self.trees.iter_mut().zip([fresh, old]) {
            index(tree, scene, parts)?;
        }
        if !old.is_empty() {
            self.places
                .try_extend((self.places.len()..scene.parts.len()).map(|_| 0))?;
        }
        for (place, &part) in (0..).zip(old) {
            self.places[part as usize] = place;
        }
        let mut keys = memory::collected(group.parts.iter().map(|&part| turn_key(scene, part)))?;
        keys.sort_unstable();
        self.group = group;
        Ok(keys.into_iter().map(|key| key as u32))
    }

    #[inline]
    fn place_if_old(&self, part: u32) -> Option<usize> {
        let place = *self.places.get(part as usize)? as usize;
        (place < self.group.ends.len() && self.group.parts[place] == part).then_some(place)
    }

    #[inline]
    fn tree_of(&mut self, part: u32) -> &mut Tree {
        &mut self.trees[usize::from(self.place_if_old(part).is_some())]
    }

    /// Leaves a part out of all further searches.
    #[inline]
    pub(super) fn retire(&mut self, scene: &Scene, part: u32) {
        let (cells, tree) = (scene.parts[part as usize].cells.clone(), self.tree_of(part));
        cells.for_each(|cell| tree.remove(cell));
    }

    /// Brings back a part that was retired.
    pub(super) fn recall(&mut self, scene: &Scene, part: u32) {
        let (cells, tree) = (scene.parts[part as usize].cells.clone(), self.tree_of(part));
        cells.for_each(|cell| tree.restore(cell));
    }

    /// Appends the links to a retired part: those that are known, and those from parts that aren't
    /// retired, if they are at least as strong as `weakest`.
    #[inline(always)]
    pub(super) fn links_to<I: Isa>(
        &mut self,
        scene: &mut Scene,
        part: u32,
        weakest: Bond,
        links: &mut Vec<Link>,
    ) -> Result<()> {
        let (item, mut searched) = (scene.parts[part as usize].item, 1);
        match self.place_if_old(part) {
            Some(place) => {
                let start = place.checked_sub(1).map_or(0, |last| self.group.ends[last]);
                let known = &self.group.links[start..self.group.ends[place]];
                scene.budget.spend(LINK * known.len(), item)?;
                links.try_extend(known.iter().copied())?;
            }
            None => searched += usize::from(!self.group.ends.is_empty()),
        }
        let first = links.len();
        for after in scene.parts[part as usize].cells.clone() {
            for tree in &mut self.trees[..searched] {
                let steps = search::<I>(tree, scene, after, weakest, links)?;
                scene.budget.spend(steps, item)?;
            }
            scene.budget.check_links(links.len(), item)?;
        }
        links[first..].sort_unstable_by_key(|link| (turn_key(scene, link.before), link.cells));
        Ok(())
    }
}

#[inline]
fn turn_key(scene: &Scene, part: u32) -> u64 {
    u64::from(scene.parts[part as usize].turn) << 32 | u64::from(part)
}

fn index(tree: &mut Tree, scene: &mut Scene, parts: &[u32]) -> Result<()> {
    let Some(&first) = parts.first() else {
        return tree.rebuild(&[], 0);
    };
    let cells_of = |&part: &u32| scene.parts[part as usize].cells.clone();
    let mut blocks = memory::reserved(parts.iter().map(|part| cells_of(part).len()).sum())?;
    for cell in parts.iter().flat_map(cells_of) {
        let corners = scene.cells.at(scene.cells.all[cell as usize].corners);
        blocks.try_push((cell, block(corners, [0.0; 3])))?;
    }
    let item = scene.parts[first as usize].item;
    scene.budget.spend(CELL * blocks.len(), item)?;
    tree.rebuild(&blocks, scene.cells.all.len())
}

/// Appends the links to one cell from those in a tree, and returns the steps taken.
#[inline(always)]
fn search<I: Isa>(
    tree: &mut Tree,
    scene: &Scene,
    after: u32,
    weakest: Bond,
    links: &mut Vec<Link>,
) -> Result<usize> {
    let (cell, tolerance) = (scene.cells.all[after as usize], scene.cells.tolerance);
    let corners = scene.cells.at(cell.corners);
    let window = Window::<I>::new(&scene.cells, after);
    let across = 2.0 * tolerance.screen;
    let deep = 2.0 * tolerance.depth + f64::from(cell.blur);
    let (found, nodes_read) = tree.not_nearer::<I>(block(corners, [across, across, deep]));
    let mut steps = nodes_read + found.len();
    for &before in found {
        if !window.may_overlap(&scene.cells, before) {
            continue;
        }
        let cells = [before, after];
        if let Some(bond) = bond(scene, cells, weakest, &mut steps) {
            steps += match bond {
                Bond::Crossing => CROSSING,
                _ => 2 * LINK,
            };
            let before = scene.cells.all[before as usize].part;
            links.try_push(Link {
                cells,
                before,
                bond,
            })?;
        }
    }
    Ok(steps)
}

#[inline(always)]
fn block(corners: [Vector; 4], margin: Vector) -> Block {
    let Extent { low, high } = Extent::of(corners);
    Block {
        low: [0, 1, 2].map(|axis| (low[axis] - margin[axis]) as f32),
        high: [0, 1, 2].map(|axis| (high[axis] + margin[axis]) as f32),
    }
}
