//! Rays, hits and triangles as C sees them, and their Rust twins.

use std::mem::MaybeUninit;
use std::ptr;

use super::boundary::{Checked, array, needed, null};
use crate::ray::triangles::Source;
use crate::{Hit, Ray, Real, ray};

/// The id that no triangle has. It marks a miss, or the lack of an edge.
pub const KOUSA_NO_ID: u32 = 0xFFFF_FFFF;

/// Ray flag: ignore triangles that are met from behind.
pub const KOUSA_CULL_BACK: u32 = 1;
/// Ray flag: ignore triangles that are met from the front.
pub const KOUSA_CULL_FRONT: u32 = 2;
/// Ray flag: settle a line exactly through an edge or vertex as if it were moved aside by an
/// infinitesimal amount; `t` is not affected. Each crossing of a surface then counts once. From an
/// origin off a closed mesh, with nothing culled or skipped, the count of hits from 0 to INFINITY
/// is odd from inside and even from outside.
pub const KOUSA_CROSS_ONCE: u32 = 4;
/// Ray flag: `direction` holds a second point. The ray is origin + t * (point - origin), with the
/// difference taken exactly, so t = 1 is that very point. It may be (0, 0, 0), but one equal to the
/// origin misses.
pub const KOUSA_TO_POINT: u32 = 8;
/// Ray flag: hits at exactly t_min or t_max don't count, though a reported t may round to an end.
/// With KOUSA_TO_POINT and the range 0 to 1, an occlusion query says whether the segment between
/// two vertices passes through a triangle strictly between its ends. That needs no epsilon.
pub const KOUSA_OPEN_ENDS: u32 = 16;
/// Hit flag: the ray came from the front, the side that `normal` points to. Seen from there, the
/// corners run counter-clockwise in a right-handed system.
pub const KOUSA_HIT_FRONT: u32 = 1;

/// The points origin + t * direction, for t from t_min to t_max, ends included.
///
/// It hits a triangle when its line passes through the closed triangle (edges and vertices
/// included), isn't parallel to it, and the true t is in range. That verdict is exact.
#[repr(C)]
pub struct KousaRay {
    origin: [f32; 3],
    /// Usually 0. It may be negative or infinite.
    t_min: f32,
    /// It need not be of unit length.
    direction: [f32; 3],
    /// INFINITY for no limit.
    t_max: f32,
    /// 0, or any of the ray flags.
    flags: u32,
    /// How many of skip_ids are in use: 0, 1 or 2.
    skip_count: u32,
    /// Triangles to ignore: the one that the ray leaves, and the light that it aims at.
    skip_ids: [u32; 2],
}

/// Where a ray meets a triangle: origin + t * direction, or (1 - u - v) * v0 + u * v1 + v * v2.
///
/// The numbers are rounded, and clamped so that t is in range, u >= 0, v >= 0 and u + v <= 1. The
/// error in t is at most 64 * FLT_EPSILON * reach / (|direction| * |cos|), unless t overflows or
/// underflows: reach is the distance from the origin to the farthest corner, and cos is between
/// direction and normal. Since t is rounded, the same ray with t_max = hit.t can miss.
///
/// Hits are ordered by their true t, and then by id, so every CPU returns the same id. Along a list
/// of hits the reported t never falls. Triangles may share an id; their order among themselves is open.
#[repr(C)]
pub struct KousaHit {
    t: f32,
    u: f32,
    v: f32,
    id: u32,
    /// Of unit length, along (v1 - v0) x (v2 - v0).
    normal: [f32; 3],
    /// KOUSA_HIT_FRONT, or 0 for the back.
    flags: u32,
}

/// Your triangles, read in place. One of zero area is accepted, and never hit.
#[repr(C)]
pub struct KousaTriangles {
    /// The first vertex's x, y and z. Only the vertices that triangles use are read.
    positions: *const f32,
    vertex_count: usize,
    /// Bytes from one vertex to the next; 0 means tightly packed.
    vertex_stride: usize,
    /// Three for each triangle; NULL takes the vertices three at a time.
    indices: *const u32,
    triangle_count: usize,
    /// One for each triangle, any but KOUSA_NO_ID; NULL means 0, 1, 2, ...
    ids: *const u32,
}

/// A KousaRay in doubles.
#[repr(C)]
pub struct KousaRayD {
    origin: [f64; 3],
    t_min: f64,
    direction: [f64; 3],
    t_max: f64,
    flags: u32,
    skip_count: u32,
    skip_ids: [u32; 2],
}

/// A KousaHit in doubles. The bound on `t` has DBL_EPSILON.
#[repr(C)]
pub struct KousaHitD {
    t: f64,
    u: f64,
    v: f64,
    id: u32,
    normal: [f64; 3],
    flags: u32,
}

/// KousaTriangles in doubles.
#[repr(C)]
pub struct KousaTrianglesD {
    positions: *const f64,
    vertex_count: usize,
    vertex_stride: usize,
    indices: *const u32,
    triangle_count: usize,
    ids: *const u32,
}

