//! The nearest point of a triangle, in lanes. docs/proximity.md derives its error.

use crate::real::Float;
use crate::simd::LanesOf;
use crate::simd::vectors::{dot, minus, minus_scaled};
use crate::vector::{self, Vector};

/// The point with these weights. It measures from the heaviest corner, so that a corner comes back as it was given.
#[inline(always)]
pub(super) fn point_at(corners: [Vector; 3], u: f64, v: f64) -> Vector {
    let weights = [1.0 - u - v, u, v];
    let base = corners[usize::from(u > 0.5) + 2 * usize::from(v > 0.5 && u <= 0.5)];
    let mut offset = [0.0; 3];
    for (corner, weight) in corners.into_iter().zip(weights) {
        offset = vector::plus(offset, vector::scaled(vector::minus(corner, base), weight));
    }
    vector::plus(base, offset)
}

/// A point of a triangle, and its squared distance from the query's point.
#[derive(Clone, Copy)]
pub(super) struct Foot<F> {
    pub(super) square: F,
    pub(super) u: F,
    pub(super) v: F,
}

impl<F> Foot<F> {
    #[inline(always)]
    fn or_nearer<T, const N: usize>(self, other: Self) -> Self
    where
        F: LanesOf<T, N>,
    {
        let nearer = other.square.lt(self.square);
        Self {
            square: other.square.min(self.square),
            u: nearer.select(other.u, self.u),
            v: nearer.select(other.v, self.v),
        }
    }
}

/// The nearest point of each lane's triangle.
#[inline(always)]
pub(super) fn project<T: Float, const N: usize, F: LanesOf<T, N>>(
    [a, b, c]: [[F; 3]; 3],
    point: [F; 3],
) -> Foot<F> {
    let (zero, one) = (F::splat(T::of(0.0)), F::splat(T::of(1.0)));
    let (ab, ac, bc) = (minus(b, a), minus(c, a), minus(c, b));
    let (from_a, from_b) = (minus(point, a), minus(point, b));
    let along_ab = share(from_a, ab);

    let (u, square) = on_edge(from_a, ab, along_ab);
    let on_ab = Foot { square, u, v: zero };
    let (v, square) = on_edge(from_a, ac, share(from_a, ac));
    let on_ac = Foot { square, u: zero, v };
    let (v, square) = on_edge(from_b, bc, share(from_b, bc));
    let on_bc = Foot {
        square,
        u: one - v,
        v,
    };

    // Gram-Schmidt, since a sliver's normal would cancel and tilt its plane.
    let lean = share(ac, ab);
    let (altitude, rest) = (
        minus_scaled(ac, ab, lean),
        minus_scaled(from_a, ab, along_ab),
    );
    let v = share(rest, altitude);
    let u = v.neg_mul_add(lean, along_ab);
    let inside = zero.le(u) & zero.le(v) & (u + v).le(one);
    let gap = minus_scaled(rest, altitude, v);
    let square = inside.select(dot(gap, gap), F::splat(T::of(f64::INFINITY)));

    (on_ab.or_nearer(on_ac).or_nearer(on_bc)).or_nearer(Foot { square, u, v })
}

/// How far along an edge an offset reaches. It is exactly 1 at the edge's end, which a product with
/// an inverse would not be, and finite even for a length of zero.
#[inline(always)]
pub(super) fn share<T: Float, const N: usize, F: LanesOf<T, N>>(offset: [F; 3], edge: [F; 3]) -> F {
    dot(offset, edge) / (dot(edge, edge) + F::splat(T::of(T::UNDERFLOW)))
}

/// Clamps a share of an edge to its ends, and gives the squared distance from there.
#[inline(always)]
pub(super) fn on_edge<T: Float, const N: usize, F: LanesOf<T, N>>(
    offset: [F; 3],
    edge: [F; 3],
    share: F,
) -> (F, F) {
    let share = share.max(F::splat(T::of(0.0))).min(F::splat(T::of(1.0)));
    let gap = minus_scaled(offset, edge, share);
    (share, dot(gap, gap))
}
