//! One ray's walk through the tree, for every kind of query.

use std::mem::MaybeUninit;
use std::ops::ControlFlow;

use super::LEAF;
use super::slabs::Slabs;
use super::tree::{Child, MAX_DEPTH, Tree, WIDE};
use crate::Ray;
use crate::packet::Beam;
use crate::query::Query;
use crate::simd::{Isa, Lanes, prefetch};
use crate::work::{self, Step};

#[inline(always)]
pub(super) fn traverse<I: Isa>(
    isa: I,
    tree: &Tree,
    ray: &Ray,
    query: &mut impl Query<f32>,
) -> ControlFlow<()> {
    match Slabs::plain::<I>(ray) {
        Some(slabs) => walk(isa, tree, ray, &slabs, query),
        None => outlined!(
            isa,
            match Slabs::general::<I>(ray) {
                Some(slabs) => walk(isa, tree, ray, &slabs, query),
                None => ControlFlow::Continue(()),
            }
        ),
    }
}

#[inline(always)]
fn walk<I: Isa, Q: Query<f32>, const PLAIN: bool>(
    isa: I,
    tree: &Tree,
    ray: &Ray,
    slabs: &Slabs<PLAIN>,
    query: &mut Q,
) -> ControlFlow<()> {
    let probe = slabs.probe::<I::F32x8>(ray.t_min);
    let beam = Beam::<I, f32, LEAF>::new(isa, ray);
    let rows = [
        slabs.octant & 1,
        2 + (slabs.octant >> 1 & 1),
        4 + (slabs.octant >> 2 & 1),
    ];
    let mut end = slabs.distance(ray.t_max);
    let mut stack = [MaybeUninit::<u64>::uninit(); MAX_DEPTH * WIDE];
    let base = stack.as_mut_ptr().cast::<u64>();
    let mut top = base;
    let mut current = Child::ROOT;
    let fetch = |child: Child| {
        let address = if child.is_leaf() {
            tree.leaves
                .as_ptr()
                .wrapping_add(child.index())
                .cast::<u8>()
        } else {
            tree.nodes.as_ptr().wrapping_add(child.index()).cast()
        };
        prefetch(address);
        prefetch(address.wrapping_add(64));
        prefetch(address.wrapping_add(128));
        prefetch(address.wrapping_add(192));
    };
    unsafe {
        loop {
            'descent: {
                while !current.is_leaf() {
                    work::count(Step::Node);
                    let node = tree.nodes.get_unchecked(current.index());
                    let p = &node.planes;
                    let near = [
                        Lanes::load(&p[rows[0]]),
                        Lanes::load(&p[rows[1]]),
                        Lanes::load(&p[rows[2]]),
                    ];
                    let far = [
                        Lanes::load(&p[rows[0] ^ 1]),
                        Lanes::load(&p[rows[1] ^ 1]),
                        Lanes::load(&p[rows[2] ^ 1]),
                    ];
                    let (mut met, entry) = probe.test(near, far, Lanes::splat(end));
                    if met == 0 {
                        break 'descent;
                    }
                    let entry = entry.to_array();
                    let mut next = || {
                        let slot = met.trailing_zeros() as usize % WIDE;
                        met &= met - 1;
                        let child = node.children[slot];
                        fetch(child);
                        (
                            u64::from(entry[slot].to_bits()) << 32 | u64::from(child.0),
                            met != 0,
                        )
                    };
                    let (mut nearest, mut more) = next();
                    if !Q::NEAR_FIRST {
                        while more {
                            top.write(nearest);
                            top = top.add(1);
                            (nearest, more) = next();
                        }
                    } else if more {
                        let floor = top;
                        let (other, mut more) = next();
                        top.write(nearest.max(other));
                        top = top.add(1);
                        nearest = nearest.min(other);
                        while more {
                            let other;
                            (other, more) = next();
                            let mut carried = nearest.max(other);
                            nearest = nearest.min(other);
                            let mut place = floor;
                            while place != top {
                                let there = place.read();
                                place.write(there.max(carried));
                                carried = there.min(carried);
                                place = place.add(1);
                            }
                            top.write(carried);
                            top = top.add(1);
                        }
                    }
                    current = Child(nearest as u32);
                }
                beam.test(&tree.leaves.get_unchecked(current.index()).0, query)?;
                if Q::NEAR_FIRST {
                    end = slabs.distance(query.horizon(ray));
                }
            }
            loop {
                if top == base {
                    return ControlFlow::Continue(());
                }
                top = top.sub(1);
                let waiting = top.read();
                if !Q::NEAR_FIRST || f32::from_bits((waiting >> 32) as u32) <= end {
                    current = Child(waiting as u32);
                    break;
                }
            }
        }
    }
}
