//! From a run of the caller's rays to a tile.

use std::mem::MaybeUninit;

use super::lanes::RayLanes;
use super::state::{State, Tile};
use crate::array::fill_both;
use crate::bvh::{Bundle, lanes_of};
use crate::query::batch::{Batch, Rays};
use crate::query::target::Target;
use crate::ray::{
    CULL_BACK, CULL_FRONT, Entry, GivenRay, KNOWN_FLAGS, Record, RoundedRay, Space, TMap, TO_POINT,
    TrueRay, is_moderate,
};
use crate::real::Float;
use crate::simd::{Lanes, Mask, QuadOps, Wide, Words, align_frame, largest};
use crate::{NO_ID, Ray};

/// A group's rounded rays, before they are precomputed.
struct Loaded<V, const N: usize> {
    /// The origins, their low parts and the directions.
    vectors: [[V; 3]; 3],
    range: [V; 2],
    slack: V,
    t_slack: V,
    /// As in a [`State`].
    options: [Words<V, N>; 3],
    /// A bit for each lane that is to be traced, and the axes on which all their directions are zero.
    members: u32,
    zero_axes: u32,
    /// As in [`Tile`].
    converted: u32,
    brute_forced: u32,
}

/// Loads the batch's next `count` rays.
#[inline(never)]
pub(super) fn load<'t, 'a, I: Wide<N>, const N: usize>(
    isa: I,
    batch: &'t mut Batch<'a>,
    count: usize,
    rays: &'t mut [MaybeUninit<RayLanes<I::F32>>],
    states: &'t mut [MaybeUninit<State<I::F32, N>>],
) -> (Tile<'t, 'a, I, N>, Bundle) {
    entered!(isa, {
        align_frame();
        let (first, space) = (batch.next, batch.target.space());
        let all = u64::MAX >> (64 - count);
        let (mut traced, mut zero_axes) = (0, 0b111);
        let (mut converted, mut brute_forced, mut has_options) = (0, 0, false);
        let group_at = inlined!(|group: usize| {
            let (start, end, batch) = (first + group * N, first + count, &*batch);
            let plain = match batch.rays {
                Rays::Floats(rays) => load_plain(&rays[start..end], space),
                Rays::Scene(rays) => load_plain(&rays[start..end], space),
                Rays::Doubles(rays) => {
                    outlined!(isa, load_doubles::<I, N>(&rays[start..end], space))
                }
            };
            let loaded = match plain {
                Some(loaded) => loaded,
                None => outlined!(isa, load_any::<I, N>(batch, start..end.min(start + N))),
            };
            let placed = |lanes: u32| u64::from(lanes & lanes_of::<N>(all, group)) << (group * N);
            traced |= placed(loaded.members);
            zero_axes &= loaded.zero_axes;
            converted |= placed(loaded.converted);
            brute_forced |= placed(loaded.brute_forced);
            let [flags, a, b] = loaded.options;
            let is_bare = flags.lacks(CULL_BACK | CULL_FRONT) & a.is(NO_ID) & b.is(NO_ID);
            has_options |= is_bare.clear_bits() != 0;
            let ([t_min, _], shift) = (loaded.range, I::F32::splat(0.0));
            let lanes = RayLanes::new(loaded.vectors, [t_min, loaded.slack, shift, loaded.t_slack]);
            (lanes, State::new(loaded.range, loaded.options))
        });
        let (rays, states) = fill_both(rays, states, count.div_ceil(N), group_at);
        let tile = Tile {
            isa,
            upcoming: batch.rays.address(first + 2 * count),
            batch,
            rays,
            states,
            found: 0,
            found_alone: 0,
            converted,
            brute_forced,
            has_options,
            gain: 0,
        };
        let rays = traced;
        (tile, Bundle { rays, zero_axes })
    })
}

/// The first `N` items. If there are fewer, the last is repeated, in `spare`.
#[inline(always)]
pub(super) fn group_of<'a, T: Copy, const N: usize>(
    items: &'a [T],
    spare: &'a mut MaybeUninit<[T; N]>,
) -> &'a [T; N] {
    match items.first_chunk() {
        Some(group) => group,
        None => spare.write(std::array::from_fn(|lane| items[lane.min(items.len() - 1)])),
    }
}

/// The origins and `t_min`, and then the directions as they were given and `t_max`.
#[inline(always)]
pub(super) fn gather<V: QuadOps<N>, const N: usize>(
    rays: &[impl GivenRay<Hit: Record<Real = f32>>; N],
) -> [[V; 4]; 2] {
    let quads = inlined!(|k: usize| V::gather(inlined!(|lane: usize| rays[lane].ray().quads()[k])));
    [quads(0), quads(1)]
}

/// `None` unless all the rays are plain. This is `Space::plain` and `TrueRay::of`, with a ray in each lane.
#[inline(always)]
fn load_plain<V: QuadOps<N>, const N: usize>(
    rays: &[impl GivenRay<Hit: Record<Real = f32>>],
    space: &Space,
) -> Option<Loaded<V, N>> {
    let spare = &mut MaybeUninit::uninit();
    let (rays, reach) = (group_of(rays, spare), space.plain_reach);
    let [[origin @ .., t_min], [given @ .., t_max]] = gather::<V, N>(rays);
    let (options @ [flags, ..], mut is_plain) = gather_options::<V, N>(rays);
    let (is_direction, every) = (flags.lacks(TO_POINT), (1 << N) - 1);
    let direction = each!(|k| is_direction.select(given[k], given[k] - origin[k]));
    let (longest, mut zero_axes) = (largest(direction), 0);
    for axis in 0..3 {
        is_plain = is_plain & is_moderate(origin[axis], direction[axis], longest, reach);
        // It compares bits, since flush-to-zero would take a subnormal for zero.
        let difference = is_direction.select(given[axis].abs(), given[axis] ^ origin[axis]);
        zero_axes |= u32::from(difference.same_bits(V::splat(0.0)).bits() == every) << axis;
    }
    ((is_plain & t_min.le(t_max)).bits() & !t_min.signs() == every).then_some(Loaded {
        vectors: [origin, [V::splat(0.0); 3], direction],
        range: [t_min, t_max],
        slack: V::splat(0.0),
        t_slack: V::splat(f32::UNDERFLOW as f32),
        options,
        members: every,
        zero_axes,
        converted: 0,
        brute_forced: 0,
    })
}

