//! The coordinates of a BVH, and how a ray gets into them. docs/exactness.md derives the slack.

use super::given::{Ray, TO_POINT};
use super::rounded::{RoundedRay, SHORTEST, TMap, inverse_direction, is_moderate};
use super::true_ray::TrueRay;
use crate::error_bounds::{CORNER_BOUND, MOVE_BOUND, SPLIT_BOUND};
use crate::real::{Float, binade, inverse_binade, max, min, power_of_two};
use crate::simd::{Isa, Lanes, LanesOf, Portable, max_of_three, rarely, read_alone};
use crate::vector::{Vector, main_axis, max_norm, minus, plus, scaled};
use crate::{Each, Extent};

/// Up to this origin, no crossing of a plane overflows.
const FARTHEST: f32 = power_of_two(61) as f32;
/// The bounds of a leaf's test grow with the distance. An origin this many radii away is moved closer.
const FAR: f32 = 64.0;

/// The coordinates `(x - centre) * scale`, in which floats serve a mesh of doubles.
#[derive(Clone, Copy)]
pub(crate) struct Frame {
    pub(crate) centre: Vector,
    /// A power of two, at most 2^300.
    pub(crate) scale: f64,
}

impl Frame {
    /// That of triangles in floats.
    pub(crate) const SAME: Self = Self {
        centre: [0.0; 3],
        scale: 1.0,
    };

    /// It brings a box's largest magnitude to between 1/2 and 1. The centre is by default the box's.
    pub(crate) fn new(Extent { low, high }: Extent, centre: Option<Vector>) -> Self {
        let centre = centre.unwrap_or(scaled(plus(low, high), 0.5));
        let reach = max(max_norm(minus(high, centre)), max_norm(minus(low, centre)));
        let scale = 1.0 / binade(max(2.0 * reach, power_of_two(-300)));
        Self { centre, scale }
    }

    /// Off by one rounding of a double.
    #[inline(always)]
    pub(crate) fn local(&self, point: Vector) -> Vector {
        scaled(minus(point, self.centre), self.scale)
    }
}

/// A tree's coordinates, none above `radius` in magnitude.
#[derive(Clone, Copy)]
pub(crate) struct Space {
    pub(crate) frame: Frame,
    /// The power of two that scales a moderate ray's direction.
    stretch: f64,
    /// The `t` of such a ray, over the true one.
    rate: f64,
    /// A ray's slack, as a part of its origin's largest coordinate.
    pub(crate) slack: f32,
    pub(crate) radius: f32,
    /// The largest coordinate of an origin that needn't be moved.
    pub(crate) reach: f32,
    /// The same for a ray in floats as it stands. Negative if every ray needs converting.
    pub(crate) plain_reach: f32,
}

/// A ray in a [`Space`].
#[derive(Clone, Copy, Default)]
pub(crate) struct SpaceRay {
    pub(crate) rounded: RoundedRay,
    pub(crate) map: TMap,
    /// Its origin and its direction before they were rounded to floats, for instances to transform.
    pub(crate) origin: Vector,
    pub(crate) direction: Vector,
    /// The error in each component of that origin.
    pub(crate) error: f64,
}

/// What becomes of a ray in a [`Space`].
pub(crate) enum Entry {
    /// It can hit nothing.
    Miss,
    /// No rounded ray would say anything, so every triangle must be judged exactly.
    BruteForce,
    Rounded(SpaceRay),
}

impl Space {
    /// `frame` is that of a mesh in doubles.
    pub(crate) fn new(frame: Option<Frame>, radius: f32) -> Self {
        let (reach, in_floats) = (min(FAR * radius, FARTHEST), frame.is_none());
        let frame = frame.unwrap_or(Frame::SAME);
        // Both a unit direction and one as long as the mesh are then moderate, for widths from 2^-40 to 2^40.
        let stretch = binade(frame.scale.sqrt());
        Self {
            frame,
            stretch,
            rate: frame.scale / stretch,
            slack: SPLIT_BOUND + if in_floats { 0.0 } else { CORNER_BOUND },
            radius,
            reach,
            plain_reach: if in_floats { reach } else { -1.0 },
        }
    }

