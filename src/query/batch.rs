//! A call with many rays: its rays, its answers, and which of its runs are worth trying as tiles.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::single::Filter;
use super::target::Target;
use crate::array::Each;
use crate::bvh::traverse::TILE;
use crate::ray::{Entry, GivenRay, LocalHit, Record, SpaceRay, TrueRay};
use crate::search::{Candidate, Query, Search, report_in_line};
use crate::simd::{Isa, prefetch};
use crate::vector::{Vector, dot};
use crate::{Hit, Ray, SceneHit, SceneRay};

/// The square of the least cosine between directions that are worth trying as a tile.
const MIN_COSINE_SQUARED: f64 = 0.8;
/// After tiles that didn't pay, at most this many runs go in a stream before the next try.
const MAX_PAUSE: usize = 32;

#[derive(Clone, Copy)]
pub(crate) enum Rays<'a> {
    Floats(&'a [Ray<f32>]),
    Doubles(&'a [Ray<f64>]),
    Scene(&'a [SceneRay]),
}

/// `on_any!(rays, |slice| ...)` takes the slice in [`Rays`], of whichever type it is.
macro_rules! on_any {
    ($rays:expr, |$slice:ident| $body:expr) => {
        match $rays {
            Rays::Floats($slice) => $body,
            Rays::Doubles($slice) => $body,
            Rays::Scene($slice) => $body,
        }
    };
}

impl<'a> Rays<'a> {
    #[inline(always)]
    pub(super) fn len(self) -> usize {
        on_any!(self, |rays| rays.len())
    }

    #[inline(always)]
    pub(super) fn decode(self, index: usize) -> Option<TrueRay> {
        on_any!(self, |rays| rays[index].decode())
    }

    #[inline(always)]
    fn in_floats(self, index: usize) -> Option<&'a Ray> {
        on_any!(self, |rays| rays[index].in_floats())
    }

    /// Where a ray lies, to ask for it ahead of time. It may be past the end: a host's next call
    /// often has it.
    #[inline(always)]
    pub(super) fn address(self, index: usize) -> *const u8 {
        on_any!(self, |rays| rays.as_ptr().wrapping_add(index).cast())
    }

    /// Whether a few rays of the run from `first` point about the same way.
    #[inline(never)]
    fn seem_alike(self, first: usize) -> bool {
        let last = (self.len() - first).min(TILE) - 1;
        let samples = [0, last / 3, 2 * last / 3, last];
        let [a, others @ ..] = on_any!(self, |rays| samples.each(|k| rays[first + k].heading()));
        let is_near =
            |&b: &Vector| dot(a, b) * dot(a, b).abs() >= MIN_COSINE_SQUARED * dot(a, a) * dot(b, b);
        others.iter().all(is_near)
    }
}

/// The caller's array of hits.
pub(crate) enum Slots<'a, H> {
    /// A miss is the default.
    #[cfg_attr(not(feature = "capi"), allow(dead_code))]
    Plain(&'a mut [MaybeUninit<H>]),
    Optional(&'a mut [Option<H>]),
}

impl<H: Record> Slots<'_, H> {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Plain(slots) => slots.len(),
            Self::Optional(slots) => slots.len(),
        }
    }

    pub(super) fn part(&mut self, places: Range<usize>) -> Slots<'_, H> {
        match self {
            Self::Plain(slots) => Slots::Plain(&mut slots[places]),
            Self::Optional(slots) => Slots::Optional(&mut slots[places]),
        }
    }

    /// The slots may lie past the end: a host's next call often has them.
    #[inline(always)]
    pub(super) fn prefetch(&self, first: usize, count: usize) {
        if let Self::Plain(slots) = self {
            let start = slots.as_ptr().wrapping_add(first).cast::<u8>();
            for line in 0..(count * size_of::<H>()).div_ceil(64) {
                prefetch(start.wrapping_add(64 * line));
            }
        }
    }

    /// Writes misses.
    #[inline(always)]
    pub(super) fn clear(&mut self, places: Range<usize>) {
        match self {
            Self::Plain(slots) => slots[places]
                .iter_mut()
                .for_each(|slot| _ = slot.write(H::default())),
            Self::Optional(slots) => slots[places].fill(None),
        }
    }

    #[inline(always)]
    pub(super) fn put(&mut self, index: usize, hit: Option<H>) {
        match self {
            Self::Plain(slots) => _ = slots[index].write(hit.unwrap_or_default()),
            Self::Optional(slots) => slots[index] = hit,
        }
    }
}

