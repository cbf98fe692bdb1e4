//! Rays against a scene.

use std::mem::MaybeUninit;

use super::Scene;
use crate::bvh::{Bvh, Child};
use crate::exact::Quad;
use crate::packet::FilterRows;
use crate::ray::{AnyRay, Face, Location, Space, Store, as_slots};
use crate::trace::{self, Answers, PlacedMesh, Rays, Slots, Target, accepting, trace_many};
use crate::{SceneHit, SceneRay};

pub(crate) type Filter<'a> = trace::Filter<'a, SceneHit>;

impl Scene {
    #[inline(always)]
    fn placed(&self, location: Location) -> &PlacedMesh {
        // SAFETY: a location is from a traversal of this scene, so it names one of its leaves.
        unsafe { self.bvh.nodes().leaf(Child(location.instance)) }
    }
}

impl Store for Scene {
    fn quad(&self, location: Location) -> Quad<'_> {
        let placed = self.placed(location);
        let quad = self.meshes[placed.index as usize].data.quad(location);
        Quad {
            placement: Some(&placed.placement),
            ..quad
        }
    }

    #[inline(always)]
    fn face(&self, location: Location) -> Face {
        let placed = self.placed(location);
        // SAFETY: the location also names a leaf of that instance's mesh.
        let rows: &FilterRows<f32, 4> =
            unsafe { placed.nodes().leaf(Child(location.packet as u32)) };
        let Face { id, normal, .. } = rows.face(location.lane.into());
        Face {
            instance: placed.index,
            id,
            normal: normal.and_then(|normal| placed.world_normal(normal)),
        }
    }
}

// SAFETY: its leaves are placed meshes.
unsafe impl Target for Scene {
    const INSTANCED: bool = true;

    #[inline(always)]
    fn bvh(&self) -> &Bvh {
        &self.bvh
    }

    #[inline(always)]
    fn space(&self) -> &Space {
        &self.space
    }
}

/// The queries as Rust's and C's calls share them.
impl Scene {
    #[cfg(feature = "capi")]
    #[inline(always)]
    pub(crate) fn nearest_into(
        &self,
        ray: &SceneRay,
        filter: Filter<'_>,
        hit: &mut MaybeUninit<SceneHit>,
    ) -> bool {
        trace::nearest_into(self, ray, filter, hit)
    }

    #[cfg(feature = "capi")]
    #[inline(always)]
    pub(crate) fn any(&self, ray: &SceneRay, filter: Filter<'_>) -> bool {
        trace::any(self, ray, filter)
    }

    pub(crate) fn all(
        &self,
        ray: &SceneRay,
        filter: Filter<'_>,
        hits: &mut [MaybeUninit<SceneHit>],
    ) -> usize {
        accepting(filter, |accept| {
            trace::all(self, AnyRay::Scene(ray), accept, hits)
        })
    }

    #[cfg(feature = "capi")]
    pub(crate) fn nearest_many(
        &self,
        rays: &[SceneRay],
        filter: Filter<'_>,
        hits: &mut [MaybeUninit<SceneHit>],
    ) -> usize {
        self.many(rays, filter, Answers::SceneHits(Slots::Plain(hits)))
    }

    pub(crate) fn any_many(
        &self,
        rays: &[SceneRay],
        filter: Filter<'_>,
        occluded: &mut [MaybeUninit<bool>],
    ) -> usize {
        assert_eq!(rays.len(), occluded.len(), "one answer for each ray");
        self.many(rays, filter, Answers::Occluded(occluded))
    }

    fn optional_many(
        &self,
        rays: &[SceneRay],
        filter: Filter<'_>,
        hits: &mut [Option<SceneHit>],
    ) -> usize {
        assert_eq!(rays.len(), hits.len(), "one hit for each ray");
        self.many(rays, filter, Answers::SceneHits(Slots::Optional(hits)))
    }

    fn many(&self, rays: &[SceneRay], filter: Filter<'_>, answers: Answers<'_>) -> usize {
        accepting(filter, |accept| {
            trace_many(self, Rays::Scene(rays), accept, answers)
        })
    }
}

/// Each query has a twin that counts only the hits that `accept` agrees to, for alpha tests and
/// masks. It sees candidates in any order, each at most once.
impl Scene {
    /// The nearest hit.
    pub fn intersect(&self, ray: &SceneRay) -> Option<SceneHit> {
        trace::nearest(self, ray, None)
    }

    /// As [`Self::intersect`], with a filter.
    pub fn intersect_if(
        &self,
        ray: &SceneRay,
        mut accept: impl FnMut(&SceneHit) -> bool,
    ) -> Option<SceneHit> {
        trace::nearest(self, ray, Some(&mut |hit, _| accept(hit)))
    }

    /// Whether there is any hit.
    pub fn occluded(&self, ray: &SceneRay) -> bool {
        trace::any(self, ray, None)
    }

    /// As [`Self::occluded`], with a filter.
    pub fn occluded_if(&self, ray: &SceneRay, mut accept: impl FnMut(&SceneHit) -> bool) -> bool {
        trace::any(self, ray, Some(&mut |hit, _| accept(hit)))
    }

    /// Returns how many hits there are, and writes the nearest to the start of `hits`, in order.
    pub fn intersect_all(&self, ray: &SceneRay, hits: &mut [SceneHit]) -> usize {
        self.all(ray, None, as_slots(hits))
    }

    /// As [`Self::intersect_all`], with a filter.
    pub fn intersect_all_if(
        &self,
        ray: &SceneRay,
        hits: &mut [SceneHit],
        mut accept: impl FnMut(&SceneHit) -> bool,
    ) -> usize {
        self.all(ray, Some(&mut |hit, _| accept(hit)), as_slots(hits))
    }

    /// Writes each ray's nearest hit, and returns how many rays hit.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn intersect_many(&self, rays: &[SceneRay], hits: &mut [Option<SceneHit>]) -> usize {
        self.optional_many(rays, None, hits)
    }

    /// As [`Self::intersect_many`], with a filter that also gets the ray's place in `rays`.
    pub fn intersect_many_if(
        &self,
        rays: &[SceneRay],
        hits: &mut [Option<SceneHit>],
        mut accept: impl FnMut(&SceneHit, usize) -> bool,
    ) -> usize {
        self.optional_many(rays, Some(&mut accept), hits)
    }

    /// Writes whether each ray has any hit, and returns how many have.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn occluded_many(&self, rays: &[SceneRay], occluded: &mut [bool]) -> usize {
        self.any_many(rays, None, as_slots(occluded))
    }

    /// As [`Self::occluded_many`], with a filter that also gets the ray's place in `rays`.
    pub fn occluded_many_if(
        &self,
        rays: &[SceneRay],
        occluded: &mut [bool],
        mut accept: impl FnMut(&SceneHit, usize) -> bool,
    ) -> usize {
        self.any_many(rays, Some(&mut accept), as_slots(occluded))
    }
}
