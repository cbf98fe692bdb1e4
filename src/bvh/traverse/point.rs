//! The traversals for the leaves nearest to a point: for one point, and for a stream of many.
//!
//! A point is first clamped to the box of the whole BVH. A box is then judged by its squared distance
//! from the point, less that of the clamped point. Floats can tell those *extra squares* apart however
//! far off the point is. docs/proximity.md derives them.

use std::mem::{MaybeUninit, take};

use super::stack::Stack;
use crate::bvh::node::{Child, Node, WIDTH};
use crate::bvh::topology::MAX_DEPTH;
use crate::bvh::tree::{LeafRef, Tree};
use crate::error_bounds::POINT_KEY_BOUND;
use crate::real::{Float, min, power_of_two};
use crate::simd::{BoxOps, Isa, set_lanes};
use crate::vector::{Vector, max_norm};

/// Points under way at once: one for each bit of a mask.
pub(crate) const POINT_SLOTS: usize = u32::BITS as usize;
/// The nodes that a slot has room for. A search that needs more is finished alone.
const SLOT_DEPTH: usize = 8;

/// A point, as the boxes see it. A box's *key* is its extra square, scaled into the range of floats.
#[derive(Clone, Copy, Default)]
pub(crate) struct PointQuery {
    clamped: [f32; 3],
    /// A box whose gap from `clamped` is `g` on an axis adds `g * (g * curve + slope)` to its key.
    curve: f32,
    slopes: [f32; 3],
    /// A little above the key of an extra square of 1.
    shrink: f64,
    /// No box with a key above this is wanted.
    limit: f32,
}

impl PointQuery {
    /// `clamped` is in the BVH's coordinates, whose magnitudes are at most `radius`. `beyond` is the
    /// point's distance from it on each axis. That and all squares are in units `scale` long.
    #[inline(always)]
    pub(crate) fn new(clamped: Vector, radius: f32, beyond: Vector, scale: f64) -> Self {
        let unit = 1.0 / scale;
        let size = (f64::from(radius) + power_of_two(-100)) * unit;
        let per_reach = 1.0 / (size + max_norm(beyond));
        let slope = |axis: usize| (2.0 * beyond[axis] * per_reach) as f32;
        Self {
            clamped: [clamped[0] as f32, clamped[1] as f32, clamped[2] as f32],
            curve: (per_reach * unit) as f32,
            slopes: [slope(0), slope(1), slope(2)],
            shrink: per_reach * scale * (1.0 + POINT_KEY_BOUND),
            limit: f32::MAX,
        }
    }

    /// Wants only the boxes within an extra square. The limit is finite, unlike an empty slot's key.
    #[inline(always)]
    pub(crate) fn within(mut self, extra_square: f64) -> Self {
        let limit = extra_square * self.shrink + 2.0 * f32::UNDERFLOW;
        self.limit = min(limit, f32::LARGEST) as f32;
        self
    }

    #[inline(always)]
    fn open<'a, F: BoxOps>(&self, node: &'a Node, limit: f32) -> NodeByDistance<'a> {
        let (zero, curve) = (F::splat(0.0), F::splat(self.curve));
        let mut keys = F::splat(f32::UNDERFLOW as f32);
        for axis in 0..3 {
            let clamped = F::splat(self.clamped[axis]);
            let before = F::load(&node.planes[2 * axis]) - clamped;
            let after = clamped - F::load(&node.planes[2 * axis + 1]);
            let gap = before.max(after).max(zero);
            keys = gap.mul_add(gap.mul_add(curve, F::splat(self.slopes[axis])), keys);
        }
        NodeByDistance {
            keys: keys.to_array(),
            node,
            slots: keys.le(F::splat(limit)).bits(),
        }
    }
}

/// A node whose children are being visited in order of their keys.
#[derive(Clone, Copy)]
struct NodeByDistance<'a> {
    keys: [f32; WIDTH],
    node: &'a Node,
    /// Those that haven't been taken.
    slots: u32,
}

impl NodeByDistance<'_> {
    /// Takes the child with the least key, and says whether there was any within the limit.
    #[inline(always)]
    fn next<F: BoxOps>(&mut self, limit: f32) -> (Child, bool) {
        let keys = F::load(&self.keys);
        let slot = keys.least(self.slots);
        let within = keys.le(F::splat(limit)).bits() & self.slots;
        self.slots = within & !(1 << slot);
        (self.node.child(slot), within != 0)
    }
}

