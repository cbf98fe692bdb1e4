//! The ray that the tests in floats see, and the map between its `t` and the true one.

use crate::error_bounds::{MIN_COMPONENT, MOVE_BOUND};
use crate::real::{Float, inverse_binade, min, power_of_two};
use crate::simd::{Lanes, Mask};

/// Between these lengths of direction, no crossing of a plane overflows.
pub(super) const SHORTEST: f32 = power_of_two(-20) as f32;
const LONGEST: f32 = power_of_two(44) as f32;

/// The points `origin + low + (t - shift) * direction`, in the coordinates of one tree. The fourth
/// number of each vector means nothing.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
pub(crate) struct RoundedRay {
    pub(crate) origin: [f32; 4],
    /// What rounding took from the origin, if it was rounded.
    pub(crate) low: Option<[f32; 4]>,
    /// Each component may have been rounded once, which the bounds allow for.
    pub(crate) direction: [f32; 4],
    /// From [`inverse_direction`].
    pub(crate) inverse: [f32; 4],
    pub(crate) t_min: f32,
    pub(crate) t_max: f32,
    /// Any other error, as the most that it moves a corner on an axis.
    pub(crate) slack: f32,
    /// Not negative.
    pub(crate) shift: f32,
    /// The error in `t` that doesn't come from the geometry.
    pub(crate) t_slack: f32,
    /// A bit for each axis on which the true direction is surely zero.
    pub(crate) zero_axes: u32,
}

/// The inverses of a direction's components, none of which counts as zero. `longest` is the largest
/// magnitude among them, or less.
#[inline(always)]
pub(crate) fn inverse_direction<V: Lanes<Real = f32>>(direction: V, longest: V) -> V {
    let sign = direction & V::splat(-0.0);
    (V::splat(1.0) | sign) / direction.abs().max(longest * V::splat(MIN_COMPONENT))
}

/// A mask of the lanes whose component needs no scaling and no moving. It is clear for a NaN.
#[inline(always)]
pub(crate) fn is_moderate<V: Lanes<Real = f32>>(
    origin: V,
    direction: V,
    longest: V,
    reach: f32,
) -> Mask<V> {
    origin.abs().le(V::splat(reach))
        & direction.abs().le(V::splat(LONGEST))
        & V::splat(SHORTEST).le(longest)
}

/// Where a rounded ray has `t`, the true one has `(t + start) / rate`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct TMap {
    pub(super) start: f64,
    /// A power of two.
    pub(super) rate: f64,
}

impl Default for TMap {
    /// The zero is negative so that the compiler may drop its sums.
    fn default() -> Self {
        Self {
            start: -0.0,
            rate: 1.0,
        }
    }
}

impl TMap {
    /// How far `start` may be from where the origin was truly moved to.
    pub(super) fn error(self) -> f64 {
        MOVE_BOUND * self.start.abs()
    }

    /// The ray's `t_slack` has room for this step's error.
    pub(crate) fn true_t(self, t: f64) -> f64 {
        (t + self.start) * inverse_binade(self.rate)
    }

    /// A rounded `t` after a true one, which [`Self::true_t`] keeps after it. It is for a `T` to round.
    pub(crate) fn after(self, true_t: f64) -> f64 {
        let t = true_t * self.rate - self.start;
        t + (t.abs() * (2.0 * f32::ROUNDOFF) + (2.0 * self.error() + f32::UNDERFLOW))
    }

    /// The same for one before it.
    #[inline(always)]
    pub(crate) fn before(self, true_t: f64) -> f64 {
        let t = min(true_t * self.rate - self.start, f32::LARGEST);
        t - (t.abs() * (2.0 * f32::ROUNDOFF) + (2.0 * self.error() + f32::UNDERFLOW))
    }
}
