//! The work that rays do: that each path is reached, and that known cliffs stay away.

use std::hint::black_box;

use kousa_kit::cliffs::{POSES, terrain};
use kousa_kit::meshes::{self, Line};
use kousa_kit::rays::{Hard, Precision};

use kousa::unstable::{Step, measure};
use kousa::{Build, Instance, Intersect, Mesh, Packet8, Ray, Scene, SceneRay, Triangles};

/// Two triangles on each cell of a square lattice, at these heights.
fn field(side: u16, height: impl Fn(u16, u16) -> f32) -> Mesh {
    let point = |x: u16, y: u16| [x.into(), y.into(), height(x, y)];
    let halves = |(x, y): (u16, u16)| {
        let (a, c) = (point(x, y), point(x + 1, y + 1));
        [[a, point(x + 1, y), c], [a, c, point(x, y + 1)]]
    };
    let cells = (0..side * side).map(|cell| (cell % side, cell / side));
    Mesh::new(Triangles::new(&Vec::from_iter(cells.flat_map(halves)))).unwrap()
}

fn bumps(x: u16, y: u16) -> f32 {
    f32::from(x * y % 7) * 0.1
}

fn nodes_of_field() -> impl Iterator<Item = [f32; 3]> {
    (0..81).map(|k: u16| [(k % 9).into(), (k / 9).into(), bumps(k % 9, k / 9)])
}

#[test]
fn rays_along_an_axis_visit_only_the_leaves_near_them() {
    let field = field(8, bumps);
    for [x, y, z] in nodes_of_field() {
        let ray = Ray::new([x, y, 5.0], [-0.0, -0.0, -1.0]);
        let counts =
            measure(|| assert!((field.intersect(&ray).unwrap().t - (5.0 - z)).abs() < 1e-6));
        // The boxes of eight triangles hold a grid point.
        assert!(counts[Step::Leaf as usize] <= 8, "{counts:?} at ({x}, {y})");
    }
}

#[test]
fn rays_through_vertices_and_lattice_edges_need_no_wide_integers() {
    let (field, eye) = (field(8, bumps), [3.3, 4.1, 20.7]);
    for [x, y, z] in nodes_of_field() {
        let down = Ray::new([x, y, 5.0], [0.0, 0.0, -1.0]);
        let on_a_diagonal = Ray::new([x.min(7.0) + 0.5, y.min(7.0) + 0.5, 5.0], [0.0, 0.0, -1.0]);
        for ray in [
            down,
            on_a_diagonal,
            Ray::new([x, y, z], [0.1, 0.2, 1.0]),
            Ray::to_point(eye, [x, y, z]),
        ] {
            let counts = measure(|| assert!(field.intersect(&ray).is_some()));
            assert!(counts[Step::Undecided as usize] > 0);
            assert_eq!(counts[Step::Exact as usize], 0, "{ray:?}");
        }
    }
}

#[test]
fn a_ray_in_a_floor_meets_none_of_its_boxes() {
    let (floor, ray) = (
        field(32, |_, _| 0.3),
        Ray::new([-1.0, 0.2, 0.3], [1.0, 0.9, 0.0]),
    );
    let counts = measure(|| assert!(!floor.occluded(&ray)));
    assert_eq!(
        [counts[Step::Node as usize], counts[Step::Leaf as usize]],
        [1, 0]
    );
}

#[test]
fn a_far_origin_leaves_the_filter_sure() {
    let (field, ray) = (field(8, bumps), Ray::new([4.3, 4.6, 1e6], [0.0, 0.0, -1.0]));
    assert_eq!(
        measure(|| assert!(field.intersect(&ray).is_some()))[Step::Undecided as usize],
        0
    );
}

#[test]
fn batches_choose_tiles_for_like_rays_and_streams_for_others() {
    let field = field(32, bumps);
    let moved = [
        1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 2.0, 0.0, 0.5, 0.0, 0.0, 1.0,
    ];
    let scene = Scene::new(&[Instance::new(&field, moved)]).unwrap();
    let aimed = |x: u16, y: u16, step: f32| {
        Ray::new(
            [16.0, 16.0, 9.0],
            [f32::from(x) * step - 0.9, f32::from(y) * step - 0.9, -1.0],
        )
    };
    let like = Vec::from_iter((0..256).map(|k| aimed(k % 8, k / 8, 0.003)));
    let unlike = Vec::from_iter((0..256).map(|k| aimed(k * 7 % 19, k * 5 % 17, 0.1)));
    for (rays, used, unused) in [
        (like, Step::TileNode, Step::StreamNode),
        (unlike, Step::StreamNode, Step::TileNode),
    ] {
        let in_scene = Vec::from_iter(rays.iter().copied().map(SceneRay::new));
        let queries: [&dyn Fn() -> usize; 4] = [
            &|| field.intersect_many(&rays, &mut [None; 256]),
            &|| field.occluded_many(&rays, &mut [false; 256]),
            &|| scene.intersect_many(&in_scene, &mut [None; 256]),
            &|| scene.occluded_many(&in_scene, &mut [false; 256]),
        ];
        for query in queries {
            let counts = measure(|| assert_eq!(query(), 256));
            assert!(counts[used as usize] > 0, "{counts:?}");
            assert_eq!(
                [counts[unused as usize], counts[Step::Node as usize]],
                [0, 0]
            );
        }
    }
}

