//! A segment tree of horizontal slabs, for areas whose many parts nest or lie in long slanted
//! strips. A point lies in the boxes of most of those, so the BVH can't pass them by.
//!
//! The heights of the vertices cut the plane into slabs, the leaves of a binary tree. Each edge is
//! listed in the few nodes that make up its range of heights. Edges that don't cross have an order
//! from west to east there, so a binary search in each node above a point's slab counts those east
//! of it. That takes `O(log^2 n)` time and `O(n log n)` memory.

use super::leaf::{Leaf, edge_in, slots_of};
use crate::memory::{self, TryGrow, held, shared_bytes};
use crate::planar::geometry::{Bounds, Edge, Point, WIDTH};
use crate::planar::tree::BoxTree;
use crate::simd::Portable;
use crate::sort::{compare_points, sort_keyed};
use crate::{Location, Result};

/// Fewer parts than this can't hold a point many times over.
const MIN_PARTS: usize = 256;
/// Reading so many leaves takes about as long as a search of the slabs.
const MIN_DEPTH: usize = 256;
/// How many vertices stand for all points when the depth is measured.
const SAMPLES: usize = 16;
/// With more than one stray in so many entries, the BVH's lanes would be as fast.
const ENTRIES_PER_STRAY: usize = 16;

pub(crate) struct Slabs {
    /// Slab `i` runs from height `i` up to the next.
    heights: Vec<f64>,
    /// Node 1 is the root, node `i` has the children `2 i` and `2 i + 1`, and the second half are
    /// the slabs.
    nodes: Vec<Run>,
    slots: Vec<u32>,
    /// The west ends of the horizontal edges, and their east ends, each as `y, x` and in order.
    horizontals: [Vec<Point>; 2],
}

/// A node's part of the slots: edges in order, and then *strays*, which cross others.
#[derive(Clone, Copy, Default)]
struct Run {
    start: u32,
    strays: u32,
    end: u32,
}

/// Whether the boxes of many leaves hold a typical vertex.
pub(crate) fn are_needed(part_count: usize, leaves: &[Leaf], tree: &BoxTree) -> bool {
    if part_count < MIN_PARTS || leaves.len() < MIN_DEPTH {
        return false;
    }
    let mut depths = 0;
    for leaf in leaves.iter().step_by(leaves.len() / SAMPLES) {
        let query = Bounds::at(leaf.point(WIDTH / 2));
        let mut walk = tree.search(&query);
        while tree.next_meeting::<Portable>(&mut walk, &query).is_some() {
            depths += 1;
        }
    }
    depths >= MIN_DEPTH * SAMPLES
}

#[inline(always)]
fn rising(leaves: &[Leaf], slot: u32) -> Edge {
    match edge_in(leaves, slot as usize) {
        Edge { from, to } if from[1] < to[1] => Edge { from, to },
        Edge { from, to } => Edge { from: to, to: from },
    }
}

/// Whether one rising edge is nowhere east of another, over the heights that they share.
fn is_west_of(a: &Edge, b: &Edge) -> bool {
    let is_west = |ours: Point, theirs: Point, take_ours: bool| match take_ours {
        true => b.side(ours) >= 0.0,
        false => a.side(theirs) <= 0.0,
    };
    is_west(a.from, b.from, a.from[1] >= b.from[1]) && is_west(a.to, b.to, a.to[1] <= b.to[1])
}

/// The fewest nodes that make up those from `low` up to `high`, which are slabs.
fn for_each_node([mut low, mut high]: [usize; 2], mut visit: impl FnMut(usize)) {
    while low < high {
        if low % 2 == 1 {
            visit(low);
        }
        if high % 2 == 1 {
            visit(high - 1);
        }
        (low, high) = (low.div_ceil(2), high / 2);
    }
}

impl Slabs {
    /// `None` if the edges cross too much to be put in order, or are too many to number.
    pub(crate) fn new(leaves: &[Leaf]) -> Result<Option<Self>> {
        // An edge is in at most two nodes of each of 32 levels.
        if leaves.len() > u32::MAX as usize / 64 / WIDTH {
            return Ok(None);
        }
        let edges = || leaves.iter().flat_map(Leaf::edges);
        let mut heights = memory::collected(edges().map(|edge| [edge.from[1], 0.0]))?;
        heights.sort_unstable_by(compare_points);
        heights.dedup();
        let horizontals = || edges().filter(|edge| edge.from[1] == edge.to[1]);
        let ends = |side: usize| -> Result<Vec<Point>> {
            let mut ends = memory::reserved(horizontals().count())?;
            ends.try_extend(horizontals().map(|edge| [edge.from[1], edge.sorted_ends()[side][0]]))?;
            ends.sort_unstable_by(compare_points);
            Ok(ends)
        };
        let mut slabs = Self {
            nodes: memory::filled(Run::default(), 2 * heights.len().next_power_of_two())?,
            heights: memory::collected(heights.iter().map(|&[y, _]| y))?,
            slots: Vec::new(),
            horizontals: [ends(0)?, ends(1)?],
        };
        slabs.list_edges(leaves)?;
        Ok(slabs.sort_nodes(leaves)?.then_some(slabs))
    }

