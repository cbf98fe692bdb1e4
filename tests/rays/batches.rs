//! A batch gives the verdicts and ids of single calls.

use kousa::{Hit, Mesh, Ray};
use kousa_kit::cases;
use kousa_kit::meshes::{self, Line};
use kousa_kit::rays::{Call, Hard, RaySpec, Tally, World};

use crate::kinds::{Input, Scalar, for_each_pairing, judge, mesh_of};
use crate::number;

for_each_pairing!(bundles_of_hard_rays, any_count_of_rays, frames_of_a_ring);

fn bundles_of_hard_rays<M: Scalar, R: Scalar>() {
    let (mut hard, mut tally) = (Hard::new(12, M::PRECISION, R::PRECISION), Tally::default());
    for round in 0..cases(120).max(24) {
        let (place, count) = (hard.place(), 1 + hard.below([2, 2, 6, 30][round % 4]));
        let world = World::new(
            hard.triangles(count, |_| place)
                .iter()
                .map(|aim| aim.0)
                .collect(),
        );
        let size = [64, 64, 16 + hard.below(120)][round % 3];
        let exam = world.exam(hard.bundle(size, &world.triangles[0], place));
        tally += judge::<R>(&exam, &Input::<M>::new(&world.triangles).mesh(round / 4));
    }
    assert!(tally.hits > tally.rays / 16, "{tally:?}");
}

fn any_count_of_rays<M: Scalar, R: Scalar>() {
    let ring = meshes::ring(8);
    let mesh = mesh_of::<M>(&World::numbered(&meshes::corners(&ring)));
    let picture = meshes::in_tiles(&meshes::camera(&ring.positions, 64));
    for lines in [picture[768..1024].to_vec(), meshes::shuffled(picture)] {
        let rays = rays::<R>(&lines[..200], |ray| ray);
        assert!(
            (0..=200)
                .map(|count| compare(&mesh, &rays[..count]))
                .sum::<usize>()
                > 0
        );
    }
}

fn frames_of_a_ring<M: Scalar, R: Scalar>() {
    frames::<M, R>(&meshes::ring(40));
}

#[test]
fn frames_of_real_meshes() {
    for obj in meshes::NAMES.into_iter().filter_map(meshes::load) {
        frames::<f32, f32>(&obj);
    }
}

/// A renderer's rays, plain and with options, in tiles and in rows.
fn frames<M: Scalar, R: Scalar>(obj: &meshes::Obj) {
    let mesh = mesh_of::<M>(&World::numbered(&meshes::corners(obj)));
    let rows = meshes::camera(&obj.positions, cases(128 * 128).isqrt().next_power_of_two());
    let frame = meshes::frame_of(
        meshes::in_tiles(&rows),
        &obj.positions,
        |[origin, direction]| {
            kousa::Intersect::intersect(&mesh, &Ray::new(origin, direction))
                .map(|hit| (hit.t, hit.normal))
        },
    );
    let segment = |ray: RaySpec| RaySpec {
        range: [0.0, 1.0],
        ..ray
    };
    let two_points = |ray: RaySpec| RaySpec {
        open_ends: true,
        ..RaySpec::between(
            ray.origin,
            kousa_kit::vector::along(ray.origin, ray.direction, 1.0),
        )
    };
    for rays in [
        rays::<R>(&rows, |ray| ray),
        rays(&frame.camera, |ray| ray),
        rays(&frame.camera, |ray| RaySpec {
            culls: [true, false],
            once: true,
            ..ray
        }),
        rays(&frame.bounce, |ray| ray),
        rays(&frame.bounce, |ray| RaySpec {
            range: [f64::NEG_INFINITY, 0.0],
            ..ray
        }),
        rays(&frame.shadow, segment),
        rays(&frame.shadow, two_points),
    ] {
        assert!(compare(&mesh, &rays) > 0);
    }
    // What lies behind each pixel's first hit.
    let mut behind = rays::<R>(&frame.camera, |ray| ray);
    for ray in &mut behind {
        *ray = nearest(&mesh, ray).map_or(*ray, |hit| ray.skipping([hit.id]));
    }
    assert!(compare(&mesh, &behind) > 0);
}

fn rays<R: Scalar>(lines: &[Line], change: impl Fn(RaySpec) -> RaySpec) -> Vec<Ray<R>> {
    let ray = |&[origin, direction]: &Line| number::ray(&change(RaySpec::new(origin, direction)));
    lines.iter().map(ray).collect()
}

pub fn nearest<R: Scalar>(mesh: &Mesh, ray: &Ray<R>) -> Option<Hit<R>> {
    let mut hit = None;
    R::answer(mesh, Call::Nearest(ray, &mut hit), None);
    hit
}

/// Checks both batch calls against single calls, and returns how many rays hit.
pub fn compare<R: Scalar>(mesh: &Mesh, rays: &[Ray<R>]) -> usize {
    let (mut hits, mut occluded) = (vec![None; rays.len()], vec![false; rays.len()]);
    let count = R::answer(mesh, Call::NearestMany(rays, &mut hits), None).unwrap();
    assert_eq!(
        R::answer(mesh, Call::AnyMany(rays, &mut occluded), None),
        Some(count)
    );
    assert_eq!(hits.iter().flatten().count(), count);
    for ((ray, hit), occluded) in rays.iter().zip(hits).zip(occluded) {
        let verdict = |hit: Hit<R>| (hit.id, hit.side());
        assert_eq!(hit.map(verdict), nearest(mesh, ray).map(verdict), "{ray:?}");
        assert_eq!(occluded, hit.is_some(), "{ray:?}");
    }
    count
}
