//! The traversal of unlike rays, in *turns*.
//!
//! Each ray has a *slot* with a short stack, and waits in a set for its next step. A step takes no
//! branch that depends on the ray, and what the ray reads next is fetched while the others step.

use std::mem::{MaybeUninit, take};

use super::slab::reaches;
use super::{Nodes, SlabRay};
use crate::bvh::{Child, WIDE};
use crate::simd::{Isa, Lanes, set_bits};
use crate::work::{self, Step};

/// Rays under way at once: enough to cover a trip to memory, and few enough for a fiber's stack.
pub(crate) const SLOTS: usize = 40;
/// The children that a ray can put off. Past that, it does the subtree at hand alone.
const DEPTH: usize = 29;
/// Leaves are worth a turn once this many rays wait for one, or fewer than this wait for a node.
const LEAF_QUORUM: u32 = 16;
const NODE_QUORUM: u32 = 8;

/// A ray's way through a tree.
#[repr(C, align(64))]
pub(crate) struct Walker<'a> {
    pub(crate) ray: SlabRay,
    /// The current `t_max`, without a sign bit.
    end: f32,
    child: Child,
    pub(crate) nodes: Nodes<'a>,
    /// Entries from 1 up to `top` are in use. Those up to `floor` belong to an outer tree.
    top: u32,
    floor: u32,
    children: [MaybeUninit<u32>; DEPTH + 1],
    entries: [MaybeUninit<f32>; DEPTH + 1],
}

impl<'a> Walker<'a> {
    /// The leaf or node at which it stands.
    #[inline(always)]
    pub(crate) fn child(&self) -> Child {
        self.child
    }

    #[inline(always)]
    pub(crate) fn t_max(&self) -> f32 {
        self.end
    }

    #[inline(always)]
    pub(crate) fn set_t_max(&mut self, t_max: f32) {
        self.end = t_max.abs();
    }

    /// Drops all that it has put off in its present tree.
    #[inline(always)]
    pub(crate) fn stop(&mut self) {
        self.top = self.floor;
    }

    /// From a leaf, goes on at the root of another tree.
    #[inline(always)]
    pub(crate) fn enter(&mut self, nodes: Nodes<'a>, ray: SlabRay) {
        (self.nodes, self.ray, self.floor) = (nodes, ray, self.top);
        self.top += 1;
        self.children[self.top as usize].write(Child::ROOT.0);
        self.entries[self.top as usize].write(0.0);
    }

    /// Returns to the outer tree.
    ///
    /// # Safety
    /// `nodes` is the tree that it was in before [`Self::enter`].
    #[inline(always)]
    pub(crate) unsafe fn leave(&mut self, nodes: Nodes<'a>, ray: SlabRay) {
        (self.nodes, self.ray, self.floor) = (nodes, ray, 0);
    }
}

