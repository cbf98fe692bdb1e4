//! What each call does with ordinary, empty and bad input.

use kousa::{Build, ErrorKind, Instance, Mesh, Ray, Scene, SceneHit, SceneRay, Side, Triangles};
use kousa_kit::cases;
use kousa_kit::instances::{Matrix, UPRIGHT, cloud, matrix, tile};
use kousa_kit::rays::{Hard, Precision, RaySpec};

use crate::hard::layout;
use crate::layout::{Layout, compare};

const WEDGE: [[[f32; 3]; 3]; 1] = [[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]];

fn wedge() -> Mesh {
    Mesh::new(Triangles::new(&WEDGE).with_ids(&[70])).unwrap()
}

fn raised(z: f32) -> Matrix {
    matrix(UPRIGHT, [0.0, 0.0, z])
}

fn scene(mesh: &Mesh, matrices: &[Matrix]) -> kousa::Result<Scene> {
    Scene::new(&Vec::from_iter(
        matrices.iter().map(|&matrix| Instance::new(mesh, matrix)),
    ))
}

fn down() -> SceneRay {
    Ray::new([0.5, 0.25, 8.0], [0.0, 0.0, -2.0]).into()
}

#[test]
fn a_hit_is_in_world_space() {
    let on_its_side = matrix(
        [[0.0, 2.0, 0.0], [0.0, 0.0, 4.0], [8.0, 0.0, 0.0]],
        [3.0, 0.0, 0.0],
    );
    let scene = scene(&wedge(), &[raised(9.0), on_its_side]).unwrap();
    let found = scene
        .intersect(&Ray::new([7.0, 1.0, 1.0], [-2.0, 0.0, 0.0]).into())
        .unwrap();
    let hit = found.hit;
    assert_eq!(
        (found.instance, hit.id, hit.t, hit.u, hit.v),
        (1, 70, 2.0, 0.5, 0.25)
    );
    assert_eq!((hit.normal, hit.side()), ([1.0, 0.0, 0.0], Side::Front));
}

#[test]
fn a_mirror_keeps_the_outside_outside() {
    let [x, y, z] = UPRIGHT;
    for (axes, weights, up, side) in [
        ([y, x, z], (0.25, 0.5), 1.0, Side::Front),
        ([x, y, z.map(|part| -part)], (0.5, 0.25), -1.0, Side::Back),
    ] {
        let scene = scene(&wedge(), &[matrix(axes, [0.0; 3])]).unwrap();
        let hit = scene.intersect(&down()).unwrap().hit;
        assert_eq!(
            ((hit.u, hit.v), hit.normal, hit.side()),
            (weights, [0.0, 0.0, up], side)
        );
        assert!(!scene.occluded(&down().ray.culling(side).into()));
    }
}

#[test]
fn kinds_and_skips_go_by_instance() {
    let mesh = wedge();
    let instances = [(1.0, 1), (1.0, 6), (0.0, 0)]
        .map(|(z, kinds)| Instance::new(&mesh, raised(z)).hidden_from(kinds));
    let scene = Scene::new(&instances).unwrap();
    let first = |ray: SceneRay| scene.intersect(&ray).map(|found| found.instance);
    assert_eq!(
        [0, 1, 2, 3, 8].map(|kinds| first(down().of_kinds(kinds))),
        [0, 1, 0, 2, 0].map(Some)
    );
    assert_eq!(first(down().skipping([(1, 70), (0, 71)])), Some(0));
    assert_eq!(first(down().skipping([(0, 70)])), Some(1));
    assert_eq!(first(down().skipping([(1, 70), (0, 70)])), Some(2));
    assert_eq!(first(down().of_kinds(5).skipping([(2, 70)])), None);
}

#[test]
fn nothing_to_hit() {
    let empty = Mesh::new(Triangles::new(&WEDGE[..0])).unwrap();
    // It leaves the triangle as it is, but has a determinant of zero.
    let flat = matrix([UPRIGHT[0], UPRIGHT[1], [1.0, 1.0, 0.0]], [0.0; 3]);
    for scene in [
        scene(&empty, &[]),
        scene(&empty, &[raised(0.0); 9]),
        scene(&wedge(), &[flat]),
    ] {
        let scene = scene.unwrap();
        assert_eq!(scene.bounds(), None);
        assert_eq!(compare(&scene, &[down(); 70]) + compare(&scene, &[]), 0);
        assert_eq!(scene.intersect_all(&down(), &mut []), 0);
    }
    let mesh = wedge();
    let instances = [(&empty, raised(2.0)), (&mesh, flat), (&mesh, raised(-1.0))];
    let scene = Scene::new(&instances.map(|(mesh, matrix)| Instance::new(mesh, matrix))).unwrap();
    assert_eq!(
        scene.intersect(&down()).map(|found| found.instance),
        Some(2)
    );
}

#[test]
fn a_last_row_that_is_nearly_right_is_taken_as_right() {
    let mut rounded = raised(4.0);
    (rounded[3], rounded[11], rounded[15]) = (9e-6, -9e-6, 1.0 + 9e-6);
    let [exact, nearly] = [raised(4.0), rounded].map(|matrix| scene(&wedge(), &[matrix]).unwrap());
    assert_eq!(
        nearly.intersect(&down()).unwrap().hit,
        exact.intersect(&down()).unwrap().hit
    );
}

