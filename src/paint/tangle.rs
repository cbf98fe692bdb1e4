//! Parts that can't be ordered as they are, since each must come before all the others.

use super::links::Link;
use super::plane::Plane;
use super::scene::Scene;
use crate::Result;
use crate::memory::{self, TryGrow};

/// A link between two members of a tangle.
#[derive(Clone, Copy)]
pub(super) struct Tie {
    /// The one to paint first, and the other.
    pub(super) members: [u32; 2],
    pub(super) link: Link,
}

pub(super) struct Tangle {
    /// Each member's part.
    pub(super) parts: Vec<u32>,
    /// Sorted by their second member.
    pub(super) ties: Vec<Tie>,
    /// The links to give up.
    pub(super) waived: Vec<[u32; 2]>,
    is_cut: Vec<bool>,
    pieces: Vec<u32>,
}

impl Tangle {
    /// `member` gives the index in `parts` of a cell's part, if it is there.
    pub(super) fn new(
        parts: &[u32],
        links: &[Link],
        member: impl Fn(u32) -> Option<u32>,
    ) -> Result<Self> {
        let mut ties = memory::reserved(links.len())?;
        ties.try_extend(links.iter().filter_map(|&link| {
            let members = [member(link.cells[0])?, member(link.cells[1])?];
            Some(Tie { members, link })
        }))?;
        Ok(Self {
            parts: memory::collected(parts.iter().copied())?,
            ties,
            waived: Vec::new(),
            is_cut: memory::filled(false, parts.len())?,
            pieces: Vec::new(),
        })
    }

    pub(super) fn is_cut(&self, member: u32) -> bool {
        self.is_cut[member as usize]
    }

    /// Returns false if the plane only grazes the member.
    pub(super) fn cut(&mut self, scene: &mut Scene, member: u32, plane: &Plane) -> Result<bool> {
        let Some(pieces) = scene.cut(self.parts[member as usize], plane)? else {
            return Ok(false);
        };
        self.is_cut[member as usize] = true;
        self.pieces.try_extend(pieces)?;
        Ok(true)
    }

    /// The pieces, and the members that weren't cut.
    pub(super) fn into_parts(mut self) -> Result<Vec<u32>> {
        let members = self.parts.iter().zip(&self.is_cut);
        self.pieces.try_extend(
            members
                .filter(|(_, is_cut)| !**is_cut)
                .map(|(part, _)| *part),
        )?;
        Ok(self.pieces)
    }
}
