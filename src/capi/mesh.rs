//! Rays against a mesh.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;

use super::boundary::*;
use super::ray::{KousaHit, KousaRay, KousaTriangles, source};
use super::status::KousaStatus;
use crate::{Build, Hit, Intersect, Mesh, Ray};

/// Triangles in a tree. Its answers are those of testing every triangle.
pub struct KousaMesh(Mesh);

/// Builds a mesh, on this thread, from a copy of the triangles. It may have none, and at most
/// 200 million. Free it with kousa_mesh_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_new(
    triangles: *const KousaTriangles,
    mesh: *mut *mut KousaMesh,
) -> KousaStatus {
    status(|| {
        // SAFETY: null or valid, as the header asks, and the twin types have the same layout.
        let (source, slot) = unsafe { (source::<f32>(triangles.cast())?, output(mesh, "mesh")?) };
        slot.write(into_handle(KousaMesh(Mesh::from_source(
            &source,
            &Build::new(),
        )?))?);
        Ok(())
    })
}

/// Frees a mesh that no thread is using.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_free(mesh: *mut KousaMesh) {
    // SAFETY: null or from `kousa_mesh_new`, as the header asks.
    unsafe { free_handle(mesh) }
}

/// The memory that a mesh keeps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_bytes(mesh: *const KousaMesh) -> usize {
    // SAFETY: null or valid, as the header asks.
    answer(|| Some(unsafe { mesh.as_ref() }?.0.bytes()))
}

/// The nearest hit. A miss leaves `*hit` alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_intersect(
    mesh: *const KousaMesh,
    ray: *const KousaRay,
    hit: *mut KousaHit,
) -> bool {
    answer(|| {
        // SAFETY: null or valid, as the header asks.
        let ((mesh, ray), slot) = unsafe { (query(mesh, ray)?, slot(hit)?) };
        Some(mesh.nearest(ray, move |hit| _ = slot.write(hit)))
    })
}

/// Whether there is any hit: the call for shadows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_occluded(mesh: *const KousaMesh, ray: *const KousaRay) -> bool {
    // SAFETY: null or valid, as the header asks.
    answer(|| unsafe { query(mesh, ray) }.map(|(mesh, ray)| mesh.occluded(ray)))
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
    answer(|| {
        // SAFETY: null or valid, as the header asks, and the twin types have the same layout.
        let ((mesh, ray), slots) =
            unsafe { (query(mesh, ray)?, try_output_array(hits.cast(), capacity)?) };
        Some(mesh.all(ray, slots))
    })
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
    answer(|| {
        // SAFETY: null or valid, as the header asks.
        let (mesh, &ray) = unsafe { query(mesh, ray) }?;
        let accept = accept.filter(|_| !hit.is_null())?;
        // SAFETY: the caller's own function and pointer, with a hit that outlives the call.
        let best = mesh.intersect_if(&ray, |hit| unsafe {
            accept(ptr::from_ref(hit).cast(), user)
        })?;
        // SAFETY: valid, and borrowed only now that `accept` can't touch it.
        unsafe { slot(hit) }?.write(best);
        Some(true)
    })
}

/// Writes the nearest hit of each of `count` rays to `hits`, with the id KOUSA_NO_ID for a miss, and
/// returns how many hit. It is faster than single calls where neighbouring rays are alike, as
/// those of a camera's row or tile are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_intersect_many(
    mesh: *const KousaMesh,
    rays: *const KousaRay,
    count: usize,
    hits: *mut KousaHit,
) -> usize {
    answer(|| {
        // SAFETY: null or valid, as the header asks, and the twin types have the same layout.
        let (mesh, rays, slots) = unsafe {
            (
                mesh.as_ref()?,
                try_array(rays.cast(), count)?,
                try_output_array(hits.cast::<Hit>(), count)?,
            )
        };
        Some(mesh.0.nearest_many(rays, slots))
    })
}

/// # Safety
/// Each pointer is null, or valid for `'a`.
#[inline(always)]
unsafe fn query<'a>(mesh: *const KousaMesh, ray: *const KousaRay) -> Option<(&'a Mesh, &'a Ray)> {
    // SAFETY: the same contract, and a `KousaRay` has the layout of a `Ray`.
    unsafe { Some((&mesh.as_ref()?.0, ray.cast::<Ray>().as_ref()?)) }
}

/// # Safety
/// `hit` is null, or valid for writes for `'a`.
#[inline(always)]
unsafe fn slot<'a>(hit: *mut KousaHit) -> Option<&'a mut MaybeUninit<Hit>> {
    // SAFETY: the same contract, and a `KousaHit` has the layout of a `Hit`.
    unsafe { hit.cast::<MaybeUninit<Hit>>().as_mut() }
}
