//! The top of the binary tree, whose sets are too large for one task each.
//!
//! All the sets of a level are split together. Tasks bin their chunks, then partition them in
//! place, and then swap the runs that lie on the wrong side of their set's middle.

use std::mem::take;
use std::ops::Range;

use super::binary::{Forks, Link, Parent};
use super::grid::Cut;
use super::reference::{Bounds, Spread};
use super::sah::{Bins, half};
use super::{Settings, has_room};
use crate::Build;
use crate::Result;
use crate::memory::{TryGrow, collected, reserved};
use crate::options::chunk_size;
use crate::simd::Isa;

/// A run of the references.
pub(super) struct Set {
    pub(super) range: Range<usize>,
    pub(super) spread: Spread,
    /// The forks above it.
    pub(super) depth: usize,
}

/// Splits sets, which are in order, until each part suits one task. Returns those parts, to which
/// the tree's ends link.
pub(super) fn divide(
    references: &mut [Bounds],
    mut level: Vec<(Set, Parent)>,
    tree: &mut Forks,
    settings: Settings,
    build: &Build<'_>,
) -> Result<Vec<Set>> {
    let mut parts = Vec::new();
    loop {
        let (mut sets, mut forks) = (reserved(level.len())?, reserved(level.len())?);
        for (set, parent) in level {
            if set.range.len() > settings.part_size && has_room(set.depth, set.range.len()) {
                forks.push(tree.add_fork(parent)?);
                sets.push(set);
            } else {
                tree.link(parent, Link::Subtree(parts.len() as u32));
                parts.try_push(set)?;
            }
        }
        if sets.is_empty() {
            return Ok(parts);
        }
        let cuts = choose(references, &sets, settings, build)?;
        let sides = partition(references, &sets, &cuts, settings.stride, build)?;
        level = reserved(2 * sets.len())?;
        for (mut sides, fork) in sides.into_iter().zip(forks) {
            if sides.iter().any(|side| side.range.is_empty()) {
                let spread = sides[0].spread.union(sides[1].spread);
                let (start, end) = (sides[0].range.start, sides[1].range.end);
                let middle = start + half(end - start, settings.cost.leaf_size);
                (sides[0].range.end, sides[1].range.start) = (middle, middle);
                (sides[0].spread, sides[1].spread) = (spread, spread);
            }
            level.extend(sides.into_iter().zip([Some((fork, 0)), Some((fork, 1))]));
        }
    }
}

/// The references of each set, which must be in order.
pub(super) fn slices(
    mut references: &mut [Bounds],
    sets: impl IntoIterator<Item = Range<usize>>,
) -> impl Iterator<Item = &mut [Bounds]> {
    let mut passed = 0;
    sets.into_iter().map(move |range| {
        let own;
        (own, references) = take(&mut references)[range.start - passed..].split_at_mut(range.len());
        passed = range.end;
        own
    })
}

/// Each chunk of each set, under its set's index.
fn chunks<'a>(
    references: &'a mut [Bounds],
    sets: &[Set],
) -> impl Iterator<Item = (usize, &'a mut [Bounds])> {
    let size = chunk_size(references.len());
    let slices = slices(references, sets.iter().map(|set| set.range.clone()));
    slices
        .enumerate()
        .flat_map(move |(index, set)| set.chunks_mut(size).map(move |chunk| (index, chunk)))
}

/// `None` for a set whose references all lie at one place.
fn choose(
    references: &mut [Bounds],
    sets: &[Set],
    settings: Settings,
    build: &Build<'_>,
) -> Result<Vec<Option<Cut>>> {
    let chunks = collected(chunks(references, sets))?;
    let mut jobs = collected(
        chunks
            .into_iter()
            .map(|(set, chunk)| (set, chunk, Vec::new())),
    )?;
    for (_, _, bins) in &mut jobs {
        // Room that the task is the first to touch.
        *bins = reserved(1)?;
    }
    build.for_each(&mut jobs, |(set, chunk, bins)| {
        let spread = &sets[*set].spread;
        bins.push(dispatch!(|isa| binned(isa, chunk, spread, settings.stride)));
    })?;
    build.map(jobs.chunk_by_mut(|a, b| a.0 == b.0), |jobs| {
        let spread = &sets[jobs[0].0].spread;
        let all = jobs.iter_mut().flat_map(|job| &mut job.2);
        Ok(dispatch!(|isa| best_of(
            isa,
            all,
            spread,
            settings.cost.leaf_size
        )))
    })
}

#[inline(always)]
fn binned<I: Isa>(_: I, chunk: &[Bounds], spread: &Spread, stride: usize) -> Bins {
    let mut bins = Bins::new(spread);
    bins.add::<I>(chunk, stride);
    bins
}

#[inline(always)]
fn best_of<'a, I: Isa>(
    _: I,
    mut all: impl Iterator<Item = &'a mut Bins>,
    spread: &Spread,
    leaf_size: usize,
) -> Option<Cut> {
    let total = all.next()?;
    for bins in all {
        total.merge::<I>(bins);
    }
    total.best::<I>(spread, leaf_size)
}

/// The two sides of each set. Without a cut, the first is empty. Their spreads are those of one
/// reference in each `stride`.
pub(super) fn partition(
    references: &mut [Bounds],
    sets: &[Set],
    cuts: &[Option<Cut>],
    stride: usize,
    build: &Build<'_>,
) -> Result<Vec<[Set; 2]>> {
    let mut chunks = build.map(chunks(references, sets), |(set, chunk)| {
        let cut = cuts[set];
        Ok((set, dispatch!(|isa| parted(isa, chunk, cut, stride))))
    })?;
    let (mut sides, mut swaps) = (reserved(sets.len())?, Vec::new());
    for (set, chunks) in sets.iter().zip(chunks.chunk_by_mut(|a, b| a.0 == b.0)) {
        let first: usize = chunks.iter().map(|(_, sides)| sides[0].0.len()).sum();
        let middle = set.range.start + first;
        let side = |index: usize, range| Set {
            range,
            spread: chunks
                .iter()
                .fold(Spread::EMPTY, |all, (_, sides)| all.union(sides[index].1)),
            depth: set.depth + 1,
        };
        sides.push([
            side(0, set.range.start..middle),
            side(1, middle..set.range.end),
        ]);

        // Runs of the first side that lie past the middle, and of the second that lie before it.
        let (mut late, mut early, mut passed) =
            (reserved(chunks.len())?, reserved(chunks.len())?, 0);
        for (_, [(left, _), (right, _)]) in chunks {
            let (left, right) = (take(left), take(right));
            let before = |passed: usize, len: usize| first.saturating_sub(passed).min(len);
            let (stays, moves) = (
                before(passed, left.len()),
                before(passed + left.len(), right.len()),
            );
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
    Ok(sides)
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
    let spreads = [
        Spread::sampled::<I>(left, stride),
        Spread::sampled::<I>(right, stride),
    ];
    [(left, spreads[0]), (right, spreads[1])]
}
