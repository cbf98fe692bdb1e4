//! Tiles of rays that are alike, with a ray in each lane and one triangle in all.

mod instances;
mod load;
mod nearest;
mod packets;

use std::mem::MaybeUninit;

use super::Target;
use super::batch::{Batch, Rays};
use crate::NO_ID;
use crate::array::Each;
use crate::bvh::trace::{Column, TILE, TileCost, TileSlabs, groups, lanes_of};
use crate::packet::Pencil;
use crate::ray::{Candidate, Clock, RoundedRay, slack_for};
use crate::simd::{QuadOps, Wide, prefetch};
use instances::{Instances, WorldRays};
use nearest::Nearest;
use packets::Packets;

/// A tile pays while each of its rays' visits to a node or a leaf takes at most this many lanes of
/// box tests: about what a step in turns costs.
const MAX_LANES_A_VISIT: u32 = 12;

/// A ray that is in doubt at a leaf is filtered twice, which costs about as much as this many lanes.
const LANES_A_DOUBT: u32 = 64;

/// A tile's rounded rays, in the space of one tree.
struct TileRays {
    origin: [Column; 3],
    direction: [Column; 3],
    slack: Column,
    shift: Column,
    t_slack: Column,
    /// The bits of the ids that each skips.
    skips: [Column; 2],
    slabs: TileSlabs,
}

/// What a tile's rays keep from one tree to the next. Each mask has a bit for each ray.
#[repr(C)]
struct Searches {
    /// The first ray's place in the batch.
    first: usize,
    upcoming: Upcoming,
    t_min: Column,
    t_max: Column,
    /// Those that cull the back, and the front.
    culling: [u64; 2],
    skipping: u64,
    /// Those whose clock isn't the true one, and stands in `clocks`.
    converted: u64,
    nearest: Nearest,
    /// Those whose nearest hit was found outside the lanes, and stands in `candidates`.
    apart: u64,
    /// Those that have a hit.
    found: u64,
    /// How often a ray has been in doubt at a leaf.
    doubts: u32,
    clocks: [MaybeUninit<Clock>; TILE],
    candidates: [MaybeUninit<Candidate>; TILE],
}

impl TileRays {
    /// One ray, for the tests that are done outside the lanes.
    #[inline(always)]
    fn get(&self, searches: &Searches, ray: usize) -> RoundedRay {
        let [origin, direction] =
            [&self.origin, &self.direction].each(|[x, y, z]| [x.0[ray], y.0[ray], z.0[ray]]);
        RoundedRay {
            origin,
            t_min: searches.t_min.0[ray],
            direction,
            t_max: searches.t_max.0[ray],
            slack: self.slack.0[ray],
            shift: self.shift.0[ray],
            t_slack: self.t_slack.0[ray],
            still: 0,
        }
    }

    /// Whether the rays are likelier to share their end than their origin.
    #[inline(always)]
    fn may_converge(&self, members: u64) -> bool {
        let [first, last] = [members.trailing_zeros(), members.leading_zeros() ^ 63]
            .each(|ray| ray as usize % TILE);
        self.origin.iter().any(|axis| axis.0[first] != axis.0[last])
    }

    /// The rays as a pencil, however blunt. `None` if there are none, or the first has no end.
    #[inline(always)]
    fn pencil<V: QuadOps<N>, const N: usize>(
        &self,
        t_max: &Column,
        members: u64,
        converges: bool,
    ) -> Option<Pencil> {
        let first = members.trailing_zeros() as usize;
        let end = if converges { *t_max.0.get(first)? } else { 0.0 };
        if members == 0 || end == f32::INFINITY {
            return None;
        }
        let way = end - self.shift.0[first];
        let apex =
            [0, 1, 2].each(|axis| self.origin[axis].0[first] + way * self.direction[axis].0[first]);
        let (zero, infinity) = (V::splat(0.0), V::splat(f32::INFINITY));
        let (mut slacks, mut lengths) = (zero, zero);
        for group in groups::<N>(members) {
            let get = inlined!(|column: &Column| column.get::<V, N>(group));
            let way = if converges { get(t_max) } else { zero } - get(&self.shift);
            let (mut length, mut apart) = (zero, zero);
            for (axis, apex) in apex.into_iter().enumerate() {
                let (origin, direction) = (get(&self.origin[axis]), get(&self.direction[axis]));
                length = length + direction.abs();
                apart = apart + (direction.mul_add(way, origin) - V::splat(apex)).abs();
            }
            let error = length.mul_add(get(&self.t_slack), apart);
            let slack = error.mul_add(V::splat(slack_for(1.0)), get(&self.slack));
            let slack = (length + length).mul_add(way.abs(), slack);
            // A maximum may pass over a NaN.
            let slack = slack.lt(infinity).select(slack, infinity);
            let chosen = V::mask(lanes_of::<N>(members, group));
            (slacks, lengths) = (slacks.max(chosen & slack), lengths.max(chosen & length));
        }
        let negated = inlined!(|lanes: V| lanes ^ V::splat(-0.0));
        let [slack, length, ..] = V::minima([negated(slacks), negated(lengths), zero, zero]);
        Some(Pencil {
            apex,
            slack: apex[0].abs() + apex[1].abs() + apex[2].abs() - slack,
            length: -length,
            converges,
        })
    }

