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
mod bvh;
mod finder;
mod sweep;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::budget::{CONSTRAINT, WAIVER};
use super::cut::{self, Remedy};
use super::hide::Coverage;
use super::model::Form;
use super::scene::{Scene, Span, WHOLE};
use crate::Result;
use crate::array::Each;
use crate::memory::{self, TryGrow};
use crate::simd::{Isa, prefetch};
use agenda::{Agenda, Constraint, IS_CUT, Reason, State};
use finder::{FEW_CELLS, Finder};

/// A list longer than this isn't read again each time, just to find a shorter cycle.
const SHORT_LIST: usize = 1024;

/// A piece that is this small a share of its segment is searched for anew. That is quick, and it may
/// lie along an outline which the whole segment only touched.
const SPECK: f64 = 1e-3;

/// Returns the parts to paint, from back to front, each with its stretch if it is a segment.
pub(crate) fn back_to_front(scene: &mut Scene, visible_only: bool) -> Result<Vec<(u32, Span)>> {
    let mut search = Search {
        finder: Finder::new(scene, !visible_only)?,
        agenda: Agenda::new(scene.parts.len())?,
        coverage: visible_only.then(|| Coverage::new(scene)).transpose()?,
        placed: memory::reserved(if visible_only { 0 } else { scene.parts.len() })?,
        pieces: BinaryHeap::new(),
        blockers: Vec::new(),
        scene,
    };
    let all = &mut search;
    dispatch!(|isa| all.run(isa))?;
    if visible_only {
        search.placed.reverse();
    }
    Ok(search.placed)
}

struct Search<'s, 'a> {
    scene: &'s mut Scene<'a>,
    finder: Finder,
    agenda: Agenda,
    coverage: Option<Coverage>,
    placed: Vec<(u32, Span)>,
    /// The keys of pieces whose turn hasn't come.
    pieces: BinaryHeap<Reverse<u64>>,
    /// A buffer of cells to test.
    blockers: Vec<u32>,
}

impl Search<'_, '_> {
    /// A part's turn, and then its number. Either way, equal turns are painted in order of number.
    #[inline]
    fn key(&self, part: u32) -> Reverse<u64> {
        let turn = self.finder.sweep.turn(self.scene.parts[part as usize].turn);
        Reverse(u64::from(turn) << 32 | u64::from(self.mirrored(part)))
    }

    #[inline]
    fn mirrored(&self, part: u32) -> u32 {
        if self.finder.sweep.from_back {
            part
        } else {
            !part
        }
    }

    #[inline(always)]
    fn run<I: Isa>(&mut self, isa: I) -> Result<()> {
        let parts = 0..self.scene.parts.len() as u32;
        let mut keys = memory::collected(parts.map(|part| self.key(part)))?;
        keys.sort_unstable();
        loop {
            let part = if self.agenda.path.is_empty() {
                self.fetch_ahead(&keys);
                let is_piece = self.pieces.peek() > keys.last();
                match if is_piece {
                    self.pieces.pop()
                } else {
                    keys.pop()
                } {
                    Some(Reverse(key)) => Some(self.mirrored(key as u32)),
                    None => return Ok(()),
                }
            } else {
                let search = &mut *self;
                outlined!(isa, search.advance(isa))?
            };
            if let Some(part) = part {
                self.visit(isa, part)?;
            }
        }
    }

    /// Asks for the parts whose turns are near. The sweep meets them in no order of memory.
    #[inline(always)]
    fn fetch_ahead(&self, keys: &[Reverse<u64>]) {
        if let &[.., later, _, _, _, sooner, _, _] = keys {
            let [later, sooner] =
                [later, sooner].each(|Reverse(key)| self.mirrored(key as u32) as usize);
            prefetch(self.scene.parts.as_ptr().wrapping_add(later).cast());
            prefetch(self.agenda.states.as_ptr().wrapping_add(later).cast());
            self.finder
                .prefetch(self.scene, self.scene.parts[sooner].cells.start);
        }
    }

    /// Drops a part, cuts it, places it, or puts it on the path.
    #[inline(always)]
    fn visit<I: Isa>(&mut self, isa: I, part: u32) -> Result<()> {
        let state = self.agenda.states[part as usize];
        if matches!(state, State::Done | State::Cut(..)) {
            return Ok(());
        }

        let list = self.agenda.take_list(part)?;
        if let Some(coverage) = &mut self.coverage
            && coverage.hides(self.scene, part)?
        {
            self.finder.retire(self.scene, part);
            self.agenda.states[part as usize] = State::Done;
            return Ok(());
        }
        if matches!(state, State::Waiting(_)) {
            return self.push(part, list, SHORT_LIST);
        }
        let is_live =
            |next: &&Constraint| self.agenda.state_of(self.scene, next.blocker) != State::Done;
        if let Some(cutter) = list.iter().filter(is_live).max()
            && let Some(cells) = cut::along(self.scene, part, cutter.blocker)?
        {
            return self.replace(isa, part, cells, Some(list));
        }
        self.finder.search(isa, self.scene, part)?;
        if self.finder.found.is_empty() {
            return self.place(part);
        }
        self.push(
            part,
            memory::collected(self.finder.found.iter().copied())?,
            usize::MAX,
        )
    }

