//! The calls that take many rays: the choice, run by run, among tiles, a stream and single rays.

use std::cell::RefCell;
use std::mem::MaybeUninit;

use super::batch::{Answers, Batch, Batched, Rays, Slots};
use super::single::{any, nearest, nearest_into};
use super::target::{Filter, Geometry, Target};
use super::{stream, tile};
use crate::SceneHit;
use crate::geometry::Site;
use crate::search::{Candidate, Search};

/// Fewer rays than these go one by one: of those that are alike, and of others.
const MIN_TILE: usize = 6;
const MIN_STREAM: usize = 12;

/// Writes each ray's nearest hit, and returns how many rays hit. Only a scene may have a filter.
pub(crate) fn nearest_many<R: Batched>(
    geometry: &impl Geometry,
    rays: &[R],
    filter: Filter<'_, SceneHit>,
    mut hits: Slots<'_, R::Hit>,
) -> usize {
    assert_eq!(rays.len(), hits.len(), "one hit for each ray");
    let answers = R::answers(hits.reborrow());
    let (done, mut count) = trace::<false>(geometry.target(), R::rays(rays), answers, filter);
    for (index, ray) in rays.iter().enumerate().skip(done) {
        hits.put(index, None);
        count += usize::from(match &mut hits {
            Slots::Plain(slots) => nearest_into(geometry, ray, None, &mut slots[index]),
            Slots::Optional(slots) => {
                slots[index] = nearest(geometry, ray, None);
                slots[index].is_some()
            }
        });
    }
    count
}

/// Writes whether each ray has any hit, and returns how many have.
pub(crate) fn any_many<R: Batched>(
    geometry: &impl Geometry,
    rays: &[R],
    filter: Filter<'_, SceneHit>,
    occluded: &mut [MaybeUninit<bool>],
) -> usize {
    assert_eq!(rays.len(), occluded.len(), "one answer for each ray");
    let answers = Answers::Occluded(occluded);
    let (done, mut count) = trace::<true>(geometry.target(), R::rays(rays), answers, filter);
    for (ray, slot) in rays.iter().zip(occluded).skip(done) {
        count += usize::from(*slot.write(any(geometry, ray, None)));
    }
    count
}

/// Returns how many rays it has answered, and how many of those hit. It may leave the last few, for which
/// single calls are quicker.
#[inline(always)]
fn trace<const ANY: bool>(
    target: Target<'_>,
    rays: Rays<'_>,
    answers: Answers<'_>,
    filter: Filter<'_, SceneHit>,
) -> (usize, usize) {
    // Tiles call the filter with hits that they have measured, and searches with candidates.
    let filter = filter.map(RefCell::new);
    let mut accept = filter.as_ref().map(|filter| {
        move |search: &Search, candidate: &Candidate| {
            let filter = |hit: &_| filter.borrow_mut()(hit, search.index);
            target.accepts(search, candidate, filter)
        }
    });
    let batch = &mut Batch::new(target, rays, answers);
    batch.filter = filter.as_ref().map(|filter| filter as _);
    batch.query.accept = accept.as_mut().map(|accept| accept as _);
    let sites = target.sites();
    while batch.next < rays.len() {
        let first = batch.next;
        if !sites.is_empty() {
            let (site, end) = run_in_one_site(sites, rays, first);
            batch.aim(Target::Mesh(&sites[site].triangles), end);
        }
        while batch.end - batch.next >= MIN_TILE {
            if batch.wants_tile() {
                tile::trace::<ANY>(batch);
            } else if batch.end - batch.next >= MIN_STREAM {
                stream::trace::<ANY>(batch);
            } else {
                break;
            }
        }
        if batch.end == rays.len() && filter.is_none() {
            break;
        }
        batch.aim(target, batch.end.max(first + 1));
        (batch.next..batch.end).for_each(|index| batch.trace_alone(index));
        batch.next = batch.end;
    }
    (batch.next, batch.hit_count)
}

/// The only site that the rays from `first` may meet, and the ray at which that stops being so.
fn run_in_one_site(sites: &[Site], rays: Rays<'_>, first: usize) -> (usize, usize) {
    let mut home = None;
    let end = (first..rays.len()).find(|&index| {
        let ray = rays.decode(index);
        let is_met = |&site: &usize| ray.is_some_and(|ray| sites[site].may_meet(&ray, ray.t_max));
        (0..sites.len())
            .filter(is_met)
            .any(|site| site != *home.get_or_insert(site))
    });
    (home.unwrap_or(0), end.unwrap_or(rays.len()))
}
