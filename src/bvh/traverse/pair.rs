//! Traversals for the pairs of leaves whose boxes overlap: of two BVHs, or within one.

use std::mem::MaybeUninit;
use std::ops::ControlFlow;
use std::ptr;

use super::stack::Stack;
use crate::Each;
use crate::bvh::node::{Child, Node, Planes, WIDTH};
use crate::bvh::topology::{MAX_DEPTH, MAX_PUT_OFF};
use crate::bvh::tree::{LeafRef, Member, Tree};
use crate::error_bounds::BOX_MAP_BOUND;
use crate::real::{Float, max, min};
use crate::simd::{Isa, LanesOf, Mask, set_lanes};
use crate::vector::{Vector, abs, dot};

/// Beyond every stored box, but short of the infinities that mark an empty slot.
const FAR: f32 = 1e30;

/// An affine map from the coordinates of one BVH to those of another.
pub(crate) struct BoxMap {
    pub(super) rows: [Vector; 3],
    pub(super) shift: Vector,
    /// What a mapped box grows by, for all roundings.
    pad: Vector,
}

impl BoxMap {
    /// `shift` may be off by `shift_error`. `radius` bounds the coordinates that will be mapped.
    pub(crate) fn new(rows: [Vector; 3], shift: Vector, shift_error: Vector, radius: f32) -> Self {
        // No term takes more than eight roundings, and a padded box is well within twice the radius.
        let stray = 2.0 * BOX_MAP_BOUND * f64::from(radius) + f32::UNDERFLOW;
        let pad = [0, 1, 2].map(|axis| {
            let rounding = BOX_MAP_BOUND * shift[axis].abs();
            dot(abs(rows[axis]), [stray; 3]) + rounding + shift_error[axis]
        });
        Self { rows, shift, pad }
    }

    /// Boxes round the images of a node's boxes. An empty slot's is NaN, which overlaps nothing.
    /// Rounding to floats needs no pad, as it keeps the order with any float.
    #[inline(always)]
    fn apply<F: LanesOf<f64, 8>>(&self, planes: &Planes) -> Planes {
        let mut mapped = [[0.0; WIDTH]; 6];
        for first in (0..WIDTH).step_by(8) {
            let half_row = |row: usize| planes[row].as_chunks().0[first / 8].each(f64::from);
            let wide = [0, 1, 2, 3, 4, 5].each(inlined!(|row| F::load(&half_row(row))));
            for axis in 0..3 {
                let (mut centre, mut half) = (F::splat(self.shift[axis]), F::splat(self.pad[axis]));
                for from in 0..3 {
                    let (low, high) = (wide[2 * from], wide[2 * from + 1]);
                    let factor = F::splat(0.5 * self.rows[axis][from]);
                    centre = factor.mul_add(high + low, centre);
                    half = factor.abs().mul_add(high - low, half);
                }
                for (row, plane) in [(2 * axis, centre - half), (2 * axis + 1, centre + half)] {
                    mapped[row].as_chunks_mut().0[first / 8] = plane.to_array().each(f32::of);
                }
            }
        }
        mapped
    }
}

/// The mapped boxes of the second BVH's latest node at each depth, which is often opened again.
/// Depths that are [`Self::DEPTHS`] apart share a place, to spare the stack.
struct MappedNodes {
    nodes: [*const Node; Self::DEPTHS],
    /// Written wherever the node isn't null.
    planes: [MaybeUninit<Planes>; Self::DEPTHS],
}

impl MappedNodes {
    const DEPTHS: usize = 8;

    #[inline(always)]
    fn planes<I: Isa>(&mut self, map: &BoxMap, node: &Node, depth: usize) -> &Planes {
        let place = depth % Self::DEPTHS;
        if !ptr::eq(self.nodes[place], node) {
            self.planes[place].write(map.apply::<I::F64x8>(&node.planes));
            self.nodes[place] = node;
        }
        // SAFETY: the node there isn't null.
        unsafe { self.planes[place].assume_init_ref() }
    }
}

/// A node or a leaf, with its box in the first BVH's coordinates.
#[derive(Clone, Copy)]
struct Subtree {
    planes: [f32; 6],
    child: Child,
}

impl Subtree {
    /// Its box overlaps all others.
    const ROOT: Self = Self {
        planes: [-FAR, FAR, -FAR, FAR, -FAR, FAR],
        child: Child::ROOT,
    };

    #[inline(always)]
    fn in_slot(node: &Node, planes: &Planes, slot: usize) -> Self {
        let planes = planes.each_ref().each(|row| row[slot % WIDTH]);
        let child = node.child(slot);
        Self { planes, child }
    }

    fn girth(&self) -> f32 {
        let [x0, x1, y0, y1, z0, z1] = self.planes;
        (x1 - x0) + (y1 - y0) + (z1 - z0)
    }

    /// The slots whose boxes overlap this one.
    #[inline(always)]
    fn overlaps<F: LanesOf<f32, WIDTH>>(&self, planes: &Planes) -> u32 {
        let mut all = Mask::splat(true);
        for axis in 0..3 {
            let low = F::splat(max(self.planes[2 * axis], -FAR));
            let high = F::splat(min(self.planes[2 * axis + 1], FAR));
            let [starts, ends] = each!([0, 1], |side| F::load(&planes[2 * axis + side]));
            all = all & starts.le(high) & low.le(ends);
        }
        all.bits()
    }
}

