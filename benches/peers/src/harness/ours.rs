//! Kousa through its C interface, as a host calls it. The library is loaded by path, so that several
//! builds can race in one process.

use std::ffi::{CStr, c_char, c_void};
use std::path::Path;
use std::ptr::null;

use kousa_kit::forest::is_solid;
use kousa_kit::instances::Matrix;
use kousa_kit::layout::Layout;
use kousa_kit::meshes::{Line, Obj, Point};

use super::Entrant;
use super::work::{Work, count};

const OPAQUE: u32 = 1;
const CROSS_ONCE: u32 = 4;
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
struct Hit<T = f32> {
    t: T,
    u_and_v: [T; 2],
    id: u32,
    normal: [T; 3],
    flags: u32,
}

/// A ray, the instances that it skips, and its kinds.
#[repr(C)]
struct SceneRay(Ray, [u32; 2], u32);

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct SceneHit {
    hit: Hit,
    instance: u32,
}

#[repr(C)]
struct Triangles<T> {
    positions: *const [T; 3],
    vertex_count: usize,
    vertex_stride: usize,
    indices: *const [u32; 3],
    triangle_count: usize,
    ids: *const u32,
}

impl<T> From<&Obj<T>> for Triangles<T> {
    fn from(obj: &Obj<T>) -> Self {
        Self {
            positions: obj.positions.as_ptr(),
            vertex_count: obj.positions.len(),
            vertex_stride: 0,
            indices: obj.triangles.as_ptr(),
            triangle_count: obj.triangles.len(),
            ids: null(),
        }
    }
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Quality {
    Balanced,
    Quick,
    Thorough,
}

pub type Task = extern "C" fn(usize, Handle);
pub type ParallelFor = extern "C" fn(usize, Task, Handle, Handle);

#[repr(C)]
pub struct Build {
    quality: Quality,
    flags: u32,
    parallel_for: Option<ParallelFor>,
    user: Handle,
}

impl Build {
    pub fn new(quality: Quality, parallel_for: Option<ParallelFor>) -> Self {
        Self {
            quality,
            flags: 0,
            parallel_for,
            user: null(),
        }
    }
}

#[repr(C)]
pub struct Instance<'a> {
    mesh: Handle,
    transform: Matrix,
    hidden_from: u32,
    flags: u32,
    lifetime: std::marker::PhantomData<&'a Mesh>,
}

/// A `KousaFilter`, whose user data says which instances are opaque.
#[repr(C)]
pub struct Filter<'a>(
    extern "C" fn(&SceneHit, usize, &Vec<bool>) -> bool,
    &'a Vec<bool>,
);

impl<'a> Filter<'a> {
    pub fn accepting_all() -> Self {
        static NONE: Vec<bool> = Vec::new();
        extern "C" fn accept(_: &SceneHit, _: usize, _: &Vec<bool>) -> bool {
            true
        }
        Self(accept, &NONE)
    }

    /// The forest's alpha test, on the instances that aren't opaque.
    pub fn alpha_test(opaque: &'a Vec<bool>) -> Self {
        extern "C" fn accept(found: &SceneHit, _: usize, opaque: &Vec<bool>) -> bool {
            let [u, v] = found.hit.u_and_v;
            opaque[found.instance as usize] || is_solid(found.hit.id, u, v)
        }
        Self(accept, opaque)
    }
}

type Accept = extern "C" fn(&Hit, Handle) -> bool;

macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        /// A build under development may lack a function, which matters only if it is called.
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
    last_error() -> *const c_char;
    mesh_new_with(&Triangles<f32>, &Build, &mut Handle) -> u32;
    mesh_new_d(&Triangles<f64>, Handle, &mut Handle) -> u32;
    mesh_refit(Handle, &Triangles<f32>, &Build) -> u32;
    mesh_free(Handle);
    mesh_bytes(Handle) -> usize;
    mesh_intersect(Handle, &Ray, &mut Hit) -> bool;
    mesh_occluded(Handle, &Ray) -> bool;
    mesh_intersect_if(Handle, &Ray, Accept, Handle, &mut Hit) -> bool;
    mesh_occluded_if(Handle, &Ray, Accept, Handle) -> bool;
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
    scene_intersect(Handle, &SceneRay, Option<&Filter>, &mut SceneHit) -> bool;
    scene_occluded(Handle, &SceneRay, Option<&Filter>) -> bool;
    scene_intersect_many(Handle, *const SceneRay, usize, Option<&Filter>, *mut SceneHit) -> usize;
    scene_occluded_many(Handle, *const SceneRay, usize, Option<&Filter>, *mut bool) -> usize;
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

    pub fn mesh(&'static self, obj: &Obj, quality: Quality) -> Mesh {
        self.mesh_with(obj, &Build::new(quality, None))
    }

    pub fn mesh_with(&'static self, obj: &Obj, build: &Build) -> Mesh {
        let (triangles, mut mesh) = (obj.into(), null());
        self.check(call!(self, mesh_new_with(&triangles, build, &mut mesh)));
        Mesh(self, mesh)
    }

    pub fn double_mesh(&'static self, obj: &Obj<f64>) -> Mesh {
        let (triangles, mut mesh) = (obj.into(), null());
        self.check(call!(self, mesh_new_d(&triangles, null(), &mut mesh)));
        Mesh(self, mesh)
    }

    pub fn scene(&'static self, instances: &[Instance]) -> Scene {
        let (first, count, mut scene) = (instances.as_ptr(), instances.len(), null());
        self.check(call!(self, scene_new(first, count, null(), &mut scene)));
        Scene(self, scene)
    }

    pub fn meshes_of(&'static self, layout: &Layout) -> Vec<Mesh> {
        layout
            .parts
            .iter()
            .map(|part| self.mesh(part, Quality::Balanced))
            .collect()
    }

    /// The instances that `opaque` marks get `KOUSA_OPAQUE`, if this build takes that flag.
    pub fn scene_of(&'static self, layout: &Layout, opaque: &[bool]) -> Scene {
        let meshes = self.meshes_of(layout);
        let mut instances = instances(&meshes, layout);
        if opaque.contains(&true) && self.takes_opaque(&meshes[0]) {
            for (instance, &opaque) in instances.iter_mut().zip(opaque) {
                instance.flags = if opaque { OPAQUE } else { 0 };
            }
        }
        self.scene(&instances)
    }

    fn takes_opaque(&'static self, mesh: &Mesh) -> bool {
        let (mut instance, mut scene) = (mesh.unmoved(), Scene(self, null()));
        instance.flags = OPAQUE;
        call!(self, scene_new(&instance, 1, null(), &mut scene.1)) == 0
    }

    fn check(&self, status: u32) {
        if status != 0 {
            let message = call!(self, last_error());
            // SAFETY: the string lasts until this thread's next failure.
            panic!("{:?}", unsafe { CStr::from_ptr(message) });
        }
    }
}

/// A layout's instances of the meshes of its parts.
pub fn instances<'a>(meshes: &'a [Mesh], layout: &Layout) -> Vec<Instance<'a>> {
    let instance = |&(part, transform): &(usize, Matrix)| Instance {
        transform,
        ..meshes[part].unmoved()
    };
    layout.instances.iter().map(instance).collect()
}

