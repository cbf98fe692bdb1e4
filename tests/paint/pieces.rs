//! Checks that the pieces are true to their items: corners, weights, edges, winding and size.

use kousa::NO_ID;
use kousa::paint::{Corner, Painting};
use kousa_kit::figures::{Drawing, Point, project};
use kousa_kit::vector::{cross, minus};

use crate::{Matrix, length};

/// The largest side of the points' box, and their largest coordinate.
pub fn size_and_magnitude(points: impl Iterator<Item = Point>) -> (f64, f64) {
    let positions = points.collect();
    let [low, high] = Drawing {
        positions,
        ..Drawing::default()
    }
    .bounds();
    let largest = |values: &[f64]| values.iter().fold(0.0, |most, x| x.abs().max(most));
    (largest(&minus(high, low)), largest(&[low, high].concat()))
}

/// A segment's run, or twice a polygon's area along its normal.
fn measure(points: &[Point]) -> Point {
    if let [from, to] = *points {
        return minus(to, from);
    }
    let fan = points
        .windows(2)
        .map(|rim| cross(minus(rim[1], points[0]), minus(rim[0], points[0])));
    fan.fold([0.0; 3], minus)
}

fn place(drawing: &Drawing, corner: &Corner) -> Point {
    let at = |k: usize| drawing.positions[corner.vertex[k] as usize];
    let step = |k: usize, axis: usize| corner.weight[k] * (at(k)[axis] - at(0)[axis]);
    [0, 1, 2].map(|axis| at(0)[axis] + (step(1, axis) + step(2, axis)))
}

pub fn check(
    drawing: &Drawing,
    matrix: Option<&Matrix>,
    painting: &Painting,
) -> Result<(), String> {
    let items: Vec<&[u32]> = drawing.items().collect();
    let position = |&vertex: &u32| drawing.positions[vertex as usize];
    let (size, magnitude) = size_and_magnitude(drawing.indices.iter().map(position));
    let slop = 1e-9 * size + 1e-14 * magnitude;
    let (screen_size, screen_magnitude) =
        size_and_magnitude(painting.corners().iter().map(|c| c.screen));
    let screen_slop = 1e-9 * screen_size + 1e-14 * screen_magnitude;

    let mut missing: Vec<Point> = Vec::new();
    // For each edge of each item, the length that no piece has followed yet.
    let mut unstroked: Vec<Vec<f64>> = Vec::new();
    for item in &items {
        let points: Vec<Point> = item.iter().map(position).collect();
        let edges = if points.len() > 2 {
            points.len()
        } else {
            points.len() - 1
        };
        let side = |k: usize| length(minus(points[(k + 1) % points.len()], points[k]));
        unstroked.push((0..edges).map(side).collect());
        missing.push(measure(&points));
    }
    let mut counts = vec![0; items.len()];
    let mut all_corners = painting.corners().iter();
    for piece in painting.pieces() {
        let (number, item) = (piece.item as usize, items[piece.item as usize]);
        let fault = |what: &str| {
            Err(format!(
                "item {number}: {what}: {:?}",
                &piece.corners[..piece.corners.len().min(8)]
            ))
        };
        if piece.corners.len().min(3) != item.len().min(3) {
            return fault("a piece of another kind");
        }
        let places: Vec<Point> = piece
            .corners
            .iter()
            .map(|corner| place(drawing, corner))
            .collect();
        for (k, corner) in piece.corners.iter().enumerate() {
            if !all_corners
                .next()
                .is_some_and(|next| std::ptr::eq(next, corner))
            {
                return fault("corners out of their array");
            }
            let sum: f64 = corner.weight.iter().sum();
            let is_own = |vertex: &u32| item.len() > 100 || item.contains(vertex);
            if (sum - 1.0).abs() > 1e-12
                || corner.weight.iter().any(|&w| w < 0.0)
                || !corner.vertex.iter().all(is_own)
            {
                return fault("bad weights");
            }
            let [x, y, z, w] = project(matrix, places[k]);
            let is_true = length(minus([x / w, y / w, z / w], corner.screen)) <= screen_slop;
            if !is_true || (matrix.is_some() && corner.screen[2] < -1.0) {
                return fault("weights and screen disagree, or a corner isn't clipped");
            }
            if corner.edge != NO_ID {
                let (edge, next) = (corner.edge as usize, places[(k + 1) % places.len()]);
                let [from, to] = [edge, (edge + 1) % item.len()].map(|k| position(&item[k]));
                let stops = [from, places[k], next, to];
                let detour: f64 = stops
                    .windows(2)
                    .map(|pair| length(minus(pair[0], pair[1])))
                    .sum();
                if detour > length(minus(from, to)) + slop {
                    return fault("the outline doesn't follow its edge");
                }
                unstroked[number][edge] -= length(minus(next, places[k]));
            }
        }
        missing[number] = minus(missing[number], measure(&places));
        counts[number] += 1;
    }

    let is_clipped = |vertex: &u32| {
        let [_, _, z, w] = project(matrix, position(vertex));
        matrix.is_some() && z + w < 0.0
    };
    for (number, item) in items
        .iter()
        .enumerate()
        .filter(|(_, item)| !item.iter().any(is_clipped))
    {
        let allowed = if item.len() > 2 { slop * size } else { slop };
        if counts[number] == 0 || length(missing[number]) > allowed {
            return Err(format!(
                "item {number}: its pieces lack {:?}",
                missing[number]
            ));
        }
        if let Some(edge) = unstroked[number].iter().position(|left| left.abs() > slop) {
            return Err(format!("item {number}: edge {edge} isn't followed once"));
        }
    }
    Ok(())
}
