//! The traversal of a *stream*: rays that aren't alike, through one tree or through a tree of trees.
//!
//! Each ray under way has a *slot* with a short stack. A step takes no branch that depends on the ray,
//! and what the ray reads next is fetched while the others step.
//!
//! ```text
//! repeat   start a ray in each free slot
//!          each ray at a node pushes the children that it meets, the nearest on top
//!          if enough rays are at leaves: test them all quickly, then fully those that may hit
//!          each ray that has moved pops a child and prefetches it, or is finished
//! ```
//!
//! The interleaving is that of Kocberber, Falsafi and Grot, "Asynchronous memory access chaining"
//! (2015). Sorting the rays by their next step follows Laine, Karras and Aila, "Megakernels considered
//! harmful" (2013).

use std::marker::PhantomData;
use std::mem::{MaybeUninit, take};
use std::ptr::NonNull;

use super::slab::{SlabRay, reaches};
use crate::bvh::node::{Child, WIDTH};
use crate::bvh::tree::{LeafRef, Tree};
use crate::simd::{BoxOps, Isa, Lanes, set_lanes};
use crate::work::{self, Step};

/// Rays under way at once: enough to cover a trip to memory, and few enough for a fiber's stack.
pub(crate) const RAY_SLOTS: usize = 32;
/// The entries of a short stack. A ray that has no room for a node's children does its subtree alone.
const DEPTH: usize = 46;
/// Leaves are tested once this many rays wait for one, or fewer than this wait for a node.
const LEAF_QUORUM: u32 = 13;
const NODE_QUORUM: u32 = 6;
/// Cache lines that are asked for of the next child.
const PREFETCHED: usize = 7;

/// A tree of either level. The leaves of an outer tree lead to inner ones.
pub(crate) enum Level<'a, Outer, Inner> {
    Outer(Tree<'a, Outer>),
    Inner(Tree<'a, Inner>),
}

/// A ray's tree, the ray, and its `t_max`.
pub(crate) type Start<'a, Outer, Inner> = (Level<'a, Outer, Inner>, SlabRay, f32);

/// The rays, and the work at their leaves. A method that takes `t_max` may lower it, and one that
/// returns a `bool` beside that says whether the ray's search has ended.
pub(crate) trait RayStream<'a> {
    type Outer: 'a;
    type Inner: 'a;

    /// Puts the next ray in a slot.
    fn start(&mut self, slot: usize) -> Option<Start<'a, Self::Outer, Self::Inner>>;
    /// The inner tree to go on in, or else whether the search has ended.
    fn enter(
        &mut self,
        slot: usize,
        leaf: LeafRef<'a, Self::Outer>,
        t_max: &mut f32,
    ) -> Result<(Tree<'a, Self::Inner>, SlabRay), bool>;
    /// The ray as `start` gave it.
    fn outer_ray(&self, slot: usize) -> SlabRay;
    /// Whether the leaf needs a visit. It should take no branch.
    fn may_hit(&self, slot: usize, leaf: &Self::Inner) -> bool;
    fn visit(&mut self, slot: usize, leaf: LeafRef<'a, Self::Inner>, t_max: &mut f32) -> bool;
    /// Does a whole subtree.
    fn trace_alone(
        &mut self,
        slot: usize,
        tree: Level<'a, Self::Outer, Self::Inner>,
        ray: &SlabRay,
        t_max: &mut f32,
    ) -> bool;
    fn finish(&mut self, slot: usize, ended: bool);
}

/// A ray's way through a tree.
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
    children: [MaybeUninit<u32>; DEPTH],
    entries: [MaybeUninit<u32>; DEPTH],
}

impl Walker {
    /// The subtree at which it stands.
    ///
    /// # Safety
    /// Its present tree lives for `'a`, and has leaves of the type `L`.
    #[inline(always)]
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
        work::count(Step::StreamNode);
        // SAFETY: it stands at a node, whatever the tree's leaves are.
        let node = unsafe { self.tree::<()>().node(self.child) };
        let (met, entries) = self.ray.broadcast::<I::F32x16>().test(node, self.end);
        let first = self.top as usize + 1;
        // SAFETY: both stacks have room for `WIDTH` entries from `first` on.
        let (children, distances) = unsafe {
            (
                &mut *self.children.as_mut_ptr().add(first).cast::<[_; WIDTH]>(),
                &mut *self.entries.as_mut_ptr().add(first).cast::<[_; WIDTH]>(),
            )
        };
        if ANY {
            I::F32x16::compress(met, &node.children, children);
        } else {
            let nearest = entries.least(met);
            let others = met & !(1 << nearest);
            I::F32x16::compress(others, &node.children, children);
            I::F32x16::compress(others, &wide::bytemuck::cast(entries.to_array()), distances);
            let last = others.count_ones() as usize % WIDTH;
            children[last].write(node.child(nearest).0);
            distances[last].write(0);
        }
        self.top += met.count_ones();
    }
}

/// Masks of the slots.
#[derive(Default)]
struct Queues {
    at_node: u32,
    at_leaf: u32,
    /// They have nothing left in their present tree.
    done: u32,
    /// Their present tree is an outer one.
    outside: u32,
    ended: u32,
}

