//! Transforms that place copies of a mesh.

use std::array::from_fn;

use rand::RngExt;
use rand::rngs::StdRng;

use crate::grids::{cells, sheet};
use crate::meshes::{Obj, Point, direction};
use crate::vector::{along, cross, minus, scaled, unit};

/// Column-major, with a last row of 0, 0, 0, 1.
pub type Matrix = [f32; 16];

/// The matrix with these images of the three axes and of the origin.
pub fn matrix([x, y, z]: [Point; 3], origin: Point) -> Matrix {
    let columns = [x, y, z, origin];
    from_fn(|n| *(columns[n / 4].get(n % 4)).unwrap_or(&f32::from(n == 15)))
}

/// The sum of the axes, weighted by the point's coordinates, in floats.
pub fn combine(axes: [Point; 3], point: Point) -> Point {
    (0..3).fold([0.0; 3], |sum, axis| along(sum, axes[axis], point[axis]))
}

/// A point under a matrix, worked out in doubles and then rounded.
pub fn place(matrix: &Matrix, [x, y, z]: Point) -> Point {
    let term = |n: usize, by: f32| f64::from(matrix[n]) * f64::from(by);
    from_fn(|row| (term(row, x) + term(4 + row, y) + term(8 + row, z) + term(12 + row, 1.0)) as f32)
}

/// The axes of a random rotation, rounded.
pub fn rotation(rng: &mut StdRng) -> [Point; 3] {
    let x = direction(rng);
    let y = unit(cross(x, direction(rng)));
    [x, y, cross(x, y)]
}

/// Matrices that put each sphere in its own unit cell of a cubic grid, turned and scaled at random.
pub fn cloud(spheres: &[(Point, f32)], rng: &mut StdRng) -> Vec<Matrix> {
    let side = (1..)
        .find(|side: &usize| side.pow(3) >= spheres.len())
        .unwrap();
    let placed = |(cell, &(centre, radius)): ([i32; 3], &(Point, f32))| {
        let size = rng.random_range(0.35..0.7) / radius;
        let axes = rotation(rng).map(|axis| scaled(axis, size * rng.random_range(0.8..1.0)));
        matrix(axes, minus(cell.map(|n| n as f32), combine(axes, centre)))
    };
    cells(side as i32).zip(spheres).map(placed).collect()
}

/// The square from (0, 0, 0) to (1, 1, 0), in uneven triangles that face +z.
pub fn tile() -> Obj {
    let (across, up) = ([0.0, 0.3, 0.55, 1.0], [0.0, 0.25, 0.8, 1.0]);
    sheet(3, |i, j| [across[i as usize], up[j as usize], 0.0])
}

/// The axes as they are.
pub const UPRIGHT: [Point; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

/// The axes of a rotation that is tripled, so that floats hold it exactly but not its inverse.
pub const TILTED: [Point; 3] = [[2.0, 2.0, -1.0], [-1.0, 2.0, 2.0], [2.0, -1.0, 2.0]];

/// Matrices that close a box with [`tile`]s, `side` by `side` on each face in turn. Each is turned
/// or mirrored at random, and faces outward. The box has a corner at `origin`, and its edges are
/// `side` times the axes. With small whole numbers for those, nothing is rounded.
pub fn tiled_box(side: usize, axes: [Point; 3], origin: Point, rng: &mut StdRng) -> Vec<Matrix> {
    let tile = |n: usize| {
        let (face, cell) = (n / (side * side), [n % side, n / side % side]);
        let (normal, far) = (face / 2, face % 2);
        let mut corner = along(origin, axes[normal], (far * side) as f32);
        let mut edges: [Point; 2] = from_fn(|edge| {
            let (axis, flipped) = (axes[(normal + 1 + edge) % 3], rng.random::<bool>());
            corner = along(corner, axis, (cell[edge] + usize::from(flipped)) as f32);
            scaled(axis, if flipped { -1.0 } else { 1.0 })
        });
        edges.rotate_left(rng.random_range(0..2));
        let outward = scaled(axes[normal], [-1.0, 1.0][far]);
        matrix([edges[0], edges[1], outward], corner)
    };
    (0..6 * side * side).map(tile).collect()
}

/// A point on the rim of a placed [`tile`], rounded. One in eight is a corner.
pub fn on_a_seam(tile: &Matrix, rng: &mut StdRng) -> Point {
    let mut point = [0, 1].map(|_| f32::from(rng.random::<bool>()));
    if !rng.random_ratio(1, 8) {
        point[rng.random_range(0..2)] = rng.random();
    }
    place(tile, [point[0], point[1], 0.0])
}
