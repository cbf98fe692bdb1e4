//! Axis-aligned bounding boxes (AABBs) in floats.

use std::array::from_fn;

use crate::error_bounds::{BOX_PAD, BOX_UNDERFLOW_PAD, DRIFT_PAD};
use crate::real::{max, min};
use crate::simd::LanesOf;
use crate::{Each, Extent};

pub(crate) type Aabb = Extent<3, f32>;

impl Aabb {
    /// A box that holds a box of doubles, even if each of those is off by a few roundings.
    #[inline(always)]
    pub(crate) fn around(corners: [[f64; 3]; 2]) -> Self {
        let [low, high] = corners.map(|corner| corner.map(|x| x as f32));
        Self { low, high }.stepped_outward()
    }

    /// Grown by more than a rounding. An empty box stays empty.
    #[inline(always)]
    pub(crate) fn stepped_outward(self) -> Self {
        let step = |x: f32| min(x.abs(), f32::MAX) * f32::EPSILON + BOX_UNDERFLOW_PAD;
        let low = each!(self.low, |x| x - step(x));
        Self::new(low, each!(self.high, |x| x + step(x)))
    }

    /// The corner whose plane a ray meets first on an axis.
    pub(crate) fn first_corner(&self, is_backward: bool) -> &[f32; 3] {
        if is_backward { &self.high } else { &self.low }
    }

    /// The largest magnitude of a coordinate; 0 if it is empty.
    #[inline(always)]
    pub(crate) fn radius(&self) -> f32 {
        (0..3).fold(0.0, |all, k| max(all, max(-self.low[k], self.high[k])))
    }

    /// Half the surface area, in a type where it can't overflow or underflow; 0 if it is empty.
    #[inline(always)]
    pub(crate) fn area(&self) -> f64 {
        let [x, y, z] = self.size().each(f64::from);
        x * (y + z) + y * z
    }

    /// As a node would store it.
    pub(super) fn padded(self) -> Self {
        let mut planes = from_fn(|row| [[self.low, self.high][row % 2][row / 2]; 4]);
        pad::<wide::f32x4, 4>(&mut planes);
        let [low, high] = [0, 1].map(|side| from_fn(|axis| planes[2 * axis + side][0]));
        Self { low, high }
    }
}

/// Grows boxes by their share of a slab test's error. The rows are those of a node.
#[inline(always)]
pub(super) fn pad<V: LanesOf<f32, N>, const N: usize>(planes: &mut [[f32; N]; 6]) {
    // The cap keeps the infinities of an empty box from meeting.
    let (mut sizes, mut radius) = ([V::splat(f32::MAX); 6], V::splat(0.0));
    for (size, row) in sizes.iter_mut().zip(&*planes) {
        *size = size.min(V::load(row).abs());
        radius = radius.max(*size);
    }
    let drift = radius * V::splat(DRIFT_PAD) + V::splat(BOX_UNDERFLOW_PAD);
    for (index, row) in planes.iter_mut().enumerate() {
        let (plane, pad) = (V::load(row), sizes[index] * V::splat(BOX_PAD) + drift);
        *row = [plane - pad, plane + pad][index % 2].to_array();
    }
}
