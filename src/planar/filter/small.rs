//! Rings of up to 64 points that stay clear of touching, in floats and with few branches.
//!
//! ```text
//! measure both rings from the first point of one, and round them to floats
//! keep the edges of each that reach the other's box
//! if any two of them cross, the rings overlap
//! otherwise they do if the first point of either is inside the other
//! ```
//!
//! While every pair of edges is clear of touching by more than rounding could change, the rounded
//! rings can be moved to the true ones without making or breaking a contact. So their verdict is
//! the true one.

use super::rounded::{CentredEdges, Filter, Origin, round_leaf};
use crate::planar::geometry::{EdgeLanes, Overlap, WIDTH, splat};
use crate::planar::index::Indexed;
use crate::planar::outline::ring::Ring;
use crate::simd::{Isa, LanesOf, PlaneOps, set_bits, set_lanes};

/// A bit of a `u64` for each edge.
const MAX_POINTS: usize = u64::BITS as usize;

/// The verdict on rings whose boxes meet, or `None` if they are large or it needs more care.
#[inline(always)]
pub(crate) fn relate<I: Isa>(a: &Ring, b: &Ring, enough: Overlap) -> Option<Overlap> {
    match a.points.len().max(b.points.len()) {
        0..=4 => in_halves::<I>(a, b)?.verdict(enough),
        5..=8 => in_blocks::<I, 1>(a, b, enough),
        9..=16 => in_blocks::<I, 2>(a, b, enough),
        17..=32 => in_blocks::<I, 4>(a, b, enough),
        33..=MAX_POINTS => in_blocks::<I, 8>(a, b, enough),
        _ => None,
    }
}

/// Triangles and quads: one ring in each half of a vector.
#[inline(always)]
fn in_halves<I: Isa>(a: &Ring, b: &Ring) -> Option<Filter<I>> {
    let origin = Origin::<I>::at(&a.points[0]);
    let mut filter = Filter::<I>::new(&a.bounds, &b.bounds)?;
    let from = origin.round(std::array::from_fn(|lane| {
        let ring = [a, b][lane / 4].points;
        ring.get(lane % 4).unwrap_or(&ring[0])
    }));
    // A triangle repeats its first edge, since two edges of no length would have no gap.
    const NEXT: [[u8; WIDTH]; 4] = [
        [1, 2, 3, 1, 5, 6, 7, 5],
        [1, 2, 3, 0, 5, 6, 7, 5],
        [1, 2, 3, 1, 5, 6, 7, 4],
        [1, 2, 3, 0, 5, 6, 7, 4],
    ];
    let sizes = [a.points.len(), b.points.len()];
    let to = permuted::<I>(from, NEXT[(sizes[0] / 4 + sizes[1] / 4 * 2) % 4]);
    let edges = EdgeLanes { from, to };
    let ours = CentredEdges::of(&edges);
    // Between them, these bring each edge of one half to each of the other.
    for places in [[4, 5, 6, 7, 1, 2, 3, 0], [6, 7, 4, 5, 3, 0, 1, 2]] {
        let [sum, step] = each!([ours.sum, ours.step], |rows| permuted::<I>(rows, places));
        filter.compare(&ours, &CentredEdges { sum, step });
    }
    let crossed = filter.cast_ray(&[edges], permuted::<I>(from, [4, 4, 4, 4, 0, 0, 0, 0]));
    filter.count(crossed & ((1 << sizes[0]) - 1));
    filter.count(crossed >> 4 & ((1 << sizes[1]) - 1));
    Some(filter)
}

