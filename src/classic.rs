//! The classic scalar routines: one ray against one triangle, by Arenberg's precomputed vectors.
//!
//! They keep the convention of the code that they replace: double precision, front faces only,
//! a normal that isn't normalised, and an [`EPSILON`]. So they also keep its faults: a ray can
//! slip between neighbours, and a very small triangle is never hit. Packets and meshes have
//! neither fault.
//!
//! ```
//! use kousa::classic::{self, Ray, Record};
//!
//! let corners = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0, 2.0, 0.0]];
//! let ray = Ray { origin: [0.5, 1.0, 3.0], direction: [0.0, 0.0, -1.0] };
//!
//! let hit = classic::intersect(&corners, &ray, f64::INFINITY).unwrap();
//! assert_eq!((hit.t, hit.u, hit.v), (3.0, 0.25, 0.5));
//! assert_eq!(hit.normal, [0.0, 0.0, 4.0]);
//!
//! let record = Record::new(&corners)?;
//! assert_eq!(record.intersect(&ray, f64::INFINITY), Some(hit));
//! assert_eq!(record.intersect(&ray, 2.0), None);
//! # Ok::<(), kousa::Error>(())
//! ```

use crate::Result;
use crate::error::{XYZ, check_number};
use crate::exact::triangles::has_area;
use crate::real::MAX_DOUBLE;
use crate::vector::{Vector, cross, dot, is_allowed, max_norm, minus};

/// The margin inside each edge, in barycentric units, and the least `-direction . normal`.
pub const EPSILON: f64 = 1e-10;

/// [`Record::from_origin`] multiplies rounding errors by the corners' distance from the world's
/// origin over the plane's. Past this factor they reach [`EPSILON`].
const WORST_AMPLIFICATION: f64 = 1e6;

/// A ray in the classic form. Its direction need not be of unit length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where `t` is 0.
    pub origin: [f64; 3],
    /// The step from `t` to `t + 1`.
    pub direction: [f64; 3],
}

/// A hit in the classic form.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Intersection {
    /// `(v1 - v0) x (v2 - v0)`, not normalised.
    pub normal: [f64; 3],
    /// The hit point is `origin + t * direction`.
    pub t: f64,
    /// The weight of `v1`.
    pub u: f64,
    /// The weight of `v2`.
    pub v: f64,
}

/// A triangle as four precomputed vectors. The default one is never hit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Record {
    /// The first corner.
    pub v0: [f64; 3],
    /// `(v1 - v0) x (v2 - v0)`, not normalised.
    pub normal: [f64; 3],
    /// For a point `p` in the plane, `u` is `(p - v0) . binormal_u`.
    pub binormal_u: [f64; 3],
    /// For a point `p` in the plane, `v` is `(p - v0) . binormal_v`.
    pub binormal_v: [f64; 3],
}

impl Record {
    /// Precomputes binormals that lie in the triangle's plane. Zero area gives a record that is
    /// never hit.
    ///
    /// # Errors
    /// A coordinate is NaN, or above 1e70 in magnitude.
    pub fn new(corners: &[[f64; 3]; 3]) -> Result<Self> {
        for (place, &value) in corners.as_flattened().iter().enumerate() {
            let (vertex, axis) = (place / 3, XYZ[place % 3]);
            check_number(value, MAX_DOUBLE, format_args!("vertex {vertex}: {axis}"))?;
        }
        let (mut record, [e1, e2]) = (Self::default(), edges(corners));
        let normal = cross(e1, e2);
        let [binormal_u, binormal_v] = [binormal(e1, e2, normal), binormal(e2, e1, normal)];
        let finite = binormal_u.iter().chain(&binormal_v).all(|x| x.is_finite());
        // Rounded edges can give corners on one line a normal that isn't zero.
        if finite && has_area(*corners) {
            (record.normal, record.binormal_u, record.binormal_v) =
                (normal, binormal_u, binormal_v);
        }
        record.v0 = corners[0];
        Ok(record)
    }

