//! One ray's traversal.

use super::Nodes;
use super::slab::{SlabRay, reaches};
use super::stack::{Room, Stack};
use crate::bvh::{Child, MAX_DEPTH, Node, WIDE};
use crate::simd::{Isa, Lanes, align_frame, set_lanes};
use crate::work::{self, Step};

/// Calls `leaf` for each leaf below `current` whose box the ray meets by `t_max`, which `leaf` may
/// lower, until it returns true. Says whether it did. Children are sorted by distance, but with
/// `ANY` they come as stored, the likeliest blocker first.
///
/// # Safety
/// `current` is the root, or comes from a node of this tree.
#[inline(always)]
pub(crate) unsafe fn traverse<I: Isa, const ANY: bool>(
    nodes: Nodes<'_>,
    mut current: Child,
    ray: &SlabRay,
    t_max: &mut f32,
    mut leaf: impl FnMut(Child, &mut f32) -> bool,
) -> bool {
    align_frame();
    let ray = ray.broadcast::<I::F32x8>();
    // Each node on a path puts off all but one of its children, and the last holds all for a moment.
    let mut room = Room::<_, { MAX_DEPTH * (WIDE - 1) + 1 }>::new();
    let mut stack = Stack::new(&mut room);
    // Distances are compared as integers, where -0.0 is the lowest of all.
    let mut end = t_max.abs();
    loop {
        'descent: {
            while !current.is_leaf() {
                work::count(Step::Node);
                // SAFETY: `current` is the caller's, or was read from a node of this tree.
                let node = unsafe { nodes.node(current) };
                let (met, entries) = ray.test(node, end);
                if met == 0 {
                    break 'descent;
                }
                let entries = &entries.to_array();
                let fork = Fork {
                    nodes,
                    node,
                    entries,
                };
                // SAFETY: the stack holds only children of the nodes above this one.
                current = unsafe {
                    match !ANY {
                        true => fork.nearest_first(met, &mut stack),
                        false => fork.in_order(met, &mut stack),
                    }
                };
            }
            if leaf(current, t_max) {
                return true;
            }
            if !ANY {
                end = t_max.abs();
            }
        }
        current = loop {
            let Some(waiting) = stack.pop() else {
                return false;
            };
            if ANY || reaches(waiting.entry(), end) {
                break waiting.child();
            }
        };
    }
}

/// A child, under the distance at which the ray enters it. Where that isn't negative, one
/// comparison of integers orders both.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Waiting(u64);

impl Waiting {
    #[inline(always)]
    fn entry(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    #[inline(always)]
    fn child(self) -> Child {
        Child(self.0 as u32)
    }

    #[inline(always)]
    fn sort(self, other: Self) -> (Self, Self) {
        (Self(self.0.min(other.0)), Self(self.0.max(other.0)))
    }
}

/// A node that the ray has been tested against. Of the children in `met`, which is not 0, its
/// methods return one and push the rest.
///
/// They are safe to call while the stack holds only children of the nodes above.
struct Fork<'a> {
    nodes: Nodes<'a>,
    node: &'a Node,
    entries: &'a [f32; WIDE],
}

impl Fork<'_> {
    #[inline(always)]
    fn child(&self, slot: usize) -> Child {
        let child = self.node.children[slot % WIDE];
        self.nodes.prefetch(child);
        child
    }

    #[inline(always)]
    fn waiting(&self, slot: usize, child: Child) -> Waiting {
        Waiting(u64::from(self.entries[slot % WIDE].to_bits()) << 32 | u64::from(child.0))
    }

    #[inline(always)]
    unsafe fn in_order(&self, met: u32, stack: &mut Stack<'_, Waiting>) -> Child {
        let first = self.node.children[met.trailing_zeros() as usize % WIDE];
        for slot in set_lanes(met & (met - 1)) {
            // SAFETY: each child is pushed at most once.
            unsafe { stack.push(Waiting(self.child(slot).0.into())) };
        }
        first
    }

    /// The number of children is the branch that a CPU can't predict, so it is taken only between
    /// one, two, up to four, and more. Sorting takes none until then.
    #[inline(always)]
    unsafe fn nearest_first(&self, mut met: u32, stack: &mut Stack<'_, Waiting>) -> Child {
        let take = |met: &mut u32| {
            let slot = met.trailing_zeros() as usize % WIDE;
            *met &= met.wrapping_sub(1);
            slot
        };
        let waiting = |slot| self.waiting(slot, self.child(slot));
        let first = take(&mut met);
        let child = self.node.children[first];
        if met == 0 {
            return child;
        }
        self.nodes.prefetch(child);
        let (a, b) = self.waiting(first, child).sort(waiting(take(&mut met)));
        // SAFETY: each child is pushed at most once, and `pushed` counts those of this node.
        unsafe {
            if met == 0 {
                stack.push(b);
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
            stack.push(c);
            stack.push(b);
            for (slot, pushed) in set_lanes(met).zip(3..) {
                let later;
                (nearest, later) = nearest.sort(waiting(slot));
                stack.insert(later, pushed, |&other| other < later);
            }
            nearest.child()
        }
    }
}
