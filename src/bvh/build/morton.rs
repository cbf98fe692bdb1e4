//! The quick build's order: along a Morton curve, after Lauterbach and others, "Fast BVH
//! construction on GPUs" (2009). A run of that order is then split without moving anything.

use super::grid::Grid;
use super::reference::{Bounds, Spread};
use crate::Result;
use crate::memory::{collected, filled};
use crate::simd::Portable;
use crate::sort::morton_code;

/// Bits of a code for each axis, and for each of the radix sort's three passes.
const BITS: usize = 8;
const CELLS: usize = 1 << BITS;
/// Runs up to this long are cut into whole leaves. In a longer one that would tie far cells together.
const SHORT: usize = 64;

/// The references in the curve's order, and their codes.
pub(super) fn sorted(references: &[Bounds]) -> Result<(Vec<Bounds>, Vec<u32>)> {
    let spread = Spread::sampled(Portable, references, 1);
    let (grid, mut starts) = (Grid::cubic(&spread, CELLS), [[0_u32; CELLS]; 3]);
    let digit = |code: u32, pass: usize| (code as usize >> (BITS * pass)) % CELLS;
    let mut items = collected(references.iter().zip(0_u32..).map(|(reference, index)| {
        let [cell @ .., _] = grid.cells(reference);
        let code = morton_code(cell);
        for (pass, counts) in starts.iter_mut().enumerate() {
            counts[digit(code, pass)] += 1;
        }
        (code, index)
    }))?;
    let mut spare = filled((0, 0), items.len())?;
    for (pass, starts) in starts.iter_mut().enumerate() {
        (starts.iter_mut()).fold(0, |total, start| total + std::mem::replace(start, total));
        for &item in &items {
            let start = &mut starts[digit(item.0, pass)];
            spare[*start as usize] = item;
            *start += 1;
        }
        std::mem::swap(&mut items, &mut spare);
    }
    let sorted = collected(items.iter().map(|&(_, index)| references[index as usize]))?;
    Ok((sorted, collected(items.iter().map(|&(code, _)| code))?))
}

/// Where to split a run of more than `leaf_size` sorted codes. `None` if they are all one.
#[inline(always)]
pub(super) fn split(codes: &[u32], leaf_size: usize) -> Option<usize> {
    let last = codes[codes.len() - 1];
    let level = (codes[0] ^ last).checked_ilog2()?;
    if codes.len() > SHORT {
        return Some(codes.partition_point(|code| code >> level != last >> level));
    }
    let (mut best, mut middle) = (0, leaf_size);
    while middle < codes.len() {
        best = best.max((codes[middle - 1] ^ codes[middle]) << 8 | middle as u32);
        middle += leaf_size;
    }
    Some(best as usize % 256)
}
