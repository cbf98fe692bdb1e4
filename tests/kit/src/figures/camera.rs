//! View and projection matrices.

use super::{Drawing, Point};

/// Looks at the middle of a drawing, with z up.
#[derive(Clone, Copy, Debug)]
pub struct Camera {
    /// Degrees from the x axis towards the y axis.
    pub azimuth: f64,
    /// Degrees above the horizon.
    pub elevation: f64,
    /// From the eye to the middle, in radii of the drawing. `None` is a flat view, and under 1 is
    /// among the items.
    pub distance: Option<f64>,
}

impl Camera {
    /// The direction from the drawing to the eye.
    pub fn towards_eye(&self) -> Point {
        let (azimuth, elevation) = (self.azimuth.to_radians(), self.elevation.to_radians());
        let level = elevation.cos();
        [
            level * azimuth.cos(),
            level * azimuth.sin(),
            elevation.sin(),
        ]
    }

    /// The matrix, column-major.
    pub fn matrix(&self, drawing: &Drawing) -> [f64; 16] {
        let (sin, cos) = self.azimuth.to_radians().sin_cos();
        let (rise, level) = self.elevation.to_radians().sin_cos();
        let (right, up) = ([-sin, cos, 0.0], [-rise * cos, -rise * sin, level]);
        let away = self.towards_eye().map(|x| -x);
        matrix(drawing, [right, up, away], self.distance)
    }
}

fn matrix(drawing: &Drawing, axes: [Point; 3], distance: Option<f64>) -> [f64; 16] {
    let [low, high] = drawing.bounds();
    let half = [0, 1, 2].map(|axis| (high[axis] - low[axis]) / 2.0);
    let radius = Some(half[0].hypot(half[1]).hypot(half[2])).filter(|&radius| radius > 0.0);
    let [x, y, z] = axes.map(|axis| {
        let row = axis.map(|x| x / radius.unwrap_or(1.0));
        let middle: f64 = (0..3).map(|k| row[k] * (low[k] + half[k])).sum();
        [row[0], row[1], row[2], -middle]
    });
    let rows = distance.map_or([x, y, z, [0.0, 0.0, 0.0, 1.0]], |distance| {
        let (near, far) = (0.1, distance + 2.0);
        let w = [z[0], z[1], z[2], z[3] + distance];
        let mut depth = w.map(|x| x * (far + near) / (far - near));
        depth[3] -= 2.0 * far * near / (far - near);
        let zoom = (distance - 1.0).max(1.0);
        [x.map(|x| x * zoom), y.map(|y| y * zoom), depth, w]
    });
    std::array::from_fn(|entry| rows[entry % 4][entry / 4])
}

/// A point before the divide by w.
pub fn project(matrix: Option<&[f64; 16]>, [x, y, z]: Point) -> [f64; 4] {
    matrix.map_or([x, y, z, 1.0], |m| {
        [0, 1, 2, 3].map(|row| m[row] * x + m[4 + row] * y + m[8 + row] * z + m[12 + row])
    })
}
