//! The calls that take many rays: the choice, run by run, among tiles, a stream and single rays.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::batch::{Answers, Batch, Batched, Rays, Slots};
use super::single::{Filter, any, nearest, nearest_into};
use super::target::{Geometry, Target};
use super::{stream, tile};
use crate::SceneHit;
use crate::ray::Record;

/// Fewer rays than these go one by one: of those that are alike, and of others.
const MIN_TILE: usize = 6;
const MIN_STREAM: usize = 12;

/// Writes each ray's nearest hit, and returns how many rays hit. A filter sees every hit as that of a scene.
pub(crate) fn nearest_many<R: Batched>(
    geometry: &impl Geometry,
    rays: &[R],
    mut filter: Filter<'_, SceneHit>,
    mut hits: Slots<'_, R::Hit>,
) -> usize {
    assert_eq!(rays.len(), hits.len(), "one hit for each ray");
    let mut count = 0;
    for (target, run) in runs(geometry.target(), rays) {
        let (own, answers) = (
            R::rays(&rays[run.clone()]),
            R::answers(hits.part(run.clone())),
        );
        let (done, found) = trace_together::<false>(target, own, answers, &mut filter);
        count += found;
        for (index, ray) in rays[..run.end].iter().enumerate().skip(run.start + done) {
            count += usize::from(for_ray::<R, _>(
                &mut filter,
                index,
                |filter| match &mut hits {
                    Slots::Plain(slots) => {
                        slots[index].write(R::Hit::default());
                        nearest_into(geometry, ray, filter, &mut slots[index])
                    }
                    Slots::Optional(slots) => {
                        slots[index] = nearest(geometry, ray, filter);
                        slots[index].is_some()
                    }
                },
            ));
        }
    }
    count
}

/// Writes whether each ray has any hit, and returns how many have.
pub(crate) fn any_many<R: Batched>(
    geometry: &impl Geometry,
    rays: &[R],
    mut filter: Filter<'_, SceneHit>,
    occluded: &mut [MaybeUninit<bool>],
) -> usize {
    assert_eq!(rays.len(), occluded.len(), "one answer for each ray");
    let mut count = 0;
    for (target, run) in runs(geometry.target(), rays) {
        let (own, answers) = (
            R::rays(&rays[run.clone()]),
            Answers::Occluded(&mut occluded[run.clone()]),
        );
        let (done, found) = trace_together::<true>(target, own, answers, &mut filter);
        count += found;
        for (index, ray) in rays[..run.end].iter().enumerate().skip(run.start + done) {
            let is_hit = for_ray::<R, _>(&mut filter, index, |filter| any(geometry, ray, filter));
            count += usize::from(*occluded[index].write(is_hit));
        }
    }
    count
}

/// All the rays, with their target. In a mesh that has sites, and so no filter for batches, it gives runs
/// that meet only one site, and without a target each ray that meets several.
fn runs<'a, R: Batched>(
    target: Target<'a>,
    rays: &[R],
) -> impl Iterator<Item = (Option<Target<'a>>, Range<usize>)> {
    let (sites, mut next) = (target.sites(), 0);
    std::iter::from_fn(move || {
        let first = next;
        rays.get(first)?;
        let mut home = None;
        while let Some(ray) = rays.get(next).filter(|_| !sites.is_empty()) {
            let is_met = |&site: &usize| {
                ray.decode()
                    .is_some_and(|ray| sites[site].may_meet(&ray, ray.t_max))
            };
            let mut met = (0..sites.len()).filter(is_met);
            match (met.next(), met.next()) {
                (None, _) => {}
                (site, None) if home.is_none() || home == site => home = site,
                _ if next > first => break,
                _ => {
                    next += 1;
                    return Some((None, first..next));
                }
            }
            next += 1;
        }
        let Some(site) = sites.get(home.unwrap_or(0)) else {
            next = rays.len();
            return Some((Some(target), first..next));
        };
        Some((Some(Target::Mesh(&site.triangles)), first..next))
    })
}

/// Returns how many rays it has answered, and how many of those hit. It leaves the last few, if they
/// aren't worth it.
#[inline(always)]
fn trace_together<'a, const ANY: bool>(
    target: Option<Target<'a>>,
    rays: Rays<'a>,
    answers: Answers<'_>,
    filter: &mut Filter<'_, SceneHit>,
) -> (usize, usize) {
    let Some(target) = target else {
        return (0, 0);
    };
    let filter = filter.as_mut().map(|filter| &mut **filter as _);
    let batch = &mut Batch::new(target, rays, answers, filter);
    while batch.rays.len() - batch.next >= MIN_TILE {
        if batch.wants_tile() {
            tile::trace::<ANY>(batch);
        } else if batch.rays.len() - batch.next >= MIN_STREAM {
            stream::trace::<ANY>(batch);
        } else {
            break;
        }
    }
    (batch.next, batch.hit_count)
}

/// Calls `query` with a batch's filter as that of one of its rays.
#[inline(always)]
fn for_ray<R: Batched, T>(
    filter: &mut Filter<'_, SceneHit>,
    index: usize,
    query: impl FnOnce(Filter<'_, R::Hit>) -> T,
) -> T {
    let mut own = filter
        .as_mut()
        .map(|filter| move |hit: &R::Hit, _| filter(&hit.in_scene(), index));
    query(own.as_mut().map(|own| own as _))
}
