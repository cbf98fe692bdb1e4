//! Rays and hits.

use std::ops::RangeInclusive;

use crate::{NO_ID, Real};

pub(crate) const CULL_BACK: u32 = 1;
pub(crate) const CULL_FRONT: u32 = 2;
pub(crate) const CROSS_ONCE: u32 = 4;
pub(crate) const HIT_FRONT: u32 = 1;

/// A side of a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The side that `(v1 - v0) x (v2 - v0)` points to.
    Front,
    /// The other side.
    Back,
}

/// The points `origin + t * direction`, for `t` from `t_min` to `t_max`, ends included.
///
/// A ray with a NaN, an infinite origin or direction, or a zero direction hits nothing.
///
/// ```
/// use kousa::{Ray, Side};
///
/// let (surface, to_light, left_triangle) = ([0.0, 1.0, 0.0], [2.0, 5.0, 1.0], 17);
/// let shadow: Ray = Ray::new(surface, to_light).within(0.0..=1.0).skipping([left_triangle]);
/// let camera: Ray = Ray::new([0.0, 0.0, 5.0], [0.0, 0.0, -1.0]).culling(Side::Back);
/// assert_eq!((shadow.t_max, camera.t_max), (1.0, f32::INFINITY));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Ray<T = f32> {
    /// The point at `t = 0`.
    pub origin: [T; 3],
    /// The start of the range. It may be negative or infinite.
    pub t_min: T,
    /// It need not be of unit length.
    pub direction: [T; 3],
    /// The end of the range. It may be infinite.
    pub t_max: T,
    pub(crate) flags: u32,
    pub(crate) skip_count: u32,
    pub(crate) skip_ids: [u32; 2],
}

impl<T: Real> Ray<T> {
    /// A ray from `t = 0` to infinity that hits both sides of every triangle.
    #[inline]
    pub fn new(origin: [T; 3], direction: [T; 3]) -> Self {
        Self {
            origin,
            t_min: T::of(0.0),
            direction,
            t_max: T::of(f64::INFINITY),
            flags: 0,
            skip_count: 0,
            skip_ids: [NO_ID; 2],
        }
    }

    /// Sets `t_min` and `t_max`.
    #[inline]
    #[must_use]
    pub fn within(mut self, range: RangeInclusive<T>) -> Self {
        (self.t_min, self.t_max) = range.into_inner();
        self
    }

    /// Ignores triangles that the ray meets on this side.
    #[inline]
    #[must_use]
    pub fn culling(mut self, side: Side) -> Self {
        self.flags |= match side {
            Side::Front => CULL_FRONT,
            Side::Back => CULL_BACK,
        };
        self
    }

    /// Settles a line exactly through an edge or vertex as if it were moved aside by an
    /// infinitesimal amount, so that each crossing of a surface counts once.
    #[inline]
    #[must_use]
    pub fn crossing_once(mut self) -> Self {
        self.flags |= CROSS_ONCE;
        self
    }

    /// Sets the ids to ignore, at most two: the triangle that the ray leaves, and the light that
    /// it aims at.
    #[inline]
    #[must_use]
    pub fn skipping<const COUNT: usize>(mut self, ids: [u32; COUNT]) -> Self {
        const { assert!(COUNT <= 2, "a ray skips at most two ids") };
        self.skip_ids = [NO_ID; 2];
        self.skip_ids[..COUNT].copy_from_slice(&ids);
        self.skip_count = COUNT as u32;
        self
    }

    /// Whether the numbers allow a hit. A zero direction passes: it is parallel to every plane.
    #[inline(always)]
    pub(crate) fn is_sound(&self) -> bool {
        let finite = |v: [T; 3]| v.iter().all(|x| x.magnitude() <= T::of(T::LARGEST));
        finite(self.origin) && finite(self.direction) && self.t_min <= self.t_max
    }

    /// Whether the flags and skipped ids let a hit count. Only C can make options that are unknown.
    #[inline(always)]
    pub(crate) fn admits(&self, id: u32, front: bool) -> bool {
        let culled = if front { CULL_FRONT } else { CULL_BACK };
        let refusing = culled | !(CULL_BACK | CULL_FRONT | CROSS_ONCE);
        self.flags & refusing == 0 && !self.skips(id)
    }

    #[inline(always)]
    pub(crate) fn skips(&self, id: u32) -> bool {
        let (count, ids) = (self.skip_count, self.skip_ids);
        count != 0 && (id == ids[0] || (count > 1 && (id == ids[1] || count > 2)))
    }

    pub(crate) fn crosses_once(&self) -> bool {
        self.flags & CROSS_ONCE != 0
    }
}

/// Where a ray meets a triangle: at `origin + t * direction`, which is also
/// `(1 - u - v) * v0 + u * v1 + v * v2`.
///
/// The verdict and the side are exact. The numbers are rounded, and clamped so that `t` is in the
/// ray's range, `u >= 0`, `v >= 0` and `u + v <= 1`. The default has the id [`NO_ID`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Hit<T = f32> {
    /// The distance along the ray, in lengths of its direction.
    pub t: T,
    /// The weight of `v1`.
    pub u: T,
    /// The weight of `v2`.
    pub v: T,
    /// The triangle's id.
    pub id: u32,
    /// Of unit length, along `(v1 - v0) x (v2 - v0)`.
    pub normal: [T; 3],
    pub(crate) flags: u32,
}

impl<T: Real> Hit<T> {
    /// The side that the ray came from.
    #[inline]
    pub fn side(&self) -> Side {
        match self.flags & HIT_FRONT {
            0 => Side::Back,
            _ => Side::Front,
        }
    }

    #[inline(always)]
    pub(crate) fn precedes(&self, other: &Self) -> bool {
        self.t < other.t || (self.t == other.t && self.id < other.id)
    }

    /// Kernels leave the normal's length for later, since most hits are then beaten.
    #[inline(always)]
    pub(crate) fn normalised(mut self) -> Self {
        let [x, y, z] = self.normal;
        let length = (x * x + y * y + z * z).root();
        self.normal = [x / length, y / length, z / length];
        self
    }
}

impl<T: Real> Default for Hit<T> {
    #[inline]
    fn default() -> Self {
        let zero = T::of(0.0);
        Self {
            t: T::of(f64::INFINITY),
            u: zero,
            v: zero,
            id: NO_ID,
            normal: [zero; 3],
            flags: 0,
        }
    }
}
