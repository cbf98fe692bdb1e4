//! Seeded shapes against the rational oracle.

use kousa_kit::shapes::*;
use kousa_kit::{cases, flush};
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use crate::c::{self, Shape};
use crate::every_call;

pub fn seeds(count: usize) -> impl Iterator<Item = StdRng> {
    (0..cases(count) as u64).map(StdRng::seed_from_u64)
}

/// Checks the verdict on each generated pair, and where the points of one lie in the other.
fn fuzz(count: usize, generate: impl Fn(&mut StdRng) -> [Geometry; 2]) {
    let mut seen = [0; 3];
    for (seed, mut random) in seeds(count).enumerate() {
        let [a, b] = generate(&mut random);
        let truth = oracle::overlap(&a, &b);
        let answer = match seed % 2 {
            0 => every_call::overlap(&a, &b),
            _ => flush::to_zero(|| every_call::overlap(&a, &b)),
        };
        assert!(
            truth.accepts(answer),
            "seed {seed}: {answer}, not {truth:?}\n{a:?}\n{b:?}"
        );
        crate::covers::check(&a, &b);
        seen[truth.exact as usize] += 1;
        check_locations(&a, &b.parts.concat());
    }
    let is_varied = seen.iter().all(|&times| times > count / 100);
    assert!(is_varied || cases(count) < count, "only {seen:?}");
}

fn check_locations(shape: &Geometry, points: &[Point]) {
    let expected = oracle::locate(shape, points, false);
    assert_eq!(
        every_call::locate(shape, points),
        expected,
        "{points:?} in {shape:?}"
    );
    if let Some(ring) = shape.as_ring() {
        let found = points
            .iter()
            .map(|&point| c::polygon_locate(ring, point, true));
        let expected = oracle::locate(shape, points, true);
        assert_eq!(Vec::from_iter(found), expected, "{points:?} in {ring:?}");
    }
}

/// The first part of each shape, as a ring: what the one-shot calls take.
fn as_rings(shapes: [Geometry; 2]) -> [Geometry; 2] {
    shapes.map(|shape| Geometry::ring(shape.parts.into_iter().next().unwrap_or_default()))
}

pub fn small_pair(random: &mut StdRng) -> [Geometry; 2] {
    let size = random.random_range(1..4);
    let shapes = match random.random_range(0..5) {
        0 => random::mosaics(random, size),
        1 => random::shores(random, size as usize + 1),
        _ => random::scribbles(random),
    };
    if random.random_bool(0.3) {
        as_rings(shapes)
    } else {
        shapes
    }
}

fn large_pair(random: &mut StdRng) -> [Geometry; 2] {
    let size = random.random_range(4..15);
    let shapes = match random.random() {
        true => random::mosaics(random, size as i32),
        false => random::shores(random, size * size * size / 4),
    };
    random::sheared(random, &shapes)
}

#[test]
fn small_shapes_on_a_lattice() {
    fuzz(30_000, |random| {
        let shapes = small_pair(random);
        random::sheared(random, &shapes)
    });
}

#[test]
fn areas_that_share_runs_of_edges() {
    fuzz(10_000, |random| match random.random_range(0..4) {
        0 => {
            let size = random.random_range(1..4);
            let [a, mut b] = random::mosaics(random, size);
            b.parts.extend(a.parts.choose(random).cloned());
            [respelled(random, &a), b]
        }
        _ => random::echoes(random),
    });
}

#[test]
fn triangles_and_quads() {
    fuzz(6000, |random| {
        let shapes = [0, random.random_range(0..3)].map(|shift| {
            let corners = random.random_range(3..5);
            let point = |_| [shift, 0].map(|low| f64::from(low + random.random_range(0..4)));
            Geometry::ring((0..corners).map(point).collect())
        });
        match random.random_range(0..10) {
            0 => random::stretched(random, &shapes),
            1 | 2 => random::rounded(random, &shapes),
            _ => shapes,
        }
    });
}

#[test]
fn large_shapes_on_a_lattice() {
    fuzz(250, large_pair);
}

