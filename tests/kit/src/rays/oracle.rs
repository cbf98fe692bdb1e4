//! Every true hit of a ray, in the promised order.

use std::array::from_fn;

use super::{Key, Point, RaySpec};
use crate::instances::Matrix;
use crate::rational::{self, Crossing};
use crate::vector::{along, cross, dot, minus};

/// A triangle of a mesh, or of an instance in a scene.
#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    /// In the mesh's own space.
    pub corners: [Point; 3],
    /// No two triangles of a [`World`] may share one.
    pub key: Key,
    /// The instance's transform.
    pub matrix: Option<Matrix>,
    /// The kinds of ray that ignore it.
    pub hidden_from: u32,
}

impl Triangle {
    /// A triangle of a mesh.
    pub fn new<T: Into<f64>>(corners: [[T; 3]; 3], id: u32) -> Self {
        Self {
            corners: corners.map(|corner| corner.map(Into::into)),
            key: (0, id),
            matrix: None,
            hidden_from: 0,
        }
    }

    /// Where the ray's line meets its plane.
    pub fn crossing(&self, ray: &RaySpec) -> Option<Crossing> {
        rational::cross_placed(ray.origin, ray.aim(), self.corners, self.matrix.as_ref())
    }

    /// The corners in world space, rounded to doubles.
    pub fn placed(&self) -> [Point; 3] {
        self.corners
            .map(|corner| self.sum_of_terms(corner, |term| term))
    }

    fn sum_of_terms(&self, corner @ [x, y, z]: Point, map: fn(f64) -> f64) -> Point {
        let Some(matrix) = &self.matrix else {
            return corner.map(map);
        };
        let term = |row: usize, n: usize| map(f64::from(matrix[4 * n + row]) * [x, y, z, 1.0][n]);
        from_fn(|row| (0..4).map(|n| term(row, n)).sum())
    }

    fn hit(&self, ray: &RaySpec) -> Option<Crossing> {
        if ray.skipped.contains(&Some(self.key)) || ray.kinds & self.hidden_from != 0 {
            return None;
        }
        self.crossing(ray).filter(|crossing| {
            let at_an_end = || ray.range.iter().any(|&end| crossing.t_against(end).is_eq());
            crossing.inside
                && (crossing.inside_when_moved || !ray.once)
                && !ray.culls[usize::from(!crossing.front)]
                && crossing.is_within(ray.range[0], ray.range[1])
                && !(ray.open_ends && at_an_end())
        })
    }
}

/// A true hit, and the units of the bounds on a reported one.
pub(super) struct TrueHit {
    pub triangle: Triangle,
    pub t_u_v: [f64; 3],
    pub normal: Point,
    pub front: bool,
    pub t_unit: f64,
    pub uv_unit: f64,
    pub condition: f64,
    /// Whether its true `t` equals that of the hit before.
    pub tied: bool,
}

/// A triangle's rounded corners, and how far each coordinate may be from the true one.
struct Outline {
    corners: [Point; 3],
    slack: Point,
}

/// Many times the relative error of the few roundings in an [`Outline`] and its test.
const SLACK: f64 = 1e-14;

impl Outline {
    fn new(triangle: &Triangle) -> Self {
        let terms = triangle
            .corners
            .map(|corner| triangle.sum_of_terms(corner, f64::abs));
        let share = if triangle.matrix.is_some() {
            SLACK
        } else {
            0.0
        };
        Self {
            corners: triangle.placed(),
            slack: from_fn(|axis| share * (terms[0][axis] + terms[1][axis] + terms[2][axis])),
        }
    }

    /// Whether a plane that holds the line has all the corners clearly on one side. This only
    /// spares the rational arithmetic. `sizes` bounds the terms of the normal's components.
    fn is_beside(&self, origin: Point, normal: Point, sizes: Point) -> bool {
        let offsets = self.corners.map(|corner| minus(corner, origin));
        let doubt =
            |offset: Point| dot(along(self.slack, offset.map(f64::abs), SLACK), sizes) + 1e-290;
        let side = dot(offsets[0], normal).signum();
        offsets
            .iter()
            .all(|&offset| side * dot(offset, normal) > doubt(offset))
    }
}

/// All the triangles that a ray may hit.
pub struct World {
    /// In any order.
    pub triangles: Vec<Triangle>,
    outlines: Vec<Outline>,
}

/// Rays, and the true hits of each.
pub struct Exam {
    pub(super) cases: Vec<(RaySpec, Vec<TrueHit>)>,
}

impl World {
    /// Any triangles.
    pub fn new(triangles: Vec<Triangle>) -> Self {
        let outlines = triangles.iter().map(Outline::new).collect();
        Self {
            triangles,
            outlines,
        }
    }

    /// Triangles with the ids 0, 1, 2, ...
    pub fn numbered<T: Into<f64> + Copy>(corners: &[[[T; 3]; 3]]) -> Self {
        let triangle = |(&corners, id)| Triangle::new(corners, id);
        Self::new(corners.iter().zip(0..).map(triangle).collect())
    }

    /// Works out the answers to some rays.
    pub fn exam(&self, rays: impl IntoIterator<Item = RaySpec>) -> Exam {
        let cases = rays.into_iter().map(|ray| (ray, self.hits(&ray))).collect();
        Exam { cases }
    }

    fn hits(&self, ray: &RaySpec) -> Vec<TrueHit> {
        let finite = ray
            .origin
            .iter()
            .chain(&ray.direction)
            .all(|x| x.is_finite());
        if !finite || ray.range.iter().any(|end| end.is_nan()) {
            return Vec::new();
        }
        let direction = along(ray.direction, ray.origin, -f64::from(ray.to_point));
        let normals =
            [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(|axis| cross(direction, axis));
        let planes = normals.map(|normal| (normal, normal.map(f64::abs)));
        let near = self
            .outlines
            .iter()
            .zip(&self.triangles)
            .filter(|(outline, _)| {
                !planes
                    .iter()
                    .any(|&(normal, sizes)| outline.is_beside(ray.origin, normal, sizes))
            });
        let mut hits =
            Vec::from_iter(near.filter_map(|(_, triangle)| Some((triangle.hit(ray)?, triangle))));
        hits.sort_by(|a, b| a.0.t_order(&b.0).then(a.1.key.cmp(&b.1.key)));
        let describe = |(place, (crossing, triangle)): (usize, &(Crossing, &Triangle))| TrueHit {
            triangle: **triangle,
            t_u_v: crossing.t_u_v(),
            normal: crossing.normal(),
            front: crossing.front,
            t_unit: crossing.t_unit(),
            uv_unit: crossing.uv_unit(),
            condition: triangle.matrix.as_ref().map_or(1.0, rational::condition),
            tied: place > 0 && crossing.t_order(&hits[place - 1].0).is_eq(),
        };
        hits.iter().enumerate().map(describe).collect()
    }
}

impl Exam {
    /// Each ray's true hits, in order.
    pub fn keys(&self) -> impl Iterator<Item = Vec<Key>> {
        let keys = |hits: &[TrueHit]| hits.iter().map(|hit| hit.triangle.key).collect();
        self.cases.iter().map(move |(_, hits)| keys(hits))
    }
}
