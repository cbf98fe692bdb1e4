//! Building and refitting a mesh.

use std::any::Any;
use std::array::from_fn;

use super::leaf::{DoubleLeaf, FloatLeaf};
use super::survey::{Bounds, bounds_of, has_area, survey};
use super::{Frame, LEAF, Mesh, MeshData};
use crate::bvh::{Aabb, Bvh, Contents, MAX_PRIMITIVES, Place, Primitives};
use crate::error::error;
use crate::exact::space::{minus, widen};
use crate::shared::Shared;
use crate::triangles::{Source, Triangle};
use crate::{Build, Real, Result, Triangles, Vertex};

impl Mesh {
    /// Builds a mesh of floats, on this thread.
    ///
    /// # Errors
    /// A bad index, coordinate or id, with its place; more than 200 million triangles; or no memory.
    pub fn new(triangles: Triangles<'_, impl Vertex<Real = f32>>) -> Result<Self> {
        let source = triangles.source().map(|position| {
            let position = OnThisThread(position);
            move |index| position.get()(index)
        });
        Self::from_source(&source, &Build::new())
    }

    /// Builds a mesh of floats or doubles, with options.
    ///
    /// # Errors
    /// As for [`Self::new`].
    pub fn new_with(
        triangles: Triangles<'_, impl Vertex + Sync>,
        build: &Build<'_>,
    ) -> Result<Self> {
        Self::from_source(&triangles.source(), build)
    }

    /// Replaces the triangles with as many others in the same precision, and keeps the tree's
    /// shape. That is much faster than a build, and every verdict is that of a new mesh. Queries
    /// slow down as triangles that were neighbours move apart.
    ///
    /// Clones and scenes keep the mesh as it was: while there are any, this allocates a copy.
    ///
    /// # Errors
    /// As for [`Self::new`], or another count or precision. The mesh is then unchanged.
    pub fn refit(
        &mut self,
        triangles: Triangles<'_, impl Vertex + Sync>,
        build: &Build<'_>,
    ) -> Result<()> {
        self.refit_from_source(&triangles.source(), build)
    }

    pub(crate) fn from_source<T: Real>(
        source: &Source<'_, impl Fn(usize) -> [T; 3] + Sync>,
        build: &Build<'_>,
    ) -> Result<Self> {
        let count = source.count;
        if count > MAX_PRIMITIVES {
            return Err(error!(
                TooLarge,
                "{count} triangles; a mesh's limit is {MAX_PRIMITIVES}"
            ));
        }
        let bounds = survey(source, build)?;
        let frame = is_double::<T>().then(|| Frame::around(bounds));
        let bvh = match frame {
            None => Bvh::build(&Input(source, Floats), build),
            Some(frame) => Bvh::build(&Input(source, frame), build),
        }?;
        let data = Shared::new(MeshData::new(bvh, frame, bounds))?;
        Ok(Self { data })
    }

    pub(crate) fn refit_from_source<T: Real>(
        &mut self,
        source: &Source<'_, impl Fn(usize) -> [T; 3] + Sync>,
        build: &Build<'_>,
    ) -> Result<()> {
        let (given, own) = (source.count, self.data.bvh.count());
        if given != own {
            return Err(error!(
                InvalidArgument,
                "{given} triangles, but the mesh was built with {own}"
            ));
        }
        if is_double::<T>() != self.data.frame.is_some() {
            let [own, given] = if is_double::<T>() {
                ["floats", "doubles"]
            } else {
                ["doubles", "floats"]
            };
            return Err(error!(
                InvalidArgument,
                "triangles in {given}, but the mesh was built in {own}"
            ));
        }
        let bounds = survey(source, build)?;
        let frame = is_double::<T>().then(|| Frame::around(bounds));
        match frame {
            None => self.fit(&Input(source, Floats), frame, bounds, build),
            Some(local) => self.fit(&Input(source, local), frame, bounds, build),
        }
    }

    fn fit(
        &mut self,
        input: &impl Primitives,
        frame: Option<Frame>,
        bounds: Option<Bounds>,
        build: &Build<'_>,
    ) -> Result<()> {
        if let Some(data) = self.data.get_mut() {
            data.bvh.refit(input, build)?;
            data.describe(frame, bounds);
        } else {
            let bvh = self.data.bvh.refitted(input, build)?;
            self.data = Shared::new(MeshData::new(bvh, frame, bounds))?;
        }
        Ok(())
    }
}

impl MeshData {
    fn new(bvh: Bvh, frame: Option<Frame>, bounds: Option<Bounds>) -> Self {
        let mut data = Self {
            bvh,
            frame,
            bounds,
            local_bounds: [[0.0; 3]; 2],
            radius: 0.0,
        };
        data.describe(frame, bounds);
        data
    }

