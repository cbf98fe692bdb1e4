//! The traversal of unlike rays, in *turns*.
//!
//! Each ray has a *slot* with a short stack, and waits in a queue for its next step. A step takes no
//! branch that depends on the ray, and what the ray reads next is fetched while the others step.

use std::mem::MaybeUninit;

use super::slab::reaches;
use super::{Nodes, SlabRay};
use crate::bvh::{Child, WIDE};
use crate::simd::{Isa, Lanes};
use crate::work::{self, Step};

/// Rays under way at once: enough to cover a trip to memory, and few enough for a fiber's stack.
pub(crate) const SLOTS: usize = 48;
/// The children that a ray can put off. Past that, it does the subtree at hand alone.
const DEPTH: usize = 32;
/// Leaves are worth a turn once this many rays wait for one, or fewer than this wait for a node.
const LEAF_QUORUM: usize = 16;
const NODE_QUORUM: usize = 8;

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
    fn visit(&mut self, slots: &[u8], walkers: &mut [Walker<'a>; SLOTS]);
    /// Does the subtree at which a walker stands.
    fn visit_alone(&mut self, slot: usize, walker: &mut Walker<'a>);
    /// A walker has done its tree. Returns true if that frees the slot, and false if it has left
    /// for an outer tree.
    fn finish(&mut self, slot: usize, walker: &mut Walker<'a>) -> bool;
}

/// Slots that wait for one kind of step.
struct Queue<'q> {
    /// A power of two, so that an index needs no check.
    slots: &'q mut [u8; 64],
    len: usize,
}

impl Queue<'_> {
    #[inline(always)]
    fn push_if(&mut self, wanted: bool, slot: u8) {
        self.slots[self.len % 64] = slot;
        self.len += usize::from(wanted);
    }

    #[inline(always)]
    fn take(&mut self) -> ([u8; 64], usize) {
        (*self.slots, std::mem::take(&mut self.len))
    }
}

pub(crate) struct Turns<'q> {
    at_node: Queue<'q>,
    at_leaf: Queue<'q>,
    /// Their next child was too far off, or they have none.
    popping: Queue<'q>,
    done: Queue<'q>,
}

impl Turns<'_> {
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
        let mut lists = [[0; 64]; 4];
        let [at_node, at_leaf, popping, done] =
            lists.each_mut().map(|slots| Queue { slots, len: 0 });
        let mut turns = Turns {
            at_node,
            at_leaf,
            popping,
            done,
        };
        let (mut free, mut free_count) =
            (std::array::from_fn::<u8, 64, _>(|slot| slot as u8), SLOTS);
        loop {
            for &slot in &free[..free_count] {
                let Some((nodes, ray, t_max)) = leaves.start(slot.into()) else {
                    break;
                };
                let walker = walker_in(walkers, slot);
                (walker.nodes, walker.ray, walker.child) = (nodes, ray, Child::ROOT);
                (walker.top, walker.floor, walker.end) = (0, 0, t_max.abs());
                turns.at_node.push_if(true, slot);
            }
            free_count = 0;
            if turns.at_node.len + turns.at_leaf.len + turns.popping.len + turns.done.len == 0 {
                return;
            }

            let (slots, count) = turns.at_node.take();
            for &slot in &slots[..count] {
                let walker = walker_in(walkers, slot);
                if walker.top as usize > DEPTH - WIDE {
                    work::count(Step::Alone);
                    leaves.visit_alone(slot.into(), walker);
                } else {
                    step::<I, ANY>(isa, walker);
                }
                turns.route::<ANY>(slot, walker);
            }

            if turns.at_leaf.len >= LEAF_QUORUM || turns.at_node.len < NODE_QUORUM {
                let (slots, count) = turns.at_leaf.take();
                leaves.visit(&slots[..count], walkers);
                for &slot in &slots[..count] {
                    turns.route::<ANY>(slot, walker_in(walkers, slot));
                }
            }

            while turns.popping.len != 0 {
                let (slots, count) = turns.popping.take();
                for &slot in &slots[..count] {
                    turns.route::<ANY>(slot, walker_in(walkers, slot));
                }
            }

            let (slots, count) = turns.done.take();
            for &slot in &slots[..count] {
                let walker = walker_in(walkers, slot);
                if leaves.finish(slot.into(), walker) {
                    free[free_count % 64] = slot;
                    free_count += 1;
                } else {
                    turns.route::<ANY>(slot, walker);
                }
            }
        }
    }

    /// Takes the next child off a walker's stack, and queues it for that child.
    #[inline(always)]
    fn route<const ANY: bool>(&mut self, slot: u8, walker: &mut Walker<'_>) {
        let (top, is_empty) = (walker.top as usize, walker.top == walker.floor);
        // SAFETY: `top` is at most `DEPTH`, and all entries up to it have been written.
        let (child, entry) = unsafe {
            let entry = if !ANY {
                walker.entries.get_unchecked(top).assume_init()
            } else {
                0.0
            };
            (
                Child(walker.children.get_unchecked(top).assume_init()),
                entry,
            )
        };
        let is_due = !is_empty & (ANY | reaches(entry, walker.end));
        walker.child = child;
        walker.top -= u32::from(!is_empty);
        walker.nodes.prefetch(child);
        self.at_node.push_if(is_due & !child.is_leaf(), slot);
        self.at_leaf.push_if(is_due & child.is_leaf(), slot);
        self.done.push_if(is_empty, slot);
        if !ANY {
            self.popping.push_if(!is_due & !is_empty, slot);
        }
    }
}

#[inline(always)]
fn walker_in<'w, 'a>(walkers: &'w mut [Walker<'a>; SLOTS], slot: u8) -> &'w mut Walker<'a> {
    debug_assert!(usize::from(slot) < SLOTS);
    // SAFETY: the queues hold only the numbers of slots.
    unsafe { walkers.get_unchecked_mut(usize::from(slot)) }
}

/// Puts off the children that a walker meets in its node, the nearest on top. It has room for all.
#[inline(always)]
fn step<I: Isa, const ANY: bool>(isa: I, walker: &mut Walker<'_>) {
    work::count(Step::TurnNode);
    // SAFETY: the child is the root, or was read from a node of this tree, and is no leaf.
    let node = unsafe { walker.nodes.node(walker.child) };
    let (met, entries) = walker.ray.broadcast::<I::F32x8>().test(node, walker.end);
    let children = I::F32x8::load(&node.children.map(|child| f32::from_bits(child.0)));
    let order = node.orders[usize::from(walker.ray.octant) % 8];
    let [children, entries] = isa.compress(order, met, [children, entries]);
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
    walker.top += met.count_ones();
}
