//! Cliffs in one mesh of floats. Each function returns the mesh and its rays.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::grids::{cells, height_field, sheet, voxels};
use crate::meshes::{Line, Obj, camera, direction, in_tiles, sphere};
use crate::vector::{along, minus, unit};

/// Baking: 16 rays from each vertex, with `t_min` 0.
pub fn from_vertices(obj: Obj, side: usize) -> (Obj, Vec<Line>) {
    let rng = &mut StdRng::seed_from_u64(1);
    let origins = obj
        .positions
        .iter()
        .flat_map(|&vertex| [vertex; 16])
        .cycle();
    let lines = origins
        .take(side * side)
        .map(|origin| [origin, direction(rng)])
        .collect();
    (obj, lines)
}

/// Straight down on the nodes of a height field.
pub fn on_nodes(side: usize, spacing: f32) -> (Obj, Vec<Line>) {
    let obj = height_field(side as u32, spacing);
    let down = |&[x, _, z]: &[f32; 3]| [[x, 20.0 * spacing, z], [0.0, -1.0, 0.0]];
    let lines = obj.positions.iter().map(down).collect();
    (obj, lines)
}

/// From the centres of the empty cells of a cave, toward their corners.
pub fn through_voxels(side: usize) -> (Obj, Vec<Line>) {
    (voxels(64, is_rock), diagonals_in_cave(64, side))
}

pub(super) fn is_rock(cell: [i32; 3]) -> bool {
    let [x, y, z] = cell.map(|n| 0.3 * n as f32);
    x.sin() * y.cos() + y.sin() * z.cos() + z.sin() * x.cos() > 0.4
}

pub(super) fn diagonals_in_cave(cells_a_side: i32, side: usize) -> Vec<Line> {
    let rng = &mut StdRng::seed_from_u64(1);
    let empty = Vec::from_iter(cells(cells_a_side).filter(|&cell| !is_rock(cell)));
    let line = |n: usize| {
        let centre = empty[n * empty.len() / (side * side)].map(|n| n as f32 + 0.5);
        [
            centre,
            [0; 3].map(|_| if rng.random() { 1.0 } else { -1.0 }),
        ]
    };
    (0..side * side).map(line).collect()
}

/// The usual picture, from this many diameters away.
pub fn from_far(obj: Obj, side: usize, sizes: f32) -> (Obj, Vec<Line>) {
    let (centre, radius) = sphere(&obj.positions);
    let moved_back = |[eye, forward]: Line| {
        let far = along(centre, minus(eye, centre), sizes);
        [far, unit(minus(along(eye, forward, 2.0 * radius), far))]
    };
    let lines = in_tiles(&camera(&obj.positions, side))
        .into_iter()
        .map(moved_back)
        .collect();
    (obj, lines)
}

/// Rays that lie exactly in a walled floor of 128 by 128 squares, which rises by `slope` along x.
pub fn along_a_floor(side: usize, slope: f32) -> (Obj, Vec<Line>) {
    let rng = &mut StdRng::seed_from_u64(1);
    const CELLS: u32 = 128;
    let on_floor = |x: f32, z: f32| [x, 0.25 + slope * x, z];
    let obj = sheet(CELLS + 2, |i, j| {
        let [x, z] = [j, i].map(|n| n.clamp(1, CELLS + 1));
        let wall = if [x, z] == [j, i] { 0.0 } else { 8.0 };
        along(on_floor(x as f32, z as f32), [0.0, 1.0, 0.0], wall)
    });
    let line = |_| {
        // Multiples of 1/1024, so that the height is not rounded.
        let [x, z] = [0; 2].map(|_| rng.random_range(2048..CELLS * 1024) as f32 / 1024.0);
        let [across, _, ahead] = direction(rng);
        [on_floor(x, z), [across, slope * across, ahead]]
    };
    (obj, (0..side * side / 4).map(line).collect())
}
