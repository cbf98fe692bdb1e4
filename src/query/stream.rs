//! The work at the leaves for a stream of rays. Each is one ray's visit, as it would be alone.

use std::mem::MaybeUninit;

use super::batch::Batch;
use super::target::Target;
use super::walk::{Found, InstanceKey, MeshRay, enter, trace_scene};
use crate::array::fill;
use crate::bvh::{LeafRef, Level, RAY_SLOTS, RayStream, SlabRay, Start, TILE, Tree, trace_stream};
use crate::geometry::{Leaf, PlacedMesh, WorldRay};
use crate::ray::{Entry, SpaceRay, TrueRay};
use crate::real::Precision;
use crate::search::Search;
use crate::simd::{Isa, apart, prefetch, prefetch_all, set_lanes};

/// A ray under way.
#[derive(Clone, Copy)]
struct Slot {
    /// In the leaf that it has last tested.
    found: Found,
    /// In the mesh that it has last entered.
    in_mesh: MeshRay,
    search: Search,
}

struct Stream<'s, 'a, I, const ANY: bool> {
    isa: I,
    batch: &'s mut Batch<'a>,
    slots: &'s mut [Slot],
    /// In a scene, each slot's ray in world space.
    worlds: &'s mut [(WorldRay, SlabRay)],
    /// No ray from here on is started, unless its run is found to be unfit for a tile.
    limit: usize,
}

/// Traces rays from the batch's next, up to a run that should be tried as a tile.
#[inline(always)]
pub(super) fn trace<const ANY: bool>(batch: &mut Batch<'_>) {
    match batch.target {
        Target::Mesh(_) => with_room::<ANY>(batch, &mut []),
        // A mesh needs this stack for wide integers instead.
        Target::Scene(_) => apart(|| with_room::<ANY>(batch, &mut [Room::uninit(); RAY_SLOTS])),
    }
}

/// Room for a ray in world space.
type Room = MaybeUninit<(WorldRay, SlabRay)>;

#[inline(never)]
fn with_room<const ANY: bool>(batch: &mut Batch<'_>, worlds: &mut [Room]) {
    dispatch!(|isa| trace_on::<_, ANY>(isa, batch, worlds));
}

#[inline(always)]
fn trace_on<I: Isa, const ANY: bool>(isa: I, batch: &mut Batch<'_>, worlds: &mut [Room]) {
    let count = RAY_SLOTS.min(batch.end - batch.next);
    let slots = &mut [MaybeUninit::uninit(); RAY_SLOTS];
    let idle = inlined!(|_| Slot {
        found: Found::default(),
        in_mesh: MeshRay::default(),
        search: Search::new(TrueRay::default(), 0),
    });
    let stream = &mut Stream::<_, ANY> {
        isa,
        limit: (batch.next + TILE).min(batch.end),
        batch,
        slots: fill(slots, count, idle),
        worlds: fill(worlds, count.min(worlds.len()), |_| Default::default()),
    };
    trace_stream::<_, _, ANY>(isa, stream, count);
}

impl<'a, I: Isa, const ANY: bool> Stream<'_, 'a, I, ANY> {
    /// `None` if there is no tree.
    #[inline(always)]
    fn begin(&mut self, slot: usize, ray: &SpaceRay, to: &mut SlabRay) -> Option<Start<'a, Self>> {
        *to = SlabRay::new::<I>(&ray.rounded);
        let level = match self.batch.target {
            Target::Mesh(mesh) => {
                self.slots[slot].in_mesh =
                    MeshRay::new::<I>(&ray.rounded, ray.map, InstanceKey::default());
                Level::Inner(mesh.tree()?)
            }
            Target::Scene(scene) => {
                self.worlds[slot].0 = WorldRay::new::<I>(*ray);
                Level::Outer(scene.bvh().tree()?)
            }
        };
        Some((level, ray.rounded.t_max))
    }

    /// `None` if there is nothing to traverse, and the ray has its answer.
    #[inline(always)]
    fn begin_converted(&mut self, slot: usize, slabs: &mut SlabRay) -> Option<Start<'a, Self>> {
        let Search { ray, index, .. } = &self.slots[slot].search;
        // Kept apart from the rare cases, this ray stays in registers.
        if let Some(ray) = self.batch.target.space().moderate(self.isa, ray) {
            return self.begin(slot, &ray, slabs);
        }
        match self.batch.target.space().enter_from_afar(ray) {
            Entry::Miss => {}
            Entry::BruteForce => self.batch.trace_alone(*index),
            Entry::Rounded(ray) => return self.begin(slot, &ray, slabs),
        }
        None
    }
}

