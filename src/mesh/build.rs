//! Building and refitting a mesh.

use super::check::check;
use super::pack::Input;
use super::reader::{AnyReader, Reader, erased};
use super::sites::frame_and_sites;
use super::{Mesh, MeshData};
use crate::bvh::{Bvh, MAX_PRIMITIVES};
use crate::error::check_count;
use crate::geometry::{Site, TriangleTree};
use crate::memory::{Arc, shared};
use crate::ray::Frame;
use crate::real::Precision::{Doubles, Floats};
use crate::{Build, Extent, Real, Result, Triangles, Vertex};

#[cfg(test)]
mod tests;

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
        check_count(source.count(), MAX_PRIMITIVES, "triangles")?;
        source.check_counts()?;
        let data = shared(MeshData::new(erased(source), None, build)?)?;
        Ok(Self { data })
    }

    pub(crate) fn refit_from_source<T: Real>(
        &mut self,
        source: &impl Reader<T>,
        build: &Build<'_>,
    ) -> Result<()> {
        let (given, own) = (source.count(), self.data.triangles.count());
        if given != own {
            refuse!(InvalidArgument: "{given} triangles, but the mesh was built with {own}");
        }
        source.check_counts()?;
        let reader = erased(source);
        if self.data.triangles.is_double() == reader.floats().is_some() {
            return Err(other_precision(reader));
        }
        match Arc::get_mut(&mut self.data) {
            Some(data) => data.refit(reader, build)?,
            None => self.data = shared(MeshData::new(reader, Some(&self.data), build)?)?,
        }
        Ok(())
    }
}

impl MeshData {
    /// Builds a tree, or fits a new one in the shape of `model`'s.
    fn new(reader: AnyReader<'_>, model: Option<&Self>, build: &Build<'_>) -> Result<Self> {
        let (bounds, frame, sites) = placed(reader, build)?;
        let (floats, doubles) = match model.map(|model| &model.triangles.bvh) {
            Some(Floats(bvh)) => (Some(bvh), None),
            Some(Doubles(bvh)) => (None, Some(bvh)),
            None => (None, None),
        };
        let bvh = match reader {
            Floats(reader) => Floats(Bvh::build(&Input { reader, frame }, floats, build)?),
            Doubles(reader) => Doubles(Bvh::build(&Input { reader, frame }, doubles, build)?),
        };
        Ok(Self {
            triangles: TriangleTree::new(bvh, frame, sites),
            bounds,
            survey: model.map_or_else(Default::default, |model| model.survey.refitted()),
        })
    }

    fn refit(&mut self, reader: AnyReader<'_>, build: &Build<'_>) -> Result<()> {
        let (bounds, frame, sites) = placed(reader, build)?;
        match (&mut self.triangles.bvh, reader) {
            (Floats(bvh), Floats(reader)) => bvh.refit(&Input { reader, frame }, build)?,
            (Doubles(bvh), Doubles(reader)) => bvh.refit(&Input { reader, frame }, build)?,
            _ => return Err(other_precision(reader)),
        }
        self.triangles.set_frame(frame);
        self.triangles.sites = sites;
        (self.bounds, self.survey) = (bounds, self.survey.refitted());
        Ok(())
    }
}

/// Checks the triangles, and finds their bounds, their frame and their sites.
fn placed(reader: AnyReader<'_>, build: &Build<'_>) -> Result<(Extent, Frame, Vec<Site>)> {
    match reader {
        Floats(reader) => Ok((check(reader, build)?, Frame::SAME, Vec::new())),
        Doubles(reader) => {
            let bounds = check(reader, build)?;
            frame_and_sites(reader, bounds, build).map(|(frame, sites)| (bounds, frame, sites))
        }
    }
}

fn other_precision(reader: AnyReader<'_>) -> crate::Error {
    let [given, own] = match reader {
        Floats(_) => ["floats", "doubles"],
        Doubles(_) => ["doubles", "floats"],
    };
    error!(InvalidArgument: "triangles in {given}, but the mesh was built in {own}")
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
