//! Rays that are alike, walking the tree together.
//!
//! One probe that bounds them all picks and orders a node's children. Each child's box then meets
//! the rays themselves, in lanes, so a ray tests no leaf that it would miss alone. Where few rays
//! are left, each goes on by itself.

use std::array::from_fn;

use super::LEAF;
use super::slabs::{Probe, Slab, invert, is_forward, is_moderate};
use super::stack::{Room, Stack};
use super::traverse::walk;
use crate::bvh::{Bvh, Child, Node, WIDE};
use crate::packet::Beam;
use crate::query::{Nearest, Query};
use crate::real::{least, most};
use crate::simd::{BoxOps, Isa, Lanes, set_lanes};
use crate::work::{self, Step};
use crate::{Hit, Ray};

const LANES: usize = 8;
const GROUPS: usize = 2;
/// Rays in a bundle.
pub(super) const BUNDLE: usize = GROUPS * LANES;
/// How far apart the first and last directions may be, as a part of their length.
const SPREAD: f32 = 0.125;
/// With no more rays than this in a node, each goes on by itself.
const FEW: u32 = 3;
/// A bundle pays while the boxes that it tests meet this many rays on average, give or take a total.
const BREAK_EVEN: i64 = 3;
const SLACK: i64 = 32;

pub(super) enum Outcome {
    /// The rays are not alike, and nothing was done.
    Refused,
    Paid,
    /// They looked alike, but single rays would have been faster.
    Scattered,
}

/// Reports each ray's nearest hit in turn.
#[inline(always)]
pub(super) fn trace<I: Isa>(
    isa: I,
    tree: &Bvh,
    rays: &[Ray; BUNDLE],
    report: &mut impl FnMut(Option<Hit>),
) -> Outcome {
    let Some(mut bundle) = Bundle::<I::F32x8>::new::<I>(rays) else {
        return Outcome::Refused;
    };
    let mut queries = rays.each_ref().map(Nearest::new);
    let mut gain = SLACK;
    let mut room = Room::<(f32, u32, &Node)>::new();
    let mut stack = Stack::new(&mut room);
    let (mut current, mut end) = (Child::ROOT, bundle.end());
    loop {
        work::count(Step::Node);
        // SAFETY: `current` is the root, or was read from a node of this tree and is no leaf.
        let node = unsafe { tree.node(current) };
        let (met, entries) = bundle.probe.test(node, end);
        for (pushed, slot) in set_lanes(met).enumerate() {
            let entry = entries.to_array()[slot % WIDE];
            tree.prefetch(node.children[slot % WIDE]);
            // SAFETY: the stack holds children of the nodes above, and `pushed` of this one.
            unsafe { stack.insert((entry, slot as u32, node), pushed, |other| other.0 < entry) };
        }
        current = loop {
            let Some((entry, slot, parent)) = stack.pop() else {
                queries.iter().for_each(|query| report(query.finish()));
                return if gain < 0 {
                    Outcome::Scattered
                } else {
                    Outcome::Paid
                };
            };
            let slot = slot as usize % WIDE;
            if entry > end {
                continue;
            }
            let (active, child) = (bundle.meeting(parent, slot), parent.children[slot]);
            gain += i64::from(active.count_ones()) - BREAK_EVEN;
            if active == 0 {
                continue;
            }
            if !child.is_leaf() && active.count_ones() > FEW {
                break child;
            }
            for index in set_lanes(active) {
                let (ray, query) = (&rays[index % BUNDLE], &mut queries[index % BUNDLE]);
                if child.is_leaf() {
                    // SAFETY: the child was read from a node of this tree.
                    let leaf = unsafe { tree.leaf(child) };
                    let _ = Beam::<I, f32, LEAF>::new(isa, ray).test(leaf, query);
                } else if let Some(probe) = Probe::plain::<I>(ray) {
                    // SAFETY: as above.
                    let _ = unsafe { walk(isa, tree, child, ray, &probe, query) };
                }
                bundle.ends.as_flattened_mut()[index % BUNDLE] = query.horizon(ray).abs();
            }
            end = bundle.end();
        };
    }
}

/// Plain rays whose directions have the same signs.
struct Bundle<V> {
    probe: Probe<V, true>,
    slabs: [[Slab<V>; 3]; GROUPS],
    starts: [[f32; LANES]; GROUPS],
    ends: [[f32; LANES]; GROUPS],
}

