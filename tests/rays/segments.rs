//! Rays between two points, and open ends.

use kousa::{Intersect, Mesh, Ray, Triangles};
use kousa_kit::meshes;
use kousa_kit::rays::{RaySpec, World};
use kousa_kit::{cases, grids};

use crate::batches::compare;
use crate::kinds::{Kind, for_each_kind, judge_both};
use crate::reported::cube;

for_each_kind!(
    segments_on_a_lattice,
    visibility_between_vertices,
    ranges_that_end_near_vertices
);

/// Among them are segments that end at (0, 0, 0), on a face or along one, and that have no length.
fn segments_on_a_lattice<P: Kind>()
where
    [P]: Intersect<P::Real>,
{
    let world = World::numbered(&cube(2.0));
    let pairs =
        grids::cells(4).flat_map(|from| grids::cells(3).map(move |to| (from.map(|n| n - 1), to)));
    let rays = pairs.enumerate().map(|(n, (from, to))| RaySpec {
        open_ends: n % 2 == 0,
        once: n % 5 == 0,
        ..RaySpec::between(from, to)
    });
    let tally = judge_both::<P>(
        &world.exam(rays.step_by(100_usize.div_ceil(cases(100)))),
        &world,
    );
    assert!(0 < tally.hits && tally.hits < tally.rays);
}

fn visibility_between_vertices<P: Kind>()
where
    [P]: Intersect<P::Real>,
{
    let ring = meshes::ring(8);
    let world = World::numbered(&meshes::corners(&ring));
    let vertex = |n: usize| ring.positions[n % ring.positions.len()];
    let rays = (0..cases(400).max(20)).map(|n| RaySpec {
        open_ends: true,
        ..RaySpec::between(vertex(n / 3), vertex(37 * n + 1))
    });
    let tally = judge_both::<P>(&world.exam(rays), &world);
    assert!(0 < tally.hits && tally.hits < tally.rays);
}

/// A triangle with a corner at an end of the ray is passed over only if the range leaves that end out.
fn ranges_that_end_near_vertices<P: Kind>()
where
    [P]: Intersect<P::Real>,
{
    let ring = meshes::ring(4);
    let world = World::numbered(&meshes::corners(&ring));
    let vertex = |n: usize| ring.positions[n % ring.positions.len()];
    let (tiny, step) = (f64::from(f32::from_bits(1)), f64::from(f32::EPSILON));
    let mut rays = Vec::new();
    for t_min in [-0.5, -tiny, -0.0, 0.0, tiny, 0.5, 1.0] {
        for t_max in [0.0, tiny, 1.0 - step, 1.0, 1.0 + step] {
            for open_ends in [false, true] {
                rays.extend((0..cases(4)).map(|n| RaySpec {
                    range: [t_min, t_max],
                    open_ends,
                    ..RaySpec::between(vertex(5 * n), vertex(12 * n + 3))
                }));
            }
        }
    }
    let tally = judge_both::<P>(&world.exam(rays), &world);
    assert!(0 < tally.hits && tally.hits < tally.rays);
}

#[test]
fn a_ray_to_a_vertex_meets_it() {
    for obj in meshes::load("elephant")
        .into_iter()
        .chain([meshes::ring(16)])
    {
        let mesh = Mesh::new(Triangles::indexed(&obj.positions, &obj.triangles)).unwrap();
        let eye = meshes::camera(&obj.positions, 1)[0][0];
        let at_the_end = |&vertex: &[f32; 3]| Ray::to_point(eye, vertex).within(1.0..=1.0);
        let rays = Vec::from_iter(obj.positions.iter().map(at_the_end));
        assert_eq!(compare(&mesh, &rays), rays.len());
        assert!(!rays.iter().any(|ray| mesh.occluded(&ray.with_open_ends())));
    }
}
