//! One ray's way through a mesh or a scene. Batches also come here with what they can't do in lanes.
//!
//! Each function that takes a `t_max` lowers it to what it finds, and says whether a search for any hit
//! has ended.

use std::mem::MaybeUninit;

use super::target::Target;
use crate::Each;
use crate::bvh::{LeafRef, SlabRay, Tree};
use crate::geometry::{Axis, LEAF, Leaf, PlacedMesh, Shear, Weights, WorldRay};
use crate::ray::{Entry, RoundedRay, SpaceRay, TMap};
use crate::search::{Address, Query, Search, Verdicts};
use crate::simd::{Isa, Lanes, Portable, read_alone};

/// An instance: its index among a scene's leaves, and its place in the caller's array.
#[derive(Clone, Copy, Default)]
pub(super) struct InstanceKey {
    pub(super) leaf: u32,
    pub(super) index: u32,
}

impl InstanceKey {
    pub(super) fn of(placed: LeafRef<'_, PlacedMesh<'_>>) -> Self {
        let (leaf, index) = (placed.index(), placed.index);
        Self { leaf, index }
    }

    /// Judges exactly the lanes `among` of one of its leaves, but for those that the ray skips.
    pub(super) fn decide(
        self,
        (index, leaf): (usize, &Leaf),
        among: u32,
        search: &mut Search,
        query: &mut Query<'_>,
    ) -> bool {
        let lanes = among & leaf.used::<Portable>(search.ray.skipped_in(self.index));
        search.decide(query, Address::of_leaf(index, self.leaf), lanes)
    }

