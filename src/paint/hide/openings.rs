//! The part of the screen that no opaque cell covers yet, as convex fragments in a k-d tree.
//!
//! Only what is still open takes memory or time, so a test in a covered region ends at once.

use super::fragment::{Fragment, HalfPlane, Point2, Rect, Split};
use crate::Result;
use crate::memory::{self, TryGrow};
use crate::paint::budget::CLIP;
use crate::paint::scene::Span;

/// A leaf of more fragments than this is halved.
const LEAF_FRAGMENTS: usize = 12;

/// A convex shape to look under: a cell, or a segment as two opposite edges.
pub(super) struct Probe {
    bounds: Rect,
    edges: [HalfPlane; 4],
    count: usize,
    /// Overlaps and gaps no thicker than this don't count.
    thin: f64,
}

impl Probe {
    /// The corners turn left.
    pub(super) fn new(corners: &[Point2], thin: f64) -> Self {
        let count = corners.len();
        let mut edges = [HalfPlane::default(); 4];
        for k in 0..count {
            edges[k] = HalfPlane::left_of(corners[k], *corners.get(k + 1).unwrap_or(&corners[0]));
        }
        Self {
            bounds: Rect::of(corners.iter().copied()).grown(thin),
            edges,
            count,
            thin,
        }
    }

    fn edges(&self) -> &[HalfPlane] {
        &self.edges[..self.count]
    }

    fn may_meet(&self, rect: &Rect) -> bool {
        let lets_in = |edge: &HalfPlane| edge.reach(rect) >= -self.thin;
        self.bounds.meets(rect) && self.edges().iter().all(lets_in)
    }

    /// Whether it covers some of a fragment. If so, `rest` was called with the other parts.
    #[inline]
    fn clip(&self, open: &Fragment, steps: &mut usize, mut rest: impl FnMut(&Fragment)) -> bool {
        *steps += 1;
        let keeps_out = |edge: &HalfPlane| open.reach(edge) <= self.thin;
        if !self.bounds.meets(&open.bounds) || self.edges().iter().any(keeps_out) {
            return false;
        }
        *steps += 2 * CLIP;
        let mut inside = *open;
        for edge in self.edges() {
            match inside.split(edge, self.thin) {
                Split::Inside => {}
                Split::Outside => return false,
                Split::Both([within, without]) => {
                    rest(&without);
                    inside = within;
                }
            }
        }
        true
    }
}

struct KdNode {
    /// Tight round the fragments below.
    bounds: Rect,
    /// The first of its two children, or zero for a leaf.
    children: u32,
    /// How many fragments a leaf may have before it is halved.
    capacity: u32,
    fragments: Vec<Fragment>,
}

impl KdNode {
    fn leaf(fragments: Vec<Fragment>) -> Self {
        Self {
            bounds: bounds_of(&fragments),
            children: 0,
            capacity: LEAF_FRAGMENTS as u32,
            fragments,
        }
    }
}

fn bounds_of(fragments: &[Fragment]) -> Rect {
    let each = fragments.iter().map(|fragment| fragment.bounds);
    each.fold(Rect::EMPTY, Rect::union)
}

pub(super) struct Openings {
    nodes: Vec<KdNode>,
    /// Nodes that the probe in hand may meet.
    met: Vec<u32>,
    rest: Vec<Fragment>,
    /// The work since this was last reset.
    pub(super) steps: usize,
}

impl Openings {
    pub(super) fn new(Rect { low, high }: Rect) -> Result<Self> {
        let all = Fragment::of([low, [high[0], low[1]], high, [low[0], high[1]]]);
        Ok(Self {
            nodes: memory::collected([KdNode::leaf(memory::collected([all])?)])?,
            met: Vec::new(),
            rest: Vec::new(),
            steps: 0,
        })
    }

    /// Appends to `met` the children of a node that a probe may meet.
    #[inline(always)]
    fn descend(&mut self, number: u32, probe: &Probe) -> Result<()> {
        self.steps += 2;
        let first = self.nodes[number as usize].children;
        for child in (first..first + 2).filter(|_| first != 0) {
            if probe.may_meet(&self.nodes[child as usize].bounds) {
                self.met.try_push(child)?;
            }
        }
        Ok(())
    }