/// Neither ring has more than `N` blocks of eight edges.
#[inline(always)]
fn in_blocks<I: Isa, const N: usize>(a: &Ring, b: &Ring, enough: Overlap) -> Option<Overlap> {
    let origin = Origin::<I>::at(&a.points[0]);
    let mut filter = Filter::<I>::new(&a.bounds, &b.bounds)?;
    let (ours, theirs) = (origin.edges::<N>(a.points), origin.edges::<N>(b.points));
    // Of a single block, testing every edge costs less than a loop of unknown length.
    let (mut rows, mut blocks) = (u64::MAX, 1u32);
    if N > 1 {
        let [our_box, their_box] = origin.boxes(&a.bounds, &b.bounds);
        (rows, blocks) = (0, 0);
        for block in 0..N {
            rows |= u64::from(ours[block].near(their_box)) << (WIDTH * block);
            blocks |= u32::from(theirs[block].near(our_box) != 0) << block;
        }
    }
    rows &= u64::MAX >> (MAX_POINTS - a.points.len());
    let table = Table::of(&ours);
    for block in set_lanes(blocks) {
        table.compare(rows, &theirs[block % N], &mut filter);
        if N > 1 && enough == Overlap::Touching && filter.crossings() != 0 {
            return Some(enough);
        }
    }
    // Larger rings take long enough over this to pay for a branch that skips it.
    if N == 1 || a.bounds.covers(&b.bounds) | b.bounds.covers(&a.bounds) {
        cast_both_rays([&ours, &theirs], &mut filter);
    }
    filter.verdict(enough)
}

/// The same for two shapes that are each [one small ring](Indexed::is_small_ring).
#[inline(always)]
pub(crate) fn compare_shapes<I: Isa>(_: I, a: &Indexed, b: &Indexed) -> Option<Filter<I>> {
    let mut filter = Filter::<I>::new(a.bounds(), b.bounds())?;
    let (a, b) = (&a.leaves[0], &b.leaves[0]);
    let ours = [round_leaf::<I>(a, a.point(0))];
    let theirs = [round_leaf::<I>(b, a.point(0))];
    Table::of(&theirs).compare(b.used.into(), &ours[0], &mut filter);
    cast_both_rays([&ours, &theirs], &mut filter);
    Some(filter)
}

/// A ring's edges in memory, to be taken one at a time: the `x` and `y` of their sums, and of
/// their steps.
struct Table<const N: usize>([[[f32; WIDTH]; N]; 4]);

impl<const N: usize> Table<N> {
    #[inline(always)]
    fn of<F: LanesOf<f32, WIDTH>>(blocks: &[EdgeLanes<F>; N]) -> Self {
        let mut columns = [[[0.0; WIDTH]; N]; 4];
        for (block, edges) in blocks.iter().enumerate() {
            let CentredEdges { sum, step } = CentredEdges::of(edges);
            for (column, lanes) in columns.iter_mut().zip([sum[0], sum[1], step[0], step[1]]) {
                column[block] = lanes.to_array();
            }
        }
        Self(columns)
    }

    /// Compares each edge that has a bit in `rows` with all of `block`.
    #[inline(always)]
    fn compare<I: Isa>(&self, rows: u64, block: &EdgeLanes<I::F32x8>, filter: &mut Filter<I>) {
        let block = CentredEdges::of(block);
        for row in set_bits(rows) {
            let number = |column: usize| self.0[column].as_flattened()[row % (N * WIDTH)];
            let (sum, step) = (splat([number(0), number(1)]), splat([number(2), number(3)]));
            filter.compare(&CentredEdges { sum, step }, &block);
        }
    }
}

#[inline(always)]
fn cast_both_rays<I: Isa>([a, b]: [&[EdgeLanes<I::F32x8>]; 2], filter: &mut Filter<I>) {
    for (outer, inner) in [(a, b), (b, a)] {
        let crossed = filter.cast_ray(outer, permuted::<I>(inner[0].from, [0; WIDTH]));
        filter.count(crossed);
    }
}

#[inline(always)]
fn permuted<I: Isa>([x, y]: [I::F32x8; 2], places: [u8; WIDTH]) -> [I::F32x8; 2] {
    [I::F64x4::permute(x, places), I::F64x4::permute(y, places)]
}
