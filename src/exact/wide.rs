//! Exact sums of products of doubles, in a wide integer.
//!
//! Unlike a floating-point expansion, it can't overflow or underflow, and flush-to-zero can't
//! touch it.

use crate::real::power_of_two;
use crate::work::{self, Step};

/// `fraction * 2^exponent`: a double with a wider range. `fraction` is zero or a normal number.
#[derive(Clone, Copy)]
pub(crate) struct Scaled {
    pub(crate) fraction: f64,
    pub(crate) exponent: i32,
}

impl Scaled {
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
    #[inline]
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

/// A finite double's magnitude, as `integer * 2^exponent`.
#[inline]
fn split(value: f64) -> (u64, i32) {
    let (field, fraction) = (value.to_bits() >> 52 & 0x7ff, value.to_bits() << 12 >> 12);
    match field {
        0 => (fraction, -1074),
        _ => (fraction | 1 << 52, field as i32 - 1075),
    }
}

/// Limbs for a product of four 53-bit integers, shifted by up to 63 bits.
const PRODUCT_LIMBS: usize = 5;
/// The exponents of four doubles span less than `4 * 2046` bits.
const SUM_LIMBS: usize = 4 * 2046 / 64 + 1 + PRODUCT_LIMBS;

/// The sum of the terms, each the product of its factors. The sign is exact, and the value is
/// rounded once, from its leading 64 bits or more.
#[inline(never)]
pub(crate) fn sum<const FACTORS: usize>(terms: &[[f64; FACTORS]]) -> Scaled {
    const { assert!(FACTORS <= 4) };
    work::count(Step::Exact);
    let exponent = |term: &[f64; FACTORS]| term.iter().map(|&x| split(x).1).sum::<i32>();
    let terms = terms
        .iter()
        .filter(|term| term.iter().all(|&x| split(x).0 != 0));
    let range = |(low, high): (i32, i32), e: i32| (low.min(e), high.max(e));
    let (low, high) = (terms.clone().map(exponent)).fold((i32::MAX, i32::MIN), range);
    if low > high {
        return 0.0.into();
    }

    // A shifted product leaves 45 bits of its top limb free, for carries and the sign.
    let mut limbs = [0; SUM_LIMBS];
    let total = &mut limbs[..(high - low) as usize / 64 + PRODUCT_LIMBS];
    for term in terms {
        let shift = (exponent(term) - low) as usize;
        let mut product = [0; PRODUCT_LIMBS];
        product[0] = 1 << (shift % 64);
        for (used, &factor) in term.iter().enumerate() {
            multiply(&mut product[..used + 2], split(factor).0);
        }
        let negative = term.iter().fold(0, |signs, x| signs ^ x.to_bits()) >> 63 != 0;
        accumulate(&mut total[shift / 64..], &product, negative);
    }
    round(total, low)
}

#[inline(always)]
fn multiply(limbs: &mut [u64], factor: u64) {
    let mut carry = 0;
    for limb in limbs {
        carry += u128::from(*limb) * u128::from(factor);
        *limb = carry as u64;
        carry >>= 64;
    }
}

/// Adds or subtracts, in two's complement.
#[inline(always)]
fn accumulate(total: &mut [u64], product: &[u64], negative: bool) {
    let flip = u64::from(negative).wrapping_neg();
    let mut carry = u128::from(negative);
    for (place, limb) in total.iter_mut().enumerate() {
        carry += u128::from(*limb) + u128::from(product.get(place).unwrap_or(&0) ^ flip);
        *limb = carry as u64;
        carry >>= 64;
    }
}

fn round(total: &mut [u64], exponent: i32) -> Scaled {
    let negative = total[total.len() - 1] >> 63 != 0;
    if negative {
        total.iter_mut().for_each(|limb| *limb = !*limb);
        accumulate(total, &[1], false);
    }
    let top = total
        .iter()
        .rposition(|&limb| limb != 0)
        .unwrap_or(0)
        .max(1);
    let magnitude = (u128::from(total[top]) << 64 | u128::from(total[top - 1])) as f64;
    Scaled {
        fraction: if negative { -magnitude } else { magnitude },
        exponent: exponent + 64 * (top as i32 - 1),
    }
}
