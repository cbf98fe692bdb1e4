//! Embree 4, loaded at run time from `EMBREE_LIBRARY`, or else from the system's search path.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{copy_nonoverlapping, null_mut};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use kousa_kit::meshes::Obj;
use libloading::Library;

type Handle = *mut c_void;
type Monitor = extern "C" fn(Handle, isize, bool) -> bool;

macro_rules! functions {
    ($($field:ident = $name:literal: fn($($argument:ty),*) $(-> $result:ty)?;)*) => {
        struct Api {
            $($field: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
            _library: Library,
        }

        static API: LazyLock<Api> = LazyLock::new(|| {
            let path = std::env::var_os("EMBREE_LIBRARY").unwrap_or("libembree4.so.4".into());
            // SAFETY: the library is Embree 4, and these are its headers' signatures.
            unsafe {
                let library = Library::new(path).expect("set EMBREE_LIBRARY to libembree4.so.4");
                Api { $($field: *library.get($name.as_bytes()).unwrap(),)* _library: library }
            }
        });
    };
}

functions! {
    new_device = "rtcNewDevice": fn(*const c_char) -> Handle;
    monitor = "rtcSetDeviceMemoryMonitorFunction": fn(Handle, Monitor, Handle);
    new_scene = "rtcNewScene": fn(Handle) -> Handle;
    set_flags = "rtcSetSceneFlags": fn(Handle, u32);
    set_quality = "rtcSetSceneBuildQuality": fn(Handle, u32);
    new_geometry = "rtcNewGeometry": fn(Handle, u32) -> Handle;
    new_buffer = "rtcSetNewGeometryBuffer": fn(Handle, u32, u32, u32, usize, usize) -> Handle;
    commit_geometry = "rtcCommitGeometry": fn(Handle);
    attach = "rtcAttachGeometry": fn(Handle, Handle) -> u32;
    release_geometry = "rtcReleaseGeometry": fn(Handle);
    commit_scene = "rtcCommitScene": fn(Handle);
    release_scene = "rtcReleaseScene": fn(Handle);
    intersect = "rtcIntersect1": fn(Handle, *mut RayHit, Handle);
    occluded = "rtcOccluded1": fn(Handle, *mut Ray, Handle);
}

const ONE_THREAD: &CStr = c"threads=1";
const ROBUST: u32 = 4;
const MEDIUM_QUALITY: u32 = 1;
const HIGH_QUALITY: u32 = 2;
const INDEX_BUFFER: (u32, u32) = (0, 0x5003);
const VERTEX_BUFFER: (u32, u32) = (1, 0x9003);

static BYTES: AtomicIsize = AtomicIsize::new(0);

thread_local! {
    static DEVICE: Handle = {
        extern "C" fn count(_: Handle, bytes: isize, _: bool) -> bool {
            BYTES.fetch_add(bytes, Relaxed);
            true
        }
        // SAFETY: a new device, with a callback that lasts for ever.
        unsafe {
            let device = (API.new_device)(ONE_THREAD.as_ptr());
            (API.monitor)(device, count, null_mut());
            device
        }
    };
}

#[repr(C, align(16))]
struct Ray {
    origin: [f32; 3],
    near: f32,
    direction: [f32; 3],
    time: f32,
    far: f32,
    mask_id_flags: [u32; 3],
}

#[repr(C)]
struct RayHit {
    ray: Ray,
    normal_u_v: [f32; 5],
    primitive: u32,
    geometry_and_instance: [u32; 6],
}

impl From<&kousa::Ray> for Ray {
    #[inline(always)]
    fn from(ray: &kousa::Ray) -> Self {
        Self {
            origin: ray.origin,
            near: ray.t_min,
            direction: ray.direction,
            time: 0.0,
            far: ray.t_max,
            mask_id_flags: [u32::MAX, 0, 0],
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Default,
    Robust,
    HighQuality,
}

pub struct Scene {
    handle: Handle,
    api: &'static Api,
    /// What the build kept, without the copy of the input.
    pub bytes: usize,
}

impl Scene {
    pub fn new(mesh: &Obj, mode: Mode) -> Self {
        let (api, device) = (&*API, DEVICE.with(|device| *device));
        // SAFETY: the calls of Embree's manual, in its order. Each buffer is as long as its source.
        unsafe {
            let (handle, geometry) = ((api.new_scene)(device), (api.new_geometry)(device, 0));
            (api.set_flags)(handle, if mode == Mode::Robust { ROBUST } else { 0 });
            let high = mode == Mode::HighQuality;
            (api.set_quality)(handle, if high { HIGH_QUALITY } else { MEDIUM_QUALITY });
            let fill = |(kind, format), from: *const [u32; 3], count| {
                let to = (api.new_buffer)(geometry, kind, 0, format, 12, count);
                copy_nonoverlapping(from, to.cast(), count);
            };
            fill(
                VERTEX_BUFFER,
                mesh.positions.as_ptr().cast(),
                mesh.positions.len(),
            );
            fill(INDEX_BUFFER, mesh.triangles.as_ptr(), mesh.triangles.len());
            (api.commit_geometry)(geometry);
            (api.attach)(handle, geometry);
            (api.release_geometry)(geometry);
            let before = BYTES.load(Relaxed);
            (api.commit_scene)(handle);
            let bytes = (BYTES.load(Relaxed) - before) as usize;
            Self { handle, api, bytes }
        }
    }

    #[inline(always)]
    pub fn intersect(&self, ray: &kousa::Ray) -> bool {
        let mut query = RayHit {
            ray: ray.into(),
            normal_u_v: [0.0; 5],
            primitive: u32::MAX,
            geometry_and_instance: [u32::MAX; 6],
        };
        // SAFETY: a committed scene, and a record with the layout of `RTCRayHit`.
        unsafe { (self.api.intersect)(self.handle, &mut query, null_mut()) };
        query.primitive != u32::MAX
    }

    #[inline(always)]
    pub fn occluded(&self, ray: &kousa::Ray) -> bool {
        let mut query = Ray::from(ray);
        // SAFETY: a committed scene, and a record with the layout of `RTCRay`.
        unsafe { (self.api.occluded)(self.handle, &mut query, null_mut()) };
        query.far < 0.0
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        // SAFETY: the scene is ours, and is not used again.
        unsafe { (self.api.release_scene)(self.handle) }
    }
}
