//! The calls that take one ray.

use std::mem::MaybeUninit;

use super::target::{Filter, Geometry};
use super::walk::{trace_converted, trace_rounded};
use crate::ray::GivenRay;
use crate::search::{Accept, Candidate, HitList, Query, Search, as_slots, report_in_line};
use crate::simd::Isa;

/// Writes the nearest hit, if there is one.
#[inline(always)]
pub(crate) fn nearest_into<R: GivenRay>(
    geometry: &impl Geometry,
    ray: &R,
    filter: Filter<'_, R::Hit>,
    hit: &mut MaybeUninit<R::Hit>,
) -> bool {
    dispatch!(|isa, geometry, ray, hit| search::<_, R, false>(isa, geometry, ray, filter, hit))
}

#[inline(always)]
pub(crate) fn nearest<R: GivenRay>(
    geometry: &impl Geometry,
    ray: &R,
    filter: Filter<'_, R::Hit>,
) -> Option<R::Hit> {
    let mut hit = [R::Hit::default()];
    nearest_into(geometry, ray, filter, &mut as_slots(&mut hit)[0]).then_some(hit[0])
}

#[inline(always)]
pub(crate) fn any<R: GivenRay>(geometry: &impl Geometry, ray: &R, filter: Filter<R::Hit>) -> bool {
    let hit = &mut MaybeUninit::uninit();
    dispatch!(|isa, geometry, ray, hit| search::<_, R, true>(isa, geometry, ray, filter, hit))
}

/// It is compiled for each type of ray and of geometry, so that all that those don't need falls away.
/// Says whether there is a hit, and but for `ANY` writes it.
#[inline(always)]
fn search<I: Isa, R: GivenRay, const ANY: bool>(
    isa: I,
    geometry: &impl Geometry,
    given: &R,
    filter: Filter<'_, R::Hit>,
    hit: &mut MaybeUninit<R::Hit>,
) -> bool {
    let Some(ray) = given.decode() else {
        return false;
    };
    let (target, search) = (geometry.target(), &mut Search::new(ray, 0));
    // A hit that the filter has accepted is the nearest so far, so it needn't be measured again.
    let mut written = None;
    let mut accept = filter.map(|filter| {
        |search: &Search, candidate: &Candidate| {
            target.accepts(search, candidate, |seen| {
                let is_accepted = filter(seen, 0);
                if is_accepted && !ANY {
                    (*hit, written) = (MaybeUninit::new(*seen), Some(candidate.address()));
                }
                is_accepted
            })
        }
    });
    let (store, accept, any) = (geometry, accept.as_mut().map(|accept| accept as _), ANY);
    let query = &mut Query { store, accept, any };
    let usual = match given.in_floats() {
        Some(given) => target.space().plain(isa, given, &search.ray),
        None if target.sites().is_empty() => target.space().moderate(isa, &search.ray),
        None => None,
    };
    let ended = match usual {
        Some(ray) => trace_rounded::<I, ANY, true>(isa, target, ray, search, query),
        None => trace_converted::<ANY>(target, search, query),
    };
    let Some(best) = search.nearest().filter(|_| !ANY) else {
        return ended;
    };
    if written != Some(best.address()) {
        hit.write(report_in_line(isa, &search.ray, geometry, best));
    }
    true
}

/// Returns how many hits there are, and writes the nearest to the start of `hits`, in order.
pub(crate) fn all<R: GivenRay>(
    geometry: &impl Geometry,
    given: &R,
    mut filter: Filter<'_, R::Hit>,
    hits: &mut [MaybeUninit<R::Hit>],
) -> usize {
    let (target, Some(ray)) = (geometry.target(), given.decode()) else {
        return 0;
    };
    let (store, any) = (target.store(), true);
    let mut list = HitList::new(&ray, store, hits);
    let accept: Accept<'_> = Some(&mut |search: &Search, candidate: &Candidate| {
        let filter = filter.as_mut();
        filter.is_none_or(|filter| target.accepts(search, candidate, |hit| filter(hit, 0)))
            && list.add(candidate)
    });
    let (search, query) = (&mut Search::new(ray, 0), &mut Query { store, accept, any });
    trace_converted::<true>(target, search, query);
    list.finish()
}
