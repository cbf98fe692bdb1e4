//! Seeded scenes whose transforms rounding would get wrong.

use std::array::from_fn;

use kousa_kit::instances::{Matrix, TILTED, combine, matrix, rotation};
use kousa_kit::meshes::Point;
use kousa_kit::rays::{Hard, Place, Precision, Triangle};
use kousa_kit::vector::{along, length, minus, scaled};
use rand::seq::SliceRandom;

use crate::layout::{Layout, Placement};

/// Up to `parts` meshes of up to `size` triangles, in `count` instances. It is on whole numbers if
/// the place is.
pub fn layout(hard: &mut Hard, parts: usize, size: usize, count: usize) -> (Layout, Place) {
    let mut place = hard.place();
    place.scale = place.scale.min(2_f64.powi(50));
    let mut layout = Layout::default();
    for _ in 0..1 + hard.below(parts) {
        let size = 1 + hard.below(size);
        layout.parts.push(
            hard.triangles(size, |_| place)
                .iter()
                .map(|aim| aim.0)
                .collect(),
        );
    }
    while layout.placements.len() < count {
        let mut placement = Placement {
            part: hard.below(layout.parts.len()),
            matrix: transform(hard, place),
            hidden_from: [0, 0, 1, 6][hard.below(4)],
        };
        if !layout.placements.is_empty() && hard.below(3) == 0 {
            let twin = layout.placements[hard.below(layout.placements.len())];
            (placement.part, placement.matrix) = (twin.part, twin_of(hard, twin.matrix));
        }
        if is_in_reach(&layout.parts[placement.part], &placement.matrix) {
            layout.placements.push(placement);
        }
    }
    (layout, place)
}

/// Where rays at a placed triangle should start.
pub fn place_of(triangle: &Triangle, place: Place) -> Place {
    let [a, b, c] = triangle.placed();
    let size = length(minus(b, a)).max(length(minus(c, a))).max(1e-44);
    Place {
        scale: size.log2().round().exp2(),
        ..place
    }
}

fn is_in_reach(part: &[Triangle], matrix: &Matrix) -> bool {
    let largest = |most: f64, x: f64| most.max(x.abs());
    let reach = part
        .iter()
        .flat_map(|one| one.corners)
        .flatten()
        .fold(0.0, largest);
    let [linear, shift] = [&matrix[..12], &matrix[12..]]
        .map(|some| some.iter().map(|&x| x.into()).fold(0.0, largest));
    3.0 * linear * reach + shift < 9e17
}

fn transform(hard: &mut Hard, place: Place) -> Matrix {
    let point = |hard: &mut Hard| hard.point(place.lattice).map(|x| x as f32);
    let mut axes: [Point; 3] = match hard.below(6) {
        0 | 1 => from_fn(|axis| from_fn(|row| f32::from(row == axis))),
        2 => from_fn(|_| point(hard)),
        _ if place.lattice => TILTED,
        _ => rotation(&mut hard.rng),
    };
    // Quarter turns and mirrors.
    if hard.below(2) == 0 {
        axes.shuffle(&mut hard.rng);
        axes = axes.map(|axis| scaled(axis, [-1.0, 1.0][hard.below(2)]));
    }
    let factor = |hard: &mut Hard, low: f64, high: f64| {
        let digits = if place.lattice {
            1.0
        } else {
            1.5 + 0.5 * point(hard)[0]
        };
        hard.power(low, high) as f32 * digits
    };
    match hard.below(12) {
        0 | 1 => axes = axes.map(|axis| scaled(axis, factor(hard, 1e-6, 1e6))),
        2 => {
            let factors: Point = from_fn(|_| factor(hard, 1e-6, 1e6));
            axes = axes.map(|axis| from_fn(|row| axis[row] * factors[row]));
        }
        3 | 4 => {
            let [low, high] = [[1e-6, 1e6], [1e-44, 1e30]][hard.below(4) / 3];
            let factor = factor(hard, low, high);
            axes = axes.map(|axis| scaled(axis, factor));
        }
        5 => axes[0] = along(axes[0], axes[1], factor(hard, 1e-9, 1e4)),
        // Singular, or within rounding of it.
        6 => axes[2] = combine(axes, [point(hard)[0], 1.0, 0.0]),
        7 => axes[1] = combine(axes, [1.0, factor(hard, 1e-9, 1e-2), 1.0]),
        _ => {}
    }
    let size = axes.map(length).into_iter().fold(0.0, f32::max) * place.scale as f32;
    let origin = match hard.below(6) {
        0 => [0.0; 3],
        1 => scaled(point(hard), size * factor(hard, 1.0, 1e9)),
        // A mesh that lies far from its own origin is brought back.
        2 => combine(axes, place.offset.map(|x| (-x * place.scale) as f32)),
        _ => scaled(point(hard), size),
    };
    let finite = |point: Point| point.map(|x| if x.is_finite() { x } else { 0.0 });
    matrix(axes.map(finite), finite(origin))
}

/// The same place, or one within rounding of it.
fn twin_of(hard: &mut Hard, mut matrix: Matrix) -> Matrix {
    for _ in 0..hard.below(3) {
        let entry = &mut matrix[4 * hard.below(4) + hard.below(3)];
        *entry = hard.nudged(Precision::FLOAT, (*entry).into()) as f32;
    }
    matrix
}
