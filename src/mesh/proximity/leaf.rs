//! A leaf's triangles, in lanes of doubles.

use crate::bvh::LeafRef;
use crate::exact::Affine;
use crate::exact::plane::Turns;
use crate::geometry::{LEAF, Leaf, Rows, TriangleTree};
use crate::real::{Float, Precision, widened};
use crate::simd::{Isa, Lanes, LanesOf, Mask, dot, prefetch_all, splat};
use crate::vector::{Vector, widen};
use crate::{Each, NO_ID};

pub(super) trait Doubles: LanesOf<f64, LEAF> {}

impl<F: LanesOf<f64, LEAF>> Doubles for F {}

/// By corner and axis, with a triangle in each lane.
pub(super) type CornerLanes<F> = [[F; 3]; 3];

pub(super) struct LeafLanes<'a, I: Isa> {
    leaf: &'a Leaf,
    /// In true coordinates.
    pub(super) corners: CornerLanes<I::F64x8>,
}

impl<'a, I: Isa> LeafLanes<'a, I> {
    #[inline(always)]
    pub(super) fn of(_: I, mesh: &TriangleTree, leaf: LeafRef<'a, Leaf>) -> Self {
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
}

/// One triangle of a leaf's true corners.
#[inline(always)]
pub(super) fn triangle_in(rows: Precision<&Rows<f32>, &Rows<f64>>, lane: usize) -> [Vector; 3] {
    each!(|k| match rows {
        Precision::Floats([x, y, z]) => widen([x[k][lane], y[k][lane], z[k][lane]]),
        Precision::Doubles([x, y, z]) => [x[k][lane], y[k][lane], z[k][lane]],
    })
}

/// One of a leaf's blocks of `N` triangles.
#[inline(always)]
pub(super) fn true_corners<const N: usize, F: LanesOf<f64, N>>(
    mesh: &TriangleTree,
    leaf: LeafRef<'_, Leaf>,
    block: usize,
) -> CornerLanes<F> {
    match &mesh.bvh {
        Precision::Floats(_) => load(&leaf.corners, block),
        Precision::Doubles(bvh) => load(&bvh.extras()[leaf.index() as usize], block),
    }
}

#[inline(always)]
fn load<const N: usize, F: LanesOf<f64, N>>(rows: &Rows<impl Float>, at: usize) -> CornerLanes<F> {
    let row = |k: usize| &rows[k % 3][k / 3].as_chunks::<N>().0[at % (LEAF / N)];
    let [a, b, c, d, e, f, g, h, i] = widened([0, 1, 2, 3, 4, 5, 6, 7, 8].each(row));
    loaded(&[[a, b, c], [d, e, f], [g, h, i]])
}

/// Puts `spare` in the lanes that have no id.
#[inline(always)]
pub(super) fn or_spare<const N: usize, F: LanesOf<f64, N>>(ids: &[u32; N], of: F, spare: f64) -> F {
    // Signed integers convert in one instruction.
    let number = |id: u32| f64::from(id.cast_signed());
    let is_spare = F::load(&ids.each(number)).eq(F::splat(number(NO_ID)));
    is_spare.select(F::splat(spare), of)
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
pub(super) fn stored<F: Lanes>(triangles: CornerLanes<F>) -> CornerLanes<F::Array> {
    each!(triangles, |corner| corner.each(F::to_array))
}

#[inline(always)]
pub(super) fn loaded<F: Lanes>(rows: &CornerLanes<F::Array>) -> CornerLanes<F> {
    each!(|k| each!(|axis| F::load(&rows[k][axis])))
}

#[inline(always)]
pub(super) fn in_lane<const N: usize>(rows: &CornerLanes<[f64; N]>, lane: usize) -> [Vector; 3] {
    each!(|k| each!(|axis| rows[k][axis][lane % N]))
}

/// Each term of a coordinate takes at most four roundings.
#[inline(always)]
pub(super) fn placed<F: Doubles>([a, b, c]: CornerLanes<F>, affine: &Affine) -> CornerLanes<F> {
    let (rows, shift) = (affine.rows(), affine.columns[3]);
    let place = inlined!(|corner| each!(|k| dot(splat(rows[k]), corner) + F::splat(shift[k])));
    [place(a), place(b), place(c)]
}

/// Triangles and a point, as seen from above.
pub(super) struct FromAbove<F> {
    /// How the edge across from each corner turns about the point.
    pub(super) turns: [Turns<F>; 3],
    /// The lanes where the point is surely beside the triangle, and those where it is surely within.
    pub(super) beside: Mask<F>,
    pub(super) within: Mask<F>,
}

impl<F: Doubles> FromAbove<F> {
    #[inline(always)]
    pub(super) fn new([a, b, c]: CornerLanes<F>, [x, y, _]: [F; 3]) -> Self {
        let turn = inlined!(|p: [F; 3], q: [F; 3]| Turns::new([p[0], p[1]], [q[0], q[1]], [x, y]));
        let turns = [turn(b, c), turn(c, a), turn(a, b)];
        let (left, right) = (turns.each(Turns::left), turns.each(Turns::right));
        Self {
            turns,
            beside: (left[0] | left[1] | left[2]) & (right[0] | right[1] | right[2]),
            within: (left[0] & left[1] & left[2]) | (right[0] & right[1] & right[2]),
        }
    }
}
