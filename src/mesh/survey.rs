//! The first pass over the caller's triangles, which checks them and finds their bounds.

use std::array::from_fn;

use crate::exact::space::{self, widen};
use crate::real::{max, min};
use crate::triangles::Source;
use crate::{Build, Real, Result};

/// Triangles for each task.
const CHUNK: usize = 1 << 14;

pub(super) type Bounds = [[f64; 3]; 2];

const EMPTY: Bounds = [[f64::INFINITY; 3], [f64::NEG_INFINITY; 3]];

/// The tight box of the triangles that can be hit, or the first fault.
pub(super) fn survey<T: Real>(
    source: &Source<'_, impl Fn(usize) -> [T; 3] + Sync>,
    build: &Build<'_>,
) -> Result<Option<Bounds>> {
    source.check_counts()?;
    let dropped = build.drops_bad_triangles;
    let boxes = build.map((0..source.count).step_by(CHUNK), |first| {
        let mut all = EMPTY;
        for number in first..source.count.min(first + CHUNK) {
            if let Some(triangle) = source.checked(number, dropped)? {
                let grown = union(all, bounds_of(triangle.corners));
                if grown != all && has_area(triangle.corners) {
                    all = grown;
                }
            }
        }
        Ok(all)
    })?;
    Ok(Some(boxes.into_iter().fold(EMPTY, union)).filter(|&all| all != EMPTY))
}

#[inline(always)]
pub(super) fn has_area<T: Real>(corners: [[T; 3]; 3]) -> bool {
    space::normal(corners, 1.0)
        .iter()
        .any(|part| part.fraction != 0.0)
}

#[inline(always)]
pub(super) fn bounds_of<T: Real>([a, b, c]: [[T; 3]; 3]) -> Bounds {
    union(union([widen(a); 2], [widen(b); 2]), [widen(c); 2])
}

#[inline(always)]
fn union([low, high]: Bounds, other: Bounds) -> Bounds {
    [
        from_fn(|axis| min(low[axis], other[0][axis])),
        from_fn(|axis| max(high[axis], other[1][axis])),
    ]
}
