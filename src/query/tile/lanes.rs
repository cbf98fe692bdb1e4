//! A tile's rounded rays, in the space of one tree.

use crate::array::Each;
use crate::bvh::traverse::{Bundle, SlabLanes, groups, lanes_of};
use crate::geometry::{Axis, Shear, axes_along};
use crate::simd::{Lanes, QuadOps};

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

/// The rays of a tile that are to be traced.
#[derive(Clone, Copy)]
pub(super) struct Members {
    pub(super) rays: u64,
    /// A bit for each axis on which all their true directions are zero.
    pub(super) zero_axes: u32,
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
        let on_axes =
            inlined!(|vector: &[V; 3]| axes.each(inlined!(|axis: Axis| vector[axis as usize])));
        let [x, y, _] = on_axes(&self.direction);
        Shear::new(
            (
                on_axes(&self.slabs.origin),
                self.has_low.then_some(on_axes(&self.low)),
            ),
            [x, y, self.slabs.inverse(axes[2] as usize)],
            None,
            [self.slack, self.slabs.shift, self.t_slack],
        )
    }
}

impl Members {
    /// Takes out the rays that run as the first does: into its octant, and well along its longest axis.
    /// Returns them, and the axes of their shear.
    #[inline(always)]
    pub(super) fn next_bundle<V: QuadOps<N>, const N: usize>(
        &mut self,
        lanes: &[RayLanes<V>],
    ) -> Option<(Bundle, [Axis; 3])> {
        let first = (self.rays != 0).then_some(self.rays.trailing_zeros() as usize)?;
        let direction = lanes[first / N].direction.each_ref();
        let lead @ [x, y, z] = direction.each(|part| part.as_array()[first % N]);
        let longer = |a: usize, b: usize| if lead[b].abs() > lead[a].abs() { b } else { a };
        let axes = axes_along(longer(longer(0, 1), 2));
        let mut rays = 1 << first;
        for group in groups::<N>(self.rays) {
            let direction = &lanes[group].direction;
            let turned = (direction[0] ^ V::splat(x))
                | (direction[1] ^ V::splat(y))
                | (direction[2] ^ V::splat(z));
            let [across, beside, along] =
                axes.each(inlined!(|axis: Axis| direction[axis as usize].abs()));
            let is_along = across.max(beside).le(along * V::splat(4.0));
            rays |= u64::from(is_along.bits() & !turned.signs() & lanes_of::<N>(self.rays, group))
                << (group * N);
        }
        self.rays &= !rays;
        let octant = (0..3).fold(0, |octant, axis| {
            octant | u32::from(lead[axis].is_sign_negative()) << axis
        });
        Some((
            Bundle {
                rays,
                octant,
                zero_axes: self.zero_axes,
            },
            axes,
        ))
    }
}
