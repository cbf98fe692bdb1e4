//! The caller's triangles, a batch at a time. The rest of a build sees no vertex type, and so is
//! compiled once.

use std::any::Any;
use std::ops::Range;

use crate::packet::quad::Corners;
use crate::ray::triangles::Source;
use crate::simd::prefetch;
use crate::{NO_ID, Real, Result};

/// Quads of triangles in a batch.
pub(super) const BATCH: usize = 8;

/// Four triangles as they were given.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub(super) struct Given<T: Real> {
    pub(super) corners: Corners<T>,
    pub(super) ids: [u32; 4],
}

pub(super) trait Reader<T: Real>: Sync {
    fn count(&self) -> usize;
    /// Reads up to [`BATCH`] quads. False if a triangle has a bad index or id.
    fn read(&self, numbers: &[[u32; 4]], quads: &mut [Given<T>; BATCH]) -> bool;
    /// Asks for the cache lines of triangles that will soon be read.
    fn prefetch(&self, numbers: &[u32]);
    /// Refuses a triangle's first fault. A bad coordinate is none if such are `dropped`.
    fn check(&self, number: usize, dropped: bool) -> Result<()>;
}

/// `S` must be `T`: a caller that is generic can't say so in its types.
impl<T: Real, S: Real, F: Fn(usize) -> [S; 3] + Sync> Reader<T> for Source<'_, F> {
    fn count(&self) -> usize {
        self.count
    }

    fn read(&self, numbers: &[[u32; 4]], quads: &mut [Given<T>; BATCH]) -> bool {
        let mut sound = true;
        for (numbers, quad) in numbers.iter().zip(&mut *quads) {
            quad.ids = self
                .ids
                .map_or(*numbers, |ids| numbers.map(|number| ids[number as usize]));
            sound &= !quad.ids.contains(&NO_ID);
        }
        sound
            && match self.indices {
                Some(indices) => self.read_corners(numbers, quads, |number| {
                    indices[number].map(|index| index as usize)
                }),
                None => self.read_corners(numbers, quads, |number| {
                    [0, 1, 2].map(|corner| 3 * number + corner)
                }),
            }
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

impl<S: Real, F: Fn(usize) -> [S; 3]> Source<'_, F> {
    #[inline(always)]
    fn read_corners<T: Real>(
        &self,
        numbers: &[[u32; 4]],
        quads: &mut [Given<T>],
        indices: impl Fn(usize) -> [usize; 3],
    ) -> bool {
        for (numbers, quad) in numbers.iter().zip(quads) {
            for (lane, &number) in numbers.iter().enumerate() {
                for (rows, index) in quad.corners.iter_mut().zip(indices(number as usize)) {
                    if index >= self.vertex_count {
                        return false;
                    }
                    let position = (self.position)(index);
                    let Some(&[x, y, z]) = (&position as &dyn Any).downcast_ref::<[T; 3]>() else {
                        return false;
                    };
                    (rows[0][lane], rows[1][lane], rows[2][lane]) = (x, y, z);
                }
            }
        }
        true
    }
}

/// Reads a run of up to `4 * BATCH` triangles. Spare lanes repeat the last.
#[inline(always)]
pub(super) fn read_run<'a, T: Real>(
    reader: &dyn Reader<T>,
    run: Range<usize>,
    quads: &'a mut [Given<T>; BATCH],
) -> Option<&'a [Given<T>]> {
    let (mut numbers, count) = ([[0; 4]; BATCH], run.len().div_ceil(4));
    for (number, next) in numbers
        .as_flattened_mut()
        .iter_mut()
        .zip(run.start as u32..)
    {
        *number = next.min(run.end as u32 - 1);
    }
    reader
        .read(&numbers[..count], quads)
        .then_some(&quads[..count])
}
