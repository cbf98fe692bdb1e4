//! A ray through the caller's boxes.

use super::{BoxLeaf, Bvh, Visit};
use crate::bvh::LeafRef;
use crate::bvh::traverse::SlabRay;
use crate::ray::{Entry, SpaceRay, TrueRay};
use crate::real::{Float, max, min};
use crate::simd::Isa;
use crate::{NO_ID, Ray};

pub(super) fn trace(bvh: &Bvh, ray: &Ray, visit: Visit<'_, f32>) -> bool {
    dispatch!(|isa, bvh, ray, visit| trace_in_lanes(isa, bvh, ray, visit))
}

#[inline(always)]
fn trace_in_lanes<I: Isa>(isa: I, bvh: &Bvh, given: &Ray, visit: Visit<'_, f32>) -> bool {
    let (Some(ray), Some(tree)) = (TrueRay::of(given), bvh.boxes.tree()) else {
        return false;
    };
    let mut visitor = Visitor {
        ray: &ray,
        t_max: given.t_max,
        visit,
        has_stopped: false,
    };
    let SpaceRay { rounded, map, .. } = match bvh.space.plain(isa, given, &ray) {
        Some(plain) => plain,
        None => match bvh.space.enter(isa, &ray) {
            Entry::Miss => return false,
            Entry::BruteForce => return visitor.visit_all(bvh.boxes.leaves()),
            Entry::Rounded(entered) => entered,
        },
    };
    let visit = inlined!(|leaf: LeafRef<'_, BoxLeaf>, t_max: &mut f32| {
        let before = visitor.t_max;
        let has_ended = visitor.visit(leaf.index);
        if visitor.t_max < before {
            *t_max = min(max(map.after(visitor.t_max.widen()), 0.0) as f32, *t_max);
        }
        has_ended
    });
    tree.trace::<I, false>(&SlabRay::new::<I>(&rounded), &mut { rounded.t_max }, visit);
    visitor.has_stopped
}

struct Visitor<'a, 'v> {
    ray: &'a TrueRay,
    /// The end of the range, as the caller has left it.
    t_max: f32,
    visit: Visit<'v, f32>,
    has_stopped: bool,
}

impl Visitor<'_, '_> {
    /// Says whether the query has ended: the caller has stopped it, or left no range.
    #[inline(always)]
    fn visit(&mut self, index: u32) -> bool {
        if index == NO_ID || self.ray.skipped().contains(&index) {
            return false;
        }
        let mut t_max = self.t_max;
        self.has_stopped = (self.visit)(index, &mut t_max).is_break();
        if t_max < self.t_max {
            self.t_max = t_max;
            return self.has_stopped || t_max.widen() < self.ray.t_min;
        }
        self.has_stopped
    }

    #[cold]
    #[inline(never)]
    fn visit_all(mut self, leaves: &[BoxLeaf]) -> bool {
        leaves.iter().any(|leaf| self.visit(leaf.index)) && self.has_stopped
    }
}
