//! The order of the parts, from back to front.
//!
//! ```text
//! for each part, farthest first:
//!     find the unpainted parts that must come before it, and deal with those first
//!     paint it
//! ```
//!
//! This is Tarjan's search for strongly connected components, over a graph that is never held
//! whole. A component of several parts is a tangle: some of them are cut, and the same search then
//! orders that group alone. Pieces keep their parent's place among all the other parts.

use super::bond::Bond;
use super::links::{Finder, Group, Link};
use super::scene::Scene;
use super::tangle::Tangle;
use super::{crossings, cycles};
use crate::Result;
use crate::memory::{self, TryGrow};
use crate::simd::Isa;

const UNSEEN: u32 = u32::MAX;
const PLACED: u32 = u32::MAX - 1;

/// Returns the parts to paint, from back to front.
pub(super) fn back_to_front(scene: &mut Scene) -> Result<Vec<u32>> {
    dispatch!(|isa| order_all(isa, scene))
}

#[inline(always)]
fn order_all<I: Isa>(_: I, scene: &mut Scene) -> Result<Vec<u32>> {
    let mut search = Search::default();
    let mut order = memory::reserved(scene.parts.len())?;
    let everything = memory::collected(0..scene.parts.len() as u32)?;
    let mut groups = memory::collected([Group::fresh(everything)])?;
    // What is left to do, with the next step last.
    let mut steps = memory::collected([Step::Order(0)])?;
    while let Some(step) = steps.pop() {
        match step {
            Step::Paint(part) => order.try_push(part)?,
            Step::Order(number) => {
                let group = std::mem::take(&mut groups[number as usize]);
                let first = steps.len();
                // Loose links are kept only where they make no cycle.
                let weakest = if number == 0 { Bond::Loose } else { Bond::Firm };
                steps.try_reserve(group.parts.len())?;
                search.forget(scene, &group.parts)?;
                for part in search.finder.start(scene, group)? {
                    search.place::<I>(scene, part, weakest, &mut steps, &mut groups)?;
                }
                steps[first..].reverse();
            }
        }
    }
    Ok(order)
}

enum Step {
    Paint(u32),
    /// Order the group of this number.
    Order(u32),
}

/// A part whose links are being followed.
struct Visit {
    /// Its place in `Search::waiting`.
    place: u32,
    /// The lowest such place that it is known to depend on.
    lowest: u32,
    first_link: usize,
    unread: std::ops::Range<usize>,
}

#[derive(Default)]
struct Search {
    finder: Finder,
    /// For each part: `UNSEEN`, `PLACED`, or its place in `waiting`.
    marks: Vec<u32>,
    /// The parts that have been seen, but not placed.
    waiting: Vec<u32>,
    /// The links to the parts in `waiting`, in the same order.
    links: Vec<Link>,
    path: Vec<Visit>,
}

impl Search {
    fn forget(&mut self, scene: &Scene, group: &[u32]) -> Result<()> {
        self.marks
            .try_extend((self.marks.len()..scene.parts.len()).map(|_| UNSEEN))?;
        for &part in group {
            self.marks[part as usize] = UNSEEN;
        }
        Ok(())
    }

    /// Adds the steps that paint `root`, after all that it depends on.
    #[inline(always)]
    fn place<I: Isa>(
        &mut self,
        scene: &mut Scene,
        root: u32,
        weakest: Bond,
        steps: &mut Vec<Step>,
        groups: &mut Vec<Group>,
    ) -> Result<()> {
        let mut unseen = (self.marks[root as usize] == UNSEEN).then_some(root);
        while let Some(part) = unseen {
            let first_link = self.links.len();
            self.finder.retire(scene, part);
            self.finder
                .links_to::<I>(scene, part, weakest, &mut self.links)?;
            if self.links.len() == first_link {
                self.marks[part as usize] = PLACED;
                steps.try_push(Step::Paint(part))?;
            } else {
                self.wait(scene, part, first_link)?;
            }
            if self.path.is_empty() {
                break;
            }
            unseen = self.follow(scene, steps, groups)?;
        }
        Ok(())
    }

    fn wait(&mut self, scene: &Scene, part: u32, first_link: usize) -> Result<()> {
        self.finder.recall(scene, part);
        let place = self.waiting.len() as u32;
        self.marks[part as usize] = place;
        self.waiting.try_push(part)?;
        self.path.try_push(Visit {
            place,
            lowest: place,
            first_link,
            unread: first_link..self.links.len(),
        })
    }

    /// Follows links, and places what is ready, until it comes to a part that is unseen.
    #[inline(never)]
    fn follow(
        &mut self,
        scene: &mut Scene,
        steps: &mut Vec<Step>,
        groups: &mut Vec<Group>,
    ) -> Result<Option<u32>> {
        while let Some(mut visit) = self.path.pop() {
            while let Some(link) = visit.unread.next() {
                let before = self.links[link].before;
                match self.marks[before as usize] {
                    UNSEEN => return self.path.try_push(visit).map(|()| Some(before)),
                    mark => visit.lowest = visit.lowest.min(mark),
                }
            }
            if let Some(parent) = self.path.last_mut().filter(|_| visit.lowest < visit.place) {
                parent.lowest = parent.lowest.min(visit.lowest);
                continue;
            }
            let step = match self.waiting[visit.place as usize..] {
                [part] => Step::Paint(part),
                _ => {
                    groups.try_push(self.untangle(scene, &visit)?)?;
                    Step::Order(groups.len() as u32 - 1)
                }
            };
            steps.try_push(step)?;
            for part in self.waiting.drain(visit.place as usize..) {
                self.marks[part as usize] = PLACED;
                self.finder.retire(scene, part);
            }
            self.links.truncate(visit.first_link);
        }
        Ok(None)
    }

    /// Loosens the tangle that starts at `root`, and returns its parts to be ordered again. Each
    /// call drops a link or makes a cut, and both are finite.
    fn untangle(&self, scene: &mut Scene, root: &Visit) -> Result<Group> {
        let member = |part: u32| {
            let mark = self.marks[part as usize];
            (mark != PLACED).then(|| mark - root.place)
        };
        let members = &self.waiting[root.place as usize..];
        let tangle = Tangle::new(scene, members, &self.links[root.first_link..], member)?;
        let links = tangle.ties.iter().map(|tie| tie.link);
        let crossings = links.clone().filter(|link| link.bond == Bond::Crossing);
        let crossings = memory::collected(crossings.map(|link| link.cells))?;
        if !crossings.is_empty() {
            crossings::cut(scene, crossings)?;
        } else if links.clone().all(|link| link.bond == Bond::Firm) {
            cycles::cut(&tangle, scene)?;
        }
        tangle.into_group(scene)
    }
}
