//! Embree's constants and layouts. tests/layout.rs checks each against its headers.

use std::ffi::{c_char, c_int, c_void};

macro_rules! constants {
    ($($name:ident = $value:expr,)*) => {
        $(pub const $name: u32 = $value;)*
        /// Each one's name without `RTC_`, and its value.
        #[cfg(test)]
        pub const CONSTANTS: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
    };
}

constants! {
    VERSION_MAJOR = 4,
    VERSION_MINOR = 4,
    VERSION_PATCH = 1,
    VERSION = 40401,
    INVALID_GEOMETRY_ID = u32::MAX,
    MAX_TIME_STEP_COUNT = 129,
    MAX_INSTANCE_LEVEL_COUNT = 1,

    ERROR_NONE = 0,
    ERROR_UNKNOWN = 1,
    ERROR_INVALID_ARGUMENT = 2,
    ERROR_INVALID_OPERATION = 3,
    ERROR_OUT_OF_MEMORY = 4,
    ERROR_UNSUPPORTED_CPU = 5,
    ERROR_CANCELLED = 6,
    ERROR_LEVEL_ZERO_RAYTRACING_SUPPORT_MISSING = 7,

    DEVICE_PROPERTY_VERSION = 0,
    DEVICE_PROPERTY_VERSION_MAJOR = 1,
    DEVICE_PROPERTY_VERSION_MINOR = 2,
    DEVICE_PROPERTY_VERSION_PATCH = 3,
    DEVICE_PROPERTY_NATIVE_RAY4_SUPPORTED = 32,
    DEVICE_PROPERTY_NATIVE_RAY8_SUPPORTED = 33,
    DEVICE_PROPERTY_NATIVE_RAY16_SUPPORTED = 34,
    DEVICE_PROPERTY_BACKFACE_CULLING_SPHERES_ENABLED = 62,
    DEVICE_PROPERTY_BACKFACE_CULLING_CURVES_ENABLED = 63,
    DEVICE_PROPERTY_RAY_MASK_SUPPORTED = 64,
    DEVICE_PROPERTY_BACKFACE_CULLING_ENABLED = 65,
    DEVICE_PROPERTY_FILTER_FUNCTION_SUPPORTED = 66,
    DEVICE_PROPERTY_IGNORE_INVALID_RAYS_ENABLED = 67,
    DEVICE_PROPERTY_COMPACT_POLYS_ENABLED = 68,
    DEVICE_PROPERTY_TRIANGLE_GEOMETRY_SUPPORTED = 96,
    DEVICE_PROPERTY_QUAD_GEOMETRY_SUPPORTED = 97,
    DEVICE_PROPERTY_SUBDIVISION_GEOMETRY_SUPPORTED = 98,
    DEVICE_PROPERTY_CURVE_GEOMETRY_SUPPORTED = 99,
    DEVICE_PROPERTY_USER_GEOMETRY_SUPPORTED = 100,
    DEVICE_PROPERTY_POINT_GEOMETRY_SUPPORTED = 101,
    DEVICE_PROPERTY_TASKING_SYSTEM = 128,
    DEVICE_PROPERTY_JOIN_COMMIT_SUPPORTED = 129,
    DEVICE_PROPERTY_PARALLEL_COMMIT_SUPPORTED = 130,
    DEVICE_PROPERTY_CPU_DEVICE = 140,
    DEVICE_PROPERTY_SYCL_DEVICE = 141,

    FORMAT_UINT = 0x5001,
    FORMAT_UINT3 = 0x5003,
    FORMAT_UINT4 = 0x5004,
    FORMAT_FLOAT = 0x9001,
    FORMAT_FLOAT3 = 0x9003,
    FORMAT_FLOAT16 = 0x9010,
    FORMAT_FLOAT3X4_ROW_MAJOR = 0x9134,
    FORMAT_FLOAT3X4_COLUMN_MAJOR = 0x9234,
    FORMAT_FLOAT4X4_COLUMN_MAJOR = 0x9244,
    FORMAT_QUATERNION_DECOMPOSITION = 0xB001,

    BUFFER_TYPE_INDEX = 0,
    BUFFER_TYPE_VERTEX = 1,
    BUFFER_TYPE_VERTEX_ATTRIBUTE = 2,
    BUFFER_TYPE_TRANSFORM = 23,

    GEOMETRY_TYPE_TRIANGLE = 0,
    GEOMETRY_TYPE_QUAD = 1,
    GEOMETRY_TYPE_GRID = 2,
    GEOMETRY_TYPE_SUBDIVISION = 8,
    GEOMETRY_TYPE_CONE_LINEAR_CURVE = 15,
    GEOMETRY_TYPE_FLAT_LINEAR_CURVE = 17,
    GEOMETRY_TYPE_ROUND_BEZIER_CURVE = 24,
    GEOMETRY_TYPE_NORMAL_ORIENTED_BEZIER_CURVE = 26,
    GEOMETRY_TYPE_ROUND_BSPLINE_CURVE = 32,
    GEOMETRY_TYPE_NORMAL_ORIENTED_BSPLINE_CURVE = 34,
    GEOMETRY_TYPE_ROUND_HERMITE_CURVE = 40,
    GEOMETRY_TYPE_NORMAL_ORIENTED_HERMITE_CURVE = 42,
    GEOMETRY_TYPE_SPHERE_POINT = 50,
    GEOMETRY_TYPE_ORIENTED_DISC_POINT = 52,
    GEOMETRY_TYPE_ROUND_CATMULL_ROM_CURVE = 58,
    GEOMETRY_TYPE_NORMAL_ORIENTED_CATMULL_ROM_CURVE = 60,
    GEOMETRY_TYPE_USER = 120,
    GEOMETRY_TYPE_INSTANCE = 121,
    GEOMETRY_TYPE_INSTANCE_ARRAY = 122,

    BUILD_QUALITY_LOW = 0,
    BUILD_QUALITY_MEDIUM = 1,
    BUILD_QUALITY_HIGH = 2,
    BUILD_QUALITY_REFIT = 3,
    SCENE_FLAG_ROBUST = 4,
    RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER = 2,
}

