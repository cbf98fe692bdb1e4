//! One ray's way through a mesh or a scene. Batches also come here with what they can't do in lanes.
//!
//! Each function that takes a `t_max` lowers it to what it finds, and says whether a search for any hit
//! has ended.

use std::mem::MaybeUninit;

use super::target::Target;
use crate::Ray;
use crate::array::Each;
use crate::bvh::traverse::SlabRay;
use crate::bvh::{LeafRef, Tree};
use crate::geometry::{Axis, LEAF, Leaf, PlacedMesh, Shear, TriangleTree, Weights, WorldRay};
use crate::ray::{Entry, RoundedRay, SpaceRay, TMap, TrueRay};
use crate::search::{Address, Query, Search, Verdicts};
use crate::simd::{Isa, Lanes, Portable, read_alone};
use crate::work::{self, Step};

/// An instance: its index among a scene's leaves, and its place in the caller's array.
#[derive(Clone, Copy, Default)]
pub(super) struct InstanceKey {
    pub(super) leaf: u32,
    pub(super) index: u32,
}

impl InstanceKey {
    #[inline(always)]
    pub(super) fn of(placed: LeafRef<'_, PlacedMesh<'_>>) -> Self {
        Self {
            leaf: placed.index(),
            index: placed.index,
        }
    }

    #[inline(always)]
    fn of_mesh(mesh: &TriangleTree) -> Self {
        Self {
            leaf: mesh.site,
            index: 0,
        }
    }

    #[inline(always)]
    pub(super) fn address(self, leaf: usize) -> Address {
        Address {
            leaf,
            instance: self.leaf,
            lane: 0,
        }
    }

    /// A bit for each triangle of one of its leaves that a ray doesn't skip.
    pub(super) fn unskipped(self, leaf: &Leaf, ray: &TrueRay) -> u32 {
        leaf.used::<Portable>(ray.skipped_in(self.index))
    }
}

/// A leaf's [`Crossings`](crate::geometry::Crossings) by one ray, in as little room as a stream can spare.
#[derive(Clone, Copy, Default)]
pub(super) struct Found {
    earliest: [f32; LEAF],
    latest: [f32; LEAF],
    pub(super) open: u8,
    sure: u8,
    fronts: u8,
    is_rough: bool,
}

/// A ray in the space of one mesh, precomputed for its leaves.
#[derive(Clone, Copy, Default)]
pub(super) struct MeshRay {
    shear: Shear<f32>,
    axes: [Axis; 3],
    range: [f32; 2],
    map: TMap,
    instance: InstanceKey,
}

impl MeshRay {
    #[inline(always)]
    pub(super) fn new<I: Isa>(ray: &RoundedRay, map: TMap, instance: InstanceKey) -> Self {
        let (shear, axes) = Shear::of::<I>(ray);
        Self {
            shear,
            axes,
            range: [ray.t_min, ray.t_max],
            map,
            instance,
        }
    }

    #[inline(always)]
    pub(super) fn in_instance<I: Isa>(
        ray: &RoundedRay,
        world: &WorldRay,
        placed: LeafRef<'_, PlacedMesh<'_>>,
    ) -> Self {
        Self::new::<I>(ray, world.ray.map, InstanceKey::of(placed))
    }

    /// Tests the lanes `among` of a leaf.
    #[inline(always)]
    pub(super) fn visit<I: Isa, const ANY: bool>(
        &self,
        leaf: LeafRef<'_, Leaf>,
        among: u32,
        search: &mut Search,
        query: &mut Query<'_>,
        t_max: &mut f32,
    ) -> bool {
        work::count(Step::Leaf);
        let weights = self.weigh::<I>(&leaf, among);
        if weights.met == 0 {
            return false;
        }
        let found = self.look::<I>(&weights, *t_max, false);
        self.consider::<I, ANY>(leaf, &found, search, query, t_max)
    }

    #[inline(always)]
    pub(super) fn weigh<I: Isa>(&self, leaf: &Leaf, among: u32) -> Weights<I::F32x8> {
        let shear = self.shear.broadcast::<I::F32x8>(true);
        let mut weights = shear.weigh(leaf, self.axes, I::F32x8::load);
        weights.met &= among;
        weights
    }

