//! Floats and doubles, both held in doubles.

/// A precision, and the limits that the header gives for it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Precision {
    /// The step from 1 to the next number.
    pub epsilon: f64,
    /// The greatest magnitude of a vertex's coordinate.
    pub limit: f64,
    /// The least magnitude for which verdicts are promised to be exact.
    pub least: f64,
    /// The greatest such magnitude.
    pub most: f64,
    /// The least normal number.
    pub least_normal: f64,
}

impl Precision {
    /// `f32`.
    pub const FLOAT: Self = Self {
        epsilon: f32::EPSILON as f64,
        limit: 1e18_f32 as f64,
        least: f32::from_bits(1) as f64,
        most: f32::MAX as f64,
        least_normal: f32::MIN_POSITIVE as f64,
    };
    /// `f64`.
    pub const DOUBLE: Self = Self {
        epsilon: f64::EPSILON,
        limit: 1e70,
        least: 1e-70,
        most: 1e70,
        least_normal: f64::MIN_POSITIVE,
    };

    /// The nearest number, which may be infinite.
    pub fn narrowed(self, value: f64) -> f64 {
        match self == Self::FLOAT {
            true => (value as f32).into(),
            false => value,
        }
    }

    /// The nearest number for which verdicts are promised.
    pub fn rounded(self, value: f64) -> f64 {
        match value.abs() < self.least {
            true => 0.0_f64.copysign(value),
            false => self.narrowed(value.clamp(-self.most, self.most)),
        }
    }

    /// The number that lies some steps above or below, [`rounded`](Self::rounded).
    pub fn stepped(self, value: f64, steps: i32) -> f64 {
        let up = |x: f64, _| match self == Self::FLOAT {
            true => (x as f32).next_up().into(),
            false => x.next_up(),
        };
        let sign = if steps < 0 { -1.0 } else { 1.0 };
        self.rounded(sign * (0..steps.abs()).fold(sign * value, up))
    }
}