/// `bundles_of_hard_rays` in tests/rays judges these by the oracle, but can't see their path.
#[test]
fn most_hard_bundles_reach_the_leaves_as_tiles() {
    let mut hard = Hard::new(12, Precision::FLOAT, Precision::FLOAT);
    let narrow = |point: [f64; 3]| point.map(|x| x as f32);
    let mut is_tiled = || {
        let place = hard.place();
        let (triangle, _) = hard.triangles(1, |_| place)[0];
        let mesh = Mesh::new(Triangles::new(&[triangle.corners.map(narrow)])).unwrap();
        let rays = hard.bundle(64, &triangle, place).into_iter().map(|spec| {
            let new = if spec.to_point {
                Ray::to_point
            } else {
                Ray::new
            };
            new(narrow(spec.origin), narrow(spec.direction))
                .within(spec.range[0] as f32..=spec.range[1] as f32)
        });
        let rays = Vec::from_iter(rays);
        measure(|| _ = mesh.intersect_many(&rays, &mut [None; 64]))[Step::TileLeaf as usize] > 0
    };
    let tiled = (0..200).filter(|_| is_tiled()).count();
    assert!(tiled > 100, "{tiled}");
}

#[test]
fn a_tile_offers_a_leafs_hits_nearest_first_and_stays_in_lanes() {
    let sheets =
        [3.0, 1.0, 5.0, 2.0, 4.0].map(|z| [[-99.0, -99.0, z], [99.0, -99.0, z], [0.0, 99.0, z]]);
    let mesh = Mesh::new(Triangles::new(&sheets)).unwrap();
    let same = std::array::from_fn(|k| f32::from(k % 5 == 0));
    let scene = Scene::new(&[Instance::new(&mesh, same)]).unwrap();
    let ray = |k: u8| SceneRay::new(Ray::new([0.0; 3], [f32::from(k) / 999.0, 0.1, 1.0]));
    let rays = Vec::from_iter((0..60).map(ray));
    for is_any in [false, true] {
        // Every sixth ray refuses all five.
        let mut seen = vec![Vec::new(); 60];
        let accept = |found: &kousa::SceneHit, ray: usize| {
            seen[ray].push(found.hit.id);
            seen[ray].len() > ray % 6
        };
        let counts = measure(|| match is_any {
            true => assert_eq!(scene.occluded_many_if(&rays, &mut [false; 60], accept), 50),
            false => assert_eq!(scene.intersect_many_if(&rays, &mut [None; 60], accept), 50),
        });
        assert!(counts[Step::TileLeaf as usize] > 0, "{counts:?}");
        assert_eq!(counts[Step::Alone as usize], 0);
        for (ray, seen) in seen.iter().enumerate() {
            assert_eq!(seen[..], [1, 3, 0, 4, 2][..(ray % 6 + 1).min(5)]);
        }
    }
}

#[test]
fn a_ray_whose_short_stack_fills_goes_on_alone() {
    // Each ray meets every box, so every node puts off fifteen children.
    let sheet = |k: u16| {
        [[-9.0, -9.0], [9.0, -9.0], [0.0, 9.0]].map(|[x, y]| [x, y, 1.0 + f32::from(k) / 65536.0])
    };
    let mesh = Mesh::new(Triangles::new(&Vec::from_iter((0..40_000).map(sheet)))).unwrap();
    let rays = Vec::from_iter(
        (0..32).map(|k: u8| Ray::new([0.0; 3], [f32::from(k % 2) * 2.0 - 1.0, 0.1, 1.0])),
    );
    let mut hits = [None; 32];
    let counts = measure(|| assert_eq!(mesh.intersect_many(&rays, &mut hits), 32));
    assert!(
        counts[Step::StreamNode as usize] > 0 && counts[Step::Node as usize] > 0,
        "{counts:?}"
    );
    assert!(hits.iter().all(|hit| hit.unwrap().id == 0));
}

