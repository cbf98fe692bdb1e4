//! Seeded shapes, most of them on small lattices, where exact contact is common.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::TAU;

use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};

use super::{Geometry, Kind, Point};

type Node = [i32; 2];

fn any_kind(random: &mut StdRng) -> Kind {
    let kinds = [
        Kind::Area,
        Kind::Area,
        Kind::Area,
        Kind::Lines,
        Kind::Lines,
        Kind::Points,
    ];
    *kinds.choose(random).unwrap()
}

/// Two shapes of a few points anywhere: with spikes, crossings, repeats, and empty or tiny parts.
pub fn scribbles(random: &mut StdRng) -> [Geometry; 2] {
    let size = random.random_range(2..7);
    let (most_parts, most_points) = (random.random_range(1..4), random.random_range(2..8));
    [0, random.random_range(0..size)].map(|shift| {
        let kind = any_kind(random);
        let count = random.random_range(1..=most_parts);
        let mut part = |_| {
            let count = random.random_range(0..=most_points);
            let point = |_| [shift, 0].map(|low| f64::from(low + random.random_range(0..=size)));
            (0..count).map(point).collect()
        };
        let parts = (0..count).map(&mut part).collect();
        Geometry { kind, parts }
    })
}

/// Two areas whose rings are pieces of one walk, either way round, so that they share runs of
/// edges: with the fills on the same side or not, once or several times over.
pub fn echoes(random: &mut StdRng) -> [Geometry; 2] {
    let (size, length) = (random.random_range(2..6), random.random_range(3..9));
    let point = |_| [(); 2].map(|_| f64::from(random.random_range(0..=size)));
    let walk = Vec::from_iter((0..length).map(point));
    let piece = |random: &mut StdRng| {
        let start = random.random_range(0..length);
        let count = random.random_range(2..length + 3).min(length);
        let mut piece = Vec::from_iter((0..count).map(|step| walk[(start + step) % length]));
        if random.random() {
            piece.reverse();
        }
        piece
    };
    [(); 2].map(|_| {
        let mut parts = vec![piece(random)];
        while random.random_bool(0.4) {
            let more = piece(random);
            match random.random() {
                true => parts.push(more),
                false => parts[0].extend(more),
            }
        }
        let kind = Kind::Area;
        Geometry { kind, parts }
    })
}

/// Two shapes made of different triangles of one grid, `size` cells a side, so that they mostly
/// touch: with holes and parts that meet at corners and in the middle of edges. Some have a flaw.
pub fn mosaics(random: &mut StdRng, size: i32) -> [Geometry; 2] {
    let owners = &[[true, false], [false, true], [false; 2], [false; 2]];
    let owners = &owners[..random.random_range(2..5)];
    tiled(random, size, owners).map(|outline| drawn(random, &outline, size))
}

/// As [`mosaics`], but the first shape often covers the second, along much of their outlines.
pub fn nested(random: &mut StdRng, size: i32) -> [Geometry; 2] {
    let owners = &[
        [true; 2],
        [true, false],
        [false; 2],
        [true; 2],
        [false, true],
    ];
    let owners = &owners[..random.random_range(2..6)];
    let outlines = tiled(random, size, owners);
    let [mut a, mut b] = [0, 1].map(|shape| drawn(random, &outlines[shape], size));
    if a.kind != Kind::Area {
        // The other's outline, traced anew and in pieces, which may share an edge or skip one.
        for mut ring in trace(random, &outlines[1]) {
            ring.push(ring[0]);
            let cut = random.random_range(0..ring.len());
            let resumed = (cut + random.random_range(0..3)).saturating_sub(1);
            a.parts
                .extend([ring[..=cut].to_vec(), ring[resumed..].to_vec()]);
        }
    } else if random.random_bool(0.3) {
        // Chords, which pass through corners and run along edges.
        let count = random.random_range(1..4);
        let node = |_| [(); 2].map(|_| f64::from(2 * random.random_range(0..=2 * size)));
        b.parts = vec![(0..count).map(node).collect()];
    }
    [a, b]
}

