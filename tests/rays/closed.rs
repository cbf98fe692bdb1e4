//! No ray escapes a closed mesh, and each crosses it an odd number of times.

use std::collections::BTreeSet;

use kousa::{Build, Intersect, Mesh, Ray, Triangles};
use kousa_kit::cases;
use kousa_kit::meshes::{self, Obj, Point};
use kousa_kit::vector::{along, minus, mix, scaled};

use crate::batches::compare;
use crate::meshes::all_hits;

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
    // The placements take turns at the targets of a large mesh, unless KOUSA_EFFORT is 3 or more.
    let step = if obj.triangles.len() > 50_000 {
        3000_usize
    } else {
        1000
    }
    .div_ceil(cases(1000));
    let placements = [(1.0, 0.0), (1.0, 2000.0 * radius), (1e-12, 0.0)];
    for (turn, (scale, shift)) in placements.into_iter().enumerate() {
        let place = |p: Point| p.map(|x| x * scale + shift);
        let positions = obj.positions.iter().copied().map(place).collect();
        let obj = Obj {
            positions,
            ..obj.clone()
        };
        let mesh = build(&obj);
        for target in targets(&obj).into_iter().skip(turn % step).step_by(step) {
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

/// Copies of a ring in doubles, each scaled and then moved.
fn doubles_are_watertight(scale: f64, shifts: &[[f64; 3]]) {
    let ring = meshes::ring(8);
    let place = |point: Point, shift: [f64; 3]| along(shift, point.map(f64::from), scale);
    let copy = |&shift: &[f64; 3]| {
        let corners = meshes::corners(&ring).into_iter();
        corners.map(move |corners| corners.map(|corner| place(corner, shift)))
    };
    let corners = Vec::from_iter(shifts.iter().flat_map(copy));
    let mesh = Mesh::new_with(Triangles::new(&corners), &Build::new()).unwrap();
    let step = 1000_usize.div_ceil(cases(1000));
    for (own, &shift) in corners.chunks(ring.triangles.len()).zip(shifts) {
        let [inside, outside] = [meshes::INSIDE_RING, [0.1, 1.7, 0.2]].map(|eye| place(eye, shift));
        let targets = own
            .iter()
            .step_by(step)
            .flat_map(|&[a, b, _]| [a, mix(a, b, 0.5)]);
        let from = |eye: [f64; 3], target: [f64; 3]| {
            let exact = Ray::to_point(eye, target).within(0.0..=f64::INFINITY);
            [
                exact,
                Ray::new(eye, scaled(minus(target, eye), 0.3 / scale)),
            ]
        };
        let rays = Vec::from_iter(targets.clone().flat_map(|target| from(inside, target)));
        assert_eq!(compare(&mesh, &rays), rays.len());
        let parity = |ray: &Ray<f64>| mesh.intersect_all_d(&ray.crossing_once(), &mut []) % 2;
        assert_eq!(rays.iter().find(|ray| parity(ray) == 0), None);
        assert_eq!(
            targets
                .flat_map(|target| from(outside, target))
                .find(|ray| parity(ray) == 1),
            None
        );
    }
}

const ON_THE_MAP: [f64; 3] = [456789.25, 5432109.5, 312.0];

#[test]
fn doubles_are_watertight_at_any_scale() {
    for scale in [1e-40, 1e-20, 1.0, 1e20, 1e40] {
        doubles_are_watertight(scale, &[[0.0; 3]]);
        doubles_are_watertight(scale, &[scaled(ON_THE_MAP, scale)]);
    }
}

#[test]
fn millimetres_are_watertight_over_a_hundred_kilometres() {
    let shifts = [
        [0.0, 0.0, 0.0],
        [1e5, 0.0, 0.0],
        [0.0, 1e5, 50.0],
        [1e5, 1e5, 0.0],
        [5e4, 5e4, 25.0],
    ];
    doubles_are_watertight(0.005, &shifts.map(|shift| along(ON_THE_MAP, shift, 1.0)));
}

/// On whole numbers nearly every ray runs exactly through an edge or vertex, or along a face.
#[test]
fn parity_holds_on_a_lattice() {
    let cube = crate::number::narrow(&crate::reported::cube(2.0));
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
