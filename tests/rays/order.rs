//! Hits come in the order of their true `t`, and then of their ids.

use kousa::{Intersect, Mesh, Packet8, Ray, Triangles};
use kousa_kit::cases;
use kousa_kit::meshes::{self, shuffled};
use kousa_kit::rays::{Hard, Point, Precision, RaySpec, Tally, Triangle, World};
use kousa_kit::vector::{along, minus, mix, unit};
use rand::RngExt;

use crate::kinds::{Kind, Scalar, for_each_kind, for_each_pairing, judge, judge_both, mesh_of};
use crate::meshes::all_ids;
use crate::number::Number;

for_each_kind!(
    coplanar_triangles_go_by_id,
    a_decal_is_always_in_front,
    shared_edges_and_vertices_go_to_the_lowest_id,
);
for_each_pairing!(sheets_within_rounding_of_each_other);

fn wedge(half: f64, z: f64) -> [Point; 3] {
    [[-half, -half, z], [half, -half, z], [0.0, half, z]]
}

/// Rays of unit length from the eye, at points well inside the target.
fn rays_at(target: [Point; 3], eye: Point, precision: Precision) -> impl Iterator<Item = RaySpec> {
    let (mut hard, [a, b, c]) = (Hard::new(1, precision, precision), target);
    (0..cases(400)).map(move |_| {
        let [s, t] = [0; 2].map(|_| hard.rng.random_range(0.1..0.9));
        let direction = unit(minus(mix(mix(a, b, s), c, t), eye));
        RaySpec::new(eye, direction.map(|x| precision.rounded(x)))
    })
}

fn coplanar_triangles_go_by_id<P: Kind>()
where
    [P]: Intersect<P::Real>,
{
    let (large, small) = (wedge(10.0, 0.0), wedge(1.0, 0.0));
    for pair in [[large, small], [small, large]] {
        let world = World::numbered(&pair);
        let exam = world.exam(rays_at(small, [1.0, 2.0, 5.0], P::Real::PRECISION));
        assert!(exam.keys().all(|keys| keys == [(0, 0), (0, 1)]));
        judge_both::<P>(&exam, &world);
    }
}

fn a_decal_is_always_in_front<P: Kind>()
where
    [P]: Intersect<P::Real>,
{
    let precision = P::Real::PRECISION;
    let wall = precision.rounded(0.3);
    for front in [precision.rounded(0.3 + 1e-5), precision.stepped(wall, 1)] {
        let decal = wedge(1.0, front);
        let world = World::numbered(&[wedge(10.0, wall), decal]);
        let exam = world.exam(rays_at(decal, [30.0, 20.0, 1000.0], precision));
        assert!(exam.keys().all(|keys| keys == [(0, 1), (0, 0)]));
        judge_both::<P>(&exam, &world);
    }
}

fn shared_edges_and_vertices_go_to_the_lowest_id<P: Kind>()
where
    [P]: Intersect<P::Real>,
{
    // On a grid of 1/1024, so that no midpoint or direction is rounded.
    let snap = |point: [f32; 3]| point.map(|x| f64::from(x * 1024.0).round() / 1024.0);
    let corners = meshes::corners(&meshes::ring(8))
        .into_iter()
        .map(|triangle| triangle.map(snap));
    let world = World::numbered(&shuffled(corners.collect()));
    let eye = snap(meshes::INSIDE_RING);
    let targets = world.triangles.iter().flat_map(
        |Triangle {
             corners: [a, b, _], ..
         }| [*a, mix(*a, *b, 0.5)],
    );
    let rays = targets.take(cases(512)).map(|target| RaySpec {
        range: [0.999, f64::INFINITY],
        ..RaySpec::new(eye, minus(target, eye))
    });
    let tally = judge_both::<P>(&world.exam(rays), &world);
    assert!(tally.ties > tally.rays * 9 / 10, "{tally:?}");
}

/// Large and small triangles in one tilted plane, as nearly as their precision allows. Their
/// bounds on `t` differ widely, and their true `t` by next to nothing.
fn sheets_within_rounding_of_each_other<M: Scalar, R: Scalar>() {
    let (mut hard, mut tally) = (Hard::new(2, M::PRECISION, R::PRECISION), Tally::default());
    for round in 0..cases(30).max(6) {
        let lattice = round % 3 == 0;
        let [middle, across, up, away] = [0; 4].map(|_| hard.point(lattice));
        let sheet = |hard: &mut Hard| {
            let size = hard.power(0.01, 1000.0);
            let corner = |[x, y, _]: Point| {
                along(along(middle, across, x), up, y).map(|x| M::PRECISION.rounded(x))
            };
            let mut corners = wedge(size, 0.0).map(corner);
            corners[0][0] = if hard.below(4) == 0 {
                hard.nudged(M::PRECISION, corners[0][0])
            } else {
                corners[0][0]
            };
            corners.rotate_left(hard.below(3));
            corners
        };
        let count = 2 + hard.below(24);
        let world = World::numbered(&Vec::from_iter((0..count).map(|_| sheet(&mut hard))));
        let rays = (0..16).map(|_| {
            let rounded = |point: Point| point.map(|x| R::PRECISION.rounded(x));
            let eye = rounded(along(middle, away, hard.power(0.001, 1e5)));
            let target = along(middle, hard.point(false), 0.001);
            let ray = RaySpec::new(eye, rounded(minus(target, eye)));
            match hard.below(4) {
                0 => RaySpec {
                    range: ray.range,
                    ..RaySpec::between(eye, rounded(target))
                },
                1 => RaySpec {
                    range: [f64::NEG_INFINITY, 0.0],
                    ..RaySpec::new(eye, ray.direction.map(|x| -x))
                },
                _ => ray,
            }
        });
        tally += judge::<R>(&world.exam(rays), &mesh_of::<M>(&world));
    }
    assert!(tally.ties + tally.near_ties > tally.rays / 8, "{tally:?}");
}

#[test]
fn many_copies_of_one_triangle() {
    let count = cases(20_000);
    let copies = vec![[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]; count];
    let ids = shuffled(Vec::from_iter(0..count as u32));
    let mesh = Mesh::new(Triangles::new(&copies).with_ids(&ids)).unwrap();
    let ray = Ray::new([0.25, 0.25, 1.0], [0.0, 0.0, -1.0]);
    assert!(all_ids(&mesh, &ray).into_iter().eq(0..count as u32));
    assert_eq!(mesh.intersect(&ray).unwrap().id, 0);
}

/// The order can't look a triangle up by its id.
#[test]
fn triangles_may_share_an_id() {
    let heights = std::iter::successors(Some(0.3_f32), |z| Some(z.next_up()));
    let layers = shuffled(Vec::from_iter(heights.take(40).zip(0..)));
    let corners = Vec::from_iter(layers.iter().map(|&(z, _)| wedge(1.0, z.into())));
    let (corners, ids) = (
        crate::number::narrow(&corners),
        Vec::from_iter(layers.iter().map(|layer| layer.1 % 3)),
    );
    let ray = Ray::new([3.0, 2.0, -1000.0], [-0.003, -0.002, 1.0]);
    let expected = Vec::from_iter((0..40).map(|place| place % 3));
    let mesh = Mesh::new(Triangles::new(&corners).with_ids(&ids)).unwrap();
    assert_eq!(all_ids(&mesh, &ray), expected);
    assert_eq!(
        all_ids(&Packet8::with_ids(&corners, &ids)[..], &ray),
        expected
    );
    assert_eq!(
        mesh.intersect(&ray.skipping([0])).map(|hit| hit.id),
        Some(1)
    );
}
