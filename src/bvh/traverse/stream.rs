//! The traversal of a *stream*: rays that aren't alike, through one tree or through a tree of trees.
//!
//! Each ray under way has a *slot* with a short stack. A step takes no branch that depends on the ray,
//! and what the ray reads next is fetched while the others step.
//!
//! ```text
//! repeat   if enough rays are finished: answer them, and start others in their slots
//!          each ray at a node pushes the children that it meets
//!          if enough rays are at leaves: test them all, then visit those that may hit
//!          each ray that has moved takes the nearest of its last eight children, and prefetches it
//! ```
//!
//! The interleaving is that of Kocberber, Falsafi and Grot, "Asynchronous memory access chaining"
//! (2015). Sorting the rays by their next step follows Laine, Karras and Aila, "Megakernels considered
//! harmful" (2013).

use std::hint::select_unpredictable;
use std::marker::PhantomData;
use std::mem::{MaybeUninit, take};
use std::ptr::NonNull;

use super::slab::SlabRay;
use crate::array::fill;
use crate::bvh::node::{Child, WIDTH};
use crate::bvh::tree::{LeafRef, Tree};
use crate::simd::{BoxOps, Isa, coarse, set_lanes};

/// Rays under way at once: enough to cover a trip to memory, and few enough for a fiber's stack.
pub(crate) const RAY_SLOTS: usize = 32;
/// The entries of a short stack. A ray that has no room for a node's children does its subtree alone.
const DEPTH: usize = 46;
/// The entries at the top of a stack among which the nearest is taken.
const WINDOW: usize = 8;
/// Leaves are tested, and finished rays answered, once so many wait for that, or too few for a node.
const LEAF_QUORUM: u32 = 15;
const FINISH_QUORUM: u32 = 5;
const NODE_QUORUM: u32 = 8;

/// A tree of either level. The leaves of an outer tree lead to inner ones.
pub(crate) enum Level<'a, S: RayStream<'a>> {
    Outer(Tree<'a, S::Outer>),
    Inner(Tree<'a, S::Inner>),
}

/// A ray's tree, and its `t_max`.
pub(crate) type Start<'a, S> = (Level<'a, S>, f32);

/// The rays, and the work at their leaves. A method that takes `t_max` may lower it, and one that
/// returns a `bool` beside that says whether the ray's search has ended.
pub(crate) trait RayStream<'a>: Sized {
    type Outer: 'a;
    type Inner: 'a;

    /// Puts the next ray in a slot, and in `ray`.
    fn start(&mut self, slot: usize, ray: &mut SlabRay) -> Option<Start<'a, Self>>;
    /// The inner tree to go on in, which `ray` is taken into, or else whether the search has ended.
    fn enter(
        &mut self,
        slot: usize,
        leaf: LeafRef<'a, Self::Outer>,
        ray: &mut SlabRay,
        t_max: &mut f32,
    ) -> Result<Tree<'a, Self::Inner>, bool>;
    /// The ray as `start` gave it.
    fn outer_ray(&self, slot: usize) -> &SlabRay;
    /// Tests a leaf, and says whether it needs a visit. It should take no branch.
    fn test(&mut self, slot: usize, leaf: &Self::Inner, t_max: f32) -> bool;
    /// Takes in what the slot's last test has found.
    fn visit(&mut self, slot: usize, leaf: LeafRef<'a, Self::Inner>, t_max: &mut f32) -> bool;
    /// Does a whole subtree.
    fn alone(&mut self, slot: usize, tree: Level<'a, Self>, ray: &SlabRay, t_max: &mut f32)
    -> bool;
    /// Both are masks of the slots.
    fn finish(&mut self, slots: u32, ended: u32);
}

/// A ray's way through a tree.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Walker {
    ray: SlabRay,
    /// The current `t_max`, without a sign bit.
    end: f32,
    /// Where it stands in the tree at `base`.
    child: Child,
    base: NonNull<u8>,
    /// Entries from 1 up to `top` are in use. Those up to `floor` belong to the outer tree.
    top: u32,
    floor: u32,
    /// The [`coarse`] distances at which it enters the children, so that the window that ends with
    /// an entry starts at that entry's index.
    keys: [u16; WINDOW - 1 + DEPTH],
    /// All are initialised.
    children: [MaybeUninit<u32>; DEPTH],
}

impl Walker {
    #[inline(always)]
    fn idle() -> Self {
        Self {
            ray: SlabRay::default(),
            end: 0.0,
            child: Child::ROOT,
            base: NonNull::dangling(),
            top: 0,
            floor: 0,
            keys: [0; _],
            children: [MaybeUninit::new(0); _],
        }
    }