/// `None` unless all the rays are moderate once they are scaled. This is `Space::enter` for those.
#[inline(always)]
fn load_doubles<I: Wide<N>, const N: usize>(
    rays: &[Ray<f64>],
    space: &Space,
) -> Option<Loaded<I::F32, N>> {
    let spare = &mut MaybeUninit::uninit();
    let rays: &[_; N] = group_of(rays, spare);
    let quads = each!(rays.each_ref(), |ray| space.scaled_quads::<I>(ray));
    let rows = each!(|k| I::F32::gather(inlined!(|lane: usize| quads[lane][k])));
    let [[origin @ .., t_min], [low @ .., _], [direction @ .., t_max]] = rows;
    let (options, mut is_usual) = gather_options::<I::F32, N>(rays);
    let (longest, every, mut zero_axes) = (largest(direction), (1 << N) - 1, 0);
    for axis in 0..3 {
        is_usual = is_usual & is_moderate(origin[axis], direction[axis], longest, space.reach);
        zero_axes |= u32::from(direction[axis].eq(Lanes::splat(0.0)).bits() == every) << axis;
    }
    if zero_axes != 0 {
        let decoded = rays.iter().filter_map(TrueRay::of);
        zero_axes = decoded.fold(zero_axes, |axes, ray| axes & ray.zero_axes());
    }
    // An empty range may round to one number.
    ((is_usual & t_min.lt(t_max)).bits() & !t_min.signs() == every).then_some(Loaded {
        vectors: [origin, low, direction],
        range: [t_min, t_max],
        slack: largest(origin) * Lanes::splat(space.slack),
        t_slack: Lanes::splat(f32::UNDERFLOW as f32),
        options,
        members: every,
        zero_axes,
        converted: every,
        brute_forced: 0,
    })
}

/// The options, and a mask of the rays that `TrueRay::of` can decode.
#[inline(always)]
fn gather_options<V: QuadOps<N>, const N: usize>(
    rays: &[impl GivenRay; N],
) -> ([Words<V, N>; 3], Mask<V>) {
    let [flags, skip_count, first, second] = Words::<V, N>::gather(inlined!(|lane: usize| {
        let ray = rays[lane].ray();
        [ray.flags, ray.skip_count, ray.skip_ids[0], ray.skip_ids[1]]
    }));
    let [none, one, two] = each!([0, 1, 2], |count| skip_count.is(count));
    let first = first.with(none, Words::splat(NO_ID));
    let second = second.with(none | one, Words::splat(NO_ID));
    let is_known = flags.lacks(!KNOWN_FLAGS) & (none | one | two);
    ([flags, first, second], is_known)
}

/// Rounds up to `N` rays one by one.
#[inline(always)]
fn load_any<I: Wide<N>, const N: usize>(
    batch: &Batch<'_>,
    places: std::ops::Range<usize>,
) -> Loaded<I::F32, N> {
    let idle = RoundedRay {
        direction: [1.0; 4],
        ..RoundedRay::default()
    };
    let (mut rays, mut options) = ([idle; N], [[0, NO_ID, NO_ID, 0]; N]);
    let (mut members, mut zero_axes, mut converted, mut brute_forced) = (0, 0b111, 0, 0);
    let has_true_corners = !matches!(batch.target, Target::Mesh(mesh) if mesh.is_double());
    for (lane, index) in (0..N).zip(places) {
        let Some(ray) = batch.rays.decode(index) else {
            continue;
        };
        match batch.enter(index, &ray) {
            Entry::Miss => {}
            Entry::BruteForce => brute_forced |= 1 << lane,
            Entry::Rounded(entered) => {
                let [first, second] = ray.skipped();
                (rays[lane], options[lane]) = (entered.rounded, [ray.flags, first, second, 0]);
                (members, zero_axes) = (members | 1 << lane, zero_axes & entered.rounded.zero_axes);
                converted |= u32::from(!has_true_corners || entered.map != TMap::default()) << lane;
            }
        }
    }
    let gathered = inlined!(|quad: fn(&RoundedRay) -> [f32; 4]| I::F32::gather(inlined!(
        |lane: usize| quad(&rays[lane])
    )));
    let [origin @ .., _] = gathered(|ray| ray.origin);
    let [low @ .., _] = gathered(|ray| ray.low.unwrap_or_default());
    let [direction @ .., _] = gathered(|ray| ray.direction);
    let [t_min, t_max, slack, t_slack] =
        gathered(|ray| [ray.t_min, ray.t_max, ray.slack, ray.t_slack]);
    let [options @ .., _] = Words::gather(inlined!(|lane: usize| options[lane]));
    Loaded {
        vectors: [origin, low, direction],
        range: [t_min, t_max],
        slack,
        t_slack,
        options,
        members,
        zero_axes,
        converted,
        brute_forced,
    }
}
