//! Embree 4, loaded at run time from `EMBREE_LIBRARY`, or else from the system's search path.
//! [`Device::of_library`] loads a second library with its interface.

mod api;
mod distance;
mod filter;
mod queries;
mod spheres;

use std::ptr::copy_nonoverlapping;
use std::slice::from_ref;

use api::{Api, Handle, ONE_THREAD, bytes_in_use};
use kousa_kit::instances::Matrix;
use kousa_kit::meshes::{Obj, Point};

pub use api::Device;
pub use queries::{Packets, Ray};

const TRIANGLES: u32 = 0;
const INSTANCE: u32 = 121;
const INSTANCE_ARRAY: u32 = 122;
/// Each buffer's type and format.
const INDEX_BUFFER: (u32, u32) = (0, 0x5003);
const VERTEX_BUFFER: (u32, u32) = (1, 0x9003);
const PART_BUFFER: (u32, u32) = (0, 0x5001);
const TRANSFORM_BUFFER: (u32, u32) = (23, COLUMN_MAJOR);
const COLUMN_MAJOR: u32 = 0x9244;

/// Embree's settings for a scene.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Default,
    /// `RTC_SCENE_FLAG_ROBUST`.
    Robust,
    /// `RTC_BUILD_QUALITY_LOW`, which sorts by Morton code.
    LowQuality,
    /// `RTC_BUILD_QUALITY_HIGH`, which splits triangles.
    HighQuality,
    /// A dynamic scene with `RTC_BUILD_QUALITY_REFIT`.
    Refit,
}

impl Mode {
    /// The scene's flags, the scene's quality and the geometry's quality.
    fn settings(self) -> [u32; 3] {
        let (dynamic, robust) = (1, 4);
        let [low, medium, high, refit] = [0, 1, 2, 3];
        match self {
            Self::Default => [0, medium, medium],
            Self::Robust => [robust, medium, medium],
            Self::LowQuality => [0, low, low],
            Self::HighQuality => [0, high, medium],
            Self::Refit => [dynamic, low, refit],
        }
    }
}

/// A committed scene, of one mesh or of instances.
pub struct Scene {
    handle: Handle,
    api: &'static Api,
    packet_width: usize,
    vertex_count: usize,
    /// What the commit kept, without the copy of the input.
    pub bytes: usize,
}

impl Scene {
    /// Builds on one thread.
    pub fn new(mesh: &Obj, mode: Mode) -> Self {
        ONE_THREAD.with(|device| Self::on(device, mesh, mode))
    }

    /// Builds on a device's threads.
    pub fn on(device: &Device, mesh: &Obj, mode: Mode) -> Self {
        Self::of_meshes(device, from_ref(mesh), mode, None)
    }

    /// A geometry for each mesh.
    pub fn of_geometries(device: &Device, meshes: &[Obj]) -> Self {
        Self::of_meshes(device, meshes, Mode::Default, None)
    }

    /// A mesh whose hits must pass the forest's alpha test.
    pub fn cut_out(device: &Device, mesh: &Obj, mode: Mode) -> Self {
        Self::of_meshes(device, from_ref(mesh), mode, Some(filter::alpha_test))
    }

    fn of_meshes(device: &Device, meshes: &[Obj], mode: Mode, filter: Option<api::Filter>) -> Self {
        let (mut scene, api) = (Self::empty(device, mode), device.api);
        scene.vertex_count = meshes[0].positions.len();
        for mesh in meshes {
            // SAFETY: the calls of Embree's manual, in its order. Each buffer has its items' format.
            unsafe {
                let geometry = (api.new_geometry)(device.handle, TRIANGLES);
                (api.set_geometry_quality)(geometry, mode.settings()[2]);
                scene.fill(geometry, VERTEX_BUFFER, &mesh.positions);
                scene.fill(geometry, INDEX_BUFFER, &mesh.triangles);
                if let Some(filter) = filter {
                    (api.set_intersect_filter)(geometry, filter);
                    (api.set_occluded_filter)(geometry, filter);
                }
                scene.adopt(geometry);
            }
        }
        scene.committed(device)
    }

