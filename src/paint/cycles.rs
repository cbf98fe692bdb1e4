//! Cutting parts that hide each other in a ring.
//!
//! ```text
//! until no cycle is left among the members that aren't cut:
//!     take a shortest cycle through some member
//!     cut one of its members, between where it hides the last and where the next hides it
//! ```
//!
//! Those two places are convex. They are also apart, or the last and the next would overlap, and
//! the cycle would have a short cut. So a line parts them, and the cut breaks the cycle.

use super::budget::CLIP;
use super::cells::Shape;
use super::contact::contact;
use super::graph::{Graph, SAMPLE};
use super::plane::Plane;
use super::scene::{Form, Scene};
use super::tangle::{Tangle, Tie};
use super::vector::{Vector, best, least, minus, most};
use crate::Result;
use crate::memory::{self, TryGrow};

/// A tangle with this many ties for each member is a thicket, if earlier cuts haven't cleared it.
const THICKET_TIES: usize = 32;

/// Makes at least one cut, or gives up a link.
pub(super) fn cut(tangle: &Tangle, scene: &mut Scene) -> Result<()> {
    let is_piece = |part: &&u32| scene.parts[**part as usize].is_piece();
    let (members, pieces) = (tangle.parts.len(), tangle.parts.iter().filter(is_piece));
    let is_thicket = tangle.ties.len() > THICKET_TIES * members && 2 * pieces.count() > members;
    if is_thicket && halve(&tangle.parts, scene)? {
        return Ok(());
    }
    cut_each_cycle(tangle, scene)
}

/// Cuts a thicket at its middle depth. That leaves two tangles with few of the ties, where cuts
/// along the line of sight would keep them all. Returns whether it cut anything.
fn halve(parts: &[u32], scene: &mut Scene) -> Result<bool> {
    let mut depths = memory::collected(parts.iter().map(|&part| {
        let cell = &scene.cells.all[scene.parts[part as usize].cells.start as usize];
        let [a, _, c, _] = scene.cells.at(cell.corners);
        0.5 * (a[2] + c[2])
    }))?;
    let (_, &mut middle, _) = depths.select_nth_unstable_by(parts.len() / 2, f64::total_cmp);
    let plane = Plane::level(middle, scene.cells.tolerance);
    let mut any_cut = false;
    for &part in parts {
        any_cut |= scene.cut(part, &plane)?;
    }
    Ok(any_cut)
}

/// Cuts each member at most once.
fn cut_each_cycle(tangle: &Tangle, scene: &mut Scene) -> Result<()> {
    let mut graph = Graph::new(&tangle.ties, tangle.parts.len())?;
    for start in 0..tangle.parts.len() as u32 {
        let item = scene.parts[tangle.parts[start as usize] as usize].item;
        while graph.is_present[start as usize] {
            let cycle = graph.shortest_cycle(&tangle.ties, start)?;
            scene
                .budget
                .spend(std::mem::take(&mut graph.steps) / 2, item)?;
            let gone = match cycle.is_empty() {
                true => start,
                false => break_cycle(tangle, scene, &graph, &cycle)?,
            };
            graph.remove(&tangle.ties, gone)?;
        }
    }
    Ok(())
}

/// Returns a member that needs no more attention in this round.
fn break_cycle(tangle: &Tangle, scene: &mut Scene, graph: &Graph, cycle: &[Tie]) -> Result<u32> {
    if let [there, back] = *cycle
        && let Some(member) = break_pair(tangle, scene, [there, back])?
    {
        return Ok(member);
    }
    let mut options = Vec::new();
    for (k, &inward) in cycle.iter().enumerate() {
        let member = inward.members[1];
        let outward = cycle[(k + 1) % cycle.len()];
        let item = scene.part_of(inward.link.cells[1]).item;
        scene.budget.spend(2 * SAMPLE * CLIP, item)?;
        let others = |way| Places::of(scene, graph.sample(&tangle.ties, member, way));
        let own = Places::of(scene, [inward, outward])?;
        if let Some(option) = Parting::best(scene, inward, &own, [&others(0)?, &others(1)?]) {
            options.try_push((member, option))?;
        }
    }
    options.sort_unstable_by(|a, b| b.1.merit.total_cmp(&a.1.merit).then(a.0.cmp(&b.0)));
    for (member, line) in options {
        let plane = Plane::upright(line.direction, line.offset, scene.cells.tolerance);
        if scene.cut(tangle.parts[member as usize], &plane)? {
            return Ok(member);
        }
    }
    // A fan's edge-on triangle may lie over its others. Any plane halves a fan, which parts them.
    for member in cycle.iter().map(|tie| tie.members[0]) {
        let (part, plane) = (
            tangle.parts[member as usize],
            Plane::level(0.0, scene.cells.tolerance),
        );
        if scene.parts[part as usize].form == Form::Fan && scene.cut(part, &plane)? {
            return Ok(member);
        }
    }
    // They all overlap in one place, so the cycle comes from depths that are nearly equal.
    let gap = |tie: &&Tie| contact(&scene.cells, tie.link.cells, |_| {}).map_or(0.0, |c| c.gap[1]);
    let weakest = best(cycle, |tie| -gap(tie)).unwrap_or(&cycle[0]);
    scene.waive(weakest.link.cells)?;
    Ok(weakest.members[0])
}