/// An area of separate tiles, `size` a side, that share edges and have corners within each other's
/// edges; and a shape that it often covers. Some tiles are missing, doubled, or joined by bridges.
pub fn walls(random: &mut StdRng, size: i32) -> [Geometry; 2] {
    let (mut outer, mut inner) = (Vec::<Vec<Point>>::new(), Vec::<Vec<Point>>::new());
    let flaws = *[0.0, 0.05, 0.2].choose(random).unwrap();
    for y in (0..size).map(|row| 4 * row) {
        let mut x = 0;
        while x < 4 * size {
            let end = (4 * size).min(x + 2 * random.random_range(1..4));
            let mut corners = [[x, y], [end, y], [end, y + 4], [x, y + 4]];
            corners.rotate_left(random.random_range(0..2));
            let [a, b, c, d] = corners.map(|node| node.map(f64::from));
            let tiles = match random.random_bool(0.3) {
                true => vec![vec![a, b, c], vec![c, d, a]],
                false => vec![vec![a, b, c, d]],
            };
            for tile in tiles {
                let copies = if random.random_bool(flaws) {
                    random.random_range(0..4)
                } else {
                    1
                };
                (0..copies).for_each(|_| add_ring(random, &mut outer, tile.clone()));
                if random.random_bool(0.7) {
                    add_ring(random, &mut inner, tile);
                }
            }
            x = end;
        }
    }
    if random.random_bool(flaws) {
        add_flaw(random, &mut outer, 4 * size);
    }
    if random.random_bool(0.7) {
        let (count, step) = (random.random_range(1..6), random.random_range(1..3));
        let node = |_| [(); 2].map(|_| f64::from(step * random.random_range(0..=4 * size / step)));
        inner = vec![(0..count).map(node).collect()];
    }
    [(Kind::Area, outer), (any_kind(random), inner)].map(|(kind, parts)| Geometry { kind, parts })
}

/// Adds a ring, from any corner and either way round: as a part, or by a bridge from another.
fn add_ring(random: &mut StdRng, parts: &mut Vec<Vec<Point>>, mut ring: Vec<Point>) {
    let start = random.random_range(0..ring.len());
    ring.rotate_left(start);
    if random.random() {
        ring.reverse();
    }
    match parts.last_mut().filter(|_| random.random_bool(0.2)) {
        Some(last) => last.extend([&[last[0]], &ring[..], &ring[..1]].concat()),
        None => parts.push(ring),
    }
}

/// Two shapes whose edges join points on a square's rim, so that many cross at one point that is no
/// vertex. The first has some of the second's rings, once or twice, and often covers it.
pub fn stars(random: &mut StdRng) -> [Geometry; 2] {
    let size = random.random_range(1..4);
    let ring = |random: &mut StdRng| {
        let mut ring = Vec::<Point>::new();
        for _ in 0..random.random_range(1..4) {
            let mut node = [random.random_range(-size..=size), size];
            node.rotate_left(random.random_range(0..2));
            let sign = *[1.0, -1.0].choose(random).unwrap();
            ring.push(node.map(|x| sign * f64::from(x)));
            if random.random_bool(0.7) {
                ring.push(node.map(|x| -sign * f64::from(x)));
            }
        }
        ring
    };
    let (mut outer, mut inner) = (Vec::new(), Vec::new());
    for _ in 0..random.random_range(1..4) {
        let ring = ring(random);
        let copies = [
            [1, 1],
            [1, 1],
            [2, 1],
            [1, 0],
            [2, 0],
            [0, 1],
            [1, 2],
            [0, 2],
        ];
        for (parts, &copies) in [&mut outer, &mut inner]
            .into_iter()
            .zip(copies.choose(random).unwrap())
        {
            (0..copies).for_each(|_| add_ring(random, parts, ring.clone()));
        }
    }
    if random.random() {
        let far = f64::from(size + random.random_range(0..2));
        outer.push(vec![[-far, -far], [far, -far], [far, far], [-far, far]]);
    }
    let outer_kind = if random.random_bool(0.9) {
        Kind::Area
    } else {
        Kind::Lines
    };
    [(outer_kind, outer), (any_kind(random), inner)].map(|(kind, parts)| Geometry { kind, parts })
}