    /// It takes a second look, and a branch, only `closely`.
    #[inline(always)]
    pub(super) fn look<I: Isa>(
        &self,
        weights: &Weights<I::F32x8>,
        t_max: f32,
        closely: bool,
    ) -> Found {
        let range = [
            read_alone(&self.range[0]),
            read_alone(&self.range[1]),
            t_max,
        ];
        let shear = self.shear.broadcast::<I::F32x8>(false);
        let (found, is_rough) = shear.look(weights, range.each(I::F32x8::splat), closely);
        Found {
            earliest: found.earliest.to_array(),
            latest: found.latest.to_array(),
            open: found.open as u8,
            sure: found.sure as u8,
            fronts: found.facing.signs() as u8,
            is_rough: is_rough != 0,
        }
    }

    /// Takes in what a first look at a leaf has found.
    #[inline(always)]
    pub(super) fn consider<I: Isa, const ANY: bool>(
        &self,
        leaf: LeafRef<'_, Leaf>,
        found: &Found,
        search: &mut Search,
        query: &mut Query<'_>,
        t_max: &mut f32,
    ) -> bool {
        let mut found = *found;
        if found.is_rough {
            // Testing anew spares the usual case the registers of a second look.
            found = self.look::<I>(&self.weigh::<I>(&leaf, found.open.into()), *t_max, true);
        }
        let used = leaf.used::<I>(search.ray.skipped_in(self.instance.index));
        let verdicts = Verdicts {
            address: self.instance.address(leaf.index() as usize),
            open: u32::from(found.open) & used,
            sure: found.sure.into(),
            fronts: found.fronts.into(),
            earliest: found.earliest,
            latest: found.latest,
            map: self.map,
        };
        search.consider::<_, LEAF, ANY>(query, &verdicts, t_max)
    }

    #[inline(always)]
    fn trace_in_line<I: Isa, const ANY: bool>(
        &self,
        tree: Tree<'_, Leaf>,
        slabs: &SlabRay,
        search: &mut Search,
        query: &mut Query<'_>,
        t_max: &mut f32,
    ) -> bool {
        let visit = inlined!(|leaf, t_max: &mut f32| self.visit::<I, ANY>(
            leaf,
            u32::MAX,
            search,
            query,
            t_max
        ));
        tree.trace::<I, ANY>(slabs, t_max, visit)
    }

    /// `slabs` is the same ray.
    #[inline(never)]
    pub(super) fn trace<I: Isa, const ANY: bool>(
        &self,
        isa: I,
        (tree, slabs): (Tree<'_, Leaf>, &SlabRay),
        search: &mut Search,
        query: &mut Query<'_>,
        t_max: &mut f32,
    ) -> bool {
        entered!(
            isa,
            self.trace_in_line::<I, ANY>(tree, slabs, search, query, t_max)
        )
    }
}

/// Traces any ray. `in_floats` is the ray as it was given, if that was in floats.
#[inline(always)]
pub(super) fn trace<I: Isa, const ANY: bool>(
    isa: I,
    target: Target<'_>,
    in_floats: Option<&Ray>,
    search: &mut Search,
    query: &mut Query<'_>,
) -> bool {
    let plain = match in_floats {
        Some(given) => target.space().plain::<I>(given, &search.ray),
        None => None,
    };
    let Some(ray) = plain else {
        return trace_converted::<I, ANY>(isa, target, search, query);
    };
    trace_rounded::<I, ANY, true>(isa, target, ray, search, query)
}

/// Only a `PLAIN` ray is worth a copy of the mesh's traversal.
#[inline(always)]
fn trace_rounded<I: Isa, const ANY: bool, const PLAIN: bool>(
    isa: I,
    target: Target<'_>,
    ray: SpaceRay,
    search: &mut Search,
    query: &mut Query<'_>,
) -> bool {
    let (slabs, t_max) = (&SlabRay::new::<I>(&ray.rounded), &mut { ray.rounded.t_max });
    match target {
        Target::Mesh(mesh) => {
            let Some(tree) = mesh.tree() else {
                return false;
            };
            let key = if PLAIN {
                InstanceKey::default()
            } else {
                InstanceKey::of_mesh(mesh)
            };
            let in_mesh = MeshRay::new::<I>(&ray.rounded, ray.map, key);
            match PLAIN {
                true => in_mesh.trace_in_line::<I, ANY>(tree, slabs, search, query, t_max),
                false => in_mesh.trace::<I, ANY>(isa, (tree, slabs), search, query, t_max),
            }
        }
        Target::Scene(scene) => {
            let Some(tree) = scene.bvh().shortest_tree() else {
                return false;
            };
            let world = &WorldRay::new::<I>(ray);
            trace_scene::<I, ANY>(isa, (tree, slabs), world, search, query, t_max)
        }
    }
}

/// [`trace`], for a ray that isn't plain or for a call that isn't worth a copy of its own.
#[inline(never)]
pub(super) fn trace_converted<I: Isa, const ANY: bool>(
    isa: I,
    target: Target<'_>,
    search: &mut Search,
    query: &mut Query<'_>,
) -> bool {
    if let sites @ [_, ..] = target.sites() {
        return sites.iter().any(|site| {
            site.may_meet(&search.ray, search.best.latest)
                && trace_converted::<I, ANY>(isa, Target::Mesh(&site.triangles), search, query)
        });
    }
    entered!(
        isa,
        match target.space().enter::<I>(&search.ray) {
            Entry::Miss => false,
            Entry::BruteForce => brute_force(target, search, query, ANY),
            Entry::Rounded(ray) => trace_rounded::<I, ANY, false>(isa, target, ray, search, query),
        }
    )
}

/// `slabs` is `world`.
#[inline(never)]
pub(super) fn trace_scene<'a, I: Isa, const ANY: bool>(
    isa: I,
    (tree, slabs): (Tree<'a, PlacedMesh<'a>>, &SlabRay),
    world: &WorldRay,
    search: &mut Search,
    query: &mut Query<'_>,
    t_max: &mut f32,
) -> bool {
    let visit = inlined!(|placed: LeafRef<'a, PlacedMesh<'a>>, t_max: &mut f32| {
        let (in_mesh, room) = (&mut MaybeUninit::uninit(), &mut MaybeUninit::uninit());
        // Were it to join the rays and not their addresses, the compiler would copy each number.
        let (in_mesh, slabs) = match enter::<I, ANY>(placed, world, search, query, t_max) {
            Err(ended) => return ended,
            Ok(Some(ray)) => (
                in_mesh.write(MeshRay::in_instance::<I>(&ray, world, placed)),
                &*room.write(SlabRay::new::<I>(&ray)),
            ),
            Ok(None) => (
                in_mesh.write(MeshRay::in_instance::<I>(&world.ray.rounded, world, placed)),
                slabs,
            ),
        };
        in_mesh.trace_in_line::<I, ANY>(placed.tree, slabs, search, query, t_max)
    });
    entered!(isa, tree.trace::<I, ANY>(slabs, t_max, visit))
}