/// Two flat members that hide each other cross where no cell shows it: in a notch, or on a seam
/// between cells. Cuts along the line of sight would only close in on that place, so cut by depth.
fn break_pair(tangle: &Tangle, scene: &mut Scene, pair: [Tie; 2]) -> Result<Option<u32>> {
    let part = |member: u32| &scene.parts[tangle.parts[member as usize] as usize];
    if pair
        .iter()
        .any(|tie| part(tie.members[0]).form == Form::Fan)
    {
        return Ok(None);
    }
    let ends = |tie: Tie| [0, 1].map(|way| (tie.members[way], tie.link.cells[1 - way]));
    let mut choices = pair.map(ends);
    let choices = choices.as_flattened_mut();
    // The simpler member leaves fewer pieces.
    choices.sort_unstable_by_key(|&(member, cutter)| (part(member).cells.len(), member, cutter));
    for &mut (member, cutter) in choices {
        let cutter = scene.cells.all[cutter as usize];
        let victim = tangle.parts[member as usize];
        if cutter.shape == Shape::Area && scene.cut(victim, &Plane::of(&cutter, &scene.cells))? {
            return Ok(Some(member));
        }
    }
    // Level in one place and apart in another: depth decides, as it does within one pair of cells.
    let is_level = |tie: &&Tie| {
        contact(&scene.cells, tie.link.cells, |_| {}).is_some_and(|c| c.gap[1] <= c.tolerance)
    };
    let Some(level) = pair.iter().find(is_level) else {
        return Ok(None);
    };
    scene.waive(level.link.cells)?;
    Ok(Some(level.members[0]))
}

/// The corners of the overlaps behind some links.
struct Places {
    corners: Vec<Vector>,
    ends: Vec<usize>,
}

impl Places {
    fn of(scene: &Scene, ties: impl IntoIterator<Item = Tie>) -> Result<Self> {
        let (mut corners, mut ends) = (Vec::new(), memory::collected([0])?);
        for tie in ties {
            let mut stored = Ok(());
            contact(&scene.cells, tie.link.cells, |corner| {
                if stored.is_ok() {
                    stored = corners.try_push(corner);
                }
            });
            stored?;
            ends.try_push(corners.len())?;
        }
        Ok(Self { corners, ends })
    }

    fn each(&self) -> impl Iterator<Item = &[Vector]> {
        self.ends
            .windows(2)
            .map(|ends| &self.corners[ends[0]..ends[1]])
    }

    /// The least and the most that each place reaches in a direction.
    fn spans(&self, [x, y]: [f64; 2]) -> impl Iterator<Item = [f64; 2]> {
        self.each().map(move |place| {
            let reaches = place.iter().map(|corner| x * corner[0] + y * corner[1]);
            reaches.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], reach| {
                [least(low, reach), most(high, reach)]
            })
        })
    }
}

/// A line on the screen to cut along.
struct Parting {
    direction: [f64; 2],
    offset: f64,
    merit: f64,
}

impl Parting {
    /// The best line between the two places in `own`, for the member that `inward` leads to.
    /// `others` are all the places where it hides or is hidden.
    fn best(scene: &Scene, inward: Tie, own: &Places, others: [&Places; 2]) -> Option<Self> {
        let cell = &scene.cells.all[inward.link.cells[1] as usize];
        let (form, slack) = (
            scene.parts[cell.part as usize].form,
            scene.cells.tolerance.screen,
        );
        let (first, second) = (own.each().next()?, own.each().last()?);
        let across = minus(*second.first()?, *first.first()?);
        let edges = own.each().flat_map(|place| {
            let next = place.iter().cycle().skip(1);
            place.iter().zip(next).map(|(&from, &to)| minus(to, from))
        });
        let only_along = form == Form::Stroke || cell.shape == Shape::Wall;
        let directions = edges.flat_map(|[x, y, _]| {
            [[x, y], [y, -x]]
                .into_iter()
                .take(if only_along { 1 } else { 2 })
        });
        let lines = directions
            .chain([[across[0], across[1]]])
            .filter_map(|[x, y]| {
                let length = (x * x + y * y).sqrt();
                let direction = (length > slack).then(|| [x / length, y / length])?;
                let (a, b) = (own.spans(direction).next()?, own.spans(direction).last()?);
                let [low, high] = if a[0] + a[1] < b[0] + b[1] {
                    [a, b]
                } else {
                    [b, a]
                };
                let (gap, offset) = (high[0] - low[1], 0.5 * (high[0] + low[1]));
                if gap < -2.0 * slack || high[1] - low[0] <= 4.0 * slack {
                    return None;
                }
                // The share of the paths through the member that will still pass through one piece.
                let [inward, outward] = others.map(|places| {
                    let (mut below, mut above) = (0.0, 0.0);
                    for [low, high] in places.spans(direction) {
                        below += f64::from(low < offset - slack || high < offset + slack);
                        above += f64::from(high > offset + slack || low > offset - slack);
                    }
                    [below, above].map(|count| count / (places.ends.len() - 1) as f64)
                });
                let left = inward[0] * outward[0] + inward[1] * outward[1];
                // A fan is only halved at first, which may not help.
                let merit = 1e-3 * gap - left - if form == Form::Fan { 0.5 } else { 0.0 };
                Some(Self {
                    direction,
                    offset,
                    merit,
                })
            });
        best(lines, |line| line.merit)
    }
}
