//! The ray that the box test and the filter see: in their precision and coordinates, with a stated
//! slack for how far it is from the true one. docs/exactness.md derives the slack.

use super::{AnyRay, ExactRay, Ray, SceneRay, TO_POINT};
use crate::Real;
use crate::array::Each;
use crate::exact::{Estimate, is_zero};
use crate::real::{Float, binade, inverse_binade, max, min, power_of_two};
use crate::simd::{Isa, Lanes, max_of_three, read_alone};
use crate::vector::{Vector, max_norm, minus, plus, scaled};

/// Between these lengths of direction, and up to this origin, no crossing of a plane overflows.
const SHORTEST: f32 = power_of_two(-20) as f32;
const LONGEST: f32 = power_of_two(44) as f32;
const FARTHEST: f32 = power_of_two(61) as f32;
/// The filter's bound grows with the distance. An origin this many radii away is moved closer.
const FAR: f32 = 64.0;

/// The points `origin + (t - shift) * direction`, with `t` on a [`Clock`].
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
pub(crate) fn slack_for(error: f64) -> f32 {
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
    /// `t`. `reach` is from [`Space::plain_reach`].
    #[inline(always)]
    fn plain<I: Isa>(ray: &Ray, reach: f32) -> Option<Self> {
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
        if is_moderate(origin, direction, longest, reach).bits() & 7 != 7 || !ray.is_forward() {
            return None;
        }
        if direction.eq(Lanes::splat(0.0)).bits() & 7 != 0 {
            rounded.still = still_axes(ray);
        }
        Some(rounded)
    }
}

/// In integers, since flush-to-zero would take a subnormal for zero.
#[inline(never)]
fn still_axes<T: Real>(ray: &Ray<T>) -> u32 {
    axes_where(|axis| match ray.flags & TO_POINT {
        0 => is_zero(ray.direction[axis].widen()),
        _ => ray.direction[axis].raw() == ray.origin[axis].raw(),
    })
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

#[inline(always)]
fn axes_where(holds: impl Fn(usize) -> bool) -> u32 {
    u32::from(holds(0)) | u32::from(holds(1)) << 1 | u32::from(holds(2)) << 2
}

/// Where a rounded ray has `t`, the true one has `(t + start) / rate`.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    start: f64,
    /// A power of two.
    rate: f64,
    /// Whether the filter's `t`, `u` and `v` keep the bounds promised for the true ray.
    pub(super) is_faithful: bool,
    is_same: bool,
}

impl Clock {
    pub(crate) const SAME: Self = Self {
        start: 0.0,
        rate: 1.0,
        is_faithful: true,
        is_same: true,
    };

    #[inline(always)]
    pub(crate) fn is_same(&self) -> bool {
        self.is_same
    }

    /// How far `start` may be from where the origin was truly moved to.
    #[inline(always)]
    fn error(&self) -> f64 {
        8.0 * f64::ROUNDOFF * self.start.abs()
    }

    /// A true `t` on this clock.
    #[inline(always)]
    pub(super) fn read(&self, t: Estimate) -> Estimate {
        if self.is_same {
            return t;
        }
        let value = t.value * self.rate - self.start;
        let error =
            t.error * self.rate + self.error() + 4.0 * f64::ROUNDOFF * value.abs() + f64::UNDERFLOW;
        Estimate {
            value: value.clamp(-f64::MAX, f64::MAX),
            error,
        }
    }

    #[inline(always)]
    pub(super) fn true_t(&self, t: f64) -> f64 {
        (t + self.start) / self.rate
    }
}

/// The coordinates of a BVH: `(x - centre) * scale`, none above `radius` in magnitude.
#[derive(Clone, Copy)]
pub(crate) struct Space {
    centre: Vector,
    /// A power of two.
    scale: f64,
    /// Whether the triangles are floats, in their own coordinates.
    in_floats: bool,
    pub(crate) radius: f32,
    /// The largest coordinate of a plain ray's origin.
    pub(crate) plain_reach: f32,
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

/// What becomes of a ray in a [`Space`].
pub(crate) enum Entry {
    /// It can hit nothing.
    Miss,
    /// No rounded ray would say anything, so every triangle must be judged exactly.
    Blind,
    Rounded(RoundedRay, PreciseRay, Clock),
}

impl Space {
    pub(crate) fn new(frame: Option<(Vector, f64)>, radius: f32) -> Self {
        let (centre, scale) = frame.unwrap_or(([0.0; 3], 1.0));
        let plain_reach = match frame {
            Some(_) => -1.0,
            None => min(FAR * radius, FARTHEST),
        };
        Self {
            centre,
            scale,
            in_floats: frame.is_none(),
            radius,
            plain_reach,
        }
    }

    /// Rounds a ray of the commonest kinds, in lanes: one in floats that is plain, or one in doubles
    /// that starts near the triangles and looks only forward.
    #[inline(always)]
    pub(crate) fn enter_quickly<I: Isa>(&self, ray: AnyRay<'_>) -> Option<(RoundedRay, Clock)> {
        match ray {
            AnyRay::Float(ray) | AnyRay::Scene(SceneRay { ray, .. }) => {
                Some((RoundedRay::plain::<I>(ray, self.plain_reach)?, Clock::SAME))
            }
            AnyRay::Double(ray) => self.enter_nearby::<I>(ray),
        }
    }

