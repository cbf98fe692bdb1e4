//! Where to divide a set of boxes, by the surface-area heuristic.
//!
//! A side is priced by the whole leaves that it needs. Large sets are binned, after Wald, "On fast
//! construction of SAH-based bounding volume hierarchies" (2007). Small ones try every place, since
//! they decide how full the leaves are.

use wide::i16x32;

use crate::bvh::Aabb;
use crate::simd::{Isa, Lanes, Portable};

/// The build runs on one instruction set, so that a mesh has the same tree on both paths.
type Vector = <Portable as Isa>::F32x4;

const BINS: usize = 32;
/// Sets up to this size are sorted, not binned.
const SMALL: usize = 32;
/// A cut by size leaves sides that overlap, so its price must be below this share of the other's.
const CLEAR_GAIN: f64 = 0.7;
/// Adding this leaves the nearest whole number in a float's low bits.
const TO_INTEGER: f32 = (1 << 23) as f32;

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    low: Vector,
    high: Vector,
}

impl Bounds {
    const EMPTY: Self = Self {
        low: Vector::splat(f32::INFINITY),
        high: Vector::splat(f32::NEG_INFINITY),
    };

    /// One primitive's box. Its number rides in the spare lanes, in halves that floats hold exactly.
    pub(super) fn new(Aabb { low, high }: Aabb, number: u32) -> Self {
        let lanes = |[x, y, z]: [f32; 3], half: u32| Vector::load(&[x, y, z, half as f32]);
        Self {
            low: lanes(low, number & 0xffff),
            high: lanes(high, number >> 16),
        }
    }

    pub(super) fn number(&self) -> u32 {
        self.low.to_array()[3] as u32 | (self.high.to_array()[3] as u32) << 16
    }

    pub(super) fn of_all(boxes: &[Self]) -> Self {
        boxes.iter().fold(Self::EMPTY, |all, &one| all.union(one))
    }

    #[inline(always)]
    pub(super) fn union(self, other: Self) -> Self {
        Self {
            low: Lanes::min(self.low, other.low),
            high: Lanes::max(self.high, other.high),
        }
    }

    /// Half the surface area, in a type where it can't overflow or underflow.
    #[inline(always)]
    pub(super) fn area(&self) -> f64 {
        let [x, y, z] = xyz(self.high - self.low).map(f64::from);
        x * (y + z) + y * z
    }

    /// Twice the centre.
    #[inline(always)]
    fn centre(&self) -> Vector {
        self.low + self.high
    }
}

#[inline(always)]
fn xyz(vector: Vector) -> [f32; 3] {
    let [x, y, z, _] = vector.to_array();
    [x, y, z]
}

#[inline(always)]
fn price(bounds: &Bounds, count: usize, leaf_size: usize) -> f64 {
    bounds.area() * f64::from(((count + leaf_size - 1) >> leaf_size.trailing_zeros()) as u32)
}

/// Reorders more than `leaf_size` boxes into two sides, and returns the size of the first.
#[inline(never)]
pub(super) fn split(boxes: &mut [Bounds], leaf_size: usize) -> usize {
    if boxes.len() <= SMALL {
        return split_sorted(boxes, leaf_size);
    }
    split_binned(boxes, leaf_size).unwrap_or_else(|| split_evenly(boxes, leaf_size))
}

/// As [`split`], into halves.
pub(super) fn split_evenly(boxes: &mut [Bounds], leaf_size: usize) -> usize {
    let all = Bounds::of_all(boxes);
    let extent = xyz(all.high - all.low);
    let axis = (0..3).fold(0, |best, axis| {
        if extent[axis] > extent[best] {
            axis
        } else {
            best
        }
    });
    let middle = (boxes.len() / 2).next_multiple_of(leaf_size);
    let key = |bounds: &Bounds| xyz(bounds.centre())[axis];
    boxes.select_nth_unstable_by(middle, |a, b| key(a).total_cmp(&key(b)));
    middle
}

/// Maps centres to whole numbers from 0 to `last`, on each axis.
struct Grid {
    start: Vector,
    scale: Vector,
    /// No box has more area than this.
    largest: f64,
}

impl Grid {
    fn new(boxes: &[Bounds], last: usize) -> Self {
        let (mut centres, zero) = (Bounds::EMPTY, Vector::splat(0.0));
        let mut largest = Bounds {
            low: zero,
            high: zero,
        };
        for bounds in boxes {
            let centre = bounds.centre();
            centres = centres.union(Bounds {
                low: centre,
                high: centre,
            });
            largest.high = Lanes::max(largest.high, bounds.high - bounds.low);
        }
        let extent = Lanes::max(centres.high - centres.low, Vector::splat(1e-30));
        Self {
            start: centres.low,
            scale: Vector::splat(last as f32) / extent,
            largest: largest.area(),
        }
    }

    #[inline(always)]
    fn cell(&self, bounds: &Bounds) -> [u16; 3] {
        let place = (bounds.centre() - self.start) * self.scale + Vector::splat(TO_INTEGER);
        xyz(place).map(|x| x.to_bits() as u16)
    }
}