/// The rows of a ray and then of its hit. Each holds a word for each ray of a packet.
pub mod row {
    pub const ORIGIN: usize = 0;
    pub const TNEAR: usize = 3;
    pub const DIRECTION: usize = 4;
    pub const TFAR: usize = 8;
    pub const MASK: usize = 9;
    pub const HIT: usize = 12;
    /// `Ng`, `u`, `v`, `primID`, `geomID`, `instID` and `instPrimID`.
    pub const IN_A_HIT: usize = 9;
    /// Those of a point query: `x`, `y`, `z`, `time` and `radius`.
    pub const IN_A_POINT: usize = 5;
    pub const RADIUS: usize = 4;
}

// A C++ host may throw from any of these.
pub type ErrorFunction = unsafe extern "C-unwind" fn(*mut c_void, u32, *const c_char);
pub type MemoryMonitor = unsafe extern "C-unwind" fn(*mut c_void, isize, bool) -> bool;
pub type ProgressMonitor = unsafe extern "C-unwind" fn(*mut c_void, f64) -> bool;
pub type BoundsFunction = unsafe extern "C-unwind" fn(*const BoundsArguments);
pub type FilterFunction = unsafe extern "C-unwind" fn(*const FilterArguments);
pub type UserFunction = unsafe extern "C-unwind" fn(*const UserArguments);
pub type PointFunction = unsafe extern "C-unwind" fn(*mut PointArguments) -> bool;

macro_rules! structs {
    ($(
        $(#[$attribute:meta])*
        $name:ident = $($c_name:ident)|+ { $($field:ident = $c_field:literal: $type:ty,)* }
    )*) => {
        $(
            #[derive(Clone, Copy)]
            #[repr(C)]
            $(#[$attribute])*
            pub struct $name { $(pub $field: $type),* }
        )*
        #[cfg(test)]
        pub const STRUCTS: &[Layout] = &[$(Layout {
            names: &[$(stringify!($c_name)),+],
            size: size_of::<$name>(),
            align: align_of::<$name>(),
            fields: &[$(($c_field, std::mem::offset_of!($name, $field), size_of::<$type>())),*],
        }),*];
    };
}

#[cfg(test)]
pub struct Layout {
    pub names: &'static [&'static str],
    pub size: usize,
    pub align: usize,
    /// Each one's name, offset and size. A `|` parts its names in twin structs.
    pub fields: &'static [(&'static str, usize, usize)],
}

