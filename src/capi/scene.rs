//! Rays against instances of meshes.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;

use super::boundary::*;
use super::build::{KousaBuild, with_build};
use super::mesh::{KousaMesh, write_box};
use super::ray::{KousaHit, KousaRay, Twin, slot, twins};
use super::status::{Failure, KOUSA_NULL_POINTER, KousaStatus};
use crate::geometry::InstanceTree;
use crate::memory::boxed;
use crate::query::{self, Filter, Slots};
use crate::{Instance, Scene, SceneHit, SceneRay};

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

twins! {
    KousaSceneRay = SceneRay: ray skip_instances kinds;
    KousaSceneHit = SceneHit: hit instance;
}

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
    build: Option<&KousaBuild>,
    scene: Option<&mut MaybeUninit<Box<KousaScene>>>,
) -> KousaStatus {
    status(|| {
        // SAFETY: null or valid, as the header asks.
        let instances = unsafe { array(instances, count, "instances") }?;
        let slot = needed(scene, "scene")?;
        for (place, &KousaInstance { mesh, flags, .. }) in instances.iter().enumerate() {
            if mesh.is_null() {
                let text = format_args!("instance {place}: mesh is NULL");
                return Err(Failure::new(KOUSA_NULL_POINTER, text));
            }
            if flags > KOUSA_OPAQUE {
                refuse!(InvalidArgument: "instance {place}: flags is {flags}, not 0 or KOUSA_OPAQUE");
            }
        }
        let instance = |place: usize| {
            let given = &instances[place];
            // SAFETY: not null, and the header asks that it be live.
            let mesh = unsafe { &(*given.mesh).0 };
            let instance = Instance::new(mesh, given.transform).hidden_from(given.hidden_from);
            match given.flags {
                KOUSA_OPAQUE => instance.opaque(),
                _ => instance,
            }
        };
        let made = with_build(build, |build| Scene::from_fn(count, &instance, build))?;
        slot.write(boxed(KousaScene(made))?);
        Ok(())
    })
}

/// Frees a scene that no thread is using.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_scene_free(scene: Option<Box<KousaScene>>) {
    drop(scene);
}

/// The memory that a scene keeps, without that of its meshes.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_scene_bytes(scene: Option<&KousaScene>) -> usize {
    answer(|| Some(scene?.0.bytes()))
}

/// Writes a box that holds all that can be hit: three doubles each to `low` and `high`. It need not
/// be tight. If nothing can be hit, it says false and leaves them alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_scene_bounds(
    scene: Option<&KousaScene>,
    low: *mut f64,
    high: *mut f64,
) -> bool {
    // SAFETY: null or valid, as the header asks.
    answer(|| unsafe { write_box(scene?.0.bounds()?, low, high) })
}

/// The nearest hit that the filter accepts. A miss leaves `*hit` alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_scene_intersect(
    scene: Option<&KousaScene>,
    ray: Option<&KousaSceneRay>,
    filter: *const KousaFilter,
    hit: Option<&mut MaybeUninit<KousaSceneHit>>,
) -> bool {
    // SAFETY: null or valid, as the header asks.
    let filter = &mut unsafe { accept(filter) };
    let (ray, filter) = (ray.map(Twin::twin), erased(filter));
    answer(|| Some(query::nearest_into(scene?.tree(), ray?, filter, slot(hit?))))
}

/// Whether there is any hit that the filter accepts: the call for shadows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_scene_occluded(
    scene: Option<&KousaScene>,
    ray: Option<&KousaSceneRay>,
    filter: *const KousaFilter,
) -> bool {
    // SAFETY: null or valid, as the header asks.
    let filter = &mut unsafe { accept(filter) };
    answer(|| Some(query::any(scene?.tree(), ray?.twin(), erased(filter))))
}

/// Returns how many hits the filter accepts, and writes the nearest `capacity` of them, nearest
/// first. To only count them, pass NULL and 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_scene_intersect_all(
    scene: Option<&KousaScene>,
    ray: Option<&KousaSceneRay>,
    filter: *const KousaFilter,
    hits: *mut KousaSceneHit,
    capacity: usize,
) -> usize {
    // SAFETY: null or valid, as the header asks.
    let (filter, hits) = unsafe { (&mut accept(filter), try_room(hits.cast(), capacity)) };
    let filter = erased(filter);
    answer(|| Some(query::all(scene?.tree(), ray?.twin(), filter, hits?)))
}

/// As kousa_mesh_intersect_many. A miss has KOUSA_NO_ID as its id and as its instance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_scene_intersect_many(
    scene: Option<&KousaScene>,
    rays: *const KousaSceneRay,
    count: usize,
    filter: *const KousaFilter,
    hits: *mut KousaSceneHit,
) -> usize {
    // SAFETY: null or valid, as the header asks.
    let (rays, hits) = unsafe { batch(rays.cast::<SceneRay>(), hits.cast(), count) };
    // SAFETY: the same.
    let filter = &mut unsafe { accept(filter) };
    let (filter, hits) = (erased(filter), Slots::Plain(hits));
    answer(|| Some(query::nearest_many(scene?.tree(), rays, filter, hits)))
}

/// As kousa_mesh_occluded_many.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_scene_occluded_many(
    scene: Option<&KousaScene>,
    rays: *const KousaSceneRay,
    count: usize,
    filter: *const KousaFilter,
    occluded: *mut bool,
) -> usize {
    // SAFETY: null or valid, as the header asks.
    let (rays, slots) = unsafe { batch(rays.cast::<SceneRay>(), occluded, count) };
    // SAFETY: the same.
    let filter = &mut unsafe { accept(filter) };
    answer(|| Some(query::any_many(scene?.tree(), rays, erased(filter), slots)))
}

impl KousaScene {
    fn tree(&self) -> &InstanceTree {
        &self.0.instances
    }
}

/// # Safety
/// `filter` is null or valid. It is copied, as its function may change it.
#[inline(always)]
unsafe fn accept(filter: *const KousaFilter) -> Option<impl FnMut(&SceneHit, usize) -> bool> {
    // SAFETY: the same contract.
    let &KousaFilter { accept, user } = unsafe { filter.as_ref() }?;
    let accept = accept?;
    // SAFETY: the caller's own function and pointer, with a hit that outlives the call.
    Some(move |hit: &SceneHit, ray| unsafe { accept(ptr::from_ref(hit).cast(), ray, user) })
}

#[inline(always)]
fn erased(accept: &mut Option<impl FnMut(&SceneHit, usize) -> bool>) -> Filter<'_, SceneHit> {
    accept.as_mut().map(|accept| accept as _)
}
