//! The work at the leaves for rays in turns: each quad of lanes holds one ray and its own leaf.

use std::mem::MaybeUninit;

use super::batch::Batch;
use super::instance::WorldRay;
use super::single::{self, Start};
use super::{PlacedMesh, Rows, Target};
use crate::NO_ID;
use crate::array::Each;
use crate::bvh::trace::{Nodes, SLOTS, SlabRay, TILE, TurnLeaves, Turns, Walker};
use crate::packet::{RangeLanes, RayLanes, TriangleLanes, Visitor};
use crate::ray::{Location, Options, RoundedRay, Search};
use crate::real::min;
use crate::simd::{Lanes, QuadOps, Wide, prefetch, set_bits};
use crate::work::{self, Step};

/// Rays filtered before any of their hits is looked at: four bits for each fill a mask.
const CHUNK: usize = 16;

/// A ray under way, in the space of the tree that it is in.
#[derive(Clone, Copy)]
struct Slot<'a> {
    ray: RoundedRay,
    search: Search<'a>,
    options: Options,
    /// The top-level leaf that it has entered, or [`NO_ID`].
    instance: u32,
    ended: bool,
}

/// What a ray in a scene keeps of world space.
#[derive(Clone, Copy)]
struct Outer {
    world: WorldRay,
    slab_ray: SlabRay,
    options: Options,
    t_slack: f32,
    still: u32,
}

struct Leaves<'s, 'a, 'b, 'f, I, const N: usize, T, const ANY: bool> {
    isa: I,
    batch: &'s mut Batch<'a, 'b, 'f, T>,
    /// Written when a ray starts in the slot, and `outers` only in a scene.
    slots: &'s mut [MaybeUninit<Slot<'a>>; SLOTS],
    outers: &'s mut [MaybeUninit<Outer>; SLOTS],
    /// No ray from here on is started, unless its run is found to be unfit for a tile.
    limit: usize,
}

/// Traces rays from the batch's next, up to a run that should be tried as a tile.
#[inline(always)]
pub(super) fn trace<I: Wide<N>, const N: usize, T: Target, const ANY: bool>(
    isa: I,
    batch: &mut Batch<'_, '_, '_, T>,
) {
    let (nodes, limit) = (
        batch.target.bvh().nodes(),
        (batch.next + TILE).min(batch.rays.len()),
    );
    let (slots, outers) = (
        &mut [const { MaybeUninit::uninit() }; SLOTS],
        &mut [const { MaybeUninit::uninit() }; SLOTS],
    );
    Turns::run::<I, ANY>(
        isa,
        nodes,
        &mut Leaves::<I, N, T, ANY> {
            isa,
            batch,
            slots,
            outers,
            limit,
        },
    );
}

