//! A mesh: a BVH whose leaves hold triangles.

#[allow(unsafe_code)]
mod build;
mod check;
mod pack;
mod proximity;
mod rays;
mod reader;
mod shapes;
mod sites;

use crate::Extent;
use crate::geometry::TriangleTree;
use crate::memory::{Arc, shared_bytes};
pub use proximity::Closest;
pub(crate) use reader::{FromFn, Reader};

/// Triangles in a BVH, in floats or doubles. Its answers are those of testing every triangle.
///
/// It keeps its own copy of them, and any number of threads may query it at once. A clone
/// shares that copy.
///
/// ```
/// use kousa::{Intersect, Mesh, Ray, Triangles};
///
/// let square = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
/// let mesh = Mesh::new(Triangles::indexed(&square, &[[0, 1, 2], [0, 2, 3]]))?;
///
/// // Straight at the diagonal, which both triangles own.
/// let ray = Ray::new([0.5, 0.5, 2.0], [0.0, 0.0, -1.0]);
/// assert_eq!(mesh.intersect(&ray).map(|hit| (hit.t, hit.id)), Some((2.0, 0)));
/// assert_eq!(mesh.intersect_all(&ray, &mut []), 2);
/// assert_eq!(mesh.intersect_all(&ray.crossing_once(), &mut []), 1);
/// assert_eq!(mesh.intersect_if(&ray, |hit| hit.id != 0).map(|hit| hit.id), Some(1));
/// # Ok::<(), kousa::Error>(())
/// ```
#[derive(Clone)]
pub struct Mesh {
    pub(crate) data: Arc<MeshData>,
}

pub(crate) struct MeshData {
    pub(crate) triangles: TriangleTree,
    /// The tight box of the triangles that can be hit, in true coordinates.
    pub(crate) bounds: Extent,
    survey: proximity::LazySurvey,
}

impl Mesh {
    /// The memory that the mesh keeps, with the survey that [`Self::locate`] makes.
    pub fn bytes(&self) -> usize {
        let own = size_of::<Self>() + shared_bytes::<MeshData>();
        own + self.data.triangles.bytes() + self.data.survey.bytes()
    }

    /// The low and high corners of the tight box round the triangles that can be hit, if any can.
    pub fn bounds(&self) -> Option<[[f64; 3]; 2]> {
        self.data.bounds.corners()
    }
}

summary!(Mesh, |mesh| bytes: mesh.bytes());