#[test]
fn a_tile_whose_stack_is_long_comes_back_for_every_child() {
    // Each ray meets every box, but only one triangle.
    let rays = Vec::from_iter(
        (0..16).map(|k: u8| Ray::new([0.0, 2.0, 0.0], [f32::from(k) / 999.0, 0.1, 1.0])),
    );
    for whole in [0, 3, 9, 70, 600, 5000, 39_999] {
        let sheet = |k: u16| {
            let last = if k == whole {
                [-9.0, 9.0]
            } else {
                [-9.0, -8.0]
            };
            let corners = [[-9.0, -9.0], [9.0, 9.0], last];
            corners.map(|[x, y]| [x, y, 1.0 + f32::from(k) / 65536.0])
        };
        let mesh = Mesh::new(Triangles::new(&Vec::from_iter((0..40_000).map(sheet)))).unwrap();
        let mut hits = [None; 16];
        let counts = measure(|| assert_eq!(mesh.intersect_many(&rays, &mut hits), 16));
        assert!(counts[Step::TileNode as usize] > 0, "{counts:?}");
        assert!(hits.iter().all(|hit| hit.unwrap().id == u32::from(whole)));
        assert_eq!(mesh.occluded_many(&rays, &mut [false; 16]), 16);
    }
}

#[test]
fn zero_areas_and_spare_lanes_never_reach_the_slow_stages() {
    let flat = [[0.0, 0.0, 0.0], [1.0, 1.0, 0.0], [2.0, 2.0, 0.0]];
    let packets = Packet8::pack(Triangles::new(&[flat; 3])).unwrap();
    let ray = Ray::new([1.0, 1.0, 1.0], [0.0, 0.0, -1.0]);
    assert_eq!(
        measure(|| assert!(!packets.occluded(&ray)))[..4],
        [0, 1, 0, 0]
    );
}

#[test]
#[ignore = "prints a table, and checks nothing"]
fn work_on_real_meshes() {
    println!(
        "| Mesh | Rays | Nodes | Leaves | Undecided in 1,000 | Wide in 1,000 | Batch: nodes in streams | Nodes in tiles | Leaves in tiles | Alone in 1,000 |"
    );
    println!("{}|", "|---".repeat(10));
    for name in meshes::NAMES {
        let Some(obj) = meshes::load(name) else {
            return;
        };
        let mesh = Mesh::new(Triangles::indexed(&obj.positions, &obj.triangles)).unwrap();
        let nearest = |[o, d]: Line| mesh.intersect(&Ray::new(o, d)).map(|h| (h.t, h.normal));
        let frame = meshes::frame(&obj, 1024, nearest);
        for (kind, lines) in [
            ("camera", &frame.camera),
            ("bounce", &frame.bounce),
            ("shadow", &frame.shadow),
        ] {
            let is_shadow = kind == "shadow";
            let end = if is_shadow { 1.0 } else { f32::INFINITY };
            let rays = Vec::from_iter(lines.iter().map(|&[o, d]| Ray::new(o, d).within(0.0..=end)));
            let trace = |ray: &&Ray| {
                if is_shadow {
                    mesh.occluded(ray)
                } else {
                    mesh.intersect(ray).is_some()
                }
            };
            let alone = measure(|| _ = black_box(rays.iter().filter(trace).count()));
            let together = measure(|| match is_shadow {
                true => _ = mesh.occluded_many(&rays, &mut vec![false; rays.len()]),
                false => _ = mesh.intersect_many(&rays, &mut vec![None; rays.len()]),
            });
            let counts = alone[..4]
                .iter()
                .chain(&together[4..])
                .zip([1.0, 1.0, 1e3, 1e3, 1.0, 1.0, 1.0, 1e3]);
            let cells = counts
                .map(|(&count, unit)| format!(" {:.2} |", unit * count as f64 / rays.len() as f64));
            println!("| {name} | {kind} |{}", String::from_iter(cells));
        }
    }
}

#[test]
fn what_lies_far_from_a_mesh_of_doubles_leaves_its_floats_sure() {
    for pose in [POSES[0], POSES[4]] {
        let rays = terrain::rays(16, pose).into_iter();
        let rays = Vec::from_iter(rays.map(|[origin, direction]| Ray::new(origin, direction)));
        for (name, obj) in terrain::all(pose) {
            let triangles = Triangles::indexed(&obj.positions, &obj.triangles);
            let mesh = Mesh::new_with(triangles, &Build::new()).unwrap();
            let alone = measure(|| assert!(rays.iter().all(|ray| mesh.intersect_d(ray).is_some())));
            let together =
                measure(|| assert_eq!(mesh.intersect_many_d(&rays, &mut [None; 256]), 256));
            for counts in [alone, together] {
                let [leaves, undecided, exact] = [Step::Leaf, Step::Undecided, Step::Exact]
                    .map(|step| counts[step as usize] / rays.len());
                assert!(
                    leaves < 20 && undecided < 6 && exact < 1,
                    "{name}, {}: {counts:?}",
                    pose.name
                );
            }
        }
    }
}