/// The rays, and the work at their leaves. Each method may lower a walker's `t_max`, or stop it.
pub(crate) trait TurnLeaves<'a> {
    /// Puts the next ray in a slot, and gives its tree and its `t_max`.
    fn start(&mut self, slot: usize) -> Option<(Nodes<'a>, SlabRay, f32)>;
    /// The walkers in these slots stand at leaves.
    fn visit(&mut self, slots: u64, walkers: &mut [Walker<'a>; SLOTS]);
    /// Does the subtree at which a walker stands.
    fn visit_alone(&mut self, slot: usize, walker: &mut Walker<'a>);
    /// A walker has done its tree. Returns true if that frees the slot, and false if it has left
    /// for an outer tree.
    fn finish(&mut self, slot: usize, walker: &mut Walker<'a>) -> bool;
}

/// The slots that wait for each kind of step, as masks.
#[derive(Default)]
pub(crate) struct Turns {
    at_node: u64,
    at_leaf: u64,
    /// They have done their tree.
    done: u64,
}

impl Turns {
    /// Traces all the rays that `leaves` starts. `idle` is any tree.
    #[inline(always)]
    pub(crate) fn run<'a, I: Isa, const ANY: bool>(
        isa: I,
        idle: Nodes<'a>,
        leaves: &mut impl TurnLeaves<'a>,
    ) {
        let mut room = MaybeUninit::<[Walker<'a>; SLOTS]>::uninit();
        // SAFETY: each field but the stacks, which may be uninitialised, is written before the rest.
        let walkers = unsafe {
            for slot in 0..SLOTS {
                let walker = room.as_mut_ptr().cast::<Walker<'a>>().add(slot);
                walker
                    .cast::<u8>()
                    .write_bytes(0, std::mem::offset_of!(Walker<'_>, children));
                (&raw mut (*walker).nodes).write(idle);
                (*walker).children[0] = MaybeUninit::new(0);
                (*walker).entries[0] = MaybeUninit::new(0.0);
            }
            room.assume_init_mut()
        };
        let (mut turns, mut free) = (Self::default(), (1 << SLOTS) - 1);
        loop {
            for slot in set_bits(take(&mut free)) {
                let Some((nodes, ray, t_max)) = leaves.start(slot) else {
                    break;
                };
                let walker = walker_in(walkers, slot);
                (walker.nodes, walker.ray, walker.child) = (nodes, ray, Child::ROOT);
                (walker.top, walker.floor, walker.end) = (0, 0, t_max.abs());
                turns.at_node |= 1 << slot;
            }
            if turns.at_node | turns.at_leaf | turns.done == 0 {
                return;
            }

            let mut moved = take(&mut turns.at_node);
            for slot in set_bits(moved) {
                let walker = walker_in(walkers, slot);
                if walker.top as usize > DEPTH - WIDE {
                    work::count(Step::Alone);
                    leaves.visit_alone(slot, walker);
                } else {
                    step::<I, ANY>(isa, walker);
                }
            }
            if turns.at_leaf.count_ones() >= LEAF_QUORUM || moved.count_ones() < NODE_QUORUM {
                leaves.visit(turns.at_leaf, walkers);
                moved |= take(&mut turns.at_leaf);
            }
            for slot in set_bits(take(&mut turns.done)) {
                let is_free = leaves.finish(slot, walker_in(walkers, slot));
                free |= u64::from(is_free) << slot;
                moved |= u64::from(!is_free) << slot;
            }
            while moved != 0 {
                moved = turns.route::<ANY>(moved, walkers);
            }
        }
    }

    /// Takes the next child off each walker's stack, and queues it for that child. Returns those
    /// whose child was past their `t_max`, and that must take another.
    #[inline(always)]
    fn route<const ANY: bool>(&mut self, slots: u64, walkers: &mut [Walker<'_>; SLOTS]) -> u64 {
        let [mut at_leaf, mut empty, mut beyond] = [0_u64; 3];
        for slot in set_bits(slots) {
            let walker = walker_in(walkers, slot);
            let (top, is_empty) = (walker.top as usize, walker.top == walker.floor);
            // SAFETY: `top` is at most `DEPTH`, and all entries up to it have been written.
            let child = Child(unsafe { walker.children.get_unchecked(top).assume_init() });
            if !ANY {
                // SAFETY: as above.
                let entry = unsafe { walker.entries.get_unchecked(top).assume_init() };
                beyond |= u64::from(!reaches(entry, walker.end)) << slot;
            }
            walker.child = child;
            walker.top -= u32::from(!is_empty);
            walker.nodes.prefetch(child);
            at_leaf |= u64::from(child.is_leaf()) << slot;
            empty |= u64::from(is_empty) << slot;
        }
        let due = slots & !empty & !beyond;
        self.at_node |= due & !at_leaf;
        self.at_leaf |= due & at_leaf;
        self.done |= empty;
        beyond & !empty
    }
}

#[inline(always)]
fn walker_in<'w, 'a>(walkers: &'w mut [Walker<'a>; SLOTS], slot: usize) -> &'w mut Walker<'a> {
    debug_assert!(slot < SLOTS);
    // SAFETY: the masks have bits only for slots.
    unsafe { walkers.get_unchecked_mut(slot) }
}

/// Puts off the children that a walker meets in its node, the nearest on top. It has room for all.
#[inline(always)]
fn step<I: Isa, const ANY: bool>(isa: I, walker: &mut Walker<'_>) {
    work::count(Step::TurnNode);
    // SAFETY: the child is the root, or was read from a node of this tree, and is no leaf.
    let node = unsafe { walker.nodes.node(walker.child) };
    let spans = walker.ray.broadcast::<I::F32x8>().spans(node, walker.end);
    // SAFETY: a `Child` is a `u32`, and any bits make a float.
    let children = I::F32x8::load(unsafe { &*std::ptr::from_ref(&node.children).cast() });
    let heading = [walker.ray.octant.into(), walker.ray.still.into()];
    let ([children, entries], count) = node.sift(isa, heading, spans, children);
    let first = walker.top as usize + 1;
    // SAFETY: `top` is at most `DEPTH - WIDE`.
    unsafe {
        walker
            .children
            .as_mut_ptr()
            .add(first)
            .cast::<[f32; WIDE]>()
            .write(children.to_array());
        if !ANY {
            walker
                .entries
                .as_mut_ptr()
                .add(first)
                .cast::<[f32; WIDE]>()
                .write(entries.to_array());
        }
    }
    walker.top += count;
}
