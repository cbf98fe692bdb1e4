//! An outline with its index: how it is built and laid out.

use super::bounds::{Bounds, WIDTH};
use super::edges::{Edge, Leaf, compare_points};
use super::grid::Grid;
use super::seams::{Seam, Seams};
use super::tree::BoxTree;
use super::{Point, ShapeKind, hilbert};
use crate::Result;
use crate::memory::{self, TryGrow};

/// Edges stay in the order of their part, which keeps neighbours together with no sorting. The
/// parts follow a Hilbert curve.
pub(super) struct Indexed {
    pub(super) kind: ShapeKind,
    pub(super) tree: BoxTree,
    pub(super) leaves: Vec<Leaf>,
    /// The number of each part's first edge, and a tree over each eight of their first points.
    pub(super) starts: Vec<usize>,
    pub(super) start_tree: BoxTree,
    /// The boundary of lines, sorted by [`compare_points`].
    pub(super) ends: Vec<Point>,
    /// Only an area has these two.
    pub(super) seams: Seams,
    pub(super) grid: Option<Grid>,
}

/// A part's edges, without those that repeated points make. A part of one point has one.
#[inline(always)]
fn for_each_edge(kind: ShapeKind, part: &[Point], mut visit: impl FnMut(Edge)) {
    let (first, last) = (part[0], part[part.len() - 1]);
    let mut is_point = true;
    for (&from, &to) in part.iter().zip(&part[1..]) {
        if (from[0] != to[0]) | (from[1] != to[1]) {
            visit(Edge { from, to });
            is_point = false;
        }
    }
    if is_point || kind == ShapeKind::Area && last != first {
        let (from, to) = (last, first);
        visit(Edge { from, to });
    }
}

/// The parts along a Hilbert curve, if they are enough for their order to matter.
fn in_order(parts: Vec<&[Point]>) -> Result<Vec<&[Point]>> {
    if parts.len() <= WIDTH {
        return Ok(parts);
    }
    let boxes = memory::collected(parts.iter().map(|part| Bounds::of(part)))?;
    let order = hilbert::order(&boxes)?;
    memory::collected(order.iter().map(|&part| parts[part as usize]))
}

/// The seam before each leaf.
fn seams_before(leaves: &[Leaf], starts: &[usize]) -> Result<Vec<Seam>> {
    let mut part = 0;
    memory::collected(leaves.iter().enumerate().map(|(index, leaf)| {
        while starts
            .get(part + 1)
            .is_some_and(|&next| next <= index * WIDTH)
        {
            part += 1;
        }
        [leaf.get(0).from[1], edge_at(leaves, starts[part]).from[1]]
    }))
}

#[inline(always)]
pub(super) fn edge_at(leaves: &[Leaf], index: usize) -> Edge {
    leaves[index / WIDTH].get(index % WIDTH)
}

/// The points at which an odd number of parts end.
fn odd_ends(parts: &[&[Point]]) -> Result<Vec<Point>> {
    let mut ends = memory::reserved(2 * parts.len())?;
    for part in parts {
        ends.try_extend([part[0], part[part.len() - 1]])?;
    }
    ends.sort_unstable_by(compare_points);
    let odd = || {
        ends.chunk_by(|a, b| a == b)
            .filter(|same| same.len() % 2 == 1)
    };
    let mut kept = memory::reserved(odd().count())?;
    kept.try_extend(odd().map(|same| same[0]))?;
    Ok(kept)
}

impl Indexed {
    /// All coordinates are within the limit.
    pub(super) fn new(kind: ShapeKind, parts: &[impl AsRef<[Point]>]) -> Result<Self> {
        let longest = if kind == ShapeKind::Points {
            1
        } else {
            usize::MAX
        };
        let runs = parts.iter().flat_map(|part| part.as_ref().chunks(longest));
        Self::of_runs(kind, &in_order(memory::collected(runs)?)?)
    }

    /// No part is empty, and each point of [`ShapeKind::Points`] is a part.
    fn of_runs(kind: ShapeKind, parts: &[&[Point]]) -> Result<Self> {
        let mut count = 0;
        let starts = memory::collected(parts.iter().map(|part| {
            let start = count;
            for_each_edge(kind, part, |_| count += 1);
            start
        }))?;
        let mut leaves = memory::filled(Leaf::EMPTY, usize::div_ceil(count, WIDTH))?;
        for (part, mut index) in parts.iter().zip(starts.iter().copied()) {
            for_each_edge(kind, part, |edge| {
                leaves[index / WIDTH].set(index % WIDTH, edge);
                index += 1;
            });
        }
        let start_boxes = parts.chunks(WIDTH).map(|group| {
            let boxes = group.iter().map(|part| Bounds::at(part[0]));
            boxes.fold(Bounds::EMPTY, Bounds::union)
        });
        let mut indexed = Self {
            kind,
            tree: BoxTree::new(leaves.iter().map(Leaf::bounds))?,
            leaves,
            starts,
            start_tree: BoxTree::new(start_boxes)?,
            ends: Vec::new(),
            seams: Seams::default(),
            grid: None,
        };
        match kind {
            ShapeKind::Area => {
                let seams = seams_before(&indexed.leaves, &indexed.starts)?;
                indexed.seams = Seams::new(&indexed.tree, &seams)?;
                indexed.grid = Grid::new(&indexed.tree, &seams)?;
            }
            ShapeKind::Lines => indexed.ends = odd_ends(parts)?,
            ShapeKind::Points => {}
        }
        Ok(indexed)
    }

    pub(super) fn edges(&self) -> impl Iterator<Item = Edge> {
        self.leaves.iter().flat_map(Leaf::edges)
    }

    /// The number of edges, rounded up to whole leaves.
    #[inline(always)]
    pub(super) fn edge_slots(&self) -> usize {
        self.leaves.len() * WIDTH
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.leaves.capacity() * size_of::<Leaf>()
            + self.starts.capacity() * size_of::<usize>()
            + self.ends.capacity() * size_of::<Point>()
            + self.tree.heap_bytes()
            + self.start_tree.heap_bytes()
            + self.seams.heap_bytes()
            + self.grid.as_ref().map_or(0, Grid::heap_bytes)
    }
}
