//! A spatial index over boxes: a packed Hilbert R-tree (Kamel and Faloutsos, 1993).

use std::mem::take;
use std::ops::ControlFlow;

use super::{BoxTree, NodeId, Walk, hilbert};
use crate::Result;
use crate::planar::geometry::{Bounds, WIDTH};
use crate::simd::{Isa, places_of, set_bits, set_lanes};

/// Boxes, known by their place in the input. Visits come in the same order on every CPU.
pub(crate) struct RTree {
    tree: BoxTree,
    items: Vec<u32>,
}

/// The most queries in one search.
pub(crate) const QUERIES: usize = 32;

/// The most boxes in a frontier.
const FRONTIER: usize = QUERIES + WIDTH;

/// Takes boxes' places, each with the number of a query that meets it.
type Visit<'a> = dyn FnMut(&[(usize, usize)]) -> ControlFlow<()> + 'a;

pub(crate) type VisitPair<'a> = dyn FnMut(usize, usize) -> ControlFlow<()> + 'a;

/// Boxes on one level of the tree, each with the number of a query that meets it.
struct Frontier {
    parents: [u32; FRONTIER],
    lanes: [u8; FRONTIER],
    queries: [u8; FRONTIER],
}

impl Frontier {
    const EMPTY: Self = Self {
        parents: [0; FRONTIER],
        lanes: [0; FRONTIER],
        queries: [0; FRONTIER],
    };

    /// A box's index on its level, and its query.
    #[inline(always)]
    fn get(&self, at: usize) -> (usize, usize) {
        let index = self.parents[at] as usize * WIDTH + usize::from(self.lanes[at]);
        (index, self.queries[at].into())
    }

    /// Writes from `end` on the children that a query has `met` in a node, and returns the new end.
    #[inline(always)]
    fn push(&mut self, end: usize, met: u32, node: usize, query: usize) -> usize {
        self.parents[end..end + WIDTH].fill(node as u32);
        self.lanes[end..end + WIDTH].copy_from_slice(&places_of(met));
        self.queries[end..end + WIDTH].fill(query as u8);
        end + met.count_ones() as usize
    }
}

impl RTree {
    /// Each box is finite or [`Bounds::EMPTY`].
    pub(crate) fn new(boxes: &[Bounds]) -> Result<Self> {
        let items = hilbert::order(boxes)?;
        let tree = BoxTree::new(items.iter().map(|&item| boxes[item as usize]))?;
        Ok(Self { tree, items })
    }

    /// Gives `visit` the boxes that meet each of up to [`QUERIES`] queries, in the queries' order, a
    /// frontier at a time.
    pub(crate) fn search(&self, queries: &[Bounds], visit: &mut Visit<'_>) -> ControlFlow<()> {
        let (mut roots, mut count) = (Frontier::EMPTY, 0);
        for (number, query) in queries.iter().enumerate() {
            count = roots.push(count, self.tree.bounds.meets(query).into(), 0, number);
        }
        let roots = (self.tree.root().level, &roots, count);
        dispatch!(|isa| self.descend(isa, roots, queries, visit))
    }

    /// A whole frontier goes down a level together, so that no branch depends on a box.
    #[inline(always)]
    fn descend<I: Isa>(
        &self,
        isa: I,
        (level, frontier, count): (u32, &Frontier, usize),
        queries: &[Bounds],
        visit: &mut Visit<'_>,
    ) -> ControlFlow<()> {
        outlined!(isa, {
            let boxes = (0..count).map(|at| frontier.get(at));
            if level == 0 {
                let mut found = [(0, 0); FRONTIER];
                for (slot, (index, query)) in found.iter_mut().zip(boxes) {
                    *slot = (self.items[index] as usize, query);
                }
                return visit(&found[..count]);
            }
            let (mut below, mut end) = (Frontier::EMPTY, 0);
            for (taken, (index, query)) in (1..).zip(boxes) {
                let children = self.tree.children(NodeId { level, index });
                end = below.push(end, children.meeting::<I>(&queries[query]), index, query);
                if end > FRONTIER - WIDTH || taken == count {
                    self.descend(isa, (level - 1, &below, take(&mut end)), queries, visit)?;
                }
            }
            ControlFlow::Continue(())
        })
    }

    /// Visits each pair `a < b` of boxes that meet, once.
    pub(crate) fn pairs(&self, visit: &mut VisitPair<'_>) -> ControlFlow<()> {
        dispatch!(|isa| self.pairs_on(isa, visit))
    }

    /// Each group of eight boxes looks for the groups that it meets, from itself on.
    #[inline(always)]
    fn pairs_on<I: Isa>(&self, _: I, visit: &mut VisitPair<'_>) -> ControlFlow<()> {
        let Some(level) = self.tree.root().level.checked_sub(1) else {
            return ControlFlow::Continue(());
        };
        let boxes_of = |index| self.tree.children(NodeId { level: 1, index });
        for group in 0..self.items.len().div_ceil(WIDTH) {
            let ours = boxes_of(group);
            let reach = ours.union();
            // The groups are the items of this walk, so its levels are one lower than the tree's.
            let mut walk = Walk::below(NodeId { level, index: 0 });
            let later = inlined!(|NodeId { level, index }| {
                let own = group >> (WIDTH.ilog2() * (level - 1));
                let (earlier, level) = (own.saturating_sub(index * WIDTH), level + 1);
                let children = self.tree.children(NodeId { level, index });
                children.meeting::<I>(&reach) >> earlier << earlier
            });
            while let Some(other) = walk.next(later) {
                let theirs = boxes_of(other);
                // Gathering all the bits first leaves one loop, and so fewer branches to miss.
                let mut met = 0u64;
                for j in set_lanes(theirs.meeting::<I>(&reach)) {
                    let before = if other == group { (1 << j) - 1 } else { !0 };
                    met |= u64::from(ours.meeting::<I>(&theirs.get(j)) & before) << (WIDTH * j);
                }
                for bit in set_bits(met) {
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
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn finds_what_testing_every_box_finds() {
        let mut random = StdRng::seed_from_u64(1);
        for count in [0, 1, 2, 8, 9, 64, 65, 700, 5000] {
            let boxes = Vec::from_iter((0..count).map(|_| {
                let min = [(); 2].map(|_| f64::from(random.random_range(0..count / 8 + 2)));
                let max = min.map(|low| low + f64::from(random.random_range(0..9)));
                match random.random_range(0..40) {
                    0 => Bounds::EMPTY,
                    1 => Bounds::at([1e60, min[1]]),
                    _ => Bounds::new(min, max),
                }
            }));
            let index = RTree::new(&boxes).unwrap();
            let (mut pairs, mut expected) = (Vec::new(), Vec::new());
            let _ = index.pairs(&mut |a, b| {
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
