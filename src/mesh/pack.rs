//! A mesh's triangles as a BVH's primitives: their boxes, and their leaves.

use std::array::from_fn;

use wide::f32x4;

use super::leaf::{DoubleLeaf, FloatLeaf};
use super::reader::{BATCH, Given, Reader, read_run};
use super::{Frame, LEAF};
use crate::Real;
use crate::bvh::{Aabb, Contents, Place, Primitives, WIDE};
use crate::packet::FilterRows;
use crate::packet::quad::{Corners, Quad, narrowed, three};
use crate::simd::{Isa, Lanes, set_lanes};

/// How triangles of one precision go into a BVH's coordinates and leaves.
pub(super) trait Packer: Copy + Sync {
    type Real: Real;
    type Leaf: Copy;

    fn scale(self) -> f64;
    /// True coordinates on an axis, in the BVH's.
    fn local<V: Lanes<f64, LEAF>>(self, row: V, axis: usize) -> [f32; LEAF];
    /// Makes up for the rounding of [`Self::local`].
    fn outward(bounds: Aabb) -> Aabb;
    /// `rows.v0` is from [`Self::local`]. Each lane in `spare` is left empty but for its corners,
    /// since a triangle of zero area may close a mesh.
    fn leaf(rows: FilterRows<f32, LEAF>, corners: Corners<Self::Real>, spare: u32) -> Self::Leaf;
}

#[derive(Clone, Copy)]
pub(super) struct Floats;

impl Packer for Floats {
    type Real = f32;
    type Leaf = FloatLeaf;

    #[inline(always)]
    fn scale(self) -> f64 {
        1.0
    }

    #[inline(always)]
    fn local<V: Lanes<f64, LEAF>>(self, row: V, _: usize) -> [f32; LEAF] {
        narrowed(row.to_array())
    }

    #[inline(always)]
    fn outward(bounds: Aabb) -> Aabb {
        bounds
    }

    #[inline(always)]
    fn leaf(rows: FilterRows<f32, LEAF>, corners: Corners<f32>, spare: u32) -> FloatLeaf {
        let mut leaf = FloatLeaf::from_rows(rows, corners, spare);
        [leaf.rows.v0, leaf.v1, leaf.v2] = corners;
        leaf
    }
}

impl Packer for Frame {
    type Real = f64;
    type Leaf = DoubleLeaf;

    #[inline(always)]
    fn scale(self) -> f64 {
        self.scale
    }

    #[inline(always)]
    fn local<V: Lanes<f64, LEAF>>(self, row: V, axis: usize) -> [f32; LEAF] {
        let local = (row - V::splat(self.centre[axis])) * V::splat(self.scale);
        // Only a triangle of zero area can lie outside the frame.
        narrowed(local.max(V::splat(-2.0)).min(V::splat(2.0)).to_array())
    }

    #[inline(always)]
    fn outward(bounds: Aabb) -> Aabb {
        bounds.stepped_outward()
    }

    #[inline(always)]
    fn leaf(rows: FilterRows<f32, LEAF>, corners: Corners<f64>, spare: u32) -> DoubleLeaf {
        let mut leaf = DoubleLeaf { rows, corners };
        for lane in set_lanes(spare) {
            leaf.rows.clear(lane % LEAF);
        }
        leaf
    }
}

/// Triangles that have been surveyed.
pub(super) struct Input<'a, P: Packer> {
    pub(super) reader: &'a dyn Reader<P::Real>,
    pub(super) packer: P,
}

impl<P: Packer> Primitives for Input<'_, P> {
    type Leaf = P::Leaf;
    const LEAF_SIZE: usize = LEAF;

    fn count(&self) -> usize {
        self.reader.count()
    }

    fn place(&self, first: usize, places: &mut [Place]) {
        dispatch!(|isa| self.place_in_lanes(isa, first, places));
    }

    fn prefetch(&self, numbers: &[u32]) {
        self.reader.prefetch(numbers);
    }

    fn pack(&self, leaves: &[&[u32]], mut put: impl FnMut(P::Leaf, Contents)) {
        const { assert!(WIDE <= BATCH) };
        let (mut numbers, mut quads) = ([[0; LEAF]; BATCH], [Given::default(); BATCH]);
        for (numbers, leaf) in numbers.iter_mut().zip(leaves) {
            *numbers = from_fn(|lane| leaf[lane.min(leaf.len() - 1)]);
        }
        // The survey has seen the indices and the ids.
        self.reader.read(&numbers[..leaves.len()], &mut quads);
        let quads = &quads;
        dispatch!(|isa| for (given, leaf) in quads.iter().zip(leaves) {
            let (leaf, contents) = self.pack_in_lanes(isa, given, leaf.len());
            put(leaf, contents);
        });
    }
}

