//! The nearest point of a mesh.

use std::hint::select_unpredictable;

use super::foot::{point_at, project};
use super::is_valid;
use super::leaf::{Half, halves, prefetch_leaf};
use crate::bvh::LeafRef;
use crate::bvh::traverse::{POINT_SLOTS, PointQuery, PointStream};
use crate::geometry::Leaf;
use crate::mesh::MeshData;
use crate::real::{Float, max, min};
use crate::simd::vectors::splat;
use crate::simd::{Isa, Lanes};
use crate::vector::{Vector, abs, dot, minus};
use crate::work::{self, Step};
use crate::{Mesh, NO_ID};

/// Fewer points than this are searched for one by one.
const MIN_BATCH: usize = 8;
/// More than the relative error of a squared length, and of a difference of two.
const SQUARE_ERROR: f64 = 16.0 * f64::ROUNDOFF;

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
        dispatch!(|isa| closest(isa, &self.data, point, radius))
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
        if points.len() < MIN_BATCH || self.data.bounds.is_none() {
            for (index, &point) in points.iter().enumerate() {
                write(index, self.closest(point, radius));
            }
        } else {
            closest_in_stream(&self.data, points, radius, write);
        }
        count
    }
}

type Write<'a> = &'a mut dyn FnMut(usize, Option<Closest>);

#[inline(always)]
fn closest<I: Isa>(_: I, mesh: &MeshData, point: Vector, radius: f64) -> Option<Closest> {
    let (mut search, query) = PointSearch::new(mesh, point, radius)?;
    mesh.triangles.tree()?.leaves_near::<I>(
        &query,
        search.extra_square,
        inlined!(|leaf| search.visit::<I>(leaf)),
    );
    search.result::<I>(radius)
}

fn closest_in_stream(mesh: &MeshData, points: &[Vector], radius: f64, write: Write<'_>) {
    dispatch!(|isa| {
        let points = points.iter().enumerate();
        let slots = [(0, PointSearch::idle(mesh)); POINT_SLOTS];
        let batch = &mut Batch {
            _isa: isa,
            mesh,
            points,
            radius,
            slots,
            write,
        };
        if let Some(tree) = mesh.triangles.tree() {
            tree.leaves_near_each(isa, batch);
        }
    });
}

/// The search for one point.
#[derive(Clone, Copy)]
struct PointSearch<'a> {
    mesh: &'a MeshData,
    point: Vector,
    /// The squared distance to the mesh's box.
    to_box: f64,
    /// The least squared distance so far, and the half of a leaf that has it.
    least: f64,
    half: Option<(LeafRef<'a, Leaf>, usize)>,
    /// How much farther than the mesh's box, in squares, a box may be and still be worth a visit.
    extra_square: f64,
}

impl<'a> PointSearch<'a> {
    #[inline(always)]
    fn idle(mesh: &'a MeshData) -> Self {
        Self {
            mesh,
            point: [0.0; 3],
            to_box: 0.0,
            least: 0.0,
            half: None,
            extra_square: 0.0,
        }
    }

    /// `None` if it can find nothing.
    #[inline(always)]
    fn new(mesh: &'a MeshData, point: Vector, radius: f64) -> Option<(Self, PointQuery)> {
        let [low, high] = mesh.bounds.filter(|_| is_valid(point) && radius >= 0.0)?;
        let clamped = |axis: usize| min(max(point[axis], low[axis]), high[axis]);
        let clamped_point = [clamped(0), clamped(1), clamped(2)];
        let (beyond, frame) = (abs(minus(point, clamped_point)), mesh.triangles.space.frame);
        let to_box = dot(beyond, beyond);
        // The radius is generous, so that a surface just at it is found.
        let least = radius * radius * (1.0 + SQUARE_ERROR) + f64::MIN_POSITIVE;
        let extra_square = least * (1.0 + SQUARE_ERROR) - to_box;
        let search = Self {
            point,
            to_box,
            least,
            extra_square,
            ..Self::idle(mesh)
        };
        Some((
            search,
            PointQuery::new(
                frame.local(clamped_point),
                mesh.triangles.space.radius,
                beyond,
                frame.scale,
            ),
        ))
    }

    /// Returns the new extra square.
    #[inline(always)]
    fn visit<I: Isa>(&mut self, leaf: LeafRef<'a, Leaf>) -> f64 {
        work::count(Step::Leaf);
        for half in halves(&leaf) {
            let four = Half::<I>::of(&self.mesh.triangles, leaf, half);
            let [a, b, c, d] = squares(&four, project(four.corners, splat(self.point)).square);
            let square = min(min(a, c), min(b, d));
            // Only a gain of more than rounding is sought, or a far point would tie with every triangle.
            let extra_square = square * (1.0 - SQUARE_ERROR) - self.to_box;
            self.half = select_unpredictable(square < self.least, Some((leaf, half)), self.half);
            self.least = min(square, self.least);
            self.extra_square = min(extra_square, self.extra_square);
        }
        self.extra_square
    }

    #[inline(always)]
    fn result<I: Isa>(&self, radius: f64) -> Option<Closest> {
        let distance = self.least.sqrt();
        let (leaf, half) = self.half.filter(|_| distance <= radius)?;
        let leaf = Half::<I>::of(&self.mesh.triangles, leaf, half);
        let foot = project(leaf.corners, splat(self.point));
        let squares = I::F64x4::load(&squares(&leaf, foot.square));
        let lane = squares.le(Lanes::splat(self.least)).bits().trailing_zeros() as usize % 4;
        let (u, v) = (foot.u.to_array()[lane], foot.v.to_array()[lane]);
        let (point, id) = (point_at(leaf.triangle(lane), u, v), leaf.id(lane));
        Some(Closest {
            point,
            distance,
            u,
            v,
            id,
        })
    }
}

/// Makes the squares of empty lanes infinite.
#[inline(always)]
fn squares<I: Isa>(leaf: &Half<'_, I>, squares: I::F64x4) -> [f64; 4] {
    let is_empty = leaf.is_spare();
    is_empty
        .select(Lanes::splat(f64::INFINITY), squares)
        .to_array()
}

struct Batch<'a, 'w, I, Points> {
    _isa: I,
    mesh: &'a MeshData,
    /// Those that haven't started, with their places.
    points: Points,
    radius: f64,
    slots: [(usize, PointSearch<'a>); POINT_SLOTS],
    write: Write<'w>,
}

impl<'a, I: Isa, Points: Iterator<Item = (usize, &'a Vector)>> PointStream<'a, Leaf>
    for Batch<'a, '_, I, Points>
{
    #[inline(always)]
    fn start(&mut self, slot: usize) -> Option<(PointQuery, f64)> {
        loop {
            let (index, &point) = self.points.next()?;
            if let Some((search, query)) = PointSearch::new(self.mesh, point, self.radius) {
                self.slots[slot] = (index, search);
                return Some((query, search.extra_square));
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
        self.slots[slot].1.visit::<I>(leaf)
    }

    #[inline(always)]
    fn finish(&mut self, slot: usize) {
        let (index, search) = &self.slots[slot];
        (self.write)(*index, search.result::<I>(self.radius));
    }
}
