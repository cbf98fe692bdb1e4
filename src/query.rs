//! The questions that a ray can ask, and what each keeps of the hits that a kernel finds.

use std::cmp::Ordering;
use std::ops::ControlFlow;

use crate::real::power_of_two;
use crate::{Hit, NO_ID, Ray, Real};

/// A packet, a slice of packets, or a mesh. No other type can implement it.
///
/// A ray hits a triangle when its line passes through the closed triangle, isn't parallel to it,
/// and the true `t` is in range. That verdict is exact. Hits are ordered by their reported `t`,
/// and then by id.
#[allow(private_bounds)]
pub trait Intersect<T: Real>: Sealed {
    /// The nearest hit.
    fn intersect(&self, ray: &Ray<T>) -> Option<Hit<T>>;

    /// Whether there is any hit. It stops at the first that it finds.
    fn occluded(&self, ray: &Ray<T>) -> bool;

    /// Returns how many hits there are, and writes the nearest to the start of `hits`, in order.
    fn intersect_all(&self, ray: &Ray<T>, hits: &mut [Hit<T>]) -> usize;
}

pub(crate) trait Sealed {}

/// No reported `t` is off by more than this part of itself, underflow aside.
pub(crate) const T_PRECISION: f64 = power_of_two(-10);

/// Takes the hits that a kernel finds, in any order.
pub(crate) trait Query<T: Real> {
    /// Whether it pays to look for near hits first.
    const NEAR_FIRST: bool;

    /// No hit whose true `t` is past this can change the answer.
    fn horizon(&self, ray: &Ray<T>) -> T {
        ray.t_max
    }

    /// Takes a hit whose normal is not yet of unit length.
    fn offer(&mut self, hit: Hit<T>) -> ControlFlow<()>;
}

/// Whether there is a hit: the kernel breaks if so.
pub(crate) struct Any;

impl<T: Real> Query<T> for Any {
    const NEAR_FIRST: bool = false;

    #[inline(always)]
    fn offer(&mut self, _: Hit<T>) -> ControlFlow<()> {
        ControlFlow::Break(())
    }
}

/// The nearest hit.
#[derive(Clone, Copy)]
pub(crate) struct Nearest<T> {
    best: Hit<T>,
    horizon: T,
}

impl<T: Real> Nearest<T> {
    #[inline(always)]
    pub(crate) fn new(ray: &Ray<T>) -> Self {
        Self {
            best: Hit::default(),
            horizon: ray.t_max,
        }
    }

    #[inline(always)]
    pub(crate) fn finish(&self) -> Option<Hit<T>> {
        match self.best.id {
            NO_ID => None,
            _ => Some(self.best.normalised()),
        }
    }
}

impl<T: Real> Query<T> for Nearest<T> {
    const NEAR_FIRST: bool = true;

    #[inline(always)]
    fn horizon(&self, _: &Ray<T>) -> T {
        self.horizon
    }

    #[inline(always)]
    fn offer(&mut self, hit: Hit<T>) -> ControlFlow<()> {
        if hit.precedes(&self.best) {
            self.best = hit;
            // A hit a little farther may still report a `t` that ties or wins.
            let margin = hit.t.magnitude() * T::of(1.5 * T_PRECISION) + T::of(T::UNDERFLOW);
            if hit.t + margin < self.horizon {
                self.horizon = hit.t + margin;
            }
        }
        ControlFlow::Continue(())
    }
}

/// The nearest hit that `accept` agrees to.
pub(crate) struct Accepted<T, F> {
    pub(crate) nearest: Nearest<T>,
    pub(crate) accept: F,
}

impl<T: Real, F: FnMut(&Hit<T>) -> bool> Query<T> for Accepted<T, F> {
    const NEAR_FIRST: bool = true;

    #[inline(always)]
    fn horizon(&self, ray: &Ray<T>) -> T {
        self.nearest.horizon(ray)
    }

    #[inline(always)]
    fn offer(&mut self, hit: Hit<T>) -> ControlFlow<()> {
        if hit.precedes(&self.nearest.best) && (self.accept)(&hit.normalised()) {
            return self.nearest.offer(hit);
        }
        ControlFlow::Continue(())
    }
}

/// The caller's array of hits, which in C may start uninitialised.
pub(crate) trait HitList<T> {
    /// Appends a hit, or says that there is no room.
    fn push(&mut self, hit: Hit<T>) -> bool;
    fn filled(&mut self) -> &mut [Hit<T>];
}

/// A slice, and how much of it is filled.
impl<T> HitList<T> for (&mut [Hit<T>], usize) {
    fn push(&mut self, hit: Hit<T>) -> bool {
        let pushed = self.0.get_mut(self.1).map(|slot| *slot = hit).is_some();
        self.1 += usize::from(pushed);
        pushed
    }

    fn filled(&mut self) -> &mut [Hit<T>] {
        &mut self.0[..self.1]
    }
}

/// Counts every hit, and keeps the nearest. Once the list overflows it is a heap, farthest first.
pub(crate) struct All<L> {
    list: L,
    count: usize,
}

impl<L> All<L> {
    pub(crate) fn new(list: L) -> Self {
        Self { list, count: 0 }
    }

    pub(crate) fn finish<T: Real>(mut self) -> usize
    where
        L: HitList<T>,
    {
        let hits = self.list.filled();
        hits.sort_unstable_by(order);
        hits.iter_mut().for_each(|hit| *hit = hit.normalised());
        self.count
    }
}

impl<T: Real, L: HitList<T>> Query<T> for All<L> {
    const NEAR_FIRST: bool = false;

    fn offer(&mut self, hit: Hit<T>) -> ControlFlow<()> {
        self.count += 1;
        if !self.list.push(hit) {
            let heap = self.list.filled();
            if self.count == heap.len() + 1 {
                heap.sort_unstable_by(|a, b| order(b, a));
            }
            if heap.first().is_some_and(|farthest| hit.precedes(farthest)) {
                replace_farthest(heap, hit);
            }
        }
        ControlFlow::Continue(())
    }
}

fn order<T: Real>(a: &Hit<T>, b: &Hit<T>) -> Ordering {
    b.precedes(a).cmp(&a.precedes(b))
}

fn replace_farthest<T: Real>(heap: &mut [Hit<T>], hit: Hit<T>) {
    let mut hole = 0;
    loop {
        let children = 2 * hole + 1..heap.len().min(2 * hole + 3);
        match children.max_by(|&a, &b| order(&heap[a], &heap[b])) {
            Some(child) if hit.precedes(&heap[child]) => {
                heap[hole] = heap[child];
                hole = child;
            }
            _ => break heap[hole] = hit,
        }
    }
}
