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

use std::cmp::Reverse;

use super::crossing::{Remedy, rank, try_cut};
use crate::Result;
use crate::memory;
use crate::paint::budget::{CLIP, PLANES};
use crate::paint::compare::contact::contact;
use crate::paint::geometry::{Extent, Vector, best, max, min, minus, plus, scaled};
use crate::paint::model::Form;
use crate::paint::scene::Scene;
use crate::paint::scene::cells::{Cells, Shape};
use crate::paint::scene::plane::Plane;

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
    let sites = memory::collected(cycle.iter().map(|&pair| Site::of(scene, pair)))?;
    let next = |k: usize| (k + 1) % cycle.len();
    let mut members = memory::collected((0..cycle.len()).map(|k| {
        let loss = sites[next(k)].depths[0] - sites[k].depths[1];
        (loss, k)
    }))?;
    members.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let losers = &members[..members.partition_point(|&(loss, _)| loss > 0.0)];
    let is_area = |&cell: &u32| scene.cells.all[cell as usize].shape == Shape::Area;
    let mut cutters = memory::collected(cycle.iter().flatten().copied().filter(is_area))?;
    cutters.sort_unstable_by_key(|&cell| (Reverse(rank(scene, cell)), cell));
    cutters.dedup();
    for cutter in cutters.into_iter().take(MAX_CUTTERS) {
        let plane = Plane::of(&scene.cells.all[cutter as usize], &scene.cells);
        scene.budget.spend(PLANES * losers.len(), item)?;
        for &(_, k) in losers {
            let cell = cycle[k][1];
            if parts_sites(&scene.cells, cell, &plane, [&sites[k], &sites[next(k)]])
                && let Some(remedy) = try_cut(scene, scene.cells.owners[cell as usize], &plane)?
            {
                return Ok(remedy);
            }
        }
    }
    for (_, k) in members {
        let cell = cycle[k][1];
        if let Some(plane) = parting_line(scene, cell, [&sites[k], &sites[next(k)]])
            && let Some(remedy) = try_cut(scene, scene.cells.owners[cell as usize], &plane)?
        {
            return Ok(remedy);
        }
    }
    // A fan's edge-on triangle may lie over its others. Any plane halves a fan, which parts them.
    for &[cell, _] in cycle {
        let any = Plane::upright([1.0, 0.0], 0.0, &scene.cells.tolerance);
        if scene.part_of(cell).form == Form::Bent
            && let Some(remedy) = try_cut(scene, scene.cells.owners[cell as usize], &any)?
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
    // The simpler member leaves fewer pieces.
    choices.sort_unstable_by_key(|&pair| (scene.part_of(pair[0]).cells.len(), pair));
    for &mut cells in choices {
        let [victim, cutter] = cells.map(|cell| scene.cells.all[cell as usize]);
        if cutter.shape == Shape::Area
            && let Some(remedy) = try_cut(scene, victim.part, &Plane::of(&cutter, &scene.cells))?
        {
            return Ok(Some(remedy));
        }
    }
    // Level at one site and apart at another: depth decides, as it does within one pair of cells.
    let is_level = |&pair: &Pair| {
        contact(&scene.cells, pair, |_| {}).is_some_and(|c| c.gap[1] <= c.tolerance + c.play)
    };
    Ok(pairs.into_iter().find(is_level).map(Remedy::Waive))
}

/// Where the two cells of a constraint overlap.
struct Site {
    corners: [Vector; 10],
    count: usize,
    middle: Vector,
    /// The depth of each cell at the middle.
    depths: [f64; 2],
    /// The most that the first cell is farther by.
    gap: f64,
}

impl Site {
    fn of(scene: &Scene, pair: Pair) -> Self {
        let (mut corners, mut count) = ([[0.0; 3]; 10], 0);
        let found = contact(&scene.cells, pair, |corner| {
            if let Some(slot) = corners.get_mut(count) {
                (*slot, count) = (corner, count + 1);
            }
        });
        let sum = corners.into_iter().fold([0.0; 3], plus);
        let middle = scaled(sum, 1.0 / count.max(1) as f64);
        let depths = pair.map(|number| {
            let cell = &scene.cells.all[number as usize];
            let Extent { low, high } = Extent::of(scene.cells.corners(number));
            let depth = middle[2] - Plane::of(cell, &scene.cells).height(middle);
            // A dot has no plane, and gives NaN, which this drops.
            depth.max(low[2]).min(high[2])
        });
        Self {
            corners,
            count,
            middle,
            depths,
            gap: found.map_or(0.0, |found| found.gap[1]),
        }
    }

    fn edges(&self) -> impl Iterator<Item = Vector> {
        (0..self.count).map(|k| minus(self.corners[(k + 1) % self.count], self.corners[k]))
    }

    /// The least and the most that it reaches in a direction.
    fn range(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        let corners = self.corners[..self.count].iter();
        let reaches = corners.map(|corner| x * corner[0] + y * corner[1]);
        reaches.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], reach| {
            [min(low, reach), max(high, reach)]
        })
    }
}

/// Whether a plane passes between two sites on a cell's part.
fn parts_sites(cells: &Cells, cell: u32, plane: &Plane, sites: [&Site; 2]) -> bool {
    let own = Plane::of(&cells.all[cell as usize], cells);
    let [first, second] = sites.map(|site| {
        let corners = site.corners[..site.count].iter();
        let on_own = corners.map(|&[x, y, z]| [x, y, z - own.height([x, y, z])]);
        let heights = on_own.map(|corner| plane.clear_height(corner, &cells.tolerance));
        heights.fold([false; 2], |[below, above], height| {
            [below || height < 0.0, above || height > 0.0]
        })
    });
    first[0] != first[1] && second == [first[1], first[0]]
}

/// A plane along the line of sight that parts two sites on a cell's part, if there is one.
fn parting_line(scene: &Scene, cell: u32, [first, second]: [&Site; 2]) -> Option<Plane> {
    if first.count == 0 || second.count == 0 {
        return None;
    }
    let tolerance = &scene.cells.tolerance;
    let cell = &scene.cells.all[cell as usize];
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
        best([cell.run(), apart].into_iter().filter_map(line), |line| {
            line.1
        })?
    };
    Some(Plane::upright(direction, offset, tolerance))
}
