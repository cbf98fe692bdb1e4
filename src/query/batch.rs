//! A call with many rays: its rays, its answers, and which of its runs are worth trying as tiles.

use std::cell::RefCell;
use std::mem::MaybeUninit;

use super::target::Target;
use super::walk::trace_converted;
use crate::bvh::TILE;
use crate::ray::{Entry, GivenRay, LocalHit, Record, SpaceRay, TrueRay};
use crate::search::{Query, Search};
use crate::simd::{Isa, prefetch};
use crate::vector::{Vector, dot};
use crate::{Each, Hit, Ray, SceneHit, SceneRay};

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

impl Rays<'_> {
    pub(super) fn len(self) -> usize {
        on_any!(self, |rays| rays.len())
    }

    #[inline(always)]
    pub(super) fn decode(self, index: usize) -> Option<TrueRay> {
        on_any!(self, |rays| rays[index].decode())
    }

    /// Where a ray lies, to ask for it ahead of time. It may be past the end: a host's next call
    /// often has it.
    pub(super) fn address(self, index: usize) -> *const u8 {
        on_any!(self, |rays| rays.as_ptr().wrapping_add(index).cast())
    }

    /// Whether a few rays of the run from `first` point about the same way.
    #[inline(never)]
    fn seem_alike(self, first: usize, end: usize) -> bool {
        let last = (end - first).min(TILE) - 1;
        let samples = [0, last / 3, 2 * last / 3, last];
        let heading = |k: usize| on_any!(self, |rays| rays[first + k].ray().heading());
        let [a, others @ ..] = samples.each(heading);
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

    pub(super) fn reborrow(&mut self) -> Slots<'_, H> {
        match self {
            Self::Plain(slots) => Slots::Plain(slots),
            Self::Optional(slots) => Slots::Optional(slots),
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

    #[inline(always)]
    pub(super) fn put(&mut self, index: usize, hit: Option<H>) {
        match self {
            Self::Plain(slots) => _ = slots[index].write(hit.unwrap_or_default()),
            Self::Optional(slots) => slots[index] = hit,
        }
    }

    /// A hit is worked out where it belongs, since copying it from a call's result would stall.
    #[inline(always)]
    fn put_found(&mut self, target: Target<'_>, Search { ray, best, index }: &Search) {
        let room = &mut MaybeUninit::uninit();
        match self {
            Self::Plain(slots) => _ = target.report(ray, best, &mut slots[*index]),
            Self::Optional(slots) => slots[*index] = Some(*target.report(ray, best, room)),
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
pub(super) struct Batch<'a> {
    pub(super) target: Target<'a>,
    pub(super) rays: Rays<'a>,
    pub(super) answers: Answers<'a>,
    pub(super) filter: Option<&'a SharedFilter<'a>>,
    /// It has that filter as the last word on its candidates.
    pub(super) query: Query<'a>,
    /// The first ray that hasn't been started, and the end of those that have this target.
    pub(super) next: usize,
    pub(super) end: usize,
    pub(super) hit_count: usize,
    /// No run before this ray is tried as a tile.
    tiles_from: usize,
    /// Runs to leave out after the next tile that doesn't pay.
    pause: usize,
}

type SharedFilter<'a> = RefCell<dyn FnMut(&SceneHit, usize) -> bool + 'a>;

impl<'a> Batch<'a> {
    #[inline(always)]
    pub(super) fn new(target: Target<'a>, rays: Rays<'a>, answers: Answers<'a>) -> Self {
        let (store, accept) = (target.store(), None);
        let any = matches!(answers, Answers::Occluded(_));
        Self {
            target,
            rays,
            answers,
            filter: None,
            query: Query { store, accept, any },
            next: 0,
            end: rays.len(),
            hit_count: 0,
            tiles_from: 0,
            pause: 0,
        }
    }

    /// Gives the rays up to `end` another target.
    pub(super) fn aim(&mut self, target: Target<'a>, end: usize) {
        (self.target, self.query.store, self.end) = (target, target.store(), end);
    }

    /// Rounds a ray, which is the batch's at `index`, decoded.
    #[inline(never)]
    pub(super) fn enter(&self, index: usize, ray: &TrueRay) -> Entry {
        dispatch_narrow!(|isa| match self.plain(isa, index, ray) {
            Some(plain) => Entry::Rounded(plain),
            None => self.target.space().enter(isa, ray),
        })
    }

    #[inline(always)]
    pub(super) fn plain(&self, isa: impl Isa, index: usize, ray: &TrueRay) -> Option<SpaceRay> {
        let given = on_any!(self.rays, |rays| rays[index].in_floats());
        self.target.space().plain(isa, given?, ray)
    }

    /// Traces a ray by itself, and writes its answer.
    #[inline(never)]
    pub(super) fn trace_alone(&mut self, index: usize) {
        self.answer_miss(index);
        let Some(ray) = self.rays.decode(index) else {
            return;
        };
        let search = &mut Search::new(ray, index);
        let ended = match self.query.any {
            true => trace_converted::<true>(self.target, search, &mut self.query),
            false => trace_converted::<false>(self.target, search, &mut self.query),
        };
        if ended || search.nearest().is_some() {
            self.answer_hit(search);
        }
    }

    #[inline(always)]
    pub(super) fn answer_miss(&mut self, index: usize) {
        match &mut self.answers {
            Answers::Occluded(slots) => _ = slots[index].write(false),
            Answers::Hits(slots) => slots.put(index, None),
            Answers::DoubleHits(slots) => slots.put(index, None),
            Answers::SceneHits(slots) => slots.put(index, None),
            Answers::LocalHits(slots) => slots.put(index, None),
        }
    }

    /// Writes the answer of a search that has found a hit.
    #[inline(always)]
    pub(super) fn answer_hit(&mut self, search: &Search) {
        self.hit_count += 1;
        match &mut self.answers {
            Answers::Occluded(slots) => _ = slots[search.index].write(true),
            Answers::Hits(slots) => slots.put_found(self.target, search),
            Answers::DoubleHits(slots) => slots.put_found(self.target, search),
            Answers::SceneHits(slots) => slots.put_found(self.target, search),
            Answers::LocalHits(slots) => slots.put_found(self.target, search),
        }
    }

    /// Whether the run that starts at the next ray should be tried as a tile.
    #[inline(always)]
    pub(super) fn wants_tile(&self) -> bool {
        (self.tiles_from..self.end).contains(&self.next)
            && self.rays.seem_alike(self.next, self.end)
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
