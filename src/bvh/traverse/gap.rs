//! The traversal for the nearest pairs of leaves of two BVHs.
//!
//! It works in doubles, so that it can tell boxes apart however far off the second BVH is.

use std::mem::MaybeUninit;

use super::pair::{BoxMap, swapped_if};
use super::stack::Stack;
use crate::Each;
use crate::bvh::node::{Child, Node, WIDTH};
use crate::bvh::topology::MAX_DEPTH;
use crate::bvh::tree::{LeafRef, Tree};
use crate::real::Float;
use crate::simd::{BoxOps, Isa, Lanes, LanesOf, dot, read_alone, splat};
use crate::vector::{self, Vector};

/// A box in its own BVH's coordinates, or one in each lane.
#[derive(Clone, Copy)]
struct Centred<F> {
    centre: [F; 3],
    half: [F; 3],
}

/// A node or a leaf.
#[derive(Clone, Copy)]
struct CentredSubtree {
    bounds: Centred<f64>,
    child: Child,
}

impl CentredSubtree {
    #[inline(always)]
    fn new(ends: [[f32; 2]; 3], child: Child) -> Self {
        let bounds = Centred {
            centre: ends.each(|[low, high]| 0.5 * (f64::from(high) + f64::from(low))),
            half: ends.each(|[low, high]| 0.5 * (f64::from(high) - f64::from(low))),
        };
        Self { bounds, child }
    }

    #[inline(always)]
    fn in_slot(node: &Node, slot: usize) -> Self {
        // The compiler would otherwise gather them, which is slower.
        let plane = |row: usize| read_alone(&node.planes[row][slot % WIDTH]);
        let ends = [0, 2, 4].each(|row| [plane(row), plane(row + 1)]);
        Self::new(ends, node.child(slot))
    }
}

/// Two BVHs in one space.
pub(crate) struct GapQuery {
    /// What the first's coordinates are multiplied by.
    unit: f64,
    /// From the second's coordinates.
    map: BoxMap,
    /// The lengths that the map gives the second's axes.
    stretch: Vector,
    roots: [CentredSubtree; 2],
}

impl GapQuery {
    /// `radii` bound the coordinates of each BVH.
    pub(crate) fn new(unit: f64, map: BoxMap, radii: [f32; 2]) -> Self {
        let column = |axis: usize| map.rows.map(|row| row[axis]);
        Self {
            unit,
            stretch: [0, 1, 2].map(|axis| vector::dot(column(axis), column(axis)).sqrt()),
            map,
            roots: radii.map(|radius| CentredSubtree::new([[-radius, radius]; 3], Child::ROOT)),
        }
    }

    /// From the first's centre to the second's.
    #[inline(always)]
    fn offset<const N: usize, F: LanesOf<f64, N>>(&self, first: [F; 3], second: [F; 3]) -> [F; 3] {
        each!(|axis| {
            let shift =
                first[axis].neg_mul_add(F::splat(self.unit), F::splat(self.map.shift[axis]));
            dot(splat(self.map.rows[axis]), second) + shift
        })
    }

    /// At most the squared distance between two boxes. It takes the direction from the upright box
    /// round the second, and measures the true gap along that. Where there is no such direction the
    /// key is negative, and least for the deepest overlap.
    #[inline(always)]
    fn keys<F: LanesOf<f64, 8>>(&self, first: Centred<F>, second: Centred<F>) -> F {
        let (offset, zero) = (self.offset(first.centre, second.centre), F::splat(0.0));
        let (mut direction, mut along, mut widest) = (offset, zero, F::splat(f64::NEG_INFINITY));
        for axis in 0..3 {
            let to_centre = first.half[axis].neg_mul_add(F::splat(self.unit), offset[axis].abs());
            let gap = to_centre - dot(splat(vector::abs(self.map.rows[axis])), second.half);
            widest = widest.max(gap);
            along = gap.max(zero).mul_add(to_centre, along);
            direction[axis] = gap.max(zero) | (offset[axis] & F::splat(-0.0));
        }
        for axis in 0..3 {
            let column = splat(self.map.rows.each(|row| row[axis]));
            along = second.half[axis].neg_mul_add(dot(column, direction).abs(), along);
        }
        let share = along / (dot(direction, direction) + F::splat(f64::UNDERFLOW));
        zero.lt(widest).select(along * share, widest)
    }

