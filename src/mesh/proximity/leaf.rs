//! A leaf's triangles in lanes of doubles, and vectors of such lanes.

use crate::bvh::Child;
use crate::mesh::MeshData;
use crate::packet::FilterRows;
use crate::simd::{Isa, Lanes};
use crate::vector::Vector;

pub(super) trait Doubles: Lanes<f64, 4> {}

impl<F: Lanes<f64, 4>> Doubles for F {}

pub(super) struct Leaf<'a> {
    pub(super) rows: &'a FilterRows<f32, 4>,
    /// By corner, axis and lane.
    pub(super) corners: [[[f64; 4]; 3]; 3],
}

impl<'a> Leaf<'a> {
    /// # Safety
    /// `leaf` is a leaf of this mesh's BVH.
    #[inline(always)]
    pub(super) unsafe fn of(mesh: &'a MeshData, leaf: Child) -> Self {
        // SAFETY: the caller's promise is the same.
        let (rows, corners) = unsafe { (mesh.rows(leaf), mesh.corners(leaf)) };
        Self { rows, corners }
    }

    /// A bit for each lane that holds a triangle.
    #[inline(always)]
    pub(super) fn used<I: Isa>(&self) -> u32 {
        I::F32x4::load(&self.rows.sizes).bits() ^ 0xf
    }

    #[inline(always)]
    pub(super) fn lanes<F: Doubles>(&self) -> [[F; 3]; 3] {
        let [a, b, c] = &self.corners;
        [load(a), load(b), load(c)]
    }

    #[inline(always)]
    pub(super) fn triangle(&self, lane: usize) -> [Vector; 3] {
        let corner = |[x, y, z]: &[[f64; 4]; 3]| [x[lane % 4], y[lane % 4], z[lane % 4]];
        let [a, b, c] = &self.corners;
        [corner(a), corner(b), corner(c)]
    }

    #[inline(always)]
    pub(super) fn id(&self, lane: usize) -> u32 {
        self.rows.ids[lane % 4]
    }
}

#[inline(always)]
fn load<F: Doubles>([x, y, z]: &[[f64; 4]; 3]) -> [F; 3] {
    [F::load(x), F::load(y), F::load(z)]
}

#[inline(always)]
pub(super) fn splat<F: Doubles>([x, y, z]: Vector) -> [F; 3] {
    [F::splat(x), F::splat(y), F::splat(z)]
}

#[inline(always)]
pub(super) fn minus<F: Doubles>(a: [F; 3], b: [F; 3]) -> [F; 3] {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

/// `a - b * factor`.
#[inline(always)]
pub(super) fn minus_scaled<F: Doubles>(a: [F; 3], b: [F; 3], factor: F) -> [F; 3] {
    [
        b[0].neg_mul_add(factor, a[0]),
        b[1].neg_mul_add(factor, a[1]),
        b[2].neg_mul_add(factor, a[2]),
    ]
}

#[inline(always)]
pub(super) fn dot<F: Doubles>(a: [F; 3], b: [F; 3]) -> F {
    a[2].mul_add(b[2], a[1].mul_add(b[1], a[0] * b[0]))
}

#[inline(always)]
pub(super) fn cross<F: Doubles>(a: [F; 3], b: [F; 3]) -> [F; 3] {
    [
        a[1].mul_sub(b[2], a[2] * b[1]),
        a[2].mul_sub(b[0], a[0] * b[2]),
        a[0].mul_sub(b[1], a[1] * b[0]),
    ]
}
