//! The calls that take many rays: the choice, run by run, among tiles, a stream and single rays.

use std::mem::MaybeUninit;

use super::batch::{Answers, Batch, Batched, Slots};
use super::single::{Filter, any, nearest, nearest_into};
use super::target::Geometry;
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
    let answers = R::answers(hits.reborrow());
    let mut batch = Batch::new(
        geometry.target(),
        R::rays(rays),
        answers,
        filter.as_mut().map(|filter| &mut **filter as _),
    );
    trace_together::<false>(&mut batch);
    let (rest, mut count) = (batch.next, batch.hit_count);
    for (index, ray) in rays.iter().enumerate().skip(rest) {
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
    let answers = Answers::Occluded(occluded);
    let mut batch = Batch::new(
        geometry.target(),
        R::rays(rays),
        answers,
        filter.as_mut().map(|filter| &mut **filter as _),
    );
    trace_together::<true>(&mut batch);
    let (rest, mut count) = (batch.next, batch.hit_count);
    for (index, ray) in rays.iter().enumerate().skip(rest) {
        let is_hit = for_ray::<R, _>(&mut filter, index, |filter| any(geometry, ray, filter));
        count += usize::from(*occluded[index].write(is_hit));
    }
    count
}

/// Leaves the last few rays, if they aren't worth it.
#[inline(always)]
fn trace_together<const ANY: bool>(batch: &mut Batch<'_, '_>) {
    while batch.rays.len() - batch.next >= MIN_TILE {
        if batch.wants_tile() {
            tile::trace::<ANY>(batch);
        } else if batch.rays.len() - batch.next >= MIN_STREAM {
            stream::trace::<ANY>(batch);
        } else {
            break;
        }
    }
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
