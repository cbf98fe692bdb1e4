//! The work at the leaves for a stream of rays. Each is one ray's visit, as it would be alone.

use std::mem::MaybeUninit;

use super::batch::Batch;
use super::target::Target;
use super::walk::{InstanceKey, MeshRay, brute_force, enter, trace_scene};
use crate::array::fill;
use crate::bvh::traverse::{Level, RAY_SLOTS, RayStream, SlabRay, Start, TILE, trace_stream};
use crate::bvh::{LeafRef, Tree};
use crate::geometry::{Leaf, PlacedMesh, WorldRay};
use crate::ray::{Entry, SpaceRay, TrueRay};
use crate::search::Search;
use crate::simd::{Isa, apart, prefetch};

/// A ray under way.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Slot {
    /// In the mesh that it has last entered.
    in_mesh: MeshRay,
    search: Search,
}

struct Stream<'s, 'a, 'b, I, const ANY: bool> {
    isa: I,
    batch: &'s mut Batch<'a, 'b>,
    slots: &'s mut [Slot],
    /// In a scene, each slot's ray in world space.
    worlds: &'s mut [(WorldRay, SlabRay)],
    /// No ray from here on is started, unless its run is found to be unfit for a tile.
    limit: usize,
}

/// Traces rays from the batch's next, up to a run that should be tried as a tile.
#[inline(always)]
pub(super) fn trace<const ANY: bool>(batch: &mut Batch<'_, '_>) {
    match batch.target {
        Target::Mesh(_) => trace_with::<ANY>(batch, &mut []),
        // A mesh needs this stack for wide integers instead.
        Target::Scene(_) => {
            apart(|| trace_with::<ANY>(batch, &mut [MaybeUninit::uninit(); RAY_SLOTS]))
        }
    }
}

#[inline(never)]
fn trace_with<const ANY: bool>(
    batch: &mut Batch<'_, '_>,
    worlds: &mut [MaybeUninit<(WorldRay, SlabRay)>],
) {
    dispatch!(|isa| {
        let count = RAY_SLOTS.min(batch.rays.len() - batch.next);
        let slots = &mut [MaybeUninit::uninit(); RAY_SLOTS];
        let idle = |_| Slot {
            in_mesh: MeshRay::default(),
            search: Search::new(TrueRay::default(), 0),
        };
        let stream = &mut Stream::<_, ANY> {
            isa,
            limit: (batch.next + TILE).min(batch.rays.len()),
            batch,
            slots: fill(slots, count, idle),
            worlds: fill(worlds, count.min(worlds.len()), |_| Default::default()),
        };
        trace_stream::<_, _, ANY>(isa, stream, count);
    });
}

impl<'a, I: Isa, const ANY: bool> Stream<'_, 'a, '_, I, ANY> {
    /// `None` if there is no tree.
    #[inline(always)]
    fn begin(&mut self, slot: usize, ray: SpaceRay) -> Option<Start<'a, PlacedMesh<'a>, Leaf>> {
        let slabs = SlabRay::new::<I>(&ray.rounded);
        let level = match self.batch.target {
            Target::Mesh(mesh) => {
                self.slots[slot].in_mesh =
                    MeshRay::new::<I>(&ray.rounded, ray.map, InstanceKey::default());
                Level::Inner(mesh.tree()?)
            }
            Target::Scene(scene) => {
                self.worlds[slot] = (WorldRay::new::<I>(ray), slabs);
                Level::Outer(scene.bvh().tree()?)
            }
        };
        Some((level, slabs, ray.rounded.t_max))
    }

    /// If there is nothing to traverse, it says whether the search has ended.
    #[inline(always)]
    fn begin_converted(&mut self, slot: usize) -> Result<Start<'a, PlacedMesh<'a>, Leaf>, bool> {
        let (target, search) = (self.batch.target, &mut self.slots[slot].search);
        match target.space().enter::<I>(&search.ray) {
            Entry::Miss => Err(false),
            Entry::BruteForce => Err(self
                .batch
                .with_query(self.isa, |query| brute_force(target, search, query, ANY))),
            Entry::Rounded(ray) => self.begin(slot, ray).ok_or(false),
        }
    }
}

