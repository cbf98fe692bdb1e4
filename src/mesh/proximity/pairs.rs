//! The pairs of triangles that cross: between two meshes, or within one.

use std::ops::ControlFlow;

use super::leaf::{LeafLanes, prefetch_leaf};
use super::separation::undecided;
use crate::bvh::LeafRef;
use crate::bvh::traverse::BoxMap;
use crate::error::error;
use crate::error_bounds::BOX_MAP_BOUND;
use crate::exact::corners::{Corners, RoundedAffine};
use crate::exact::{Affine, triangles};
use crate::geometry::{LEAF, Leaf, TriangleTree};
use crate::mesh::MeshData;
use crate::real::Float;
use crate::simd::{Isa, set_bits};
use crate::vector::{Vector, abs, dot, plus, scaled};
use crate::work::{self, Step};
use crate::{Mesh, Result};

type Visit<'a> = &'a mut dyn FnMut(u32, u32) -> ControlFlow<()>;
/// It also gets the corners, as they were given.
type VisitCorners<'a> = &'a mut dyn FnMut([u32; 2], [[Vector; 3]; 2]) -> ControlFlow<()>;

/// In the bits of [`undecided`], all pairs of lanes, and those where the first is the lower.
const ALL_PAIRS: u64 = u64::MAX;
const RISING_PAIRS: u64 = 0x0080_c0e0_f0f8_fcfe;

impl Mesh {
    /// Visits, once each, the ids of the pairs of closed triangles that share a point: one of this
    /// mesh, and one of `other`. It is exact, coplanar pairs included, and stops when `visit` breaks.
    ///
    /// `other_to_self` is a column-major matrix that places `other`. It is applied without rounding.
    ///
    /// ```
    /// use kousa::{Mesh, Triangles};
    /// use std::ops::ControlFlow;
    ///
    /// let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    /// let part = Mesh::new(Triangles::indexed(&corners, &[[0, 1, 2]]))?;
    /// let clashes_when_moved = |x: f64| {
    ///     let matrix = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., x, 0., 0., 1.];
    ///     let mut clash = false;
    ///     let visited = part.pairs(&part, Some(&matrix), |_, _| {
    ///         clash = true;
    ///         ControlFlow::Break(())
    ///     });
    ///     visited.map(|()| clash)
    /// };
    /// assert!(clashes_when_moved(1.0)?);
    /// assert!(!clashes_when_moved(1.0_f64.next_up())?);
    /// # Ok::<(), kousa::Error>(())
    /// ```
    ///
    /// # Errors
    /// The matrix has an entry that is NaN or past 1e70, a last row that is not within 1e-5 of
    /// 0, 0, 0, 1, or a determinant of zero. Nothing has been visited then.
    pub fn pairs(
        &self,
        other: &Mesh,
        other_to_self: Option<&[f64; 16]>,
        mut visit: impl FnMut(u32, u32) -> ControlFlow<()>,
    ) -> Result<()> {
        let affine = other_to_self.map(invertible).transpose()?;
        pairs([&self.data, &other.data], affine, &mut |[a, b], _| {
            visit(a, b)
        });
        Ok(())
    }

    /// Visits, once each and with the lower first, the ids of the pairs of triangles that share
    /// more than a common corner or a common edge. It is exact, and stops when `visit` breaks.
    ///
    /// Corners are common when their coordinates are equal, whatever their indices. Two copies of
    /// one triangle are a pair.
    pub fn self_pairs(&self, mut visit: impl FnMut(u32, u32) -> ControlFlow<()>) {
        self_pairs(&self.data, &mut visit);
    }
}

pub(super) fn invertible(matrix: &[f64; 16]) -> Result<Affine> {
    let affine = Affine::from_matrix(*matrix, f64::LIMIT).map_err(|fault| fault.error("matrix"))?;
    if affine.determinant().fraction == 0.0 {
        return Err(error!(
            InvalidArgument,
            "the matrix has a determinant of zero, so it would flatten the mesh"
        ));
    }
    Ok(affine)
}

pub(super) fn pairs(meshes: [&MeshData; 2], affine: Option<Affine>, visit: VisitCorners<'_>) {
    let [Some(_), Some(farthest)] = meshes.map(MeshData::farthest) else {
        return;
    };
    let placement = affine.map(|affine| RoundedAffine::new(affine, farthest));
    let is_mapped = affine.is_some() || meshes.iter().any(|mesh| mesh.triangles.is_double());
    let scale = meshes[0].triangles.space.frame.scale;
    let map = is_mapped.then(|| box_map(meshes, affine.unwrap_or(Affine::IDENTITY), scale));
    let (map, placement) = (map.as_ref(), placement.as_ref());
    let _ = dispatch!(|isa| search_between(isa, meshes, map, placement, visit));
}