/// Traces all the rays that `stream` starts, in its first `slots` slots.
#[inline(always)]
pub(crate) fn trace_stream<'a, I: Isa, S: RayStream<'a>, const ANY: bool>(
    _: I,
    stream: &mut S,
    slots: usize,
) {
    let mut room = [const { MaybeUninit::<Walker>::uninit() }; RAY_SLOTS];
    // For a ray that started in an outer tree, that tree.
    let mut outer_bases = [None; RAY_SLOTS];
    let walkers = room.as_mut_ptr().cast::<Walker>();
    // SAFETY: a slot is in a queue only once its walker has been written, and each use of a walker
    // ends before the next.
    let walker = inlined!(|slot: usize| unsafe { &mut *walkers.add(slot % RAY_SLOTS) });
    let (mut queues, mut free) = (
        Queues::default(),
        ((1_u64 << slots.min(RAY_SLOTS)) - 1) as u32,
    );
    loop {
        for slot in set_lanes(take(&mut free)) {
            let Some((level, ray, t_max)) = stream.start(slot) else {
                break;
            };
            let (base, child, is_outer) = match level {
                Level::Outer(tree) => (tree.base, tree.root, true),
                Level::Inner(tree) => (tree.base, tree.root, false),
            };
            assert!(!child.is_leaf());
            // SAFETY: this writes each field but the stacks, which may be uninitialised.
            unsafe {
                let new = walkers.add(slot);
                ((*new).ray, (*new).end, (*new).child, (*new).base) =
                    (ray, t_max.abs(), child, base);
                ((*new).top, (*new).floor) = (0, 0);
                ((*new).children[0], (*new).entries[0]) =
                    (MaybeUninit::new(0), MaybeUninit::new(0));
            }
            outer_bases[slot] = is_outer.then_some(base);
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
            work::count(Step::Alone);
            let ended = walker(slot).update(inlined!(|walker: &Walker, t_max: &mut f32| {
                // SAFETY: the mask tells the level of its tree.
                let level = unsafe {
                    match queues.outside >> slot & 1 {
                        0 => Level::Inner(walker.tree()),
                        _ => Level::Outer(walker.tree()),
                    }
                };
                stream.trace_alone(slot, level, &walker.ray, t_max)
            }));
            queues.ended |= u32::from(ended) << slot;
        }
        if queues.at_leaf.count_ones() >= LEAF_QUORUM || moved.count_ones() < NODE_QUORUM {
            let at_leaf = take(&mut queues.at_leaf);
            let (entering, mut open) = (at_leaf & queues.outside, 0);
            for slot in set_lanes(at_leaf & !entering) {
                // SAFETY: it is queued for a leaf, and in an inner tree.
                open |= u32::from(
                    stream.may_hit(slot, unsafe { walker(slot).leaf::<S::Inner>() }.get()),
                ) << slot;
            }
            for slot in set_lanes(open) {
                let ended = walker(slot).update(inlined!(|walker: &Walker, t_max: &mut f32| {
                    // SAFETY: as above.
                    stream.visit(slot, unsafe { walker.leaf() }, t_max)
                }));
                queues.ended |= u32::from(ended) << slot;
            }
            for slot in set_lanes(entering) {
                let walker = walker(slot);
                let mut t_max = walker.end;
                // SAFETY: it is queued for a leaf, and in an outer tree.
                match stream.enter(slot, unsafe { walker.leaf() }, &mut t_max) {
                    Ok((tree, ray)) => {
                        (walker.base, walker.ray, walker.floor) = (tree.base, ray, walker.top);
                        walker.top += 1;
                        walker.children[walker.top as usize].write(tree.root.0);
                        walker.entries[walker.top as usize].write(0);
                        queues.outside ^= 1 << slot;
                    }
                    Err(ended) => {
                        (walker.end, walker.top) =
                            (t_max.abs(), if ended { 0 } else { walker.top });
                        queues.ended |= u32::from(ended) << slot;
                    }
                }
            }
            moved |= at_leaf;
        }
        for slot in set_lanes(take(&mut queues.done)) {
            let (walker, bit) = (walker(slot), 1 << slot);
            match outer_bases[slot] {
                Some(base) if walker.floor != 0 && queues.ended & bit == 0 => {
                    (walker.base, walker.ray, walker.floor) = (base, stream.outer_ray(slot), 0);
                    (moved, queues.outside) = (moved | bit, queues.outside | bit);
                }
                _ => {
                    stream.finish(slot, queues.ended & bit != 0);
                    (free, queues.ended, queues.outside) =
                        (free | bit, queues.ended & !bit, queues.outside & !bit);
                }
            }
        }
        // A ray whose next child is past its `t_max` takes another.
        while moved != 0 {
            let [mut at_leaf, mut empty, mut beyond] = [0_u32; 3];
            for slot in set_lanes(moved) {
                let walker = walker(slot);
                let (top, is_empty) = (walker.top as usize, walker.top == walker.floor);
                // SAFETY: `top` is below `DEPTH`, and all entries up to it have been written. A
                // prefetch may go anywhere.
                unsafe {
                    walker.child = Child(walker.children.get_unchecked(top).assume_init());
                    walker.tree::<()>().prefetch(walker.child, PREFETCHED);
                    if !ANY {
                        let entry = f32::from_bits(walker.entries.get_unchecked(top).assume_init());
                        beyond |= u32::from(!reaches(entry, walker.end)) << slot;
                    }
                }
                walker.top -= u32::from(!is_empty);
                at_leaf |= u32::from(walker.child.is_leaf()) << slot;
                empty |= u32::from(is_empty) << slot;
            }
            let due = moved & !empty & !beyond;
            queues.at_node |= due & !at_leaf;
            queues.at_leaf |= due & at_leaf;
            queues.done |= empty;
            moved = beyond & !empty;
        }
    }
}
