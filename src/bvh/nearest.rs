//! The traversals for the leaves nearest to a point: for one point, and for many in turns.
//!
//! A point's *anchor* is the nearest point to it in the box of the whole BVH. A box's *excess* is
//! its squared distance from the point, less the anchor's. Floats can tell excesses apart however
//! far off the point is. docs/proximity.md derives them.

use std::mem::{MaybeUninit, take};

use super::path::Path;
use super::{Bvh, Child, MAX_DEPTH, Node, WIDE};
use crate::real::{Float, min, power_of_two};
use crate::simd::{Isa, Lanes, set_lanes};
use crate::vector::{Vector, max_norm};

/// Searches that take turns: one for each bit of a mask.
pub(crate) const SEATS: usize = u32::BITS as usize;
/// The levels that a seat has room for. A search that needs more is finished alone.
const SEAT_DEPTH: usize = 12;

/// The slots' numbers, as bits.
const SLOTS: [f32; WIDE] = {
    let (mut slots, mut slot) = ([0.0; WIDE], 0);
    while slot < WIDE {
        slots[slot] = f32::from_bits(slot as u32);
        slot += 1;
    }
    slots
};

/// A point, as the boxes see it. A box's *key* is its excess, scaled into the range of floats.
#[derive(Clone, Copy, Default)]
pub(crate) struct Seeker {
    anchor: [f32; 3],
    /// A box whose gap from the anchor is `g` on an axis adds `g * (g * curve + slope)` to its key.
    curve: f32,
    slopes: [f32; 3],
    /// A little above the key of an excess of 1.
    shrink: f64,
}

impl Seeker {
    /// `anchor` is in the BVH's coordinates, whose magnitudes are at most `radius`. `beyond` is the
    /// point's distance from it on each axis. That and all excesses are in units `scale` long.
    #[inline(always)]
    pub(crate) fn new(anchor: Vector, radius: f32, beyond: Vector, scale: f64) -> Self {
        let unit = 1.0 / scale;
        let size = (f64::from(radius) + power_of_two(-100)) * unit;
        let per_reach = 1.0 / (size + max_norm(beyond));
        let slope = |axis: usize| (2.0 * beyond[axis] * per_reach) as f32;
        Self {
            anchor: [anchor[0] as f32, anchor[1] as f32, anchor[2] as f32],
            curve: (per_reach * unit) as f32,
            slopes: [slope(0), slope(1), slope(2)],
            // A key and its limit take under 18 roundings, and its slot adds up to 14 more.
            shrink: per_reach * scale * (1.0 + 40.0 * f32::ROUNDOFF),
        }
    }

    /// No key of a box within this excess is above it. It is finite, unlike an empty slot's key.
    #[inline(always)]
    fn limit(&self, excess: f64) -> f32 {
        min(excess * self.shrink + 2.0 * f32::UNDERFLOW, f32::LARGEST) as f32
    }

    #[inline(always)]
    fn open<'a, F: Lanes<f32, WIDE>>(&self, node: &'a Node, limit: f32) -> Level<'a, F> {
        let (zero, curve) = (F::splat(0.0), F::splat(self.curve));
        // This keeps the slots' numbers out of the subnormals, which may compare as zero.
        let mut sum = F::splat(f32::UNDERFLOW as f32);
        for axis in 0..3 {
            let anchor = F::splat(self.anchor[axis]);
            let before = F::load(&node.planes[2 * axis]) - anchor;
            let after = anchor - F::load(&node.planes[2 * axis + 1]);
            let gap = before.max(after).max(zero);
            sum = gap.mul_add(gap.mul_add(curve, F::splat(self.slopes[axis])), sum);
        }
        let slots = F::load(&SLOTS);
        let numbered = sum.and_not(F::splat(SLOTS[WIDE - 1])) | slots;
        let keys = sum
            .le(F::splat(limit))
            .select(numbered, F::splat(f32::INFINITY));
        Level { keys, node }
    }
}

/// A node whose children are being visited in order of their keys.
#[derive(Clone, Copy)]
struct Level<'a, F> {
    /// Each has its slot in its last three bits, or is infinite if it needs no more visits.
    keys: F,
    node: &'a Node,
}

impl<F: Lanes<f32, WIDE>> Level<'_, F> {
    /// Takes the child with the least key.
    #[inline(always)]
    fn next(&mut self) -> (f32, Child) {
        let [a, b, c, d, e, f, g, h] = self.keys.to_array();
        let least = self.keys.min(F::load(&[e, f, g, h, a, b, c, d]));
        let [a, b, c, d, e, f, g, h] = least.to_array();
        let least = least.min(F::load(&[c, d, a, b, g, h, e, f]));
        let [a, b, c, d, e, f, g, h] = least.to_array();
        let least = least.min(F::load(&[b, a, d, c, f, e, h, g]));
        self.keys = self
            .keys
            .eq(least)
            .select(F::splat(f32::INFINITY), self.keys);
        let key = least.to_array()[0];
        (key, self.node.children[key.to_bits() as usize % WIDE])
    }

    #[inline(always)]
    fn has_more(&self, limit: f32) -> bool {
        self.keys.le(F::splat(limit)).bits() != 0
    }
}

/// Searches for the nearest primitives to many points. Each runs in one of [`SEATS`] seats.
pub(crate) trait Searches {
    /// Seats the next search, if there is one, and returns the excess to start with.
    fn start(&mut self, seat: usize) -> Option<(Seeker, f64)>;
    /// The leaf is about to be visited.
    fn prefetch(&self, leaf: Child);
    /// Returns the excess to go on with.
    fn visit(&mut self, seat: usize, leaf: Child) -> f64;
    fn finish(&mut self, seat: usize);
}

