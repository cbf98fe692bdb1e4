//! Sorts that many share, since each type and comparison costs a whole copy of quicksort.

use std::cmp::Ordering;

use crate::{Result, memory};

/// By `x`, then by `y`.
pub(crate) fn compare_points(a: &[f64; 2], b: &[f64; 2]) -> Ordering {
    // Without branches, for the sake of sorting.
    let is_before = |a: &[f64; 2], b: &[f64; 2]| (a[0] < b[0]) | (a[0] == b[0]) & (a[1] < b[1]);
    is_before(b, a).cmp(&is_before(a, b))
}

/// The place along a Morton curve of a cell whose coordinates have ten bits.
#[inline(always)]
pub(crate) fn morton_code([x, y, z]: [u32; 3]) -> u32 {
    let mut bits = wide::u32x4::from([x, y, z, 0]);
    for (kept, step) in [0x300_00ff, 0x300_f00f, 0x30c_30c3, 0x924_9249]
        .into_iter()
        .zip(0..)
    {
        bits = (bits | bits << (16_u32 >> step)) & wide::u32x4::splat(kept);
    }
    let [x, y, z, _] = bits.to_array();
    x | y << 1 | z << 2
}

/// Numbers with their keys, by key and then by number.
pub(crate) fn sort_keyed(keyed: &mut [(f64, u32)]) {
    keyed.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
}

/// Gives each number its key, and [sorts](sort_keyed) them.
pub(crate) fn sorted_by_key(
    numbers: impl Iterator<Item = u32>,
    key: impl Fn(usize) -> f64,
) -> Result<Vec<(f64, u32)>> {
    let mut keyed = memory::collected(numbers.map(|number| (key(number as usize), number)))?;
    sort_keyed(&mut keyed);
    Ok(keyed)
}