/// The ray in an instance's space, unless that is the world's. If there is nothing to traverse, it says
/// whether the search has ended.
#[inline(always)]
pub(super) fn enter<I: Isa, const ANY: bool>(
    placed: LeafRef<'_, PlacedMesh<'_>>,
    world: &WorldRay,
    search: &mut Search,
    query: &mut Query<'_>,
    t_max: &mut f32,
) -> Result<Option<RoundedRay>, bool> {
    if search.ray.kinds & placed.hidden_from != 0 {
        return Err(false);
    }
    let (map, instance) = (world.ray.map, InstanceKey::of(placed));
    placed.tree.prefetch_root();
    if !placed.is_moved {
        return Ok(None);
    }
    let Some(ray) = placed.enter::<I>(world) else {
        let ended = brute_force_in(placed.leaves, instance, search, query, ANY);
        search.lower(t_max, map);
        return Err(ended);
    };
    Ok(Some(ray))
}

/// Judges every triangle exactly.
#[cold]
#[inline(never)]
pub(super) fn brute_force(
    target: Target<'_>,
    search: &mut Search,
    query: &mut Query<'_>,
    any: bool,
) -> bool {
    match target {
        Target::Mesh(mesh) => brute_force_in(
            mesh.leaves(),
            InstanceKey::of_mesh(mesh),
            search,
            query,
            any,
        ),
        Target::Scene(scene) => scene.bvh().leaves().iter().zip(0..).any(|(placed, leaf)| {
            let instance = InstanceKey {
                leaf,
                index: placed.index,
            };
            search.ray.kinds & placed.hidden_from == 0
                && brute_force_in(placed.leaves, instance, search, query, any)
        }),
    }
}

#[cold]
#[inline(never)]
pub(super) fn brute_force_in(
    leaves: &[Leaf],
    instance: InstanceKey,
    search: &mut Search,
    query: &mut Query<'_>,
    any: bool,
) -> bool {
    let mut leaves = leaves.iter().enumerate();
    leaves.any(|(index, leaf)| {
        search.decide(
            query,
            instance.address(index),
            instance.unskipped(leaf, &search.ray),
            any,
        )
    })
}
