//! The work that rays do where instances tie, lie flat, or are far from their pivots.

use kousa_kit::cliffs::scenes::{Cliff, all};
use kousa_kit::cliffs::{POSES, meshes};
use kousa_kit::meshes::Line;

use kousa::unstable::{Step, measure};
use kousa::{Instance, Intersect, Mesh, Ray, Scene, SceneRay, Triangles};

const SIDE: usize = 16;

fn ray(&[origin, direction]: &Line) -> Ray {
    Ray::new(origin, direction)
}

/// The mean count of a step for one ray, in single calls or in a batch, whichever is more.
fn work_in(cliff: &Cliff) -> impl Fn(Step) -> f64 + use<> {
    let parts = cliff.layout.parts.iter();
    let meshes = Vec::from_iter(
        parts.map(|obj| Mesh::new(Triangles::indexed(&obj.positions, &obj.triangles)).unwrap()),
    );
    let instances = cliff.layout.instances.iter();
    let instances = instances.map(|&(part, to)| Instance::new(&meshes[part], to));
    let scene = Scene::new(&Vec::from_iter(instances)).unwrap();
    let rays = Vec::from_iter(cliff.rays.iter().map(ray).map(SceneRay::new));
    let alone = measure(|| rays.iter().for_each(|ray| _ = scene.intersect(ray)));
    let together = measure(|| _ = scene.intersect_many(&rays, &mut vec![None; rays.len()]));
    move |step| alone[step as usize].max(together[step as usize]) as f64 / rays.len() as f64
}

#[test]
fn cliffs_in_scenes_take_few_steps_in_every_pose() {
    for pose in POSES {
        for cliff in all(SIDE, pose) {
            let work = work_in(&cliff);
            let counts = [Step::Leaf, Step::Undecided, Step::Fixed, Step::Exact].map(work);
            let mut limits = counts.iter().zip([17.0, 7.0, 1.2, 0.02]);
            assert!(
                limits.all(|(&count, limit)| count <= limit),
                "{}, {}: {counts:?}",
                cliff.name,
                pose.name
            );
        }
    }
}

#[test]
fn level_planes_are_seen_in_the_corners() {
    for pose in POSES.into_iter().filter(|pose| !pose.turned) {
        for cliff in all(SIDE, pose) {
            let (work, name) = (work_in(&cliff), cliff.name);
            if name.contains("rug") || name.contains("boxes") {
                assert!(work(Step::Fixed) < 0.2, "{name}, {}", pose.name);
            } else if name == "in the plane of tiles" {
                assert_eq!([Step::Node, Step::Leaf].map(&work), [1.0, 0.0]);
            }
        }
    }
}

#[test]
fn cliffs_in_meshes_need_no_wide_integers() {
    for (obj, lines) in [
        meshes::on_nodes(SIDE, 0.1),
        meshes::along_a_floor(SIDE, 0.25),
        meshes::from_vertices(kousa_kit::meshes::ring(8), SIDE),
    ] {
        let mesh = Mesh::new(Triangles::indexed(&obj.positions, &obj.triangles)).unwrap();
        let rays = Vec::from_iter(lines.iter().map(ray));
        let counts = measure(|| {
            let hits = rays.iter().filter_map(|ray| mesh.intersect(ray)).count();
            assert_eq!(
                mesh.intersect_many(&rays, &mut vec![None; rays.len()]),
                hits
            );
        });
        assert!(counts[Step::Undecided as usize] > 0);
        assert_eq!(counts[Step::Exact as usize], 0);
    }
}
