//! The nearest hits of a ray, in order, with no memory but the caller's array.
//!
//! Until the search ends, each slot of that array holds a candidate in place of a hit, and the
//! slots form a heap with the farthest on top.

use std::mem::MaybeUninit;

use super::{Candidate, Context, Grade, Location, Record};
use crate::Real;
use crate::real::Float;

/// A [`Candidate`] in the size of a hit. It has no padding, so it leaves a slot valid as a hit.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Stashed<T> {
    t: f64,
    /// From the top: 48 bits of the packet's index, then the lane, contact, grade and side.
    details: u64,
    error: T,
    u: T,
    v: T,
    instance: u32,
}

impl<T: Real> Stashed<T> {
    fn new(candidate: &Candidate) -> Self {
        let &Candidate {
            t,
            error,
            u,
            v,
            location,
            contact,
            front,
            grade,
        } = candidate;
        let small = [location.lane, contact, grade as u8, front.into()];
        let rounded_up = error * (1.0 + 4.0 * T::ROUNDOFF) + T::UNDERFLOW;
        Self {
            t,
            details: small.iter().fold(location.packet as u64, |all, &field| {
                all << 4 | u64::from(field)
            }),
            error: T::of(if error == 0.0 { 0.0 } else { rounded_up }),
            u: T::of(u),
            v: T::of(v),
            instance: location.instance,
        }
    }

    fn candidate(self) -> Candidate {
        let field = |place: u32| (self.details >> (4 * place) & 15) as u8;
        Candidate {
            t: self.t,
            error: { self.error }.widen(),
            u: { self.u }.widen(),
            v: { self.v }.widen(),
            location: Location::new(self.instance, (self.details >> 16) as usize)
                .at(field(3).into()),
            contact: field(2),
            grade: [Grade::Absent, Grade::Rough, Grade::Fine, Grade::Coarse][usize::from(field(1))],
            front: field(0) != 0,
        }
    }
}

/// An array that is written but never read, as C's outputs are. Only valid items may be written.
#[inline(always)]
pub(crate) fn as_slots<T: Copy>(items: &mut [T]) -> &mut [MaybeUninit<T>] {
    // SAFETY: the layout is the same, and no code in this crate stores an uninitialised value.
    unsafe { std::slice::from_raw_parts_mut(items.as_mut_ptr().cast(), items.len()) }
}

pub(crate) struct HitList<'a, H> {
    /// The first `count` of them, or all, hold a [`Stashed`].
    slots: &'a mut [MaybeUninit<H>],
    count: usize,
}

impl<'a, H: Record> HitList<'a, H> {
    pub(crate) fn new(slots: &'a mut [MaybeUninit<H>]) -> Self {
        const { assert!(size_of::<Stashed<H::Real>>() <= size_of::<H>() && align_of::<H>() >= 4) };
        Self { slots, count: 0 }
    }

    fn get(&self, index: usize) -> Candidate {
        assert!(index < self.count);
        // SAFETY: `add` fills the slots in order, and `finish` reads none that it has overwritten.
        unsafe { self.slots[index].as_ptr().cast::<Stashed<H::Real>>().read() }.candidate()
    }

    fn set(&mut self, index: usize, candidate: &Candidate) {
        // SAFETY: a slot is large and aligned enough, as `new` asserts, and any bits make a hit.
        unsafe {
            self.slots[index]
                .as_mut_ptr()
                .cast::<Stashed<H::Real>>()
                .write(Stashed::new(candidate))
        };
    }

    /// Counts a hit, and keeps it if it is among the nearest. As an `Accept`, it refuses all.
    pub(crate) fn add(&mut self, context: &Context<'_>, candidate: &Candidate) -> bool {
        let mut hole = self.count;
        self.count += 1;
        if hole < self.slots.len() {
            while hole > 0 && context.precedes(&self.get((hole - 1) / 2), candidate) {
                self.set(hole, &self.get((hole - 1) / 2));
                hole = (hole - 1) / 2;
            }
            self.set(hole, candidate);
        } else if !self.slots.is_empty() && context.precedes(candidate, &self.get(0)) {
            self.replace_farthest(context, candidate, self.slots.len());
        }
        false
    }

    fn replace_farthest(&mut self, context: &Context<'_>, candidate: &Candidate, len: usize) {
        let mut hole = 0;
        while 2 * hole + 1 < len {
            let mut child = 2 * hole + 1;
            child += usize::from(
                child + 1 < len && context.precedes(&self.get(child), &self.get(child + 1)),
            );
            if !context.precedes(candidate, &self.get(child)) {
                break;
            }
            self.set(hole, &self.get(child));
            hole = child;
        }
        self.set(hole, candidate);
    }

    /// Turns the slots into hits, nearest first, and returns how many hits there were in all.
    pub(crate) fn finish(mut self, context: &Context<'_>) -> usize {
        let kept = self.count.min(self.slots.len());
        for len in (1..kept).rev() {
            let (farthest, last) = (self.get(0), self.get(len));
            self.replace_farthest(context, &last, len);
            self.set(len, &farthest);
        }
        // A `t` that would fall is raised. If its bound has no room for that, all are made exact.
        let exactly = self.walk(context, kept, false, |_, _| ()).is_none();
        self.walk(context, kept, exactly, |slot, hit| _ = slot.write(hit));
        self.count
    }

    /// Reports each candidate in turn. `None` if a `t` would have to be raised too far.
    fn walk(
        &mut self,
        context: &Context<'_>,
        kept: usize,
        exactly: bool,
        put: fn(&mut MaybeUninit<H>, H),
    ) -> Option<()> {
        let mut floor = H::Real::of(f64::NEG_INFINITY);
        for index in 0..kept {
            let candidate = self.get(index);
            let mut hit: H = context.report(context.store, &candidate);
            let t = &mut hit.hit().t;
            if exactly {
                *t = context.exact_t(&candidate).0;
            }
            if t.widen() < floor.widen() {
                let is_close =
                    floor.widen() - t.widen() <= 32.0 * H::Real::ROUNDOFF * t.widen().abs();
                if !exactly && !is_close {
                    let (exact, room) = context.exact_t::<H::Real>(&candidate);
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
