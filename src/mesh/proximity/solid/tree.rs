//! All that the survey asks of the mesh's BVH and leaves. A triangle goes by its number in the input.

use std::array::from_fn;
use std::ops::ControlFlow;

use super::super::frame_of;
use super::super::leaf::Leaf;
use super::super::separation::undecided;
use crate::Result;
use crate::bvh::{ByChild, Child};
use crate::exact::triangles::meet_beyond_common;
use crate::mesh::{LEAF, MeshData};
use crate::simd::{Isa, set_lanes};
use crate::vector::Vector;

pub(super) type Triangle = [Vector; 3];

/// Visits every triangle, those of zero area too, in an order that a refit keeps.
#[inline(always)]
pub(super) fn for_each_triangle(mesh: &MeshData, mut visit: impl FnMut(usize, Triangle)) {
    for (leaf, numbers) in mesh.bvh.numbered_leaves() {
        // SAFETY: the leaf comes from this mesh's BVH.
        let rows = unsafe { mesh.corners(leaf) };
        for (lane, &number) in numbers.iter().enumerate() {
            let corner = |corner: usize| from_fn(|axis| rows[corner][axis][lane % LEAF]);
            visit(number as usize, [corner(0), corner(1), corner(2)]);
        }
    }
}

/// For each leaf, the lanes whose triangles count as if wound the other way.
pub(in super::super) struct Flips(Option<ByChild<u8>>);

impl Flips {
    pub(in super::super) const NONE: Self = Self(None);

    pub(super) fn new(mesh: &MeshData, is_flipped: impl Fn(usize) -> bool) -> Result<Self> {
        let mut flips = ByChild::new(&mesh.bvh, 0)?;
        for (leaf, numbers) in mesh.bvh.numbered_leaves() {
            for (lane, &number) in numbers.iter().enumerate() {
                flips[leaf] |= u8::from(is_flipped(number as usize)) << lane;
            }
        }
        Ok(Self(Some(flips)))
    }

    #[inline(always)]
    pub(in super::super) fn of(&self, leaf: Child) -> u32 {
        self.0.as_ref().map_or(0, |flips| flips[leaf].into())
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.as_ref().map_or(0, ByChild::bytes)
    }
}

/// A mesh with a label on each triangle, and on each subtree the join of the labels in it.
/// A search can then pass over a whole subtree.
pub(super) struct Labelled<'a, T, L> {
    mesh: &'a MeshData,
    numbers: ByChild<&'a [u32]>,
    joins: ByChild<T>,
    label: L,
}

impl<'a, T: Copy, L: Fn(usize) -> T> Labelled<'a, T, L> {
    /// `nothing` is the label that changes no join.
    pub(super) fn new(
        mesh: &'a MeshData,
        label: L,
        nothing: T,
        join: impl Fn(T, T) -> T,
    ) -> Result<Self> {
        let mut numbers = ByChild::new(&mesh.bvh, &[][..])?;
        let mut joins = ByChild::new(&mesh.bvh, nothing)?;
        for (leaf, own) in mesh.bvh.numbered_leaves() {
            let labels = own.iter().map(|&number| label(number as usize));
            (numbers[leaf], joins[leaf]) = (own, labels.fold(nothing, &join));
        }
        mesh.bvh.join_upward(&mut joins, &join);
        Ok(Self {
            mesh,
            numbers,
            joins,
            label,
        })
    }

    /// Visits the wanted triangles that the ray from a point along +z may touch.
    pub(super) fn above(
        &self,
        point: Vector,
        is_wanted: impl Fn(T) -> bool,
        mut visit: impl FnMut(usize),
    ) {
        // Rounding keeps the point's order with each plane.
        let local = frame_of(self.mesh).local(point).map(|x| x as f32);
        let enters = |child| is_wanted(self.joins[child]);
        self.mesh
            .bvh
            .wanted_leaves_above(local, &enters, &mut |leaf| {
                let numbers = self.numbers[leaf].iter().map(|&number| number as usize);
                (numbers.filter(|&number| is_wanted((self.label)(number)))).for_each(&mut visit);
            });
    }

    /// Visits the labels of the wanted pairs among those of `self_pairs`. What is wanted may
    /// shrink meanwhile.
    pub(super) fn pairs(
        &self,
        is_wanted: impl Fn(T, T) -> bool,
        mut visit: impl FnMut(T, T) -> ControlFlow<()>,
    ) {
        let _ = dispatch_narrow!(|isa| self.search_pairs(isa, &is_wanted, &mut visit));
    }

    #[inline(always)]
    fn search_pairs<I: Isa>(
        &self,
        _: I,
        is_wanted: &impl Fn(T, T) -> bool,
        visit: &mut impl FnMut(T, T) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let label = |leaf, lane: usize| (self.label)(self.numbers[leaf][lane] as usize);
        self.mesh.bvh.own_leaf_pairs::<I>(
            |a, b| is_wanted(self.joins[a], self.joins[b]),
            #[inline(always)]
            |a, b| {
                let mut wanted = 0;
                for i in 0..self.numbers[a].len() {
                    for j in if a == b { i + 1 } else { 0 }..self.numbers[b].len() {
                        wanted |= u32::from(is_wanted(label(a, i), label(b, j))) << (LEAF * i + j);
                    }
                }
                if wanted == 0 {
                    return ControlFlow::Continue(());
                }
                // SAFETY: the traversal visits this mesh's leaves.
                let leaves = unsafe { [Leaf::<I>::of(self.mesh, a), Leaf::of(self.mesh, b)] };
                for pair in set_lanes(undecided::<I, true>(leaves.each_ref(), None, wanted)) {
                    let (i, j) = (pair / LEAF, pair % LEAF);
                    if is_wanted(label(a, i), label(b, j))
                        && meet_beyond_common(leaves[0].triangle(i), leaves[1].triangle(j))
                    {
                        visit(label(a, i), label(b, j))?;
                    }
                }
                ControlFlow::Continue(())
            },
        )
    }
}
