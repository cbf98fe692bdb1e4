//! Many rays in one call: the choice, run by run, between tiles and turns.

use std::mem::MaybeUninit;

use super::{Target, any, nearest, nearest_into, single, tile, turns};
use crate::array::Each;
use crate::bvh::trace::TILE;
use crate::ray::{Accept, AnyRay, Context, Query, Record, Search, TO_POINT};
use crate::simd::prefetch;
use crate::vector::{Vector, dot, minus};
use crate::{Hit, Ray, Real, SceneHit, SceneRay};

/// Fewer rays than this are traced one by one.
const MIN_BATCH: usize = 11;
/// The square of the least cosine between directions that are worth trying as a tile.
const MIN_COSINE_SQUARED: f64 = 0.8;
/// After tiles that didn't pay, at most this many runs go in turns before the next try.
const MAX_PAUSE: usize = 32;

#[derive(Clone, Copy)]
pub(crate) enum Rays<'a> {
    Floats(&'a [Ray<f32>]),
    Doubles(&'a [Ray<f64>]),
    Scene(&'a [SceneRay]),
}

impl<'a> Rays<'a> {
    #[inline(always)]
    pub(super) fn len(self) -> usize {
        match self {
            Self::Floats(rays) => rays.len(),
            Self::Doubles(rays) => rays.len(),
            Self::Scene(rays) => rays.len(),
        }
    }

    #[inline(always)]
    pub(super) fn get(self, index: usize) -> AnyRay<'a> {
        match self {
            Self::Floats(rays) => AnyRay::Float(&rays[index]),
            Self::Doubles(rays) => AnyRay::Double(&rays[index]),
            Self::Scene(rays) => AnyRay::Scene(&rays[index]),
        }
    }

    /// Where a ray lies, to ask for it ahead of time. It may be past the end: a host's next call
    /// often has it.
    #[inline(always)]
    pub(super) fn address(self, index: usize) -> usize {
        match self {
            Self::Floats(rays) => rays.as_ptr().wrapping_add(index).addr(),
            Self::Doubles(rays) => rays.as_ptr().wrapping_add(index).addr(),
            Self::Scene(rays) => rays.as_ptr().wrapping_add(index).addr(),
        }
    }

    /// Whether a few rays of the run from `first` point about the same way.
    #[inline(never)]
    fn seem_alike(self, first: usize) -> bool {
        #[inline(always)]
        fn heading<T: Real>(ray: &Ray<T>) -> Vector {
            let (origin, second) = (
                ray.origin.each(T::into_f64),
                ray.direction.each(T::into_f64),
            );
            if ray.flags & TO_POINT != 0 {
                minus(second, origin)
            } else {
                second
            }
        }
        let last = (self.len() - first).min(TILE) - 1;
        let [a, others @ ..] =
            [0, last / 3, 2 * last / 3, last].each(|k| match self.get(first + k) {
                AnyRay::Float(ray) | AnyRay::Scene(SceneRay { ray, .. }) => heading(ray),
                AnyRay::Double(ray) => heading(ray),
            });
        let is_near =
            |&b: &Vector| dot(a, b) * dot(a, b).abs() >= MIN_COSINE_SQUARED * dot(a, a) * dot(b, b);
        others.iter().all(is_near)
    }
}

/// The items may lie past the end: a host's next call often has them.
#[inline(always)]
fn prefetch_items<T>(items: &[T], first: usize, count: usize) {
    let start = items.as_ptr().wrapping_add(first).cast::<u8>();
    for line in 0..(count * size_of::<T>()).div_ceil(64) {
        prefetch(start.wrapping_add(64 * line));
    }
}

/// The caller's array of answers.
pub(crate) enum Slots<'a, H> {
    /// A miss is the default.
    #[cfg_attr(not(feature = "capi"), allow(dead_code))]
    Plain(&'a mut [MaybeUninit<H>]),
    Optional(&'a mut [Option<H>]),
}

impl<H: Record> Slots<'_, H> {
    #[inline(always)]
    pub(super) fn prefetch(&self, first: usize, count: usize) {
        match self {
            Self::Plain(slots) => prefetch_items(slots, first, count),
            Self::Optional(slots) => prefetch_items(slots, first, count),
        }
    }

    #[inline(always)]
    pub(super) fn put(&mut self, index: usize, hit: Option<H>) {
        match self {
            Self::Plain(slots) => _ = slots[index].write(hit.unwrap_or_default()),
            Self::Optional(slots) => slots[index] = hit,
        }
    }

    /// Answers the rays from `first` on by single calls, and returns how many hit.
    #[inline(always)]
    fn fill(&mut self, target: &impl Target, rays: &[impl Query<Hit = H>], first: usize) -> usize {
        let mut count = 0;
        for (index, ray) in rays.iter().enumerate().skip(first) {
            count += usize::from(match self {
                Self::Plain(slots) => {
                    slots[index].write(H::default());
                    nearest_into(target, ray, None, &mut slots[index])
                }
                Self::Optional(slots) => {
                    slots[index] = nearest(target, ray, None);
                    slots[index].is_some()
                }
            });
        }
        count
    }
}

/// As [`Slots::fill`], for any hit.
#[inline(always)]
fn fill_verdicts(
    slots: &mut [MaybeUninit<bool>],
    target: &impl Target,
    rays: &[impl Query],
    first: usize,
) -> usize {
    let verdicts = slots[first..].iter_mut().zip(&rays[first..]);
    verdicts
        .map(|(slot, ray)| usize::from(*slot.write(any(target, ray, None))))
        .sum()
}

pub(crate) enum Answers<'a> {
    Hits(Slots<'a, Hit<f32>>),
    DoubleHits(Slots<'a, Hit<f64>>),
    SceneHits(Slots<'a, SceneHit>),
    Occluded(&'a mut [MaybeUninit<bool>]),
}

/// A batch under way.
pub(super) struct Batch<'a, 'b, 'f, T> {
    pub(super) target: &'a T,
    pub(super) rays: Rays<'a>,
    pub(super) answers: Answers<'b>,
    pub(super) accept: &'b mut Accept<'f>,
    /// The first ray that hasn't been started.
    pub(super) next: usize,
    pub(super) hit_count: usize,
    /// No run before this ray is tried as a tile.
    tiles_from: usize,
    /// Runs to leave out after the next tile that doesn't pay.
    pause: usize,
}

impl<'a, T: Target> Batch<'a, '_, '_, T> {
    #[inline(always)]
    pub(super) fn search(&self, index: usize) -> Search<'a> {
        Search::new(Context::new(self.rays.get(index), index, self.target))
    }

    /// Writes a finished search's answer. `ended` says that one for any hit has found one.
    #[inline(always)]
    pub(super) fn answer<const ANY: bool>(&mut self, search: &Search<'_>, ended: bool) {
        let (context, best) = (&search.context, search.nearest());
        self.hit_count += usize::from(if ANY { ended } else { best.is_some() });
        macro_rules! put {
            ($slots:ident) => {
                match best {
                    Some(best) => {
                        $slots.put(context.index, Some(context.report(self.target, best)))
                    }
                    None => $slots.put(context.index, None),
                }
            };
        }
        match &mut self.answers {
            Answers::Occluded(slots) if ANY => _ = slots[context.index].write(ended),
            Answers::Hits(slots) if !ANY && !T::INSTANCED => put!(slots),
            Answers::DoubleHits(slots) if !ANY && !T::INSTANCED => put!(slots),
            Answers::SceneHits(slots) if !ANY && T::INSTANCED => put!(slots),
            _ => unreachable!(),
        }
    }

    /// Whether the run that starts at the next ray should be tried as a tile.
    #[inline(always)]
    pub(super) fn wants_tile(&self) -> bool {
        self.next >= self.tiles_from
            && self.next < self.rays.len()
            && self.rays.seem_alike(self.next)
    }

    /// Takes note of whether the last tile was quicker than turns would have been.
    #[inline(always)]
    pub(super) fn note_tile(&mut self, paid: bool) {
        if paid {
            self.pause /= 2;
        } else {
            self.tiles_from = self.next + self.pause / 2 * TILE;
            self.pause = (2 * self.pause + 1).min(2 * MAX_PAUSE);
        }
    }

    #[inline(never)]
    fn trace_together<const ANY: bool>(&mut self) {
        match self.wants_tile() {
            true => dispatch!(|isa| tile::trace::<_, _, T, ANY>(isa, self)),
            false => dispatch!(|isa| turns::trace::<_, _, T, ANY>(isa, self)),
        }
    }

    #[inline(always)]
    fn trace<const ANY: bool>(&mut self) {
        while self.rays.len() - self.next >= MIN_BATCH {
            self.trace_together::<ANY>();
        }
        let (target, rest) = (self.target, self.next);
        self.hit_count += match (self.rays, &mut self.answers) {
            _ if self.accept.is_some() => return self.filter_rest::<ANY>(),
            (Rays::Floats(rays), Answers::Hits(slots)) if !ANY && !T::INSTANCED => {
                slots.fill(target, rays, rest)
            }
            (Rays::Doubles(rays), Answers::DoubleHits(slots)) if !ANY && !T::INSTANCED => {
                slots.fill(target, rays, rest)
            }
            (Rays::Scene(rays), Answers::SceneHits(slots)) if !ANY && T::INSTANCED => {
                slots.fill(target, rays, rest)
            }
            (Rays::Floats(rays), Answers::Occluded(slots)) if ANY && !T::INSTANCED => {
                fill_verdicts(slots, target, rays, rest)
            }
            (Rays::Doubles(rays), Answers::Occluded(slots)) if ANY && !T::INSTANCED => {
                fill_verdicts(slots, target, rays, rest)
            }
            (Rays::Scene(rays), Answers::Occluded(slots)) if ANY && T::INSTANCED => {
                fill_verdicts(slots, target, rays, rest)
            }
            _ => unreachable!(),
        };
    }

    /// Traces the rays that are left one by one, under a filter.
    #[inline(never)]
    fn filter_rest<const ANY: bool>(&mut self) {
        for index in self.next..self.rays.len() {
            let mut search = self.search(index);
            let ended = single::trace::<T, ANY>(self.target, &mut search, self.accept);
            self.answer::<ANY>(&search, ended);
        }
    }
}

/// Answers each ray, and returns how many hit. There are as many answers as rays, of their kind.
#[inline(always)]
pub(crate) fn trace_many<T: Target>(
    target: &T,
    rays: Rays<'_>,
    accept: &mut Accept<'_>,
    answers: Answers<'_>,
) -> usize {
    let mut batch = Batch {
        target,
        rays,
        answers,
        accept,
        next: 0,
        hit_count: 0,
        tiles_from: 0,
        pause: 0,
    };
    match batch.answers {
        Answers::Occluded(_) => batch.trace::<true>(),
        _ => batch.trace::<false>(),
    }
    batch.hit_count
}
