//! Points and meshes against meshes.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use super::boundary::*;
use super::mesh::KousaMesh;
use super::planar::KousaLocation;
use super::ray::{Twin, twins};
use super::status::{Failure, KousaStatus};
use crate::Closest;

/// The point of a mesh that is nearest to another.
///
/// It is a measurement, not a verdict: `distance` is within 64 * DBL_EPSILON * reach of the least,
/// slivers included, where reach runs to the farthest corner of this triangle or of the truly
/// nearest. Within that bound, `id` and the test against the radius may vary with the BVH and the CPU.
#[repr(C)]
pub struct KousaClosest {
    /// (1 - u - v) * v0 + u * v1 + v * v2, with its own rounding.
    point: [f64; 3],
    distance: f64,
    u: f64,
    v: f64,
    id: u32,
}

twins! { KousaClosest = Closest: point distance u v id; }

/// Writes how many edges are open: an odd number of triangles have them, going by coordinates. A mesh
/// with none is closed. Triangles of zero area count here, but an edge whose ends are equal doesn't.
///
/// The first call of this, kousa_mesh_locate or kousa_mesh_locate_many may allocate: it surveys the
/// mesh, safely among threads, and the mesh keeps the result. A refit keeps the edges' part of it
/// if the same corners are still equal.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_mesh_open_edges(
    mesh: Option<&KousaMesh>,
    count: Option<&mut MaybeUninit<usize>>,
) -> KousaStatus {
    status(|| {
        let (mesh, count) = (needed(mesh, "mesh")?, needed(count, "count")?);
        count.write(mesh.0.open_edges()?);
        Ok(())
    })
}

/// Where a point of three doubles lies. It is KOUSA_ON_BOUNDARY exactly if it is on a triangle, and
/// KOUSA_OUTSIDE beyond the mesh's bounds. For any other point:
///
/// - On a closed mesh with no self pairs, windings don't matter and a cavity is outside.
/// - On any other mesh it is inside if its generalised winding number is above 1/2 in magnitude, so an
///   overlap is inside and a hole doesn't let the outside in. Neighbours across an edge that only they
///   share are first wound as most of their area is, and a closed shell that meets no other triangle
///   is wound by its nesting.
/// - A closed mesh whose edges don't cancel even then goes by the parity of crossings.
///
/// A closed mesh is answered exactly. On an open one, a number within 0.05 of 1/2 may go either way.
/// If there is no memory for the survey, this goes by parity and sets the last error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_locate(
    mesh: Option<&KousaMesh>,
    point: *const f64,
) -> KousaLocation {
    // SAFETY: null or valid, as the header asks.
    let point = unsafe { point.cast::<[f64; 3]>().as_ref() };
    let report = |error| _ = Failure::from(error);
    answer(|| Some(mesh?.0.locate_or_report(*point?, report) as KousaLocation))
}

/// Writes the location of each of `count` points `x, y, z`, as kousa_mesh_locate gives it. It fails if
/// there is no memory for the survey.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_locate_many(
    mesh: Option<&KousaMesh>,
    points: *const f64,
    count: usize,
    locations: *mut KousaLocation,
) -> KousaStatus {
    status(|| {
        let mesh = needed(mesh, "mesh")?;
        // SAFETY: null or valid, as the header asks.
        let points = unsafe { array(points.cast(), count, "points") }?;
        // SAFETY: the same.
        let slots = unsafe { room(locations, count, "locations") }?;
        let write = |place: usize, location| _ = slots[place].write(location as KousaLocation);
        Ok(mesh.0.locate_each(points, write)?)
    })
}

/// Finds the mesh's nearest point to one of three doubles, within `radius`, which may be INFINITY.
/// If there is none, or the radius is negative, it says false and leaves `*closest` alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_closest(
    mesh: Option<&KousaMesh>,
    point: *const f64,
    radius: f64,
    closest: *mut KousaClosest,
) -> bool {
    // SAFETY: null or valid, as the header asks. The point is copied, so it may lie in the output.
    answer(|| unsafe {
        let (&point, slot) = (point.cast::<[f64; 3]>().as_ref()?, NonNull::new(closest)?);
        slot.cast().write(mesh?.0.closest(point, radius)?);
        Some(true)
    })
}

