//! Making, refitting and freeing a mesh.

use super::boundary::*;
use super::build::{KousaBuild, with_build};
use super::ray::{KousaTriangles, KousaTrianglesD, RawTriangles, source};
use super::status::KousaStatus;
use crate::{Build, Mesh, Real};

/// Triangles in a BVH, in floats or in doubles. Its answers are those of testing every triangle,
/// and either kind answers rays of either precision exactly. Triangles of zero area take no part
/// in any query.
pub struct KousaMesh(pub(super) Mesh);

/// Builds a mesh, on this thread, from a copy of the triangles. It may have none, and at most
/// 200 million. Free it with kousa_mesh_free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_new(
    triangles: *const KousaTriangles,
    mesh: *mut *mut KousaMesh,
) -> KousaStatus {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { new::<f32>(triangles.cast(), std::ptr::null(), mesh) }
}

/// As kousa_mesh_new, with options. `build` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_new_with(
    triangles: *const KousaTriangles,
    build: *const KousaBuild,
    mesh: *mut *mut KousaMesh,
) -> KousaStatus {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { new::<f32>(triangles.cast(), build, mesh) }
}

/// As kousa_mesh_new_with, for a mesh in doubles, such as a building in map coordinates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_new_d(
    triangles: *const KousaTrianglesD,
    build: *const KousaBuild,
    mesh: *mut *mut KousaMesh,
) -> KousaStatus {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { new::<f64>(triangles.cast(), build, mesh) }
}

/// Moves a mesh's triangles, and keeps the shape of its BVH. It is much faster than a new build.
/// Every verdict is then that of a new mesh, but queries slow down as triangles that were
/// neighbours move apart.
///
/// It takes as many triangles as the mesh was built with, dropped ones included, in the same
/// precision. It reads the indices and ids anew, goes by this call's flags, and ignores the quality.
/// `build` may be NULL. No other thread may be using this handle. While a scene shares the mesh,
/// it allocates a copy, and the scene stays as it was. A failed refit changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_refit(
    mesh: *mut KousaMesh,
    triangles: *const KousaTriangles,
    build: *const KousaBuild,
) -> KousaStatus {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { refit::<f32>(mesh, triangles.cast(), build) }
}

/// As kousa_mesh_refit, for a mesh in doubles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_refit_d(
    mesh: *mut KousaMesh,
    triangles: *const KousaTrianglesD,
    build: *const KousaBuild,
) -> KousaStatus {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { refit::<f64>(mesh, triangles.cast(), build) }
}

/// Frees a mesh whose handle no thread is using. Scenes that share it go on working.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_free(mesh: *mut KousaMesh) {
    // SAFETY: null or from `new`, as the header asks.
    unsafe { free_handle(mesh) }
}

/// The memory that a mesh keeps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_bytes(mesh: *const KousaMesh) -> usize {
    // SAFETY: null or valid, as the header asks.
    answer(|| Some(unsafe { mesh.as_ref() }?.0.bytes()))
}

/// Writes the tight box of the triangles' corners: three doubles each to `low` and `high`. If the
/// mesh has no triangle to hit, it says false and leaves them alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_bounds(
    mesh: *const KousaMesh,
    low: *mut f64,
    high: *mut f64,
) -> bool {
    // SAFETY: null or valid, as the header asks.
    answer(|| unsafe { write_bounds(mesh.as_ref()?.0.bounds()?, low, high) })
}

/// # Safety
/// Each pointer is null, or valid for writes of three doubles.
pub(super) unsafe fn write_bounds(
    bounds: [[f64; 3]; 2],
    low: *mut f64,
    high: *mut f64,
) -> Option<bool> {
    if low.is_null() || high.is_null() {
        return None;
    }
    // SAFETY: not null, and the header asks that it be valid.
    unsafe {
        low.cast::<[f64; 3]>().write(bounds[0]);
        high.cast::<[f64; 3]>().write(bounds[1]);
    }
    Some(true)
}

// In either precision. Each pointer is null, or valid as the header describes it.

unsafe fn new<T: Real>(
    triangles: *const RawTriangles<T>,
    build: *const KousaBuild,
    mesh: *mut *mut KousaMesh,
) -> KousaStatus {
    status(|| {
        // SAFETY: the header asks for pointers that are null or valid.
        let (source, slot) = unsafe { (source(triangles)?, output(mesh, "mesh")?) };
        // SAFETY: the same.
        let made =
            unsafe { with_build(build.as_ref(), |build| Mesh::from_source(&source, build)) }?;
        slot.write(into_handle(KousaMesh(made))?);
        Ok(())
    })
}

unsafe fn refit<T: Real>(
    mesh: *mut KousaMesh,
    triangles: *const RawTriangles<T>,
    build: *const KousaBuild,
) -> KousaStatus {
    status(|| {
        // SAFETY: null or valid, and no other thread uses the mesh, as the header asks.
        let mesh = &mut unsafe { mesh.as_mut() }.ok_or_else(|| null("mesh"))?.0;
        // SAFETY: null or valid, as the header asks.
        let (source, build) = unsafe { (source(triangles)?, build.as_ref()) };
        let refit = |build: &Build<'_>| mesh.refit_from_source(&source, build);
        // SAFETY: its `parallel_for` is as the header asks.
        unsafe { with_build(build.map(KousaBuild::for_a_refit).as_ref(), refit) }
    })
}
