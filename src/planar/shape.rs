//! Shapes that are indexed once, for repeated queries.

use std::ops::ControlFlow::{self, Continue};

use super::geometry::{Bounds, Edge, FillRule, Overlap, Point, ShapeKind, check};
use super::index::Indexed;
use super::outline::{Budget, Outline, cast};
use super::relate;
use super::tree::rtree::RTree;
use crate::memory::{Arc, shared, shared_bytes};
use crate::simd::Isa;
use crate::{Location, Result, memory};

/// An area, lines or points, with an index. Any number of threads may query it at once, and a
/// clone shares its memory.
///
/// ```
/// use kousa::planar::{Location, Overlap, Shape, ShapeKind};
///
/// let outer = [[0.0, 0.0], [9.0, 0.0], [9.0, 9.0], [0.0, 9.0]];
/// let hole = [[3.0, 3.0], [6.0, 3.0], [6.0, 6.0], [3.0, 6.0]];
/// let frame = Shape::new(ShapeKind::Area, [outer, hole])?;
/// let brace = Shape::new(ShapeKind::Lines, [[[3.0, 3.0], [6.0, 6.0]]])?;
/// assert_eq!(frame.overlap(&brace), Overlap::Touching);
/// assert_eq!(frame.locate([4.0, 5.0]), Location::Outside);
/// # Ok::<(), kousa::Error>(())
/// ```
#[derive(Clone)]
#[repr(transparent)]
pub struct Shape(Arc<Indexed>);

impl Shape {
    /// Copies and indexes `parts`: rings, open polylines, or runs of points. Any may be empty.
    ///
    /// ```
    /// # use kousa::planar::*;
    /// let roads = [vec![[0.0, 0.0], [2.0, 1.0], [4.0, 0.0]], vec![[2.0, 1.0], [2.0, 5.0]]];
    /// assert_eq!(Shape::new(ShapeKind::Lines, &roads)?.kind(), ShapeKind::Lines);
    /// # Ok::<(), kousa::Error>(())
    /// ```
    ///
    /// # Errors
    /// A coordinate is NaN or past [`MAX_COORDINATE`](super::MAX_COORDINATE), or memory runs out.
    pub fn new<P: AsRef<[Point]>>(
        kind: ShapeKind,
        parts: impl IntoIterator<Item = P>,
    ) -> Result<Self> {
        let parts = memory::collected(parts)?;
        for (index, part) in parts.iter().enumerate() {
            check::points(part.as_ref(), format_args!("part {index}, "))?;
        }
        shared(Indexed::new(kind, &parts)?).map(Self)
    }

    /// Whether this is an area, lines or points.
    pub fn kind(&self) -> ShapeKind {
        self.0.kind
    }

    /// The memory that the shape holds.
    pub fn bytes(&self) -> usize {
        shared_bytes::<Indexed>() + self.0.heap_bytes()
    }

