//! One ray at a time. Batches also come here with what they can't do in lanes.

use std::mem::MaybeUninit;

use super::instance::WorldRay;
use super::{PlacedMesh, Rows, Target, any_accepted, nearest_accepted};
use crate::NO_ID;
use crate::bvh::trace::{Nodes, SlabRay, traverse};
use crate::bvh::{Bvh, Child};
use crate::packet::{RayLanes, Visitor};
use crate::ray::{
    Accept, AnyRay, Clock, Context, Entry, Location, Options, PreciseRay, Query, RoundedRay, Search,
};
use crate::real::min;
use crate::simd::{Isa, Portable};

/// Traces any ray, and says whether a search for any hit has found one.
#[inline(never)]
pub(super) fn trace<T: Target, const ANY: bool>(
    target: &T,
    search: &mut Search<'_>,
    accept: &mut Accept<'_>,
) -> bool {
    let (ray, precise, options) = match start(Portable, target, search, ANY, accept) {
        Start::Over(found) => return found,
        Start::Rounded(ray, precise, options) => (ray, precise, options),
    };
    let (visitor, root) = (
        Visitor::<ANY> {
            search,
            accept,
            options,
        },
        (target.bvh().nodes(), Child::ROOT),
    );
    // SAFETY: a target's leaves are of the kind that it says.
    unsafe {
        match T::INSTANCED {
            true => below_in_scene(root, (&ray, &WorldRay::new(precise)), visitor, ray.t_max),
            false => below_in_mesh(root, NO_ID, &ray, visitor, ray.t_max),
        }
    }
}

/// The commonest calls, which have no filter. They are compiled for each type of ray, so that all
/// that it doesn't need falls away. Says whether there is a hit, and but for `ANY` writes it.
#[inline(always)]
pub(super) fn trace_unfiltered<T: Target, R: Query, const ANY: bool>(
    target: &T,
    ray: &R,
    hit: &mut MaybeUninit<R::Hit>,
) -> bool {
    dispatch!(|isa, target, ray, hit| {
        let ray = ray.erased();
        let Some((rounded, clock, options)) = enter_quickly(isa, target, ray) else {
            return match ANY {
                true => any_accepted(target, ray, &mut None),
                false => nearest_accepted(target, ray, &mut None, hit),
            };
        };
        let mut search = Search::new(Context {
            clock,
            ..Context::new(ray, 0, target)
        });
        let visitor = Visitor::<ANY> {
            search: &mut search,
            accept: &mut None,
            options,
        };
        let (nodes, t_max) = (target.bvh().nodes(), &mut { rounded.t_max });
        // SAFETY: a target's leaves are of the kind that it says.
        let ended = unsafe {
            if T::INSTANCED {
                let world = WorldRay::new(PreciseRay::of_plain(ray));
                in_scene(isa, nodes, Child::ROOT, (&rounded, &world), visitor, t_max)
            } else {
                in_mesh(isa, (nodes, NO_ID), Child::ROOT, &rounded, visitor, t_max)
            }
        };
        match search.nearest() {
            Some(best) if !ANY => {
                hit.write(search.context.report(target, best));
                true
            }
            _ => ended,
        }
    })
}

#[inline(always)]
fn enter_quickly<I: Isa>(
    _: I,
    target: &impl Target,
    ray: AnyRay<'_>,
) -> Option<(RoundedRay, Clock, Options)> {
    let (rounded, clock) = target.space().enter_quickly::<I>(ray)?;
    Some((rounded, clock, ray.options()?))
}

