//! An independent depth test. At each sample it finds the items under it straight from the input,
//! without clipping, and checks that the pieces there are those, with every layer in order.

use kousa::NO_ID;
use kousa::paint::{Painting, Piece};
use kousa_kit::figures::{Drawing, Point};
use kousa_kit::vector::{cross, dot, minus, mix};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::grid::{Grid, Spot};
use crate::pieces::size_and_magnitude;
use crate::truth::{Truth, encloses};
use crate::{Matrix, length};

/// What lies under a sample.
#[derive(Clone, Copy, Debug)]
struct Layer {
    item: u32,
    depth: f64,
    /// How much the depth changes for a step across the screen.
    slope: f64,
    /// A face's normal, scaled so that its z is 1, or a stroke's run.
    direction: Point,
    is_face: bool,
    /// On the outline of a face, or at the end of a segment.
    at_edge: bool,
}

impl Layer {
    /// Items that cross at a shallow angle are level near the crossing, but don't lie on each other.
    fn is_at_an_angle_to(&self, other: &Self) -> bool {
        let allowed = 1e-11 * (1.0 + self.slope.max(other.slope));
        if self.is_face && other.is_face {
            return length(minus(self.direction, other.direction)) > allowed;
        }
        if !self.is_face && !other.is_face {
            return (self.slope - other.slope).abs() > allowed;
        }
        let run = if self.is_face { other } else { self }.direction;
        dot(self.direction, other.direction).abs() > allowed * length(run)
    }
}

pub fn check(
    drawing: &Drawing,
    matrix: Option<&Matrix>,
    painting: &Painting,
    samples: usize,
) -> Result<(), String> {
    let (size, magnitude) =
        size_and_magnitude(painting.corners().iter().map(|corner| corner.screen));
    if size == 0.0 {
        return Ok(());
    }
    let pieces: Vec<Piece> = painting.pieces().collect();
    let outlines: Vec<Vec<Point>> = pieces
        .iter()
        .map(|piece| piece.corners.iter().map(|c| c.screen).collect())
        .collect();
    let noise = 16.0 * f64::EPSILON * magnitude;
    let test = Test {
        pieces: &pieces,
        outlines: &outlines,
        grid: Grid::new(&outlines),
        truth: Truth::new(drawing, matrix),
        on: 1e-14 * size + noise / 32.0,
        near: 1e-10 * size + noise,
        level: 1e-12 * size,
        apart: 1e-8 * size + noise,
    };
    let truth_grid = Grid::new(&test.truth.outlines());

    let mut random = StdRng::seed_from_u64(1);
    let strokes: Vec<&Vec<Point>> = outlines
        .iter()
        .filter(|outline| outline.len() < 3)
        .collect();
    for _ in 0..samples.div_ceil(3) {
        // Anywhere, and then within a piece, so that small ones get their share.
        let [low, high] = test.grid.bounds;
        let anywhere = [0, 1].map(|k| low[k] + random.random::<f64>() * (high[k] - low[k]));
        let number = random.random_range(0..outlines.len());
        let outline = &outlines[number];
        let corner = random.random_range(0..outline.len());
        let [a, b, c] = [0, 1, 2].map(|k| outline[(corner + k) % outline.len()]);
        let within = mix(mix(a, b, random.random()), c, random.random());
        for [x, y] in [anywhere, [within[0], within[1]]] {
            test.at([x, y], &truth_grid, None)?;
        }
        test.on_outline(number, corner, random.random())?;
        if strokes.is_empty() {
            continue;
        }
        let stroke = strokes[random.random_range(0..strokes.len())];
        let (from, to) = (stroke[0], stroke[stroke.len() - 1]);
        let [x, y, _] = mix(from, to, random.random());
        test.at([x, y], &truth_grid, Some(stroke))?;
        for &other in test
            .grid
            .in_square([x, y])
            .iter()
            .filter(|&&other| outlines[other].len() == 2)
            .take(8)
        {
            let (p, q) = (outlines[other][0], outlines[other][1]);
            let [s, t] = [from, to].map(|end| cross(minus(q, p), minus(end, p))[2]);
            if s * t < 0.0 {
                let [x, y, _] = mix(from, to, s / (s - t));
                test.at([x, y], &truth_grid, None)?;
            }
        }
    }
    Ok(())
}

