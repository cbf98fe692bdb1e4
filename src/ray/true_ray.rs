//! The caller's ray of any type, decoded into doubles with nothing rounded.

use super::given::{CULL_BACK, CULL_FRONT, KNOWN_FLAGS, Ray, SceneRay, TO_POINT};
use super::hit::{Hit, Record, SceneHit};
use crate::exact::{Line, is_zero};
use crate::real::{Float, Generic, widened};
use crate::vector::{Vector, minus};
use crate::{Each, NO_ID, Real};

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct TrueRay {
    pub(crate) origin: Vector,
    pub(crate) t_min: f64,
    /// The direction, or with [`TO_POINT`] the point at `t = 1`.
    pub(crate) second: Vector,
    pub(crate) t_max: f64,
    pub(crate) flags: u32,
    skip_count: u32,
    skip_ids: [u32; 2],
    /// A mesh and a packet count as instance 0.
    skip_instances: [u32; 2],
    pub(crate) kinds: u32,
}

/// A public type of ray.
pub(crate) trait GivenRay: Copy {
    type Hit: Record;

    fn ray(&self) -> &Ray<<Self::Hit as Record>::Real>;

    /// `None` if its flags or its count of skipped ids are unknown, which only C can make them.
    #[inline(always)]
    fn decode(&self) -> Option<TrueRay> {
        TrueRay::of(self.ray())
    }

    #[inline(always)]
    fn in_floats(&self) -> Option<&Ray> {
        Float::tagged::<&Ray>(self.ray()).floats().copied()
    }
}

impl<'a> Generic for &'a Ray {
    type Of<T: Float> = &'a Ray<T>;
}

impl<T: Real> GivenRay for Ray<T> {
    type Hit = Hit<T>;

    fn ray(&self) -> &Self {
        self
    }
}

impl GivenRay for SceneRay {
    type Hit = SceneHit;

    fn ray(&self) -> &Ray {
        &self.ray
    }

    #[inline(always)]
    fn decode(&self) -> Option<TrueRay> {
        Some(TrueRay {
            skip_instances: self.skip_instances,
            kinds: self.kinds,
            ..TrueRay::of(&self.ray)?
        })
    }
}

impl TrueRay {
    #[inline(always)]
    pub(crate) fn of<T: Real>(ray: &Ray<T>) -> Option<Self> {
        if ray.flags & !KNOWN_FLAGS != 0 || ray.skip_count > 2 {
            return None;
        }
        let [[ox, oy, oz, t_min], [x, y, z, t_max]] = ray.quads();
        let [[ox, oy, oz, t_min, x, y, z, t_max]] = widened([&[ox, oy, oz, t_min, x, y, z, t_max]]);
        let (origin, second) = ([ox, oy, oz], [x, y, z]);
        Some(Self {
            origin,
            t_min,
            second,
            t_max,
            flags: ray.flags,
            skip_count: ray.skip_count,
            skip_ids: ray.skip_ids,
            skip_instances: [0; 2],
            kinds: 0,
        })
    }

    /// Rounded once, with [`TO_POINT`].
    #[inline(always)]
    pub(crate) fn direction(&self) -> Vector {
        match self.flags & TO_POINT {
            0 => self.second,
            _ => minus(self.second, self.origin),
        }
    }

    /// `None` if the numbers allow no hit. A zero direction passes: it is parallel to every plane.
    #[inline(always)]
    pub(crate) fn line(&self) -> Option<Line> {
        let is_finite = |[x, y, z]: Vector| {
            (x.abs() <= f64::MAX) & (y.abs() <= f64::MAX) & (z.abs() <= f64::MAX)
        };
        (is_finite(self.origin) & is_finite(self.second) & (self.t_min <= self.t_max))
            .then(|| Line::new(self.origin, self.second, self.flags & TO_POINT != 0))
    }

    /// Whether the range isn't empty, and holds no negative `t`.
    pub(crate) fn is_forward(&self) -> bool {
        // Flush-to-zero would fool a comparison of floats.
        (self.t_min.raw() <= (-0.0_f64).raw()) & (self.t_min <= self.t_max)
    }

    /// A bit for each axis on which the direction is zero, and not just subnormal.
    #[inline]
    pub(crate) fn zero_axes(&self) -> u32 {
        let is_zero_on = |axis: usize| {
            let (from, to) = (self.origin[axis], self.second[axis]);
            match self.flags & TO_POINT {
                0 => is_zero(to),
                _ => to.raw() == from.raw() || (is_zero(to) && is_zero(from)),
            }
        };
        u32::from(is_zero_on(0)) | u32::from(is_zero_on(1)) << 1 | u32::from(is_zero_on(2)) << 2
    }

    /// The ids that it ignores in an instance, or else [`NO_ID`].
    #[inline(always)]
    pub(crate) fn skipped_in(&self, instance: u32) -> [u32; 2] {
        if self.skip_count == 0 {
            return [NO_ID; 2];
        }
        let applies =
            |k: usize| (k < self.skip_count as usize) & (instance == self.skip_instances[k]);
        [0, 1].each(|k| if applies(k) { self.skip_ids[k] } else { NO_ID })
    }

    /// The same in all instances.
    #[inline(always)]
    pub(crate) fn skipped(&self) -> [u32; 2] {
        [0, 1].each(|k| self.skipped_in(self.skip_instances[k])[k])
    }
}

pub(crate) fn culls(flags: u32, front: bool) -> bool {
    flags & if front { CULL_FRONT } else { CULL_BACK } != 0
}