pub struct Mesh(&'static Library, Handle);
pub struct Scene(&'static Library, Handle);

/// An entrant that traces `per_call` rays a call. For one, it calls the functions for a single ray.
macro_rules! entrant {
    ($target:ident, $rays:expr, $any:expr, $per_call:expr, [$nearest:ident, $occluded:ident, $nearest_many:ident, $occluded_many:ident] $(, $filter:ident)?) => {{
        let (rays, any, per_call) = ($rays, $any, $per_call);
        let (mut hits, mut blocked) = (vec![Default::default(); per_call], vec![false; per_call]);
        let (library, handle) = ($target.0, $target.1);
        Box::new(move || {
            let (hit, calls) = (&mut Default::default(), rays.chunks(per_call));
            let (hits, blocked) = (hits.as_mut_ptr(), blocked.as_mut_ptr());
            match (per_call, any) {
                (1, true) => count(&rays, |ray| call!(library, $occluded(handle, ray $(, $filter)?))),
                (1, false) => count(&rays, |ray| call!(library, $nearest(handle, ray, $($filter,)? hit))),
                (_, true) => calls.map(|rays| call!(library, $occluded_many(handle, rays.as_ptr(), rays.len(), $($filter,)? blocked))).sum(),
                (_, false) => calls.map(|rays| call!(library, $nearest_many(handle, rays.as_ptr(), rays.len(), $($filter,)? hits))).sum(),
            }
        })
    }};
}

impl Mesh {
    pub fn bytes(&self) -> usize {
        call!(self.0, mesh_bytes(self.1))
    }

    pub fn refit(&mut self, obj: &Obj, build: &Build) {
        let triangles = obj.into();
        (self.0).check(call!(self.0, mesh_refit(self.1, &triangles, build)));
    }

    pub fn unmoved(&self) -> Instance<'_> {
        Instance {
            mesh: self.1,
            transform: std::array::from_fn(|n| f32::from(n % 5 == 0)),
            hidden_from: 0,
            flags: 0,
            lifetime: std::marker::PhantomData,
        }
    }

    /// The `t` and the normal of the nearest hit.
    pub fn nearest(&self, line: Line) -> Option<(f32, Point)> {
        let (ray, mut hit) = (Ray::new(line, f32::INFINITY), Hit::default());
        call!(self.0, mesh_intersect(self.1, &ray, &mut hit)).then_some((hit.t, hit.normal))
    }

    /// The `t` of the first two crossings.
    pub fn first_two(&self, line: Line) -> Vec<f32> {
        let (mut ray, mut hits) = (Ray::new(line, f32::INFINITY), [Hit::default(); 2]);
        ray.flags = CROSS_ONCE;
        let count = call!(
            self.0,
            mesh_intersect_all(self.1, &ray, hits.as_mut_ptr(), 2)
        );
        hits.iter().take(count).map(|hit| hit.t).collect()
    }

    pub fn trace<'a>(&'a self, work: &'a Work, per_call: usize) -> Entrant<'a> {
        entrant!(
            self,
            &work.rays,
            work.any,
            per_call,
            [
                mesh_intersect,
                mesh_occluded,
                mesh_intersect_many,
                mesh_occluded_many
            ]
        )
    }

    pub fn trace_doubles<'a>(&'a self, work: &'a Work<f64>, per_call: usize) -> Entrant<'a> {
        entrant!(
            self,
            &work.rays,
            work.any,
            per_call,
            [
                mesh_intersect_d,
                mesh_occluded_d,
                mesh_intersect_many_d,
                mesh_occluded_many_d
            ]
        )
    }

    /// One ray a call, with a filter that accepts every hit.
    pub fn trace_accepting_all<'a>(&'a self, work: &'a Work) -> Entrant<'a> {
        extern "C" fn accept(_: &Hit, _: Handle) -> bool {
            true
        }
        let (library, mesh, mut hit) = (self.0, self.1, Hit::default());
        Box::new(move || match work.any {
            true => count(&work.rays, |ray| {
                call!(library, mesh_occluded_if(mesh, ray, accept, null()))
            }),
            false => count(&work.rays, |ray| {
                call!(
                    library,
                    mesh_intersect_if(mesh, ray, accept, null(), &mut hit)
                )
            }),
        })
    }
}

impl Scene {
    pub fn bytes(&self) -> usize {
        call!(self.0, scene_bytes(self.1))
    }

    /// The `t` and the normal of the nearest hit.
    pub fn nearest(&self, line: Line) -> Option<(f32, Point)> {
        let (ray, mut found) = (
            SceneRay(Ray::new(line, f32::INFINITY), [0; 2], 0),
            SceneHit::default(),
        );
        call!(self.0, scene_intersect(self.1, &ray, None, &mut found))
            .then_some((found.hit.t, found.hit.normal))
    }

    pub fn trace<'a>(
        &'a self,
        work: &Work,
        per_call: usize,
        filter: Option<&'a Filter>,
    ) -> Entrant<'a> {
        let rays = Vec::from_iter(work.rays.iter().map(|&ray| SceneRay(ray, [0; 2], 0)));
        entrant!(
            self,
            rays,
            work.any,
            per_call,
            [
                scene_intersect,
                scene_occluded,
                scene_intersect_many,
                scene_occluded_many
            ],
            filter
        )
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
