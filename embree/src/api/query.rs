//! Rays and points. Each function has a twin for a traversable.

use std::array::from_fn;
use std::ffi::{c_int, c_void};

use super::boundary::*;
use crate::abi::*;
use crate::commit::Snapshot;
use crate::error::Result;
use crate::query::{Call, find_near, invoke_filter, trace_one, trace_packet};
use crate::scene::{NOT_COMMITTED, Scene};

#[inline(always)]
fn snapshot(scene: &Scene) -> Result<&Snapshot> {
    match scene.snapshot() {
        Some(snapshot) => Ok(snapshot),
        None => Err(NOT_COMMITTED),
    }
}

macro_rules! single_rays {
    ($($any:literal: $($name:ident)*;)*) => {export! {$($(
        fn $name(scene: Handle<Scene>, ray: *mut u32, arguments: Option<&RayArguments>) {
            with(scene, |scene| {
                let call = Call { scene: &scene, snapshot: snapshot(&scene)?, arguments };
                // SAFETY: by the host's contract, it is null or valid.
                non_null(ray).map(|()| unsafe { trace_one::<$any>(call, ray) })
            })
        }
    )*)*}};
}

single_rays! {
    false: rtcIntersect1 rtcTraversableIntersect1;
    true: rtcOccluded1 rtcTraversableOccluded1;
}

/// # Safety
/// As for [`trace_packet`], but `rays` may be null.
#[inline(never)]
unsafe fn packet<const N: usize, const ANY: bool>(
    valid: *const [c_int; N],
    scene: Handle<Scene>,
    rays: *mut u32,
    arguments: Option<&RayArguments>,
) {
    with(scene, |scene| {
        let call = Call {
            scene: &scene,
            snapshot: snapshot(&scene)?,
            arguments,
        };
        // SAFETY: the same contract, and `valid` is null or has a word for each ray.
        non_null(valid)
            .and(non_null(rays))
            .map(|()| unsafe { trace_packet::<N, ANY>(call, *valid, rays) })
    })
}

macro_rules! packets {
    ($($width:literal, $any:literal: $($name:ident)*;)*) => {export! {$($(
        fn $name(valid: *const [c_int; $width], scene: Handle<Scene>, rays: *mut u32, arguments: Option<&RayArguments>) {
            // SAFETY: by the host's contract, each pointer is null or valid.
            unsafe { packet::<$width, $any>(valid, scene, rays, arguments) }
        }
    )*)*}};
}

packets! {
    4, false: rtcIntersect4 rtcTraversableIntersect4;
    8, false: rtcIntersect8 rtcTraversableIntersect8;
    16, false: rtcIntersect16 rtcTraversableIntersect16;
    4, true: rtcOccluded4 rtcTraversableOccluded4;
    8, true: rtcOccluded8 rtcTraversableOccluded8;
    16, true: rtcOccluded16 rtcTraversableOccluded16;
}

/// # Safety
/// As for [`find_near`], but `query` and `context` may be null.
unsafe fn point(
    scene: &Scene,
    query: *mut f32,
    context: *mut PointContext,
    function: Option<PointFunction>,
    user: *mut c_void,
) -> Result<bool> {
    non_null(query).and(non_null(context))?;
    // SAFETY: the same contract.
    Ok(unsafe { find_near(scene, snapshot(scene)?, query, context, function, user) })
}

#[repr(C, align(16))]
struct Query([f32; row::IN_A_POINT]);

/// # Safety
/// As for [`point`], with `N` of each but the context. `users` may be null.
unsafe fn points<const N: usize>(
    valid: *const [c_int; N],
    scene: &Scene,
    rows: *mut [[f32; N]; row::IN_A_POINT],
    context: *mut PointContext,
    function: Option<PointFunction>,
    users: *const [*mut c_void; N],
) -> Result<bool> {
    non_null(valid).and(non_null(rows))?;
    let mut has_changed = false;
    // SAFETY: the same contract.
    unsafe {
        for lane in (0..N).filter(|&lane| (*valid)[lane] != 0) {
            let mut query = Query(from_fn(|row| (*rows)[row][lane]));
            let user = users.as_ref().map(|users| users[lane]).unwrap_or_default();
            has_changed |= point(scene, query.0.as_mut_ptr(), context, function, user)?;
            (*rows)[row::RADIUS][lane] = query.0[row::RADIUS];
        }
    }
    Ok(has_changed)
}

macro_rules! point_packets {
    ($($width:literal: $($name:ident)*;)*) => {export! {$($(
        fn $name(valid: *const [c_int; $width], scene: Handle<Scene>, rows: *mut [[f32; $width]; row::IN_A_POINT], context: *mut PointContext, function: Option<PointFunction>, users: *const [*mut c_void; $width]) -> bool {
            // SAFETY: by the host's contract, each pointer is null or valid.
            with(scene, |scene| unsafe { points(valid, &scene, rows, context, function, users) })
        }
    )*)*}};
}

point_packets! {
    4: rtcPointQuery4 rtcTraversablePointQuery4;
    8: rtcPointQuery8 rtcTraversablePointQuery8;
    16: rtcPointQuery16 rtcTraversablePointQuery16;
}

export! {
    fn rtcPointQuery(scene: Handle<Scene>, query: *mut f32, context: *mut PointContext, function: Option<PointFunction>, user: *mut c_void) -> bool {
        // SAFETY: by the host's contract, each pointer is null or valid.
        with(scene, |scene| unsafe { point(&scene, query, context, function, user) })
    }

    fn rtcTraversablePointQuery(scene: Handle<Scene>, query: *mut f32, context: *mut PointContext, function: Option<PointFunction>, user: *mut c_void) -> bool {
        // SAFETY: as above.
        with(scene, |scene| unsafe { point(&scene, query, context, function, user) })
    }

    fn rtcInvokeIntersectFilterFromGeometry(given: *const UserArguments, arguments: *const FilterArguments) {
        // SAFETY: by the host's contract, a user function passes on what it was given.
        unsafe { invoke_filter(given, arguments) }
    }

    fn rtcInvokeOccludedFilterFromGeometry(given: *const UserArguments, arguments: *const FilterArguments) {
        // SAFETY: as above.
        unsafe { invoke_filter(given, arguments) }
    }
}