    /// What [`Self::enter`] gives where it doesn't move the origin.
    #[inline(always)]
    fn enter_nearby<I: Isa>(&self, ray: &Ray<f64>) -> Option<(RoundedRay, Clock)> {
        let Self { centre, scale, .. } = *self;
        let (splat, lanes) = (
            I::F64x4::splat,
            inlined!(|[x, y, z]: Vector, w: f64| I::F64x4::load(&[x, y, z, w])),
        );
        let (origin, mut direction) = (
            lanes(ray.origin, ray.t_min),
            lanes(ray.direction, ray.t_max),
        );
        if ray.flags & TO_POINT != 0 {
            direction = std::hint::black_box(direction) - origin;
        }
        let origin = (origin - lanes(centre, 0.0)) * splat(scale);
        let (farthest, longest) = (max_of_three(origin), max_of_three(direction));
        let is_usual = origin.abs().lt(splat(f64::from(FAR * self.radius)))
            & direction.abs().le(splat(power_of_two(500)))
            & splat(power_of_two(-500)).le(longest);
        if is_usual.bits() & 7 != 7 || !ray.is_forward() {
            return None;
        }
        let (farthest, longest) = (farthest.to_array()[0], longest.to_array()[0]);
        let rate = binade(longest) * scale;
        let [ox, oy, oz, _] = origin.to_array().each(f32::of);
        let [dx, dy, dz, _] = (direction * splat(inverse_binade(longest)))
            .to_array()
            .each(f32::of);
        let is_still = direction.eq(splat(0.0)).bits() & 7 != 0;
        let rounded = RoundedRay {
            origin: [ox, oy, oz],
            t_min: (ray.t_min * rate) as f32,
            direction: [dx, dy, dz],
            t_max: (ray.t_max * rate) as f32,
            slack: slack_for((2.0 * f32::ROUNDOFF + f64::ROUNDOFF) * farthest),
            shift: -0.0,
            t_slack: f32::UNDERFLOW as f32,
            still: if is_still { still_axes(ray) } else { 0 },
        };
        let clock = Clock {
            start: 0.0,
            rate,
            is_faithful: false,
            is_same: false,
        };
        Some((rounded, clock))
    }

    /// Rounds any ray. The result has a direction of about unit length, an origin near the
    /// triangles, and no hit at a negative `t`.
    #[inline(never)]
    pub(crate) fn enter(&self, ray: AnyRay<'_>) -> Entry {
        let Some(ExactRay { line, range, .. }) = ray.exact() else {
            return Entry::Miss;
        };
        let Self { centre, scale, .. } = *self;
        let (radius, longest) = (self.radius.widen(), max_norm(line.direction));
        let still = axes_where(|axis| is_zero(line.direction[axis]));
        if radius == 0.0 || still == 0b111 {
            return Entry::Miss;
        }
        let mut origin = scaled(minus(line.origin, centre), scale);
        let rate = binade(longest) * scale;
        let is_usual = |x: f64| (power_of_two(-900)..power_of_two(900)).contains(&x);
        if !is_usual(longest) || !is_usual(rate) || max_norm(origin) > power_of_two(900) {
            return Entry::Blind;
        }
        let direction = scaled(line.direction, inverse_binade(longest));

        let is_far = max_norm(origin) > f64::from(FAR) * radius;
        let (mut start, mut error) = (0.0, f64::ROUNDOFF * max_norm(origin));
        if is_far || range[0] < 0.0 {
            // On the longest axis the origin is put at a plane, and the clock takes up the error.
            let main = (0..2)
                .find(|&axis| line.direction[axis].abs() == longest)
                .unwrap_or(2);
            let plane = -(2.0 * radius).copysign(direction[main]);
            start = (plane - origin[main]) / direction[main];
            let (before, way) = (origin, scaled(direction, start));
            (origin, error) = (plus(origin, way), 8.0 * f64::ROUNDOFF * radius);
            origin[main] = plane;
            for axis in [(main + 1) % 3, (main + 2) % 3] {
                let drift = 8.0 * f64::ROUNDOFF * (before[axis].abs() + way[axis].abs() + radius);
                // It leaves the triangles behind within three radii on the longest axis.
                if origin[axis].abs() > 5.0 * radius + 2.0 * drift {
                    return Entry::Miss;
                }
                error = max(error, drift);
            }
            if error > radius {
                return Entry::Blind;
            }
        }

        let is_faithful = self.in_floats && ray.in_floats().is_some() && (is_far || start == 0.0);
        let clock = Clock {
            start,
            rate,
            is_faithful,
            is_same: false,
        };
        let clock_error = clock.error();
        let t_max = range[1] * rate - start + clock_error;
        if t_max < -f32::UNDERFLOW {
            return Entry::Miss;
        }
        let precise = PreciseRay {
            origin,
            direction,
            error,
        };
        let t_min = range[0] * rate - start - clock_error;
        let t_slack = (3.0 * clock_error + f32::UNDERFLOW) as f32;
        let rounded = RoundedRay {
            t_slack,
            still,
            ..precise.rounded(t_min as f32, t_max as f32)
        };
        Entry::Rounded(rounded, precise, clock)
    }
}
