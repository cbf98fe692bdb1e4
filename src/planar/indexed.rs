//! An outline with its index: how it is built and laid out.

use std::borrow::Borrow;
use std::cmp::Ordering;

use super::bounds::{Bounds, Boxes, WIDTH};
use super::edges::{Edge, Leaf};
use super::grid::Grid;
use super::outline::{Landmark, Outline};
use super::tree::{BoxTree, Node};
use super::{Point, ShapeKind, hilbert};
use crate::Result;
use crate::memory::{self, TryGrow};
use crate::simd::Isa;

/// Edges stay in the order of their part, which keeps neighbours together with no sorting. The
/// parts follow a Hilbert curve.
#[derive(Clone)]
pub(super) struct Indexed {
    kind: ShapeKind,
    tree: BoxTree,
    leaves: Vec<Leaf>,
    /// The first point of each part, and a tree over each eight of them.
    starts: Vec<Point>,
    start_tree: BoxTree,
    /// The boundary of lines, sorted by [`compare_points`].
    ends: Vec<Point>,
    grid: Option<Grid>,
}

/// By `x`, then by `y`.
#[inline(always)]
pub(super) fn compare_points(a: &Point, b: &Point) -> Ordering {
    // Without branches, for the sake of sorting.
    let is_before = |a: &Point, b: &Point| (a[0] < b[0]) | (a[0] == b[0]) & (a[1] < b[1]);
    match (is_before(a, b), is_before(b, a)) {
        (true, _) => Ordering::Less,
        (false, true) => Ordering::Greater,
        (false, false) => Ordering::Equal,
    }
}

/// A part's edges, without those that repeated points make. A part of one point has one.
fn edges_of(kind: ShapeKind, part: &[Point]) -> impl Iterator<Item = Edge> {
    let (first, last) = (part[0], part[part.len() - 1]);
    let closes = kind == ShapeKind::Area && last != first;
    let is_point = part.iter().all(|&point| point == first);
    let steps = part.windows(2).map(|pair| (pair[0], pair[1]));
    let steps = steps.filter(|(from, to)| from != to);
    let all = steps.chain((closes || is_point).then_some((last, first)));
    all.map(|(from, to)| Edge { from, to })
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
        Self::of_runs(kind, &memory::collected(runs)?)
    }

    /// No part is empty, and each point of [`ShapeKind::Points`] is a part.
    fn of_runs(kind: ShapeKind, parts: &[&[Point]]) -> Result<Self> {
        let order = hilbert::order(parts.len(), |part| Bounds::of(parts[part]))?;
        let ordered = || order.iter().map(|&part| parts[part as usize]);
        let edges = || ordered().flat_map(|part| edges_of(kind, part));

        let count = edges().count();
        let mut leaves = memory::filled(Leaf::EMPTY, count.div_ceil(WIDTH))?;
        let place = |(index, edge): (usize, Edge)| leaves[index / WIDTH].set(index % WIDTH, edge);
        edges().enumerate().for_each(place);
        let tree = BoxTree::new(leaves.iter().map(|leaf| {
            let boxes = leaf.edges().map(|edge| edge.bounds());
            boxes.fold(Bounds::EMPTY, Bounds::union)
        }))?;

        let starts = memory::collected(ordered().map(|part| part[0]))?;
        Ok(Self {
            kind,
            start_tree: BoxTree::new(starts.chunks(WIDTH).map(Bounds::of))?,
            starts,
            ends: match kind {
                ShapeKind::Lines => odd_ends(parts)?,
                _ => Vec::new(),
            },
            grid: match kind {
                ShapeKind::Area => {
                    Grid::new(&tree.bounds, count, leaves.iter().flat_map(Leaf::edges))?
                }
                _ => None,
            },
            tree,
            leaves,
        })
    }

    pub(super) fn edges(&self) -> impl Iterator<Item = Edge> {
        self.leaves.iter().flat_map(Leaf::edges)
    }

    /// The number of edges, rounded up to whole leaves.
    #[inline(always)]
    pub(super) fn edge_slots(&self) -> usize {
        self.leaves.len() * WIDTH
    }

    /// Whether `point`, which may be any pair of numbers, lies on an edge.
    #[inline(always)]
    pub(super) fn holds<I: Isa>(&self, point: Point) -> bool {
        let query = Bounds::at(point);
        let mut walk = self.tree.search(&query);
        while let Some(index) = self.tree.next_meeting::<I>(&mut walk, &query) {
            let leaf = &self.leaves[index];
            let mut near = crate::simd::set_lanes(leaf.near::<I>(&query));
            if near.any(|lane| leaf.get(lane).holds(point)) {
                return true;
            }
        }
        false
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.leaves.capacity() * size_of::<Leaf>()
            + (self.starts.capacity() + self.ends.capacity()) * size_of::<Point>()
            + self.tree.heap_bytes()
            + self.start_tree.heap_bytes()
            + self.grid.as_ref().map_or(0, Grid::heap_bytes)
    }
}

impl Outline for Indexed {
    #[inline(always)]
    fn kind(&self) -> ShapeKind {
        self.kind
    }

    #[inline(always)]
    fn bounds(&self) -> &Bounds {
        &self.tree.bounds
    }

    #[inline(always)]
    fn root(&self) -> Node {
        self.tree.root()
    }

    #[inline(always)]
    fn children<I: Isa>(&self, node: Node) -> impl Borrow<Boxes> {
        self.tree.children(node)
    }

    #[inline(always)]
    fn steps_to_open(&self, _: Node) -> usize {
        1
    }

    #[inline(always)]
    fn children_near<I: Isa>(&self, node: Node, query: &Bounds) -> u32 {
        self.tree.children(node).meeting::<I>(query)
    }

    #[inline(always)]
    fn leaf<I: Isa>(&self, index: usize) -> impl Borrow<Leaf> {
        &self.leaves[index]
    }

    #[inline(always)]
    fn landmark(&self, point: Point) -> Landmark {
        match &self.grid {
            Some(grid) => grid.landmark(point),
            None => Landmark::FAR_EAST,
        }
    }

    #[inline(always)]
    fn any_start<I: Isa>(&self, query: &Bounds, mut test: impl FnMut(Point) -> bool) -> bool {
        let mut walk = self.start_tree.search(query);
        while let Some(group) = self.start_tree.next_meeting::<I>(&mut walk, query) {
            for &start in self.starts[group * WIDTH..].iter().take(WIDTH) {
                if test(start) {
                    return true;
                }
            }
        }
        false
    }

    #[inline(always)]
    fn is_one_ring(&self) -> bool {
        self.kind == ShapeKind::Area && self.starts.len() == 1
    }

    fn is_end(&self, point: Point) -> bool {
        let found = self
            .ends
            .binary_search_by(|end| compare_points(end, &point));
        found.is_ok()
    }
}
