//! Cliffs in meshes of doubles: a fine height field on a map, and something far from it.

use std::f64::consts::{PI, TAU};

use super::{Pose, pixels};
use crate::grids::{height_field, sheet};
use crate::layout::append;
use crate::meshes::Obj;
use crate::vector::{along, minus, scaled, unit};

type Point = [f64; 3];

/// The height field's corner, in metres, with z up. Poses turn about it.
const SITE: Point = [500_000.0, 5_400_000.0, 300.0];
const CELLS: u32 = 200;
const SPACING: f64 = 0.05;
const EARTH_RADIUS: f64 = 6_371_000.0;

/// The height field alone, which is what the cliffs are measured against.
pub fn clean(pose: Pose) -> Obj<f64> {
    posed(field(), pose)
}

/// Every cliff's name and mesh, in one pose.
pub fn all(pose: Pose) -> Vec<(&'static str, Obj<f64>)> {
    let [mut at_zero, mut no_data, mut two_sites, mut on_globe] = [(); 4].map(|()| field());
    let middle = at_zero.positions.len() / 2;
    at_zero.positions[middle] = scaled(SITE, -1.0);
    no_data.positions[middle][2] = f32::MIN.into();
    let (other, globe) = (field(), globe());
    let away = |&point: &Point| along(point, [600e3, 800e3, 0.0], 1.0);
    append(
        &mut two_sites,
        other.positions.iter().map(away),
        &other.triangles,
    );
    append(&mut on_globe, globe.positions, &globe.triangles);
    vec![
        ("a vertex at the origin", posed(at_zero, pose)),
        ("a no-data height", posed(no_data, pose)),
        ("a second site", posed(two_sites, pose)),
        ("on a globe", posed(on_globe, pose)),
    ]
}

/// Origins and directions of rays from above, at the inner part of the height field.
pub fn rays(side: usize, pose: Pose) -> Vec<[Point; 2]> {
    let eye = [4.1, -2.3, 15.0];
    let ray = |[x, y]: [f32; 2]| {
        let target = along([0.5, 0.5, 0.0], [x, y, 0.0].map(f64::from), 9.0);
        [
            on_the_map(eye, pose),
            pose.direction(unit(minus(target, eye))),
        ]
    };
    pixels(side).into_iter().map(ray).collect()
}

fn on_the_map(from_site: Point, pose: Pose) -> Point {
    along(SITE, pose.point(from_site), 1.0)
}

fn posed(mut mesh: Obj<f64>, pose: Pose) -> Obj<f64> {
    for position in &mut mesh.positions {
        *position = on_the_map(*position, pose);
    }
    mesh
}

/// Relative to the site.
fn field() -> Obj<f64> {
    let in_metres = |[y, z, x]: [f32; 3]| scaled([x, y, z].map(f64::from), SPACING);
    mapped(height_field(CELLS, 1.0), in_metres)
}

/// Its pole is a metre under the site.
fn globe() -> Obj<f64> {
    let angles = sheet(64, |i, j| [i, j, 0].map(|n| n as f32 / 64.0));
    mapped(angles, |[down, round, _]| {
        let (radius, height) = (PI * f64::from(down)).sin_cos();
        let (sin, cos) = (TAU * f64::from(round)).sin_cos();
        let from_pole = [radius * cos, radius * sin, height - 1.0];
        along([0.0, 0.0, -1.0], from_pole, EARTH_RADIUS)
    })
}

fn mapped(mesh: Obj, place: impl Fn([f32; 3]) -> Point) -> Obj<f64> {
    Obj {
        positions: mesh.positions.into_iter().map(place).collect(),
        triangles: mesh.triangles,
    }
}
