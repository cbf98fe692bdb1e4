//! Whether one cell must be painted before another.

use std::cmp::Ordering;

use super::budget::{CLIP, PLANES};
use super::cells::{Cell, Cells, Shape};
use super::contact::{Contact, contact};
use super::plane::Plane;
use super::scene::{Form, Scene};
use super::vector::{least, screen_distance};

/// From the weakest to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Bond {
    /// Only the width of a stroke could show the order, so it isn't worth a cut.
    Loose,
    Firm,
    /// Each is partly behind the other, so the opposite link exists too.
    Crossing,
}

/// How firmly the first cell comes before the second, if that is at least `weakest`. Two areas must
/// be known to overlap on the screen. Adds its work to `steps`.
#[inline(never)]
pub(super) fn bond(
    scene: &Scene,
    cells: [u32; 2],
    weakest: Bond,
    steps: &mut usize,
) -> Option<Bond> {
    let [before, after] = cells.map(|cell| &scene.cells.all[cell as usize]);
    *steps += PLANES;
    let depth = side_of(before, after, &scene.cells)
        .or_else(|| side_of(after, before, &scene.cells).map(Ordering::reverse));
    let found = match depth {
        Some(Ordering::Less) => return None,
        Some(_) if weakest == Bond::Crossing => return None,
        Some(_) if before.shape == after.shape => Bond::Firm,
        _ => {
            *steps += if before.shape.max(after.shape) == Shape::Area {
                CLIP
            } else {
                CLIP / 4
            };
            bond_in_overlap(scene, cells)?
        }
    };
    (found >= weakest && !scene.is_waived(cells)).then_some(found)
}

/// `Greater` if all of a cell is clearly behind the plane of an area, and `Less` if in front.
#[inline(always)]
fn side_of(cell: &Cell, area: &Cell, cells: &Cells) -> Option<Ordering> {
    if area.shape != Shape::Area {
        return None;
    }
    let plane = Plane::of(area, cells);
    // Twice the widest tolerance that their contact could have, so that the two never disagree.
    let clear = 2.0 * (plane.thickness + f64::from(area.blur + cell.blur));
    let heights = cells.at(cell.corners).map(|corner| plane.height(corner));
    if heights.iter().all(|&height| height > clear) {
        return Some(Ordering::Greater);
    }
    heights
        .iter()
        .all(|&height| height < -clear)
        .then_some(Ordering::Less)
}

fn bond_in_overlap(scene: &Scene, [before, after]: [u32; 2]) -> Option<Bond> {
    let Contact {
        gap: [low, high],
        tolerance,
        firm,
        shared,
    } = contact(&scene.cells, [before, after], |_| {})?;
    let shapes = [before, after].map(|cell| match scene.cells.all[cell as usize].shape {
        // A sliver of a wall, which must not be firmer than the rest of it.
        Shape::Dot if scene.part_of(cell).form != Form::Stroke => Shape::Wall,
        shape => shape,
    });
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
        // The line may run behind a face from there, and the marker must follow that face.
        let is_under_tip = shapes == [Shape::Dot, Shape::Line] && is_tip(before, after, scene);
        let firm = firm && !has_wall && !is_under_tip;
        return (shared && rank(before) < rank(after)).then(|| strength(firm));
    }
    match (behind, in_front && !scene.is_waived([after, before])) {
        (true, true) => firm.then_some(Bond::Crossing),
        (true, false) => Some(strength(firm)),
        (false, _) => None,
    }
}

/// Whether a dot appears at an end of a line.
fn is_tip(dot: u32, line: u32, scene: &Scene) -> bool {
    let cells = &scene.cells;
    let [[dot, ..], [from, to, ..]] = [dot, line].map(|k| cells.at(cells.all[k as usize].corners));
    least(screen_distance(dot, from), screen_distance(dot, to)) <= 8.0 * cells.tolerance.screen
}
