//! The first pass over the caller's triangles, which checks them and finds their bounds.

use std::ops::Range;

use super::reader::{Given, Reader, run_of};
use super::shapes::Shapes;
use crate::geometry::LEAF;
use crate::options::chunks;
use crate::simd::{Isa, Lanes, ends, set_lanes};
use crate::{Build, Each, Extent, Real, Result};

/// The tight box of the triangles that can be hit, or the first fault.
pub(super) fn check<T: Real>(reader: &dyn Reader<T>, build: &Build<'_>) -> Result<Extent> {
    let dropped = build.drops_bad_triangles;
    let boxes = build.map(chunks(reader.count()), |numbers| {
        dispatch!(|isa| check_chunk(isa, reader, numbers, dropped))
    })?;
    Ok(boxes.into_iter().fold(Extent::EMPTY, Extent::union))
}

#[inline(always)]
fn check_chunk<I: Isa, T: Real>(
    _: I,
    reader: &dyn Reader<T>,
    numbers: Range<usize>,
    dropped: bool,
) -> Result<Extent> {
    let (mut all, given) = (Extent::EMPTY, &mut Given::default());
    for first in numbers.clone().step_by(LEAF) {
        let is_read = reader.read(&run_of(first, numbers.end - 1), given);
        let shapes = Shapes::<I>::new(given);
        if !is_read || (shapes.dropped != 0 && !dropped) {
            (first..numbers.end.min(first + LEAF))
                .try_for_each(|number| reader.check(number, dropped))?;
        }
        let (ends, mut outside) = (shapes.corners.each(ends), 0);
        for (axis, [low, high]) in ends.into_iter().enumerate() {
            let [least, most] = [all.low[axis], all.high[axis]].each(I::F64x8::splat);
            outside |= (low.lt(least) | most.lt(high)).bits();
        }
        if outside != 0 {
            for lane in set_lanes(outside & shapes.areas().0) {
                let end = inlined!(|side: usize| each!(|k| ends[k][side].to_array()[lane % LEAF]));
                all = all.union(Extent::new(end(0), end(1)));
            }
        }
    }
    Ok(all)
}