#[test]
fn shapes_within_rounding_of_touching() {
    fuzz(1500, |random| {
        let shapes = small_pair(random);
        random::rounded(random, &shapes)
    });
}

#[test]
fn shapes_that_mix_all_magnitudes() {
    fuzz(1500, |random| {
        let shapes = small_pair(random);
        random::stretched(random, &shapes)
    });
}

#[test]
fn blobs_on_coarse_and_fine_lattices() {
    fuzz(3000, |random| {
        [(); 2].map(|_| {
            let most = [5, 9, 70][random.random_range(0..3)];
            let (corners, convex) = (random.random_range(3..most), random.random());
            let centre = [(); 2].map(|_| random.random_range(-1.0..1.0));
            let scale = [16.0, 4.0, 2.0, 4096.0][random.random_range(0..4)];
            let mut ring = random::blob(random, corners, convex, centre);
            if corners < 9 && random.random_bool(0.2) {
                ring.shuffle(random);
            }
            let divisor = [scale, scale, 4.0 * scale][random.random_range(0..3)];
            Geometry::ring(ring).map(|point| point.map(|x| (x * scale).round() / divisor))
        })
    });
}

#[test]
fn every_point_of_a_fine_lattice_is_located() {
    for mut random in seeds(60) {
        let [shape, _] = large_pair(&mut random);
        let [low, high] = shape
            .bounds()
            .map(|corner| corner.map(|x| x.clamp(-1e4, 1e4) as i32));
        let mut coordinate = |axis: usize| {
            let range = 2 * low[axis].min(0) - 2..2 * high[axis].max(0) + 3;
            f64::from(random.random_range(range)) / 2.0
        };
        let points = Vec::from_iter((0..2000).map(|_| [0, 1].map(&mut coordinate)));
        check_locations(&shape, &points);
        // Out here the cells of a grid are narrower than the step between doubles.
        let far = |point: Point| point.map(|x| (x / 4.0).round() + 2f64.powi(52));
        let near = |point: Point| far(point).map(|x| x - 2f64.powi(52));
        let [far_points, near_points] = [&far as &dyn Fn(_) -> _, &near]
            .map(|to| Vec::from_iter(points.iter().copied().map(to)));
        let expected = oracle::locate(&shape.map(near), &near_points, false);
        assert_eq!(every_call::locate(&shape.map(far), &far_points), expected);
    }
}

#[test]
fn points_are_located_among_many_parts_however_they_lie() {
    for mut random in seeds(40) {
        let random = &mut random;
        let spread = [[40, 40], [3000, 0], [0, 3000], [0, 0]]
            .choose(random)
            .unwrap();
        let mut parts = Vec::from_iter((0..random.random_range(1..700)).map(|_| {
            let centre = spread.map(|most| f64::from(random.random_range(0..=most)));
            let (corners, radius) = (random.random_range(1..20), random.random_range(1.0..9.0));
            let ring = random::blob(random, corners, false, [0.0; 2]).into_iter();
            Vec::from_iter(ring.map(|at| [0, 1].map(|i| (at[i] * radius).round() + centre[i])))
        }));
        let mut points = Vec::from_iter(parts.concat().sample(random, 300).copied());
        for coordinate in points.as_flattened_mut() {
            *coordinate += f64::from(random.random_range(-2..3)) / 2.0;
        }
        if random.random() {
            parts.push(vec![[1e6, 1e6], [1e6, -9.0], [-9.0, 1e6]]);
        }
        let kind = Kind::Area;
        check_locations(&Geometry { kind, parts }, &points);
    }
}

