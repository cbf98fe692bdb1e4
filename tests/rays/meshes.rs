//! Meshes against the rational oracle.

use kousa::{Hit, Intersect, Mesh, Packet4, Ray, Triangles};
use kousa_kit::meshes::{self, Obj};
use kousa_kit::rays::{Hard, Place, Point, Precision, RaySpec, Tally, World};
use kousa_kit::vector::{along, length};
use kousa_kit::{cases, flush, grids};

use crate::kinds::{Input, Kind, Scalar, for_each_pairing, judge, mesh_of};

for_each_pairing!(hard_scenes, a_few_triangles);

fn hard_scenes<M: Scalar, R: Scalar>() {
    let (mut hard, mut tally) = (Hard::new(11, M::PRECISION, R::PRECISION), Tally::default());
    for round in 0..cases(500) {
        // Small trees have tight boxes round single triangles, which is where padding shows.
        let (count, shared) = (1 + hard.below([2, 2, 8, 12, 70][round % 5]), hard.place());
        let place = |hard: &mut Hard| if round % 4 == 0 { hard.place() } else { shared };
        let aims = hard.triangles(count, place);
        let world = World::new(aims.iter().map(|aim| aim.0).collect());
        let rays = aims
            .iter()
            .cycle()
            .take(24)
            .map(|(at, place)| hard.ray_at(at, *place));
        let (exam, input) = (world.exam(rays), Input::<M>::new(&world.triangles));
        let build = || input.mesh(round);
        let mesh = if round % 7 < 3 {
            flush::to_zero(build)
        } else {
            build()
        };
        tally += judge::<R>(&exam, &mesh);
    }
    println!("{tally:?} on {}", kousa::isa());
    assert!(tally.hits > tally.rays / 8 && tally.ties > 0, "{tally:?}");
}

