//! Where to split a set of references, by the surface area heuristic (SAH).
//!
//! Large sets are binned, after Wald, "On fast construction of SAH-based bounding volume
//! hierarchies" (2007). Small ones try every place, since they decide how full the leaves are.
//!
//! Size is a fourth axis. In a building, a cut by place leaves walls and floors on both sides, and
//! their boxes swallow the detail. Each axis has a lane.

use wide::bytemuck::cast;
use wide::{f32x4, i32x4, u32x4};

use super::grid::{Cut, Grid};
use super::reference::{Bounds, Meter, Spread};
use crate::simd::{Isa, Portable};
use crate::vector::main_axis;

const BINS: usize = 32;
/// Smaller sets take half as many bins, which gives as good a tree.
const FEW_BINS_BELOW: usize = 256;
/// Sets up to this size are sorted, not binned.
const SMALL: usize = 32;
/// A cut by size leaves sides that overlap, so its cost counts this many times.
const SIZE_PENALTY: f32 = 1.0 / 0.7;
/// Above the cost of any cut.
const NO_CUT: f32 = 1e37;

/// What a side costs for each unit of its area.
#[derive(Clone, Copy)]
pub(super) struct Cost {
    /// It counts whole leaves.
    pub(super) leaf_size: usize,
    /// It counts them to the power of 3/4, as a ray visits fewer than all. The rays of real scenes
    /// then take fewer steps, but small sets fill their leaves less.
    pub(super) concave: bool,
}

impl Cost {
    #[inline(always)]
    fn of(self, counts: i32x4) -> f32x4 {
        let spare = i32x4::splat(self.leaf_size as i32 - 1);
        let lanes = f32x4::from_i32x4((counts + spare) & !spare);
        match self.concave {
            true => lanes.sqrt() * lanes.sqrt().sqrt(),
            false => lanes,
        }
    }
}

/// For each axis, some references' bounds and count.
type Group = ([Bounds; 4], [i32; 4]);

/// For each bin and axis, its references' bounds and count.
pub(super) struct Bins<const N: usize = BINS> {
    grid: Grid,
    bounds: [[Bounds; 4]; N],
    counts: [[i32; 4]; N],
}

impl<const N: usize> Bins<N> {
    pub(super) fn new(spread: &Spread) -> Self {
        Self {
            grid: Grid::over(spread, N),
            bounds: [[Bounds::EMPTY; 4]; N],
            counts: [[0; 4]; N],
        }
    }

