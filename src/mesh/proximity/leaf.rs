//! A leaf's triangles, in lanes of doubles.

use crate::NO_ID;
use crate::array::Each;
use crate::bvh::LeafRef;
use crate::exact::Affine;
use crate::geometry::{LEAF, Leaf, Rows, TriangleTree};
use crate::real::{Float, Precision, widened};
use crate::simd::vectors::{dot, splat};
use crate::simd::{Isa, LanesOf, Mask, prefetch_all};
use crate::vector::Vector;

pub(super) trait Doubles: LanesOf<f64, LEAF> {}

impl<F: LanesOf<f64, LEAF>> Doubles for F {}

/// By corner and axis, with a triangle in each lane.
pub(super) type Triangles<F> = [[F; 3]; 3];

pub(super) struct LeafLanes<'a, I: Isa> {
    leaf: &'a Leaf,
    /// In true coordinates.
    pub(super) corners: Triangles<I::F64x8>,
}

impl<'a, I: Isa> LeafLanes<'a, I> {
    #[inline(always)]
    pub(super) fn of(mesh: &TriangleTree, leaf: LeafRef<'a, Leaf>) -> Self {
        let corners = true_corners(mesh, leaf, 0);
        let leaf = leaf.get();
        Self { leaf, corners }
    }

    /// Puts `spare` in the lanes that hold no triangle.
    #[inline(always)]
    pub(super) fn or_spare(&self, values: I::F64x8, spare: f64) -> I::F64x8 {
        or_spare(&self.leaf.ids, values, spare)
    }

    /// A bit for each lane that holds a triangle.
    #[inline(always)]
    pub(super) fn used(&self) -> u32 {
        self.leaf.used::<I>([NO_ID; 2])
    }

    #[inline(always)]
    pub(super) fn triangle(&self, lane: usize) -> [Vector; 3] {
        in_lane(&stored(self.corners), lane)
    }

    #[inline(always)]
    pub(super) fn id(&self, lane: usize) -> u32 {
        self.leaf.ids[lane % LEAF]
    }
}

/// One of a leaf's blocks of `N` triangles.
#[inline(always)]
pub(super) fn true_corners<const N: usize, F: LanesOf<f64, N>>(
    mesh: &TriangleTree,
    leaf: LeafRef<'_, Leaf>,
    block: usize,
) -> Triangles<F> {
    match &mesh.bvh {
        Precision::Floats(_) => load(&leaf.corners, block),
        Precision::Doubles(bvh) => load(&bvh.extras()[leaf.index() as usize], block),
    }
}

#[inline(always)]
fn load<T: Float, const N: usize, F: LanesOf<f64, N>>(
    rows: &Rows<T>,
    block: usize,
) -> Triangles<F> {
    let row = |k: usize| &rows[k % 3][k / 3].as_chunks().0[block % (LEAF / N)];
    let rows = widened::<T, N, 9>([0, 1, 2, 3, 4, 5, 6, 7, 8].each(row));
    let [a, b, c, d, e, f, g, h, i] = rows;
    loaded(&[[a, b, c], [d, e, f], [g, h, i]])
}

/// Puts `spare` in the lanes that have no id.
#[inline(always)]
pub(super) fn or_spare<const N: usize, F: LanesOf<f64, N>>(
    ids: &[u32; N],
    values: F,
    spare: f64,
) -> F {
    Mask::from_fn(|lane| ids[lane] == NO_ID).select(F::splat(spare), values)
}

/// Asks for the cache lines that hold a leaf and its true corners.
#[inline(always)]
pub(super) fn prefetch_leaf(mesh: &TriangleTree, leaf: LeafRef<'_, Leaf>) {
    prefetch_all(leaf.get());
    if let Precision::Doubles(bvh) = &mesh.bvh {
        prefetch_all(bvh.extras().as_ptr().wrapping_add(leaf.index() as usize));
    }
}

#[inline(always)]
pub(super) fn stored<const N: usize, F: LanesOf<f64, N>>(
    triangles: Triangles<F>,
) -> Triangles<[f64; N]> {
    let mut rows = [[[0.0; N]; 3]; 3];
    for (rows, [x, y, z]) in rows.iter_mut().zip(triangles) {
        *rows = [x.to_array(), y.to_array(), z.to_array()];
    }
    rows
}

#[inline(always)]
pub(super) fn loaded<const N: usize, F: LanesOf<f64, N>>(
    rows: &Triangles<[f64; N]>,
) -> Triangles<F> {
    let [a, b, c] = rows;
    let corner = inlined!(|[x, y, z]: &[[f64; N]; 3]| [F::load(x), F::load(y), F::load(z)]);
    [corner(a), corner(b), corner(c)]
}

#[inline(always)]
pub(super) fn in_lane<const N: usize>([a, b, c]: &Triangles<[f64; N]>, lane: usize) -> [Vector; 3] {
    let corner = |[x, y, z]: &[[f64; N]; 3]| [x[lane % N], y[lane % N], z[lane % N]];
    [corner(a), corner(b), corner(c)]
}

/// Each term of a coordinate takes at most four roundings.
#[inline(always)]
pub(super) fn placed<F: Doubles>([a, b, c]: Triangles<F>, affine: &Affine) -> Triangles<F> {
    let [x, y, z, shift] = affine.columns;
    let on =
        inlined!(|corner, k: usize| dot(splat([x[k], y[k], z[k]]), corner) + F::splat(shift[k]));
    let place = inlined!(|corner: [F; 3]| [on(corner, 0), on(corner, 1), on(corner, 2)]);
    [place(a), place(b), place(c)]
}
