//! Geometries and their settings.

use std::ffi::c_void;
use std::mem::replace;

use super::boundary::*;
use crate::abi::*;
use crate::device::{Device, raise};
use crate::error::{Error, Result, require};
use crate::geometry::{Details, Geometry, Kind, State};
use crate::interpolate::{interpolate, interpolate_many};
use crate::memory::try_push;
use crate::scene::Scene;
use crate::transform::Transform;

/// Runs the body of a function that changes a geometry. What the body returns is dropped after it, since
/// a release may call the host.
pub fn edit<T>(geometry: Handle<Geometry>, body: impl FnOnce(&mut State) -> Result<T>) {
    with(geometry, |geometry| {
        // SAFETY: by the host's contract, nothing else uses a geometry that it changes.
        body(unsafe { geometry.state.edit() }).map(drop)
    })
}

/// Sets what needs no commit of the geometry, if its kind `has` that.
fn set(geometry: Handle<Geometry>, has: fn(Kind) -> bool, body: impl FnOnce(&mut Details)) {
    edit(geometry, |state| {
        require(has(state.kind), Error::WRONG_KIND)?;
        state.details_mut().map(body)
    });
}

fn set_enabled(geometry: Handle<Geometry>, is_enabled: bool) {
    edit(geometry, |state| {
        if replace(&mut state.is_enabled, is_enabled) != is_enabled {
            state.count_edit();
        }
        Ok(())
    });
}

fn set_filter(geometry: Handle<Geometry>, any: bool, filter: Option<FilterFunction>) {
    edit(geometry, |state| {
        require(!state.kind.is_instance(), Error::WRONG_KIND)?;
        let old = replace(&mut state.details_mut()?.filters[usize::from(any)], filter);
        if old.is_some() != filter.is_some() {
            state.count_edit();
        }
        Ok(())
    });
}

/// Sets what a scene may not see until the geometry is committed.
fn modify<T>(
    geometry: Handle<Geometry>,
    has: fn(Kind) -> bool,
    body: impl FnOnce(&mut State) -> Result<T>,
) {
    edit(geometry, |state| {
        require(has(state.kind), Error::WRONG_KIND)?;
        body(state).inspect(|_| state.is_committed = false)
    });
}

fn any(_: Kind) -> bool {
    true
}

fn is_user(kind: Kind) -> bool {
    kind == Kind::User
}

fn set_scenes(geometry: Handle<Geometry>, has: fn(Kind) -> bool, scenes: Result<&[Handle<Scene>]>) {
    modify(geometry, has, |state| {
        let (scenes, mut shared) = (scenes?, Vec::new());
        if state.kind == Kind::Instance {
            return Ok((
                replace(&mut state.scene, scenes[0].map(Live::share)),
                shared,
            ));
        }
        for scene in scenes {
            try_push(&mut shared, scene.map(Live::share))?;
        }
        Ok((None, replace(&mut state.details_mut()?.scenes, shared)))
    });
}

/// # Safety
/// `numbers` is null, or a transform in that format.
unsafe fn set_transform(
    geometry: Handle<Geometry>,
    time_step: u32,
    format: u32,
    numbers: *const f32,
) {
    modify(geometry, any, |state| {
        non_null(numbers)?;
        // SAFETY: `read` asks only for the numbers that the format has.
        let transform = Transform::read(format, |place| unsafe {
            numbers.add(place).read_unaligned()
        })?;
        require(state.kind == Kind::Instance, Error::WRONG_KIND)?;
        require(
            time_step < state.time_steps.into(),
            Error::InvalidOperation("the geometry has no such time step"),
        )?;
        if time_step == 0 {
            state.transform = transform;
        }
        Ok(())
    });
}

/// Without an element, the geometry must be a single instance.
///
/// # Safety
/// `numbers` is null, or has room for a matrix in that format.
pub unsafe fn get_transform(
    state: &State,
    element: Option<u32>,
    format: u32,
    numbers: *mut f32,
) -> Result {
    non_null(numbers)?;
    require(
        element.is_some() || state.kind == Kind::Instance,
        Error::WRONG_KIND,
    )?;
    // SAFETY: `write` names only the places that the format has.
    let put = |place: usize, number: f32| unsafe { numbers.add(place).write_unaligned(number) };
    state
        .transform_of(element.unwrap_or(0) as usize)?
        .write(format, put)
}

