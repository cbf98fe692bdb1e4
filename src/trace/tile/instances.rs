//! A tile at a leaf of a scene: its rays are taken into the instance's space, and go on as a tile.

use super::packets::Packets;
use super::{Searches, TileRays};
use crate::bvh::Child;
use crate::bvh::trace::{Column, TILE, TileCost, TileLeaves, groups};
use crate::ray::PreciseRay;
use crate::simd::{Lanes, QuadOps, Wide, set_bits};
use crate::trace::batch::Batch;
use crate::trace::instance::{SHIFT_ERROR, WorldRay};
use crate::trace::{PlacedMesh, Target, single};
use crate::{NO_ID, SceneRay};

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Doubles([f64; TILE]);

/// A tile's [`WorldRay`]s, and what else a [`SceneRay`] has. Integers are held as bits.
pub(super) struct WorldRays {
    origin: [Doubles; 3],
    direction: [Doubles; 3],
    error: Doubles,
    length: Doubles,
    inverse_square: Doubles,
    skip_instances: [Column; 2],
    kinds: Column,
}

impl WorldRays {
    #[inline(always)]
    pub(super) fn set(&mut self, ray: usize, precise: PreciseRay, given: &SceneRay) {
        for axis in 0..3 {
            self.origin[axis].0[ray] = precise.origin[axis];
            self.direction[axis].0[ray] = precise.direction[axis];
        }
        self.error.0[ray] = precise.error;
        self.skip_instances[0].0[ray] = f32::from_bits(given.skip_instances[0]);
        self.skip_instances[1].0[ray] = f32::from_bits(given.skip_instances[1]);
        self.kinds.0[ray] = f32::from_bits(given.kinds);
    }

    /// To be called once all rays are set.
    #[inline(always)]
    pub(super) fn measure(&mut self) {
        for ray in 0..TILE {
            let WorldRay {
                length,
                inverse_square,
                ..
            } = WorldRay::new(self.get(ray).ray);
            (self.length.0[ray], self.inverse_square.0[ray]) = (length, inverse_square);
        }
    }

    #[inline(always)]
    fn get(&self, ray: usize) -> WorldRay {
        let vector = |[x, y, z]: &[Doubles; 3]| [x.0[ray], y.0[ray], z.0[ray]];
        WorldRay {
            ray: PreciseRay {
                origin: vector(&self.origin),
                direction: vector(&self.direction),
                error: self.error.0[ray],
            },
            length: self.length.0[ray],
            inverse_square: self.inverse_square.0[ray],
        }
    }
}

pub(super) struct Instances<'s, 'a, 'b, 'f, I, const N: usize, T, const ANY: bool> {
    pub(super) isa: I,
    pub(super) batch: &'s mut Batch<'a, 'b, 'f, T>,
    pub(super) searches: &'s mut Searches,
    pub(super) outer: &'s TileRays,
    pub(super) world: &'s WorldRays,
    /// Room for the rays in an instance's space.
    pub(super) local: &'s mut TileRays,
    /// The axes of the world on which no ray moves.
    pub(super) still: u32,
    pub(super) converges: bool,
    pub(super) cost: &'s mut TileCost,
}

/// The arguments tell the compiler that the arrays are apart, so the loop becomes vector code.
#[inline(always)]
fn transform<const N: usize>(
    placed: &PlacedMesh,
    world: &WorldRays,
    local: &mut TileRays,
    group: usize,
) {
    let (placed, group) = (*placed, group % TILE / N * N);
    for ray in group..group + N {
        let moved = placed.local(&world.get(ray));
        for axis in 0..3 {
            local.origin[axis].0[ray] = moved.origin[axis];
            local.direction[axis].0[ray] = moved.direction[axis];
        }
        (local.slack.0[ray], local.shift.0[ray]) = (moved.slack, moved.shift);
    }
}

impl<I: Wide<N>, const N: usize, T: Target, const ANY: bool> TileLeaves
    for Instances<'_, '_, '_, '_, I, N, T, ANY>
{
    #[inline(always)]
    fn t_max(&self) -> &Column {
        &self.searches.nearest.latest
    }

    #[inline(always)]
    fn fetch_ahead(&mut self) {
        self.searches.upcoming.fetch_some();
    }

    #[inline(always)]
    fn visit(&mut self, leaf: Child, mut active: u64) -> u64 {
        let Self {
            isa, outer, world, ..
        } = *self;
        // SAFETY: the traversal gives only leaves of its tree, which is a scene's.
        let placed = unsafe { self.batch.target.bvh().nodes().leaf::<PlacedMesh>(leaf) };
        let (local, searches) = (&mut *self.local, &mut *self.searches);
        let bits = inlined!(|bits: u32| I::F32::splat(f32::from_bits(bits)));
        let (mut seeing, mut usable) = (0, 0);
        for group in groups::<N>(active) {
            transform::<N>(placed, world, local, group);
            let (shift, slack) = (
                local.shift.get::<I::F32, N>(group),
                local.slack.get::<I::F32, N>(group),
            );
            local.t_slack.set(
                group,
                shift.mul_add(Lanes::splat(SHIFT_ERROR), outer.t_slack.get(group)),
            );
            for k in 0..2 {
                let is_here = bits(placed.index).same_bits(world.skip_instances[k].get(group));
                local.skips[k].set(
                    group,
                    is_here.select(outer.skips[k].get(group), bits(NO_ID)),
                );
            }
            local.prepare_slabs::<I, N>(&searches.t_min, group);
            let hidden = bits(placed.hidden_from) & world.kinds.get(group);
            seeing |= u64::from(hidden.same_bits(bits(0)).bits()) << group;
            usable |= u64::from(slack.lt(Lanes::splat(f32::INFINITY)).bits()) << group;
            // A transform costs about as much as this many tests of a box.
            self.cost.group_tests += 8;
        }
        active &= seeing;

        for ray in set_bits(active & !usable) {
            let mut search = searches.search::<T, ANY>(self.batch, ray);
            let given = search.context.ray;
            if let Some(options) = given
                .options()
                .and_then(|options| placed.options(given, options))
            {
                // SAFETY: an instance's tree is a mesh's.
                let ended = unsafe {
                    single::blindly_in_mesh(
                        (placed.bvh(), leaf.0),
                        options,
                        &mut search,
                        ANY,
                        self.batch.accept,
                    )
                };
                searches.keep(ray, &search, ended);
            }
        }
        let (nodes, instance, batch, rays) = (
            placed.nodes(),
            (leaf.0, Some(placed)),
            &mut *self.batch,
            &*local,
        );
        let mut leaves = Packets::<I, N, T, ANY> {
            isa,
            batch,
            searches,
            rays,
            nodes,
            instance,
            pending: Some((active & usable, self.converges)),
            pencil: None,
        };
        rays.slabs.traverse::<I, N, ANY>(
            isa,
            nodes,
            (active & usable, placed.still(self.still)),
            &mut leaves,
            self.cost,
        );
        self.searches.found
    }
}
