//! A tile at a leaf of a scene: its rays are taken into the instance's space, and go on as a tile.

use std::mem::MaybeUninit;

use super::lanes::{Members, RayLanes};
use super::load::{gather, with_group};
use super::state::Tile;
use super::triangles::{self, Inside, SkipInstances};
use crate::SceneRay;
use crate::array::{Each, fill};
use crate::bvh::traverse::{Bundle, SlabLanes, TileVisitor, groups, lanes_of};
use crate::bvh::{LeafRef, Tree};
use crate::error_bounds::SHIFT_BOUND;
use crate::geometry::{Axis, PlacedMesh, WorldLanes};
use crate::query::batch::{Batch, Rays};
use crate::query::walk::{InstanceKey, brute_force_in};
use crate::ray::{Entry, TO_POINT};
use crate::simd::{Lanes, Wide, Words, set_bits, set_lanes, to_doubles};

/// What transforming a group costs, in tests of a box.
const TRANSFORM_COST: u64 = 8;

/// What a group has only in a scene.
#[derive(Clone, Copy)]
struct World<I: Wide<N>, const N: usize> {
    lanes: WorldLanes<I::F32, I::F64>,
    kinds: Words<I::F32, N>,
}

struct Instances<'s, 't, 'a, 'b, I: Wide<N>, const N: usize, const ANY: bool> {
    tile: &'s mut Tile<'t, 'a, 'b, I, N>,
    outer: &'s [RayLanes<I::F32>],
    worlds: &'s [World<I, N>],
    skip_instances: &'s [SkipInstances<I::F32, N>],
    /// Room for the rays in an instance's space.
    local: &'s mut [RayLanes<I::F32>],
    bundle: Bundle,
    /// The axis that the bundle runs along.
    axis: Axis,
}

#[inline(always)]
pub(super) fn trace<'a, I: Wide<N>, const N: usize, const ANY: bool>(
    tile: &mut Tile<'_, 'a, '_, I, N>,
    outer: &[RayLanes<I::F32>],
    mut members: Members,
    tree: Tree<'a, PlacedMesh<'a>>,
) {
    outlined!(tile.isa, {
        let (mut worlds, mut skips, mut local) =
            (I::room_for_64(), I::room_for_64(), I::room_for_64());
        let converted = tile.converted;
        let (worlds, skip_instances) = crate::array::fill_both(
            worlds.as_mut(),
            skips.as_mut(),
            outer.len(),
            #[inline(always)]
            |group| load_world::<I, N>(tile.batch, group, lanes_of::<N>(converted, group)),
        );
        let local: &mut [MaybeUninit<_>] = local.as_mut();
        let local = fill(local, outer.len(), inlined!(|group: usize| outer[group]));
        while let Some((bundle, [_, _, axis])) = members.next_bundle(outer) {
            let visitor = &mut Instances::<I, N, ANY> {
                tile,
                outer,
                worlds,
                skip_instances,
                local,
                bundle,
                axis,
            };
            let cost = tree.trace_tile::<I, N, ANY>(bundle, visitor);
            tile.cost += cost;
        }
    });
}

