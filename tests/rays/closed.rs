//! No ray escapes a closed mesh, and each crosses it an odd number of times.

use std::collections::BTreeSet;

use kousa::{Intersect, Mesh, Ray, Triangles};
use kousa_kit::cases;
use kousa_kit::meshes::{self, Obj, Point};
use kousa_kit::vector::{along, minus};

use crate::tree::all_hits;

fn build(obj: &Obj) -> Mesh {
    Mesh::new(Triangles::indexed(&obj.positions, &obj.triangles)).unwrap()
}

/// Every vertex and every edge's midpoint.
fn targets(obj: &Obj) -> Vec<Point> {
    let edges = obj
        .triangles
        .iter()
        .flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    let edges: BTreeSet<_> = edges.map(|(a, b)| (a.min(b), a.max(b))).collect();
    let midpoints = edges.into_iter().map(|(a, b)| {
        let (a, b) = (obj.positions[a as usize], obj.positions[b as usize]);
        along(a, minus(b, a), 0.5)
    });
    obj.positions.iter().copied().chain(midpoints).collect()
}

fn is_watertight(obj: &Obj) {
    let mesh = build(obj);
    let inside = meshes::inner_point(obj, |[origin, direction]| {
        let hits = all_hits(&mesh, &Ray::new(origin, direction).crossing_once());
        hits.iter().map(|hit| hit.t).collect()
    });
    let (centre, radius) = meshes::sphere(&obj.positions);
    let outside = along(centre, [0.3, 1.5, 0.2], radius);
    // Only a KOUSA_EFFORT below 1 leaves any target out.
    let step = 1000_usize.div_ceil(cases(1000));
    for (scale, shift) in [(1.0, 0.0), (1.0, 2000.0 * radius), (1e-12, 0.0)] {
        let place = |p: Point| p.map(|x| x * scale + shift);
        let positions = obj.positions.iter().copied().map(place).collect();
        let obj = Obj {
            positions,
            ..obj.clone()
        };
        let mesh = build(&obj);
        for target in targets(&obj).into_iter().step_by(step) {
            let from = |origin: Point| Ray::new(place(origin), minus(target, place(origin)));
            let crossings = |ray: Ray| mesh.intersect_all(&ray.crossing_once(), &mut []);
            let ray = from(inside);
            assert!(
                mesh.intersect(&ray).is_some() && mesh.occluded(&ray),
                "{ray:?}"
            );
            assert_eq!(crossings(ray) % 2, 1, "{ray:?}");
            assert_eq!(crossings(from(outside)) % 2, 0, "{target:?}");
        }
    }
}

#[test]
fn a_ring_is_watertight() {
    is_watertight(&meshes::ring(24));
}

#[test]
fn real_meshes_are_watertight() {
    for obj in meshes::NAMES[..3]
        .iter()
        .filter_map(|name| meshes::load(name))
    {
        is_watertight(&obj);
    }
}

/// On whole numbers nearly every ray runs exactly through an edge or vertex, or along a face.
#[test]
fn parity_holds_on_a_lattice() {
    let cube = crate::kinds::narrow(&crate::reported::cube(2.0));
    let mesh = Mesh::new(Triangles::new(&cube)).unwrap();
    let lattice = |low: i32, side: i32| {
        let point = move |n: i32| [n % side, n / side % side, n / side / side];
        (0..side.pow(3)).map(move |n| point(n).map(|x| (x + low) as f32))
    };
    for origin in lattice(-1, 5) {
        let inside = origin == [1.0; 3];
        if !inside && origin.iter().all(|x| (0.0..=2.0).contains(x)) {
            continue;
        }
        for direction in lattice(-2, 5).filter(|&direction| direction != [0.0; 3]) {
            let ray = Ray::new(origin, direction).crossing_once();
            assert_eq!(
                mesh.intersect_all(&ray, &mut []) % 2 == 1,
                inside,
                "{ray:?}"
            );
        }
    }
}