impl<'a, I: Isa, const ANY: bool> RayStream<'a> for Stream<'_, 'a, I, ANY> {
    type Outer = PlacedMesh<'a>;
    type Inner = Leaf;

    #[inline(always)]
    fn start(&mut self, slot: usize, slabs: &mut SlabRay) -> Option<Start<'a, Self>> {
        loop {
            let (index, batch) = (self.batch.next, &mut *self.batch);
            if index == self.limit {
                if index == batch.end || batch.wants_tile() {
                    return None;
                }
                self.limit = (index + TILE).min(batch.end);
            }
            prefetch(batch.rays.address(index + 2 * RAY_SLOTS));
            batch.next += 1;
            // A hit is written over this, so that finishing a ray that has none takes no branch.
            batch.answer_miss(index);
            let Some(ray) = batch.rays.decode(index) else {
                continue;
            };
            self.slots[slot].search = Search::new(ray, index);
            if let Some(plain) = batch.plain(self.isa, index, &ray) {
                match self.begin(slot, &plain, slabs) {
                    None => continue,
                    start => return start,
                }
            }
            let (this, slabs) = (&mut *self, &mut *slabs);
            if let Some(start) = outlined!(this.isa, this.begin_converted(slot, slabs)) {
                return Some(start);
            }
        }
    }

    #[inline(always)]
    fn enter(
        &mut self,
        slot: usize,
        placed: LeafRef<'a, PlacedMesh<'a>>,
        slabs: &mut SlabRay,
        t_max: &mut f32,
    ) -> Result<Tree<'a, Leaf>, bool> {
        let (own, (world, outer)) = (&mut self.slots[slot], &mut self.worlds[slot]);
        let moved = enter::<I>(placed, world, &mut own.search, &mut self.batch.query, t_max)?;
        let (map, key) = (world.ray.map, InstanceKey::of(placed));
        *outer = *slabs;
        match moved {
            None => own.in_mesh = MeshRay::new::<I>(&world.ray.rounded, map, key),
            Some(ray) => {
                own.in_mesh = MeshRay::new::<I>(&ray, map, key);
                *slabs = SlabRay::new::<I>(&ray);
            }
        }
        Ok(placed.tree())
    }

    #[inline(always)]
    fn outer_ray(&self, slot: usize) -> &SlabRay {
        &self.worlds[slot].1
    }

    #[inline(always)]
    fn test(&mut self, slot: usize, leaf: &Leaf, t_max: f32) -> bool {
        count!(Leaf);
        let Slot { found, in_mesh, .. } = &mut self.slots[slot];
        let weights = in_mesh.weigh(self.isa, leaf, u32::MAX);
        *found = in_mesh.look(self.isa, &weights, t_max, false);
        found.open != 0
    }

    #[inline(always)]
    fn visit(&mut self, slot: usize, leaf: LeafRef<'a, Leaf>, t_max: &mut f32) -> bool {
        if let (Target::Mesh(mesh), false) = (self.batch.target, ANY)
            && let Precision::Doubles(corners) = mesh.true_corners(leaf.index() as usize)
        {
            // Measuring the hit will read them.
            prefetch_all(corners);
        }
        let (own, query) = (&mut self.slots[slot], &mut self.batch.query);
        own.in_mesh
            .consider::<I>(leaf, &own.found, &mut own.search, query, t_max, ANY)
    }

    #[inline(always)]
    fn alone(&mut self, slot: usize, tree: Level<'a, Self>, ray: &SlabRay, end: &mut f32) -> bool {
        let (isa, query, own) = (self.isa, &mut self.batch.query, &mut self.slots[slot]);
        let (in_mesh, search) = (&own.in_mesh, &mut own.search);
        match tree {
            Level::Inner(tree) => in_mesh.trace::<I, ANY>(isa, (tree, ray), search, query, end),
            Level::Outer(tree) => {
                trace_scene::<I, ANY>(isa, (tree, ray), &self.worlds[slot].0, search, query, end)
            }
        }
    }

    #[inline(always)]
    fn finish(&mut self, slots: u32, ended: u32) {
        let mut hits = slots & ended;
        for slot in set_lanes(if ANY { 0 } else { slots }) {
            hits |= u32::from(self.slots[slot].search.nearest().is_some()) << slot;
        }
        for slot in set_lanes(hits) {
            self.batch.answer_hit(&self.slots[slot].search);
        }
    }
}