/// # Safety
/// It is null, or the handle of a geometry.
unsafe fn geometry_at(pointer: *const c_void) -> Handle<Geometry> {
    // SAFETY: a handle is such a pointer.
    unsafe { std::mem::transmute::<*const c_void, Handle<Geometry>>(pointer) }
}

export! {
    fn rtcNewGeometry(device: Handle<Device>, geometry_type: u32) -> Handle<Geometry> {
        if let (Some(device), Ok(Kind::Unsupported(feature))) = (device, Kind::of(geometry_type)) {
            raise(Some(&device), &Error::Unsupported(feature.name()));
        }
        with(device, |device| Live::new(Geometry::new(device.share(), Kind::of(geometry_type)?)))
    }

    fn rtcRetainGeometry(geometry: Handle<Geometry>) {
        retain(geometry);
    }

    fn rtcReleaseGeometry(geometry: Handle<Geometry>) {
        // SAFETY: by the host's contract, it owns a count.
        unsafe { release(geometry) }
    }

    fn rtcCommitGeometry(geometry: Handle<Geometry>) {
        edit(geometry, State::commit);
    }

    fn rtcEnableGeometry(geometry: Handle<Geometry>) {
        set_enabled(geometry, true);
    }

    fn rtcDisableGeometry(geometry: Handle<Geometry>) {
        set_enabled(geometry, false);
    }

    fn rtcSetGeometryTimeStepCount(geometry: Handle<Geometry>, count: u32) {
        edit(geometry, |state| {
            require(count <= MAX_TIME_STEP_COUNT, Error::InvalidArgument("that is too many time steps"))?;
            state.is_committed &= count == state.time_steps.into();
            // The later steps are taken and not used, so that a host that never checks gets the first.
            state.time_steps = count as u8;
            require(count <= 1, Error::Unsupported("motion blur"))
        });
    }

    fn rtcSetGeometryTimeRange(geometry: Handle<Geometry>, start: f32, end: f32) {
        let is_reversed = start > end;
        modify(geometry, any, |_| require(!is_reversed, Error::InvalidArgument("the time range ends before it starts")));
    }

    fn rtcSetGeometryVertexAttributeCount(geometry: Handle<Geometry>, count: u32) {
        modify(geometry, |kind| kind.is_surface() || kind.is_unsupported(), |state| {
            Ok(replace(&mut state.details_mut()?.attribute_count, count))
        });
    }

    fn rtcSetGeometryMask(geometry: Handle<Geometry>, mask: u32) {
        modify(geometry, any, |state| Ok(replace(&mut state.mask, mask)));
    }

    fn rtcSetGeometryBuildQuality(geometry: Handle<Geometry>, quality: u32) {
        modify(geometry, any, |state| {
            require(quality <= BUILD_QUALITY_REFIT, Error::Unknown("that is no build quality"))?;
            Ok(replace(&mut state.wants_refit, quality == BUILD_QUALITY_REFIT))
        });
    }

    fn rtcSetGeometryIntersectFilterFunction(geometry: Handle<Geometry>, filter: Option<FilterFunction>) {
        set_filter(geometry, false, filter);
    }

    fn rtcSetGeometryOccludedFilterFunction(geometry: Handle<Geometry>, filter: Option<FilterFunction>) {
        set_filter(geometry, true, filter);
    }

    fn rtcSetGeometryEnableFilterFunctionFromArguments(geometry: Handle<Geometry>, is_enabled: bool) {
        edit(geometry, |state| Ok(replace(&mut state.takes_argument_filter, is_enabled)));
    }

    fn rtcSetGeometryUserData(geometry: Handle<Geometry>, user: *mut c_void) {
        edit(geometry, |state| Ok(replace(&mut state.user, user)));
    }

    fn rtcGetGeometryUserData(geometry: Handle<Geometry>) -> *mut c_void {
        with(geometry, |geometry| Ok(geometry.state.user))
    }

    fn rtcSetGeometryPointQueryFunction(geometry: Handle<Geometry>, function: Option<PointFunction>) {
        set(geometry, any, |details| details.point_function = function);
    }

    fn rtcSetGeometryUserPrimitiveCount(geometry: Handle<Geometry>, count: u32) {
        edit(geometry, |state| {
            require(is_user(state.kind), Error::WRONG_KIND)?;
            state.is_committed &= count == replace(&mut state.details_mut()?.user_count, count);
            Ok(())
        });
    }

    /// Embree passes the function the geometry's user data, and never this pointer.
    fn rtcSetGeometryBoundsFunction(geometry: Handle<Geometry>, function: Option<BoundsFunction>, _user: *mut c_void) {
        set(geometry, is_user, |details| details.bounds_function = function);
    }

    fn rtcSetGeometryIntersectFunction(geometry: Handle<Geometry>, function: Option<UserFunction>) {
        set(geometry, is_user, |details| details.user_functions[0] = function);
    }

    fn rtcSetGeometryOccludedFunction(geometry: Handle<Geometry>, function: Option<UserFunction>) {
        set(geometry, is_user, |details| details.user_functions[1] = function);
    }

    fn rtcSetGeometryInstancedScene(geometry: Handle<Geometry>, scene: Handle<Scene>) {
        match scene {
            Some(_) => set_scenes(geometry, Kind::is_instance, Ok(&[scene])),
            None => set_scenes(geometry, any, Err(Error::NULL)),
        }
    }

    fn rtcSetGeometryInstancedScenes(geometry: Handle<Geometry>, scenes: *const Handle<Scene>, count: usize) {
        // SAFETY: by the host's contract, it is null or has that many handles.
        let scenes = non_null(scenes).map(|()| unsafe { std::slice::from_raw_parts(scenes, count) });
        set_scenes(geometry, |kind| kind == Kind::InstanceArray, scenes);
    }

    fn rtcSetGeometryTransform(geometry: Handle<Geometry>, time_step: u32, format: u32, matrix: *const f32) {
        // Only the next function takes a decomposition.
        let format = if format == FORMAT_QUATERNION_DECOMPOSITION { 0 } else { format };
        // SAFETY: by the host's contract, it is null or valid.
        unsafe { set_transform(geometry, time_step, format, matrix) }
    }

    fn rtcSetGeometryTransformQuaternion(geometry: Handle<Geometry>, time_step: u32, parts: *const f32) {
        // SAFETY: as above.
        unsafe { set_transform(geometry, time_step, FORMAT_QUATERNION_DECOMPOSITION, parts) }
    }

    fn rtcGetGeometryTransform(geometry: Handle<Geometry>, _time: f32, format: u32, matrix: *mut f32) {
        // SAFETY: as above.
        with(geometry, |geometry| unsafe { get_transform(&geometry.state, None, format, matrix) })
    }

    fn rtcGetGeometryTransformEx(geometry: Handle<Geometry>, element: u32, _time: f32, format: u32, matrix: *mut f32) {
        // SAFETY: as above.
        with(geometry, |geometry| unsafe { get_transform(&geometry.state, Some(element), format, matrix) })
    }

    fn rtcInterpolate(asked: Option<&InterpolateArguments>) {
        let Some(asked) = asked else { return raise(None, &Error::NULL) };
        // SAFETY: by the host's contract, the arguments are valid.
        unsafe { with(geometry_at(asked.geometry), |geometry| interpolate(&geometry.state, asked, 1)) }
    }

    fn rtcInterpolateN(asked: Option<&InterpolateManyArguments>) {
        let Some(asked) = asked else { return raise(None, &Error::NULL) };
        // SAFETY: as above.
        unsafe { with(geometry_at(asked.geometry), |geometry| interpolate_many(&geometry.state, asked)) }
    }
}