    /// Judges all its triangles exactly.
    #[cold]
    #[inline(never)]
    pub(super) fn brute_force(self, all: &[Leaf], search: &mut Search, query: &mut Query) -> bool {
        let mut leaves = all.iter().enumerate();
        leaves.any(|leaf| self.decide(leaf, u32::MAX, search, query))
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

    /// Tests its line against the lanes `among` of a leaf.
    #[inline(always)]
    pub(super) fn weigh<I: Isa>(&self, _: I, leaf: &Leaf, among: u32) -> Weights<I::F32x8> {
        let shear = self.shear.broadcast::<I::F32x8>(true);
        let mut weights = shear.weigh(leaf, self.axes, I::F32x8::load);
        weights.met &= among;
        weights
    }

    /// It takes a second look, and a branch, only `closely`.
    #[inline(always)]
    pub(super) fn look<I: Isa>(
        &self,
        _: I,
        of: &Weights<I::F32x8>,
        t_max: f32,
        closely: bool,
    ) -> Found {
        let [start, end] = self.range.each_ref().each(read_alone);
        let shear = self.shear.broadcast::<I::F32x8>(false);
        let (found, is_rough) = shear.look(of, [start, end, t_max].each(Lanes::splat), closely);
        Found {
            earliest: found.earliest.to_array(),
            latest: found.latest.to_array(),
            open: found.open as u8,
            sure: found.sure as u8,
            fronts: found.facing.signs() as u8,
            is_rough: is_rough != 0,
        }
    }

    /// Testing anew spares the usual case the registers of a second look.
    #[cold]
    #[inline(never)]
    fn look_again(&self, leaf: &Leaf, among: u32, t_max: f32) -> Found {
        dispatch_narrow!(|isa| self.look(isa, &self.weigh(isa, leaf, among), t_max, true))
    }

    /// Takes in what a first look at a leaf has found.
    #[inline(always)]
    pub(super) fn consider<I: Isa>(
        &self,
        leaf: LeafRef<'_, Leaf>,
        found: &Found,
        search: &mut Search,
        query: &mut Query<'_>,
        t_max: &mut f32,
        any: bool,
    ) -> bool {
        let mut found = *found;
        if found.is_rough {
            found = self.look_again(&leaf, found.open.into(), *t_max);
        }
        let used = leaf.used::<I>(search.ray.skipped_in(self.instance.index));
        let verdicts = Verdicts {
            address: Address::of_leaf(leaf.index() as usize, self.instance.leaf),
            open: u32::from(found.open) & used,
            sure: found.sure.into(),
            fronts: found.fronts.into(),
            earliest: found.earliest,
            latest: found.latest,
            map: self.map,
        };
        search.consider(query, &verdicts, t_max, any)
    }

    /// `slabs` is the same ray.
    #[inline(always)]
    fn trace_in_line<I: Isa, const ANY: bool>(
        &self,
        isa: I,
        (tree, slabs): (Tree<'_, Leaf>, &SlabRay),
        search: &mut Search,
        query: &mut Query<'_>,
        t_max: &mut f32,
    ) -> bool {
        let visit = inlined!(|leaf: LeafRef<'_, Leaf>, t_max: &mut f32| {
            count!(Leaf);
            let weights = self.weigh(isa, &leaf, u32::MAX);
            weights.met != 0 && {
                let found = self.look(isa, &weights, *t_max, false);
                self.consider::<I>(leaf, &found, search, query, t_max, ANY)
            }
        });
        tree.trace::<I, ANY>(slabs, t_max, visit)
    }

    /// The same, in one copy for all its callers.
    #[inline(never)]
    pub(super) fn trace<I: Isa, const ANY: bool>(
        &self,
        isa: I,
        way: (Tree<'_, Leaf>, &SlabRay),
        search: &mut Search,
        query: &mut Query<'_>,
        t_max: &mut f32,
    ) -> bool {
        entered!(isa, {
            self.trace_in_line::<I, ANY>(isa, way, search, query, t_max)
        })
    }
}

/// Traces a ray that is neither plain nor moderate, or that of a call that isn't worth a copy of its own.
#[inline(never)]
pub(super) fn trace_converted<const ANY: bool>(
    target: Target<'_>,
    search: &mut Search,
    query: &mut Query<'_>,
) -> bool {
    if let sites @ [_, ..] = target.sites() {
        return sites.iter().any(|site| {
            site.may_meet(&search.ray, search.best.latest)
                && trace_converted::<ANY>(Target::Mesh(&site.triangles), search, query)
        });
    }
    dispatch!(|isa| match target.space().enter(isa, &search.ray) {
        Entry::Miss => false,
        Entry::BruteForce => brute_force(target, search, query),
        Entry::Rounded(ray) => trace_rounded::<_, ANY, false>(isa, target, ray, search, query),
    })
}

/// A mesh's traversal is copied into the caller only for a `USUAL` ray, which meets no site.
#[inline(always)]
pub(super) fn trace_rounded<I: Isa, const ANY: bool, const USUAL: bool>(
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
            let (leaf, index) = (if USUAL { 0 } else { mesh.site }, 0);
            let in_mesh = MeshRay::new::<I>(&ray.rounded, ray.map, InstanceKey { leaf, index });
            match USUAL {
                true => in_mesh.trace_in_line::<I, ANY>(isa, (tree, slabs), search, query, t_max),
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

/// Judges every triangle exactly.
#[cold]
fn brute_force(target: Target<'_>, search: &mut Search, query: &mut Query<'_>) -> bool {
    match target {
        Target::Mesh(mesh) => {
            let (leaf, index) = (mesh.site, 0);
            InstanceKey { leaf, index }.brute_force(mesh.leaves(), search, query)
        }
        Target::Scene(scene) => scene.bvh().leaves().iter().zip(0..).any(|(placed, leaf)| {
            let index = placed.index;
            search.ray.kinds & placed.hidden_from == 0
                && InstanceKey { leaf, index }.brute_force(placed.leaves(), search, query)
        }),
    }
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
        let (map, key) = (world.ray.map, InstanceKey::of(placed));
        let of_ray = inlined!(|ray: &RoundedRay| MeshRay::new::<I>(ray, map, key));
        // Were it to join the rays and not their addresses, the compiler would copy each number.
        let (in_mesh, slabs) = match enter::<I>(placed, world, search, query, t_max) {
            Err(ended) => return ended,
            Ok(Some(ray)) => (
                in_mesh.write(of_ray(&ray)),
                &*room.write(SlabRay::new::<I>(&ray)),
            ),
            Ok(None) => (in_mesh.write(of_ray(&world.ray.rounded)), slabs),
        };
        in_mesh.trace_in_line::<I, ANY>(isa, (placed.tree(), slabs), search, query, t_max)
    });
    entered!(isa, tree.trace::<I, ANY>(slabs, t_max, visit))
}

/// The ray in an instance's space, unless that is the world's. If there is nothing to traverse, it says
/// whether the search has ended.
#[inline(always)]
pub(super) fn enter<I: Isa>(
    placed: LeafRef<'_, PlacedMesh<'_>>,
    world: &WorldRay,
    search: &mut Search,
    query: &mut Query<'_>,
    t_max: &mut f32,
) -> Result<Option<RoundedRay>, bool> {
    if search.ray.kinds & placed.hidden_from != 0 {
        return Err(false);
    }
    placed.tree().prefetch_root();
    if !placed.is_moved {
        return Ok(None);
    }
    let Some(ray) = placed.enter::<I>(world) else {
        let ended = InstanceKey::of(placed).brute_force(placed.leaves(), search, query);
        search.lower(t_max, world.ray.map);
        return Err(ended);
    };
    Ok(Some(ray))
}
