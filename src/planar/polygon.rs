//! One-shot calls on rings, straight from the caller's arrays.

use super::filter::{convex, small, winding};
use super::geometry::{FillRule, Overlap, Point, check};
use super::outline::ring::Ring;
use super::outline::{Budget, Outline, cast};
use super::relate;
use crate::simd::Isa;
use crate::vector::is_allowed;
use crate::{Location, Result};

/// Whether two rings, filled by the even-odd rule, share a point.
///
/// ```
/// let left = [[0.0, 0.0], [3.0, 1.0], [0.0, 4.0]];
/// let right = [[3.0, 1.0], [5.0, 0.0], [5.0, 4.0]];
/// assert!(kousa::planar::polygons_intersect(&left, &right)?);
/// # Ok::<(), kousa::Error>(())
/// ```
///
/// # Errors
/// A coordinate is NaN or past [`MAX_COORDINATE`](super::MAX_COORDINATE).
#[inline]
pub fn polygons_intersect(a: &[Point], b: &[Point]) -> Result<bool> {
    Ok(relate(a, b, Overlap::Touching)? != Overlap::Disjoint)
}

/// Whether two rings, filled by the even-odd rule, are disjoint, only touch, or overlap.
///
/// ```
/// use kousa::planar::{Overlap, polygons_overlap};
///
/// let left = [[0.0, 0.0], [3.0, 1.0], [0.0, 4.0]];
/// let right = [[3.0, 1.0], [5.0, 4.0], [0.0, 4.0]];
/// assert_eq!(polygons_overlap(&left, &right)?, Overlap::Touching);
/// # Ok::<(), kousa::Error>(())
/// ```
///
/// # Errors
/// A coordinate is NaN or past [`MAX_COORDINATE`](super::MAX_COORDINATE).
#[inline]
pub fn polygons_overlap(a: &[Point], b: &[Point]) -> Result<Overlap> {
    relate(a, b, Overlap::Overlapping)
}

#[inline(always)]
fn relate(a: &[Point], b: &[Point], enough: Overlap) -> Result<Overlap> {
    match dispatch!(|isa| relate_on(isa, a, b, enough)) {
        Some(verdict) => Ok(verdict),
        None => refuse(a, b),
    }
}

/// `None` for a bad coordinate.
#[inline(always)]
fn relate_on<I: Isa>(_: I, a: &[Point], b: &[Point], enough: Overlap) -> Option<Overlap> {
    let (a, b) = (Ring::new::<I>(a)?, Ring::new::<I>(b)?);
    if !a.bounds.meets(&b.bounds) {
        return Some(Overlap::Disjoint);
    }
    if let Some(verdict) = small::relate::<I>(&a, &b, enough) {
        return Some(verdict);
    }
    convex::relate::<I>(&a, &b, enough).or_else(|| Some(relate::rings(&a, &b, enough)))
}

#[cold]
fn refuse(a: &[Point], b: &[Point]) -> Result<Overlap> {
    check::points(a, format_args!("polygon a, "))?;
    check::points(b, format_args!("polygon b, "))?;
    Ok(Overlap::Disjoint)
}

/// Where `point` lies in a ring, by its crossing count or its winding number.
///
/// ```
/// use kousa::planar::{FillRule, Location, polygon_locate};
///
/// let star = [[0.0, 3.0], [6.0, 3.0], [1.0, 0.0], [3.0, 5.0], [5.0, 0.0]];
/// assert_eq!(polygon_locate(&star, [3.0, 2.0], FillRule::EvenOdd)?, Location::Outside);
/// assert_eq!(polygon_locate(&star, [3.0, 2.0], FillRule::NonZero)?, Location::Inside);
/// assert_eq!(polygon_locate(&star, [3.0, 3.0], FillRule::NonZero)?, Location::OnBoundary);
/// # Ok::<(), kousa::Error>(())
/// ```
///
/// # Errors
/// A coordinate is NaN or past [`MAX_COORDINATE`](super::MAX_COORDINATE).
#[inline]
pub fn polygon_locate(ring: &[Point], point: Point, rule: FillRule) -> Result<Location> {
    match dispatch!(|isa| winding::winding(isa, ring, point)) {
        Some(winding) => Ok(rule.location(winding)),
        None => locate_with_care(ring, point, rule),
    }
}

#[inline(never)]
fn locate_with_care(ring: &[Point], point: Point, rule: FillRule) -> Result<Location> {
    match dispatch_narrow!(|isa| locate_on(isa, ring, point, rule)) {
        Some(location) if is_allowed(&point) => Ok(location),
        _ => {
            check::points(ring, format_args!("ring, "))?;
            check::point(point, format_args!("the point to locate"))?;
            Ok(Location::Outside)
        }
    }
}

#[inline(always)]
fn locate_on<I: Isa>(_: I, ring: &[Point], point: Point, rule: FillRule) -> Option<Location> {
    let mut budget = Budget::UNLIMITED;
    let locate = inlined!(|area: Outline| cast::locate::<I>(&area, point, rule, &mut budget));
    Some(Ring::new::<I>(ring)?.with_outline(locate))
}
