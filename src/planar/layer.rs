//! An index over shapes, for spatial joins and for finding the shape that holds a point.

use std::fmt;
use std::ops::ControlFlow::{self, Continue};

use super::bounds::Bounds;
use super::index::BoxIndex;
use super::shape::{Shape, index_of};
use super::{Location, Overlap, Point, check};
use crate::simd::{Isa, prefetch_all};
use crate::{NO_ID, Result, memory};

/// Candidates that are fetched together: about as many as the first-level cache holds with ease.
const BATCH: usize = 16;
/// Points that are located together, so that their candidates fill several batches.
const GROUP: usize = 32;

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
    #[cfg(feature = "capi")]
    pub(crate) fn check_count(count: usize) -> Result<()> {
        super::tree::check_count(count)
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
        visit: &mut dyn FnMut(usize, usize) -> ControlFlow<()>,
    ) {
        let shapes = shapes.filter(|(_, shape)| !shape.bounds().is_empty());
        let queries = shapes.map(|(given, shape)| match relation {
            Relation::Covers => (shape.bounds().reversed(), (given, shape)),
            _ => (*shape.bounds(), (given, shape)),
        });
        let test = |place: usize, (given, shape)| match relation.holds(&self.shapes[place], shape) {
            true => visit(place, given),
            false => Continue(()),
        };
        let _ = dispatch!(|isa| self.for_each_candidate(isa, queries, test));
    }

    /// Calls `test` with the place of each shape whose box meets that of a query, and with the
    /// query's tag. Candidates wait in a batch while their memory is fetched.
    #[inline(always)]
    fn for_each_candidate<I: Isa, T: Copy>(
        &self,
        isa: I,
        queries: impl Iterator<Item = (Bounds, T)>,
        mut test: impl FnMut(usize, T) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (mut batch, mut count) = ([None; BATCH], 0);
        for (query, tag) in queries {
            let mut walk = self.index.search(&query);
            while let Some(place) = self.index.next_meeting::<I>(&mut walk, &query) {
                prefetch_all(self.shapes[place].indexed());
                batch[count] = Some((place, tag));
                count += 1;
                if count == BATCH {
                    self.test_batch(isa, &batch, &mut test)?;
                    count = 0;
                }
            }
        }
        self.test_batch(isa, &batch[..count], &mut test)
    }

    #[inline(always)]
    fn test_batch<I: Isa, T: Copy>(
        &self,
        isa: I,
        batch: &[Option<(usize, T)>],
        test: &mut impl FnMut(usize, T) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        outlined!(isa, {
            for &(place, _) in batch.iter().flatten() {
                self.shapes[place].indexed().prefetch();
            }
            for &(place, tag) in batch.iter().flatten() {
                test(place, tag)?;
            }
            Continue(())
        })
    }

    /// The lowest place of a shape that `point` isn't outside of. A NaN is outside all.
    #[inline]
    pub fn locate(&self, point: Point) -> Option<usize> {
        if !check::is_valid(point) {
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
        let mut known = (usize::MAX, [NO_ID; GROUP]);
        Ok((0..points.len()).map(move |at| {
            let start = at / GROUP * GROUP;
            if known.0 != start {
                known = (start, self.locate_group(&points[start..]));
            }
            place_of(known.1[at % GROUP])
        }))
    }

    /// For as many of `points` as a group holds, all within the limit.
    fn locate_group(&self, points: &[Point]) -> [u32; GROUP] {
        let mut all = [NO_ID; GROUP];
        let (first, queries) = (
            &mut all,
            points.iter().map(|&point| Bounds::at(point)).zip(0..GROUP),
        );
        let _ = dispatch!(|isa| self.for_each_candidate(
            isa,
            queries,
            #[inline(always)]
            |place, at| {
                if (place as u32) < first[at]
                    && self.shapes[place].locate_on(isa, points[at]) != Location::Outside
                {
                    first[at] = place as u32;
                }
                Continue(())
            },
        ));
        all
    }
}

#[inline(always)]
fn place_of(id: u32) -> Option<usize> {
    (id != NO_ID).then_some(id as usize)
}

impl fmt::Debug for Layer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Layer");
        fields.field("shapes", &self.shapes.len());
        fields.finish_non_exhaustive()
    }
}
