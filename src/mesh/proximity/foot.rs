//! The nearest point of a triangle, in lanes. docs/proximity.md derives its error.

use crate::real::Float;
use crate::simd::{Lanes, dot, minus, minus_scaled};

/// A point of a triangle, and its squared distance from the query's point.
#[derive(Clone, Copy)]
pub(super) struct Foot<F> {
    pub(super) square: F,
    pub(super) u: F,
    pub(super) v: F,
}

impl<F: Lanes> Foot<F> {
    #[inline(always)]
    fn or_nearer(self, other: Self) -> Self {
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
pub(super) fn project<F: Lanes>([a, b, c]: [[F; 3]; 3], point: [F; 3]) -> Foot<F> {
    let (zero, one) = (F::constant(0.0), F::constant(1.0));
    let (ab, ac, bc) = (minus(b, a), minus(c, a), minus(c, b));
    let (from_a, from_b) = (minus(point, a), minus(point, b));
    let along_ab = share(from_a, ab);

    let (u, square) = on_edge(from_a, ab, along_ab);
    let on_ab = Foot { square, u, v: zero };
    let (v, square) = on_edge(from_a, ac, share(from_a, ac));
    let on_ac = Foot { square, u: zero, v };
    let (v, square) = on_edge(from_b, bc, share(from_b, bc));
    let u = one - v;
    let on_bc = Foot { square, u, v };

    // Gram-Schmidt, since a sliver's normal would cancel and tilt its plane.
    let lean = share(ac, ab);
    let altitude = minus_scaled(ac, ab, lean);
    let rest = minus_scaled(from_a, ab, along_ab);
    let v = share(rest, altitude);
    let u = v.neg_mul_add(lean, along_ab);
    let inside = zero.le(u) & zero.le(v) & (u + v).le(one);
    let gap = minus_scaled(rest, altitude, v);
    let square = inside.select(dot(gap, gap), F::constant(f64::INFINITY));

    (on_ab.or_nearer(on_ac).or_nearer(on_bc)).or_nearer(Foot { square, u, v })
}

/// How far along an edge an offset reaches. It is exactly 1 at the edge's end, which a product with
/// an inverse would not be, and finite even for a length of zero.
#[inline(always)]
pub(super) fn share<F: Lanes>(offset: [F; 3], edge: [F; 3]) -> F {
    dot(offset, edge) / (dot(edge, edge) + F::constant(F::Real::UNDERFLOW))
}

/// Clamps a share of an edge to its ends, and gives the squared distance from there.
#[inline(always)]
pub(super) fn on_edge<F: Lanes>(offset: [F; 3], edge: [F; 3], share: F) -> (F, F) {
    let share = share.max(F::constant(0.0)).min(F::constant(1.0));
    let gap = minus_scaled(offset, edge, share);
    (share, dot(gap, gap))
}