    /// Precomputes the binormals `(v2 x v0) / D` and `(v0 x v1) / D`, with `D = (v0 x v1) . v2`.
    /// They give the same `u` and `v` as those of [`Record::new`], with more rounding.
    ///
    /// ```
    /// use kousa::classic::Record;
    ///
    /// let at_height = |z| [[0.0, 0.0, z], [1.0, 0.0, z], [0.0, 1.0, z]];
    /// assert_eq!(Record::from_origin(&at_height(1.0))?.binormal_u, [1.0, 0.0, 0.0]);
    /// assert!(Record::from_origin(&at_height(0.0)).is_err());
    /// # Ok::<(), kousa::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Record::new`]; or the triangle's plane passes the world's origin closer than about
    /// a millionth of the largest coordinate, where `D` vanishes.
    pub fn from_origin(corners: &[[f64; 3]; 3]) -> Result<Self> {
        let record = Self::new(corners)?;
        if record.normal == [0.0; 3] {
            return Ok(record);
        }
        // The same products written with edges, which don't cancel far from the origin.
        let (v0, [e1, e2]) = (record.v0, edges(corners));
        let determinant = dot(v0, record.normal);
        let size = max_norm(record.normal) * max_norm(corners.map(max_norm));
        if determinant.abs() * WORST_AMPLIFICATION <= size {
            refuse!(InvalidArgument: "the triangle's plane passes through or too near the world's origin; \
                 use the other precomputation");
        }
        Ok(Self {
            binormal_u: cross(e2, v0).map(|x| x / determinant),
            binormal_v: cross(v0, e1).map(|x| x / determinant),
            ..record
        })
    }

    /// The classic `intersect_ex`: the hit on the front face with `t` in `[0, dist]`, if any.
    /// A NaN, or an infinite origin or direction, misses.
    #[inline]
    pub fn intersect(&self, ray: &Ray, dist: f64) -> Option<Intersection> {
        let (t, point) = meet_plane(self.v0, self.normal, ray, dist)?;
        let (u, v) = (dot(point, self.binormal_u), dot(point, self.binormal_v));
        inside(self.normal, t, u, v)
    }
}

/// The classic `intersect`: what [`Record::new`] and [`Record::intersect`] give, worked out on
/// each call. Corners that [`Record::new`] refuses are missed.
#[inline]
pub fn intersect(corners: &[[f64; 3]; 3], ray: &Ray, dist: f64) -> Option<Intersection> {
    let [e1, e2] = edges(corners);
    let normal = cross(e1, e2);
    let (t, point) = meet_plane(corners[0], normal, ray, dist)?;
    let u = dot(point, binormal(e1, e2, normal));
    let v = dot(point, binormal(e2, e1, normal));
    inside(normal, t, u, v).filter(|_| corners.iter().all(is_allowed) && has_area(*corners))
}

/// `t`, and the point relative to `v0`. Here and in [`inside`], NaN fails every comparison.
#[inline(always)]
fn meet_plane(v0: Vector, normal: Vector, ray: &Ray, dist: f64) -> Option<(f64, Vector)> {
    let approach = Some(-dot(ray.direction, normal)).filter(|&x| x >= EPSILON)?;
    let origin = minus(ray.origin, v0);
    let t = Some(dot(origin, normal) / approach).filter(|t| (0.0..=dist).contains(t))?;
    Some((t, [0, 1, 2].map(|i| origin[i] + t * ray.direction[i])))
}

fn inside(normal: Vector, t: f64, u: f64, v: f64) -> Option<Intersection> {
    let inside = u >= EPSILON && v >= EPSILON && u + v <= 1.0 - EPSILON;
    inside.then_some(Intersection { normal, t, u, v })
}

/// The vector in the plane whose dot product is 1 with `along` and 0 with `across`.
#[inline(always)]
fn binormal(along: Vector, across: Vector, normal: Vector) -> Vector {
    let direction = cross(across, normal);
    let scale = dot(along, direction);
    direction.map(|x| x / scale)
}

#[inline(always)]
fn edges(corners: &[Vector; 3]) -> [Vector; 2] {
    [minus(corners[1], corners[0]), minus(corners[2], corners[0])]
}
