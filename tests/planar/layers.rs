//! Layers, against testing every pair.

use std::process::Command;

use kousa_kit::hosts;
use kousa_kit::shapes::*;
use rand::RngExt;
use rand::rngs::StdRng;

use crate::c::{self, Layer, Shape};
use crate::fuzz::{seeds, small_pair};

/// Shapes of all kinds, some empty, a few of them large and one maybe far away.
fn scattered(random: &mut StdRng) -> Vec<Geometry> {
    let most = [2, 10, 300][random.random_range(0..3)];
    let shape = |random: &mut StdRng| {
        let [dx, dy] = [(); 2].map(|_| f64::from(random.random_range(0..=most / 10)));
        let scale = [1.0, 1.0, 1.0, 0.5, 4.0, 1e9][random.random_range(0..6)];
        small_pair(random)[0].map(|[x, y]| [x * scale + dx, y * scale + dy])
    };
    let count = random.random_range(0..most);
    (0..count).map(|_| shape(random)).collect()
}

fn indexed(geometries: &[Geometry]) -> Vec<Shape> {
    geometries.iter().map(Shape::new).collect()
}

fn holds(relation: u32, a: &Shape, b: &Shape) -> bool {
    match relation {
        c::MEETS => a.overlap(b) >= TOUCHING,
        c::INTERIORS_MEET => a.overlap(b) == OVERLAPPING,
        c::COVERS => a.covers(b),
        _ => b.covers(a),
    }
}

#[test]
fn a_query_visits_the_pairs_that_testing_each_finds() {
    let mut seen = [0; 4];
    for mut random in seeds(60) {
        let geometries = scattered(&mut random);
        // The layer outlives the shapes that it was made of.
        let layer = Layer::new(&indexed(&geometries));
        let (ours, mut given) = (indexed(&geometries), indexed(&scattered(&mut random)));
        given.extend(geometries.iter().take(20).map(Shape::new));
        for relation in 1..=4 {
            let mut found = layer.query(relation, &given);
            assert_eq!(found, Layer::new(&ours).query(relation, &given));
            assert!(found.is_sorted_by_key(|pair| pair.1));
            found.sort();
            let all = (0..ours.len()).flat_map(|a| (0..given.len()).map(move |b| (a, b)));
            let expected = all.filter(|&(a, b)| holds(relation, &ours[a], &given[b]));
            assert_eq!(found, Vec::from_iter(expected), "relation {relation}");
            seen[relation as usize - 1] += found.len();
        }
    }
    assert!(kousa_kit::cases(60) < 60 || seen.iter().all(|&pairs| pairs > 1000));
}

#[test]
fn a_point_gets_the_first_shape_that_the_oracle_puts_it_in() {
    for mut random in seeds(30) {
        let geometries = scattered(&mut random);
        let point = |_| [(); 2].map(|_| f64::from(random.random_range(-2..60)) / 2.0);
        let points = Vec::from_iter((0..60).map(point));
        let mut expected = vec![c::NO_ID; points.len()];
        for (place, geometry) in geometries.iter().enumerate().rev() {
            let locations = oracle::locate(geometry, &points, false);
            for (first, _) in expected
                .iter_mut()
                .zip(locations)
                .filter(|at| at.1 != OUTSIDE)
            {
                *first = place as u32;
            }
        }
        assert_eq!(Layer::new(&indexed(&geometries)).locate(&points), expected);
    }
}

#[test]
fn a_visit_that_returns_false_is_the_last() {
    let shapes = indexed(&vec![Geometry::parse("POLYGON((0 0,1 0,0 1))"); 30]);
    let mut visits = 0;
    let status = Layer::new(&shapes).visit(c::COVERS, &shapes, |_, _| {
        visits += 1;
        visits < 100
    });
    assert_eq!((status, visits), (0, 100));
}

#[test]
fn threads_share_shapes_among_their_layers() {
    let shapes = indexed(&vec![Geometry::parse("POLYGON((0 0,1 0,0 1))"); 50]);
    let work = || (0..200).all(|_| Layer::new(&shapes).locate(&[[0.0; 2]]) == [0]);
    std::thread::scope(|threads| {
        let other = threads.spawn(work);
        assert!(work() && other.join().unwrap());
    });
}

#[test]
fn the_counties_joined_to_themselves_give_their_pairs() {
    let Some(counties) = load("counties") else {
        return;
    };
    let shapes = indexed(&counties);
    let layer = Layer::new(&shapes);
    for (relation, at_least) in [(c::MEETS, TOUCHING), (c::INTERIORS_MEET, OVERLAPPING)] {
        let mut found = layer.query(relation, &shapes);
        found.retain(|(a, b)| a < b);
        found.sort();
        assert_eq!(found, c::pairs(&shapes, at_least));
    }
}

#[test]
fn the_cpp_forms_work() {
    let host = hosts::compile("planar_layers", "c++17", &["tests/planar/layers.cpp"], &[]);
    assert_eq!(hosts::run(&mut Command::new(host)), "ok\n");
}