impl<P: Packer> Input<'_, P> {
    #[inline(always)]
    fn place_in_lanes<I: Isa>(&self, _: I, first: usize, places: &mut [Place]) {
        let mut quads = [Given::default(); BATCH];
        for (first, places) in (first..)
            .step_by(LEAF * BATCH)
            .zip(places.chunks_mut(LEAF * BATCH))
        {
            let read =
                read_run(self.reader, first..first + places.len(), &mut quads).unwrap_or_default();
            for ((first, places), given) in (first..)
                .step_by(LEAF)
                .zip(places.chunks_mut(LEAF))
                .zip(read)
            {
                self.place_quad::<I>(given, first, places);
            }
        }
    }

    #[inline(always)]
    fn place_quad<I: Isa>(&self, given: &Given<P::Real>, first: usize, places: &mut [Place]) {
        let quad = Quad::<I>::new(&given.corners);
        let (used, [low, high]) = (quad.with_area().bits(), self.boxes(&quad));
        for (lane, place) in places.iter_mut().enumerate() {
            let mut bounds = Aabb {
                low: xyz(low[lane % LEAF]),
                high: xyz(high[lane % LEAF]),
            };
            if quad.dropped >> lane & 1 != 0 {
                // Its number is the only hint of where a refit may put it.
                let x = (first + lane) as f32;
                (bounds.low, bounds.high) = ([x, 0.0, 0.0], [x + 1.0, 1.0, 1.0]);
            }
            *place = Place {
                bounds,
                idle: used >> lane & 1 == 0,
            };
        }
    }

    /// Each triangle's low corner, and its high one.
    #[inline(always)]
    fn boxes<I: Isa>(&self, quad: &Quad<I>) -> [[f32x4; LEAF]; 2] {
        let low = three!(|axis| f32x4::from_array(self.packer.local(quad.ends(axis)[0], axis)));
        let high = three!(|axis| f32x4::from_array(self.packer.local(quad.ends(axis)[1], axis)));
        [
            f32x4::transpose([low[0], low[1], low[2], low[2]]),
            f32x4::transpose([high[0], high[1], high[2], high[2]]),
        ]
    }

    #[inline(always)]
    fn pack_in_lanes<I: Isa>(
        &self,
        _: I,
        given: &Given<P::Real>,
        count: usize,
    ) -> (P::Leaf, Contents) {
        let quad = Quad::<I>::new(&given.corners);
        let shape = quad.shape::<f32>(count, self.packer.scale());
        let spare = shape.used.bits() ^ 0xf;
        let v0 = three!(|axis| self.packer.local(quad.corners[0][axis], axis));
        let rows = shape.rows(v0, given.ids);

        let [x, y, z] = three!(|axis| f32x4::from_array(rows.normal[axis]));
        let size = rows.size::<f32x4>();
        let covers = ((x * x + y * y + z * z).sqrt() * (size * size)).to_array();
        let [low, high] = self.boxes(&quad);
        let (mut all, mut cover) = (
            [f32x4::splat(f32::INFINITY), f32x4::splat(f32::NEG_INFINITY)],
            0.0,
        );
        for lane in 0..LEAF {
            if spare >> lane & 1 == 0 {
                all = [all[0].fast_min(low[lane]), all[1].fast_max(high[lane])];
                cover += covers[lane];
            }
        }
        let [x, y, z] = three!(|axis| quad.flat(axis) | spare);
        let sets = [0, x, y, x | y, z, x | z, y | z, x | y | z];
        let contents = Contents {
            bounds: P::outward(Aabb {
                low: xyz(all[0]),
                high: xyz(all[1]),
            }),
            flat: (0..8).fold(0, |flat, axes| flat | u8::from(sets[axes] == 0xf) << axes),
            cover: cover.into(),
        };
        (P::leaf(rows, given.corners, spare), contents)
    }
}

#[inline(always)]
fn xyz(vector: f32x4) -> [f32; 3] {
    let [x, y, z, _] = vector.to_array();
    [x, y, z]
}