/// Searches for the nearest primitives to many points. Each runs in one of [`POINT_SLOTS`] slots.
pub(crate) trait PointStream<'a, L> {
    /// Puts the next search in a slot, if there is one.
    fn start(&mut self, slot: usize) -> Option<PointQuery>;
    /// The leaf is about to be visited.
    fn prefetch(&self, leaf: LeafRef<'a, L>);
    /// Returns the extra square to go on with.
    fn visit(&mut self, slot: usize, leaf: LeafRef<'a, L>) -> f64;
    fn finish(&mut self, slot: usize);
}

#[derive(Clone, Copy)]
struct Slot {
    query: PointQuery,
    /// What it visits next.
    child: Child,
    /// How many open nodes of its path have been written and aren't spent.
    depth: usize,
}

impl<'a, L> Tree<'a, L> {
    /// Visits each leaf whose box is within the query's extra square, nearer children first. `visit` returns
    /// the extra square to go on with.
    #[inline(always)]
    pub(crate) fn leaves_near<I: Isa>(
        self,
        query: &PointQuery,
        mut visit: impl FnMut(LeafRef<'a, L>) -> f64,
    ) {
        let (mut room, mut limit) = ([MaybeUninit::uninit(); MAX_DEPTH], query.limit);
        let mut path = Stack::new(&mut room);
        let mut open = query.open::<I::F32x16>(self.root_node(), limit);
        loop {
            let (child, is_due) = open.next::<I::F32x16>(limit);
            if !is_due {
                let Some(parent) = path.pop() else { return };
                open = parent;
            } else if child.is_leaf() {
                // SAFETY: it comes from a node, and is a leaf.
                limit = query.within(visit(unsafe { self.leaf(child) })).limit;
            } else {
                path.checked_push_if(open.slots != 0, open);
                // SAFETY: it comes from a node, and is no leaf.
                open = query.open::<I::F32x16>(unsafe { self.node(child) }, limit);
            }
        }
    }

    /// As [`Self::leaves_near`], for many points. A search waits with the others that need the same
    /// kind of step. So a step has no branch, and what it reads arrives while the others take theirs.
    #[inline(always)]
    pub(crate) fn leaves_near_each<I: Isa>(self, isa: I, stream: &mut impl PointStream<'a, L>) {
        assert!(!self.root.is_leaf());
        let new_slot = inlined!(|query: PointQuery| Slot {
            query,
            child: self.root,
            depth: 0,
        });
        let mut slots = [new_slot(PointQuery::default()); POINT_SLOTS];
        let mut paths = [[MaybeUninit::<NodeByDistance<'_>>::uninit(); SLOT_DEPTH]; POINT_SLOTS];
        let bit = |wanted: bool, number: usize| u32::from(wanted) << number;
        // Masks of the slots that hold a search, and of those about to visit a node or a leaf.
        let (mut taken, mut at_nodes, mut at_leaves) = (0_u32, 0, 0);
        // Those that have an open node to go on with, and those that have just become free.
        let (mut on_paths, mut free) = (0, u32::MAX);
        loop {
            for number in set_lanes(free) {
                if let Some(query) = stream.start(number) {
                    slots[number] = new_slot(query);
                    (taken, at_nodes) = (taken | 1 << number, at_nodes | 1 << number);
                }
            }
            if taken == 0 {
                return;
            }
            on_paths |= at_nodes;
            for number in set_lanes(take(&mut at_nodes)) {
                let slot = &mut slots[number];
                if let Some(place) = paths[number].get_mut(slot.depth) {
                    // SAFETY: it is the root or comes from a node, and is no leaf.
                    let node = unsafe { self.node(slot.child) };
                    place.write(slot.query.open::<I::F32x16>(node, slot.query.limit));
                    slot.depth += 1;
                } else {
                    let (query, root) = (slot.query, slot.child);
                    let (below, stream) = (Self { root, ..self }, &mut *stream);
                    let visit = inlined!(|leaf| stream.visit(number, leaf));
                    outlined!(isa, below.leaves_near::<I>(&query, visit));
                }
            }
            for number in set_lanes(take(&mut at_leaves)) {
                let slot = &mut slots[number];
                // SAFETY: it comes from a node, and is a leaf.
                let leaf = unsafe { self.leaf(slot.child) };
                slot.query = slot.query.within(stream.visit(number, leaf));
            }
            (free, taken) = (taken & !on_paths, on_paths);
            let mut at_children = 0;
            for number in set_lanes(take(&mut on_paths)) {
                let (slot, path) = (&mut slots[number], &mut paths[number]);
                // SAFETY: the slot has an open node, and all below its depth have been written.
                let open = unsafe { path.get_unchecked_mut(slot.depth - 1).assume_init_mut() };
                let is_due;
                (slot.child, is_due) = open.next::<I::F32x16>(slot.query.limit);
                slot.depth -= usize::from(open.slots == 0);
                on_paths |= bit(slot.depth != 0, number);
                at_children |= bit(is_due, number);
                at_leaves |= bit(slot.child.is_leaf(), number);
            }
            (at_nodes, at_leaves) = (at_children & !at_leaves, at_children & at_leaves);
            set_lanes(at_nodes).for_each(|number| self.prefetch(slots[number].child, 7));
            for number in set_lanes(at_leaves) {
                // SAFETY: it comes from a node, and is a leaf.
                stream.prefetch(unsafe { self.leaf(slots[number].child) });
            }
            for number in set_lanes(free) {
                stream.finish(number);
            }
        }
    }
}
