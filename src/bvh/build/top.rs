//! The top of the binary tree, whose sets are too large for one task each.
//!
//! All the sets of a level are split together. Tasks bin their chunks, then partition them in
//! place, and then swap the runs that lie on the wrong side of their set's middle.

use std::mem::take;

use super::binary::{Forks, Link, Parent};
use super::grid::Cut;
use super::reference::{Bounds, Spread};
use super::sah::{Bins, half};
use super::{Settings, has_room};
use crate::memory::{TryGrow, boxed, collected, reserved};
use crate::{Build, Result};

/// A run of the references, and its place in the tree.
pub(super) struct Set<'a> {
    pub(super) references: &'a mut [Bounds],
    pub(super) spread: Spread,
    /// The forks above it.
    pub(super) depth: usize,
    pub(super) parent: Parent,
}

/// Splits the references until each part suits one task, the idle ones off first if it `parts_idle`.
/// Returns the tree, and the parts to which its ends link.
pub(super) fn divide<'a>(
    references: &'a mut [Bounds],
    spread: Spread,
    parts_idle: bool,
    settings: Settings,
    build: &Build<'_>,
) -> Result<(Forks, Vec<Set<'a>>)> {
    let (mut tree, mut parts) = (Forks::default(), Vec::new());
    let mut level = collected([Set {
        references,
        spread,
        depth: 0,
        parent: None,
    }])?;
    if parts_idle {
        let (stride, cuts) = (1, [Some(Cut::of_idle())]);
        let partings = partition(&mut level, &cuts, Settings { stride, ..settings }, build)?;
        level = split(level, partings, &mut tree, settings.cost.leaf_size)?;
    }
    while !level.is_empty() {
        let mut sets = reserved(level.len())?;
        for set in level {
            let count = set.references.len();
            if count > settings.part_size && has_room(set.depth, count) {
                sets.push(set);
            } else {
                tree.link(set.parent, Link::Subtree(parts.len() as u32));
                parts.try_push(set)?;
            }
        }
        let cuts = choose(&mut sets, settings, build)?;
        let partings = partition(&mut sets, &cuts, settings, build)?;
        level = split(sets, partings, &mut tree, settings.cost.leaf_size)?;
    }
    Ok((tree, parts))
}

/// Gives each set a fork, and returns their sides. A set that its cut doesn't part is halved.
fn split<'a>(
    sets: Vec<Set<'a>>,
    partings: Vec<(usize, [Spread; 2])>,
    tree: &mut Forks,
    leaf_size: usize,
) -> Result<Vec<Set<'a>>> {
    let mut sides = reserved(2 * sets.len())?;
    for (set, (mut middle, mut spreads)) in sets.into_iter().zip(partings) {
        if middle == 0 || middle == set.references.len() {
            middle = half(set.references.len(), leaf_size);
            spreads = [spreads[0].union(spreads[1]); 2];
        }
        let (first, second) = set.references.split_at_mut(middle);
        let fork = tree.add_fork(set.parent)?;
        sides.extend([(0, first), (1, second)].map(|(side, references)| Set {
            references,
            spread: spreads[usize::from(side)],
            depth: set.depth + 1,
            parent: Some((fork, side)),
        }));
    }
    Ok(sides)
}

/// Each chunk of each set, under its set's index.
fn chunks<'a>(sets: &'a mut [Set<'_>], size: usize) -> Result<Vec<(usize, &'a mut [Bounds])>> {
    let mut chunks = Vec::new();
    for (index, set) in sets.iter_mut().enumerate() {
        chunks.try_extend(set.references.chunks_mut(size).map(|chunk| (index, chunk)))?;
    }
    Ok(chunks)
}

/// `None` for a set whose references all lie at one place.
fn choose(sets: &mut [Set<'_>], settings: Settings, build: &Build<'_>) -> Result<Vec<Option<Cut>>> {
    let spreads = collected(sets.iter().map(|set| set.spread))?;
    let mut all = build.map(chunks(sets, settings.chunk_size)?, |(set, chunk)| {
        let mut bins: Box<Bins> = boxed(Bins::new(&spreads[set]))?;
        let own = &mut *bins;
        dispatch_narrow!(|isa| own.add(isa, chunk, settings.stride));
        Ok((set, bins))
    })?;
    build.map(all.chunk_by_mut(|a, b| a.0 == b.0), |chunks| {
        let [(set, total), others @ ..] = chunks else {
            return Ok(None);
        };
        let (spread, leaf_size) = (&spreads[*set], settings.cost.leaf_size);
        Ok(dispatch_narrow!(|isa| {
            for (_, bins) in others {
                total.merge(isa, bins);
            }
            total.best(isa, spread, leaf_size)
        }))
    })
}

/// Puts the first side of each set first. Returns its size, which is 0 without a cut, and the spreads
/// of a sample of each side.
fn partition(
    sets: &mut [Set<'_>],
    cuts: &[Option<Cut>],
    settings: Settings,
    build: &Build<'_>,
) -> Result<Vec<(usize, [Spread; 2])>> {
    let mut chunks = build.map(chunks(sets, settings.chunk_size)?, |(set, chunk)| {
        let middle = match (cuts[set], &mut *chunk) {
            (Some(cut), chunk) => dispatch!(|isa| cut.partition(chunk)),
            (None, _) => 0,
        };
        let sides = <[_; 2]>::from(chunk.split_at_mut(middle));
        let sample = |side: &[Bounds]| dispatch!(|isa| Spread::sampled(isa, side, settings.stride));
        Ok((set, sides.map(|side| (sample(side), side))))
    })?;
    let (mut partings, mut swaps) = (reserved(cuts.len())?, Vec::new());
    for chunks in chunks.chunk_by_mut(|a, b| a.0 == b.0) {
        let first: usize = chunks.iter().map(|(_, sides)| sides[0].1.len()).sum();
        let spreads = |side: usize| chunks.iter().map(move |(_, sides)| sides[side].0);
        let spread = |side| spreads(side).fold(Spread::EMPTY, Spread::union);
        partings.push((first, [spread(0), spread(1)]));

        // Runs of the first side that lie past the middle, and of the second that lie before it.
        let (mut late, mut early) = (reserved(chunks.len())?, reserved(chunks.len())?);
        let mut passed = 0;
        for (_, [(_, left), (_, right)]) in chunks {
            let (left, right) = (take(left), take(right));
            let before = |passed: usize, len: usize| first.saturating_sub(passed).min(len);
            let stays = before(passed, left.len());
            let moves = before(passed + left.len(), right.len());
            passed += left.len() + right.len();
            late.push(&mut left[stays..]);
            early.push(&mut right[..moves]);
        }
        while let (Some(a), Some(b)) = (late.last_mut(), early.last_mut()) {
            let count = a.len().min(b.len());
            if count > 0 {
                swaps.try_extend(a.split_off_mut(..count).zip(b.split_off_mut(..count)))?;
            } else if a.is_empty() {
                late.pop();
            } else {
                early.pop();
            }
        }
    }
    build.run(&mut swaps, |(a, b)| a.swap_with_slice(b))?;
    Ok(partings)
}