    /// A *plain* ray needs no conversion: it is in floats, as the triangles are, its numbers are
    /// moderate, and its range holds no negative `t`. `ray` is `given`, decoded.
    #[inline(always)]
    pub(crate) fn plain<I: Isa>(&self, _: I, given: &Ray, ray: &TrueRay) -> Option<SpaceRay> {
        let [origin, mut direction] = given.quads().each(inlined!(|quad| I::F32x4::load(&quad)));
        if given.flags & TO_POINT != 0 {
            // The barrier keeps this a branch, which other rays don't wait for.
            direction = std::hint::black_box(direction) - origin;
        }
        let is_moderate = is_moderate(origin, direction, max_of_three(direction), self.plain_reach);
        let (t_min, t_max) = (read_alone(&given.t_min), read_alone(&given.t_max));
        // Flush-to-zero would take a negative subnormal for zero.
        let is_forward = t_min.to_bits() <= (-0.0_f32).to_bits() && t_min <= t_max;
        if is_moderate.bits() & 7 != 7 || !is_forward {
            return None;
        }
        // Its zeros have the signs that let the compiler drop their sums.
        let rounded = RoundedRay {
            origin: origin.to_array(),
            low: None,
            direction: direction.to_array(),
            inverse: inverse_direction(direction, Lanes::splat(SHORTEST)).to_array(),
            t_min,
            t_max,
            slack: 0.0,
            shift: -0.0,
            t_slack: f32::UNDERFLOW as f32,
            zero_axes: zero_axes(direction, || {
                TrueRay::of(given).map_or(0, |ray| ray.zero_axes())
            }),
        };
        Some(SpaceRay {
            rounded,
            origin: ray.origin,
            direction: ray.direction(),
            ..SpaceRay::default()
        })
    }

    /// Rounds any ray.
    #[inline(always)]
    pub(crate) fn enter<I: Isa>(&self, isa: I, ray: &TrueRay) -> Entry {
        match self.moderate(isa, ray) {
            Some(scaled) => Entry::Rounded(scaled),
            None => self.enter_from_afar(ray),
        }
    }

    /// [`Self::enter`], for a ray that needs only scaling.
    #[inline(always)]
    pub(crate) fn moderate<I: Isa>(&self, isa: I, ray: &TrueRay) -> Option<SpaceRay> {
        let scaled = self.scaled(isa, ray);
        let origin = I::F32x4::load(&scaled.rounded.origin);
        let direction = I::F32x4::load(&scaled.rounded.direction);
        let is_moderate = is_moderate(origin, direction, max_of_three(direction), self.reach);
        (is_moderate.bits() & 7 == 7 && ray.is_forward()).then_some(scaled)
    }

    /// A ray in these coordinates, as [`Self::enter`] gives it if it is then moderate.
    #[inline(always)]
    pub(crate) fn scaled<I: Isa>(&self, _: I, ray: &TrueRay) -> SpaceRay {
        let (start, rate) = (TMap::default().start, self.rate);
        let origin = self.frame.local(ray.origin);
        let direction = scaled(ray.direction(), self.stretch);
        self.rounded::<I>(ray, [origin, direction], TMap { start, rate }, 0.0)
    }

    /// What [`Self::scaled`] makes of a ray in doubles: its origin and `t_min`, the low part of that
    /// origin, and its direction and `t_max`.
    #[inline(always)]
    pub(crate) fn scaled_quads<I: Isa>(&self, ray: &Ray<f64>) -> [[f32; 4]; 3] {
        let [origin, mut second] = ray.quads();
        if ray.flags & TO_POINT != 0 {
            second[..3].copy_from_slice(&minus(ray.direction, ray.origin));
        }
        let with_rate =
            inlined!(|factor: f64| I::F64x4::load(&[factor, factor, factor, self.rate]));
        let narrowed = inlined!(|lanes: I::F64x4| lanes.to_array().each(f32::of));
        // A literal zero would become an instruction that valgrind can't run.
        let ([x, y, z], zero) = (self.frame.centre, read_alone(&0.0));
        let origin =
            (I::F64x4::load(&origin) - Lanes::load(&[x, y, z, zero])) * with_rate(self.frame.scale);
        let high = narrowed(origin);
        let low = narrowed(origin - Lanes::load(&high.each(f64::from)));
        let direction = narrowed(I::F64x4::load(&second) * with_rate(self.stretch));
        [high, low, direction]
    }