type Outline = BTreeSet<(Node, Node)>;

/// The outlines of two sets of a grid's triangles. `owners` are the ways to belong to them.
fn tiled(random: &mut StdRng, size: i32, owners: &[[bool; 2]]) -> [Outline; 2] {
    let mut outlines = [Outline::new(), Outline::new()];
    let change = random.random_range(0.05..0.8);
    let mut owner = owners.choose(random).unwrap();
    for (x, y) in (0..size * size).map(|cell| (cell % size * 4, cell / size * 4)) {
        let mut corners = [[x, y], [x + 4, y], [x + 4, y + 4], [x, y + 4]];
        corners.rotate_left(random.random_range(0..2));
        for [a, b, c] in [[0, 1, 2], [2, 3, 0]].map(|half| half.map(|at| corners[at])) {
            if random.random_bool(change) {
                owner = owners.choose(random).unwrap();
            }
            for (outline, _) in outlines.iter_mut().zip(owner).filter(|pair| *pair.1) {
                for edge in [(a, b), (b, c), (c, a)].map(|(a, b)| (a.min(b), a.max(b))) {
                    if !outline.remove(&edge) {
                        outline.insert(edge);
                    }
                }
            }
        }
    }
    outlines
}

/// A shape of any kind from an outline, or from its longest ring.
fn drawn(random: &mut StdRng, outline: &Outline, size: i32) -> Geometry {
    let mut parts = trace(random, outline);
    if random.random_bool(0.3) {
        parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
        parts.truncate(1);
    }
    if random.random_bool(0.3) {
        add_flaw(random, &mut parts, 4 * size);
    }
    let kind = any_kind(random);
    Geometry { kind, parts }
}

/// Joins edges into rings, turning at random where there is a choice.
fn trace(random: &mut StdRng, edges: &Outline) -> Vec<Vec<Point>> {
    let mut ways: BTreeMap<Node, Vec<Node>> = BTreeMap::new();
    for &(a, b) in edges {
        ways.entry(a).or_default().push(b);
        ways.entry(b).or_default().push(a);
    }
    ways.values_mut().for_each(|ways| ways.shuffle(random));
    let straighten = random.random_bool(0.6);
    let mut rings = Vec::new();
    for &(start, _) in edges {
        let (mut ring, mut at) = (Vec::<Node>::new(), start);
        while let Some(next) = ways.get_mut(&at).unwrap().pop() {
            ways.get_mut(&next).unwrap().retain(|&way| way != at);
            let goes_straight = ring.last().is_some_and(|last| {
                (at[0] - last[0]) * (next[1] - at[1]) == (at[1] - last[1]) * (next[0] - at[0])
            });
            if !(straighten && goes_straight) {
                ring.push(at);
            }
            at = next;
        }
        if !ring.is_empty() {
            rings.push(ring.iter().map(|node| node.map(f64::from)).collect());
        }
    }
    rings
}

/// Nudges a point, adds a spike, or adds a part of one or two points.
fn add_flaw(random: &mut StdRng, parts: &mut Vec<Vec<Point>>, extent: i32) {
    let step = [(); 2].map(|_| f64::from(random.random_range(-2..=2)));
    let beside = |[x, y]: Point| [x + step[0], y + step[1]];
    let chosen = random.random_range(0..=parts.len() * 3 / 2);
    let Some(part) = parts.get_mut(chosen) else {
        let point = [(); 2].map(|_| f64::from(random.random_range(0..=extent)));
        return parts.push(vec![point, beside(point)]);
    };
    let at = random.random_range(0..part.len());
    let point = part[at];
    match random.random() {
        true => part[at] = beside(point),
        false => drop(part.splice(at..at, [point, beside(point)])),
    }
}

