//! Stage 4: whether one cell must be painted before another.

pub(crate) mod contact;
mod edges;
pub(crate) mod window;

use std::collections::HashSet;
use std::hash::{BuildHasherDefault, DefaultHasher};

use super::budget::{CLIP, PAIR, PLANES};
use super::geometry::{leverage, min, screen_distance};
use super::model::Form;
use super::scene::{Cells, Plane, Scene, Shape};
use crate::simd::Isa;
use crate::{Result, memory};
use contact::contact;
use window::{Meeting, only_ends_on, side_of, skew_order};

/// How much a constraint matters.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strength {
    /// Only the width of a stroke could show the order, so it isn't worth a cut.
    Loose,
    Firm,
    /// Each is partly behind the other, so the opposite constraint exists too.
    Crossing,
}

/// The constraints that are given up, each as the cell to paint first and the other.
#[derive(Default)]
pub(crate) struct Waivers {
    pairs: HashSet<[u32; 2], BuildHasherDefault<DefaultHasher>>,
    /// Whether a cell is first in any pair, which spares nearly all look-ups.
    is_first: Vec<bool>,
}

impl Waivers {
    pub(crate) fn add(&mut self, cells: [u32; 2]) -> Result<()> {
        memory::grow_to(&mut self.is_first, cells[0] as usize + 1, false)?;
        self.is_first[cells[0] as usize] = true;
        self.pairs.try_reserve(1)?;
        self.pairs.insert(cells);
        Ok(())
    }

    #[inline]
    pub(crate) fn has(&self, cells: [u32; 2]) -> bool {
        self.is_first.get(cells[0] as usize) == Some(&true) && self.pairs.contains(&cells)
    }
}

/// How firmly the first cell must be painted before the second, if at all. They must not be apart
/// on the screen. Adds its work to `steps`.
#[inline(always)]
pub(crate) fn strength<I: Isa>(
    scene: &Scene,
    waivers: &Waivers,
    cells: [u32; 2],
    meeting: Meeting,
    steps: &mut usize,
) -> Option<Strength> {
    let (before, after) = (&scene.cells[cells[0]], &scene.cells[cells[1]]);
    let (thinner, wider) = match before.shape > after.shape {
        true => (before, after),
        false => (after, before),
    };
    if meeting == Meeting::InDoubt
        && thinner.shape == Shape::Line
        && only_ends_on::<I>(thinner, wider, &scene.cells)
    {
        return None;
    }
    let (mut is_behind, mut is_in_front) = (false, false);
    if wider.shape == Shape::Area {
        *steps += PLANES;
        let first = side_of::<I>(before, after, &scene.cells);
        let second = side_of::<I>(after, before, &scene.cells);
        is_behind = first.is_behind | second.is_in_front;
        // A line that lies on a face comes after it.
        let lies_on = first.is_never_behind & (before.shape == Shape::Line);
        is_in_front = first.is_in_front | second.is_behind | lies_on;
    }
    if !(is_behind | is_in_front) {
        *steps += PAIR;
        [is_behind, is_in_front] = skew_order::<I>(before, after, &scene.cells);
    }
    let found = match (is_behind, is_in_front) {
        (false, true) => return None,
        (true, false) if meeting == Meeting::Overlap => Strength::Firm,
        _ => {
            let are_areas = thinner.shape == Shape::Area;
            *steps += if are_areas { CLIP } else { CLIP / 4 };
            strength_in_overlap(scene, waivers, cells)?
        }
    };
    (!waivers.has(cells)).then_some(found)
}

#[inline(never)]
fn strength_in_overlap(scene: &Scene, waivers: &Waivers, cells: [u32; 2]) -> Option<Strength> {
    let [before, after] = cells;
    let found = contact(&scene.cells, cells, None)?;
    let ([low, high], mut tolerance) = (found.gap, found.tolerance);
    let shapes = [before, after].map(|cell| match scene.cells[cell].shape {
        // A sliver of a wall, which must not be firmer than the rest of it.
        Shape::Dot if scene.part_of(cell).form != Form::Stroke => Shape::Wall,
        shape => shape,
    });
    let (has_wall, has_area) = (shapes.contains(&Shape::Wall), shapes.contains(&Shape::Area));
    let reach = tolerance + found.play;
    let may_tie = || -reach <= low && high <= reach && are_coplanar(&scene.cells, cells);
    if found.play > 0.0 && (!has_area || may_tie()) {
        tolerance = reach;
    }
    let (behind, in_front) = (high > tolerance, low < -tolerance);
    // A wall has a range of depths at each place. A line anywhere in that range lies on it.
    let on_wall = has_wall && !has_area && low <= tolerance && high >= -tolerance;
    let strength = |firm: bool| [Strength::Loose, Strength::Firm][usize::from(firm)];
    if on_wall || !(behind || in_front) {
        let precedence = |cell: u32| {
            let part = scene.part_of(cell);
            (part.form == Form::Stroke, part.item, cell)
        };
        // The line may run behind a face from there, and the marker must follow that face.
        let is_under_tip =
            shapes == [Shape::Dot, Shape::Line] && is_tip(before, after, &scene.cells);
        let firm = found.firm && !found.is_beside && !has_wall && !is_under_tip;
        return (found.shared && precedence(before) < precedence(after)).then(|| strength(firm));
    }
    match (behind, in_front && !waivers.has([after, before])) {
        // One pokes through by no more than the play, as a rounded bar does through its floor.
        (true, true) if min(high, -low) <= reach => (high > -low).then(|| strength(found.firm)),
        (true, true) => found.firm.then_some(Strength::Crossing),
        (true, false) => Some(strength(found.firm)),
        (false, _) => None,
    }
}

/// Whether the caller's tolerance could put one of two cells in the plane of the other.
fn are_coplanar(cells: &Cells, [first, second]: [u32; 2]) -> bool {
    let lies_in = |cell: u32, area: u32| {
        let (area, [a, b, c, _]) = (&cells[area], cells[area].corners());
        if area.shape != Shape::Area {
            return false;
        }
        let (plane, tolerance) = (Plane::of(area, cells), &cells.tolerance);
        let play = |point| tolerance.play(plane.normal, point);
        let own_play = play(a).max(play(b)).max(play(c));
        cells[cell].corners().into_iter().all(|corner| {
            let allowed = play(corner) + own_play * leverage([a, b, c], corner);
            plane.height(corner).abs() <= plane.thickness(corner, tolerance) + allowed
        })
    };
    lies_in(first, second) || lies_in(second, first)
}

/// Whether a dot appears at an end of a line.
fn is_tip(dot: u32, line: u32, cells: &Cells) -> bool {
    let [[dot, ..], [from, to, ..]] = [dot, line].map(|cell| cells[cell].corners());
    min(screen_distance(dot, from), screen_distance(dot, to)) <= 8.0 * cells.tolerance.screen
}
