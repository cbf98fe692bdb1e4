//! Ordinary inputs on which floats can't decide, so that an exact tracer may fall off a cliff.
//!
//! Each comes with about as many rays as a picture of a given side has. They run from `t = 0` to
//! infinity, and ask for the nearest hit.

pub mod meshes;
pub mod scenes;
pub mod terrain;

use crate::vector::{along, scaled};

/// A motion of a whole input, with its rays, by numbers that aren't round.
#[derive(Clone, Copy, Debug)]
pub struct Pose {
    /// For tables and messages.
    pub name: &'static str,
    /// No plane stays perpendicular to an axis.
    pub turned: bool,
    mirrored: bool,
    moved: bool,
}

/// The first leaves an input as it is.
pub const POSES: [Pose; 5] = [
    Pose::new("plain", [false, false, false]),
    Pose::new("turned", [true, false, false]),
    Pose::new("mirrored", [false, true, false]),
    Pose::new("moved", [false, false, true]),
    Pose::new("all three", [true, true, true]),
];

impl Pose {
    const fn new(name: &'static str, [turned, mirrored, moved]: [bool; 3]) -> Self {
        Self {
            name,
            turned,
            mirrored,
            moved,
        }
    }

    fn direction(self, mut vector: [f64; 3]) -> [f64; 3] {
        if self.mirrored {
            vector[0] = -vector[0];
        }
        if self.turned {
            for (i, j, angle) in [(0, 1, 0.6137_f64), (1, 2, 0.3719)] {
                let ((sin, cos), a, b) = (angle.sin_cos(), vector[i], vector[j]);
                (vector[i], vector[j]) = (cos * a - sin * b, sin * a + cos * b);
            }
        }
        vector
    }

    fn point(self, point: [f64; 3]) -> [f64; 3] {
        let shift = scaled([13.37, -7.219, 3.473], f64::from(self.moved));
        along(self.direction(point), shift, 1.0)
    }
}

/// The centres of `side` by `side` pixels on the unit square, in tiles.
fn pixels(side: usize) -> Vec<[f32; 2]> {
    let centre = |n: usize| [n % side, n / side].map(|n| (n as f32 + 0.5) / side as f32);
    crate::meshes::in_tiles(&Vec::from_iter((0..side * side).map(centre)))
}
