//! The limit on work, counted in steps so that every machine refuses the same figures.
//!
//! A step is one pair of boxes that meet. Whatever else takes time or memory is priced in steps.

use super::figure::Figure;
use crate::error::error;
use crate::{Error, Result};

const BASE_STEPS: u64 = 1 << 28;
const STEPS_A_CORNER: u64 = 1 << 10;

/// How many constraints may be held at once. This bounds memory, at 16 bytes each.
const BASE_CONSTRAINTS: usize = 1 << 24;
const CONSTRAINTS_A_CORNER: usize = 16;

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
    max_constraints: usize,
    /// What the caller could do about a refusal.
    advice: &'static str,
}

impl Budget {
    pub(super) fn new(figure: &Figure, has_tolerance: bool) -> Self {
        let corners = figure.indices.len();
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
            limit: BASE_STEPS + STEPS_A_CORNER * corners as u64,
            max_constraints: corners
                .saturating_mul(CONSTRAINTS_A_CORNER)
                .saturating_add(BASE_CONSTRAINTS),
            advice,
        }
    }

    /// `item` is the one being worked on, for the message.
    #[inline]
    pub(super) fn spend(&mut self, steps: usize, item: u32) -> Result<()> {
        self.spent += steps as u64;
        if self.spent > self.limit {
            return Err(self.refusal(item));
        }
        Ok(())
    }

    /// Refuses to hold this many constraints, if they are too many.
    #[inline]
    pub(super) fn check_constraints(&self, count: usize, item: u32) -> Result<()> {
        if count > self.max_constraints {
            return Err(self.refusal(item));
        }
        Ok(())
    }

    #[cold]
    fn refusal(&self, item: u32) -> Error {
        let advice = self.advice;
        error!(
            TooLarge,
            "item {item}: too many items cross or overlap for the limit on work; try {advice}"
        )
    }

    /// Refuses a count of cells or points that is about to outgrow their 32-bit numbers.
    #[inline]
    pub(super) fn check_room(&self, count: usize, item: u32) -> Result<()> {
        if count > 1 << 29 {
            return Err(error!(
                TooLarge,
                "item {item}: the figure needs over 2^29 cells"
            ));
        }
        Ok(())
    }
}
