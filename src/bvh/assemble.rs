//! From up to eight children to their node.

use super::aabb::pad;
use super::line::{Line, write};
use super::{Child, Contents, Node, WIDE};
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
    pub(super) fn leaf(child: Child, contents: Contents) -> Self {
        Self {
            child,
            contents,
            cost: contents.bounds.area(),
        }
    }
}

/// Writes the node `child` at the start of `lines`.
pub(super) fn assemble(members: &[Fitted], child: Child, lines: &mut [Line]) -> Fitted {
    dispatch!(|isa| assemble_in_lanes(isa, members, child, lines))
}

#[inline(always)]
fn assemble_in_lanes<I: Isa>(_: I, members: &[Fitted], child: Child, lines: &mut [Line]) -> Fitted {
    // A ray that wants any hit takes the slots in order, so the most hits for each visit go first.
    let mut keys = [i32::MIN; WIDE];
    for (index, (key, member)) in keys.iter_mut().zip(members).enumerate() {
        let hits_a_visit = member.contents.cover / (member.cost + f64::MIN_POSITIVE);
        *key = tagged(hits_a_visit.abs() as f32, index);
    }
    let mut slots = [0; WIDE];
    for other in keys {
        for (slot, &key) in slots.iter_mut().zip(&keys) {
            *slot += u32::from(other > key);
        }
    }

    let (low, high) = ([f32::INFINITY; WIDE], [f32::NEG_INFINITY; WIDE]);
    let (mut planes, mut children) = ([low, high, low, high, low, high], [Child::ROOT; WIDE]);
    let (mut contents, mut cost, mut flats) = (Contents::NOTHING, 0.0, 0);
    for (member, slot) in members.iter().zip(slots) {
        let (slot, bounds) = (slot as usize % WIDE, member.contents.bounds);
        for axis in 0..3 {
            (planes[2 * axis][slot], planes[2 * axis + 1][slot]) =
                (bounds.low[axis], bounds.high[axis]);
        }
        children[slot] = member.child;
        flats |= u64::from(member.contents.flat) << (8 * slot);
        (contents, cost) = (contents.union(member.contents), cost + member.cost);
    }
    let mut orders = orders(&planes, contents.bounds.low);
    for (order, flat) in orders.iter_mut().zip(transposed(flats).to_le_bytes()) {
        *order |= u32::from(!flat) << 24;
    }
    pad::<I::F32x8, WIDE>(&mut planes);
    write(
        lines,
        Node {
            planes,
            children,
            orders,
        },
    );
    Fitted {
        child,
        contents,
        cost: cost + contents.bounds.area(),
    }
}

/// An integer that sorts as the float does, with a slot's number in its last bits. Even a NaN has
/// its place, and no two slots tie.
#[inline(always)]
fn tagged(key: f32, slot: usize) -> i32 {
    let bits = key.to_bits().cast_signed();
    (bits ^ (bits >> 31 & i32::MAX)) & !7 | slot as i32
}

/// For each octant, the slots by how far along its diagonal their centres lie, farthest first.
#[inline(always)]
fn orders(planes: &[[f32; WIDE]; 6], corner: [f32; 3]) -> [u32; 8] {
    /// The 19 comparisons that sort eight.
    macro_rules! sort {
        ($keys:ident: $($a:literal $b:literal),*) => {$(
            for octant in 0..8 {
                let (a, b) = ($keys[$a][octant], $keys[$b][octant]);
                ($keys[$a][octant], $keys[$b][octant]) = (a.min(b), a.max(b));
            }
        )*};
    }
    const SIGNS: [[f32; 8]; 3] = [
        [1.0, -1.0, 1.0, -1.0, 1.0, -1.0, 1.0, -1.0],
        [1.0, 1.0, -1.0, -1.0, 1.0, 1.0, -1.0, -1.0],
        [1.0, 1.0, 1.0, 1.0, -1.0, -1.0, -1.0, -1.0],
    ];
    // Measuring from the node's corner leaves the last bits free, however far off the node lies.
    let mut centres = [[0.0; WIDE]; 3];
    for (axis, centres) in centres.iter_mut().enumerate() {
        for (slot, centre) in centres.iter_mut().enumerate() {
            *centre = (planes[2 * axis][slot] - corner[axis])
                + (planes[2 * axis + 1][slot] - corner[axis]);
        }
    }
    let mut keys = [[0; 8]; WIDE];
    for (slot, keys) in keys.iter_mut().enumerate() {
        for (octant, key) in keys.iter_mut().enumerate() {
            let along = |axis: usize| centres[axis][slot] * SIGNS[axis][octant];
            *key = tagged(along(0) + along(1) + along(2), slot);
        }
    }
    sort!(keys: 0 2, 1 3, 4 6, 5 7, 0 4, 1 5, 2 6, 3 7, 0 1, 2 3, 4 5, 6 7, 2 4, 3 5, 1 4, 3 6, 1 2, 3 4, 5 6);
    let mut orders = [0; 8];
    for keys in keys {
        for (order, key) in orders.iter_mut().zip(keys) {
            *order = *order << 3 | key.cast_unsigned() & 7;
        }
    }
    orders
}

/// The transpose of a matrix of eight by eight bits, with a row in each byte.
#[inline(always)]
fn transposed(mut matrix: u64) -> u64 {
    for (shift, mask) in [
        (7, 0x00aa_00aa_00aa_00aa),
        (14, 0x0000_cccc_0000_cccc),
        (28, 0x0000_0000_f0f0_f0f0),
    ] {
        let swapped = (matrix ^ matrix >> shift) & mask;
        matrix ^= swapped | swapped << shift;
    }
    matrix
}
