//! Rays against a mesh.

use super::Mesh;
use super::bundle::{self, BUNDLE, Outcome};
use super::traverse::traverse;
use crate::query::{Accepted, All, Any, HitList, Nearest, Sealed};
use crate::{Hit, Intersect, Ray};

/// Bundles to trace ray by ray after one that scattered.
const PAUSE: u32 = 15;

impl Mesh {
    /// The nearest hit that `accept` agrees to, for alpha tests and masks. It sees candidates in
    /// any order, each at most once.
    pub fn intersect_if(&self, ray: &Ray, accept: impl FnMut(&Hit) -> bool) -> Option<Hit> {
        dispatch!(|isa| {
            let nearest = Nearest::new(ray);
            let mut query = Accepted { nearest, accept };
            let _ = traverse(isa, &self.data.bvh, ray, &mut query);
            query.nearest.finish()
        })
    }

    /// Writes each ray's nearest hit, and returns how many rays hit. It is faster than single
    /// calls where neighbouring rays are alike, as a camera's are.
    ///
    /// # Panics
    /// If the slices differ in length.
    pub fn intersect_many(&self, rays: &[Ray], hits: &mut [Option<Hit>]) -> usize {
        assert_eq!(rays.len(), hits.len(), "one hit for each ray");
        self.many(rays, |index, hit| hits[index] = hit)
    }

    #[inline(always)]
    pub(crate) fn nearest(&self, ray: &Ray, found: impl FnOnce(Hit)) -> bool {
        dispatch!(|isa| {
            let mut query = Nearest::new(ray);
            let _ = traverse(isa, &self.data.bvh, ray, &mut query);
            query.finish().map(found).is_some()
        })
    }

    pub(crate) fn all(&self, ray: &Ray, list: impl HitList<f32>) -> usize {
        dispatch!(|isa| {
            let mut query = All::new(list);
            let _ = traverse(isa, &self.data.bvh, ray, &mut query);
            query.finish()
        })
    }

    pub(crate) fn many(&self, rays: &[Ray], mut write: impl FnMut(usize, Option<Hit>)) -> usize {
        let (mut index, mut count) = (0, 0);
        let mut report = |hit: Option<Hit>| {
            write(index, hit);
            (index, count) = (index + 1, count + usize::from(hit.is_some()));
        };
        let mut pause = 0_u32;
        for rays in rays.chunks(BUNDLE) {
            let outcome = match rays.first_chunk() {
                Some(rays) if pause == 0 => {
                    let report = &mut report;
                    dispatch!(|isa| bundle::trace(isa, &self.data.bvh, rays, report))
                }
                _ => Outcome::Refused,
            };
            pause = pause.saturating_sub(1);
            match outcome {
                Outcome::Refused => rays.iter().for_each(|ray| {
                    if !self.nearest(ray, |hit| report(Some(hit))) {
                        report(None);
                    }
                }),
                Outcome::Scattered => pause = PAUSE,
                Outcome::Paid => {}
            }
        }
        count
    }
}

impl Sealed for Mesh {}

impl Intersect<f32> for Mesh {
    fn intersect(&self, ray: &Ray) -> Option<Hit> {
        let mut best = None;
        self.nearest(ray, |hit| best = Some(hit));
        best
    }

    fn occluded(&self, ray: &Ray) -> bool {
        dispatch!(|isa| traverse(isa, &self.data.bvh, ray, &mut Any).is_break())
    }

    fn intersect_all(&self, ray: &Ray, hits: &mut [Hit]) -> usize {
        self.all(ray, (hits, 0))
    }
}