    fn list_edges(&mut self, leaves: &[Leaf]) -> Result<()> {
        let first_slab = self.nodes.len() / 2;
        let ranges = memory::collected(slots_of(leaves).map(|slot| {
            let Edge { from, to } = rising(leaves, slot as u32);
            let slab = |y: f64| first_slab + self.heights.partition_point(|&height| height < y);
            (slot as u32, [slab(from[1]), slab(to[1])])
        }))?;
        for &(_, range) in &ranges {
            for_each_node(range, |node| self.nodes[node].end += 1);
        }
        let mut total = 0;
        for run in &mut self.nodes {
            let count = run.end;
            (run.start, run.strays, run.end) = (total, total, total);
            total += count;
        }
        self.slots = memory::filled(0, total as usize)?;
        for &(slot, range) in &ranges {
            for_each_node(range, |node| {
                self.slots[self.nodes[node].end as usize] = slot;
                self.nodes[node].end += 1;
            });
        }
        Ok(())
    }

    /// Sorts by a rounded `x` halfway up each node, and then checks each neighbour exactly. False
    /// if that leaves too many strays.
    fn sort_nodes(&mut self, leaves: &[Leaf]) -> Result<bool> {
        let first_slab = self.nodes.len() / 2;
        let mut strays_left = self.slots.len() / ENTRIES_PER_STRAY;
        let mut keyed: Vec<(f64, u32)> = Vec::new();
        let runs = self.nodes.iter_mut().enumerate();
        for (node, run) in runs.filter(|(_, run)| run.start < run.end) {
            let height = |node: usize, shift: u32| self.heights[(node << shift) - first_slab];
            let shift = first_slab.ilog2() - node.ilog2();
            let y = 0.5 * (height(node, shift) + height(node + 1, shift));
            let slots = &mut self.slots[run.start as usize..run.end as usize];
            keyed.clear();
            keyed.try_extend(slots.iter().map(|&slot| {
                let Edge { from, to } = rising(leaves, slot);
                let share = (y - from[1]) / (to[1] - from[1]);
                (from[0] + (to[0] - from[0]) * share, slot)
            }))?;
            sort_keyed(&mut keyed);
            let (mut kept, mut strays) = (0, slots.len());
            for &(_, slot) in &keyed {
                if kept == 0 || is_west_of(&rising(leaves, slots[kept - 1]), &rising(leaves, slot))
                {
                    slots[kept] = slot;
                    kept += 1;
                } else {
                    // Either may be the one that crosses many, so both go.
                    (kept, strays) = (kept - 1, strays - 2);
                    (slots[strays], slots[strays + 1]) = (slots[kept], slot);
                }
            }
            run.strays = run.start + kept as u32;
            match strays_left.checked_sub(slots.len() - kept) {
                Some(left) => strays_left = left,
                None => return Ok(false),
            }
        }
        Ok(true)
    }

    /// Where `point`, which is within the area's box, lies. `leaves` are those it was made from.
    #[inline(never)]
    pub(crate) fn locate(&self, leaves: &[Leaf], point: Point) -> Location {
        let above = self.heights.partition_point(|&y| y <= point[1]);
        let slab = above.saturating_sub(1);
        // Edges that end at this very height are in the slab below, or are horizontal.
        let is_on_an_end = self.heights[slab] == point[1]
            && (self.is_on_a_horizontal(point)
                || slab > 0 && self.count_east(leaves, slab - 1, point).is_none());
        match self.count_east(leaves, slab, point) {
            Some(count) if !is_on_an_end => Location::inside_if(count % 2 == 1),
            _ => Location::OnBoundary,
        }
    }

    /// How many of the edges that span `slab` pass east of `point`, or `None` if one holds it.
    fn count_east(&self, leaves: &[Leaf], slab: usize, point: Point) -> Option<usize> {
        let side = |&slot: &u32| rising(leaves, slot).side(point);
        let (mut node, mut count) = (self.nodes.len() / 2 + slab, 0);
        while node > 0 {
            let Run { start, strays, end } = self.nodes[node];
            let in_order = &self.slots[start as usize..strays as usize];
            let rest = &in_order[in_order.partition_point(|slot| side(slot) < 0.0)..];
            count += rest.len().saturating_sub(1);
            let strays = &self.slots[strays as usize..end as usize];
            for slot in rest.iter().take(1).chain(strays) {
                match side(slot) {
                    0.0 => return None,
                    side => count += usize::from(side > 0.0),
                }
            }
            node /= 2;
        }
        Some(count)
    }

    /// Whether more have begun by this point than have ended before it.
    fn is_on_a_horizontal(&self, [x, y]: Point) -> bool {
        let [west, east] = &self.horizontals;
        west.partition_point(|end| compare_points(end, &[y, x]).is_le())
            > east.partition_point(|end| compare_points(end, &[y, x]).is_lt())
    }

    /// Its own allocation included.
    pub(crate) fn bytes(&self) -> usize {
        let tree = held(&self.heights) + held(&self.nodes) + held(&self.slots);
        shared_bytes::<Self>() + tree + 2 * held(&self.horizontals[0])
    }
}
