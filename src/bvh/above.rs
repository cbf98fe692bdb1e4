//! The traversal for the leaves above points.
//!
//! Their order doesn't matter, so it takes many nodes of many points in a wave. Those steps don't
//! wait for each other, and none has a branch.

use std::mem::MaybeUninit;

use super::{Bvh, Child, MAX_DEPTH, WIDE};
use crate::simd::{Isa, Lanes};

/// The most nodes in a wave, and the most points in a traversal.
pub(crate) const WAVE: usize = 64;
/// One node at a time never needs more room than this beyond what is in use.
const RESERVE: usize = (WIDE - 1) * MAX_DEPTH + 2 * WIDE;
const NODES: usize = RESERVE + WIDE * WAVE;
/// How many leaves are on their way from memory while one is visited.
const LEAD: usize = 6;

/// A stack of children, each with the number of the point that has reached it.
struct Tasks<const N: usize> {
    children: [MaybeUninit<Child>; N],
    points: [MaybeUninit<u32>; N],
}

impl<const N: usize> Tasks<N> {
    #[inline(always)]
    fn new() -> Self {
        Self {
            children: [MaybeUninit::uninit(); N],
            points: [MaybeUninit::uninit(); N],
        }
    }

    /// Writes the `chosen` of eight children from `end` on, and returns the new end.
    #[inline(always)]
    fn push<I: Isa>(
        &mut self,
        isa: I,
        end: usize,
        chosen: u32,
        children: I::F32x8,
        point: u32,
    ) -> usize {
        let front = isa.compress(chosen, children);
        for (place, child) in self.children[end..end + WIDE]
            .iter_mut()
            .zip(front.to_array())
        {
            place.write(Child(child.to_bits()));
        }
        self.points[end..end + WIDE].fill(MaybeUninit::new(point));
        end + chosen.count_ones() as usize
    }

    /// # Safety
    /// `index` is below the end.
    #[inline(always)]
    unsafe fn get(&self, index: usize) -> (Child, u32) {
        // SAFETY: all below the end have been written.
        unsafe {
            let child = self.children.get_unchecked(index).assume_init();
            (child, self.points.get_unchecked(index).assume_init())
        }
    }
}

impl Bvh {
    /// Visits each leaf whose box meets the ray that rises along +z from one of up to [`WAVE`]
    /// points, with that point's number. `prefetch` hears of the leaf a little earlier.
    #[inline(always)]
    pub(crate) fn leaves_above<I: Isa>(
        &self,
        isa: I,
        points: &[[f32; 3]],
        prefetch: impl Fn(Child),
        mut visit: impl FnMut(usize, Child),
    ) {
        let mut nodes = Tasks::<NODES>::new();
        let mut leaves = Tasks::<{ WIDE * WAVE }>::new();
        let mut wave = [MaybeUninit::uninit(); WAVE];
        for (point, task) in wave[..points.len()].iter_mut().enumerate() {
            task.write((Child::ROOT, point as u32));
        }
        let (mut size, mut waiting) = (points.len(), 0);
        while size != 0 {
            let mut reached = 0;
            for task in &wave[..size] {
                // SAFETY: the wave has this size. Each is the root or a node in a used slot.
                let (node, point) = unsafe {
                    let (child, point) = task.assume_init();
                    (self.nodes().node(child), point)
                };
                let [x, y, z] = points[point as usize];
                let (x, y, planes) = (I::F32x8::splat(x), I::F32x8::splat(y), &node.planes);
                let over = I::F32x8::load(&planes[0]).le(x)
                    & x.le(Lanes::load(&planes[1]))
                    & I::F32x8::load(&planes[2]).le(y)
                    & y.le(Lanes::load(&planes[3]))
                    & I::F32x8::splat(z).le(Lanes::load(&planes[5]));
                let (mut children, mut signs) = ([0.0; WIDE], [0.0; WIDE]);
                for (slot, child) in node.children.into_iter().enumerate() {
                    children[slot] = f32::from_bits(child.0);
                    signs[slot] = f32::from_bits(u32::from(child.is_leaf()) << 31);
                }
                let (children, is_leaf) = (Lanes::load(&children), Lanes::load(&signs));
                waiting = nodes.push(isa, waiting, over.and_not(is_leaf).bits(), children, point);
                reached = leaves.push(isa, reached, (over & is_leaf).bits(), children, point);
            }

            let room = (NODES - RESERVE).saturating_sub(waiting) / (WIDE - 1);
            size = room.clamp(1, WAVE).min(waiting);
            waiting -= size;
            for (index, task) in wave[..size].iter_mut().enumerate() {
                // SAFETY: it was below the end a moment ago.
                self.nodes()
                    .prefetch(task.write(unsafe { nodes.get(waiting + index) }).0);
            }
            // SAFETY: each index is below the end.
            let leaf = |index: usize| unsafe { leaves.get(index) };
            (0..LEAD.min(reached)).for_each(|index| prefetch(leaf(index).0));
            for index in 0..reached {
                prefetch(leaf((index + LEAD).min(reached - 1)).0);
                let (leaf, point) = leaf(index);
                visit(point as usize, leaf);
            }
        }
    }
}
