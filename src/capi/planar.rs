//! Shapes in the plane, for C.

use std::ffi::c_void;
use std::mem::{MaybeUninit, transmute};

use super::boundary::*;
use super::status::*;
use crate::planar::{self, FillRule, Location, Overlap, Shape, ShapeKind};

/// How two shapes meet. The verdict is exact, with one allowance: where a shape's own outline
/// crosses or runs over itself, a touch at that very place may be called KOUSA_OVERLAPPING.
pub type KousaOverlap = u32;
/// They share no point. An empty shape is disjoint from everything.
pub const KOUSA_DISJOINT: KousaOverlap = 0;
/// They share points, but only through a boundary.
pub const KOUSA_TOUCHING: KousaOverlap = 1;
/// Their interiors share a point, or the outline of one area enters the interior of another.
pub const KOUSA_OVERLAPPING: KousaOverlap = 2;

/// Where a point lies in a shape.
pub type KousaLocation = u32;
/// It is no point of the shape.
pub const KOUSA_OUTSIDE: KousaLocation = 0;
/// On an area's outline, or where an odd number of lines end.
pub const KOUSA_ON_BOUNDARY: KousaLocation = 1;
/// In the interior, which takes in the rest of a line, and each of a set of points.
pub const KOUSA_INSIDE: KousaLocation = 2;

/// Which points a ring that crosses itself fills.
pub type KousaFillRule = u32;
/// Those from which a ray crosses the ring an odd number of times.
pub const KOUSA_EVEN_ODD: KousaFillRule = 0;
/// Those around which the ring winds.
pub const KOUSA_NON_ZERO: KousaFillRule = 1;

// The answers cross the boundary by a cast.
const _: () = assert!(
    Overlap::Disjoint as u32 == KOUSA_DISJOINT
        && Overlap::Touching as u32 == KOUSA_TOUCHING
        && Overlap::Overlapping as u32 == KOUSA_OVERLAPPING
        && Location::Outside as u32 == KOUSA_OUTSIDE
        && Location::OnBoundary as u32 == KOUSA_ON_BOUNDARY
        && Location::Inside as u32 == KOUSA_INSIDE
);

/// What the parts of a shape are.
pub type KousaShapeKind = u32;
/// Rings, filled together by the even-odd rule, so holes and islands are just more rings. A ring
/// may run either way, be concave, cross itself, repeat points, and repeat its first point at the
/// end or not. All of the outline is boundary, spikes and rings of one or two points included.
pub const KOUSA_AREA: KousaShapeKind = 0;
/// Open polylines. Their boundary is where an odd number of them end.
pub const KOUSA_LINES: KousaShapeKind = 1;
/// Runs of separate points, which are all interior.
pub const KOUSA_POINTS: KousaShapeKind = 2;

/// An area, lines or points, indexed for repeated queries.
pub struct KousaShape;

/// A [`Shape`] is one pointer, and that is its handle: a box around it would cost a cache miss.
///
/// # Safety
/// `handle` is null, or a live shape.
#[inline(always)]
unsafe fn shape_of(handle: &*const KousaShape) -> Option<&Shape> {
    // SAFETY: `Option<Shape>` has the layout of a pointer, with null for `None`.
    unsafe { &*std::ptr::from_ref(handle).cast::<Option<Shape>>() }.as_ref()
}

/// # Safety
/// As for [`array`], and each item is null or a live shape.
pub(super) unsafe fn shape_array<'a>(
    shapes: *const *const KousaShape,
    count: usize,
) -> Checked<impl Iterator<Item = &'a Shape>> {
    // SAFETY: `shapes` is null, or holds `count` items until the call returns.
    let shapes = unsafe { array(shapes, count, "shapes") }?;
    if let Some(index) = shapes.iter().position(|shape| shape.is_null()) {
        let text = format_args!("shape {index} is NULL");
        return Err(Failure::new(KOUSA_NULL_POINTER, text));
    }
    // SAFETY: not null, and so live.
    let live = |shape| unsafe { shape_of(shape).unwrap_unchecked() };
    Ok(shapes.iter().map(live))
}

