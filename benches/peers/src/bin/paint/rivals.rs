//! The usual ways to order a figure. Each returns its number of pieces.

use std::hint::black_box;

use euclid::default::{Point3D, Vector3D};
use kousa_kit::figures::{Drawing, Point, project};
use plane_split::{BspSplitter, Polygon};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;

use crate::Matrix;

/// plane-split's tolerances are meant for pixels, and our screen is two units wide.
const PIXELS_A_UNIT: f64 = 500.0;

fn on_screen(matrix: &Matrix, position: Point) -> Point {
    let [x, y, z, w] = project(Some(matrix), position);
    [x / w, y / w, z / w]
}

/// Sorts the items by the mean depth of their corners. It writes no corners.
pub fn mean_depth_sort(drawing: &Drawing, matrix: &Matrix) -> usize {
    let positions = drawing.positions.iter();
    let depths: Vec<f64> = positions.map(|&p| on_screen(matrix, p)[2]).collect();
    let mean = |item: &[u32]| {
        let sum: f64 = item.iter().map(|&vertex| depths[vertex as usize]).sum();
        sum / item.len() as f64
    };
    let mut order: Vec<(f64, u32)> = drawing.items().map(mean).zip(0..).collect();
    order.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    black_box(order).len()
}

/// A figure's faces as plane-split takes them, made outside the timing. It has no lines.
pub struct Bsp {
    faces: Vec<Polygon<usize>>,
    splitter: BspSplitter<usize>,
}

impl Bsp {
    pub fn new(drawing: &Drawing, matrix: &Matrix, shuffled: bool) -> Self {
        let corner = |vertex: u32| {
            let screen = on_screen(matrix, drawing.positions[vertex as usize]);
            Point3D::from(screen) * PIXELS_A_UNIT
        };
        let mut faces = Vec::new();
        for (number, item) in drawing.items().enumerate() {
            let triangles = item.windows(2).skip(1);
            let quads = triangles.map(|rim| [item[0], rim[0], rim[1], rim[1]].map(corner));
            let polygons = quads.filter_map(|quad| Polygon::from_points(quad, number));
            faces.extend(polygons.filter(|face| face.plane.offset.is_finite()));
        }
        if shuffled {
            faces.shuffle(&mut StdRng::seed_from_u64(1));
        }
        let splitter = BspSplitter::new();
        Self { faces, splitter }
    }

    /// Reuses its buffers from the last run.
    pub fn solve(&mut self) -> usize {
        let away = Vector3D::new(0.0, 0.0, 1.0);
        self.splitter.solve(&self.faces, away).len()
    }
}
