//! Half a leaf's triangles, in lanes of doubles.

use crate::NO_ID;
use crate::array::Each;
use crate::bvh::LeafRef;
use crate::geometry::{Leaf, Rows, TriangleTree};
use crate::real::{Float, Precision, widened};
use crate::simd::{Isa, Lanes, prefetch_all};
use crate::vector::Vector;

pub(super) trait Doubles: Lanes<f64, 4> {}

impl<F: Lanes<f64, 4>> Doubles for F {}

/// By corner and axis, with a triangle in each lane.
pub(super) type Triangles<F> = [[F; 3]; 3];

pub(super) struct Half<'a, I: Isa> {
    ids: &'a [u32; 4],
    /// In true coordinates.
    pub(super) corners: Triangles<I::F64x4>,
}

/// The halves of a leaf that hold a triangle which can be hit.
#[inline(always)]
pub(super) fn halves(leaf: &Leaf) -> impl Iterator<Item = usize> + use<> {
    0..1 + usize::from(leaf.ids[4..] != [NO_ID; 4])
}

impl<'a, I: Isa> Half<'a, I> {
    #[inline(always)]
    pub(super) fn of(mesh: &TriangleTree, leaf: LeafRef<'a, Leaf>, half: usize) -> Self {
        let corners = match &mesh.bvh {
            Precision::Floats(_) => load(&leaf.corners, half % 2),
            Precision::Doubles(bvh) => load(&bvh.extras()[leaf.index() as usize], half % 2),
        };
        Self {
            ids: &leaf.get().ids.as_chunks().0[half % 2],
            corners,
        }
    }

    /// A mask of the lanes that hold no triangle.
    #[inline(always)]
    pub(super) fn is_spare(&self) -> I::F64x4 {
        Lanes::load(
            &self
                .ids
                .each(|id| f64::from_bits(u64::from(id == NO_ID).wrapping_neg())),
        )
    }

    /// A bit for each lane that holds a triangle.
    #[inline(always)]
    pub(super) fn used(&self) -> u32 {
        self.is_spare().bits() ^ 0xf
    }

    #[inline(always)]
    pub(super) fn triangle(&self, lane: usize) -> [Vector; 3] {
        let corner = |[x, y, z]: &[[f64; 4]; 3]| [x[lane % 4], y[lane % 4], z[lane % 4]];
        let [a, b, c] = &stored(self.corners);
        [corner(a), corner(b), corner(c)]
    }

    #[inline(always)]
    pub(super) fn id(&self, lane: usize) -> u32 {
        self.ids[lane % 4]
    }
}

#[inline(always)]
fn load<T: Float, F: Doubles>(rows: &Rows<T>, half: usize) -> Triangles<F> {
    let row = |k: usize| &rows[k % 3][k / 3].as_chunks().0[half];
    let rows: [[[f64; 4]; 3]; 3] =
        wide::bytemuck::cast(widened::<T, 4, 9>([0, 1, 2, 3, 4, 5, 6, 7, 8].each(row)));
    rows.each(inlined!(
        |corner: [[f64; 4]; 3]| corner.each(inlined!(|row| F::load(&row)))
    ))
}

/// Asks for the cache lines that hold a leaf's ids and true corners.
#[inline(always)]
pub(super) fn prefetch_leaf(mesh: &TriangleTree, leaf: LeafRef<'_, Leaf>) {
    prefetch_all(leaf.get());
    if let Precision::Doubles(bvh) = &mesh.bvh {
        prefetch_all(bvh.extras().as_ptr().wrapping_add(leaf.index() as usize));
    }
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
