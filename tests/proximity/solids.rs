//! Triangles to test with, and the ways to make a mesh of them.

use std::array::from_fn;
use std::ops::ControlFlow;

use kousa::{Build, Mesh, Quality, Triangles};
use kousa_kit::meshes::{self, Obj};
use kousa_kit::proximity::{Point, Triangle};
use rand::RngExt;
use rand::rngs::StdRng;

/// Runs `job` with flush-to-zero on or off.
pub fn flushing<R>(flush: bool, job: impl FnOnce() -> R) -> R {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    if flush {
        return kousa_kit::flush::to_zero(job);
    }
    let _ = flush;
    job()
}

/// A mesh in doubles, and one in floats if they can hold the corners.
pub fn meshes(triangles: &[Triangle], rng: &mut StdRng) -> Vec<Mesh> {
    let quality = [Quality::Balanced, Quality::Quick, Quality::Thorough][rng.random_range(0..3)];
    let build = Build::new().quality(quality);
    let doubles = triangles.as_flattened();
    let floats = Vec::from_iter(doubles.iter().map(|point| point.map(|x| x as f32)));
    let is_float = |&x: &f64| f64::from(x as f32) == x && x.abs() < 1e18;
    let fits = doubles.as_flattened().iter().all(is_float);
    flushing(rng.random(), || {
        let mut all = vec![Mesh::new_with(Triangles::new(triangles), &build).unwrap()];
        all.extend(
            fits.then(|| Mesh::new_with(Triangles::new(floats.as_chunks().0), &build).unwrap()),
        );
        all
    })
}

/// What `search` visits, in order of ids.
pub fn visited(
    flush: bool,
    search: impl FnOnce(&mut dyn FnMut(u32, u32) -> ControlFlow<()>),
) -> Vec<[usize; 2]> {
    let mut pairs = Vec::new();
    flushing(flush, || {
        search(&mut |a, b| {
            pairs.push([a as usize, b as usize]);
            ControlFlow::Continue(())
        });
    });
    pairs.sort_unstable();
    pairs
}

pub fn widened(mesh: &Obj) -> Vec<Triangle> {
    let widen = |corners: [[f32; 3]; 3]| corners.map(|point| point.map(f64::from));
    meshes::corners(mesh).into_iter().map(widen).collect()
}

pub fn mapped(triangles: &[Triangle], map: impl Fn(Point) -> Point) -> Vec<Triangle> {
    triangles.iter().map(|corners| corners.map(&map)).collect()
}

/// Whole numbers below `side`, with zeros of either sign.
pub fn lattice_point(side: u8, rng: &mut StdRng) -> Point {
    from_fn(|_| match rng.random_range(0..side) {
        0 if rng.random() => -0.0,
        whole => whole.into(),
    })
}

pub fn random_point(rng: &mut StdRng) -> Point {
    from_fn(|_| rng.random_range(-1.0..1.0))
}

/// The point, with one coordinate that isn't zero moved by one rounding.
pub fn nudged(mut point: Point, rng: &mut StdRng) -> Point {
    let x = &mut point[rng.random_range(0..3)];
    if *x != 0.0 {
        *x = if rng.random() {
            x.next_up()
        } else {
            x.next_down()
        };
    }
    point
}

/// A map that keeps a small lattice exact: it may shear it, and it scales and shifts it toward
/// the limits of floats or of doubles.
pub fn exact_map(rng: &mut StdRng) -> impl Fn(Point) -> Point + use<> {
    let scale = 2_f64.powi([0, 0, 0, -140, -125, -60, 36, -220, 180][rng.random_range(0..9)]);
    let shift = [0.0, 0.0, -2.0, 1e6, 2_f64.powi(45)][rng.random_range(0..5)];
    let shear = f64::from(rng.random_range(0..2));
    move |[x, y, z]| {
        let sheared = [x + shear * z, y + 2.0 * shear * x, z - shear * y];
        sheared.map(|x| if shift == 0.0 { x } else { x + shift } * scale)
    }
}

/// The faces between the filled and the empty cells of a cube, wound at random.
pub fn voxels(side: i32, is_filled: impl Fn([i32; 3]) -> bool, rng: &mut StdRng) -> Vec<Triangle> {
    let is_solid = |cell: [i32; 3]| cell.iter().all(|x| (0..side).contains(x)) && is_filled(cell);
    let mut triangles = Vec::new();
    for index in 0..(side + 1).pow(3) {
        let cell = from_fn(|axis| index / (side + 1).pow(axis as u32) % (side + 1));
        for axis in 0..3 {
            let stepped = |steps: [i32; 3]| from_fn(|k| cell[k] + steps[(k + 3 - axis) % 3]);
            if is_solid(cell) != is_solid(stepped([-1, 0, 0])) {
                let square = [[0, 0, 0], [0, 1, 0], [0, 1, 1], [0, 0, 1]];
                let mut square = square.map(|steps| stepped(steps).map(f64::from));
                square.rotate_left(rng.random_range(0..4));
                let [a, b, c, d] = square;
                triangles.extend([[a, b, c], if rng.random() { [a, c, d] } else { [a, d, c] }]);
            }
        }
    }
    triangles
}
