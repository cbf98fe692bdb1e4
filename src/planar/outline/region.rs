//! An indexed shape, or its exterior, as an outline for the searches.

use std::borrow::Borrow;
use std::ops::Deref;

use super::{Budget, Outline};
use crate::location::Location;
use crate::planar::geometry::bounds::{Bounds, Boxes};
use crate::planar::geometry::edges::{Edge, compare_points};
use crate::planar::geometry::{Point, ShapeKind};
use crate::planar::index::Indexed;
use crate::planar::index::leaf::{Leaf, edge_in};
use crate::planar::tree::NodeId;
use crate::simd::Isa;

#[derive(Clone, Copy)]
pub(crate) struct Region<'a> {
    shape: &'a Indexed,
    is_exterior: bool,
}

impl<'a> Region<'a> {
    #[inline(always)]
    pub(crate) fn of(shape: &'a Indexed) -> Self {
        let is_exterior = false;
        Self { shape, is_exterior }
    }

    /// The same outline, with the fill on its other side.
    #[inline(always)]
    pub(crate) fn outside(shape: &'a Indexed) -> Self {
        let is_exterior = true;
        Self { shape, is_exterior }
    }

    /// Whether `point`, which may be any pair of numbers, lies on an edge.
    #[inline(always)]
    pub(crate) fn edges_hold<I: Isa>(&self, point: Point, budget: &mut Budget) -> bool {
        let (query, holds) = (Bounds::at(point), |_, edge: Edge| {
            edge.holds(point).then_some(())
        });
        self.bounds().meets(&query) && self.find_near::<I, _>(&query, budget, holds).is_some()
    }
}

impl Deref for Region<'_> {
    type Target = Indexed;

    #[inline(always)]
    fn deref(&self) -> &Indexed {
        self.shape
    }
}

impl Outline for Region<'_> {
    #[inline(always)]
    fn kind(&self) -> ShapeKind {
        self.kind
    }

    #[inline(always)]
    fn is_exterior(&self) -> bool {
        self.is_exterior
    }

    #[inline(always)]
    fn bounds(&self) -> &Bounds {
        &self.tree.bounds
    }

    #[inline(always)]
    fn root(&self) -> NodeId {
        self.tree.root()
    }

    #[inline(always)]
    fn children<I: Isa>(&self, node: NodeId) -> impl Borrow<Boxes> {
        self.tree.children(node)
    }

    #[inline(always)]
    fn steps_to_open(&self, _: NodeId) -> usize {
        1
    }

    #[inline(always)]
    fn children_near<I: Isa>(&self, node: NodeId, query: &Bounds) -> u32 {
        self.tree.children(node).meeting::<I>(query)
    }

    #[inline(always)]
    fn children_crossed<I: Isa>(&self, node: NodeId, [x, y]: Point) -> u32 {
        let odd = self.seams.odd_children::<I>(&self.tree, node, y);
        self.tree.children(node).east_of::<I>(x) & odd
    }

    #[inline(always)]
    fn leaf<I: Isa>(&self, index: usize) -> impl Borrow<Leaf> {
        &self.leaves[index]
    }

    #[inline(always)]
    fn known_location(&self, point: Point) -> Option<Location> {
        let in_grid = self.grid.as_ref().and_then(|grid| grid.locate(point));
        in_grid.or_else(|| Some(self.slabs.as_ref()?.locate(&self.leaves, point)))
    }

    #[inline(always)]
    fn any_start<I: Isa>(&self, query: &Bounds, mut test: impl FnMut(Edge) -> bool) -> bool {
        self.starts.any::<I>(
            query,
            #[inline(always)]
            |slot| test(edge_in(&self.leaves, slot)),
        )
    }

    #[inline(always)]
    fn is_one_ring(&self) -> bool {
        self.kind == ShapeKind::Area && self.starts.is_one_part()
    }

    fn is_end(&self, point: Point) -> bool {
        let found = self
            .ends
            .binary_search_by(|end| compare_points(end, &point));
        found.is_ok()
    }
}
