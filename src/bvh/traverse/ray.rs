//! One ray's traversal.
//!
//! ```text
//! at a node   test its sixteen boxes; go on with the nearest that is met, and push the others
//! at a leaf   let the caller test it, and lower t_max
//! then        pop children until one lies within t_max
//! ```

use std::mem::MaybeUninit;

use super::slab::{SlabRay, reaches};
use super::stack::Stack;
use crate::bvh::node::{Child, Node, WIDTH};
use crate::bvh::topology::MAX_PUT_OFF;
use crate::bvh::tree::{LeafRef, Tree};
use crate::simd::{BoxOps, Isa, afresh, align_frame, last_lane, set_lanes};

/// Cache lines that are asked for of a child that is put off.
const PREFETCHED: usize = 4;

impl<'a, L> Tree<'a, L> {
    /// Calls `visit` for each leaf whose box the ray meets by `t_max`, until it returns true. Says whether
    /// it did. Nearer children come first, and `visit` may lower `t_max`. With `ANY`, the likeliest blockers
    /// come first, and `t_max` stays.
    #[inline(always)]
    pub(crate) fn trace<I: Isa, const ANY: bool>(
        self,
        ray: &SlabRay,
        t_max: &mut f32,
        mut visit: impl FnMut(LeafRef<'a, L>, &mut f32) -> bool,
    ) -> bool {
        align_frame();
        if !ANY {
            return self.trace_nearest_first::<I::F32x16>(ray, t_max, visit);
        }
        let mut room = [MaybeUninit::uninit(); MAX_PUT_OFF + WIDTH];
        let (mut stack, mut current, end) = (Stack::new(&mut room), self.root, t_max.abs());
        loop {
            if current.is_leaf() {
                // SAFETY: `current` is the root or comes from a node, and is a leaf.
                if visit(unsafe { self.leaf(current) }, t_max) {
                    return true;
                }
            } else {
                count!(Node);
                // SAFETY: `current` is the root or comes from a node, and is no leaf.
                let node = unsafe { self.node(current) };
                let (met, _) = afresh(ray).test::<I::F32x16>(node, end);
                if met != 0 {
                    let last = last_lane(met);
                    current = node.child(last);
                    if met & (met - 1) != 0 {
                        let others = met ^ 1 << (last % WIDTH);
                        // SAFETY: the stack holds only children of the nodes above this one.
                        unsafe { stack.push_chosen::<I::F32x16>(others, &node.children) };
                        self.prefetch(node.child(last_lane(others)), PREFETCHED);
                    }
                    continue;
                }
            }
            let Some(child) = stack.pop() else {
                return false;
            };
            current = Child(child);
        }
    }

    #[inline(always)]
    fn trace_nearest_first<V: BoxOps>(
        self,
        ray: &SlabRay,
        t_max: &mut f32,
        mut visit: impl FnMut(LeafRef<'a, L>, &mut f32) -> bool,
    ) -> bool {
        let mut room = [MaybeUninit::uninit(); MAX_PUT_OFF + 1];
        let (mut stack, mut current) = (Stack::new(&mut room), self.root);
        // Distances are compared as integers, where -0.0 is the lowest of all.
        let mut end = t_max.abs();
        loop {
            'descent: {
                while !current.is_leaf() {
                    count!(Node);
                    // SAFETY: `current` is the root or comes from a node, and is no leaf.
                    let node = unsafe { self.node(current) };
                    let (met, entries) = afresh(ray).test::<V>(node, end);
                    if met == 0 {
                        break 'descent;
                    }
                    let entries = &entries.to_array();
                    // SAFETY: the stack holds only children of the nodes above this one.
                    current = unsafe { self.nearest_first(node, (met, entries), &mut stack) };
                }
                // SAFETY: `current` is the root or comes from a node, and is a leaf.
                if visit(unsafe { self.leaf(current) }, t_max) {
                    return true;
                }
                end = t_max.abs();
            }
            current = loop {
                let Some(waiting) = stack.pop() else {
                    return false;
                };
                if reaches(waiting.entry(), end) {
                    break waiting.child();
                }
            };
        }
    }
}

/// A child, under the distance at which the ray enters it. Where that isn't negative, one
/// comparison of integers orders both.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Waiting(u64);

impl Waiting {
    fn entry(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    fn child(self) -> Child {
        Child(self.0 as u32)
    }

    #[inline(always)]
    fn sort(self, other: Self) -> (Self, Self) {
        (Self(self.0.min(other.0)), Self(self.0.max(other.0)))
    }
}

impl<L> Tree<'_, L> {
    /// Of a node's children in `met`, which is not 0, returns the nearest and pushes the rest. The number of
    /// children is the branch that a CPU can't predict, so it is taken only between one, two, up to four,
    /// and more. Sorting takes none until then.
    ///
    /// # Safety
    /// The stack holds only children of the nodes above, and so has room.
    #[inline(always)]
    unsafe fn nearest_first(
        self,
        node: &Node,
        (mut met, entries): (u32, &[f32; WIDTH]),
        stack: &mut Stack<'_, Waiting>,
    ) -> Child {
        let take = |met: &mut u32| {
            let slot = met.trailing_zeros() as usize % WIDTH;
            *met &= met.wrapping_sub(1);
            slot
        };
        let waiting = inlined!(|slot: usize| {
            let child = node.child(slot);
            self.prefetch(child, PREFETCHED);
            Waiting(u64::from(entries[slot % WIDTH].to_bits()) << 32 | u64::from(child.0))
        });
        let first = take(&mut met);
        if met == 0 {
            return node.child(first);
        }
        let (a, b) = waiting(first).sort(waiting(take(&mut met)));
        // SAFETY: each child is pushed at most once, and `pushed` counts those of this node.
        unsafe {
            if met == 0 {
                stack.push_if(true, b);
                return a.child();
            }
            let third = take(&mut met);
            let has_four = met != 0;
            let fourth = waiting(take(&mut met).max(third));
            let fourth = Waiting(fourth.0 | u64::from(!has_four).wrapping_neg());
            let (c, d) = waiting(third).sort(fourth);
            let ((mut nearest, c), (b, d)) = (a.sort(c), b.sort(d));
            let (b, c) = b.sort(c);
            stack.push_if(has_four, d);
            stack.push_if(true, c);
            stack.push_if(true, b);
            for (slot, pushed) in set_lanes(met).zip(3..) {
                let later;
                (nearest, later) = nearest.sort(waiting(slot));
                stack.insert(later, pushed, |&other| other < later);
            }
            nearest.child()
        }
    }
}
