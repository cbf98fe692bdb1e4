//! Closed, axis-aligned boxes (AABBs): one, and eight side by side.

use crate::Extent;
use crate::simd::{Isa, Lanes, LanesOf};

pub(crate) type Bounds = Extent<2>;

/// How many boxes a node of a tree holds, and how many edges a leaf.
pub(crate) const WIDTH: usize = 8;

/// Eight boxes, a coordinate to a row.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Boxes {
    low: [[f64; WIDTH]; 2],
    high: [[f64; WIDTH]; 2],
}

impl Boxes {
    pub(crate) const EMPTY: Self = Self {
        low: [[f64::INFINITY; WIDTH]; 2],
        high: [[f64::NEG_INFINITY; WIDTH]; 2],
    };

    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> Bounds {
        let corner = |[x, y]: &[[f64; WIDTH]; 2]| [x[lane % WIDTH], y[lane % WIDTH]];
        Bounds::new(corner(&self.low), corner(&self.high))
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, lane: usize, bounds: Bounds) {
        for axis in 0..2 {
            self.low[axis][lane] = bounds.low[axis];
            self.high[axis][lane] = bounds.high[axis];
        }
    }

    pub(crate) fn union(&self) -> Bounds {
        let boxes = (0..WIDTH).map(|lane| self.get(lane));
        boxes.fold(Bounds::EMPTY, Bounds::union)
    }

    /// A bit for each box that lies wholly east of `x`.
    #[inline(always)]
    pub(crate) fn east_of<I: Isa>(&self, x: f64) -> u32 {
        I::F64x8::splat(x).lt(Lanes::load(&self.low[0])).bits()
    }

    /// A bit for each box that meets `query`.
    #[inline(always)]
    pub(crate) fn meeting<I: Isa>(&self, query: &Bounds) -> u32 {
        let low = [I::F64x8::load(&self.low[0]), I::F64x8::load(&self.low[1])];
        let high = [I::F64x8::load(&self.high[0]), I::F64x8::load(&self.high[1])];
        lanes_meeting([low, high], corners(query))
    }
}

/// One point in all lanes.
#[inline(always)]
pub(crate) fn splat<T: Copy, F: LanesOf<T, N>, const N: usize>(point: [T; 2]) -> [F; 2] {
    [F::splat(point[0]), F::splat(point[1])]
}

/// A box's lowest corner and its highest, in all lanes.
#[inline(always)]
pub(crate) fn corners<F: LanesOf<f64, WIDTH>>(bounds: &Bounds) -> [[F; 2]; 2] {
    [splat(bounds.low), splat(bounds.high)]
}

/// A bit for each lane in which two boxes, each a lowest corner and a highest, meet.
#[inline(always)]
pub(crate) fn lanes_meeting<T, F: LanesOf<T, WIDTH>>(a: [[F; 2]; 2], b: [[F; 2]; 2]) -> u32 {
    let in_x = a[0][0].le(b[1][0]) & b[0][0].le(a[1][0]);
    let in_y = a[0][1].le(b[1][1]) & b[0][1].le(a[1][1]);
    (in_x & in_y).bits()
}
