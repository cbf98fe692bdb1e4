//! An independent depth test. At each sample it finds the items under it straight from the input,
//! without clipping, and checks that the pieces there are those, with every layer in order.

use kousa::paint::{Painting, Piece};
use kousa_kit::figures::{Drawing, Point, project};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::Matrix;
use crate::pieces::{cross, minus, norm, size_and_magnitude};

type Spot = [f64; 2];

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
            return norm(minus(self.direction, other.direction)) > allowed;
        }
        if !self.is_face && !other.is_face {
            return (self.slope - other.slope).abs() > allowed;
        }
        let run = if self.is_face { other } else { self }.direction;
        let rise: f64 = (0..3).map(|k| self.direction[k] * other.direction[k]).sum();
        rise.abs() > allowed * norm(run)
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
    let truth_grid = Grid::new(&test.truth.outlines(&test.grid));

    let mut random = StdRng::seed_from_u64(1);
    let strokes: Vec<&Vec<Point>> = outlines
        .iter()
        .filter(|outline| outline.len() < 3)
        .collect();
    for _ in 0..samples.div_ceil(3) {
        // Anywhere, and then within a piece, so that small ones get their share.
        let [low, high] = test.grid.bounds;
        let anywhere = [0, 1].map(|k| low[k] + random.random::<f64>() * (high[k] - low[k]));
        let outline = &outlines[random.random_range(0..outlines.len())];
        let corner = random.random_range(0..outline.len());
        let [a, b, c] = [0, 1, 2].map(|k| outline[(corner + k) % outline.len()]);
        let within = mix(mix(a, b, random.random()), c, random.random());
        for [x, y] in [anywhere, [within[0], within[1]]] {
            test.at([x, y], &truth_grid, None)?;
        }
        if strokes.is_empty() {
            continue;
        }
        let stroke = strokes[random.random_range(0..strokes.len())];
        let (from, to) = (stroke[0], stroke[stroke.len() - 1]);
        let [x, y, _] = mix(from, to, random.random());
        test.at([x, y], &truth_grid, Some(stroke))?;
        for &other in test
            .grid
            .near([x, y])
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

fn mix(a: Point, b: Point, t: f64) -> Point {
    [0, 1, 2].map(|k| a[k] + t * (b[k] - a[k]))
}

/// By the even-odd rule.
fn encloses(ring: &[Point], [x, y]: Spot) -> bool {
    let edges = ring.iter().zip(ring.iter().cycle().skip(1));
    let crossed = edges.filter(|&(&a, &b)| {
        let [a, b] = [a, b].map(|end| minus(end, [x, y, 0.0]));
        (a[1] > 0.0) != (b[1] > 0.0) && (cross(a, b)[2] > 0.0) == (b[1] > a[1])
    });
    crossed.count() % 2 == 1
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
        for &number in self.grid.near(spot) {
            let (item, outline) = (self.pieces[number].item, &self.outlines[number]);
            let (distance, layer) = self.layer(item, outline, spot);
            if distance <= self.near {
                in_doubt.push(item);
            }
            let is_sampled = stroke.is_some_and(|stroke| std::ptr::eq(stroke, outline));
            layers.extend(layer.map(|layer| (layer, is_sampled)));
        }

        let mut truth: Vec<(u32, f64)> = Vec::new();
        for &item in truth_grid
            .near(spot)
            .iter()
            .filter(|&&item| !in_doubt.contains(&(item as u32)))
        {
            truth.extend(
                self.truth
                    .depths(item, spot)
                    .into_iter()
                    .map(|depth| (item as u32, depth)),
            );
        }
        for (layer, _) in layers
            .iter_mut()
            .filter(|(layer, _)| !in_doubt.contains(&layer.item))
        {
            let allowed = self.apart + self.near * layer.slope;
            let found = truth.iter().position(|&(item, depth)| {
                item == layer.item && (depth - layer.depth).abs() <= allowed
            });
            let found =
                found.ok_or_else(|| format!("at {spot:?}, {layer:?} is no part of its item"))?;
            layer.depth = truth.swap_remove(found).1;
        }
        if let Some(lost) = truth.first() {
            return Err(format!("at {spot:?}, no piece covers {lost:?}"));
        }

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
                let by_chance = !is_sampled && layers.iter().any(|(layer, _)| !layer.is_face);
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

    /// The sample's distance from a piece's outline, and the piece's depth if it is under it.
    fn layer(&self, item: u32, outline: &[Point], [x, y]: Spot) -> (f64, Option<Layer>) {
        let points: Vec<Point> = outline.iter().map(|p| [p[0] - x, p[1] - y, p[2]]).collect();
        let (mut distance, mut depth) = (f64::INFINITY, 0.0);
        for (k, &a) in points.iter().enumerate() {
            let b = points[(k + 1) % points.len()];
            let run = minus(b, a);
            let t = -(a[0] * run[0] + a[1] * run[1]) / (run[0] * run[0] + run[1] * run[1]);
            let nearest = mix(a, b, if t > 0.0 { t.min(1.0) } else { 0.0 });
            if norm([nearest[0], nearest[1], 0.0]) < distance {
                (distance, depth) = (norm([nearest[0], nearest[1], 0.0]), nearest[2]);
            }
        }
        let is_face = points.len() > 2;
        if !is_face {
            let run = minus(points[points.len() - 1], points[0]);
            let slope = if run[2] == 0.0 {
                0.0
            } else {
                run[2].abs() / run[0].hypot(run[1])
            };
            let at_edge = points.len() == 2 && points.iter().any(|p| p[0].hypot(p[1]) <= self.near);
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
        // A spike of the outline has no fill beside it, so it hides nothing.
        let around = (0..32).map(|k| f64::from(k).sin_cos());
        let mut around = around.map(|(sin, cos)| [cos, sin].map(|x| 100.0 * self.near * x));
        let is_filled = match at_edge {
            true => distance <= self.on && around.any(|spot| encloses(&points, spot)),
            false => encloses(&points, [0.0; 2]),
        };
        if !is_filled {
            return (distance, None);
        }
        // The triangle of the fan that holds the sample best.
        let fan = points.windows(2).skip(1).filter_map(|rim| {
            let [a, b, c] = [points[0], rim[0], rim[1]];
            let normal = cross(minus(b, a), minus(c, a));
            let weights = [cross(b, c), cross(c, a), cross(a, b)].map(|n| n[2] / normal[2]);
            let slope = normal[0].hypot(normal[1]) / normal[2].abs();
            let is_wide = normal[2].abs() > self.near * norm(minus(b, a)).max(norm(minus(c, a)));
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
            is_wide.then_some((weights[0].min(weights[1]).min(weights[2]), layer))
        });
        match fan.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((least_weight, layer)) if least_weight > -1e-6 => (distance, Some(layer)),
            _ => (0.0, None),
        }
    }
}

/// The items, before the divide by w.
struct Truth {
    corners: Vec<Vec<[f64; 4]>>,
    is_planar: Vec<bool>,
    clips: bool,
}

impl Truth {
    fn new(drawing: &Drawing, matrix: Option<&Matrix>) -> Self {
        let position = |&vertex: &u32| drawing.positions[vertex as usize];
        let is_planar = |item: &[u32]| {
            let arms = || {
                item.iter()
                    .map(|vertex| minus(position(vertex), position(&item[0])))
            };
            let longest = |a: Point, b: Point| if norm(a) > norm(b) { a } else { b };
            let arm = arms().fold([0.0; 3], longest);
            let normal = arms()
                .map(|other| cross(arm, other))
                .fold([0.0; 3], longest);
            let rise = |p: Point| (0..3).map(|k| p[k] * normal[k]).sum::<f64>().abs();
            arms().all(|p| rise(p) <= 1e-12 * norm(normal) * (norm(arm) + norm(position(&item[0]))))
        };
        let corners = |item: &[u32]| {
            item.iter()
                .map(|vertex| project(matrix, position(vertex)))
                .collect()
        };
        Self {
            corners: drawing.items().map(corners).collect(),
            is_planar: drawing.items().map(is_planar).collect(),
            clips: matrix.is_some(),
        }
    }

    /// For each item, points whose box holds it: the whole of `grid`, if it is partly clipped.
    fn outlines(&self, grid: &Grid) -> Vec<Vec<Point>> {
        let outline = |corners: &Vec<[f64; 4]>| {
            let clipped = corners
                .iter()
                .filter(|[_, _, z, w]| self.clips && z + w < 0.0)
                .count();
            match clipped {
                _ if clipped == corners.len() => Vec::new(),
                0 => corners
                    .iter()
                    .map(|[x, y, _, w]| [x / w, y / w, 0.0])
                    .collect(),
                _ => grid.bounds.map(|[x, y]| [x, y, 0.0]).to_vec(),
            }
        };
        self.corners.iter().map(outline).collect()
    }

    /// The depths at which the line of sight through a spot meets a face.
    fn depths(&self, item: usize, [x, y]: Spot) -> Vec<f64> {
        let corners = &self.corners[item];
        let seen = |p: [f64; 4]| [p[0] - x * p[3], p[1] - y * p[3], 0.0];
        let hits = corners.windows(2).skip(1).filter_map(|rim| {
            let triangle = [corners[0], rim[0], rim[1]];
            let [a, b, c] = triangle.map(seen);
            // A sample on a diagonal must count for just one of the triangles beside it.
            let sides = [
                cross(b, c)[2] >= 0.0,
                cross(a, c)[2] < 0.0,
                cross(a, b)[2] >= 0.0,
            ];
            let weights = [cross(b, c)[2], cross(c, a)[2], cross(a, b)[2]];
            let [z, w] =
                [2, 3].map(|row| (0..3).map(|k| weights[k] * triangle[k][row]).sum::<f64>());
            let sum: f64 = weights.iter().sum();
            let is_seen = w / sum > 0.0 && (!self.clips || z / w >= -1.0);
            let is_wide = sum.abs() > 1e-13 * norm(minus(b, a)) * norm(minus(c, a));
            let hold = weights
                .map(|weight| weight / sum)
                .into_iter()
                .fold(1.0, f64::min);
            is_wide.then_some((sides == [sides[0]; 3], hold, is_seen.then_some(z / w)))
        });
        if !self.is_planar[item] {
            return hits.filter(|hit| hit.0).filter_map(|hit| hit.2).collect();
        }
        // The fan's diagonals may coincide, so the outline decides, and the fan gives only the depth.
        let outline: Vec<Point> = corners.iter().copied().map(seen).collect();
        let best = hits.max_by(|a, b| a.1.total_cmp(&b.1));
        Vec::from_iter(
            best.and_then(|hit| hit.2)
                .filter(|_| encloses(&outline, [0.0; 2])),
        )
    }
}

/// Which outlines' boxes reach each square of the screen, in order.
struct Grid {
    bounds: [Spot; 2],
    side: usize,
    squares: Vec<Vec<usize>>,
}

impl Grid {
    fn new(outlines: &[Vec<Point>]) -> Self {
        let bounds_of = |positions: Vec<Point>| {
            let bounds = Drawing {
                positions,
                ..Drawing::default()
            }
            .bounds();
            bounds.map(|[x, y, _]| [x, y])
        };
        let side = outlines.len().isqrt().clamp(1, 64);
        let mut grid = Self {
            bounds: bounds_of(outlines.concat()),
            side,
            squares: vec![Vec::new(); side * side],
        };
        for (number, outline) in outlines
            .iter()
            .enumerate()
            .filter(|(_, outline)| !outline.is_empty())
        {
            let [low, high] = bounds_of(outline.clone());
            let ([left, bottom], [right, top]) = (grid.square(low, -0.01), grid.square(high, 0.01));
            for row in bottom..=top {
                (left..=right).for_each(|column| grid.squares[row * side + column].push(number));
            }
        }
        grid
    }

    fn square(&self, spot: Spot, margin: f64) -> [usize; 2] {
        let [low, high] = self.bounds;
        let share = |k: usize| (spot[k] - low[k]) / (high[k] - low[k]);
        [0, 1].map(|k| ((share(k) * self.side as f64 + margin) as usize).min(self.side - 1))
    }

    fn near(&self, spot: Spot) -> &[usize] {
        let [column, row] = self.square(spot, 0.0);
        &self.squares[row * self.side + column]
    }
}
