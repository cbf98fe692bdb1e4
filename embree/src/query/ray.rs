//! One ray through a snapshot's triangles. With `ANY` it is `rtcOccluded`, and else `rtcIntersect`.

use std::array::from_fn;
use std::mem::MaybeUninit;

use kousa::unstable::{BareRay, LocalHit};
use kousa::{Hit, Ray, SceneHit, SceneRay, Side};

use super::lane::{Aligned, HitWords, Lane};
use super::user::trace_users;
use crate::abi::*;
use crate::commit::{Placed, Primitive, Snapshot};
use crate::scene::Scene;

const OUTSIDE: RayContext = RayContext {
    instance: INVALID_GEOMETRY_ID,
    element: INVALID_GEOMETRY_ID,
};

/// What the rays of one call share.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub scene: &'a Scene,
    pub snapshot: &'a Snapshot,
    /// Its context is null or valid.
    pub arguments: Option<&'a RayArguments>,
}

/// A hit on a triangle, by Embree's names.
pub(super) struct Named<'a> {
    pub(super) primitive: Primitive<'a>,
    placed: Option<&'a Placed>,
    found: &'a SceneHit,
}

impl<'a> Call<'a> {
    /// Whether no filter would be asked about any triangle.
    #[inline(always)]
    pub(super) fn has_no_filter<const ANY: bool>(self) -> bool {
        !self.snapshot.visibility.has_filters[usize::from(ANY)]
            && self
                .arguments
                .is_none_or(|arguments| arguments.filter.is_none())
    }

    /// Whether a ray with this mask takes every triangle that it meets.
    #[inline(always)]
    pub(super) fn is_unfiltered<const ANY: bool>(self, ray_mask: u32) -> bool {
        self.snapshot.visibility.shows_all_to(ray_mask) && self.has_no_filter::<ANY>()
    }

    #[inline(always)]
    fn context(self) -> *mut RayContext {
        self.arguments
            .map_or(std::ptr::null_mut(), |arguments| arguments.context)
    }

    /// The instance that the host says the ray is in already.
    #[inline(always)]
    pub(super) fn outer_names(self) -> RayContext {
        // SAFETY: the context is null or valid.
        unsafe { self.context().as_ref() }
            .copied()
            .unwrap_or(OUTSIDE)
    }

    /// Runs `job` with the ray in an instance, if any, and with a context that names it.
    #[inline(always)]
    pub(super) fn inside<const N: usize, T>(
        self,
        lane: Lane<N>,
        placed: Option<&Placed>,
        job: impl FnOnce(*mut RayContext) -> T,
    ) -> T {
        let (outer, mut own) = (self.outer_names(), OUTSIDE);
        let context = if self.context().is_null() {
            &raw mut own
        } else {
            self.context()
        };
        // SAFETY: it is the host's valid context, or the one above. Threads may share the host's while it
        // isn't written to.
        let set = |names| unsafe { context.write(names) };
        placed.inspect(|placed| set(placed.names));
        let result = lane.inside(placed.map(|placed| placed.transform(self.scene)), || {
            job(context)
        });
        placed.inspect(|_| set(outer));
        result
    }