/// [`in_mesh`], as a function.
///
/// # Safety
/// As for that.
#[inline(always)]
pub(super) unsafe fn below_in_mesh<const ANY: bool>(
    (nodes, from): (Nodes<'_>, Child),
    instance: u32,
    ray: &RoundedRay,
    visitor: Visitor<'_, '_, '_, ANY>,
    t_max: f32,
) -> bool {
    // SAFETY: by the caller's word.
    dispatch_narrow!(|isa| unsafe {
        in_mesh(isa, (nodes, instance), from, ray, visitor, &mut { t_max })
    })
}

/// [`in_scene`], as a function.
///
/// # Safety
/// As for that.
#[inline(always)]
pub(super) unsafe fn below_in_scene<const ANY: bool>(
    (nodes, from): (Nodes<'_>, Child),
    rays: (&RoundedRay, &WorldRay),
    visitor: Visitor<'_, '_, '_, ANY>,
    t_max: f32,
) -> bool {
    // SAFETY: by the caller's word.
    dispatch_narrow!(|isa| unsafe { in_scene(isa, nodes, from, rays, visitor, &mut { t_max }) })
}

pub(super) enum Start {
    /// The search needs no traversal, and has or hasn't ended at a hit.
    Over(bool),
    Rounded(RoundedRay, PreciseRay, Options),
}

/// Rounds a search's ray for a target, and sets its clock.
#[inline(always)]
pub(super) fn start<I: Isa, T: Target>(
    isa: I,
    target: &T,
    search: &mut Search<'_>,
    any: bool,
    accept: &mut Accept<'_>,
) -> Start {
    let ray = search.context.ray;
    if let Some((rounded, clock, options)) = enter_quickly(isa, target, ray) {
        search.context.clock = clock;
        return Start::Rounded(rounded, PreciseRay::of_plain(ray), options);
    }
    let Some(options) = ray.options() else {
        return Start::Over(false);
    };
    match target.space().enter(ray) {
        Entry::Miss => Start::Over(false),
        // SAFETY: a target's leaves are of the kind that it says.
        Entry::Blind => Start::Over(unsafe {
            match T::INSTANCED {
                true => blindly_in_scene(target.bvh(), options, search, any, accept),
                false => blindly_in_mesh((target.bvh(), NO_ID), options, search, any, accept),
            }
        }),
        Entry::Rounded(rounded, precise, clock) => {
            search.context.clock = clock;
            Start::Rounded(rounded, precise, options)
        }
    }
}

/// # Safety
/// The tree is a mesh's, and `from` is its root or comes from one of its nodes.
#[inline(always)]
unsafe fn in_mesh<I: Isa, const ANY: bool>(
    _: I,
    (nodes, instance): (Nodes<'_>, u32),
    from: Child,
    ray: &RoundedRay,
    mut visitor: Visitor<'_, '_, '_, ANY>,
    t_max: &mut f32,
) -> bool {
    let (slab_ray, lanes) = (SlabRay::new::<I>(ray), RayLanes::<I::F32x4>::broadcast(ray));
    // SAFETY: by the caller's word, and the traversal gives only leaves of its tree.
    unsafe {
        traverse::<I, ANY>(
            nodes,
            from,
            &slab_ray,
            t_max,
            inlined!(|leaf: Child, t_max: &mut f32| {
                let packet = (
                    nodes.leaf::<Rows>(leaf),
                    Location::new(instance, leaf.0 as usize),
                );
                visitor.visit((ray, &lanes), packet, u32::MAX, t_max)
            }),
        )
    }
}

/// # Safety
/// The tree is a scene's, and `from` is its root or comes from one of its nodes.
#[inline(always)]
unsafe fn in_scene<I: Isa, const ANY: bool>(
    isa: I,
    nodes: Nodes<'_>,
    from: Child,
    (ray, world): (&RoundedRay, &WorldRay),
    Visitor {
        search,
        accept,
        options,
    }: Visitor<'_, '_, '_, ANY>,
    t_max: &mut f32,
) -> bool {
    // SAFETY: by the caller's word, the traversal gives only leaves of its tree, and those hold meshes.
    unsafe {
        traverse::<I, ANY>(
            nodes,
            from,
            &SlabRay::new::<I>(ray),
            t_max,
            inlined!(|leaf: Child, t_max: &mut f32| {
                let placed = nodes.leaf::<PlacedMesh>(leaf);
                let Some(options) = placed.options(search.context.ray, options) else {
                    return false;
                };
                placed.nodes().prefetch(Child::ROOT);
                let Some(local) = placed.enter(world, ray) else {
                    let ended =
                        blindly_in_mesh((placed.bvh(), leaf.0), options, search, ANY, accept);
                    *t_max = min(search.t_max() as f32, *t_max);
                    return ended;
                };
                let visitor = Visitor::<ANY> {
                    search,
                    accept,
                    options,
                };
                in_mesh(
                    isa,
                    (placed.nodes(), leaf.0),
                    Child::ROOT,
                    &local,
                    visitor,
                    t_max,
                )
            }),
        )
    }
}

/// Judges every triangle exactly.
///
/// # Safety
/// The tree is a mesh's.
#[cold]
#[inline(never)]
pub(super) unsafe fn blindly_in_mesh(
    (bvh, instance): (&Bvh, u32),
    options: Options,
    search: &mut Search<'_>,
    any: bool,
    accept: &mut Accept<'_>,
) -> bool {
    bvh.leaves().any(|leaf| {
        // SAFETY: by the caller's word.
        let rows = unsafe { bvh.nodes().leaf::<Rows>(leaf) };
        let counts = |lane: &usize| rows.is_used(*lane) && !options.skips(rows.id(*lane));
        let lanes = (0..4)
            .filter(counts)
            .fold(0, |lanes, lane| lanes | 1 << lane);
        search.decide(Location::new(instance, leaf.0 as usize), lanes, any, accept)
    })
}

/// # Safety
/// The tree is a scene's.
#[cold]
#[inline(never)]
unsafe fn blindly_in_scene(
    bvh: &Bvh,
    options: Options,
    search: &mut Search<'_>,
    any: bool,
    accept: &mut Accept<'_>,
) -> bool {
    // SAFETY: by the caller's word, and a scene's leaves hold meshes.
    bvh.leaves().any(|leaf| unsafe {
        let placed = bvh.nodes().leaf::<PlacedMesh>(leaf);
        let options = placed.options(search.context.ray, options);
        options.is_some_and(|options| {
            blindly_in_mesh((placed.bvh(), leaf.0), options, search, any, accept)
        })
    })
}
