//! Cliffs in scenes: ties between instances, a flat scale, and a far pivot. Here z is up.

use std::f32::consts::TAU;

use super::meshes::{diagonals_in_cave, is_rock};
use super::{Pose, pixels};
use crate::grids::{cells, sheet, voxels};
use crate::instances::{Matrix, UPRIGHT, matrix};
use crate::layout::Layout;
use crate::meshes::{Line, Obj, Point, camera, in_tiles, ring};
use crate::vector::{along, minus, scaled, unit};

/// A scene, and the rays that are hard in it.
pub struct Cliff {
    /// For tables and messages.
    pub name: &'static str,
    /// The scene.
    pub layout: Layout,
    /// The rays.
    pub rays: Vec<Line>,
}

const EYE: Point = [1.0, -2.0, 5.0];
const DOWN: Point = [0.0, 0.0, -1.0];
/// The tiles along each side of the floor.
const TILES: usize = 32;

/// Every cliff, in one pose.
pub fn all(side: usize, pose: Pose) -> Vec<Cliff> {
    let rays = |ray: &dyn Fn([f32; 2]) -> Line| Vec::from_iter(pixels(side).into_iter().map(ray));
    // At a level square, from an eye.
    let at_square = |eye: Point, corner: Point, size: f32| {
        rays(&|[x, y]| [eye, unit(minus(along(corner, [x, y, 0.0], size), eye))])
    };
    let at_tops = at_square(EYE, [0.5, 0.5, 1.0], 0.5);
    let anywhere = |share: f32| 1.0 + share * (TILES - 2) as f32;
    let seam = |share: f32| anywhere(share).round();
    let level = |[x, y]: [f32; 2]| {
        let (sin, cos) = (TAU * (61.8 * x + 37.3 * y)).sin_cos();
        [[anywhere(x), anywhere(y), 0.0], [cos, sin, 0.0]]
    };
    let rug = [stretched([10.0, 10.0, 1.0]), moved([1.0, 1.0, 0.0])];
    let stack = [moved([0.0; 3]), moved([0.0, 0.0, 1.0])];
    let rocks = cells(24).filter(|&cell| is_rock(cell));
    let rocks = rocks.map(|cell| moved(cell.map(|n| n as f32)));
    let cliff = |name, layout, rays| Cliff { name, layout, rays }.posed(pose);
    vec![
        cliff(
            "a rug on a floor",
            Layout::copies(square(1), rug),
            at_square(EYE, [1.0, 1.0, 0.0], 1.0),
        ),
        cliff("2 flush boxes", flush_boxes(2), at_tops.clone()),
        cliff("8 flush boxes", flush_boxes(8), at_tops),
        cliff(
            "inside stacked boxes",
            Layout::copies(cube(), stack),
            at_square([0.4, 0.3, 1.7], [0.0, 0.0, 1.0], 1.0),
        ),
        cliff(
            "down on tiles' corners",
            floor(),
            rays(&|[x, y]| [[seam(x), seam(y), 5.0], DOWN]),
        ),
        cliff(
            "down on tiles' seams",
            floor(),
            rays(&|[x, y]| [[seam(x), anywhere(y), 5.0], DOWN]),
        ),
        cliff(
            "aslant along tiles' seams",
            floor(),
            rays(&|[x, y]| [[seam(x), -2.0, 5.0], [0.0, anywhere(y) + 2.0, -5.0]]),
        ),
        cliff("in the plane of tiles", floor(), rays(&level)),
        cliff(
            "diagonally through cubes",
            Layout::copies(cube(), rocks),
            diagonals_in_cave(24, side),
        ),
        cliff(
            "a grid scaled flat",
            Layout::copies(square(100), [stretched([10.0, 10.0, 1e-6])]),
            at_square(EYE, [0.0; 3], 10.0),
        ),
        cliff(
            "a far pivot",
            far_from_its_pivot(),
            in_tiles(&camera(&small_ring(8, [0.0; 3]).positions, side)),
        ),
    ]
}

impl Cliff {
    fn posed(mut self, pose: Pose) -> Self {
        let point = |point: Point| pose.point(point.map(f64::from)).map(|x| x as f32);
        let direction = |vector: Point| pose.direction(vector.map(f64::from)).map(|x| x as f32);
        for (_, to) in &mut self.layout.instances {
            let [x, y, z, origin] = [0, 4, 8, 12].map(|n| [to[n], to[n + 1], to[n + 2]]);
            *to = matrix([x, y, z].map(direction), point(origin));
        }
        for ray in &mut self.rays {
            *ray = [point(ray[0]), direction(ray[1])];
        }
        self
    }
}

fn moved(by: Point) -> Matrix {
    matrix(UPRIGHT, by)
}

fn stretched(by: Point) -> Matrix {
    matrix(
        [0, 1, 2].map(|axis| scaled(UPRIGHT[axis], by[axis])),
        [0.0; 3],
    )
}

/// The unit square, in `cells` by `cells` quads.
fn square(cells: u32) -> Obj {
    sheet(cells, |i, j| [i, j, 0].map(|n| n as f32 / cells as f32))
}

fn cube() -> Obj {
    voxels(1, |_| true)
}

/// Up to eight unit cubes, whose tops all hold the square from (0.5, 0.5, 1) to (1, 1, 1).
fn flush_boxes(count: usize) -> Layout {
    let shifted = |n: usize| moved(scaled([0.0625, 0.03125, 0.0], n as f32));
    Layout::copies(cube(), (0..count).map(shifted))
}

fn floor() -> Layout {
    let tile = |n: usize| moved([n % TILES, n / TILES, 0].map(|n| n as f32));
    Layout::copies(square(1), (0..TILES * TILES).map(tile))
}

/// A ring that is modelled 10,000 from the origin, and that its instance brings back.
fn far_from_its_pivot() -> Layout {
    const AWAY: Point = [6000.0, 0.0, 8000.0];
    Layout::copies(small_ring(160, AWAY), [moved(scaled(AWAY, -1.0))])
}

/// A ring about one unit across.
fn small_ring(steps: u32, centre: Point) -> Obj {
    let mut mesh = ring(steps);
    for position in &mut mesh.positions {
        *position = along(centre, *position, 0.35);
    }
    mesh
}
