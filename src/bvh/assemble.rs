//! From up to sixteen children to their node.

use std::mem::MaybeUninit;

use super::aabb::pad;
use super::node::{Child, Node, WIDTH};
use super::primitives::Contents;
use crate::simd::Isa;

/// A leaf or a node that has been written.
#[derive(Clone, Copy)]
pub(super) struct Fitted {
    child: Child,
    pub(super) contents: Contents,
    /// The area of its boxes: in proportion to the visits that a random ray pays it.
    cost: f64,
}

impl Fitted {
    #[inline(always)]
    pub(super) fn new(child: Child, contents: Contents, cost_below: f64) -> Self {
        Self {
            child,
            contents,
            cost: cost_below + contents.bounds.area(),
        }
    }
}

/// Writes the node `child`.
pub(super) fn assemble(members: &[Fitted], child: Child, node: &mut MaybeUninit<Node>) -> Fitted {
    dispatch!(|isa| in_lanes(isa, members, child, node))
}

#[inline(always)]
fn in_lanes<I: Isa>(_: I, members: &[Fitted], id: Child, node: &mut MaybeUninit<Node>) -> Fitted {
    // A ray that wants any hit takes the last slot first, so the most hits for each visit go there.
    // The last bits keep two keys from tying.
    let mut keys = [i32::MAX; WIDTH];
    for (index, (key, member)) in keys.iter_mut().zip(members).enumerate() {
        let hits_a_visit = member.contents.surface_area / (member.cost + f64::MIN_POSITIVE);
        *key = (hits_a_visit.abs() as f32).to_bits().cast_signed() & 0x7fff_fff0 | index as i32;
    }
    let mut slots = [0; WIDTH];
    for other in keys {
        for (slot, &key) in slots.iter_mut().zip(&keys) {
            *slot += u32::from(other < key);
        }
    }

    let (low, high) = ([f32::INFINITY; WIDTH], [f32::NEG_INFINITY; WIDTH]);
    let node = node.write(Node {
        planes: [low, high, low, high, low, high],
        children: [0; WIDTH],
        crossable: [0; 8],
    });
    let (mut contents, mut cost, mut crossable) = (Contents::NOTHING, 0.0, [0; 8]);
    for (member, slot) in members.iter().zip(slots) {
        let (slot, bounds) = (slot as usize % WIDTH, member.contents.bounds);
        for axis in 0..3 {
            node.planes[2 * axis][slot] = bounds.low[axis];
            node.planes[2 * axis + 1][slot] = bounds.high[axis];
        }
        node.children[slot] = member.child.0;
        for (axes, slots) in crossable.iter_mut().enumerate() {
            *slots |= u16::from(member.contents.flat & 1 << axes == 0) << slot;
        }
        (contents, cost) = (contents.union(member.contents), cost + member.cost);
    }
    node.crossable = crossable;
    pad::<I::F32x16, WIDTH>(&mut node.planes);
    Fitted::new(id, contents, cost)
}
