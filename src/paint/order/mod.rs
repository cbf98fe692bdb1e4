//! Stage 7: the order of the parts.
//!
//! This is the depth sort of Newell, Newell and Sancha ("A solution to the hidden surface problem",
//! 1972), as a depth-first search over a BVH:
//!
//! ```text
//! for each part, in the order of the sweep: visit it
//!
//! visit(part):
//!     if it is hidden: drop it
//!     for each blocker that isn't placed:
//!         they cross:             cut the one of lower rank
//!         it is on the path:      cut one member of that cycle, and back up to there
//!         otherwise:              visit it
//!     place the part
//! ```
//!
//! A crossing or cycle is cut as soon as it is met, so the search goes on placing parts, and the BVH
//! stays free of all that the sweep has passed. A painting of everything sweeps from the back. One
//! of only what is visible sweeps from the front, so that what is placed hides what is still to come.

mod agenda;
mod finder;
mod sweep;

use std::collections::BinaryHeap;
use std::ops::Range;

use super::budget::{CONSTRAINT, WAIVER};
use super::cut::crossing::{Remedy, part_crossing};
use super::cut::cycle::break_cycle;
use super::hide::{Coverage, retrace};
use super::model::Form;
use super::scene::{Placed, Scene, WHOLE};
use crate::memory::{self, TryGrow};
use crate::simd::prefetch;
use crate::{Each, Result};
use agenda::{Agenda, Constraint, IS_CUT, Inheritance, List, Reason, State};
use finder::{FEW_CELLS, Finder};

/// A list longer than this isn't read again each time, just to find a shorter cycle.
const SHORT_LIST: usize = 1024;

/// A piece that is this small a share of its segment is searched for anew. That is quick, and it may
/// lie along an outline which the whole segment only touched.
const SPECK: f64 = 1e-3;

/// Returns the parts to paint, from back to front.
pub(crate) fn back_to_front(scene: &mut Scene, visible_only: bool) -> Result<Vec<Placed>> {
    let mut search = Search {
        finder: Finder::new(scene, !visible_only)?,
        agenda: Agenda::new(scene.parts.len())?,
        coverage: visible_only.then(|| Coverage::new(scene)).transpose()?,
        placed: memory::reserved(if visible_only { 0 } else { scene.parts.len() })?,
        pieces: BinaryHeap::new(),
        blockers: Vec::new(),
        scene,
    };
    search.run()?;
    let mut placed = search.placed;
    if visible_only {
        placed = retrace::remove_doubles(scene, &placed)?;
        placed.reverse();
    }
    Ok(placed)
}

struct Search<'s, 'a> {
    scene: &'s mut Scene<'a>,
    finder: Finder,
    agenda: Agenda,
    coverage: Option<Coverage>,
    placed: Vec<Placed>,
    /// The keys of pieces that the sweep hasn't reached.
    pieces: BinaryHeap<u64>,
    /// A buffer of cells to test.
    blockers: Vec<u32>,
}

impl Search<'_, '_> {
    /// Falls along the sweep: by a part's depth key, and then by its number. Either way, equal depths
    /// are painted in order of number.
    fn queue_key(&self, part: u32) -> u64 {
        let key = self.scene.parts[part as usize].depth_key;
        let key = self.finder.sweep.oriented(key);
        u64::from(!key) << 32 | u64::from(self.mirrored(part))
    }

    fn mirrored(&self, part: u32) -> u32 {
        let from_back = self.finder.sweep.from_back;
        if from_back { !part } else { part }
    }

    fn run(&mut self) -> Result<()> {
        let parts = 0..self.scene.parts.len() as u32;
        let mut keys = memory::collected(parts.map(|part| self.queue_key(part)))?;
        keys.sort_unstable();
        loop {
            let part = if self.agenda.path.is_empty() {
                self.fetch_ahead(&keys);
                let next = match self.pieces.peek() > keys.last() {
                    true => self.pieces.pop(),
                    false => keys.pop(),
                };
                let Some(key) = next else {
                    return Ok(());
                };
                Some(self.mirrored(key as u32))
            } else {
                self.advance()?
            };
            if let Some(part) = part {
                self.visit(part)?;
            }
        }
    }

