//! The traversal of a *tile*: up to 64 rays that are alike. A *group* is the rays that share a vector.
//!
//! ```text
//! at a node   one test in interval arithmetic picks the children that any ray may meet;
//!             if there are several, each ray tests their boxes, and they are pushed with masks of rays
//! at a leaf   let the caller test it against the rays of its mask
//! then        pop a child, and drop from its mask the rays that have since found a nearer hit
//! ```
//!
//! It follows Wald, Boulos and Shirley, "Ray tracing deformable scenes using dynamic bounding volume
//! hierarchies" (2007). docs/exactness.md derives the interval test.

use std::mem::MaybeUninit;

use super::slab::Slabs;
use super::stack::Stack;
use crate::Each;
use crate::bvh::node::{Child, Node, Row, WIDTH};
use crate::bvh::topology::MAX_PUT_OFF;
use crate::bvh::tree::{LeafRef, Tree};
use crate::error_bounds::SHIFT_PAD;
use crate::ray::inverse_direction;
use crate::simd::{
    BoxOps, Lanes, LanesOf, QuadOps, Ranges, Wide, align_frame, largest, set_bits, set_lanes,
};

pub(crate) const TILE: usize = u64::BITS as usize;

/// What one ray's visit to a node or a leaf costs in a stream, in lanes of box tests.
const STEP_COST: i64 = 16;

/// What testing a group against a box costs, likewise.
pub(crate) const fn box_cost<const N: usize>() -> i64 {
    if N > 8 { N as i64 } else { 8 }
}

/// The numbers of the groups that hold any of these rays.
#[inline(always)]
pub(crate) fn groups<const N: usize>(rays: u64) -> impl Iterator<Item = usize> {
    // The sum carries any bit of a group into its last.
    let last = (u64::MAX / ((1 << N) - 1)) << (N - 1);
    set_bits((((rays & !last) + !last) | rays) & last).map(|ray| ray / N)
}

/// A group's share of a tile's mask.
pub(crate) fn lanes_of<const N: usize>(rays: u64, group: usize) -> u32 {
    (rays >> (group * N % TILE)) as u32 & ((1 << N) - 1)
}

/// Rays of a tile. To go through a tree together, they must all run into one *octant*, which has bit `a`
/// set if they run from high to low on axis `a`.
#[derive(Clone, Copy)]
pub(crate) struct Bundle {
    pub(crate) rays: u64,
    /// A bit for each axis on which all their true directions are zero.
    pub(crate) zero_axes: u32,
}

/// A tile's rays, and the work at their leaves.
pub(crate) trait TileVisitor<'a, L, V> {
    /// A group's rays, and their current `t_max`.
    fn group(&self, group: usize) -> (&SlabLanes<V>, V);
    /// Returns all the rays that have found a hit so far.
    fn visit(&mut self, leaf: LeafRef<'a, L>, rays: u64) -> u64;
}

/// A group's rays, precomputed for the slab test.
#[derive(Clone, Copy)]
pub(crate) struct SlabLanes<V> {
    /// By axis, the inverse and the near and far offsets of [`Slabs`].
    axes: [[V; 3]; 3],
    /// The largest of their pads.
    pad: V,
    start: V,
    pub(crate) origin: [V; 3],
    pub(crate) shift: V,
}

impl<V: Lanes<Real = f32>> SlabLanes<V> {
    /// The arguments are those of a [`RoundedRay`](crate::ray::RoundedRay), with a ray in each lane.
    #[inline(always)]
    pub(crate) fn new([origin, direction]: [[V; 3]; 2], [t_min, slack, shift]: [V; 3]) -> Self {
        let (farthest, longest) = (largest(origin), largest(direction));
        let axes = each!(|axis| {
            let inverse = inverse_direction(direction[axis], longest);
            Slabs::new([origin[axis], farthest], inverse, [slack, shift])
        });
        Self {
            axes: axes.each(|slabs| [slabs.inverse, slabs.near_offset, slabs.far_offset]),
            pad: axes[0].pad.max(axes[1].pad).max(axes[2].pad),
            start: t_min.max(V::splat(0.0)),
            origin,
            shift,
        }
    }

    /// The inverse of the direction on an axis where that is not far below its largest component.
    #[inline(always)]
    pub(crate) fn inverse(&self, axis: usize) -> V {
        self.axes[axis][0]
    }
}

