//! What a ray hits.

use crate::{NO_ID, Real};

pub(crate) const HIT_FRONT: u32 = 1;

/// A side of a triangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    /// The side that `(v1 - v0) x (v2 - v0)` points to.
    Front,
    /// The other side.
    Back,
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

    /// With a normal of unit length.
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

/// A hit in a scene. The default has [`NO_ID`] for both its id and its instance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct SceneHit {
    /// Its normal is in world space.
    pub hit: Hit,
    /// The instance's place in the array that the scene was made of.
    pub instance: u32,
}

impl Default for SceneHit {
    fn default() -> Self {
        Record::new(Hit::default(), NO_ID)
    }
}

/// A hit whose normal is `(v1 - v0) x (v2 - v0)` in its mesh's own space, and not normalised.
#[derive(Clone, Copy, Default)]
pub struct LocalHit(pub SceneHit);

/// What a query writes for a hit: a [`Hit`], a [`SceneHit`] or a [`LocalHit`]. It is plain numbers.
pub(crate) trait Record: Copy + Default {
    type Real: Real;
    /// Whether its normal is that of a [`LocalHit`].
    const IS_LOCAL: bool = false;

    fn new(hit: Hit<Self::Real>, instance: u32) -> Self;
    fn hit(&mut self) -> &mut Hit<Self::Real>;
}

impl<T: Real> Record for Hit<T> {
    type Real = T;

    fn new(hit: Self, _: u32) -> Self {
        hit
    }

    fn hit(&mut self) -> &mut Self {
        self
    }
}

impl Record for SceneHit {
    type Real = f32;

    fn new(hit: Hit, instance: u32) -> Self {
        Self { hit, instance }
    }

    fn hit(&mut self) -> &mut Hit {
        &mut self.hit
    }
}

impl Record for LocalHit {
    type Real = f32;
    const IS_LOCAL: bool = true;

    fn new(hit: Hit, instance: u32) -> Self {
        Self(SceneHit { hit, instance })
    }

    fn hit(&mut self) -> &mut Hit {
        &mut self.0.hit
    }
}
