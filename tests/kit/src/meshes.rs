//! Meshes to trace, and rays of the kinds that renderers send at them.

use std::array::from_fn;
use std::f32::consts::TAU;

pub use kousa_support::Obj;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use crate::vector::{along, cross, dot, length, minus, unit};

/// A point or a direction.
pub type Point = [f32; 3];
/// An origin and a direction.
pub type Line = [Point; 2];

/// The data set's meshes. The first three are closed.
pub const NAMES: [&str; 5] = ["fandisk", "cheese", "elephant", "house", "engine"];

/// A mesh of the data set, if `KOUSA_DATA` is set.
pub fn load(name: &str) -> Option<Obj> {
    let path = crate::data(&format!("meshes/{name}.obj"))?;
    Some(kousa_support::load_obj(&path).unwrap())
}

/// A closed, knobbly ring of `4 * steps^2` triangles. [`INSIDE_RING`] is inside it.
pub fn ring(steps: u32) -> Obj {
    let (around, across) = (2 * steps, steps);
    let cells = (0..around).flat_map(|i| (0..across).map(move |j| (i, j)));
    let position = |(i, j): (u32, u32)| {
        let a = TAU * i as f32 / around as f32;
        let b = TAU * j as f32 / across as f32;
        let tube = 0.4 + 0.06 * (7.0 * a).sin() * (3.0 * b).cos();
        let radius = 1.0 + tube * b.cos();
        [radius * a.cos(), tube * b.sin(), radius * a.sin()]
    };
    let index = |i: u32, j: u32| i % around * across + j % across;
    let halves = |(i, j): (u32, u32)| {
        let (a, c) = (index(i, j), index(i + 1, j + 1));
        [[a, index(i, j + 1), c], [a, c, index(i + 1, j)]]
    };
    Obj {
        positions: cells.clone().map(position).collect(),
        triangles: cells.flat_map(halves).collect(),
    }
}

/// A point inside every [`ring`] of eight steps or more.
pub const INSIDE_RING: Point = [0.98, 0.03, 0.11];

/// Each triangle's corners.
pub fn corners(mesh: &Obj) -> Vec<[Point; 3]> {
    let corners = |triangle: &[u32; 3]| triangle.map(|index| mesh.positions[index as usize]);
    mesh.triangles.iter().map(corners).collect()
}

/// The centre of the points' box, and half its diagonal.
pub fn sphere(points: &[Point]) -> (Point, f32) {
    let fold = |pick: fn(f32, f32) -> f32| -> Point {
        from_fn(|axis| points.iter().map(|p| p[axis]).reduce(pick).unwrap())
    };
    let (low, high) = (fold(f32::min), fold(f32::max));
    let diagonal = minus(high, low);
    (along(low, diagonal, 0.5), length(diagonal) / 2.0)
}

/// A point well inside a closed mesh: the middle of the longest of some chords through it.
/// `crossings` lists the `t` of every hit of a ray, in order.
pub fn inner_point(mesh: &Obj, crossings: impl Fn(Line) -> Vec<f32>) -> Point {
    let chords = camera(&mesh.positions, 16).into_iter().filter_map(|line| {
        let ts = crossings(line);
        let (enter, leave) = (*ts.first()?, *ts.get(1)?);
        let middle = along(line[0], line[1], (enter + leave) / 2.0);
        Some((leave - enter, middle))
    });
    chords.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1
}

/// The rays of a square picture that the points fill, row by row.
pub fn camera(points: &[Point], side: usize) -> Vec<Line> {
    let (centre, radius) = sphere(points);
    let forward = unit([-0.55, -0.42, -0.72]);
    let right = unit(cross(forward, [0.0, 1.0, 0.0]));
    let (up, eye) = (cross(right, forward), along(centre, forward, -2.0 * radius));
    let offset = |pixel: usize| 0.7 * ((pixel as f32 + 0.5) / side as f32 - 0.5);
    let ray = |pixel: usize| {
        let level = along(forward, right, offset(pixel % side));
        [eye, unit(along(level, up, -offset(pixel / side)))]
    };
    (0..side * side).map(ray).collect()
}

