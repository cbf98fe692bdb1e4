//! Rays against a whole mesh, through a wide tree whose leaves are packets.

mod build;
#[allow(unsafe_code)]
mod bundle;
#[allow(unsafe_code)]
mod node;
mod slabs;
mod split;
#[allow(unsafe_code)]
mod stack;
#[cfg(test)]
mod tests;
#[allow(unsafe_code)]
mod traverse;
#[allow(unsafe_code)]
mod tree;

use std::fmt;

use crate::query::{Accepted, All, Any, HitList, Nearest, Sealed};
use crate::triangles::Source;
use crate::{Hit, Intersect, Ray, Result, Triangles, Vertex};
use bundle::{BUNDLE, Outcome};
use traverse::traverse;
use tree::Tree;

/// Triangles in a leaf. docs/performance.md sets four beside eight.
const LEAF: usize = 4;
/// Bundles to trace ray by ray after one that scattered.
const PAUSE: u32 = 15;

/// Triangles in a tree. Its answers are those of testing every triangle.
///
/// It keeps its own copy of them, and any number of threads may query it at once.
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
    tree: Tree,
}

impl Mesh {
    /// Builds the tree, on this thread.
    ///
    /// # Errors
    /// A bad index, coordinate or id, with its place; more than 200 million triangles; or no memory.
    pub fn new(triangles: Triangles<'_, impl Vertex<Real = f32>>) -> Result<Self> {
        Self::from_source(&triangles.source())
    }

    /// The memory that the mesh keeps.
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + self.tree.bytes()
    }

    /// The nearest hit that `accept` agrees to, for alpha tests and masks. It sees candidates in
    /// any order, each at most once.
    pub fn intersect_if(&self, ray: &Ray, accept: impl FnMut(&Hit) -> bool) -> Option<Hit> {
        dispatch!(|isa| {
            let nearest = Nearest::new(ray);
            let mut query = Accepted { nearest, accept };
            let _ = traverse(isa, &self.tree, ray, &mut query);
            query.nearest.finish()
        })
    }

    /// Writes each ray's nearest hit, and returns how many rays hit. It is faster than single
    /// calls where neighbouring rays are alike, as a camera's are.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn intersect_many(&self, rays: &[Ray], hits: &mut [Option<Hit>]) -> usize {
        assert_eq!(rays.len(), hits.len(), "one hit for each ray");
        self.many(rays, |index, hit| hits[index] = hit)
    }

    pub(crate) fn from_source(source: &Source<'_, impl Fn(usize) -> [f32; 3]>) -> Result<Self> {
        build::build(source).map(|tree| Self { tree })
    }

    #[inline(always)]
    pub(crate) fn nearest(&self, ray: &Ray, found: impl FnOnce(Hit)) -> bool {
        dispatch!(|isa| {
            let mut query = Nearest::new(ray);
            let _ = traverse(isa, &self.tree, ray, &mut query);
            query.finish().map(found).is_some()
        })
    }

    pub(crate) fn all(&self, ray: &Ray, list: impl HitList<f32>) -> usize {
        dispatch!(|isa| {
            let mut query = All::new(list);
            let _ = traverse(isa, &self.tree, ray, &mut query);
            query.finish()
        })
    }

    pub(crate) fn many(&self, rays: &[Ray], mut write: impl FnMut(usize, Option<Hit>)) -> usize {
        let (mut index, mut count) = (0, 0);
        let mut report = |hit: Option<Hit>| {
            write(index, hit);
            (index, count) = (index + 1, count + usize::from(hit.is_some()));
        };
        let mut pause = 0_u32;
        for rays in rays.chunks(BUNDLE) {
            let outcome = match rays.first_chunk() {
                Some(rays) if pause == 0 => {
                    let report = &mut report;
                    dispatch!(|isa| bundle::trace(isa, &self.tree, rays, report))
                }
                _ => Outcome::Refused,
            };
            pause = pause.saturating_sub(1);
            match outcome {
                Outcome::Refused => rays.iter().for_each(|ray| {
                    if !self.nearest(ray, |hit| report(Some(hit))) {
                        report(None);
                    }
                }),
                Outcome::Scattered => pause = PAUSE,
                Outcome::Paid => {}
            }
        }
        count
    }
}

impl Sealed for Mesh {}

impl Intersect<f32> for Mesh {
    fn intersect(&self, ray: &Ray) -> Option<Hit> {
        let mut best = None;
        self.nearest(ray, |hit| best = Some(hit));
        best
    }

    fn occluded(&self, ray: &Ray) -> bool {
        dispatch!(|isa| traverse(isa, &self.tree, ray, &mut Any).is_break())
    }

    fn intersect_all(&self, ray: &Ray, hits: &mut [Hit]) -> usize {
        self.all(ray, (hits, 0))
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mesh")
            .field("bytes", &self.bytes())
            .finish_non_exhaustive()
    }
}
