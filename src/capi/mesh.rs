//! Making, refitting and freeing a mesh.

use std::mem::MaybeUninit;
use std::ptr::NonNull;

use super::boundary::*;
use super::build::{KOUSA_BALANCED, KousaBuild, with_build};
use super::ray::{KousaTriangles, KousaTrianglesD, source};
use super::status::KousaStatus;
use crate::memory::boxed;
use crate::mesh::Reader;
use crate::vector::Vector;
use crate::{Mesh, Real};

/// Triangles in a BVH, in floats or in doubles. Its answers are those of testing every triangle,
/// and either kind answers rays of either precision exactly. Triangles of zero area take no part
/// in any query.
pub struct KousaMesh(pub(super) Mesh);

/// Builds a mesh, on this thread, from a copy of the triangles. It may have none, and at most
/// 200 million. Free it with kousa_mesh_free.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_mesh_new(
    triangles: Option<&KousaTriangles>,
    mesh: Option<&mut MaybeUninit<Box<KousaMesh>>>,
) -> KousaStatus {
    kousa_mesh_new_with(triangles, None, mesh)
}

/// As kousa_mesh_new, with options. `build` may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_mesh_new_with(
    triangles: Option<&KousaTriangles>,
    build: Option<&KousaBuild>,
    mesh: Option<&mut MaybeUninit<Box<KousaMesh>>>,
) -> KousaStatus {
    status(|| new(&source(triangles)?, build, mesh))
}

/// As kousa_mesh_new_with, for a mesh in doubles, such as a building in map coordinates.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_mesh_new_d(
    triangles: Option<&KousaTrianglesD>,
    build: Option<&KousaBuild>,
    mesh: Option<&mut MaybeUninit<Box<KousaMesh>>>,
) -> KousaStatus {
    status(|| new(&source(triangles)?, build, mesh))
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
pub extern "C" fn kousa_mesh_refit(
    mesh: Option<&mut KousaMesh>,
    triangles: Option<&KousaTriangles>,
    build: Option<&KousaBuild>,
) -> KousaStatus {
    status(|| refit(&mut needed(mesh, "mesh")?.0, &source(triangles)?, build))
}

/// As kousa_mesh_refit, for a mesh in doubles.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_mesh_refit_d(
    mesh: Option<&mut KousaMesh>,
    triangles: Option<&KousaTrianglesD>,
    build: Option<&KousaBuild>,
) -> KousaStatus {
    status(|| refit(&mut needed(mesh, "mesh")?.0, &source(triangles)?, build))
}

/// Frees a mesh whose handle no thread is using. Scenes that share it go on working.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_mesh_free(mesh: Option<Box<KousaMesh>>) {
    drop(mesh);
}

/// The memory that a mesh keeps.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_mesh_bytes(mesh: Option<&KousaMesh>) -> usize {
    answer(|| Some(mesh?.0.bytes()))
}

/// Writes the tight box of the triangles' corners: three doubles each to `low` and `high`. If the
/// mesh has no triangle to hit, it says false and leaves them alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_mesh_bounds(
    mesh: Option<&KousaMesh>,
    low: *mut f64,
    high: *mut f64,
) -> bool {
    // SAFETY: null or valid, as the header asks.
    answer(|| unsafe { write_box(mesh?.0.bounds()?, low, high) })
}

/// # Safety
/// Each pointer is null, or valid for writes of three doubles.
pub(super) unsafe fn write_box(ends: [Vector; 2], low: *mut f64, high: *mut f64) -> Option<bool> {
    let places = [NonNull::new(low)?, NonNull::new(high)?];
    // SAFETY: not null, and the header asks that it be valid.
    (0..2).for_each(|end| unsafe { places[end].cast().write(ends[end]) });
    Some(true)
}

fn new<T: Real>(
    source: &impl Reader<T>,
    build: Option<&KousaBuild>,
    mesh: Option<&mut MaybeUninit<Box<KousaMesh>>>,
) -> Checked<()> {
    let slot = needed(mesh, "mesh")?;
    let made = with_build(build, |build| Mesh::from_source(source, build))?;
    slot.write(boxed(KousaMesh(made))?);
    Ok(())
}

fn refit<T: Real>(mesh: &mut Mesh, to: &impl Reader<T>, build: Option<&KousaBuild>) -> Checked<()> {
    // A refit ignores the quality, even an unknown one.
    let mut build = build.copied();
    if let Some(build) = &mut build {
        build.quality = KOUSA_BALANCED;
    }
    with_build(build.as_ref(), |build| mesh.refit_from_source(to, build))
}
