//! Rays against a scene.

use super::Scene;
use crate::query::{self, Slots};
use crate::search::as_slots;
use crate::{SceneHit, SceneRay};

/// Each query has a twin that counts only the hits that `accept` agrees to, for alpha tests and
/// masks. It sees candidates in any order, each at most once.
impl Scene {
    /// The nearest hit.
    pub fn intersect(&self, ray: &SceneRay) -> Option<SceneHit> {
        query::nearest(&self.instances, ray, None)
    }

    /// As [`Self::intersect`], with a filter.
    pub fn intersect_if(
        &self,
        ray: &SceneRay,
        mut accept: impl FnMut(&SceneHit) -> bool,
    ) -> Option<SceneHit> {
        query::nearest(&self.instances, ray, Some(&mut |hit, _| accept(hit)))
    }

    /// Whether there is any hit.
    pub fn occluded(&self, ray: &SceneRay) -> bool {
        query::any(&self.instances, ray, None)
    }

    /// As [`Self::occluded`], with a filter.
    pub fn occluded_if(&self, ray: &SceneRay, mut accept: impl FnMut(&SceneHit) -> bool) -> bool {
        query::any(&self.instances, ray, Some(&mut |hit, _| accept(hit)))
    }

    /// Returns how many hits there are, and writes the nearest to the start of `hits`, in order.
    pub fn intersect_all(&self, ray: &SceneRay, hits: &mut [SceneHit]) -> usize {
        query::all(&self.instances, ray, None, as_slots(hits))
    }

    /// As [`Self::intersect_all`], with a filter.
    pub fn intersect_all_if(
        &self,
        ray: &SceneRay,
        hits: &mut [SceneHit],
        mut accept: impl FnMut(&SceneHit) -> bool,
    ) -> usize {
        let accept = &mut |hit: &_, _| accept(hit);
        query::all(&self.instances, ray, Some(accept), as_slots(hits))
    }

    /// Writes each ray's nearest hit, and returns how many rays hit.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn intersect_many(&self, rays: &[SceneRay], hits: &mut [Option<SceneHit>]) -> usize {
        query::nearest_many(&self.instances, rays, None, Slots::Optional(hits))
    }

    /// As [`Self::intersect_many`], with a filter that also gets the ray's place in `rays`.
    pub fn intersect_many_if(
        &self,
        rays: &[SceneRay],
        hits: &mut [Option<SceneHit>],
        mut accept: impl FnMut(&SceneHit, usize) -> bool,
    ) -> usize {
        let hits = Slots::Optional(hits);
        query::nearest_many(&self.instances, rays, Some(&mut accept), hits)
    }

    /// Writes whether each ray has any hit, and returns how many have.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn occluded_many(&self, rays: &[SceneRay], occluded: &mut [bool]) -> usize {
        query::any_many(&self.instances, rays, None, as_slots(occluded))
    }

    /// As [`Self::occluded_many`], with a filter that also gets the ray's place in `rays`.
    pub fn occluded_many_if(
        &self,
        rays: &[SceneRay],
        occluded: &mut [bool],
        mut accept: impl FnMut(&SceneHit, usize) -> bool,
    ) -> usize {
        query::any_many(&self.instances, rays, Some(&mut accept), as_slots(occluded))
    }
}
