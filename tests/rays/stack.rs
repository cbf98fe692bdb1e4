//! Every query fits 64 KB of stack, in the deepest trees and with the widest exact arithmetic.

use kousa::{Intersect, Ray};
use kousa_kit::cases;
use kousa_kit::rays::{Hard, Precision, RaySpec, Tally, World, on_a_small_stack};

use crate::batches::compare;
use crate::kinds::{Input, Kind, Packets, Scalar, for_each_kind, for_each_pairing, judge, mesh_of};
use crate::number::{self, Number};

for_each_kind!(widest_numbers_in_packets);
for_each_pairing!(
    widest_numbers_in_meshes,
    triangles_that_grow_over_the_whole_range
);

/// A fan and a copy of one blade, with coordinates from both ends of a range. The rays pass
/// exactly through its hub, so that every weight, range test and comparison is exactly zero.
fn wild_fan(hard: &mut Hard, [mesh, ray]: [Precision; 2], count: usize) -> (World, Vec<RaySpec>) {
    let coarse = if mesh.epsilon > ray.epsilon {
        mesh
    } else {
        ray
    };
    let hub = hard.wild_point(coarse, [coarse.least, coarse.limit]);
    let [a, b, c] = [0; 3].map(|_| hard.wild_point(mesh, [mesh.least, mesh.limit]));
    let world = World::numbered(&[[hub, a, b], [c, hub, b], [c, a, hub], [b, a, hub]]);
    let rays = (0..count).map(|n| {
        let far = hard.wild_point(ray, [ray.least, ray.most]);
        let [t_min, t_max, _] = hard.wild_point(ray, [ray.least, ray.most]).map(f64::abs);
        let ray = if n % 4 == 3 {
            RaySpec::new(hub, far)
        } else {
            RaySpec::between(far, hub)
        };
        let range = if n % 3 == 0 {
            [-t_min, t_max]
        } else {
            ray.range
        };
        RaySpec {
            range,
            once: n % 5 == 4,
            ..ray
        }
    });
    (world, rays.collect())
}

fn widest_numbers_in_packets<P: Kind>()
where
    [P]: Intersect<P::Real>,
{
    let precision = P::Real::PRECISION;
    let (mut hard, mut tally) = (Hard::new(3, precision, precision), Tally::default());
    for _ in 0..cases(20) {
        let (world, rays) = wild_fan(&mut hard, [precision; 2], 8);
        let (exam, input) = (world.exam(rays), Input::new(&world.triangles));
        tally += on_a_small_stack(|| exam.judge(&Packets(&input.packets::<P>()[..])));
    }
    assert!(tally.ties > tally.rays / 4, "{tally:?}");
}

fn widest_numbers_in_meshes<M: Scalar, R: Scalar>() {
    let (mut hard, mut tally) = (Hard::new(4, M::PRECISION, R::PRECISION), Tally::default());
    for round in 0..cases(6) {
        let (world, mut rays) = wild_fan(&mut hard, [M::PRECISION, R::PRECISION], 24);
        if round % 3 == 1 {
            rays = vec![rays[1]; 64];
        }
        let (exam, input) = (world.exam(rays), Input::<M>::new(&world.triangles));
        tally += on_a_small_stack(|| judge::<R>(&exam, &input.mesh(round)));
    }
    assert!(tally.ties > tally.rays / 4, "{tally:?}");
}

/// No verdict is promised here. The numbers are accepted, so they must not overflow anything.
#[test]
fn doubles_past_the_promised_range_are_answered() {
    let all = Precision {
        least: 5e-324,
        most: f64::MAX,
        ..Precision::DOUBLE
    };
    let mut hard = Hard::new(5, all, all);
    let mut checked = 0;
    for _ in 0..cases(10) {
        let (world, rays) = wild_fan(&mut hard, [all; 2], 24);
        let rays: Vec<Ray<f64>> = rays.iter().map(number::ray).collect();
        let input = Input::<f64>::new(&world.triangles);
        checked += on_a_small_stack(|| {
            let mut checked = 0;
            let (mesh, packets) = (input.mesh(0), input.packets::<kousa::Packet4D>());
            let mut hits = vec![None; rays.len()];
            mesh.intersect_many_d(&rays, &mut hits);
            for (ray, from_batch) in rays.iter().zip(hits) {
                let mut listed = [Default::default(); 4];
                let count = mesh.intersect_all_d(ray, &mut listed);
                let others = [from_batch, packets.intersect(ray)];
                for hit in listed[..count].iter().chain(others.iter().flatten()) {
                    assert!(ray.t_min <= hit.t && hit.t <= ray.t_max, "{hit:?} {ray:?}");
                    checked += 1;
                }
            }
            checked
        });
    }
    assert!(checked > 0);
}

fn triangles_that_grow_over_the_whole_range<M: Scalar, R: Scalar>() {
    let sizes = std::iter::successors(Some(4e17_f32), |size| Some(size / 1.25));
    let sizes = Vec::from_iter(sizes.take_while(|&size| size > 1e-43).map(f64::from));
    let triangle = |&s: &f64| [[s, s, s], [s, 2.0 * s, s], [s, s, 2.0 * s]];
    let world = World::numbered(&Vec::from_iter(sizes.iter().map(triangle)));
    let through_all = RaySpec::new([0.0; 3], [1.0, 1.25, 1.25]);
    let inward = RaySpec {
        range: [f64::NEG_INFINITY, 0.0],
        direction: [-1.0, -1.25, -1.25],
        ..through_all
    };
    let at_corner = |&s: &f64| RaySpec {
        range: [s, s],
        ..RaySpec::new([0.0, 2.0 * s, s], [1.0, 0.0, 0.0])
    };
    let corners = sizes
        .iter()
        .step_by(100_usize.div_ceil(cases(30)))
        .map(at_corner);
    let exam = world.exam([through_all, inward].into_iter().chain(corners));
    on_a_small_stack(|| {
        let mesh = mesh_of::<M>(&world);
        let tally = judge::<R>(&exam, &mesh);
        assert_eq!(tally.hits, tally.rays);
        // Alike and unlike, each with more boxes ahead than a short stack holds.
        let [outward, inward] = [through_all, inward].map(|ray| number::ray::<R>(&ray));
        assert_eq!(compare(&mesh, &[outward].repeat(70)), 70);
        assert_eq!(compare(&mesh, &[outward, inward].repeat(35)), 70);
    });
}