    /// Whether the shapes share a point.
    ///
    /// ```
    /// # use kousa::planar::*;
    /// let field = Shape::new(ShapeKind::Area, [[[0.0, 0.0], [4.0, 0.0], [0.0, 4.0]]])?;
    /// let posts = Shape::new(ShapeKind::Points, [[[2.0, 2.0], [5.0, 5.0]]])?;
    /// assert!(field.intersects(&posts));
    /// # Ok::<(), kousa::Error>(())
    /// ```
    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        self.relate(other, Overlap::Touching) != Overlap::Disjoint
    }

    /// Whether the shapes are disjoint, only touch, or overlap.
    ///
    /// ```
    /// # use kousa::planar::*;
    /// let field = Shape::new(ShapeKind::Area, [[[0.0, 0.0], [4.0, 0.0], [0.0, 4.0]]])?;
    /// let path = Shape::new(ShapeKind::Lines, [[[5.0, 5.0], [2.0, 2.0]]])?;
    /// assert_eq!(field.overlap(&path), Overlap::Touching);
    /// # Ok::<(), kousa::Error>(())
    /// ```
    #[inline]
    pub fn overlap(&self, other: &Self) -> Overlap {
        self.relate(other, Overlap::Overlapping)
    }

    /// Whether every point of `other` is a point of this shape. It is false if `other` is empty.
    ///
    /// It is exact, also where parts share an edge or an outline crosses itself.
    ///
    /// ```
    /// # use kousa::planar::*;
    /// let field = Shape::new(ShapeKind::Area, [[[0.0, 0.0], [4.0, 0.0], [0.0, 4.0]]])?;
    /// let fence = Shape::new(ShapeKind::Lines, [[[1.0, 0.0], [4.0, 0.0], [2.0, 2.0]]])?;
    /// assert!(field.covers(&fence) && !fence.covers(&field));
    /// # Ok::<(), kousa::Error>(())
    /// ```
    #[inline]
    pub fn covers(&self, other: &Self) -> bool {
        !other.bounds().is_empty()
            && self.bounds().covers(other.bounds())
            && relate::covers(&self.0, &other.0)
    }

    pub(super) fn indexed(&self) -> &Indexed {
        &self.0
    }

    pub(super) fn bounds(&self) -> &Bounds {
        self.0.bounds()
    }

    #[inline(always)]
    fn relate(&self, other: &Self, enough: Overlap) -> Overlap {
        if !self.bounds().meets(other.bounds()) {
            return Overlap::Disjoint;
        }
        relate::shapes(&self.0, &other.0, enough)
    }

    /// Where `point` lies. A NaN is outside.
    ///
    /// ```
    /// # use kousa::planar::*;
    /// let field = Shape::new(ShapeKind::Area, [[[0.0, 0.0], [4.0, 0.0], [0.0, 4.0]]])?;
    /// assert_eq!(field.locate([1.0, 3.0]), Location::OnBoundary);
    /// # Ok::<(), kousa::Error>(())
    /// ```
    #[inline]
    pub fn locate(&self, point: Point) -> Location {
        dispatch!(|isa| self.locate_on(isa, point))
    }

    /// Where each of `points` lies.
    ///
    /// ```
    /// # use kousa::planar::*;
    /// let field = Shape::new(ShapeKind::Area, [[[0.0, 0.0], [4.0, 0.0], [0.0, 4.0]]])?;
    /// let places = Vec::from_iter(field.locate_many(&[[1.0, 1.0], [3.0, 3.0]])?);
    /// assert_eq!(places, [Location::Inside, Location::Outside]);
    /// # Ok::<(), kousa::Error>(())
    /// ```
    ///
    /// # Errors
    /// A coordinate is NaN or past [`MAX_COORDINATE`](super::MAX_COORDINATE).
    pub fn locate_many(&self, points: &[Point]) -> Result<impl ExactSizeIterator<Item = Location>> {
        check::points(points, format_args!(""))?;
        Ok(points.iter().map(|&point| self.locate(point)))
    }

    #[inline(always)]
    fn locate_on<I: Isa>(&self, _: I, point: Point) -> Location {
        let (outline, budget) = (Outline::of(&self.0), &mut { Budget::UNLIMITED });
        let query = Bounds::at(point);
        let holds = |_, edge: Edge| edge.holds(point).then_some(());
        if outline.is_area() {
            cast::locate::<I>(&outline, point, FillRule::EvenOdd, budget)
        } else if !self.bounds().holds(point)
            || outline.find_near::<I, _>(&query, budget, holds).is_none()
        {
            Location::Outside
        } else if outline.is_end(point) {
            Location::OnBoundary
        } else {
            Location::Inside
        }
    }
}

summary!(Shape, |shape| kind: shape.kind(), bounds: shape.bounds());

/// Calls `visit` once for each pair `a < b` of `shapes` that is `at_least` touching, or
/// overlapping, until it breaks. The order is the same on every run.
///
/// ```
/// use std::ops::ControlFlow;
/// use kousa::planar::{Overlap, Shape, ShapeKind, pairs};
///
/// let tile = |x: f64| Shape::new(ShapeKind::Area, [[[x, 0.0], [x + 2.0, 0.0], [x, 2.0]]]);
/// let tiles = [tile(0.0)?, tile(2.0)?, tile(3.0)?];
/// let mut clashes = Vec::new();
/// pairs(&tiles, Overlap::Overlapping, |a, b| {
///     clashes.push((a, b));
///     ControlFlow::Continue(())
/// })?;
/// assert_eq!(clashes, [(1, 2)]);
/// # Ok::<(), kousa::Error>(())
/// ```
///
/// # Errors
/// `at_least` is [`Overlap::Disjoint`], or memory runs out. `visit` has then not been called.
pub fn pairs<'a>(
    shapes: impl IntoIterator<Item = &'a Shape>,
    at_least: Overlap,
    mut visit: impl FnMut(usize, usize) -> ControlFlow<()>,
) -> Result<()> {
    if at_least == Overlap::Disjoint {
        refuse!(InvalidArgument: "at_least is disjoint, but must be touching or overlapping");
    }
    let shapes = memory::collected(shapes)?;
    let index = index_of(shapes.iter().copied())?;
    let _ = index.pairs(&mut |a, b| {
        let meet = relate::shapes(&shapes[a].0, &shapes[b].0, at_least) >= at_least;
        if meet { visit(a, b) } else { Continue(()) }
    });
    Ok(())
}

pub(super) fn index_of<'a>(shapes: impl Iterator<Item = &'a Shape>) -> Result<RTree> {
    RTree::new(&memory::collected(shapes.map(|shape| *shape.bounds()))?)
}
