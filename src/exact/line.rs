//! A ray's line and triangles as the caller gave them, with nothing rounded.

use wide::bytemuck::cast;
use wide::{u32x4, u64x4};

use super::affine::{Affine, Placement};
use crate::Each;
use crate::real::Precision::{Doubles, Floats};
use crate::real::{Float, Generic, Precision, power_of_two, widened};
use crate::vector::{Vector, minus, widen};

/// From this magnitude to its inverse, no product of three differences overflows or underflows.
pub(super) const MIN_MODERATE: f64 = power_of_two(-240);

/// The points `origin + t * direction`. All numbers are finite.
#[derive(Clone, Copy)]
pub(crate) struct Line {
    pub(crate) origin: Vector,
    /// Rounded once, if there is a `point`.
    pub(crate) direction: Vector,
    /// The point at `t = 1`, where that defines the direction.
    pub(crate) point: Option<Vector>,
    pub(super) is_moderate: bool,
}

impl Line {
    #[inline(always)]
    pub(crate) fn new<T: Float>(origin: [T; 3], second: [T; 3], to_point: bool) -> Self {
        let is_moderate = are_moderate(&[origin, second]);
        let (origin, second) = (widen(origin), widen(second));
        let point = to_point.then_some(second);
        Self {
            origin,
            direction: point.map_or(second, |point| minus(point, origin)),
            point,
            is_moderate,
        }
    }
}

/// Four triangles.
pub(crate) struct Quad<'a> {
    pub(crate) corners: CornerRows<'a>,
    pub(crate) ids: [u32; 4],
    /// In a scene, the instance's place in the caller's array.
    pub(crate) instance: Option<u32>,
    pub(crate) placement: Option<&'a Placement>,
}

/// By corner, axis and lane.
type Rows<'a, T> = [[&'a [T; 4]; 3]; 3];
pub(crate) type CornerRows<'a> = Precision<Rows<'a, f32>, Rows<'a, f64>>;

impl<'a> Generic for CornerRows<'a> {
    type Of<T: Float> = Rows<'a, T>;
}

/// A point in the precision in which it was given.
type GivenPoint = Precision<[f32; 3], [f64; 3]>;

impl CornerRows<'_> {
    /// Exact, even where the CPU reads subnormal inputs as zero.
    #[inline(always)]
    pub(crate) fn widened(&self) -> [[[f64; 4]; 3]; 3] {
        match *self {
            Self::Floats([[a, b, c], [d, e, f], [g, h, i]]) => {
                cast(widened([a, b, c, d, e, f, g, h, i]))
            }
            Self::Doubles(rows) => rows.each(|corner| corner.each(|row| *row)),
        }
    }

    /// [`Self::holding`], for a point that may not be in their precision.
    #[inline(always)]
    pub(crate) fn holding_exactly(&self, point: Vector) -> u32 {
        let Self::Floats(_) = self else {
            return self.holding(Doubles(point));
        };
        // One that would be subnormal is passed over, which is safe.
        let narrow = point.each(f32::of);
        let is_exact = |axis: usize| f64::from(narrow[axis]).to_bits() == point[axis].to_bits();
        self.holding(Floats(narrow)) * u32::from(is_exact(0) & is_exact(1) & is_exact(2))
    }

    #[inline(always)]
    pub(crate) fn point(&self, corner: usize, lane: usize) -> GivenPoint {
        match self {
            Self::Floats(rows) => Floats(rows[corner % 3].each(|row| row[lane % 4])),
            Self::Doubles(rows) => Doubles(rows[corner % 3].each(|row| row[lane % 4])),
        }
    }

    /// A bit for each triangle that has a corner with the very bits of a point.
    #[inline(always)]
    pub(crate) fn holding(&self, point: GivenPoint) -> u32 {
        macro_rules! compared {
            ($corners:ident, $point:ident as $lanes:ty) => {{
                let point = $point.each(|x| <$lanes>::splat(x.to_bits()));
                let [a, b, c] = $corners.each(|rows| {
                    let [x, y, z] =
                        each!(|axis| cast::<_, $lanes>(*rows[axis]).simd_eq(point[axis]));
                    x & y & z
                });
                (a | b | c).to_bitmask()
            }};
        }
        match (self, point) {
            (Floats(corners), Floats(point)) => compared!(corners, point as u32x4),
            (Doubles(corners), Doubles(point)) => compared!(corners, point as u64x4),
            _ => 0,
        }
    }

    /// A bit for each triangle whose corners have the very same bits on an axis.
    #[inline(always)]
    pub(super) fn level_on(&self, axis: usize) -> u32 {
        macro_rules! compared {
            ($corners:ident as $lanes:ty) => {{
                let [a, b, c] = each!(|k| cast::<_, $lanes>(*$corners[k][axis]));
                (a.simd_eq(b) & a.simd_eq(c)).to_bitmask()
            }};
        }
        match self {
            Self::Floats(corners) => compared!(corners as u32x4),
            Self::Doubles(corners) => compared!(corners as u64x4),
        }
    }

    #[inline(always)]
    pub(super) fn coordinate(&self, corner: usize, axis: usize, lane: usize) -> f64 {
        match self {
            Self::Floats(rows) => rows[corner][axis][lane % 4].widen(),
            Self::Doubles(rows) => rows[corner][axis][lane % 4],
        }
    }
}

