//! The filter for pairs of triangles: it finds those that a plane surely separates.
//!
//! A corner that two neighbours have in common may lie on that plane. They then share nothing but
//! that corner, or the edge between two such.

use super::leaf::{CornerLanes, Doubles, LeafLanes, placed, stored};
use crate::Each;
use crate::error_bounds::{PAIR_AREA_BOUND, PAIR_SLACK_BOUND};
use crate::exact::corners::{MIN_LENGTH, RoundedAffine};
use crate::geometry::LEAF;
use crate::simd::{Isa, Lanes, LanesOf, Mask, cross, dot, ends, minus, normal, set_bits};

/// The pairs of lanes that may cross: bit `LEAF * i + j` for lane `i` of `first` and `j` of `second`.
/// Only those in `wanted` are tested. `NEIGHBOURS` excuses common corners and edges.
#[inline(always)]
pub(super) fn undecided<I: Isa, const NEIGHBOURS: bool>(
    [first, second]: [&LeafLanes<'_, I>; 2],
    placement: Option<&RoundedAffine>,
    wanted: u64,
) -> u64 {
    let mut others = second.corners;
    if let Some(placement) = placement {
        others = placed(others, &placement.affine);
    }
    let slack = placement.map_or(MIN_LENGTH, |by| by.slack);
    let margin = I::F64x8::splat(2.0 * slack);
    let mut boxes = boxes_of(first.corners);
    let grown = inlined!(|[low, high]: [I::F64x8; 2]| [low - margin, high + margin]);
    let mut other_boxes = boxes_of(others).each(grown);
    boxes[0][0] = first.or_spare(boxes[0][0], f64::NAN);
    other_boxes[0][0] = second.or_spare(other_boxes[0][0], f64::NAN);
    let mut left = 0;
    for lane in 0..LEAF {
        let own = inlined!(|row: I::F64x8| I::F64x8::splat(row.to_array()[lane]));
        let mut overlap = Mask::splat(true);
        for ([low, high], [other_low, other_high]) in boxes.into_iter().zip(other_boxes) {
            overlap = overlap & own(low).le(other_high) & other_low.le(own(high));
        }
        left |= u64::from(overlap.bits()) << (LEAF * lane);
    }
    left &= wanted;
    if left == 0 {
        return 0;
    }

    let [x, y, z] = normal(first.corners).each(Lanes::abs);
    let leaves = Leaves {
        corners: [stored(first.corners), stored(others)],
        sizes: [longest_side(boxes), longest_side(other_boxes)],
        faces: [x.lt(y).bits(), x.max(y).lt(z).bits()],
        slack,
    };
    // Where eight doubles take two registers, half a row can often be left out.
    match const { align_of::<I::F64x8>() > align_of::<I::F64x4>() } {
        true => leaves.test::<8, I::F64x8, NEIGHBOURS>(left),
        false => leaves.test::<4, I::F64x4, NEIGHBOURS>(left),
    }
}

/// Two leaves, some of whose triangles' boxes overlap.
struct Leaves {
    corners: [CornerLanes<[f64; LEAF]>; 2],
    /// The longest side of each triangle's box.
    sizes: [[f64; LEAF]; 2],
    /// The first's lanes that face y more than x, and those that face z most.
    faces: [u32; 2],
    slack: f64,
}

impl Leaves {
    /// Tests each triangle of the first against `N` of the second at a time.
    #[inline(always)]
    fn test<const N: usize, F: LanesOf<f64, N>, const NEIGHBOURS: bool>(&self, open: u64) -> u64 {
        let mut left = open;
        let ([ours, theirs], run) = (&self.corners, (1 << N) - 1);
        let mut starts = left | left >> 1;
        starts |= starts >> 2;
        starts |= starts >> (N - 4);
        for start in set_bits(starts & (u64::MAX / run)) {
            let lane = start / LEAF;
            let load = inlined!(|row: &[f64; LEAF]| F::load(&row.as_chunks().0[start % LEAF / N]));
            // The axis that the first triangle faces most goes last.
            let last =
                (self.faces[0] >> lane & 1 | (self.faces[1] >> lane & 1) << 1).min(2) as usize;
            let axes = [(last + 1) % 3, (last + 2) % 3, last];
            let one = each!(|k| each!(axes, |axis| F::splat(ours[k][axis][lane])));
            let many = each!(|k| each!(axes, |axis| load(&theirs[k][axis])));
            let length = load(&self.sizes[1]) + F::splat(self.sizes[0][lane]);
            let errors = Errors::new(length, F::splat(self.slack));
            // Where each corner of the many is each corner of the one.
            let is_same =
                inlined!(|[a, b, c]: [F; 3], [x, y, z]: [F; 3]| a.eq(x) & b.eq(y) & c.eq(z));
            let common = match NEIGHBOURS {
                true => each!(|other| each!(|k| is_same(many[other], one[k]))),
                false => [[Mask::splat(false); 3]; 3],
            };
            left &= !(u64::from(shuts_out(one, many, common, errors).bits()) << start);
            if left >> start & run != 0 {
                let common = each!(|k| each!(|other| common[other][k]));
                left &= !(u64::from(shuts_out(many, one, common, errors).bits()) << start);
            }
        }
        left
    }
}

/// For each axis, the low and the high end of each lane's box.
#[inline(always)]
fn boxes_of<F: Doubles>([a, b, c]: CornerLanes<F>) -> [[F; 2]; 3] {
    each!(|axis| ends([a[axis], b[axis], c[axis]]))
}

#[inline(always)]
fn longest_side<F: Doubles>([x, y, z]: [[F; 2]; 3]) -> [f64; LEAF] {
    (x[1] - x[0]).max(y[1] - y[0]).max(z[1] - z[0]).to_array()
}

/// Bounds on the errors of determinants among a pair's corners.
#[derive(Clone, Copy)]
struct Errors<F> {
    area: F,
    volume: F,
}

impl<F: Lanes<Real = f64>> Errors<F> {
    /// No two corners are more than `length` apart on an axis, and none is off by more than `slack`.
    #[inline(always)]
    fn new(length: F, slack: F) -> Self {
        let length = slack.mul_add(F::splat(2.0), length);
        let moved = slack * F::splat(PAIR_SLACK_BOUND);
        let area = length * length.mul_add(F::splat(PAIR_AREA_BOUND), moved);
        let volume = area * (length + length);
        Self { area, volume }
    }
}

/// The lanes where `others` lie beyond one of eight planes that touch `triangles`: the two sides
/// of its own, and, upright on the last axis, one through each edge and its parallel through the
/// opposite corner. Those parallels part the neighbours of a regular grid, whose edges line up.
#[inline(always)]
fn shuts_out<F: Lanes<Real = f64>>(
    [a, b, c]: CornerLanes<F>,
    others: CornerLanes<F>,
    common: [[Mask<F>; 3]; 3],
    errors: Errors<F>,
) -> Mask<F> {
    let (ab, ac, minus_zero) = (minus(b, a), minus(c, a), F::splat(-0.0));
    let normal = cross(ab, ac);
    let (flip, area) = (normal[2] & minus_zero, normal[2].abs());
    let (under, over) = (errors.area ^ minus_zero, area + errors.area);
    let all = Mask::splat(true);
    let (mut beyond, mut is_copy) = ([all; 8], all);
    for (corner, [is_a, is_b, is_c]) in others.into_iter().zip(common) {
        let offset = minus(corner, a);
        // The weights of `b` and `c`, times the area.
        let u = offset[0].mul_sub(ac[1] ^ flip, offset[1] * (ac[0] ^ flip));
        let v = offset[1].mul_sub(ab[0] ^ flip, offset[0] * (ab[1] ^ flip));
        let (height, is_common) = (dot(normal, offset), is_a | is_b | is_c);
        let outside = [
            over.lt(u + v) | is_b | is_c,
            u.lt(under) | is_a | is_c,
            v.lt(under) | is_a | is_b,
            (u + v).lt(under) | is_a,
            over.lt(u) | is_b,
            over.lt(v) | is_c,
            errors.volume.lt(height) | is_common,
            height.lt(errors.volume ^ minus_zero) | is_common,
        ];
        for (so_far, mask) in beyond.iter_mut().zip(outside) {
            *so_far = *so_far & mask;
        }
        is_copy = is_copy & is_common;
    }
    let beside = beyond[0] | beyond[1] | beyond[2] | beyond[3] | beyond[4] | beyond[5];
    (beside & errors.area.lt(area)) | (beyond[6] | beyond[7]).and_not(is_copy)
}
