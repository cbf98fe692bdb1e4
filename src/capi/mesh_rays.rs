//! Rays against a mesh.

use std::ffi::c_void;
use std::ptr;

use super::boundary::*;
use super::mesh::KousaMesh;
use super::ray::{KousaHit, KousaHitD, KousaRay, KousaRayD};
use crate::Ray;
use crate::geometry::TriangleTree;
use crate::query::{self, Batched, Slots};

/// The nearest hit. A miss leaves `*hit` alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_intersect(
    mesh: *const KousaMesh,
    ray: *const KousaRay,
    hit: *mut KousaHit,
) -> bool {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { nearest::<Ray>(mesh, ray.cast(), hit.cast()) }
}

/// Whether there is any hit: the call for shadows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_occluded(mesh: *const KousaMesh, ray: *const KousaRay) -> bool {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { any::<Ray>(mesh, ray.cast()) }
}

/// Returns how many hits there are, and writes the nearest `capacity` of them, nearest first.
/// To only count them, pass NULL and 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_intersect_all(
    mesh: *const KousaMesh,
    ray: *const KousaRay,
    hits: *mut KousaHit,
    capacity: usize,
) -> usize {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { all::<Ray>(mesh, ray.cast(), hits.cast(), capacity) }
}

/// The nearest hit that `accept` agrees to, for alpha tests and masks. `accept` sees candidates in
/// any order, each at most once, and may make queries of its own. `user` is passed on to it, and
/// may be NULL. A miss leaves `*hit` alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_intersect_if(
    mesh: *const KousaMesh,
    ray: *const KousaRay,
    accept: Option<unsafe extern "C" fn(hit: *const KousaHit, user: *mut c_void) -> bool>,
    user: *mut c_void,
    hit: *mut KousaHit,
) -> bool {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { nearest_if::<Ray, _>(mesh, ray.cast(), accept, user, hit) }
}

/// Whether there is any hit that `accept` agrees to. It is called as in kousa_mesh_intersect_if.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_occluded_if(
    mesh: *const KousaMesh,
    ray: *const KousaRay,
    accept: Option<unsafe extern "C" fn(hit: *const KousaHit, user: *mut c_void) -> bool>,
    user: *mut c_void,
) -> bool {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { any_if::<Ray, _>(mesh, ray.cast(), accept, user) }
}

/// Writes the nearest hit of each of `count` rays to `hits`, with the id KOUSA_NO_ID for a miss, and
/// returns how many hit. The verdicts and ids are those of single calls, and a bad ray just misses.
///
/// This is the fastest way to trace. Pass 64 rays or more. It gains most where neighbouring rays
/// are alike, as those of a camera's tile are, but also on rays that aren't. It never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_intersect_many(
    mesh: *const KousaMesh,
    rays: *const KousaRay,
    count: usize,
    hits: *mut KousaHit,
) -> usize {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { nearest_many::<Ray>(mesh, rays.cast(), count, hits.cast()) }
}

/// Writes to `occluded` whether each of `count` rays has any hit, and returns how many have.
/// It is otherwise like kousa_mesh_intersect_many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_occluded_many(
    mesh: *const KousaMesh,
    rays: *const KousaRay,
    count: usize,
    occluded: *mut bool,
) -> usize {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { any_many::<Ray>(mesh, rays.cast(), count, occluded) }
}

/// As kousa_mesh_intersect, for a ray in doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_intersect_d(
    mesh: *const KousaMesh,
    ray: *const KousaRayD,
    hit: *mut KousaHitD,
) -> bool {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { nearest::<Ray<f64>>(mesh, ray.cast(), hit.cast()) }
}

/// As kousa_mesh_occluded, for a ray in doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_occluded_d(
    mesh: *const KousaMesh,
    ray: *const KousaRayD,
) -> bool {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { any::<Ray<f64>>(mesh, ray.cast()) }
}

/// As kousa_mesh_intersect_all, for a ray in doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_intersect_all_d(
    mesh: *const KousaMesh,
    ray: *const KousaRayD,
    hits: *mut KousaHitD,
    capacity: usize,
) -> usize {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { all::<Ray<f64>>(mesh, ray.cast(), hits.cast(), capacity) }
}

/// As kousa_mesh_intersect_if, for a ray in doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_intersect_if_d(
    mesh: *const KousaMesh,
    ray: *const KousaRayD,
    accept: Option<unsafe extern "C" fn(hit: *const KousaHitD, user: *mut c_void) -> bool>,
    user: *mut c_void,
    hit: *mut KousaHitD,
) -> bool {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { nearest_if::<Ray<f64>, _>(mesh, ray.cast(), accept, user, hit) }
}

/// As kousa_mesh_occluded_if, for a ray in doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_occluded_if_d(
    mesh: *const KousaMesh,
    ray: *const KousaRayD,
    accept: Option<unsafe extern "C" fn(hit: *const KousaHitD, user: *mut c_void) -> bool>,
    user: *mut c_void,
) -> bool {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { any_if::<Ray<f64>, _>(mesh, ray.cast(), accept, user) }
}

