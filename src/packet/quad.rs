//! From four triangles to the filter's rows, in lanes.

use std::any::Any;
use std::array::from_fn;

use super::FilterRows;
use crate::Real;
use crate::exact::space;
use crate::real::{Float, power_of_two};
use crate::simd::{Isa, Lanes};

/// Numbers of four triangles, by corner, axis and lane.
pub(crate) type Corners<T> = [[[T; 4]; 3]; 3];

/// From this magnitude up, no product of two differences of doubles underflows.
const LEAST_MODERATE: f64 = power_of_two(-240);
/// A normal's component passes through four roundings of its two products' magnitudes.
const NORMAL_BOUND: f64 = 5.0 * f64::ROUNDOFF;
/// Keeps the leading 26 bits of a double. The product of two such numbers is exact.
const HALF_MASK: f64 = f64::from_bits(u64::MAX << 27);

/// Up to four triangles in doubles. A lane without one holds a triangle of zero area.
pub(crate) struct Quad<I: Isa> {
    pub(crate) corners: [[I::F64x4; 3]; 3],
    /// A bit for each lane that had a coordinate past the limit, and now holds zeros.
    pub(crate) dropped: u32,
    /// No coordinate is so small that a difference or a product may underflow.
    moderate: bool,
}

/// What a [`Quad`] adds to its corners for the filter.
pub(crate) struct Shape<I: Isa> {
    /// A mask of the lanes whose triangle has an area. The rest of this holds only for those.
    pub(crate) used: I::F64x4,
    sizes: I::F64x4,
    edges: [[I::F64x4; 3]; 2],
    normal: [I::F64x4; 3],
}

/// `[f(0), f(1), f(2)]`, inlined for certain, as code with lanes must be.
macro_rules! three {
    (|$index:ident| $item:expr) => {
        [
            {
                let $index = 0;
                $item
            },
            {
                let $index = 1;
                $item
            },
            {
                let $index = 2;
                $item
            },
        ]
    };
}
pub(crate) use three;

impl<I: Isa> Quad<I> {
    #[inline(always)]
    pub(crate) fn new<T: Real>(given: &Corners<T>) -> Self {
        let (mut dropped, mut moderate) = (0, true);
        let corners = match plainly_widened(given) {
            Some(wide) => three!(|corner| three!(|axis| Lanes::load(&wide[corner][axis]))),
            None => {
                let wide;
                (wide, dropped, moderate) = carefully_widened(given);
                three!(|corner| three!(|axis| Lanes::load(&wide[corner][axis])))
            }
        };
        Self {
            corners,
            dropped,
            moderate,
        }
    }

    /// The low and the high end of each lane's box on an axis.
    #[inline(always)]
    pub(crate) fn ends(&self, axis: usize) -> [I::F64x4; 2] {
        let [a, b, c] = three!(|corner| self.corners[corner][axis]);
        [a.min(b).min(c), a.max(b).max(c)]
    }

    /// A bit for each lane whose corners are sure to be equal on an axis.
    #[inline(always)]
    pub(crate) fn flat(&self, axis: usize) -> u32 {
        let [low, high] = self.ends(axis);
        low.eq(high).bits() * u32::from(self.moderate)
    }

    /// A mask of the lanes whose triangle has an area.
    #[inline(always)]
    pub(crate) fn with_area(&self) -> I::F64x4 {
        let edges = self.edges();
        let [x, y, z] = three!(|k| {
            let [plus, minus] = products::<I>(&edges, k);
            ((plus.abs() + minus.abs()) * Lanes::splat(NORMAL_BOUND)).lt((plus - minus).abs())
        });
        if (x | y | z).bits() == 0xf && self.moderate {
            return x | y | z;
        }
        self.shape::<f64>(4, 1.0).used
    }

    /// `v0 - v1`, `v2 - v0` and `v2 - v1`.
    #[inline(always)]
    fn edges(&self) -> [[I::F64x4; 3]; 3] {
        let [a, b, c] = self.corners;
        [
            three!(|k| a[k] - b[k]),
            three!(|k| c[k] - a[k]),
            three!(|k| c[k] - b[k]),
        ]
    }

