//! An independent test of what is visible, by lines of sight through the input.

use std::sync::LazyLock;

use kousa::paint::{Painting, Piece};
use kousa_kit::figures::{Drawing, Point, project};
use kousa_kit::vector::{cross, dot, minus, mix};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::grid::{Grid, Spot};
use crate::truth::{Truth, encloses};
use crate::{Matrix, figure, length};

/// Samples this near an outline, on a screen two units wide, may fall on either side.
const BESIDE: f64 = 3e-6;
/// Depths that differ by less than this may tie.
const LEVEL: f64 = 1e-7;
/// Strokes this close are one stroke, and must not both be there.
const SAME: f64 = 1e-9;

pub fn visible(drawing: &Drawing, matrix: Option<&Matrix>) -> Painting {
    Painting::new(&figure(drawing).with_visible_only(true), matrix).unwrap()
}

/// A painting, beside the figure that it was made from.
pub struct Sight<'a> {
    drawing: &'a Drawing,
    matrix: &'a Matrix,
    pieces: Vec<Piece<'a>>,
    outlines: Vec<Vec<Point>>,
    grid: Grid,
    truth: Truth,
    truth_grid: Grid,
}

impl<'a> Sight<'a> {
    pub fn new(drawing: &'a Drawing, matrix: &'a Matrix, painting: &'a Painting) -> Self {
        let outline = |piece: Piece| piece.corners.iter().map(|corner| corner.screen).collect();
        let outlines: Vec<Vec<Point>> = painting.pieces().map(outline).collect();
        let (grid, truth) = (Grid::new(&outlines), Truth::new(drawing, Some(matrix)));
        Self {
            drawing,
            matrix,
            pieces: painting.pieces().collect(),
            truth_grid: Grid::new(&truth.outlines()),
            outlines,
            grid,
            truth,
        }
    }

    /// The depth of the nearest face of the input.
    fn front(&self, spot: Spot) -> f64 {
        let depths = self
            .truth_grid
            .near(spot)
            .flat_map(|item| self.truth.depths(item, spot));
        depths.fold(f64::INFINITY, f64::min)
    }

    /// The last face that is painted at a spot.
    fn top(&self, spot: Spot) -> Option<usize> {
        let covers = |&number: &usize| {
            self.outlines[number].len() > 2 && encloses(&self.outlines[number], spot)
        };
        self.grid.near(spot).rfind(covers)
    }

    fn shows_the_nearest_face(&self, spot: Spot) -> bool {
        let front = self.front(spot);
        self.top(spot).map_or(front == f64::INFINITY, |top| {
            let depths = self.truth.depths(self.pieces[top].item as usize, spot);
            depths.iter().any(|depth| depth - front <= LEVEL)
        })
    }

    fn on_screen(&self, position: Point) -> Option<Point> {
        let [x, y, z, w] = project(Some(self.matrix), position);
        (z + w > 0.0).then(|| [x / w, y / w, z / w])
    }

    /// The other items' stretches that pass within `reach` of a point, each with its depth there.
    /// The point must lie `inset` from their ends.
    fn stretches_at(
        &self,
        item: usize,
        [x, y, _]: Point,
        reach: f64,
        inset: f64,
    ) -> Vec<(usize, f64)> {
        let passes = |number: usize| {
            let [from, to] = self.outlines[number][..] else {
                return None;
            };
            let (run, arm) = (
                [to[0] - from[0], to[1] - from[1], 0.0],
                [x - from[0], y - from[1], 0.0],
            );
            let (size, ahead) = (length(run), dot(run, arm) / length(run));
            let is_on =
                length(cross(run, arm)) <= reach * size && (inset..=size - inset).contains(&ahead);
            (is_on && self.pieces[number].item as usize != item)
                .then(|| (number, mix(from, to, ahead / size)[2]))
        };
        self.grid.near([x, y]).filter_map(passes).collect()
    }

    /// Checks the middle of every stretch that came back: it isn't hidden, and no other runs over it.
    fn check_stretches(&self) -> Result<(), String> {
        for (piece, outline) in self.pieces.iter().zip(&self.outlines) {
            let (item, &[from, to]) = (piece.item as usize, &outline[..]) else {
                continue;
            };
            let [early, late] = [0.43, 0.47].map(|share| mix(from, to, share));
            if around([early[0], early[1]])
                .iter()
                .all(|&spot| early[2] > self.front(spot) + LEVEL)
            {
                return Err(format!("item {item} is kept from {from:?} to {to:?}"));
            }
            let [first, second] =
                [early, late].map(|point| self.stretches_at(item, point, SAME, BESIDE));
            let is_long = (to[0] - from[0]).hypot(to[1] - from[1]) > BESIDE;
            if is_long && first.iter().any(|a| second.iter().any(|b| a.0 == b.0)) {
                return Err(format!("item {item} is doubled from {from:?} to {to:?}"));
            }
        }
        Ok(())
    }

