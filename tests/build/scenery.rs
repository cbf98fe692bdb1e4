//! Triangles to build, and the answers that a mesh of them must give.

use std::array::from_fn;

use kousa::{Build, Hit, Intersect, Mesh, Packet4, Quality, Ray, Real, Triangles};
use kousa_kit::rational;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

pub type Corners<T = f32> = [[T; 3]; 3];
pub type Task<'a> = &'a (dyn Fn(usize) + Sync);

pub fn qualities() -> [Build<'static>; 3] {
    [Quality::Balanced, Quality::Quick, Quality::Thorough]
        .map(|quality| Build::new().quality(quality))
}

pub fn built<T: Real>(triangles: &[Corners<T>], build: &Build<'_>) -> Mesh {
    Mesh::new_with(Triangles::new(triangles), build).unwrap()
}

pub fn backward(count: usize, task: Task<'_>) {
    (0..count).rev().for_each(task);
}

/// Small triangles in a cube, with corners on a lattice so that rays meet their edges. Every
/// seventh has no area, and the seed says which.
pub fn soup(count: usize, seed: u64) -> Vec<Corners> {
    let (mut rng, side) = (
        StdRng::seed_from_u64(seed),
        2 + (count as f32).cbrt() as u16 * 2,
    );
    let triangle = |number: u64| {
        let base: [u16; 3] = from_fn(|_| rng.random_range(0..side));
        let [a, b, c] = from_fn(|_| base.map(|x| f32::from(x + rng.random_range(0..4))));
        [a, b, if number % 7 == seed % 7 { a } else { c }]
    };
    (0..count as u64).map(triangle).collect()
}

pub fn in_doubles(triangles: &[Corners]) -> Vec<Corners<f64>> {
    let widen = |corners: &Corners| corners.map(|corner| corner.map(f64::from));
    triangles.iter().map(widen).collect()
}

/// Rays from outside, at corners and at the middles of edges.
pub fn rays_at(triangles: &[Corners], count: usize) -> Vec<Ray> {
    let mut rng = StdRng::seed_from_u64(1);
    let ray = |number: usize| {
        let corners = triangles[rng.random_range(0..triangles.len())];
        let origin: [f32; 3] = from_fn(|_| f32::from(rng.random_range(-20_i8..0)));
        Ray::new(
            origin,
            from_fn(|k| (corners[0][k] + corners[number % 2][k]) / 2.0 - origin[k]),
        )
    };
    (0..count).map(ray).collect()
}

/// The ids of all the hits of a ray, lowest first.
pub fn ids(target: &(impl Intersect<f32> + ?Sized), ray: &Ray) -> Vec<u32> {
    let mut hits = vec![Hit::default(); target.intersect_all(ray, &mut [])];
    target.intersect_all(ray, &mut hits);
    let mut ids = Vec::from_iter(hits.iter().map(|hit| hit.id));
    ids.sort_unstable();
    ids
}

/// Checks the mesh against the rational oracle. Triangles that aren't finite count as dropped.
pub fn assert_exact(mesh: &Mesh, triangles: &[Corners], rays: &[Ray]) {
    let (triangles, mut total) = (in_doubles(triangles), 0);
    for ray in rays {
        let is_hit = |&id: &u32| {
            let corners = triangles[id as usize];
            corners.as_flattened().iter().all(|x| x.is_finite())
                && rational::cross(
                    ray.origin.map(f64::from),
                    ray.direction.map(f64::from),
                    corners,
                )
                .is_some_and(|crossing| crossing.inside && crossing.is_within(0.0, f64::INFINITY))
        };
        let expected = Vec::from_iter((0..triangles.len() as u32).filter(is_hit));
        assert_eq!(ids(mesh, ray), expected, "{ray:?}");
        total += expected.len();
    }
    assert!(total > 0, "no ray hits");
}

/// Checks a mesh that is too large for the oracle against packets, which have no tree.
pub fn assert_as_packets(mesh: &Mesh, triangles: &[Corners], rays: &[Ray]) {
    let packets = Packet4::pack(Triangles::new(triangles)).unwrap();
    assert!(rays.iter().any(|ray| packets.occluded(ray)), "no ray hits");
    for ray in rays {
        assert_eq!(ids(mesh, ray), ids(&packets[..], ray), "{ray:?}");
    }
}

/// The candidates that a search meets, in its order. That follows the tree's shape.
pub fn visits(mesh: &Mesh, rays: &[Ray]) -> Vec<u32> {
    let mut seen = Vec::new();
    for ray in rays {
        mesh.intersect_if(ray, |hit| {
            seen.push(hit.id);
            false
        });
    }
    seen
}
