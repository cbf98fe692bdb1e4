//! What a packet holds, and how a triangle gets into a lane.

use crate::exact::space::{self, minus, widen};
use crate::real::{binade, least, most};
use crate::simd::{Isa, Lanes, SphereOps};
use crate::triangles::Triangle;
use crate::{NO_ID, Real};

/// A sphere's squared radius is stored this much too large, to cover the sieve's roundings.
const RADIUS_SLACK: f64 = 1.0 / 32.0;

/// `N` triangles in precomputed form, one in each lane. Use it as [`Packet8`], [`Packet4`] or
/// [`Packet4D`].
///
/// It is plain data, but **not a storage format**: what the bytes mean may change in any release.
/// Store the triangles, and pack them again.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Packet<T: Real, const N: usize> {
    // In order of use: the filter reads the first fourteen rows.
    pub(super) v0: [[T; N]; 3],
    /// The sign and exponent are `size`: a power of two above every edge's components, or negative
    /// in an empty lane. The first four fractions hold the packet's sphere.
    sizes: [T; N],
    /// `(v0 - v1) / size` and `(v2 - v0) / size`.
    pub(super) edges: [[[T; N]; 3]; 2],
    /// `(v1 - v0) x (v2 - v0) / size^2`.
    pub(super) normal: [[T; N]; 3],
    ids: [T::Bits; N],
    v1: [[T; N]; 3],
    v2: [[T; N]; 3],
}

/// Eight triangles in `f32`.
pub type Packet8 = Packet<f32, 8>;
/// Four triangles in `f32`.
pub type Packet4 = Packet<f32, 4>;
/// Four triangles in `f64`.
pub type Packet4D = Packet<f64, 4>;

/// A float type that has packets of `N`.
pub(crate) trait Width<const N: usize>: Real {
    type Lanes<I: Isa>: Lanes<Self, N> + SphereOps<Self>;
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
            v0: zeros,
            edges: [zeros; 2],
            // This makes the error bounds negative, so that the first test rejects the lane.
            sizes: [T::of(-binade(T::LARGEST)); N],
            normal: zeros,
            ids: [NO_ID.into(); N],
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

    /// Stores the centre and the squared radius of a sphere that holds every triangle. A sweep
    /// needs them.
    pub(super) fn with_sphere(mut self) -> Self {
        let mut corners = [[[0.0; 3]; 3]; N];
        let triangles = (0..N).filter_map(|lane| self.triangle(lane));
        let count = triangles
            .zip(&mut corners)
            .fold(0, |count, (triangle, slot)| {
                *slot = triangle.corners.map(widen);
                count + 1
            });
        let corners = corners[..count].as_flattened();
        let Some(&first) = corners.first() else {
            return self;
        };
        let [low, high] = corners.iter().fold([first; 2], |[low, high], corner| {
            [
                [0, 1, 2].map(|axis| least(low[axis], corner[axis])),
                [0, 1, 2].map(|axis| most(high[axis], corner[axis])),
            ]
        });
        let centre = [0, 1, 2].map(|axis| self.stow(axis, 0.5 * (low[axis] + high[axis])));
        let squares = corners.iter().map(|&corner| {
            let [x, y, z] = minus(corner, centre);
            x * x + y * y + z * z
        });
        let radius_squared = squares.fold(T::LEAST_LENGTH * T::LEAST_LENGTH, most);
        self.stow(3, radius_squared * (1.0 + RADIUS_SLACK));
        self
    }

    /// Puts the leading bits of a number into a lane's fraction, and returns what they stand for.
    fn stow(&mut self, lane: usize, value: f64) -> f64 {
        let kept;
        (self.sizes[lane], kept) = self.sizes[lane].with_fraction(T::of(value));
        kept.widen()
    }

    #[inline]
    fn fill(&mut self, lane: usize, Triangle { corners, id }: Triangle<T>) {
        // A sliver's normal cancels badly, and the filter's bound counts on one rounding.
        let normal = space::normal(corners, T::ROUNDOFF / 128.0);
        if normal.iter().all(|part| part.fraction == 0.0) {
            return;
        }
        let (a, b, c) = (widen(corners[0]), widen(corners[1]), widen(corners[2]));
        let edges = [minus(a, b), minus(c, a), minus(c, b)];
        let longer = |longest: f64, x: &f64| most(x.abs(), longest);
        let size = 2.0 * binade(edges.as_flattened().iter().fold(T::LEAST_LENGTH, longer));
        let (shrink, exponent) = (1.0 / size, (size.to_bits() >> 52) as i32 - 1023);
        for axis in 0..3 {
            self.v0[axis][lane] = corners[0][axis];
            self.v1[axis][lane] = corners[1][axis];
            self.v2[axis][lane] = corners[2][axis];
            self.edges[0][axis][lane] = T::of(edges[0][axis] * shrink);
            self.edges[1][axis][lane] = T::of(edges[1][axis] * shrink);
            self.normal[axis][lane] = T::of(normal[axis].shifted(-2 * exponent));
        }
        self.sizes[lane] = T::of(size);
        self.ids[lane] = id.into();
    }

    /// Each lane's `size`. The mask keeps the sign and the exponent.
    #[inline(always)]
    pub(super) fn size<V: Lanes<T, N>>(&self) -> V {
        V::load(&self.sizes) & V::splat(T::of(f64::NEG_INFINITY))
    }

    /// The lanes whose fractions hold the sphere, for [`SphereOps`].
    #[inline(always)]
    pub(super) fn sphere(&self) -> [T; 4] {
        [self.sizes[0], self.sizes[1], self.sizes[2], self.sizes[3]]
    }

    #[inline(always)]
    pub(super) fn id(&self, lane: usize) -> u32 {
        self.ids[lane].into() as u32
    }

    /// The triangle in a lane, as it was given.
    #[inline(always)]
    pub(super) fn triangle(&self, lane: usize) -> Option<Triangle<T>> {
        let corner = |rows: &[[T; N]; 3]| [rows[0][lane], rows[1][lane], rows[2][lane]];
        (self.sizes[lane] > T::of(0.0)).then(|| Triangle {
            corners: [corner(&self.v0), corner(&self.v1), corner(&self.v2)],
            id: self.id(lane),
        })
    }
}
