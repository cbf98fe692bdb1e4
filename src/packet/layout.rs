//! What a packet holds, and how a triangle gets into a lane.

use std::array::from_fn;

use super::shape::Shape;
use crate::ray::triangles::Triangle;
use crate::real::binade;
use crate::simd::{Isa, LanesOf, set_lanes};
use crate::{NO_ID, Real};

/// `N` triangles in precomputed form, one in each lane. Use it as [`Packet8`], [`Packet4`] or
/// [`Packet4D`].
///
/// It is plain data, but **not a storage format**: what the bytes mean may change in any release.
/// Store the triangles, and pack them again.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Packet<T: Real, const N: usize> {
    pub(crate) rows: FilterRows<T, N>,
    pub(crate) v1: [[T; N]; 3],
    pub(crate) v2: [[T; N]; 3],
}

/// All that the filter reads of `N` triangles.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct FilterRows<T: Real, const N: usize> {
    pub(crate) v0: [[T; N]; 3],
    /// At least twice every component of the three edges, or negative in an empty lane. Its sign
    /// and exponent are `size`: a power of two above those components.
    pub(crate) sizes: [T; N],
    /// `(v0 - v1) / size` and `(v2 - v0) / size`.
    pub(crate) edges: [[[T; N]; 3]; 2],
    /// `(v1 - v0) x (v2 - v0) / size^2`.
    pub(crate) normal: [[T; N]; 3],
    pub(crate) ids: [T::Bits; N],
}

/// Eight triangles in `f32`.
pub type Packet8 = Packet<f32, 8>;
/// Four triangles in `f32`.
pub type Packet4 = Packet<f32, 4>;
/// Four triangles in `f64`.
pub type Packet4D = Packet<f64, 4>;

/// A float type that has packets of `N`.
pub(crate) trait Width<const N: usize>: Real {
    type Lanes<I: Isa>: LanesOf<Self, N>;
}

impl Width<8> for f32 {
    type Lanes<I: Isa> = I::F32x8;
}

impl Width<4> for f32 {
    type Lanes<I: Isa> = I::F32x4;
}

impl Width<4> for f64 {
    type Lanes<I: Isa> = I::F64x4;
}

/// A packet with no triangles.
impl<T: Real, const N: usize> Default for Packet<T, N> {
    #[inline]
    fn default() -> Self {
        let [zeros, v1, v2] = [[[T::of(0.0); N]; 3]; 3];
        let rows = FilterRows {
            v0: zeros,
            edges: [zeros; 2],
            // This makes the error bounds negative, so that the first test rejects the lane.
            sizes: [T::of(-binade(T::LARGEST)); N],
            normal: zeros,
            ids: [NO_ID.into(); N],
        };
        Self { rows, v1, v2 }
    }
}

impl<T: Real, const N: usize> Packet<T, N> {
    /// Packs up to `N` checked triangles. One of zero area leaves its lane empty.
    #[inline]
    pub(crate) fn of(mut triangles: impl Iterator<Item = Triangle<T>>) -> Self {
        let mut packet = Self::default();
        let none = Triangle {
            corners: [[T::of(0.0); 3]; 3],
            id: NO_ID,
        };
        for first in (0..N).step_by(4) {
            let given: [_; 4] = from_fn(|_| triangles.next().unwrap_or(none));
            let shape = Shape::of(&given.map(|triangle| triangle.corners));
            for lane in set_lanes(shape.used) {
                let (Triangle { corners, id }, rows, place) =
                    (given[lane], &mut packet.rows, first + lane);
                (rows.sizes[place], rows.ids[place]) = (T::of(shape.sizes[lane]), id.into());
                for axis in 0..3 {
                    rows.v0[axis][place] = corners[0][axis];
                    packet.v1[axis][place] = corners[1][axis];
                    packet.v2[axis][place] = corners[2][axis];
                    [rows.edges[0][axis][place], rows.edges[1][axis][place]] =
                        shape.edges.map(|edge| T::of(edge[axis][lane]));
                    rows.normal[axis][place] = T::of(shape.normal[axis][lane]);
                }
            }
        }
        packet
    }
}

impl<T: Real, const N: usize> FilterRows<T, N> {
    #[inline(always)]
    pub(crate) fn id(&self, lane: usize) -> u32 {
        self.ids[lane].into() as u32
    }
}
