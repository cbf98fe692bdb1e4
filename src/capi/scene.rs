//! Rays against instances of meshes.

use std::ffi::c_void;
use std::ptr;

use super::boundary::*;
use super::build::{KousaBuild, with_build};
use super::mesh::{KousaMesh, write_bounds};
use super::ray::{KousaHit, KousaRay, same_layout};
use super::status::{Failure, KOUSA_INVALID_ARGUMENT, KOUSA_NULL_POINTER, KousaStatus};
use crate::geometry::InstanceTree;
use crate::query::{self, Filter, Slots};
use crate::{Build, Instance, Scene, SceneHit, SceneRay};

/// Instances of meshes in a BVH. It answers as one mesh would that held every instance's triangles,
/// moved without rounding. So no ray slips between instances whose moved edges coincide, and
/// KOUSA_CROSS_ONCE counts across that seam. A matrix that was itself rounded, such as a quarter
/// turn from cos() and sin(), can leave a true gap.
pub struct KousaScene(Scene);

/// Instance flag: its hits are accepted without asking the filter, so that walls don't pay for the
/// alpha test of leaves.
pub const KOUSA_OPAQUE: u32 = 1;

/// A mesh at a place.
#[repr(C)]
pub struct KousaInstance {
    /// In floats, and not NULL. It may be empty.
    mesh: *const KousaMesh,
    /// From the mesh's space to the world's. Column-major, as in OpenGL, glTF and GLM: the
    /// translation is at 12, 13 and 14. A last row within 1e-5 of 0, 0, 0, 1 is taken as that, and
    /// any other is refused. A determinant of exactly zero hides the instance.
    transform: [f32; 16],
    /// A ray ignores this instance if its `kinds` has any of these bits.
    hidden_from: u32,
    /// 0 or KOUSA_OPAQUE.
    flags: u32,
}

/// A ray in world space.
#[repr(C)]
pub struct KousaSceneRay {
    ray: KousaRay,
    /// The ray skips the triangle ray.skip_ids[k] only in the instance skip_instances[k].
    skip_instances: [u32; 2],
    /// Bits of your own choosing, such as one for shadow rays. 0 sees every instance.
    kinds: u32,
}

/// A hit in world space. Hits at one true t are ordered by instance, and then by id.
///
/// A mirror keeps the outside outside, as in glTF and Vulkan: under a negative determinant, the
/// front and the normal are those of the reversed winding, and u and v keep their corners. In the
/// bound on t, reach may grow by the origin's distance from the instance's own origin, and the
/// whole by the transform's condition number.
#[repr(C)]
pub struct KousaSceneHit {
    hit: KousaHit,
    /// Its place in the array that the scene was made from.
    instance: u32,
}

/// Decides which hits count, as for an alpha test. A NULL filter accepts all.
#[repr(C)]
pub struct KousaFilter {
    /// It sees candidates in any order, each at most once, and may make queries of its own. `ray` is
    /// the place in the batch, or 0. It must not write to the call's rays or outputs. It may be NULL.
    accept: Option<
        unsafe extern "C" fn(hit: *const KousaSceneHit, ray: usize, user: *mut c_void) -> bool,
    >,
    /// Passed on to accept.
    user: *mut c_void,
}

// SAFETY: it only reads the mesh, which any number of threads may do.
unsafe impl Sync for KousaInstance {}

// The casts between C's types and Rust's rest on these.
const _: () = {
    same_layout!(KousaSceneRay = SceneRay: ray skip_instances kinds);
    same_layout!(KousaSceneHit = SceneHit: hit instance);
};

/// Makes a scene of `count` instances, which may be 0. Free it with kousa_scene_free.
///
/// It shares the meshes as they are now. Freeing or refitting one later doesn't change the scene,
/// and is safe while other threads query it. To move things, make a new scene.
///
/// `build` may be NULL. It lends threads, and sets the quality of the BVH over the instances.
/// A transform with an entry that isn't finite, or that moves its mesh past 1e18, is
/// KOUSA_BAD_COORDINATE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_scene_new(
    instances: *const KousaInstance,
    count: usize,
    build: *const KousaBuild,
    scene: *mut *mut KousaScene,
) -> KousaStatus {
    status(|| {
        // SAFETY: null or valid, as the header asks.
        let instances = unsafe { array(instances, count, "instances") }?;
        // SAFETY: the same.
        let slot = unsafe { output(scene, "scene") }?;
        for (place, &KousaInstance { mesh, flags, .. }) in instances.iter().enumerate() {
            if mesh.is_null() {
                let text = format_args!("instance {place}: mesh is NULL");
                return Err(Failure::new(KOUSA_NULL_POINTER, text));
            }
            if flags > KOUSA_OPAQUE {
                let text =
                    format_args!("instance {place}: flags is {flags}, not 0 or KOUSA_OPAQUE");
                return Err(Failure::new(KOUSA_INVALID_ARGUMENT, text));
            }
        }
        let instance = |place: usize| {
            let given = &instances[place];
            // SAFETY: not null, and the header asks that it be live.
            let mesh = unsafe { &(*given.mesh).0 };
            let instance = Instance::new(mesh, given.transform).hidden_from(given.hidden_from);
            if given.flags == KOUSA_OPAQUE {
                instance.opaque()
            } else {
                instance
            }
        };
        let make = |build: &Build<'_>| Scene::from_fn(count, &instance, build);
        // SAFETY: null or valid, as the header asks.
        let made = unsafe { with_build(build.as_ref(), make) }?;
        slot.write(into_handle(KousaScene(made))?);
        Ok(())
    })
}

