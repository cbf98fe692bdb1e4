//! Exact sums and products of doubles, in wide integers on the stack.
//!
//! Unlike floating-point expansions, they can't overflow or underflow, and flush-to-zero can't
//! touch them. A limb is a digit of 64 bits.

use std::cell::Cell;
use std::cmp::Ordering;
use std::mem::MaybeUninit;
use std::ops::{Add, Mul, Sub};

pub(crate) use super::scaled::Scaled;
use super::scaled::split;
use crate::vector::{Vector, minus};

/// A difference of any two doubles takes 34 limbs. The largest job, which compares two quotients of
/// determinants of such differences, then holds under 1,600 at once.
const LIMBS: usize = 2048;

/// A difference of floats takes at most 12, even once a matrix of floats has moved them.
const LIMBS_FOR_FLOATS: usize = 800;

type Limb = Cell<MaybeUninit<u64>>;

/// Room for [`Big`] numbers, handed out in order.
pub(crate) struct Arena<Limbs: ?Sized = [Limb]> {
    used: Cell<usize>,
    /// All below this are initialised.
    cleared: Cell<usize>,
    limbs: Limbs,
}

/// A number held exactly: `limbs * 2^(64 * exponent)`. Neither end limb is zero.
#[derive(Clone, Copy)]
pub(crate) struct Big<'a> {
    arena: &'a Arena,
    limbs: &'a [Cell<u64>],
    exponent: i32,
    negative: bool,
}

/// Runs a job on any doubles.
#[inline(never)]
pub(crate) fn with_arena<R>(job: impl FnOnce(&Arena) -> R) -> R {
    job(&Arena::<[Limb; LIMBS]>::new())
}

/// Runs a job whose inputs are all floats, in less of the stack.
#[inline(never)]
pub(crate) fn with_arena_for_floats<R>(job: impl FnOnce(&Arena) -> R) -> R {
    job(&Arena::<[Limb; LIMBS_FOR_FLOATS]>::new())
}

impl<const N: usize> Arena<[Limb; N]> {
    #[inline(always)]
    fn new() -> Self {
        count!(Exact);
        let mut arena = MaybeUninit::<Self>::uninit();
        let place = arena.as_mut_ptr();
        // SAFETY: the other field may be uninitialised. Built as a value, it would be copied whole.
        unsafe {
            (&raw mut (*place).used).write(Cell::new(0));
            (&raw mut (*place).cleared).write(Cell::new(0));
            arena.assume_init()
        }
    }
}

impl Arena {
    /// `count` limbs with whatever they last held.
    #[inline]
    fn take(&self, count: usize) -> &[Cell<u64>] {
        let (start, end) = (self.used.get(), self.used.get() + count);
        let limbs = &self.limbs[start..end];
        if end > self.cleared.get() {
            let cleared = (end + 64).min(self.limbs.len());
            for limb in &self.limbs[self.cleared.replace(cleared)..cleared] {
                limb.set(MaybeUninit::new(0));
            }
        }
        self.used.set(end);
        // SAFETY: they are initialised, and `Cell` and `MaybeUninit` keep the layout of a `u64`.
        unsafe { std::slice::from_raw_parts(limbs.as_ptr().cast(), count) }
    }

    /// A finite double.
    pub(crate) fn of(&self, value: f64) -> Big<'_> {
        let ((integer, exponent), limbs) = (split(value), self.take(2));
        let shifted = u128::from(integer) << (exponent & 63);
        limbs[0].set(shifted as u64);
        limbs[1].set((shifted >> 64) as u64);
        self.trimmed(limbs, exponent >> 6, value.is_sign_negative())
    }

    pub(crate) fn vector(&self, [x, y, z]: Vector) -> [Big<'_>; 3] {
        [self.of(x), self.of(y), self.of(z)]
    }

    /// Keeps the result of `work`, and frees all else that it made.
    #[inline]
    pub(crate) fn keep<'a>(&'a self, work: impl FnOnce() -> Big<'a>) -> Big<'a> {
        let mark = self.used.get();
        let result = work();
        self.used.set(mark);
        let limbs = self.take(result.limbs.len());
        // The result lies wholly before these limbs, or starts no earlier than they do.
        for (to, from) in limbs.iter().zip(result.limbs) {
            to.set(from.get());
        }
        Big { limbs, ..result }
    }

    #[inline]
    fn trimmed<'a>(&'a self, limbs: &'a [Cell<u64>], exponent: i32, negative: bool) -> Big<'a> {
        let (mut limbs, mut exponent) = (limbs, exponent);
        while let [rest @ .., top] = limbs
            && top.get() == 0
        {
            limbs = rest;
        }
        while let [bottom, rest @ ..] = limbs
            && bottom.get() == 0
        {
            (limbs, exponent) = (rest, exponent + 1);
        }
        Big {
            arena: self,
            limbs,
            exponent,
            negative,
        }
    }
}

