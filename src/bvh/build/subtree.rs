//! The binary tree of each part, which one task builds.

use std::cmp::Reverse;
use std::ops::Range;

use super::binary::{Binary, Forks, Link, Parent};
use super::reference::{Bounds, Meter};
use super::sah::Cost;
use super::top::Set;
use super::{Settings, has_room, morton, reinsert, sah};
use crate::bvh::topology::MAX_DEPTH;
use crate::memory::collected;
use crate::{Build, Result};

/// A tree for each part, in the parts' order.
pub(super) fn build_all(
    parts: Vec<Set<'_>>,
    settings: Settings,
    meter: Meter,
    build: &Build<'_>,
) -> Result<Vec<Binary>> {
    let mut trees = collected(parts.iter().map(|_| None))?;
    let mut jobs = collected(parts.into_iter().zip(&mut trees))?;
    // Threads that take tasks in order then finish together.
    jobs.sort_unstable_by_key(|(part, _)| Reverse(part.references.len()));
    build.map(jobs, |(part, tree)| {
        build_one(part, settings, meter).map(|built| *tree = Some(built))
    })?;
    collected(trees.into_iter().flatten())
}

fn build_one(part: Set<'_>, settings: Settings, meter: Meter) -> Result<Binary> {
    let (count, cost) = (part.references.len(), settings.cost);
    let mut sorted = (settings.morton.then(|| morton::sorted(part.references))).transpose()?;
    let (references, codes) = match &mut sorted {
        Some((references, codes)) => (&mut references[..], &codes[..]),
        None => (part.references, &[][..]),
    };
    let mut divider = Divider {
        references,
        codes,
        cost,
        tree: Forks::with_capacity((count + count / 4) / cost.leaf_size)?,
    };
    divider.divide(0..count, part.depth, None)?;
    let (tree, max_depth) = (divider.tree, MAX_DEPTH - part.depth);
    let tree = reinsert::improved(tree, references, meter, settings.passes, max_depth)?;
    Binary::new(tree, references, &[], meter)
}

struct Divider<'a> {
    references: &'a mut [Bounds],
    /// The references' Morton codes, or empty.
    codes: &'a [u32],
    cost: Cost,
    tree: Forks,
}

impl Divider<'_> {
    /// Splits a run of the references down to leaves. It recurses at most [`MAX_DEPTH`] deep.
    fn divide(&mut self, run: Range<usize>, depth: usize, parent: Parent) -> Result<()> {
        let leaf_size = self.cost.leaf_size;
        if run.len() <= leaf_size {
            (self.tree).link(parent, Link::Leaf(run.start as u32, run.len() as u8));
            return Ok(());
        }
        let own = &mut self.references[run.clone()];
        let first_side = if !has_room(depth, own.len()) {
            sah::split_evenly(own, leaf_size)
        } else if let Some(codes) = self.codes.get(run.clone())
            && let Some(first_side) = morton::split(codes, leaf_size)
        {
            first_side
        } else {
            sah::split(own, self.cost)
        };
        let (fork, middle) = (self.tree.add_fork(parent)?, run.start + first_side);
        self.divide(run.start..middle, depth + 1, Some((fork, 0)))?;
        self.divide(middle..run.end, depth + 1, Some((fork, 1)))
    }
}
