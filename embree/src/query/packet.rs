//! A packet of 4, 8 or 16 rays. If no mask or filter matters to any, they go as one of Kousa's batches.

use std::ffi::c_int;
use std::mem::MaybeUninit;

use kousa::NO_ID;
use kousa::unstable::BareRay;

use super::lane::Lane;
use super::ray::Call;
use super::user::trace_users;

/// # Safety
/// `rays` is valid for a packet of `N`, and but for `ANY` for their hits too.
#[inline(always)]
pub unsafe fn trace_packet<const N: usize, const ANY: bool>(
    call: Call<'_>,
    valid: [c_int; N],
    rays: *mut u32,
) {
    // SAFETY: the same contract.
    let lane = |index: usize| unsafe { Lane::<N>::new(rays, index) };
    let lanes = (0..N).filter(|&index| valid[index] != 0).map(lane);
    if lanes
        .clone()
        .all(|lane| call.is_unfiltered::<ANY>(lane.mask()))
    {
        trace_together::<N, ANY>(call, lanes.clone());
    } else {
        lanes
            .clone()
            .for_each(|lane| call.trace_filtered::<N, ANY>(lane));
    }
    if call.snapshot.has_user_geometry {
        lanes.for_each(|lane| trace_users::<N, ANY>(call, lane));
    }
}

#[inline(always)]
fn trace_together<const N: usize, const ANY: bool>(
    call: Call<'_>,
    lanes: impl Iterator<Item = Lane<N>> + Clone,
) {
    let (mut room, mut count) = ([MaybeUninit::<BareRay>::uninit(); N], 0);
    for (slot, lane) in room.iter_mut().zip(lanes.clone()) {
        call.bare_ray(lane, 0, slot);
        count += 1;
    }
    // SAFETY: that many have been written.
    let rays = unsafe { std::slice::from_raw_parts(room.as_ptr().cast(), count) };
    if ANY {
        let mut occluded = [MaybeUninit::uninit(); N];
        call.snapshot.target.any_many(rays, &mut occluded[..count]);
        for (lane, is_occluded) in lanes.zip(occluded) {
            // SAFETY: each ray has been answered.
            if unsafe { is_occluded.assume_init() } {
                lane.set_tfar(f32::NEG_INFINITY);
            }
        }
    } else {
        let mut hits = [MaybeUninit::uninit(); N];
        call.snapshot.target.nearest_many(rays, &mut hits[..count]);
        for (lane, found) in lanes.zip(&hits) {
            // SAFETY: each ray has been answered.
            let found = &unsafe { found.assume_init_ref() }.0;
            if found.hit.id != NO_ID {
                call.write(lane, found);
            }
        }
    }
}