    /// Asks for the parts that come soon. The sweep meets them in no order of memory.
    #[inline(always)]
    fn fetch_ahead(&self, keys: &[u64]) {
        if let &[.., later, _, _, _, sooner, _, _] = keys {
            let [later, sooner] = [later, sooner].each(|key| self.mirrored(key as u32) as usize);
            prefetch(self.scene.parts.as_ptr().wrapping_add(later).cast());
            prefetch(self.agenda.states.as_ptr().wrapping_add(later).cast());
            let cell = self.scene.parts[sooner].cells.start;
            self.finder.prefetch(self.scene, cell);
        }
    }

    /// Drops a part, cuts it, places it, or puts it on the path.
    fn visit(&mut self, part: u32) -> Result<()> {
        let state = self.agenda.states[part as usize];
        if matches!(state, State::Done | State::Cut(..)) {
            return Ok(());
        }
        if let Some(coverage) = &mut self.coverage
            && coverage.hides(self.scene, part)?
        {
            self.agenda.take_list(part)?;
            self.finder.retire(self.scene, part);
            self.agenda.states[part as usize] = State::Done;
            return Ok(());
        }
        if matches!(state, State::Waiting(_))
            && let Some(list) = self.agenda.take_list(part)?
        {
            return match list.len() <= SHORT_LIST {
                true => self.push_updated(part, list.into_vec()),
                false => self.push(part, list),
            };
        }
        let has_inherited = match self.agenda.take_inheritance(part)? {
            Some(inheritance) => self.search_inherited(part, inheritance)?,
            None => false,
        };
        if !has_inherited {
            self.finder.search(self.scene, part)?;
            if self.finder.found.is_empty() {
                return self.place(part);
            }
        }
        let found = &self.finder.found;
        let list = memory::collected(found.iter().copied())?;
        if !self.has_only_crossings(part, found) {
            return self.push_updated(part, list);
        }
        let Constraint { cell, blocker, .. } = found.iter().copied().fold(found[0], Ord::max);
        if let Some(cells) = self.scene.cut(part, &self.scene.cells.plane(blocker))? {
            return self.replace(part, cells, Some(&list));
        }
        // The list is incomplete, so it is searched for anew. An inherited cutter may be gone.
        if !has_inherited {
            part_crossing(self.scene, [cell, blocker]).and_then(|remedy| self.apply(remedy))?;
        }
        self.queue(part)
    }

    fn apply(&mut self, remedy: Remedy) -> Result<()> {
        match remedy {
            Remedy::Cut(part, cells) => {
                let list = self.agenda.take_list(part)?;
                self.replace(part, cells, list.as_ref().map(List::as_slice))
            }
            Remedy::Waive(cells) => self.waive(cells),
        }
    }

    /// Puts a part on the path.
    fn push(&mut self, part: u32, list: List) -> Result<()> {
        let item = self.scene.parts[part as usize].item;
        (self.scene.budget).check_constraints(self.agenda.held, item)?;
        self.scene.budget.spend(4 * CONSTRAINT, item)?;
        self.agenda.push(part, list)
    }

    /// The same, once its constraints are brought up to date.
    fn push_updated(&mut self, part: u32, mut list: Vec<Constraint>) -> Result<()> {
        self.scene.spend(list.len(), part)?;
        list.retain_mut(|constraint| {
            let state = self.agenda.state_of(self.scene, constraint.blocker);
            // It closes a cycle. The sooner that is cut, the less there is to back out of.
            if let (State::OnPath(index), Reason::Firm) = (state, constraint.reason) {
                constraint.urgency = IS_CUT - (self.agenda.path.len() as u32 - index);
            }
            state != State::Done
        });
        self.push(part, list.into())
    }

    /// Gives a part that is retired the next place.
    #[inline]
    fn place(&mut self, part: u32) -> Result<()> {
        self.agenda.states[part as usize] = State::Done;
        let Some(coverage) = &mut self.coverage else {
            return self.placed.try_push(Placed { part, span: WHOLE });
        };
        // Last first, since the whole list is reversed at the end.
        let spans = coverage.show(self.scene, part)?.iter().rev();
        (self.placed).try_extend(spans.map(|&span| Placed { part, span }))
    }

