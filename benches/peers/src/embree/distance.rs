//! The distance from a point to a mesh. Embree only finds the candidates, and leaves the test to its caller.

use kousa_kit::meshes::Point;
use kousa_kit::vector::dot;

use super::Scene;

impl Scene {
    /// `triangles` are those of the scene's one mesh.
    pub fn distance(&self, triangles: &[[Point; 3]], point: Point) -> f32 {
        let mut least = f32::INFINITY;
        self.point_query(point, least, |id, radius| {
            let square = squared_distance(point, triangles[id as usize]);
            if square < least {
                (least, *radius) = (square, square.sqrt());
            }
        });
        least.sqrt()
    }
}

/// The usual test in floats, which finds the point's Voronoi region from six dot products.
#[inline(always)]
fn squared_distance(point: [f32; 3], [a, b, c]: [[f32; 3]; 3]) -> f32 {
    let minus = |p: [f32; 3], q: [f32; 3]| [p[0] - q[0], p[1] - q[1], p[2] - q[2]];
    let (ab, ac, offset) = (minus(b, a), minus(c, a), minus(point, a));
    let along = |corner| (dot(minus(point, corner), ab), dot(minus(point, corner), ac));
    let ((a_ab, a_ac), (b_ab, b_ac), (c_ab, c_ac)) = (along(a), along(b), along(c));
    let weights = [
        b_ab * c_ac - c_ab * b_ac,
        c_ab * a_ac - a_ab * c_ac,
        a_ab * b_ac - b_ab * a_ac,
    ];
    let (past_b, before_c) = (b_ac - b_ab, c_ab - c_ac);
    let (u, v) = if a_ab <= 0.0 && a_ac <= 0.0 {
        (0.0, 0.0)
    } else if b_ab >= 0.0 && past_b <= 0.0 {
        (1.0, 0.0)
    } else if c_ac >= 0.0 && before_c <= 0.0 {
        (0.0, 1.0)
    } else if weights[2] <= 0.0 && a_ab >= 0.0 && b_ab <= 0.0 {
        (a_ab / (a_ab - b_ab), 0.0)
    } else if weights[1] <= 0.0 && a_ac >= 0.0 && c_ac <= 0.0 {
        (0.0, a_ac / (a_ac - c_ac))
    } else if weights[0] <= 0.0 && past_b >= 0.0 && before_c >= 0.0 {
        let share = past_b / (past_b + before_c);
        (1.0 - share, share)
    } else {
        let per_area = 1.0 / (weights[0] + weights[1] + weights[2]);
        (weights[1] * per_area, weights[2] * per_area)
    };
    let gap = |axis: usize| offset[axis] - u * ab[axis] - v * ac[axis];
    gap(0).powi(2) + gap(1).powi(2) + gap(2).powi(2)
}
