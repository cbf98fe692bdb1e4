//! An index over shapes, for spatial joins and for finding the shape that holds a point.

use std::fmt;
use std::ops::ControlFlow::{self, Continue};

use super::bounds::Bounds;
use super::index::BoxIndex;
use super::shape::{Shape, index_of};
use super::{Location, Overlap, Point, check, tree};
use crate::simd::Isa;
use crate::{Result, memory};

/// What a shape of a [`Layer`] must do to a given one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Relation {
    /// They share a point.
    Meets,
    /// They are [`Overlap::Overlapping`].
    InteriorsMeet,
    /// The layer's shape [covers](Shape::covers) the given one.
    Covers,
    /// The given shape covers the layer's.
    CoveredBy,
}

impl Relation {
    fn holds(self, a: &Shape, b: &Shape) -> bool {
        match self {
            Self::Meets => a.intersects(b),
            Self::InteriorsMeet => a.overlap(b) == Overlap::Overlapping,
            Self::Covers => a.covers(b),
            Self::CoveredBy => b.covers(a),
        }
    }
}

/// Shapes under an R-tree, known by their place in the input. Any number of threads may query it
/// at once.
///
/// ```
/// use std::ops::ControlFlow;
/// use kousa::planar::{Layer, Relation, Shape, ShapeKind};
///
/// let square = |x: f64, side: f64| {
///     Shape::new(ShapeKind::Area, [[[x, 0.0], [x + side, 0.0], [x + side, side], [x, side]]])
/// };
/// let zones = Layer::new(&[square(0.0, 4.0)?, square(4.0, 4.0)?])?;
/// let plots = [square(3.0, 2.0)?, square(4.0, 2.0)?];
/// let mut within = Vec::new();
/// zones.query(Relation::Covers, &plots, |zone, plot| {
///     within.push((zone, plot));
///     ControlFlow::Continue(())
/// });
/// assert_eq!(within, [(1, 1)]);
/// assert_eq!(zones.locate([4.0, 1.0]), Some(0));
/// # Ok::<(), kousa::Error>(())
/// ```
pub struct Layer {
    shapes: Vec<Shape>,
    index: BoxIndex,
}

impl Layer {
    /// Indexes `shapes`. It shares their memory, so they may be dropped.
    ///
    /// # Errors
    /// There are more than `u32::MAX` shapes, or memory runs out.
    pub fn new<'a>(shapes: impl IntoIterator<Item = &'a Shape>) -> Result<Self> {
        let shapes = memory::collected(shapes.into_iter().cloned())?;
        let index = index_of(shapes.iter())?;
        Ok(Self { shapes, index })
    }

    /// Refuses more shapes than a layer holds.
    pub(crate) fn check_count(count: usize) -> Result<()> {
        tree::check_count(count)
    }

    /// The layer's shapes, in the order of the input.
    pub fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    /// Calls `visit(in_layer, in_shapes)` once for each pair where "the layer's shape `relation`
    /// the given one" holds, until it breaks. The given shapes take their turns in order, and the
    /// whole order is the same on every run.
    pub fn query<'a>(
        &self,
        relation: Relation,
        shapes: impl IntoIterator<Item = &'a Shape>,
        mut visit: impl FnMut(usize, usize) -> ControlFlow<()>,
    ) {
        let _ = shapes
            .into_iter()
            .enumerate()
            .try_for_each(|(given, shape)| {
                self.query_one(relation, shape, &mut |found| visit(found, given))
            });
    }

    fn query_one(
        &self,
        relation: Relation,
        shape: &Shape,
        visit: &mut dyn FnMut(usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let query = &match relation {
            _ if shape.bounds().is_empty() => return Continue(()),
            Relation::Covers => shape.bounds().reversed(),
            _ => *shape.bounds(),
        };
        let test = |place: usize| match relation.holds(&self.shapes[place], shape) {
            true => visit(place),
            false => Continue(()),
        };
        dispatch!(|isa| self.index.search(isa, query, test))
    }

    /// The lowest place of a shape that `point` isn't outside of. A NaN is outside all.
    #[inline]
    pub fn locate(&self, point: Point) -> Option<usize> {
        if !check::is_valid(point) {
            return None;
        }
        dispatch!(|isa| self.locate_on(isa, point))
    }

    /// As [`Self::locate`], for each of `points`.
    ///
    /// # Errors
    /// A coordinate is NaN or past [`MAX_COORDINATE`](super::MAX_COORDINATE).
    pub fn locate_many(
        &self,
        points: &[Point],
    ) -> Result<impl ExactSizeIterator<Item = Option<usize>>> {
        check::points(points, format_args!(""))?;
        Ok(points.iter().map(|&point| self.locate(point)))
    }

    #[inline(always)]
    fn locate_on<I: Isa>(&self, isa: I, point: Point) -> Option<usize> {
        let mut first = usize::MAX;
        let _ = self.index.search::<I, ()>(
            isa,
            &Bounds::at(point),
            #[inline(always)]
            |place| {
                if place < first && self.shapes[place].locate_on(isa, point) != Location::Outside {
                    first = place;
                }
                Continue(())
            },
        );
        (first != usize::MAX).then_some(first)
    }
}

impl fmt::Debug for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Layer");
        fields.field("shapes", &self.shapes.len());
        fields.finish_non_exhaustive()
    }
}
