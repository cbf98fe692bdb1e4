//! From boxes to a topology, in stages that the three qualities share.
//!
//! ```text
//! reference   a box for each primitive                             a task for each chunk
//! top         SAH splits, until each part suits one task           a task for each chunk
//! subtree     SAH splits or a Morton order, and then reinsertion   a task for each part
//! binary      which forks become wide nodes                        a task for each part
//! collapse    the wide nodes' steps                                a task for each subtree
//! ```

mod binary;
mod collapse;
mod grid;
mod morton;
mod reference;
mod reinsert;
mod sah;
mod subtree;
#[cfg(test)]
mod tests;
mod top;

use super::node::WIDTH;
use super::primitives::{MAX_PRIMITIVES, Primitives};
use super::topology::{MAX_DEPTH, MAX_LEAF, Topology};
use crate::options::chunk_size;
use crate::{Build, Quality, Result};
use binary::Binary;
use reference::{IDLE, Meter, Placer};
use sah::Cost;

/// What a quality means for each stage.
#[derive(Clone, Copy)]
struct Settings {
    cost: Cost,
    /// The most references in a part.
    part_size: usize,
    /// The references for each task of the top splits.
    chunk_size: usize,
    /// The top splits bin one reference in this many.
    stride: usize,
    morton: bool,
    /// For each pass of reinsertion, the part of the subtrees that it tries to move.
    passes: &'static [f32],
}

impl Settings {
    fn new(quality: Quality, count: usize, leaf_size: usize) -> Self {
        let concave = quality == Quality::Thorough;
        let balanced = Self {
            cost: Cost { leaf_size, concave },
            part_size: (count / 64).max(1024 * leaf_size),
            chunk_size: chunk_size(count),
            // In a large mesh, the smallest of those sets still gives thousands of samples.
            stride: if count > 500_000 { 5 } else { 1 },
            morton: false,
            passes: &[0.1],
        };
        match quality {
            Quality::Balanced => balanced,
            Quality::Quick => Self {
                part_size: (count / 32).max(8192),
                stride: 17,
                morton: true,
                passes: &[],
                ..balanced
            },
            Quality::Thorough => Self {
                part_size: (count / 64).max(65536),
                stride: 1,
                passes: &[1.0, 1.0, 0.3, 0.1],
                ..balanced
            },
        }
    }
}

/// Whether a set may be split unevenly. If not, halving from here on just stays within the depth.
fn has_room(depth: usize, count: usize) -> bool {
    depth + (count.ilog2() as usize) + 1 < MAX_DEPTH
}

pub(super) fn topology<P: Primitives>(primitives: &P, build: &Build<'_>) -> Result<Topology> {
    const { assert!(P::LEAF_SIZE.is_power_of_two() && P::LEAF_SIZE <= MAX_LEAF) };
    let count = primitives.count();
    assert!(count <= MAX_PRIMITIVES);
    let build = &build.sized(count);
    let settings = Settings::new(build.quality, count, P::LEAF_SIZE);
    let place = |first, places: &mut _| primitives.place(first, places);
    let (top, subtrees) = binary_trees(count, &place, settings, build)?;
    collapse::collapse(&top, &subtrees, count, build)
}

/// The top tree, and those that it links to. The references are freed before the BVH is allocated.
fn binary_trees(
    count: usize,
    place: &Placer<'_>,
    settings: Settings,
    build: &Build<'_>,
) -> Result<(Binary, Vec<Binary>)> {
    let (mut references, spread) = reference::gather(count, place, build)?;
    let meter = Meter::within(&spread.bounds);
    let some_idle = spread.low.to_array()[3] == IDLE && spread.high.to_array()[3] != IDLE;
    let (tree, parts) = top::divide(&mut references, spread, some_idle, settings, build)?;
    let subtrees = subtree::build_all(parts, settings, meter, build)?;
    let mut top = Binary::new(tree, &[], &subtrees, meter)?;
    if some_idle {
        // No query enters the idle side, so it deserves one slot, whatever its area.
        top.shares[0][WIDTH - 1] = 1;
    }
    Ok((top, subtrees))
}
