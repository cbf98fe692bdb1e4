//! An outline with its index: how it is built and laid out.

mod grid;
mod leaf;
mod seams;
mod slabs;
mod starts;

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use self::grid::Grid;
pub(super) use self::leaf::{Leaf, edge_in};
use self::seams::{Seam, Seams};
use self::slabs::Slabs;
use self::starts::Starts;
use super::geometry::{Bounds, Edge, Point, ShapeKind, WIDTH};
use super::tree::{BoxTree, hilbert};
use crate::memory::{self, Arc, TryGrow, held, shared};
use crate::simd::prefetch_all;
use crate::sort::compare_points;
use crate::{Location, Result};

/// A query on a shape of so few leaves likely reads most, so it asks for them all at once.
const FEW_LEAVES: usize = 6;
/// Neither false (0) nor true (1).
const UNKNOWN: u8 = 2;

/// Edges stay in the order of their part, which keeps neighbours together with no sorting. The
/// parts follow a Hilbert curve. The fields that every query reads come first.
#[repr(C)]
pub(crate) struct Indexed {
    pub(crate) kind: ShapeKind,
    /// What [`Self::is_small_simple_ring`] found, or [`UNKNOWN`]. Most shapes are never asked.
    simplicity: AtomicU8,
    pub(crate) edge_count: usize,
    pub(crate) leaves: Vec<Leaf>,
    pub(crate) starts: Starts,
    /// Only an area has seams, a grid or slabs.
    pub(crate) seams: Seams,
    pub(crate) tree: BoxTree,
    slabs: Option<Arc<Slabs>>,
    grid: Option<Grid>,
    /// The boundary of lines, sorted by [`compare_points`].
    ends: Vec<Point>,
}

/// The end of each of a part's edges, without those that repeated points make. A part of one
/// point has one edge.
#[inline(always)]
fn for_each_step(kind: ShapeKind, part: &[Point], mut visit: impl FnMut(Point)) {
    let (first, last) = (part[0], part[part.len() - 1]);
    let mut is_point = true;
    for (&from, &to) in part.iter().zip(&part[1..]) {
        if (from[0] != to[0]) | (from[1] != to[1]) {
            visit(to);
            is_point = false;
        }
    }
    if is_point || kind == ShapeKind::Area && last != first {
        visit(first);
    }
}

/// The chain of `parts`, which has so many slots, counting a last jump to nowhere.
fn chain(kind: ShapeKind, parts: &[&[Point]], slots: usize) -> Result<Vec<Leaf>> {
    let mut leaves = memory::reserved(slots.saturating_sub(1).div_ceil(WIDTH))?;
    let (mut leaf, mut place) = (Leaf::default(), 0);
    let mut push = |point: Point, is_edge: bool| {
        leaf.set_point(place, point);
        leaf.used |= u32::from(is_edge) << place >> 1;
        if place == WIDTH {
            leaves.push(leaf);
            leaf.set_point(0, point);
            (leaf.used, place) = (0, 0);
        }
        place += 1;
    };
    for part in parts {
        push(part[0], false);
        for_each_step(kind, part, |point| push(point, true));
    }
    if place > 1 {
        (place..=WIDTH).for_each(|spare| leaf.set_point(spare, leaf.point(place - 1)));
        leaves.push(leaf);
    }
    Ok(leaves)
}

/// The parts along a Hilbert curve, if they are enough for their order to matter.
fn in_order(parts: Vec<&[Point]>) -> Result<Vec<&[Point]>> {
    if parts.len() <= WIDTH {
        return Ok(parts);
    }
    let boxes = memory::collected(parts.iter().map(|part| Bounds::of(part.iter().copied())))?;
    let order = hilbert::order(&boxes)?;
    memory::collected(order.iter().map(|&part| parts[part as usize]))
}

/// The seam before each leaf.
fn seams_before(leaves: &[Leaf], starts: &[usize]) -> Result<Vec<Seam>> {
    let mut part = 0;
    memory::collected(leaves.iter().enumerate().map(|(index, leaf)| {
        while part + 1 < starts.len() && starts[part + 1] <= index * WIDTH {
            part += 1;
        }
        let first = edge_in(leaves, starts[part]).from;
        [leaf.point(0)[1], first[1]]
    }))
}

/// The points at which an odd number of parts end.
fn odd_ends(parts: &[&[Point]]) -> Result<Vec<Point>> {
    let mut ends = memory::reserved(2 * parts.len())?;
    for part in parts {
        ends.try_extend([part[0], part[part.len() - 1]])?;
    }
    ends.sort_unstable_by(compare_points);
    let odd = (ends.chunk_by(|a, b| a == b)).filter(|same| same.len() % 2 == 1);
    let mut kept = memory::reserved(odd.clone().count())?;
    kept.try_extend(odd.map(|same| same[0]))?;
    Ok(kept)
}