#[test]
fn bad_instances_are_refused_with_their_place() {
    let refused = |entry: usize, value: f32| {
        let mut bad = raised(0.0);
        bad[entry] = value;
        let error = scene(&wedge(), &[raised(0.0), raised(1.0), bad]).unwrap_err();
        assert!(error.to_string().contains("instance 2"), "{error}");
        error
    };
    for (entry, value) in [(3, 5.0), (7, 2e-5), (11, -2e-5), (15, 0.0), (15, 1.0001)] {
        let error = refused(entry, value);
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        assert!(error.to_string().contains("transposed"), "{error}");
    }
    let not_finite = (0..16).flat_map(|entry| [(entry, f32::NAN), (entry, f32::NEG_INFINITY)]);
    for (entry, value) in not_finite.chain([(0, 1.1e18), (13, -1.1e18)]) {
        assert_eq!(
            refused(entry, value).kind(),
            ErrorKind::BadCoordinate,
            "{entry} {value}"
        );
    }
    assert!(scene(&wedge(), &[raised(0.99e18)]).is_ok());

    let doubles = WEDGE.map(|corners| corners.map(|corner| corner.map(f64::from)));
    let doubles = Mesh::new_with(Triangles::new(&doubles), &Build::new()).unwrap();
    assert_eq!(
        scene(&doubles, &[raised(0.0)]).unwrap_err().kind(),
        ErrorKind::InvalidArgument
    );
}

#[test]
fn unsound_rays_miss_among_good_ones() {
    let layout = Layout::of(&tile(), &[raised(0.0), raised(1.0)]);
    let plain = RaySpec::new([0.3_f32, 0.4, -2.0], [0.02, 0.01, 1.0]);
    let spoiled = [
        plain,
        RaySpec {
            to_point: true,
            ..plain
        },
    ]
    .map(RaySpec::spoiled)
    .concat();
    for good in [0, 1, 12] {
        let rays = spoiled
            .iter()
            .flat_map(|&bad| std::iter::repeat_n(plain, good).chain([bad]));
        assert_eq!(layout.judged(rays).hits, spoiled.len() * good);
    }
}

#[test]
fn the_bounds_hold_all_that_can_be_hit() {
    let mut hard = Hard::new(41, Precision::FLOAT, Precision::FLOAT);
    for _ in 0..cases(300) {
        let (layout, _) = layout(&mut hard, 2, 3, 2);
        let (scene, world) = (layout.scene(), layout.world());
        // A line through a corner meets the triangle's plane unless that has no area or is hidden.
        let line = RaySpec::new([0.0; 3], hard.point(false));
        for triangle in world
            .triangles
            .iter()
            .filter(|one| one.crossing(&line).is_some())
        {
            let [low, high] = scene.bounds().unwrap();
            let holds = |corner: [f64; 3]| {
                (0..3).all(|axis| (low[axis]..=high[axis]).contains(&corner[axis]))
            };
            assert!(
                triangle.placed().into_iter().all(holds),
                "{triangle:?} {low:?} {high:?}"
            );
        }
    }
}

#[test]
fn the_bytes_leave_out_the_meshes() {
    let rng = &mut Hard::new(42, Precision::FLOAT, Precision::FLOAT).rng;
    let (matrices, ring) = (
        cloud(&[([0.0; 3], 1.5); 500], rng),
        kousa_kit::meshes::ring(40),
    );
    let bytes = Layout::of(&ring, &matrices).scene().bytes();
    assert!(
        (48 * matrices.len()..=400 * matrices.len()).contains(&bytes),
        "{bytes}"
    );
}

#[test]
fn the_filter_is_not_asked_about_opaque_instances() {
    let mesh = wedge();
    let at = |z: f32| Instance::new(&mesh, raised(z));
    let scene = Scene::new(&[at(2.0), at(1.0).opaque(), at(0.0), at(-1.0).opaque()]).unwrap();
    let refuse = |found: &SceneHit| {
        assert!(found.instance.is_multiple_of(2), "{found:?}");
        false
    };
    // Rays that are alike go in tiles, and the others in a stream. Some pass through an edge.
    for spread in [0.01, 9.0] {
        let ray = |k: u8| {
            let (x, height) = (f32::from(k % 5) / 8.0, 1.0 + spread * f32::from(k % 3));
            SceneRay::new(Ray::to_point(
                [x, 0.25 + 8.0 * (height - 1.0), 8.0],
                [x, 0.25, 1.0],
            ))
        };
        let rays = Vec::from_iter((0..100).map(ray));
        let (mut hits, mut occluded) = ([None; 100], [false; 100]);
        scene.intersect_many_if(&rays, &mut hits, |found, _| refuse(found));
        scene.occluded_many_if(&rays, &mut occluded, |found, _| refuse(found));
        for (ray, (hit, occluded)) in rays.iter().zip(hits.into_iter().zip(occluded)) {
            let both = [hit, scene.intersect_if(ray, refuse)];
            assert_eq!(both.map(|found| found.unwrap().instance), [1; 2]);
            assert!(occluded && scene.occluded_if(ray, refuse));
        }
    }
    assert_eq!(scene.intersect_all_if(&down(), &mut [], refuse), 2);
}

#[test]
fn terms_that_cancel_hide_no_instance_past_the_limit() {
    let power = |exponent| 2_f32.powi(exponent);
    let (x, y) = (power(27), power(20));
    let far = [[[x, y, 0.0], [x, y + 1.0, 0.0], [x, y, 1.0]]];
    let mesh = Mesh::new(Triangles::new(&far)).unwrap();
    let placed = |slant: f32| {
        let axes = [[power(100), 1.0 / x, 0.0], [slant, 0.0, 0.0], UPRIGHT[2]];
        scene(&mesh, &[matrix(axes, [-power(127), 0.0, 0.0])])
    };
    assert_eq!(
        placed(power(50)).unwrap_err().kind(),
        ErrorKind::BadCoordinate
    );
    let ray = Ray::new([y + 0.25, 0.0, 0.25], [0.0, 1.0, 0.0]);
    assert_eq!(
        placed(1.0).unwrap().intersect(&ray.into()).unwrap().hit.t,
        1.0
    );
}
