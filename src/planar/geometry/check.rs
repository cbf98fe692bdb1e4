//! Refusing coordinates that are NaN, infinite or past the limit.

use std::fmt::Arguments;

use super::{MAX_COORDINATE, Point};
use crate::Result;
use crate::error::check_number;
use crate::vector::is_allowed;

/// `place` goes before the point's position in the message.
pub(crate) fn points(points: &[Point], place: Arguments<'_>) -> Result<()> {
    // With no early exit this vectorises.
    if points.iter().fold(true, |all, each| all & is_allowed(each)) {
        return Ok(());
    }
    match points.iter().position(|each| !is_allowed(each)) {
        Some(position) => point(points[position], format_args!("{place}point {position}")),
        None => Ok(()),
    }
}

pub(crate) fn point([x, y]: Point, place: Arguments<'_>) -> Result<()> {
    check_number(x, MAX_COORDINATE, format_args!("{place}: x"))?;
    check_number(y, MAX_COORDINATE, format_args!("{place}: y"))
}
