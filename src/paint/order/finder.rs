//! Finding the constraints on a part: through the BVH, or among those that its parent had.

use std::ops::Range;

use super::agenda::{Constraint, FIRM, IS_CUT, Reason, State};
use super::sweep::Sweep;
use crate::Result;
use crate::memory::{self, TryGrow};
use crate::paint::budget::{CELL, CONSTRAINT, NODE, PAIR};
use crate::paint::bvh::Bvh;
use crate::paint::compare::window::{Meeting, Window};
use crate::paint::compare::{Strength, Waivers, strength};
use crate::paint::cut::crossing;
use crate::paint::model::Form;
use crate::paint::scene::{Cells, Scene};
use crate::simd::{Isa, prefetch_all};

/// Pieces with more cells than this are paired through the BVH, and not one by one.
pub(super) const FEW_CELLS: usize = 16;

/// Once searches read 20 nodes each, it pays to shrink the boxes as cells leave.
const CROWDED: usize = 16 * 20;

pub(super) struct Finder {
    pub(super) sweep: Sweep,
    pub(super) waivers: Waivers,
    /// Searches append to this.
    pub(super) found: Vec<Constraint>,
    bvh: Bvh,
    /// 16 times the mean number of nodes that recent searches have read.
    crowding: usize,
    /// The cells that aren't apart from the one in hand.
    near: Vec<(u32, Meeting)>,
    /// The cells of pieces that are still to be tested.
    heirs: Vec<u32>,
}

impl Finder {
    pub(super) fn new(scene: &Scene, from_back: bool) -> Result<Self> {
        let sweep = Sweep::new(&scene.cells, from_back);
        let boxes = memory::collected(scene.cells.all.iter().map(|cell| sweep.aabb(cell)))?;
        Ok(Self {
            sweep,
            waivers: Waivers::default(),
            found: Vec::new(),
            bvh: Bvh::new(&boxes)?,
            crowding: 0,
            near: Vec::new(),
            heirs: Vec::new(),
        })
    }

    /// Asks for what a search from a cell reads first.
    #[inline(always)]
    pub(super) fn prefetch(&self, scene: &Scene, cell: u32) {
        prefetch_all(scene.cells.all.as_ptr().wrapping_add(cell as usize));
        self.bvh.prefetch(cell);
    }

    /// Leaves a part out of all further searches.
    #[inline]
    pub(super) fn retire(&mut self, scene: &Scene, part: u32) {
        for cell in scene.parts[part as usize].cells.clone() {
            self.bvh.remove(cell);
            if self.crowding > CROWDED {
                self.bvh.refit(cell);
            }
        }
    }

    /// Puts the pieces that have these cells in the place of a part.
    pub(super) fn replace(&mut self, scene: &mut Scene, part: u32, new: Range<u32>) -> Result<()> {
        let old = &scene.parts[part as usize];
        old.cells.clone().for_each(|cell| self.bvh.remove(cell));
        scene.budget.spend(CELL * new.len(), old.item)?;
        let boxes = new.map(|cell| self.sweep.aabb(&scene.cells[cell]));
        self.bvh.graft(old.cells.start, &memory::collected(boxes)?)
    }

    /// Finds all the constraints on a part, or for a face that must be cut at least the crossings
    /// that cut it. If it has none, it is left retired.
    pub(super) fn search(&mut self, scene: &mut Scene, part: u32) -> Result<()> {
        dispatch_narrow!(|isa| self.search_on(isa, scene, part))
    }

    #[inline(always)]
    fn search_on<I: Isa>(&mut self, isa: I, scene: &mut Scene, part: u32) -> Result<()> {
        let own = scene.parts[part as usize].cells.clone();
        let item = scene.parts[part as usize].item;
        own.clone().for_each(|cell| self.bvh.remove(cell));
        self.found.clear();
        let mut min_rank = 0;
        for number in own.clone() {
            let cell = &scene.cells[number];
            let (candidates, nodes_read) = match self.sweep.search_box(cell, &scene.cells) {
                (aabb, Some(half_spaces)) => self.bvh.not_ahead(isa, aabb, half_spaces),
                (aabb, None) => self.bvh.not_ahead(isa, aabb, []),
            };

            self.crowding = self.crowding - self.crowding / 16 + nodes_read;
            let mut steps = NODE * nodes_read + PAIR * candidates.len();
            for k in 0..cull(isa, &scene.cells, number, candidates, &mut self.near)? {
                let (blocker, meeting) = self.near[k];
                if min_rank > 0 && crossing::rank(scene, blocker) < min_rank {
                    continue;
                }
                let reason = self.test(isa, scene, [blocker, number], meeting, &mut steps)?;
                if reason == Some(Reason::IsCut) && scene.part_of(number).form != Form::Stroke {
                    min_rank = crossing::rank(scene, number);
                }
            }
            scene.budget.spend(steps, item)?;
            scene.budget.check_constraints(self.found.len(), item)?;
        }
        if !self.found.is_empty() {
            own.for_each(|cell| self.bvh.restore(cell));
        } else if self.crowding > CROWDED {
            self.retire(scene, part);
        }
        Ok(())
    }

