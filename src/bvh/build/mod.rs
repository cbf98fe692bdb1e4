//! From boxes to a topology: a binary tree first, which is then collapsed into a wide one.

mod binary;
mod collapse;
mod split;

use super::line::lines_of;
use super::topology::{MAX_LEAF, Topology};
use super::{Build, MAX_DEPTH, MAX_PRIMITIVES, Primitives};
use crate::Result;
use crate::memory::{Pages, TryGrow};
use binary::{Binary, Fork, Link};
use split::{Bounds, split, split_evenly};

pub(super) fn topology<P: Primitives>(primitives: &P, build: &Build<'_>) -> Result<Topology> {
    const { assert!(P::LEAF_SIZE.is_power_of_two() && P::LEAF_SIZE <= MAX_LEAF) };
    let count = primitives.count();
    assert!(count <= MAX_PRIMITIVES);
    let (mut boxes, mut idle) = (Pages::with_capacity(count)?, Vec::new());
    for number in 0..count {
        let place = primitives.place(number);
        let bounds = Bounds::new(place.bounds, number as u32);
        if place.idle {
            idle.try_push(bounds)?
        } else {
            boxes.push(bounds)
        }
    }
    let live = boxes.len();
    boxes.extend(idle);
    let mut forks = Vec::new();
    let root = divide(
        &mut boxes,
        0,
        live % count.max(1),
        0,
        P::LEAF_SIZE,
        &mut forks,
    )?
    .0;
    let mut numbers = crate::memory::reserved(count)?;
    numbers.extend(boxes.iter().map(Bounds::number));
    drop(boxes);
    let top = Binary::new(root, forks, numbers, &[])?;
    collapse::collapse(&top, &[], count, lines_of::<P::Leaf>(), build)
}

/// Recurses at most [`MAX_DEPTH`] deep. It splits at `middle`, unless that is 0.
fn divide(
    boxes: &mut [Bounds],
    first: usize,
    middle: usize,
    depth: usize,
    leaf_size: usize,
    forks: &mut Vec<Fork>,
) -> Result<(Link, Bounds)> {
    if boxes.len() <= leaf_size {
        let (first, count) = (first as u32, boxes.len() as u8);
        return Ok((Link::Leaf { first, count }, Bounds::of_all(boxes)));
    }
    // Halving from here on would just stay within the depth.
    let has_room = depth + (boxes.len().ilog2() as usize) + 1 < MAX_DEPTH;
    let middle = match middle {
        0 if has_room => split(boxes, leaf_size),
        0 => split_evenly(boxes, leaf_size),
        _ => middle,
    };
    let (left, right) = boxes.split_at_mut(middle);
    let left = divide(left, first, 0, depth + 1, leaf_size, forks)?;
    let right = divide(right, first + middle, 0, depth + 1, leaf_size, forks)?;
    let bounds = left.1.union(right.1);
    forks.try_push(Fork::new([left.0, right.0], bounds.area()))?;
    Ok((Link::Fork(forks.len() as u32 - 1), bounds))
}
