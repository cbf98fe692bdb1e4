//! An affine transform, applied without rounding.

use std::fmt::Arguments;

use ::wide::bytemuck::cast;

use super::Scaled;
use super::wide::{self, Arena, Big};
use crate::real::Float;
use crate::simd::rarely;
use crate::vector::{Vector, abs, cross, dot};
use crate::{Each, Result};

/// How far a matrix's last row may be from 0, 0, 0, 1: what a product of float matrices drifts by.
const LAST_ROW_TOLERANCE: f64 = 1e-5;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Affine {
    /// The images of the three axes, and then of the origin.
    pub(crate) columns: [Vector; 4],
}

/// Where an instance puts its triangles. Both they and the transform are in floats.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Placement {
    /// The transform's columns, in turn.
    pub(super) entries: [f32; 12],
    /// Flush-to-zero could then spoil the quick way to widen them.
    has_subnormal: bool,
    /// The sum of the squares of its linear part.
    pub(crate) squared_norm: f64,
    /// The determinant is negative, so the front is that of the reversed winding.
    pub(crate) mirrors: bool,
    /// For each axis of the world, the one axis of the mesh that has a part in it, or else 3.
    pub(super) sources: [u8; 3],
}

impl Placement {
    #[inline]
    pub(crate) fn new(transform: Affine, determinant: f64) -> Self {
        let [x, y, z, _] = transform.columns;
        let source = |row: Vector| match row.each(|entry| entry != 0.0) {
            [true, false, false] => 0,
            [false, true, false] => 1,
            [false, false, true] => 2,
            _ => 3,
        };
        let entries: [f64; 12] = cast(transform.columns);
        let is_subnormal = |x: &f64| *x != 0.0 && x.abs() < f32::MIN_POSITIVE.into();
        Self {
            entries: entries.each(f32::narrow),
            has_subnormal: entries.iter().any(is_subnormal),
            squared_norm: dot(x, x) + dot(y, y) + dot(z, z),
            mirrors: determinant < 0.0,
            sources: transform.rows().each(source),
        }
    }

    #[inline(always)]
    pub(crate) fn transform(&self) -> Affine {
        let columns = cast(match self.has_subnormal {
            true => rarely(|| self.entries.each(f32::widen)),
            false => self.entries.each(f64::from),
        });
        Affine { columns }
    }
}

impl Affine {
    pub(crate) const IDENTITY: Self = Self {
        columns: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]],
    };

    /// A point's image. No term of it takes more than four roundings.
    pub(crate) fn rounded(&self, point: Vector) -> Vector {
        let [x, y, z, shift] = self.columns;
        let on = |k: usize| shift[k] + x[k] * point[0] + y[k] * point[1] + z[k] * point[2];
        [on(0), on(1), on(2)]
    }

    /// On each axis, the sum of the magnitudes of that image's terms.
    pub(crate) fn terms(&self, point: Vector) -> Vector {
        let columns = self.columns.map(abs);
        Self { columns }.rounded(abs(point))
    }

    /// Its linear part, by rows.
    #[inline(always)]
    pub(crate) fn rows(&self) -> [Vector; 3] {
        each!(|axis| each!(|column| self.columns[column][axis]))
    }

    /// Reads a column-major matrix whose entries are at most `limit` in magnitude.
    #[inline(always)]
    pub(crate) fn from_matrix(matrix: [f64; 16], limit: f64, name: Arguments<'_>) -> Result<Self> {
        if !matrix.iter().fold(true, |all, x| all & (x.abs() <= limit)) {
            let place = matrix.iter().take_while(|x| x.abs() <= limit).count();
            let value = matrix[place];
            refuse!(BadCoordinate: "{name}[{place}] is {value:e}, but must be finite and within {limit:.1e}");
        }
        let row @ [a, b, c, d] = [matrix[3], matrix[7], matrix[11], matrix[15]];
        let strays = |(entry, due): (&f64, f64)| (entry - due).abs() > LAST_ROW_TOLERANCE;
        if row.iter().zip([0.0, 0.0, 0.0, 1.0]).any(strays) {
            refuse!(InvalidArgument: "{name}: the last row is {a:.3e}, {b:.3e}, {c:.3e}, {d:.3e}, \
                but must be 0, 0, 0, 1. The matrix may be transposed: it is read by columns");
        }
        Ok(Self::of_matrix(matrix))
    }

    /// Ignores the last row.
    #[inline]
    pub(crate) fn of_matrix(matrix: [f64; 16]) -> Self {
        let columns = [0, 4, 8, 12].each(|at| [matrix[at], matrix[at + 1], matrix[at + 2]]);
        Self { columns }
    }

    /// For entries that are floats: exact in its sign, and good to eight roundings.
    #[inline(always)]
    pub(crate) fn determinant_of_floats(&self) -> f64 {
        // Products of floats are exact, so each cofactor is rounded once.
        let [x, y, z, _] = self.columns;
        let (cofactors, estimate) = (cross(y, z), dot(x, cross(y, z)));
        match dot(abs(x), abs(cofactors)) <= 2.0 * estimate.abs() {
            true => estimate,
            false => self.determinant().to_f64(),
        }
    }

    /// The image of a point.
    pub(crate) fn place<'a>(&self, arena: &'a Arena, point: Vector) -> [Big<'a>; 3] {
        [0, 1, 2].map(|axis| {
            let term = |k: usize| arena.of(self.columns[k][axis]) * arena.of(point[k]);
            arena.keep(|| term(0) + term(1) + term(2) + arena.of(self.columns[3][axis]))
        })
    }

    /// The largest magnitude in the image of a box, rounded once.
    #[inline(never)]
    pub(crate) fn exact_reach(&self, ends: [Vector; 2]) -> f64 {
        let corners = (0..8).map(|corner| [0, 1, 2].map(|axis| ends[corner >> axis & 1][axis]));
        let images = corners.flat_map(|corner| {
            wide::with_arena(|arena| self.place(arena, corner).map(|x| x.rounded().to_f64()))
        });
        images.fold(0.0, |reach, x| reach.max(x.abs()))
    }

    /// Its sign is exact, and its value rounded once.
    #[inline(never)]
    pub(crate) fn determinant(&self) -> Scaled {
        wide::with_arena(|arena| {
            let [x, y, z] = [0, 1, 2].map(|k| arena.vector(self.columns[k]));
            wide::dot(x, wide::cross(y, z)).rounded()
        })
    }
}