#[test]
fn points_are_located_among_parts_that_nest_or_slant() {
    for (seed, mut random) in seeds(12).enumerate() {
        let random = &mut random;
        let mut shape = hard::stacked(random, 1200, seed % 2 == 0);
        // Parts that cross the rest: none, a few, or too many for an order from west to east.
        for _ in 0..[0, 6, 400][seed % 3] {
            let count = random.random_range(1..5);
            let point = |_| [(); 2].map(|_| f64::from(random.random_range(-2000..2000)));
            shape.parts.push((0..count).map(point).collect());
        }
        let vertices = shape.parts.concat();
        let points = Vec::from_iter((0..cases(400)).map(|_| {
            let at = random.random_range(1..vertices.len());
            let share = f64::from(random.random_range(0..4)) / 4.0;
            let (from, to) = (vertices[at - 1], vertices[at]);
            [0, 1].map(|i| {
                from[i] + share * (to[i] - from[i]) + *[0.0, 0.0, 0.5, -1.0].choose(random).unwrap()
            })
        }));
        check_locations(&shape, &points);
        let dots = Geometry {
            kind: Kind::Points,
            parts: vec![points[..1].to_vec()],
        };
        let is_held = oracle::locate(&shape, &points[..1], false) != [OUTSIDE];
        assert_eq!(every_call::covers(&shape, &dots), is_held);
    }
}

/// The same shape, written another way.
pub fn respelled(random: &mut StdRng, shape: &Geometry) -> Geometry {
    let mut shape = shape.clone();
    shape.parts.shuffle(random);
    for part in shape.parts.iter_mut().filter(|part| !part.is_empty()) {
        let at = random.random_range(0..part.len());
        match random.random_range(0..4) {
            0 => part.reverse(),
            1 if shape.kind != Kind::Lines => part.rotate_left(at),
            2 if shape.kind != Kind::Lines => part.push(part[0]),
            _ => part.insert(at, part[at]),
        }
    }
    shape.map(|point| point.map(|x| if x == 0.0 { -x } else { x }))
}

#[test]
fn the_spelling_and_the_scale_change_nothing() {
    for mut random in seeds(10_000) {
        let random = &mut random;
        let [a, b] = if random.random_bool(0.02) {
            large_pair(random)
        } else {
            small_pair(random)
        };
        let factor = 2f64.powi(random.random_range(-230..215));
        let [p, q] =
            [&a, &b].map(|shape| respelled(random, shape).map(|at| at.map(|x| x * factor)));
        assert_eq!(
            every_call::overlap(&p, &q),
            every_call::overlap(&a, &b),
            "{p:?}\n{q:?}"
        );
    }
}

#[test]
fn coordinates_too_tiny_for_exactness_still_get_an_answer() {
    for mut random in seeds(2000) {
        let random = &mut random;
        let shapes = match random.random_range(0..100) {
            0 => hard::combs(200, 0.0).map(Geometry::ring),
            1 | 2 => large_pair(random),
            _ => small_pair(random),
        };
        let scale =
            [(); 2].map(|_| [5e-324, 1e-310, 1e-162, 1e-105, 1.0][random.random_range(0..5)]);
        let [a, mut b] = shapes.map(|shape| shape.map(|[x, y]| [x * scale[0], y * scale[1]]));
        // A shared vertex is found by comparison alone, and a panic would give "disjoint".
        let Some(shared) = a.points().last() else {
            continue;
        };
        b.parts.push(vec![shared]);
        let ask = || Shape::new(&a).overlap(&Shape::new(&b));
        assert!(
            ask() != DISJOINT && flush::to_zero(ask) != DISJOINT,
            "{a:?}\n{b:?}"
        );
    }
}

#[test]
fn all_pairs_are_those_that_the_oracle_finds() {
    for mut random in seeds(12) {
        let count = random.random_range(0..400);
        let geometries = Vec::from_iter((0..count).map(|_| {
            let [dx, dy] = [(); 2].map(|_| f64::from(random.random_range(0..60)));
            small_pair(&mut random)[0].map(|[x, y]| [x + dx, y + dy])
        }));
        let shapes = Vec::from_iter(geometries.iter().map(Shape::new));
        let mut expected = [Vec::new(), Vec::new()];
        for (a, b) in candidates(&geometries) {
            let verdict = shapes[a].overlap(&shapes[b]);
            assert!(oracle::overlap(&geometries[a], &geometries[b]).accepts(verdict));
            expected
                .iter_mut()
                .take(verdict as usize)
                .for_each(|pairs| pairs.push((a, b)));
        }
        assert_eq!(
            [TOUCHING, OVERLAPPING].map(|least| c::pairs(&shapes, least)),
            expected
        );
    }
}