    /// Calls `is_enough` with the fragments that a probe may meet, and `steps`, until it says so.
    #[inline]
    fn any(
        &mut self,
        probe: &Probe,
        mut is_enough: impl FnMut(&Fragment, &mut usize) -> Result<bool>,
    ) -> Result<bool> {
        self.met.clear();
        self.met.try_push(0)?;
        while let Some(number) = self.met.pop() {
            self.steps += self.nodes[number as usize].fragments.len();
            self.descend(number, probe)?;
            for fragment in &self.nodes[number as usize].fragments {
                if probe.may_meet(&fragment.bounds) && is_enough(fragment, &mut self.steps)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Whether any of a cell is open.
    pub(super) fn meet(&mut self, cell: &Probe) -> Result<bool> {
        self.any(cell, |open, steps| Ok(cell.clip(open, steps, |_| {})))
    }

    /// Appends the stretches of a segment that lie within `slack` of each fragment. It stops at one
    /// that is longer than `enough`.
    pub(super) fn spans(
        &mut self,
        ends: [Point2; 2],
        slack: f64,
        enough: f64,
        spans: &mut Vec<Span>,
    ) -> Result<bool> {
        self.any(&Probe::new(&ends, slack), |fragment, steps| {
            *steps += CLIP / 2;
            let span = fragment.span_of(ends, slack);
            spans.try_extend(span)?;
            Ok(span.is_some_and(|[from, to]| to - from > enough))
        })
    }

    /// Closes what a cell covers, and returns whether any of that was open.
    pub(super) fn cover(&mut self, cell: &Probe) -> Result<bool> {
        self.met.clear();
        self.met.try_push(0)?;
        let (mut read, mut was_open) = (0, false);
        while let Some(&number) = self.met.get(read) {
            self.descend(number, cell)?;
            read += 1;
        }
        for k in (0..self.met.len()).rev() {
            let number = self.met[k] as usize;
            let bounds = |node: usize| self.nodes[node].bounds;
            match self.nodes[number].children as usize {
                0 => was_open |= self.cover_leaf(number, cell)?,
                k => self.nodes[number].bounds = bounds(k).union(bounds(k + 1)),
            }
        }
        Ok(was_open)
    }

    fn cover_leaf(&mut self, number: usize, cell: &Probe) -> Result<bool> {
        let leaf = &mut self.nodes[number];
        let count = leaf.fragments.len();
        self.rest.clear();
        for k in (0..count).rev() {
            let kept = self.rest.len();
            // Each of four edges may leave a fragment, which may be halved.
            self.rest.try_reserve(8)?;
            let keep = |rest: &Fragment| self.rest.extend(rest.trimmed());
            match cell.clip(&leaf.fragments[k], &mut self.steps, keep) {
                true => _ = leaf.fragments.swap_remove(k),
                false => self.rest.truncate(kept),
            }
        }
        if leaf.fragments.len() == count {
            return Ok(false);
        }
        leaf.fragments.try_extend(self.rest.iter().copied())?;
        leaf.bounds = bounds_of(&leaf.fragments);
        if leaf.fragments.is_empty() {
            leaf.fragments = Vec::new();
        } else if leaf.fragments.len() > leaf.capacity as usize {
            self.halve(number, cell.thin)?;
        }
        Ok(true)
    }

    /// Halves a leaf, unless that would cut most of its fragments, as it does round a common corner.
    fn halve(&mut self, number: usize, thin: f64) -> Result<()> {
        let Rect { low, high } = self.nodes[number].bounds;
        let fragments = &self.nodes[number].fragments;
        let middle = |axis: usize| 0.5 * (low[axis] + high[axis]);
        let halves_few = |&axis: &usize| {
            let is_cut = |f: &&Fragment| {
                f.bounds.low[axis] < middle(axis) && middle(axis) < f.bounds.high[axis]
            };
            2 * fragments.iter().filter(is_cut).count() <= fragments.len()
        };
        let longer = usize::from(high[1] - low[1] > high[0] - low[0]);
        self.steps += CLIP * fragments.len();
        let mut sides = [Vec::new(), Vec::new()];
        if let Some(axis) = [longer, 1 - longer].into_iter().find(halves_few) {
            let plane = HalfPlane::past(axis, middle(axis));
            for fragment in fragments {
                match fragment.split(&plane, thin) {
                    Split::Inside => sides[0].try_push(*fragment)?,
                    Split::Outside => sides[1].try_push(*fragment)?,
                    Split::Both(halves) => {
                        sides[0].try_extend(halves[0].trimmed())?;
                        sides[1].try_extend(halves[1].trimmed())?;
                    }
                }
            }
        }
        if sides.iter().any(Vec::is_empty) {
            self.nodes[number].capacity = (2 * fragments.len()) as u32;
            return Ok(());
        }
        self.nodes[number].children = self.nodes.len() as u32;
        self.nodes[number].fragments = Vec::new();
        self.nodes.try_extend(sides.map(KdNode::leaf))
    }
}
