//! Embree's queries: single rays, packets of rays, and points.

use std::array::from_fn;
use std::mem::MaybeUninit;
use std::ptr::null_mut;

use kousa_kit::meshes::{Line, Point};

use super::Scene;
use super::api::Handle;

const NONE: u32 = u32::MAX;
/// The fields of `RTCRay`. A packet has a row of lanes for each, and then one for each of the hit's.
const RAY_FIELDS: usize = 12;
const FAR_FIELD: usize = 8;
const GEOMETRY_FIELD: usize = RAY_FIELDS + 6;
const ALL_FIELDS: usize = RAY_FIELDS + 9;
const COHERENT: u32 = 1 << 16;

/// An `RTCRay`.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub struct Ray([u32; RAY_FIELDS]);

impl Ray {
    /// A ray from `near` to `far` that sees all geometry.
    #[inline(always)]
    pub fn new([[x, y, z], [dx, dy, dz]]: Line, near: f32, far: f32) -> Self {
        let mask = f32::from_bits(u32::MAX);
        Self([x, y, z, near, dx, dy, dz, 0.0, far, mask, 0.0, 0.0].map(f32::to_bits))
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Aligned<T>(T);

/// An `RTCRayHit` of `N` lanes. The hit's rows start out unwritten, as they do in a renderer.
#[repr(C, align(64))]
struct RayHit<const N: usize>([MaybeUninit<[u32; N]>; ALL_FIELDS]);

impl<const N: usize> RayHit<N> {
    /// Fills in the rays, calls `trace`, and returns how many hit.
    #[inline(always)]
    fn trace(rays: &[[u32; N]], any: bool, trace: impl FnOnce(Handle)) -> usize {
        let mut record = Self([MaybeUninit::uninit(); ALL_FIELDS]);
        for (to, from) in record.0.iter_mut().zip(&rays[..RAY_FIELDS]) {
            to.write(*from);
        }
        record.0[GEOMETRY_FIELD].write([NONE; N]);
        trace((&raw mut record).cast());
        // SAFETY: both rows were written above.
        let [far, geometry] =
            [FAR_FIELD, GEOMETRY_FIELD].map(|row| unsafe { record.0[row].assume_init_ref() });
        match any {
            true => far
                .iter()
                .filter(|&&far| far == (-f32::INFINITY).to_bits())
                .count(),
            false => geometry.iter().filter(|&&id| id != NONE).count(),
        }
    }
}

/// Rays transposed beforehand into the widest packets that a scene's device traces.
pub struct Packets {
    width: usize,
    count: usize,
    /// Packet by packet, field by field, lane by lane.
    words: Vec<u32>,
}

/// `RTCIntersectArguments` and `RTCOccludedArguments`.
#[repr(C)]
struct Arguments {
    flags: u32,
    features: u32,
    context_and_callbacks: [Handle; 3],
}

impl Scene {
    /// Whether `rtcIntersect1` finds a hit.
    #[inline(always)]
    pub fn intersect(&self, ray: &Ray) -> bool {
        // SAFETY: a committed scene, and a record with the layout of `RTCRayHit`.
        let call = |record| unsafe { (self.api.intersect)(self.handle, record, null_mut()) };
        RayHit::<1>::trace(ray.0.as_chunks().0, false, call) != 0
    }

    /// The verdict of `rtcOccluded1`.
    #[inline(always)]
    pub fn occluded(&self, ray: &Ray) -> bool {
        // SAFETY: a committed scene, and a record that starts with an `RTCRay`.
        let call = |record| unsafe { (self.api.occluded)(self.handle, record, null_mut()) };
        RayHit::<1>::trace(ray.0.as_chunks().0, true, call) != 0
    }

    /// Transposes rays for [`Scene::trace_packets`].
    pub fn packets(&self, rays: &[Ray]) -> Packets {
        let (width, mut words) = (self.packet_width, Vec::new());
        for rays in rays.chunks(width) {
            for field in 0..RAY_FIELDS {
                words.extend((0..width).map(|lane| rays.get(lane).map_or(0, |ray| ray.0[field])));
            }
        }
        Packets {
            width,
            count: rays.len(),
            words,
        }
    }

    /// How many rays hit, by `rtcOccluded16` (if `any`) or `rtcIntersect16`, or their narrower forms.
    pub fn trace_packets(&self, packets: &Packets, any: bool, coherent: bool) -> usize {
        let (api, pick) = (self.api, usize::from(any));
        match packets.width {
            16 => self.trace_by::<16>(
                [api.intersect16, api.occluded16][pick],
                packets,
                any,
                coherent,
            ),
            8 => self.trace_by::<8>(
                [api.intersect8, api.occluded8][pick],
                packets,
                any,
                coherent,
            ),
            _ => self.trace_by::<4>(
                [api.intersect4, api.occluded4][pick],
                packets,
                any,
                coherent,
            ),
        }
    }

    fn trace_by<const N: usize>(
        &self,
        function: unsafe extern "C" fn(Handle, Handle, Handle, Handle),
        packets: &Packets,
        any: bool,
        coherent: bool,
    ) -> usize {
        let mut arguments = Arguments {
            flags: if coherent { COHERENT } else { 0 },
            features: u32::MAX,
            context_and_callbacks: [null_mut(); 3],
        };
        let (mut valid, mut hits) = (Aligned([-1_i32; N]), 0);
        for (index, rays) in packets
            .words
            .as_chunks::<N>()
            .0
            .chunks(RAY_FIELDS)
            .enumerate()
        {
            let left = packets.count - index * N;
            if left < N {
                valid.0 = from_fn(|lane| -i32::from(lane < left));
            }
            let (valid, arguments) = ((&raw mut valid).cast(), (&raw mut arguments).cast());
            // SAFETY: a committed scene, and a mask and a record of the function's width.
            let call = |record| unsafe { function(valid, self.handle, record, arguments) };
            hits += RayHit::trace(rays, any, call);
        }
        hits
    }

    /// `rtcPointQuery` on a mesh. `visit` gets each triangle whose box is within the radius, and
    /// may shrink the radius.
    #[inline(always)]
    pub fn point_query<F: FnMut(u32, &mut f32)>(&self, point: Point, radius: f32, mut visit: F) {
        /// The start of `RTCPointQueryFunctionArguments`. The query is x, y, z, time and radius.
        #[repr(C)]
        struct Candidate<F> {
            query: *mut [f32; 5],
            visit: *mut F,
            triangle: u32,
        }
        extern "C" fn call<F: FnMut(u32, &mut f32)>(candidate: &Candidate<F>) -> bool {
            // SAFETY: Embree hands back the two pointers that it was given below.
            let (radius, visit) = unsafe { (&mut (*candidate.query)[4], &mut *candidate.visit) };
            let before = *radius;
            visit(candidate.triangle, radius);
            *radius < before
        }
        let mut query = Aligned([point[0], point[1], point[2], 0.0, radius]);
        // An `RTCPointQueryContext`: two matrices, two instance ids, and a stack of no instances.
        let mut context = Aligned([0_u32; 36]);
        context.0[32..34].fill(NONE);
        // SAFETY: a committed scene, and records that outlive the call.
        unsafe {
            (self.api.point_query)(
                self.handle,
                (&raw mut query).cast(),
                (&raw mut context).cast(),
                call::<F> as *const _,
                (&raw mut visit).cast(),
            );
        }
    }
}
