//! Scenes. A traversable is its scene, as it is in Embree on a CPU.

use std::ffi::c_void;

use super::boundary::*;
use super::geometry::get_transform;
use crate::abi::*;
use crate::device::{Callback, Device};
use crate::error::{Error, Result, require};
use crate::geometry::Geometry;
use crate::memory::Arc;
use crate::scene::{NOT_COMMITTED, Scene};
use crate::unlocked::lock;

const BAD_ID: Error = Error::InvalidArgument("no geometry can have that id");

fn bounds(scene: &Scene) -> Result<Bounds> {
    let snapshot = scene
        .snapshot()
        .filter(|_| !lock(&scene.settings).is_modified);
    Ok(Bounds::new(snapshot.ok_or(NOT_COMMITTED)?.bounds))
}

fn attached(scene: &Scene, id: u32) -> Result<&Arc<Geometry>> {
    scene
        .geometry(id)
        .ok_or(Error::InvalidArgument("no geometry has that id"))
}

fn user_data(scene: Handle<Scene>, id: u32) -> *mut c_void {
    with(scene, |scene| Ok(attached(&scene, id)?.state.user))
}

/// # Safety
/// As for [`get_transform`].
unsafe fn transform(scene: Handle<Scene>, id: u32, format: u32, matrix: *mut f32) {
    // SAFETY: the same contract.
    with(scene, |scene| unsafe {
        get_transform(&attached(&scene, id)?.state, None, format, matrix)
    })
}

export! {
    fn rtcNewScene(device: Handle<Device>) -> Handle<Scene> {
        with(device, |device| Live::new(Scene::new(device.share())))
    }

    fn rtcGetSceneDevice(scene: Handle<Scene>) -> Handle<Device> {
        with(scene, |scene| Ok(Live::give(scene.device.clone())))
    }

    fn rtcRetainScene(scene: Handle<Scene>) {
        retain(scene);
    }

    fn rtcReleaseScene(scene: Handle<Scene>) {
        // SAFETY: by the host's contract, it owns a count.
        unsafe { release(scene) }
    }

    fn rtcGetSceneTraversable(scene: Handle<Scene>) -> Handle<Scene> {
        with(scene, |scene| Ok(Some(scene)))
    }

    fn rtcAttachGeometry(scene: Handle<Scene>, geometry: Handle<Geometry>) -> u32 {
        let id = with(scene, |scene| scene.attach(geometry.ok_or(Error::NULL)?.share(), None).map(Some));
        id.unwrap_or(INVALID_GEOMETRY_ID)
    }

    fn rtcAttachGeometryByID(scene: Handle<Scene>, geometry: Handle<Geometry>, id: u32) {
        with(scene, |scene| {
            require(id != INVALID_GEOMETRY_ID, BAD_ID)?;
            scene.attach(geometry.ok_or(Error::NULL)?.share(), Some(id))
        });
    }

    fn rtcDetachGeometry(scene: Handle<Scene>, id: u32) {
        with(scene, |scene| {
            require(id != INVALID_GEOMETRY_ID, BAD_ID)?;
            scene.detach(id).map(drop)
        })
    }

    fn rtcGetGeometry(scene: Handle<Scene>, id: u32) -> Handle<Geometry> {
        with(scene, |scene| Ok(scene.geometry(id).and_then(Live::lend)))
    }

    fn rtcGetGeometryThreadSafe(scene: Handle<Scene>, id: u32) -> Handle<Geometry> {
        with(scene, |scene| {
            let _table = lock(&scene.settings);
            Ok(scene.geometry(id).and_then(Live::lend))
        })
    }

    fn rtcCommitScene(scene: Handle<Scene>) {
        with(scene, |scene| scene.commit())
    }

    fn rtcJoinCommitScene(scene: Handle<Scene>) {
        with(scene, |scene| scene.commit())
    }

    fn rtcSetSceneProgressMonitorFunction(scene: Handle<Scene>, function: Option<ProgressMonitor>, user: *mut c_void) {
        with(scene, |scene| {
            lock(&scene.settings).progress_monitor = Callback::new(function, user);
            Ok(())
        })
    }

    fn rtcSetSceneBuildQuality(scene: Handle<Scene>, quality: u32) {
        with(scene, |scene| {
            require(quality <= BUILD_QUALITY_HIGH, Error::Unknown("that is no build quality of a scene"))?;
            let mut settings = lock(&scene.settings);
            settings.is_modified |= std::mem::replace(&mut settings.quality, quality) != quality;
            Ok(())
        })
    }

    fn rtcSetSceneFlags(scene: Handle<Scene>, flags: u32) {
        with(scene, |scene| {
            let mut settings = lock(&scene.settings);
            settings.is_modified |= std::mem::replace(&mut settings.flags, flags) != flags;
            Ok(())
        })
    }

    fn rtcGetSceneFlags(scene: Handle<Scene>) -> u32 {
        with(scene, |scene| Ok(lock(&scene.settings).flags))
    }

    fn rtcGetSceneBounds(scene: Handle<Scene>, output: *mut Bounds) {
        with(scene, |scene| {
            let bounds = bounds(&scene)?;
            // SAFETY: by the host's contract, it is null or valid.
            non_null(output).map(|()| unsafe { output.write_unaligned(bounds) })
        })
    }

    fn rtcGetSceneLinearBounds(scene: Handle<Scene>, output: *mut LinearBounds) {
        with(scene, |scene| {
            require(!output.is_null(), Error::InvalidOperation("the bounds have nowhere to go"))?;
            let at_start = bounds(&scene)?;
            // SAFETY: as above.
            unsafe { output.write_unaligned(LinearBounds { at_start, at_end: at_start }) };
            Ok(())
        })
    }

    fn rtcGetGeometryUserDataFromScene(scene: Handle<Scene>, id: u32) -> *mut c_void {
        user_data(scene, id)
    }

    fn rtcGetGeometryUserDataFromTraversable(scene: Handle<Scene>, id: u32) -> *mut c_void {
        user_data(scene, id)
    }

    fn rtcGetGeometryTransformFromScene(scene: Handle<Scene>, id: u32, _time: f32, format: u32, matrix: *mut f32) {
        // SAFETY: by the host's contract, it is null or valid.
        unsafe { transform(scene, id, format, matrix) }
    }

    fn rtcGetGeometryTransformFromTraversable(scene: Handle<Scene>, id: u32, _time: f32, format: u32, matrix: *mut f32) {
        // SAFETY: as above.
        unsafe { transform(scene, id, format, matrix) }
    }
}
