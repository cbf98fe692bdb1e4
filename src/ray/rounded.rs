//! The ray that the box test and the filter see: in their precision and coordinates, with a stated
//! slack for how far it is from the true one. docs/exactness.md derives the slack.

use super::{AnyRay, Ray, SceneRay, TO_POINT};
use crate::Real;
use crate::array::Each;
use crate::exact::is_zero;
use crate::real::{Float, power_of_two};
use crate::simd::{Isa, Lanes, max_of_three, read_alone};
use crate::vector::{Vector, max_norm, minus};

/// Between these lengths of direction, no crossing of a plane overflows.
const SHORTEST: f32 = power_of_two(-20) as f32;
const LONGEST: f32 = power_of_two(44) as f32;

/// The points `origin + (t - shift) * direction`, with `t` on a [`Clock`](super::Clock).
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct RoundedRay<F = f32> {
    pub(crate) origin: [F; 3],
    pub(crate) t_min: F,
    /// Each component may have been rounded once, which the bounds allow for.
    pub(crate) direction: [F; 3],
    pub(crate) t_max: F,
    /// Any other error, as a move of the origin: at most `3u * slack` on each axis.
    pub(crate) slack: F,
    /// Not negative.
    pub(crate) shift: F,
    /// The error in `t` that doesn't come from the geometry.
    pub(crate) t_slack: F,
    /// A bit for each axis on which the true ray surely doesn't move.
    pub(crate) still: u32,
}

/// [`RoundedRay::slack`] for an error of this much on each axis.
#[inline(always)]
pub(crate) const fn slack_for(error: f64) -> f32 {
    (error * (0.34 / f32::ROUNDOFF)) as f32
}

impl<F: Real> RoundedRay<F> {
    /// A ray as it stands, for triangles of its own precision. The zeros are negative so that the
    /// compiler may drop their sums.
    #[inline(always)]
    pub(crate) fn of(ray: &Ray<F>) -> Self {
        let read = |[x, y, z]: &[F; 3]| [read_alone(x), read_alone(y), read_alone(z)];
        Self {
            direction: read(&ray.direction),
            ..Self::with_origin(ray, read(&ray.origin))
        }
    }

    #[inline(always)]
    fn with_origin(ray: &Ray<F>, origin: [F; 3]) -> Self {
        Self {
            origin,
            t_min: ray.t_min,
            direction: ray.direction,
            t_max: ray.t_max,
            slack: F::of(-0.0),
            shift: F::of(-0.0),
            t_slack: F::of(F::UNDERFLOW),
            still: 0,
        }
    }

    /// Takes [`TO_POINT`] into account.
    #[inline(always)]
    pub(crate) fn aimed(mut self, flags: u32) -> Self {
        if flags & TO_POINT != 0 {
            let ([x, y, z], [a, b, c]) = (self.direction, self.origin);
            self.direction = [x - a, y - b, z - c];
        }
        self
    }
}

impl RoundedRay {
    /// Its fields in order, as three loads.
    #[inline(always)]
    pub(crate) fn quads(&self) -> [[f32; 4]; 3] {
        let ([ox, oy, oz], [dx, dy, dz]) = (self.origin, self.direction);
        let slacks = [
            self.slack,
            self.shift,
            self.t_slack,
            f32::from_bits(self.still),
        ];
        [[ox, oy, oz, self.t_min], [dx, dy, dz, self.t_max], slacks]
    }

    /// A *plain* ray needs no conversion: its numbers are moderate, and its range holds no negative
    /// `t`. `reach` bounds its origin. `given` is the caller's ray, of which `ray` may be a rounding.
    #[inline(always)]
    pub(super) fn plain<I: Isa>(ray: &Ray, given: &Ray<impl Real>, reach: f32) -> Option<Self> {
        // Read as whole vectors, which the slab test can use as they are.
        let [origin, mut direction] = [0, 1].each(inlined!(|k| I::F32x4::load(
            &Self::with_origin(ray, ray.origin).quads()[k]
        )));
        if ray.flags & TO_POINT != 0 {
            let [x, y, z] = ray.origin;
            // The barrier keeps this a branch, which other rays don't wait for.
            direction = std::hint::black_box(direction) - I::F32x4::load(&[x, y, z, 0.0]);
        }
        let ([dx, dy, dz, t_max], longest) = (direction.to_array(), max_of_three(direction));
        let mut rounded = Self {
            direction: [dx, dy, dz],
            t_max,
            ..Self::with_origin(ray, ray.origin)
        };
        if is_moderate(origin, direction, longest, reach).bits() & 7 != 7 || !given.is_forward() {
            return None;
        }
        if direction.eq(Lanes::splat(0.0)).bits() & 7 != 0 {
            rounded.still = still_axes(given);
        }
        Some(rounded)
    }
}

/// A bit for each axis on which a ray doesn't move. It compares integers, since flush-to-zero would
/// take a subnormal for zero.
#[inline(never)]
pub(crate) fn still_axes<T: Real>(ray: &Ray<T>) -> u32 {
    let is_still = |axis: usize| {
        let (from, to) = (ray.origin[axis], ray.direction[axis]);
        match ray.flags & TO_POINT {
            0 => is_zero(to.widen()),
            _ => to.raw() == from.raw() || (is_zero(to.widen()) && is_zero(from.widen())),
        }
    };
    u32::from(is_still(0)) | u32::from(is_still(1)) << 1 | u32::from(is_still(2)) << 2
}

/// A mask of the lanes whose component allows a plain ray. It is clear for a NaN.
#[inline(always)]
pub(crate) fn is_moderate<V: Lanes<f32, N>, const N: usize>(
    origin: V,
    direction: V,
    longest: V,
    reach: f32,
) -> V {
    origin.abs().le(V::splat(reach))
        & direction.abs().le(V::splat(LONGEST))
        & V::splat(SHORTEST).le(longest)
}

/// A rounded ray while it was still in doubles, for taking into an instance's space.
#[derive(Clone, Copy, Default)]
pub(crate) struct PreciseRay {
    pub(crate) origin: Vector,
    /// Off by a rounding, or by a float's underflow.
    pub(crate) direction: Vector,
    /// Of each component of the origin, underflow aside.
    pub(crate) error: f64,
}

impl PreciseRay {
    /// Only a scene needs it, so for any other ray it is zero.
    #[inline(always)]
    pub(crate) fn of_plain(ray: AnyRay<'_>) -> Self {
        let AnyRay::Scene(SceneRay { ray, .. }) = ray else {
            return Self::default();
        };
        let wide = |[x, y, z]: [f32; 3]| [x.into(), y.into(), z.into()];
        let (origin, second) = (wide(ray.origin), wide(ray.direction));
        let direction = if ray.flags & TO_POINT != 0 {
            minus(second, origin)
        } else {
            second
        };
        Self {
            origin,
            direction,
            error: 0.0,
        }
    }

    #[inline(always)]
    pub(crate) fn rounded(&self, t_min: f32, t_max: f32) -> RoundedRay {
        // A corner in a frame is rounded too, by about as much as the origin.
        let rounding = 2.0 * f32::ROUNDOFF * max_norm(self.origin);
        RoundedRay {
            origin: self.origin.each(f32::of),
            t_min,
            direction: self.direction.each(f32::of),
            t_max,
            slack: slack_for(rounding + self.error),
            ..RoundedRay::default()
        }
    }
}
