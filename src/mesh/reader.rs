//! The caller's triangles, eight at a time. The rest of a build sees no vertex type, and so is
//! compiled once for each precision.

use std::array::from_fn;
use std::marker::PhantomData;

use crate::geometry::{LEAF, Rows};
use crate::ray::triangles::Source;
use crate::real::{Float, Generic, Precision};
use crate::simd::prefetch;
use crate::{NO_ID, Real, Result};

/// Eight triangles as they were given.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(crate) struct Given<T: Float> {
    pub(super) corners: Rows<T>,
    pub(super) ids: [u32; LEAF],
}

impl<T: Float> Given<T> {
    fn set(&mut self, lane: usize, corner: usize, position: [T; 3]) {
        (0..3).for_each(|axis| self.corners[axis][corner][lane] = position[axis]);
    }
}

pub(crate) trait Reader<T: Float>: Sync {
    fn count(&self) -> usize;
    /// Refuses arrays whose lengths don't agree.
    fn check_counts(&self) -> Result<()> {
        Ok(())
    }
    /// False if a triangle has a bad index or id.
    fn read(&self, numbers: &[u32; LEAF], given: &mut Given<T>) -> bool;
    /// Asks for the cache lines of triangles that will soon be read.
    fn prefetch(&self, _numbers: &[u32]) {}
    /// Refuses a triangle's first fault. A bad coordinate is none if such are `dropped`.
    /// By default there is none, as in triangles that have been checked before.
    fn check(&self, _number: usize, _dropped: bool) -> Result<()> {
        Ok(())
    }
}

pub(super) type AnyReader<'a> = Precision<&'a dyn Reader<f32>, &'a dyn Reader<f64>>;

pub(super) fn erased<T: Real>(reader: &dyn Reader<T>) -> AnyReader<'_> {
    struct Readers<'a>(PhantomData<&'a ()>);
    impl<'a> Generic for Readers<'a> {
        type Of<T: Float> = &'a dyn Reader<T>;
    }
    T::tagged::<Readers<'_>>(reader)
}

impl<T: Real, F: Fn(usize) -> [T; 3] + Sync> Reader<T> for Source<'_, F> {
    fn count(&self) -> usize {
        self.count
    }

    fn check_counts(&self) -> Result<()> {
        Source::check_counts(self)
    }

    fn read(&self, numbers: &[u32; LEAF], given: &mut Given<T>) -> bool {
        let ids = self.ids.map(|ids| numbers.map(|k| ids[k as usize]));
        given.ids = ids.unwrap_or(*numbers);
        for (lane, &number) in numbers.iter().enumerate() {
            for (corner, index) in self.vertex_indices(number as usize).into_iter().enumerate() {
                if index >= self.vertex_count {
                    return false;
                }
                given.set(lane, corner, (self.position)(index));
            }
        }
        self.ids.is_none() || !given.ids.contains(&NO_ID)
    }

    fn prefetch(&self, numbers: &[u32]) {
        if let Some(indices) = self.indices {
            for &number in numbers {
                prefetch(indices.as_ptr().wrapping_add(number as usize).cast());
            }
        }
    }

    fn check(&self, number: usize, dropped: bool) -> Result<()> {
        self.check_triangle(number, dropped)
    }
}

/// A count of triangles, and a function from a number to its corners. Bad ones are always dropped.
pub(crate) struct FromFn<F>(pub(crate) usize, pub(crate) F);

impl<F: Fn(u32) -> [[f32; 3]; 3] + Sync> Reader<f32> for FromFn<F> {
    fn count(&self) -> usize {
        self.0
    }

    fn read(&self, numbers: &[u32; LEAF], given: &mut Given<f32>) -> bool {
        given.ids = *numbers;
        for (lane, &number) in numbers.iter().enumerate() {
            for (corner, position) in (self.1)(number).into_iter().enumerate() {
                given.set(lane, corner, position);
            }
        }
        true
    }
}

/// The numbers from `first` on, but none past `last`, which spare lanes repeat.
#[inline(always)]
pub(super) fn run_of(first: usize, last: usize) -> [u32; LEAF] {
    from_fn(|lane| (first + lane).min(last) as u32)
}
