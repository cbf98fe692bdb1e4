//! The public rays.

use std::ops::RangeInclusive;

use super::hit::{Hit, Side};
use crate::simd::read_alone;
use crate::vector::{Vector, minus};
use crate::{Each, NO_ID, Real};

pub(crate) const CULL_BACK: u32 = 1;
pub(crate) const CULL_FRONT: u32 = 2;
pub(crate) const CROSS_ONCE: u32 = 4;
pub(crate) const TO_POINT: u32 = 8;
pub(crate) const OPEN_ENDS: u32 = 16;
pub(crate) const KNOWN_FLAGS: u32 = CULL_BACK | CULL_FRONT | CROSS_ONCE | TO_POINT | OPEN_ENDS;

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
    /// It need not be of unit length. In a ray from [`Ray::to_point`], it is that point.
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

    /// The segment from `origin`, at `t = 0`, to `point`, at `t = 1`. Their difference is taken
    /// without rounding, so the ray passes through that very point.
    #[inline]
    pub fn to_point(origin: [T; 3], point: [T; 3]) -> Self {
        Self {
            t_max: T::of(1.0),
            flags: TO_POINT,
            ..Self::new(origin, point)
        }
    }

    /// Ignores hits at exactly `t_min` or `t_max`. A reported `t` may still round to an end.
    ///
    /// ```
    /// use kousa::{Intersect, Mesh, Ray, Triangles};
    ///
    /// let (corner, eye) = ([0.1, 0.2, 0.3], [0.7, 0.1, 5.0]);
    /// let mesh = Mesh::new(Triangles::new(&[[corner, [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]]))?;
    /// assert!(mesh.occluded(&Ray::to_point(eye, corner)));
    /// assert!(!mesh.occluded(&Ray::to_point(eye, corner).with_open_ends()));
    /// # Ok::<(), kousa::Error>(())
    /// ```
    #[inline]
    #[must_use]
    pub fn with_open_ends(mut self) -> Self {
        self.flags |= OPEN_ENDS;
        self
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
    /// it aims at. They replace any that were set; [`Self::also_skipping`] adds one.
    #[inline]
    #[must_use]
    pub fn skipping<const COUNT: usize>(mut self, ids: [u32; COUNT]) -> Self {
        const { assert!(COUNT <= 2, "a ray skips at most two ids") };
        self.skip_ids = [NO_ID; 2];
        self.skip_ids[..COUNT].copy_from_slice(&ids);
        self.skip_count = COUNT as u32;
        self
    }

    /// Adds an id to ignore, as `skipping` does in C++.
    ///
    /// # Panics
    /// If the ray skips two already.
    #[inline]
    #[must_use]
    pub fn also_skipping(mut self, id: u32) -> Self {
        assert!(self.skip_count < 2, "a ray skips at most two ids");
        self.skip_ids[self.skip_count as usize] = id;
        self.skip_count += 1;
        self
    }

    /// Its origin and direction, each number read by itself.
    pub(crate) fn read_line(&self) -> ([T; 3], [T; 3]) {
        let read = |[x, y, z]: &[T; 3]| [read_alone(x), read_alone(y), read_alone(z)];
        (read(&self.origin), read(&self.direction))
    }

    /// Its direction, rounded once with [`TO_POINT`]. A subnormal float may become zero.
    #[inline(always)]
    pub(crate) fn heading(&self) -> Vector {
        let [origin, second] = [self.origin, self.direction].each(|given| given.each(T::into_f64));
        match self.flags & TO_POINT {
            0 => second,
            _ => minus(second, origin),
        }
    }

    /// Its first eight numbers, as two loads.
    pub(crate) fn quads(&self) -> [[T; 4]; 2] {
        let ([ox, oy, oz], [dx, dy, dz]) = (self.origin, self.direction);
        [[ox, oy, oz, self.t_min], [dx, dy, dz, self.t_max]]
    }
}

/// A ray through a [`Scene`](crate::Scene).
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct SceneRay {
    /// In world space. Use [`Self::skipping`] to skip triangles, since an id needs its instance.
    pub ray: Ray,
    pub(crate) skip_instances: [u32; 2],
    /// It ignores each instance that is hidden from any of these kinds.
    pub kinds: u32,
}

impl SceneRay {
    /// A ray of no kind, which sees every instance. Ids that `ray` skips are those of instance 0.
    #[inline]
    pub fn new(ray: Ray) -> Self {
        Self {
            ray,
            skip_instances: [0; 2],
            kinds: 0,
        }
    }

    /// Sets [`Self::kinds`].
    #[inline]
    #[must_use]
    pub fn of_kinds(mut self, kinds: u32) -> Self {
        self.kinds = kinds;
        self
    }

    /// Sets the triangles to ignore, at most two, each as an instance and an id.
    #[inline]
    #[must_use]
    pub fn skipping<const COUNT: usize>(mut self, triangles: [(u32, u32); COUNT]) -> Self {
        self.ray = self.ray.skipping(triangles.map(|(_, id)| id));
        self.skip_instances[..COUNT].copy_from_slice(&triangles.map(|(instance, _)| instance));
        self
    }
}

impl From<Ray> for SceneRay {
    #[inline]
    fn from(ray: Ray) -> Self {
        Self::new(ray)
    }
}

/// A packet, a slice of packets, or a mesh. No other type can implement it.
///
/// A ray hits a triangle when its line passes through the closed triangle, isn't parallel to it,
/// and the true `t` is in range. That verdict is exact, and so is the order of hits: by their true
/// `t`, and then by id.
#[allow(private_bounds)]
pub trait Intersect<T: Real>: Sealed {
    /// The nearest hit.
    fn intersect(&self, ray: &Ray<T>) -> Option<Hit<T>>;

    /// Whether there is any hit. It stops at the first that it finds.
    fn occluded(&self, ray: &Ray<T>) -> bool;

    /// Returns how many hits there are, and writes the nearest to the start of `hits`, in order.
    /// Along them, the reported `t` never falls.
    fn intersect_all(&self, ray: &Ray<T>, hits: &mut [Hit<T>]) -> usize;
}

pub(crate) trait Sealed {}
