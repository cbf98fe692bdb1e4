//! The box test. It never rejects a box that the ray meets; docs/exactness.md derives the padding.
//!
//! The ray crosses a plane at `plane * inverse + offset`. That rounds in proportion to the plane's
//! place and to the origin's, so boxes are padded when they are built, and origins once a ray.

use crate::Ray;
use crate::bvh::{Node, Row};
use crate::exact::space::widen;
use crate::real::{Float, binade, power_of_two};
use crate::simd::{BoxOps, Isa, Lanes};

/// Padding as a part of a coordinate, for the roundings.
const ROUNDING_PAD: f32 = 5.0 * f32::ROUNDOFF as f32;
/// No component of a direction counts as less than this part of the largest, so that none is zero.
const LEAST_SLOPE: f32 = power_of_two(-42) as f32;
/// Padding as a part of the largest coordinate, for the drift that this gives a ray.
const DRIFT_PAD: f32 = 4.0 * LEAST_SLOPE;
/// Padding for underflow.
const LEAST_PAD: f32 = power_of_two(-75) as f32;

/// Between these lengths of direction, and up to this origin, no crossing overflows.
const SHORTEST: f32 = power_of_two(-20) as f32;
const LONGEST: f32 = power_of_two(44) as f32;
const FARTHEST: f32 = power_of_two(61) as f32;

/// One axis of a ray in each lane, or one ray's three axes.
#[derive(Clone, Copy)]
pub(super) struct Slab<V> {
    pub(super) inverse: V,
    pub(super) near_offset: V,
    pub(super) far_offset: V,
}

impl<V> Slab<V> {
    /// `farthest` is the largest magnitude among the origin's coordinates.
    #[inline(always)]
    pub(super) fn new<const N: usize>(origin: V, farthest: V, inverse: V) -> Self
    where
        V: Lanes<f32, N>,
    {
        let pad = farthest.mul_add(V::splat(DRIFT_PAD), V::splat(LEAST_PAD));
        let pad = origin.abs().mul_add(V::splat(ROUNDING_PAD), pad);
        let offset = (origin ^ V::splat(-0.0)) * inverse;
        Self {
            inverse,
            near_offset: pad.neg_mul_add(inverse.abs(), offset),
            far_offset: pad.mul_add(inverse.abs(), offset),
        }
    }
}

/// `longest` is the largest magnitude among the direction's components.
#[inline(always)]
pub(super) fn invert<V: Lanes<f32, N>, const N: usize>(direction: V, longest: V) -> V {
    let one = V::splat(1.0) | (direction & V::splat(-0.0));
    one / direction.abs().max(longest * V::splat(LEAST_SLOPE))
}

/// Whether a range holds no negative `t`. Flush-to-zero would fool a comparison of floats.
#[inline(always)]
pub(super) fn is_forward(ray: &Ray) -> bool {
    (ray.t_min.to_bits() <= (-0.0_f32).to_bits()) & (ray.t_min <= ray.t_max)
}

/// The largest magnitude among the first three lanes, in every lane.
#[inline(always)]
fn largest<V: Lanes<f32, 4>>(vector: V) -> V {
    let [x, y, z, _] = vector.abs().to_array();
    V::splat(x).max(V::splat(y)).max(V::splat(z))
}

/// A ray or a bundle of rays, to test against a node's boxes. A plain one has moderate numbers and
/// no negative `t`.
pub(super) struct Probe<V, const PLAIN: bool> {
    near: [[V; 2]; 3],
    far: [[V; 2]; 3],
    start: V,
    /// For each axis, where in a node the planes lie that the ray meets first and last.
    rows: [[Row; 2]; 3],
    /// Distances here are `t` times this power of two.
    scale: f64,
}

impl<V: BoxOps> Probe<V, true> {
    #[inline(always)]
    pub(super) fn plain<I: Isa>(ray: &Ray) -> Option<Self> {
        let ([ox, oy, oz], [dx, dy, dz]) = (ray.origin, ray.direction);
        let origin = I::F32x4::load(&[ox, oy, oz, ray.t_min]);
        let direction = I::F32x4::load(&[dx, dy, dz, ray.t_max]);
        let moderate = is_moderate(origin, direction, largest(direction));
        if moderate.bits() & 7 != 7 || !is_forward(ray) {
            return None;
        }
        Some(Self::of_ray(origin, direction, ray.t_min, 1.0))
    }
}

/// A mask of the lanes that allow a plain ray. It is clear where one of the two is NaN.
#[inline(always)]
pub(super) fn is_moderate<V: Lanes<f32, N>, const N: usize>(
    origin: V,
    direction: V,
    longest: V,
) -> V {
    origin.abs().le(V::splat(FARTHEST))
        & direction.abs().le(V::splat(LONGEST))
        & V::splat(SHORTEST).le(longest)
}

