//! Refusing coordinates that are NaN, infinite or past the limit.

use std::fmt::Arguments;

use super::{MAX_COORDINATE, Point};
use crate::Result;
use crate::error::error;

#[inline(always)]
pub(crate) fn is_valid([x, y]: Point) -> bool {
    (x.abs() <= MAX_COORDINATE) & (y.abs() <= MAX_COORDINATE)
}

/// `place` goes before the point's position in the message.
pub(crate) fn points(points: &[Point], place: Arguments<'_>) -> Result<()> {
    // With no early exit this vectorises.
    if points.iter().fold(true, |all, &each| all & is_valid(each)) {
        return Ok(());
    }
    match points.iter().position(|&each| !is_valid(each)) {
        Some(position) => point(points[position], format_args!("{place}point {position}")),
        None => Ok(()),
    }
}

pub(crate) fn point(point: Point, place: Arguments<'_>) -> Result<()> {
    for (name, value) in ["x", "y"].into_iter().zip(point) {
        if !is_valid([value; 2]) {
            return Err(error!(
                BadCoordinate,
                "{place}: {name} is {value:e}, but must be finite and at most {MAX_COORDINATE:e} in magnitude"
            ));
        }
    }
    Ok(())
}
