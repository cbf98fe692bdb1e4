//! An instance's transform, in each of Embree's formats.

use std::array::from_fn;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::abi::*;
use crate::error::{Error, Result};

pub type Point = [f64; 3];
/// A box's low corner and its high one.
pub type Corners = [[f32; 3]; 2];

pub const EMPTY: Corners = [[f32::INFINITY; 3], [f32::NEG_INFINITY; 3]];

#[inline]
pub fn union(a: Corners, b: Corners) -> Corners {
    [
        from_fn(|axis| a[0][axis].min(b[0][axis])),
        from_fn(|axis| a[1][axis].max(b[1][axis])),
    ]
}

/// A box that several threads grow. It soon stops growing, and then they only read it.
pub struct SharedBounds([[AtomicU32; 3]; 2]);

impl SharedBounds {
    pub fn new() -> Self {
        Self(EMPTY.map(|corner| corner.map(|x| x.to_bits().into())))
    }

    #[inline(always)]
    pub fn grow(&self, [low, high]: Corners) {
        for axis in 0..3 {
            let lowered = |old| (low[axis] < f32::from_bits(old)).then_some(low[axis].to_bits());
            let raised = |old| (high[axis] > f32::from_bits(old)).then_some(high[axis].to_bits());
            _ = self.0[0][axis].fetch_update(Relaxed, Relaxed, lowered);
            _ = self.0[1][axis].fetch_update(Relaxed, Relaxed, raised);
        }
    }

    pub fn corners(self) -> Corners {
        self.0
            .map(|corner| corner.map(|x| f32::from_bits(x.into_inner())))
    }
}

/// The images of the three axes, and then of the origin.
#[derive(Clone, Copy)]
pub struct Transform<T = f32>([[T; 3]; 4]);

const BAD_FORMAT: Error = Error::InvalidOperation("that is no format of a transform");

/// How far apart a matrix's columns lie, and its rows.
#[inline]
fn steps(format: u32) -> Result<[usize; 2]> {
    match format {
        FORMAT_FLOAT3X4_ROW_MAJOR => Ok([1, 4]),
        FORMAT_FLOAT3X4_COLUMN_MAJOR => Ok([3, 1]),
        FORMAT_FLOAT4X4_COLUMN_MAJOR => Ok([4, 1]),
        _ => Err(BAD_FORMAT),
    }
}

impl Transform {
    pub const IDENTITY: Self = Self([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]]);
    /// It hides an instance.
    pub const SINGULAR: Self = Self([[0.0; 3]; 4]);

    /// `number` reads only the places that the format has. A matrix's last row is ignored.
    #[inline(always)]
    pub fn read(format: u32, number: impl Fn(usize) -> f32) -> Result<Self> {
        if format == FORMAT_QUATERNION_DECOMPOSITION {
            return Ok(Self::composed(from_fn(|place| number(place).into())));
        }
        let [across, down] = steps(format)?;
        let mut columns = [[0.0; 3]; 4];
        for (place, entry) in columns.as_flattened_mut().iter_mut().enumerate() {
            *entry = number(place / 3 * across + place % 3 * down);
        }
        Ok(Self(columns))
    }

    /// A scale, a skew and a shift; then a rotation; then a translation.
    fn composed(parts: [f64; 16]) -> Self {
        let [sx, sy, sz, xy, xz, yz, px, py, pz, r, i, j, k, tx, ty, tz] = parts;
        let two = 2.0 / (r * r + i * i + j * j + k * k);
        let rotation = Transform([
            [
                1.0 - two * (j * j + k * k),
                two * (i * j + r * k),
                two * (i * k - r * j),
            ],
            [
                two * (i * j - r * k),
                1.0 - two * (i * i + k * k),
                two * (j * k + r * i),
            ],
            [
                two * (i * k + r * j),
                two * (j * k - r * i),
                1.0 - two * (i * i + j * j),
            ],
            [tx, ty, tz],
        ]);
        let [x, y, z] =
            [[sx, 0.0, 0.0], [xy, sy, 0.0], [xz, yz, sz]].map(|axis| rotation.turn(axis));
        Transform([x, y, z, rotation.apply([px, py, pz])]).narrowed()
    }

    /// Puts each number of a matrix at its place.
    pub fn write(&self, format: u32, mut put: impl FnMut(usize, f32)) -> Result {
        let [across, down] = steps(format)?;
        let rows = if format == FORMAT_FLOAT4X4_COLUMN_MAJOR {
            4
        } else {
            3
        };
        for (column, numbers) in self.matrix().chunks(4).enumerate() {
            (0..rows).for_each(|row| put(column * across + row * down, numbers[row]));
        }
        Ok(())
    }

    /// Four by four, by columns.
    #[inline]
    pub fn matrix(&self) -> [f32; 16] {
        let [[a, b, c], [d, e, f], [g, h, i], [x, y, z]] = self.0;
        [a, b, c, 0.0, d, e, f, 0.0, g, h, i, 0.0, x, y, z, 1.0]
    }

    #[inline]
    pub fn widened(&self) -> Transform<f64> {
        let widened = |[x, y, z]: [f32; 3]| [x.into(), y.into(), z.into()];
        let [x, y, z, shift] = self.0;
        Transform([widened(x), widened(y), widened(z), widened(shift)])
    }
}

fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Point, b: Point) -> Point {
    from_fn(|k| a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3])
}

impl Transform<f64> {
    pub fn narrowed(&self) -> Transform {
        Transform(self.0.map(|column| column.map(|x| x as f32)))
    }

    /// The image of a vector, which the translation doesn't move.
    pub fn turn(&self, vector: Point) -> Point {
        from_fn(|row| dot(from_fn(|column| self.0[column][row]), vector))
    }

    pub fn apply(&self, point: Point) -> Point {
        let turned = self.turn(point);
        from_fn(|row| turned[row] + self.0[3][row])
    }

    /// It isn't finite if there is none.
    pub fn inverse(&self) -> Self {
        let [x, y, z, shift] = self.0;
        let (rows, scale) = (
            [cross(y, z), cross(z, x), cross(x, y)],
            1.0 / dot(x, cross(y, z)),
        );
        let column = |k: usize| {
            rows.map(|row| scale * row.get(k).copied().unwrap_or_else(|| -dot(row, shift)))
        };
        Self(from_fn(column))
    }

    /// The box round the image of a box, to the nearest floats.
    #[inline]
    pub fn bounds_of(&self, [low, high]: Corners) -> Corners {
        let mut moved = EMPTY;
        for (row, shift) in self.0[3].into_iter().enumerate() {
            let (mut least, mut most) = (shift, shift);
            for k in 0..3 {
                let (a, b) = (
                    self.0[k][row] * f64::from(low[k]),
                    self.0[k][row] * f64::from(high[k]),
                );
                // Unlike `min` and `max`, these keep a NaN.
                least += if a < b { a } else { b };
                most += if a > b { a } else { b };
            }
            (moved[0][row], moved[1][row]) = (least as f32, most as f32);
        }
        moved
    }

    /// No length grows by more than the first factor. The second is that by which all grow, or 0 if they
    /// differ.
    pub fn stretch(&self) -> (f64, f64) {
        let products: [Point; 3] = from_fn(|a| from_fn(|b| dot(self.0[a], self.0[b])));
        let largest = products
            .iter()
            .map(|row| dot(row.map(f64::abs), [1.0; 3]))
            .fold(0.0, f64::max);
        let is_similarity = (0..3).all(|k| products[k][k] >= largest * (1.0 - 1e-5));
        (
            largest.sqrt(),
            if is_similarity {
                products[0][0].sqrt()
            } else {
                0.0
            },
        )
    }
}
