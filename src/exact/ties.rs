//! Ties that show in the corners alone, with no arithmetic on the ray.
//!
//! A line that isn't parallel to a plane meets it only once. So a triangle whose plane holds the
//! point of a hit is hit at the same `t`, or not at all.

use super::affine::Placement;
use super::line::Quad;
use crate::real::Float;
use crate::simd::set_lanes;

impl Quad<'_> {
    /// A bit for each triangle `among` these whose plane plainly holds some corners of a triangle
    /// of `other`, and so the vertex, edge or face that they span. `span` has a bit for each.
    #[inline(always)]
    pub(crate) fn holding_in_plane(&self, among: u32, other: &Self, lane: usize, span: u8) -> u32 {
        let (mut placements, mut found) = ([self.placement, other.placement], 0);
        if self.instance == other.instance || are_alike(placements) {
            (placements, found) = ([None; 2], among);
            for corner in set_lanes(span.into()) {
                found &= self.corners.holding(other.corners.point(corner, lane));
            }
        }
        if found == among {
            return found;
        }
        let first = usize::from(span & 1 == 0) + usize::from(span & 3 == 0);
        let last = usize::from(span > 1) + usize::from(span > 3);
        let middle = if span & 2 == 0 { first } else { 1 };
        for axis in 0..3 {
            let [Some(ours), Some(theirs)] = each!(placements, |by| Row::of(by, axis)) else {
                continue;
            };
            let level = self.corners.level_on(ours.source) & among;
            if level == 0 {
                continue;
            }
            let given = |corner| other.corners.coordinate(corner, theirs.source, lane);
            let (a, b, c) = (given(first), given(middle), given(last));
            if (a.to_bits() != b.to_bits()) | (a.to_bits() != c.to_bits()) {
                continue;
            }
            let height = theirs.place(a);
            for lane in set_lanes(level) {
                let own = ours.place(self.corners.coordinate(0, ours.source, lane));
                found |= u32::from(own == height) << lane;
            }
        }
        found
    }
}

#[inline(always)]
fn are_alike(placements: [Option<&Placement>; 2]) -> bool {
    match placements {
        [Some(a), Some(b)] => (0..12).all(|k| a.entries[k].to_bits() == b.entries[k].to_bits()),
        [a, b] => a.is_none() && b.is_none(),
    }
}

/// A row of a transform that takes its coordinate in the world from one axis of the mesh.
#[derive(Clone, Copy)]
struct Row {
    source: usize,
    scale_and_shift: Option<[f64; 2]>,
}

impl Row {
    #[inline(always)]
    fn of(placement: Option<&Placement>, axis: usize) -> Option<Self> {
        let source = placement.map_or(axis, |by| by.sources[axis].into());
        let entries = |by: &Placement| each!([source, 3], |k| by.entries[3 * k + axis].widen());
        (source < 3).then(|| Self {
            source,
            scale_and_shift: placement.map(entries),
        })
    }

    /// The bits of a coordinate in the world, rounded, and of what that has lost.
    #[inline(always)]
    fn place(&self, coordinate: f64) -> [u64; 2] {
        let Some([scale, shift]) = self.scale_and_shift else {
            return [coordinate.to_bits(), 0];
        };
        // A product of floats is exact, and Knuth's two-sum finds the error of a sum.
        let product = scale * coordinate;
        let sum = product + shift;
        let of_shift = sum - product;
        let lost = (product - (sum - of_shift)) + (shift - of_shift);
        // Adding zero turns -0.0 into 0.0.
        [(sum + 0.0).to_bits(), (lost + 0.0).to_bits()]
    }
}