    /// Deals with the next constraint at the end of the path. Returns a part to visit, if any.
    fn advance(&mut self) -> Result<Option<u32>> {
        let (last, sweep) = (self.agenda.path.len() - 1, self.finder.sweep);
        let is_waived = |pair| self.finder.waivers.has(sweep.painted(pair));
        let mut until_pruning = 8 + self.agenda.path[last].constraints.len() / 32;
        let (next, state) = loop {
            let Some(&next) = self.agenda.path[last].constraints.peek() else {
                let part = self.agenda.path[last].part;
                self.agenda.take_list(part)?;
                self.finder.retire(self.scene, part);
                return self.place(part).map(|()| None);
            };
            let state = self.agenda.state_of(self.scene, next.blocker);
            if state != State::Done && !is_waived([next.blocker, next.cell]) {
                break (next, state);
            }
            self.agenda.path[last].constraints.pop();
            // Popping is slow for a long list, most of which is done.
            until_pruning = until_pruning.wrapping_sub(1);
            if until_pruning == 0 {
                self.agenda.prune(self.scene);
            }
        };
        let remedy = match (state, next.reason) {
            (State::Cut(..), _) => return self.renew(next).map(|()| None),
            (_, Reason::Cuts | Reason::IsCut) if is_waived([next.cell, next.blocker]) => {
                self.agenda.path[last].constraints.pop();
                let reason = Reason::Firm;
                self.agenda.add(last, &[Constraint { reason, ..next }])?;
                None
            }
            (_, Reason::IsCut) => Some(part_crossing(self.scene, [next.cell, next.blocker])?),
            (State::OnPath(start), _) => self.close_cycle(start as usize)?,
            // One that crosses this part will be cut, by it or by one of still higher rank.
            _ => return Ok(Some(self.scene.cells.owners[next.blocker as usize])),
        };
        remedy.map(|remedy| self.apply(remedy)).transpose()?;
        Ok(None)
    }

    /// Replaces the next constraint, whose blocker was cut, with those from the pieces.
    fn renew(&mut self, old: Constraint) -> Result<()> {
        let last = self.agenda.path.len() - 1;
        let visit = &mut self.agenda.path[last];
        let (part, owners) = (visit.part, &self.scene.cells.owners);
        let pair = |c: &Constraint| [c.cell, owners[c.blocker as usize]];
        self.blockers.clear();
        while let Some(next) = visit.constraints.peek().filter(|c| pair(c) == pair(&old)) {
            self.blockers.try_push(next.blocker)?;
            visit.constraints.pop();
        }
        self.finder.found.clear();
        let (finder, states) = (&mut self.finder, Some(&self.agenda.states[..]));
        if finder.search_among(self.scene, states, old.cell, &self.blockers)? {
            return self.agenda.add(last, &self.finder.found);
        }
        // It is searched for anew when it is visited again, by the sweep or for the part before it.
        self.agenda.take_list(part)?;
        self.queue(part)
    }

    /// The end of the path waits for the part at `start`. Returns `None` if dropping a loose
    /// constraint was enough.
    #[inline(never)]
    fn close_cycle(&mut self, start: usize) -> Result<Option<Remedy>> {
        let (mut cycle, mut index) = (Vec::new(), start);
        while index < self.agenda.path.len() {
            let (constraint, next) = self.longest_stride(index)?;
            let pair = [constraint.blocker, constraint.cell];
            if constraint.reason == Reason::Firm {
                cycle.try_push(self.finder.sweep.painted(pair))?;
                index = next;
                continue;
            }
            self.agenda.back_up_to(index)?;
            if constraint.reason == Reason::Loose {
                self.agenda.path[index].constraints.pop();
                return Ok(None);
            }
            // The blocker has missed this crossing, as pieces may within the tolerances.
            return part_crossing(self.scene, pair).map(Some);
        }
        if self.finder.sweep.from_back {
            cycle.reverse();
        }
        break_cycle(self.scene, &cycle).map(Some)
    }

    /// The constraint of the part at an index that leads farthest along the path, and to where.
    fn longest_stride(&mut self, index: usize) -> Result<(Constraint, usize)> {
        let visit = &self.agenda.path[index];
        let all = visit.constraints.as_slice();
        let mut longest = (*visit.constraints.peek().unwrap_or(&all[0]), index + 1);
        if all.len() > SHORT_LIST || index + 2 >= self.agenda.path.len() {
            return Ok(longest);
        }
        for &constraint in all.iter().filter(|other| other.reason == Reason::Firm) {
            let pair = [constraint.blocker, constraint.cell];
            if let State::OnPath(other) = self.agenda.state_of(self.scene, constraint.blocker)
                && other as usize > longest.1
                && !self.finder.waivers.has(self.finder.sweep.painted(pair))
            {
                longest = (constraint, other as usize);
            }
        }
        self.scene.spend(all.len() / 2, visit.part)?;
        Ok(longest)
    }