    #[inline(always)]
    fn prepare_slabs<I: Wide<N>, const N: usize>(&mut self, t_min: &Column, group: usize) {
        let get = inlined!(|[x, y, z]: [&Column; 3]| [
            x.get::<I::F32, N>(group),
            y.get(group),
            z.get(group)
        ]);
        let ([ox, oy, oz], [dx, dy, dz]) = (&self.origin, &self.direction);
        let line = [get([ox, oy, oz]), get([dx, dy, dz])];
        self.slabs
            .set(group, line, get([t_min, &self.slack, &self.shift]));
    }
}

/// The addresses of rays that later tiles will read. A large batch comes from memory, and asking for
/// a whole tile at once would stall the CPU as reading it does.
struct Upcoming {
    next: usize,
    end: usize,
}

impl Upcoming {
    /// At the tile that starts at `first`: asks for what is left of the next, and allows a few more.
    #[inline(always)]
    fn advance(&mut self, rays: Rays<'_>, first: usize) {
        self.next = self.next.max(rays.address(first + TILE));
        while self.next < rays.address(first + 2 * TILE) {
            self.end = usize::MAX;
            self.fetch_some();
        }
        self.end = rays.address(first + 4 * TILE);
    }

    #[inline(always)]
    fn fetch_some(&mut self) {
        const LINES: usize = 4;
        (0..LINES).for_each(|line| prefetch(std::ptr::without_provenance(self.next + 64 * line)));
        self.next = (self.next + 64 * LINES).min(self.end);
    }
}

/// Makes a large value in place: as a value, it would be on the stack twice.
///
/// # Safety
/// A `T` is valid once its first `bytes` are zero.
#[inline(always)]
unsafe fn zeroed<T>(room: &mut MaybeUninit<T>, bytes: usize) -> &mut T {
    // SAFETY: by the caller's word.
    unsafe {
        room.as_mut_ptr().cast::<u8>().write_bytes(0, bytes);
        room.assume_init_mut()
    }
}

/// Traces runs of rays from the batch's next, for as long as they should be tried as tiles.
#[inline(always)]
pub(super) fn trace<I: Wide<N>, const N: usize, T: Target, const ANY: bool>(
    isa: I,
    batch: &mut Batch<'_, '_, '_, T>,
) {
    let (mut rays, mut searches, mut in_scene) = (
        MaybeUninit::uninit(),
        MaybeUninit::uninit(),
        MaybeUninit::uninit(),
    );
    // SAFETY: these hold only numbers, and what follows `clocks` in `Searches` may be uninitialised.
    let (rays, searches, mut in_scene): (
        &mut TileRays,
        &mut Searches,
        Option<&mut (WorldRays, TileRays)>,
    ) = unsafe {
        (
            zeroed(&mut rays, size_of::<TileRays>()),
            zeroed(&mut searches, std::mem::offset_of!(Searches, clocks)),
            T::INSTANCED.then(|| zeroed(&mut in_scene, size_of::<(WorldRays, TileRays)>())),
        )
    };
    let nodes = batch.target.bvh().nodes();
    loop {
        let count = (batch.rays.len() - batch.next).min(TILE);
        let world = in_scene.as_mut().map(|(world, _)| world);
        let (members, still) = load::load::<I, N, T, ANY>(isa, batch, count, rays, searches, world);
        let (mut cost, mut inner_cost) = (TileCost::default(), TileCost::default());
        let (searching, rays) = (&mut *searches, &*rays);
        let converges = rays.may_converge(members);
        if let Some((world, local)) = &mut in_scene {
            let mut leaves = Instances::<I, N, T, ANY> {
                isa,
                batch,
                searches: searching,
                outer: rays,
                world,
                local,
                still,
                converges,
                cost: &mut inner_cost,
            };
            rays.slabs
                .traverse::<I, N, ANY>(isa, nodes, (members, still), &mut leaves, &mut cost);
        } else {
            let mut leaves = Packets::<I, N, T, ANY> {
                isa,
                batch,
                searches: searching,
                rays,
                nodes,
                instance: (NO_ID, None),
                pending: Some((members, converges)),
                pencil: None,
            };
            rays.slabs
                .traverse::<I, N, ANY>(isa, nodes, (members, still), &mut leaves, &mut cost);
        }
        searches.answer::<I, N, T, ANY>(batch, count);
        batch.next += count;
        let lanes = (cost.group_tests + inner_cost.group_tests) * N.max(8) as u32
            + searches.doubts * LANES_A_DOUBT;
        let paid = lanes <= MAX_LANES_A_VISIT * (cost.ray_visits + inner_cost.ray_visits);
        batch.note_tile(paid);
        if batch.next == batch.rays.len() || !(paid || batch.wants_tile()) {
            return;
        }
    }
}