    #[inline(always)]
    pub(super) fn name(self, found: &'a SceneHit) -> Named<'a> {
        let placed = self.snapshot.instances.placed.get(found.instance as usize);
        let owner = placed.map_or(self.snapshot, |placed| {
            self.snapshot.instances.child(placed)
        });
        Named {
            primitive: owner.surfaces.parts.primitive(found.hit.id),
            placed,
            found,
        }
    }

    #[inline(always)]
    pub(super) fn words(self, named: &Named<'_>) -> HitWords {
        let (hit, primitive) = (&named.found.hit, &named.primitive);
        let names = named
            .placed
            .map_or_else(|| self.outer_names(), |placed| placed.names);
        let [u, v] = if primitive.is_second_half {
            [1.0 - hit.u, 1.0 - hit.v]
        } else {
            [hit.u, hit.v]
        };
        let [x, y, z] = hit.normal;
        let bits = f32::to_bits;
        [
            bits(x),
            bits(y),
            bits(z),
            bits(u),
            bits(v),
            primitive.id,
            primitive.attached.id,
            names.instance,
            names.element,
        ]
    }

    #[inline(always)]
    pub(super) fn bare_ray<const N: usize>(
        self,
        lane: Lane<N>,
        kinds: u32,
        room: &mut MaybeUninit<BareRay>,
    ) -> &BareRay {
        let bare = room.write(blank_ray(kinds));
        lane.copy_to(&mut bare.0.ray, self.snapshot.inputs.is_robust);
        bare
    }

    #[inline(always)]
    pub(super) fn write<const N: usize>(self, lane: Lane<N>, found: &SceneHit) {
        lane.set_tfar(found.hit.t);
        lane.write_hit(self.words(&self.name(found)));
    }

    #[inline(always)]
    fn trace_triangles<const N: usize, const ANY: bool>(self, lane: Lane<N>) {
        if !self.is_unfiltered::<ANY>(lane.mask()) {
            return self.trace_filtered::<N, ANY>(lane);
        }
        let (room, mut found) = (&mut MaybeUninit::uninit(), MaybeUninit::uninit());
        let (target, ray) = (&self.snapshot.target, self.bare_ray(lane, 0, room));
        if ANY {
            if target.any(ray, None) {
                lane.set_tfar(f32::NEG_INFINITY);
            }
        } else if target.nearest(ray, None, &mut found) {
            // SAFETY: there is a hit, so it has been written.
            self.write(lane, &unsafe { found.assume_init_ref() }.0);
        }
    }

    #[inline(never)]
    pub(super) fn trace_filtered<const N: usize, const ANY: bool>(self, lane: Lane<N>) {
        // Kousa hides an instance from a ray that has any bit outside its mask, which is right for one bit.
        let (target, mask) = (&self.snapshot.target, lane.mask());
        let room = &mut MaybeUninit::uninit();
        let ray = self.bare_ray(lane, if mask.is_power_of_two() { mask } else { 0 }, room);
        // Each hit that is accepted is the nearest so far, and is written at once.
        let mut crossing = Crossing::NONE;
        let filter = &mut |found: &LocalHit, _| self.offer::<N, ANY>(lane, &found.0, &mut crossing);
        if !ANY {
            target.nearest(ray, Some(filter), &mut MaybeUninit::uninit());
        } else if target.any(ray, Some(filter)) {
            lane.set_tfar(f32::NEG_INFINITY);
        }
    }

    /// Puts a hit to the masks and the filters, and says whether they accept it.
    #[inline(always)]
    fn offer<const N: usize, const ANY: bool>(
        self,
        lane: Lane<N>,
        found: &SceneHit,
        crossing: &mut Crossing,
    ) -> bool {
        let (named, mask, tfar) = (self.name(found), lane.mask(), lane.tfar());
        let is_hidden = named.primitive.attached.mask & mask == 0
            || named.placed.is_some_and(|placed| placed.mask & mask == 0);
        // A filter may have shortened the ray.
        if is_hidden || found.hit.t > tfar {
            return false;
        }
        let (state, mut hit) = (named.primitive.attached.state(), self.words(&named));
        let applies = |arguments: &&RayArguments| {
            state.takes_argument_filter
                || arguments.flags & RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER != 0
        };
        let filters = [
            state.details().filters[usize::from(ANY)],
            self.arguments
                .filter(applies)
                .and_then(|arguments| arguments.filter),
        ];
        lane.set_tfar(found.hit.t);
        if filters.iter().any(Option::is_some) {
            lane.set_tfar(crossing.shown_t(&found.hit, tfar));
            let (index, user) = (lane.index % N, state.user);
            let (mut valid, mut hits) = (lane.alone(), Aligned(hit.map(|word| [word; N])));
            let is_accepted = self.inside(lane, named.placed, |context| {
                let (valid, hits) = (valid.0.as_mut_ptr(), hits.0.as_mut_ptr().cast());
                let arguments = FilterArguments {
                    valid,
                    user,
                    context,
                    rays: lane.rows,
                    hits,
                    width: N as u32,
                };
                // SAFETY: the host's own functions, with the arguments that Embree's manual describes.
                filters.into_iter().flatten().all(|filter| unsafe {
                    filter(&raw const arguments);
                    *valid.add(index) != 0
                })
            });
            if !is_accepted {
                lane.set_tfar(tfar);
                return false;
            }
            hit = from_fn(|row| hits.0[row][index]);
        }
        if !ANY {
            lane.write_hit(hit);
        }
        true
    }
}

/// The first hit that filters saw at their latest `t`.
struct Crossing {
    t: f32,
    side: Side,
}

impl Crossing {
    const NONE: Self = Self {
        t: f32::NAN,
        side: Side::Front,
    };

    /// Hosts that count crossings take hits at one `t` for the two sides of an edge. Where solids touch,
    /// the ray crosses twice at one `t`, so the face that is turned the other way is shown a step later.
    #[inline(always)]
    fn shown_t(&mut self, hit: &Hit, tfar: f32) -> f32 {
        let (t, side) = (hit.t, hit.side());
        if t != self.t {
            *self = Self { t, side };
        }
        match side == self.side {
            true => t,
            false => t.next_up().min(tfar),
        }
    }
}

/// A ray whose line and range are yet to be set.
#[inline(always)]
pub(super) fn blank_ray(kinds: u32) -> BareRay {
    BareRay(SceneRay::new(Ray::new([0.0; 3], [0.0; 3])).of_kinds(kinds))
}

/// # Safety
/// `ray` is valid for a ray, and but for `ANY` for its hit too.
#[inline(always)]
pub unsafe fn trace_one<const ANY: bool>(call: Call<'_>, ray: *mut u32) {
    // SAFETY: the same contract.
    let lane = unsafe { Lane::<1>::new(ray, 0) };
    if call.snapshot.has_triangles {
        call.trace_triangles::<1, ANY>(lane);
    }
    if call.snapshot.has_user_geometry {
        trace_users::<1, ANY>(call, lane);
    }
}