    /// Checks a point of a marker or segment. Returns whether it is visible, if that is clear.
    fn check_stroke(
        &self,
        item: usize,
        point @ [x, y, depth]: Point,
    ) -> Result<Option<bool>, String> {
        let holds = |&number: &usize| {
            let ends = &self.outlines[number];
            let (from, to) = (ends[0], ends[ends.len() - 1]);
            let detour =
                length(minus(point, from)) + length(minus(to, point)) - length(minus(to, from));
            self.pieces[number].item as usize == item && detour < 1e-12
        };
        let stretch = self.grid.near([x, y]).find(holds);
        let fronts = around([x, y]).map(|spot| self.front(spot));
        let spread = fronts
            .iter()
            .map(|front| (front - fronts[0]).abs())
            .fold(0.0, f64::max);
        // On a face, or on an edge between faces, it is at their depth but for their slope.
        let is_on_top = (fronts[0] - depth).abs() < 1e-12 && spread < 100.0 * BESIDE;
        let is_visible = is_on_top || fronts.iter().all(|&front| depth < front - LEVEL);
        let is_hidden = fronts.iter().all(|&front| depth > front + LEVEL);
        let is_replaced = || {
            let others = self.stretches_at(item, point, BESIDE, -BESIDE);
            others
                .iter()
                .any(|&(_, other)| other < depth + 10.0 * LEVEL)
        };
        match stretch {
            None if is_visible && !is_replaced() => {
                Err(format!("item {item} is lost at {point:?}"))
            }
            Some(_) if is_hidden => Err(format!("item {item} is kept at {point:?}")),
            Some(number)
                if is_visible
                    && around([x, y])
                        .iter()
                        .all(|&spot| self.top(spot) > Some(number)) =>
            {
                Err(format!("item {item} is painted over at {point:?}"))
            }
            _ => Ok((is_visible || is_hidden).then_some(is_visible)),
        }
    }

    /// Returns how many samples of strokes were clearly hidden, and how many clearly visible.
    pub fn check(&self, samples: usize) -> Result<[usize; 2], String> {
        let items: Vec<&[u32]> = self.drawing.items().collect();
        let (mut random, mut counts) = (StdRng::seed_from_u64(1), [0; 2]);
        for _ in 0..samples {
            let item = random.random_range(0..items.len());
            let (corners, first) = (items[item], random.random_range(0..items[item].len()));
            let [a, b, c] = [0, 1, 2]
                .map(|k| self.drawing.positions[corners[(first + k) % corners.len()] as usize]);
            let Some(point @ [x, y, _]) =
                self.on_screen(mix(mix(a, b, random.random()), c, random.random()))
            else {
                continue;
            };
            if !around([x, y])
                .into_iter()
                .any(|spot| self.shows_the_nearest_face(spot))
            {
                return Err(format!("the wrong face shows at {point:?}"));
            }
            let is_end_on = self
                .on_screen(a)
                .zip(self.on_screen(b))
                .is_some_and(|(p, q)| (p[0] - q[0]).hypot(p[1] - q[1]) < BESIDE);
            if (corners.len() == 1 || corners.len() == 2 && !is_end_on)
                && let Some(is_visible) = self.check_stroke(item, point)?
            {
                counts[usize::from(is_visible)] += 1;
            }
        }
        self.check_stretches().map(|()| counts)
    }

    /// The share of some pieces of polygons at which no sample finds them on top.
    pub fn unseen_share(&self) -> f64 {
        let mut random = StdRng::seed_from_u64(2);
        let faces: Vec<usize> = (0..self.pieces.len())
            .filter(|&k| self.outlines[k].len() > 2)
            .collect();
        let sample: Vec<usize> = faces
            .iter()
            .copied()
            .step_by(faces.len() / 300 + 1)
            .collect();
        let mut is_seen = |number: usize| {
            let ring = &self.outlines[number];
            (0..3000).any(|k| {
                // What shows of a piece is often a sliver along an edge, or at a corner.
                let [along, inward] = [(); 2].map(|()| random.random::<f64>().powi(4).max(1e-4));
                let edge = mix(
                    ring[k % ring.len()],
                    ring[(k + 1) % ring.len()],
                    if k % 5 < 2 { 1.0 - along } else { along },
                );
                let [x, y, _] = mix(edge, ring[(k + 2) % ring.len()], inward);
                self.top([x, y]) == Some(number)
            })
        };
        sample.iter().filter(|&&number| !is_seen(number)).count() as f64
            / sample.len().max(1) as f64
    }
}

/// A spot, and others all round it.
fn around([x, y]: Spot) -> [Spot; 9] {
    static STEPS: LazyLock<[Spot; 9]> = LazyLock::new(|| {
        std::array::from_fn(|k| {
            let (sin, cos) = (0.1 + 0.79 * k as f64).sin_cos();
            let reach = if k == 0 { 0.0 } else { BESIDE };
            [reach * cos, reach * sin]
        })
    });
    STEPS.map(|[across, up]| [x + across, y + up])
}
