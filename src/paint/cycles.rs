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
use super::plane::Plane;
use super::scene::{Form, Scene};
use super::tangle::{Tangle, Tie};
use super::vector::{Vector, best, least, minus, most};
use crate::Result;
use crate::memory::{self, TryGrow};

/// How many of a member's links, each way, a cut is judged by.
const SAMPLE: usize = 12;

/// Cuts each member at most once.
pub(super) fn cut(tangle: &Tangle, scene: &mut Scene) -> Result<()> {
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
    let mut options = Vec::new();
    for (k, &inward) in cycle.iter().enumerate() {
        let member = inward.members[1];
        let outward = cycle[(k + 1) % cycle.len()];
        let item = scene.part_of(inward.link.cells[1]).item;
        scene.budget.spend(2 * SAMPLE * CLIP, item)?;
        let others = |way| {
            let ties = graph.ties_of(&tangle.ties, member, way).take(SAMPLE);
            Places::of(scene, ties.map(|(_, tie)| tie))
        };
        let own = Places::of(scene, [inward, outward])?;
        if let Some(option) = Parting::best(scene, inward, &own, [&others(0)?, &others(1)?]) {
            options.try_push((member, option))?;
        }
    }
    options.sort_unstable_by(|a, b| b.1.merit.total_cmp(&a.1.merit).then(a.0.cmp(&b.0)));
    for (
        member,
        Parting {
            direction, offset, ..
        },
    ) in options
    {
        let plane = Plane::upright(direction, offset, scene.cells.tolerance);
        if scene.cut(tangle.parts[member as usize], &plane)? {
            return Ok(member);
        }
    }
    // They all overlap in one place, so the cycle comes from depths that are nearly equal.
    let gap = |tie: &&Tie| contact(&scene.cells, tie.link.cells, |_| {}).map_or(0.0, |c| c.gap[1]);
    let weakest = best(cycle, |tie| -gap(tie)).unwrap_or(&cycle[0]);
    scene.waive(weakest.link.cells)?;
    Ok(weakest.members[0])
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

/// The members that may still lie on a cycle.
struct Graph {
    /// For each way, the numbers of the ties that have each member at that end.
    ties: [Vec<u32>; 2],
    starts: [Vec<usize>; 2],
    /// For each way, how many of those have their other end present.
    degrees: [Vec<u32>; 2],
    is_present: Vec<bool>,
    /// For each member, the tie that the search reached it by.
    reached_by: Vec<Option<u32>>,
    /// For each member, the tie to it from the start of the search, which would close a cycle.
    closing: Vec<Option<u32>>,
    queue: Vec<u32>,
    steps: usize,
}

impl Graph {
    fn new(all: &[Tie], count: usize) -> Result<Self> {
        let mut graph = Self {
            ties: Default::default(),
            starts: Default::default(),
            degrees: Default::default(),
            is_present: memory::filled(true, count)?,
            reached_by: memory::filled(None, count)?,
            closing: memory::filled(None, count)?,
            queue: Vec::new(),
            steps: 0,
        };
        for way in 0..2 {
            let mut degrees = memory::filled(0, count)?;
            for tie in all {
                degrees[tie.members[way] as usize] += 1;
            }
            let mut starts =
                memory::collected(degrees.iter().chain(&[0]).scan(0, |sum, &degree| {
                    *sum += degree as usize;
                    Some(*sum)
                }))?;
            let mut ties = memory::filled(0, all.len())?;
            for (number, tie) in all.iter().enumerate().rev() {
                let start = &mut starts[tie.members[way] as usize];
                *start -= 1;
                ties[*start] = number as u32;
            }
            (graph.ties[way], graph.starts[way], graph.degrees[way]) = (ties, starts, degrees);
        }
        Ok(graph)
    }

    fn numbers(&self, member: u32, way: usize) -> std::ops::Range<usize> {
        self.starts[way][member as usize]..self.starts[way][member as usize + 1]
    }

    /// The ties that have `member` at one end, and a member that is present at the other.
    fn ties_of(&self, all: &[Tie], member: u32, way: usize) -> impl Iterator<Item = (u32, Tie)> {
        let numbers = self.ties[way][self.numbers(member, way)].iter();
        let ties = numbers.map(|&number| (number, all[number as usize]));
        ties.filter(move |(_, tie)| self.is_present[tie.members[1 - way] as usize])
    }

    /// The ties of a shortest cycle through `start`, in order, or none.
    fn shortest_cycle(&mut self, all: &[Tie], start: u32) -> Result<Vec<Tie>> {
        let outward = &self.ties[0][self.numbers(start, 0)];
        let end_of = |number: u32| all[number as usize].members[1] as usize;
        for &number in outward {
            self.closing[end_of(number)] = Some(number);
        }
        self.steps += outward.len();
        self.queue.try_push(start)?;
        let mut read = 0;
        // The search runs against the ties, so that the way back runs with them.
        'search: while let Some(&reached) = self.queue.get(read) {
            read += 1;
            for &number in &self.ties[1][self.numbers(reached, 1)] {
                self.steps += 1;
                let member = all[number as usize].members[0] as usize;
                if self.is_present[member] && self.reached_by[member].is_none() {
                    self.reached_by[member] = Some(number);
                    self.queue.try_push(member as u32)?;
                    if self.closing[member].is_some() {
                        self.reached_by[start as usize] = self.closing[member];
                        break 'search;
                    }
                }
            }
        }
        for &number in outward {
            self.closing[end_of(number)] = None;
        }
        let (mut cycle, mut member) = (Vec::new(), start);
        while let Some(number) = self.reached_by[member as usize].take() {
            cycle.try_push(all[number as usize])?;
            member = all[number as usize].members[1];
        }
        for member in self.queue.drain(..) {
            self.reached_by[member as usize] = None;
        }
        Ok(cycle)
    }

    /// Removes a member, and all those that are then left with no way in or no way out.
    fn remove(&mut self, all: &[Tie], member: u32) -> Result<()> {
        self.is_present[member as usize] = false;
        self.queue.try_push(member)?;
        while let Some(member) = self.queue.pop() {
            for way in 0..2 {
                for &number in &self.ties[way][self.numbers(member, way)] {
                    let other = all[number as usize].members[1 - way] as usize;
                    self.degrees[1 - way][other] -= 1;
                    if self.degrees[1 - way][other] == 0 && self.is_present[other] {
                        self.is_present[other] = false;
                        self.queue.try_push(other as u32)?;
                    }
                }
            }
        }
        Ok(())
    }
}
