//! Rays against a mesh.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};

use super::boundary::*;
use super::mesh::KousaMesh;
use super::ray::{KousaHit, KousaHitD, KousaRay, KousaRayD, Twin, copied, slot};
use crate::Ray;
use crate::geometry::TriangleTree;
use crate::query::{self, Slots::Plain};
use crate::ray::GivenRay;

/// The nearest hit. A miss leaves `*hit` alone.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_mesh_intersect(
    mesh: Option<&KousaMesh>,
    ray: Option<&KousaRay>,
    hit: Option<&mut MaybeUninit<KousaHit>>,
) -> bool {
    let (ray, hit) = (ray.map(Twin::twin), hit.map(slot));
    answer(|| Some(query::nearest_into(mesh?.tree(), ray?, None, hit?)))
}

/// Whether there is any hit: the call for shadows.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_mesh_occluded(mesh: Option<&KousaMesh>, ray: Option<&KousaRay>) -> bool {
    answer(|| Some(query::any(mesh?.tree(), ray?.twin(), None)))
}

/// Returns how many hits there are, and writes the nearest `capacity` of them, nearest first.
/// To only count them, pass NULL and 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_intersect_all(
    mesh: Option<&KousaMesh>,
    ray: Option<&KousaRay>,
    hits: *mut KousaHit,
    capacity: usize,
) -> usize {
    // SAFETY: each array is null or valid, as the header asks.
    let hits = unsafe { try_room(hits.cast(), capacity) };
    answer(|| Some(query::all(mesh?.tree(), ray?.twin(), None, hits?)))
}

/// The nearest hit that `accept` agrees to, for alpha tests and masks. `accept` sees candidates in
/// any order, each at most once, and may make queries of its own. `user` is passed on to it, and
/// may be NULL. A miss leaves `*hit` alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_intersect_if(
    mesh: Option<&KousaMesh>,
    ray: *const KousaRay,
    accept: Option<unsafe extern "C" fn(hit: *const KousaHit, user: *mut c_void) -> bool>,
    user: *mut c_void,
    hit: *mut KousaHit,
) -> bool {
    // SAFETY: the pointers are as the header asks.
    unsafe { nearest_if(mesh, ray, filter(accept, user), hit) }
}

/// Whether there is any hit that `accept` agrees to. It is called as in kousa_mesh_intersect_if.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_occluded_if(
    mesh: Option<&KousaMesh>,
    ray: *const KousaRay,
    accept: Option<unsafe extern "C" fn(hit: *const KousaHit, user: *mut c_void) -> bool>,
    user: *mut c_void,
) -> bool {
    // SAFETY: the pointers are as the header asks.
    let (ray, filter) = unsafe { (copied(ray), filter(accept, user)) };
    answer(|| Some(query::any(mesh?.tree(), &ray?, Some(&mut filter?))))
}

/// Writes the nearest hit of each of `count` rays to `hits`, with the id KOUSA_NO_ID for a miss, and
/// returns how many hit. The verdicts and ids are those of single calls, and a bad ray just misses.
///
/// This is the fastest way to trace. Pass 64 rays or more. It gains most where neighbouring rays
/// are alike, as those of a camera's tile are, but also on rays that aren't. It never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_intersect_many(
    mesh: Option<&KousaMesh>,
    rays: *const KousaRay,
    count: usize,
    hits: *mut KousaHit,
) -> usize {
    // SAFETY: each array is null or valid, as the header asks.
    let (rays, hits) = unsafe { batch(rays.cast::<Ray>(), hits.cast(), count) };
    answer(|| Some(query::nearest_many(mesh?.tree(), rays, None, Plain(hits))))
}

/// Writes to `occluded` whether each of `count` rays has any hit, and returns how many have.
/// It is otherwise like kousa_mesh_intersect_many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_occluded_many(
    mesh: Option<&KousaMesh>,
    rays: *const KousaRay,
    count: usize,
    occluded: *mut bool,
) -> usize {
    // SAFETY: each array is null or valid, as the header asks.
    let (rays, slots) = unsafe { batch(rays.cast::<Ray>(), occluded, count) };
    answer(|| Some(query::any_many(mesh?.tree(), rays, None, slots)))
}

