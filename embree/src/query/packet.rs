//! A packet of 4, 8 or 16 rays. If no mask or filter matters to any, they go as one of Kousa's batches.
//! Four lanes are converted at once wherever they can be.

use std::array::from_fn;
use std::ffi::c_int;
use std::mem::MaybeUninit;

use kousa::unstable::{BareRay, LocalHit};
use kousa::{Hit, NO_ID};
use wide::bytemuck::cast;
use wide::{f32x4, u32x4};

use super::lane::{Aligned, Lane, Quad, set_quads};
use super::ray::{Call, blank_ray};
use super::user::trace_users;
use crate::abi::row;

/// The host's packet, and a bit for each lane that is valid.
#[derive(Clone, Copy)]
struct Packet<const N: usize> {
    first: Lane<N>,
    valid: u32,
}

impl<const N: usize> Packet<N> {
    #[inline(always)]
    fn lane(self, index: usize) -> Lane<N> {
        Lane {
            index,
            ..self.first
        }
    }

    /// The valid ones among the four from `first` on, as the low bits.
    #[inline(always)]
    fn valid_in_quad(self, first: usize) -> u32 {
        self.valid >> first & 0b1111
    }

    /// The valid ones in a range.
    #[inline(always)]
    fn lanes(self, range: std::ops::Range<usize>) -> impl Iterator<Item = Lane<N>> {
        range
            .filter(move |index| self.valid >> index & 1 != 0)
            .map(move |index| self.lane(index))
    }
}

/// # Safety
/// `rays` is valid for a packet of `N`, and but for `ANY` for their hits too.
#[inline(always)]
pub unsafe fn trace_packet<const N: usize, const ANY: bool>(
    call: Call<'_>,
    valid: [c_int; N],
    rays: *mut u32,
) {
    // SAFETY: the same contract.
    let first = unsafe { Lane::<N>::new(rays, 0) };
    let mut packet = Packet { first, valid: 0 };
    let visibility = &call.snapshot.visibility;
    let (common_bits, mut see_all) = (u32x4::splat(visibility.common_bits), 0);
    let nonzero = |words: u32x4| words.simd_eq(u32x4::ZERO).to_bitmask() ^ 0b1111;
    for (quad, &valid) in valid.as_chunks::<4>().0.iter().enumerate() {
        let masks: u32x4 = cast(Quad::of(packet.lane(4 * quad)).row(row::MASK));
        packet.valid |= nonzero(cast(valid)) << (4 * quad);
        see_all |= nonzero(masks & common_bits) << (4 * quad);
    }
    let sees_all = |lane: Lane<N>| visibility.shows_all_to(lane.mask());
    if call.has_no_filter::<ANY>()
        && (packet.valid & !see_all == 0 || packet.lanes(0..N).all(sees_all))
    {
        trace_together::<N, ANY>(call, packet);
    } else {
        packet
            .lanes(0..N)
            .for_each(|lane| call.trace_filtered::<N, ANY>(lane));
    }
    if call.snapshot.has_user_geometry {
        packet
            .lanes(0..N)
            .for_each(|lane| trace_users::<N, ANY>(call, lane));
    }
}

