//! The choice of method for a pair of shapes: each gets a budget, and then gives way to one that
//! costs more to start but scales better. All give the same verdict.
//!
//! Every function here takes shapes whose boxes meet, and may stop at a verdict of `enough`.

use super::indexed::Indexed;
use super::outline::{Budget, Outline};
use super::ring::Ring;
use super::{Overlap, ShapeKind, descent, sweep};

/// Two shapes with no more points than this each never allocate.
const SMALL: usize = 64;
/// Work that is too little to be worth an allocation.
const FREE_STEPS: u64 = 8192;
/// About what indexing a ring costs, for each point.
const STEPS_TO_INDEX: u64 = 4;
/// About what a sweep costs, for each edge.
const STEPS_TO_SWEEP: u64 = 32;

#[inline(always)]
fn budget(sizes: [usize; 2], steps_each: u64) -> Budget {
    if sizes[0].max(sizes[1]) <= SMALL {
        return Budget::UNLIMITED;
    }
    let size = sizes[0] as u64 + sizes[1] as u64;
    Budget::of(size.saturating_mul(steps_each).saturating_add(FREE_STEPS))
}

#[inline(always)]
fn descend<O: Outline>(a: &O, b: &O, enough: Overlap, budget: Budget) -> Option<Overlap> {
    dispatch!(|isa| descent::relate(isa, a, b, enough, budget))
}

/// The method of last resort, when the allocator refuses: slow, but right.
fn descend_to_the_end<O: Outline>(a: &O, b: &O, enough: Overlap) -> Overlap {
    descend(a, b, enough, Budget::UNLIMITED).unwrap_or_default()
}

#[inline(never)]
pub(super) fn rings(a: &Ring, b: &Ring, enough: Overlap) -> Overlap {
    let budget = budget([a.points.len(), b.points.len()], STEPS_TO_INDEX);
    descend(a, b, enough, budget).unwrap_or_else(|| {
        let index = |ring: &Ring| Indexed::new(ShapeKind::Area, &[ring.points]);
        match index(a).and_then(|a| Ok((a, index(b)?))) {
            Ok((a, b)) => shapes(&a, &b, enough),
            Err(_) => descend_to_the_end(a, b, enough),
        }
    })
}

#[inline]
pub(super) fn shapes(a: &Indexed, b: &Indexed, enough: Overlap) -> Overlap {
    let budget = budget([a.edge_slots(), b.edge_slots()], STEPS_TO_SWEEP);
    descend(a, b, enough, budget).unwrap_or_else(|| take_turns(a, b, enough))
}

/// A sweep is slow on shapes that cross themselves everywhere, where a descent may not be. Taking
/// turns with a growing budget costs a constant times the better of the two.
#[cold]
fn take_turns(a: &Indexed, b: &Indexed, enough: Overlap) -> Overlap {
    let mut steps_each = STEPS_TO_SWEEP;
    loop {
        steps_each = steps_each.saturating_mul(8);
        let budget = budget([a.edge_slots(), b.edge_slots()], steps_each);
        let Ok(swept) = sweep::relate(a, b, enough, budget) else {
            return descend_to_the_end(a, b, enough);
        };
        if let Some(verdict) = swept.or_else(|| descend(a, b, enough, budget)) {
            return verdict;
        }
    }
}