    /// The shapes of the first `count` triangles, scaled by a power of two, for rows in `T`.
    #[inline(always)]
    pub(crate) fn shape<T: Real>(&self, count: usize, scale: f64) -> Shape<I> {
        let splat = I::F64x4::splat;
        let edges = self.edges();
        let [x, y, z] = three!(|k| edges[0][k]
            .abs()
            .max(edges[1][k].abs())
            .max(edges[2][k].abs()));
        let longest = (x.max(y).max(z) * splat(scale)).max(splat(T::LEAST_LENGTH));
        // The factor outweighs the roundings of the edge and of this product.
        let sizes = widened(narrowed::<T>(
            (longest * splat(2.0 + 8.0 * T::ROUNDOFF)).to_array(),
        ));
        let sizes = I::F64x4::load(&sizes);
        let shrink = splat(scale) / (sizes & splat(f64::INFINITY));

        // A sliver's normal cancels badly, and the filter's bound counts on one rounding.
        let tolerance = T::ROUNDOFF / 128.0;
        let products = three!(|k| products::<I>(&edges, k));
        let normal = three!(|k| products[k][0] - products[k][1]);
        let close = three!(|k| {
            let terms = products[k][0].abs() + products[k][1].abs();
            (terms * splat(NORMAL_BOUND / tolerance)).le(normal[k].abs())
        });
        let mut known = (close[0] & close[1] & close[2]).bits();
        if known != 0xf {
            let exact = self.exact_products(&edges);
            known = ((close[0] | exact[0]) & (close[1] | exact[1]) & (close[2] | exact[2])).bits();
        }
        known *= u32::from(self.moderate);

        let mut area = normal[0].abs() + normal[1].abs() + normal[2].abs();
        let mut normal = three!(|k| normal[k] * (shrink * shrink));
        if known != 0xf {
            let corners = three!(|corner| three!(|axis| self.corners[corner][axis].to_array()));
            let mut rows = [
                normal[0].to_array(),
                normal[1].to_array(),
                normal[2].to_array(),
                area.to_array(),
            ];
            exact_normals(&corners, known, shrink.to_array(), tolerance, &mut rows);
            (normal, area) = (three!(|k| Lanes::load(&rows[k])), Lanes::load(&rows[3]));
        }
        let given = I::F64x4::load(&[0.0, 1.0, 2.0, 3.0]).lt(splat(f64::from(count as u8)));
        Shape {
            used: splat(0.0).lt(area) & given,
            sizes,
            edges: [
                three!(|k| edges[0][k] * shrink),
                three!(|k| edges[1][k] * shrink),
            ],
            normal,
        }
    }

    /// For each component of the normal, a mask of the lanes where it took at most one rounding.
    /// That settles the true zeros of modelled meshes, such as an upright wall's.
    #[inline(always)]
    fn exact_products(&self, edges: &[[I::F64x4; 3]; 3]) -> [I::F64x4; 3] {
        let ([a, b, c], zero) = (self.corners, I::F64x4::splat(0.0));
        let short = three!(
            |k| is_short::<I>(a[k], b[k], edges[0][k]) & is_short::<I>(c[k], a[k], edges[1][k])
        );
        three!(|k| {
            let (i, j) = ((k + 1) % 3, (k + 2) % 3);
            // Where two corners coincide along this axis, the two products are the same one.
            (short[i] & short[j]) | (edges[2][i].eq(zero) & edges[2][j].eq(zero))
        })
    }
}

/// The two products whose difference is a component of the normal.
#[inline(always)]
fn products<I: Isa>([first, second, _]: &[[I::F64x4; 3]; 3], axis: usize) -> [I::F64x4; 2] {
    let (i, j) = ((axis + 1) % 3, (axis + 2) % 3);
    [second[i] * first[j], second[j] * first[i]]
}

/// A mask of the lanes where `difference` is exactly `p - q`, and has at most 26 bits. Of the two
/// ways back, the one from the larger operand never rounds.
#[inline(always)]
fn is_short<I: Isa>(p: I::F64x4, q: I::F64x4, difference: I::F64x4) -> I::F64x4 {
    let head = difference & Lanes::splat(HALF_MASK);
    (p - difference).eq(q) & (difference + q).eq(p) & head.eq(difference)
}