impl<'a, I: Wide<N>, const N: usize, T: Target, const ANY: bool> TurnLeaves<'a>
    for Leaves<'_, 'a, '_, '_, I, N, T, ANY>
{
    #[inline(always)]
    fn start(&mut self, slot: usize) -> Option<(Nodes<'a>, SlabRay, f32)> {
        let batch = &mut *self.batch;
        loop {
            if batch.next == self.limit {
                if batch.next == batch.rays.len() || batch.wants_tile() {
                    return None;
                }
                self.limit = (batch.next + TILE).min(batch.rays.len());
            }
            let place = self.slots[slot].as_mut_ptr();
            // SAFETY: it is written in place, field by field, since a copy of it would be slow.
            let search = unsafe {
                (&raw mut (*place).search).write(batch.search(batch.next));
                &mut (*place).search
            };
            prefetch(std::ptr::without_provenance(
                batch.rays.address(batch.next + 2 * SLOTS),
            ));
            batch.next += 1;
            match single::start(self.isa, batch.target, search, ANY, batch.accept) {
                Start::Over(ended) => batch.answer::<ANY>(search, ended),
                Start::Rounded(ray, precise, options) => {
                    // SAFETY: as above. These are all its other fields.
                    unsafe {
                        ((*place).ray, (*place).options) = (ray, options);
                        ((*place).instance, (*place).ended) = (NO_ID, false);
                    }
                    let slab_ray = SlabRay::new::<I>(&ray);
                    if T::INSTANCED {
                        let (world, RoundedRay { t_slack, still, .. }) =
                            (WorldRay::new(precise), ray);
                        self.outers[slot].write(Outer {
                            world,
                            slab_ray,
                            options,
                            t_slack,
                            still,
                        });
                    }
                    return Some((batch.target.bvh().nodes(), slab_ray, ray.t_max));
                }
            }
        }
    }

    #[inline(always)]
    fn visit(&mut self, mut slots: u64, walkers: &mut [Walker<'a>; SLOTS]) {
        if T::INSTANCED {
            let mut outside = 0;
            for slot in set_bits(slots) {
                outside |= u64::from(self.slot(slot).instance == NO_ID) << slot;
            }
            for slot in set_bits(outside) {
                self.enter(slot, &mut walkers[slot]);
            }
            slots &= !outside;
        }
        while slots != 0 {
            self.filter(&mut slots, walkers);
        }
    }

    #[inline(always)]
    fn visit_alone(&mut self, slot: usize, walker: &mut Walker<'a>) {
        // SAFETY: a walker's slot has been started.
        let state = unsafe { self.slots[slot].assume_init_mut() };
        let (search, accept) = (&mut state.search, &mut *self.batch.accept);
        let (subtree, t_max) = ((walker.nodes, walker.child()), walker.t_max());
        // SAFETY: the child is of the walker's tree, which is a mesh's but at a scene's top level.
        state.ended = unsafe {
            if T::INSTANCED && state.instance == NO_ID {
                let outer = self.outers[slot].assume_init_ref();
                let visitor = Visitor::<ANY> {
                    search,
                    accept,
                    options: outer.options,
                };
                single::below_in_scene(
                    subtree,
                    (&outer.rounded(&state.ray), &outer.world),
                    visitor,
                    t_max,
                )
            } else {
                let visitor = Visitor::<ANY> {
                    search,
                    accept,
                    options: state.options,
                };
                single::below_in_mesh(subtree, state.instance, &state.ray, visitor, t_max)
            }
        };
        state.update::<ANY>(walker);
    }

    #[inline(always)]
    fn finish(&mut self, slot: usize, walker: &mut Walker<'a>) -> bool {
        // SAFETY: a walker's slot has been started.
        let state = unsafe { self.slots[slot].assume_init_mut() };
        if T::INSTANCED && state.instance != NO_ID && !state.ended {
            state.instance = NO_ID;
            // SAFETY: it came from the scene's tree, and a ray in a scene has an `Outer`.
            unsafe {
                walker.leave(
                    self.batch.target.bvh().nodes(),
                    self.outers[slot].assume_init_ref().slab_ray,
                )
            };
            return false;
        }
        self.batch.answer::<ANY>(&state.search, state.ended);
        true
    }
}

impl Outer {
    /// The ray in world space, from that of any instance.
    #[inline(always)]
    fn rounded(&self, any: &RoundedRay) -> RoundedRay {
        RoundedRay {
            t_slack: self.t_slack,
            still: self.still,
            ..self.world.ray.rounded(any.t_min, any.t_max)
        }
    }
}

impl Slot<'_> {
    /// Tells the walker what the search has found.
    #[inline(always)]
    fn update<const ANY: bool>(&self, walker: &mut Walker<'_>) {
        if !ANY {
            walker.set_t_max(min(self.search.t_max() as f32, walker.t_max()));
        } else if self.ended {
            walker.stop();
        }
    }
}

