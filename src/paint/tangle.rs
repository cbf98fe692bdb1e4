//! Parts that can't be ordered as they are, since each must come before all the others.

use super::bond::Bond;
use super::links::{Group, Link};
use super::scene::{Scene, State};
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
    /// The scene's parts from this one on are pieces of the members.
    first_piece: u32,
}

impl Tangle {
    /// `member` gives the index of a part in `parts`, if it is there.
    pub(super) fn new(
        scene: &Scene,
        parts: &[u32],
        links: &[Link],
        member: impl Fn(u32) -> Option<u32>,
    ) -> Result<Self> {
        let mut ties = memory::reserved(links.len())?;
        ties.try_extend(links.iter().filter_map(|&link| {
            let after = scene.cells.all[link.cells[1] as usize].part;
            let members = [member(link.before)?, member(after)?];
            Some(Tie { members, link })
        }))?;
        Ok(Self {
            parts: memory::collected(parts.iter().copied())?,
            ties,
            first_piece: scene.parts.len() as u32,
        })
    }

    /// The members that weren't cut, with the firm links that still hold, and all the pieces.
    pub(super) fn into_group(self, scene: &mut Scene) -> Result<Group> {
        let state = |part: u32| scene.parts[part as usize].state;
        let is_old =
            memory::collected(self.parts.iter().map(|&part| state(part) == State::Intact))?;
        let holds = |tie: &&Tie| {
            tie.link.bond != Bond::Loose
                && tie.members.iter().all(|&member| is_old[member as usize])
        };
        let mut group = Group::default();
        group
            .links
            .try_reserve_exact(self.ties.iter().filter(holds).count())?;
        let mut ties = self.ties.iter().filter(holds).peekable();
        for (member, &part) in (0..)
            .zip(&self.parts)
            .filter(|&(member, _)| is_old[member as usize])
        {
            while let Some(tie) = ties.next_if(|tie| tie.members[1] == member) {
                group.links.try_push(tie.link)?;
            }
            group.parts.try_push(part)?;
            group.ends.try_push(group.links.len())?;
        }
        let changed = self
            .parts
            .iter()
            .zip(&is_old)
            .filter_map(|(&part, &is_old)| (!is_old).then_some(part));
        for part in changed.chain(self.first_piece..scene.parts.len() as u32) {
            let state = &mut scene.parts[part as usize].state;
            if *state != State::Cut {
                *state = State::Intact;
                group.parts.try_push(part)?;
            }
        }
        Ok(group)
    }
}
