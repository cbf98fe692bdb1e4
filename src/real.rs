//! The two floating-point types, and conversions that survive flush-to-zero.

use std::fmt::{Debug, LowerExp};
use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::array::Each;

/// `f32` or `f64`. No other type can implement it.
#[allow(private_bounds)]
pub trait Real: Float + Copy + Debug + Default + PartialOrd + Send + Sync + 'static {}

impl Real for f32 {}
impl Real for f64 {}

pub(crate) trait Float:
    Copy
    + 'static
    + Default
    + PartialOrd
    + LowerExp
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// An unsigned integer of the same size.
    type Bits: Copy + Debug + From<u32> + Into<u64>;

    /// The relative error of one rounding: `u` in docs/exactness.md.
    const ROUNDOFF: f64;
    /// The largest magnitude of a vertex's coordinate.
    const LIMIT: f64;
    const LARGEST: f64;
    /// Minus infinity, and infinity.
    const ENDS: [Self; 2];
    /// Sizes and lengths count as at least this, so that an error bound dwarfs a flushed input.
    const MIN_LENGTH: f64;
    /// A normal's component counts as at least this, for the same reason.
    const MIN_NORMAL: f64;
    /// Above the sum of all that one lane can lose to underflow.
    const UNDERFLOW: f64;

    /// Rounds to nearest.
    fn of(value: f64) -> Self;
    /// Exact, even where the CPU reads subnormal inputs as zero.
    fn widen(self) -> f64;
    /// The inverse of [`Self::widen`], exact even where the CPU flushes subnormal results to zero.
    fn narrow(value: f64) -> Self;
    /// As [`Self::widen`], but quicker, and a subnormal may become zero.
    fn into_f64(self) -> f64;
    /// Its bits.
    fn raw(self) -> u64;
    fn magnitude(self) -> Self;
    fn root(self) -> Self;
    /// Lets code that is generic in the precision choose by it.
    fn tagged<G: Generic>(value: G::Of<Self>) -> Precision<G::Of<f32>, G::Of<f64>>;
}

/// One thing for floats, or another for doubles.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Precision<F, D> {
    Floats(F),
    Doubles(D),
}

impl<F, D> Precision<F, D> {
    pub(crate) fn floats(&self) -> Option<&F> {
        match self {
            Self::Floats(floats) => Some(floats),
            Self::Doubles(_) => None,
        }
    }
}

/// A type that exists in each precision.
pub(crate) trait Generic {
    type Of<T: Float>;
}

/// Rows of numbers in doubles. It is exact, even where the CPU reads subnormal inputs as zero.
#[inline(always)]
pub(crate) fn widened<T: Float, const N: usize, const ROWS: usize>(
    rows: [&[T; N]; ROWS],
) -> [[f64; N]; ROWS] {
    #[cold]
    #[inline(never)]
    fn one_by_one<T: Float, const N: usize>(row: &[T; N]) -> [f64; N] {
        row.each(T::widen)
    }
    // Without its sign, and less one, a subnormal is below all other floats.
    let mut lowest = [u32::MAX; N];
    for row in rows {
        for (lowest, number) in lowest.iter_mut().zip(row) {
            *lowest = ((number.raw() as u32) << 1).wrapping_sub(1).min(*lowest);
        }
    }
    let is_subnormal = |bits: u32| bits < 2 * f32::MIN_POSITIVE.to_bits() - 1;
    let has_subnormal = (lowest.iter()).fold(false, |any, &bits| any | is_subnormal(bits));
    if size_of::<T>() == 4 && has_subnormal {
        return rows.each(one_by_one);
    }
    each!(rows, |row| row.each(T::into_f64))
}

/// The largest magnitude of a coordinate in doubles. A product of four such doesn't overflow.
pub(crate) const MAX_DOUBLE: f64 = 1e70;

/// 2 to a power from -1022 to 1023.
pub(crate) const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// The largest power of two that is at most the magnitude of a normal number.
pub(crate) const fn binade(value: f64) -> f64 {
    f64::from_bits(value.to_bits() & f64::INFINITY.to_bits())
}

/// `1.0 / binade(value)` with no division, for a magnitude from 2^-1022 to below 2^1023.
pub(crate) const fn inverse_binade(value: f64) -> f64 {
    f64::from_bits((0x7fe_u64 << 52).wrapping_sub(binade(value).to_bits()))
}

/// `a.min(b)` in one instruction, for numbers that aren't NaN.
#[inline(always)]
pub(crate) fn min<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

/// `a.max(b)` in one instruction, for numbers that aren't NaN.
#[inline(always)]
pub(crate) fn max<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// What is written alike for both.
macro_rules! alike {
    ($precision:ident, $bits:ty) => {
        type Bits = $bits;
        const ENDS: [Self; 2] = [Self::NEG_INFINITY, Self::INFINITY];

        fn of(value: f64) -> Self {
            value as Self
        }

        fn into_f64(self) -> f64 {
            self as f64
        }

        fn raw(self) -> u64 {
            self.to_bits() as u64
        }

        fn magnitude(self) -> Self {
            self.abs()
        }

        fn root(self) -> Self {
            self.sqrt()
        }

        fn tagged<G: Generic>(value: G::Of<Self>) -> Precision<G::Of<f32>, G::Of<f64>> {
            Precision::$precision(value)
        }
    };
}

impl Float for f32 {
    alike!(Floats, u32);

    const ROUNDOFF: f64 = power_of_two(-24);
    const LIMIT: f64 = 1e18;
    const LARGEST: f64 = f32::MAX as f64;
    const MIN_LENGTH: f64 = power_of_two(-56);
    const MIN_NORMAL: f64 = power_of_two(-40);
    const UNDERFLOW: f64 = power_of_two(-118);

    #[inline(always)]
    fn widen(self) -> f64 {
        const SMALLEST_NORMAL: u32 = f32::MIN_POSITIVE.to_bits();
        // Shifting out the sign keeps this test in integers: a float comparison would be fooled.
        let doubled = self.to_bits() << 1;
        if doubled.wrapping_sub(1) >= 2 * SMALLEST_NORMAL - 1 {
            return f64::from(self);
        }
        let magnitude = f64::from(doubled) * power_of_two(-150);
        f64::from_bits(magnitude.to_bits() | u64::from(self.to_bits() >> 31) << 63)
    }

    fn narrow(value: f64) -> Self {
        if value.abs() >= Self::MIN_POSITIVE.into() {
            return value as Self;
        }
        let units = (value.abs() * power_of_two(149)) as u32;
        Self::from_bits(units | u32::from(value.is_sign_negative()) << 31)
    }
}

impl Float for f64 {
    alike!(Doubles, u64);

    const ROUNDOFF: f64 = power_of_two(-53);
    const LIMIT: f64 = MAX_DOUBLE;
    const LARGEST: f64 = f64::MAX;
    const MIN_LENGTH: f64 = power_of_two(-480);
    const MIN_NORMAL: f64 = power_of_two(-400);
    const UNDERFLOW: f64 = power_of_two(-1014);

    fn widen(self) -> f64 {
        self
    }

    fn narrow(value: f64) -> Self {
        value
    }
}
