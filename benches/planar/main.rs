//! Shapes in the plane: against the classic methods, and as the input grows.
//!
//! `cargo bench --bench planar -- [polygons] [points] [parts] [memory] [spirals] [combs] [crowds]`

#[path = "../../tests/planar/c.rs"]
mod c;
mod classic;
mod work;

use std::time::{Duration, Instant};

use kousa_kit::race::{Timing, race};
use kousa_kit::sections::{arguments, named};
use kousa_kit::shapes::*;
use rand::SeedableRng;
use rand::rngs::StdRng;

use self::c::Shape;

fn main() {
    println!("Kousa on {}", kousa::isa());
    let sections: [(&str, fn()); 7] = [
        ("polygons", polygons),
        ("points", points),
        ("parts", parts),
        ("memory", memory),
        ("spirals", spirals),
        ("combs", combs),
        ("crowds", crowds),
    ];
    for section in named(&sections, &arguments()) {
        section();
    }
}

/// Times in ns a query with hit counts, and the first entrant's speed-up over each other one.
fn print_row(label: &str, queries: usize, timings: &[Timing]) {
    print!("{label:<22}");
    for timing in timings {
        let each = timing.seconds() * 1e9 / queries as f64;
        print!(
            "{each:>9.1} ns {:>6} hits {:>5.1}x |",
            timing.hits,
            timings[0].speed_up(timing)
        );
    }
    println!();
}

fn polygons() {
    println!("\nkousa_polygons_intersect | kousa_polygons_overlap | the classic recipe");
    for (corners, convex) in work::SMALL_POLYGONS {
        let pairs = work::small_pairs(corners, convex);
        let all = || pairs.iter();
        let timings = race(
            15,
            &mut [
                &mut || all().filter(|[a, b]| c::polygons_intersect(a, b)).count(),
                &mut || {
                    all()
                        .filter(|[a, b]| c::polygons_overlap(a, b) != DISJOINT)
                        .count()
                },
                &mut || all().filter(|[a, b]| classic::recipe(a, b)).count(),
            ],
        );
        print_row(&work::name(corners, convex), pairs.len(), &timings);
    }
    // Neighbours in a mesh, which only exact tests can tell from overlaps.
    for corners in [3, 4] {
        let mut pairs = work::small_pairs(corners, true);
        for [a, b] in &mut pairs {
            let opposite = |p: &Point| [0, 1].map(|axis| a[0][axis] + a[1][axis] - p[axis]);
            *b = [a[1], a[0]]
                .into_iter()
                .chain(a[2..].iter().map(opposite))
                .collect();
        }
        let all = || pairs.iter();
        let timings = race(
            15,
            &mut [
                &mut || all().filter(|[a, b]| c::polygons_intersect(a, b)).count(),
                &mut || {
                    all()
                        .filter(|[a, b]| c::polygons_overlap(a, b) == TOUCHING)
                        .count()
                },
                &mut || all().filter(|[a, b]| classic::recipe(a, b)).count(),
            ],
        );
        print_row(
            &format!("{corners} corners, neighbours"),
            pairs.len(),
            &timings,
        );
    }
}

fn points() {
    println!("\nkousa_polygon_locate | the crossing count | the angle sum");
    for corners in [4, 8, 32, 1000] {
        let ring = random::blob(&mut StdRng::seed_from_u64(1), corners, false, [0.0; 2]);
        let points = work::points_over(
            &Geometry::ring(ring.clone()),
            20_000 / corners.div_ceil(100),
        );
        let all = || points.iter().copied();
        let timings = race(
            11,
            &mut [
                &mut || {
                    all()
                        .filter(|&at| c::polygon_locate(&ring, at, false) != OUTSIDE)
                        .count()
                },
                &mut || {
                    all()
                        .filter(|&at| classic::crossing_count(&ring, at))
                        .count()
                },
                &mut || all().filter(|&at| classic::angle_sum(&ring, at)).count(),
            ],
        );
        print_row(&work::name(corners, false), points.len(), &timings);
    }
}