impl<'a, I: Wide<N>, const N: usize, T: Target, const ANY: bool>
    Leaves<'_, 'a, '_, '_, I, N, T, ANY>
{
    #[inline(always)]
    fn slot(&self, slot: usize) -> &Slot<'a> {
        // SAFETY: the turns give only slots that have been started.
        unsafe { self.slots.get_unchecked(slot).assume_init_ref() }
    }

    /// Takes a ray into the instance at which it stands.
    #[inline(always)]
    fn enter(&mut self, slot: usize, walker: &mut Walker<'a>) {
        let leaf = walker.child();
        // SAFETY: the slot has been started in a scene, and its walker is at a top-level leaf.
        let (state, outer, placed) = unsafe {
            (
                self.slots[slot].assume_init_mut(),
                self.outers[slot].assume_init_ref(),
                walker.nodes.leaf::<PlacedMesh>(leaf),
            )
        };
        let Some(options) = placed.options(state.search.context.ray, outer.options) else {
            return;
        };
        let in_world = RoundedRay {
            t_slack: outer.t_slack,
            still: outer.still,
            ..state.ray
        };
        if let Some(ray) = placed.enter(&outer.world, &in_world) {
            (state.ray, state.options, state.instance) = (ray, options, leaf.0);
            walker.enter(placed.nodes(), SlabRay::new::<I>(&ray));
        } else {
            let (mesh, search) = ((placed.bvh(), leaf.0), &mut state.search);
            // SAFETY: an instance's tree is a mesh's.
            state.ended =
                unsafe { single::blindly_in_mesh(mesh, options, search, ANY, self.batch.accept) };
            state.update::<ANY>(walker);
        }
    }

    /// Takes up to [`CHUNK`] of the waiting rays, and tests each against the packet at which it stands.
    #[inline(always)]
    fn filter(&mut self, waiting: &mut u64, walkers: &mut [Walker<'a>; SLOTS]) {
        let mut numbers = [[MaybeUninit::<f32>::uninit(); 4 * CHUNK]; 4];
        let [mut open, mut sure, mut fronts] = [0_u64; 3];
        let (mut slots, count) = ([0_u8; CHUNK], CHUNK.min(waiting.count_ones() as usize));
        // The last vector is filled with copies of a ray.
        let last = waiting.ilog2() as usize;
        let (spare, last_rows) = (1 << last, rows_at(&walkers[last]));
        let mut first = 0;
        while first < count {
            let (mut rays, mut rows, mut ends) =
                ([&self.slot(last).ray; 4], [last_rows; 4], [0.0; 4]);
            for quad in 0..N / 4 {
                let slot = (*waiting | spare).trailing_zeros() as usize;
                *waiting &= waiting.wrapping_sub(1);
                // SAFETY: the turns give only the numbers of slots.
                let walker = unsafe { walkers.get_unchecked(slot) };
                slots[(first + quad) % CHUNK] = slot as u8;
                (rays[quad], rows[quad], ends[quad]) =
                    (&self.slot(slot).ray, rows_at(walker), walker.t_max());
            }
            let [ox, oy, oz, t_min] =
                I::F32::from_quads(inlined!(|quad: usize| rays[quad].quads()[0])).spread();
            let [dx, dy, dz, t_max] =
                I::F32::from_quads(inlined!(|quad: usize| rays[quad].quads()[1])).spread();
            let [slack, shift, t_slack, _] =
                I::F32::from_quads(inlined!(|quad: usize| rays[quad].quads()[2])).spread();
            let current_t_max = if ANY {
                t_max
            } else {
                I::F32::from_quads(inlined!(|quad: usize| [ends[quad]; 4]))
            };
            let lanes = RayLanes::new([ox, oy, oz], [dx, dy, dz], slack);
            let triangles = TriangleLanes::new(inlined!(|k| {
                I::F32::from_quads(inlined!(|quad: usize| *rows[quad].row(k)))
            }));
            let range = RangeLanes {
                t_min,
                t_max,
                current_t_max,
                shift,
                t_slack,
            };
            let found = lanes.filter(&triangles, &lanes.weigh(&triangles), &range);
            for (numbers, vector) in
                numbers
                    .iter_mut()
                    .zip([found.t, found.error, found.u, found.v])
            {
                numbers.as_chunks_mut().0[first % CHUNK * 4 / N] =
                    vector.to_array().each(MaybeUninit::new);
            }
            open |= u64::from(found.open) << (4 * first);
            sure |= u64::from(found.sure) << (4 * first);
            fronts |= u64::from(found.facing.bits()) << (4 * first);
            first += N / 4;
        }
        (0..count).for_each(|_| work::count(Step::Packet));

        open &= u64::MAX >> (64 - 4 * count);
        while open != 0 {
            let first = open.trailing_zeros() as usize / 4 * 4;
            let masks = [open, sure, fronts].each(|mask| (mask >> first) as u32 & 15);
            open &= !(15 << first);
            let slot = usize::from(slots[first / 4]);
            // SAFETY: the turns give only slots that have been started.
            let (state, walker) = (
                unsafe { self.slots[slot].assume_init_mut() },
                &mut walkers[slot],
            );
            let packet = (
                rows_at(walker),
                Location::new(state.instance, walker.child().0 as usize),
            );
            let (search, accept, options) =
                (&mut state.search, &mut *self.batch.accept, state.options);
            // SAFETY: the lanes of each ray in the chunk have been written.
            let number = inlined!(|number: usize, lane: usize| unsafe {
                numbers[number][(first + lane) % 64].assume_init()
            });
            state.ended = Visitor::<ANY> {
                search,
                accept,
                options,
            }
            .resolve(packet, masks, number, &mut { f32::INFINITY });
            state.update::<ANY>(walker);
        }
    }
}

#[inline(always)]
fn rows_at<'a>(walker: &Walker<'a>) -> &'a Rows {
    // SAFETY: this is called only for walkers that stand at a leaf of a mesh.
    unsafe { walker.nodes.leaf(walker.child()) }
}
