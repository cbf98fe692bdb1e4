//! Rays against packets.

use std::hint::black_box;
use std::mem::MaybeUninit;

use super::boundary::*;
use super::ray::*;
use super::status::KousaStatus;
use crate::packet::{self, Packet, Width};
use crate::simd::rarely;
use crate::{Hit, Packet8, Ray};

/// Eight triangles in precomputed form, one in each lane. It is plain data: copy it, and keep it
/// anywhere that a float can be. A packet of zero bytes is never hit.
///
/// Its size is fixed, but it is NOT A STORAGE FORMAT: what the bytes mean may change in any
/// release. Store the triangles, and pack them again.
#[repr(C)]
pub struct KousaPacket8 {
    opaque: [f32; 160],
}

/// Four triangles; otherwise like KousaPacket8.
#[repr(C)]
pub struct KousaPacket4 {
    opaque: [f32; 80],
}

/// Four triangles in doubles; otherwise like KousaPacket8.
#[repr(C)]
pub struct KousaPacket4D {
    opaque: [f64; 80],
}

twins! {
    KousaPacket8 = Packet<f32, 8>:;
    KousaPacket4 = Packet<f32, 4>:;
    KousaPacket4D = Packet<f64, 4>:;
}

/// Fills (triangle_count + 7) / 8 packets, in input order. Spare lanes never hit.
/// `capacity` is the room in `packets`, in packets; any beyond those needed are left alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_pack8(
    triangles: Option<&KousaTriangles>,
    packets: *mut KousaPacket8,
    capacity: usize,
) -> KousaStatus {
    // SAFETY: each array is null or valid, as the header asks.
    unsafe { pack(triangles, packets, capacity) }
}

/// The nearest hit in one packet: the call for a leaf of your own tree. A miss leaves `*hit` alone.
#[unsafe(no_mangle)]
pub extern "C" fn intersect_packet(
    packet: Option<&KousaPacket8>,
    ray: Option<&KousaRay>,
    hit: Option<&mut MaybeUninit<KousaHit>>,
) -> bool {
    /// Only this part can panic. As a C function it doesn't unwind, so it is reached by a jump.
    #[inline(never)]
    extern "C" fn general(packet: &Packet8, ray: &Ray, hit: &mut MaybeUninit<Hit>) -> bool {
        let packets = std::slice::from_ref(packet);
        answer(|| Some(packet::nearest_by_sweep(packets, ray, hit)))
    }
    // The rare call keeps these three tests as branches, which cost less than one joined test.
    let (Some(packet), Some(ray), Some(hit)) = (packet, ray, hit) else {
        return rarely(|| black_box(false));
    };
    let (packet, ray) = (packet.twin(), ray.twin());
    packet::nearest_in_one(packet, ray, slot(hit), |p, r, h| general(p, r, h))
}

/// The nearest hit in `count` packets. A miss leaves `*hit` alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_intersect8(
    packets: *const KousaPacket8,
    count: usize,
    ray: Option<&KousaRay>,
    hit: Option<&mut MaybeUninit<KousaHit>>,
) -> bool {
    // SAFETY: each array is null or valid, as the header asks.
    let packets = unsafe { packed(packets, count) };
    answer(|| Some(packet::nearest(packets?, ray?.twin(), slot(hit?))))
}

/// Whether there is any hit in `count` packets: the call for shadows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_occluded8(
    packets: *const KousaPacket8,
    count: usize,
    ray: Option<&KousaRay>,
) -> bool {
    // SAFETY: each array is null or valid, as the header asks.
    answer(|| unsafe { Some(packet::any(packed(packets, count)?, ray?.twin(), None)) })
}

/// Returns how many hits there are in `count` packets, and writes the nearest `capacity` of them,
/// nearest first. To only count them, pass NULL and 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_intersect_all8(
    packets: *const KousaPacket8,
    count: usize,
    ray: Option<&KousaRay>,
    hits: *mut KousaHit,
    capacity: usize,
) -> usize {
    // SAFETY: each array is null or valid, as the header asks.
    let (packets, hits) = unsafe { (packed(packets, count), try_room(hits.cast(), capacity)) };
    answer(|| Some(packet::all(packets?, ray?.twin(), hits?)))
}