    /// The keys of a node's children, each with a subtree of the other BVH.
    #[inline(always)]
    fn open<F: LanesOf<f64, 8>>(&self, node: &Node, is_second: bool, to: &Centred<f64>) -> [F; 2] {
        let (centre, half) = (splat(to.centre), splat(to.half));
        let partner = Centred { centre, half };
        let keys_of = inlined!(|eight: usize| {
            let plane = inlined!(|row: usize| {
                F::load(&node.planes[row].as_chunks::<8>().0[eight].each(f64::from)) * F::splat(0.5)
            });
            let children = Centred {
                centre: [0, 2, 4].each(inlined!(|row| plane(row + 1) + plane(row))),
                half: [0, 2, 4].each(inlined!(|row| plane(row + 1) - plane(row))),
            };
            let keys = match is_second {
                true => self.keys(partner, children),
                false => self.keys(children, partner),
            };
            let is_empty = children.half[0].lt(F::splat(0.0));
            is_empty.select(F::splat(f64::INFINITY), keys)
        });
        [keys_of(0), keys_of(1)]
    }
}

/// A node of one BVH, whose children are being paired with a subtree of the other in order of their keys.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct NodeByGap<'a> {
    keys: [[f64; 8]; 2],
    /// The children's keys again, as floats that sort like integers.
    order: [f32; WIDTH],
    node: &'a Node,
    /// The subtree's parts lie apart, so that the whole fits four cache lines.
    partner_bounds: Centred<f64>,
    partner: Child,
    /// Those that haven't been taken.
    slots: u16,
    /// Whether the node is in the second BVH.
    is_second: bool,
}

impl NodeByGap<'_> {
    /// Takes the slot of the least key, if that is below the limit.
    #[inline(always)]
    fn next<I: Isa>(&mut self, limit: f64) -> Option<usize> {
        let below = inlined!(|keys| I::F64x8::load(keys).lt(Lanes::splat(limit)).bits());
        let slots = u32::from(self.slots) & (below(&self.keys[0]) | below(&self.keys[1]) << 8);
        if slots == 0 {
            return None;
        }
        let slot = I::F32x16::load(&self.order).least(slots);
        self.slots = (slots & !(1 << slot)) as u16;
        Some(slot)
    }
}

impl<'a, L> Tree<'a, L> {
    /// Visits each pair of a leaf of this BVH and a leaf of another whose boxes' squared distance is
    /// below a limit, nearer children first. `visit` also gets the offset between the boxes' centres,
    /// and returns the limit to go on with.
    #[inline(always)]
    pub(crate) fn near_leaf_pairs<I: Isa>(
        self,
        other: Self,
        query: &GapQuery,
        mut limit: f64,
        mut visit: impl FnMut([LeafRef<'a, L>; 2], Vector) -> f64,
    ) {
        let mut room = [MaybeUninit::uninit(); 2 * MAX_DEPTH];
        let mut path = Stack::new(&mut room);
        let [mut first, mut second] = query.roots;
        (first.child, second.child) = (self.root, other.root);
        loop {
            let leaves = [first.child.is_leaf(), second.child.is_leaf()];
            if leaves == [true; 2] {
                let centres = [splat(first.bounds.centre), splat(second.bounds.centre)];
                let offset = query.offset::<1, I::F64x1>(centres[0], centres[1]);
                // SAFETY: each comes from a node of its own tree, and is a leaf.
                let leaves = unsafe { [self.leaf(first.child), other.leaf(second.child)] };
                limit = visit(leaves, each!(offset, |x| x.to_array()[0]));
            } else {
                let is_larger = vector::dot(second.bounds.half, query.stretch)
                    > vector::dot(first.bounds.half, [query.unit; 3]);
                let is_second = leaves[0] | (!leaves[1] & is_larger);
                let [opened, partner] = swapped_if(is_second, [first, second]);
                let tree = if is_second { other } else { self };
                // SAFETY: it is that tree's root or comes from one of its nodes, and is no leaf.
                let node = unsafe { tree.node(opened.child) };
                let [low, high] = query.open::<I::F64x8>(node, is_second, &partner.bounds);
                let open = NodeByGap {
                    keys: [low.to_array(), high.to_array()],
                    order: order([low, high]),
                    node,
                    partner_bounds: partner.bounds,
                    partner: partner.child,
                    slots: u16::MAX,
                    is_second,
                };
                path.checked_push_if(true, open);
            }
            [first, second] = loop {
                let Some(open) = path.last_mut() else { return };
                if let Some(slot) = open.next::<I>(limit) {
                    let next = CentredSubtree::in_slot(open.node, slot);
                    let (bounds, child) = (open.partner_bounds, open.partner);
                    let partner = CentredSubtree { bounds, child };
                    break swapped_if(open.is_second, [next, partner]);
                }
                path.pop();
            };
        }
    }
}

/// The upper half of a double keeps its order at any scale.
#[inline(always)]
fn order<F: LanesOf<f64, 8>>([low, high]: [F; 2]) -> [f32; WIDTH] {
    let keys: [i64; WIDTH] = wide::bytemuck::cast([low.to_array(), high.to_array()]);
    keys.each(|key| f32::from_bits(((key ^ (key >> 63 & i64::MAX)) >> 32) as u32))
}
