//! A mesh's triangles as a BVH's primitives: their boxes, and their leaves.

use std::array::from_fn;

use super::reader::{Given, Reader, run_of};
use super::shapes::Shapes;
use crate::bvh::{Aabb, Contents, Place, Primitives};
use crate::geometry::{LEAF, Leaf, Rows};
use crate::ray::Frame;
use crate::real::{Float, max, min};
use crate::simd::{Isa, Lanes, Mask, bits_of, ends, reduce, to_floats};
use crate::{Each, NO_ID, Real};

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
        let local = each!(|axis| each!(corners[axis], |row| {
            let row = (I::F64x8::load(&row) - splat(frame.centre[axis])) * splat(frame.scale);
            // Only a triangle of zero area can lie outside the frame.
            let row = row.max(splat(-2.0)).min(splat(2.0));
            row.to_array().each(f32::of)
        }));
        (local, *corners)
    }
}

type Packing<T> = (Leaf, <T as Packed>::Extra, Contents);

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
        let runs = (first..).step_by(LEAF).zip(places.chunks_mut(LEAF));
        dispatch!(|isa| for (first, places) in runs {
            self.reader.read(&run_of(first, last), given);
            self.place_run(isa, given, first, places);
        });
    }

    fn prefetch(&self, numbers: &[u32]) {
        self.reader.prefetch(numbers);
    }

    fn pack(&self, leaves: &[&[u32]], mut put: impl FnMut(Leaf, T::Extra, Contents)) {
        let given = &mut Given::default();
        dispatch!(|isa| for numbers in leaves {
            let lanes = from_fn(|lane| numbers[lane.min(numbers.len() - 1)]);
            self.reader.read(&lanes, given);
            let (leaf, extra, contents) = self.pack_leaf(isa, given, numbers.len());
            put(leaf, extra, contents);
        });
    }
}

impl<T: Packed> Input<'_, T> {
    #[inline(always)]
    fn place_run<I: Isa>(&self, _: I, given: &mut Given<T>, first: usize, places: &mut [Place]) {
        let shapes = Shapes::<I>::new(given);
        let (used, _) = shapes.areas();
        let (corners, _) = T::pack::<I>(&given.corners, &self.frame);
        let ends = each!(boxes::<I>(&corners), |ends| ends.each(Lanes::to_array));
        for (lane, place) in places.iter_mut().enumerate() {
            let [low, high] = [0, 1].each(|side| ends.each(|ends| ends[side][lane % LEAF]));
            *place = match shapes.dropped >> lane & 1 {
                0 => Place::of(Aabb { low, high }, used >> lane & 1 == 0),
                _ => Place::nowhere(first + lane),
            };
        }
    }

    #[inline(always)]
    fn pack_leaf<I: Isa>(&self, _: I, given: &mut Given<T>, count: usize) -> Packing<T> {
        let shapes = Shapes::<I>::new(given);
        let (with_area, areas) = shapes.areas();
        let (corners, extra) = T::pack::<I>(&given.corners, &self.frame);
        let used = with_area & ((1 << count) - 1);
        let has_id = |lane: usize| used >> lane & 1 != 0;
        let ids = from_fn(|lane| if has_id(lane) { given.ids[lane] } else { NO_ID });

        let is_used = Mask::from_fn(has_id);
        let reduced = inlined!(|lanes: I::F32x8, none: f32, pick: fn(f32, f32) -> f32| {
            reduce(is_used.select(lanes, Lanes::splat(none)).to_array(), pick)
        });
        let ends = boxes::<I>(&corners);
        let low = each!(ends, |[low, _]| reduced(low, f32::INFINITY, min));
        let high = each!(ends, |[_, high]| reduced(high, f32::NEG_INFINITY, max));
        let mut bounds = Aabb { low, high };
        if T::IS_ROUNDED {
            bounds = bounds.stepped_outward();
        }
        let [x, y, z] = each!(|axis| shapes.flat(axis) | used ^ 0xff);
        let sets = [0, x, y, x | y, z, x | z, y | z, x | y | z];
        let areas = to_floats(areas * Lanes::splat(self.frame.scale * self.frame.scale));
        let contents = Contents {
            bounds,
            flat: bits_of(8, |axes| sets[axes] == 0xff) as u8,
            surface_area: reduced(areas, 0.0, |a, b| a + b).into(),
        };
        (Leaf { corners, ids }, extra, contents)
    }
}

/// For each axis, the low and the high end of each lane's box.
#[inline(always)]
fn boxes<I: Isa>(corners: &Rows<f32>) -> [[I::F32x8; 2]; 3] {
    each!(|axis| ends(each!(|k| I::F32x8::load(&corners[axis][k]))))
}
