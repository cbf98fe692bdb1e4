//! Planes in screen space.

use super::cells::{Cell, Cells};
use crate::paint::geometry::{Vector, dot, minus};
use crate::paint::project::Tolerance;

/// A plane to measure against or cut with.
#[derive(Clone, Copy)]
pub(crate) struct Plane {
    origin: Vector,
    /// Scaled so that heights are depths, or screen distances for an upright plane.
    pub(crate) normal: Vector,
    /// The doubt about a height, apart from the tolerance on depth.
    pub(crate) doubt: f64,
}

impl Plane {
    /// The plane of an area, or the one that holds a line and is level across it.
    pub(crate) fn of(cell: &Cell, cells: &Cells) -> Self {
        let ([a, ..], [x, y]) = (cell.corners(), cell.slope);
        Self {
            origin: a,
            normal: [x, y, 1.0],
            // On a steep plane, a doubt about the place is a larger one about the depth.
            doubt: cells.tolerance.screen * (x.abs() + y.abs()) + f64::from(cell.blur),
        }
    }

    /// The plane that is seen as the line `direction . (x, y) = offset`, for a unit direction.
    pub(crate) fn upright([x, y]: [f64; 2], offset: f64, tolerance: &Tolerance) -> Self {
        Self {
            origin: [x * offset, y * offset, 0.0],
            normal: [x, y, 0.0],
            doubt: tolerance.screen,
        }
    }

    pub(crate) fn height(&self, point: Vector) -> f64 {
        dot(self.normal, minus(point, self.origin))
    }

    /// Heights up to this count as zero at a point.
    pub(crate) fn thickness(&self, point: Vector, tolerance: &Tolerance) -> f64 {
        self.doubt + self.normal[2] * tolerance.depth_at(point)
    }

    /// The height, or zero if it is well within the thickness, so that cuts leave no slivers.
    pub(crate) fn clear_height(&self, point: Vector, tolerance: &Tolerance) -> f64 {
        snapped(self.height(point), 0.5 * self.thickness(point, tolerance))
    }
}

impl Cells {
    pub(crate) fn plane(&self, cell: u32) -> Plane {
        Plane::of(&self[cell], self)
    }
}

/// Zero, for a value within `slack` of it.
pub(crate) fn snapped(value: f64, slack: f64) -> f64 {
    if value.abs() <= slack { 0.0 } else { value }
}
