//! A tile at a leaf of a scene: its rays are taken into the instance's space, and go on as a tile.

use std::mem::MaybeUninit;

use super::lanes::RayLanes;
use super::load::{gather, group_of};
use super::state::Tile;
use super::triangles::{self, Inside, SkipInstances};
use crate::array::{fill, fill_both};
use crate::bvh::{Bundle, LeafRef, SlabLanes, TileVisitor, Tree, box_cost, groups, lanes_of};
use crate::error_bounds::SHIFT_BOUND;
use crate::geometry::{Axis, PlacedMesh, WorldLanes};
use crate::query::batch::Rays;
use crate::query::walk::InstanceKey;
use crate::ray::{Entry, TO_POINT};
use crate::simd::{Lanes, Wide, Words, set_bits, set_lanes, to_doubles};

/// What transforming a group costs, in tests of a box.
const TRANSFORM_COST: i64 = 8;

/// What a group has only in a scene.
#[derive(Clone, Copy)]
struct World<I: Wide<N>, const N: usize> {
    lanes: WorldLanes<I, N>,
    kinds: Words<I::F32, N>,
}

struct InstanceVisitor<'s, 't, 'a, I: Wide<N>, const N: usize, const ANY: bool> {
    tile: &'s mut Tile<'t, 'a, I, N>,
    outer: &'s [RayLanes<I::F32>],
    worlds: &'s [World<I, N>],
    skip_instances: &'s [SkipInstances<I::F32, N>],
    /// Room for the rays in an instance's space.
    local: &'s mut [RayLanes<I::F32>],
    zero_axes: u32,
    octant: u32,
    /// The axis that the bundle runs along.
    axis: Axis,
}

#[inline(always)]
pub(super) fn trace<'a, I: Wide<N>, const N: usize, const ANY: bool>(
    tile: &mut Tile<'_, 'a, I, N>,
    outer: &[RayLanes<I::F32>],
    mut members: Bundle,
    tree: Tree<'a, PlacedMesh<'a>>,
) {
    outlined!(tile.isa, {
        let (mut worlds, mut skips, mut local) =
            (I::room_for_64(), I::room_for_64(), I::room_for_64());
        let load = inlined!(|group| load_world::<I, N>(tile, group));
        let (worlds, skip_instances) =
            fill_both(worlds.as_mut(), skips.as_mut(), outer.len(), load);
        let local: &mut [MaybeUninit<_>] = local.as_mut();
        let local = fill(local, outer.len(), inlined!(|group: usize| outer[group]));
        while let Some((bundle, octant, [_, _, axis])) = members.split_off(outer) {
            let visitor = &mut InstanceVisitor::<I, N, ANY> {
                tile,
                outer,
                worlds,
                skip_instances,
                local,
                zero_axes: bundle.zero_axes,
                octant,
                axis,
            };
            let gain = tree.trace_tile::<I, N, ANY>(bundle, octant, visitor);
            tile.gain += gain;
        }
    });
}

#[inline(always)]
fn load_world<I: Wide<N>, const N: usize>(
    tile: &Tile<'_, '_, I, N>,
    group: usize,
) -> (World<I, N>, SkipInstances<I::F32, N>) {
    let (batch, first) = (&tile.batch, tile.batch.next + group * N);
    let mut numbers = [[[0.0; N]; 3]; 2];
    let (mut errors, mut words) = ([0.0; N], [Words::<I::F32, N>::splat(0); 4]);
    if let Rays::Scene(rays) = batch.rays {
        let spare = &mut MaybeUninit::uninit();
        let rays: &[_; N] = group_of(&rays[first..], spare);
        words = Words::gather(inlined!(|lane: usize| {
            let [first, second] = rays[lane].skip_instances;
            [first, second, rays[lane].kinds, rays[lane].ray.flags]
        }));
        let ([origin, given], widened) = (gather::<I::F32, N>(rays), to_doubles::<I::F64, N>);
        for axis in 0..3 {
            let from = origin[axis].and_not(words[3].lacks(TO_POINT));
            numbers[0][axis] = widened(origin[axis]).to_array();
            numbers[1][axis] = (widened(given[axis]) - widened(from)).to_array();
        }
    }
    for lane in set_lanes(lanes_of::<N>(tile.converted, group)).map(|lane| lane % N) {
        if let Some(ray) = batch.rays.decode(first + lane)
            && let Entry::Rounded(ray) = batch.enter(first + lane, &ray)
        {
            let line = [ray.origin, ray.direction];
            (0..6).for_each(|k| numbers[k / 3][k % 3][lane] = line[k / 3][k % 3]);
            errors[lane] = ray.error as f32;
        }
    }
    let vectors = each!(numbers, |rows| each!(rows, |row| I::F64::load(&row)));
    let lanes = WorldLanes::new(vectors, I::F32::load(&errors));
    let [first, second, kinds, _] = words;
    (World { lanes, kinds }, [first, second])
}

