//! All that the survey asks of the mesh's BVH and leaves. A triangle goes by its number in the input.

use std::ops::ControlFlow;

use super::super::leaf::triangle_in;
use super::super::pairs::{Wanted, self_pairs};
use crate::Result;
use crate::bvh::{Member, Summaries};
use crate::geometry::{LEAF, on_either};
use crate::memory::{TryGrow, reserved};
use crate::mesh::MeshData;
use crate::vector::Vector;

pub(super) type Triangle = [Vector; 3];

/// Visits every triangle, those of zero area too, in an order that a refit keeps.
#[inline(always)]
pub(super) fn for_each_triangle(
    mesh: &MeshData,
    mut visit: impl FnMut(usize, Triangle) -> Result<()>,
) -> Result<()> {
    for (leaf, numbers) in mesh.triangles.numbers().enumerate() {
        let rows = mesh.triangles.true_corners(leaf);
        for (lane, &number) in numbers.iter().enumerate() {
            visit(number as usize, triangle_in(rows, lane % LEAF))?;
        }
    }
    Ok(())
}

/// A value for each leaf, from its triangles' numbers.
fn by_leaf<'a, T>(mesh: &'a MeshData, value: impl Fn(&'a [u32]) -> T) -> Result<Vec<T>> {
    let mut values = reserved(mesh.triangles.leaves().len())?;
    values.try_extend(mesh.triangles.numbers().map(value))?;
    Ok(values)
}

/// For each leaf, the lanes whose triangles count as if wound the other way.
pub(in super::super) struct Flips(Vec<u8>);

impl Flips {
    pub(in super::super) const NONE: Self = Self(Vec::new());

    pub(super) fn new(mesh: &MeshData, is_flipped: impl Fn(usize) -> bool) -> Result<Self> {
        let push = |lanes: u8, &number: &u32| lanes << 1 | u8::from(is_flipped(number as usize));
        by_leaf(mesh, |numbers| numbers.iter().rev().fold(0, push)).map(Self)
    }

    pub(in super::super) fn of(&self, leaf: u32) -> u32 {
        self.0.get(leaf as usize).map_or(0, |&lanes| lanes.into())
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.capacity()
    }
}

/// A mesh with a label on each triangle, and on each subtree the join of the labels in it.
/// A search can then pass over a whole subtree.
pub(super) struct Labelled<'a, T, L> {
    mesh: &'a MeshData,
    numbers: Vec<&'a [u32]>,
    joins: Summaries<T>,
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
        let labels = |numbers: &'a [u32]| numbers.iter().map(|&number| label(number as usize));
        let leaves = by_leaf(mesh, |numbers| labels(numbers).fold(nothing, &join))?;
        let joins = on_either!(mesh.triangles, |bvh| bvh.summarise(leaves, nothing, &join))?;
        let numbers = by_leaf(mesh, |numbers| numbers)?;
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
        let mesh = &self.mesh.triangles;
        let local = mesh.space.frame.local(point).map(|x| x as f32);
        let enters = |member| is_wanted(self.joins.of(member));
        let mut visit = |leaf: usize| {
            let numbers = self.numbers[leaf].iter().map(|&number| number as usize);
            (numbers.filter(|&number| is_wanted((self.label)(number)))).for_each(&mut visit);
        };
        on_either!(mesh, |bvh| {
            bvh.wanted_leaves_above(Member::ROOT, local, &enters, &mut visit);
        });
    }

    /// Visits the labels of the wanted pairs among those of `self_pairs`. What is wanted may
    /// shrink meanwhile, and a few pairs that no longer are may still be visited.
    pub(super) fn pairs(
        &self,
        is_wanted: impl Fn(T, T) -> bool,
        mut visit: impl FnMut(T, T) -> ControlFlow<()>,
    ) {
        let label = |leaf: usize, lane: usize| (self.label)(self.numbers[leaf][lane] as usize);
        let wanted = Wanted {
            subtrees: &|a, b| is_wanted(self.joins.of(a), self.joins.of(b)),
            lanes: &|[a, b]| {
                let mut lanes = 0;
                for i in 0..self.numbers[a].len() {
                    for j in 0..self.numbers[b].len() {
                        lanes |= u64::from(is_wanted(label(a, i), label(b, j))) << (LEAF * i + j);
                    }
                }
                lanes
            },
        };
        self_pairs(&self.mesh.triangles, Some(&wanted), &mut |[a, b]| {
            visit(label(a.leaf, a.lane), label(b.leaf, b.lane))
        });
    }
}
