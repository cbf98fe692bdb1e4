//! Vectors of three doubles. Nothing here is fused, so every CPU rounds alike.

pub(super) use crate::real::{least, most};

pub(super) type Vector = [f64; 3];

#[inline(always)]
pub(super) fn minus(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
pub(super) fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
pub(super) fn cross(a: Vector, b: Vector) -> Vector {
    [
        a[1] * b[2] - a[2] * b[1],
        a[2] * b[0] - a[0] * b[2],
        a[0] * b[1] - a[1] * b[0],
    ]
}

/// The point that lies the share `t` of the way from `a` to `b`.
#[inline(always)]
pub(super) fn between(a: Vector, b: Vector, t: f64) -> Vector {
    [0, 1, 2].map(|axis| a[axis] + t * (b[axis] - a[axis]))
}

/// The sum of the components' magnitudes: a cheap length, at most 1.74 times the true one.
#[inline(always)]
pub(super) fn length(a: Vector) -> f64 {
    a[0].abs() + a[1].abs() + a[2].abs()
}

/// The same, between two points on the screen.
#[inline(always)]
pub(super) fn screen_distance(a: Vector, b: Vector) -> f64 {
    (b[0] - a[0]).abs() + (b[1] - a[1]).abs()
}

/// Twice the area of a triangle on the screen, positive if it turns left.
#[inline(always)]
pub(super) fn turn(a: Vector, b: Vector, c: Vector) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

/// The axis of the component that is largest in magnitude.
#[inline(always)]
pub(super) fn main_axis(a: Vector) -> usize {
    let axis = usize::from(a[1].abs() > a[0].abs());
    if a[2].abs() > a[axis].abs() { 2 } else { axis }
}

#[inline(always)]
pub(super) fn largest(a: Vector) -> f64 {
    most(most(a[0], a[1]), a[2])
}

/// The first of the items with the highest score.
#[inline(always)]
pub(super) fn best<T>(items: impl IntoIterator<Item = T>, score: impl Fn(&T) -> f64) -> Option<T> {
    let scored = items.into_iter().map(|item| (score(&item), item));
    let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.map(|(_, item)| item)
}

/// A normal of a large triangle among points given as offsets from one of them. Unlike a sum over
/// the edges, it doesn't cancel for a ring that crosses itself.
#[inline]
pub(super) fn spanning_normal(offsets: impl Iterator<Item = Vector> + Clone) -> Vector {
    let farthest = best(offsets.clone(), |&offset| length(offset)).unwrap_or_default();
    best(offsets.map(|offset| cross(farthest, offset)), |&n| {
        length(n)
    })
    .unwrap_or_default()
}

/// A box along the axes.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub(super) low: Vector,
    pub(super) high: Vector,
}

impl Extent {
    pub(super) const EMPTY: Self = Self {
        low: [f64::INFINITY; 3],
        high: [f64::NEG_INFINITY; 3],
    };

    #[inline(always)]
    pub(super) fn of(points: impl IntoIterator<Item = Vector>) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::with)
    }

    #[inline(always)]
    pub(super) fn with(self, point: Vector) -> Self {
        Self {
            low: [0, 1, 2].map(|axis| least(self.low[axis], point[axis])),
            high: [0, 1, 2].map(|axis| most(self.high[axis], point[axis])),
        }
    }

    /// Zero if the box is empty.
    #[inline]
    pub(super) fn size(self) -> Vector {
        minus(self.high, self.low).map(|size| most(size, 0.0))
    }

    /// The largest magnitude on each axis, or zero if the box is empty.
    pub(super) fn magnitude(self) -> Vector {
        [0, 1, 2].map(|axis| most(most(-self.low[axis], self.high[axis]), 0.0))
    }
}
