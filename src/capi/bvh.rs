//! A BVH over the host's own boxes.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use super::boundary::*;
use super::build::{KousaBuild, with_build};
use super::ray::{KousaRay, copied};
use super::status::KousaStatus;
use crate::Bvh;
use crate::memory::boxed;

/// A BVH over boxes, for spheres, curves and whatever else you intersect by yourself.
///
/// A query calls `visit` once with the index of each closed box that it meets, and nearer boxes tend
/// to come first. A box that is only just missed may be visited too. `visit` may lower the limit that
/// it is given, though not raise it, and may make queries of its own. It returns false to stop, and
/// then the query returns true. `user` is passed on, and may be NULL.
pub struct KousaBvh(Bvh);

/// Builds a BVH over at most 200 million boxes. Each is six floats: low x, y, z, and then high. `build`
/// may be NULL. Free it with kousa_bvh_free.
///
/// A box with a low above its high is never visited, whatever its size. In any other, a coordinate that
/// a mesh would refuse is refused, or drops the box under KOUSA_DROP_BAD_TRIANGLES.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_bvh_new(
    boxes: *const f32,
    count: usize,
    build: Option<&KousaBuild>,
    bvh: Option<&mut MaybeUninit<Box<KousaBvh>>>,
) -> KousaStatus {
    status(|| {
        // SAFETY: null or valid, as the header asks.
        let boxes = unsafe { array(boxes.cast(), count, "boxes") }?;
        let slot = needed(bvh, "bvh")?;
        let made = with_build(build, |build| Bvh::new_with(boxes, build))?;
        slot.write(boxed(KousaBvh(made))?);
        Ok(())
    })
}

/// Frees a BVH that no thread is using.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_bvh_free(bvh: Option<Box<KousaBvh>>) {
    drop(bvh);
}

/// The memory that a BVH keeps.
#[unsafe(no_mangle)]
pub extern "C" fn kousa_bvh_bytes(bvh: Option<&KousaBvh>) -> usize {
    answer(|| Some(bvh?.0.bytes()))
}

/// Visits the boxes that a ray meets within its range. `skip_ids` skips indices, KOUSA_TO_POINT
/// applies, and the other flags have no effect.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_bvh_trace(
    bvh: Option<&KousaBvh>,
    ray: *const KousaRay,
    visit: Option<unsafe extern "C" fn(index: u32, t_max: *mut f32, user: *mut c_void) -> bool>,
    user: *mut c_void,
) -> bool {
    answer(|| {
        // SAFETY: null or valid, as the header asks.
        let (bvh, ray, visit) = (bvh?, unsafe { copied(ray) }?, visit?);
        // SAFETY: the host's own function and pointer.
        let visit = |index, t_max: &mut f32| go_on(unsafe { visit(index, t_max, user) });
        Some(bvh.0.trace(&ray, visit))
    })
}

/// Visits the boxes within `radius` of a point of three doubles. The radius may be INFINITY. A negative
/// one finds nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_bvh_near(
    bvh: Option<&KousaBvh>,
    point: *const f64,
    radius: f64,
    visit: Option<unsafe extern "C" fn(index: u32, radius: *mut f64, user: *mut c_void) -> bool>,
    user: *mut c_void,
) -> bool {
    answer(|| {
        // SAFETY: null or valid, as the header asks.
        let (bvh, &point, visit) = (bvh?, unsafe { point.cast::<[f64; 3]>().as_ref() }?, visit?);
        // SAFETY: the host's own function and pointer.
        let visit = |index, radius: &mut f64| go_on(unsafe { visit(index, radius, user) });
        Some(bvh.0.near(point, radius, visit))
    })
}