    #[inline(always)]
    fn rounded<I: Isa>(&self, ray: &TrueRay, line: [Vector; 2], map: TMap, error: f64) -> SpaceRay {
        let [origin, direction] = line;
        let lanes = inlined!(|[x, y, z]: Vector| I::F64x4::load(&[x, y, z, z]));
        let narrowed = inlined!(|lanes: I::F64x4| lanes.to_array().each(f32::of));
        let (high, heading) = (narrowed(lanes(origin)), narrowed(lanes(direction)));
        let farthest = max_of_three(I::F32x4::load(&high)).to_array()[0];
        let along = I::F32x4::load(&heading);
        let rounded = RoundedRay {
            origin: high,
            low: Some(narrowed(lanes(origin) - Lanes::load(&high.each(f64::from)))),
            direction: heading,
            inverse: inverse_direction(along, max_of_three(along)).to_array(),
            t_min: (ray.t_min * map.rate - map.start - map.error()) as f32,
            t_max: (ray.t_max * map.rate - map.start + map.error()) as f32,
            slack: self.slack * farthest + (1.01 * error) as f32,
            shift: 0.0,
            t_slack: (3.0 * map.error() + f32::UNDERFLOW) as f32,
            zero_axes: zero_axes(along, || ray.zero_axes()),
        };
        SpaceRay {
            rounded,
            map,
            origin,
            direction,
            error,
        }
    }

    /// [`Self::enter`], for a ray that isn't moderate. The result has a direction of about unit length,
    /// an origin near the triangles, and no hit at a negative `t`.
    #[inline(never)]
    pub(crate) fn enter_from_afar(&self, ray: &TrueRay) -> Entry {
        let Some(line) = ray.line() else {
            return Entry::Miss;
        };
        let (radius, longest) = (self.radius.widen(), max_norm(line.direction));
        if radius == 0.0 || ray.zero_axes() == 0b111 {
            return Entry::Miss;
        }
        let mut origin = self.frame.local(line.origin);
        let rate = binade(longest) * self.frame.scale;
        let is_usual = |x: f64| (power_of_two(-800)..power_of_two(800)).contains(&x);
        if !is_usual(longest) || !is_usual(rate) || max_norm(origin) > power_of_two(800) {
            return Entry::BruteForce;
        }
        let direction = scaled(line.direction, inverse_binade(longest));

        let (mut start, mut error) = (0.0, 0.0);
        if max_norm(origin) > f64::from(FAR) * radius || ray.t_min < 0.0 {
            // On the longest axis the origin is put at a plane, and the map of `t` takes up the error.
            let main = main_axis(line.direction);
            let plane = -(2.0 * radius).copysign(direction[main]);
            start = (plane - origin[main]) / direction[main];
            let (before, way) = (origin, scaled(direction, start));
            (origin, error) = (plus(origin, way), MOVE_BOUND * radius);
            origin[main] = plane;
            for axis in [(main + 1) % 3, (main + 2) % 3] {
                // The last term is for a subnormal component that has been read as zero.
                let drift = MOVE_BOUND * (before[axis].abs() + way[axis].abs() + radius)
                    + start.abs() * (f64::MIN_POSITIVE / longest);
                // It leaves the triangles behind within three radii on the longest axis.
                if origin[axis].abs() > 5.0 * radius + 2.0 * drift {
                    return Entry::Miss;
                }
                error = max(error, drift);
            }
            if error > radius {
                return Entry::BruteForce;
            }
        }
        let map = TMap { start, rate };
        let entered = self.rounded::<Portable>(ray, [origin, direction], map, error);
        match entered.rounded.t_max < -f32::UNDERFLOW as f32 {
            true => Entry::Miss,
            false => Entry::Rounded(entered),
        }
    }
}

/// A rounded direction that has no zero spares the look at the true one.
#[inline(always)]
fn zero_axes<V: LanesOf<f32, 4>>(direction: V, of_true_ray: impl FnOnce() -> u32) -> u32 {
    match direction.eq(V::splat(0.0)).bits() & 7 {
        0 => 0,
        _ => rarely(of_true_ray),
    }
}
