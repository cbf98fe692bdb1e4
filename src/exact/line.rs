//! A ray's line and triangles as the caller gave them, with nothing rounded.

use wide::bytemuck::cast;
use wide::{u32x4, u64x4};

use super::Affine;
use crate::array::Each;
use crate::real::{Float, power_of_two};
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
        Self {
            origin,
            direction: if to_point {
                minus(second, origin)
            } else {
                second
            },
            point: to_point.then_some(second),
            is_moderate,
        }
    }
}

/// Four triangles.
pub(crate) struct Quad<'a> {
    pub(crate) corners: Corners<'a>,
    pub(crate) ids: [u32; 4],
    pub(crate) placement: Option<&'a Placement>,
}

/// By corner, axis and lane.
#[derive(Clone, Copy)]
pub(crate) enum Corners<'a> {
    Floats([[&'a [f32; 4]; 3]; 3]),
    Doubles([[&'a [f64; 4]; 3]; 3]),
}

/// A point in the precision in which it was given.
#[derive(Clone, Copy)]
pub(crate) enum Point {
    Floats([f32; 3]),
    Doubles([f64; 3]),
}

impl Corners<'_> {
    /// Exact, even where the CPU reads subnormal inputs as zero.
    #[inline(always)]
    pub(super) fn widened(&self) -> [[[f64; 4]; 3]; 3] {
        let rows = match self {
            Self::Floats(rows) => rows,
            Self::Doubles(rows) => return rows.each(|corner| corner.each(|row| *row)),
        };
        // Without its sign, and less one, a subnormal is below all other floats.
        let mut lowest = u32x4::splat(u32::MAX);
        for row in rows.as_flattened() {
            lowest = lowest.min((cast::<_, u32x4>(**row) << 1_u32) - u32x4::splat(1));
        }
        let least_normal = u32x4::splat(2 * f32::MIN_POSITIVE.to_bits() - 1);
        if lowest.simd_lt(least_normal).any() {
            return widened_with_care(rows);
        }
        rows.each(|corner| corner.each(|row| row.each(f64::from)))
    }

    #[inline(always)]
    pub(crate) fn point(&self, corner: usize, lane: usize) -> Point {
        match self {
            Self::Floats(rows) => Point::Floats(rows[corner % 3].each(|row| row[lane % 4])),
            Self::Doubles(rows) => Point::Doubles(rows[corner % 3].each(|row| row[lane % 4])),
        }
    }

    /// A bit for each triangle that has a corner with the very bits of a point.
    #[inline(always)]
    pub(crate) fn holding(&self, point: Point) -> u32 {
        macro_rules! compared {
            ($corners:ident, $point:ident as $lanes:ty) => {{
                let point = $point.each(|x| <$lanes>::splat(x.to_bits()));
                let [a, b, c] = $corners.each(|rows| {
                    let [x, y, z] =
                        [0, 1, 2].each(|axis| cast::<_, $lanes>(*rows[axis]).simd_eq(point[axis]));
                    x & y & z
                });
                (a | b | c).to_bitmask()
            }};
        }
        match (self, point) {
            (Self::Floats(corners), Point::Floats(point)) => compared!(corners, point as u32x4),
            (Self::Doubles(corners), Point::Doubles(point)) => compared!(corners, point as u64x4),
            _ => 0,
        }
    }

    /// The bits of a triangle's coordinates. Equal bits are equal numbers, flushed to zero or not.
    #[inline(always)]
    pub(crate) fn bits(&self, lane: usize) -> [[u64; 3]; 3] {
        match self {
            Self::Floats(rows) => {
                rows.each(|corner| corner.each(|row| row[lane % 4].to_bits().into()))
            }
            Self::Doubles(rows) => rows.each(|corner| corner.each(|row| row[lane % 4].to_bits())),
        }
    }
}

#[cold]
#[inline(never)]
fn widened_with_care(rows: &[[&[f32; 4]; 3]; 3]) -> [[[f64; 4]; 3]; 3] {
    rows.each(|corner| corner.each(|row| row.each(f32::widen)))
}

/// Where an instance puts its triangles. Both they and the transform are in floats.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub(crate) transform: Affine,
    /// The determinant is negative, so the front is that of the reversed winding.
    pub(crate) mirrors: bool,
}

/// One triangle of a [`Quad`].
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub(crate) corners: [Vector; 3],
    pub(crate) placement: Option<&'a Placement>,
}

impl<'a> Quad<'a> {
    #[inline(always)]
    pub(crate) fn triangle(&self, lane: usize) -> Placed<'a> {
        Placed {
            corners: match self.corners {
                Corners::Floats(rows) => {
                    rows.each(|corner| corner.each(|row| row[lane % 4].widen()))
                }
                Corners::Doubles(rows) => rows.each(|corner| corner.each(|row| row[lane % 4])),
            },
            placement: self.placement,
        }
    }
}

impl Placed<'_> {
    #[inline(always)]
    pub(crate) fn is_mirrored(&self) -> bool {
        self.placement.is_some_and(|placement| placement.mirrors)
    }
}

/// Whether estimates in double can be trusted on these points. On floats they always can.
#[inline(always)]
pub(super) fn are_moderate<T: Float>(points: &[[T; 3]]) -> bool {
    // In integers, without the sign, a subnormal can't pass for zero.
    let [low, high] = [MIN_MODERATE, 1.0 / MIN_MODERATE].each(|x| x.to_bits() << 1);
    let moderate = |bits: u64| (bits.wrapping_sub(1) >= low - 1) & (bits <= high);
    let numbers = points.as_flattened().iter();
    size_of::<T>() == 4 || numbers.fold(true, |all, x| all & moderate(x.widen().to_bits() << 1))
}

/// False for a subnormal, even where the CPU reads it as zero.
#[inline(always)]
pub(crate) fn is_zero(value: f64) -> bool {
    // Without the barrier the compiler may turn this back into a comparison of floats.
    value == 0.0 && std::hint::black_box(value.to_bits()) << 1 == 0
}
