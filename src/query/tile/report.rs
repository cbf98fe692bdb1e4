//! The numbers of a group's hits, worked out in lanes as a single ray works out its own.

use std::cell::RefCell;
use std::mem::MaybeUninit;

use super::state::{Nearest, Tile};
use crate::bvh::lanes_of;
use crate::exact::space::quick_normal;
use crate::geometry::TriangleTree;
use crate::query::batch::Answers;
use crate::query::target::Target;
use crate::ray::{HIT_FRONT, Record};
use crate::search::{Measures, Store};
use crate::simd::{Lanes, QuadOps, Wide, Words, normal, set_lanes, to_doubles, to_floats};
use crate::{Each, Hit, NO_ID, Ray};

/// A hit or a miss in each lane.
pub(super) struct Report<V, const N: usize> {
    /// The numbers of a [`Hit`], in its order.
    rows: [V; 8],
    instance: Words<V, N>,
    /// A bit for each lane that holds a hit.
    pub(super) hits: u32,
}

impl<I: Wide<N>, const N: usize> Tile<'_, '_, I, N> {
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
                    let same = left & nearest.instance.is(leaf).bits();
                    (same, scene.instance(leaf))
                }
            };
            left &= !same;
            let widened = inlined!(|vector: [I::F32; 3]| vector.each(to_doubles::<I::F64, N>));
            let line = [rays.slabs.origin, rays.direction].each(widened);
            let (measures, sound) =
                Measures::quick(line, nearest.corners.each(widened), placement, None, true);
            let [t, u, v] = [measures.t, measures.u, measures.v].each(to_floats::<I::F32, N>);
            let [x, y, z] = match self.batch.answers {
                Answers::LocalHits(_) => normal(nearest.corners.each(widened)),
                _ => measures.unit_normal(placement),
            }
            .each(to_floats::<I::F32, N>);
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

    /// Shows the filter the hits in some lanes. Returns those that it could show, and those accepted.
    #[inline(always)]
    pub(super) fn ask_filter(&self, group: usize, of: &Nearest<I::F32, N>, lanes: u32) -> [u32; 2] {
        let report = self.report(group, of, lanes);
        let room = &mut [MaybeUninit::uninit(); N];
        let (first, hits, mut accepted) = (self.batch.next + group * N, report.write(room), 0);
        if let Some(mut filter) = self.batch.filter.map(RefCell::borrow_mut) {
            for lane in set_lanes(report.hits) {
                accepted |= u32::from(filter(&hits[lane % N], first + lane)) << lane;
            }
        }
        [report.hits, accepted]
    }
}

/// [`Tile::report`] for a group's rays in doubles, whose true corners the lanes don't hold. It gives `put`
/// the hits that it can measure, and returns their lanes.
#[inline(always)]
pub(super) fn report_doubles<I: Wide<N>, const N: usize>(
    (mesh, rays): (&TriangleTree, &[Ray<f64>]),
    nearest: &Nearest<I::F32, N>,
    lanes: u32,
    mut put: impl FnMut(usize, Hit<f64>),
) -> u32 {
    let (mut rows, mut last, mut triangle) = ([[[0.0; N]; 3]; 6], None, [[0.0; 3]; 4]);
    for lane in set_lanes(lanes).map(|lane| lane % N) {
        let (address, ray) = (nearest.address(lane), &rays[lane]);
        if last.replace(address) != Some(address) {
            let corners @ [a, b, c] = mesh.quad(address).triangle(address.lane.into()).corners;
            triangle = [a, b, c, quick_normal::<I>(&corners).unwrap_or_default()];
        }
        let [a, b, c, normal] = triangle;
        let vectors = [ray.origin, ray.heading(), a, b, c, normal];
        let (rows, numbers) = (rows.as_flattened_mut(), vectors.as_flattened());
        (rows.iter_mut().zip(numbers)).for_each(|(row, &number)| row[lane] = number);
    }
    let [origin, direction, a, b, c, normal] =
        each!(rows.each_ref(), |rows| each!(|k| I::F64::load(&rows[k])));
    let (measures, sound) =
        Measures::quick([origin, direction], [a, b, c], None, Some(normal), true);
    let [x, y, z] = measures.unit_normal(None);
    let numbers = [measures.t, measures.u, measures.v, x, y, z].each(I::F64::to_array);
    let mut hits = 0;
    for lane in set_lanes(lanes & sound).map(|lane| lane % N) {
        let ([t, u, v, x, y, z], ray) = (numbers.each_ref().each(|row| row[lane]), &rays[lane]);
        if (ray.t_min < t) & (t < ray.t_max) & (0.0 < t) & (0.0 < u) & (0.0 < v) & (u + v < 1.0) {
            let mut hit = Hit::default();
            (hit.t, hit.u, hit.v, hit.normal) = (t, u, v, [x, y, z]);
            hit.id = nearest.id.lane(lane);
            hit.flags = (nearest.details.lane(lane) >> 31) * HIT_FRONT;
            put(lane, hit);
            hits |= 1 << lane;
        }
    }
    hits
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
        for (quad, slots) in hits.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            for (lane, slot) in (0..4).map(|k| 4 * quad + k).zip(slots) {
                let hit = slot.write(H::new(Hit::default(), self.instance.lane(lane)));
                let numbers = std::ptr::from_mut(hit.hit()).cast::<[f32; 4]>();
                // SAFETY: a hit is these eight numbers in this order, and any bits make one.
                unsafe {
                    numbers.write(places.of_lane(lane));
                    numbers.add(1).write(normals.of_lane(lane));
                }
            }
        }
        // SAFETY: the loop has written each.
        unsafe { &*std::ptr::from_ref(hits).cast() }
    }
}
