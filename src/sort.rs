//! Sorts that many share, since each type and comparison costs a whole copy of quicksort.

use std::cmp::Ordering;

use crate::{Result, memory};

/// By `x`, then by `y`.
#[inline(always)]
pub(crate) fn compare_points(a: &[f64; 2], b: &[f64; 2]) -> Ordering {
    // Without branches, for the sake of sorting.
    let is_before = |a: &[f64; 2], b: &[f64; 2]| (a[0] < b[0]) | (a[0] == b[0]) & (a[1] < b[1]);
    is_before(b, a).cmp(&is_before(a, b))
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
