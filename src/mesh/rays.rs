//! Rays against a mesh.

use super::Mesh;
use crate::query::{self, Slots};
use crate::ray::Sealed;
use crate::search::as_slots;
use crate::{Hit, Intersect, Ray};

impl Sealed for Mesh {}

impl Intersect<f32> for Mesh {
    fn intersect(&self, ray: &Ray) -> Option<Hit> {
        query::nearest(&self.data.triangles, ray, None)
    }

    fn occluded(&self, ray: &Ray) -> bool {
        query::any(&self.data.triangles, ray, None)
    }

    fn intersect_all(&self, ray: &Ray, hits: &mut [Hit]) -> usize {
        query::all(&self.data.triangles, ray, None, as_slots(hits))
    }
}

impl Mesh {
    /// The nearest hit that `accept` agrees to, for alpha tests and masks. It sees candidates in
    /// any order, each at most once.
    pub fn intersect_if(&self, ray: &Ray, mut accept: impl FnMut(&Hit) -> bool) -> Option<Hit> {
        query::nearest(&self.data.triangles, ray, Some(&mut |hit, _| accept(hit)))
    }

    /// Whether there is a hit that `accept` agrees to. It sees each candidate at most once.
    pub fn occluded_if(&self, ray: &Ray, mut accept: impl FnMut(&Hit) -> bool) -> bool {
        query::any(&self.data.triangles, ray, Some(&mut |hit, _| accept(hit)))
    }

    /// Writes each ray's nearest hit, and returns how many rays hit. The verdicts and ids are those
    /// of single calls. From a few dozen rays on it is faster than those, and fastest where each 64
    /// rays in a row are alike, as those of a camera's tile of 8 by 8 pixels are.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn intersect_many(&self, rays: &[Ray], hits: &mut [Option<Hit>]) -> usize {
        query::nearest_many(&self.data.triangles, rays, None, Slots::Optional(hits))
    }

    /// Writes whether each ray has any hit, and returns how many have.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn occluded_many(&self, rays: &[Ray], occluded: &mut [bool]) -> usize {
        query::any_many(&self.data.triangles, rays, None, as_slots(occluded))
    }
}

/// The same queries for rays in doubles. A mesh of either precision answers both kinds exactly.
/// They have names of their own so that the float literals in a call above stay floats.
impl Mesh {
    /// As [`Intersect::intersect`].
    pub fn intersect_d(&self, ray: &Ray<f64>) -> Option<Hit<f64>> {
        query::nearest(&self.data.triangles, ray, None)
    }

    /// As [`Intersect::occluded`].
    pub fn occluded_d(&self, ray: &Ray<f64>) -> bool {
        query::any(&self.data.triangles, ray, None)
    }

    /// As [`Intersect::intersect_all`].
    pub fn intersect_all_d(&self, ray: &Ray<f64>, hits: &mut [Hit<f64>]) -> usize {
        query::all(&self.data.triangles, ray, None, as_slots(hits))
    }

    /// As [`Self::intersect_if`].
    pub fn intersect_if_d(
        &self,
        ray: &Ray<f64>,
        mut accept: impl FnMut(&Hit<f64>) -> bool,
    ) -> Option<Hit<f64>> {
        query::nearest(&self.data.triangles, ray, Some(&mut |hit, _| accept(hit)))
    }

    /// As [`Self::occluded_if`].
    pub fn occluded_if_d(&self, ray: &Ray<f64>, mut accept: impl FnMut(&Hit<f64>) -> bool) -> bool {
        query::any(&self.data.triangles, ray, Some(&mut |hit, _| accept(hit)))
    }

    /// As [`Self::intersect_many`].
    pub fn intersect_many_d(&self, rays: &[Ray<f64>], hits: &mut [Option<Hit<f64>>]) -> usize {
        query::nearest_many(&self.data.triangles, rays, None, Slots::Optional(hits))
    }

    /// As [`Self::occluded_many`].
    pub fn occluded_many_d(&self, rays: &[Ray<f64>], occluded: &mut [bool]) -> usize {
        query::any_many(&self.data.triangles, rays, None, as_slots(occluded))
    }
}
