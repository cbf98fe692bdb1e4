//! What has become of each part, and the constraints that it still waits on.

use std::collections::BinaryHeap;
use std::ops::Range;

use crate::Result;
use crate::memory::{self, TryGrow};
use crate::paint::scene::Scene;

/// Why a cell waits for a blocker.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reason {
    Loose,
    Firm,
    /// The blocker crosses it, and has the lower rank.
    Cuts,
    /// The blocker crosses it, and has the higher rank.
    IsCut,
}

/// A cell waits for a blocker's cell. The greatest constraint is dealt with first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Constraint {
    /// Crossings that cut the cell come first, by rank. The rest go by the blocker's depth key, so that
    /// the search keeps to the sweep, but loose ones come last.
    pub(super) urgency: u32,
    pub(super) cell: u32,
    pub(super) blocker: u32,
    pub(super) reason: Reason,
}

pub(super) type List = Vec<Constraint>;

/// The lowest urgency of a firm constraint, and of a crossing that cuts the cell.
pub(super) const FIRM: u32 = 1 << 30;
pub(super) const IS_CUT: u32 = 3 << 30;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Unseen,
    /// It is a piece, and the list of this number has its parent's constraints, by blocker.
    Heir(u32),
    /// All its constraints are known, and kept in the list of this number.
    Waiting(u32),
    /// It is at this index on the path.
    OnPath(u32),
    /// It is placed, or hidden.
    Done,
    /// Its pieces have taken its index. Their first cell, and how many they have, up to 255.
    Cut(u32, u8),
}

/// A part on the path. It waits for the blocker of its greatest constraint, which comes next there.
pub(super) struct Visit {
    pub(super) part: u32,
    pub(super) constraints: BinaryHeap<Constraint>,
}

#[derive(Default)]
pub(super) struct Agenda {
    pub(super) states: Vec<State>,
    pub(super) path: Vec<Visit>,
    lists: Vec<List>,
    /// The numbers of the lists that are unused.
    free_lists: Vec<u32>,
    /// The room for constraints in all lists and visits.
    pub(super) held: usize,
}

impl Agenda {
    pub(super) fn new(part_count: usize) -> Result<Self> {
        Ok(Self {
            states: memory::filled(State::Unseen, part_count)?,
            ..Self::default()
        })
    }

    #[inline]
    pub(super) fn state_of(&self, scene: &Scene, cell: u32) -> State {
        self.states[scene.cells.owners[cell as usize] as usize]
    }

    pub(super) fn push(&mut self, part: u32, list: List) -> Result<()> {
        self.held += list.capacity();
        self.states[part as usize] = State::OnPath(self.path.len() as u32);
        let constraints = BinaryHeap::from(list);
        self.path.try_push(Visit { part, constraints })
    }

    /// Gives more constraints to the part at an index on the path.
    pub(super) fn add(&mut self, index: usize, more: &[Constraint]) -> Result<()> {
        let constraints = &mut self.path[index].constraints;
        self.held -= constraints.capacity();
        constraints.try_reserve(more.len())?;
        self.held += constraints.capacity();
        constraints.extend(more);
        Ok(())
    }

    /// Drops all the constraints at the end of the path whose blockers are done.
    pub(super) fn prune(&mut self, scene: &Scene) {
        let state = |cell: u32| self.states[scene.cells.owners[cell as usize] as usize];
        if let Some(Visit { constraints, .. }) = self.path.last_mut() {
            constraints.retain(|constraint| state(constraint.blocker) != State::Done);
        }
    }

    /// Takes the parts after an index off the path, and leaves them waiting.
    pub(super) fn back_up_to(&mut self, index: usize) -> Result<()> {
        while let Some(&Visit { part, .. }) = self.path[index + 1..].last() {
            let list = self.take_list(part)?;
            self.keep_list(part, list, State::Waiting)?;
        }
        Ok(())
    }

    pub(super) fn keep_list(
        &mut self,
        part: u32,
        list: List,
        state: fn(u32) -> State,
    ) -> Result<()> {
        self.held += list.capacity();
        let number = self.free_lists.pop().unwrap_or(self.lists.len() as u32);
        self.states[part as usize] = state(number);
        match self.lists.get_mut(number as usize) {
            Some(free) => *free = list,
            None => self.lists.try_push(list)?,
        }
        Ok(())
    }

    /// Takes a part's constraints from wherever they are, and leaves it unseen.
    #[inline]
    pub(super) fn take_list(&mut self, part: u32) -> Result<List> {
        let list = match self.states[part as usize] {
            State::Waiting(number) | State::Heir(number) => {
                self.free_lists.try_push(number)?;
                std::mem::take(&mut self.lists[number as usize])
            }
            State::OnPath(index) => {
                self.back_up_to(index as usize)?;
                let visit = self.path.pop();
                visit.map_or(Vec::new(), |visit| visit.constraints.into_vec())
            }
            _ => return Ok(Vec::new()),
        };
        self.states[part as usize] = State::Unseen;
        self.held -= list.capacity();
        Ok(list)
    }

    /// Records a cut, and returns the pieces, which are the scene's last parts.
    pub(super) fn record_cut(
        &mut self,
        scene: &Scene,
        part: u32,
        cells: Range<u32>,
    ) -> Result<Range<u32>> {
        let pieces = self.states.len() as u32..scene.parts.len() as u32;
        self.states[part as usize] = State::Cut(cells.start, cells.len().min(255) as u8);
        self.states
            .try_extend(pieces.clone().map(|_| State::Unseen))?;
        Ok(pieces)
    }
}