    /// The subtree at which it stands.
    ///
    /// # Safety
    /// Its present tree lives for `'a`, and has leaves of the type `L`.
    unsafe fn tree<'a, L>(&self) -> Tree<'a, L> {
        Tree {
            base: self.base,
            root: self.child,
            leaves: PhantomData,
        }
    }

    /// # Safety
    /// As for [`Self::tree`], and it stands at a leaf.
    #[inline(always)]
    unsafe fn leaf<'a, L>(&self) -> LeafRef<'a, L> {
        // SAFETY: a leaf of such a tree.
        unsafe { self.tree().leaf(self.child) }
    }

    /// Lets `work` lower its `t_max`, and drops all that it has put off if the search has ended.
    #[inline(always)]
    fn update(&mut self, mut work: impl FnMut(&Self, &mut f32) -> bool) -> bool {
        let mut t_max = self.end;
        let ended = work(self, &mut t_max);
        self.end = t_max.abs();
        if ended {
            self.top = self.floor;
        }
        ended
    }

    /// Pushes the children that it meets in its node.
    ///
    /// # Safety
    /// It stands at a node, and `top + WIDTH` is below [`DEPTH`].
    #[inline(always)]
    unsafe fn step<I: Isa, const ANY: bool>(&mut self) {
        count!(StreamNode);
        // SAFETY: it stands at a node, whatever the tree's leaves are.
        let node = unsafe { self.tree::<()>().node(self.child) };
        let (met, entries) = self.ray.test::<I::F32x16>(node, self.end);
        let top = self.top as usize;
        // SAFETY: both arrays have room for `WIDTH` entries above `top`.
        let children = unsafe { &mut *self.children.as_mut_ptr().add(top + 1).cast() };
        // SAFETY: the same.
        let keys = unsafe { &mut *self.keys.as_mut_ptr().add(top + WINDOW).cast() };
        match ANY {
            true => I::F32x16::compress(met, &node.children, children),
            false => entries.compress_with_keys(met, &node.children, (children, keys)),
        }
        self.top += met.count_ones();
    }