fn a_few_triangles<M: Scalar, R: Scalar>() {
    for count in 0..=9 {
        let layer = |z: usize| [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(|[x, y]| [x, y, z as f64]);
        let world = World::numbered(&Vec::from_iter((0..count).map(layer)));
        let [on, off] = [0.25, 2.0].map(|x| RaySpec::new([x, 0.25, -1.0], [0.0, 0.0, 1.0]));
        let exam = world.exam([on; 64].into_iter().chain([off]));
        assert_eq!(
            judge::<R>(&exam, &mesh_of::<M>(&world)).hits,
            64 * count.min(1)
        );
    }
}

#[test]
fn subnormal_corners_count_under_flush_to_zero() {
    let (s, z) = (f32::from_bits(1 << 9), f64::from_bits(1));
    let tiny = [[[0.0; 3], [4.0 * s, 0.0, 0.0], [0.0, 4.0 * s, 0.0]]];
    let raised = [[[0.0, 0.0, z], [4.0, 0.0, z], [0.0, 4.0, z]]];
    let raised = Mesh::new_with(Triangles::new(&raised), &kousa::Build::new()).unwrap();
    flush::to_zero(|| {
        let tiny = Mesh::new(Triangles::new(&tiny)).unwrap();
        assert!(tiny.occluded(&Ray::new([s, s, 1.0], [0.0, 0.0, -1.0])));
        assert!(!raised.occluded_d(&Ray::new([1.0, 1.0, 0.0], [0.0, 0.0, -1.0])));
        assert!(raised.occluded_d(&Ray::new([1.0, 1.0, 0.0], [0.0, 0.0, 1.0])));
    });
}

/// The difference of the two points is flushed, but the ray does move on that axis.
#[test]
fn a_subnormal_step_to_a_point_counts_under_flush_to_zero() {
    let floor = [[[-1.0_f64, -1.0, 0.0], [1.0, -1.0, 0.0], [0.0, 1.0, 0.0]]];
    let floor = Mesh::new_with(Triangles::new(&floor), &kousa::Build::new()).unwrap();
    for (origin, point, hits) in [
        ([0.0; 3], [0.1, 0.0, 1e-320], true),
        ([0.0; 3], [1e-7, 0.0, 1e-320], true),
        ([0.0; 3], [0.0, 0.0, 1e-320], true),
        ([-200.0, 0.0, -1e-320], [200.0, 0.0, 1e-320], true),
        ([0.0; 3], [0.0, 0.0, -0.0], false),
    ] {
        let (rays, mut verdicts) = ([Ray::to_point(origin, point); 64], [!hits; 64]);
        flush::to_zero(|| {
            assert_eq!(floor.occluded_d(&rays[0]), hits, "{point:?}");
            floor.occluded_many_d(&rays, &mut verdicts);
        });
        assert_eq!(verdicts, [hits; 64], "{point:?}");
    }
}

/// Rays at the corners and edges of a real mesh, from near and far.
#[test]
fn hard_rays_at_real_meshes() {
    let real = meshes::NAMES.into_iter().filter_map(meshes::load);
    for (turn, obj) in real.chain([meshes::ring(30)]).enumerate() {
        let world = World::numbered(&meshes::corners(&obj));
        let scale = meshes::sphere(&obj.positions).1.into();
        let place = Place {
            scale,
            offset: [0.0; 3],
            lattice: false,
        };
        let mut hard = Hard::new(13, Precision::FLOAT, Precision::FLOAT);
        let rays = (0..).map(|_| {
            let aim = hard.below(world.triangles.len());
            hard.ray_at(&world.triangles[aim], place)
        });
        // From much farther, nothing is ruled out before the exact stages. Small meshes test that.
        let near = rays.filter(|ray| length(ray.origin) < 1000.0 * scale);
        let exam = world.exam(near.take(cases(60)));
        let floats = Input::<f32>::new(&world.triangles).mesh(turn);
        judge::<f32>(&exam, &floats);
        judge::<f64>(&exam, &floats);
        judge::<f64>(&exam, &mesh_of::<f64>(&world));
    }
}

/// Doubles on the map, at extreme scales, and with millimetres of detail over 100 km.
#[test]
fn hard_rays_at_surveyed_meshes() {
    let (ring, map) = (
        meshes::corners(&meshes::ring(6)),
        [456789.25, 5432109.5, 312.0],
    );
    let far_apart = [
        map,
        along(map, [1e5, 0.0, 0.0], 1.0),
        along(map, [3e4, 1e5, 9.0], 1.0),
    ];
    let layouts: [(f64, &[Point]); 4] = [
        (10.0, &[map]),
        (1e-40, &[[0.0; 3]]),
        (1e40, &[[1e43; 3]]),
        (0.005, &far_apart),
    ];
    for (scale, shifts) in layouts {
        let copy = |&shift: &Point| {
            let place = move |corner: [f32; 3]| along(shift, corner.map(f64::from), scale);
            ring.iter().map(move |corners| corners.map(place))
        };
        let world = World::numbered(&Vec::from_iter(shifts.iter().flat_map(copy)));
        let mut hard = Hard::new(14, Precision::DOUBLE, Precision::DOUBLE);
        let rays = (0..cases(400).max(40)).map(|n| {
            // Some start as far away as the other copies are.
            let (aim, scale) = (
                hard.below(world.triangles.len()),
                scale * [1.0, 1.0, 1e7][n % 3],
            );
            hard.ray_at(
                &world.triangles[aim],
                Place {
                    scale,
                    offset: [0.0; 3],
                    lattice: false,
                },
            )
        });
        let tally = judge::<f64>(&world.exam(rays), &mesh_of::<f64>(&world));
        assert!(tally.hits > tally.rays / 4, "{tally:?}");
    }
}

/// Ordinary work on which nearly every ray is a special case.
#[test]
fn rays_on_grids() {
    let judged = |obj: &Obj, rays: &mut dyn Iterator<Item = RaySpec>| {
        let (world, step) = (
            World::numbered(&meshes::corners(obj)),
            100_usize.div_ceil(cases(100)),
        );
        let exam = world.exam(rays.step_by(step));
        judge::<f64>(&exam, &mesh_of::<f64>(&world));
        assert!(judge::<f32>(&exam, &mesh_of::<f32>(&world)).hits > 0);
    };
    let diagonals = || grids::cells(2).map(|corner| corner.map(|n| 2.0 * n as f32 - 1.0));

    for spacing in [1.0, 0.1] {
        let field = grids::height_field(12, spacing);
        let down = |&[x, _, z]: &[f32; 3]| RaySpec::new([x, 20.0, z], [0.0, -1.0, 0.0]);
        judged(&field, &mut field.positions.iter().map(down));
        let from_node = |(&node, way)| RaySpec::new(node, way);
        let baking = || {
            field
                .positions
                .iter()
                .zip(diagonals().collect::<Vec<_>>().into_iter().cycle())
                .map(from_node)
        };
        judged(
            &field,
            &mut baking().flat_map(|ray| {
                [
                    ray,
                    RaySpec {
                        open_ends: true,
                        ..ray
                    },
                ]
            }),
        );
    }

    let voxels = grids::voxels(4, |[x, y, z]| (x + 2 * y + 3 * z) % 4 == 0 || x + y == 3);
    let from_centre = |cell: [i32; 3]| {
        diagonals().map(move |way| RaySpec::new(cell.map(|n| n as f32 + 0.5), way))
    };
    judged(&voxels, &mut grids::cells(3).flat_map(from_centre));

    // A floor with a wall round it, level or not, and rays in its plane or just off it.
    for (slope, lift) in [(0.0, 0.0), (0.5, 0.0), (0.0, 1e-30), (0.0, 1e-42)] {
        let room = grids::sheet(10, |i, j| {
            let [x, z] = [j, i].map(|n| n.clamp(1, 9));
            [
                x as f32,
                slope * x as f32 + f32::from([x, z] != [j, i]),
                z as f32,
            ]
        });
        let along_floor = |[x, dx, dz]: [i32; 3]| {
            let (x, dx) = (2.0 + 1.5 * x as f32, dx as f32 - 2.0);
            RaySpec::new(
                [x, slope * x + lift, 4.0],
                [dx, slope * dx - lift, dz as f32 - 1.0],
            )
        };
        judged(&room, &mut grids::cells(4).map(along_floor));
    }
}

/// The mesh gives the ids of testing every triangle, on more rays than the oracle has time for.
/// On plain rays like these, the numbers agree to the last bit too.
#[test]
fn pictures_of_real_meshes() {
    let real = meshes::NAMES.into_iter().filter_map(meshes::load);
    for obj in real.chain([meshes::ring(30)]) {
        let corners = meshes::corners(&obj);
        let (mesh, packets) = (
            Mesh::new(Triangles::new(&corners)).unwrap(),
            Packet4::packets(&corners),
        );
        let picture = meshes::camera(&obj.positions, 256);
        let some = &picture[128 * 256 + 96..][..cases(500).clamp(64, 20_000)];
        let rays = Vec::from_iter(some.iter().map(|&[eye, forward]| Ray::new(eye, forward)));
        let mut many = vec![None; rays.len()];
        assert!(mesh.intersect_many(&rays, &mut many) > 0);
        for (ray, from_many) in rays.iter().zip(many) {
            let hits = all_hits(&packets[..], ray);
            assert_eq!(all_hits(&mesh, ray), hits, "{ray:?}");
            assert_eq!(
                [mesh.intersect(ray), from_many],
                [hits.first().copied(); 2],
                "{ray:?}"
            );
            assert_eq!(mesh.occluded(ray), !hits.is_empty(), "{ray:?}");
        }
    }
}

pub fn all_hits(scene: &(impl Intersect<f32> + ?Sized), ray: &Ray) -> Vec<Hit> {
    let mut hits = vec![Hit::default(); scene.intersect_all(ray, &mut [])];
    assert_eq!(scene.intersect_all(ray, &mut hits), hits.len());
    hits
}

pub fn all_ids(scene: &(impl Intersect<f32> + ?Sized), ray: &Ray) -> Vec<u32> {
    all_hits(scene, ray).iter().map(|hit| hit.id).collect()
}
