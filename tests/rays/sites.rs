//! Meshes of doubles whose parts lie too far apart for one frame, against the rational oracle.

use kousa::{Build, Ray, Triangles};
use kousa_kit::rays::{Hard, Point, Precision, RaySpec, World};
use kousa_kit::vector::{along, minus};
use kousa_kit::{cases, grids, meshes};

use crate::kinds::{judge, mesh_of};

/// A small field of 5 cm cells at each place.
fn fields(places: &[Point]) -> Vec<[Point; 3]> {
    let field = meshes::corners(&grids::height_field(4, 1.0));
    let at = |&place: &Point| {
        let moved = move |corner: [f32; 3]| along(place, corner.map(f64::from), 0.05);
        field.iter().map(move |corners| corners.map(moved))
    };
    places.iter().flat_map(at).collect()
}

#[test]
fn far_sites_and_stray_vertices_change_no_verdict() {
    let mut hard = Hard::new(24, Precision::DOUBLE, Precision::DOUBLE);
    let places = [[5e5, 300.0, 54e5], [11e5, 300.0, 62e5], [-3e9, 1e9, 7.0]];
    let near = mesh_of::<f64>(&World::numbered(&fields(&[[0.0; 3]; 3])));
    for round in 0..cases(6).max(3) {
        let mut triangles = fields(&places);
        // Two that join sites, and so tie with those of another at their corners.
        triangles[5][1] = triangles[40][0];
        triangles[70][2] = triangles[9][0];
        triangles[20][round % 3][1] = [0.0, f32::MIN.into(), 1e70][round % 3];
        let corners = triangles.as_flattened();
        let mut rays = Vec::new();
        for ray in 0..192 {
            // Runs of rays stay at one site, so that batches meet one site or several.
            let own = |hard: &mut Hard| corners[ray / 64 * 96 + hard.below(96)];
            let (target, other) = (own(&mut hard), own(&mut hard));
            let origin = match ray % 64 {
                ..40 => along(other, [0.01, 1.0, 0.02], 1.0),
                40..50 => along(target, [0.0, 1.0, 0.0], 1.0),
                _ => corners[hard.below(corners.len())],
            };
            rays.push(match ray % 2 {
                0 => RaySpec::new(origin, minus(target, origin)),
                _ => RaySpec {
                    to_point: true,
                    ..RaySpec::new(origin, target)
                },
            });
        }
        let world = World::numbered(&triangles);
        let (exam, mut refitted) = (world.exam(rays), near.clone());
        refitted
            .refit(Triangles::new(&triangles), &Build::new())
            .unwrap();
        for mesh in [mesh_of::<f64>(&world), refitted] {
            assert!(mesh.bytes() > near.bytes() * 3 / 2, "it has no sites");
            let tally = judge::<f64>(&exam, &mesh);
            assert!(tally.hits > 96 && tally.ties > 0, "{tally:?}");
        }
    }
}

#[test]
fn a_site_is_hit_where_t_overflows() {
    let places = [[0.0; 3], [1e12, 0.0, 0.0]];
    let mesh = mesh_of::<f64>(&World::numbered(&fields(&places)));
    for (place, step) in places
        .into_iter()
        .flat_map(|at| [(at, -1e-240), (at, 1e-240)])
    {
        let ray = Ray::new(along(place, [0.06, 1e70, 0.07], 1.0), [0.0, step, 0.0]);
        assert!(mesh.occluded_d(&ray.within(f64::NEG_INFINITY..=f64::INFINITY)));
    }
}