impl Indexed {
    /// All coordinates are within the limit.
    pub(crate) fn new(kind: ShapeKind, parts: &[impl AsRef<[Point]>]) -> Result<Self> {
        let longest = match kind {
            ShapeKind::Points => 1,
            _ => usize::MAX,
        };
        let runs = parts.iter().flat_map(|part| part.as_ref().chunks(longest));
        Self::of_runs(kind, &in_order(memory::collected(runs)?)?)
    }

    /// One ring of so many edges, with its leaves and nodes not stored. It holds no memory.
    #[inline(always)]
    pub(crate) fn unstored(edge_count: usize, bounds: Bounds) -> Self {
        Self {
            kind: ShapeKind::Area,
            simplicity: AtomicU8::new(UNKNOWN),
            edge_count,
            leaves: Vec::new(),
            starts: Starts::default(),
            seams: Seams::default(),
            tree: BoxTree::unstored(edge_count.div_ceil(WIDTH), bounds),
            slabs: None,
            grid: None,
            ends: Vec::new(),
        }
    }

    /// No part is empty, and each point of [`ShapeKind::Points`] is a part.
    fn of_runs(kind: ShapeKind, parts: &[&[Point]]) -> Result<Self> {
        let mut slots = 0;
        let starts = memory::collected(parts.iter().map(|part| {
            let start = slots;
            for_each_step(kind, part, |_| slots += 1);
            slots += 1;
            start
        }))?;
        let leaves = chain(kind, parts, slots)?;
        let tree = BoxTree::new(leaves.iter().map(Leaf::bounds))?;
        let mut shape = Self::unstored(slots - parts.len(), Bounds::EMPTY);
        match kind {
            ShapeKind::Area => {
                let before = seams_before(&leaves, &starts)?;
                (shape.seams, shape.grid) =
                    (Seams::new(&tree, &before)?, Grid::new(&tree, &before)?);
                if slabs::are_needed(parts.len(), &leaves, &tree) {
                    shape.slabs = Slabs::new(&leaves)?.map(shared).transpose()?;
                }
            }
            ShapeKind::Lines => shape.ends = odd_ends(parts)?,
            ShapeKind::Points => {}
        }
        (shape.kind, shape.leaves, shape.tree) = (kind, leaves, tree);
        shape.starts = Starts::new(parts, starts)?;
        Ok(shape)
    }

    pub(crate) fn edges(&self) -> impl Iterator<Item = Edge> {
        self.leaves.iter().flat_map(Leaf::edges)
    }

    pub(crate) fn is_area(&self) -> bool {
        self.kind == ShapeKind::Area
    }

    pub(crate) fn bounds(&self) -> &Bounds {
        &self.tree.bounds
    }

    pub(crate) fn is_one_ring(&self) -> bool {
        self.is_area() & self.starts.is_one_part()
    }

    /// Whether an odd number of line ends lie at `point`.
    pub(crate) fn is_end(&self, point: Point) -> bool {
        let compare = |end: &Point| compare_points(end, &point);
        self.ends.binary_search_by(compare).is_ok()
    }

    /// Where `point`, which is within an area's box, lies, if that is known without a ray.
    #[inline(always)]
    pub(crate) fn known_location(&self, point: Point) -> Option<Location> {
        let in_grid = self.grid.as_ref().and_then(|grid| grid.locate(point));
        in_grid.or_else(|| Some(self.slabs.as_ref()?.locate(&self.leaves, point)))
    }

    /// Whether this is one ring in one leaf.
    pub(crate) fn is_small_ring(&self) -> bool {
        self.is_one_ring() & (self.leaves.len() == 1)
    }

    /// Whether it is also sure not to touch itself.
    #[inline(always)]
    pub(crate) fn is_small_simple_ring(&self) -> bool {
        if self.simplicity.load(Relaxed) == UNKNOWN {
            let is_simple =
                self.is_small_ring() && dispatch_narrow!(|isa| self.leaves[0].is_simple_ring(isa));
            self.simplicity.store(is_simple.into(), Relaxed);
        }
        self.simplicity.load(Relaxed) == 1
    }

    /// `None` for a jump, and past the end.
    #[inline(always)]
    pub(crate) fn edge(&self, slot: usize) -> Option<Edge> {
        let leaf = self.leaves.get(slot / WIDTH)?;
        leaf.has(slot % WIDTH).then(|| leaf.get(slot % WIDTH))
    }

    /// Starts the reads that a query would otherwise make one after another.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        self.tree.prefetch_root();
        self.seams.prefetch_root();
        if self.leaves.len() <= FEW_LEAVES {
            self.leaves.iter().for_each(|leaf| prefetch_all(leaf));
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        held(&self.leaves)
            + held(&self.ends)
            + self.starts.heap_bytes()
            + self.tree.heap_bytes()
            + self.seams.heap_bytes()
            + self.slabs.as_deref().map_or(0, Slabs::bytes)
            + self.grid.as_ref().map_or(0, Grid::heap_bytes)
    }
}
