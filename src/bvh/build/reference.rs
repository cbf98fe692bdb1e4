//! References: the primitives' boxes, in the form that a build sorts.

use std::mem::MaybeUninit;

use wide::f32x4;

use crate::array::fill;
use crate::bvh::primitives::Place;
use crate::memory::Pages;
use crate::options::chunk_size;
use crate::real::{binade, max, power_of_two};
use crate::simd::{Isa, Lanes, Portable};
use crate::{Build, Result};

/// A reference's size grows by this much when its area doubles.
pub(super) const OCTAVE: f32 = 128.0;
/// The size of an idle reference. Any other's is at least 1.
pub(super) const IDLE: f32 = -1.0;

/// The low corner negated, a spare lane, the high corner and another spare lane. So a union is one
/// maximum. A reference keeps its number in the first spare lane, and its size in the second.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct Bounds(pub(super) [f32; 8]);

impl Bounds {
    pub(super) const EMPTY: Self = Self([f32::NEG_INFINITY; 8]);

    fn reference(Place { bounds, idle }: Place, number: u32) -> Self {
        let ([a, b, c], [x, y, z]) = (bounds.low, bounds.high);
        // A float's bits grow as its logarithm.
        let area = (x - a) * ((y - b) + (z - c)) + (y - b) * (z - c);
        let size = f32::from((area.to_bits() >> 16) as u16 & 0x7fff) + 1.0;
        let size = if idle { IDLE } else { size };
        // As a float this is normal, and too small to change a size that it is taken from.
        let number = f32::from_bits(f32::MIN_POSITIVE.to_bits() + number);
        Self([-a, -b, -c, number, x, y, z, size])
    }

    pub(super) fn number(&self) -> u32 {
        self.0[3].to_bits() - f32::MIN_POSITIVE.to_bits()
    }

    #[inline(always)]
    pub(super) fn lanes<I: Isa>(&self) -> I::F32x8 {
        Lanes::load(&self.0)
    }

    #[inline(always)]
    pub(super) fn union<I: Isa>(&self, other: &Self) -> Self {
        Self(self.lanes::<I>().max(other.lanes::<I>()).to_array())
    }

    #[inline(always)]
    pub(super) fn of_all<I: Isa>(boxes: &[Self]) -> Self {
        let mut all = Self::EMPTY.lanes::<I>();
        for one in boxes {
            all = all.max(one.lanes::<I>());
        }
        Self(all.to_array())
    }

    #[inline(always)]
    fn halves(&self) -> [f32x4; 2] {
        wide::bytemuck::cast(self.0)
    }

    /// Its lengths, in the first three lanes.
    #[inline(always)]
    pub(super) fn extent(&self) -> f32x4 {
        self.halves()[1] + self.halves()[0]
    }

    /// Where it lies on the four axes along which a set is split: twice its centre, and its size.
    #[inline(always)]
    pub(super) fn key(&self) -> f32x4 {
        self.halves()[1] - self.halves()[0]
    }
}

/// Measures half surface areas in floats, in a unit where they neither overflow nor vanish.
#[derive(Clone, Copy)]
pub(super) struct Meter(f32x4);

impl Meter {
    /// For boxes within `bounds`. An area is below 2^84, and so its cost is below 2^112.
    #[inline(always)]
    pub(super) fn within(bounds: &Bounds) -> Self {
        let [x, y, z, _] = bounds.extent().to_array();
        let longest = max(f64::from(max(x, max(y, z))), power_of_two(-80));
        Self(f32x4::splat((power_of_two(40) / binade(longest)) as f32))
    }

    #[inline(always)]
    fn scaled(self, lengths: f32x4) -> f32x4 {
        (lengths * self.0).fast_max(f32x4::splat(power_of_two(-55) as f32))
    }

    pub(super) fn area(self, bounds: &Bounds) -> f32 {
        let [x, y, z, _] = self.scaled(bounds.extent()).to_array();
        x * (y + z) + y * z
    }

    #[inline(always)]
    pub(super) fn areas(self, [a, b, c, d]: &[Bounds; 4]) -> f32x4 {
        let [x, y, z, _] = f32x4::transpose([a.extent(), b.extent(), c.extent(), d.extent()]);
        let (x, y, z) = (self.scaled(x), self.scaled(y), self.scaled(z));
        x * (y + z) + y * z
    }
}

/// The bounds of a set of references, and of their keys.
#[derive(Clone, Copy)]
pub(super) struct Spread {
    pub(super) bounds: Bounds,
    pub(super) low: f32x4,
    pub(super) high: f32x4,
}

impl Spread {
    pub(super) const EMPTY: Self = Self {
        bounds: Bounds::EMPTY,
        low: f32x4::splat(f32::INFINITY),
        high: f32x4::splat(f32::NEG_INFINITY),
    };

    /// Of one reference in each `stride`.
    #[inline(always)]
    pub(super) fn sampled<I: Isa>(_: I, references: &[Bounds], stride: usize) -> Self {
        let mut bounds = Bounds::EMPTY.lanes::<I>();
        let (mut low, mut high) = (Self::EMPTY.low, Self::EMPTY.high);
        for one in references.iter().step_by(stride) {
            bounds = bounds.max(one.lanes::<I>());
            (low, high) = (low.fast_min(one.key()), high.fast_max(one.key()));
        }
        let bounds = Bounds(bounds.to_array());
        Self { bounds, low, high }
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union::<Portable>(&other.bounds),
            low: self.low.fast_min(other.low),
            high: self.high.fast_max(other.high),
        }
    }
}

/// [`crate::bvh::Primitives::place`].
pub(super) type Placer<'a> = dyn Fn(usize, &mut [Place]) + Sync + 'a;

/// A reference for each primitive, in order.
#[allow(unsafe_code)]
pub(super) fn gather(
    count: usize,
    place: &Placer<'_>,
    build: &Build<'_>,
) -> Result<(Pages<Bounds>, Spread)> {
    let (mut references, size) = (Pages::with_capacity(count)?, chunk_size(count));
    let chunks = references.spare_capacity_mut().chunks_mut(size).enumerate();
    let spreads = build.map(chunks, |(index, chunk)| {
        let first = index * size;
        Ok(dispatch!(|isa| gather_chunk(isa, first, chunk, place)))
    })?;
    // SAFETY: `map` has run each task to its end, and each has filled its chunk.
    unsafe { references.set_len(count) };
    let spread = spreads.into_iter().fold(Spread::EMPTY, Spread::union);
    Ok((references, spread))
}

#[inline(always)]
fn gather_chunk<I: Isa>(
    isa: I,
    first: usize,
    chunk: &mut [MaybeUninit<Bounds>],
    place: &Placer<'_>,
) -> Spread {
    const BATCH: usize = 64;
    let (mut places, mut spread) = ([Place::nowhere(0); BATCH], Spread::EMPTY);
    for (first, slots) in (first..).step_by(BATCH).zip(chunk.chunks_mut(BATCH)) {
        let count = slots.len();
        place(first, &mut places[..count]);
        let reference = inlined!(|k: usize| Bounds::reference(places[k], (first + k) as u32));
        spread = spread.union(Spread::sampled(isa, fill(slots, count, reference), 1));
    }
    spread
}
