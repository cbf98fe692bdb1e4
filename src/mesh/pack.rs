//! A mesh's triangles as a BVH's primitives: their boxes, and their leaves.

use std::array::from_fn;

use super::reader::{Given, Reader, run_of};
use super::shapes::{Shapes, ends};
use crate::array::Each;
use crate::bvh::{Aabb, Contents, Place, Primitives};
use crate::geometry::{LEAF, Leaf, Rows};
use crate::ray::Frame;
use crate::real::{Float, max, min};
use crate::simd::{Isa, Lanes, Mask, to_floats};
use crate::{NO_ID, Real};

/// How triangles of one precision go into a BVH's coordinates and leaves.
pub(super) trait Packed: Real {
    type Extra: Copy + Send;
    const IS_ROUNDED: bool;

    /// The corners in the BVH's coordinates, and what is kept beside them.
    fn pack<I: Isa>(corners: &Rows<Self>, frame: &Frame) -> (Rows<f32>, Self::Extra);
}

impl Packed for f32 {
    type Extra = ();
    const IS_ROUNDED: bool = false;

    #[inline(always)]
    fn pack<I: Isa>(corners: &Rows<f32>, _: &Frame) -> (Rows<f32>, ()) {
        (*corners, ())
    }
}

impl Packed for f64 {
    type Extra = Rows<f64>;
    const IS_ROUNDED: bool = true;

    #[inline(always)]
    fn pack<I: Isa>(corners: &Rows<f64>, frame: &Frame) -> (Rows<f32>, Rows<f64>) {
        let splat = I::F64x8::splat;
        let mut local = [[[0.0; LEAF]; 3]; 3];
        for axis in 0..3 {
            for (local, row) in local[axis].iter_mut().zip(&corners[axis]) {
                let row = (I::F64x8::load(row) - splat(frame.centre[axis])) * splat(frame.scale);
                // Only a triangle of zero area can lie outside the frame.
                let row = row.max(splat(-2.0)).min(splat(2.0));
                *local = row.to_array().each(f32::of);
            }
        }
        (local, *corners)
    }
}

/// Triangles that have been checked.
pub(super) struct Input<'a, T: Real> {
    pub(super) reader: &'a dyn Reader<T>,
    pub(super) frame: Frame,
}

impl<T: Packed> Primitives for Input<'_, T> {
    type Leaf = Leaf;
    type Extra = T::Extra;
    const LEAF_SIZE: usize = LEAF;

    fn count(&self) -> usize {
        self.reader.count()
    }

    fn place(&self, first: usize, places: &mut [Place]) {
        let (last, given) = (first + places.len() - 1, &mut Given::default());
        dispatch!(
            |isa| for (first, places) in (first..).step_by(LEAF).zip(places.chunks_mut(LEAF)) {
                self.reader.read(&run_of(first, last), given);
                self.place_in_lanes(isa, given, first, places);
            }
        );
    }

    fn prefetch(&self, numbers: &[u32]) {
        self.reader.prefetch(numbers);
    }

    fn pack(&self, leaves: &[&[u32]], mut put: impl FnMut(Leaf, T::Extra, Contents)) {
        let given = &mut Given::default();
        dispatch!(|isa| for numbers in leaves {
            self.reader
                .read(&from_fn(|lane| numbers[lane.min(numbers.len() - 1)]), given);
            let (leaf, extra, contents) = self.pack_in_lanes(isa, given, numbers.len());
            put(leaf, extra, contents);
        });
    }
}

impl<T: Packed> Input<'_, T> {
    #[inline(always)]
    fn place_in_lanes<I: Isa>(
        &self,
        _: I,
        given: &mut Given<T>,
        first: usize,
        places: &mut [Place],
    ) {
        let shapes = Shapes::<I>::new(given);
        let (used, _) = shapes.areas();
        let (corners, _) = T::pack::<I>(&given.corners, &self.frame);
        let ends =
            boxes::<I>(&corners).each(inlined!(|ends: [I::F32x8; 2]| ends.each(Lanes::to_array)));
        for (lane, place) in places.iter_mut().enumerate() {
            let [mut low, mut high] = [0, 1].each(|side| ends.each(|ends| ends[side][lane % LEAF]));
            if shapes.dropped >> lane & 1 != 0 {
                // Its number is the only hint of where a refit may put it.
                let x = (first + lane) as f32;
                (low, high) = ([x, 0.0, 0.0], [x + 1.0, 1.0, 1.0]);
            }
            *place = Place {
                bounds: Aabb { low, high },
                idle: used >> lane & 1 == 0,
            };
        }
    }

    #[inline(always)]
    fn pack_in_lanes<I: Isa>(
        &self,
        _: I,
        given: &mut Given<T>,
        count: usize,
    ) -> (Leaf, T::Extra, Contents) {
        let shapes = Shapes::<I>::new(given);
        let (with_area, areas) = shapes.areas();
        let (corners, extra) = T::pack::<I>(&given.corners, &self.frame);
        let used = with_area & ((1 << count) - 1);
        let has_id = |lane: usize| used >> lane & 1 != 0;
        let ids = from_fn(|lane| if has_id(lane) { given.ids[lane] } else { NO_ID });

        let is_used = Mask::from_fn(has_id);
        let reduced = inlined!(|lanes: I::F32x8, none: f32, pick: fn(f32, f32) -> f32| {
            let [a, b, c, d, e, f, g, h] = is_used.select(lanes, Lanes::splat(none)).to_array();
            pick(pick(pick(a, e), pick(c, g)), pick(pick(b, f), pick(d, h)))
        });
        let ends = boxes::<I>(&corners);
        let lowest = inlined!(|[low, _]: [I::F32x8; 2]| reduced(low, f32::INFINITY, min));
        let highest = inlined!(|[_, high]: [I::F32x8; 2]| reduced(high, f32::NEG_INFINITY, max));
        let (low, high) = (ends.each(lowest), ends.each(highest));
        let mut bounds = Aabb { low, high };
        if T::IS_ROUNDED {
            bounds = bounds.stepped_outward();
        }
        let [x, y, z] = [0, 1, 2].each(inlined!(|axis| shapes.flat(axis) | used ^ 0xff));
        let sets = [0, x, y, x | y, z, x | z, y | z, x | y | z];
        let areas = to_floats(areas * Lanes::splat(self.frame.scale * self.frame.scale));
        let contents = Contents {
            bounds,
            flat: (0..8).fold(0, |flat, axes| flat | u8::from(sets[axes] == 0xff) << axes),
            surface_area: reduced(areas, 0.0, |a, b| a + b).into(),
        };
        (Leaf { corners, ids }, extra, contents)
    }
}

/// For each axis, the low and the high end of each lane's box.
#[inline(always)]
fn boxes<I: Isa>(corners: &Rows<f32>) -> [[I::F32x8; 2]; 3] {
    let load = inlined!(|row| I::F32x8::load(&row));
    corners.each(inlined!(|rows: [[f32; LEAF]; 3]| ends(rows.each(load))))
}