/// A child that has been put off, and the rays that met its box. A scene has two long stacks of them.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct WaitingRays {
    rays: u64,
    /// Its parent's bits, plus its slot there.
    place: u32,
}

impl<'a, L> Tree<'a, L> {
    /// Visits each leaf with all rays of the bundle that meet its box, and perhaps others; with `ANY`,
    /// only until they have a hit. Returns how much cheaper that was than a stream, in lanes of box tests.
    #[inline(always)]
    pub(crate) fn trace_tile<I: Wide<N>, const N: usize, const ANY: bool>(
        self,
        bundle: Bundle,
        octant: u32,
        visitor: &mut impl TileVisitor<'a, L, I::F32>,
    ) -> i64 {
        align_frame();
        let (rows, mut gain) = (Row::in_order(octant), 0);
        let intervals = Intervals::<I::F32x16>::of::<L, I::F32, N>(bundle.rays, octant, visitor);
        let mut room = [MaybeUninit::uninit(); MAX_PUT_OFF + 2];
        let mut stack = Stack::<WaitingRays>::new(&mut room);
        let (mut child, mut rays, mut found) = (self.root, bundle.rays, 0);
        // A node's children, farthest first: the rays that meet each, and its slot.
        let (mut sorted_rays, mut sorted_slots) = ([0; WIDTH], [0; WIDTH]);
        loop {
            gain += STEP_COST * i64::from(rays.count_ones());
            // The rays whose `t_max` may have fallen since the top of the stack was tested.
            let mut stale = found;
            if child.is_leaf() {
                // SAFETY: it is the root or comes from a node, and is a leaf.
                found = visitor.visit(unsafe { self.leaf(child) }, rays) & bundle.rays;
                if ANY && found == bundle.rays {
                    return gain;
                }
                stale = found;
            } else {
                count!(TileNode);
                // SAFETY: it is the root or comes from a node, and is no leaf.
                let parent = unsafe { self.node(child) };
                let [entry, exit] = intervals.spans(parent, rows);
                let slots = parent.crossable(entry.le(exit).bits(), bundle.zero_axes);
                // Most rays meet a lone child, so testing each would only make the next step wait.
                if slots.is_power_of_two() {
                    child = parent.child(slots.trailing_zeros() as usize);
                    continue;
                }
                // The children are tested at once, so that no test waits for another's branch.
                let keys = distinct(entry);
                let key_of = keys.to_array();
                let mut put_off = inlined!(|rays: u64, slot: usize| {
                    const { assert!((size_of::<Node>() / Child::UNIT).is_multiple_of(WIDTH)) };
                    let place = child.0 + slot as u32;
                    stack.checked_push_if(rays != 0, WaitingRays { rays, place });
                    stale = if rays != 0 { 0 } else { stale };
                });
                for slot in set_lanes(slots).map(|slot| slot % WIDTH) {
                    self.prefetch_whole(parent.child(slot));
                    let rays = meet::<L, I::F32, N>(visitor, parent, slot, rows, rays, &mut gain);
                    if ANY {
                        put_off(rays, slot);
                    } else {
                        let farther = slots & !keys.not_after(Lanes::splat(key_of[slot]));
                        let rank = farther.count_ones() as usize % WIDTH;
                        (sorted_rays[rank], sorted_slots[rank]) = (rays, slot as u8);
                    }
                }
                for rank in 0..if ANY { 0 } else { slots.count_ones() as usize } {
                    put_off(sorted_rays[rank % WIDTH], sorted_slots[rank % WIDTH].into());
                }
            }
            loop {
                let Some(waiting) = stack.pop() else {
                    return gain;
                };
                let slot = waiting.place as usize % WIDTH;
                // SAFETY: it was a node when its child was pushed, and a node's bits leave room for
                // a slot.
                let parent = unsafe { self.node(Child(waiting.place - slot as u32)) };
                child = parent.child(slot);
                rays = waiting.rays & !if ANY { found } else { 0 };
                if !ANY && rays & stale != 0 {
                    let again =
                        meet::<L, I::F32, N>(visitor, parent, slot, rows, rays & stale, &mut gain);
                    rays = rays & !stale | again;
                }
                if rays != 0 {
                    break;
                }
            }
        }
    }
}

