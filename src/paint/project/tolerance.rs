//! How far apart two things must be, in the frame's units, to count as apart.

use crate::paint::geometry::{Vector, dot, max, min};

#[derive(Clone, Copy)]
pub(crate) struct Tolerance {
    /// Overlaps on the screen that are thinner than this only touch.
    pub(crate) screen: f64,
    /// A gap between opaque faces that is thinner than this shows nothing. Zero if faces aren't opaque.
    pub(crate) crack: f64,
    /// Depths closer than this are equal anywhere.
    pub(crate) min_depth: f64,
    /// The rounding error of the projection, in the depth of the nearest point.
    pub(super) noise: f64,
    /// Gives the lowest w of the figure over the w of a point, which is linear on the screen.
    /// Perspective scales all errors by it.
    pub(super) nearness: [f64; 4],
    /// How the caller's tolerance along each axis of the model moves the nearest point: x, y and
    /// depth before the divide, and w. `None` if that tolerance is zero.
    pub(super) shifts: Option<[[f64; 4]; 3]>,
    /// The most that they move any point along each axis of the screen.
    pub(super) max_shift: Vector,
}

impl Tolerance {
    fn nearness(&self, point: Vector) -> f64 {
        let [x, y, z, constant] = self.nearness;
        min(max(dot([x, y, z], point) + constant, 0.0), 1.0)
    }

    /// Depths closer than this are equal at a point.
    pub(crate) fn depth_at(&self, point: Vector) -> f64 {
        self.min_depth + self.noise * self.nearness(point)
    }

    /// The most that [`Self::depth_at`] can be.
    pub(crate) fn max_depth(&self) -> f64 {
        self.min_depth + self.noise
    }

    /// Whether the caller gave a tolerance.
    pub(crate) fn has_play(&self) -> bool {
        self.shifts.is_some()
    }

    /// How much the caller's tolerance can change `normal . point`.
    #[inline]
    pub(crate) fn play(&self, normal: Vector, point: Vector) -> f64 {
        let Some(shifts) = &self.shifts else {
            return 0.0;
        };
        let offset = dot(normal, point);
        let changes = shifts.map(|[x, y, z, w]| (dot(normal, [x, y, z]) - offset * w).abs());
        (changes[0] + changes[1] + changes[2]) * self.nearness(point)
    }

    /// The most that [`Self::play`] can be anywhere.
    pub(crate) fn max_play(&self, normal: Vector) -> f64 {
        dot(normal.map(f64::abs), self.max_shift)
    }

    /// How far the caller's tolerance can move a point across the screen.
    pub(crate) fn screen_play(&self, point: Vector) -> f64 {
        self.play([1.0, 0.0, 0.0], point) + self.play([0.0, 1.0, 0.0], point)
    }
}
