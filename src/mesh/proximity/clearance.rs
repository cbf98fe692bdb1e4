//! The nearest points of two meshes.

use std::ops::ControlFlow;

use super::Closest;
use super::features::NearestPoints;
use super::leaf::{CornerLanes, Doubles, LeafLanes, in_lane, loaded, placed, stored, triangle_in};
use super::pairs::{box_map, invertible, pairs};
use crate::bvh::{GapQuery, LeafRef};
use crate::error_bounds::{CLEARANCE_BOUND, SQUARE_BOUND};
use crate::exact::Affine;
use crate::geometry::{LEAF, Leaf};
use crate::mesh::MeshData;
use crate::real::{Float, max, min};
use crate::simd::{
    Isa, Lanes, LanesOf, Mask, Portable, dot, ends, least, minus, normal, places_of, set_lanes,
    splat,
};
use crate::vector::{self, Vector};
use crate::{Each, Mesh, NO_ID, Result};

/// The pairs of leaves before the first probe. Each interval is one longer than the last.
const PROBE_INTERVAL: u32 = 8;

impl Mesh {
    /// The nearest points of two surfaces, if they are within `radius`, which may be infinite: first
    /// on this mesh, and then on `other`. Both are in this mesh's space, and both have the distance.
    ///
    /// `other_to_self` is as in [`Self::pairs`]. The distance is zero exactly when that call would
    /// visit a pair, so a radius of zero is exact. A negative radius finds nothing.
    ///
    /// Otherwise it is a measurement, within `128 * f64::EPSILON * reach`, and so are the points and
    /// the test against `radius`. `reach` runs from the origin to the farthest corner of either
    /// mesh's bounds. The matrix and that corner of `other` count as if none of their numbers were negative.
    ///
    /// ```
    /// use kousa::{Mesh, Triangles};
    ///
    /// let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    /// let part = Mesh::new(Triangles::indexed(&corners, &[[0, 1, 2]]))?;
    /// let moved = [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 4., 0., 4., 1.];
    /// let [ours, theirs] = part.clearance(&part, Some(&moved), f64::INFINITY)?.unwrap();
    /// assert_eq!((ours.point, theirs.point), ([1.0, 0.0, 0.0], [4.0, 0.0, 4.0]));
    /// assert_eq!(ours.distance, 5.0);
    /// assert_eq!(part.clearance(&part, Some(&moved), 4.5)?, None);
    /// # Ok::<(), kousa::Error>(())
    /// ```
    ///
    /// # Errors
    /// The radius is NaN, or [`Self::pairs`] would refuse the matrix.
    pub fn clearance(
        &self,
        other: &Mesh,
        other_to_self: Option<&[f64; 16]>,
        radius: f64,
    ) -> Result<Option<[Closest; 2]>> {
        let affine = other_to_self.map(invertible).transpose()?;
        if radius.is_nan() {
            refuse!(InvalidArgument: "the radius is NaN");
        }
        Ok(clearance([&self.data, &other.data], affine, radius))
    }
}

/// A triangle of each mesh, in the first's space.
#[derive(Clone, Copy)]
struct Pair {
    triangles: [[Vector; 3]; 2],
    ids: [u32; 2],
}

fn clearance(meshes: [&MeshData; 2], affine: Option<Affine>, radius: f64) -> Option<[Closest; 2]> {
    if radius < 0.0 {
        return None;
    }
    let mut touching = None;
    pairs(meshes, affine, &mut |[a, b]| {
        let placed = affine.map_or(b.corners, |by| b.corners.map(|corner| by.rounded(corner)));
        let (triangles, ids) = ([a.corners, placed], [a.id, b.id]);
        touching = Some(Pair { triangles, ids });
        ControlFlow::Break(())
    });
    match touching {
        Some(pair) => Some(pair.points::<<Portable as Isa>::F64x1, 1>(true)),
        None if radius == 0.0 => None,
        None => {
            let pair = nearest_pair(meshes, affine, radius)?;
            let found = dispatch_narrow!(|isa| pair.measured_again(isa));
            (found[0].distance <= radius).then_some(found)
        }
    }
}

impl Pair {
    /// These lanes round as the search's did. Any others could add a second error to its own.
    #[inline(always)]
    fn measured_again<I: Isa>(&self, _: I) -> [Closest; 2] {
        self.points::<I::F64x4, 4>(false)
    }

