//! A grid over a set of references, and the partition along one of its lines.

use wide::bytemuck::cast;
use wide::{f32x4, i32x4};

use super::reference::{Bounds, IDLE, OCTAVE, Spread};

/// References this much smaller than the largest share the first cell.
const SIZE_RANGE: f32 = 8.0 * OCTAVE;
/// Adding this leaves the nearest whole number in a float's low bits.
const TO_INTEGER: f32 = (1 << 23) as f32;

/// Maps keys to whole numbers from 0 up, on each axis.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    start: f32x4,
    scale: f32x4,
    last: f32x4,
}

impl Grid {
    #[inline(always)]
    pub(super) fn over(spread: &Spread, cells: usize) -> Self {
        let widest = f32x4::from_array([f32::INFINITY, f32::INFINITY, f32::INFINITY, SIZE_RANGE]);
        let start = spread.low.fast_max(spread.high - widest);
        let last = f32x4::splat((cells - 1) as f32);
        let scale = last / (spread.high - start).fast_max(f32x4::splat(1e-30));
        Self { start, scale, last }
    }

    /// Cubic cells, for the first three axes.
    #[inline(always)]
    pub(super) fn cubic(spread: &Spread, cells: usize) -> Self {
        let grid = Self::over(spread, cells);
        let [x, y, z, _] = grid.scale.to_array();
        let scale = f32x4::splat(x.min(y).min(z));
        Self { scale, ..grid }
    }

    #[inline(always)]
    fn place(&self, reference: &Bounds) -> f32x4 {
        let cell = (reference.key() - self.start) * self.scale;
        cell.fast_max(f32x4::ZERO).fast_min(self.last) + f32x4::splat(TO_INTEGER)
    }

    #[inline(always)]
    pub(super) fn cells(&self, reference: &Bounds) -> [u32; 4] {
        cast(cast::<_, i32x4>(self.place(reference)) & i32x4::splat(0xffff))
    }
}

/// Parts the references in the first cells of an axis from the rest.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    grid: Grid,
    /// Zero on the other axes, which nothing is below.
    limits: f32x4,
}

impl Cut {
    #[inline(always)]
    pub(super) fn new(grid: Grid, axis: usize, cells: usize) -> Self {
        let on_axis = f32x4::from_array([0.0, 1.0, 2.0, 3.0]).simd_eq(f32x4::splat(axis as f32));
        let limits = on_axis & f32x4::splat(TO_INTEGER + cells as f32);
        Self { grid, limits }
    }

    /// The idle references go first.
    pub(super) fn of_idle() -> Self {
        let (start, scale, last) = (f32x4::splat(IDLE), f32x4::ONE, f32x4::ONE);
        Self::new(Grid { start, scale, last }, 3, 1)
    }

    /// A bit for each of up to 64 references that goes first.
    fn goes_first(&self, block: &[Bounds]) -> u64 {
        let mut mask = 0;
        for reference in block.iter().rev() {
            mask = 2 * mask + u64::from(self.grid.place(reference).simd_lt(self.limits).any());
        }
        mask
    }

    /// Returns how many references go first. It judges a block from each end without a branch, and
    /// swaps those on the wrong side, after Edelkamp and Weiss, "BlockQuicksort" (2016).
    #[inline(always)]
    pub(super) fn partition(&self, references: &mut [Bounds]) -> usize {
        let (mut low, mut high) = (0, references.len());
        let ((mut left, mut early), (mut right, mut late)) = ((0, 0_u64), (0, 0_u64));
        while low < high {
            let count = (high - low).min(64);
            if early == 0 {
                (left, low) = (low, low + count);
                early = self.goes_first(&references[left..low]) ^ u64::MAX >> (64 - count);
            } else {
                (right, high) = (high - count, high - count);
                late = self.goes_first(&references[right..right + count]);
            }
            while early != 0 && late != 0 {
                references.swap(left + pop_lowest(&mut early), right + pop_lowest(&mut late));
            }
        }
        while early != 0 {
            let last = early.ilog2();
            (early, low) = (early ^ 1 << last, low - 1);
            references.swap(left + last as usize, low);
        }
        while late != 0 {
            references.swap(right + pop_lowest(&mut late), low);
            low += 1;
        }
        low
    }
}

fn pop_lowest(mask: &mut u64) -> usize {
    let lowest = mask.trailing_zeros();
    *mask &= *mask - 1;
    lowest as usize
}
