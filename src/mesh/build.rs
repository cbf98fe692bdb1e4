//! Building and refitting a mesh.

use super::pack::{Floats, Input};
use super::reader::Reader;
use super::survey::survey;
use super::{Frame, Mesh, MeshData};
use crate::bvh::{Bvh, MAX_PRIMITIVES, Primitives};
use crate::error::error;
use crate::ray::Space;
use crate::ray::triangles::Source;
use crate::shared::Shared;
use crate::vector::Vector;
use crate::{Build, Real, Result, Triangles, Vertex};

#[cfg(test)]
mod tests;

type Bounds = Option<[Vector; 2]>;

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
        source.check_counts()?;
        let data = if is_double::<T>() {
            of_doubles(source, build)
        } else {
            of_floats(source, build)
        }?;
        Ok(Self {
            data: Shared::new(data)?,
        })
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
        source.check_counts()?;
        if is_double::<T>() {
            self.refit_doubles(source, build)
        } else {
            self.refit_floats(source, build)
        }
    }

    fn refit_floats(&mut self, reader: &dyn Reader<f32>, build: &Build<'_>) -> Result<()> {
        let bounds = survey(reader, build)?;
        self.fit(
            &Input {
                reader,
                packer: Floats,
            },
            None,
            bounds,
            build,
        )
    }

    fn refit_doubles(&mut self, reader: &dyn Reader<f64>, build: &Build<'_>) -> Result<()> {
        let bounds = survey(reader, build)?;
        let packer = Frame::around(bounds);
        self.fit(&Input { reader, packer }, Some(packer), bounds, build)
    }

    fn fit(
        &mut self,
        input: &impl Primitives,
        frame: Option<Frame>,
        bounds: Bounds,
        build: &Build<'_>,
    ) -> Result<()> {
        if let Some(data) = self.data.get_mut() {
            data.bvh.refit(input, build)?;
            data.describe(frame, bounds);
            data.survey = data.survey.refitted();
        } else {
            let bvh = self.data.bvh.refitted(input, build)?;
            let mut data = MeshData::new(bvh, frame, bounds);
            data.survey = self.data.survey.refitted();
            self.data = Shared::new(data)?;
        }
        Ok(())
    }
}

fn of_floats(reader: &dyn Reader<f32>, build: &Build<'_>) -> Result<MeshData> {
    let bounds = survey(reader, build)?;
    let bvh = Bvh::build(
        &Input {
            reader,
            packer: Floats,
        },
        build,
    )?;
    Ok(MeshData::new(bvh, None, bounds))
}

fn of_doubles(reader: &dyn Reader<f64>, build: &Build<'_>) -> Result<MeshData> {
    let bounds = survey(reader, build)?;
    let packer = Frame::around(bounds);
    let bvh = Bvh::build(&Input { reader, packer }, build)?;
    Ok(MeshData::new(bvh, Some(packer), bounds))
}

impl MeshData {
    fn new(bvh: Bvh, frame: Option<Frame>, bounds: Bounds) -> Self {
        let mut data = Self {
            bvh,
            frame,
            bounds,
            space: Space::new(None, 0.0),
            survey: Default::default(),
        };
        data.describe(frame, bounds);
        data
    }

    fn describe(&mut self, frame: Option<Frame>, bounds: Bounds) {
        (self.frame, self.bounds) = (frame, bounds);
        let frame = frame.map(|frame| (frame.centre, frame.scale));
        self.space = Space::new(frame, self.bvh.bounds().radius());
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
