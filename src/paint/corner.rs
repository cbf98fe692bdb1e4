//! A corner of a piece.

use super::geometry::Vector;
use crate::NO_ID;

/// A corner of a [`Piece`](super::Piece).
///
/// Its weights carry any value that the vertices have, such as a colour or a distance along a line:
///
/// ```
/// fn value_at(corner: &kousa::paint::Corner, values: &[f64]) -> f64 {
///     (0..3).map(|k| corner.weight[k] * values[corner.vertex[k] as usize]).sum()
/// }
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Corner {
    /// x, y and depth after the divide by w. Larger depth is farther.
    pub screen: [f64; 3],
    /// This point as a mix of three of the item's vertices, correct in perspective. None is
    /// negative, they add up to 1, and an original corner has `[1.0, 0.0, 0.0]`.
    pub weight: [f64; 3],
    /// The vertices that `weight` mixes, as indices into the figure's positions. All three belong
    /// to the item, even where the weight is zero.
    pub vertex: [u32; 3],
    /// The item's edge that the outline follows from here to the next corner, where edge `k`
    /// starts at the item's corner `k`. It is [`NO_ID`] along a cut, at the end of a segment, and
    /// for a marker.
    pub edge: u32,
}

impl Corner {
    /// Corner `k` of the item with these vertices, which appear at `screen`.
    #[inline(always)]
    pub(super) fn original(vertices: &[u32], k: usize, screen: &[Vector]) -> Self {
        let has_edge = vertices.len() > 2 || k + 1 < vertices.len();
        Self {
            screen: screen[vertices[k] as usize],
            weight: [1.0, 0.0, 0.0],
            vertex: [vertices[k]; 3],
            edge: if has_edge { k as u32 } else { NO_ID },
        }
    }

    pub(super) fn is_original(&self) -> bool {
        self.weight == [1.0, 0.0, 0.0]
    }

    /// The same point, where the outline leaves the item's edges.
    pub(super) fn leaving(self) -> Self {
        let edge = NO_ID;
        Self { edge, ..self }
    }

    pub(super) fn shares(&self) -> impl Iterator<Item = (u32, f64)> + use<> {
        self.vertex.into_iter().zip(self.weight)
    }
}
