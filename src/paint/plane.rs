//! Planes in screen space.

use super::cells::{Cell, Cells, Shape};
use super::frame::Tolerance;
use super::vector::{Vector, cross, dot, minus};

/// A plane to measure against or cut with.
pub(super) struct Plane {
    origin: Vector,
    /// Scaled so that heights are depths, or screen distances for an upright plane.
    normal: Vector,
    /// Heights up to this count as zero.
    pub(super) thickness: f64,
}

impl Plane {
    /// The plane of an area, or the one that holds a line and is level across it.
    pub(super) fn of(cell: &Cell, cells: &Cells) -> Self {
        let [a, b, c, d] = cells.at(cell.corners);
        let normal = match cell.shape {
            Shape::Area => cross(minus(c, a), minus(d, b)),
            _ => cross(minus(b, a), [a[1] - b[1], b[0] - a[0], 0.0]),
        };
        let [x, y] = [normal[0] / normal[2], normal[1] / normal[2]];
        let Tolerance { screen, depth } = cells.tolerance;
        Self {
            origin: a,
            normal: [x, y, 1.0],
            // On a steep plane, a doubt about the place is a larger one about the depth.
            thickness: depth + screen * (x.abs() + y.abs()) + f64::from(cell.blur),
        }
    }

    /// The plane that is seen as the line `direction . (x, y) = offset`, for a unit direction.
    pub(super) fn upright([x, y]: [f64; 2], offset: f64, tolerance: Tolerance) -> Self {
        Self {
            origin: [x * offset, y * offset, 0.0],
            normal: [x, y, 0.0],
            thickness: tolerance.screen,
        }
    }

    /// The plane that faces the eye at this depth.
    pub(super) fn level(depth: f64, tolerance: Tolerance) -> Self {
        Self {
            origin: [0.0, 0.0, depth],
            normal: [0.0, 0.0, 1.0],
            thickness: tolerance.depth,
        }
    }

    #[inline]
    pub(super) fn height(&self, point: Vector) -> f64 {
        dot(self.normal, minus(point, self.origin))
    }

    /// The height, or zero if it is well within the thickness, so that cuts leave no slivers.
    pub(super) fn clear_height(&self, point: Vector) -> f64 {
        snapped(self.height(point), 0.5 * self.thickness)
    }
}

/// Zero, for a value within `slack` of it.
#[inline]
pub(super) fn snapped(value: f64, slack: f64) -> f64 {
    if value.abs() <= slack { 0.0 } else { value }
}