    /// Puts a part on the path. A list of at most `short` constraints is brought up to date.
    fn push(&mut self, part: u32, mut list: Vec<Constraint>, short: usize) -> Result<()> {
        let (item, agenda) = (self.scene.parts[part as usize].item, &self.agenda);
        self.scene.budget.check_constraints(agenda.held, item)?;
        self.scene.budget.spend(4 * CONSTRAINT, item)?;
        if list.len() <= short {
            self.scene.budget.spend(list.len(), item)?;
            list.retain_mut(
                |constraint| match agenda.state_of(self.scene, constraint.blocker) {
                    State::Done => false,
                    // It closes a cycle. The sooner that is cut, the less there is to back out of.
                    State::OnPath(place) if constraint.reason == Reason::Firm => {
                        constraint.urgency = IS_CUT - (agenda.path.len() as u32 - place);
                        true
                    }
                    _ => true,
                },
            );
        }
        self.agenda.push(part, list)
    }

    /// Gives a part that is retired the next place.
    #[inline]
    fn place(&mut self, part: u32) -> Result<()> {
        self.agenda.states[part as usize] = State::Done;
        match &mut self.coverage {
            Some(coverage) => coverage.show(self.scene, part, &mut self.placed),
            None => self.placed.try_push((part, WHOLE)),
        }
    }