/// A node of one BVH, some of whose children have yet to be paired with a subtree of the other.
#[derive(Clone, Copy)]
struct OpenNode<'a> {
    node: &'a Node,
    slots: u16,
    /// Whether the node is in the second BVH.
    is_second: bool,
    /// How many of the second BVH's nodes were open before this one.
    depth: u8,
    partner: Subtree,
}

/// Turns a pair in the order of the BVHs into one with the opened subtree first, and back.
pub(super) fn swapped_if<T>(is_second: bool, [a, b]: [T; 2]) -> [T; 2] {
    if is_second { [b, a] } else { [a, b] }
}

/// Visits the pairs of leaves, one under each of two subtrees, whose boxes overlap. It opens the
/// larger of the two each time.
#[inline(always)]
fn descend<'a, I: Isa, L>(
    trees: [Tree<'a, L>; 2],
    map: Option<&BoxMap>,
    [mut first, mut second]: [Subtree; 2],
    is_wanted: &impl Fn(Member, Member) -> bool,
    visit: &mut impl FnMut(LeafRef<'a, L>, LeafRef<'a, L>) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let mut room = [MaybeUninit::uninit(); 2 * MAX_DEPTH];
    let mut path = Stack::new(&mut room);
    let mut mapped = MappedNodes {
        nodes: [ptr::null(); _],
        planes: [const { MaybeUninit::uninit() }; _],
    };
    let mut depth = 0;
    loop {
        let leaves = [first.child.is_leaf(), second.child.is_leaf()];
        let is_wanted = is_wanted(Member::of::<L>(first.child), Member::of::<L>(second.child));
        if is_wanted && leaves == [true; 2] {
            // SAFETY: each comes from a node of its own tree, and is a leaf.
            unsafe { visit(trees[0].leaf(first.child), trees[1].leaf(second.child)) }?;
        } else if is_wanted {
            let opens_second = leaves[0] | (!leaves[1] & (second.girth() > first.girth()));
            let [opened, partner] = swapped_if(opens_second, [first, second]);
            // SAFETY: it is that tree's root or comes from one of its nodes, and is no leaf.
            let node = unsafe { trees[usize::from(opens_second)].node(opened.child) };
            let planes = match map {
                Some(map) if opens_second => mapped.planes::<I>(map, node, depth),
                _ => &node.planes,
            };
            let slots = partner.overlaps::<I::F32x16>(planes) as u16;
            let open = OpenNode {
                node,
                slots,
                is_second: opens_second,
                depth: depth as u8,
                partner,
            };
            path.checked_push_if(slots != 0, open);
        }
        let Some(mut open) = path.pop() else {
            return ControlFlow::Continue(());
        };
        let slot = open.slots.trailing_zeros() as usize;
        open.slots &= open.slots - 1;
        path.checked_push_if(open.slots != 0, open);
        depth = usize::from(open.depth);
        let planes = match map {
            Some(map) if open.is_second => mapped.planes::<I>(map, open.node, depth),
            _ => &open.node.planes,
        };
        let next = Subtree::in_slot(open.node, planes, slot);
        depth += usize::from(open.is_second);
        [first, second] = swapped_if(open.is_second, [next, open.partner]);
    }
}

impl<'a, L> Tree<'a, L> {
    /// Visits each pair of a leaf of this BVH and a leaf of another whose boxes overlap. `map`
    /// takes the other's coordinates to this one's, if they differ.
    #[inline(always)]
    pub(crate) fn leaf_pairs<I: Isa>(
        self,
        _: I,
        other: Self,
        map: Option<&BoxMap>,
        mut visit: impl FnMut(LeafRef<'a, L>, LeafRef<'a, L>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut roots = [Subtree::ROOT; 2];
        (roots[0].child, roots[1].child) = (self.root, other.root);
        descend::<I, L>([self, other], map, roots, &|_, _| true, &mut visit)
    }

    /// Visits each leaf with itself, and once each pair of leaves whose boxes overlap. It passes over
    /// all that lie under a pair of subtrees which isn't wanted.
    #[inline(always)]
    pub(crate) fn own_leaf_pairs<I: Isa>(
        self,
        is_wanted: impl Fn(Member, Member) -> bool,
        mut visit: impl FnMut(LeafRef<'a, L>, LeafRef<'a, L>) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut room = [MaybeUninit::uninit(); MAX_PUT_OFF + 2];
        let mut waiting = Stack::new(&mut room);
        waiting.checked_push_if(!self.root.is_leaf(), self.root);
        while let Some(parent) = waiting.pop() {
            // SAFETY: it is the root or comes from a node, and is no leaf.
            let node = unsafe { self.node(parent) };
            for slot in set_lanes(Subtree::ROOT.overlaps::<I::F32x16>(&node.planes)) {
                let first = Subtree::in_slot(node, &node.planes, slot);
                let (is_leaf, member) = (first.child.is_leaf(), Member::of::<L>(first.child));
                waiting.checked_push_if(!is_leaf && is_wanted(member, member), first.child);
                let partners = u32::MAX << (slot + usize::from(!is_leaf));
                for other in set_lanes(first.overlaps::<I::F32x16>(&node.planes) & partners) {
                    let second = Subtree::in_slot(node, &node.planes, other);
                    descend::<I, L>([self; 2], None, [first, second], &is_wanted, &mut visit)?;
                }
            }
        }
        ControlFlow::Continue(())
    }
}
