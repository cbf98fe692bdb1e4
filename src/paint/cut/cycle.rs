//! Cutting parts that hide each other in a cycle.
//!
//! Each member hides the one before it in one site, and is hidden by the next in another. Those
//! two sites are convex. If they are apart, a line parts them, and a cut along it breaks the cycle.
//! If they overlap, so do the two neighbours, and the cycle has a short cut that leaves the member out.
//!
//! To come back round, a cycle must lose all the depth that its constraints gain. So the member to
//! cut is the one along which it loses the most.
//!
//! The best cut follows the plane of the cycle's face of highest rank, as at a crossing. Cycles nearby
//! then choose the same plane, and none can pass through it. A cut along the line of sight breaks only
//! its own cycle, so the members at one joint of a frame would be cut again and again.

use super::crossing::{Remedy, rank, try_cut};
use crate::paint::budget::{CLIP, PLANES};
use crate::paint::compare::contact::contact;
use crate::paint::geometry::*;
use crate::paint::model::Form;
use crate::paint::scene::{Cells, Plane, Scene, Shape};
use crate::sort::sorted_by_key;
use crate::{Result, memory};

/// The planes of this many faces of a cycle are tried, which keeps the work on a long one linear.
const MAX_CUTTERS: usize = 8;

/// A constraint: the cell to paint first, and the other.
type Pair = [u32; 2];

/// In each pair of `cycle`, the second cell is of the same part as the first cell of the next.
pub(crate) fn break_cycle(scene: &mut Scene, cycle: &[Pair]) -> Result<Remedy> {
    if let [there, back] = *cycle
        && let Some(remedy) = break_pair(scene, [there, back])?
    {
        return Ok(remedy);
    }
    let item = scene.part_of(cycle[0][0]).item;
    scene.budget.spend(3 * CLIP * cycle.len(), item)?;
    let sites = memory::collected(cycle.iter().map(|&pair| Site::of(&scene.cells, pair)))?;
    // A member's cell, and its two sites.
    let member = |k: usize| (cycle[k][1], [&sites[k], &sites[(k + 1) % cycle.len()]]);
    let members = sorted_by_key(0..cycle.len() as u32, |k| {
        let (_, [from, to]) = member(k);
        from.depths[1] - to.depths[0]
    })?;
    let losers = &members[..members.partition_point(|&(gain, _)| gain < 0.0)];
    let is_area = |&cell: &u32| scene.cells[cell].shape == Shape::Area;
    let areas = cycle.iter().flatten().copied().filter(is_area);
    let mut cutters = sorted_by_key(areas, |cell| -f64::from(rank(scene, cell as u32)))?;
    cutters.dedup();
    for (_, cutter) in cutters.into_iter().take(MAX_CUTTERS) {
        let plane = scene.cells.plane(cutter);
        scene.budget.spend(PLANES * losers.len(), item)?;
        for (cell, sites) in losers.iter().map(|&(_, k)| member(k as usize)) {
            if parts_sites(&scene.cells, cell, &plane, sites)
                && let Some(remedy) = try_cut(scene, cell, plane)?
            {
                return Ok(remedy);
            }
        }
    }
    for (cell, sites) in members.iter().map(|&(_, k)| member(k as usize)) {
        if let Some(plane) = parting_line(&scene.cells, cell, sites)
            && let Some(remedy) = try_cut(scene, cell, plane)?
        {
            return Ok(remedy);
        }
    }
    // A fan's edge-on triangle may lie over its others. Any plane halves a fan, which parts them.
    for &[cell, _] in cycle {
        let any = Plane::upright([1.0, 0.0], 0.0, &scene.cells.tolerance);
        if scene.part_of(cell).form == Form::Bent
            && let Some(remedy) = try_cut(scene, cell, any)?
        {
            return Ok(remedy);
        }
    }
    // They all overlap at one site, so the cycle comes from depths that are nearly equal.
    let weakest = best(0..cycle.len(), |&k| -sites[k].gap).unwrap_or_default();
    Ok(Remedy::Waive(cycle[weakest]))
}

