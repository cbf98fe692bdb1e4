//! What lies under a spot of the screen, straight from the input and without clipping.

use kousa::paint::Painting;
use kousa_kit::figures::{Camera, Drawing, Point, project};
use kousa_kit::vector::{cross, dot, minus};

use crate::grid::Spot;
use crate::{Matrix, figure, length};

/// By the even-odd rule.
pub fn encloses(ring: &[Point], [x, y]: Spot) -> bool {
    let relative = |&[a, b, _]: &Point| [a - x, b - y];
    let (mut a, mut is_inside) = (ring.last().map_or([0.0; 2], relative), false);
    for b in ring.iter().map(relative) {
        is_inside ^= (a[1] > 0.0) != (b[1] > 0.0) && (a[0] * b[1] > a[1] * b[0]) == (b[1] > a[1]);
        a = b;
    }
    is_inside
}

/// The triangles that a bent polygon stands for. They are its fan, unless that reaches outside its
/// outline. Then any triangles that tile the outline will do, so the library may choose them.
fn triangles(ring: &[Point]) -> Vec<[usize; 3]> {
    let normal_of = |[a, b, c]: [usize; 3]| cross(minus(ring[b], ring[a]), minus(ring[c], ring[a]));
    let fan: Vec<[usize; 3]> = (2..ring.len()).map(|k| [0, k - 1, k]).collect();
    let [x, y, z] = [0, 1, 2].map(|axis| fan.iter().map(|&t| normal_of(t)[axis]).sum::<f64>());
    let faces_forward = |&triangle: &[usize; 3]| {
        dot(normal_of(triangle), [x, y, z]) >= -1e-9 * (x * x + y * y + z * z)
    };
    if fan.iter().all(faces_forward) {
        return fan;
    }
    let alone = Drawing::of([ring]);
    let face_on = Camera {
        azimuth: y.atan2(x).to_degrees(),
        elevation: z.atan2(x.hypot(y)).to_degrees(),
        distance: None,
    };
    let painting = Painting::new(&figure(&alone), Some(&face_on.matrix(&alone))).unwrap();
    let chosen = painting.pieces().map(|piece| match piece.corners {
        [a, b, c] if [a, b, c].iter().all(|corner| corner.weight[0] == 1.0) => {
            Some([a, b, c].map(|corner| corner.vertex[0] as usize)).filter(faces_forward)
        }
        _ => None,
    });
    chosen.collect::<Option<_>>().unwrap_or(fan)
}

/// The items, before the divide by w.
pub struct Truth {
    corners: Vec<Vec<[f64; 4]>>,
    pub is_planar: Vec<bool>,
    triangles: Vec<Vec<[usize; 3]>>,
    clips: bool,
}

impl Truth {
    pub fn new(drawing: &Drawing, matrix: Option<&Matrix>) -> Self {
        let position = |&vertex: &u32| drawing.positions[vertex as usize];
        let is_planar = |item: &[u32]| {
            let arms = || {
                item.iter()
                    .map(|vertex| minus(position(vertex), position(&item[0])))
            };
            let longest = |a: Point, b: Point| if length(a) > length(b) { a } else { b };
            let arm = arms().fold([0.0; 3], longest);
            let normal = arms()
                .map(|other| cross(arm, other))
                .fold([0.0; 3], longest);
            let rise = |p: Point| dot(p, normal).abs();
            arms().all(|p| {
                rise(p) <= 1e-12 * length(normal) * (length(arm) + length(position(&item[0])))
            })
        };
        let corners = |item: &[u32]| {
            item.iter()
                .map(|vertex| project(matrix, position(vertex)))
                .collect()
        };
        let triangles = |item: &[u32]| match is_planar(item) {
            true => (2..item.len()).map(|k| [0, k - 1, k]).collect(),
            false => triangles(&Vec::from_iter(item.iter().map(position))),
        };
        Self {
            triangles: drawing.items().map(triangles).collect(),
            corners: drawing.items().map(corners).collect(),
            is_planar: drawing.items().map(is_planar).collect(),
            clips: matrix.is_some(),
        }
    }

    /// For each item, points whose box holds it: the whole plane, if it is partly clipped.
    pub fn outlines(&self) -> Vec<Vec<Point>> {
        let outline = |corners: &Vec<[f64; 4]>| {
            let clipped = corners
                .iter()
                .filter(|[_, _, z, w]| self.clips && z + w < 0.0)
                .count();
            match clipped {
                _ if clipped == corners.len() => Vec::new(),
                0 => corners
                    .iter()
                    .map(|[x, y, _, w]| [x / w, y / w, 0.0])
                    .collect(),
                _ => vec![[f64::NEG_INFINITY; 3], [f64::INFINITY; 3]],
            }
        };
        self.corners.iter().map(outline).collect()
    }

    /// The depths at which the line of sight through a spot meets a face.
    pub fn depths(&self, item: usize, [x, y]: Spot) -> Vec<f64> {
        let corners = &self.corners[item];
        if corners.len() < 3 {
            return Vec::new();
        }
        let seen = |p: [f64; 4]| [p[0] - x * p[3], p[1] - y * p[3], 0.0];
        let hit = |&[i, j, k]: &[usize; 3]| {
            let triangle = [corners[i], corners[j], corners[k]];
            let [a, b, c] = [seen(triangle[0]), seen(triangle[1]), seen(triangle[2])];
            // A sample on a diagonal must count for just one of the triangles beside it.
            let sides = [
                cross(b, c)[2] >= 0.0,
                cross(a, c)[2] < 0.0,
                cross(a, b)[2] >= 0.0,
            ];
            let weights = [cross(b, c)[2], cross(c, a)[2], cross(a, b)[2]];
            let mixed = |row: usize| (0..3).map(|k| weights[k] * triangle[k][row]).sum::<f64>();
            let (z, w) = (mixed(2), mixed(3));
            let sum: f64 = weights.iter().sum();
            let is_seen = w / sum > 0.0 && (!self.clips || z / w >= -1.0);
            let reach = length(minus(b, a)).max(length(minus(c, a)));
            let is_wide = sum.abs() > 1e-13 * reach.max(length(a)).powi(2);
            let hold = weights
                .iter()
                .fold(1.0, |least, weight| (weight / sum).min(least));
            is_wide.then_some((sides == [sides[0]; 3], hold, is_seen.then_some(z / w)))
        };
        let hits = self.triangles[item].iter().filter_map(hit);
        if !self.is_planar[item] {
            return hits.filter(|hit| hit.0).filter_map(|hit| hit.2).collect();
        }
        // The fan's diagonals may coincide, so the outline decides, and the fan gives only the depth.
        let outline: Vec<Point> = corners.iter().copied().map(seen).collect();
        if !encloses(&outline, [0.0; 2]) {
            return Vec::new();
        }
        Vec::from_iter(
            hits.max_by(|a, b| a.1.total_cmp(&b.1))
                .and_then(|hit| hit.2),
        )
    }
}
