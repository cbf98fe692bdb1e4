//! The view and projection matrix.

use super::vector::{Extent, Vector, dot, length, minus};
use crate::Result;
use crate::error::error;

/// Leaves room to add and subtract screen coordinates.
const LARGEST_ON_SCREEN: f64 = 1e290;

/// A point before the divide: x, y, z, w.
pub(super) type Clip = [f64; 4];

#[derive(Clone, Copy)]
pub(super) struct View {
    rows: [[f64; 4]; 4],
}

impl View {
    pub(super) fn new(columns: &[f64; 16]) -> Result<Self> {
        let allowed = |x: &f64| x.abs() <= 1e200;
        if let Some(entry) = columns.iter().position(|x| !allowed(x)) {
            let value = columns[entry];
            return Err(error!(
                BadCoordinate,
                "view_projection[{entry}] is {value:e}, but must be finite and at most 1e200 in magnitude"
            ));
        }
        let rows = [0, 1, 2, 3].map(|row| [0, 4, 8, 12].map(|column| columns[column + row]));
        Ok(Self { rows })
    }

    #[inline]
    pub(super) fn apply(&self, position: Vector) -> Clip {
        self.rows.map(|[x, y, z, w]| dot([x, y, z], position) + w)
    }

    /// How much a unit along each axis of the model matters to the picture.
    pub(super) fn axis_weights(&self) -> Vector {
        [0, 1, 2].map(|axis| self.rows.iter().map(|row| row[axis].abs()).sum())
    }

    /// How fast screen depth changes, for each unit of the model, at a visible point.
    pub(super) fn depth_rate(&self, [_, _, z, w]: Clip) -> f64 {
        let [_, _, [zx, zy, zz, _], [wx, wy, wz, _]] = self.rows;
        length(minus([zx, zy, zz], [wx, wy, wz].map(|x| x * (z / w)))) / w
    }

    /// For each screen axis, the magnitude of the terms that were rounded to reach it.
    pub(super) fn magnitude(&self, model: Extent, screen: Extent, least_w: f64) -> Vector {
        let (model, screen) = (model.magnitude(), screen.magnitude());
        let terms = |[x, y, z, w]: [f64; 4]| dot([x, y, z].map(f64::abs), model) + w.abs();
        let terms = self.rows.map(terms);
        // An error in w moves a point along a ray from the middle of the screen. Far outside the
        // viewport that is large, but it hardly moves the part of an edge that is seen.
        [0, 1, 2].map(|axis| (terms[axis] + screen[axis].min(1.0) * terms[3]) / least_w)
    }
}

/// Negative for a point that lies before the near plane.
#[inline]
pub(super) fn past_near_plane([_, _, z, w]: Clip) -> f64 {
    z + w
}

/// The divide by w, for a point that isn't clipped. `vertex` is it or its neighbour.
#[inline]
pub(super) fn divide([x, y, z, w]: Clip, vertex: u32) -> Result<Vector> {
    let screen = [x / w, y / w, z / w];
    if w > 0.0 && length(screen) <= LARGEST_ON_SCREEN {
        return Ok(screen);
    }
    Err(error!(
        InvalidArgument,
        "vertex {vertex}: view_projection gives w = {w:e} past the near plane, too small to divide by"
    ))
}