impl<'a, I: Isa, const ANY: bool> RayStream<'a> for Stream<'_, 'a, '_, I, ANY> {
    type Outer = PlacedMesh<'a>;
    type Inner = Leaf;

    #[inline(always)]
    fn start(&mut self, slot: usize) -> Option<Start<'a, PlacedMesh<'a>, Leaf>> {
        loop {
            let (index, batch) = (self.batch.next, &mut *self.batch);
            if index == self.limit {
                if index == batch.rays.len() || batch.wants_tile() {
                    return None;
                }
                self.limit = (index + TILE).min(batch.rays.len());
            }
            prefetch(batch.rays.address(index + 2 * RAY_SLOTS));
            batch.next += 1;
            let Some(ray) = batch.rays.decode(index) else {
                batch.answer_miss(index);
                continue;
            };
            self.slots[slot].search = Search::new(ray, index);
            let started = match batch.plain::<I>(index, &ray) {
                Some(plain) => self.begin(slot, plain).ok_or(false),
                None => {
                    let this = &mut *self;
                    outlined!(this.isa, this.begin_converted(slot))
                }
            };
            match started {
                Ok(start) => return Some(start),
                Err(ended) => {
                    let this = &mut *self;
                    outlined!(this.isa, this.finish(slot, ended));
                }
            }
        }
    }

    #[inline(always)]
    fn enter(
        &mut self,
        slot: usize,
        placed: LeafRef<'a, PlacedMesh<'a>>,
        t_max: &mut f32,
    ) -> Result<(Tree<'a, Leaf>, SlabRay), bool> {
        let (Slot { in_mesh, search }, (world, outer)) =
            (&mut self.slots[slot], &self.worlds[slot]);
        let moved = self.batch.with_query(
            self.isa,
            #[inline(always)]
            |query| enter::<I, ANY>(placed, world, search, query, t_max),
        )?;
        let Some(ray) = moved else {
            *in_mesh = MeshRay::in_instance::<I>(&world.ray.rounded, world, placed);
            return Ok((placed.tree, *outer));
        };
        *in_mesh = MeshRay::in_instance::<I>(&ray, world, placed);
        Ok((placed.tree, SlabRay::new::<I>(&ray)))
    }

    #[inline(always)]
    fn outer_ray(&self, slot: usize) -> SlabRay {
        self.worlds[slot].1
    }

    #[inline(always)]
    fn may_hit(&self, slot: usize, leaf: &Leaf) -> bool {
        self.slots[slot].in_mesh.may_hit::<I>(leaf)
    }

    #[inline(always)]
    fn visit(&mut self, slot: usize, leaf: LeafRef<'a, Leaf>, t_max: &mut f32) -> bool {
        let Slot { in_mesh, search } = &mut self.slots[slot];
        self.batch.with_query(
            self.isa,
            #[inline(always)]
            |query| in_mesh.visit::<I, ANY>(leaf, u32::MAX, search, query, t_max),
        )
    }

    #[inline(always)]
    fn trace_alone(
        &mut self,
        slot: usize,
        tree: Level<'a, PlacedMesh<'a>, Leaf>,
        slabs: &SlabRay,
        t_max: &mut f32,
    ) -> bool {
        let (isa, Slot { in_mesh, search }) = (self.isa, &mut self.slots[slot]);
        self.batch.with_query(isa, |query| match tree {
            Level::Inner(tree) => in_mesh.trace::<I, ANY>(isa, (tree, slabs), search, query, t_max),
            Level::Outer(tree) => trace_scene::<I, ANY>(
                isa,
                (tree, slabs),
                &self.worlds[slot].0,
                search,
                query,
                t_max,
            ),
        })
    }

    #[inline(always)]
    fn finish(&mut self, slot: usize, ended: bool) {
        self.batch
            .answer::<ANY>(self.isa, &self.slots[slot].search, ended);
    }
}
