//! The slab test. It never rejects a box that the ray meets; docs/exactness.md derives the padding.
//!
//! The ray crosses a plane at `plane * inverse + offset`. That rounds in proportion to the plane's
//! place and to the origin's, so boxes are padded when they are built, and origins once a ray.

use crate::bvh::node::{Node, Row};
use crate::error_bounds::{DRIFT_PAD, ORIGIN_PAD, RAY_UNDERFLOW_PAD, SHIFT_PAD};
use crate::ray::RoundedRay;
use crate::real::max;
use crate::simd::{BoxOps, Isa, Lanes, max_of_three, prefetch};

/// One axis of a ray in each lane, or one ray's three axes.
#[derive(Clone, Copy)]
pub(super) struct Slabs<V> {
    pub(super) inverse: V,
    pub(super) near_offset: V,
    pub(super) far_offset: V,
    /// How far the origin counts as spread to each side.
    pub(super) pad: V,
}

impl<V: Lanes<Real = f32>> Slabs<V> {
    /// `farthest` is the largest magnitude in the origin.
    #[inline(always)]
    pub(super) fn new([origin, farthest]: [V; 2], inverse: V, [slack, shift]: [V; 2]) -> Self {
        let sign = inverse & V::splat(-0.0);
        let pad = slack.mul_add(V::splat(1.5), V::splat(RAY_UNDERFLOW_PAD));
        let pad = farthest.mul_add(V::splat(DRIFT_PAD), pad);
        let pad = origin.abs().mul_add(V::splat(ORIGIN_PAD), pad);
        let (ahead, behind) = (origin + (pad | sign), origin - (pad | sign));
        Self {
            inverse,
            near_offset: ahead.neg_mul_add(inverse, shift * V::splat(1.0 - SHIFT_PAD)),
            far_offset: behind.neg_mul_add(inverse, shift * V::splat(1.0 + SHIFT_PAD)),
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
    /// For each axis, where in a node the planes lie that it meets first and last.
    rows: [[Row; 2]; 3],
    zero_axes: u8,
}

impl SlabRay {
    #[inline(always)]
    pub(crate) fn new<I: Isa>(ray: &RoundedRay) -> Self {
        // The fourth lanes come to nothing that is used.
        let (origin, direction) = (I::F32x4::load(&ray.origin), I::F32x4::load(&ray.direction));
        let rest = [Lanes::splat(ray.slack), Lanes::splat(ray.shift)];
        let inverse = Lanes::load(&ray.inverse);
        let slabs = Slabs::new([origin, max_of_three(origin)], inverse, rest);
        Self {
            inverse: slabs.inverse.to_array(),
            near_offset: slabs.near_offset.to_array(),
            far_offset: slabs.far_offset.to_array(),
            start: max(ray.t_min, 0.0),
            rows: Row::in_order(direction.signs()),
            zero_axes: ray.zero_axes as u8,
        }
    }

    /// A bit for each box that it meets by `end`, which has no sign bit, and the `t` at which it
    /// enters them.
    #[inline(always)]
    pub(super) fn test<V: BoxOps>(&self, node: &Node, end: f32) -> (u32, V) {
        // The children lie in a cache line of their own.
        prefetch(node.children.as_ptr().cast());
        let crossings = inlined!(|axis| self.crossings::<V>(node, axis));
        let [[ax, bx], [ay, by], [az, bz]] = [crossings(0), crossings(1), crossings(2)];
        let entry = ax.later(ay).later(az.later(V::splat(self.start)));
        let exit = bx.sooner(by).sooner(bz.sooner(V::splat(end)));
        let zero_axes = self.zero_axes.into();
        (node.crossable(entry.not_after(exit), zero_axes), entry)
    }

    #[inline(always)]
    fn crossings<V: BoxOps>(&self, node: &Node, axis: usize) -> [V; 2] {
        let ([first, last], inverse) = (self.rows[axis], V::splat(self.inverse[axis]));
        let near = V::load(node.row(first)).mul_add(inverse, V::splat(self.near_offset[axis]));
        let far = V::load(node.row(last)).mul_add(inverse, V::splat(self.far_offset[axis]));
        [near, far]
    }
}

/// Whether a box entered at `entry` lies within `end`, which has no sign bit.
pub(super) fn reaches(entry: f32, end: f32) -> bool {
    // Signed, since where the maximum of two zeros may be either, an entry can be -0.0.
    entry.to_bits().cast_signed() <= end.to_bits().cast_signed()
}

#[test]
fn an_entry_of_minus_zero_is_within_reach() {
    assert!(reaches(-0.0, 0.0) && !reaches(2.0, 1.0));
}
