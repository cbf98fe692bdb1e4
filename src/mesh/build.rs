//! Building and refitting a mesh.

use super::check::check;
use super::pack::{AsGiven, Input, Packer};
use super::reader::{AnyReader, Reader, erased};
use super::sites::frame_and_sites;
use super::{Mesh, MeshData};
use crate::bvh::{Bvh, MAX_PRIMITIVES};
use crate::error::error;
use crate::geometry::{Leaf, Site, TriangleTree};
use crate::ray::Frame;
use crate::real::Precision::{Doubles, Floats};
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

    pub(crate) fn from_source<T: Real>(source: &impl Reader<T>, build: &Build<'_>) -> Result<Self> {
        let count = source.count();
        if count > MAX_PRIMITIVES {
            return Err(error!(
                TooLarge,
                "{count} triangles; a mesh's limit is {MAX_PRIMITIVES}"
            ));
        }
        source.check_counts()?;
        let data = Shared::new(MeshData::new(erased(source), None, build)?)?;
        Ok(Self { data })
    }

    pub(crate) fn refit_from_source<T: Real>(
        &mut self,
        source: &impl Reader<T>,
        build: &Build<'_>,
    ) -> Result<()> {
        let (given, own) = (source.count(), self.data.triangles.count());
        if given != own {
            return Err(error!(
                InvalidArgument,
                "{given} triangles, but the mesh was built with {own}"
            ));
        }
        source.check_counts()?;
        match self.data.get_mut() {
            Some(data) => data.refit(erased(source), build)?,
            None => {
                self.data = Shared::new(MeshData::new(erased(source), Some(&self.data), build)?)?
            }
        }
        Ok(())
    }
}

impl MeshData {
    /// Builds a tree, or fits a new one in the shape of `model`'s.
    fn new(reader: AnyReader<'_>, model: Option<&Self>, build: &Build<'_>) -> Result<Self> {
        fn tree<P: Packer>(
            input: Input<'_, P>,
            model: Option<&Bvh<Leaf, P::Extra>>,
            build: &Build<'_>,
        ) -> Result<Bvh<Leaf, P::Extra>> {
            match model {
                Some(model) => model.refitted(&input, build),
                None => Bvh::build(&input, build),
            }
        }
        let (bounds, (frame, sites)) = checked(reader, model, build)?;
        let survey = model.map_or_else(Default::default, |model| model.survey.refitted());
        let model = model.map(|model| &model.triangles.bvh);
        let bvh = match reader {
            Floats(reader) => Floats(tree(
                Input {
                    reader,
                    packer: AsGiven,
                },
                model.and_then(|bvh| bvh.floats()),
                build,
            )?),
            Doubles(reader) => Doubles(tree(
                Input {
                    reader,
                    packer: frame,
                },
                model.and_then(|bvh| bvh.doubles()),
                build,
            )?),
        };
        Ok(Self {
            triangles: TriangleTree::new(bvh, frame, sites),
            bounds,
            survey,
        })
    }

    fn refit(&mut self, reader: AnyReader<'_>, build: &Build<'_>) -> Result<()> {
        let (bounds, (frame, sites)) = checked(reader, Some(self), build)?;
        match (&mut self.triangles.bvh, reader) {
            (Floats(bvh), Floats(reader)) => bvh.refit(
                &Input {
                    reader,
                    packer: AsGiven,
                },
                build,
            )?,
            (Doubles(bvh), Doubles(reader)) => bvh.refit(
                &Input {
                    reader,
                    packer: frame,
                },
                build,
            )?,
            _ => return Err(other_precision(reader)),
        }
        self.triangles.set_frame(frame);
        self.triangles.sites = sites;
        (self.bounds, self.survey) = (bounds, self.survey.refitted());
        Ok(())
    }
}

/// Checks the triangles, and that they have the precision of a mesh that they are to replace.
fn checked(
    reader: AnyReader<'_>,
    replaced: Option<&MeshData>,
    build: &Build<'_>,
) -> Result<(Bounds, (Frame, Vec<Site>))> {
    if replaced.is_some_and(|mesh| mesh.triangles.is_double() != reader.doubles().is_some()) {
        return Err(other_precision(reader));
    }
    match reader {
        Floats(reader) => Ok((check(reader, build)?, (Frame::SAME, Vec::new()))),
        Doubles(reader) => {
            let bounds = check(reader, build)?;
            Ok((bounds, frame_and_sites(reader, bounds, build)?))
        }
    }
}

fn other_precision(reader: AnyReader<'_>) -> crate::Error {
    let [given, own] = match reader {
        Floats(_) => ["floats", "doubles"],
        Doubles(_) => ["doubles", "floats"],
    };
    error!(
        InvalidArgument,
        "triangles in {given}, but the mesh was built in {own}"
    )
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
