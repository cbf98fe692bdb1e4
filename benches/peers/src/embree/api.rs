//! Embree's entry points and devices.

use std::ffi::{CString, OsStr, c_char, c_void};
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use libloading::Library;

use super::spheres::{Bounded, Tested};

pub type Handle = *mut c_void;
type Monitor = extern "C" fn(Handle, isize, bool) -> bool;

pub type Filter = extern "C" fn(&super::filter::Candidates);

macro_rules! functions {
    ($($field:ident = $name:literal: fn($($argument:ty),*) $(-> $result:ty)?;)*) => {
        pub struct Api {
            $(pub $field: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
            _library: Library,
        }

        impl Api {
            /// Another library with this interface may lack a function, which matters only if it is called.
            fn open(path: &OsStr) -> Self {
                $(extern "C" fn $field($(_: $argument),*) $(-> $result)? {
                    panic!("the library has no {}", $name)
                })*
                // SAFETY: the library has Embree 4's interface, and these are its headers' signatures.
                unsafe {
                    let library = Library::new(path).expect("a library with Embree 4's interface");
                    Self {
                        $($field: library.get::<unsafe extern "C" fn($($argument),*) $(-> $result)?>($name.as_bytes())
                            .map_or($field, |symbol| *symbol),)*
                        _library: library,
                    }
                }
            }
        }
    };
}

static EMBREE: LazyLock<Api> = LazyLock::new(|| {
    Api::open(&std::env::var_os("EMBREE_LIBRARY").unwrap_or("libembree4.so.4".into()))
});

functions! {
    new_device = "rtcNewDevice": fn(*const c_char) -> Handle;
    release_device = "rtcReleaseDevice": fn(Handle);
    property = "rtcGetDeviceProperty": fn(Handle, u32) -> isize;
    error = "rtcGetDeviceError": fn(Handle) -> u32;
    monitor = "rtcSetDeviceMemoryMonitorFunction": fn(Handle, Monitor, Handle);
    new_scene = "rtcNewScene": fn(Handle) -> Handle;
    set_flags = "rtcSetSceneFlags": fn(Handle, u32);
    set_quality = "rtcSetSceneBuildQuality": fn(Handle, u32);
    new_geometry = "rtcNewGeometry": fn(Handle, u32) -> Handle;
    geometry = "rtcGetGeometry": fn(Handle, u32) -> Handle;
    set_geometry_quality = "rtcSetGeometryBuildQuality": fn(Handle, u32);
    new_buffer = "rtcSetNewGeometryBuffer": fn(Handle, u32, u32, u32, usize, usize) -> Handle;
    buffer = "rtcGetGeometryBufferData": fn(Handle, u32, u32) -> Handle;
    update_buffer = "rtcUpdateGeometryBuffer": fn(Handle, u32, u32);
    set_instanced = "rtcSetGeometryInstancedScene": fn(Handle, Handle);
    set_instanced_scenes = "rtcSetGeometryInstancedScenes": fn(Handle, *const Handle, usize);
    set_intersect_filter = "rtcSetGeometryIntersectFilterFunction": fn(Handle, Filter);
    set_occluded_filter = "rtcSetGeometryOccludedFilterFunction": fn(Handle, Filter);
    set_user_count = "rtcSetGeometryUserPrimitiveCount": fn(Handle, u32);
    set_user_data = "rtcSetGeometryUserData": fn(Handle, *const c_void);
    set_bounds = "rtcSetGeometryBoundsFunction": fn(Handle, extern "C" fn(&Bounded), Handle);
    set_intersect = "rtcSetGeometryIntersectFunction": fn(Handle, extern "C" fn(&Tested));
    set_occluded = "rtcSetGeometryOccludedFunction": fn(Handle, extern "C" fn(&Tested));
    set_transform = "rtcSetGeometryTransform": fn(Handle, u32, u32, &[f32; 16]);
    commit_geometry = "rtcCommitGeometry": fn(Handle);
    attach = "rtcAttachGeometry": fn(Handle, Handle) -> u32;
    release_geometry = "rtcReleaseGeometry": fn(Handle);
    commit_scene = "rtcCommitScene": fn(Handle);
    release_scene = "rtcReleaseScene": fn(Handle);
    intersect = "rtcIntersect1": fn(Handle, Handle, Handle);
    occluded = "rtcOccluded1": fn(Handle, Handle, Handle);
    intersect4 = "rtcIntersect4": fn(Handle, Handle, Handle, Handle);
    intersect8 = "rtcIntersect8": fn(Handle, Handle, Handle, Handle);
    intersect16 = "rtcIntersect16": fn(Handle, Handle, Handle, Handle);
    occluded4 = "rtcOccluded4": fn(Handle, Handle, Handle, Handle);
    occluded8 = "rtcOccluded8": fn(Handle, Handle, Handle, Handle);
    occluded16 = "rtcOccluded16": fn(Handle, Handle, Handle, Handle);
    point_query = "rtcPointQuery": fn(Handle, Handle, Handle, *const c_void, Handle) -> bool;
}

static BYTES: AtomicIsize = AtomicIsize::new(0);

/// What all devices hold now.
pub fn bytes_in_use() -> isize {
    BYTES.load(Relaxed)
}

/// Embree at its widest, or held to the instruction set that `KOUSA_ISA` holds Kousa to.
pub struct Device {
    pub(super) api: &'static Api,
    pub(super) handle: Handle,
}

thread_local! {
    pub static ONE_THREAD: Device = Device::new(1);
}

impl Device {
    /// A device of Embree's that builds on this many threads.
    pub fn new(threads: usize) -> Self {
        Self::of(&EMBREE, threads)
    }

    /// A device of another library that has Embree's interface.
    pub fn of_library(path: &Path, threads: usize) -> Self {
        Self::of(Box::leak(Box::new(Api::open(path.as_os_str()))), threads)
    }

    fn of(api: &'static Api, threads: usize) -> Self {
        extern "C" fn count(_: Handle, bytes: isize, _: bool) -> bool {
            BYTES.fetch_add(bytes, Relaxed);
            true
        }
        let limit = match std::env::var("KOUSA_ISA").as_deref() {
            Ok("avx2") => ",max_isa=avx2",
            Ok("portable") => ",max_isa=sse2",
            _ => "",
        };
        // Without the frequency level, Embree keeps to four lanes on some Intel CPUs.
        let settings = format!("threads={threads},frequency_level=simd512{limit}");
        let settings = CString::new(settings).unwrap();
        // SAFETY: a new device, with a callback that lasts for ever.
        unsafe {
            let handle = (api.new_device)(settings.as_ptr());
            assert!(!handle.is_null(), "Embree refused {settings:?}");
            (api.monitor)(handle, count, std::ptr::null_mut());
            Self { api, handle }
        }
    }

    /// The most rays that it traces as one packet: 16, 8 or 4.
    pub fn packet_width(&self) -> usize {
        // SAFETY: a live device, asked for `RTC_DEVICE_PROPERTY_NATIVE_RAY*_SUPPORTED`.
        let native = |property| unsafe { (self.api.property)(self.handle, property) } != 0;
        match (native(34), native(33)) {
            (true, _) => 16,
            (_, true) => 8,
            _ => 4,
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: the reference is ours, and is not used again.
        unsafe { (self.api.release_device)(self.handle) }
    }
}