/// `None` if all the centres fall in one bin.
fn split_binned(boxes: &mut [Bounds], leaf_size: usize) -> Option<usize> {
    let grid = Grid::new(boxes, BINS - 1);
    let (mut bins, mut counts) = ([[Bounds::EMPTY; BINS]; 3], [[0; BINS]; 3]);
    for bounds in &*boxes {
        for (axis, bin) in grid.cell(bounds).into_iter().enumerate() {
            let bin = usize::from(bin) % BINS;
            bins[axis][bin] = bins[axis][bin].union(*bounds);
            counts[axis][bin] += 1;
        }
    }
    let cuts =
        [0, 1, 2].map(|axis| best_cut(BINS, leaf_size, |bin| (bins[axis][bin], counts[axis][bin])));
    let axis = cheapest(&cuts);
    let (price, first_right) = cuts[axis];
    if first_right == 0 {
        return None;
    }
    if let Some(large) = split_by_size(boxes, leaf_size, grid.largest, price) {
        return Some(large);
    }
    let bin = |bounds: &Bounds| usize::from(grid.cell(bounds)[axis]) % BINS;
    Some(partition(boxes, |bounds| bin(bounds) < first_right))
}

/// Parts the large boxes from the small, if that clearly beats the best cut by place. In a
/// building, such a cut leaves walls and floors on both sides, and their boxes swallow the detail.
fn split_by_size(
    boxes: &mut [Bounds],
    leaf_size: usize,
    largest: f64,
    price_to_beat: f64,
) -> Option<usize> {
    // It can't help unless some box is about as large as a side of that cut.
    if largest * (boxes.len().div_ceil(leaf_size) as f64) < price_to_beat {
        return None;
    }
    // A float's bits grow as its logarithm. This makes four bins for each halving of the area.
    let bin = |bounds: &Bounds| {
        let steps = largest.to_bits().saturating_sub(bounds.area().to_bits()) >> 50;
        steps.min(BINS as u64 - 1) as usize
    };
    let mut bins = [(Bounds::EMPTY, 0); BINS];
    for bounds in &*boxes {
        let (all, count) = &mut bins[bin(bounds)];
        (*all, *count) = (all.union(*bounds), *count + 1);
    }
    let (price, first_small) = best_cut(BINS, leaf_size, |bin| bins[bin]);
    (price < CLEAR_GAIN * price_to_beat)
        .then(|| partition(boxes, |bounds| bin(bounds) < first_small))
}

/// Returns how many boxes go first.
#[inline(always)]
fn partition(boxes: &mut [Bounds], goes_first: impl Fn(&Bounds) -> bool) -> usize {
    // Swapping every box costs less than the branch, which no CPU can predict.
    let mut count = 0;
    for next in 0..boxes.len() {
        let goes_first = goes_first(&boxes[next]);
        boxes.swap(count, next);
        count += usize::from(goes_first);
    }
    count
}

fn split_sorted(boxes: &mut [Bounds], leaf_size: usize) -> usize {
    let count = boxes.len();
    let grid = Grid::new(boxes, 1023);
    let mut keys = [[i16::MAX; SMALL]; 3];
    for (index, bounds) in boxes.iter().enumerate() {
        for (axis, cell) in grid.cell(bounds).into_iter().enumerate() {
            keys[axis][index] = (cell % 1024 * SMALL as u16 + index as u16) as i16;
        }
    }
    // Counting the smaller keys sorts so few without a branch.
    let orders = keys.map(|keys| {
        let (lanes, mut ranks) = (i16x32::from(keys), i16x32::ZERO);
        for &other in &keys[..count] {
            ranks -= lanes.simd_gt(i16x32::splat(other));
        }
        let mut order = [0; SMALL];
        for (index, &rank) in ranks.as_array()[..count].iter().enumerate() {
            order[rank as usize % SMALL] = index as u8;
        }
        order
    });
    let cuts = orders.map(|order| {
        best_cut(count, leaf_size, |rank| {
            (boxes[usize::from(order[rank])], 1)
        })
    });
    let axis = cheapest(&cuts);
    let mut unsorted = [Bounds::EMPTY; SMALL];
    unsorted[..count].copy_from_slice(boxes);
    for (slot, index) in boxes.iter_mut().zip(orders[axis]) {
        *slot = unsorted[usize::from(index)];
    }
    cuts[axis].1
}

/// The lowest price of a cut in a row of groups, and the first group after that cut; 0 if there is
/// no cut with boxes on both sides. Of equal prices it takes the nearest to the middle.
#[inline(always)]
fn best_cut(
    groups: usize,
    leaf_size: usize,
    group: impl Fn(usize) -> (Bounds, usize),
) -> (f64, usize) {
    const { assert!(SMALL <= BINS) };
    let mut right_prices = [f64::INFINITY; BINS];
    let (mut bounds, mut count) = (Bounds::EMPTY, 0);
    for index in (1..groups).rev() {
        let (more, added) = group(index);
        (bounds, count) = (bounds.union(more), count + added);
        right_prices[index] = price(&bounds, count, leaf_size);
    }
    // The place rides in the price's last bits, so that the least is found without a branch.
    let mut best = f64::INFINITY.to_bits();
    (bounds, count) = (Bounds::EMPTY, 0);
    for (index, right_price) in right_prices[..groups].iter().enumerate().skip(1) {
        let (more, added) = group(index - 1);
        (bounds, count) = (bounds.union(more), count + added);
        // An empty side has an infinite area and no packets, so its price is NaN and never wins.
        let total = price(&bounds, count, leaf_size) + right_price;
        let place = index.abs_diff(groups / 2) * BINS + index;
        best = best.min(total.to_bits() & !((BINS * BINS - 1) as u64) | place as u64);
    }
    (f64::from_bits(best), best as usize % BINS)
}

fn cheapest(cuts: &[(f64, usize); 3]) -> usize {
    (0..3).fold(0, |best, axis| {
        if cuts[axis].0 < cuts[best].0 {
            axis
        } else {
            best
        }
    })
}