/// A direction of unit length, with none likelier than another.
pub fn direction(rng: &mut StdRng) -> Point {
    let (height, angle) = (rng.random_range(-1.0..1.0_f32), rng.random_range(0.0..TAU));
    let radius = (1.0 - height * height).sqrt();
    [radius * angle.cos(), radius * angle.sin(), height]
}

/// Copies of a mesh in a cubic grid, each turned its own way, until there are `least` triangles.
pub fn crowd(mesh: &Obj, least: usize) -> Obj {
    let copies = least.div_ceil(mesh.triangles.len());
    let side = (copies as f64).cbrt().ceil() as usize;
    let (centre, radius) = sphere(&mesh.positions);
    let mut all = Obj::default();
    for copy in 0..copies {
        let cell = [copy % side, copy / side / side, copy / side % side].map(|n| n as f32);
        let (sin, cos) = (2.4 * copy as f32).sin_cos();
        let first = all.positions.len() as u32;
        all.positions.extend(mesh.positions.iter().map(|&position| {
            let [x, y, z] = minus(position, centre);
            along(
                [cos * x + sin * z, y, cos * z - sin * x],
                cell,
                1.3 * radius,
            )
        }));
        let triangles = mesh.triangles.iter();
        (all.triangles).extend(triangles.map(|corners| corners.map(|index| first + index)));
    }
    all
}

/// A square picture's pixels in Morton order, in which every run of `4^k` is a square tile.
pub fn in_tiles<T: Copy>(rows: &[T]) -> Vec<T> {
    let side = rows.len().isqrt();
    let even_bits = |code: usize| (0..16).map(|bit| (code >> bit) & (1 << bit)).sum::<usize>();
    let codes = 0..side.next_power_of_two().pow(2);
    let pixels = codes.map(|code| (even_bits(code), even_bits(code >> 1)));
    let inside = pixels.filter(|&(x, y)| x < side && y < side);
    inside.map(|(x, y)| rows[y * side + x]).collect()
}

/// The rays of one frame. Those that leave a surface start a little off it.
pub struct Frame {
    /// One for each pixel.
    pub camera: Vec<Line>,
    /// From the camera's hits, cosine-weighted.
    pub bounce: Vec<Line>,
    /// From the camera's hits to a point light at `t = 1`, in the picture's order.
    pub shadow: Vec<Line>,
}

/// A frame row by row, with its bounces shuffled. `nearest` gives a ray's `t` and unit normal.
pub fn frame(mesh: &Obj, side: usize, nearest: impl Fn(Line) -> Option<(f32, Point)>) -> Frame {
    let mut frame = frame_of(camera(&mesh.positions, side), &mesh.positions, nearest);
    frame.bounce = shuffled(frame.bounce);
    frame
}

/// The frame of some camera rays, all in their order. The points give the scene's size.
pub fn frame_of(
    camera: Vec<Line>,
    points: &[Point],
    nearest: impl Fn(Line) -> Option<(f32, Point)>,
) -> Frame {
    let (centre, radius) = sphere(points);
    let light = along(centre, [-0.6, 2.0, 1.4], radius);
    let (mut bounce, mut shadow, mut rng) = (Vec::new(), Vec::new(), StdRng::seed_from_u64(1));
    for &[eye, forward] in &camera {
        if let Some((t, normal)) = nearest([eye, forward]) {
            let normal = normal.map(|x| -x * dot(normal, forward).signum());
            let start = along(along(eye, forward, t), normal, 1e-4 * radius);
            bounce.push([start, unit(along(normal, direction(&mut rng), 0.999))]);
            shadow.push([start, minus(light, start)]);
        }
    }
    Frame {
        camera,
        bounce,
        shadow,
    }
}

/// The items in an order that is random, and the same on every run.
pub fn shuffled<T>(mut items: Vec<T>) -> Vec<T> {
    items.shuffle(&mut StdRng::seed_from_u64(2));
    items
}
