//! What a packet holds, and how a triangle gets into a lane.

use std::slice::from_mut;

use super::quad::{Corners, Quad, clear};
use crate::ray::triangles::Triangle;
use crate::real::binade;
use crate::simd::{Isa, Lanes, Portable, set_lanes};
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
pub(crate) trait Width<const N: usize>: crate::ray::Precision {
    type Lanes<I: Isa>: Lanes<Self, N>;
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
        let zeros = [[T::of(0.0); N]; 3];
        Self {
            rows: FilterRows::default(),
            v1: zeros,
            v2: zeros,
        }
    }
}

impl<T: Real, const N: usize> Packet<T, N> {
    /// Packs up to `N` checked triangles. One of zero area leaves its lane empty.
    #[inline]
    pub(crate) fn of(mut triangles: impl Iterator<Item = Triangle<T>>) -> Self {
        let mut packet = Self::default();
        for first in (0..N).step_by(4) {
            let (mut corners, mut ids) = ([[[T::of(0.0); 4]; 3]; 3], [NO_ID; 4]);
            for (lane, triangle) in (0..4).zip(&mut triangles) {
                for (row, &x) in corners
                    .as_flattened_mut()
                    .iter_mut()
                    .zip(triangle.corners.as_flattened())
                {
                    row[lane] = x;
                }
                ids[lane] = triangle.id;
            }
            packet.set_quad(first, &corners, ids);
        }
        packet
    }

    fn set_quad(&mut self, first: usize, corners: &Corners<T>, ids: [u32; 4]) {
        let shape = Quad::<Portable>::new(corners).shape::<T>(4, 1.0);
        let quad = Packet::from_rows(
            shape.rows(corners[0], ids),
            *corners,
            shape.used.bits() ^ 0xf,
        );
        let copy = |to: &mut [[T; N]], from: &[[T; 4]]| {
            for (to, from) in to.iter_mut().zip(from) {
                to[first..first + 4].copy_from_slice(from);
            }
        };
        let (to, from) = (&mut self.rows, &quad.rows);
        copy(&mut to.v0, &from.v0);
        copy(from_mut(&mut to.sizes), &[from.sizes]);
        copy(to.edges.as_flattened_mut(), from.edges.as_flattened());
        copy(&mut to.normal, &from.normal);
        to.ids[first..first + 4].copy_from_slice(&from.ids);
        copy(&mut self.v1, &quad.v1);
        copy(&mut self.v2, &quad.v2);
    }

    /// `corners` replace `rows.v0`. Each lane in `spare` is left empty.
    #[inline(always)]
    pub(crate) fn from_rows(
        rows: FilterRows<T, N>,
        [v0, v1, v2]: [[[T; N]; 3]; 3],
        spare: u32,
    ) -> Self {
        let mut packet = Self {
            rows: FilterRows { v0, ..rows },
            v1,
            v2,
        };
        for lane in set_lanes(spare) {
            packet.rows.clear(lane % N);
            clear(&mut packet.v1, lane % N);
            clear(&mut packet.v2, lane % N);
        }
        packet
    }
}

impl<T: Real, const N: usize> Default for FilterRows<T, N> {
    #[inline]
    fn default() -> Self {
        let zeros = [[T::of(0.0); N]; 3];
        Self {
            v0: zeros,
            edges: [zeros; 2],
            // This makes the error bounds negative, so that the first test rejects the lane.
            sizes: [T::of(-binade(T::LARGEST)); N],
            normal: zeros,
            ids: [NO_ID.into(); N],
        }
    }
}

impl<T: Real, const N: usize> FilterRows<T, N> {
    /// Empties a lane.
    #[inline(always)]
    pub(crate) fn clear(&mut self, lane: usize) {
        let (empty, [first, second]) = (Self::default(), &mut self.edges);
        for rows in [&mut self.v0, first, second, &mut self.normal] {
            clear(rows, lane);
        }
        (self.sizes[lane], self.ids[lane]) = (empty.sizes[0], empty.ids[0]);
    }

    /// Each lane's `size`. The mask keeps the sign and the exponent.
    #[inline(always)]
    pub(crate) fn size<V: Lanes<T, N>>(&self) -> V {
        V::load(&self.sizes) & V::splat(T::of(f64::NEG_INFINITY))
    }

    #[inline(always)]
    pub(crate) fn is_used(&self, lane: usize) -> bool {
        self.sizes[lane] > T::of(0.0)
    }

    #[inline(always)]
    pub(crate) fn id(&self, lane: usize) -> u32 {
        self.ids[lane].into() as u32
    }
}
