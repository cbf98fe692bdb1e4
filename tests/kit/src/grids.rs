//! Meshes on regular grids, where ordinary rays run exactly through edges and vertices.

use std::array::from_fn;

use crate::meshes::{Obj, Point};

/// `cells` by `cells` squares of two triangles each, with node `(i, j)` at `place(i, j)`.
/// The front is the side from which `j` runs a quarter turn counter-clockwise of `i`.
pub fn sheet(cells: u32, place: impl Fn(u32, u32) -> Point) -> Obj {
    let pairs = |side: u32| (0..side * side).map(move |n| (n % side, n / side));
    let node = |i: u32, j: u32| j * (cells + 1) + i;
    let halves = |(i, j): (u32, u32)| {
        let (a, c) = (node(i, j), node(i + 1, j + 1));
        [[a, node(i + 1, j), c], [a, c, node(i, j + 1)]]
    };
    Obj {
        positions: pairs(cells + 1).map(|(i, j)| place(i, j)).collect(),
        triangles: pairs(cells).flat_map(halves).collect(),
    }
}

/// Rolling hills over the plane y = 0, with nodes `spacing` apart.
pub fn height_field(cells: u32, spacing: f32) -> Obj {
    sheet(cells, |i, j| {
        let (x, z) = (j as f32, i as f32);
        let height = 9.0 * (0.043 * x).sin() * (0.031 * z).cos() + (0.37 * x + 0.53 * z).sin();
        [x, height, z].map(|coordinate| spacing * coordinate)
    })
}

/// Every cell of a cube of `side` cells a side.
pub fn cells(side: i32) -> impl Iterator<Item = [i32; 3]> {
    (0..side.pow(3)).map(move |n| [n % side, n / side % side, n / side / side])
}

/// The outward faces of those unit cubes among [`cells`] that are `solid`: a closed surface.
pub fn voxels(side: i32, solid: impl Fn([i32; 3]) -> bool) -> Obj {
    let solid = |cell: [i32; 3]| cell.iter().all(|n| (0..side).contains(n)) && solid(cell);
    let mut mesh = Obj::default();
    for cell in cells(side).filter(|&cell| solid(cell)) {
        for (axis, far) in (0..6).map(|face| (face / 2, face as i32 % 2)) {
            let moved = |by: [i32; 3]| from_fn(|a| cell[a] + by[(a + 3 - axis) % 3]);
            if !solid(moved([2 * far - 1, 0, 0])) {
                let first = mesh.positions.len() as u32;
                let square = [(0, 0), (far, 1 - far), (1, 1), (1 - far, far)];
                let corners = square.map(|(i, j)| moved([far, i, j]).map(|n| n as f32));
                mesh.positions.extend(corners);
                let halves = [[0, 1, 2], [0, 2, 3]].map(|half| half.map(|n| first + n));
                mesh.triangles.extend(halves);
            }
        }
    }
    mesh
}