    #[inline(always)]
    fn points<F: LanesOf<f64, N>, const N: usize>(&self, is_touching: bool) -> [Closest; 2] {
        let lanes = each!(self.triangles, |corners| corners.each(splat::<F>));
        let (mut nearest, first) = (NearestPoints::of(&lanes), inlined!(|x: F| x.to_array()[0]));
        let distance = if is_touching {
            nearest.try_crossings(&lanes);
            0.0
        } else {
            max(first(nearest.square).sqrt(), f64::MIN_POSITIVE)
        };
        let weights = each!(nearest.weights, |both| both.each(first));
        [0, 1].map(|k| Closest::on(self.triangles[k], weights[k], distance, self.ids[k]))
    }
}

/// For meshes that don't meet. It isn't inlined, so that its path never lies under the exact stage.
#[inline(never)]
fn nearest_pair(meshes: [&MeshData; 2], affine: Option<Affine>, radius: f64) -> Option<Pair> {
    let by = affine.unwrap_or(Affine::IDENTITY);
    let [first, second] = meshes.map(MeshData::farthest);
    let [first, second] = [first?, by.terms(second?)].map(|corner| vector::dot(corner, corner));
    let margin = 2.0 * CLEARANCE_BOUND * max(first, second).sqrt() + f64::MIN_LENGTH;
    let spaces = meshes.map(|mesh| &mesh.triangles.space);
    let unit = 1.0 / spaces[0].frame.scale;
    let radii = spaces.map(|space| space.radius);
    let query = &GapQuery::new(unit, box_map(meshes, by, 1.0), radii);
    let mut search = PairSearch {
        meshes,
        affine,
        margin,
        distance: radius + margin,
        nearest: None,
    };
    dispatch!(|isa| search.run(isa, query))
}

struct PairSearch<'a> {
    meshes: [&'a MeshData; 2],
    affine: Option<Affine>,
    /// What the radius and a probe's distance are raised by, so that a pair just at them is found.
    margin: f64,
    /// No pair at this distance or beyond is wanted.
    distance: f64,
    nearest: Option<Pair>,
}