/// As kousa_mesh_intersect_many, for rays in doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_intersect_many_d(
    mesh: *const KousaMesh,
    rays: *const KousaRayD,
    count: usize,
    hits: *mut KousaHitD,
) -> usize {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { nearest_many::<Ray<f64>>(mesh, rays.cast(), count, hits.cast()) }
}

/// As kousa_mesh_occluded_many, for rays in doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_occluded_many_d(
    mesh: *const KousaMesh,
    rays: *const KousaRayD,
    count: usize,
    occluded: *mut bool,
) -> usize {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { any_many::<Ray<f64>>(mesh, rays.cast(), count, occluded) }
}

// The calls for either type of ray. In each, a pointer is null or valid as the header describes it,
// and `H` has the layout of the ray's hit.

type Accept<H> = Option<unsafe extern "C" fn(*const H, *mut c_void) -> bool>;

#[inline(always)]
unsafe fn triangles<'a>(mesh: *const KousaMesh) -> Option<&'a TriangleTree> {
    // SAFETY: the header asks for pointers that are null or valid.
    Some(&unsafe { mesh.as_ref() }?.0.data.triangles)
}

unsafe fn filter<T, H>(
    accept: Accept<H>,
    user: *mut c_void,
) -> Option<impl FnMut(&T, usize) -> bool> {
    // SAFETY: the caller's own function and pointer, with a hit that outlives the call.
    accept.map(|accept| move |hit: &T, _| unsafe { accept(ptr::from_ref(hit).cast(), user) })
}

#[inline(always)]
unsafe fn nearest<R: Batched>(mesh: *const KousaMesh, ray: *const R, hit: *mut R::Hit) -> bool {
    // SAFETY: the header asks for pointers that are null or valid.
    answer(|| unsafe {
        let (mesh, ray, slot) = (triangles(mesh)?, ray.as_ref()?, try_output(hit)?);
        Some(query::nearest_into(mesh, ray, None, slot))
    })
}

#[inline(always)]
unsafe fn any<R: Batched>(mesh: *const KousaMesh, ray: *const R) -> bool {
    // SAFETY: the header asks for pointers that are null or valid.
    answer(|| unsafe { Some(query::any(triangles(mesh)?, ray.as_ref()?, None)) })
}

unsafe fn all<R: Batched>(
    mesh: *const KousaMesh,
    ray: *const R,
    hits: *mut R::Hit,
    capacity: usize,
) -> usize {
    // SAFETY: the header asks for pointers that are null or valid.
    answer(|| unsafe {
        let slots = try_output_array(hits, capacity)?;
        Some(query::all(triangles(mesh)?, ray.as_ref()?, None, slots))
    })
}

unsafe fn nearest_if<R: Batched, H>(
    mesh: *const KousaMesh,
    ray: *const R,
    accept: Accept<H>,
    user: *mut c_void,
    hit: *mut H,
) -> bool {
    // SAFETY: the header asks for pointers that are null or valid. `accept` may change the ray and
    // the hit, so neither is borrowed meanwhile.
    answer(|| unsafe {
        let (mesh, ray) = (triangles(mesh)?, *ray.as_ref()?);
        let accept = &mut filter(accept, user).filter(|_| !hit.is_null())?;
        let best = query::nearest(mesh, &ray, Some(accept))?;
        hit.cast::<R::Hit>().write(best);
        Some(true)
    })
}

unsafe fn any_if<R: Batched, H>(
    mesh: *const KousaMesh,
    ray: *const R,
    accept: Accept<H>,
    user: *mut c_void,
) -> bool {
    // SAFETY: the header asks for pointers that are null or valid. The ray is copied, as `accept` may change it.
    answer(|| unsafe {
        let (mesh, ray) = (triangles(mesh)?, *ray.as_ref()?);
        Some(query::any(mesh, &ray, Some(&mut filter(accept, user)?)))
    })
}

unsafe fn nearest_many<R: Batched>(
    mesh: *const KousaMesh,
    rays: *const R,
    count: usize,
    hits: *mut R::Hit,
) -> usize {
    answer(|| {
        // SAFETY: the header asks for pointers that are null or valid.
        let (mesh, (rays, slots)) = unsafe { (triangles(mesh)?, try_batch(rays, hits, count)?) };
        Some(query::nearest_many(mesh, rays, None, Slots::Plain(slots)))
    })
}

unsafe fn any_many<R: Batched>(
    mesh: *const KousaMesh,
    rays: *const R,
    count: usize,
    occluded: *mut bool,
) -> usize {
    // SAFETY: the header asks for pointers that are null or valid.
    answer(|| unsafe {
        let (rays, slots) = try_batch(rays, occluded, count)?;
        Some(query::any_many(triangles(mesh)?, rays, None, slots))
    })
}
