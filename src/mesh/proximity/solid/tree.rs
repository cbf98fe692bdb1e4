//! All that the survey asks of the mesh's BVH and leaves. A triangle goes by its number in the input.

use std::array::from_fn;
use std::ops::ControlFlow;

use super::super::leaf::LeafLanes;
use super::super::separation::undecided;
use crate::Result;
use crate::bvh::{LeafRef, Member, Summaries};
use crate::exact::triangles::meet_beyond_common;
use crate::geometry::{LEAF, Leaf, on_either};
use crate::memory::{TryGrow, reserved};
use crate::mesh::MeshData;
use crate::real::{Float, Precision};
use crate::simd::{Isa, set_bits};
use crate::vector::Vector;

pub(super) type Triangle = [Vector; 3];

/// Visits every triangle, those of zero area too, in an order that a refit keeps.
#[inline(always)]
pub(super) fn for_each_triangle(mesh: &MeshData, mut visit: impl FnMut(usize, Triangle)) {
    for (leaf, numbers) in mesh.triangles.numbers().enumerate() {
        let rows = mesh.triangles.true_corners(leaf);
        for (lane, &number) in numbers.iter().enumerate() {
            let coordinate = |corner: usize, axis: usize| match rows {
                Precision::Floats(rows) => rows[axis][corner][lane % LEAF].widen(),
                Precision::Doubles(rows) => rows[axis][corner][lane % LEAF],
            };
            visit(
                number as usize,
                from_fn(|corner| from_fn(|axis| coordinate(corner, axis))),
            );
        }
    }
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

    #[inline(always)]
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
        let local = self
            .mesh
            .triangles
            .space
            .frame
            .local(point)
            .map(|x| x as f32);
        let enters = |member| is_wanted(self.joins[member]);
        let mut visit = |leaf: usize| {
            let numbers = self.numbers[leaf].iter().map(|&number| number as usize);
            (numbers.filter(|&number| is_wanted((self.label)(number)))).for_each(&mut visit);
        };
        on_either!(self.mesh.triangles, |bvh| bvh.wanted_leaves_above(
            Member::ROOT,
            local,
            &enters,
            &mut visit
        ));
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
        let Some(tree) = self.mesh.triangles.tree() else {
            return ControlFlow::Continue(());
        };
        tree.own_leaf_pairs::<I>(
            |a, b| is_wanted(self.joins[a], self.joins[b]),
            #[inline(always)]
            |a, b| self.test_pairs::<I>([a, b], is_wanted, visit),
        )
    }

    #[inline(always)]
    fn test_pairs<I: Isa>(
        &self,
        both: [LeafRef<'_, Leaf>; 2],
        is_wanted: &impl Fn(T, T) -> bool,
        visit: &mut impl FnMut(T, T) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let [ours, theirs] = both.map(|leaf| self.numbers[leaf.index() as usize]);
        let labels = |i: usize, j: usize| {
            (
                (self.label)(ours[i] as usize),
                (self.label)(theirs[j] as usize),
            )
        };
        let (is_one_leaf, mut wanted) = (both[0].index() == both[1].index(), 0);
        for (i, j) in (0..ours.len()).flat_map(|i| (0..theirs.len()).map(move |j| (i, j))) {
            let (is_new, (a, b)) = (!is_one_leaf || ours[i] < theirs[j], labels(i, j));
            wanted |= u64::from(is_new && is_wanted(a, b)) << (LEAF * i + j);
        }
        if wanted == 0 {
            return ControlFlow::Continue(());
        }
        let read = inlined!(|k: usize| LeafLanes::<I>::of(&self.mesh.triangles, both[k]));
        let (first, second) = (read(0), read(1));
        for pair in set_bits(undecided::<I, true>([&first, &second], None, wanted)) {
            let (i, j) = (pair / LEAF, pair % LEAF);
            let (a, b) = labels(i, j);
            if is_wanted(a, b) && meet_beyond_common(first.triangle(i), second.triangle(j)) {
                visit(a, b)?;
            }
        }
        ControlFlow::Continue(())
    }
}