impl PairSearch<'_> {
    #[inline(always)]
    fn run<I: Isa>(&mut self, isa: I, query: &GapQuery) -> Option<Pair> {
        let [first, second] = self.meshes.map(|mesh| mesh.triangles.tree());
        let (limit, mut probes, mut until_probe) = (self.limit(), 0, PROBE_INTERVAL);
        let visit = inlined!(|leaves, direction| {
            self.visit(isa, leaves, direction);
            until_probe -= 1;
            if until_probe == 0 {
                probes += 1;
                until_probe = PROBE_INTERVAL + probes;
                self.probe(probes);
            }
            self.limit()
        });
        first?.near_leaf_pairs::<I>(second?, query, limit, visit);
        self.nearest
    }

    /// Only a gain of more than rounding is sought, or far parts would tie in every pair.
    fn limit(&self) -> f64 {
        match self.distance > 0.0 {
            true => self.distance * self.distance * (1.0 - SQUARE_BOUND),
            false => f64::NEG_INFINITY,
        }
    }

    /// Measures from one corner of the second mesh. Where one part is round the other, their large
    /// boxes all overlap, and the search could otherwise spend long in the wrong place.
    #[inline(never)]
    fn probe(&mut self, number: u32) {
        let tree = &self.meshes[1].triangles;
        // Multiples of the golden ratio spread evenly over the leaves.
        let share = u64::from(number.wrapping_mul(0x9e37_79b9));
        let leaf = ((share * tree.leaves().len() as u64) >> 32) as usize;
        if tree.leaves()[leaf].ids[0] == NO_ID {
            return;
        }
        let [corner, ..] = triangle_in(tree.true_corners(leaf), 0);
        let corner = self.affine.map_or(corner, |by| by.rounded(corner));
        if let Some(found) = self.meshes[0].closest(corner, self.distance) {
            self.distance = min(self.distance, found.distance + self.margin);
        }
    }

    /// Whether a gap, measured in lengths of `direction`, is surely no gain.
    #[inline(always)]
    fn is_too_wide<F: Doubles>(&self, gap: F, direction: [F; 3]) -> Mask<F> {
        let length = (dot(direction, direction) + F::splat(f64::UNDERFLOW)).sqrt();
        (length * F::splat(self.distance * (1.0 - SQUARE_BOUND))).lt(gap)
    }

    /// Most pairs of leaves are settled by their gap along the line between their centres.
    #[inline(always)]
    fn visit<I: Isa>(&mut self, isa: I, leaves: [LeafRef<'_, Leaf>; 2], direction: Vector) {
        count!(Leaf);
        let first = LeafLanes::of(isa, &self.meshes[0].triangles, leaves[0]);
        let mut second = LeafLanes::of(isa, &self.meshes[1].triangles, leaves[1]);
        if let Some(affine) = &self.affine {
            second.corners = placed(second.corners, affine);
        }
        let direction = splat(direction);
        let tops = first.or_spare(extent(first.corners, direction)[1], f64::NEG_INFINITY);
        let bottoms = second.or_spare(extent(second.corners, direction)[0], f64::INFINITY);
        let gaps = I::F64x8::splat(least(bottoms)) - tops;
        let rows = first.used() & !self.is_too_wide(gaps, direction).bits();
        if rows == 0 {
            return;
        }

        let (ours, theirs) = (&stored(first.corners), &stored(second.corners));
        let (mut waiting, mut count) = ([0; 2 * LEAF], 0);
        for i in set_lanes(rows) {
            let gaps = bottoms - Lanes::splat(tops.to_array()[i % LEAF]);
            let [a, b, c] = in_lane(ours, i);
            let one = [splat(a), splat(b), splat(c)];
            let apart = self.is_too_wide(gaps, direction) | self.are_apart(one, second.corners);
            let near = second.used() & !apart.bits();
            let pairs = places_of(near).each(|j| (LEAF * i) as u8 + j);
            waiting[count..][..LEAF].copy_from_slice(&pairs);
            count += near.count_ones() as usize;
            let is_last = rows >> i == 1;
            while count >= LEAF || (is_last && count != 0) {
                let (search, taken) = (&mut *self, count.min(LEAF));
                count -= taken;
                let pairs = &waiting[count..][..taken];
                let corners = [ours, theirs];
                outlined!(isa, search.measure::<I::F64x8>(leaves, corners, pairs));
            }
        }
    }

    /// The lanes that are no gain along the line between their centroids, or along either's normal.
    #[inline(always)]
    fn are_apart<F: Doubles>(&self, first: CornerLanes<F>, second: CornerLanes<F>) -> Mask<F> {
        let sum = inlined!(|[a, b, c]: CornerLanes<F>| each!(|k| a[k] + b[k] + c[k]));
        let along = inlined!(|direction: [F; 3]| {
            let (ours, theirs) = (extent(first, direction), extent(second, direction));
            self.is_too_wide((theirs[0] - ours[1]).max(ours[0] - theirs[1]), direction)
        });
        along(minus(sum(second), sum(first))) | along(normal(first)) | along(normal(second))
    }

    /// Each of up to eight pairs is `LEAF * i + j`, for lane `i` of the first leaf and `j` of the second.
    #[inline(always)]
    fn measure<F: Doubles>(
        &mut self,
        leaves: [LeafRef<'_, Leaf>; 2],
        corners: [&CornerLanes<[f64; LEAF]>; 2],
        pairs: &[u8],
    ) {
        count!(Undecided);
        let pairs = [0, 1, 2, 3, 4, 5, 6, 7].each(|k: usize| pairs[k.min(pairs.len() - 1)]);
        let lanes = [3, 0].each(|shift| pairs.each(|pair| usize::from(pair >> shift) % LEAF));
        let mut gathered = [[[[0.0; LEAF]; 3]; 3]; 2];
        for side in 0..2 {
            let rows = gathered[side].as_flattened_mut().iter_mut();
            for (row, source) in rows.zip(corners[side].as_flattened()) {
                *row = lanes[side].each(|lane| source[lane]);
            }
        }
        let squares = NearestPoints::<F>::of(&[loaded(&gathered[0]), loaded(&gathered[1])]).square;
        let square = least(squares);
        if square.sqrt() < self.distance {
            let lane = squares.le(F::splat(square)).bits().trailing_zeros() as usize % LEAF;
            self.distance = square.sqrt();
            self.nearest = Some(Pair {
                triangles: [in_lane(&gathered[0], lane), in_lane(&gathered[1], lane)],
                ids: [0, 1].each(|side: usize| leaves[side].ids[lanes[side][lane]]),
            });
        }
    }
}

/// The least and the greatest product of a direction with a corner.
#[inline(always)]
fn extent<F: Doubles>([a, b, c]: CornerLanes<F>, direction: [F; 3]) -> [F; 2] {
    ends([dot(a, direction), dot(b, direction), dot(c, direction)])
}
