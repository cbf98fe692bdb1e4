//! A tile's rounded rays, in the space of one tree.

use crate::Each;
use crate::bvh::{Bundle, SlabLanes, groups, lanes_of};
use crate::geometry::{Axis, Shear, axes_along};
use crate::simd::{Lanes, QuadOps, bits_of};
use crate::vector::main_axis;

/// A [`RoundedRay`](crate::ray::RoundedRay) in each lane.
#[derive(Clone, Copy)]
pub(super) struct RayLanes<V> {
    pub(super) slabs: SlabLanes<V>,
    low: [V; 3],
    /// Without slack, no origin has been rounded.
    has_low: bool,
    pub(super) direction: [V; 3],
    pub(super) slack: V,
    pub(super) t_slack: V,
}

impl<V: Lanes<Real = f32>> RayLanes<V> {
    #[inline(always)]
    pub(super) fn new(
        [origin, low, direction]: [[V; 3]; 3],
        [t_min, slack, shift, t_slack]: [V; 4],
    ) -> Self {
        let slabs = SlabLanes::new([origin, direction], [t_min, slack, shift]);
        Self {
            slabs,
            low,
            has_low: V::splat(0.0).lt(slack).bits() != 0,
            direction,
            slack,
            t_slack,
        }
    }

    #[inline(always)]
    pub(super) fn shear(&self, axes: [Axis; 3]) -> Shear<V> {
        let on_axes = inlined!(|vector: &[V; 3]| each!(axes, |axis| vector[axis as usize]));
        let [x, y, _] = on_axes(&self.direction);
        let low = self.has_low.then_some(on_axes(&self.low));
        Shear::new(
            (on_axes(&self.slabs.origin), low),
            [x, y, self.slabs.inverse(axes[2] as usize)],
            None,
            [self.slack, self.slabs.shift, self.t_slack],
        )
    }
}

impl Bundle {
    /// Takes out the rays that run as the first does: into its octant, and well along its longest axis.
    /// Returns them with that octant, and the axes of their shear.
    #[inline(always)]
    pub(super) fn split_off<V: QuadOps<N>, const N: usize>(
        &mut self,
        lanes: &[RayLanes<V>],
    ) -> Option<(Self, u32, [Axis; 3])> {
        let first = (self.rays != 0).then_some(self.rays.trailing_zeros() as usize)?;
        let direction = lanes[first / N].direction.each_ref();
        let lead = direction.each(|part| part.as_array()[first % N]);
        let axes = axes_along(main_axis(lead));
        let mut rays = 1 << first;
        for group in groups::<N>(self.rays) {
            let direction = &lanes[group].direction;
            let [x, y, z] = each!(|axis| direction[axis] ^ V::splat(lead[axis]));
            let turned = x | y | z;
            let [across, beside, along] = each!(axes, |axis| direction[axis as usize].abs());
            let is_along = across.max(beside).le(along * V::splat(4.0));
            rays |= u64::from(is_along.bits() & !turned.signs() & lanes_of::<N>(self.rays, group))
                << (group * N);
        }
        self.rays &= !rays;
        let octant = bits_of(3, |axis| lead[axis].is_sign_negative());
        Some((Self { rays, ..*self }, octant, axes))
    }
}