/// Frees a scene that no thread is using.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_scene_free(scene: *mut KousaScene) {
    // SAFETY: null or from `kousa_scene_new`, as the header asks.
    unsafe { free_handle(scene) }
}

/// The memory that a scene keeps, without that of its meshes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_scene_bytes(scene: *const KousaScene) -> usize {
    // SAFETY: null or valid, as the header asks.
    answer(|| Some(unsafe { scene.as_ref() }?.0.bytes()))
}

/// Writes a box that holds all that can be hit: three doubles each to `low` and `high`. It need not
/// be tight. If nothing can be hit, it says false and leaves them alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_scene_bounds(
    scene: *const KousaScene,
    low: *mut f64,
    high: *mut f64,
) -> bool {
    // SAFETY: null or valid, as the header asks.
    answer(|| unsafe { write_bounds(scene.as_ref()?.0.bounds()?, low, high) })
}

/// The nearest hit that the filter accepts. A miss leaves `*hit` alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_scene_intersect(
    scene: *const KousaScene,
    ray: *const KousaSceneRay,
    filter: *const KousaFilter,
    hit: *mut KousaSceneHit,
) -> bool {
    // SAFETY: null or valid, as the header asks.
    unsafe {
        with_filter(scene, filter, |scene, filter| {
            let (ray, slot) = (ray.cast::<SceneRay>().as_ref()?, try_output(hit.cast())?);
            Some(query::nearest_into(scene, ray, filter, slot))
        })
    }
}

/// Whether there is any hit that the filter accepts: the call for shadows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_scene_occluded(
    scene: *const KousaScene,
    ray: *const KousaSceneRay,
    filter: *const KousaFilter,
) -> bool {
    // SAFETY: null or valid, as the header asks.
    unsafe {
        with_filter(scene, filter, |scene, filter| {
            Some(query::any(scene, ray.cast::<SceneRay>().as_ref()?, filter))
        })
    }
}

/// Returns how many hits the filter accepts, and writes the nearest `capacity` of them, nearest
/// first. To only count them, pass NULL and 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_scene_intersect_all(
    scene: *const KousaScene,
    ray: *const KousaSceneRay,
    filter: *const KousaFilter,
    hits: *mut KousaSceneHit,
    capacity: usize,
) -> usize {
    // SAFETY: null or valid, as the header asks.
    unsafe {
        with_filter(scene, filter, |scene, filter| {
            let ray = ray.cast::<SceneRay>().as_ref()?;
            let slots = try_output_array(hits.cast(), capacity)?;
            Some(query::all(scene, ray, filter, slots))
        })
    }
}

/// As kousa_mesh_intersect_many. A miss has KOUSA_NO_ID as its id and as its instance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_scene_intersect_many(
    scene: *const KousaScene,
    rays: *const KousaSceneRay,
    count: usize,
    filter: *const KousaFilter,
    hits: *mut KousaSceneHit,
) -> usize {
    // SAFETY: null or valid, as the header asks.
    unsafe {
        with_filter(scene, filter, |scene, filter| {
            let (rays, slots) = try_batch(rays.cast::<SceneRay>(), hits.cast(), count)?;
            let slots = Slots::Plain(slots);
            Some(query::nearest_many(scene, rays, filter, slots))
        })
    }
}

/// As kousa_mesh_occluded_many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_scene_occluded_many(
    scene: *const KousaScene,
    rays: *const KousaSceneRay,
    count: usize,
    filter: *const KousaFilter,
    occluded: *mut bool,
) -> usize {
    // SAFETY: null or valid, as the header asks.
    unsafe {
        with_filter(scene, filter, |scene, filter| {
            let (rays, slots) = try_batch(rays.cast::<SceneRay>(), occluded, count)?;
            Some(query::any_many(scene, rays, filter, slots))
        })
    }
}

/// # Safety
/// Each pointer is null or valid.
#[inline(always)]
unsafe fn with_filter<T: Default>(
    scene: *const KousaScene,
    filter: *const KousaFilter,
    body: impl FnOnce(&InstanceTree, Filter<'_, SceneHit>) -> Option<T>,
) -> T {
    answer(|| {
        // SAFETY: the same contract.
        let (scene, filter) = unsafe { (scene.as_ref()?, filter.as_ref()) };
        let mut accept = filter.and_then(|&KousaFilter { accept, user }| {
            let accept = accept?;
            // SAFETY: the caller's own function and pointer, with a hit that outlives the call.
            Some(move |hit: &SceneHit, ray| unsafe { accept(ptr::from_ref(hit).cast(), ray, user) })
        });
        body(
            &scene.0.instances,
            accept.as_mut().map(|accept| accept as _),
        )
    })
}