structs! {
    #[repr(align(16))]
    Bounds = RTCBounds {
        low_x = "lower_x": f32,
        low_y = "lower_y": f32,
        low_z = "lower_z": f32,
        low_pad = "align0": f32,
        high_x = "upper_x": f32,
        high_y = "upper_y": f32,
        high_z = "upper_z": f32,
        high_pad = "align1": f32,
    }
    LinearBounds = RTCLinearBounds {
        at_start = "bounds0": Bounds,
        at_end = "bounds1": Bounds,
    }
    BoundsArguments = RTCBoundsFunctionArguments {
        user = "geometryUserPtr": *mut c_void,
        primitive = "primID": u32,
        time_step = "timeStep": u32,
        bounds = "bounds_o": *mut Bounds,
    }
    /// The instance that a ray is in.
    RayContext = RTCRayQueryContext {
        instance = "instID": u32,
        element = "instPrimID": u32,
    }
    RayArguments = RTCIntersectArguments | RTCOccludedArguments {
        flags = "flags": u32,
        features = "feature_mask": u32,
        context = "context": *mut RayContext,
        filter = "filter": Option<FilterFunction>,
        user_function = "intersect|occluded": Option<UserFunction>,
    }
    FilterArguments = RTCFilterFunctionNArguments {
        valid = "valid": *mut c_int,
        user = "geometryUserPtr": *mut c_void,
        context = "context": *mut RayContext,
        rays = "ray": *mut u32,
        hits = "hit": *mut u32,
        width = "N": u32,
    }
    UserArguments = RTCIntersectFunctionNArguments | RTCOccludedFunctionNArguments {
        valid = "valid": *mut c_int,
        user = "geometryUserPtr": *mut c_void,
        primitive = "primID": u32,
        context = "context": *mut RayContext,
        rays = "rayhit|ray": *mut u32,
        width = "N": u32,
        geometry = "geomID": u32,
    }
    #[repr(align(16))]
    PointContext = RTCPointQueryContext {
        to_instance = "world2inst": [f32; 16],
        to_world = "inst2world": [f32; 16],
        instance = "instID": u32,
        element = "instPrimID": u32,
        depth = "instStackSize": u32,
    }
    #[repr(align(16))]
    PointArguments = RTCPointQueryFunctionArguments {
        query = "query": *mut f32,
        user = "userPtr": *mut c_void,
        primitive = "primID": u32,
        geometry = "geomID": u32,
        context = "context": *mut PointContext,
        similarity_scale = "similarityScale": f32,
    }
    InterpolateArguments = RTCInterpolateArguments {
        geometry = "geometry": *const c_void,
        primitive = "primID": u32,
        u = "u": f32,
        v = "v": f32,
        buffer_type = "bufferType": u32,
        slot = "bufferSlot": u32,
        value = "P": *mut f32,
        du = "dPdu": *mut f32,
        dv = "dPdv": *mut f32,
        dudu = "ddPdudu": *mut f32,
        dvdv = "ddPdvdv": *mut f32,
        dudv = "ddPdudv": *mut f32,
        value_count = "valueCount": u32,
    }
    InterpolateManyArguments = RTCInterpolateNArguments {
        geometry = "geometry": *const c_void,
        valid = "valid": *const c_int,
        primitives = "primIDs": *const u32,
        u = "u": *const f32,
        v = "v": *const f32,
        count = "N": u32,
        buffer_type = "bufferType": u32,
        slot = "bufferSlot": u32,
        value = "P": *mut f32,
        du = "dPdu": *mut f32,
        dv = "dPdv": *mut f32,
        dudu = "ddPdudu": *mut f32,
        dvdv = "ddPdvdv": *mut f32,
        dudv = "ddPdudv": *mut f32,
        value_count = "valueCount": u32,
    }
}

/// Where `RTCBuildArguments` has its BVH, in units of a pointer.
pub const BVH_IN_BUILD_ARGUMENTS: usize = (size_of::<usize>() + 36).div_ceil(size_of::<usize>());

impl Bounds {
    pub fn new([[low_x, low_y, low_z], [high_x, high_y, high_z]]: [[f32; 3]; 2]) -> Self {
        Self {
            low_x,
            low_y,
            low_z,
            low_pad: 0.0,
            high_x,
            high_y,
            high_z,
            high_pad: 0.0,
        }
    }

    pub fn corners(&self) -> [[f32; 3]; 2] {
        [
            [self.low_x, self.low_y, self.low_z],
            [self.high_x, self.high_y, self.high_z],
        ]
    }
}
