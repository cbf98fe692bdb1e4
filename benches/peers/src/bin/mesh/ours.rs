//! Kousa through its C entry points, as a host calls it.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use kousa::{Hit, Ray};
use kousa_kit::meshes::Obj;

type Handle = *mut c_void;

#[repr(C)]
struct Triangles(
    *const [f32; 3],
    usize,
    usize,
    *const [u32; 3],
    usize,
    *const u32,
);

unsafe extern "C" {
    fn kousa_mesh_new(triangles: &Triangles, mesh: &mut Handle) -> u32;
    fn kousa_mesh_free(mesh: Handle);
    fn kousa_mesh_bytes(mesh: Handle) -> usize;
    fn kousa_mesh_intersect(mesh: Handle, ray: &Ray, hit: &mut Hit) -> bool;
    fn kousa_mesh_occluded(mesh: Handle, ray: &Ray) -> bool;
    fn kousa_mesh_intersect_many(mesh: Handle, rays: *const Ray, n: usize, hits: *mut Hit)
    -> usize;
}

pub struct Mesh(Handle);

impl Mesh {
    pub fn new(
        Obj {
            positions: p,
            triangles: t,
        }: &Obj,
    ) -> Self {
        let (triangles, mut mesh) = (
            Triangles(p.as_ptr(), p.len(), 0, t.as_ptr(), t.len(), null()),
            null_mut(),
        );
        // SAFETY: the arrays have the lengths given.
        assert_eq!(unsafe { kousa_mesh_new(&triangles, &mut mesh) }, 0);
        Self(mesh)
    }

    pub fn bytes(&self) -> usize {
        // SAFETY: a live mesh.
        unsafe { kousa_mesh_bytes(self.0) }
    }

    #[inline(always)]
    pub fn intersect(&self, ray: &Ray, hit: &mut Hit) -> bool {
        // SAFETY: a live mesh.
        unsafe { kousa_mesh_intersect(self.0, ray, hit) }
    }

    #[inline(always)]
    pub fn occluded(&self, ray: &Ray) -> bool {
        // SAFETY: a live mesh.
        unsafe { kousa_mesh_occluded(self.0, ray) }
    }

    pub fn intersect_many(&self, rays: &[Ray], hits: &mut [Hit]) -> usize {
        let hits = &mut hits[..rays.len()];
        // SAFETY: a live mesh, and a hit for each ray.
        unsafe { kousa_mesh_intersect_many(self.0, rays.as_ptr(), rays.len(), hits.as_mut_ptr()) }
    }
}

impl Drop for Mesh {
    fn drop(&mut self) {
        // SAFETY: the mesh is ours, and is not used again.
        unsafe { kousa_mesh_free(self.0) }
    }
}