    /// Deals with the next constraint at the end of the path. Returns a part to visit, if any.
    #[inline(always)]
    fn advance<I: Isa>(&mut self, isa: I) -> Result<Option<u32>> {
        let (last, sweep) = (self.agenda.path.len() - 1, self.finder.sweep);
        let is_waived = |pair| self.finder.waivers.has(sweep.painted(pair));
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
        };
        let remedy = match (state, next.reason) {
            (State::Cut(..), _) => return self.renew::<I>(next).map(|()| None),
            (_, Reason::Cuts | Reason::IsCut) if is_waived([next.cell, next.blocker]) => {
                self.agenda.path[last].constraints.pop();
                let reason = Reason::Firm;
                return self
                    .agenda
                    .add(last, &[Constraint { reason, ..next }])
                    .map(|()| None);
            }
            (_, Reason::IsCut) => Some(cut::part_crossing(self.scene, [next.cell, next.blocker])?),
            (State::OnPath(start), _) => self.close_cycle(start as usize)?,
            // One that crosses this part will be cut, by it or by one of still higher rank.
            _ => return Ok(Some(self.scene.cells.owners[next.blocker as usize])),
        };
        match remedy {
            Some(Remedy::Cut(part, cells)) => {
                let is_known = matches!(
                    self.agenda.states[part as usize],
                    State::Waiting(_) | State::OnPath(_)
                );
                let list = self.agenda.take_list(part)?;
                self.replace(isa, part, cells, is_known.then_some(list))?;
            }
            Some(Remedy::Waive(cells)) => self.waive(cells)?,
            None => {}
        }
        Ok(None)
    }

    /// Replaces the next constraint, whose blocker was cut, with those from the pieces.
    #[inline(always)]
    fn renew<I: Isa>(&mut self, old: Constraint) -> Result<()> {
        let last = self.agenda.path.len() - 1;
        let (visit, cells) = (
            &mut self.agenda.path[last],
            &self.scene.part_of(old.blocker).cells,
        );
        let (part, is_alike) = (visit.part, |next: &&Constraint| {
            next.cell == old.cell && cells.contains(&next.blocker)
        });
        self.blockers.clear();
        while let Some(next) = visit.constraints.peek().filter(is_alike) {
            self.blockers.try_push(next.blocker)?;
            visit.constraints.pop();
        }
        self.finder.found.clear();
        if self.finder.search_among::<I>(
            self.scene,
            Some(&self.agenda),
            old.cell,
            &self.blockers,
        )? {
            return self.agenda.add(last, &self.finder.found);
        }
        // It is searched for anew when it is visited again, in its turn or for the part before it.
        self.agenda.take_list(part)?;
        self.queue(part)
    }

    /// The end of the path waits for the part at `start`. Returns `None` if dropping a loose
    /// constraint was enough.
    #[inline(never)]
    fn close_cycle(&mut self, start: usize) -> Result<Option<Remedy>> {
        let (mut cycle, mut place) = (Vec::new(), start);
        while place < self.agenda.path.len() {
            let (constraint, next) = self.longest_stride(place)?;
            let pair = [constraint.blocker, constraint.cell];
            if constraint.reason == Reason::Firm {
                cycle.try_push(self.finder.sweep.painted(pair))?;
                place = next;
                continue;
            }
            self.agenda.back_up_to(place)?;
            if constraint.reason == Reason::Loose {
                self.agenda.path[place].constraints.pop();
                return Ok(None);
            }
            // The blocker has missed this crossing, as pieces may within the tolerances.
            return cut::part_crossing(self.scene, pair).map(Some);
        }
        if self.finder.sweep.from_back {
            cycle.reverse();
        }

        cut::break_cycle(self.scene, &cycle).map(Some)
    }

    /// The constraint of the part at a place that leads farthest along the path, and to where.
    fn longest_stride(&mut self, place: usize) -> Result<(Constraint, usize)> {
        let visit = &self.agenda.path[place];
        let all = visit.constraints.as_slice();
        let mut longest = (*visit.constraints.peek().unwrap_or(&all[0]), place + 1);
        if all.len() > SHORT_LIST || place + 2 >= self.agenda.path.len() {
            return Ok(longest);
        }
        for &constraint in all.iter().filter(|other| other.reason == Reason::Firm) {
            let pair = self
                .finder
                .sweep
                .painted([constraint.blocker, constraint.cell]);
            if let State::OnPath(other) = self.agenda.state_of(self.scene, constraint.blocker)
                && other as usize > longest.1
                && !self.finder.waivers.has(pair)
            {
                longest = (constraint, other as usize);
            }
        }
        let item = self.scene.parts[visit.part as usize].item;
        self.scene.budget.spend(all.len() / 2, item)?;
        Ok(longest)
    }

    fn waive(&mut self, cells: [u32; 2]) -> Result<()> {
        self.finder.waivers.add(cells)?;
        let item = self.scene.part_of(cells[0]).item;
        self.scene.budget.spend(WAIVER, item)?;
        let [_, waiting] = self.finder.sweep.painted(cells);
        match self.agenda.state_of(self.scene, waiting) {
            State::OnPath(place) => self.agenda.back_up_to(place as usize),
            _ => Ok(()),
        }
    }

    /// Puts the pieces that have these cells in the place of a part. They inherit from its `list`:
    /// either all its constraints, or at least the crossings that cut it.
    fn replace<I: Isa>(
        &mut self,
        isa: I,
        part: u32,
        cells: Range<u32>,
        list: Option<Vec<Constraint>>,
    ) -> Result<()> {
        self.finder.replace(self.scene, part, cells.clone())?;
        let form = self.scene.parts[part as usize].form;
        let pieces = self.agenda.record_cut(self.scene, part, cells.clone())?;
        pieces.clone().try_for_each(|piece| self.queue(piece))?;
        let Some(list) = list.filter(|_| cells.len() <= FEW_CELLS) else {
            return Ok(());
        };
        // A face's pieces may be cut again and again before their turn, and by then most of their
        // other blockers are placed. A segment's pieces have large boxes, so the BVH serves them badly.
        let is_cut = |constraint: &Constraint| constraint.reason == Reason::IsCut;
        let only_crossings = form != Form::Stroke && list.iter().any(is_cut);
        // The halves of a fan may have to be ordered against each other.
        if form == Form::Bent && !only_crossings {
            return Ok(());
        }
        let kept = list.iter().filter(|constraint| {
            (is_cut(constraint) || !only_crossings)
                && self.agenda.state_of(self.scene, constraint.blocker) != State::Done
        });
        self.blockers.clear();
        self.blockers
            .try_extend(kept.map(|constraint| constraint.blocker))?;
        self.blockers.sort_unstable();
        self.blockers.dedup();
        for piece in pieces {
            let is_speck = form == Form::Stroke
                && self.scene.screen_size(piece) < SPECK * self.scene.screen_size(part);
            let search = &mut *self;
            if is_speck || !outlined!(isa, search.search_inherited::<I>(piece, only_crossings))? {
                continue;
            }
            let found = &mut self.finder.found;
            found.retain(|constraint| is_cut(constraint) || !only_crossings);
            let list = memory::collected(found.iter().copied())?;
            match only_crossings {
                true if list.is_empty() => {}
                true => self.agenda.keep_list(piece, list, State::Crossed)?,
                false => self.agenda.keep_list(piece, list, State::Waiting)?,
            }
        }
        Ok(())
    }

    /// Finds the constraints on a piece from `blockers`, and returns whether it could.
    #[inline(always)]
    fn search_inherited<I: Isa>(&mut self, piece: u32, only_crossings: bool) -> Result<bool> {
        // A cutter's plane is the same after it is cut itself.
        let agenda = (!only_crossings).then_some(&self.agenda);
        self.finder.found.clear();
        for cell in self.scene.parts[piece as usize].cells.clone() {
            if !self
                .finder
                .search_among::<I>(self.scene, agenda, cell, &self.blockers)?
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn queue(&mut self, part: u32) -> Result<()> {
        self.pieces.try_reserve(1)?;
        self.pieces.push(self.key(part));
        Ok(())
    }
}