    /// A geometry for each instance, which is a part's number and a transform.
    pub fn of_instances(
        device: &Device,
        parts: &[Scene],
        instances: &[(usize, Matrix)],
        mode: Mode,
    ) -> Self {
        let (scene, api) = (Self::empty(device, mode), device.api);
        for (part, transform) in instances {
            // SAFETY: live handles. The geometry takes a reference to the part.
            unsafe {
                let geometry = (api.new_geometry)(device.handle, INSTANCE);
                (api.set_instanced)(geometry, parts[*part].handle);
                (api.set_transform)(geometry, 0, COLUMN_MAJOR, transform);
                scene.adopt(geometry);
            }
        }
        scene.committed(device)
    }

    /// The same as one instance array.
    pub fn of_array(
        device: &Device,
        parts: &[Scene],
        instances: &[(usize, Matrix)],
        mode: Mode,
    ) -> Self {
        let (scene, api) = (Self::empty(device, mode), device.api);
        let handles = Vec::from_iter(parts.iter().map(|part| part.handle));
        let (numbers, transforms): (Vec<u32>, Vec<Matrix>) = instances
            .iter()
            .map(|&(part, to)| (part as u32, to))
            .unzip();
        // SAFETY: live handles, of which the geometry takes references. Each buffer has its items' format.
        unsafe {
            let geometry = (api.new_geometry)(device.handle, INSTANCE_ARRAY);
            (api.set_instanced_scenes)(geometry, handles.as_ptr(), handles.len());
            scene.fill(geometry, PART_BUFFER, &numbers);
            scene.fill(geometry, TRANSFORM_BUFFER, &transforms);
            scene.adopt(geometry);
        }
        scene.committed(device)
    }

    /// Replaces a mesh's vertices and commits, which refits under [`Mode::Refit`].
    pub fn move_vertices(&mut self, positions: &[Point]) {
        assert!(self.vertex_count > 0 && positions.len() == self.vertex_count);
        // SAFETY: geometry 0 is the mesh, and its buffer holds this many vertices.
        unsafe {
            let geometry = (self.api.geometry)(self.handle, 0);
            let buffer = (self.api.buffer)(geometry, VERTEX_BUFFER.0, 0);
            copy_nonoverlapping(positions.as_ptr(), buffer.cast(), positions.len());
            (self.api.update_buffer)(geometry, VERTEX_BUFFER.0, 0);
            (self.api.commit_geometry)(geometry);
            (self.api.commit_scene)(self.handle);
        }
    }

    /// Commits the first geometry again, and the scene, which builds its whole top level anew.
    pub fn rebuild(&mut self) {
        // SAFETY: a live scene, and no caller makes one without a geometry.
        unsafe {
            (self.api.commit_geometry)((self.api.geometry)(self.handle, 0));
            (self.api.commit_scene)(self.handle);
        }
    }

    fn empty(device: &Device, mode: Mode) -> Self {
        let (api, [flags, quality, _]) = (device.api, mode.settings());
        // SAFETY: a live device, and the scene that it made.
        let handle = unsafe {
            let handle = (api.new_scene)(device.handle);
            (api.set_flags)(handle, flags);
            (api.set_quality)(handle, quality);
            handle
        };
        Self {
            handle,
            api,
            packet_width: device.packet_width(),
            vertex_count: 0,
            bytes: 0,
        }
    }

    /// # Safety
    /// The geometry is live, and takes a buffer of this type, whose format is `T`'s.
    unsafe fn fill<T: Copy>(&self, geometry: Handle, (kind, format): (u32, u32), items: &[T]) {
        // SAFETY: the new buffer has room for exactly these items.
        unsafe {
            let to = (self.api.new_buffer)(geometry, kind, 0, format, size_of::<T>(), items.len());
            copy_nonoverlapping(items.as_ptr(), to.cast(), items.len());
        }
    }

    /// # Safety
    /// The geometry is complete, and the caller gives up its reference.
    unsafe fn adopt(&self, geometry: Handle) {
        // SAFETY: a complete geometry, which the scene keeps alive once it is attached.
        unsafe {
            (self.api.commit_geometry)(geometry);
            (self.api.attach)(self.handle, geometry);
            (self.api.release_geometry)(geometry);
        }
    }

    fn committed(mut self, device: &Device) -> Self {
        let before = bytes_in_use();
        // SAFETY: a live scene and its device.
        unsafe {
            (self.api.commit_scene)(self.handle);
            assert_eq!(
                (self.api.error)(device.handle),
                0,
                "Embree reports an error"
            );
        }
        self.bytes = (bytes_in_use() - before) as usize;
        self
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        // SAFETY: the scene is ours, and is not used again.
        unsafe { (self.api.release_scene)(self.handle) }
    }
}
