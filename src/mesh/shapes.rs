//! What a build needs to know of eight triangles, found in lanes of doubles.

use super::reader::Given;
use crate::error_bounds::NORMAL_BOUND;
use crate::exact::{Scaled, space};
use crate::geometry::{LEAF, Rows};
use crate::real::{power_of_two, widened};
use crate::simd::{Isa, Lanes, bits_of, minus, set_lanes};
use crate::{Each, Real};

/// Above what a normal's component can lose where a subnormal double is read as zero.
const FLUSHED: f64 = power_of_two(-780);

pub(super) struct Shapes<I: Isa> {
    /// By axis and corner.
    pub(super) corners: [[I::F64x8; 3]; 3],
    /// A bit for each lane that had a coordinate past the limit, and now holds zeros.
    pub(super) dropped: u32,
}

impl<I: Isa> Shapes<I> {
    /// It zeroes the dropped triangles of `given` too.
    #[inline(always)]
    pub(super) fn new<T: Real>(given: &mut Given<T>) -> Self {
        let [[a, b, c], [d, e, f], [g, h, i]] = &given.corners;
        let rows = &widened([a, b, c, d, e, f, g, h, i]);
        let mut corners = each!(|axis| each!(|k| I::F64x8::load(&rows[3 * axis + k])));
        let limit = I::F64x8::splat(T::of(T::LIMIT).into_f64());
        let mut is_allowed = limit.le(limit);
        for row in corners.as_flattened() {
            is_allowed = is_allowed & row.abs().le(limit);
        }
        let dropped = is_allowed.clear_bits();
        if dropped != 0 {
            for row in given.corners.as_flattened_mut() {
                set_lanes(dropped).for_each(|lane| row[lane % LEAF] = T::of(0.0));
            }
            for row in corners.as_flattened_mut() {
                *row = is_allowed.keep(*row);
            }
        }
        Self { corners, dropped }
    }

    /// A bit for each lane whose corners are sure to be equal on an axis.
    #[inline(always)]
    pub(super) fn flat(&self, axis: usize) -> u32 {
        let ([a, b, c], one) = (self.corners[axis], I::F64x8::splat(1.0));
        // A subnormal may compare equal to zero, but its bits show in another number.
        let bits = (a | b | c).abs();
        let is_told = I::F64x8::splat(f64::MIN_POSITIVE).le(bits) | (bits | one).eq(one);
        (a.eq(b) & a.eq(c) & is_told).bits()
    }

    /// A bit for each lane whose triangle has an area, and the 1-norms of their normals, roughly.
    #[inline(always)]
    pub(super) fn areas(&self) -> (u32, I::F64x8) {
        let [x, y, z] = self.corners;
        let corner = inlined!(|k: usize| [x[k], y[k], z[k]]);
        let (p, q) = (minus(corner(1), corner(0)), minus(corner(2), corner(0)));
        let (mut used, mut areas) = (0, I::F64x8::splat(0.0));
        for (i, j) in [(1, 2), (2, 0), (0, 1)] {
            let (plus, minus) = (p[i] * q[j], p[j] * q[i]);
            let error = (plus.abs() + minus.abs())
                .mul_add(Lanes::splat(NORMAL_BOUND), Lanes::splat(FLUSHED));
            let part = (plus - minus).abs();
            (used, areas) = (used | error.lt(part).bits(), areas + part);
        }
        if used | self.dropped != 0xff {
            let rows = each!(self.corners, |rows| rows.each(Lanes::to_array));
            used |= with_area(&rows, (used | self.dropped) ^ 0xff);
        }
        (used, areas)
    }
}

/// Those of the `lanes` whose triangle has an area, exactly.
#[inline(never)]
fn with_area(rows: &Rows<f64>, lanes: u32) -> u32 {
    let has_area = |lane: usize| {
        let corners = each!(|corner| each!(|axis| rows[axis][corner][lane]));
        let [a, b, c] = corners.each(|corner| corner.each(f64::to_bits));
        let is_zero = |part: &Scaled| part.fraction == 0.0;
        a != b && b != c && c != a && !space::normal(corners, 0.5).iter().all(is_zero)
    };
    bits_of(LEAF, |lane| lanes >> lane & 1 != 0 && has_area(lane))
}