/// From the second mesh's BVH, through true coordinates and the transform, to the offset from the
/// first's centre, times `scale`.
pub(super) fn box_map([first, second]: [&MeshData; 2], affine: Affine, scale: f64) -> BoxMap {
    let (to, from) = (first.triangles.space.frame, second.triangles.space.frame);
    let [x, y, z, moved] = affine.columns;
    let rows = [0, 1, 2].map(|axis| [x[axis], y[axis], z[axis]]);
    let shift = [0, 1, 2].map(|k| dot(rows[k], from.centre) + moved[k] - to.centre[k]);
    let terms = plus(affine.terms(from.centre), abs(to.centre));
    BoxMap::new(
        rows.map(|row| scaled(row, scale / from.scale)),
        scaled(shift, scale),
        // No term of the shift takes more than five roundings.
        scaled(terms, BOX_MAP_BOUND * scale),
        second.triangles.space.radius,
    )
}

#[inline(always)]
fn search_between<I: Isa>(
    _: I,
    [first, second]: [&MeshData; 2],
    map: Option<&BoxMap>,
    placement: Option<&RoundedAffine>,
    visit: VisitCorners<'_>,
) -> ControlFlow<()> {
    let (first, second) = (&first.triangles, &second.triangles);
    let (Some(tree), Some(other)) = (first.tree(), second.tree()) else {
        return ControlFlow::Continue(());
    };
    tree.leaf_pairs::<I>(
        other,
        map,
        #[inline(always)]
        |first_leaf, second_leaf| {
            let (a, b) = (
                LeafLanes::of(first, first_leaf),
                LeafLanes::of(second, second_leaf),
            );
            for pair in set_bits(undecided::<I, false>([&a, &b], placement, ALL_PAIRS)) {
                work::count(Step::Undecided);
                let (i, j) = (pair / LEAF, pair % LEAF);
                let corners = [a.triangle(i), b.triangle(j)];
                if triangles::meet(&Corners::new(corners[0], corners[1], placement)) {
                    visit([a.id(i), b.id(j)], corners)?;
                }
            }
            ControlFlow::Continue(())
        },
    )
}

fn self_pairs(mesh: &MeshData, visit: Visit<'_>) {
    let _ = dispatch!(|isa| search_within(isa, &mesh.triangles, visit));
}

#[inline(always)]
fn search_within<'a, I: Isa>(isa: I, mesh: &'a TriangleTree, visit: Visit<'_>) -> ControlFlow<()> {
    let Some(tree) = mesh.tree() else {
        return ControlFlow::Continue(());
    };
    // Pairs of leaves wait here while they come from memory.
    let (mut waiting, mut count) = ([None; 32], 0);
    let mut test = |leaves: &[Option<[LeafRef<'a, Leaf>; 2]>]| {
        let visit = &mut *visit;
        outlined!(isa, test_within::<I>(mesh, leaves, visit))
    };
    tree.own_leaf_pairs::<I>(
        |_, _| true,
        #[inline(always)]
        |a, b| {
            prefetch_leaf(mesh, a);
            prefetch_leaf(mesh, b);
            waiting[count] = Some([a, b]);
            count = (count + 1) % waiting.len();
            if count == 0 {
                test(&waiting)
            } else {
                ControlFlow::Continue(())
            }
        },
    )?;
    test(&waiting[..count])
}

#[inline(always)]
fn test_within<I: Isa>(
    mesh: &TriangleTree,
    leaves: &[Option<[LeafRef<'_, Leaf>; 2]>],
    visit: Visit<'_>,
) -> ControlFlow<()> {
    for &[first, second] in leaves.iter().flatten() {
        let (a, b) = (LeafLanes::of(mesh, first), LeafLanes::of(mesh, second));
        let wanted = match first.index() == second.index() {
            true => RISING_PAIRS,
            false => ALL_PAIRS,
        };
        for pair in set_bits(undecided::<I, true>([&a, &b], None, wanted)) {
            work::count(Step::Undecided);
            let (i, j) = (pair / LEAF, pair % LEAF);
            if triangles::meet_beyond_common(a.triangle(i), b.triangle(j)) {
                visit(a.id(i).min(b.id(j)), a.id(i).max(b.id(j)))?;
            }
        }
    }
    ControlFlow::Continue(())
}
