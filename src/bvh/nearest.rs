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
            // A key takes under 16 roundings, and a limit one more.
            shrink: per_reach * scale * (1.0 + 32.0 * f32::ROUNDOFF),
        }
    }

    /// The bits that no key of a box within this excess is above. Negative if there can be none.
    /// An empty slot's key is infinite or NaN, and so above every limit.
    #[inline(always)]
    fn limit(&self, excess: f64) -> i32 {
        let key = min(excess * self.shrink + f32::UNDERFLOW, f32::LARGEST) as f32;
        key.to_bits() as i32 | 7
    }

    #[inline(always)]
    fn open<'a, F: Lanes<f32, WIDE>>(&self, node: &'a Node) -> Level<'a> {
        let (zero, curve) = (F::splat(0.0), F::splat(self.curve));
        let mut sum = zero;
        for axis in 0..3 {
            let anchor = F::splat(self.anchor[axis]);
            let before = F::load(&node.planes[2 * axis]) - anchor;
            let after = anchor - F::load(&node.planes[2 * axis + 1]);
            let gap = before.max(after).max(zero);
            sum = gap.mul_add(gap.mul_add(curve, F::splat(self.slopes[axis])), sum);
        }
        let mut keys = [0; WIDE];
        for (slot, key) in sum.to_array().into_iter().enumerate() {
            keys[slot] = key.to_bits() & 0x7fff_fff8 | slot as u32;
        }
        Level {
            keys,
            node,
            floor: 0,
        }
    }
}

/// A node whose children are being visited in order of their keys.
#[derive(Clone, Copy)]
struct Level<'a> {
    /// The bits of each key, with its slot in place of the last three.
    keys: [u32; WIDE],
    node: &'a Node,
    /// The keys below this have been visited.
    floor: u32,
}

impl Level<'_> {
    /// Takes the child with the least key that is left. With none left, the key is above any limit.
    #[inline(always)]
    fn next(&mut self) -> (i32, Child) {
        let mut least = u32::MAX;
        for key in self.keys {
            least = least.min(key.wrapping_sub(self.floor));
        }
        let key = least.saturating_add(self.floor).min(i32::MAX as u32);
        self.floor = key + 1;
        (key as i32, self.node.children[key as usize % WIDE])
    }

    /// Whether any key that is left is within a limit.
    #[inline(always)]
    fn has_more(&self, limit: i32) -> bool {
        let mut any = false;
        for key in self.keys {
            any |= (key >= self.floor) & (key as i32 <= limit);
        }
        any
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
    limit: i32,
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
        mut limit: i32,
        mut visit: impl FnMut(Child) -> f64,
    ) {
        let mut room = [MaybeUninit::uninit(); MAX_DEPTH];
        let mut path = Path::new(&mut room);
        // SAFETY: the root is a node.
        let mut level = seeker.open::<I::F32x8>(unsafe { self.node(Child::ROOT) });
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
                level = seeker.open::<I::F32x8>(unsafe { self.node(child) });
            }
        }
    }

    /// As [`Self::leaves_near`], for many points. A search waits with the others that need the same
    /// kind of step. So a step has no branch, and what it reads arrives while the others take theirs.
    #[inline(always)]
    pub(crate) fn leaves_near_in_turns<I: Isa>(&self, isa: I, searches: &mut impl Searches) {
        let mut seats = [Seat::new(Seeker::default(), 0.0); SEATS];
        let mut paths = [[MaybeUninit::<Level<'_>>::uninit(); SEAT_DEPTH]; SEATS];
        let bit = |wanted: bool, number: usize| u32::from(wanted) << number;
        // Masks of the seats that hold a search, and of those about to visit a node or a leaf.
        let (mut taken, mut at_nodes, mut at_leaves) = (0_u32, 0, 0);
        let mut free = u32::MAX;
        loop {
            for number in set_lanes(free) {
                let started = bit(seats[number].start(searches, number), number);
                (taken, at_nodes) = (taken | started, at_nodes | started);
            }
            if taken == 0 {
                return;
            }
            for number in set_lanes(take(&mut at_nodes)) {
                let seat = &mut seats[number];
                if let Some(level) = paths[number].get_mut(seat.depth) {
                    // SAFETY: it is the root or in a used slot, and is no leaf.
                    level.write(
                        seat.seeker
                            .open::<I::F32x8>(unsafe { self.node(seat.child) }),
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
                    seat.depth = 0;
                }
            }
            for number in set_lanes(take(&mut at_leaves)) {
                let seat = &mut seats[number];
                seat.limit = seat.seeker.limit(searches.visit(number, seat.child));
            }
            free = 0;
            for (number, seat) in seats.iter().enumerate() {
                free |= bit(seat.depth == 0, number);
            }
            free &= taken;
            taken &= !free;
            let mut at_children = 0;
            for number in set_lanes(taken) {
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
                at_children |= bit(key <= seat.limit, number);
                at_leaves |= bit(child.is_leaf(), number);
            }
            (at_nodes, at_leaves) = (at_children & !at_leaves, at_children & at_leaves);
            set_lanes(at_nodes).for_each(|number| self.prefetch(seats[number].child));
            set_lanes(at_leaves).for_each(|number| searches.prefetch(seats[number].child));
            for number in set_lanes(free) {
                searches.finish(number);
            }
        }
    }
}
