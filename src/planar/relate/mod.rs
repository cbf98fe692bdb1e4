//! The choice of method for a pair of shapes: each gets a budget, and then gives way to one that
//! costs more to start but scales better. All give the same verdict.
//!
//! Every function here takes shapes whose boxes meet, and may stop at a verdict of `enough`.

mod border;
mod bundle;
mod contact;
mod cover;
mod sweep;
mod traversal;

use super::filter::small;
use super::geometry::{Overlap, ShapeKind};
use super::index::Indexed;
use super::outline::ring::Ring;
use super::outline::{Budget, Outline};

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

#[inline(never)]
pub(crate) fn rings(a: &Ring, b: &Ring, enough: Overlap) -> Overlap {
    let descend = |budget| a.with_outline(|a| b.with_outline(|b| traverse(&a, &b, enough, budget)));
    descend(budget([a.points.len(), b.points.len()], STEPS_TO_INDEX)).unwrap_or_else(|| {
        let index = |ring: &Ring| Indexed::new(ShapeKind::Area, &[ring.points]);
        match index(a).and_then(|a| Ok((a, index(b)?))) {
            Ok((a, b)) => shapes(&a, &b, enough),
            // When the allocator refuses: slow, but right.
            Err(_) => descend(Budget::UNLIMITED).unwrap_or_default(),
        }
    })
}

#[inline]
pub(crate) fn shapes(a: &Indexed, b: &Indexed, enough: Overlap) -> Overlap {
    if a.is_small_ring() & b.is_small_ring()
        && let Some(verdict) = dispatch!(|isa| small::compare_shapes(isa, a, b)?.verdict(enough))
    {
        return verdict;
    }
    outlines(Outline::of(a), Outline::of(b), enough)
}

/// Whether `a`, whose box covers that of `b`, covers it: whether `b` stays out of its exterior.
#[inline]
pub(crate) fn covers(a: &Indexed, b: &Indexed) -> bool {
    // The filter takes any crossing for a way out, which is true only of a simple ring.
    if b.is_small_ring()
        && a.is_small_simple_ring()
        && let Some(is_nested) = dispatch!(|isa| small::compare_shapes(isa, a, b)?.is_nested())
    {
        return is_nested;
    }
    let exterior = Outline::of(a).exterior();
    outlines(exterior, Outline::of(b), Overlap::Overlapping) != Overlap::Overlapping
}

#[inline(always)]
fn outlines(a: Outline, b: Outline, enough: Overlap) -> Overlap {
    a.prefetch();
    b.prefetch();
    let budget = budget([a.edge_count, b.edge_count], STEPS_TO_SWEEP);
    traverse(&a, &b, enough, budget).unwrap_or_else(|| alternate(a, b, enough))
}

/// By the BVHs, with no allocation.
#[inline(always)]
fn traverse(a: &Outline, b: &Outline, enough: Overlap, budget: Budget) -> Option<Overlap> {
    if a.is_exterior && !a.is_area() {
        let is_covered = dispatch!(|isa| cover::by_edges(isa, a, b, budget))?;
        return Some([Overlap::Overlapping, Overlap::Touching][usize::from(is_covered)]);
    }
    dispatch!(|isa| traversal::relate(isa, [a, b], enough, budget))
}

/// A sweep is slow on shapes that cross themselves everywhere, where a traversal may not be. Taking
/// turns with a growing budget costs a constant times the better of the two.
#[cold]
fn alternate(a: Outline, b: Outline, enough: Overlap) -> Overlap {
    let mut steps_each = STEPS_TO_SWEEP;
    loop {
        steps_each = steps_each.saturating_mul(8);
        let budget = budget([a.edge_count, b.edge_count], steps_each);
        let verdict = match sweep::relate([a, b], enough, budget) {
            Ok(swept) => swept.or_else(|| traverse(&a, &b, enough, budget)),
            // When the allocator refuses: slow, but right.
            Err(_) => traverse(&a, &b, enough, Budget::UNLIMITED),
        };
        if let Some(verdict) = verdict {
            return verdict;
        }
    }
}