/// The state of a search that takes turns.
#[derive(Clone, Copy)]
struct Seat {
    seeker: Seeker,
    limit: f32,
    /// What it visits next.
    child: Child,
    /// How many levels of its path have been written and aren't spent.
    depth: usize,
}

impl Seat {
    #[inline(always)]
    fn new(seeker: Seeker, excess: f64) -> Self {
        Self {
            seeker,
            limit: seeker.limit(excess),
            child: Child::ROOT,
            depth: 0,
        }
    }

    /// False if no search is left.
    #[inline(always)]
    fn start(&mut self, searches: &mut impl Searches, number: usize) -> bool {
        let Some((seeker, excess)) = searches.start(number) else {
            return false;
        };
        *self = Self::new(seeker, excess);
        true
    }
}

impl Bvh {
    /// Visits each leaf whose box is within an excess, nearer children first. `visit` returns the
    /// excess to go on with.
    #[inline(always)]
    pub(crate) fn leaves_near<I: Isa>(
        &self,
        seeker: &Seeker,
        excess: f64,
        visit: impl FnMut(Child) -> f64,
    ) {
        self.leaves_within::<I>(seeker, seeker.limit(excess), visit);
    }

    #[inline(always)]
    fn leaves_within<I: Isa>(
        &self,
        seeker: &Seeker,
        mut limit: f32,
        mut visit: impl FnMut(Child) -> f64,
    ) {
        let mut room = [MaybeUninit::uninit(); MAX_DEPTH];
        let mut path = Path::new(&mut room);
        // SAFETY: the root is a node.
        let mut level = seeker.open::<I::F32x8>(unsafe { self.nodes().node(Child::ROOT) }, limit);
        loop {
            let (key, child) = level.next();
            if key > limit {
                let Some(parent) = path.pop() else { return };
                level = parent;
            } else if child.is_leaf() {
                limit = seeker.limit(visit(child));
            } else {
                path.push_if(level.has_more(limit), level);
                // SAFETY: it is in a used slot, and is no leaf.
                level = seeker.open::<I::F32x8>(unsafe { self.nodes().node(child) }, limit);
            }
        }
    }

    /// As [`Self::leaves_near`], for many points. A search waits with the others that need the same
    /// kind of step. So a step has no branch, and what it reads arrives while the others take theirs.
    #[inline(always)]
    pub(crate) fn leaves_near_in_turns<I: Isa>(&self, isa: I, searches: &mut impl Searches) {
        let mut seats = [Seat::new(Seeker::default(), 0.0); SEATS];
        let mut paths = [[MaybeUninit::<Level<'_, I::F32x8>>::uninit(); SEAT_DEPTH]; SEATS];
        let bit = |wanted: bool, number: usize| u32::from(wanted) << number;
        // Masks of the seats that hold a search, and of those about to visit a node or a leaf.
        let (mut taken, mut at_nodes, mut at_leaves) = (0_u32, 0, 0);
        // Those that have a level to go on with, and those that have just become free.
        let (mut on_paths, mut free) = (0, u32::MAX);
        loop {
            for number in set_lanes(free) {
                let started = bit(seats[number].start(searches, number), number);
                (taken, at_nodes) = (taken | started, at_nodes | started);
            }
            if taken == 0 {
                return;
            }
            on_paths |= at_nodes;
            for number in set_lanes(take(&mut at_nodes)) {
                let seat = &mut seats[number];
                if let Some(level) = paths[number].get_mut(seat.depth) {
                    // SAFETY: it is the root or in a used slot, and is no leaf.
                    level.write(
                        seat.seeker
                            .open::<I::F32x8>(unsafe { self.nodes().node(seat.child) }, seat.limit),
                    );
                    seat.depth += 1;
                } else {
                    let (seeker, limit, searches) = (seat.seeker, seat.limit, &mut *searches);
                    outlined!(
                        isa,
                        self.leaves_within::<I>(
                            &seeker,
                            limit,
                            #[inline(always)]
                            |leaf| searches.visit(number, leaf)
                        )
                    );
                    on_paths &= !bit(true, number);
                }
            }
            for number in set_lanes(take(&mut at_leaves)) {
                let seat = &mut seats[number];
                seat.limit = seat.seeker.limit(searches.visit(number, seat.child));
            }
            (free, taken) = (taken & !on_paths, on_paths);
            let mut at_children = 0;
            for number in set_lanes(take(&mut on_paths)) {
                let seat = &mut seats[number];
                // SAFETY: the seat has a level, and all below its depth have been written.
                let level = unsafe {
                    paths[number]
                        .get_unchecked_mut(seat.depth - 1)
                        .assume_init_mut()
                };
                let (key, child) = level.next();
                // If this key is past the limit, so are the rest.
                seat.depth -= usize::from(!level.has_more(seat.limit));
                seat.child = child;
                on_paths |= bit(seat.depth != 0, number);
                at_children |= bit(key <= seat.limit, number);
                at_leaves |= bit(child.is_leaf(), number);
            }
            (at_nodes, at_leaves) = (at_children & !at_leaves, at_children & at_leaves);
            set_lanes(at_nodes).for_each(|number| self.nodes().prefetch(seats[number].child));
            set_lanes(at_leaves).for_each(|number| searches.prefetch(seats[number].child));
            for number in set_lanes(free) {
                searches.finish(number);
            }
        }
    }
}