/// Two rings of about `size` points, below and above a ragged border. They may share stretches of
/// it, meet at single points, cross once, or stay apart.
pub fn shores(random: &mut StdRng, size: usize) -> [Geometry; 2] {
    let roughness = *[1, 3, 40].choose(random).unwrap();
    let border = Vec::from_iter((0..size).map(|_| 2 * random.random_range(0..=roughness)));
    let least_gap = random.random_range(0..2);
    let mut gaps = Vec::from_iter((0..size).map(|_| least_gap + random.random_range(0..2)));
    if random.random_bool(0.5) {
        gaps[random.random_range(0..size)] = random.random_range(-1..=0);
    }
    let shore = |lift: i32, back: i32| {
        let points = (0..size).map(|at| [2 * at as i32, border[at] + lift * gaps[at]]);
        let ring = points.chain([[2 * size as i32 - 2, back], [0, back]]);
        Geometry::ring(ring.map(|node| node.map(f64::from)).collect())
    };
    [shore(0, -4), shore(1, 2 * roughness + 4)]
}

/// A ring of `corners` points within 1 of `centre`: on an ellipse if `convex`, and otherwise at
/// random distances.
pub fn blob(random: &mut StdRng, corners: usize, convex: bool, centre: Point) -> Vec<Point> {
    let (sin, cos) = random.random_range(0.0..TAU).sin_cos();
    let squash = random.random_range(0.6..1.0);
    let dent = random.random_range(0..corners);
    let corner = |corner: usize| {
        let angle = TAU * (corner as f64 + random.random_range(0.0..0.45)) / corners as f64;
        let radius = match (convex, corners == 4 && corner == dent) {
            (true, _) => 1.0,
            // A quad is concave only if a corner is pushed in past a diagonal.
            (false, true) => -0.2,
            (false, false) => random.random_range(0.4..1.0),
        };
        let (x, y) = (radius * angle.cos(), squash * radius * angle.sin());
        [centre[0] + x * cos - y * sin, centre[1] + x * sin + y * cos]
    };
    (0..corners).map(corner).collect()
}

/// Both shapes under one random map of the lattice onto itself, which keeps the verdict.
pub fn sheared(random: &mut StdRng, shapes: &[Geometry; 2]) -> [Geometry; 2] {
    let [p, q] = [(); 2].map(|_| f64::from(random.random_range(-1..=1)));
    let (flip, swap) = (if random.random() { 1.0 } else { -1.0 }, random.random());
    shapes.each_ref().map(|shape| {
        shape.map(|[x, y]| {
            let (x, y) = (flip * (x + p * y), y + q * (x + p * y));
            if swap { [y, x] } else { [x, y] }
        })
    })
}

/// Both shapes turned, moved and scaled with rounding, so that contacts become near misses.
pub fn rounded(random: &mut StdRng, shapes: &[Geometry; 2]) -> [Geometry; 2] {
    let (sin, cos) = random.random_range(0.0..TAU).sin_cos();
    let offset = *[0.1, 0.1, 1e7, 1e15].choose(random).unwrap();
    let scale = *[1.0, 1.0, 1e-52, 1e52].choose(random).unwrap();
    let turn = |[x, y]: Point| [x * cos - y * sin, x * sin + y * cos].map(|z| (z + offset) * scale);
    shapes.each_ref().map(|shape| shape.map(turn))
}

/// Both shapes with each line of the lattice moved, in order, to anywhere from 1e-70 to 1e70.
pub fn stretched(random: &mut StdRng, shapes: &[Geometry; 2]) -> [Geometry; 2] {
    let sizes = [
        0.0,
        1e-70,
        1e-70_f64.next_up(),
        3e-70,
        1e-20,
        0.1,
        1.0,
        3.0,
        1e20,
        5e69,
        1e70,
    ];
    let mut lines = [(); 16].map(|_| {
        let size = *sizes.choose(random).unwrap();
        if random.random() { size } else { -size }
    });
    lines.sort_by(f64::total_cmp);
    let stretch = |point: Point| point.map(|line| lines[line.abs() as usize % lines.len()]);
    shapes.each_ref().map(|shape| shape.map(stretch))
}
