//! Each method's errors against the rational oracle, for one shape and place of triangle.

use kousa_kit::vector::{along, cross, minus, scaled, unit};
use kousa_kit::{meshes, rational};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::Vector;
use crate::methods::{ALL, Line};

pub const TRIANGLES: usize = 10_000;

/// An error is the 99th percentile over the method's hits, or `None` if it had none.
#[derive(Clone, Copy)]
pub struct Accuracy {
    pub t_error: Option<f64>,
    /// The larger of the errors in `u` and in `v`.
    pub uv_error: Option<f64>,
    /// Of rays that pass near an edge.
    pub percent_wrong: f64,
}

/// For triangles of length 1 and this width, at this distance from the world's origin.
pub fn measure(width: f64, distance: f64) -> [Accuracy; ALL.len()] {
    let rng = &mut StdRng::seed_from_u64(3);
    let mut tallies = ALL.map(|_| (Vec::new(), Vec::new(), 0));
    for _ in 0..TRIANGLES {
        let (corners, [at_middle, at_edge]) = trial(width, distance, rng);
        let [middle, edge] = [at_middle, at_edge].map(|[o, d]| rational::cross(o, d, corners));
        let edge_is_hit = edge.is_some_and(|truth| truth.inside && truth.front);
        let middle = middle.map(|truth| truth.t_u_v());
        for (method, (t_errors, uv_errors, wrong)) in ALL.iter().zip(&mut tallies) {
            let test = (method.prepare)(corners);
            *wrong += u32::from(test(at_edge).is_some() != edge_is_hit);
            if let (Some([t, u, v]), Some([true_t, true_u, true_v])) = (test(at_middle), middle) {
                t_errors.push((t - true_t).abs());
                uv_errors.push((u - true_u).abs().max((v - true_v).abs()));
            }
        }
    }
    tallies.map(|(t_errors, uv_errors, wrong)| Accuracy {
        t_error: percentile_99(t_errors),
        uv_error: percentile_99(uv_errors),
        percent_wrong: 100.0 * f64::from(wrong) / TRIANGLES as f64,
    })
}

/// A triangle turned at random, a ray at its inside, and a ray that passes near an edge.
fn trial(width: f64, distance: f64, rng: &mut StdRng) -> ([Vector; 3], [Line; 2]) {
    let mut direction = || unit(meshes::direction(rng).map(f64::from));
    let (start, length) = (scaled(direction(), distance), direction());
    let across = unit(cross(length, direction()));
    let view = unit(along(cross(length, across), direction(), 0.9));
    let apex = along(along(start, length, rng.random()), across, width);
    let mut corners = [start, along(start, length, 1.0), apex];
    corners.rotate_left(rng.random_range(0..3));

    let near_zero = 10_f64.powf(rng.random_range(-16.0..-1.0));
    let near_zero = if rng.random() { near_zero } else { -near_zero };
    let lines = [rng.random_range(0.1..0.8), near_zero].map(|weight| {
        let edge = rng.random_range(0..3);
        let [a, b, c] = [0, 1, 2].map(|step| corners[(edge + step) % 3]);
        let on_edge = along(a, minus(b, a), rng.random_range(0.1..0.9));
        let target = along(on_edge, minus(c, on_edge), weight);
        [along(target, view, 3.0), scaled(view, -1.0)]
    });
    (corners, lines)
}

fn percentile_99(mut errors: Vec<f64>) -> Option<f64> {
    errors.sort_by(f64::total_cmp);
    errors.get(errors.len() * 99 / 100).copied()
}
