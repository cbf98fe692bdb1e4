//! The slab test. It never rejects a box that the ray meets; docs/exactness.md derives the padding.
//!
//! The ray crosses a plane at `plane * inverse + offset`. That rounds in proportion to the plane's
//! place and to the origin's, so boxes are padded when they are built, and origins once a ray.

use crate::bvh::{Node, Row};
use crate::ray::RoundedRay;
use crate::real::{Float, max, power_of_two};
use crate::simd::{BoxOps, Isa, Lanes, max_of_three};

/// Padding as a part of a coordinate or a shift, for the roundings.
pub(super) const ROUNDING_PAD: f32 = 8.0 * f32::ROUNDOFF as f32;
/// No component of a direction counts as less than this part of the largest, so that none is zero.
const MIN_SLOPE: f32 = power_of_two(-42) as f32;
/// Padding as a part of the largest coordinate, for the drift that this gives a ray.
const DRIFT_PAD: f32 = 4.0 * MIN_SLOPE;
/// Padding for underflow.
const MIN_PAD: f32 = power_of_two(-75) as f32;

/// One axis of a ray in each lane, or one ray's three axes.
#[derive(Clone, Copy)]
pub(crate) struct Slabs<V> {
    pub(super) inverse: V,
    pub(super) near_offset: V,
    pub(super) far_offset: V,
    /// How far the origin counts as spread to each side.
    pub(super) pad: V,
}

impl<V> Slabs<V> {
    /// `farthest` and `longest` are the largest magnitudes in the origin and the direction.
    #[inline(always)]
    pub(super) fn new<const N: usize>(
        [origin, farthest]: [V; 2],
        [direction, longest]: [V; 2],
        [slack, shift]: [V; 2],
    ) -> Self
    where
        V: Lanes<f32, N>,
    {
        let sign = direction & V::splat(-0.0);
        let inverse = (V::splat(1.0) | sign) / direction.abs().max(longest * V::splat(MIN_SLOPE));
        let pad = slack.mul_add(V::splat(4.0 * f32::ROUNDOFF as f32), V::splat(MIN_PAD));
        let pad = farthest.mul_add(V::splat(DRIFT_PAD), pad);
        let pad = origin.abs().mul_add(V::splat(ROUNDING_PAD), pad);
        let (ahead, behind) = (origin + (pad | sign), origin - (pad | sign));
        Self {
            inverse,
            near_offset: ahead.neg_mul_add(inverse, shift * V::splat(1.0 - ROUNDING_PAD)),
            far_offset: behind.neg_mul_add(inverse, shift * V::splat(1.0 + ROUNDING_PAD)),
            pad,
        }
    }
}

/// A ray, precomputed for the slab test. It looks for nothing at a negative `t`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct SlabRay {
    inverse: [f32; 4],
    near_offset: [f32; 4],
    far_offset: [f32; 4],
    start: f32,
    /// Bit `a` is set if it runs from high to low on axis `a`.
    pub(super) octant: u8,
    pub(super) still: u8,
}

impl SlabRay {
    #[inline(always)]
    pub(crate) fn new<I: Isa>(ray: &RoundedRay) -> Self {
        // The fourth lanes come to nothing that is used.
        let [origin, direction, _] = ray.quads();
        let (origin, direction) = (I::F32x4::load(&origin), I::F32x4::load(&direction));
        let (farthest, longest) = (max_of_three(origin), max_of_three(direction));
        let rest = [Lanes::splat(ray.slack), Lanes::splat(ray.shift)];
        let slabs = Slabs::new([origin, farthest], [direction, longest], rest);
        Self {
            inverse: slabs.inverse.to_array(),
            near_offset: slabs.near_offset.to_array(),
            far_offset: slabs.far_offset.to_array(),
            start: max(ray.t_min, 0.0),
            octant: direction.bits() as u8 & 7,
            still: ray.still as u8,
        }
    }

    #[inline(always)]
    pub(super) fn broadcast<V: BoxOps>(&self) -> BroadcastRay<V> {
        let spread = inlined!(|[x, y, z, _]: &[f32; 4]| [V::splat(*x), V::splat(*y), V::splat(*z)]);
        BroadcastRay {
            inverse: spread(&self.inverse),
            near_offset: spread(&self.near_offset),
            far_offset: spread(&self.far_offset),
            start: V::splat(self.start),
            rows: Row::in_order(self.octant.into()),
            still: self.still.into(),
        }
    }
}

/// A [`SlabRay`] in every lane.
pub(super) struct BroadcastRay<V> {
    inverse: [V; 3],
    near_offset: [V; 3],
    far_offset: [V; 3],
    start: V,
    /// For each axis, where in a node the planes lie that the ray meets first and last.
    rows: [[Row; 2]; 3],
    still: u32,
}

impl<V: BoxOps> BroadcastRay<V> {
    /// A bit for each box that it meets by `end`, which has no sign bit, and the `t` at which it
    /// enters them.
    #[inline(always)]
    pub(super) fn test(&self, node: &Node, end: f32) -> (u32, V) {
        let [entry, exit] = self.spans(node, end);
        (!entry.after(exit) & node.unparallel(self.still), entry)
    }

    /// The `t` at which it enters and leaves each box, within its range.
    #[inline(always)]
    pub(super) fn spans(&self, node: &Node, end: f32) -> [V; 2] {
        let ([ax, bx], [ay, by], [az, bz]) = (
            self.crossings(node, 0),
            self.crossings(node, 1),
            self.crossings(node, 2),
        );
        let entry = ax.later(ay).later(az.later(self.start));
        let exit = bx.sooner(by).sooner(bz.sooner(V::splat(end)));
        [entry, exit]
    }

    #[inline(always)]
    fn crossings(&self, node: &Node, axis: usize) -> [V; 2] {
        let [first, last] = self.rows[axis];
        [
            V::load(node.row(first)).mul_add(self.inverse[axis], self.near_offset[axis]),
            V::load(node.row(last)).mul_add(self.inverse[axis], self.far_offset[axis]),
        ]
    }
}

/// Whether a box entered at `entry` lies within `end`, which has no sign bit.
#[inline(always)]
pub(super) fn reaches(entry: f32, end: f32) -> bool {
    // Signed, since where the maximum of two zeros may be either, an entry can be -0.0.
    entry.to_bits().cast_signed() <= end.to_bits().cast_signed()
}

#[test]
fn an_entry_of_minus_zero_is_within_reach() {
    assert!(reaches(-0.0, 0.0) && !reaches(2.0, 1.0));
}
