//! Rays against packets.

use std::mem::MaybeUninit;

use super::boundary::{answer, output_array, status, try_array, try_output, try_output_array};
use super::ray::*;
use super::status::KousaStatus;
use crate::packet::{self, Packet, Width};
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

const _: () = {
    assert!(size_of::<KousaPacket8>() == size_of::<Packet<f32, 8>>());
    assert!(size_of::<KousaPacket4>() == size_of::<Packet<f32, 4>>());
    assert!(size_of::<KousaPacket4D>() == size_of::<Packet<f64, 4>>());
    assert!(align_of::<KousaPacket4D>() == align_of::<Packet<f64, 4>>());
};

/// Fills (triangle_count + 7) / 8 packets, in input order. Spare lanes never hit.
/// `capacity` is the room in `packets`, in packets; any beyond those needed are left alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_pack8(
    triangles: *const KousaTriangles,
    packets: *mut KousaPacket8,
    capacity: usize,
) -> KousaStatus {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { pack::<f32, 8>(triangles.cast(), packets.cast(), capacity) }
}

/// The nearest hit in one packet: the call for a leaf of your own tree. A miss leaves `*hit` alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn intersect_packet(
    packet: *const KousaPacket8,
    ray: *const KousaRay,
    hit: *mut KousaHit,
) -> bool {
    /// Only this part can panic. As a C function it doesn't unwind, so it is reached by a jump.
    #[inline(never)]
    extern "C" fn general(packet: &Packet8, ray: &Ray, hit: &mut MaybeUninit<Hit>) -> bool {
        let packets = std::slice::from_ref(packet);
        answer(|| Some(packet::nearest_by_sweep(packets, ray, hit)))
    }
    let (packet, ray) = (packet.cast::<Packet8>(), ray.cast::<Ray>());
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    match unsafe { (packet.as_ref(), ray.as_ref(), try_output(hit.cast())) } {
        (Some(packet), Some(ray), Some(slot)) => {
            packet::nearest_in_one(packet, ray, slot, |p, r, f| general(p, r, f))
        }
        _ => false,
    }
}

/// The nearest hit in `count` packets. A miss leaves `*hit` alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_intersect8(
    packets: *const KousaPacket8,
    count: usize,
    ray: *const KousaRay,
    hit: *mut KousaHit,
) -> bool {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { nearest::<f32, 8>(packets.cast(), count, ray.cast(), hit.cast()) }
}

/// Whether there is any hit in `count` packets: the call for shadows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_occluded8(
    packets: *const KousaPacket8,
    count: usize,
    ray: *const KousaRay,
) -> bool {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { any::<f32, 8>(packets.cast(), count, ray.cast()) }
}

/// Returns how many hits there are in `count` packets, and writes the nearest `capacity` of them,
/// nearest first. To only count them, pass NULL and 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_intersect_all8(
    packets: *const KousaPacket8,
    count: usize,
    ray: *const KousaRay,
    hits: *mut KousaHit,
    capacity: usize,
) -> usize {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { all::<f32, 8>(packets.cast(), count, ray.cast(), hits.cast(), capacity) }
}

/// As kousa_pack8, but it fills (triangle_count + 3) / 4 packets.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_pack4(
    triangles: *const KousaTriangles,
    packets: *mut KousaPacket4,
    capacity: usize,
) -> KousaStatus {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { pack::<f32, 4>(triangles.cast(), packets.cast(), capacity) }
}

/// As kousa_intersect8, for KousaPacket4.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_intersect4(
    packets: *const KousaPacket4,
    count: usize,
    ray: *const KousaRay,
    hit: *mut KousaHit,
) -> bool {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { nearest::<f32, 4>(packets.cast(), count, ray.cast(), hit.cast()) }
}

/// As kousa_occluded8, for KousaPacket4.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_occluded4(
    packets: *const KousaPacket4,
    count: usize,
    ray: *const KousaRay,
) -> bool {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { any::<f32, 4>(packets.cast(), count, ray.cast()) }
}

