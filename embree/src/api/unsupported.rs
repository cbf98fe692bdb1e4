//! The functions of features that Kousa lacks. They are exported so that none of our handles reaches
//! the real library. Each declares only the parameters up to the one that leads to its device.

use std::ffi::c_void;

use super::boundary::*;
use crate::abi::BVH_IN_BUILD_ARGUMENTS;
use crate::device::{Device, raise};
use crate::error::{Error, require};
use crate::geometry::{Geometry, Kind};
use crate::memory::Arc;
use crate::scene::Scene;

const BUILDER: Error = Error::Unsupported("rtcBuildBVH");
const FORWARDING: Error = Error::Unsupported("forwarded rays");

/// What `rtcBuildBVH` would fill.
struct HostBvh(Arc<Device>);

impl Object for HostBvh {
    fn device(&self) -> &Device {
        &self.0
    }
}

macro_rules! forwarded {
    ($parameters:tt, $scene:ident: $($name:ident)*) => {$(export! {
        fn $name $parameters {
            with($scene, |_| Err(FORWARDING))
        }
    })*};
}

forwarded! {
    (_arguments: *const c_void, scene: Handle<Scene>), scene:
    rtcForwardIntersect1 rtcForwardIntersect1Ex rtcTraversableForwardIntersect1 rtcTraversableForwardIntersect1Ex
    rtcForwardOccluded1 rtcForwardOccluded1Ex rtcTraversableForwardOccluded1 rtcTraversableForwardOccluded1Ex
}

forwarded! {
    (_valid: *const c_void, _arguments: *const c_void, scene: Handle<Scene>), scene:
    rtcForwardIntersect4 rtcForwardIntersect4Ex rtcTraversableForwardIntersect4 rtcTraversableForwardIntersect4Ex
    rtcForwardIntersect8 rtcForwardIntersect8Ex rtcTraversableForwardIntersect8 rtcTraversableForwardIntersect8Ex
    rtcForwardIntersect16 rtcForwardIntersect16Ex rtcTraversableForwardIntersect16 rtcTraversableForwardIntersect16Ex
    rtcForwardOccluded4 rtcForwardOccluded4Ex rtcTraversableForwardOccluded4 rtcTraversableForwardOccluded4Ex
    rtcForwardOccluded8 rtcForwardOccluded8Ex rtcTraversableForwardOccluded8 rtcTraversableForwardOccluded8Ex
    rtcForwardOccluded16 rtcForwardOccluded16Ex rtcTraversableForwardOccluded16 rtcTraversableForwardOccluded16Ex
}

/// Settings of the types of geometry that raised an error when they were made.
macro_rules! settings {
    ($($name:ident)*) => {export! {$(
        fn $name(geometry: Handle<Geometry>) {
            with(geometry, |geometry| require(geometry.state.kind.is_unsupported(), Error::WRONG_KIND))
        }
    )*}};
}

settings! {
    rtcSetGeometryMaxRadiusScale rtcSetGeometryTessellationRate rtcSetGeometryTopologyCount
    rtcSetGeometrySubdivisionMode rtcSetGeometryVertexAttributeTopology rtcSetGeometryDisplacementFunction
}

macro_rules! half_edges {
    ($($name:ident)*) => {export! {$(
        fn $name(geometry: Handle<Geometry>) -> u32 {
            let edge = with(geometry, |geometry| match geometry.state.kind {
                Kind::Unsupported(feature) => Err::<Option<u32>, _>(Error::Unsupported(feature.name())),
                _ => Err(Error::WRONG_KIND),
            });
            edge.unwrap_or(u32::MAX)
        }
    )*}};
}

half_edges! {
    rtcGetGeometryFirstHalfEdge rtcGetGeometryFace rtcGetGeometryNextHalfEdge
    rtcGetGeometryPreviousHalfEdge rtcGetGeometryOppositeHalfEdge
}

export! {
    fn rtcCollide(scene: Handle<Scene>) {
        with(scene, |_| Err(Error::Unsupported("rtcCollide")))
    }

    fn rtcNewBVH(device: Handle<Device>) -> Handle<HostBvh> {
        with(device, |device| Live::new(HostBvh(device.share())))
    }

    fn rtcRetainBVH(bvh: Handle<HostBvh>) {
        retain(bvh);
    }

    fn rtcReleaseBVH(bvh: Handle<HostBvh>) {
        // SAFETY: by the host's contract, it owns a count.
        unsafe { release(bvh) }
    }

    fn rtcMakeStaticBVH(bvh: Handle<HostBvh>) {
        with(bvh, |_| Ok(()))
    }

    fn rtcBuildBVH(arguments: *const Handle<HostBvh>) -> *mut c_void {
        // SAFETY: by the host's contract, it is null or valid, and has a handle there.
        let bvh = non_null(arguments).ok().and_then(|()| unsafe { arguments.add(BVH_IN_BUILD_ARGUMENTS).read() });
        with(bvh, |_| Err(BUILDER))
    }

    fn rtcThreadLocalAlloc() -> *mut c_void {
        raise(None, &BUILDER);
        std::ptr::null_mut()
    }
}
