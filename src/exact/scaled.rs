//! Doubles with a wider range of exponents.

use std::cmp::Ordering;

use crate::real::power_of_two;

/// `fraction * 2^exponent`: a double with a wider range. `fraction` is zero or a normal number.
#[derive(Clone, Copy)]
pub(crate) struct Scaled {
    pub(crate) fraction: f64,
    pub(crate) exponent: i32,
}

impl Scaled {
    pub(crate) fn sign(self) -> Ordering {
        sign(self.fraction)
    }

    /// Overflows to infinity, and underflows toward zero.
    #[inline]
    pub(crate) fn to_f64(self) -> f64 {
        let (mut value, mut left) = (self.fraction, self.exponent);
        while left != 0 {
            let step = left.clamp(-1000, 1000);
            value *= power_of_two(step);
            left -= step;
        }
        value
    }

    /// The exponent of the leading bit; very low for zero.
    pub(crate) fn magnitude(self) -> i32 {
        match self.fraction == 0.0 {
            true => i32::MIN / 2,
            false => self.exponent + split(self.fraction).1 + 52,
        }
    }

    /// The value times `2^shift`.
    #[inline]
    pub(crate) fn shifted(self, shift: i32) -> f64 {
        let exponent = self.exponent + shift;
        Self { exponent, ..self }.to_f64()
    }

    /// The quotient by a number that isn't zero.
    #[inline]
    pub(crate) fn over(self, divisor: Self) -> f64 {
        if self.exponent == divisor.exponent {
            return self.fraction / divisor.fraction;
        }
        // With the divisor just below 1, the dividend overflows only if the quotient does.
        let shift = -divisor.magnitude() - 1;
        self.shifted(shift) / divisor.shifted(shift)
    }
}

impl From<f64> for Scaled {
    #[inline]
    fn from(fraction: f64) -> Self {
        let exponent = 0;
        Self { fraction, exponent }
    }
}

pub(crate) fn sign(value: f64) -> Ordering {
    (value > 0.0).cmp(&(value < 0.0))
}

/// A finite double's magnitude, as `integer * 2^exponent`.
pub(super) fn split(value: f64) -> (u64, i32) {
    let (field, fraction) = (value.to_bits() >> 52 & 0x7ff, value.to_bits() << 12 >> 12);
    match field {
        0 => (fraction, -1074),
        _ => (fraction | 1 << 52, field as i32 - 1075),
    }
}

/// Whether `a * b` loses nothing. It counts bits, since a C library's `fma` may be wrong.
#[inline]
pub(super) fn is_exact_product(a: f64, b: f64) -> bool {
    let [p, q] = [a, b].map(|x| split(x).0);
    let odd_part = |integer: u64| u128::from(integer >> integer.trailing_zeros());
    p == 0 || q == 0 || (odd_part(p) * odd_part(q) < 1 << 53 && (a * b).is_normal())
}

#[test]
fn a_product_is_exact_only_if_its_bits_fit() {
    let [a, b] = [0x3ff2_aaea_76af_3267, 0x3ff7_0f4b_b525_c957].map(f64::from_bits);
    assert!(!is_exact_product(a, b) && !is_exact_product(a, 3.0) && is_exact_product(a, -0.25));
    assert!(is_exact_product(0.1_f32.into(), 0.3_f32.into()) && is_exact_product(-0.0, a));
    assert!(!is_exact_product(power_of_two(-600), power_of_two(-600)));
}
