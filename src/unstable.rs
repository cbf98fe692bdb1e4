//! What `kousa-embree` and the tests need beyond the public interface. Any release may change it.
//!
//! All of it is generic or inlined, so that it adds no code to this library.

use std::mem::MaybeUninit;
use std::ops::ControlFlow;

use crate::boxes::{generous_square, leaves_in_ball};
use crate::geometry::{LEAF, Leaf, PlacedMesh};
pub use crate::memory::boxed;
use crate::mesh::FromFn;
use crate::query::{self, Answers, Batched, Rays, Slots};
pub use crate::ray::LocalHit;
use crate::ray::{GivenRay, TrueRay};
use crate::simd::{Isa, Lanes, ends, set_lanes};
use crate::vector::Vector;
#[cfg(debug_assertions)]
pub use crate::work::{Step, measure};
use crate::{Build, Each, Instance, Mesh, NO_ID, Ray, Result, Scene, SceneRay};

/// A ray that has no flags and skips no id, so that its kernels test for none.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct BareRay(pub SceneRay);

impl GivenRay for BareRay {
    type Hit = LocalHit;

    #[inline(always)]
    fn decode(&self) -> Option<TrueRay> {
        let mut bare = self.0;
        (bare.ray.flags, bare.ray.skip_count) = (0, 0);
        bare.decode()
    }

    #[inline(always)]
    fn ray(&self) -> &Ray {
        &self.0.ray
    }
}

impl Batched for BareRay {
    #[inline(always)]
    #[allow(unsafe_code)]
    fn rays(rays: &[Self]) -> Rays<'_> {
        // SAFETY: it is transparent.
        Rays::Scene(unsafe { &*(std::ptr::from_ref(rays) as *const [SceneRay]) })
    }

    #[inline(always)]
    fn answers(slots: Slots<'_, LocalHit>) -> Answers<'_> {
        Answers::LocalHits(slots)
    }
}

/// The last word on each hit. The number is the ray's place in a batch.
pub type Filter<'a> = Option<&'a mut dyn FnMut(&LocalHit, usize) -> bool>;

/// Takes an id or an index, and a radius that it may lower.
pub type Visit<'a> = &'a mut dyn FnMut(u32, &mut f64);

/// A mesh or a scene.
pub enum Target {
    /// Its hits are on instance 0.
    Mesh(Mesh),
    #[allow(missing_docs)]
    Scene(Scene),
}

impl Target {
    /// Writes the nearest hit, if there is one.
    #[inline(always)]
    pub fn nearest(&self, ray: &BareRay, filter: Filter, hit: &mut MaybeUninit<LocalHit>) -> bool {
        match self {
            Self::Mesh(mesh) => query::nearest_into(&mesh.data.triangles, ray, filter, hit),
            Self::Scene(scene) => query::nearest_into(&scene.instances, ray, filter, hit),
        }
    }

    /// Writes each ray's nearest hit, or the default.
    #[inline(always)]
    pub fn nearest_many(&self, rays: &[BareRay], hits: &mut [MaybeUninit<LocalHit>]) {
        let hits = Slots::Plain(hits);
        match self {
            Self::Mesh(mesh) => query::nearest_many(&mesh.data.triangles, rays, None, hits),
            Self::Scene(scene) => query::nearest_many(&scene.instances, rays, None, hits),
        };
    }

    /// Writes whether each ray has any hit.
    #[inline(always)]
    pub fn any_many(&self, rays: &[BareRay], occluded: &mut [MaybeUninit<bool>]) {
        match self {
            Self::Mesh(mesh) => query::any_many(&mesh.data.triangles, rays, None, occluded),
            Self::Scene(scene) => query::any_many(&scene.instances, rays, None, occluded),
        };
    }

    /// Whether there is any hit.
    #[inline(always)]
    pub fn any(&self, ray: &BareRay, filter: Filter<'_>) -> bool {
        match self {
            Self::Mesh(mesh) => query::any(&mesh.data.triangles, ray, filter),
            Self::Scene(scene) => query::any(&scene.instances, ray, filter),
        }
    }
}

