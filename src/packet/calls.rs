//! The queries on packets, as Rust's and C's calls share them.

use std::mem::MaybeUninit;
use std::slice;

use super::layout::{Packet, Packet4, Packet4D, Packet8, Width};
use super::single::{nearest_in_few, nearest_in_one};
use super::sweep::{MIN_CULLED, sweep};
use crate::exact::Quad;
use crate::memory::collected;
use crate::ray::triangles::Source;
use crate::ray::{Intersect, Sealed, TO_POINT, TrueRay};
use crate::search::{Accept, Address, HitList, Search, Store, as_slots, report_in_line};
use crate::{Each, Hit, Ray, Real, Result, Triangles, Vertex};

impl<T: Real, const N: usize> Store for &[Packet<T, N>] {
    #[inline(always)]
    fn quad(&self, address: Address) -> Quad<'_> {
        let (packet, which) = (&self[address.leaf], usize::from(address.lane) % N / 4);
        let rows = [&packet.rows.v0, &packet.v1, &packet.v2];
        Quad::new(
            rows.each(|[x, y, z]| [x, y, z].each(|row| &row.as_chunks().0[which])),
            [0, 1, 2, 3].each(|lane| packet.rows.id(4 * which + lane)),
        )
    }
}

/// Checks the triangles and the room for them, and then gives their packets one by one.
pub(crate) fn pack<T: Real, const N: usize>(
    source: &Source<'_, impl Fn(usize) -> [T; 3]>,
    capacity: usize,
) -> Result<impl Iterator<Item = Packet<T, N>>> {
    let (count, needed) = (source.count, source.count.div_ceil(N));
    source.check_counts()?;
    if needed > capacity {
        refuse!(InvalidArgument: "{count} triangles need {needed} packets, but the capacity is {capacity}");
    }
    (0..count).try_for_each(|triangle| source.check_triangle(triangle, false))?;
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
        _ if packets.len() < MIN_CULLED && ray.flags & TO_POINT == 0 => {
            dispatch!(
                |isa, packets, ray, hit| nearest_in_few(isa, packets, ray, hit)
                    .unwrap_or_else(|| nearest_by_sweep(packets, ray, hit))
            )
        }
        _ => nearest_by_sweep(packets, ray, hit),
    }
}

#[inline(never)]
pub(crate) fn nearest_by_sweep<T: Width<N>, const N: usize>(
    packets: &[Packet<T, N>],
    ray: &Ray<T>,
    hit: &mut MaybeUninit<Hit<T>>,
) -> bool {
    dispatch!(|isa, packets, ray, hit| {
        let Some(true_ray) = TrueRay::of(ray) else {
            return false;
        };
        let (search, store) = (&mut Search::new(true_ray, 0), &packets);
        sweep::<_, T, N, false>(isa, store, ray, search, None);
        let Some(best) = search.nearest() else {
            return false;
        };
        hit.write(report_in_line(isa, &search.ray, store, best));
        true
    })
}

#[inline(never)]
pub(crate) fn any<T: Width<N>, const N: usize>(
    packets: &[Packet<T, N>],
    ray: &Ray<T>,
    accept: Accept<'_>,
) -> bool {
    dispatch!(|isa| {
        let Some(true_ray) = TrueRay::of(ray) else {
            return false;
        };
        sweep::<_, T, N, true>(isa, &packets, ray, &mut Search::new(true_ray, 0), accept)
    })
}

/// Returns how many hits there are, and writes the nearest to the start of `hits`, in order.
pub(crate) fn all<T: Width<N>, const N: usize>(
    packets: &[Packet<T, N>],
    ray: &Ray<T>,
    hits: &mut [MaybeUninit<Hit<T>>],
) -> usize {
    let Some(true_ray) = TrueRay::of(ray) else {
        return 0;
    };
    let mut list = HitList::new(&true_ray, &packets, hits);
    any(packets, ray, Some(&mut |_, candidate| list.add(candidate)));
    list.finish()
}

impl<T: Real, const N: usize> Sealed for Packet<T, N> {}
impl<T: Real, const N: usize> Sealed for [Packet<T, N>] {}

/// The public calls, for only those packets that have lanes.
macro_rules! calls {
    ($($packet:ident: $lanes:literal of $real:ty),*) => {$(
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
                packed.for_each(|(packet, slot)| *slot = packet);
                Ok(&mut packets[..source.count.div_ceil($lanes)])
            }
        }

        impl Intersect<$real> for [$packet] {
            fn intersect(&self, ray: &Ray<$real>) -> Option<Hit<$real>> {
                let mut hit = [Hit::default()];
                nearest(self, ray, &mut as_slots(&mut hit)[0]).then_some(hit[0])
            }

            fn occluded(&self, ray: &Ray<$real>) -> bool {
                any(self, ray, None)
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

calls!(Packet8: 8 of f32, Packet4: 4 of f32, Packet4D: 4 of f64);
