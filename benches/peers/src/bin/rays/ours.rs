//! Kousa through its C interface, as a host calls it. The library is loaded by path, so that two
//! versions can race in one process.

use std::ffi::{CStr, c_char, c_void};
use std::path::Path;
use std::ptr::null;

use kousa_kit::instances::Matrix;

pub const CROSS_ONCE: u32 = 4;
pub const TO_POINT: u32 = 8;
pub const OPEN_ENDS: u32 = 16;

type Handle = *const c_void;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Ray<T = f32> {
    pub origin: [T; 3],
    pub t_min: T,
    pub direction: [T; 3],
    pub t_max: T,
    pub flags: u32,
    skip_count_and_ids: [u32; 3],
}

impl<T: From<f32>> Ray<T> {
    pub fn new([origin, direction]: [[T; 3]; 2], t_max: f32) -> Self {
        Self {
            origin,
            t_min: 0.0.into(),
            direction,
            t_max: t_max.into(),
            flags: 0,
            skip_count_and_ids: [0; 3],
        }
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Hit<T = f32> {
    pub t: T,
    u_and_v: [T; 2],
    id: u32,
    pub normal: [T; 3],
    flags: u32,
}

/// A ray, the instances that it skips, and its kinds.
#[repr(C)]
pub struct SceneRay(Ray, [u32; 2], u32);

impl From<Ray> for SceneRay {
    fn from(ray: Ray) -> Self {
        Self(ray, [0; 2], 0)
    }
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct SceneHit(Hit, u32);

impl From<SceneHit> for Hit {
    fn from(hit: SceneHit) -> Self {
        hit.0
    }
}

#[repr(C)]
struct Triangles<T>(
    *const [T; 3],
    usize,
    usize,
    *const [u32; 3],
    usize,
    *const u32,
);

#[repr(C)]
pub struct Instance<'a>(Handle, Matrix, [u32; 2], std::marker::PhantomData<&'a Mesh>);

macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        /// An older version lacks some functions, which matters only when one is called.
        pub struct Library {
            $($name: Option<unsafe extern "C" fn($($argument),*) $(-> $result)?>,)*
            _library: libloading::Library,
        }

        impl Library {
            pub fn open(path: &Path) -> &'static Self {
                // SAFETY: the library is Kousa, and these are its header's signatures.
                Box::leak(Box::new(unsafe {
                    let library = libloading::Library::new(path).expect("a path to libkousa");
                    Self {
                        $($name: (library.get(concat!("kousa_", stringify!($name)).as_bytes()))
                            .ok().map(|symbol| *symbol),)*
                        _library: library,
                    }
                }))
            }
        }
    };
}

functions! {
    isa() -> *const c_char;
    mesh_new(&Triangles<f32>, &mut Handle) -> u32;
    mesh_new_d(&Triangles<f64>, Handle, &mut Handle) -> u32;
    mesh_free(Handle);
    mesh_bytes(Handle) -> usize;
    mesh_intersect(Handle, &Ray, &mut Hit) -> bool;
    mesh_occluded(Handle, &Ray) -> bool;
    mesh_intersect_all(Handle, &Ray, *mut Hit, usize) -> usize;
    mesh_intersect_many(Handle, *const Ray, usize, *mut Hit) -> usize;
    mesh_occluded_many(Handle, *const Ray, usize, *mut bool) -> usize;
    mesh_intersect_d(Handle, &Ray<f64>, &mut Hit<f64>) -> bool;
    mesh_occluded_d(Handle, &Ray<f64>) -> bool;
    mesh_intersect_many_d(Handle, *const Ray<f64>, usize, *mut Hit<f64>) -> usize;
    mesh_occluded_many_d(Handle, *const Ray<f64>, usize, *mut bool) -> usize;
    scene_new(*const Instance, usize, Handle, &mut Handle) -> u32;
    scene_free(Handle);
    scene_bytes(Handle) -> usize;
    scene_intersect(Handle, &SceneRay, Handle, &mut SceneHit) -> bool;
    scene_occluded(Handle, &SceneRay, Handle) -> bool;
    scene_intersect_many(Handle, *const SceneRay, usize, Handle, *mut SceneHit) -> usize;
    scene_occluded_many(Handle, *const SceneRay, usize, Handle, *mut bool) -> usize;
}

macro_rules! call {
    ($library:expr, $name:ident($($argument:expr),*)) => {{
        let function = ($library.$name).expect(concat!("the library has no kousa_", stringify!($name)));
        // SAFETY: this file passes only live handles, and arrays with their own lengths.
        unsafe { function($($argument),*) }
    }};
}

impl Library {
    pub fn isa(&self) -> &str {
        let name = call!(self, isa());
        // SAFETY: a static string.
        unsafe { CStr::from_ptr(name) }.to_str().unwrap()
    }

