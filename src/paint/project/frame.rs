//! The units that the work is done in.

use super::tolerance::Tolerance;
use crate::Each;
use crate::paint::geometry::{Extent, ROUNDING, Vector, dot, length, minus};
use crate::real::binade;

/// Depths within this share of the figure's size in depth count as equal.
const EQUAL_DEPTH: f64 = 1e-9;
/// A figure counts as at least this deep for its width, since its depths may hold the rounding
/// errors of a rotation. With `EQUAL_DEPTH`, that allows for 450 of them.
const MIN_DEPTH: f64 = 1e-4;
/// Gaps between faces up to this share of the picture are cracks. Rounding to floats opens such
/// gaps wherever a corner lay on an edge, and no device can show them.
const CRACK: f64 = 2e-7;
/// Far past the whole figure, and far from overflow.
const MAX_SHIFT: f64 = 1e9;

/// What a matrix adds to the frame, in screen units.
pub(super) struct Lens {
    /// The model's size, as a difference of screen depths at its far end.
    pub(super) model_depth: f64,
    /// As [`Tolerance::nearness`].
    pub(super) nearness: [f64; 4],
    /// The matrix's first three columns, over the lowest w.
    pub(super) axes: [[f64; 4]; 3],
}

/// Moves and scales the screen so that the figure is about one unit across and one deep.
pub(crate) struct Frame {
    origin: Vector,
    unit: Vector,
    /// The depth of the near plane.
    nearest: f64,
    pub(crate) tolerance: Tolerance,
}

impl Frame {
    /// `magnitude` is that of the numbers which were rounded to reach the screen, and `play` is the
    /// caller's tolerance on each axis of the model.
    pub(super) fn new(screen: Extent, magnitude: Vector, lens: Option<Lens>, play: Vector) -> Self {
        let size = screen.size();
        let width = size[0].max(size[1]);
        // Detail is kept best near the origin.
        let mut origin = each!(|axis| screen.low[axis].max(0.0).min(screen.high[axis]));
        let (mut depth, mut picture) = (depth_scale(screen), narrow_side(screen));
        let mut nearness = [0.0, 0.0, 0.0, 1.0];
        let mut axes = each!(|axis| [0, 1, 2, 3].map(|row| f64::from(row == axis)));
        if let Some(lens) = &lens {
            // Perspective squeezes the detail into the far end, so a share of the depth on the
            // screen could be most of it. And what lies outside the viewport isn't in the picture.
            (origin[2], depth) = (screen.high[2], depth.min(lens.model_depth));
            (picture, nearness, axes) = (picture.min(2.0), lens.nearness, lens.axes);
        }
        let full_depth = depth.max(size[2]);
        let unit = [width, width, full_depth].map(|x| binade(x).max(f64::MIN_POSITIVE));

        let noise = magnitude.map(|x| (x * f64::EPSILON).max(f64::from_bits(1)));
        // Four units reach across the whole figure.
        let in_units = |length: f64, axis: usize| (length / unit[axis]).min(4.0);
        let shift = |axis: [f64; 4], play: f64| {
            let [x, y, z] = each!(|k| play * (axis[k] - origin[k] * axis[3]) / unit[k]);
            [x, y, z, play * axis[3]].map(|x| x.abs().min(MAX_SHIFT).copysign(x))
        };
        let shifts = each!(|axis| shift(axes[axis], play[axis]));
        // The figure lies within two units of the origin.
        let max_shift =
            |k: usize| length(shifts.map(|shift| shift[k].abs() + 2.0 * shift[3].abs()));
        let [x, y, z, constant] = nearness;
        let constant = constant + dot([x, y, z], origin);
        let tolerance = Tolerance {
            screen: in_units(ROUNDING * width + noise[0].max(noise[1]), 0),
            crack: in_units(CRACK * picture, 0),
            min_depth: in_units(EQUAL_DEPTH * depth + ROUNDING * full_depth, 2),
            noise: in_units(2.0 * noise[2], 2),
            nearness: [x * unit[0], y * unit[1], z * unit[2], constant],
            shifts: (play != [0.0; 3]).then_some(shifts),
            max_shift: [0, 1, 2].each(max_shift),
        };
        Self {
            origin,
            unit,
            nearest: lens.map_or(f64::NEG_INFINITY, |_| -1.0),
            tolerance,
        }
    }

    pub(crate) fn enter(&self, screen: Vector) -> Vector {
        let offset = minus(screen, self.origin);
        each!(|axis| offset[axis] / self.unit[axis])
    }

    /// Rounding never takes a point back before the near plane.
    pub(crate) fn leave(&self, point: Vector) -> Vector {
        let [x, y, depth] = each!(|axis| point[axis] * self.unit[axis] + self.origin[axis]);
        [x, y, depth.max(self.nearest)]
    }

    /// A bias in these units. One past the figure's whole depth would only cost precision.
    pub(crate) fn bias(&self, line_bias: f64) -> f64 {
        (line_bias / self.unit[2]).clamp(-8.0, 8.0)
    }
}

/// The lesser of a figure's width and height, unless it lies along one line.
fn narrow_side(screen: Extent) -> f64 {
    let [width, height, _] = screen.size();
    let (narrow, wide) = (width.min(height), width.max(height));
    let is_line = narrow <= ROUNDING * wide;
    if is_line { wide } else { narrow }
}

/// A figure's size in depth, which need not be in the units of x and y.
pub(super) fn depth_scale(screen: Extent) -> f64 {
    let (side, magnitude) = (narrow_side(screen), screen.magnitude()[2]);
    // A flat figure at depth zero has only errors for depths, which give no scale.
    if magnitude <= EQUAL_DEPTH * side {
        return side;
    }
    screen.size()[2].max(magnitude.clamp(MIN_DEPTH * side, side))
}
