//! A forest of overlapping plants, in metres, with y up.

use std::f32::consts::TAU;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::grids::sheet;
use crate::instances::{UPRIGHT, matrix};
use crate::layout::{Layout, View, append};
use crate::meshes::{Obj, Point, direction};
use crate::vector::{along, cross, minus, mix, scaled, unit};

/// The number of the ground, both as a part and as an instance. All else is foliage.
pub const GROUND: usize = 0;

/// From head height in a small clearing, with the sun above the trees.
pub const VIEW: View = View {
    eye: [0.0, 1.7, 0.0],
    forward: [0.6, 0.1, 0.8],
    right: [-0.48, 0.0, 0.36],
    up: [-0.036, 0.6, -0.048],
    light: [-300.0, 900.0, -200.0],
};

const SQUARE_METRES_A_PLANT: f32 = 4.0;
const CLEARING_RADIUS: f32 = 5.0;

/// Each kind's height, its count of branches, and its share of the plants. A branch has 46 triangles.
const SPECIES: [(f32, usize, usize); 6] = [
    (0.6, 6, 5),
    (1.0, 10, 4),
    (1.8, 16, 3),
    (4.0, 30, 2),
    (7.0, 50, 1),
    (11.0, 80, 1),
];

/// Rolling ground, and this many plants of 282 to 3,686 triangles, each turned and scaled.
pub fn forest(plants: usize) -> Layout {
    let rng = &mut StdRng::seed_from_u64(1);
    let reach = CLEARING_RADIUS + (SQUARE_METRES_A_PLANT * plants as f32).sqrt() / 2.0;
    let on_ground = |x: f32, z: f32| [x, 0.8 * (0.11 * x).sin() * (0.07 * z).sin(), z];
    let node = |n: u32| reach * (n as f32 / 32.0 - 1.0);
    let ground = sheet(64, |i, j| on_ground(node(j), node(i)));
    let mut layout = Layout::copies(ground, [matrix(UPRIGHT, [0.0; 3])]);
    let mut by_share = Vec::new();
    for (height, branches, share) in SPECIES {
        by_share.extend(vec![layout.parts.len(); share]);
        layout.parts.push(plant(height, branches, rng));
    }
    while layout.instances.len() <= plants {
        let [x, z] = [0; 2].map(|_| rng.random_range(-reach..reach));
        if x.hypot(z) > CLEARING_RADIUS {
            let (sin, cos) = rng.random_range(0.0..TAU).sin_cos();
            let size = rng.random_range(0.7..1.3);
            let axes = [[cos, 0.0, -sin], UPRIGHT[1], [sin, 0.0, cos]];
            let transform = matrix(axes.map(|axis| scaled(axis, size)), on_ground(x, z));
            let part = by_share[layout.instances.len() % by_share.len()];
            layout.instances.push((part, transform));
        }
    }
    layout
}

/// An alpha test that rejects half of all hits, in a chequered pattern.
pub fn is_solid(triangle: u32, u: f32, v: f32) -> bool {
    (triangle ^ (4.0 * u) as u32 ^ (4.0 * v) as u32) & 1 == 0
}

/// A trunk, and branches that each carry twenty leaves of two triangles.
fn plant(height: f32, branches: usize, rng: &mut StdRng) -> Obj {
    let mut mesh = Obj::default();
    let (top, leaf_size) = ([0.0, height, 0.0], 0.09 * height.sqrt());
    add_stem(&mut mesh, [0.0; 3], top, 0.02 * height);
    for _ in 0..branches {
        let level = rng.random_range(0.3..0.95);
        let (sin, cos) = rng.random_range(0.0..TAU).sin_cos();
        let root = scaled(top, level);
        let tip = along(root, [cos, 0.4, sin], (0.3 + 0.4 * height) * (1.2 - level));
        add_stem(&mut mesh, root, tip, 0.005 * height);
        for _ in 0..20 {
            let stalk = mix(root, tip, rng.random_range(0.3..1.0));
            let centre = along(stalk, direction(rng), 1.5 * leaf_size);
            let long = direction(rng);
            let wide = scaled(unit(cross(long, direction(rng))), 0.6);
            let corners = [(long, 1.0), (wide, 1.0), (long, -1.0), (wide, -1.0)];
            let corners = corners.map(|(axis, sign)| along(centre, axis, sign * leaf_size));
            append(&mut mesh, corners, &[[0, 1, 2], [0, 2, 3]]);
        }
    }
    mesh
}

/// A cone of six triangles.
fn add_stem(mesh: &mut Obj, root: Point, tip: Point, radius: f32) {
    let axis = minus(tip, root);
    let across = unit(cross(axis, [0.6, -0.1, 0.8]));
    let other = unit(cross(axis, across));
    let rim = (0..6).map(|corner| {
        let (sin, cos) = (TAU * corner as f32 / 6.0).sin_cos();
        along(along(root, across, radius * cos), other, radius * sin)
    });
    let sides = [0, 1, 2, 3, 4, 5].map(|corner| [corner, (corner + 1) % 6, 6]);
    append(mesh, rim.chain([tip]), &sides);
}
