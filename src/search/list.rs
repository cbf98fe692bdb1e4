//! The nearest hits of a ray, in order, with no memory but the caller's array.
//!
//! Until the search ends, each slot of that array holds a candidate in place of a hit, and the
//! slots form a heap with the farthest on top.

use std::mem::MaybeUninit;

use super::candidate::{Candidate, Store};
use super::measure::{exact_t, report};
use super::order::precedes;
use crate::ray::{Record, TrueRay};
use crate::real::Float;

/// An array that is written but never read, as C's outputs are. Only valid items may be written.
#[inline(always)]
pub(crate) fn as_slots<T: Copy>(items: &mut [T]) -> &mut [MaybeUninit<T>] {
    // SAFETY: the layout is the same, and no code in this crate stores an uninitialised value.
    unsafe { std::slice::from_raw_parts_mut(items.as_mut_ptr().cast(), items.len()) }
}

type Slot<H> = MaybeUninit<H>;

pub(crate) struct HitList<'a, H> {
    ray: &'a TrueRay,
    store: &'a dyn Store,
    /// The first `count` of them, or all, hold a [`Candidate`].
    slots: &'a mut [Slot<H>],
    count: usize,
}

impl<'a, H: Record> HitList<'a, H> {
    pub(crate) fn new(ray: &'a TrueRay, store: &'a dyn Store, slots: &'a mut [Slot<H>]) -> Self {
        const { assert!(size_of::<Candidate>() <= size_of::<H>()) };
        Self {
            ray,
            store,
            slots,
            count: 0,
        }
    }

    fn get(&self, index: usize) -> Candidate {
        assert!(index < self.count);
        let slot = self.slots[index].as_ptr().cast::<Candidate>();
        // SAFETY: `add` fills the slots in order, and `finish` reads none that it has overwritten.
        unsafe { slot.read_unaligned() }
    }

    fn set(&mut self, index: usize, candidate: &Candidate) {
        let slot = self.slots[index].as_mut_ptr().cast::<Candidate>();
        // SAFETY: a slot is large enough, a candidate has no padding, and any bits make a hit.
        unsafe { slot.write_unaligned(*candidate) };
    }

    fn precedes(&self, a: &Candidate, b: &Candidate) -> bool {
        precedes(self.ray, self.store, a, b)
    }

    /// Counts a hit, and keeps it if it is among the nearest. As an `Accept`, it refuses all.
    pub(crate) fn add(&mut self, candidate: &Candidate) -> bool {
        let mut hole = self.count;
        self.count += 1;
        if hole < self.slots.len() {
            while hole > 0 && self.precedes(&self.get((hole - 1) / 2), candidate) {
                self.set(hole, &self.get((hole - 1) / 2));
                hole = (hole - 1) / 2;
            }
            self.set(hole, candidate);
        } else if !self.slots.is_empty() && self.precedes(candidate, &self.get(0)) {
            self.replace_farthest(candidate, self.slots.len());
        }
        false
    }

    fn replace_farthest(&mut self, candidate: &Candidate, len: usize) {
        let mut hole = 0;
        while 2 * hole + 1 < len {
            let mut child = 2 * hole + 1;
            if child + 1 < len && self.precedes(&self.get(child), &self.get(child + 1)) {
                child += 1;
            }
            if !self.precedes(candidate, &self.get(child)) {
                break;
            }
            self.set(hole, &self.get(child));
            hole = child;
        }
        self.set(hole, candidate);
    }

    /// Turns the slots into hits, nearest first, and returns how many hits there were in all.
    pub(crate) fn finish(mut self) -> usize {
        let kept = self.count.min(self.slots.len());
        for len in (1..kept).rev() {
            let (farthest, last) = (self.get(0), self.get(len));
            self.replace_farthest(&last, len);
            self.set(len, &farthest);
        }
        // A `t` that would fall is raised. If its bound has no room for that, all are made exact.
        let exactly = self.walk(kept, false, |_, _| ()).is_none();
        self.walk(kept, exactly, |slot, hit| _ = slot.write(hit));
        self.count
    }

    /// Reports each candidate in turn. `None` if a `t` would have to be raised too far.
    fn walk(&mut self, kept: usize, exactly: bool, put: fn(&mut MaybeUninit<H>, H)) -> Option<()> {
        let mut floor = H::Real::of(f64::NEG_INFINITY);
        for index in 0..kept {
            let candidate = self.get(index);
            let mut hit: H = *report(self.ray, self.store, &candidate, &mut MaybeUninit::uninit());
            let t = &mut hit.hit().t;
            if exactly {
                *t = exact_t(self.ray, self.store, &candidate).0;
            }
            if t.widen() < floor.widen() {
                let is_close =
                    floor.widen() - t.widen() <= 32.0 * H::Real::ROUNDOFF * t.widen().abs();
                if !exactly && !is_close {
                    let (exact, room) = exact_t::<H::Real>(self.ray, self.store, &candidate);
                    (floor.widen() <= exact.widen() + room).then_some(())?;
                }
                *t = floor;
            }
            floor = *t;
            put(&mut self.slots[index], hit);
        }
        Some(())
    }
}