/// A type of the header, which crosses to Rust by a cast.
///
/// # Safety
/// Both have the same layout, and the same valid values.
pub(super) unsafe trait Twin: Sized {
    type Rust;

    #[inline(always)]
    fn twin(&self) -> &Self::Rust {
        // SAFETY: the trait's contract.
        unsafe { &*ptr::from_ref(self).cast() }
    }
}

/// An input that the host's callback may change.
///
/// # Safety
/// The pointer is null or valid.
pub(super) unsafe fn copied<C: Twin<Rust: Copy>>(input: *const C) -> Option<C::Rust> {
    // SAFETY: the same contract.
    unsafe { input.as_ref() }.map(|input| *input.twin())
}

/// An output, as its Rust twin.
#[inline(always)]
pub(super) fn slot<C: Twin>(output: &mut MaybeUninit<C>) -> &mut MaybeUninit<C::Rust> {
    // SAFETY: the trait's contract.
    unsafe { &mut *output.as_mut_ptr().cast() }
}

macro_rules! twins {
    ($($c:ty = $rust:ty: $($field:ident)*;)*) => {$(
        // SAFETY: both are plain numbers and pointers, and their layouts are checked here.
        unsafe impl Twin for $c {
            type Rust = $rust;
        }

        const _: () = {
            assert!(size_of::<$c>() == size_of::<$rust>() && align_of::<$c>() == align_of::<$rust>());
            $(assert!(std::mem::offset_of!($c, $field) == std::mem::offset_of!($rust, $field));)*
        };
        )*};
}

pub(super) use twins;

twins! {
    KousaRay = Ray<f32>: origin t_min direction t_max flags skip_count skip_ids;
    KousaRayD = Ray<f64>: origin t_min direction t_max flags skip_count skip_ids;
    KousaHit = Hit<f32>: t u v id normal flags;
    KousaHitD = Hit<f64>: t u v id normal flags;
    KousaTriangles = RawTriangles<f32>: positions vertex_count vertex_stride indices triangle_count ids;
    KousaTrianglesD = RawTriangles<f64>: positions vertex_count vertex_stride indices triangle_count ids;
}

const _: () = {
    assert!(KOUSA_NO_ID == crate::NO_ID && KOUSA_HIT_FRONT == ray::HIT_FRONT);
    assert!(KOUSA_CULL_BACK == ray::CULL_BACK && KOUSA_CULL_FRONT == ray::CULL_FRONT);
    assert!(KOUSA_CROSS_ONCE == ray::CROSS_ONCE);
    assert!(KOUSA_TO_POINT == ray::TO_POINT && KOUSA_OPEN_ENDS == ray::OPEN_ENDS);
};

/// `KousaTriangles` in either precision. Only the host makes one, and its arrays are as the header asks.
#[repr(C)]
pub(super) struct RawTriangles<T> {
    positions: *const T,
    vertex_count: usize,
    vertex_stride: usize,
    indices: *const u32,
    triangle_count: usize,
    ids: *const u32,
}

/// The caller's vertices, which a build reads on many threads.
struct Positions<T> {
    first: *const [T; 3],
    count: usize,
    stride: usize,
}

// SAFETY: they are only read, and the caller doesn't change them during the call.
unsafe impl<T: Sync> Sync for Positions<T> {}

impl<T> Positions<T> {
    #[inline(always)]
    fn get(&self, index: usize) -> [T; 3] {
        assert!(index < self.count);
        // SAFETY: a vertex of the caller's array. An odd stride may leave it unaligned.
        unsafe { self.first.byte_add(index * self.stride).read_unaligned() }
    }
}

pub(super) fn source<T: Real>(
    triangles: Option<&impl Twin<Rust = RawTriangles<T>>>,
) -> Checked<Source<'_, impl Fn(usize) -> [T; 3] + Sync>> {
    let raw = needed(triangles, "triangles")?.twin();
    let (positions, vertex_count, count) = (raw.positions, raw.vertex_count, raw.triangle_count);
    let tight = size_of::<[T; 3]>();
    let stride = match raw.vertex_stride {
        0 => tight,
        given => given,
    };
    if stride < tight {
        refuse!(InvalidArgument: "vertex_stride is {stride}, but a vertex takes {tight} bytes");
    }
    if positions.is_null() && vertex_count != 0 {
        return Err(null("positions"));
    }
    if vertex_count > isize::MAX as usize / stride {
        refuse!(TooLarge: "positions: {vertex_count} vertices of {stride} bytes overflow");
    }
    // SAFETY: where not null, it holds three indices for each triangle.
    let indices =
        (!raw.indices.is_null()).then(|| unsafe { array(raw.indices.cast(), count, "indices") });
    // SAFETY: where not null, it holds an id for each triangle.
    let ids = (!raw.ids.is_null()).then(|| unsafe { array(raw.ids, count, "ids") });
    let positions = Positions {
        first: positions.cast(),
        count: vertex_count,
        stride,
    };
    Ok(Source {
        position: move |index| positions.get(index),
        vertex_count,
        indices: indices.transpose()?,
        count,
        ids: ids.transpose()?,
    })
}
