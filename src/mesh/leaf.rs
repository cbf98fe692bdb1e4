//! A mesh's leaves. Each starts with the filter's rows, in floats.

use std::array::from_fn;

use super::MeshData;
use crate::bvh::Child;
use crate::packet::{FilterRows, Packet};
use crate::real::{Float, binade, max, power_of_two};

/// Triangles in a leaf. Eight trace no faster on AVX2, and slower on the portable path.
pub(crate) const LEAF: usize = 4;

pub(crate) type FloatLeaf = Packet<f32, LEAF>;

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct DoubleLeaf {
    /// In the frame's coordinates. `v0` is rounded to nearest, and the rest come from `corners`.
    pub(crate) rows: FilterRows<f32, LEAF>,
    /// The true coordinates, by corner, axis and lane.
    pub(crate) corners: [[[f64; LEAF]; 3]; 3],
}

/// The coordinates `(x - centre) * scale`, in which floats serve a mesh of doubles.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub(crate) centre: [f64; 3],
    /// A power of two, at most 2^300.
    pub(crate) scale: f64,
}

impl Frame {
    /// It brings the box's largest magnitude to between 1/2 and 1.
    pub(super) fn around(bounds: Option<[[f64; 3]; 2]>) -> Self {
        let [low, high] = bounds.unwrap_or([[-0.5; 3], [0.5; 3]]);
        let width = (0..3).fold(power_of_two(-300), |all, axis| {
            max(high[axis] - low[axis], all)
        });
        Self {
            centre: from_fn(|axis| 0.5 * (low[axis] + high[axis])),
            scale: 1.0 / binade(width),
        }
    }

    /// Off by one rounding of a double.
    #[inline(always)]
    pub(crate) fn local(&self, point: [f64; 3]) -> [f64; 3] {
        from_fn(|axis| (point[axis] - self.centre[axis]) * self.scale)
    }
}

impl MeshData {
    /// # Safety
    /// `leaf` is a leaf of this mesh's BVH.
    #[inline(always)]
    pub(crate) unsafe fn rows(&self, leaf: Child) -> &FilterRows<f32, LEAF> {
        // SAFETY: both kinds of leaf start with these.
        unsafe { self.bvh.nodes().leaf(leaf) }
    }

    /// A leaf's true coordinates, by corner, axis and lane. An empty lane keeps the corners
    /// of its triangle of zero area, if it has one.
    ///
    /// # Safety
    /// As for [`Self::rows`].
    #[inline(always)]
    pub(crate) unsafe fn corners(&self, leaf: Child) -> [[[f64; LEAF]; 3]; 3] {
        if self.frame.is_some() {
            // SAFETY: a mesh with a frame has these leaves.
            return unsafe { self.bvh.nodes().leaf::<DoubleLeaf>(leaf) }.corners;
        }
        // SAFETY: any other has these.
        let packet = unsafe { self.bvh.nodes().leaf::<FloatLeaf>(leaf) };
        let (mut corners, mut has_subnormal) = ([[[0.0; LEAF]; 3]; 3], false);
        let narrow = [&packet.rows.v0, &packet.v1, &packet.v2];
        for (wide, narrow) in corners.iter_mut().zip(narrow) {
            for (wide, &narrow) in wide
                .as_flattened_mut()
                .iter_mut()
                .zip(narrow.as_flattened())
            {
                *wide = f64::from(narrow);
                has_subnormal |=
                    (narrow.to_bits() << 1).wrapping_sub(1) < 2 * f32::MIN_POSITIVE.to_bits() - 1;
            }
        }
        if has_subnormal {
            widen_subnormals(packet)
        } else {
            corners
        }
    }
}

/// Flush-to-zero would read them as 0.
#[cold]
#[inline(never)]
fn widen_subnormals(packet: &FloatLeaf) -> [[[f64; LEAF]; 3]; 3] {
    [packet.rows.v0, packet.v1, packet.v2].map(|rows| rows.map(|row| row.map(f32::widen)))
}
