//! The numbers of a group's hits, worked out in lanes as a single ray works out its own.

use std::mem::MaybeUninit;

use super::state::{Nearest, Tile};
use crate::array::Each;
use crate::bvh::traverse::lanes_of;
use crate::query::target::Target;
use crate::ray::{HIT_FRONT, Record};
use crate::real::Float;
use crate::search::Measures;
use crate::simd::{Lanes, QuadOps, Wide, Words};
use crate::{Hit, NO_ID};

/// A hit or a miss in each lane.
pub(super) struct Report<V, const N: usize> {
    /// The numbers of a [`Hit`], in its order.
    rows: [V; 8],
    instance: Words<V, N>,
    /// A bit for each lane that holds a hit.
    pub(super) hits: u32,
}

impl<I: Wide<N>, const N: usize> Tile<'_, '_, '_, I, N> {
    /// Measures the hits in some lanes of a group, but for those that need more care than lanes give.
    #[inline(always)]
    pub(super) fn report(
        &self,
        group: usize,
        nearest: &Nearest<I::F32, N>,
        lanes: u32,
    ) -> Report<I::F32, N> {
        let (zero, no_id) = (I::F32::splat(0.0), Words::splat(NO_ID));
        let mut report = Report {
            rows: [zero; 8],
            instance: no_id,
            hits: 0,
        };
        (report.rows[0], report.rows[3]) = (Lanes::splat(f32::INFINITY), no_id.as_floats());
        let (rays, state) = (&self.rays[group], &self.states[group]);
        let mut left = lanes & !lanes_of::<N>(self.converted, group);
        while left != 0 {
            let (same, (instance, placement)) = match self.batch.target {
                Target::Mesh(_) => (left, (0, None)),
                Target::Scene(scene) => {
                    let leaf = nearest.instance.lane(left.trailing_zeros() as usize);
                    (
                        left & nearest.instance.is(leaf).bits(),
                        scene.instance(leaf),
                    )
                }
            };
            left &= !same;
            let widened =
                inlined!(
                    |vector: [I::F32; 3]| vector.each(inlined!(|part: I::F32| I::F64::load(
                        &part.to_array().each(f64::from)
                    )))
                );
            let line = [rays.slabs.origin, rays.direction].each(widened);
            let (measures, sound) =
                Measures::quick(line, nearest.corners.each(widened), placement, None, true);
            let narrowed = inlined!(|part: I::F64| I::F32::load(&part.to_array().each(f32::of)));
            let [t, u, v] = [measures.t, measures.u, measures.v].each(narrowed);
            let [x, y, z] = measures.unit_normal(placement).each(narrowed);
            let is_in_range = state.t_min.lt(t) & t.lt(state.t_max) & zero.lt(t);
            let is_inside = zero.lt(u.min(v)) & (u + v).lt(Lanes::splat(1.0));
            let hits = same & sound & (is_in_range & is_inside).bits();

            let (mask, is_back) = (I::F32::mask(hits), nearest.details.lacks(1 << 31));
            let flags = Words::splat(HIT_FRONT).with(is_back, Words::splat(0));
            let rows = [t, u, v, nearest.id.as_floats(), x, y, z, flags.as_floats()];
            for (old, new) in report.rows.iter_mut().zip(rows) {
                *old = mask.select(new, *old);
            }
            report.instance = report.instance.with(mask, Words::splat(instance));
            report.hits |= hits;
        }
        report
    }
}

impl<V: QuadOps<N>, const N: usize> Report<V, N> {
    #[inline(always)]
    #[allow(unsafe_code)]
    pub(super) fn write<'h, H: Record<Real = f32>>(
        &self,
        hits: &'h mut [MaybeUninit<H>; N],
    ) -> &'h [H; N] {
        let [t, u, v, id, x, y, z, flags] = self.rows;
        let (places, normals) = (V::scatter([t, u, v, id]), V::scatter([x, y, z, flags]));
        // Without the barrier, the compiler undoes the transposes and moves each number by itself.
        let (places, normals) = std::hint::black_box((&places, &normals));
        for (lane, slot) in hits.iter_mut().enumerate() {
            let hit = slot.write(H::new(Hit::default(), self.instance.lane(lane)));
            // SAFETY: a hit is these eight numbers in this order, and any bits make one.
            let quads = unsafe { &mut *std::ptr::from_mut(hit.hit()).cast::<[[f32; 4]; 2]>() };
            *quads = [places.of_lane(lane), normals.of_lane(lane)];
        }
        // SAFETY: the loop has written each.
        unsafe { &*std::ptr::from_ref(hits).cast() }
    }
}
