//! What has become of each part, and the constraints that it still waits on.

use std::collections::BinaryHeap;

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

pub(super) type List = BinaryHeap<Constraint>;

/// The lowest urgency of a firm constraint, and of a crossing that cuts the cell.
pub(super) const FIRM: u32 = 1 << 30;
pub(super) const IS_CUT: u32 = 3 << 30;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Unseen,
    /// It is a piece, and has the inheritance of this number.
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
    pub(super) constraints: List,
}

/// What a piece knows from its parent.
#[derive(Default)]
pub(super) struct Inheritance {
    /// In order.
    pub(super) blockers: Vec<u32>,
    /// Whether they are just those that cut the parent.
    pub(super) only_crossings: bool,
}

/// Items that are known by numbers, which are used again.
#[derive(Default)]
struct Pool<T> {
    items: Vec<T>,
    free: Vec<u32>,
}

impl<T: Default> Pool<T> {
    fn keep(&mut self, item: T) -> Result<u32> {
        let number = self.free.pop().unwrap_or(self.items.len() as u32);
        match self.items.get_mut(number as usize) {
            Some(free) => *free = item,
            None => self.items.try_push(item)?,
        }
        Ok(number)
    }

    fn take(&mut self, number: u32) -> Result<T> {
        self.free.try_push(number)?;
        Ok(std::mem::take(&mut self.items[number as usize]))
    }
}

#[derive(Default)]
pub(super) struct Agenda {
    pub(super) states: Vec<State>,
    pub(super) path: Vec<Visit>,
    waiting: Pool<List>,
    inheritances: Pool<Inheritance>,
    /// The room for constraints in all lists, inheritances and visits.
    pub(super) held: usize,
}

impl Agenda {
    pub(super) fn new(part_count: usize) -> Result<Self> {
        Ok(Self {
            states: memory::filled(State::Unseen, part_count)?,
            ..Self::default()
        })
    }

    pub(super) fn state_of(&self, scene: &Scene, cell: u32) -> State {
        self.states[scene.cells.owners[cell as usize] as usize]
    }

    pub(super) fn push(&mut self, part: u32, constraints: List) -> Result<()> {
        self.held += constraints.capacity();
        self.states[part as usize] = State::OnPath(self.path.len() as u32);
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
        for Visit { part, constraints } in self.path.drain(index + 1..).rev() {
            self.states[part as usize] = State::Waiting(self.waiting.keep(constraints)?);
        }
        Ok(())
    }

    pub(super) fn bequeath(&mut self, piece: u32, inheritance: Inheritance) -> Result<()> {
        self.held += inheritance.blockers.capacity();
        self.states[piece as usize] = State::Heir(self.inheritances.keep(inheritance)?);
        Ok(())
    }

    /// Takes a part's inheritance, if it has one, and then leaves it unseen.
    #[inline]
    pub(super) fn take_inheritance(&mut self, part: u32) -> Result<Option<Inheritance>> {
        let State::Heir(number) = self.states[part as usize] else {
            return Ok(None);
        };
        let inheritance = self.inheritances.take(number)?;
        self.states[part as usize] = State::Unseen;
        self.held -= inheritance.blockers.capacity();
        Ok(Some(inheritance))
    }

    /// Takes a part's constraints, if they are known, and leaves it unseen.
    pub(super) fn take_list(&mut self, part: u32) -> Result<Option<List>> {
        let list = match self.states[part as usize] {
            State::Waiting(number) => Some(self.waiting.take(number)?),
            State::OnPath(index) => {
                self.back_up_to(index as usize)?;
                self.path.pop().map(|visit| visit.constraints)
            }
            _ => return self.take_inheritance(part).map(|_| None),
        };
        self.states[part as usize] = State::Unseen;
        self.held -= list.as_ref().map_or(0, List::capacity);
        Ok(list)
    }
}
