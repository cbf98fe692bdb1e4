//! From a run of the caller's rays to a tile.

use std::mem::MaybeUninit;

use super::instances::WorldRays;
use super::{Searches, TileRays};
use crate::array::Each;
use crate::bvh::trace::groups;
use crate::ray::{
    AnyRay, CULL_BACK, CULL_FRONT, KNOWN_FLAGS, NARROWED_SLACK, PreciseRay, Query, TO_POINT,
    is_moderate, still_axes,
};
use crate::real::Float;
use crate::simd::{Lanes, QuadOps, Wide, set_bits};
use crate::trace::Target;
use crate::trace::batch::{Batch, Rays};
use crate::trace::single::{self, Start};
use crate::{NO_ID, Ray};

/// Returns the rays that are to be traced, and the axes on which none of them moves. The others'
/// searches are over.
#[inline(always)]
pub(super) fn load<I: Wide<N>, const N: usize, T: Target, const ANY: bool>(
    isa: I,
    batch: &mut Batch<'_, '_, '_, T>,
    count: usize,
    rays: &mut TileRays,
    searches: &mut Searches,
    mut world: Option<&mut WorldRays>,
) -> (u64, u32) {
    let (all, first) = (u64::MAX >> (64 - count), batch.next);
    searches.clear(first);
    let (space, mut plain, mut moving) = (batch.target.space(), 0, [0; 3]);
    for group in groups::<N>(all) {
        // A short last group is filled with copies of a ray.
        let (start, end) = (first + group, first + count.min(group + N));
        let place = |lane: usize| (start + lane).min(end - 1);
        macro_rules! group_of {
            ($all:ident, $spare:ident) => {
                match $all[start..end].first_chunk::<N>() {
                    Some(items) => items,
                    None => $spare.insert(std::array::from_fn(|lane| $all[place(lane)])),
                }
            };
        }
        let lanes = if let (true, Rays::Scene(all)) = (T::INSTANCED, batch.rays) {
            let spare = &mut None;
            let items = group_of!(all, spare);
            let ray = inlined!(|lane: usize| &items[lane].ray);
            load_plain::<I::F32, N>(ray, space.plain_reach, group, rays, searches, &mut moving)
        } else {
            let (spare, mut narrowed) = (&mut None, [MaybeUninit::uninit(); N]);
            let (items, reach): (&[Ray; N], _) = match batch.rays {
                Rays::Floats(all) if !T::INSTANCED && space.plain_reach > 0.0 => {
                    (group_of!(all, spare), space.plain_reach)
                }
                Rays::Doubles(all) if !T::INSTANCED => {
                    for (lane, slot) in narrowed.iter_mut().enumerate() {
                        slot.write(space.narrowed::<I>(&all[place(lane)]));
                    }
                    // SAFETY: all have just been written.
                    (unsafe { &*narrowed.as_ptr().cast() }, space.reach)
                }
                // Against a mesh of doubles, no ray in floats is plain.
                _ => break,
            };
            let ray = inlined!(|lane: usize| &items[lane]);
            load_plain::<I::F32, N>(ray, reach, group, rays, searches, &mut moving)
        };
        plain |= u64::from(lanes) << group;
    }

    let mut members = plain & all;
    let mut still = (0..3).fold(0, |axes, axis| {
        axes | u32::from(moving[axis] & members == 0) << axis
    });
    if let (false, Rays::Doubles(given)) = (T::INSTANCED, batch.rays) {
        searches.converted = members;
        searches
            .clocks
            .fill(MaybeUninit::new(space.narrowed_clock()));
        for group in groups::<N>(all) {
            let size = inlined!(|axis: usize| rays.origin[axis].get::<I::F32, N>(group).abs());
            let farthest = size(0).max(size(1)).max(size(2));
            rays.slack
                .set(group, farthest * I::F32::splat(NARROWED_SLACK));
        }
        if still != 0 {
            set_bits(members).for_each(|ray| still &= still_axes(&given[first + ray]));
        }
    }
    if let Some(world) = &mut world {
        for ray in set_bits(members) {
            if let AnyRay::Scene(given) = batch.rays.get(first + ray) {
                world.set(ray, PreciseRay::of_plain(given.erased()), given);
            }
        }
    }
    for ray in set_bits(all & !plain) {
        let (mut search, bit) = (batch.search(first + ray), 1 << ray);
        let start = single::start(isa, batch.target, &mut search, ANY, batch.accept);
        searches.converted |= bit;
        searches.clocks[ray].write(search.context.clock);
        match start {
            Start::Over(ended) => searches.keep(ray, &search, ended),
            Start::Rounded(rounded, precise, options) => {
                (members, still) = (members | bit, still & rounded.still);
                for axis in 0..3 {
                    rays.origin[axis].0[ray] = rounded.origin[axis];
                    rays.direction[axis].0[ray] = rounded.direction[axis];
                }
                (rays.slack.0[ray], rays.t_slack.0[ray]) = (rounded.slack, rounded.t_slack);
                (searches.t_min.0[ray], searches.t_max.0[ray]) = (rounded.t_min, rounded.t_max);
                [rays.skips[0].0[ray], rays.skips[1].0[ray]] = options.skips.each(f32::from_bits);
                searches.skipping |= u64::from(options.skips != [NO_ID; 2]) << ray;
                for (culling, flag) in searches.culling.iter_mut().zip([CULL_BACK, CULL_FRONT]) {
                    *culling |= u64::from(options.flags & flag != 0) << ray;
                }
                if let (Some(world), AnyRay::Scene(given)) = (&mut world, search.context.ray) {
                    world.set(ray, precise, given);
                }
            }
        }
    }
    if let Some(world) = world {
        world.measure();
    }
    for group in groups::<N>(all) {
        rays.prepare_slabs::<I, N>(&searches.t_min, group);
        searches
            .nearest
            .clear(group, searches.t_max.get::<I::F32, N>(group));
    }
    searches.upcoming.advance(batch.rays, first);
    (members, still)
}