impl<'a, I: Wide<N>, const N: usize, const ANY: bool> TileVisitor<'a, PlacedMesh<'a>, I::F32>
    for InstanceVisitor<'_, '_, 'a, I, N, ANY>
{
    #[inline(always)]
    fn group(&self, group: usize) -> (&SlabLanes<I::F32>, I::F32) {
        (&self.outer[group].slabs, self.tile.t_max(group))
    }

    #[inline(always)]
    fn visit(&mut self, placed: LeafRef<'a, PlacedMesh<'a>>, mut rays: u64) -> u64 {
        placed.tree().prefetch_root();
        if placed.hidden_from != 0 {
            for group in groups::<N>(rays) {
                let sees = self.worlds[group].kinds.lacks(placed.hidden_from);
                rays &= !(u64::from(sees.clear_bits()) << (group * N));
            }
        }
        let (mut lanes, mut usable) = (self.outer, rays);
        if placed.is_moved {
            usable &= self.transform(&placed, rays);
            lanes = self.local;
        }
        if rays != usable {
            brute_force(self.tile, placed, rays & !usable);
        }
        let (rays, zero_axes) = (usable, placed.zero_axes(self.zero_axes));
        let members = Bundle { rays, zero_axes };
        let inside = Inside {
            placed,
            skip_instances: self.skip_instances,
        };
        triangles::trace::<I, N, ANY>(self.tile, lanes, members, placed.tree(), Some(inside));
        self.tile.found
    }
}

impl<I: Wide<N>, const N: usize, const ANY: bool> InstanceVisitor<'_, '_, '_, I, N, ANY> {
    /// Takes the groups that hold these rays into an instance, and returns those that are usable there.
    #[inline(always)]
    fn transform(&mut self, placed: &PlacedMesh<'_>, rays: u64) -> u64 {
        let (axis, mut usable) = (self.axis as usize, 0);
        for group in groups::<N>(rays) {
            let outer = &self.outer[group];
            let along = [outer.slabs.origin[axis], outer.slabs.inverse(axis)];
            let shift = placed.shift(axis, self.octant, along);
            let (vectors, slack) = placed.enter_lanes::<I, N>(&self.worlds[group].lanes, shift);
            let t_slack = shift.mul_add(Lanes::splat(SHIFT_BOUND), outer.t_slack);
            let t_min = self.tile.states[group].t_min;
            self.local[group] = RayLanes::new(vectors, [t_min, slack, shift, t_slack]);
            usable |= u64::from(slack.lt(Lanes::splat(f32::INFINITY)).bits()) << (group * N);
            self.tile.gain -= TRANSFORM_COST * box_cost::<N>();
        }
        usable
    }
}

/// Judges all an instance's triangles exactly, for each of these rays.
#[cold]
#[inline(never)]
fn brute_force<I: Wide<N>, const N: usize>(
    tile: &mut Tile<'_, '_, I, N>,
    placed: LeafRef<'_, PlacedMesh<'_>>,
    rays: u64,
) {
    let (isa, instance, leaves) = (tile.isa, InstanceKey::of(placed), placed.leaves());
    entered!(
        isa,
        for ray in set_bits(rays) {
            tile.alone(ray, |search, _, query, _| {
                instance.brute_force(leaves, search, query)
            });
        }
    );
}
