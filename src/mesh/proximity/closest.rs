//! The nearest point of a mesh.
//!
//! The search estimates distances in floats. Only the triangles that floats can't tell from the
//! nearest are measured in doubles, mostly at its end.

use std::hint::select_unpredictable;
use std::iter::Enumerate;
use std::mem::take;
use std::slice;

use super::foot::project;
use super::leaf::{in_lane, or_spare, prefetch_leaf, stored, true_corners};
use crate::bvh::{LeafRef, POINT_SLOTS, PointQuery, PointStream};
use crate::error_bounds::{CLOSEST_RADIUS_BOUND, CLOSEST_REACH_BOUND, SQUARE_BOUND};
use crate::geometry::{Leaf, TriangleTree};
use crate::mesh::MeshData;
use crate::real::{inverse_binade, min, power_of_two};
use crate::simd::{Isa, Lanes, Mask, least, splat};
use crate::vector::{Vector, abs, dot, is_allowed, max_norm, minus, plus, scaled};
use crate::{Each, Mesh, NO_ID};

#[cfg(test)]
mod tests;

/// Fewer points than this are searched for one by one.
const MIN_BATCH: usize = 8;
/// The candidates that a search has room for.
const CANDIDATES: usize = 6;

/// The nearest point of a mesh. Its default marks a miss.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Closest {
    /// The point: `(1 - u - v) * v0 + u * v1 + v * v2`.
    pub point: [f64; 3],
    /// How far it is from the query's point.
    pub distance: f64,
    /// The weight of the triangle's second corner.
    pub u: f64,
    /// The weight of its third corner.
    pub v: f64,
    /// The triangle's id.
    pub id: u32,
}

impl Default for Closest {
    fn default() -> Self {
        Self {
            point: [0.0; 3],
            distance: f64::INFINITY,
            u: 0.0,
            v: 0.0,
            id: NO_ID,
        }
    }
}

impl Closest {
    /// It measures from the heaviest corner, so that a corner comes back as it was given.
    #[inline(always)]
    pub(super) fn on(corners: [Vector; 3], [u, v]: [f64; 2], distance: f64, id: u32) -> Self {
        let base = corners[usize::from(u > 0.5) + 2 * usize::from(v > 0.5 && u <= 0.5)];
        let mut offset = [0.0; 3];
        for (corner, weight) in corners.into_iter().zip([1.0 - u - v, u, v]) {
            offset = plus(offset, scaled(minus(corner, base), weight));
        }
        let point = plus(base, offset);
        Self {
            point,
            distance,
            u,
            v,
            id,
        }
    }
}

impl Mesh {
    /// The nearest point of the mesh within `radius`, which may be infinite.
    ///
    /// It is a measurement, not a verdict. `distance` is within `64 * f64::EPSILON * reach` of the
    /// least, where `reach` runs to the farthest corner of the triangle returned or of the truly
    /// nearest. Within that bound, `id` and the test against `radius` may vary with the BVH and
    /// the CPU. A coordinate that is NaN or past 1e70, or a radius that is NaN or negative, finds
    /// nothing.
    ///
    /// ```
    /// use kousa::{Mesh, Triangles};
    ///
    /// let corners = [[0.0, 0.0, 0.0], [4.0, 0.0, 0.0], [0.0, 4.0, 0.0]];
    /// let mesh = Mesh::new(Triangles::indexed(&corners, &[[0, 1, 2]]))?;
    /// let found = mesh.closest([1.0, -3.0, 4.0], f64::INFINITY).unwrap();
    /// assert_eq!((found.point, found.distance), ([1.0, 0.0, 0.0], 5.0));
    /// assert_eq!(mesh.closest([1.0, -3.0, 4.0], 4.5), None);
    /// # Ok::<(), kousa::Error>(())
    /// ```
    pub fn closest(&self, point: [f64; 3], radius: f64) -> Option<Closest> {
        self.data.closest(point, radius)
    }

    /// Writes what [`Self::closest`] finds for each point, and returns how many found something.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn closest_many(
        &self,
        points: &[[f64; 3]],
        radius: f64,
        closest: &mut [Option<Closest>],
    ) -> usize {
        assert_eq!(points.len(), closest.len(), "one result for each point");
        self.closest_each(points, radius, |index, found| closest[index] = found)
    }

    pub(crate) fn closest_each(
        &self,
        points: &[Vector],
        radius: f64,
        mut write: impl FnMut(usize, Option<Closest>),
    ) -> usize {
        let mut count = 0;
        let write = &mut |index, found: Option<Closest>| {
            count += usize::from(found.is_some());
            write(index, found);
        };
        if points.len() < MIN_BATCH || self.data.bounds.is_empty() {
            for (index, &point) in points.iter().enumerate() {
                write(index, self.closest(point, radius));
            }
        } else {
            closest_in_stream(&self.data, points, radius, write);
        }
        count
    }
}

