//! The pairs of triangles that cross: between two meshes, or within one.

use std::ops::ControlFlow;

use super::frame_of;
use super::leaf::{Leaf, prefetch_leaf};
use super::separation::undecided;
use crate::bvh::{BoxMap, Child};
use crate::error::error;
use crate::exact::corners::{Corners, Placement};
use crate::exact::{Affine, triangles};
use crate::mesh::MeshData;
use crate::real::{Float, max};
use crate::simd::{Isa, set_lanes};
use crate::vector::{abs, dot, scaled};
use crate::work::{self, Step};
use crate::{Mesh, Result};

type Visit<'a> = &'a mut dyn FnMut(u32, u32) -> ControlFlow<()>;

/// In the bits of [`undecided`], all pairs of lanes, and those where the first is the lower.
const ALL_PAIRS: u32 = 0xffff;
const RISING_PAIRS: u32 = 0x08ce;

const IDENTITY: Affine = Affine {
    columns: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]],
};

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
        pairs([&self.data, &other.data], affine, &mut visit);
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

fn invertible(matrix: &[f64; 16]) -> Result<Affine> {
    let affine = Affine::from_matrix(*matrix, f64::LIMIT).map_err(|fault| fault.error("matrix"))?;
    if affine.determinant().fraction == 0.0 {
        return Err(error!(
            InvalidArgument,
            "the matrix has a determinant of zero, so it would flatten the mesh"
        ));
    }
    Ok(affine)
}

fn pairs(meshes: [&MeshData; 2], affine: Option<Affine>, visit: Visit<'_>) {
    let [Some(_), Some([low, high])] = meshes.map(|mesh| mesh.bounds) else {
        return;
    };
    let farthest = [0, 1, 2].map(|axis| max(-low[axis], high[axis]));
    let placement = affine.map(|affine| Placement::new(affine, farthest));
    let is_mapped = affine.is_some() || meshes.iter().any(|mesh| mesh.frame.is_some());
    let map = is_mapped.then(|| box_map(meshes, affine.unwrap_or(IDENTITY)));
    let (map, placement) = (map.as_ref(), placement.as_ref());
    let _ = dispatch!(|isa| search_between(isa, meshes, map, placement, visit));
}

/// From the second mesh's BVH, through true coordinates and the transform, to the first's.
fn box_map([first, second]: [&MeshData; 2], affine: Affine) -> BoxMap {
    let (to, from) = (frame_of(first), frame_of(second));
    let [x, y, z, moved] = affine.columns;
    let rows = [0, 1, 2].map(|axis| [x[axis], y[axis], z[axis]]);
    let shift = [0, 1, 2].map(|k| dot(rows[k], from.centre) + moved[k] - to.centre[k]);
    let terms = [0, 1, 2]
        .map(|k| dot(abs(rows[k]), abs(from.centre)) + moved[k].abs() + to.centre[k].abs());
    BoxMap::new(
        rows.map(|row| scaled(row, to.scale / from.scale)),
        scaled(shift, to.scale),
        // No term of the shift takes more than five roundings.
        scaled(terms, 6.0 * f64::ROUNDOFF * to.scale),
        second.space.radius,
    )
}

#[inline(always)]
fn search_between<I: Isa>(
    _: I,
    [first, second]: [&MeshData; 2],
    map: Option<&BoxMap>,
    placement: Option<&Placement>,
    visit: Visit<'_>,
) -> ControlFlow<()> {
    first.bvh.leaf_pairs::<I>(
        &second.bvh,
        map,
        #[inline(always)]
        |a, b| {
            // SAFETY: the traversal visits a leaf of each mesh, in this order.
            let (a, b) = unsafe { (Leaf::<I>::of(first, a), Leaf::<I>::of(second, b)) };
            for pair in set_lanes(undecided::<I, false>([&a, &b], placement, ALL_PAIRS)) {
                work::count(Step::Undecided);
                let (i, j) = (pair / 4, pair % 4);
                if triangles::meet(&Corners::new(a.triangle(i), b.triangle(j), placement)) {
                    visit(a.id(i), b.id(j))?;
                }
            }
            ControlFlow::Continue(())
        },
    )
}

fn self_pairs(mesh: &MeshData, visit: Visit<'_>) {
    let _ = dispatch!(|isa| search_within(isa, mesh, visit));
}

#[inline(always)]
fn search_within<I: Isa>(isa: I, mesh: &MeshData, visit: Visit<'_>) -> ControlFlow<()> {
    // Pairs of leaves wait here while they come from memory.
    let (mut waiting, mut count) = ([[Child::ROOT; 2]; 32], 0);
    let mut test = |leaves: &[[Child; 2]]| {
        let visit = &mut *visit;
        // SAFETY: the traversal visits this mesh's leaves.
        outlined!(isa, unsafe { test_within::<I>(mesh, leaves, visit) })
    };
    mesh.bvh.own_leaf_pairs::<I>(
        |_, _| true,
        #[inline(always)]
        |a, b| {
            prefetch_leaf(mesh, a);
            prefetch_leaf(mesh, b);
            waiting[count] = [a, b];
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

/// # Safety
/// All are leaves of this mesh's BVH.
#[inline(always)]
unsafe fn test_within<I: Isa>(
    mesh: &MeshData,
    leaves: &[[Child; 2]],
    visit: Visit<'_>,
) -> ControlFlow<()> {
    for &[a, b] in leaves {
        let wanted = if a == b { RISING_PAIRS } else { ALL_PAIRS };
        // SAFETY: the caller's promise is the same.
        let (a, b) = unsafe { (Leaf::<I>::of(mesh, a), Leaf::<I>::of(mesh, b)) };
        for pair in set_lanes(undecided::<I, true>([&a, &b], None, wanted)) {
            work::count(Step::Undecided);
            let (i, j) = (pair / 4, pair % 4);
            if triangles::meet_beyond_common(a.triangle(i), b.triangle(j)) {
                visit(a.id(i).min(b.id(j)), a.id(i).max(b.id(j)))?;
            }
        }
    }
    ControlFlow::Continue(())
}
