//! An index over shapes, for spatial joins and for finding the shape that holds a point.

use std::ops::ControlFlow::{self, Continue};

use super::geometry::{Bounds, Overlap, Point, check};
use super::shape::{Shape, index_of};
use super::tree::rtree::{QUERIES, RTree, VisitPair};
use crate::simd::prefetch_all;
use crate::vector::is_allowed;
use crate::{Each, Location, NO_ID, Result, memory};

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
    index: RTree,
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
        let mut queries = shapes.into_iter().enumerate();
        self.join(relation, &mut queries, &mut visit);
    }

    /// It isn't generic, so that callers don't each compile the search again.
    fn join(
        &self,
        relation: Relation,
        shapes: &mut dyn Iterator<Item = (usize, &Shape)>,
        visit: &mut VisitPair<'_>,
    ) {
        let is_present = |(_, shape): &(usize, &Shape)| !shape.bounds().is_empty();
        let mut shapes = shapes.filter(is_present).fuse();
        while let Some(first) = shapes.next() {
            let (mut group, mut count) = ([first; QUERIES], 1);
            for (slot, shape) in group[1..].iter_mut().zip(&mut shapes) {
                (*slot, count) = (shape, count + 1);
            }
            let boxes = group.each(|(_, shape)| match relation {
                Relation::Covers => shape.bounds().reversed(),
                _ => *shape.bounds(),
            });
            let test = |place: usize, query: usize| {
                let (given, shape) = group[query];
                match relation.holds(&self.shapes[place], shape) {
                    true => visit(place, given),
                    false => Continue(()),
                }
            };
            if self.for_each_candidate(&boxes[..count], test).is_break() {
                return;
            }
        }
    }

    /// Calls `test` with the place of each shape whose box meets a query, and the query's number.
    fn for_each_candidate(
        &self,
        queries: &[Bounds],
        mut test: impl FnMut(usize, usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.index.search(queries, &mut |frontier| {
            // The memory of a whole frontier is on its way while the first are tested.
            let indexed = |&(place, _): &(usize, usize)| self.shapes[place].indexed();
            let candidates = frontier.iter().map(indexed);
            candidates.clone().for_each(|shape| prefetch_all(shape));
            candidates.for_each(|shape| shape.prefetch());
            (frontier.iter()).try_for_each(|&(place, query)| test(place, query))
        })
    }

    /// The lowest place of a shape that `point` isn't outside of. A NaN is outside all.
    #[inline]
    pub fn locate(&self, point: Point) -> Option<usize> {
        if !is_allowed(&point) {
            return None;
        }
        place_of(self.locate_group(&[point])[0])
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
        let mut known = (usize::MAX, [NO_ID; QUERIES]);
        Ok((0..points.len()).map(move |at| {
            let start = at / QUERIES * QUERIES;
            if known.0 != start {
                known = (start, self.locate_group(&points[start..]));
            }
            place_of(known.1[at % QUERIES])
        }))
    }

    /// For as many of `points` as a group holds, all within the limit.
    fn locate_group(&self, points: &[Point]) -> [u32; QUERIES] {
        let mut first = [NO_ID; QUERIES];
        let (mut boxes, count) = ([Bounds::EMPTY; QUERIES], points.len().min(QUERIES));
        for (bounds, &point) in boxes.iter_mut().zip(points) {
            *bounds = Bounds::at(point);
        }
        let _ = self.for_each_candidate(&boxes[..count], |place, at| {
            let holds = || self.shapes[place].locate(points[at]) != Location::Outside;
            if (place as u32) < first[at] && holds() {
                first[at] = place as u32;
            }
            Continue(())
        });
        first
    }
}

fn place_of(id: u32) -> Option<usize> {
    (id != NO_ID).then_some(id as usize)
}

summary!(Layer, |layer| shapes: layer.shapes.len());