    pub fn mesh(&'static self, positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Mesh {
        let (triangles, mut mesh) = (Triangles::new(positions, triangles), null());
        assert_eq!(call!(self, mesh_new(&triangles, &mut mesh)), 0);
        Mesh(self, mesh)
    }

    pub fn double_mesh(&'static self, positions: &[[f64; 3]], triangles: &[[u32; 3]]) -> Mesh {
        let (triangles, mut mesh) = (Triangles::new(positions, triangles), null());
        assert_eq!(call!(self, mesh_new_d(&triangles, null(), &mut mesh)), 0);
        Mesh(self, mesh)
    }

    pub fn scene(&'static self, instances: &[Instance]) -> Scene {
        let (first, count, mut scene) = (instances.as_ptr(), instances.len(), null());
        assert_eq!(call!(self, scene_new(first, count, null(), &mut scene)), 0);
        Scene(self, scene)
    }
}

impl<T> Triangles<T> {
    fn new(points: &[[T; 3]], faces: &[[u32; 3]]) -> Self {
        Self(
            points.as_ptr(),
            points.len(),
            0,
            faces.as_ptr(),
            faces.len(),
            null(),
        )
    }
}

pub struct Mesh(&'static Library, Handle);
pub struct Scene(&'static Library, Handle);

impl Mesh {
    pub fn bytes(&self) -> usize {
        call!(self.0, mesh_bytes(self.1))
    }

    pub fn instance(&self, transform: Matrix) -> Instance<'_> {
        Instance(self.1, transform, [0; 2], std::marker::PhantomData)
    }

    /// The `t` of a ray's first two hits.
    pub fn first_two(&self, ray: &Ray) -> Vec<f32> {
        let mut hits = [Hit::default(); 2];
        let count = call!(
            self.0,
            mesh_intersect_all(self.1, ray, hits.as_mut_ptr(), hits.len())
        );
        hits.iter().take(count).map(|hit| hit.t).collect()
    }
}

impl Scene {
    pub fn bytes(&self) -> usize {
        call!(self.0, scene_bytes(self.1))
    }
}

impl Drop for Mesh {
    fn drop(&mut self) {
        call!(self.0, mesh_free(self.1));
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        call!(self.0, scene_free(self.1));
    }
}

/// What answers rays of type `R`.
pub trait Target<R> {
    type Hit: Copy + Default;

    fn intersect(&self, ray: &R, hit: &mut Self::Hit) -> bool;
    fn occluded(&self, ray: &R) -> bool;
    fn intersect_many(&self, rays: &[R], hits: &mut [Self::Hit]) -> usize;
    fn occluded_many(&self, rays: &[R], occluded: &mut [bool]) -> usize;
}

macro_rules! target {
    ($target:ty, $ray:ty, $hit:ty, [$nearest:ident, $any:ident, $nearest_many:ident, $any_many:ident] $(, $filter:expr)?) => {
        impl Target<$ray> for $target {
            type Hit = $hit;

            #[inline(always)]
            fn intersect(&self, ray: &$ray, hit: &mut $hit) -> bool {
                call!(self.0, $nearest(self.1, ray, $($filter,)? hit))
            }

            #[inline(always)]
            fn occluded(&self, ray: &$ray) -> bool {
                call!(self.0, $any(self.1, ray $(, $filter)?))
            }

            #[inline(always)]
            fn intersect_many(&self, rays: &[$ray], hits: &mut [$hit]) -> usize {
                let hits = hits[..rays.len()].as_mut_ptr();
                call!(self.0, $nearest_many(self.1, rays.as_ptr(), rays.len(), $($filter,)? hits))
            }

            #[inline(always)]
            fn occluded_many(&self, rays: &[$ray], occluded: &mut [bool]) -> usize {
                if self.0.$any_many.is_none() {
                    return rays.iter().filter(|&ray| self.occluded(ray)).count();
                }
                let occluded = occluded[..rays.len()].as_mut_ptr();
                call!(self.0, $any_many(self.1, rays.as_ptr(), rays.len(), $($filter,)? occluded))
            }
        }
    };
}

target!(
    Mesh,
    Ray,
    Hit,
    [
        mesh_intersect,
        mesh_occluded,
        mesh_intersect_many,
        mesh_occluded_many
    ]
);
target!(
    Mesh,
    Ray<f64>,
    Hit<f64>,
    [
        mesh_intersect_d,
        mesh_occluded_d,
        mesh_intersect_many_d,
        mesh_occluded_many_d
    ]
);
target!(
    Scene,
    SceneRay,
    SceneHit,
    [
        scene_intersect,
        scene_occluded,
        scene_intersect_many,
        scene_occluded_many
    ],
    null()
);