    /// Goes to the nearest child in the window, or with `ANY` to the last. If none is within reach, it
    /// drops them all and returns false.
    #[inline(always)]
    fn pop<I: Isa, const ANY: bool>(&mut self) -> bool {
        let (top, count) = (self.top as usize, self.top - self.floor);
        let (children, keys) = (self.children.as_mut_ptr(), self.keys.as_mut_ptr());
        // SAFETY: `top` is below `DEPTH`. A key within reach is below `u16::MAX`, and so is that of
        // an entry above the floor.
        let (child, is_due) = unsafe {
            if ANY {
                self.top -= u32::from(count != 0);
                ((*children.add(top)).assume_init(), count != 0)
            } else {
                let (key, place) = I::F32x16::least_of_last(&*keys.add(top).cast(), count as usize);
                let is_due = key <= coarse(self.end).min(u16::MAX - 1);
                let taken =
                    select_unpredictable(is_due, (top + place).wrapping_sub(WINDOW - 1), top);
                let child = children.add(taken).replace(*children.add(top));
                *keys.add(taken + WINDOW - 1) = *keys.add(top + WINDOW - 1);
                self.top -= select_unpredictable(is_due, 1, count.min(WINDOW as u32));
                (child.assume_init(), is_due)
            }
        };
        self.child = Child(select_unpredictable(is_due, child, 0));
        is_due
    }
}

/// Masks of the slots.
#[derive(Default)]
struct Queues {
    at_node: u32,
    at_leaf: u32,
    /// They have nothing left in their present tree.
    done: u32,
    /// Their present tree is an outer one, or was entered from one.
    outside: u32,
    inside: u32,
    ended: u32,
}

/// Traces all the rays that `stream` starts, in its first `slots` slots.
#[inline(always)]
pub(crate) fn trace_stream<'a, I: Isa, S: RayStream<'a>, const ANY: bool>(
    _: I,
    stream: &mut S,
    slots: usize,
) {
    let mut room = [MaybeUninit::uninit(); RAY_SLOTS];
    let slots = slots.min(RAY_SLOTS);
    let walkers = fill(&mut room, slots, inlined!(|_| Walker::idle())).as_mut_ptr();
    // SAFETY: the masks have bits only for those slots, and each use of a walker ends before the next.
    let walker = inlined!(|slot: usize| unsafe { &mut *walkers.add(slot) });
    // For a ray that is inside, its outer tree.
    let mut outer_bases = [NonNull::dangling(); RAY_SLOTS];
    let (mut queues, mut free) = (Queues::default(), ((1_u64 << slots) - 1) as u32);
    loop {
        for slot in set_lanes(take(&mut free)) {
            let walker = walker(slot);
            let Some((level, t_max)) = stream.start(slot, &mut walker.ray) else {
                break;
            };
            let is_outer;
            (walker.base, walker.child, is_outer) = match level {
                Level::Outer(tree) => (tree.base, tree.root, true),
                Level::Inner(tree) => (tree.base, tree.root, false),
            };
            assert!(!walker.child.is_leaf());
            (walker.end, walker.top, walker.floor) = (t_max.abs(), 0, 0);
            queues.at_node |= 1 << slot;
            queues.outside |= u32::from(is_outer) << slot;
        }
        if queues.at_node | queues.at_leaf | queues.done == 0 {
            return;
        }

        let mut moved = take(&mut queues.at_node);
        for slot in set_lanes(moved) {
            if (walker(slot).top as usize) < DEPTH - WIDTH {
                // SAFETY: it is queued for a node, and has room.
                unsafe { walker(slot).step::<I, ANY>() };
                continue;
            }
            count!(Alone);
            let ended = walker(slot).update(inlined!(|walker: &Walker, t_max: &mut f32| {
                // SAFETY: the mask tells the level of its tree.
                let level = unsafe {
                    match queues.outside >> slot & 1 {
                        0 => Level::Inner(walker.tree()),
                        _ => Level::Outer(walker.tree()),
                    }
                };
                stream.alone(slot, level, &walker.ray, t_max)
            }));
            queues.ended |= u32::from(ended) << slot;
        }
        let is_slack = moved.count_ones() < NODE_QUORUM;
        if is_slack || queues.at_leaf.count_ones() >= LEAF_QUORUM {
            let at_leaf = take(&mut queues.at_leaf);
            let (entering, mut open) = (at_leaf & queues.outside, 0);
            for slot in set_lanes(at_leaf & !entering) {
                // SAFETY: it is queued for a leaf, and in an inner tree.
                let leaf = unsafe { walker(slot).leaf::<S::Inner>() };
                open |= u32::from(stream.test(slot, leaf.get(), walker(slot).end)) << slot;
            }
            for slot in set_lanes(open) {
                let ended = walker(slot).update(inlined!(|walker: &Walker, t_max: &mut f32| {
                    // SAFETY: as above.
                    stream.visit(slot, unsafe { walker.leaf() }, t_max)
                }));
                queues.ended |= u32::from(ended) << slot;
            }
            let mut entered = 0;
            for slot in set_lanes(entering) {
                let walker = walker(slot);
                // SAFETY: it is queued for a leaf, and in an outer tree.
                let (leaf, mut t_max) = (unsafe { walker.leaf() }, walker.end);
                match stream.enter(slot, leaf, &mut walker.ray, &mut t_max) {
                    Ok(tree) => {
                        assert!(!tree.root.is_leaf());
                        (outer_bases[slot], walker.floor) = (walker.base, walker.top);
                        (walker.base, walker.child) = (tree.base, tree.root);
                        entered |= 1 << slot;
                    }
                    Err(ended) => {
                        (walker.end, walker.top) =
                            (t_max.abs(), if ended { 0 } else { walker.top });
                        queues.ended |= u32::from(ended) << slot;
                    }
                }
            }
            (queues.outside, queues.inside) = (queues.outside ^ entered, queues.inside | entered);
            (queues.at_node, moved) = (entered, moved | at_leaf & !entered);
        }
        let leaving = queues.done & queues.inside & !queues.ended;
        for slot in set_lanes(leaving) {
            let walker = walker(slot);
            walker.ray = *stream.outer_ray(slot);
            (walker.base, walker.floor) = (outer_bases[slot], 0);
        }
        (queues.outside, queues.inside) = (queues.outside | leaving, queues.inside ^ leaving);
        (queues.done, moved) = (queues.done ^ leaving, moved | leaving);
        let finished = queues.done;

        while moved != 0 {
            let [mut due, mut at_leaf, mut empty] = [0_u32; 3];
            for slot in set_lanes(moved) {
                let walker = walker(slot);
                due |= u32::from(walker.pop::<I, ANY>()) << slot;
                // SAFETY: a prefetch may go anywhere.
                unsafe { walker.tree::<()>() }.prefetch_whole(walker.child);
                at_leaf |= u32::from(walker.child.is_leaf()) << slot;
                empty |= u32::from(ANY || walker.top == walker.floor) << slot;
            }
            queues.at_node |= due & !at_leaf;
            queues.at_leaf |= due & at_leaf;
            queues.done |= empty & !due;
            moved &= !(due | empty);
        }
        let finished = finished | queues.done & !queues.inside;
        if is_slack || finished.count_ones() >= FINISH_QUORUM {
            stream.finish(finished, queues.ended);
            free = finished;
            queues.done &= !finished;
            queues.outside &= !finished;
            queues.inside &= !finished;
            queues.ended &= !finished;
        }
    }
}