    fn waive(&mut self, cells: [u32; 2]) -> Result<()> {
        self.finder.waivers.add(cells)?;
        self.scene.spend(WAIVER, self.scene.cells[cells[0]].part)?;
        let [_, waiting] = self.finder.sweep.painted(cells);
        match self.agenda.state_of(self.scene, waiting) {
            State::OnPath(index) => self.agenda.back_up_to(index as usize),
            _ => Ok(()),
        }
    }

    /// Puts the pieces that have these cells in the place of a part. If its `list` is known, with all
    /// its constraints or at least the crossings that cut it, they inherit that. It is tested against a
    /// piece only at the piece's visit, since many blockers are placed by then.
    fn replace(&mut self, part: u32, cells: Range<u32>, list: Option<&[Constraint]>) -> Result<()> {
        self.finder.replace(self.scene, part, cells.clone())?;
        let form = self.scene.parts[part as usize].form;
        // The pieces are the scene's last parts.
        let (states, count) = (&mut self.agenda.states, self.scene.parts.len());
        let pieces = states.len() as u32..count as u32;
        states[part as usize] = State::Cut(cells.start, cells.len().min(255) as u8);
        memory::grow_to(states, count, State::Unseen)?;
        pieces.clone().try_for_each(|piece| self.queue(piece))?;
        let Some(list) = list.filter(|_| cells.len() <= FEW_CELLS) else {
            return Ok(());
        };
        let only_crossings = self.has_only_crossings(part, list);
        // The halves of a fan may have to be ordered against each other.
        if form == Form::Bent && !only_crossings {
            return Ok(());
        }
        let is_passed_on = |constraint: &&Constraint| {
            (constraint.reason == Reason::IsCut || !only_crossings)
                && self.agenda.state_of(self.scene, constraint.blocker) != State::Done
        };
        self.blockers.clear();
        let passed_on = list.iter().filter(is_passed_on);
        (self.blockers).try_extend(passed_on.map(|constraint| constraint.blocker))?;
        if only_crossings && self.blockers.is_empty() {
            return Ok(());
        }
        self.blockers.sort_unstable();
        self.blockers.dedup();
        for piece in pieces {
            let size = |stroke: u32| self.scene.screen_size(stroke);
            if form != Form::Stroke || size(piece) >= SPECK * size(part) {
                let inheritance = Inheritance {
                    blockers: memory::collected(self.blockers.iter().copied())?,
                    only_crossings,
                };
                self.agenda.bequeath(piece, inheritance)?;
            }
        }
        Ok(())
    }

    /// Whether a part passes on only its crossings. A face's pieces may be cut again and again, and
    /// are searched for after that. A segment's have large boxes, so the BVH serves them badly.
    fn has_only_crossings(&self, part: u32, list: &[Constraint]) -> bool {
        let is_cut = |constraint: &Constraint| constraint.reason == Reason::IsCut;
        self.scene.parts[part as usize].form != Form::Stroke && list.iter().any(is_cut)
    }

    /// Finds the constraints on a piece among its parent's, and returns whether they are enough.
    fn search_inherited(&mut self, piece: u32, inheritance: Inheritance) -> Result<bool> {
        let (mut blockers, only_crossings) = (inheritance.blockers, inheritance.only_crossings);
        // A cutter's plane is the same after it is cut itself.
        let states = (!only_crossings).then_some(&self.agenda.states[..]);
        blockers.retain(|&blocker| self.agenda.state_of(self.scene, blocker) != State::Done);
        let finder = &mut self.finder;
        finder.found.clear();
        for cell in self.scene.parts[piece as usize].cells.clone() {
            if !finder.search_among(self.scene, states, cell, &blockers)? {
                return Ok(false);
            }
        }
        Ok(!only_crossings || self.has_only_crossings(piece, &self.finder.found))
    }

    fn queue(&mut self, part: u32) -> Result<()> {
        self.pieces.try_reserve(1)?;
        self.pieces.push(self.queue_key(part));
        Ok(())
    }
}
