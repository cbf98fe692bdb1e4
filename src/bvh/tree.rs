//! The BVH's nodes and leaves.
//!
//! Both lie in one array of cache lines. A child's address then takes no branch on its kind, and a
//! node's children lie side by side.

use super::line::Line;
use super::refit::fit;
use super::topology::Topology;
use super::{Aabb, Build, Child, Contents, Primitives};
use crate::Result;
use crate::memory::Pages;
use crate::shared::Shared;

pub(crate) struct Bvh {
    /// Each node and leaf of the topology has been written here.
    lines: Pages<Line>,
    topology: Shared<Topology>,
    bounds: Aabb,
}

impl Bvh {
    /// A tree over at most [`super::MAX_PRIMITIVES`].
    pub(crate) fn build<P: Primitives>(primitives: &P, build: &Build<'_>) -> Result<Self> {
        let topology = super::build::topology(primitives, build)?;
        Self::fitted(Shared::new(topology)?, primitives, build)
    }

    /// A tree of this shape over as many primitives of the same kind.
    pub(crate) fn refitted(&self, primitives: &impl Primitives, build: &Build<'_>) -> Result<Self> {
        Self::fitted(self.topology.clone(), primitives, build)
    }

    /// As [`Self::refitted`], in place. An error changes nothing.
    pub(crate) fn refit(&mut self, primitives: &impl Primitives, build: &Build<'_>) -> Result<()> {
        let Contents { bounds, .. } = fit(&self.topology, &mut self.lines, primitives, build)?;
        self.bounds = bounds;
        Ok(())
    }

    fn fitted(
        topology: Shared<Topology>,
        primitives: &impl Primitives,
        build: &Build<'_>,
    ) -> Result<Self> {
        let mut lines = Pages::with_capacity(topology.lines())?;
        lines.resize(topology.lines(), Line::BLANK);
        let Contents { bounds, .. } = fit(&topology, &mut lines, primitives, build)?;
        Ok(Self {
            lines,
            topology,
            bounds,
        })
    }

    /// How many primitives it was built over.
    pub(crate) fn count(&self) -> usize {
        self.topology.count
    }

    /// The union of its leaves' boxes, padded like any other.
    pub(crate) fn bounds(&self) -> Aabb {
        self.bounds.padded()
    }

    /// The memory that it keeps on the heap.
    pub(crate) fn bytes(&self) -> usize {
        self.lines.capacity() * size_of::<Line>()
            + Shared::<Topology>::BYTES
            + self.topology.bytes()
    }

    /// Every leaf, those with nothing to meet included.
    pub(crate) fn leaves(&self) -> impl Iterator<Item = Child> {
        self.topology.leaves().map(|(leaf, _)| leaf)
    }

    /// As [`Self::leaves`], with the primitives in each.
    pub(crate) fn numbered_leaves(&self) -> impl Iterator<Item = (Child, &[u32])> {
        self.topology.leaves()
    }

    pub(super) fn line_count(&self) -> usize {
        self.lines.len()
    }

    #[cfg(test)]
    pub(super) fn topology(&self) -> &Topology {
        &self.topology
    }

    /// The root's address. A child lies 32 bytes on for each unit of its value, less 32 for a leaf.
    #[inline(always)]
    pub(crate) fn base(&self) -> *const u8 {
        self.lines.as_ptr().cast()
    }
}
