//! The view and projection matrix.

use crate::Result;
use crate::error::check_number;
use crate::paint::geometry::{Extent, Vector, cross, dot, length, max_norm, minus};

/// Leaves room to add and subtract screen coordinates.
const LARGEST_ON_SCREEN: f64 = 1e290;

/// A point before the divide: x, y, z, w.
pub(crate) type Homogeneous = [f64; 4];

#[derive(Clone, Copy)]
pub(crate) struct View {
    rows: [[f64; 4]; 4],
}

impl View {
    pub(crate) fn new(columns: &[f64; 16]) -> Result<Self> {
        for (entry, &value) in columns.iter().enumerate() {
            check_number(value, 1e200, format_args!("view_projection[{entry}]"))?;
        }
        let rows = [0, 1, 2, 3].map(|row| [0, 4, 8, 12].map(|column| columns[column + row]));
        Ok(Self { rows })
    }

    pub(crate) fn apply(&self, position: Vector) -> Homogeneous {
        self.rows.map(|[x, y, z, w]| dot([x, y, z], position) + w)
    }

    pub(crate) fn w(&self, position: Vector) -> f64 {
        let [x, y, z, w] = self.rows[3];
        dot([x, y, z], position) + w
    }

    /// How much a unit along each axis of the model matters to the picture.
    pub(crate) fn axis_weights(&self) -> Vector {
        [0, 1, 2].map(|axis| self.rows.iter().map(|row| row[axis].abs()).sum())
    }

    /// The size of a model as a difference of screen depths, at a visible point.
    pub(crate) fn model_depth(&self, model: Extent, [_, _, z, w]: Homogeneous) -> f64 {
        let [_, _, [zx, zy, zz, _], [wx, wy, wz, _]] = self.rows;
        let rates = minus([zx, zy, zz], [wx, wy, wz].map(|x| x * (z / w)));
        let weights = self.axis_weights().map(|x| x.max(f64::MIN_POSITIVE));
        let size = max_norm([0, 1, 2].map(|axis| model.size()[axis] * weights[axis]));
        size * length([0, 1, 2].map(|axis| rates[axis] / weights[axis])) / w
    }

    /// How a step along each axis of the model changes x, y, z and w.
    pub(crate) fn axes(&self) -> [[f64; 4]; 3] {
        [0, 1, 2].map(|axis| self.rows.map(|row| row[axis]))
    }

    /// 1 / w as a linear function of the screen's x, y, depth and 1: the last row of the inverse.
    /// `None` if there is no inverse.
    pub(crate) fn reciprocal_w(&self) -> Option<[f64; 4]> {
        let [x, y, z, w] = self.rows.map(|[x, y, z, _]| [x, y, z]);
        let minors = [[y, w, z], [x, z, w], [x, w, y], [x, y, z]];
        let cofactors = minors.map(|[a, b, c]| dot(a, cross(b, c)));
        let determinant: f64 = (0..4).map(|row| cofactors[row] * self.rows[row][3]).sum();
        let row = cofactors.map(|cofactor| cofactor / determinant);
        (determinant.is_normal() && row.iter().all(|x| x.is_finite())).then_some(row)
    }

    /// For each screen axis, the magnitude of the terms that were rounded to reach it.
    pub(crate) fn magnitude(&self, model: Extent, screen: Extent, min_w: f64) -> Vector {
        let (model, screen) = (model.magnitude(), screen.magnitude());
        let terms = |[x, y, z, w]: [f64; 4]| dot([x, y, z].map(f64::abs), model) + w.abs();
        let terms = self.rows.map(terms);
        // An error in w moves a point along a ray from the middle of the screen. Far outside the
        // viewport that is large, but it hardly moves the part of an edge that is seen.
        [0, 1, 2].map(|axis| (terms[axis] + screen[axis].min(1.0) * terms[3]) / min_w)
    }
}

/// Negative for a point that lies before the near plane.
pub(crate) fn past_near_plane([_, _, z, w]: Homogeneous) -> f64 {
    z + w
}

/// The divide by w, for a point that isn't clipped. `vertex` is it or its neighbour.
pub(crate) fn divide([x, y, z, w]: Homogeneous, vertex: u32) -> Result<Vector> {
    let screen = [x / w, y / w, z / w];
    if w > 0.0 && length(screen) <= LARGEST_ON_SCREEN {
        return Ok(screen);
    }
    refuse!(InvalidArgument: "vertex {vertex}: view_projection gives w = {w:e} past the near plane, too small to divide by")
}
