//! The map between a true ray's `t` and a rounded one's.

use crate::exact::Estimate;
use crate::real::Float;

/// Where a rounded ray has `t`, the true one has `(t + start) / rate`.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    start: f64,
    /// A power of two.
    rate: f64,
    /// Whether the filter's `t`, `u` and `v` keep the bounds promised for the true ray.
    pub(super) is_faithful: bool,
    is_same: bool,
}

impl Clock {
    pub(crate) const SAME: Self = Self {
        start: 0.0,
        rate: 1.0,
        is_faithful: true,
        is_same: true,
    };

    #[inline(always)]
    pub(super) fn new(start: f64, rate: f64, is_faithful: bool) -> Self {
        Self {
            start,
            rate,
            is_faithful,
            is_same: false,
        }
    }

    #[inline(always)]
    pub(crate) fn is_same(&self) -> bool {
        self.is_same
    }

    /// How far `start` may be from where the origin was truly moved to.
    #[inline(always)]
    pub(super) fn error(&self) -> f64 {
        8.0 * f64::ROUNDOFF * self.start.abs()
    }

    /// A true `t` on this clock.
    #[inline(always)]
    pub(super) fn read(&self, t: Estimate) -> Estimate {
        if self.is_same {
            return t;
        }
        let value = t.value * self.rate - self.start;
        let error =
            t.error * self.rate + self.error() + 4.0 * f64::ROUNDOFF * value.abs() + f64::UNDERFLOW;
        Estimate {
            value: value.clamp(-f64::MAX, f64::MAX),
            error,
        }
    }

    #[inline(always)]
    pub(super) fn true_t(&self, t: f64) -> f64 {
        (t + self.start) / self.rate
    }
}