impl<V: BoxOps> Probe<V, false> {
    /// `None` if the ray can hit nothing.
    #[inline(always)]
    pub(super) fn general<I: Isa>(ray: &Ray) -> Option<Self> {
        let (direction, [ox, oy, oz]) = (widen(ray.direction), ray.origin);
        let longest = direction.map(f64::abs).into_iter().fold(0.0, f64::max);
        if !ray.is_sound() || longest == 0.0 {
            return None;
        }
        // The longest direction allowed has inverses below 1, so even the farthest origin is safe.
        let scale = 2.0 * binade(longest) / f64::from(LONGEST);
        let [dx, dy, dz] = direction.map(|x| (x / scale) as f32);
        let (origin, direction) = (I::F32x4::load(&[ox, oy, oz, 0.0]), [dx, dy, dz, 0.0]);
        Some(Self::of_ray(
            origin,
            Lanes::load(&direction),
            ray.t_min,
            scale,
        ))
    }
}

impl<V: BoxOps, const PLAIN: bool> Probe<V, PLAIN> {
    #[inline(always)]
    fn of_ray<Q: Lanes<f32, 4>>(origin: Q, direction: Q, t_min: f32, scale: f64) -> Self {
        let inverse = invert(direction, largest(direction));
        let slab = Slab::new(origin, largest(origin), inverse);
        Self::new(slab, slab, direction.bits(), t_min, scale)
    }

    /// It enters boxes as `soonest` does, and leaves them as `latest` does.
    #[inline(always)]
    pub(super) fn new<Q: Lanes<f32, 4>>(
        soonest: Slab<Q>,
        latest: Slab<Q>,
        signs: u32,
        t_min: f32,
        scale: f64,
    ) -> Self {
        let mut probe = Self {
            near: spread(soonest.inverse, soonest.near_offset),
            far: spread(latest.inverse, latest.far_offset),
            start: V::splat(0.0),
            rows: Row::in_order(signs),
            scale,
        };
        probe.start = V::splat(probe.distance(t_min));
        probe
    }

    /// A `t` as a distance to compare with those of [`Self::test`].
    #[inline(always)]
    pub(super) fn distance(&self, t: f32) -> f32 {
        // A plain distance is compared as an integer, where -0.0 is the lowest of all.
        if PLAIN {
            t.abs()
        } else {
            (t.widen() * self.scale) as f32
        }
    }

    /// Whether a box entered at one distance lies within the other.
    #[inline(always)]
    pub(super) fn reaches(&self, entry: f32, end: f32) -> bool {
        if PLAIN {
            // Signed, since a crossing that underflows can leave an entry of -0.0.
            entry.to_bits().cast_signed() <= end.to_bits().cast_signed()
        } else {
            entry <= end
        }
    }

    /// The rows of a node's planes that it meets first and last on an axis.
    #[inline(always)]
    pub(super) fn rows(&self, axis: usize) -> [Row; 2] {
        self.rows[axis]
    }

    /// A bit for each box that it meets by `end`, and the distances at which it enters them.
    #[inline(always)]
    pub(super) fn test(&self, node: &Node, end: f32) -> (u32, V) {
        let ([ax, bx], [ay, by]) = (self.crossings(node, 0), self.crossings(node, 1));
        let ([az, bz], end) = (self.crossings(node, 2), V::splat(end));
        if PLAIN {
            let entry = ax.later(ay).later(az.later(self.start));
            (entry.not_after(bx.sooner(by).sooner(bz.sooner(end))), entry)
        } else {
            let entry = ax.max(ay).max(az.max(self.start));
            (entry.le(bx.min(by).min(bz.min(end))).bits(), entry)
        }
    }

    #[inline(always)]
    fn crossings(&self, node: &Node, axis: usize) -> [V; 2] {
        let ([first, last], near, far) = (self.rows(axis), self.near[axis], self.far[axis]);
        [
            V::load(node.row(first)).mul_add(near[0], near[1]),
            V::load(node.row(last)).mul_add(far[0], far[1]),
        ]
    }
}

/// Each axis's inverse and offset, in every lane.
#[inline(always)]
fn spread<V: BoxOps, Q: Lanes<f32, 4>>(inverse: Q, offset: Q) -> [[V; 2]; 3] {
    let ([a, b, c, _], [x, y, z, _]) = (inverse.to_array(), offset.to_array());
    [
        [V::splat(a), V::splat(x)],
        [V::splat(b), V::splat(y)],
        [V::splat(c), V::splat(z)],
    ]
}
