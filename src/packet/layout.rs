//! What a packet holds, and how a triangle gets into a lane.

use crate::exact::space::{self, minus, widen};
use crate::real::{binade, max};
use crate::simd::{Isa, Lanes};
use crate::triangles::Triangle;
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
    pub(crate) fn of(triangles: impl Iterator<Item = Triangle<T>>) -> Self {
        let mut packet = Self::default();
        for (lane, triangle) in (0..N).zip(triangles) {
            packet.fill(lane, triangle);
        }
        packet
    }

    /// False if the triangle has no area, which leaves the lane empty.
    #[inline]
    pub(crate) fn fill(&mut self, lane: usize, triangle: Triangle<T>) -> bool {
        let [v0, v1, v2] = triangle.corners;
        let filled = self.rows.fill(lane, triangle, v0, 1.0);
        for axis in (0..3).filter(|_| filled) {
            (self.v1[axis][lane], self.v2[axis][lane]) = (v1[axis], v2[axis]);
        }
        filled
    }

    /// The triangle in a lane, as it was given.
    #[inline(always)]
    pub(crate) fn triangle(&self, lane: usize) -> Option<Triangle<T>> {
        let corner = |rows: &[[T; N]; 3]| [rows[0][lane], rows[1][lane], rows[2][lane]];
        self.rows.is_used(lane).then(|| Triangle {
            corners: [corner(&self.rows.v0), corner(&self.v1), corner(&self.v2)],
            id: self.rows.id(lane),
        })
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
    /// Fills a lane with a triangle that is moved to `v0` and scaled by a power of two. False if it
    /// has no area, which leaves the lane empty.
    #[inline]
    pub(crate) fn fill<S: Real>(
        &mut self,
        lane: usize,
        Triangle { corners, id }: Triangle<S>,
        v0: [T; 3],
        scale: f64,
    ) -> bool {
        // A sliver's normal cancels badly, and the filter's bound counts on one rounding.
        let normal = space::normal(corners, T::ROUNDOFF / 128.0);
        if normal.iter().all(|part| part.fraction == 0.0) {
            return false;
        }
        let (a, b, c) = (widen(corners[0]), widen(corners[1]), widen(corners[2]));
        let edges = [minus(a, b), minus(c, a), minus(c, b)];
        let longer = |longest: f64, x: &f64| max(x.abs() * scale, longest);
        let longest = edges.as_flattened().iter().fold(T::LEAST_LENGTH, longer);
        // The factor outweighs the roundings of the edge and of this product.
        self.sizes[lane] = T::of(longest * (2.0 + 8.0 * T::ROUNDOFF));
        let shrink = scale / binade(self.sizes[lane].widen());
        let exponent = (shrink.to_bits() >> 52) as i32 - 1023;
        for axis in 0..3 {
            self.v0[axis][lane] = v0[axis];
            self.edges[0][axis][lane] = T::of(edges[0][axis] * shrink);
            self.edges[1][axis][lane] = T::of(edges[1][axis] * shrink);
            self.normal[axis][lane] = T::of(normal[axis].shifted(2 * exponent));
        }
        self.ids[lane] = id.into();
        true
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