/// As kousa_pack8, but it fills (triangle_count + 3) / 4 packets.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_pack4(
    triangles: Option<&KousaTriangles>,
    packets: *mut KousaPacket4,
    capacity: usize,
) -> KousaStatus {
    // SAFETY: each array is null or valid, as the header asks.
    unsafe { pack(triangles, packets, capacity) }
}

/// As kousa_intersect8, for KousaPacket4.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_intersect4(
    packets: *const KousaPacket4,
    count: usize,
    ray: Option<&KousaRay>,
    hit: Option<&mut MaybeUninit<KousaHit>>,
) -> bool {
    // SAFETY: each array is null or valid, as the header asks.
    let packets = unsafe { packed(packets, count) };
    answer(|| Some(packet::nearest(packets?, ray?.twin(), slot(hit?))))
}

/// As kousa_occluded8, for KousaPacket4.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_occluded4(
    packets: *const KousaPacket4,
    count: usize,
    ray: Option<&KousaRay>,
) -> bool {
    // SAFETY: each array is null or valid, as the header asks.
    answer(|| unsafe { Some(packet::any(packed(packets, count)?, ray?.twin(), None)) })
}

/// As kousa_intersect_all8, for KousaPacket4.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_intersect_all4(
    packets: *const KousaPacket4,
    count: usize,
    ray: Option<&KousaRay>,
    hits: *mut KousaHit,
    capacity: usize,
) -> usize {
    // SAFETY: each array is null or valid, as the header asks.
    let (packets, hits) = unsafe { (packed(packets, count), try_room(hits.cast(), capacity)) };
    answer(|| Some(packet::all(packets?, ray?.twin(), hits?)))
}

/// As kousa_pack8, but it fills (triangle_count + 3) / 4 packets.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_pack4d(
    triangles: Option<&KousaTrianglesD>,
    packets: *mut KousaPacket4D,
    capacity: usize,
) -> KousaStatus {
    // SAFETY: each array is null or valid, as the header asks.
    unsafe { pack(triangles, packets, capacity) }
}

/// As kousa_intersect8, for KousaPacket4D.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_intersect4d(
    packets: *const KousaPacket4D,
    count: usize,
    ray: Option<&KousaRayD>,
    hit: Option<&mut MaybeUninit<KousaHitD>>,
) -> bool {
    // SAFETY: each array is null or valid, as the header asks.
    let packets = unsafe { packed(packets, count) };
    answer(|| Some(packet::nearest(packets?, ray?.twin(), slot(hit?))))
}

/// As kousa_occluded8, for KousaPacket4D.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_occluded4d(
    packets: *const KousaPacket4D,
    count: usize,
    ray: Option<&KousaRayD>,
) -> bool {
    // SAFETY: each array is null or valid, as the header asks.
    answer(|| unsafe { Some(packet::any(packed(packets, count)?, ray?.twin(), None)) })
}

/// As kousa_intersect_all8, for KousaPacket4D.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_intersect_all4d(
    packets: *const KousaPacket4D,
    count: usize,
    ray: Option<&KousaRayD>,
    hits: *mut KousaHitD,
    capacity: usize,
) -> usize {
    // SAFETY: each array is null or valid, as the header asks.
    let (packets, hits) = unsafe { (packed(packets, count), try_room(hits.cast(), capacity)) };
    answer(|| Some(packet::all(packets?, ray?.twin(), hits?)))
}

/// # Safety
/// `packets` is null, or has room for `capacity`.
unsafe fn pack<T: Width<N>, const N: usize>(
    triangles: Option<&impl Twin<Rust = RawTriangles<T>>>,
    packets: *mut impl Twin<Rust = Packet<T, N>>,
    capacity: usize,
) -> KousaStatus {
    status(|| {
        let source = source(triangles)?;
        // SAFETY: the same contract.
        let slots = unsafe { room(packets, capacity, "packets") }?;
        for (packet, place) in packet::pack(&source, capacity)?.zip(slots) {
            slot(place).write(packet);
        }
        Ok(())
    })
}

/// # Safety
/// As for [`try_array`].
#[inline(always)]
unsafe fn packed<'a, C: Twin>(packets: *const C, count: usize) -> Option<&'a [C::Rust]> {
    // SAFETY: the same contract, and that of a twin.
    unsafe { try_array(packets.cast(), count) }
}