    /// Adds one reference in each `stride`.
    #[inline(always)]
    pub(super) fn add<I: Isa>(&mut self, _: I, references: &[Bounds], stride: usize) {
        // With the bins known ahead, no load has to wait for the address of a store before it.
        const BLOCK: usize = 64;
        let mut places = [[0; 4]; BLOCK];
        for block in references.chunks(BLOCK * stride) {
            for (place, references) in places.iter_mut().zip(block.chunks(stride)) {
                let cells =
                    cast::<_, u32x4>(self.grid.cells(&references[0])) & u32x4::splat(N as u32 - 1);
                *place = (cells << 2_u32 | u32x4::from_array([0, 1, 2, 3])).to_array();
            }
            let bounds = self.bounds.as_flattened_mut();
            let counts = self.counts.as_flattened_mut();
            for (places, references) in places.iter().zip(block.chunks(stride)) {
                let reference = references[0];
                for &place in places {
                    let place = place as usize % (4 * N);
                    bounds[place] = bounds[place].union::<I>(&reference);
                    counts[place] += 1;
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn merge<I: Isa>(&mut self, _: I, other: &Self) {
        for bin in 0..N {
            grow::<I>(&mut self.bounds[bin], &other.bounds[bin]);
            self.counts[bin] = cast(i32x4::from(self.counts[bin]) + i32x4::from(other.counts[bin]));
        }
    }

    /// `None` if all the references fall in one bin.
    #[inline(always)]
    pub(super) fn best<I: Isa>(&self, _: I, spread: &Spread, leaf_size: usize) -> Option<Cut> {
        let concave = true;
        let bin = inlined!(|bin: usize| (self.bounds[bin % N], self.counts[bin % N]));
        let (axis, cells) = best_cut::<I>(N, spread, Cost { leaf_size, concave }, bin)?;
        Some(Cut::new(self.grid, axis, cells))
    }
}

/// Reorders more than `leaf_size` references into two sides, and returns the size of the first.
/// Only a small set goes by `cost.concave`.
#[inline(never)]
pub(super) fn split(references: &mut [Bounds], cost: Cost) -> usize {
    let (count, leaf_size) = (references.len(), cost.leaf_size);
    let middle = dispatch!(|isa| match count {
        ..=2 => 1,
        3..=SMALL => split_sorted(isa, references, cost),
        _ if count < FEW_BINS_BELOW => split_binned::<_, { BINS / 2 }>(isa, references, leaf_size),
        _ => split_binned::<_, BINS>(isa, references, leaf_size),
    });
    match (1..count).contains(&middle) {
        true => middle,
        false => half(count, leaf_size),
    }
}

/// About half, in whole leaves.
pub(super) fn half(count: usize, leaf_size: usize) -> usize {
    (count / 2).next_multiple_of(leaf_size)
}

/// As [`split`], into halves.
#[cold]
pub(super) fn split_evenly(references: &mut [Bounds], leaf_size: usize) -> usize {
    let spread = Spread::sampled(Portable, references, 1);
    let [extent @ .., _] = (spread.high - spread.low).to_array();
    let axis = main_axis(extent);
    let key = |one: &Bounds| one.key().to_array()[axis];
    let middle = half(references.len(), leaf_size);
    references.select_nth_unstable_by(middle, |a, b| key(a).total_cmp(&key(b)));
    middle
}

#[inline(always)]
fn split_binned<I: Isa, const N: usize>(isa: I, set: &mut [Bounds], leaf_size: usize) -> usize {
    let spread = &Spread::sampled(isa, set, 1);
    let mut bins = Bins::<N>::new(spread);
    bins.add(isa, set, 1);
    match bins.best(isa, spread, leaf_size) {
        Some(cut) => cut.partition(set),
        None => 0,
    }
}

#[inline(always)]
fn split_sorted<I: Isa>(isa: I, references: &mut [Bounds], cost: Cost) -> usize {
    let spread = &Spread::sampled(isa, references, 1);
    let (count, grid) = (references.len(), Grid::over(spread, 1024));
    let (mut keys, mut unsorted) = ([[i16::MAX; SMALL]; 4], [Bounds::EMPTY; SMALL]);
    for (index, reference) in references.iter().enumerate() {
        for (axis, cell) in grid.cells(reference).into_iter().enumerate() {
            keys[axis][index % SMALL] = (cell as usize % 1024 * SMALL + index) as i16;
        }
        unsorted[index % SMALL] = *reference;
    }
    // Counting the smaller keys sorts so few without a branch.
    let mut ranks = [[0_i16; SMALL]; 4];
    for (ranks, keys) in ranks.iter_mut().zip(&keys) {
        for &other in &keys[..count] {
            for (rank, &key) in ranks.iter_mut().zip(keys) {
                *rank += i16::from(other < key);
            }
        }
    }
    let mut orders = [[0_u8; 4]; SMALL];
    for index in 0..count {
        for (axis, ranks) in ranks.iter().enumerate() {
            orders[ranks[index % SMALL] as usize % SMALL][axis] = index as u8;
        }
    }
    let at =
        |rank: usize, axis: usize| unsorted[usize::from(orders[rank % SMALL][axis % 4]) % SMALL];
    let row = inlined!(|rank| ([at(rank, 0), at(rank, 1), at(rank, 2), at(rank, 3)], [1; 4]));
    let (axis, middle) = best_cut::<I>(count, spread, cost, row).unwrap_or((0, 0));
    for (rank, slot) in references.iter_mut().enumerate() {
        *slot = at(rank, axis);
    }
    middle
}

#[inline(always)]
fn grow<I: Isa>(all: &mut [Bounds; 4], more: &[Bounds; 4]) {
    for axis in 0..4 {
        all[axis] = all[axis].union::<I>(&more[axis]);
    }
}

/// The axis of the cheapest cut in rows of groups, and the groups before that cut. Of equal costs
/// it takes the nearest to the middle. `None` if no cut has references on both sides.
#[inline(always)]
fn best_cut<I: Isa>(
    groups: usize,
    spread: &Spread,
    mut cost: Cost,
    group: impl Fn(usize) -> Group,
) -> Option<(usize, usize)> {
    const { assert!(SMALL <= BINS && BINS <= 32) };
    let (meter, middle) = (Meter::within(&spread.bounds), groups / 2);
    let weights = f32x4::from_array([1.0, 1.0, 1.0, SIZE_PENALTY]);
    let best = loop {
        let (mut right_costs, mut side) = ([f32x4::ZERO; BINS], Side::EMPTY);
        for index in (0..groups).rev() {
            right_costs[index % BINS] = side.add::<I>(group(index), meter, cost);
        }
        // The place and the axis ride in the cost's last bits, so the least takes no branch.
        let (mut best, mut side) = (f32x4::splat(NO_CUT), Side::EMPTY);
        for index in 1..groups {
            let total = side.add::<I>(group(index - 1), meter, cost) + right_costs[index % BINS];
            let place = 2 * index.abs_diff(middle) + usize::from(index < middle);
            let tag = i32x4::splat(4 * place as i32) | i32x4::from_array([0, 1, 2, 3]);
            let cut = cast::<_, i32x4>(total * weights) & i32x4::splat(!0xff);
            best = best.fast_min(cast(cut | tag));
        }
        let [a, b, c, d] = cast::<_, [u32; 4]>(best);
        let best = a.min(b).min(c.min(d));
        // Where no cut shrinks the boxes much, a concave cost would peel off a sliver at a time.
        if !cost.concave || f32::from_bits(best) < right_costs[0].to_array()[0] {
            break best;
        }
        cost.concave = false;
    };
    let (axis, before, away) = (best as usize % 4, best & 4 != 0, best as usize % 256 / 8);
    (best < (NO_CUT / 2.0).to_bits())
        .then(|| (axis, if before { middle - away } else { middle + away }))
}

/// The references on one side of a cut on each axis.
struct Side {
    bounds: [Bounds; 4],
    counts: i32x4,
}

impl Side {
    const EMPTY: Self = Self {
        bounds: [Bounds::EMPTY; 4],
        counts: i32x4::splat(0),
    };

    /// Returns the side's new costs.
    #[inline(always)]
    fn add<I: Isa>(&mut self, (bounds, counts): Group, meter: Meter, cost: Cost) -> f32x4 {
        grow::<I>(&mut self.bounds, &bounds);
        self.counts += i32x4::from_array(counts);
        let empty = cast::<_, f32x4>(self.counts.simd_eq(i32x4::ZERO));
        meter.areas(&self.bounds) * cost.of(self.counts) + (empty & f32x4::splat(NO_CUT))
    }
}