/// Whether two rings (see KOUSA_AREA) share a point. `a` and `b` hold `x, y` pairs, and the counts
/// are in points. Rings of up to 64 points never allocate. Larger ones do only when they are hard,
/// and if the allocator refuses, the answer just takes longer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_polygons_intersect(
    a: *const f64,
    a_count: usize,
    b: *const f64,
    b_count: usize,
    meet: Option<&mut MaybeUninit<bool>>,
) -> KousaStatus {
    status(|| {
        // SAFETY: `a` is null, or holds its count of points until the call returns.
        let a = unsafe { array(a.cast(), a_count, "a") }?;
        // SAFETY: the same.
        let b = unsafe { array(b.cast(), b_count, "b") }?;
        needed(meet, "meet")?.write(planar::polygons_intersect(a, b)?);
        Ok(())
    })
}

/// Whether two rings are disjoint, only touch, or overlap. Otherwise as kousa_polygons_intersect.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_polygons_overlap(
    a: *const f64,
    a_count: usize,
    b: *const f64,
    b_count: usize,
    overlap: Option<&mut MaybeUninit<KousaOverlap>>,
) -> KousaStatus {
    status(|| {
        // SAFETY: `a` is null, or holds its count of points until the call returns.
        let a = unsafe { array(a.cast(), a_count, "a") }?;
        // SAFETY: the same.
        let b = unsafe { array(b.cast(), b_count, "b") }?;
        needed(overlap, "overlap")?.write(planar::polygons_overlap(a, b)? as KousaOverlap);
        Ok(())
    })
}

/// Where the point `x, y` lies in a ring of `count` points. It never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_polygon_locate(
    ring: *const f64,
    count: usize,
    x: f64,
    y: f64,
    rule: KousaFillRule,
    location: Option<&mut MaybeUninit<KousaLocation>>,
) -> KousaStatus {
    status(|| {
        // SAFETY: `ring` is null, or holds `count` points until the call returns.
        let ring = unsafe { array(ring.cast(), count, "ring") }?;
        let location = needed(location, "location")?;
        let rule = match rule {
            KOUSA_EVEN_ODD => FillRule::EvenOdd,
            KOUSA_NON_ZERO => FillRule::NonZero,
            _ => outside_enum("rule", rule, "KOUSA_EVEN_ODD or KOUSA_NON_ZERO")?,
        };
        location.write(planar::polygon_locate(ring, [x, y], rule)? as KousaLocation);
        Ok(())
    })
}

/// Copies and indexes a shape. `points` holds `point_count` pairs `x, y`: the parts, one after
/// another. `part_sizes` holds each part's number of points, which may be 0, and these must add up
/// to `point_count`. Free the shape with kousa_shape_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_shape_new(
    kind: KousaShapeKind,
    points: *const f64,
    point_count: usize,
    part_sizes: *const usize,
    part_count: usize,
    shape: Option<&mut MaybeUninit<*mut KousaShape>>,
) -> KousaStatus {
    status(|| {
        // SAFETY: `points` is null, or holds `point_count` points until the call returns.
        let mut points = unsafe { array(points.cast(), point_count, "points") }?;
        // SAFETY: `part_sizes` is null, or holds `part_count` items until the call returns.
        let sizes = unsafe { array(part_sizes, part_count, "part_sizes") }?;
        let shape = needed(shape, "shape")?;
        let kind = match kind {
            KOUSA_AREA => ShapeKind::Area,
            KOUSA_LINES => ShapeKind::Lines,
            KOUSA_POINTS => ShapeKind::Points,
            _ => outside_enum("kind", kind, "KOUSA_AREA, KOUSA_LINES or KOUSA_POINTS")?,
        };
        check_sizes(sizes, point_count)?;
        let part = |&size: &usize| points.split_off(..size).unwrap_or_default();
        let made = Shape::new(kind, sizes.iter().map(part))?;
        // SAFETY: a shape is one pointer, which the caller now owns.
        shape.write(unsafe { transmute::<Shape, *mut KousaShape>(made) });
        Ok(())
    })
}

fn check_sizes(sizes: &[usize], point_count: usize) -> crate::Result<()> {
    let mut left = point_count;
    for (part, &size) in sizes.iter().enumerate() {
        if size > left {
            refuse!(InvalidArgument: "part {part}: size {size}, but only {left} of the {point_count} points are left");
        }
        left -= size;
    }
    if left != 0 {
        let sum = point_count - left;
        refuse!(InvalidArgument: "part_sizes add up to {sum}, but there are {point_count} points");
    }
    Ok(())
}

/// Frees a shape. A layer that shares it keeps its contents. NULL does nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_shape_free(shape: *mut KousaShape) {
    // SAFETY: null or from `kousa_shape_new`, and not used again.
    drop(unsafe { transmute::<*mut KousaShape, Option<Shape>>(shape) });
}

