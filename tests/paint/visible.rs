//! Paintings of only what is visible, against lines of sight through the input.

use kousa::NO_ID;
use kousa::paint::{Corner, Painting, Piece};
use kousa_kit::cases;
use kousa_kit::figures::{self, Camera, Drawing, Facets, Point, project};
use kousa_kit::vector::{length, minus, mix};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::fuzz::{camera, soup};
use crate::grid::{Grid, Spot};
use crate::truth::{Truth, encloses};
use crate::{CAMERA, Matrix, dense_share, figure, items, level, square};

/// Samples this near an outline, on a screen two units wide, may fall on either side.
const BESIDE: f64 = 3e-6;
/// Depths that differ by less than this may tie.
const LEVEL: f64 = 1e-7;

fn visible(drawing: &Drawing, matrix: Option<&Matrix>) -> Painting {
    Painting::new(&figure(drawing).with_visible_only(true), matrix).unwrap()
}

/// A painting, beside the figure that it was made from.
struct Sight<'a> {
    drawing: &'a Drawing,
    matrix: &'a Matrix,
    pieces: Vec<Piece<'a>>,
    outlines: Vec<Vec<Point>>,
    grid: Grid,
    truth: Truth,
    truth_grid: Grid,
}

impl<'a> Sight<'a> {
    fn new(drawing: &'a Drawing, matrix: &'a Matrix, painting: &'a Painting) -> Self {
        let outline = |piece: Piece| piece.corners.iter().map(|corner| corner.screen).collect();
        let outlines: Vec<Vec<Point>> = painting.pieces().map(outline).collect();
        let (grid, truth) = (Grid::new(&outlines), Truth::new(drawing, Some(matrix)));
        Self {
            drawing,
            matrix,
            pieces: painting.pieces().collect(),
            truth_grid: Grid::new(&truth.outlines(&grid)),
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
            .iter()
            .flat_map(|&item| self.truth.depths(item, spot));
        depths.fold(f64::INFINITY, f64::min)
    }

    /// The last face that is painted at a spot.
    fn top(&self, spot: Spot) -> Option<usize> {
        let covers = |&number: &usize| {
            self.outlines[number].len() > 2 && encloses(&self.outlines[number], spot)
        };
        self.grid.near(spot).iter().copied().rfind(covers)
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

    /// Checks a point of a marker or segment. Returns whether it is visible, if that is clear.
    fn check_stroke(
        &self,
        item: usize,
        point @ [x, y, depth]: Point,
    ) -> Result<Option<bool>, String> {
        let holds = |&&number: &&usize| {
            let ends = &self.outlines[number];
            let (from, to) = (ends[0], ends[ends.len() - 1]);
            let detour =
                length(minus(point, from)) + length(minus(to, point)) - length(minus(to, from));
            self.pieces[number].item as usize == item && detour < 1e-12
        };
        let stretch = self.grid.near([x, y]).iter().find(holds);
        let fronts = around([x, y]).map(|spot| self.front(spot));
        let spread = fronts
            .iter()
            .map(|front| (front - fronts[0]).abs())
            .fold(0.0, f64::max);
        // On a face, or on an edge between faces, it is at their depth but for their slope.
        let is_on_top = (fronts[0] - depth).abs() < 1e-12 && spread < 100.0 * BESIDE;
        let is_visible = is_on_top || fronts.iter().all(|&front| depth < front - LEVEL);
        let is_hidden = fronts.iter().all(|&front| depth > front + LEVEL);
        match stretch {
            None if is_visible => Err(format!("item {item} is lost at {point:?}")),
            Some(_) if is_hidden => Err(format!("item {item} is kept at {point:?}")),
            Some(&number)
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
    fn check(&self, samples: usize) -> Result<[usize; 2], String> {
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
        Ok(counts)
    }

    /// The share of some pieces of polygons at which no sample finds them on top.
    fn unseen_share(&self) -> f64 {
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
    std::array::from_fn(|k| {
        let (sin, cos) = (0.1 + 0.79 * k as f64).sin_cos();
        let reach = if k == 0 { 0.0 } else { BESIDE };
        [x + reach * cos, y + reach * sin]
    })
}

#[test]
fn plots_show_all_that_is_visible_and_little_else() {
    let mut plots = Vec::from(figures::dense_plots(dense_share() / 2.0));
    plots.extend([
        ("surface", figures::surface(30, Facets::Triangles)),
        ("touching bars", figures::bars(5, 1.0)),
        ("helix", figures::helix()),
        ("cloud", figures::scatter(500)),
    ]);
    let real = ["house", "engine"].into_iter().take(cases(100) / 100);
    plots.extend(real.filter_map(|name| Some((name, Drawing::model(name)?))));
    for (name, drawing) in plots {
        let drawing = drawing.with_edges();
        let matrix = CAMERA.matrix(&drawing);
        let painting = visible(&drawing, Some(&matrix));
        let sight = Sight::new(&drawing, &matrix, &painting);
        let [hidden, shown] = sight
            .check(cases(1000).clamp(300, 20_000))
            .unwrap_or_else(|fault| panic!("{name}: {fault}"));
        assert!(shown + hidden > 50, "{name}");
        let share = sight.unseen_share();
        println!("{name}: {hidden} hidden, {shown} shown, {share:.3} of the faces unseen");
        assert!(share <= 0.1, "{name}: {share}");
    }
}

#[test]
fn items_of_every_kind_show_where_they_should() {
    for seed in 0..cases(400) as u64 {
        let mut random = StdRng::seed_from_u64(seed);
        let drawing = soup(&mut random, seed % 2 == 0);
        let matrix = camera(&mut random).matrix(&drawing);
        let painting = visible(&drawing, Some(&matrix));
        if let Err(fault) = Sight::new(&drawing, &matrix, &painting).check(100) {
            panic!("seed {seed}: {fault}\n{drawing:?}\n{matrix:?}");
        }
    }
}

#[test]
fn a_segment_comes_back_as_its_stretches_in_order() {
    let (fork, line) = (
        [
            [0, 0],
            [3, 0],
            [3, 3],
            [2, 3],
            [2, 1],
            [1, 1],
            [1, 3],
            [0, 3],
        ],
        [[-1.0, 2.0, 1.0], [4.0, 2.0, 1.0]],
    );
    let painting = visible(&Drawing::of([level(&fork), line.to_vec()]), None);
    assert_eq!(items(&painting), [1, 1, 1, 0]);
    let of_far_end = |corner: &Corner| {
        (0..3)
            .filter(|&k| corner.vertex[k] == 9)
            .map(|k| corner.weight[k])
            .sum::<f64>()
    };
    for (k, corner) in painting.corners()[..6].iter().enumerate() {
        assert!(
            (corner.screen[0] - (k as f64 - 1.0)).abs() < 1e-9,
            "{corner:?}"
        );
        assert!(
            (of_far_end(corner) - k as f64 / 5.0).abs() < 1e-9,
            "{corner:?}"
        );
        assert_eq!(corner.edge, [0, NO_ID][k % 2]);
    }
}

#[test]
fn a_cube_shows_three_faces_and_nine_edges_or_one_face() {
    let mut cube = Drawing::default();
    cube.add_box(|corner| corner);
    let counts = |drawing: &Drawing, camera: Camera| {
        let painting = visible(drawing, Some(&camera.matrix(drawing)));
        [4, 2].map(|size| {
            painting
                .pieces()
                .filter(|piece| piece.corners.len() == size)
                .count()
        })
    };
    let head_on = Camera {
        azimuth: 0.0,
        elevation: 0.0,
        distance: None,
    };
    assert_eq!(counts(&cube, head_on), [1, 0]);
    assert_eq!(counts(&cube.with_edges(), CAMERA), [3, 9]);
}

#[test]
fn nothing_shows_along_a_seam_but_all_does_through_a_slit() {
    let behind = [
        vec![[1.0, -0.5, 1.0], [1.0, 0.5, 1.0]],
        vec![[1.0, 0.0, 2.0]],
        square([1.0, 0.0, 3.0]),
    ];
    let shown = |gap: f64| {
        let doors = [square([-gap, 0.0, 0.0]), square([2.0 + gap, 0.0, 0.0])];
        items(&visible(&Drawing::of(doors.iter().chain(&behind)), None))
    };
    assert_eq!(shown(0.0), [0, 1]);
    assert_eq!(shown(1e-6), [4, 3, 2, 0, 1]);
}

#[test]
fn ties_and_the_bias_decide_what_shows() {
    let under = vec![[-0.5, 0.0, 1e-4], [0.5, 0.0, 1e-4]];
    let drawing = Drawing::of([under, square([0.0; 3]), square([0.0; 3])]);
    let figure = figure(&drawing).with_visible_only(true);
    let shown = |figure| items(&Painting::new(&figure, None).unwrap());
    assert_eq!(shown(figure), [2]);
    assert_eq!(shown(figure.with_tolerance(1e-4)), [2, 0]);
    assert_eq!(shown(figure.with_line_bias(2e-4)), [2, 0]);
}

#[test]
fn a_ring_hides_nothing_where_it_winds_twice() {
    let star = level(&[[0, 5], [-3, -4], [5, 2], [-5, 2], [3, -4]]);
    let drawing = Drawing::of([star, vec![[0.0, 0.0, 1.0]], vec![[0.0, 3.0, 1.0]]]);
    assert_eq!(items(&visible(&drawing, None)), [1, 0]);
}

#[test]
fn a_lone_face_seen_edge_on_is_kept_for_its_outline() {
    let wall = vec![[0.0, -1.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
    assert_eq!(items(&visible(&Drawing::of([&wall]), None)), [0]);
    assert_eq!(visible(&Drawing::default(), None).pieces().len(), 0);
}