impl Big<'_> {
    pub(crate) fn sign(self) -> Ordering {
        match (self.limbs.is_empty(), self.negative) {
            (true, _) => Ordering::Equal,
            (_, true) => Ordering::Less,
            _ => Ordering::Greater,
        }
    }

    /// Rounded once, from the leading 64 bits or more.
    pub(crate) fn rounded(self) -> Scaled {
        if self.limbs.is_empty() {
            return 0.0.into();
        }
        let top = self.end() - 1;
        let magnitude = (u128::from(self.limb(top)) << 64 | u128::from(self.limb(top - 1))) as f64;
        Scaled {
            fraction: if self.negative { -magnitude } else { magnitude },
            exponent: 64 * (top - 1),
        }
    }

    /// The place above the leading limb.
    fn end(self) -> i32 {
        self.exponent + self.limbs.len() as i32
    }

    fn limb(self, place: i32) -> u64 {
        let index = (place - self.exponent) as usize;
        self.limbs.get(index).map_or(0, Cell::get)
    }
}

impl Add for Big<'_> {
    type Output = Self;

    #[inline(never)]
    fn add(self, other: Self) -> Self {
        if self.limbs.is_empty() {
            return other;
        } else if other.limbs.is_empty() {
            return self;
        }
        let low = self.exponent.min(other.exponent);
        let end = self.end().max(other.end());
        let total = self.arena.take((end - low) as usize + 1);
        // Unlike signs subtract, in two's complement. The top limb is there for a carry or the sign.
        let subtracts = self.negative != other.negative;
        let flip = u64::from(subtracts).wrapping_neg();
        let mut carry = u128::from(subtracts);
        for (limb, place) in total.iter().zip(low..) {
            carry += u128::from(self.limb(place)) + u128::from(other.limb(place) ^ flip);
            limb.set(carry as u64);
            carry >>= 64;
        }
        let turned = subtracts && carry == 0;
        if turned {
            let mut carry = true;
            for limb in total {
                let negated;
                (negated, carry) = (!limb.get()).overflowing_add(carry.into());
                limb.set(negated);
            }
        }
        self.arena.trimmed(total, low, self.negative != turned)
    }
}

impl Sub for Big<'_> {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        let negative = !other.negative;
        self + Self { negative, ..other }
    }
}

impl Mul for Big<'_> {
    type Output = Self;

    #[inline(never)]
    fn mul(self, other: Self) -> Self {
        if self.limbs.is_empty() {
            return self;
        }
        let product = self.arena.take(self.limbs.len() + other.limbs.len());
        for (row, factor) in self.limbs.iter().enumerate() {
            let mut carry = 0;
            for (limb, digit) in product[row..].iter().zip(other.limbs) {
                let before = if row == 0 { 0 } else { limb.get() };
                carry += u128::from(factor.get()) * u128::from(digit.get()) + u128::from(before);
                limb.set(carry as u64);
                carry >>= 64;
            }
            product[row + other.limbs.len()].set(carry as u64);
        }
        let exponent = self.exponent + other.exponent;
        let negative = self.negative != other.negative;
        self.arena.trimmed(product, exponent, negative)
    }
}

pub(crate) fn normal<'a>([a, b, c]: [[Big<'a>; 3]; 3]) -> [Big<'a>; 3] {
    cross(minus(b, a), minus(c, a))
}

pub(crate) fn cross<'a>(a: [Big<'a>; 3], b: [Big<'a>; 3]) -> [Big<'a>; 3] {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[0].arena.keep(|| a[i] * b[j] - a[j] * b[i]))
}

pub(crate) fn dot<'a>(a: [Big<'a>; 3], b: [Big<'a>; 3]) -> Big<'a> {
    a[0].arena.keep(|| a[0] * b[0] + a[1] * b[1] + a[2] * b[2])
}
