//! The binary tree of each part, which one task builds.

use std::cmp::Reverse;

use super::binary::{Binary, Forks, Link, Parent};
use super::reference::{Bounds, Meter};
use super::sah::Cost;
use super::top::{Set, slices};
use super::{Settings, has_room, morton, reinsert, sah};
use crate::Build;
use crate::Result;
use crate::bvh::topology::MAX_DEPTH;
use crate::memory::{collected, reserved};
use crate::simd::Isa;

/// A tree for each part, in the parts' order.
pub(super) fn build_all(
    references: &mut [Bounds],
    parts: &[Set],
    settings: Settings,
    meter: Meter,
    build: &Build<'_>,
) -> Result<Vec<Binary>> {
    let mut order = collected(0..parts.len())?;
    order.sort_unstable_by_key(|&index| parts[index].range.start);
    let slices = slices(
        references,
        order.iter().map(|&index| parts[index].range.clone()),
    );
    let mut jobs = collected(order.iter().copied().zip(slices))?;
    // Threads that take tasks in order then finish together.
    jobs.sort_unstable_by_key(|(_, references)| Reverse(references.len()));
    let mut trees = build.map(jobs, |(index, references)| {
        Ok((
            index,
            build_one(references, &parts[index], settings, meter)?,
        ))
    })?;
    trees.sort_unstable_by_key(|(index, _)| *index);
    collected(trees.into_iter().map(|(_, tree)| tree))
}

fn build_one(
    references: &mut [Bounds],
    set: &Set,
    settings: Settings,
    meter: Meter,
) -> Result<Binary> {
    let mut sorted;
    let (references, codes) = if settings.morton {
        sorted = morton::sorted(references)?;
        (&mut sorted.0[..], &sorted.1[..])
    } else {
        (references, &[][..])
    };
    let all = &mut *references;
    let tree = dispatch!(|isa| divide(isa, all, codes, set.depth, settings.cost))?;
    let tree = reinsert::improved(
        tree,
        references,
        meter,
        settings.passes,
        MAX_DEPTH - set.depth,
    )?;
    Binary::new(tree, references, &[], meter)
}

/// A run of references that waits for its split.
#[derive(Clone, Copy, Default)]
struct Run {
    first: usize,
    count: usize,
    depth: usize,
    parent: Parent,
}

/// `codes` are the references' Morton codes, or empty.
#[inline(always)]
fn divide<I: Isa>(
    isa: I,
    references: &mut [Bounds],
    codes: &[u32],
    depth: usize,
    cost: Cost,
) -> Result<Forks> {
    let (count, leaf_size) = (references.len(), cost.leaf_size);
    let mut tree = Forks {
        root: Link::default(),
        forks: reserved((count + count / 4) / leaf_size)?,
    };
    let (mut waiting, mut height) = ([Run::default(); MAX_DEPTH], 0);
    let mut run = Run {
        first: 0,
        count,
        depth,
        parent: None,
    };
    loop {
        let Run {
            first,
            count,
            depth,
            parent,
        } = run;
        if count <= leaf_size {
            tree.link(
                parent,
                Link::Leaf {
                    first: first as u32,
                    count: count as u8,
                },
            );
            if height == 0 {
                return Ok(tree);
            }
            height -= 1;
            run = waiting[height];
            continue;
        }
        let own = &mut references[first..first + count];
        let middle = if !has_room(depth, count) {
            sah::split_evenly(own, leaf_size)
        } else if let Some(codes) = codes.get(first..first + count)
            && let Some(middle) = morton::split(codes, leaf_size)
        {
            middle
        } else {
            outlined!(isa, sah::split::<I>(own, cost))
        };
        let (fork, depth) = (tree.add_fork(parent)?, depth + 1);
        waiting[height] = Run {
            first: first + middle,
            count: count - middle,
            depth,
            parent: Some((fork, 1)),
        };
        height += 1;
        run = Run {
            first,
            count: middle,
            depth,
            parent: Some((fork, 0)),
        };
    }
}