/// The memory that a shape holds, or 0 for NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_shape_bytes(shape: *const KousaShape) -> usize {
    // SAFETY: `shape` is null, or came from `kousa_shape_new` and is not yet freed.
    answer(|| Some(unsafe { shape_of(&shape) }?.bytes()))
}

/// Whether two shapes share a point. Only hard pairs of large shapes allocate, and if the
/// allocator refuses, the answer just takes longer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_shapes_intersect(
    a: *const KousaShape,
    b: *const KousaShape,
) -> bool {
    // SAFETY: each handle is null, or came from `kousa_shape_new` and is not yet freed.
    let (a, b) = unsafe { (shape_of(&a), shape_of(&b)) };
    answer(|| Some(a?.intersects(b?)))
}

/// Whether two shapes are disjoint, only touch, or overlap. Otherwise as kousa_shapes_intersect.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_shapes_overlap(
    a: *const KousaShape,
    b: *const KousaShape,
) -> KousaOverlap {
    // SAFETY: each handle is null, or came from `kousa_shape_new` and is not yet freed.
    let (a, b) = unsafe { (shape_of(&a), shape_of(&b)) };
    answer(|| Some(a?.overlap(b?) as KousaOverlap))
}

/// Whether every point of `b` is a point of `a`, for any two kinds. It is false if `b` is empty.
/// An area is its even-odd fill with its whole outline. The verdict is exact, also where parts share
/// an edge or an outline crosses itself. It allocates as kousa_shapes_intersect does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_shape_covers(a: *const KousaShape, b: *const KousaShape) -> bool {
    // SAFETY: each handle is null, or came from `kousa_shape_new` and is not yet freed.
    let (a, b) = unsafe { (shape_of(&a), shape_of(&b)) };
    answer(|| Some(a?.covers(b?)))
}

/// Where the point `x, y` lies in a shape. It never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_shape_locate(
    shape: *const KousaShape,
    x: f64,
    y: f64,
) -> KousaLocation {
    // SAFETY: `shape` is null, or came from `kousa_shape_new` and is not yet freed.
    answer(|| Some(unsafe { shape_of(&shape) }?.locate([x, y]) as KousaLocation))
}

/// Writes to `locations` where each of `count` pairs `x, y` lies in a shape. It never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_shape_locate_many(
    shape: *const KousaShape,
    points: *const f64,
    count: usize,
    locations: *mut KousaLocation,
) -> KousaStatus {
    status(|| {
        // SAFETY: `shape` is null, or came from `kousa_shape_new` and is not yet freed.
        let shape = needed(unsafe { shape_of(&shape) }, "shape")?;
        // SAFETY: `points` is null, or holds `count` points until the call returns.
        let points = unsafe { array(points.cast(), count, "points") }?;
        // SAFETY: `locations` is null, or has room for `count` answers and overlaps no input.
        let locations = unsafe { room(locations, count, "locations") }?;
        for (place, location) in locations.iter_mut().zip(shape.locate_many(points)?) {
            place.write(location as KousaLocation);
        }
        Ok(())
    })
}

/// Calls `visit` once for each pair of indices `a < b` whose shapes are `at_least` KOUSA_TOUCHING,
/// or KOUSA_OVERLAPPING, until it returns false. The order is the same on every run. None of the
/// `count` shapes may be NULL; `user` may. It allocates an index. A call that fails has not called
/// `visit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_shapes_pairs(
    shapes: *const *const KousaShape,
    count: usize,
    at_least: KousaOverlap,
    visit: Option<unsafe extern "C" fn(a: usize, b: usize, user: *mut c_void) -> bool>,
    user: *mut c_void,
) -> KousaStatus {
    status(|| {
        // SAFETY: `shapes` is null or holds `count` handles, each null or not yet freed.
        let shapes = unsafe { shape_array(shapes, count) }?;
        let visit = needed(visit, "visit")?;
        let at_least = match at_least {
            KOUSA_TOUCHING => Overlap::Touching,
            KOUSA_OVERLAPPING => Overlap::Overlapping,
            _ => outside_enum("at_least", at_least, "KOUSA_TOUCHING or KOUSA_OVERLAPPING")?,
        };
        // SAFETY: `visit` has this signature, and accepts the `user` that came with it.
        let visit = |a, b| go_on(unsafe { visit(a, b, user) });
        Ok(planar::pairs(shapes, at_least, visit)?)
    })
}
