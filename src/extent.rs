//! Closed, axis-aligned boxes (AABBs) in doubles.

use crate::real::{max, min};

/// Boxes that share only a corner meet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent<const N: usize = 3> {
    pub(crate) low: [f64; N],
    pub(crate) high: [f64; N],
}

/// Joins two points, an axis at a time.
#[inline(always)]
fn zip<const N: usize>(mut a: [f64; N], b: [f64; N], join: impl Fn(f64, f64) -> f64) -> [f64; N] {
    for axis in 0..N {
        a[axis] = join(a[axis], b[axis]);
    }
    a
}

impl<const N: usize> Extent<N> {
    /// Holds nothing, and meets no finite box.
    pub(crate) const EMPTY: Self = Self::new([f64::INFINITY; N], [f64::NEG_INFINITY; N]);

    #[inline(always)]
    pub(crate) const fn new(low: [f64; N], high: [f64; N]) -> Self {
        Self { low, high }
    }

    #[inline(always)]
    pub(crate) fn at(point: [f64; N]) -> Self {
        Self::new(point, point)
    }

    #[inline(always)]
    pub(crate) fn of(points: impl IntoIterator<Item = [f64; N]>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::with)
    }

    #[inline(always)]
    pub(crate) fn with(self, point: [f64; N]) -> Self {
        self.union(Self::at(point))
    }

    #[inline(always)]
    pub(crate) fn union(self, Self { low, high }: Self) -> Self {
        Self::new(zip(self.low, low, min), zip(self.high, high, max))
    }

    /// The part that two boxes that meet have in common.
    #[inline(always)]
    pub(crate) fn common(self, Self { low, high }: Self) -> Self {
        Self::new(zip(self.low, low, max), zip(self.high, high, min))
    }

    pub(crate) fn grown(self, margin: f64) -> Self {
        Self::new(self.low.map(|x| x - margin), self.high.map(|x| x + margin))
    }

    /// The same corners in each other's place: a query that meets just the boxes that cover this
    /// one, which must not be empty.
    #[inline(always)]
    pub(crate) fn reversed(&self) -> Self {
        Self::new(self.high, self.low)
    }

    #[inline(always)]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        let reach = |a: &Self, b: &Self| (0..N).fold(true, |all, k| all & (a.low[k] <= b.high[k]));
        reach(self, other) & reach(other, self)
    }

    /// `other` is not empty.
    #[inline(always)]
    pub(crate) fn covers(&self, other: &Self) -> bool {
        self.meets(&other.reversed())
    }

    /// False for NaN.
    #[inline(always)]
    pub(crate) fn holds(&self, point: [f64; N]) -> bool {
        self.meets(&Self::at(point))
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.low[0] > self.high[0]
    }

    /// Zero if the box is empty.
    #[inline(always)]
    pub(crate) fn size(&self) -> [f64; N] {
        zip(self.low, self.high, |low, high| max(high - low, 0.0))
    }

    #[inline(always)]
    pub(crate) fn centre(&self) -> [f64; N] {
        zip(self.low, self.high, |low, high| 0.5 * low + 0.5 * high)
    }

    /// The largest magnitude on each axis, or zero if the box is empty.
    pub(crate) fn magnitude(&self) -> [f64; N] {
        zip(self.low, self.high, |low, high| max(max(-low, high), 0.0))
    }
}
