//! The nearest point of a mesh.

use super::leaf::{Doubles, Leaf, dot, minus, minus_scaled, splat};
use super::{frame_of, is_valid};
use crate::bvh::Seeker;
use crate::mesh::MeshData;
use crate::real::{Float, max, min};
use crate::simd::{Isa, Lanes};
use crate::vector::{self, Vector};
use crate::{Mesh, NO_ID};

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
        if !(is_valid(point) && radius >= 0.0) {
            return None;
        }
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
        for (index, &point) in points.iter().enumerate() {
            let found = self.closest(point, radius);
            count += usize::from(found.is_some());
            write(index, found);
        }
        count
    }
}

#[inline(always)]
fn closest<I: Isa>(_: I, mesh: &MeshData, point: Vector, radius: f64) -> Option<Closest> {
    let [low, high] = mesh.bounds?;
    let anchor = [0, 1, 2].map(|axis| min(max(point[axis], low[axis]), high[axis]));
    let beyond = vector::abs(vector::minus(point, anchor));
    let frame = frame_of(mesh);
    let seeker = Seeker::new(frame.local(anchor), mesh.radius, beyond, frame.scale);
    let excess = |square: f64| square - vector::dot(beyond, beyond);

    // The radius is generous, so that a surface just at it is found. After that, only a gain of
    // more than rounding is sought, or a far point would tie with every triangle.
    let mut least = radius * radius * (1.0 + SQUARE_ERROR) + f64::MIN_POSITIVE;
    let mut best = None;
    mesh.bvh.leaves_near::<I>(
        &seeker,
        excess(least * (1.0 + SQUARE_ERROR)),
        #[inline(always)]
        |child| {
            // SAFETY: the traversal visits this mesh's leaves.
            let leaf = unsafe { Leaf::of(mesh, child) };
            let squares = project::<I::F64x4>(leaf.lanes(), splat(point)).square;
            let nearer = squares.lt(Lanes::splat(least)).bits() & leaf.used::<I>();
            if nearer == 0 {
                return None;
            }
            let mut winner = 0;
            for (lane, square) in squares.to_array().into_iter().enumerate() {
                let wins = (nearer >> lane & 1 != 0) & (square < least);
                (least, winner) =
                    std::hint::select_unpredictable(wins, (square, lane), (least, winner));
            }
            best = Some((child, winner));
            Some(excess(least * (1.0 - SQUARE_ERROR)))
        },
    );

    let ((child, lane), distance) = (best?, least.sqrt());
    // SAFETY: the traversal visited it.
    let leaf = unsafe { Leaf::of(mesh, child) };
    let foot = project::<I::F64x4>(leaf.lanes(), splat(point));
    let (u, v) = (foot.u.to_array()[lane % 4], foot.v.to_array()[lane % 4]);
    (distance <= radius).then_some(Closest {
        point: point_at(leaf.triangle(lane), u, v),
        distance,
        u,
        v,
        id: leaf.id(lane),
    })
}

/// Measures from the heaviest corner, so that a corner comes back as it was given.
#[inline(always)]
fn point_at(corners: [Vector; 3], u: f64, v: f64) -> Vector {
    let weights = [1.0 - u - v, u, v];
    let base = corners[usize::from(u > 0.5) + 2 * usize::from(v > 0.5 && u <= 0.5)];
    let mut offset = [0.0; 3];
    for (corner, weight) in corners.into_iter().zip(weights) {
        offset = vector::plus(offset, vector::scaled(vector::minus(corner, base), weight));
    }
    vector::plus(base, offset)
}

/// A point of a triangle, and its squared distance from the query's point.
#[derive(Clone, Copy)]
struct Foot<F> {
    square: F,
    u: F,
    v: F,
}

impl<F: Doubles> Foot<F> {
    #[inline(always)]
    fn or_nearer(self, other: Self) -> Self {
        let nearer = other.square.lt(self.square);
        Self {
            square: other.square.min(self.square),
            u: nearer.select(other.u, self.u),
            v: nearer.select(other.v, self.v),
        }
    }
}

/// The nearest point of each lane's triangle.
#[inline(always)]
fn project<F: Doubles>([a, b, c]: [[F; 3]; 3], point: [F; 3]) -> Foot<F> {
    let (zero, one) = (F::splat(0.0), F::splat(1.0));
    let (ab, ac, bc) = (minus(b, a), minus(c, a), minus(c, b));
    let (from_a, from_b) = (minus(point, a), minus(point, b));
    let per_ab = inverse_square(ab);
    let along_ab = dot(from_a, ab) * per_ab;

    let (u, square) = on_edge(from_a, ab, along_ab);
    let on_ab = Foot { square, u, v: zero };
    let (v, square) = on_edge(from_a, ac, dot(from_a, ac) * inverse_square(ac));
    let on_ac = Foot { square, u: zero, v };
    let (v, square) = on_edge(from_b, bc, dot(from_b, bc) * inverse_square(bc));
    let on_bc = Foot {
        square,
        u: one - v,
        v,
    };

    // Gram-Schmidt, since a sliver's normal would cancel and tilt its plane.
    let lean = dot(ac, ab) * per_ab;
    let (altitude, rest) = (
        minus_scaled(ac, ab, lean),
        minus_scaled(from_a, ab, along_ab),
    );
    let v = dot(rest, altitude) * inverse_square(altitude);
    let u = v.neg_mul_add(lean, along_ab);
    let inside = zero.le(u) & zero.le(v) & (u + v).le(one);
    let gap = minus_scaled(rest, altitude, v);
    let square = inside.select(dot(gap, gap), F::splat(f64::INFINITY));

    (on_ab.or_nearer(on_ac).or_nearer(on_bc)).or_nearer(Foot { square, u, v })
}

/// Finite even for a length of zero.
#[inline(always)]
fn inverse_square<F: Doubles>([x, y, z]: [F; 3]) -> F {
    let floor = F::splat(f64::UNDERFLOW);
    F::splat(1.0) / z.mul_add(z, y.mul_add(y, x.mul_add(x, floor)))
}

/// Clamps a share of an edge to its ends, and gives the squared distance from there.
#[inline(always)]
fn on_edge<F: Doubles>(offset: [F; 3], edge: [F; 3], share: F) -> (F, F) {
    let share = share.max(F::splat(0.0)).min(F::splat(1.0));
    let gap = minus_scaled(offset, edge, share);
    (share, dot(gap, gap))
}