impl<V: BoxOps> Bundle<V> {
    #[inline(always)]
    fn new<I: Isa>(rays: &[Ray; BUNDLE]) -> Option<Self> {
        let (first, last) = (rays[0].direction, rays[BUNDLE - 1].direction);
        let apart: f32 = (0..3).map(|axis| (first[axis] - last[axis]).abs()).sum();
        if apart > SPREAD * first.iter().map(|x| x.abs()).sum::<f32>() {
            return None;
        }
        let zero = V::splat(0.0);
        let mut slabs = [[Slab::new(zero, zero, zero); 3]; GROUPS];
        let mut origins = [[zero; 3]; GROUPS];
        let mut fit = rays.iter().fold(true, |all, ray| all & is_forward(ray));
        for (group, rays) in rays.as_chunks::<LANES>().0.iter().enumerate() {
            let (origin, mut direction) = (&mut origins[group], [zero; 3]);
            for axis in 0..3 {
                origin[axis] = V::load(&from_fn(|lane| rays[lane].origin[axis]));
                direction[axis] = V::load(&from_fn(|lane| rays[lane].direction[axis]));
            }
            let (farthest, longest) = (largest(*origin), largest(direction));
            for axis in 0..3 {
                let (origin, direction) = (origin[axis], direction[axis]);
                fit &= is_moderate(origin, direction, longest).bits() == (1 << LANES) - 1;
                fit &= (direction ^ V::splat(first[axis])).bits() == 0;
                slabs[group][axis] = Slab::new(origin, farthest, invert(direction, longest));
            }
        }
        if !fit {
            return None;
        }
        Some(Self {
            probe: enclose::<I, V>(&origins, &slabs, first),
            slabs,
            starts: from_fn(|group| from_fn(|lane| rays[group * LANES + lane].t_min.abs())),
            ends: from_fn(|group| from_fn(|lane| rays[group * LANES + lane].t_max.abs())),
        })
    }

    /// No ray goes farther than this.
    #[inline(always)]
    fn end(&self) -> f32 {
        let [first, second] = &self.ends;
        fold(V::load(first).later(V::load(second)), most)
    }

    /// A bit for each ray that meets a child's box.
    #[inline(always)]
    fn meeting(&self, node: &Node, slot: usize) -> u32 {
        let mut active = 0;
        for (group, slabs) in self.slabs.iter().enumerate() {
            let (mut entry, mut exit) = (V::load(&self.starts[group]), V::load(&self.ends[group]));
            for (axis, slab) in slabs.iter().enumerate() {
                let [near, far] = self.probe.rows(axis).map(|row| node.row(row)[slot]);
                entry = entry.later(V::splat(near).mul_add(slab.inverse, slab.near_offset));
                exit = exit.sooner(V::splat(far).mul_add(slab.inverse, slab.far_offset));
            }
            active |= entry.not_after(exit) << (LANES * group);
        }
        active
    }
}

/// A probe that enters a box no later than any of the rays, and leaves it no sooner.
///
/// On each axis it enters as a ray would from the frontmost origin at the highest speed, and leaves
/// as one would from the rearmost at the lowest.
#[inline(always)]
fn enclose<I: Isa, V: BoxOps>(
    origins: &[[V; 3]; GROUPS],
    slabs: &[[Slab<V>; 3]; GROUPS],
    direction: [f32; 3],
) -> Probe<V, true> {
    let [mut front, mut rear, mut fast, mut slow] = [[0.0; 4]; 4];
    let (mut farthest, mut signs) = (0.0, 0);
    for axis in 0..3 {
        let mut places = range(origins[0][axis], origins[1][axis]);
        let mut inverses = range(slabs[0][axis].inverse, slabs[1][axis].inverse);
        farthest = most(farthest, most(places[0].abs(), places[1].abs()));
        if direction[axis].is_sign_negative() {
            places.reverse();
            inverses.reverse();
            signs |= 1 << axis;
        }
        [rear[axis], front[axis]] = places;
        [fast[axis], slow[axis]] = inverses;
    }
    let farthest = I::F32x4::splat(farthest);
    let soonest = Slab::new(Lanes::load(&front), farthest, Lanes::load(&fast));
    let latest = Slab::new(Lanes::load(&rear), farthest, Lanes::load(&slow));
    Probe::new(soonest, latest, signs, 0.0, 1.0)
}

#[inline(always)]
fn largest<V: BoxOps>([x, y, z]: [V; 3]) -> V {
    x.abs().max(y.abs()).max(z.abs())
}

/// The least and the greatest of all lanes.
#[inline(always)]
fn range<V: BoxOps>(first: V, second: V) -> [f32; 2] {
    [
        fold(first.min(second), least),
        fold(first.max(second), most),
    ]
}

#[inline(always)]
fn fold<V: BoxOps>(lanes: V, pick: impl Fn(f32, f32) -> f32) -> f32 {
    let [a, b, c, d, e, f, g, h] = lanes.to_array();
    pick(pick(pick(a, e), pick(c, g)), pick(pick(b, f), pick(d, h)))
}
