//! Rays that escape from a closed mesh, and a picture of where.

use std::error::Error;
use std::f64::consts::PI;
use std::fs::File;
use std::path::Path;

use kousa::{Intersect, Packet4D, Ray, Triangles};
use kousa_kit::vector::{along, dot, minus, unit};

use crate::Vector;
use crate::methods::{BINORMALS, KOUSA, MOLLER_TRUMBORE, Method};

pub const SHOWN: [Method; 3] = [BINORMALS, MOLLER_TRUMBORE, KOUSA];
const BANDS: usize = 20;
const INSIDE: Vector = [0.03, 0.02, 0.01];
/// Pixels across one panel, and the width of the world that it shows.
const SIDE: usize = 340;
const VIEW: f64 = 2.5;

/// Returns the number of rays, and how many each of [`SHOWN`] loses.
pub fn draw(path: &Path) -> Result<(usize, [usize; 3]), Box<dyn Error>> {
    let (triangles, mut pixels) = (pebble(), vec![[0; 3]; 3 * SIDE * SIDE]);
    let targets = targets(&triangles);
    let escapes = SHOWN.map(|method| {
        let tests = Vec::from_iter(triangles.iter().copied().map(method.prepare));
        let escapes = |&target: &Vector| {
            let line = [INSIDE, minus(target, INSIDE)];
            tests.iter().all(|test| test(line).is_none())
        };
        Vec::from_iter(targets.iter().copied().filter(escapes))
    });

    let packets = Packet4D::pack(Triangles::new(&triangles))?;
    for (index, pixel) in pixels.iter_mut().enumerate() {
        let place = |pixel: usize| VIEW * ((pixel as f64 + 0.5) / SIDE as f64 - 0.5);
        let eye = [place(index % SIDE), -place(index / (3 * SIDE)), 2.0];
        let is_marked = |leak: &Vector| {
            leak[2] > 0.1 && (leak[0] - eye[0]).hypot(leak[1] - eye[1]) < 2.0 * VIEW / SIDE as f64
        };
        *pixel = match packets.intersect(&Ray::new(eye, [0.0, 0.0, -1.0])) {
            None => [255; 3],
            Some(_) if escapes[index / SIDE % 3].iter().any(is_marked) => [220, 20, 20],
            Some(hit) => {
                let light = 0.6 - 0.4 * dot(hit.normal, unit([-0.4, 0.5, 0.8]));
                [200.0, 215.0, 235.0].map(|tint| (tint * light) as u8)
            }
        };
    }
    let mut encoder = png::Encoder::new(File::create(path)?, 3 * SIDE as u32, SIDE as u32);
    encoder.set_color(png::ColorType::Rgb);
    (encoder.write_header()?).write_image_data(pixels.as_flattened())?;
    Ok((targets.len(), escapes.map(|leaks| leaks.len())))
}

/// A bumpy ball whose fronts face inward, since the classic routine sees only fronts.
fn pebble() -> Vec<[Vector; 3]> {
    let vertex = |band: usize, step: usize| {
        let step = if band.is_multiple_of(BANDS) { 0 } else { step };
        let [down, around] = [band, step % (2 * BANDS)].map(|n| PI * n as f64 / BANDS as f64);
        let radius = 1.0 + 0.1 * (3.0 * down).sin() * (4.0 * around + 0.5).cos();
        let across = radius * down.sin();
        let (x, y, z) = (
            across * around.cos(),
            radius * down.cos(),
            across * around.sin(),
        );
        [x, 0.8 * y - 0.6 * z, 0.6 * y + 0.8 * z]
    };
    let halves = |cell: usize| {
        let (band, step) = (cell % BANDS, cell / BANDS);
        let (a, c) = (vertex(band, step), vertex(band + 1, step + 1));
        [
            [a, vertex(band + 1, step), c],
            [a, c, vertex(band, step + 1)],
        ]
    };
    (0..2 * BANDS * BANDS).flat_map(halves).collect()
}

/// Every vertex, and the middle of every edge.
fn targets(triangles: &[[Vector; 3]]) -> Vec<Vector> {
    let middle = |p: Vector, q: Vector| along(p, q, 1.0).map(|x| x / 2.0);
    let six = |&[a, b, c]: &[Vector; 3]| [a, b, c, middle(a, b), middle(b, c), middle(c, a)];
    let mut targets = Vec::from_iter(triangles.iter().flat_map(six));
    targets.sort_by_key(|target| target.map(f64::to_bits));
    targets.dedup();
    targets
}
