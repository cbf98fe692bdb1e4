//! The limit on work, counted in steps so that every machine refuses the same figures.
//!
//! A step is one pair of boxes that meet. Whatever else takes time or memory is priced in steps.

use crate::Result;
use crate::error::error;

const BASE_STEPS: u64 = 1 << 28;
const STEPS_A_CORNER: u64 = 1 << 10;

/// How many links may be held at once. This bounds memory, at about 60 bytes each.
const BASE_LINKS: usize = 1 << 24;
const LINKS_A_CORNER: usize = 16;

/// Testing two cells against each other's planes.
pub(super) const PLANES: usize = 3;
/// Finding where two areas overlap.
pub(super) const CLIP: usize = 16;
/// Following a link.
pub(super) const LINK: usize = 3;
/// Finding two cells that cross. It is priced ahead for part of the cut that must follow, so that
/// a hopeless figure is refused before its first cut.
pub(super) const CROSSING: usize = 256;
/// Finding that two pieces still cross.
pub(super) const RECROSSING: usize = 64;
/// Making a cell, or indexing it again.
pub(super) const CELL: usize = 32;
/// Making one corner of a piece.
pub(super) const CORNER: usize = 16;

pub(super) struct Budget {
    spent: u64,
    limit: u64,
    most_links: usize,
}

impl Budget {
    pub(super) fn for_corners(count: usize) -> Self {
        let limit = BASE_STEPS + STEPS_A_CORNER * count as u64;
        let most_links = count
            .saturating_mul(LINKS_A_CORNER)
            .saturating_add(BASE_LINKS);
        Self {
            spent: 0,
            limit,
            most_links,
        }
    }

    /// `item` is the one being worked on, for the message.
    #[inline]
    pub(super) fn spend(&mut self, steps: usize, item: u32) -> Result<()> {
        self.spent += steps as u64;
        let limit = self.limit;
        if self.spent > limit {
            return Err(error!(
                TooLarge,
                "item {item}: too many items cross or overlap; the limit of {limit} steps is spent"
            ));
        }
        Ok(())
    }

    #[inline]
    pub(super) fn check_links(&self, count: usize, item: u32) -> Result<()> {
        let limit = self.most_links.min(i32::MAX as usize);
        if count > limit {
            return Err(error!(
                TooLarge,
                "item {item}: too many items cross or overlap; over {limit} pairs are tangled"
            ));
        }
        Ok(())
    }

    /// Refuses a count of cells or points that is about to outgrow their 32-bit numbers.
    #[inline]
    pub(super) fn check_room(&self, count: usize, item: u32) -> Result<()> {
        if count > i32::MAX as usize {
            return Err(error!(
                TooLarge,
                "item {item}: the figure needs over 2^31 cells"
            ));
        }
        Ok(())
    }
}