impl MeshData {
    pub(super) fn closest(&self, point: Vector, radius: f64) -> Option<Closest> {
        dispatch!(|isa| closest(isa, self, point, radius))
    }
}

type Write<'a> = &'a mut dyn FnMut(usize, Option<Closest>);

#[inline(always)]
fn closest<I: Isa>(isa: I, mesh: &MeshData, point: Vector, radius: f64) -> Option<Closest> {
    let (mut search, tree) = (PointSearch::default(), &mesh.triangles);
    let query = search.start(mesh, point, radius)?;
    let visit = inlined!(|leaf| search.visit(isa, tree, leaf));
    tree.tree()?.leaves_near::<I>(&query, visit);
    search.result::<I>(tree, radius)
}

fn closest_in_stream(mesh: &MeshData, points: &[Vector], radius: f64, write: Write<'_>) {
    dispatch!(|isa| {
        let batch = &mut Batch {
            isa,
            mesh,
            points: points.iter().enumerate(),
            radius,
            slots: &mut [Default::default(); POINT_SLOTS],
            write,
        };
        if let Some(tree) = mesh.triangles.tree() {
            tree.leaves_near_each(isa, batch);
        }
    });
}

/// Half a leaf, which may hold the nearest triangle.
#[derive(Clone, Copy, Default)]
struct Candidate<'a> {
    leaf: Option<LeafRef<'a, Leaf>>,
    half: u8,
    /// No triangle of the leaf is nearer, in the estimates' units.
    at_least: f32,
}

/// The search for one point.
#[derive(Clone, Copy, Default)]
struct PointSearch<'a> {
    point: Vector,
    /// The squared distance to the mesh's box.
    to_box: f64,
    /// How much farther than the mesh's box, in squares, a box may be and still be worth a visit.
    extra_square: f64,

    /// A power of two. Estimates are in the BVH's coordinates times this, and so none is above 4.
    scale: f32,
    scaled_point: [f32; 3],
    /// The true length of the estimates' unit.
    unit: f64,
    /// The error of an estimate, and what the nearest that is wanted is surely within.
    error: f32,
    at_most: f32,
    candidates: [Candidate<'a>; CANDIDATES],
    count: usize,

    /// The least squared distance that has been measured, and the point that has it.
    least: f64,
    nearest: Closest,
}

impl<'a> PointSearch<'a> {
    /// `None` if it can find nothing.
    #[inline(always)]
    fn start(&mut self, mesh: &MeshData, point: Vector, radius: f64) -> Option<PointQuery> {
        let (bounds, space) = (mesh.bounds, &mesh.triangles.space);
        (!bounds.is_empty() && is_allowed(&point) && radius >= 0.0).then_some(())?;
        let clamped = bounds.clamp(point);
        let (beyond, frame) = (abs(minus(point, clamped)), space.frame);
        (self.point, self.to_box) = (point, dot(beyond, beyond));
        // The radius is generous, so that a surface just at it is found.
        self.least = radius * radius * (1.0 + SQUARE_BOUND) + f64::MIN_POSITIVE;
        self.extra_square = self.least * (1.0 + SQUARE_BOUND) - self.to_box;
        (self.count, self.nearest.id) = (0, NO_ID);

        // The least size dwarfs what flush-to-zero takes from a corner.
        let size = f64::from(space.radius) + max_norm(beyond) * frame.scale + power_of_two(-90);
        let scale = inverse_binade(2.0 * size);
        let per_unit = scale * frame.scale;
        let reach = max_norm(plus(bounds.size(), beyond)) * per_unit;
        let error = CLOSEST_REACH_BOUND * reach + CLOSEST_RADIUS_BOUND;
        (self.scale, self.unit) = (scale as f32, inverse_binade(per_unit));
        self.scaled_point = scaled(frame.local(point), scale).each(|x| x as f32);
        (self.error, self.at_most) = (error as f32, (radius * per_unit + error) as f32);
        let query = PointQuery::new(frame.local(clamped), space.radius, beyond, frame.scale);
        Some(query.within(self.extra_square))
    }