/// The distances, changed a little so that all are positive and no two equal, even under flush-to-zero.
#[inline(always)]
fn distinct<B: BoxOps>(distances: B) -> B {
    let lanes = B::load(&std::array::from_fn(|lane| f32::from_bits(lane as u32)));
    let (least, most) = (B::splat(f32::MIN_POSITIVE), B::splat(f32::MAX));
    let normal = distances.max(least).min(most);
    normal & B::splat(f32::from_bits(!(WIDTH as u32 - 1))) | lanes
}

/// Those of the rays that meet a slot's box.
#[inline(always)]
fn meet<'a, L, V: LanesOf<f32, N>, const N: usize>(
    visitor: &impl TileVisitor<'a, L, V>,
    node: &Node,
    slot: usize,
    rows: [[Row; 2]; 3],
    rays: u64,
    gain: &mut i64,
) -> u64 {
    let plane =
        inlined!(|axis: usize, side: usize| V::splat(node.row(rows[axis][side])[slot % WIDTH]));
    let first = [plane(0, 0), plane(1, 0), plane(2, 0)];
    let last = [plane(0, 1), plane(1, 1), plane(2, 1)];
    let mut met = 0;
    for group in groups::<N>(rays) {
        *gain -= box_cost::<N>();
        let (lanes, mut exit) = visitor.group(group);
        let mut entry = lanes.start;
        for (axis, &[inverse, near_offset, far_offset]) in lanes.axes.iter().enumerate() {
            entry = entry.max(first[axis].mul_add(inverse, near_offset));
            exit = exit.min(last[axis].mul_add(inverse, far_offset));
        }
        met |= u64::from(entry.le(exit).bits()) << (group * N);
    }
    met & rays
}

/// Bounds on the rays of a bundle, in every lane. They leave out the rays' shifts.
struct Intervals<B> {
    /// For each axis, the origins that lie foremost and rearmost.
    origins: [[B; 2]; 3],
    inverses: [[B; 2]; 3],
    range: [B; 2],
}

impl<B: BoxOps> Intervals<B> {
    #[inline(always)]
    fn of<'a, L, V: QuadOps<N>, const N: usize>(
        rays: u64,
        octant: u32,
        visitor: &impl TileVisitor<'a, L, V>,
    ) -> Self {
        // Three rows for the axes, and one for the range.
        let mut bounds = [Ranges::<V, N>::new(); 4];
        for group in groups::<N>(rays) {
            let chosen = V::mask(lanes_of::<N>(rays, group));
            let (lanes, t_max) = visitor.group(group);
            for (axis, bounds) in bounds[..3].iter_mut().enumerate() {
                let (origin, inverse, pad) = (lanes.origin[axis], lanes.inverse(axis), lanes.pad);
                bounds.add(chosen, [[origin - pad, origin + pad], [inverse; 2]]);
            }
            bounds[3].add(chosen, [[lanes.shift; 2], [t_max; 2]]);
        }
        let [axes @ .., [[_, shift], [_, t_max]]] = each!(bounds, |bounds| bounds.ends());
        let origins = each!(|axis| match (octant >> axis & 1, axes[axis][0]) {
            (0, [low, high]) => [high, low],
            (_, ends) => ends,
        });
        let both = inlined!(|ends: [f32; 2]| ends.each(B::splat));
        Self {
            origins: origins.each(both),
            inverses: each!(|axis| both(axes[axis][1])),
            range: both([-shift, t_max].each(|t| t * (1.0 + SHIFT_PAD))),
        }
    }

    /// For each box, a `t` before any of the rays enters it, and one after all have left.
    #[inline(always)]
    fn spans(&self, node: &Node, rows: [[Row; 2]; 3]) -> [B; 2] {
        let [mut entry, mut exit] = self.range;
        for (axis, [first, last]) in rows.into_iter().enumerate() {
            let ([foremost, rearmost], [p, q]) = (self.origins[axis], self.inverses[axis]);
            let first = B::load(node.row(first)) - foremost;
            let last = B::load(node.row(last)) - rearmost;
            entry = entry.max((first * p).min(first * q));
            exit = exit.min((last * p).max(last * q));
        }
        [entry, exit]
    }
}
