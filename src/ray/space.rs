//! The coordinates of a BVH, and how a ray gets into them. docs/exactness.md derives the slack.

use super::{
    AnyRay, Clock, ExactRay, PreciseRay, Ray, RoundedRay, SceneRay, TO_POINT, slack_for, still_axes,
};
use crate::array::Each;
use crate::real::{Float, binade, inverse_binade, max, min, power_of_two};
use crate::simd::{Isa, Lanes};
use crate::vector::{Vector, max_norm, minus, plus, scaled};

/// Up to this origin, no crossing of a plane overflows.
const FARTHEST: f32 = power_of_two(61) as f32;
/// The filter's bound grows with the distance. An origin this many radii away is moved closer.
const FAR: f32 = 64.0;
/// The slack of a narrowed ray, over the largest coordinate of its origin.
pub(crate) const NARROWED_SLACK: f32 = slack_for(2.0 * f32::ROUNDOFF + f64::ROUNDOFF);

/// The coordinates `(x - centre) * scale`, none above `radius` in magnitude.
#[derive(Clone, Copy)]
pub(crate) struct Space {
    /// With a zero after it.
    centre: [f64; 4],
    /// Powers of two that narrow a ray: `scale` for its origin, with one for `t_min`, and then those
    /// for its direction and `t_max`.
    factors: [[f64; 4]; 2],
    /// Whether the triangles are floats, in their own coordinates.
    in_floats: bool,
    pub(crate) radius: f32,
    /// The largest coordinate of an origin that needn't be moved.
    pub(crate) reach: f32,
    /// The same for a ray in floats as it stands. Negative if it always needs converting.
    pub(crate) plain_reach: f32,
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
        let ([x, y, z], scale) = frame.unwrap_or(([0.0; 3], 1.0));
        // Both a unit direction and one as long as the mesh are then moderate, for widths from 2^-40 to 2^40.
        let stretch = binade(scale.sqrt());
        let (rate, reach) = (scale / stretch, min(FAR * radius, FARTHEST));
        Self {
            centre: [x, y, z, 0.0],
            factors: [
                [scale, scale, scale, rate],
                [stretch, stretch, stretch, rate],
            ],
            in_floats: frame.is_none(),
            radius,
            reach,
            plain_reach: if frame.is_none() { reach } else { -1.0 },
        }
    }

    /// Rounds a ray of the commonest kinds, in lanes: one that is plain, or is once it is narrowed.
    #[inline(always)]
    pub(crate) fn enter_quickly<I: Isa>(&self, ray: AnyRay<'_>) -> Option<(RoundedRay, Clock)> {
        match ray {
            AnyRay::Float(ray) | AnyRay::Scene(SceneRay { ray, .. }) => Some((
                RoundedRay::plain::<I>(ray, ray, self.plain_reach)?,
                Clock::SAME,
            )),
            AnyRay::Double(ray) => {
                let mut rounded =
                    RoundedRay::plain::<I>(&self.narrowed::<I>(ray), ray, self.reach)?;
                let [x, y, z] = rounded.origin.each(f32::abs);
                rounded.slack = NARROWED_SLACK * max(max(x, y), z);
                Some((rounded, self.narrowed_clock()))
            }
        }
    }

    /// A ray in doubles, rounded to floats in these coordinates. It has [`NARROWED_SLACK`], and runs
    /// on [`Self::narrowed_clock`]. A zero in its direction need not be a true one.
    #[inline(always)]
    pub(crate) fn narrowed<I: Isa>(&self, ray: &Ray<f64>) -> Ray {
        let lanes = inlined!(|[x, y, z]: Vector, w: f64| I::F64x4::load(&[x, y, z, w]));
        let (origin, mut direction) = (
            lanes(ray.origin, ray.t_min),
            lanes(ray.direction, ray.t_max),
        );
        if ray.flags & TO_POINT != 0 {
            direction = std::hint::black_box(direction) - lanes(ray.origin, 0.0);
        }
        let origin = (origin - Lanes::load(&self.centre)) * Lanes::load(&self.factors[0]);
        let direction = direction * Lanes::load(&self.factors[1]);
        let [origin @ .., t_min] = origin.to_array().each(f32::of);
        let [direction @ .., t_max] = direction.to_array().each(f32::of);
        Ray {
            origin,
            t_min,
            direction,
            t_max,
            flags: ray.flags & !TO_POINT,
            skip_count: ray.skip_count,
            skip_ids: ray.skip_ids,
        }
    }

    #[inline(always)]
    pub(crate) fn narrowed_clock(&self) -> Clock {
        Clock::new(0.0, self.factors[0][3], false)
    }

    /// Rounds any ray. The result has a direction of about unit length, an origin near the
    /// triangles, and no hit at a negative `t`.
    #[inline(never)]
    pub(crate) fn enter(&self, ray: AnyRay<'_>) -> Entry {
        let Some(ExactRay { line, range, .. }) = ray.exact() else {
            return Entry::Miss;
        };
        let ([centre @ .., _], scale) = (self.centre, self.factors[0][0]);
        let (radius, longest) = (self.radius.widen(), max_norm(line.direction));
        let still = match ray {
            AnyRay::Float(ray) | AnyRay::Scene(SceneRay { ray, .. }) => still_axes(ray),
            AnyRay::Double(ray) => still_axes(ray),
        };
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
        let clock = Clock::new(start, rate, is_faithful);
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