/// Writes the nearest point to each of `count` points `x, y, z`, with the id KOUSA_NO_ID where there
/// is none within `radius`. Returns how many were found.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_closest_many(
    mesh: Option<&KousaMesh>,
    points: *const f64,
    count: usize,
    radius: f64,
    closest: *mut KousaClosest,
) -> usize {
    // SAFETY: null or valid, as the header asks.
    let (points, slots) = unsafe { batch(points.cast(), closest.cast(), count) };
    let write = |k: usize, found: Option<Closest>| _ = slots[k].write(found.unwrap_or_default());
    answer(|| Some(mesh?.0.closest_each(points, radius, write)))
}

/// Calls `visit` once with the ids of each pair of closed triangles that share a point, until it
/// returns false. It is exact, coplanar pairs included. `user` is passed on, and may be NULL.
///
/// `b_to_a` is NULL, or 16 doubles like a KousaInstance's transform, which move `b` without
/// rounding. A determinant of zero is refused. A call that fails has not called `visit`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_meshes_pairs(
    a: Option<&KousaMesh>,
    b: Option<&KousaMesh>,
    b_to_a: *const f64,
    visit: Option<unsafe extern "C" fn(in_a: u32, in_b: u32, user: *mut c_void) -> bool>,
    user: *mut c_void,
) -> KousaStatus {
    status(|| {
        let (a, b) = (&needed(a, "a")?.0, &needed(b, "b")?.0);
        // SAFETY: null or valid, as the header asks.
        let b_to_a = unsafe { b_to_a.cast::<[f64; 16]>().as_ref() }.copied();
        let visit = needed(visit, "visit")?;
        // SAFETY: the caller's own function and pointer.
        let visit = |in_a, in_b| go_on(unsafe { visit(in_a, in_b, user) });
        Ok(a.pairs(b, b_to_a.as_ref(), visit)?)
    })
}

/// Writes the nearest points of two surfaces: first on `a`, and then on `b`. Both are in the space of `a`,
/// and both have the distance. `b_to_a` is as in kousa_meshes_pairs. The distance is 0 exactly when that
/// call would visit a pair, and otherwise it is positive.
///
/// The distance and the points are within 128 * DBL_EPSILON * reach, where reach runs from the origin to
/// the farthest corner of either mesh's bounds. The matrix and that corner of `b` count as if none of
/// their numbers were negative.
///
/// If nothing is within `radius`, which may be INFINITY, both ids are KOUSA_NO_ID. Within the bound that
/// test may go either way, but a radius of 0 is exact. A negative radius finds nothing, and NaN is refused.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_meshes_closest(
    a: Option<&KousaMesh>,
    b: Option<&KousaMesh>,
    b_to_a: *const f64,
    radius: f64,
    closest: *mut KousaClosest,
) -> KousaStatus {
    status(|| {
        let (a, b) = (&needed(a, "a")?.0, &needed(b, "b")?.0);
        // SAFETY: null or valid, as the header asks.
        let b_to_a = unsafe { b_to_a.cast::<[f64; 16]>().as_ref() }.copied();
        // SAFETY: the same. The matrix has been copied, so it may lie in the output.
        let closest = unsafe { room(closest.cast::<[Closest; 2]>(), 1, "closest") }?;
        closest[0].write(a.clearance(b, b_to_a.as_ref(), radius)?.unwrap_or_default());
        Ok(())
    })
}

/// Calls `visit` once, with a <= b, for each pair of triangles that share more than a common corner
/// or a common edge, until it returns false. It is exact. Corners are common when their coordinates
/// are equal, so a soup from an STL file works. Two copies of one triangle are a pair.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_self_pairs(
    mesh: Option<&KousaMesh>,
    visit: Option<unsafe extern "C" fn(a: u32, b: u32, user: *mut c_void) -> bool>,
    user: *mut c_void,
) -> KousaStatus {
    status(|| {
        let (mesh, visit) = (&needed(mesh, "mesh")?.0, needed(visit, "visit")?);
        // SAFETY: the caller's own function and pointer.
        mesh.self_pairs(|a, b| go_on(unsafe { visit(a, b, user) }));
        Ok(())
    })
}
