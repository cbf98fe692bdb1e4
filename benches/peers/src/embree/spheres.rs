//! Spheres as user geometry, for one ray a call.

use kousa_kit::meshes::Point;
use kousa_kit::vector::{dot, minus};

use super::api::Handle;
use super::{Device, Mode, Scene};

const USER: u32 = 120;

/// A centre and a radius.
pub type Sphere = (Point, f32);

/// `RTCBoundsFunctionArguments`.
#[repr(C)]
pub struct Bounded {
    spheres: *const Sphere,
    primitive_and_time: [u32; 2],
    bounds: *mut [[f32; 4]; 2],
}

/// `RTCIntersectFunctionNArguments`, and `RTCOccludedFunctionNArguments`.
#[repr(C)]
pub struct Tested {
    valid: Handle,
    spheres: *const Sphere,
    primitive: u32,
    context: Handle,
    /// The words of the ray, and then of its hit.
    ray: *mut f32,
}

extern "C" fn bound(asked: &Bounded) {
    // SAFETY: Embree hands back the spheres, with one's number and room for its box.
    unsafe {
        let ([x, y, z], radius) = *asked.spheres.add(asked.primitive_and_time[0] as usize);
        *asked.bounds = [-radius, radius].map(|by| [x + by, y + by, z + by, 0.0]);
    }
}

extern "C" fn test<const ANY: bool>(asked: &Tested) {
    // SAFETY: Embree hands back the spheres, with one's number and a single ray.
    let ((centre, radius), [ox, oy, oz, near, dx, dy, dz, _, far]) = unsafe {
        (
            *asked.spheres.add(asked.primitive as usize),
            *asked.ray.cast::<[f32; 9]>(),
        )
    };
    let (offset, direction) = (minus([ox, oy, oz], centre), [dx, dy, dz]);
    let closest = -dot(offset, direction) / dot(direction, direction);
    let gap = [0, 1, 2].map(|axis| offset[axis] + closest * direction[axis]);
    let square = radius * radius - dot(gap, gap);
    if square < 0.0 {
        return;
    }
    let t = closest - (square / dot(direction, direction)).sqrt();
    if near < t && t < far {
        // SAFETY: these are `tfar`, and for a ray that has a hit, `primID` and `geomID`.
        unsafe {
            *asked.ray.add(8) = if ANY { f32::NEG_INFINITY } else { t };
            if !ANY {
                *asked.ray.add(17).cast() = [asked.primitive, 0];
            }
        }
    }
}

impl Scene {
    /// Only its single rays may be used.
    pub fn of_spheres(device: &Device, spheres: &'static [Sphere]) -> Self {
        let (scene, api) = (Self::empty(device, Mode::Default), device.api);
        // SAFETY: the calls of Embree's manual, with data that lasts for ever.
        unsafe {
            let geometry = (api.new_geometry)(device.handle, USER);
            (api.set_user_count)(geometry, spheres.len() as u32);
            (api.set_user_data)(geometry, spheres.as_ptr().cast());
            (api.set_bounds)(geometry, bound, std::ptr::null_mut());
            (api.set_intersect)(geometry, test::<false>);
            (api.set_occluded)(geometry, test::<true>);
            scene.adopt(geometry);
        }
        scene.committed(device)
    }
}
