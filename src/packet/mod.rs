//! Rays against packets of triangles.

mod filter;
mod layout;
mod pencil;
pub(crate) mod quad;
mod single;
mod store;
mod sweep;
mod visit;

use std::mem::MaybeUninit;
use std::slice;

pub(crate) use filter::{Filtered, RangeLanes, RayLanes, TriangleLanes};
pub(crate) use layout::{FilterRows, Width};
pub use layout::{Packet, Packet4, Packet4D, Packet8};
pub(crate) use pencil::Pencil;
pub(crate) use single::nearest_in_one;
pub(crate) use visit::Visitor;

use crate::error::error;
use crate::memory::collected;
use crate::ray::triangles::Source;
use crate::ray::{Accept, Context, HitList, Intersect, Sealed, Search, TO_POINT, as_slots};
use crate::simd::Isa;
use crate::{Hit, Ray, Real, Result, Triangles, Vertex};
use store::Packets;
use sweep::{MIN_CULLED, sweep};

/// Checks the triangles and the room for them, and then gives their packets one by one.
pub(crate) fn pack<T: Real, const N: usize>(
    source: &Source<'_, impl Fn(usize) -> [T; 3]>,
    capacity: usize,
) -> Result<impl Iterator<Item = Packet<T, N>>> {
    let (count, needed) = (source.count, source.count.div_ceil(N));
    source.check_counts()?;
    if needed > capacity {
        return Err(error!(
            InvalidArgument,
            "{count} triangles need {needed} packets, but the capacity is {capacity}"
        ));
    }
    source.check()?;
    let triangles = move |packet| (packet * N..count).map(|index| source.triangle(index));
    Ok((0..needed).map(move |packet| Packet::of(triangles(packet))))
}

/// Writes the nearest hit, if there is one.
#[inline(always)]
pub(crate) fn nearest<T: Width<N>, const N: usize>(
    packets: &[Packet<T, N>],
    ray: &Ray<T>,
    hit: &mut MaybeUninit<Hit<T>>,
) -> bool {
    match packets {
        [packet] => nearest_in_one(packet, ray, hit, |packet, ray, hit| {
            nearest_by_sweep(slice::from_ref(packet), ray, hit)
        }),
        _ => nearest_by_sweep(packets, ray, hit),
    }
}

#[inline(never)]
pub(crate) fn nearest_by_sweep<T: Width<N>, const N: usize>(
    packets: &[Packet<T, N>],
    ray: &Ray<T>,
    hit: &mut MaybeUninit<Hit<T>>,
) -> bool {
    // Two copies: a short sweep is mostly set-up, and this one is spared that of culling.
    if packets.len() < MIN_CULLED && ray.flags & TO_POINT == 0 {
        return dispatch!(|isa, packets, ray, hit| {
            assert!(packets.len() < MIN_CULLED && ray.flags & TO_POINT == 0);
            sweep_for_nearest(isa, packets, ray, hit)
        });
    }
    dispatch!(|isa, packets, ray, hit| sweep_for_nearest(isa, packets, ray, hit))
}

#[inline(always)]
fn sweep_for_nearest<T: Width<N>, const N: usize>(
    isa: impl Isa,
    packets: &[Packet<T, N>],
    ray: &Ray<T>,
    hit: &mut MaybeUninit<Hit<T>>,
) -> bool {
    let store = Packets(packets);
    let mut search = Search::new(Context::new(T::erased(ray), 0, &store));
    sweep::<_, T, N, false>(isa, packets, ray, &mut search, &mut None);
    search
        .nearest()
        .map(|best| hit.write(search.context.report(&store, best)))
        .is_some()
}

#[inline(always)]
pub(crate) fn any<T: Width<N>, const N: usize>(packets: &[Packet<T, N>], ray: &Ray<T>) -> bool {
    any_accepted(packets, ray, &mut None)
}

#[inline(never)]
fn any_accepted<T: Width<N>, const N: usize>(
    packets: &[Packet<T, N>],
    ray: &Ray<T>,
    accept: &mut Accept<'_>,
) -> bool {
    dispatch!(|isa| {
        let store = Packets(packets);
        let mut search = Search::new(Context::new(T::erased(ray), 0, &store));
        sweep::<_, T, N, true>(isa, packets, ray, &mut search, accept)
    })
}

/// Returns how many hits there are, and writes the nearest to the start of `hits`, in order.
pub(crate) fn all<T: Width<N>, const N: usize>(
    packets: &[Packet<T, N>],
    ray: &Ray<T>,
    hits: &mut [MaybeUninit<Hit<T>>],
) -> usize {
    let mut list = HitList::new(hits);
    any_accepted(
        packets,
        ray,
        &mut Some(&mut |context, candidate| list.add(context, candidate)),
    );
    list.finish(&Context::new(T::erased(ray), 0, &Packets(packets)))
}

impl<T: Real, const N: usize> Sealed for Packet<T, N> {}
impl<T: Real, const N: usize> Sealed for [Packet<T, N>] {}

/// The public calls, for only those packets that have lanes.
macro_rules! calls {
    ($($packet:ident of $real:ty),*) => {$(
        impl $packet {
            /// Packs triangles, in their order. Spare lanes never hit.
            ///
            /// # Errors
            /// A bad index, coordinate or id, with its place; or no memory.
            pub fn pack(triangles: Triangles<'_, impl Vertex<Real = $real>>) -> Result<Vec<Self>> {
                collected(pack(&triangles.source(), usize::MAX)?)
            }

            /// Packs triangles into the start of `packets`, and returns the part that it filled.
            ///
            /// # Errors
            /// A bad index, coordinate or id, or too few packets. `packets` is then unchanged.
            pub fn pack_into<'a>(
                triangles: Triangles<'_, impl Vertex<Real = $real>>,
                packets: &'a mut [Self],
            ) -> Result<&'a mut [Self]> {
                let source = triangles.source();
                let packed = pack(&source, packets.len())?.zip(&mut *packets);
                let count = packed.fold(0, |count, (packet, slot)| {
                    *slot = packet;
                    count + 1
                });
                Ok(&mut packets[..count])
            }
        }

        impl Intersect<$real> for [$packet] {
            fn intersect(&self, ray: &Ray<$real>) -> Option<Hit<$real>> {
                let mut hit = [Hit::default()];
                nearest(self, ray, &mut as_slots(&mut hit)[0]).then_some(hit[0])
            }

            fn occluded(&self, ray: &Ray<$real>) -> bool {
                any(self, ray)
            }

            fn intersect_all(&self, ray: &Ray<$real>, hits: &mut [Hit<$real>]) -> usize {
                all(self, ray, as_slots(hits))
            }
        }

        impl Intersect<$real> for $packet {
            #[inline]
            fn intersect(&self, ray: &Ray<$real>) -> Option<Hit<$real>> {
                slice::from_ref(self).intersect(ray)
            }

            #[inline]
            fn occluded(&self, ray: &Ray<$real>) -> bool {
                slice::from_ref(self).occluded(ray)
            }

            #[inline]
            fn intersect_all(&self, ray: &Ray<$real>, hits: &mut [Hit<$real>]) -> usize {
                slice::from_ref(self).intersect_all(ray, hits)
            }
        }
    )*};
}

calls!(Packet8 of f32, Packet4 of f32, Packet4D of f64);
