//! Rays against a mesh.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;

use super::boundary::*;
use super::mesh::KousaMesh;
use super::ray::{KousaHit, KousaHitD, KousaRay, KousaRayD};
use crate::geometry::TriangleTree;
use crate::query::{self, Batched, Slots};
use crate::{Hit, Ray};

/// The nearest hit. A miss leaves `*hit` alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_intersect(
    mesh: *const KousaMesh,
    ray: *const KousaRay,
    hit: *mut KousaHit,
) -> bool {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { nearest::<f32>(mesh, ray.cast(), hit.cast()) }
}

/// Whether there is any hit: the call for shadows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_occluded(mesh: *const KousaMesh, ray: *const KousaRay) -> bool {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { any::<f32>(mesh, ray.cast()) }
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
    unsafe { all::<f32>(mesh, ray.cast(), hits.cast(), capacity) }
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
    unsafe { nearest_if::<f32, _>(mesh, ray.cast(), accept, user, hit) }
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
    unsafe { any_if::<f32, _>(mesh, ray.cast(), accept, user) }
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
    unsafe { nearest_many::<f32>(mesh, rays.cast(), count, hits.cast()) }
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
    unsafe { any_many::<f32>(mesh, rays.cast(), count, occluded) }
}

/// As kousa_mesh_intersect, for a ray in doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_intersect_d(
    mesh: *const KousaMesh,
    ray: *const KousaRayD,
    hit: *mut KousaHitD,
) -> bool {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { nearest::<f64>(mesh, ray.cast(), hit.cast()) }
}

/// As kousa_mesh_occluded, for a ray in doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_occluded_d(
    mesh: *const KousaMesh,
    ray: *const KousaRayD,
) -> bool {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { any::<f64>(mesh, ray.cast()) }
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
    unsafe { all::<f64>(mesh, ray.cast(), hits.cast(), capacity) }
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
    unsafe { nearest_if::<f64, _>(mesh, ray.cast(), accept, user, hit) }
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
    unsafe { any_if::<f64, _>(mesh, ray.cast(), accept, user) }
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
    unsafe { nearest_many::<f64>(mesh, rays.cast(), count, hits.cast()) }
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
    unsafe { any_many::<f64>(mesh, rays.cast(), count, occluded) }
}

// The calls in either precision. In each, a pointer is null or valid as the header describes it,
// and `H` has the layout of a `Hit<T>`.

type Accept<H> = Option<unsafe extern "C" fn(*const H, *mut c_void) -> bool>;

#[inline(always)]
unsafe fn arguments<'a, T>(
    mesh: *const KousaMesh,
    ray: *const Ray<T>,
) -> Option<(&'a TriangleTree, &'a Ray<T>)> {
    // SAFETY: the header asks for pointers that are null or valid.
    unsafe { Some((&mesh.as_ref()?.0.data.triangles, ray.as_ref()?)) }
}

unsafe fn filter<T, H>(
    accept: Accept<H>,
    user: *mut c_void,
) -> Option<impl FnMut(&Hit<T>, usize) -> bool> {
    // SAFETY: the caller's own function and pointer, with a hit that outlives the call.
    accept.map(|accept| move |hit: &Hit<T>, _| unsafe { accept(ptr::from_ref(hit).cast(), user) })
}

#[inline(always)]
unsafe fn nearest<T>(
    mesh: *const KousaMesh,
    ray: *const Ray<T>,
    hit: *mut MaybeUninit<Hit<T>>,
) -> bool
where
    Ray<T>: Batched<Hit = Hit<T>>,
{
    answer(|| {
        // SAFETY: the header asks for pointers that are null or valid.
        let ((mesh, ray), slot) = unsafe { (arguments(mesh, ray)?, hit.as_mut()?) };
        Some(query::nearest_into(mesh, ray, None, slot))
    })
}

#[inline(always)]
unsafe fn any<T>(mesh: *const KousaMesh, ray: *const Ray<T>) -> bool
where
    Ray<T>: Batched<Hit = Hit<T>>,
{
    // SAFETY: the header asks for pointers that are null or valid.
    answer(|| unsafe { arguments(mesh, ray) }.map(|(mesh, ray)| query::any(mesh, ray, None)))
}

unsafe fn all<T>(
    mesh: *const KousaMesh,
    ray: *const Ray<T>,
    hits: *mut Hit<T>,
    capacity: usize,
) -> usize
where
    Ray<T>: Batched<Hit = Hit<T>>,
{
    answer(|| {
        // SAFETY: the header asks for pointers that are null or valid.
        let ((mesh, ray), slots) =
            unsafe { (arguments(mesh, ray)?, try_output_array(hits, capacity)?) };
        Some(query::all(mesh, ray, None, slots))
    })
}

unsafe fn nearest_if<T, H>(
    mesh: *const KousaMesh,
    ray: *const Ray<T>,
    accept: Accept<H>,
    user: *mut c_void,
    hit: *mut H,
) -> bool
where
    Ray<T>: Batched<Hit = Hit<T>>,
{
    answer(|| {
        // SAFETY: the header asks for pointers that are null or valid. The ray is copied, as `accept` may change it.
        let ((mesh, &ray), accept) = unsafe { (arguments(mesh, ray)?, filter(accept, user)) };
        let best = query::nearest(mesh, &ray, Some(&mut accept.filter(|_| !hit.is_null())?))?;
        // SAFETY: not null, and the header asks that it be valid.
        unsafe { hit.cast::<Hit<T>>().write(best) };
        Some(true)
    })
}

unsafe fn any_if<T, H>(
    mesh: *const KousaMesh,
    ray: *const Ray<T>,
    accept: Accept<H>,
    user: *mut c_void,
) -> bool
where
    Ray<T>: Batched<Hit = Hit<T>>,
{
    answer(|| {
        // SAFETY: the header asks for pointers that are null or valid. The ray is copied, as `accept` may change it.
        let ((mesh, &ray), mut accept) = unsafe { (arguments(mesh, ray)?, filter(accept, user)?) };
        Some(query::any(mesh, &ray, Some(&mut accept)))
    })
}

unsafe fn nearest_many<T>(
    mesh: *const KousaMesh,
    rays: *const Ray<T>,
    count: usize,
    hits: *mut Hit<T>,
) -> usize
where
    Ray<T>: Batched<Hit = Hit<T>>,
{
    answer(|| {
        // SAFETY: the header asks for pointers that are null or valid.
        let (mesh, (rays, slots)) = unsafe { (mesh.as_ref()?, try_batch(rays, hits, count)?) };
        Some(query::nearest_many(
            &mesh.0.data.triangles,
            rays,
            None,
            Slots::Plain(slots),
        ))
    })
}

unsafe fn any_many<T>(
    mesh: *const KousaMesh,
    rays: *const Ray<T>,
    count: usize,
    occluded: *mut bool,
) -> usize
where
    Ray<T>: Batched<Hit = Hit<T>>,
{
    answer(|| {
        // SAFETY: the header asks for pointers that are null or valid.
        let (mesh, (rays, slots)) = unsafe { (mesh.as_ref()?, try_batch(rays, occluded, count)?) };
        Some(query::any_many(&mesh.0.data.triangles, rays, None, slots))
    })
}
