//! Closed, axis-aligned boxes (AABBs).

use crate::real::{Float, max, min};

/// Boxes that share only a corner meet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Extent<const N: usize = 3, T = f64> {
    pub(crate) low: [T; N],
    pub(crate) high: [T; N],
}

/// Joins two points, an axis at a time.
#[inline(always)]
fn zip<T: Copy, const N: usize>(a: [T; N], b: [T; N], join: impl Fn(T, T) -> T) -> [T; N] {
    std::array::from_fn(|axis| join(a[axis], b[axis]))
}

impl<const N: usize, T: Float> Extent<N, T> {
    /// Inside out, so that it adds nothing to a union, and meets no finite box.
    pub(crate) const EMPTY: Self = Self::new([T::ENDS[1]; N], [T::ENDS[0]; N]);

    pub(crate) const fn new(low: [T; N], high: [T; N]) -> Self {
        Self { low, high }
    }

    pub(crate) fn at(point: [T; N]) -> Self {
        Self::new(point, point)
    }

    #[inline(always)]
    pub(crate) fn of(points: impl IntoIterator<Item = [T; N]>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::with)
    }

    #[inline(always)]
    pub(crate) fn with(self, point: [T; N]) -> Self {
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

    pub(crate) fn grown(self, margin: T) -> Self {
        Self::new(self.low.map(|x| x - margin), self.high.map(|x| x + margin))
    }

    /// The same corners in each other's place: a query that meets just the boxes that cover this
    /// one, which must not be empty.
    pub(crate) fn reversed(&self) -> Self {
        Self::new(self.high, self.low)
    }

    #[inline(always)]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        let reach = |a: &Self, b: &Self| (0..N).fold(true, |all, k| all & (a.low[k] <= b.high[k]));
        reach(self, other) & reach(other, self)
    }

    /// `other` must not be empty.
    #[inline(always)]
    pub(crate) fn covers(&self, other: &Self) -> bool {
        self.meets(&other.reversed())
    }

    /// False for NaN.
    #[inline(always)]
    pub(crate) fn holds(&self, point: [T; N]) -> bool {
        self.meets(&Self::at(point))
    }

    #[inline(always)]
    pub(crate) fn is_empty(&self) -> bool {
        self.low[0] > self.high[0]
    }

    /// Zero if the box is empty.
    #[inline(always)]
    pub(crate) fn size(&self) -> [T; N] {
        zip(self.low, self.high, |low, high| max(high - low, T::of(0.0)))
    }

    #[inline(always)]
    pub(crate) fn centre(&self) -> [T; N] {
        let half = T::of(0.5);
        zip(self.low, self.high, |low, high| half * low + half * high)
    }

    /// The largest magnitude on each axis, or zero if the box is empty.
    #[inline(always)]
    pub(crate) fn magnitude(&self) -> [T; N] {
        zip(self.low, self.high, |a, b| max(max(-a, b), T::of(0.0)))
    }

    /// The nearest point of a box that isn't empty.
    pub(crate) fn clamp(&self, point: [T; N]) -> [T; N] {
        zip(zip(point, self.low, max), self.high, min)
    }

    /// Exact, even where the CPU reads subnormal inputs as zero.
    pub(crate) fn widened(&self) -> Extent<N> {
        Extent::new(self.low.map(T::widen), self.high.map(T::widen))
    }

    /// As the public calls give a box.
    #[inline(always)]
    pub(crate) fn corners(&self) -> Option<[[T; N]; 2]> {
        (!self.is_empty()).then_some([self.low, self.high])
    }
}