fn parts() {
    println!("\nkousa_shape_locate among 2,500 | 25,000 | 250,000 parts");
    let square =
        |[x, y]: Point, side: f64| vec![[x, y], [x + side, y], [x + side, y + side], [x, y + side]];
    let in_rows = |count: usize, columns: usize| {
        let corner = |at: usize| [at % columns, at / columns].map(|step| 2.0 * step as f64);
        Vec::from_iter((0..count).map(|at| square(corner(at), 1.0)))
    };
    let stacked = |count, nested| hard::stacked(&mut StdRng::seed_from_u64(1), count, nested).parts;
    type Layout<'a> = &'a dyn Fn(usize) -> Vec<Vec<Point>>;
    let layouts: [(&str, Layout, bool); 5] = [
        (
            "squares in a grid",
            &|count| in_rows(count, count.isqrt()),
            false,
        ),
        (
            "and one far away",
            &|count| in_rows(count, count.isqrt()),
            true,
        ),
        ("squares in one row", &|count| in_rows(count, count), false),
        ("nested hexagons", &|count| stacked(count, true), false),
        ("slanted strips", &|count| stacked(count, false), false),
    ];
    for (label, layout, has_outlier) in layouts {
        let mut built = (Duration::ZERO, 0);
        let [mut small, mut medium, mut large] = [2500, 25_000, 250_000].map(|count| {
            let (kind, parts) = (Kind::Area, layout(count));
            let mut geometry = Geometry { kind, parts };
            let points = work::points_over(&geometry, 2000);
            geometry
                .parts
                .extend(has_outlier.then(|| square([1e7; 2], 1.0)));
            let start = Instant::now();
            let shape = Shape::new(&geometry);
            built = (start.elapsed(), shape.bytes() / geometry.points().count());
            move || {
                points
                    .iter()
                    .filter(|&&at| shape.locate(at) != OUTSIDE)
                    .count()
            }
        });
        print_row(
            label,
            2000,
            &race(3, &mut [&mut small, &mut medium, &mut large]),
        );
        println!(
            "{:22}the largest is built in {:.0?}, with {} bytes a point",
            "", built.0, built.1
        );
    }
}

fn memory() {
    println!("\nBytes a point");
    let print = |label: &str, shapes: &[Geometry]| {
        let bytes: usize = shapes.iter().map(|shape| Shape::new(shape).bytes()).sum();
        let points = shapes.iter().flat_map(Geometry::points).count();
        println!("{label:<22}{:>6.1}", bytes as f64 / points as f64);
    };
    for name in ["large_polygon", "countries", "rivers", "counties"] {
        load(name).inspect(|shapes| print(name, shapes));
    }
    let [spiral, _] = hard::spirals(1_000_000, 1000, 1.0);
    for (label, kind, each) in [
        ("one ring", Kind::Area, spiral.len()),
        ("triangles", Kind::Area, 3),
        ("segments", Kind::Lines, 2),
        ("points", Kind::Points, 1),
    ] {
        let parts = spiral.chunks(each).map(Vec::from).collect();
        print(label, &[Geometry { kind, parts }]);
    }
}

const SIZES: [usize; 3] = [10_000, 100_000, 1_000_000];

/// Races one job at three sizes, each ten times the last.
fn print_growth<T>(label: &str, inputs: &[T; 3], job: impl Fn(&T) -> usize) {
    let job = &job;
    let [mut small, mut medium, mut large] = inputs.each_ref().map(|input| move || job(input));
    let timings = race(3, &mut [&mut small, &mut medium, &mut large]);
    let times = timings
        .iter()
        .map(|timing| format!("{:>9.2} ms", timing.seconds() * 1e3));
    let steps = timings
        .windows(2)
        .map(|pair| format!("{:>6.1}x", pair[0].speed_up(&pair[1])));
    let row: String = times.chain(steps).collect();
    println!("{label:<44}{row}   answer {}", timings[2].hits);
}

fn print_hard_pair(name: &str, rings: impl Fn(usize) -> [Vec<Point>; 2]) {
    let rings = SIZES.map(|size| rings(size).map(Geometry::ring));
    let shapes = rings.each_ref().map(|pair| pair.each_ref().map(Shape::new));
    print_growth(&format!("{name}: shapes_overlap"), &shapes, |[a, b]| {
        a.overlap(b) as usize
    });
    print_growth(&format!("{name}: polygons_overlap"), &rings, |[a, b]| {
        c::polygons_overlap(&a.parts[0], &b.parts[0]) as usize
    });
}

fn spirals() {
    println!("\nSpirals of {SIZES:?} points each");
    print_hard_pair("50 turns", |size| hard::spirals(size, size / 100, 1.0));
    print_hard_pair("50 turns, touching", |size| {
        hard::spirals(size, size / 100, 0.0)
    });
    print_hard_pair("1,000 points a turn", |size| hard::spirals(size, 1000, 1.0));
    print_hard_pair("7 points a turn", |size| hard::spirals(size, 7, 1.0));
}

fn combs() {
    println!("\nCombs of {SIZES:?} points each");
    print_hard_pair("apart", |size| hard::combs(size, 1.0));
    print_hard_pair("touching", |size| hard::combs(size, 0.0));
    let combs = SIZES.map(|size| Geometry::ring(hard::combs(size, 1.0)[0].clone()));
    print_growth("shape_new", &combs, |comb| Shape::new(comb).bytes());
}

fn crowds() {
    println!("\n{SIZES:?} octagons");
    let octagon = |ring| Shape::new(&Geometry::ring(ring));
    let scattered = SIZES.map(|size| Vec::from_iter(work::octagons(size).into_iter().map(octagon)));
    print_growth("shapes_pairs", &scattered, |shapes| {
        c::count_pairs(shapes, TOUCHING)
    });
}