    fn describe(&mut self, frame: Option<Frame>, bounds: Option<Bounds>) {
        let local = self.bvh.bounds();
        (self.frame, self.bounds) = (frame, bounds);
        (self.local_bounds, self.radius) = ([local.low, local.high], local.radius());
    }
}

const fn is_double<T>() -> bool {
    size_of::<T>() == size_of::<f64>()
}

/// Lets [`Mesh::new`] take vertices that aren't `Sync`.
struct OnThisThread<F>(F);

// SAFETY: it is only given to a build that has no `parallel_for`, and so runs on one thread.
unsafe impl<F> Sync for OnThisThread<F> {}

impl<F> OnThisThread<F> {
    #[inline(always)]
    fn get(&self) -> &F {
        &self.0
    }
}

/// How triangles of one precision go into a BVH.
trait Packer: Sync {
    type Real: Real;
    type Leaf: Copy + Default;
    fn local(&self, bounds: Bounds) -> Aabb;
    fn scale(&self) -> f64;
    fn fill(&self, leaf: &mut Self::Leaf, lane: usize, triangle: Triangle<Self::Real>) -> bool;
}

struct Floats;

impl Packer for Floats {
    type Real = f32;
    type Leaf = FloatLeaf;

    fn local(&self, [low, high]: Bounds) -> Aabb {
        Aabb {
            low: low.map(|x| x as f32),
            high: high.map(|x| x as f32),
        }
    }

    fn scale(&self) -> f64 {
        1.0
    }

    fn fill(&self, leaf: &mut FloatLeaf, lane: usize, triangle: Triangle<f32>) -> bool {
        leaf.fill(lane, triangle)
    }
}

impl Packer for Frame {
    type Real = f64;
    type Leaf = DoubleLeaf;

    fn local(&self, bounds: Bounds) -> Aabb {
        // A triangle of zero area may lie far outside the frame.
        Aabb::around(bounds.map(|corner| self.local(corner).map(|x| x.clamp(-2.0, 2.0))))
    }

    fn scale(&self) -> f64 {
        self.scale
    }

    fn fill(&self, leaf: &mut DoubleLeaf, lane: usize, triangle: Triangle<f64>) -> bool {
        let v0 = self.local(triangle.corners[0]).map(|x| x as f32);
        let filled = leaf.rows.fill(lane, triangle, v0, self.scale);
        for (rows, corner) in leaf
            .corners
            .iter_mut()
            .zip(triangle.corners)
            .filter(|_| filled)
        {
            (0..3).for_each(|axis| rows[axis][lane] = corner[axis]);
        }
        filled
    }
}

/// Triangles that have been surveyed.
struct Input<'a, F, P>(&'a Source<'a, F>, P);

impl<T: Real, F: Fn(usize) -> [T; 3] + Sync, P: Packer> Input<'_, F, P> {
    /// `None` if it is dropped.
    fn triangle(&self, number: usize) -> Option<Triangle<P::Real>> {
        let triangle = self.0.triangle(number);
        (&triangle as &dyn Any)
            .downcast_ref()
            .copied()
            .filter(Triangle::is_good)
    }
}

impl<T: Real, F: Fn(usize) -> [T; 3] + Sync, P: Packer> Primitives for Input<'_, F, P> {
    type Leaf = P::Leaf;
    const LEAF_SIZE: usize = LEAF;

    fn count(&self) -> usize {
        self.0.count
    }

    fn place(&self, number: usize) -> Place {
        match self.triangle(number) {
            Some(Triangle { corners, .. }) => Place {
                bounds: self.1.local(bounds_of(corners)),
                idle: !has_area(corners),
            },
            // Its number is the only hint of where a refit may put it.
            None => Place {
                bounds: Aabb {
                    low: [number as f32, 0.0, 0.0],
                    high: [number as f32 + 1.0, 1.0, 1.0],
                },
                idle: true,
            },
        }
    }

    fn pack(&self, numbers: &[u32]) -> (P::Leaf, Contents) {
        let (mut leaf, mut contents) = (P::Leaf::default(), Contents::NOTHING);
        for (lane, &number) in numbers.iter().enumerate() {
            if let Some(triangle) = self.triangle(number as usize)
                && self.1.fill(&mut leaf, lane, triangle)
            {
                let [a, b, c] = triangle.corners.map(widen);
                let same = |x: f64, y: f64| x.to_bits() == y.to_bits();
                let [p, q] = [b, c].map(|corner| minus(corner, a).map(|x| x * self.1.scale()));
                let squares =
                    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| (p[i] * q[j] - p[j] * q[i]).powi(2));
                contents = contents.union(Contents {
                    bounds: self.1.local(bounds_of(triangle.corners)),
                    flat: Contents::flat_on(from_fn(|k| same(a[k], b[k]) && same(a[k], c[k]))),
                    cover: squares.iter().sum::<f64>().sqrt(),
                });
            }
        }
        (leaf, contents)
    }
}
