//! A scene: a BVH whose leaves are instances of meshes.

#[allow(unsafe_code)]
mod build;
mod rays;
#[cfg(test)]
mod tests;

use crate::Mesh;
use crate::geometry::InstanceTree;
use crate::memory::held;

/// A mesh, and where a scene puts it.
#[derive(Clone, Copy, Debug)]
pub struct Instance<'a> {
    mesh: &'a Mesh,
    transform: [f32; 16],
    hidden_from: u32,
    is_opaque: bool,
}

impl<'a> Instance<'a> {
    /// The mesh must be in floats. `transform` is column-major, as in OpenGL and glTF, and its last
    /// row must be within 1e-5 of 0, 0, 0, 1. A determinant of exactly zero hides the instance.
    #[inline]
    pub fn new(mesh: &'a Mesh, transform: [f32; 16]) -> Self {
        Self {
            mesh,
            transform,
            hidden_from: 0,
            is_opaque: false,
        }
    }

    /// Hides it from each ray whose [`kinds`](crate::SceneRay::kinds) share a bit with these.
    #[inline]
    #[must_use]
    pub fn hidden_from(mut self, kinds: u32) -> Self {
        self.hidden_from = kinds;
        self
    }

    /// Has its hits accepted without asking a query's filter, so that only foliage pays for an alpha test.
    #[inline]
    #[must_use]
    pub fn opaque(mut self) -> Self {
        self.is_opaque = true;
        self
    }
}

/// Instances of meshes. It answers as one mesh would that held all their triangles, moved without
/// rounding, so it is watertight where moved edges coincide.
///
/// A mirror keeps the outside outside: under a negative determinant, the front and the normal are
/// those of the reversed winding. Hits at one true `t` are ordered by instance, and then by id.
///
/// It shares the meshes as they were when it was made. To move things, make a new scene.
///
/// ```
/// use kousa::{Instance, Mesh, Ray, Scene, SceneRay, Triangles};
///
/// let tile = Mesh::new(Triangles::new(&[[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]]))?;
/// let at = |x: f32| [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, x, 0.0, 0.0, 1.0];
/// let scene = Scene::new(&[Instance::new(&tile, at(0.0)), Instance::new(&tile, at(5.0))])?;
///
/// let ray = SceneRay::new(Ray::new([5.25, 0.25, 2.0], [0.0, 0.0, -1.0]));
/// assert_eq!(scene.intersect(&ray).map(|found| (found.instance, found.hit.t)), Some((1, 2.0)));
/// assert!(!scene.occluded(&ray.skipping([(1, 0)])));
/// # Ok::<(), kousa::Error>(())
/// ```
pub struct Scene {
    /// Its leaves point into `meshes`.
    pub(crate) instances: InstanceTree,
    /// A share of each mesh, at least once. One that is shared never changes.
    meshes: Vec<Mesh>,
}

impl Scene {
    /// The memory that the scene keeps, without its meshes.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.instances.bvh().bytes() + held(&self.meshes)
    }

    /// The low and high corners of a box round all that can be hit, if anything can. It need not
    /// be tight.
    pub fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        self.instances.bvh().bounds().widened().corners()
    }
}

summary!(Scene, |scene| instances: scene.instances.bvh().count(), bytes: scene.bytes());
