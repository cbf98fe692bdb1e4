//! The units that the work is done in, and the tolerances in them.

use super::vector::{Extent, Vector, largest, minus};

/// Depths within this share of the figure's size count as equal.
const EQUAL_DEPTH: f64 = 1e-9;
/// 256 roundings: far above the error of any test or cut, and far below what can be seen.
pub(super) const ROUNDING: f64 = 256.0 * f64::EPSILON;

#[derive(Clone, Copy)]
pub(super) struct Tolerance {
    /// Overlaps on the screen that are thinner than this only touch.
    pub(super) screen: f64,
    /// Depths closer than this are equal.
    pub(super) depth: f64,
}

/// Moves and scales the screen so that the figure is about one unit across and one deep.
pub(super) struct Frame {
    origin: Vector,
    unit: Vector,
    /// The depth of the near plane.
    nearest: f64,
    pub(super) tolerance: Tolerance,
}

impl Frame {
    /// `magnitude` is that of the numbers which were rounded to reach the screen. `model_depth` is
    /// the model's size in screen depth, if there is a matrix.
    pub(super) fn new(screen: Extent, magnitude: Vector, model_depth: Option<f64>) -> Self {
        let size = screen.size();
        let width = size[0].max(size[1]);
        // Perspective squeezes depth, so a share of the size on the screen could be most of it.
        let depth = largest(size).min(model_depth.unwrap_or(f64::INFINITY));
        let full_depth = depth.max(size[2]);
        let unit = [width, width, full_depth].map(power_of_two_below);

        // Detail is kept best near the origin. Perspective gathers it at the far end.
        let mut origin = [0, 1, 2].map(|axis| screen.low[axis].max(0.0).min(screen.high[axis]));
        if model_depth.is_some() {
            origin[2] = screen.high[2];
        }
        let noise = magnitude.map(|x| (x * f64::EPSILON).max(f64::from_bits(1)));
        let tolerance = Tolerance {
            screen: ((ROUNDING * width + noise[0].max(noise[1])) / unit[0]).min(4.0),
            depth: ((EQUAL_DEPTH * depth + ROUNDING * full_depth + 2.0 * noise[2]) / unit[2])
                .min(4.0),
        };
        Self {
            origin,
            unit,
            nearest: model_depth.map_or(f64::NEG_INFINITY, |_| -1.0),
            tolerance,
        }
    }

    #[inline]
    pub(super) fn enter(&self, screen: Vector) -> Vector {
        let offset = minus(screen, self.origin);
        [0, 1, 2].map(|axis| offset[axis] / self.unit[axis])
    }

    /// Rounding never takes a point back before the near plane.
    pub(super) fn leave(&self, point: Vector) -> Vector {
        let [x, y, depth] = [0, 1, 2].map(|axis| point[axis] * self.unit[axis] + self.origin[axis]);
        [x, y, depth.max(self.nearest)]
    }

    /// A bias in these units. One past the figure's whole depth would only cost precision.
    pub(super) fn bias(&self, line_bias: f64) -> f64 {
        (line_bias / self.unit[2]).clamp(-8.0, 8.0)
    }
}

fn power_of_two_below(x: f64) -> f64 {
    f64::from_bits(x.to_bits() & f64::INFINITY.to_bits()).max(f64::MIN_POSITIVE)
}
