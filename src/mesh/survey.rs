//! The first pass over the caller's triangles, which checks them and finds their bounds.

use std::array::from_fn;
use std::ops::Range;

use super::reader::{BATCH, Given, Reader, read_run};
use crate::packet::quad::{Quad, three};
use crate::real::{max, min};
use crate::simd::{Isa, Lanes};
use crate::vector::Vector;
use crate::{Build, Real, Result};

const EMPTY: [Vector; 2] = [[f64::INFINITY; 3], [f64::NEG_INFINITY; 3]];

/// The tight box of the triangles that can be hit, or the first fault.
pub(super) fn survey<T: Real>(
    reader: &dyn Reader<T>,
    build: &Build<'_>,
) -> Result<Option<[Vector; 2]>> {
    let dropped = build.drops_bad_triangles;
    let boxes = build.map(crate::bvh::chunks(reader.count()), |numbers| {
        dispatch!(|isa| survey_chunk(isa, reader, numbers, dropped))
    })?;
    let all = boxes.into_iter().fold(EMPTY, |[low, high], other| {
        [
            from_fn(|axis| min(low[axis], other[0][axis])),
            from_fn(|axis| max(high[axis], other[1][axis])),
        ]
    });
    Ok((all != EMPTY).then_some(all))
}

#[inline(always)]
fn survey_chunk<I: Isa, T: Real>(
    _: I,
    reader: &dyn Reader<T>,
    numbers: Range<usize>,
    dropped: bool,
) -> Result<[Vector; 2]> {
    let mut all = [[
        I::F64x4::splat(f64::INFINITY),
        I::F64x4::splat(f64::NEG_INFINITY),
    ]; 3];
    let mut quads = [Given::default(); BATCH];
    for first in numbers.clone().step_by(4 * BATCH) {
        let run = first..numbers.end.min(first + 4 * BATCH);
        let read = read_run(reader, run.clone(), &mut quads);
        let mut suspect = read.is_none();
        for given in read.unwrap_or_default() {
            let quad = Quad::<I>::new(&given.corners);
            suspect |= quad.dropped != 0 && !dropped;
            let ends = three!(|axis| quad.ends(axis));
            let [x, y, z] =
                three!(|axis| ends[axis][0].lt(all[axis][0]) | all[axis][1].lt(ends[axis][1]));
            if (x | y | z).bits() != 0 {
                let used = quad.with_area();
                for ([low, high], ends) in all.iter_mut().zip(ends) {
                    (*low, *high) = (
                        used.select(low.min(ends[0]), *low),
                        used.select(high.max(ends[1]), *high),
                    );
                }
            }
        }
        if suspect {
            run.into_iter()
                .try_for_each(|number| reader.check(number, dropped))?;
        }
    }
    let (low, high) = (
        three!(|axis| all[axis][0].to_array()),
        three!(|axis| all[axis][1].to_array()),
    );
    Ok([
        low.map(|lanes| lanes.into_iter().fold(f64::INFINITY, min)),
        high.map(|lanes| lanes.into_iter().fold(f64::NEG_INFINITY, max)),
    ])
}