#[inline(always)]
fn trace_together<const N: usize, const ANY: bool>(call: Call<'_>, packet: Packet<N>) {
    let (mut room, mut count) = (Aligned([MaybeUninit::<BareRay>::uninit(); N]), 0);
    let includes_tnear = call.snapshot.inputs.is_robust;
    for first in (0..N).step_by(4) {
        for (lane, quads) in (first..).zip(Quad::of(packet.lane(first)).rays(includes_tnear)) {
            // The next lane takes the place of one that isn't valid.
            set_quads(&mut room.0[count % N].write(blank_ray(0)).0.ray, quads);
            count += packet.valid as usize >> lane & 1;
        }
    }
    // SAFETY: that many have been written.
    let rays = unsafe { std::slice::from_raw_parts(room.0.as_ptr().cast(), count) };
    if ANY {
        let mut room = [MaybeUninit::new(false); N];
        call.snapshot.target.any_many(rays, &mut room[..count]);
        // SAFETY: each has been initialised.
        let occluded = unsafe { std::slice::from_raw_parts(room.as_ptr().cast(), count) };
        scatter(packet, occluded, write_occluded, |lane, &is_occluded| {
            if is_occluded {
                lane.set_tfar(f32::NEG_INFINITY);
            }
        });
    } else {
        let mut room = [MaybeUninit::uninit(); N];
        call.snapshot.target.nearest_many(rays, &mut room[..count]);
        // SAFETY: each ray has been answered.
        let hits = unsafe { std::slice::from_raw_parts(room.as_ptr().cast(), count) };
        scatter(
            packet,
            hits,
            |quad, hits| write_alike(call, quad, hits),
            |lane, LocalHit(found)| {
                if found.hit.id != NO_ID {
                    call.write(lane, found);
                }
            },
        );
    }
}

/// Gives each valid lane its answer: by `write_four` if that says it could, and else by `write_one`.
#[inline(always)]
fn scatter<const N: usize, T>(
    packet: Packet<N>,
    mut answers: &[T],
    write_four: impl Fn(Quad<N>, &[T; 4]) -> bool,
    write_one: impl Fn(Lane<N>, &T),
) {
    for first in (0..N).step_by(4) {
        if packet.valid_in_quad(first) == 0b1111
            && let Some((four, rest)) = answers.split_first_chunk()
            && write_four(Quad::of(packet.lane(first)), four)
        {
            answers = rest;
            continue;
        }
        for lane in packet.lanes(first..first + 4) {
            write_one(lane, &answers[0]);
            answers = &answers[1..];
        }
    }
}

#[inline(always)]
fn write_occluded<const N: usize>(quad: Quad<N>, occluded: &[bool; 4]) -> bool {
    let bytes = u32x4::splat(u32::from_le_bytes(occluded.map(u8::from)));
    let is_clear: f32x4 =
        cast((bytes & u32x4::from_array([1, 1 << 8, 1 << 16, 1 << 24])).simd_eq(u32x4::ZERO));
    quad.set_row(
        row::TFAR,
        is_clear & quad.row(row::TFAR) | !is_clear & f32x4::splat(f32::NEG_INFINITY),
    );
    true
}

/// Writes four answers if all are misses, or all are hits on one geometry of triangles in one instance.
#[inline(always)]
fn write_alike<const N: usize>(call: Call<'_>, quad: Quad<N>, hits: &[LocalHit; 4]) -> bool {
    let transposed = |half: usize| {
        // SAFETY: a `Hit` is eight words, as Kousa's C interface promises.
        let read = |hit: &Hit| unsafe {
            std::ptr::from_ref(hit)
                .cast::<f32x4>()
                .add(half)
                .read_unaligned()
        };
        f32x4::transpose(from_fn(|lane| read(&hits[lane].0.hit)))
    };
    let ([t, u, v, numbers], first) = (transposed(0), &hits[0].0);
    let numbers: u32x4 = cast(numbers);
    match numbers.simd_eq(u32x4::splat(NO_ID)).to_bitmask() {
        0 => {}
        misses => return misses == 0b1111,
    }
    let named = call.name(first);
    let ids = numbers - u32x4::splat(first.hit.id - named.primitive.id);
    let are_alike = hits.iter().fold(true, |all, other| {
        all & (other.0.instance == first.instance)
    }) && ids.simd_lt(u32x4::splat(named.primitive.count)).all();
    if named.primitive.is_quad || !are_alike {
        return false;
    }
    let ([x, y, z, _], [.., geometry, instance, element]) = (transposed(1), call.words(&named));
    let splat = |word: u32| cast(u32x4::splat(word));
    quad.set_row(row::TFAR, t);
    for (row, words) in (row::HIT..).zip([
        x,
        y,
        z,
        u,
        v,
        cast(ids),
        splat(geometry),
        splat(instance),
        splat(element),
    ]) {
        quad.set_row(row, words);
    }
    true
}
