//! A spatial index over boxes: a packed Hilbert R-tree (Kamel and Faloutsos, 1993).

use std::ops::ControlFlow;

use super::bounds::{Bounds, WIDTH};
use super::hilbert;
use super::tree::{BoxTree, Node, Walk};
use crate::Result;
use crate::simd::{Isa, set_lanes};

/// Boxes, known by their place in the input. Visits come in the same order on every CPU.
pub(super) struct BoxIndex {
    tree: BoxTree,
    items: Vec<u32>,
}

impl BoxIndex {
    /// Each box is finite or [`Bounds::EMPTY`].
    pub(super) fn new(boxes: &[Bounds]) -> Result<Self> {
        let items = hilbert::order(boxes)?;
        let tree = BoxTree::new(items.iter().map(|&item| boxes[item as usize]))?;
        Ok(Self { tree, items })
    }

    /// A walk for [`Self::next_meeting`].
    #[inline(always)]
    pub(super) fn search(&self, query: &Bounds) -> Walk {
        self.tree.search(query)
    }

    /// The next box that meets `query`.
    #[inline(always)]
    pub(super) fn next_meeting<I: Isa>(&self, walk: &mut Walk, query: &Bounds) -> Option<usize> {
        Some(self.items[self.tree.next_meeting::<I>(walk, query)?] as usize)
    }

    /// Visits each pair `a < b` of boxes that meet, once.
    pub(super) fn pairs<B>(
        &self,
        mut visit: impl FnMut(usize, usize) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let visit = &mut visit;
        dispatch!(|isa| self.pairs_on(isa, visit))
    }

    /// Each group of eight boxes looks for the groups that it meets, from itself on.
    #[inline(always)]
    fn pairs_on<I: Isa, B>(
        &self,
        _: I,
        visit: &mut impl FnMut(usize, usize) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        let Some(level) = self.tree.root().level.checked_sub(1) else {
            return ControlFlow::Continue(());
        };
        let boxes_of = |index| self.tree.children(Node { level: 1, index });
        for group in 0..self.items.len().div_ceil(WIDTH) {
            let ours = boxes_of(group);
            let reach = ours.union();
            // The groups are the items of this walk, so its levels are one lower than the tree's.
            let mut walk = Walk::below(Node { level, index: 0 });
            while let Some(other) = walk.next(
                #[inline(always)]
                |Node { level, index }| {
                    let own = group >> (WIDTH.ilog2() * (level - 1));
                    let earlier = own.saturating_sub(index * WIDTH);
                    let level = level + 1;
                    let children = self.tree.children(Node { level, index });
                    children.meeting::<I>(&reach) >> earlier << earlier
                },
            ) {
                let theirs = boxes_of(other);
                // Gathering all the bits first leaves one loop, and so fewer branches to miss.
                let mut met = 0u64;
                for j in set_lanes(theirs.meeting::<I>(&reach)) {
                    let before = if other == group { (1 << j) - 1 } else { !0 };
                    met |= u64::from(ours.meeting::<I>(&theirs.get(j)) & before) << (WIDTH * j);
                }
                while met != 0 {
                    let bit = met.trailing_zeros() as usize;
                    met &= met - 1;
                    let a = self.items[group * WIDTH + bit % WIDTH] as usize;
                    let b = self.items[other * WIDTH + bit / WIDTH] as usize;
                    visit(a.min(b), a.max(b))?;
                }
            }
        }
        ControlFlow::Continue(())
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    #[test]
    fn finds_what_testing_every_box_finds() {
        let mut random = StdRng::seed_from_u64(1);
        for count in [0, 1, 2, 8, 9, 64, 65, 700, 5000] {
            let boxes: Vec<Bounds> = (0..count)
                .map(|_| {
                    let min = [(); 2].map(|_| f64::from(random.random_range(0..count / 8 + 2)));
                    let max = min.map(|low| low + f64::from(random.random_range(0..9)));
                    match random.random_range(0..40) {
                        0 => Bounds::EMPTY,
                        1 => Bounds::at([1e60, min[1]]),
                        _ => Bounds { min, max },
                    }
                })
                .collect();
            let index = BoxIndex::new(&boxes).unwrap();
            let (mut pairs, mut expected) = (Vec::new(), Vec::new());
            let _ = index.pairs::<()>(|a, b| {
                pairs.push((a, b));
                ControlFlow::Continue(())
            });
            for (a, query) in boxes.iter().enumerate() {
                let meeting = (a + 1..boxes.len()).filter(|&b| boxes[b].meets(query));
                expected.extend(meeting.map(|b| (a, b)));
            }
            pairs.sort();
            assert_eq!(pairs, expected);
        }
    }
}