/// One triangle of a [`Quad`].
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub(crate) corners: [Vector; 3],
    pub(crate) id: u32,
    pub(crate) instance: Option<u32>,
    pub(crate) placement: Option<&'a Placement>,
}

impl Placed<'_> {
    #[inline(always)]
    pub(crate) fn transform(&self) -> Affine {
        match self.placement {
            Some(placement) => placement.transform(),
            None => Affine::IDENTITY,
        }
    }

    /// All of a scene's numbers are floats.
    #[inline(always)]
    pub(super) fn is_moderate(&self) -> bool {
        self.instance.is_some() || are_moderate(&self.corners)
    }
}

impl<'a> Quad<'a> {
    /// Triangles of no instance.
    pub(crate) fn new<T: Float>(rows: Rows<'a, T>, ids: [u32; 4]) -> Self {
        Self {
            corners: T::tagged::<CornerRows<'a>>(rows),
            ids,
            instance: None,
            placement: None,
        }
    }

    /// The lower wins a tie.
    pub(crate) fn label(&self, lane: usize) -> u64 {
        u64::from(self.instance.unwrap_or(0)) << 32 | u64::from(self.ids[lane % 4])
    }

    #[inline(always)]
    pub(crate) fn triangle(&self, lane: usize) -> Placed<'a> {
        self.triangle_by(lane, f32::widen)
    }

    /// [`Self::triangle`] with another widening. `f64::from` is quicker, but may flush a subnormal to zero.
    #[inline(always)]
    pub(crate) fn triangle_by(&self, lane: usize, widen: impl Fn(f32) -> f64) -> Placed<'a> {
        Placed {
            corners: match self.corners {
                Floats(rows) => each!(|k| rows[k].each(|row| widen(row[lane % 4]))),
                Doubles(rows) => each!(|k| rows[k].each(|row| row[lane % 4])),
            },
            id: self.ids[lane % 4],
            instance: self.instance,
            placement: self.placement,
        }
    }
}

/// Whether estimates in double can be trusted on these points. On floats they always can.
#[inline(always)]
pub(crate) fn are_moderate<T: Float>(points: &[[T; 3]]) -> bool {
    // In integers, without the sign, a subnormal can't pass for zero.
    let [low, high] = [MIN_MODERATE, 1.0 / MIN_MODERATE].each(|x| x.to_bits() << 1);
    let moderate = |bits: u64| (bits.wrapping_sub(1) >= low - 1) & (bits <= high);
    let numbers = points.as_flattened().iter();
    size_of::<T>() == 4 || numbers.fold(true, |all, x| all & moderate(x.widen().to_bits() << 1))
}

/// False for a subnormal, even where the CPU reads it as zero.
pub(crate) fn is_zero(value: f64) -> bool {
    // Without the barrier the compiler may turn this back into a comparison of floats.
    value == 0.0 && std::hint::black_box(value.to_bits()) << 1 == 0
}