/// How near a segment comes to the middle of the screen, and its depth there.
fn nearest_to_origin(a: Point, b: Point) -> (f64, f64) {
    let run = minus(b, a);
    let t = -(a[0] * run[0] + a[1] * run[1]) / (run[0] * run[0] + run[1] * run[1]);
    let [x, y, depth] = mix(a, b, if t > 0.0 { t.min(1.0) } else { 0.0 });
    (length([x, y, 0.0]), depth)
}

struct Test<'a> {
    pieces: &'a [Piece<'a>],
    outlines: &'a [Vec<Point>],
    grid: Grid,
    truth: Truth,
    /// A sample this close to a line is on it.
    on: f64,
    /// A sample this close to an outline may be on either side.
    near: f64,
    /// Depths this close must count as equal, and depths this far apart must not.
    level: f64,
    apart: f64,
}

impl Test<'_> {
    /// `stroke` is the line or marker that the sample was taken on.
    fn at(&self, spot: Spot, truth_grid: &Grid, stroke: Option<&Vec<Point>>) -> Result<(), String> {
        let mut layers: Vec<(Layer, bool)> = Vec::new();
        let mut in_doubt = Vec::new();
        for number in self.grid.near(spot) {
            let (item, outline) = (self.pieces[number].item, &self.outlines[number]);
            let (distance, layer) = self.layer(item, outline, spot);
            if distance <= self.near {
                in_doubt.push(item);
            }
            let is_sampled = stroke.is_some_and(|stroke| std::ptr::eq(stroke, outline));
            layers.extend(layer.map(|layer| (layer, is_sampled)));
        }

        in_doubt.sort_unstable();
        let is_sure = |item: u32| in_doubt.binary_search(&item).is_err();

        // By item. Each depth is taken when a piece is found for it.
        let mut truth: Vec<(u32, Option<f64>)> = Vec::new();
        for item in truth_grid.near(spot).filter(|&item| is_sure(item as u32)) {
            let depths = self.truth.depths(item, spot).into_iter();
            truth.extend(depths.map(|depth| (item as u32, Some(depth))));
        }
        for (layer, _) in layers.iter_mut().filter(|(layer, _)| is_sure(layer.item)) {
            let allowed = self.apart + self.near * layer.slope;
            let miss = |k: usize| {
                truth[k]
                    .1
                    .map_or(f64::NAN, |depth| (depth - layer.depth).abs())
            };
            let found = (truth.partition_point(|&(item, _)| item < layer.item)..truth.len())
                .take_while(|&k| truth[k].0 == layer.item)
                .filter(|&k| miss(k) <= allowed)
                .min_by(|&a, &b| miss(a).total_cmp(&miss(b)))
                .ok_or_else(|| format!("at {spot:?}, {layer:?} is no part of its item"))?;
            layer.depth = truth[found].1.take().unwrap();
        }
        if let Some(lost) = truth.iter().find(|(_, depth)| depth.is_some()) {
            return Err(format!("at {spot:?}, no piece covers {lost:?}"));
        }

        let has_stroke = layers.iter().any(|(layer, _)| !layer.is_face);
        for (k, &(later, later_sampled)) in layers.iter().enumerate() {
            for &(earlier, earlier_sampled) in &layers[k.saturating_sub(12)..k] {
                let pair = [(earlier, earlier_sampled), (later, later_sampled)];
                // A line that runs along an outline is ordered against that face too.
                let is_sampled = earlier_sampled || later_sampled;
                if pair
                    .iter()
                    .any(|(layer, _)| layer.at_edge && !(layer.is_face && is_sampled))
                {
                    continue;
                }
                let (gap, doubt) = (
                    later.depth - earlier.depth,
                    self.near * (later.slope + earlier.slope),
                );
                let rank = |layer: Layer| (!layer.is_face, layer.item);
                let by_chance = !is_sampled && has_stroke;
                let is_level = gap.abs() <= self.level
                    && doubt < 100.0 * self.apart
                    && !by_chance
                    && !earlier.is_at_an_angle_to(&later);
                let at_a_marker = stroke.is_some_and(|stroke| stroke.len() == 1) && !is_sampled;
                if gap > self.apart + doubt
                    || (is_level && !at_a_marker && rank(earlier) > rank(later))
                {
                    return Err(format!(
                        "at {spot:?}, {earlier:?} is painted before {later:?}"
                    ));
                }
            }
        }
        Ok(())
    }

    /// A point of an edge that may be stroked is in order with each face that it lies well within.
    /// That holds for spikes too, and for faces seen edge-on.
    fn on_outline(&self, number: usize, corner: usize, share: f64) -> Result<(), String> {
        let (piece, outline) = (self.pieces[number], &self.outlines[number]);
        let (from, to) = (outline[corner], outline[(corner + 1) % outline.len()]);
        let [across, up, rise] = minus(to, from);
        if piece.corners[corner].edge == NO_ID || across.hypot(up) <= self.near {
            return Ok(());
        }
        let ([x, y, depth], slope) = (mix(from, to, share), rise.abs() / across.hypot(up));
        for other in self.grid.near([x, y]) {
            let (_, layer) = self.layer(self.pieces[other].item, &self.outlines[other], [x, y]);
            let Some(face) = layer.filter(|layer| layer.is_face && !layer.at_edge) else {
                continue;
            };
            let is_apart =
                (depth - face.depth).abs() > self.apart + self.near * (slope + face.slope);
            if other != number && is_apart && (other < number) != (depth < face.depth) {
                let item = piece.item;
                return Err(format!(
                    "at {:?}, the outline of item {item} is on the wrong side of {face:?}",
                    [x, y, depth]
                ));
            }
        }
        Ok(())
    }

    /// The sample's distance from a piece's outline, and the piece's depth if it is under it.
    fn layer(&self, item: u32, outline: &[Point], [x, y]: Spot) -> (f64, Option<Layer>) {
        let points: Vec<Point> = outline.iter().map(|p| [p[0] - x, p[1] - y, p[2]]).collect();
        let edges = points.iter().zip(points.iter().cycle().skip(1));
        let (distance, depth) = edges
            .map(|(&a, &b)| nearest_to_origin(a, b))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap();
        let is_face = points.len() > 2;
        if !is_face {
            let run = minus(points[points.len() - 1], points[0]);
            let slope = if run[2] == 0.0 {
                0.0
            } else {
                run[2].abs() / length([run[0], run[1], 0.0])
            };
            let at_edge = points.len() == 2
                && points
                    .iter()
                    .any(|p| length([p[0], p[1], 0.0]) <= self.near);
            let layer = Layer {
                item,
                depth,
                slope,
                direction: run,
                is_face,
                at_edge,
            };
            return (
                distance.min(self.near),
                (distance <= self.on).then_some(layer),
            );
        }
        let at_edge = distance <= self.near;
        // A spike has no fill beside it, so only `on_outline` speaks for it.
        let around = (1..=32).map(|k| f64::from(k).sin_cos());
        let mut around = around.map(|(sin, cos)| [cos, sin].map(|x| 100.0 * self.near * x));
        let is_filled = match at_edge {
            true => distance <= self.on && around.any(|spot| encloses(&points, spot)),
            false => encloses(&points, [0.0; 2]),
        };
        if !is_filled {
            return (distance, None);
        }
        let is_wide = |[a, b, c]: [Point; 3]| {
            let (b, c) = (minus(b, a), minus(c, a));
            cross(b, c)[2].abs() > self.near * length(b).max(length(c))
        };
        let fan = points.windows(2).skip(1);
        let fan = fan.map(|rim| [points[0], rim[0], rim[1]]);
        // Depth jumps across a triangle that is seen edge-on, so there it has no one value.
        let is_on = |[a, b, c]: [Point; 3]| {
            [b, c].map(|end| nearest_to_origin(a, end).0 <= self.near) != [false; 2]
        };
        if !at_edge
            && fan
                .clone()
                .any(|corners| !is_wide(corners) && is_on(corners))
        {
            return (0.0, None);
        }
        // The triangle of the fan that holds the sample best.
        let fan = fan.filter(|&corners| is_wide(corners)).map(|[a, b, c]| {
            let normal = cross(minus(b, a), minus(c, a));
            let weight = |p, q| cross(p, q)[2] / normal[2];
            let weights = [weight(b, c), weight(c, a), weight(a, b)];
            let slope = length([normal[0], normal[1], 0.0]) / normal[2].abs();
            let depth = a[2] + weights[1] * (b[2] - a[2]) + weights[2] * (c[2] - a[2]);
            let direction = normal.map(|x| x / normal[2]);
            let layer = Layer {
                item,
                depth,
                slope,
                direction,
                is_face,
                at_edge,
            };
            (weights[0].min(weights[1]).min(weights[2]), layer)
        });
        match fan.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((least_weight, layer)) if least_weight > -1e-6 => (distance, Some(layer)),
            _ => (0.0, None),
        }
    }
}