impl<I: Isa> Shape<I> {
    /// The rows, before any lane is emptied.
    #[inline(always)]
    pub(crate) fn rows<T: Real>(&self, v0: [[T; 4]; 3], ids: [u32; 4]) -> FilterRows<T, 4> {
        FilterRows {
            v0,
            sizes: narrowed(self.sizes.to_array()),
            edges: [
                three!(|k| narrowed(self.edges[0][k].to_array())),
                three!(|k| narrowed(self.edges[1][k].to_array())),
            ],
            normal: three!(|k| narrowed(self.normal[k].to_array())),
            ids: [ids[0].into(), ids[1].into(), ids[2].into(), ids[3].into()],
        }
    }
}

/// Sets a lane of each row to zero.
#[inline(always)]
pub(crate) fn clear<T: Real, const N: usize>(rows: &mut [[T; N]], lane: usize) {
    for row in rows {
        row[lane] = T::of(0.0);
    }
}

#[inline(always)]
pub(crate) fn narrowed<T: Real>([a, b, c, d]: [f64; 4]) -> [T; 4] {
    [T::of(a), T::of(b), T::of(c), T::of(d)]
}

/// Flush-to-zero would read a subnormal as 0.
#[inline(always)]
fn widened<T: Real>(row: [T; 4]) -> [f64; 4] {
    match (&row as &dyn Any).downcast_ref::<[f32; 4]>() {
        Some(&[a, b, c, d]) => [a.into(), b.into(), c.into(), d.into()],
        None => [
            row[0].widen(),
            row[1].widen(),
            row[2].widen(),
            row[3].widen(),
        ],
    }
}

/// `None` unless each number is zero, or of a moderate size within the limit. It compares bits,
/// since flush-to-zero would fool a comparison of floats.
#[inline(always)]
fn plainly_widened<T: Real>(given: &Corners<T>) -> Option<Corners<f64>> {
    macro_rules! is_plain_as {
        ($float:ty, $least:expr) => {
            match (given as &dyn Any).downcast_ref::<Corners<$float>>() {
                Some(rows) => {
                    let (mut low, mut high) = (!0, 0);
                    for number in rows.as_flattened().as_flattened() {
                        let doubled = number.to_bits() << 1;
                        (low, high) = (doubled.wrapping_sub(1).min(low), doubled.max(high));
                    }
                    low >= $least.to_bits() << 1
                        && high <= (<$float>::LIMIT as $float).to_bits() << 1
                }
                None => false,
            }
        };
    }
    if is_plain_as!(f32, f32::MIN_POSITIVE) || is_plain_as!(f64, LEAST_MODERATE) {
        return Some(three!(|corner| three!(|axis| widened(given[corner][axis]))));
    }
    None
}

/// The corners, [`Quad::dropped`] and [`Quad::moderate`].
#[cold]
#[inline(never)]
fn carefully_widened<T: Real>(given: &Corners<T>) -> (Corners<f64>, u32, bool) {
    let (mut corners, mut dropped) = (given.map(|rows| rows.map(|row| row.map(T::widen))), 0);
    let limit = T::of(T::LIMIT).widen();
    for lane in 0..4 {
        if !corners
            .as_flattened()
            .iter()
            .all(|row| row[lane].abs() <= limit)
        {
            clear(corners.as_flattened_mut(), lane);
            dropped |= 1 << lane;
        }
    }
    let is_tiny = |x: &f64| (x.to_bits() << 1).wrapping_sub(1) < LEAST_MODERATE.to_bits() << 1;
    let moderate = !corners.as_flattened().as_flattened().iter().any(is_tiny);
    (corners, dropped, moderate)
}

/// In each lane that isn't `known`, writes the shrunk normal, and whether there is an area.
#[inline(never)]
fn exact_normals(
    corners: &Corners<f64>,
    known: u32,
    shrink: [f64; 4],
    tolerance: f64,
    rows: &mut [[f64; 4]; 4],
) {
    for lane in (0..4).filter(|lane| known >> lane & 1 == 0) {
        let triangle = from_fn(|corner| from_fn(|axis| corners[corner][axis][lane]));
        let normal = space::normal(triangle, tolerance);
        let exponent = (shrink[lane].to_bits() >> 52) as i32 - 1023;
        for (row, part) in rows.iter_mut().zip(normal) {
            row[lane] = part.shifted(2 * exponent);
        }
        rows[3][lane] = f64::from(normal.iter().any(|part| part.fraction != 0.0));
    }
}