pub(crate) enum Answers<'a> {
    Hits(Slots<'a, Hit<f32>>),
    DoubleHits(Slots<'a, Hit<f64>>),
    SceneHits(Slots<'a, SceneHit>),
    LocalHits(Slots<'a, LocalHit>),
    Occluded(&'a mut [MaybeUninit<bool>]),
}

/// A type of ray that a batch can hold. Tiles and streams are compiled once for all of them.
pub(crate) trait Batched: GivenRay {
    fn rays(rays: &[Self]) -> Rays<'_>;
    fn answers(slots: Slots<'_, Self::Hit>) -> Answers<'_>;
}

macro_rules! batched {
    ($($ray:ty: $rays:ident, $answers:ident;)*) => {$(
        impl Batched for $ray {
            fn rays(rays: &[Self]) -> Rays<'_> {
                Rays::$rays(rays)
            }

            fn answers(slots: Slots<'_, Self::Hit>) -> Answers<'_> {
                Answers::$answers(slots)
            }
        }
    )*};
}

batched! {
    Ray<f32>: Floats, Hits;
    Ray<f64>: Doubles, DoubleHits;
    SceneRay: Scene, SceneHits;
}

/// A batch under way.
pub(super) struct Batch<'a, 'b> {
    pub(super) target: Target<'a>,
    pub(super) rays: Rays<'a>,
    pub(super) answers: Answers<'b>,
    pub(super) filter: Filter<'b, SceneHit>,
    /// The first ray that hasn't been started.
    pub(super) next: usize,
    pub(super) hit_count: usize,
    /// No run before this ray is tried as a tile.
    tiles_from: usize,
    /// Runs to leave out after the next tile that doesn't pay.
    pause: usize,
}

impl<'a, 'b> Batch<'a, 'b> {
    pub(super) fn new(
        target: Target<'a>,
        rays: Rays<'a>,
        answers: Answers<'b>,
        filter: Filter<'b, SceneHit>,
    ) -> Self {
        Self {
            target,
            rays,
            answers,
            filter,
            next: 0,
            hit_count: 0,
            tiles_from: 0,
            pause: 0,
        }
    }

    /// Rounds a ray, which is the batch's at `index`, decoded.
    #[inline(always)]
    pub(super) fn enter<I: Isa>(&self, index: usize, ray: &TrueRay) -> Entry {
        match self.plain::<I>(index, ray) {
            Some(plain) => Entry::Rounded(plain),
            None => self.target.space().enter::<I>(ray),
        }
    }

    #[inline(always)]
    pub(super) fn plain<I: Isa>(&self, index: usize, ray: &TrueRay) -> Option<SpaceRay> {
        self.target
            .space()
            .plain::<I>(self.rays.in_floats(index)?, ray)
    }

    /// Runs a job with the batch's filter as the last word on its candidates.
    #[inline(always)]
    pub(super) fn with_query<R>(
        &mut self,
        isa: impl Isa,
        job: impl FnOnce(&mut Query<'_>) -> R,
    ) -> R {
        let target = self.target;
        let mut accept = self.filter.as_mut().map(|filter| {
            move |search: &Search, candidate: &Candidate| {
                target.is_opaque(candidate.address())
                    || filter(&measure(isa, target, &search.ray, candidate), search.index)
            }
        });
        job(&mut Query {
            store: target.store(),
            accept: accept.as_mut().map(|accept| accept as _),
        })
    }

    /// Writes the answer of a search that has found nothing, or whose ray couldn't be decoded.
    #[inline(always)]
    pub(super) fn answer_miss(&mut self, index: usize) {
        match &mut self.answers {
            Answers::Occluded(slots) => _ = slots[index].write(false),
            Answers::Hits(slots) => slots.clear(index..index + 1),
            Answers::DoubleHits(slots) => slots.clear(index..index + 1),
            Answers::SceneHits(slots) => slots.clear(index..index + 1),
            Answers::LocalHits(slots) => slots.clear(index..index + 1),
        }
    }

    /// Writes a finished search's answer. `ended` says that one for any hit has found one.
    #[inline(always)]
    pub(super) fn answer<const ANY: bool>(&mut self, isa: impl Isa, search: &Search, ended: bool) {
        let (target, index) = (self.target, &search.index);
        let is_hit = if ANY {
            ended
        } else {
            search.nearest().is_some()
        };
        self.hit_count += usize::from(is_hit);
        match &mut self.answers {
            Answers::Occluded(slots) => _ = slots[*index].write(is_hit),
            _ if ANY || !is_hit => self.answer_miss(*index),
            Answers::Hits(slots) => put_measured(isa, target, search, slots),
            Answers::DoubleHits(slots) => put_measured(isa, target, search, slots),
            Answers::SceneHits(slots) => put_measured(isa, target, search, slots),
            Answers::LocalHits(slots) => put_measured(isa, target, search, slots),
        }
    }

    /// Whether the run that starts at the next ray should be tried as a tile.
    #[inline(always)]
    pub(super) fn wants_tile(&self) -> bool {
        self.next >= self.tiles_from
            && self.next < self.rays.len()
            && self.rays.seem_alike(self.next)
    }

    /// Takes note of whether the last tile was quicker than a stream would have been.
    #[inline(always)]
    pub(super) fn note_tile(&mut self, paid: bool) {
        if paid {
            self.pause /= 2;
        } else {
            self.tiles_from = self.next + self.pause / 2 * TILE;
            self.pause = (2 * self.pause + 1).min(2 * MAX_PAUSE);
        }
    }
}

/// It is written where it is worked out, since copying it from a call's result would stall.
#[inline(always)]
fn put_measured<H: Record>(
    isa: impl Isa,
    target: Target<'_>,
    search: &Search,
    slots: &mut Slots<'_, H>,
) {
    let Search { ray, best, index } = search;
    match target {
        Target::Mesh(mesh) => outlined!(
            isa,
            slots.put(*index, Some(report_in_line(isa, ray, mesh, best, mesh)))
        ),
        Target::Scene(scene) => outlined!(
            isa,
            slots.put(*index, Some(report_in_line(isa, ray, scene, best, scene)))
        ),
    }
}

#[inline(always)]
fn measure<H: Record>(
    isa: impl Isa,
    target: Target<'_>,
    ray: &TrueRay,
    candidate: &Candidate,
) -> H {
    match target {
        Target::Mesh(mesh) => outlined!(isa, report_in_line(isa, ray, mesh, candidate, mesh)),
        Target::Scene(scene) => outlined!(isa, report_in_line(isa, ray, scene, candidate, scene)),
    }
}
