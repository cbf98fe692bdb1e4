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
use crate::Build;
use crate::Result;
use crate::memory::{TryGrow, boxed, collected, reserved};
use crate::simd::Isa;

/// A run of the references, and its place in the tree.
pub(super) struct Set<'a> {
    pub(super) references: &'a mut [Bounds],
    pub(super) spread: Spread,
    /// The forks above it.
    pub(super) depth: usize,
    pub(super) parent: Parent,
}

/// Splits sets until each part suits one task. Returns those parts, to which the tree's ends link.
pub(super) fn divide<'a>(
    mut level: Vec<Set<'a>>,
    tree: &mut Forks,
    settings: Settings,
    build: &Build<'_>,
) -> Result<Vec<Set<'a>>> {
    let mut parts = Vec::new();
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
        level = split(sets, &cuts, tree, settings, build)?;
    }
    Ok(parts)
}

/// Gives each set a fork, and returns their sides. A set that its cut doesn't part is halved.
pub(super) fn split<'a>(
    mut sets: Vec<Set<'a>>,
    cuts: &[Option<Cut>],
    tree: &mut Forks,
    settings: Settings,
    build: &Build<'_>,
) -> Result<Vec<Set<'a>>> {
    let partings = partition(&mut sets, cuts, settings, build)?;
    let mut sides = reserved(2 * sets.len())?;
    for (set, (mut middle, mut spreads)) in sets.into_iter().zip(partings) {
        if middle == 0 || middle == set.references.len() {
            middle = half(set.references.len(), settings.cost.leaf_size);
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
        let (cut, stride) = (cuts[set], settings.stride);
        Ok((set, dispatch!(|isa| parted(isa, chunk, cut, stride))))
    })?;
    let (mut partings, mut swaps) = (reserved(cuts.len())?, Vec::new());
    for chunks in chunks.chunk_by_mut(|a, b| a.0 == b.0) {
        let first: usize = chunks.iter().map(|(_, sides)| sides[0].0.len()).sum();
        let spreads = |side: usize| chunks.iter().map(move |(_, sides)| sides[side].1);
        let spread = |side| spreads(side).fold(Spread::EMPTY, Spread::union);
        partings.push((first, [spread(0), spread(1)]));

        // Runs of the first side that lie past the middle, and of the second that lie before it.
        let (mut late, mut early) = (reserved(chunks.len())?, reserved(chunks.len())?);
        let mut passed = 0;
        for (_, [(left, _), (right, _)]) in chunks {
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
                swaps.try_push((a.split_off_mut(..count), b.split_off_mut(..count)))?;
            } else if a.is_empty() {
                late.pop();
            } else {
                early.pop();
            }
        }
    }
    build.for_each(&mut swaps, |swap| {
        if let (Some(a), Some(b)) = swap {
            a.swap_with_slice(b);
        }
    })?;
    Ok(partings)
}

#[inline(always)]
fn parted<I: Isa>(
    _: I,
    chunk: &mut [Bounds],
    cut: Option<Cut>,
    stride: usize,
) -> [(&mut [Bounds], Spread); 2] {
    let middle = match cut {
        Some(cut) => cut.partition(chunk),
        None => 0,
    };
    let (left, right) = chunk.split_at_mut(middle);
    let first = Spread::sampled::<I>(left, stride);
    let second = Spread::sampled::<I>(right, stride);
    [(left, first), (right, second)]
}
