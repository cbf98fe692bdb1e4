//! A leaf's triangles in lanes of doubles.

use crate::bvh::Child;
use crate::mesh::MeshData;
use crate::mesh::leaf::{DoubleLeaf, FloatLeaf};
use crate::packet::FilterRows;
use crate::simd::{Isa, Lanes, prefetch};
use crate::vector::Vector;

pub(super) trait Doubles: Lanes<f64, 4> {}

impl<F: Lanes<f64, 4>> Doubles for F {}

/// By corner and axis, with a triangle in each lane.
pub(super) type Triangles<F> = [[F; 3]; 3];

pub(super) struct Leaf<'a, I: Isa> {
    pub(super) rows: &'a FilterRows<f32, 4>,
    /// In true coordinates.
    pub(super) corners: Triangles<I::F64x4>,
}

impl<'a, I: Isa> Leaf<'a, I> {
    /// # Safety
    /// `leaf` is a leaf of this mesh's BVH.
    #[inline(always)]
    pub(super) unsafe fn of(mesh: &'a MeshData, leaf: Child) -> Self {
        if mesh.frame.is_some() {
            // SAFETY: a mesh with a frame has these leaves.
            let DoubleLeaf {
                rows,
                corners: [a, b, c],
            } = unsafe { mesh.bvh.nodes().leaf(leaf) };
            let corners = [load(a), load(b), load(c)];
            return Self { rows, corners };
        }
        // SAFETY: any other has these.
        let FloatLeaf { rows, v1, v2 } = unsafe { mesh.bvh.nodes().leaf(leaf) };
        let corners = match has_subnormal::<I::F32x4>([&rows.v0, v1, v2]) {
            false => [widened(&rows.v0), widened(v1), widened(v2)],
            true => {
                // SAFETY: the caller's promise is the same.
                let [a, b, c] = &unsafe { widened_with_care(mesh, leaf) };
                [load(a), load(b), load(c)]
            }
        };
        Self { rows, corners }
    }

    /// Negative in the lanes that hold no triangle.
    #[inline(always)]
    pub(super) fn sizes(&self) -> I::F64x4 {
        widened_row(&self.rows.sizes)
    }

    /// A bit for each lane that holds a triangle.
    #[inline(always)]
    pub(super) fn used(&self) -> u32 {
        I::F32x4::load(&self.rows.sizes).bits() ^ 0xf
    }

    #[inline(always)]
    pub(super) fn triangle(&self, lane: usize) -> [Vector; 3] {
        let corner = |[x, y, z]: &[[f64; 4]; 3]| [x[lane % 4], y[lane % 4], z[lane % 4]];
        let [a, b, c] = &stored(self.corners);
        [corner(a), corner(b), corner(c)]
    }

    #[inline(always)]
    pub(super) fn id(&self, lane: usize) -> u32 {
        self.rows.ids[lane % 4]
    }
}

/// Asks for the cache lines that hold a leaf's sizes and corners.
#[inline(always)]
pub(super) fn prefetch_leaf(mesh: &MeshData, leaf: Child) {
    let start = mesh.bvh.base().wrapping_add(leaf.0 as usize / 2 * 64);
    let ask = |line: usize| prefetch(start.wrapping_add(64 * line));
    ask(0);
    (3..5).for_each(ask);
    if mesh.frame.is_some() {
        (5..8).for_each(ask);
    }
}

/// Whether flush-to-zero would misread a coordinate.
#[inline(always)]
fn has_subnormal<F: Lanes<f32, 4>>(corners: [&[[f32; 4]; 3]; 3]) -> bool {
    let mut fractions = F::splat(1.0);
    for [x, y, z] in corners {
        for magnitude in [F::load(x).abs(), F::load(y).abs(), F::load(z).abs()] {
            fractions = fractions | (magnitude & magnitude.lt(F::splat(f32::MIN_POSITIVE)));
        }
    }
    F::splat(1.0).lt(fractions).bits() != 0
}

/// # Safety
/// As for [`Leaf::of`].
#[cold]
#[inline(never)]
unsafe fn widened_with_care(mesh: &MeshData, leaf: Child) -> [[[f64; 4]; 3]; 3] {
    // SAFETY: the caller's promise is the same.
    unsafe { mesh.corners(leaf) }
}

#[inline(always)]
fn widened<F: Doubles>([x, y, z]: &[[f32; 4]; 3]) -> [F; 3] {
    [widened_row(x), widened_row(y), widened_row(z)]
}

#[inline(always)]
fn widened_row<F: Doubles>(&[a, b, c, d]: &[f32; 4]) -> F {
    F::load(&[a.into(), b.into(), c.into(), d.into()])
}

/// By corner, axis and lane.
#[inline(always)]
pub(super) fn stored<F: Doubles>(triangles: Triangles<F>) -> [[[f64; 4]; 3]; 3] {
    let mut rows = [[[0.0; 4]; 3]; 3];
    for (rows, [x, y, z]) in rows.iter_mut().zip(triangles) {
        *rows = [x.to_array(), y.to_array(), z.to_array()];
    }
    rows
}

#[inline(always)]
fn load<F: Doubles>([x, y, z]: &[[f64; 4]; 3]) -> [F; 3] {
    [F::load(x), F::load(y), F::load(z)]
}
