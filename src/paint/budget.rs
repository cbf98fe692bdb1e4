//! The limit on work, counted in steps so that every machine refuses the same figures.
//!
//! A step is one pair of boxes that meet. Whatever else takes time or memory is priced in steps.

use super::figure::Figure;
use crate::Result;

const BASE_STEPS: u64 = 1 << 28;
const STEPS_A_CORNER: u64 = 1 << 10;

/// How many constraints may be held at once. This bounds memory, at 16 bytes each.
const BASE_CONSTRAINTS: u64 = 1 << 24;
const CONSTRAINTS_A_CORNER: u64 = 16;

/// Reading a node of the BVH.
pub(super) const NODE: usize = 1;
/// Testing whether two cells are apart on the screen.
pub(super) const PAIR: usize = 1;
/// Giving up a constraint.
pub(super) const WAIVER: usize = 128;
/// Testing two cells against each other's planes.
pub(super) const PLANES: usize = 2;
/// Finding where two areas overlap.
pub(super) const CLIP: usize = 16;
/// Keeping and following a constraint.
pub(super) const CONSTRAINT: usize = 4;
/// Making a cell, and indexing it.
pub(super) const CELL: usize = 32;
/// Making one corner of a piece.
pub(super) const CORNER: usize = 16;

/// Takes the steps of a job as it goes, and stops it at the limit.
pub(super) type Spend<'a> = &'a mut dyn FnMut(usize) -> Result<()>;

pub(super) struct Budget {
    spent: u64,
    limit: u64,
    max_constraints: u64,
    /// What the caller could do about a refusal.
    advice: &'static str,
}

impl Budget {
    pub(super) fn new(figure: &Figure, has_tolerance: bool) -> Self {
        let corners = figure.indices.len() as u64;
        let advice = match (has_tolerance, figure.visible_only) {
            (false, false) => {
                "a tolerance if its coordinates were rounded, asking for only what is visible, or fewer items"
            }
            (false, true) => "a tolerance if its coordinates were rounded, or fewer items",
            (true, false) => "asking for only what is visible, or fewer items",
            (true, true) => "fewer items",
        };
        Self {
            spent: 0,
            limit: BASE_STEPS + STEPS_A_CORNER * corners,
            max_constraints: BASE_CONSTRAINTS + CONSTRAINTS_A_CORNER * corners,
            advice,
        }
    }

    /// `item` is the one being worked on, for the message.
    #[inline]
    pub(super) fn spend(&mut self, steps: usize, item: u32) -> Result<()> {
        self.spent += steps as u64;
        self.allow(self.spent <= self.limit, item)
    }

    /// Refuses to hold this many constraints, if they are too many.
    #[inline]
    pub(super) fn check_constraints(&self, count: usize, item: u32) -> Result<()> {
        self.allow(count as u64 <= self.max_constraints, item)
    }

    #[inline]
    fn allow(&self, is_within: bool, item: u32) -> Result<()> {
        if !is_within {
            refuse!(TooLarge: "item {item}: too many items cross or overlap for the limit on work; try {}", self.advice);
        }
        Ok(())
    }

    /// Refuses a count of cells or points that is about to outgrow their 32-bit numbers.
    pub(super) fn check_room(&self, count: usize, item: u32) -> Result<()> {
        if count > 1 << 29 {
            refuse!(TooLarge: "item {item}: the figure needs over 2^29 cells");
        }
        Ok(())
    }
}