/// Two flat members that hide each other cross where no cell shows it: in a notch, or on a seam
/// between cells. Cuts along the line of sight would only close in on that site, so cut by depth.
fn break_pair(scene: &mut Scene, pairs: [Pair; 2]) -> Result<Option<Remedy>> {
    let is_bent = |pair: &Pair| scene.part_of(pair[0]).form == Form::Bent;
    if pairs.iter().any(is_bent) {
        return Ok(None);
    }
    let mut choices = pairs.map(|[a, b]| [[a, b], [b, a]]);
    let choices = choices.as_flattened_mut();
    choices.sort_unstable();
    // The simpler member leaves fewer pieces.
    for (_, k) in sorted_by_key(0..4, |k| scene.part_of(choices[k][0]).cells.len() as f64)? {
        let [victim, cutter] = choices[k as usize];
        if scene.cells[cutter].shape == Shape::Area
            && let Some(remedy) = try_cut(scene, victim, scene.cells.plane(cutter))?
        {
            return Ok(Some(remedy));
        }
    }
    // Level at one site and apart at another: depth decides, as it does within one pair of cells.
    let is_level = |&pair: &Pair| {
        contact(&scene.cells, pair, None).is_some_and(|c| c.gap[1] <= c.tolerance + c.play)
    };
    Ok(pairs.into_iter().find(is_level).map(Remedy::Waive))
}

/// Where the two cells of a constraint overlap.
struct Site {
    corners: Convex,
    middle: Vector,
    /// The depth of each cell at the middle.
    depths: [f64; 2],
    /// The most that the first cell is farther by.
    gap: f64,
}

impl Site {
    fn of(cells: &Cells, pair: Pair) -> Self {
        let mut corners = Convex::default();
        let found = contact(cells, pair, Some(&mut corners));
        let sum = corners.iter().copied().fold([0.0; 3], plus);
        let middle = scaled(sum, 1.0 / corners.len().max(1) as f64);
        let depths = pair.map(|cell| {
            let Extent { low, high } = Extent::of(cells[cell].corners());
            let depth = middle[2] - cells.plane(cell).height(middle);
            // A dot has no plane, and gives NaN, which this drops.
            depth.max(low[2]).min(high[2])
        });
        Self {
            corners,
            middle,
            depths,
            gap: found.map_or(0.0, |found| found.gap[1]),
        }
    }

    fn edges(&self) -> impl Iterator<Item = Vector> {
        let ends = self.corners.iter().cycle().skip(1);
        (self.corners.iter().zip(ends)).map(|(&from, &to)| minus(to, from))
    }

    /// The least and the most that it reaches in a direction.
    fn range(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let reaches = Extent::of(self.corners.iter().map(|at| [x * at[0] + y * at[1]]));
        [reaches.low[0], reaches.high[0]]
    }
}

/// Whether a plane passes between two sites on a cell's part.
fn parts_sites(cells: &Cells, cell: u32, plane: &Plane, sites: [&Site; 2]) -> bool {
    let own = cells.plane(cell);
    let [first, second] = sites.map(|site| {
        let on_own = |&[x, y, z]: &Vector| [x, y, z - own.height([x, y, z])];
        let height = |corner| plane.clear_height(on_own(corner), &cells.tolerance);
        let heights = site.corners.iter().map(height);
        heights.fold([false; 2], |[below, above], height| {
            [below || height < 0.0, above || height > 0.0]
        })
    });
    first[0] != first[1] && second == [first[1], first[0]]
}

/// A plane along the line of sight that parts two sites on a cell's part, if there is one.
fn parting_line(cells: &Cells, cell: u32, [first, second]: [&Site; 2]) -> Option<Plane> {
    if first.corners.is_empty() || second.corners.is_empty() {
        return None;
    }
    let (cell, tolerance) = (&cells[cell], &cells.tolerance);
    // The direction, the width of the gap, and its middle.
    let line = |[x, y, _]: Vector| {
        let (length, slack) = ((x * x + y * y).sqrt(), tolerance.screen);
        let direction = (length > slack).then(|| [x / length, y / length])?;
        let [a, b] = [first, second].map(|site| site.range(direction));
        let is_first = a[0] + a[1] < b[0] + b[1];
        let [low, high] = if is_first { [a, b] } else { [b, a] };
        let (gap, middle) = (high[0] - low[1], 0.5 * (high[0] + low[1]));
        (gap >= -2.0 * slack && high[1] - low[0] > 4.0 * slack).then_some((direction, gap, middle))
    };
    let apart = minus(second.middle, first.middle);
    let (direction, _, offset) = if cell.shape == Shape::Area {
        let edges = first.edges().chain(second.edges());
        let normals = edges.map(|[x, y, _]| [y, -x, 0.0]).chain([apart]);
        best(normals.filter_map(line), |line| line.1)?
    } else {
        let normals = [cell.run(), apart].into_iter();
        best(normals.filter_map(line), |line| line.1)?
    };
    Some(Plane::upright(direction, offset, tolerance))
}
