//! The traversal for the leaves above points.
//!
//! Their order doesn't matter, so it takes many nodes of many points in a round. Those steps don't
//! wait for each other, and none has a branch.

use std::mem::MaybeUninit;

use crate::bvh::node::{Child, Node, WIDTH};
use crate::bvh::topology::MAX_PUT_OFF;
use crate::bvh::tree::{LeafRef, Tree};
use crate::simd::{BoxOps, Isa, Lanes, prefetch_all};

/// The most points in a traversal, and the most nodes in a round.
pub(crate) const MAX_POINTS: usize = 64;
/// One node at a time never needs more room than this beyond what is in use.
const RESERVE: usize = MAX_PUT_OFF + 2 * WIDTH;
const NODES: usize = RESERVE + WIDTH * MAX_POINTS;
/// How many leaves are on their way from memory while one is visited.
const LEAD: usize = 6;

/// A stack of children, each with the number of the point that has reached it.
struct Tasks<const N: usize> {
    children: [MaybeUninit<u32>; N],
    points: [MaybeUninit<u8>; N],
}

impl<const N: usize> Tasks<N> {
    fn new() -> Self {
        let (children, points) = ([MaybeUninit::uninit(); N], [MaybeUninit::uninit(); N]);
        Self { children, points }
    }

    /// Writes the `chosen` children from `end` on, and returns the new end.
    #[inline(always)]
    fn push<I: Isa>(&mut self, end: usize, chosen: u32, node: &Node, point: u8) -> usize {
        let room = &mut self.children[end..end + WIDTH].as_chunks_mut().0[0];
        I::F32x16::compress(chosen, &node.children, room);
        self.points[end..end + WIDTH].fill(MaybeUninit::new(point));
        end + chosen.count_ones() as usize
    }

    /// # Safety
    /// `index` is below the end.
    #[inline(always)]
    unsafe fn get(&self, index: usize) -> (Child, u8) {
        // SAFETY: all below the end have been written.
        unsafe {
            let child = Child(self.children.get_unchecked(index).assume_init());
            (child, self.points.get_unchecked(index).assume_init())
        }
    }
}

impl<'a, L> Tree<'a, L> {
    /// Visits each leaf whose box meets the ray that rises along +z from one of up to [`MAX_POINTS`]
    /// points, with that point's number.
    #[inline(always)]
    pub(crate) fn leaves_above<I: Isa>(
        self,
        _: I,
        points: &[[f32; 3]],
        mut visit: impl FnMut(usize, LeafRef<'a, L>),
    ) {
        let root = self.root_node();
        let mut nodes = Tasks::<NODES>::new();
        let mut leaves = Tasks::<{ WIDTH * MAX_POINTS }>::new();
        let mut round = [MaybeUninit::uninit(); MAX_POINTS];
        for (point, task) in round[..points.len()].iter_mut().enumerate() {
            task.write((root, point as u8));
        }
        let (mut size, mut waiting) = (points.len(), 0);
        while size != 0 {
            let mut reached = 0;
            for task in &round[..size] {
                // SAFETY: the round has this size.
                let (node, point) = unsafe { task.assume_init() };
                let [x, y, z] = points[usize::from(point)];
                let (x, y, planes) = (I::F32x16::splat(x), I::F32x16::splat(y), &node.planes);
                let over = I::F32x16::load(&planes[0]).le(x)
                    & x.le(Lanes::load(&planes[1]))
                    & I::F32x16::load(&planes[2]).le(y)
                    & y.le(Lanes::load(&planes[3]))
                    & I::F32x16::splat(z).le(Lanes::load(&planes[5]));
                let is_node = I::F32x16::load(wide::bytemuck::cast_ref(&node.children)).signs();
                waiting = nodes.push::<I>(waiting, over.bits() & is_node, node, point);
                reached = leaves.push::<I>(reached, over.bits() & !is_node, node, point);
            }

            let room = (NODES - RESERVE).saturating_sub(waiting) / (WIDTH - 1);
            size = room.clamp(1, MAX_POINTS).min(waiting);
            waiting -= size;
            for (index, task) in round[..size].iter_mut().enumerate() {
                // SAFETY: it was below the end a moment ago, and only nodes are pushed there.
                unsafe {
                    let (child, point) = nodes.get(waiting + index);
                    self.prefetch(child, 7);
                    task.write((self.node(child), point));
                }
            }
            // SAFETY: each index is below the end, and only leaves are pushed there.
            let leaf = inlined!(|index: usize| unsafe {
                let (child, point) = leaves.get(index);
                (self.leaf(child), point)
            });
            (0..LEAD.min(reached)).for_each(|index| prefetch_all(leaf(index).0.get()));
            for index in 0..reached {
                prefetch_all(leaf((index + LEAD).min(reached - 1)).0.get());
                let (leaf, point) = leaf(index);
                visit(point.into(), leaf);
            }
        }
    }
}
