//! Convex polygons on the screen, and half-planes to clip them with.

use std::iter::once;

use crate::paint::geometry::{Convex, Extent, Vector, max, min};
use crate::paint::scene::Span;

pub(super) type Point2 = [f64; 2];

/// A fragment that is kept has at most this many corners. A cell's edges may add four more.
const MAX_CORNERS: usize = 6;

/// A box on the screen.
pub(super) type Rect = Extent<2>;

/// The points to the left of a line.
#[derive(Clone, Copy, Default)]
pub(super) struct HalfPlane {
    origin: Point2,
    /// Its components' magnitudes add up to 1, or both are zero.
    normal: Point2,
}

impl HalfPlane {
    pub(super) fn left_of(from: Point2, to: Point2) -> Self {
        let [x, y] = [to[0] - from[0], to[1] - from[1]];
        let scale = 1.0 / max(x.abs() + y.abs(), f64::MIN_POSITIVE);
        Self {
            origin: from,
            normal: [-y * scale, x * scale],
        }
    }

    /// Where the coordinate on an axis is over `limit`.
    pub(super) fn past(axis: usize, limit: f64) -> Self {
        Self {
            origin: [limit; 2],
            normal: [f64::from(axis == 0), f64::from(axis == 1)],
        }
    }

    /// How far inside a point lies.
    fn height(&self, [x, y]: Point2) -> f64 {
        self.normal[0] * (x - self.origin[0]) + self.normal[1] * (y - self.origin[1])
    }

    /// How far inside a box reaches.
    pub(super) fn reach(&self, rect: &Rect) -> f64 {
        let part = |k: usize| {
            let ends = [rect.low[k], rect.high[k]].map(|x| self.normal[k] * (x - self.origin[k]));
            max(ends[0], ends[1])
        };
        part(0) + part(1)
    }

    /// A point, moved this far along the normal.
    pub(super) fn moved(&self, point: Point2, distance: f64) -> Point2 {
        [0, 1].map(|axis| point[axis] + distance * self.normal[axis])
    }
}

pub(super) fn flat([x, y, _]: Vector) -> Point2 {
    [x, y]
}

/// A convex polygon that turns left.
#[derive(Clone, Copy)]
pub(super) struct Fragment {
    pub(super) bounds: Rect,
    corners: Convex<Point2>,
}

/// Where a fragment lies against a half-plane.
#[allow(clippy::large_enum_variant, reason = "a box would allocate")]
pub(super) enum Split {
    Inside,
    Outside,
    /// Its part inside, and its part outside.
    Both([Fragment; 2]),
}

impl Fragment {
    #[inline]
    pub(super) fn of(points: impl IntoIterator<Item = Point2>) -> Self {
        let (bounds, corners) = (Rect::EMPTY, Convex::default());
        let mut fragment = Self { bounds, corners };
        points.into_iter().for_each(|point| fragment.push(point));
        fragment
    }

    fn push(&mut self, point: Point2) {
        self.corners.push(point);
        self.bounds = self.bounds.with(point);
    }

    /// Itself, or its two halves if it has too many corners to keep.
    pub(super) fn trimmed(self) -> impl Iterator<Item = Self> {
        let (corners, middle) = (&self.corners, self.corners.len() / 2);
        let half = |a: &[Point2], b: &[Point2]| Self::of(a.iter().chain(b).copied());
        if corners.len() <= MAX_CORNERS {
            return once(self).chain(None);
        }
        once(half(&corners[..=middle], &[])).chain(Some(half(&corners[middle..], &corners[..1])))
    }

    /// How far inside a half-plane it reaches.
    pub(super) fn reach(&self, plane: &HalfPlane) -> f64 {
        let heights = self.corners.iter().map(|&corner| plane.height(corner));
        heights.fold(f64::NEG_INFINITY, max)
    }

    /// A part no thicker than `thin` isn't split off.
    #[inline]
    pub(super) fn split(&self, plane: &HalfPlane, thin: f64) -> Split {
        let heights = self.corners.iter().map(|&corner| plane.height(corner));
        let [low, high] = heights.fold([0.0; 2], |[low, high], h| [min(low, h), max(high, h)]);
        if high <= thin {
            return Split::Outside;
        }
        if low >= -thin {
            return Split::Inside;
        }
        let mut sides = [Self::of([]); 2];
        let mut last = self.corners[self.corners.len() - 1];
        let mut before = plane.height(last);
        for &point in self.corners.iter() {
            let now = plane.height(point);
            // A corner this near the line goes to both sides, in place of two that nearly coincide.
            let near = thin / 4.0;
            if min(before, now) < -near && max(before, now) > near {
                let t = before / (before - now);
                let crossing = [0, 1].map(|axis| last[axis] + t * (point[axis] - last[axis]));
                sides.iter_mut().for_each(|side| side.push(crossing));
            }
            if now >= -near {
                sides[0].push(point);
            }
            if now <= near {
                sides[1].push(point);
            }
            (last, before) = (point, now);
        }
        Split::Both(sides)
    }

    /// The stretch of a segment that lies within `slack` of it, if any.
    pub(super) fn span_of(&self, ends: [Point2; 2], slack: f64) -> Option<Span> {
        let (mut enter, mut leave, mut last) = (0.0, 1.0, self.corners[self.corners.len() - 1]);
        for &point in self.corners.iter() {
            let edge = HalfPlane::left_of(last, point);
            let [a, b] = ends.map(|end| edge.height(end) + slack);
            match (a < 0.0, b < 0.0) {
                (false, false) => {}
                (true, true) => return None,
                (true, false) => enter = max(enter, a / (a - b)),
                (false, true) => leave = min(leave, a / (a - b)),
            }
            last = point;
        }
        (enter <= leave).then_some([enter, leave])
    }
}