    /// Returns the new extra square.
    #[inline(always)]
    fn visit<I: Isa>(&mut self, isa: I, mesh: &TriangleTree, leaf: LeafRef<'a, Leaf>) -> f64 {
        count!(Leaf);
        if self.count > CANDIDATES - 2 {
            let search = &mut *self;
            outlined!(isa, search.measure::<I>(mesh));
        }
        let scaled = inlined!(|row| I::F32x8::load(row) * Lanes::splat(self.scale));
        let corners = each!(|k| each!(|axis| scaled(&leaf.corners[axis][k])));
        let squares = project(corners, splat(self.scaled_point)).square;
        let is_spare = Mask::<I::F32x8>::from_fn(|lane| leaf.ids[lane] == NO_ID);
        let squares = is_spare.select(Lanes::splat(f32::INFINITY), squares);
        let estimate = least(squares).sqrt();

        // One that is surely nearer than all before it takes their place.
        let (at_least, at_most) = (estimate - self.error, estimate + self.error);
        let is_first = at_most + 2.0 * self.error < self.at_most;
        self.count = select_unpredictable(is_first, 0, self.count);
        self.at_most = min(at_most, self.at_most);
        let widest = self.at_most + self.error;
        let near = squares.le(Lanes::splat(widest * widest)).bits();
        for half in 0..2 {
            let leaf = Some(leaf);
            self.candidates[self.count] = Candidate {
                leaf,
                half,
                at_least,
            };
            self.count += usize::from(near >> (4 * half) & 0xf != 0);
        }
        let distance = f64::from(at_most) * self.unit;
        self.extra_square = min(distance * distance - self.to_box, self.extra_square);
        self.extra_square
    }

    /// Settles the candidates in doubles.
    #[inline(always)]
    fn measure<I: Isa>(&mut self, mesh: &TriangleTree) {
        for candidate in &self.candidates[..take(&mut self.count)] {
            let Some(leaf) = candidate.leaf else { continue };
            if candidate.at_least > self.at_most {
                continue;
            }
            let half = usize::from(candidate.half) % 2;
            let corners = true_corners::<4, I::F64x4>(mesh, leaf, half);
            let foot = project(corners, splat(self.point));
            let ids = &leaf.ids.as_chunks().0[half];
            let squares = or_spare(ids, foot.square, f64::INFINITY);
            let square = least(squares);
            if square < self.least {
                let lane = squares.le(Lanes::splat(square)).bits().trailing_zeros() as usize % 4;
                let weights = [foot.u.to_array()[lane], foot.v.to_array()[lane]];
                let corners = in_lane(&stored(corners), lane);
                self.least = square;
                self.nearest = Closest::on(corners, weights, square.sqrt(), ids[lane]);
            }
            // Only a gain of more than rounding is sought, or a far point would tie with every triangle.
            let extra_square = square * (1.0 - SQUARE_BOUND) - self.to_box;
            self.extra_square = min(extra_square, self.extra_square);
        }
    }

    #[inline(always)]
    fn result<I: Isa>(&mut self, mesh: &TriangleTree, radius: f64) -> Option<Closest> {
        self.measure::<I>(mesh);
        (self.nearest.id != NO_ID && self.nearest.distance <= radius).then_some(self.nearest)
    }
}

struct Batch<'a, 'w, I> {
    isa: I,
    mesh: &'a MeshData,
    /// Those that haven't started, with their places.
    points: Enumerate<slice::Iter<'a, Vector>>,
    radius: f64,
    slots: &'w mut [(usize, PointSearch<'a>); POINT_SLOTS],
    write: Write<'w>,
}

impl<'a, I: Isa> PointStream<'a, Leaf> for Batch<'a, '_, I> {
    #[inline(always)]
    fn start(&mut self, slot: usize) -> Option<PointQuery> {
        loop {
            let (index, &point) = self.points.next()?;
            let (place, search) = &mut self.slots[slot];
            if let Some(query) = search.start(self.mesh, point, self.radius) {
                *place = index;
                return Some(query);
            }
            (self.write)(index, None);
        }
    }

    #[inline(always)]
    fn prefetch(&self, leaf: LeafRef<'a, Leaf>) {
        prefetch_leaf(&self.mesh.triangles, leaf);
    }

    #[inline(always)]
    fn visit(&mut self, slot: usize, leaf: LeafRef<'a, Leaf>) -> f64 {
        let (_, search) = &mut self.slots[slot];
        search.visit(self.isa, &self.mesh.triangles, leaf)
    }

    #[inline(always)]
    fn finish(&mut self, slot: usize) {
        let (index, search) = &mut self.slots[slot];
        let found = search.result::<I>(&self.mesh.triangles, self.radius);
        (self.write)(*index, found);
    }
}
