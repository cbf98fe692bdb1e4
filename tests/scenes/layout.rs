//! One description of a scene, for the library and for the oracle.

use kousa::{Build, Instance, Mesh, Quality, Scene, SceneHit, SceneRay, Triangles};
use kousa_kit::flush;
use kousa_kit::instances::Matrix;
use kousa_kit::meshes::{self, Obj};
use kousa_kit::rays::{
    Call, Exam, Filter, Precision, RaySpec, Report, Subject, Tally, Triangle, World,
};

use crate::number::{self, keep, narrow};

#[derive(Clone, Copy)]
pub struct Placement {
    pub part: usize,
    pub matrix: Matrix,
    pub hidden_from: u32,
}

#[derive(Default)]
pub struct Layout {
    pub parts: Vec<Vec<Triangle>>,
    pub placements: Vec<Placement>,
}

impl Layout {
    /// Copies of one mesh.
    pub fn of(obj: &Obj, matrices: &[Matrix]) -> Self {
        let placement = |&matrix: &Matrix| Placement {
            part: 0,
            matrix,
            hidden_from: 0,
        };
        Self {
            parts: vec![World::numbered(&meshes::corners(obj)).triangles],
            placements: matrices.iter().map(placement).collect(),
        }
    }

    pub fn world(&self) -> World {
        let placed = self
            .placements
            .iter()
            .zip(0..)
            .flat_map(|(placement, instance)| {
                self.parts[placement.part]
                    .iter()
                    .map(move |triangle| Triangle {
                        corners: triangle.corners,
                        key: (instance, triangle.key.1),
                        matrix: Some(placement.matrix),
                        hidden_from: placement.hidden_from,
                    })
            });
        World::new(placed.collect())
    }

    pub fn meshes(&self, flushing: bool) -> Vec<Mesh> {
        let mesh = |part: &Vec<Triangle>| {
            let (corners, ids): (Vec<_>, Vec<u32>) =
                part.iter().map(|one| (one.corners, one.key.1)).unzip();
            let corners = narrow::<f32>(&corners);
            let build = || Mesh::new(Triangles::new(&corners).with_ids(&ids)).unwrap();
            if flushing {
                flush::to_zero(build)
            } else {
                build()
            }
        };
        self.parts.iter().map(mesh).collect()
    }

    /// Each number picks a quality.
    pub fn scene_of(&self, meshes: &[Mesh], turn: usize) -> Scene {
        let instance =
            |at: &Placement| Instance::new(&meshes[at.part], at.matrix).hidden_from(at.hidden_from);
        let quality = [Quality::Balanced, Quality::Quick, Quality::Thorough][turn % 3];
        let instances = Vec::from_iter(self.placements.iter().map(instance));
        Scene::new_with(&instances, &Build::new().quality(quality)).unwrap()
    }

    pub fn scene(&self) -> Scene {
        self.scene_of(&self.meshes(false), 0)
    }

    /// Judges the scene on some rays.
    pub fn judged(&self, rays: impl IntoIterator<Item = RaySpec>) -> Tally {
        judge(&self.world().exam(rays), &self.scene())
    }
}

pub fn judge(exam: &Exam, scene: &Scene) -> Tally {
    exam.judge(&Judged(scene))
}

pub fn scene_ray(spec: &RaySpec) -> SceneRay {
    let ray = SceneRay::new(number::ray(spec)).of_kinds(spec.kinds);
    match spec.skipped {
        [None, None] => ray,
        [Some(one), None] | [None, Some(one)] => ray.skipping([one]),
        [Some(first), Some(second)] => ray.skipping([first, second]),
    }
}

/// Checks both batch calls against single calls, and returns how many rays hit.
pub fn compare(scene: &Scene, rays: &[SceneRay]) -> usize {
    let (mut hits, mut occluded) = (vec![None; rays.len()], vec![false; rays.len()]);
    let count = scene.intersect_many(rays, &mut hits);
    assert_eq!(scene.occluded_many(rays, &mut occluded), count);
    let key = |hit: SceneHit| (hit.instance, hit.hit.id);
    for ((ray, hit), occluded) in rays.iter().zip(hits).zip(occluded) {
        assert_eq!(hit.map(key), scene.intersect(ray).map(key), "{ray:?}");
        assert_eq!(
            [occluded, scene.occluded(ray)],
            [hit.is_some(); 2],
            "{ray:?}"
        );
    }
    count
}

struct Judged<'a>(&'a Scene);

impl Subject<SceneRay> for Judged<'_> {
    type Hit = SceneHit;
    const PRECISION: Precision = <f32 as number::Number>::PRECISION;

    fn ray(spec: &RaySpec) -> SceneRay {
        scene_ray(spec)
    }

    fn report(hit: &SceneHit) -> Report {
        number::report(&hit.hit, hit.instance)
    }

    fn answer(
        &self,
        call: Call<'_, SceneRay, SceneHit>,
        filter: Filter<'_, SceneHit>,
    ) -> Option<usize> {
        let scene = self.0;
        let Some(accept) = filter else {
            return Some(match call {
                Call::Nearest(ray, hit) => keep(scene.intersect(ray), hit),
                Call::Any(ray) => scene.occluded(ray).into(),
                Call::All(ray, hits) => scene.intersect_all(ray, hits),
                Call::NearestMany(rays, hits) => scene.intersect_many(rays, hits),
                Call::AnyMany(rays, verdicts) => scene.occluded_many(rays, verdicts),
            });
        };
        Some(match call {
            Call::Nearest(ray, hit) => keep(scene.intersect_if(ray, |hit| accept(hit, 0)), hit),
            Call::Any(ray) => scene.occluded_if(ray, |hit| accept(hit, 0)).into(),
            Call::All(ray, hits) => scene.intersect_all_if(ray, hits, |hit| accept(hit, 0)),
            Call::NearestMany(rays, hits) => scene.intersect_many_if(rays, hits, accept),
            Call::AnyMany(rays, verdicts) => scene.occluded_many_if(rays, verdicts, accept),
        })
    }
}