/// `converted` has a bit for each ray of the group that isn't plain.
#[inline(always)]
fn load_world<I: Wide<N>, const N: usize>(
    batch: &Batch<'_, '_>,
    group: usize,
    converted: u32,
) -> (World<I, N>, SkipInstances<I::F32, N>) {
    let (first, zero) = (batch.next + group * N, I::F32::splat(0.0));
    let mut numbers = [[[0.0; N]; 3]; 2];
    let (mut errors, mut words) = ([0.0; N], [Words::<I::F32, N>::splat(0); 4]);
    if let Rays::Scene(rays) = batch.rays {
        with_group(
            &rays[first..],
            inlined!(|rays: &[SceneRay; N]| {
                words = Words::gather(inlined!(|lane: usize| {
                    let SceneRay {
                        ray,
                        skip_instances: [first, second],
                        kinds,
                    } = rays[lane];
                    [first, second, kinds, ray.flags]
                }));
                let [origin, given] = gather::<I::F32, N>(inlined!(|lane: usize| &rays[lane].ray));
                let widened = to_doubles::<I::F64, N>;
                for axis in 0..3 {
                    let from = words[3].lacks(TO_POINT).select(zero, origin[axis]);
                    numbers[0][axis] = widened(origin[axis]).to_array();
                    numbers[1][axis] = (widened(given[axis]) - widened(from)).to_array();
                }
            }),
        );
    }
    for lane in set_lanes(converted).map(|lane| lane % N) {
        if let Some(ray) = batch.rays.decode(first + lane)
            && let Entry::Rounded(ray) = batch.enter::<I>(first + lane, &ray)
        {
            let line = [ray.origin, ray.direction];
            for (row, &number) in numbers
                .as_flattened_mut()
                .iter_mut()
                .zip(line.as_flattened())
            {
                row[lane] = number;
            }
            errors[lane] = ray.error as f32;
        }
    }
    let vectors = numbers.each(inlined!(
        |rows: [[f64; N]; 3]| rows.each(inlined!(|row| I::F64::load(&row)))
    ));
    let lanes = WorldLanes::new(vectors, I::F32::load(&errors));
    (
        World {
            lanes,
            kinds: words[2],
        },
        [words[0], words[1]],
    )
}

impl<'a, I: Wide<N>, const N: usize, const ANY: bool> TileVisitor<'a, PlacedMesh<'a>, I::F32>
    for Instances<'_, '_, 'a, '_, I, N, ANY>
{
    #[inline(always)]
    fn group(&self, group: usize) -> (&SlabLanes<I::F32>, I::F32) {
        (
            &self.outer[group].slabs,
            self.tile.states[group].nearest.latest,
        )
    }

    #[inline(always)]
    fn visit(&mut self, placed: LeafRef<'a, PlacedMesh<'a>>, mut rays: u64) -> u64 {
        placed.tree.prefetch_root();
        if placed.hidden_from != 0 {
            for group in groups::<N>(rays) {
                let hidden = self.worlds[group]
                    .kinds
                    .lacks(placed.hidden_from)
                    .clear_bits();
                rays &= !(u64::from(hidden) << (group * N));
            }
        }
        let (mut lanes, mut usable) = (self.outer, rays);
        if placed.is_moved {
            usable &= self.transform(&placed, rays);
            lanes = self.local;
        }
        for ray in set_bits(rays & !usable) {
            let (tile, instance) = (&mut *self.tile, InstanceKey::of(placed));
            outlined!(
                tile.isa,
                tile.alone(ray, |search, _, query, _| brute_force_in(
                    placed.leaves,
                    instance,
                    search,
                    query,
                    ANY
                ))
            );
        }
        let members = Members {
            rays: usable,
            zero_axes: placed.zero_axes(self.bundle.zero_axes),
        };
        let inside = Inside {
            placed,
            skip_instances: self.skip_instances,
        };
        triangles::trace::<I, N, ANY>(self.tile, lanes, members, placed.tree, Some(inside));
        self.tile.found
    }
}

impl<I: Wide<N>, const N: usize, const ANY: bool> Instances<'_, '_, '_, '_, I, N, ANY> {
    /// Takes the groups that hold these rays into an instance, and returns those that are usable there.
    #[inline(always)]
    fn transform(&mut self, placed: &PlacedMesh<'_>, rays: u64) -> u64 {
        let (axis, mut usable) = (self.axis as usize, 0);
        for group in groups::<N>(rays) {
            let outer = &self.outer[group];
            let along = [outer.slabs.origin[axis], outer.slabs.inverse(axis)];
            let shift = placed.shift(axis, self.bundle.octant >> axis & 1 != 0, along);
            let (vectors, slack) = placed.enter_lanes::<I, N>(&self.worlds[group].lanes, shift);
            let t_slack = shift.mul_add(Lanes::splat(SHIFT_BOUND), outer.t_slack);
            self.local[group] = RayLanes::new(
                vectors,
                [self.tile.states[group].t_min, slack, shift, t_slack],
            );
            usable |= u64::from(slack.lt(Lanes::splat(f32::INFINITY)).bits()) << (group * N);
            self.tile.cost.group_tests += TRANSFORM_COST;
        }
        usable
    }
}
