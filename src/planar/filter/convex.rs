//! Triangles and convex quads, by separating lines: all edges at once, with few branches.
//!
//! Two convex rings are disjoint if all of one lies outside an edge of the other, and overlap
//! unless all of one lies outside an edge of the other or on its line. Shared corners and level or
//! upright edges leave no rounding error, so neighbours in a mesh are settled here too.

use crate::exact::plane::Turns;
use crate::planar::geometry::{EdgeLanes, Overlap, splat};
use crate::planar::outline::ring::Ring;
use crate::simd::{Isa, Lanes, PlaneOps};

const ALL_LANES: u32 = 0b1111;

/// The verdict, or `None` for other rings and where rounding leaves it open.
#[inline(always)]
pub(crate) fn relate<I: Isa>(a: &Ring, b: &Ring, enough: Overlap) -> Option<Overlap> {
    let (ours, theirs) = (Convex::<I>::new(a)?, Convex::<I>::new(b)?);
    let (in_ours, in_theirs) = (ours.depth_of(b), theirs.depth_of(a));
    let (low, high) = (in_ours[0].min(in_theirs[0]), in_ours[1].min(in_theirs[1]));
    let zero = I::F64x4::splat(0.0);
    let apart = high.lt(zero).bits() != 0;
    let overlapping = zero.lt(low).bits() == ALL_LANES;
    if apart != overlapping {
        return Some([Overlap::Disjoint, Overlap::Overlapping][usize::from(overlapping)]);
    }
    let meet = zero.le(low).bits() == ALL_LANES;
    (meet && (enough == Overlap::Touching || high.le(zero).bits() != 0))
        .then_some(Overlap::Touching)
}

struct Convex<I: Isa> {
    edges: EdgeLanes<I::F64x4>,
    /// A sign bit if the ring runs clockwise.
    flip: I::F64x4,
}

impl<I: Isa> Convex<I> {
    /// Four turns to one side can't go round twice, so they make a ring convex.
    #[inline(always)]
    fn new(ring: &Ring) -> Option<Self> {
        let (from, to, next) = match ring.points {
            [a, b, c] => ([a, b, c, c], [b, c, a, a], [c, a, b, b]),
            [a, b, c, d] => ([a, b, c, d], [b, c, d, a], [c, d, a, b]),
            _ => return None,
        };
        let (from, to) = (I::F64x4::unzip(from), I::F64x4::unzip(to));
        let turns = Turns::new(from, to, I::F64x4::unzip(next));
        let is_convex = turns.left().bits().max(turns.right().bits()) == ALL_LANES;
        is_convex.then_some(Self {
            edges: EdgeLanes { from, to },
            flip: turns.value & I::F64x4::splat(-0.0),
        })
    }

    /// For each edge, bounds on how far `other` reaches to its inner side, in units of area.
    #[inline(always)]
    fn depth_of(&self, other: &Ring) -> [I::F64x4; 2] {
        let mut depth = [I::F64x4::splat(f64::NEG_INFINITY); 2];
        for &corner in other.points {
            let corner = splat(corner);
            let Turns { value, error } = Turns::new(self.edges.from, self.edges.to, corner);
            let value = value ^ self.flip;
            depth = [depth[0].max(value - error), depth[1].max(value + error)];
        }
        depth
    }
}
