//! The pairs of triangles that cross: between two meshes, or within one.

use std::ops::ControlFlow;

use super::leaf::{LeafLanes, prefetch_leaf};
use super::separation::undecided;
use crate::bvh::{BoxMap, LeafRef, Member};
use crate::error_bounds::BOX_MAP_BOUND;
use crate::exact::corners::{Corners, RoundedAffine};
use crate::exact::{Affine, triangles};
use crate::geometry::{LEAF, Leaf, TriangleTree};
use crate::mesh::MeshData;
use crate::real::Float;
use crate::simd::{Isa, set_bits};
use crate::vector::{Vector, abs, dot, plus, scaled};
use crate::{Mesh, Result};

/// One triangle of a pair.
pub(super) struct Partner {
    pub(super) id: u32,
    pub(super) leaf: usize,
    pub(super) lane: usize,
    /// As they were given.
    pub(super) corners: [Vector; 3],
}

type Visit<'a> = &'a mut dyn FnMut(&[Partner; 2]) -> ControlFlow<()>;

/// The pairs that a search within a mesh is confined to.
pub(super) struct Wanted<'a> {
    pub(super) subtrees: &'a dyn Fn(Member, Member) -> bool,
    /// For two leaves, in the bits of [`undecided`].
    pub(super) lanes: &'a dyn Fn([usize; 2]) -> u64,
}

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
        let by_ids: Visit<'_> = &mut |[a, b]| visit(a.id, b.id);
        pairs([&self.data, &other.data], affine, by_ids);
        Ok(())
    }

    /// Visits, once each and with the lower first, the ids of the pairs of triangles that share
    /// more than a common corner or a common edge. It is exact, and stops when `visit` breaks.
    ///
    /// Corners are common when their coordinates are equal, whatever their indices. Two copies of
    /// one triangle are a pair.
    pub fn self_pairs(&self, mut visit: impl FnMut(u32, u32) -> ControlFlow<()>) {
        let by_ids: Visit<'_> = &mut |[a, b]| visit(a.id.min(b.id), a.id.max(b.id));
        self_pairs(&self.data.triangles, None, by_ids);
    }
}

impl MeshData {
    /// The largest magnitude of a coordinate on each axis, if any triangle has an area.
    pub(super) fn farthest(&self) -> Option<Vector> {
        (!self.bounds.is_empty()).then(|| self.bounds.magnitude())
    }
}

pub(super) fn invertible(matrix: &[f64; 16]) -> Result<Affine> {
    let affine = Affine::from_matrix(*matrix, f64::LIMIT, format_args!("matrix"))?;
    if affine.determinant().fraction == 0.0 {
        refuse!(InvalidArgument: "the matrix has a determinant of zero, so it would flatten the mesh");
    }
    Ok(affine)
}

pub(super) fn pairs(meshes: [&MeshData; 2], affine: Option<Affine>, visit: Visit<'_>) {
    let [Some(_), Some(farthest)] = meshes.map(MeshData::farthest) else {
        return;
    };
    let placement = affine.map(|affine| RoundedAffine::new(affine, farthest));
    let is_mapped = affine.is_some() || meshes.iter().any(|mesh| mesh.triangles.is_double());
    let scale = meshes[0].triangles.space.frame.scale;
    let map = is_mapped.then(|| box_map(meshes, affine.unwrap_or(Affine::IDENTITY), scale));
    let (map, placement) = (map.as_ref(), placement.as_ref());
    let meshes = meshes.map(|mesh| &mesh.triangles);
    let [Some(tree), Some(other)] = meshes.map(TriangleTree::tree) else {
        return;
    };
    let _ = dispatch!(|isa| {
        let test =
            inlined!(|a, b| test::<_, false>(isa, meshes, [a, b], placement, ALL_PAIRS, visit));
        tree.leaf_pairs(isa, other, map, test)
    });
}

/// From the second mesh's BVH, through true coordinates and the transform, to the offset from the
/// first's centre, times `scale`.
pub(super) fn box_map([first, second]: [&MeshData; 2], affine: Affine, scale: f64) -> BoxMap {
    let (to, from) = (first.triangles.space.frame, second.triangles.space.frame);
    let (rows, moved) = (affine.rows(), affine.columns[3]);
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

pub(super) fn self_pairs(mesh: &TriangleTree, wanted: Option<&Wanted<'_>>, visit: Visit<'_>) {
    let _ = dispatch!(|isa| search_within(isa, mesh, wanted, visit));
}

#[inline(always)]
fn search_within<'a, I: Isa>(
    isa: I,
    mesh: &'a TriangleTree,
    wanted: Option<&Wanted<'_>>,
    visit: Visit<'_>,
) -> ControlFlow<()> {
    let Some(tree) = mesh.tree() else {
        return ControlFlow::Continue(());
    };
    // Pairs of leaves wait here while they come from memory.
    let (mut waiting, mut count) = ([None; 32], 0);
    let mut test_all = |waiting: &[Option<[LeafRef<'a, Leaf>; 2]>]| {
        let visit = &mut *visit;
        outlined!(isa, {
            for &leaves in waiting.iter().flatten() {
                let both @ [a, b] = leaves.map(|leaf| leaf.index() as usize);
                let lanes = wanted.map_or(ALL_PAIRS, |wanted| (wanted.lanes)(both));
                let lanes = if a == b { lanes & RISING_PAIRS } else { lanes };
                if lanes != 0 {
                    test::<I, true>(isa, [mesh; 2], leaves, None, lanes, visit)?;
                }
            }
            ControlFlow::Continue(())
        })
    };
    tree.own_leaf_pairs::<I>(
        inlined!(|a, b| wanted.is_none_or(|wanted| (wanted.subtrees)(a, b))),
        inlined!(|a, b| {
            prefetch_leaf(mesh, a);
            prefetch_leaf(mesh, b);
            waiting[count] = Some([a, b]);
            count = (count + 1) % waiting.len();
            match count {
                0 => test_all(&waiting),
                _ => ControlFlow::Continue(()),
            }
        }),
    )?;
    test_all(&waiting[..count])
}

/// Visits those of two leaves' `wanted` pairs that meet. `NEIGHBOURS` excuses common corners and edges.
#[inline(always)]
fn test<I: Isa, const NEIGHBOURS: bool>(
    isa: I,
    meshes: [&TriangleTree; 2],
    leaves: [LeafRef<'_, Leaf>; 2],
    placement: Option<&RoundedAffine>,
    wanted: u64,
    visit: Visit<'_>,
) -> ControlFlow<()> {
    let first = LeafLanes::of(isa, meshes[0], leaves[0]);
    let second = LeafLanes::of(isa, meshes[1], leaves[1]);
    let pairs = undecided::<I, NEIGHBOURS>([&first, &second], placement, wanted);
    for pair in set_bits(pairs) {
        count!(Undecided);
        let (i, j) = (pair / LEAF, pair % LEAF);
        let (a, b) = (first.triangle(i), second.triangle(j));
        let meet = match NEIGHBOURS {
            true => triangles::meet_beyond_common(a, b),
            false => triangles::meet(&Corners::new(a, b, placement)),
        };
        if meet {
            let partner = |leaf: LeafRef<'_, Leaf>, lane: usize, corners| Partner {
                id: leaf.ids[lane],
                leaf: leaf.index() as usize,
                lane,
                corners,
            };
            visit(&[partner(leaves[0], i, a), partner(leaves[1], j, b)])?;
        }
    }
    ControlFlow::Continue(())
}
