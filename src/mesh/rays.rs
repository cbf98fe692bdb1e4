//! Rays against a mesh.

use std::mem::MaybeUninit;

use super::leaf::{DoubleLeaf, FloatLeaf};
use super::{Mesh, MeshData};
use crate::array::Each;
use crate::bvh::{Bvh, Child};
use crate::exact::{Corners, Quad};
use crate::ray::{Face, Location, Precision, Sealed, Space, Store, as_slots};
use crate::trace::{self, Answers, Rays, Slots, Target, trace_many};
use crate::{Hit, Intersect, Ray};

impl Store for MeshData {
    #[inline(always)]
    fn quad(&self, location: Location) -> Quad<'_> {
        let (nodes, leaf) = (self.bvh.nodes(), Child(location.packet as u32));
        // SAFETY: a location is from a traversal of this mesh, so it names one of its leaves, and
        // the frame tells their kind.
        unsafe {
            if self.frame.is_none() {
                return nodes.leaf::<FloatLeaf>(leaf).quad(0);
            }
            let DoubleLeaf {
                rows,
                corners: [a, b, c],
            } = nodes.leaf(leaf);
            let corners = Corners::Doubles([a, b, c].each(|[x, y, z]| [x, y, z]));
            Quad {
                corners,
                ids: rows.ids,
                placement: None,
            }
        }
    }

    #[inline(always)]
    fn face(&self, location: Location) -> Face {
        // SAFETY: as above.
        unsafe { self.rows(Child(location.packet as u32)) }.face(location.lane.into())
    }
}

// SAFETY: both kinds of leaf start with the filter's rows.
unsafe impl Target for MeshData {
    const INSTANCED: bool = false;

    #[inline(always)]
    fn bvh(&self) -> &Bvh {
        &self.bvh
    }

    #[inline(always)]
    fn space(&self) -> &Space {
        &self.space
    }
}

/// What differs between the two precisions of a mesh's rays.
pub(crate) trait Batched: Precision {
    fn rays(rays: &[Ray<Self>]) -> Rays<'_>;
    fn answers(slots: Slots<'_, Hit<Self>>) -> Answers<'_>;
}

impl Batched for f32 {
    fn rays(rays: &[Ray<Self>]) -> Rays<'_> {
        Rays::Floats(rays)
    }

    fn answers(slots: Slots<'_, Hit<Self>>) -> Answers<'_> {
        Answers::Hits(slots)
    }
}

impl Batched for f64 {
    fn rays(rays: &[Ray<Self>]) -> Rays<'_> {
        Rays::Doubles(rays)
    }

    fn answers(slots: Slots<'_, Hit<Self>>) -> Answers<'_> {
        Answers::DoubleHits(slots)
    }
}

/// The queries in either precision, as Rust's and C's calls share them.
impl Mesh {
    #[cfg(feature = "capi")]
    #[inline(always)]
    pub(crate) fn nearest_into<T: Precision>(
        &self,
        ray: &Ray<T>,
        hit: &mut MaybeUninit<Hit<T>>,
    ) -> bool {
        trace::nearest_into(&*self.data, ray, None, hit)
    }

    #[inline(always)]
    pub(crate) fn any<T: Precision>(&self, ray: &Ray<T>) -> bool {
        trace::any(&*self.data, ray, None)
    }

    pub(crate) fn all<T: Precision>(
        &self,
        ray: &Ray<T>,
        hits: &mut [MaybeUninit<Hit<T>>],
    ) -> usize {
        trace::all(&*self.data, T::erased(ray), &mut None, hits)
    }

    pub(crate) fn nearest_if<T: Precision>(
        &self,
        ray: &Ray<T>,
        accept: &mut dyn FnMut(&Hit<T>) -> bool,
    ) -> Option<Hit<T>> {
        trace::nearest(&*self.data, ray, Some(&mut |hit, _| accept(hit)))
    }

    pub(crate) fn any_if<T: Precision>(
        &self,
        ray: &Ray<T>,
        accept: &mut dyn FnMut(&Hit<T>) -> bool,
    ) -> bool {
        trace::any(&*self.data, ray, Some(&mut |hit, _| accept(hit)))
    }

    #[cfg(feature = "capi")]
    pub(crate) fn nearest_many<T: Batched>(
        &self,
        rays: &[Ray<T>],
        hits: &mut [MaybeUninit<Hit<T>>],
    ) -> usize {
        trace_many(
            &*self.data,
            T::rays(rays),
            &mut None,
            T::answers(Slots::Plain(hits)),
        )
    }

