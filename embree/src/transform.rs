//! An instance's transform, in each of Embree's formats.

use std::array::from_fn;

use crate::abi::*;
use crate::error::{Error, Result};

pub type Point = [f64; 3];
/// A box's low corner and its high one.
pub type Corners = [[f32; 3]; 2];

pub const EMPTY: Corners = [[f32::INFINITY; 3], [f32::NEG_INFINITY; 3]];

pub fn union(a: Corners, b: Corners) -> Corners {
    [
        from_fn(|axis| a[0][axis].min(b[0][axis])),
        from_fn(|axis| a[1][axis].max(b[1][axis])),
    ]
}

/// The images of the three axes, and then of the origin.
#[derive(Clone, Copy)]
pub struct Transform<T = f32>([[T; 3]; 4]);

const BAD_FORMAT: Error = Error::InvalidOperation("that is no format of a transform");

/// How far apart a matrix's columns lie, and its rows.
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

    /// `number` reads only the places that the format has. A matrix's last row is ignored.
    pub fn read(format: u32, number: impl Fn(usize) -> f32) -> Result<Self> {
        if format == FORMAT_QUATERNION_DECOMPOSITION {
            return Ok(Self::composed(from_fn(|place| number(place).into())));
        }
        let [across, down] = steps(format)?;
        Ok(Self(from_fn(|column| {
            from_fn(|row| number(column * across + row * down))
        })))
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
    pub fn matrix(&self) -> [f32; 16] {
        from_fn(|place| {
            self.0[place / 4]
                .get(place % 4)
                .copied()
                .unwrap_or(f32::from(place == 15))
        })
    }

    pub fn widened(&self) -> Transform<f64> {
        Transform(self.0.map(|column| column.map(f64::from)))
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
    pub fn bounds_of(&self, corners: Corners) -> Corners {
        from_fn(|side| {
            from_fn(|row| {
                let term = |k: usize| {
                    let factor = self.0[k][row];
                    factor * f64::from(corners[side ^ usize::from(factor < 0.0)][k])
                };
                (term(0) + term(1) + term(2) + self.0[3][row]) as f32
            })
        })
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
