//! Rays through a BVH whose leaves are packets, or instances of such BVHs.
//!
//! Meshes and scenes share all of this. Each kernel is compiled for two kinds of search, the nearest
//! hit and any hit; the other queries are made of those through [`Accept`].

mod batch;
mod instance;
mod single;
#[cfg(test)]
mod tests;
mod tile;
mod turns;

use std::mem::MaybeUninit;

pub(crate) use batch::{Answers, Rays, Slots, trace_many};
pub(crate) use instance::PlacedMesh;
use single::trace_unfiltered;

use crate::bvh::Bvh;
use crate::packet::FilterRows;
use crate::ray::{
    Accept, AnyRay, Candidate, Context, HitList, Query, Record, Search, Space, Store,
};

/// Every leaf of triangles starts with these.
type Rows = FilterRows<f32, 4>;

/// A mesh or a scene.
///
/// # Safety
/// The leaves of [`Self::bvh`] are [`PlacedMesh`]es if `INSTANCED`, and otherwise start with
/// [`Rows`]. Its store takes a leaf as `packet` and, if `INSTANCED`, a top-level leaf as `instance`.
pub(crate) unsafe trait Target: Store + Sized {
    const INSTANCED: bool;

    fn bvh(&self) -> &Bvh;
    fn space(&self) -> &Space;
}

/// A caller's test of a hit, and of its ray's place in a batch.
pub(crate) type Filter<'a, H> = Option<&'a mut dyn FnMut(&H, usize) -> bool>;

/// Calls `query` with a filter as an [`Accept`].
#[inline(always)]
pub(crate) fn accepting<H: Record, R>(
    filter: Filter<'_, H>,
    query: impl FnOnce(&mut Accept<'_>) -> R,
) -> R {
    let mut accept = filter.map(|filter| {
        move |context: &Context<'_>, candidate: &Candidate| {
            filter(&context.report(context.store, candidate), context.index)
        }
    });
    query(&mut accept.as_mut().map(|accept| accept as _))
}

/// Runs one of the queries here that write a hit and say whether they did.
#[inline(always)]
fn written<H>(query: impl FnOnce(&mut MaybeUninit<H>) -> bool) -> Option<H> {
    let mut hit = MaybeUninit::uninit();
    // SAFETY: it says that it has written the hit.
    query(&mut hit).then(|| unsafe { hit.assume_init() })
}

/// Writes the nearest hit, if there is one.
#[inline(always)]
pub(crate) fn nearest_into<T: Target, R: Query>(
    target: &T,
    ray: &R,
    filter: Filter<'_, R::Hit>,
    hit: &mut MaybeUninit<R::Hit>,
) -> bool {
    match filter {
        None => trace_unfiltered::<T, R, false>(target, ray, hit),
        _ => accepting(filter, |accept| {
            nearest_accepted(target, ray.erased(), accept, hit)
        }),
    }
}

#[inline(always)]
pub(crate) fn nearest<T: Target, R: Query>(
    target: &T,
    ray: &R,
    filter: Filter<'_, R::Hit>,
) -> Option<R::Hit> {
    written(|hit| nearest_into(target, ray, filter, hit))
}

#[inline(always)]
pub(crate) fn any<T: Target, R: Query>(target: &T, ray: &R, filter: Filter<'_, R::Hit>) -> bool {
    match filter {
        None => trace_unfiltered::<T, R, true>(target, ray, &mut MaybeUninit::uninit()),
        _ => accepting(filter, |accept| any_accepted(target, ray.erased(), accept)),
    }
}

#[inline(never)]
fn nearest_accepted<T: Target, H: Record>(
    target: &T,
    ray: AnyRay<'_>,
    accept: &mut Accept<'_>,
    hit: &mut MaybeUninit<H>,
) -> bool {
    let mut search = Search::new(Context::new(ray, 0, target));
    single::trace::<T, false>(target, &mut search, accept);
    search
        .nearest()
        .map(|best| hit.write(search.context.report(target, best)))
        .is_some()
}

#[inline(never)]
fn any_accepted<T: Target>(target: &T, ray: AnyRay<'_>, accept: &mut Accept<'_>) -> bool {
    single::trace::<T, true>(
        target,
        &mut Search::new(Context::new(ray, 0, target)),
        accept,
    )
}

/// Returns how many hits there are, and writes the nearest to the start of `hits`, in order.
pub(crate) fn all<T: Target, H: Record>(
    target: &T,
    ray: AnyRay<'_>,
    accept: &mut Accept<'_>,
    hits: &mut [MaybeUninit<H>],
) -> usize {
    let mut search = Search::new(Context::new(ray, 0, target));
    let mut list = HitList::new(hits);
    let mut note = |context: &Context<'_>, candidate: &Candidate| {
        accept
            .as_mut()
            .is_none_or(|accept| accept(context, candidate))
            && list.add(context, candidate)
    };
    single::trace::<T, true>(target, &mut search, &mut Some(&mut note));
    list.finish(&search.context)
}
