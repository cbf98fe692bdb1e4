//! The strokes of a line drawing: those that are visible, and those that are hidden.

use kousa::paint::{Corner, Figure, Painting};
use kousa_kit::figures::{Drawing, Point};
use kousa_kit::vector::{along, length, minus};

/// An item's number, and the corners of a marker or of a stretch of a segment.
pub type Stroke = (u32, Vec<Corner>);

/// Each visible stroke, once.
pub fn visible(
    drawing: &Drawing,
    matrix: &[f64; 16],
    tolerance: f64,
) -> kousa::Result<Vec<Stroke>> {
    let figure = Figure::new(&drawing.positions, &drawing.indices, &drawing.sizes);
    let figure = figure.with_tolerance(tolerance).with_visible_only(true);
    let painting = Painting::new(&figure, Some(matrix))?;
    let pieces = painting.pieces().filter(|piece| piece.corners.len() < 3);
    let mut strokes: Vec<Stroke> = pieces
        .map(|piece| (piece.item, piece.corners.to_vec()))
        .collect();

    // A segment may be cut for the order's sake. Joined again, it is one move of the pen, and its
    // dashes keep their rhythm.
    let starts: Vec<Point> = drawing
        .items()
        .map(|item| drawing.positions[item[0] as usize])
        .collect();
    let reach =
        |(item, ends): &Stroke| length(minus(position(drawing, &ends[0]), starts[*item as usize]));
    strokes.sort_by(|a, b| a.0.cmp(&b.0).then(reach(a).total_cmp(&reach(b))));
    strokes.dedup_by(|(item, ends), (last_item, last_ends)| {
        let joins = item == last_item && last_ends[1].screen == ends[0].screen;
        if joins {
            last_ends[1] = ends[1];
        }
        joins
    });
    Ok(strokes)
}

/// The stretches of segments that lie under no visible stroke, each once.
///
/// Without the faces, all segments are visible. The `shown` stretches are added after them, and so
/// win wherever they overlap one: nothing hidden is nearer, and the last item wins a tie.
pub fn hidden(
    drawing: &Drawing,
    shown: &[Stroke],
    matrix: &[f64; 16],
    tolerance: f64,
) -> kousa::Result<Vec<Stroke>> {
    let mut lines = Drawing {
        positions: drawing.positions.clone(),
        ..Drawing::default()
    };
    let segments = (0..)
        .zip(drawing.items())
        .filter(|(_, item)| item.len() == 2);
    let (items, segments): (Vec<u32>, Vec<&[u32]>) = segments.unzip();
    segments.iter().for_each(|ends| lines.join(ends));
    for (_, ends) in shown.iter().filter(|(_, ends)| ends.len() == 2) {
        lines.add(ends.iter().map(|end| position(drawing, end)));
    }
    let strokes = visible(&lines, matrix, tolerance)?.into_iter();
    let dashed = strokes.filter_map(|(line, ends)| Some((*items.get(line as usize)?, ends)));
    Ok(dashed.collect())
}

/// Where a corner lies in the drawing.
fn position(drawing: &Drawing, corner: &Corner) -> Point {
    let [a, b, c] = corner
        .vertex
        .map(|vertex| drawing.positions[vertex as usize]);
    along(
        along(a, minus(b, a), corner.weight[1]),
        minus(c, a),
        corner.weight[2],
    )
}

#[cfg(test)]
mod tests {
    use kousa_kit::figures::{self, Camera};
    use kousa_kit::vector::{cross, dot, mix};

    use super::*;

    /// Whether a stroke runs along the stretch between two points of the screen.
    fn runs_along((_, ends): &Stroke, points: [Point; 2]) -> bool {
        let flat = |[x, y, _]: Point| [x, y, 0.0];
        let run = flat(minus(ends[1].screen, ends[0].screen));
        points.iter().all(|&point| {
            let arm = flat(minus(point, ends[0].screen));
            length(cross(run, arm)) < 1e-7 * length(run)
                && (0.0..dot(run, run)).contains(&dot(run, arm))
        })
    }

    #[test]
    fn every_edge_is_under_just_one_stroke_or_dash() {
        let isometric = 0.5f64.sqrt().atan().to_degrees();
        for drawing in [
            figures::space_frame(3, 0.05),
            figures::stairs(5),
            figures::stacked_boxes(3),
        ] {
            let doubles = drawing.with_edges();
            for drawing in [doubles.clone().in_floats(), doubles] {
                for (azimuth, elevation, distance) in [
                    (0.0, 0.0, None),
                    (45.0, isometric, None),
                    (-53.0, 30.0, Some(3.0)),
                ] {
                    let camera = Camera {
                        azimuth,
                        elevation,
                        distance,
                    };
                    let matrix = camera.matrix(&drawing);
                    let mut strokes = visible(&drawing, &matrix, 0.0).unwrap();
                    strokes.extend(hidden(&drawing, &strokes, &matrix, 0.0).unwrap());
                    for edge in drawing.items().filter(|item| item.len() == 2) {
                        let [from, to] = [edge[0], edge[1]].map(|vertex| {
                            let [x, y, _, w] =
                                figures::project(Some(&matrix), drawing.positions[vertex as usize]);
                            [x / w, y / w, 0.0]
                        });
                        for share in [0.1371, 0.5137, 0.8713] {
                            let points = [share, share + 1e-4].map(|share| mix(from, to, share));
                            let count = strokes
                                .iter()
                                .filter(|stroke| runs_along(stroke, points))
                                .count();
                            assert!(
                                count == 1 || length(minus(to, from)) < 1e-6,
                                "{count} at {points:?}, {camera:?}"
                            );
                        }
                    }
                }
            }
        }
    }
}