    pub(crate) fn any_many<T: Batched>(
        &self,
        rays: &[Ray<T>],
        occluded: &mut [MaybeUninit<bool>],
    ) -> usize {
        trace_many(
            &*self.data,
            T::rays(rays),
            &mut None,
            Answers::Occluded(occluded),
        )
    }

    fn optional_many<T: Batched>(&self, rays: &[Ray<T>], hits: &mut [Option<Hit<T>>]) -> usize {
        assert_eq!(rays.len(), hits.len(), "one hit for each ray");
        trace_many(
            &*self.data,
            T::rays(rays),
            &mut None,
            T::answers(Slots::Optional(hits)),
        )
    }

    fn bool_many<T: Batched>(&self, rays: &[Ray<T>], occluded: &mut [bool]) -> usize {
        assert_eq!(rays.len(), occluded.len(), "one answer for each ray");
        self.any_many(rays, as_slots(occluded))
    }
}

impl Sealed for Mesh {}

impl Intersect<f32> for Mesh {
    fn intersect(&self, ray: &Ray) -> Option<Hit> {
        trace::nearest(&*self.data, ray, None)
    }

    fn occluded(&self, ray: &Ray) -> bool {
        self.any(ray)
    }

    fn intersect_all(&self, ray: &Ray, hits: &mut [Hit]) -> usize {
        self.all(ray, as_slots(hits))
    }
}

impl Mesh {
    /// The nearest hit that `accept` agrees to, for alpha tests and masks. It sees candidates in
    /// any order, each at most once.
    pub fn intersect_if(&self, ray: &Ray, mut accept: impl FnMut(&Hit) -> bool) -> Option<Hit> {
        self.nearest_if(ray, &mut accept)
    }

    /// Whether there is a hit that `accept` agrees to. It sees each candidate at most once.
    pub fn occluded_if(&self, ray: &Ray, mut accept: impl FnMut(&Hit) -> bool) -> bool {
        self.any_if(ray, &mut accept)
    }

    /// Writes each ray's nearest hit, and returns how many rays hit. The verdicts and ids are those
    /// of single calls. From a few dozen rays on it is faster than those, and fastest where each 64
    /// rays in a row are alike, as those of a camera's tile of 8 by 8 pixels are.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn intersect_many(&self, rays: &[Ray], hits: &mut [Option<Hit>]) -> usize {
        self.optional_many(rays, hits)
    }

    /// Writes whether each ray has any hit, and returns how many have.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn occluded_many(&self, rays: &[Ray], occluded: &mut [bool]) -> usize {
        self.bool_many(rays, occluded)
    }
}

/// The same queries for rays in doubles. A mesh of either precision answers both kinds exactly.
/// They have names of their own so that the float literals in a call above stay floats.
impl Mesh {
    /// As [`Intersect::intersect`].
    pub fn intersect_d(&self, ray: &Ray<f64>) -> Option<Hit<f64>> {
        trace::nearest(&*self.data, ray, None)
    }

    /// As [`Intersect::occluded`].
    pub fn occluded_d(&self, ray: &Ray<f64>) -> bool {
        self.any(ray)
    }

    /// As [`Intersect::intersect_all`].
    pub fn intersect_all_d(&self, ray: &Ray<f64>, hits: &mut [Hit<f64>]) -> usize {
        self.all(ray, as_slots(hits))
    }

    /// As [`Self::intersect_if`].
    pub fn intersect_if_d(
        &self,
        ray: &Ray<f64>,
        mut accept: impl FnMut(&Hit<f64>) -> bool,
    ) -> Option<Hit<f64>> {
        self.nearest_if(ray, &mut accept)
    }

    /// As [`Self::occluded_if`].
    pub fn occluded_if_d(&self, ray: &Ray<f64>, mut accept: impl FnMut(&Hit<f64>) -> bool) -> bool {
        self.any_if(ray, &mut accept)
    }

    /// As [`Self::intersect_many`].
    pub fn intersect_many_d(&self, rays: &[Ray<f64>], hits: &mut [Option<Hit<f64>>]) -> usize {
        self.optional_many(rays, hits)
    }

    /// As [`Self::occluded_many`].
    pub fn occluded_many_d(&self, rays: &[Ray<f64>], occluded: &mut [bool]) -> usize {
        self.bool_many(rays, occluded)
    }
}
