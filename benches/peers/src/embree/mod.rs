//! Embree 4, loaded at run time from `EMBREE_LIBRARY`, or else from the system's search path.

mod api;
mod queries;

use std::ptr::copy_nonoverlapping;

use api::{API, Api, Handle, ONE_THREAD, bytes_in_use};
use kousa_kit::meshes::{Obj, Point};

pub use api::Device;
pub use queries::{Packets, Ray};

const TRIANGLES: u32 = 0;
const INSTANCE: u32 = 121;
const INDEX_BUFFER: (u32, u32) = (0, 0x5003);
const VERTEX_BUFFER: (u32, u32) = (1, 0x9003);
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
    instance_count: usize,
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
        let mut scene = Self::empty(device, mode);
        let (
            api,
            Obj {
                positions,
                triangles,
            },
        ) = (scene.api, mesh);
        scene.vertex_count = positions.len();
        // SAFETY: the calls of Embree's manual, in its order. Each buffer is as long as its source.
        unsafe {
            let geometry = (api.new_geometry)(device.0, TRIANGLES);
            (api.set_geometry_quality)(geometry, mode.settings()[2]);
            let fill = |(kind, format), from: *const [u32; 3], count| {
                let to = (api.new_buffer)(geometry, kind, 0, format, 12, count);
                copy_nonoverlapping(from, to.cast(), count);
            };
            fill(VERTEX_BUFFER, positions.as_ptr().cast(), positions.len());
            fill(INDEX_BUFFER, triangles.as_ptr(), triangles.len());
            scene.adopt(geometry);
        }
        scene.committed(device)
    }

    /// Instances of other scenes, each with a column-major matrix. Builds on one thread.
    pub fn of_instances<'a>(
        instances: impl IntoIterator<Item = (&'a Scene, &'a [f32; 16])>,
        mode: Mode,
    ) -> Self {
        ONE_THREAD.with(|device| {
            let mut scene = Self::empty(device, mode);
            for (part, transform) in instances {
                // SAFETY: live handles. The geometry takes a reference to the part.
                unsafe {
                    let geometry = (scene.api.new_geometry)(device.0, INSTANCE);
                    (scene.api.set_instanced)(geometry, part.handle);
                    (scene.api.set_transform)(geometry, 0, COLUMN_MAJOR, transform);
                    scene.adopt(geometry);
                }
                scene.instance_count += 1;
            }
            scene.committed(device)
        })
    }

    /// Replaces a mesh's vertices and commits, which refits under [`Mode::Refit`].
    pub fn move_vertices(&mut self, positions: &[Point]) {
        assert!(self.instance_count == 0 && positions.len() == self.vertex_count);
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

    /// Gives the first instances these matrices and commits, which builds the whole top level anew.
    pub fn move_instances<'a>(&mut self, transforms: impl IntoIterator<Item = &'a [f32; 16]>) {
        for (index, transform) in (0..self.instance_count as u32).zip(transforms) {
            // SAFETY: the scene has an instance of this number.
            unsafe {
                let geometry = (self.api.geometry)(self.handle, index);
                (self.api.set_transform)(geometry, 0, COLUMN_MAJOR, transform);
                (self.api.commit_geometry)(geometry);
            }
        }
        // SAFETY: a live scene.
        unsafe { (self.api.commit_scene)(self.handle) }
    }

    fn empty(device: &Device, mode: Mode) -> Self {
        let (api, [flags, quality, _]) = (&*API, mode.settings());
        // SAFETY: a live device, and the scene that it made.
        let handle = unsafe {
            let handle = (api.new_scene)(device.0);
            (api.set_flags)(handle, flags);
            (api.set_quality)(handle, quality);
            handle
        };
        Self {
            handle,
            api,
            packet_width: device.packet_width(),
            vertex_count: 0,
            instance_count: 0,
            bytes: 0,
        }
    }

    /// # Safety
    /// The geometry is complete, and the caller gives up its reference.
    unsafe fn adopt(&self, geometry: Handle) {
        // SAFETY: as the caller promises.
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
            assert_eq!((self.api.error)(device.0), 0, "Embree reports an error");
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