/// As kousa_mesh_intersect, for a ray in doubles.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_mesh_intersect_d(
    mesh: Option<&KousaMesh>,
    ray: Option<&KousaRayD>,
    hit: Option<&mut MaybeUninit<KousaHitD>>,
) -> bool {
    let (ray, hit) = (ray.map(Twin::twin), hit.map(slot));
    answer(|| Some(query::nearest_into(mesh?.tree(), ray?, None, hit?)))
}

/// As kousa_mesh_occluded, for a ray in doubles.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_mesh_occluded_d(mesh: Option<&KousaMesh>, ray: Option<&KousaRayD>) -> bool {
    answer(|| Some(query::any(mesh?.tree(), ray?.twin(), None)))
}

/// As kousa_mesh_intersect_all, for a ray in doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_intersect_all_d(
    mesh: Option<&KousaMesh>,
    ray: Option<&KousaRayD>,
    hits: *mut KousaHitD,
    capacity: usize,
) -> usize {
    // SAFETY: each array is null or valid, as the header asks.
    let hits = unsafe { try_room(hits.cast(), capacity) };
    answer(|| Some(query::all(mesh?.tree(), ray?.twin(), None, hits?)))
}

/// As kousa_mesh_intersect_if, for a ray in doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_intersect_if_d(
    mesh: Option<&KousaMesh>,
    ray: *const KousaRayD,
    accept: Option<unsafe extern "C" fn(hit: *const KousaHitD, user: *mut c_void) -> bool>,
    user: *mut c_void,
    hit: *mut KousaHitD,
) -> bool {
    // SAFETY: the pointers are as the header asks.
    unsafe { nearest_if(mesh, ray, filter(accept, user), hit) }
}

/// As kousa_mesh_occluded_if, for a ray in doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_occluded_if_d(
    mesh: Option<&KousaMesh>,
    ray: *const KousaRayD,
    accept: Option<unsafe extern "C" fn(hit: *const KousaHitD, user: *mut c_void) -> bool>,
    user: *mut c_void,
) -> bool {
    // SAFETY: the pointers are as the header asks.
    let (ray, filter) = unsafe { (copied(ray), filter(accept, user)) };
    answer(|| Some(query::any(mesh?.tree(), &ray?, Some(&mut filter?))))
}

/// As kousa_mesh_intersect_many, for rays in doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_intersect_many_d(
    mesh: Option<&KousaMesh>,
    rays: *const KousaRayD,
    count: usize,
    hits: *mut KousaHitD,
) -> usize {
    // SAFETY: each array is null or valid, as the header asks.
    let (rays, hits) = unsafe { batch(rays.cast::<Ray<f64>>(), hits.cast(), count) };
    answer(|| Some(query::nearest_many(mesh?.tree(), rays, None, Plain(hits))))
}

/// As kousa_mesh_occluded_many, for rays in doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_occluded_many_d(
    mesh: Option<&KousaMesh>,
    rays: *const KousaRayD,
    count: usize,
    occluded: *mut bool,
) -> usize {
    // SAFETY: each array is null or valid, as the header asks.
    let (rays, slots) = unsafe { batch(rays.cast::<Ray<f64>>(), occluded, count) };
    answer(|| Some(query::any_many(mesh?.tree(), rays, None, slots)))
}

// In the calls for either type of ray, a pointer is null or valid as the header describes it.

type Accept<H> = Option<unsafe extern "C" fn(*const H, *mut c_void) -> bool>;

impl KousaMesh {
    fn tree(&self) -> &TriangleTree {
        &self.0.data.triangles
    }
}

unsafe fn filter<T, H>(accept: Accept<H>, user: *mut c_void) -> Option<impl Fn(&T, usize) -> bool> {
    // SAFETY: the caller's own function and pointer, with a hit that outlives the call.
    accept.map(|accept| move |hit: &T, _| unsafe { accept(ptr::from_ref(hit).cast(), user) })
}

unsafe fn nearest_if<R: GivenRay>(
    mesh: Option<&KousaMesh>,
    ray: *const impl Twin<Rust = R>,
    filter: Option<impl Fn(&R::Hit, usize) -> bool>,
    hit: *mut impl Twin<Rust = R::Hit>,
) -> bool {
    // SAFETY: the header asks for pointers that are null or valid. The filter may change the ray and
    // the hit, so neither is borrowed meanwhile.
    answer(|| unsafe {
        let (ray, hit) = (copied(ray)?, NonNull::new(hit)?);
        let best = query::nearest(mesh?.tree(), &ray, Some(&mut filter?))?;
        hit.cast().write(best);
        Some(true)
    })
}
