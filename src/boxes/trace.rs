//! A ray through the caller's boxes.

use super::{BoxLeaf, Bvh, Visit};
use crate::bvh::{LeafRef, SlabRay};
use crate::ray::{Entry, SpaceRay, TMap, TrueRay};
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
    // The end of the range, as the caller has left it.
    let (mut end, mut has_stopped) = (given.t_max, false);
    // It says whether the query has ended: the caller has stopped it, or left no range.
    let mut visit = inlined!(|&BoxLeaf { index }: &BoxLeaf, t_max: &mut f32, map: TMap| {
        if index == NO_ID || ray.skipped().contains(&index) {
            return false;
        }
        let mut lowered = end;
        has_stopped = visit(index, &mut lowered).is_break();
        if lowered < end {
            end = lowered;
            *t_max = min(max(map.after(end.widen()), 0.0) as f32, *t_max);
            return has_stopped || end.widen() < ray.t_min;
        }
        has_stopped
    });
    let SpaceRay { rounded, map, .. } = match bvh.space.plain(isa, given, &ray) {
        Some(plain) => plain,
        None => match bvh.space.enter(isa, &ray) {
            Entry::Miss => return false,
            Entry::BruteForce => {
                // With no traversal, there is no rounded `t_max` to lower.
                let mut leaves = bvh.boxes.leaves().iter();
                return leaves.any(|leaf| visit(leaf, &mut 0.0, TMap::default())) && has_stopped;
            }
            Entry::Rounded(entered) => entered,
        },
    };
    let visit = inlined!(|leaf: LeafRef<'_, BoxLeaf>, t_max: &mut f32| visit(&leaf, t_max, map));
    tree.trace::<I, false>(&SlabRay::new::<I>(&rounded), &mut { rounded.t_max }, visit);
    has_stopped
}