/// Builds a mesh from each triangle's `corners`, or refits `old` to them. It drops bad triangles.
///
/// # Errors
/// As for [`Mesh::new_with`] and [`Mesh::refit`].
pub fn mesh_from_fn(
    old: Option<Mesh>,
    count: usize,
    corners: impl Fn(u32) -> [[f32; 3]; 3] + Sync,
    build: &Build<'_>,
) -> Result<Mesh> {
    let source = FromFn(count, corners);
    match old {
        Some(mut mesh) => mesh.refit_from_source(&source, build).map(|()| mesh),
        None => Mesh::from_source(&source, build),
    }
}

/// As [`Scene::new_with`], with no array of the instances.
///
/// # Errors
/// As for [`Scene::new`].
#[inline]
pub fn scene_from_fn<'a>(
    count: usize,
    instance: &(dyn Fn(usize) -> Instance<'a> + Sync),
    build: &Build<'_>,
) -> Result<Scene> {
    Scene::from_fn(count, instance, build)
}

/// The numbers of the triangles that were dropped or have no area.
#[inline]
pub fn unused_triangles(mesh: &Mesh) -> impl Iterator<Item = u32> {
    let triangles = &mesh.data.triangles;
    let leaves = triangles.numbers().zip(triangles.leaves());
    leaves.flat_map(|(numbers, leaf)| {
        let lanes = numbers.iter().zip(&leaf.ids);
        lanes.filter_map(|(&number, &id)| (id == NO_ID).then_some(number))
    })
}

/// As [`Bvh::near`](crate::Bvh::near), for the boxes of the triangles of a mesh in floats.
#[inline]
pub fn triangles_near(mesh: &Mesh, ball: ([f64; 3], f64), visit: Visit<'_>) {
    let Some(bvh) = mesh.data.triangles.bvh.floats() else {
        return;
    };
    dispatch!(|isa| {
        let visit = inlined!(|leaf: &Leaf, radius: &mut f64| {
            nearest_first(isa, leaf, (ball.0, radius), visit);
            ControlFlow::Continue(())
        });
        leaves_in_ball(isa, bvh, mesh.data.bounds, ball, visit)
    });
}

#[inline(always)]
fn nearest_first<I: Isa>(_: I, leaf: &Leaf, (point, radius): (Vector, &mut f64), visit: Visit) {
    let zero = I::F64x8::splat(0.0);
    let mut squares = zero;
    for (rows, at) in leaf.corners.iter().zip(point) {
        let gaps = each!(*rows, |row| I::F64x8::load(&row.each(f64::from))
            - Lanes::splat(at));
        let [low, high] = ends(gaps);
        let gap = low.max(zero - high).max(zero);
        squares = gap.mul_add(gap, squares);
    }
    let (keys, mut lanes) = (squares.to_array(), leaf.used::<I>([NO_ID; 2]));
    loop {
        lanes &= squares.le(Lanes::splat(generous_square(*radius))).bits();
        // The lane rides in the key's last bits, so that the least is found with no branch.
        let key = |lane: usize| keys[lane % LEAF].to_bits() & !7 | lane as u64;
        let Some(least) = set_lanes(lanes).map(key).min() else {
            return;
        };
        lanes &= !(1 << (least % 8));
        visit(leaf.ids[least as usize % 8], radius);
    }
}

/// As [`Bvh::near`](crate::Bvh::near), for the boxes of a scene's instances.
#[inline]
pub fn instances_near(scene: &Scene, ball: ([f64; 3], f64), visit: Visit<'_>) {
    let visit = inlined!(|placed: &PlacedMesh<'_>, radius: &mut f64| {
        visit(placed.index, radius);
        ControlFlow::Continue(())
    });
    let bvh = scene.instances.bvh();
    dispatch!(|isa| leaves_in_ball(isa, bvh, bvh.bounds().widened(), ball, visit));
}