    /// Finds the constraints on a cell from some others, of which those of one part must stand
    /// together. With the parts' `states`, a part that was cut stands for its pieces, and the search stops
    /// and returns false at pieces of many cells.
    pub(super) fn search_among(
        &mut self,
        scene: &mut Scene,
        states: Option<&[State]>,
        cell: u32,
        blockers: &[u32],
    ) -> Result<bool> {
        let mut steps = PAIR * blockers.len();
        dispatch_narrow!(|isa| {
            let mut count = cull(isa, &scene.cells, cell, blockers, &mut self.near)?;
            while count > 0 {
                self.heirs.clear();
                let owner = |cell: u32| scene.cells[cell].part as usize;
                if let Some(states) = states {
                    let near = self.near[..count].iter();
                    near.for_each(|near| prefetch_all(states.as_ptr().wrapping_add(owner(near.0))));
                }
                for k in 0..count {
                    let (blocker, meeting) = self.near[k];
                    match states.map(|states| states[owner(blocker)]) {
                        Some(State::Done) => {}
                        Some(State::Cut(_, count)) if usize::from(count) > FEW_CELLS => {
                            return Ok(false);
                        }
                        Some(State::Cut(first, count)) => {
                            let heirs = first..first + u32::from(count);
                            if self.heirs.last() != Some(&(heirs.end - 1)) {
                                self.heirs.try_extend(heirs)?;
                            }
                        }
                        _ => _ = self.test(isa, scene, [blocker, cell], meeting, &mut steps)?,
                    }
                }
                steps += PAIR * (count + self.heirs.len());

                count = cull(isa, &scene.cells, cell, &self.heirs, &mut self.near)?;
            }
            scene.spend(steps, scene.cells[cell].part).map(|()| true)
        })
    }

    #[inline(always)]
    fn test<I: Isa>(
        &mut self,
        _: I,
        scene: &Scene,
        pair @ [blocker, cell]: [u32; 2],
        meeting: Meeting,
        steps: &mut usize,
    ) -> Result<Option<Reason>> {
        let painted = self.sweep.painted(pair);
        let Some(strength) = strength::<I>(scene, &self.waivers, painted, meeting, steps) else {
            return Ok(None);
        };

        // A crossing is also ranked, and handed on to the pieces.
        *steps += CONSTRAINT * (1 + usize::from(strength == Strength::Crossing));
        let rank = |cell: u32| (crossing::rank(scene, cell), cell);
        let earliness = !self.sweep.oriented(scene.cells[blocker].depth_key) >> 2;
        let (reason, urgency) = match strength {
            Strength::Loose => (Reason::Loose, earliness),
            Strength::Firm => (Reason::Firm, FIRM + earliness),
            Strength::Crossing if rank(blocker) < rank(cell) => (Reason::Cuts, FIRM + earliness),
            Strength::Crossing => (Reason::IsCut, IS_CUT + rank(blocker).0),
        };
        self.found.try_push(Constraint {
            urgency,
            cell,
            blocker,
            reason,
        })?;
        Ok(Some(reason))
    }
}

/// Writes the candidates that aren't apart from a cell at the start of `near`, and returns how many.
#[inline(always)]
fn cull<I: Isa>(
    _: I,
    cells: &Cells,
    cell: u32,
    candidates: &[u32],
    near: &mut Vec<(u32, Meeting)>,
) -> Result<usize> {
    let all = &cells.all[..];
    for &other in candidates {
        prefetch_all(all.as_ptr().wrapping_add(other as usize));
    }
    memory::grow_to(near, candidates.len(), (0, Meeting::Apart))?;
    // No branch depends on a candidate, since they are apart at random.
    let (window, mut count) = (Window::<I>::new(&all[cell as usize], cells), 0);
    for &other in candidates {
        let meeting = window.meeting(&all[other as usize]);
        near[count] = (other, meeting);
        count += usize::from(meeting != Meeting::Apart);
    }
    Ok(count)
}