/// Loads a group as if all its rays were plain, and returns those that are. This is
/// `RoundedRay::plain` and `Ray::options`, with a ray in each lane.
#[inline(always)]
fn load_plain<'r, V: QuadOps<N>, const N: usize>(
    ray: impl Fn(usize) -> &'r Ray,
    reach: f32,
    group: usize,
    rays: &mut TileRays,
    searches: &mut Searches,
    moving: &mut [u64; 3],
) -> u32 {
    let bits = inlined!(|bits: u32| V::splat(f32::from_bits(bits)));
    let quad = inlined!(|[x, y, z]: [f32; 3], w: f32| [x, y, z, w]);
    let [ox, oy, oz, t_min] = V::gather(inlined!(|lane| quad(ray(lane).origin, ray(lane).t_min)));
    let [x, y, z, t_max] = V::gather(inlined!(|lane| quad(ray(lane).direction, ray(lane).t_max)));
    let [flags, skip_count, first, second] = V::gather(inlined!(|lane| {
        let &Ray {
            flags,
            skip_count,
            skip_ids: [first, second],
            ..
        } = ray(lane);
        [
            f32::from_bits(flags),
            f32::from_bits(skip_count),
            f32::from_bits(first),
            f32::from_bits(second),
        ]
    }));
    let has = inlined!(|flag: u32| (flags & bits(flag)).same_bits(bits(flag)));
    let (origin, given, to_point) = ([ox, oy, oz], [x, y, z], has(TO_POINT));
    let direction = [
        to_point.select(x - ox, x),
        to_point.select(y - oy, y),
        to_point.select(z - oz, z),
    ];
    let longest = direction[0]
        .abs()
        .max(direction[1].abs())
        .max(direction[2].abs());

    let [none, one, two] = [
        skip_count.same_bits(bits(0)),
        skip_count.same_bits(bits(1)),
        skip_count.same_bits(bits(2)),
    ];
    let mut plain =
        (flags & bits(!KNOWN_FLAGS)).same_bits(bits(0)) & (none | one | two) & t_min.le(t_max);
    for axis in 0..3 {
        plain = plain & is_moderate(origin[axis], direction[axis], longest, reach);
        rays.origin[axis].set(group, origin[axis]);
        rays.direction[axis].set(group, direction[axis]);
        let is_still = to_point
            .select(given[axis] ^ origin[axis], given[axis].abs())
            .same_bits(bits(0));
        moving[axis] |= u64::from(is_still.bits() ^ ((1 << N) - 1)) << group;
    }
    let plain = plain.bits() & !t_min.bits();
    rays.slack.set(group, V::splat(0.0));
    rays.t_slack.set(group, V::splat(f32::UNDERFLOW as f32));
    rays.skips[0].set(group, none.select(bits(NO_ID), first));
    rays.skips[1].set(group, two.select(second, bits(NO_ID)));
    searches.t_min.set(group, t_min);
    searches.t_max.set(group, t_max);
    searches.skipping |= u64::from(plain & !none.bits()) << group;
    searches.culling[0] |= u64::from(plain & has(CULL_BACK).bits()) << group;
    searches.culling[1] |= u64::from(plain & has(CULL_FRONT).bits()) << group;
    plain
}
