//! The leaves of a shape's BVH.
//!
//! The points of all parts form one chain, and a *slot* is the step from one point to the next.
//! Most slots are edges. The others jump from the end of a part to the start of the next.

use crate::planar::geometry::{
    Bounds, Edge, EdgeLanes, Point, WIDTH, corners, lanes_meeting, same, splat,
};
use crate::real::{max, min};
use crate::simd::{Isa, Lanes, reduce, set_lanes};

/// Eight slots of the chain.
#[derive(Clone, Copy, Default)]
pub(crate) struct Leaf {
    /// Their nine points, a coordinate to a row. Past the end of the chain, its last repeats.
    pub(crate) rows: [[f64; WIDTH + 1]; 2],
    /// A bit for each slot that is an edge.
    pub(crate) used: u32,
}

impl Leaf {
    pub(crate) fn point(&self, place: usize) -> Point {
        [self.rows[0][place], self.rows[1][place]]
    }

    pub(crate) fn set_point(&mut self, place: usize, point: Point) {
        [self.rows[0][place], self.rows[1][place]] = point;
    }

    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> Edge {
        let (from, to) = (self.point(lane % WIDTH), self.point(lane % WIDTH + 1));
        Edge { from, to }
    }

    pub(crate) fn has(&self, lane: usize) -> bool {
        self.used >> lane & 1 != 0
    }

    #[inline(always)]
    pub(crate) fn edges(&self) -> impl Iterator<Item = Edge> {
        set_lanes(self.used).map(|lane| self.get(lane))
    }

    pub(crate) fn bounds(&self) -> Bounds {
        // Jumps never follow each other, so only a point at either end can belong to no edge.
        if !(self.has(0) && self.has(WIDTH - 1)) {
            let boxes = self.edges().map(|edge| edge.bounds());
            return boxes.fold(Bounds::EMPTY, Bounds::union);
        }
        let low = each!(self.rows, |[row @ .., last]| min(reduce(row, min), last));
        let high = each!(self.rows, |[row @ .., last]| max(reduce(row, max), last));
        Bounds { low, high }
    }

    /// All eight slots, jumps included.
    #[inline(always)]
    pub(crate) fn lanes<I: Isa>(&self) -> EdgeLanes<I::F64x8> {
        let [[x_from @ .., _], [y_from @ .., _]] = &self.rows;
        let [[_, x_to @ ..], [_, y_to @ ..]] = &self.rows;
        EdgeLanes {
            from: [Lanes::load(x_from), Lanes::load(y_from)],
            to: [Lanes::load(x_to), Lanes::load(y_to)],
        }
    }

    /// A bit for each edge that starts at `point`, and one for each that ends there.
    #[inline(always)]
    pub(crate) fn leaving_and_reaching<I: Isa>(&self, point: Point) -> (u32, u32) {
        let (EdgeLanes { from, to }, at) = (self.lanes::<I>(), splat(point));
        let edges_at = inlined!(|end| same(at, end).bits() & self.used);
        (edges_at(from), edges_at(to))
    }

    /// A bit for each edge whose box meets `query`.
    #[inline(always)]
    pub(crate) fn near<I: Isa>(&self, query: &Bounds) -> u32 {
        self.lanes::<I>().near(corners(query)) & self.used
    }

    /// For a leaf that holds one whole ring: whether each edge surely misses all but its neighbours.
    #[inline(always)]
    pub(crate) fn is_simple_ring<I: Isa>(&self, _: I) -> bool {
        // The first edge is the last one's neighbour too.
        let (mut others, mut met) = (self.used >> 1 & !0b11, 0);
        for lane in set_lanes(self.used >> 2) {
            met |= others
                & self.near::<I>(&self.get(lane).bounds())
                & !self.lanes::<I>().missing(&self.get(lane));
            others = self.used & !0b111 << lane;
        }
        met == 0
    }

    /// A bit for each edge that starts in `query`.
    #[inline(always)]
    pub(crate) fn starting_in<I: Isa>(&self, query: &Bounds) -> u32 {
        let from = self.lanes::<I>().from;
        lanes_meeting([from; 2], corners(query)) & self.used
    }
}

/// The edge in one slot of a chain.
#[inline(always)]
pub(crate) fn edge_in(leaves: &[Leaf], slot: usize) -> Edge {
    leaves[slot / WIDTH].get(slot % WIDTH)
}

/// The slots of a chain that are edges.
pub(crate) fn slots_of(leaves: &[Leaf]) -> impl Iterator<Item = usize> {
    let leaves = leaves.iter().enumerate();
    leaves.flat_map(|(index, leaf)| set_lanes(leaf.used).map(move |lane| index * WIDTH + lane))
}