/// As kousa_intersect_all8, for KousaPacket4.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_intersect_all4(
    packets: *const KousaPacket4,
    count: usize,
    ray: *const KousaRay,
    hits: *mut KousaHit,
    capacity: usize,
) -> usize {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { all::<f32, 4>(packets.cast(), count, ray.cast(), hits.cast(), capacity) }
}

/// As kousa_pack8, but it fills (triangle_count + 3) / 4 packets.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_pack4d(
    triangles: *const KousaTrianglesD,
    packets: *mut KousaPacket4D,
    capacity: usize,
) -> KousaStatus {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { pack::<f64, 4>(triangles.cast(), packets.cast(), capacity) }
}

/// As kousa_intersect8, for KousaPacket4D.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_intersect4d(
    packets: *const KousaPacket4D,
    count: usize,
    ray: *const KousaRayD,
    hit: *mut KousaHitD,
) -> bool {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { nearest::<f64, 4>(packets.cast(), count, ray.cast(), hit.cast()) }
}

/// As kousa_occluded8, for KousaPacket4D.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_occluded4d(
    packets: *const KousaPacket4D,
    count: usize,
    ray: *const KousaRayD,
) -> bool {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { any::<f64, 4>(packets.cast(), count, ray.cast()) }
}

/// As kousa_intersect_all8, for KousaPacket4D.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kousa_intersect_all4d(
    packets: *const KousaPacket4D,
    count: usize,
    ray: *const KousaRayD,
    hits: *mut KousaHitD,
    capacity: usize,
) -> usize {
    // SAFETY: the pointers are as the header asks, and the twin types have the same layout.
    unsafe { all::<f64, 4>(packets.cast(), count, ray.cast(), hits.cast(), capacity) }
}

// The four calls in any width. In each, a pointer is null or valid as the header describes it.

unsafe fn pack<T: Width<N>, const N: usize>(
    triangles: *const RawTriangles<T>,
    packets: *mut Packet<T, N>,
    capacity: usize,
) -> KousaStatus {
    status(|| {
        // SAFETY: the header asks for pointers that are null or valid.
        let source = unsafe { source(triangles) }?;
        // SAFETY: the same.
        let slots = unsafe { output_array(packets, capacity, "packets") }?;
        for (packet, slot) in packet::pack(&source, capacity)?.zip(slots) {
            slot.write(packet);
        }
        Ok(())
    })
}

#[inline(always)]
unsafe fn nearest<T: Width<N>, const N: usize>(
    packets: *const Packet<T, N>,
    count: usize,
    ray: *const Ray<T>,
    hit: *mut MaybeUninit<Hit<T>>,
) -> bool {
    answer(|| {
        // SAFETY: the header asks for pointers that are null or valid.
        let (packets, ray, slot) =
            unsafe { (try_array(packets, count)?, ray.as_ref()?, hit.as_mut()?) };
        Some(packet::nearest(packets, ray, slot))
    })
}

#[inline(always)]
unsafe fn any<T: Width<N>, const N: usize>(
    packets: *const Packet<T, N>,
    count: usize,
    ray: *const Ray<T>,
) -> bool {
    // SAFETY: the header asks for pointers that are null or valid.
    answer(|| unsafe { Some(packet::any(try_array(packets, count)?, ray.as_ref()?)) })
}

#[inline(always)]
unsafe fn all<T: Width<N>, const N: usize>(
    packets: *const Packet<T, N>,
    count: usize,
    ray: *const Ray<T>,
    hits: *mut Hit<T>,
    capacity: usize,
) -> usize {
    answer(|| {
        // SAFETY: the header asks for pointers that are null or valid.
        let (packets, ray) = unsafe { (try_array(packets, count)?, ray.as_ref()?) };
        // SAFETY: the same.
        let slots = unsafe { try_output_array(hits, capacity) }?;
        Some(packet::all(packets, ray, slots))
    })
}
