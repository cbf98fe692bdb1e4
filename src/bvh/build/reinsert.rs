//! Improves a binary tree by moving subtrees to where they add the least area.
//!
//! The search for that place follows Meister and Bittner, "Parallel reinsertion for bounding volume
//! hierarchy optimization" (2018). Moves are made one at a time.

use super::binary::{Forks, Link, Parent};
use super::reference::{Bounds, Meter};
use crate::Result;
use crate::memory::{collected, reserved};
use crate::simd::Isa;

const NONE: u32 = u32::MAX;
/// A search gives up after this many steps, so that boxes which all overlap take linear time.
const PATIENCE: usize = 256;
/// A move must gain this part of its subtree's area, which is more than rounding can feign.
const MIN_GAIN: f32 = 1.0 / 1024.0;

#[derive(Clone, Copy)]
struct Vertex {
    bounds: Bounds,
    area: f32,
    parent: u32,
    /// [`NONE`] in a leaf.
    children: [u32; 2],
    /// A leaf's references.
    link: Link,
}

struct Reinserter {
    vertices: Vec<Vertex>,
    root: u32,
    meter: Meter,
    /// Places that a search has put off, each with what a move has gained on the way to it.
    waiting: Vec<(f32, u32)>,
}

/// Each pass tries to move that part of the subtrees, the largest first. The tree stays as it is if
/// the result would be deeper than `max_depth`.
pub(super) fn improved(
    tree: Forks,
    references: &[Bounds],
    meter: Meter,
    passes: &[f32],
    max_depth: usize,
) -> Result<Forks> {
    if passes.is_empty() || tree.forks.len() < 2 {
        return Ok(tree);
    }
    let mut reinserter = Reinserter {
        vertices: reserved(2 * tree.forks.len() + 1)?,
        root: 0,
        meter,
        waiting: reserved(PATIENCE + 2)?,
    };
    let (own, old) = (&mut reinserter, &tree);
    dispatch_narrow!(|isa| own.run(isa, old, references, passes))?;
    let mut new = Forks::with_capacity(tree.forks.len())?;
    let fits = reinserter.write(reinserter.root, &mut new, None, max_depth)?;
    Ok(if fits { new } else { tree })
}

impl Reinserter {
    #[inline(always)]
    fn run<I: Isa>(&mut self, _: I, tree: &Forks, boxes: &[Bounds], passes: &[f32]) -> Result<()> {
        let blank = Vertex {
            bounds: Bounds::EMPTY,
            area: 0.0,
            parent: NONE,
            children: [NONE; 2],
            link: Link::default(),
        };
        self.vertices.resize(tree.forks.len(), blank);
        for (fork, links) in tree.forks.iter().enumerate().rev() {
            for (side, &link) in links.iter().enumerate() {
                let child = match link {
                    Link::Fork(child) => child,
                    _ => {
                        let mut leaf = Vertex { link, ..blank };
                        leaf.bounds = Bounds::of_all::<I>(&boxes[link.range()]);
                        leaf.area = self.meter.area(&leaf.bounds);
                        self.vertices.push(leaf);
                        self.vertices.len() as u32 - 1
                    }
                };
                self.attach(child, fork as u32, side);
            }
            self.fit::<I>(fork as u32);
        }
        // A vertex is in the lower half of each. The upper half puts the largest area first.
        let mut order = collected(0..self.vertices.len() as u64)?;
        for share in passes {
            for key in &mut order {
                let vertex = *key as u32;
                *key = u64::from(!self.at(vertex).area.to_bits()) << 32 | u64::from(vertex);
            }
            let count = (share * order.len() as f32) as usize;
            if count < order.len() {
                order.select_nth_unstable(count);
            }
            order[..count].sort_unstable();
            for vertex in order[..count].iter().map(|&key| key as u32) {
                if let Some(place) = self.best_place::<I>(vertex) {
                    self.shift::<I>(vertex, place);
                }
            }
        }
        Ok(())
    }

    fn at(&self, index: u32) -> &Vertex {
        &self.vertices[index as usize]
    }

    fn sibling(&self, index: u32) -> u32 {
        let [left, right] = self.at(self.at(index).parent).children;
        left ^ right ^ index
    }

    /// The vertex beside which `moved` would leave the forks the least area, if that is a gain. It
    /// climbs from the present place, and searches the other side of each fork on the way.
    #[inline(always)]
    fn best_place<I: Isa>(&mut self, moved: u32) -> Option<u32> {
        let own = self.at(moved);
        let (bounds, area, parent) = (own.bounds, own.area, own.parent);
        if parent == NONE {
            return None;
        }
        let (mut best, mut best_gain, mut steps) = (None, area * MIN_GAIN, 0);
        // Taking it out frees its parent, and shrinks each fork above to `rest`.
        let (mut below, mut freed, mut rest) = (moved, self.at(parent).area, Bounds::EMPTY);
        while self.at(below).parent != NONE && steps < PATIENCE {
            let (fork, other) = (self.at(below).parent, self.sibling(below));
            self.waiting.clear();
            self.waiting.push((freed, other));
            while let Some((gain, place)) = self.waiting.pop()
                && steps < PATIENCE
            {
                let vertex = &self.vertices[place as usize];
                let here = gain - self.meter.area(&vertex.bounds.union::<I>(&bounds));
                if here > best_gain {
                    (best, best_gain) = (Some(place), here);
                }
                // Any fork that is made below holds at least `moved`.
                let (below, [left, right]) = (here + vertex.area, vertex.children);
                if left != NONE && below - area > best_gain {
                    self.waiting.extend([(below, left), (below, right)]);
                }
                steps += 1;
            }
            rest = rest.union::<I>(&self.at(other).bounds);
            if fork != parent {
                // Beside `fork` itself, the new fork takes over its old box.
                let shrunk = self.meter.area(&rest);
                if freed - shrunk > best_gain {
                    (best, best_gain) = (Some(fork), freed - shrunk);
                }
                freed += self.at(fork).area - shrunk;
            }
            below = fork;
        }
        best
    }

    /// Moves a vertex, with its parent, to the side of another.
    #[inline(always)]
    fn shift<I: Isa>(&mut self, moved: u32, place: u32) {
        let (fork, sibling) = (self.at(moved).parent, self.sibling(moved));
        self.replace(fork, sibling);
        self.fit_upward::<I>(self.at(sibling).parent);
        self.replace(place, fork);
        self.attach(place, fork, 0);
        self.attach(moved, fork, 1);
        self.fit::<I>(fork);
        self.fit_upward::<I>(self.at(fork).parent);
    }

    fn replace(&mut self, old: u32, new: u32) {
        match self.at(old).parent {
            NONE => (self.root, self.vertices[new as usize].parent) = (new, NONE),
            parent => self.attach(new, parent, usize::from(self.at(parent).children[1] == old)),
        }
    }

    fn attach(&mut self, child: u32, parent: u32, side: usize) {
        self.vertices[parent as usize].children[side] = child;
        self.vertices[child as usize].parent = parent;
    }

    /// Whether the fork's box has changed.
    #[inline(always)]
    fn fit<I: Isa>(&mut self, fork: u32) -> bool {
        let [left, right] = self.at(fork).children;
        let bounds = self.at(left).bounds.union::<I>(&self.at(right).bounds);
        let vertex = &mut self.vertices[fork as usize];
        let changed = vertex.bounds.0 != bounds.0;
        (vertex.bounds, vertex.area) = (bounds, self.meter.area(&bounds));
        changed
    }

    #[inline(always)]
    fn fit_upward<I: Isa>(&mut self, mut fork: u32) {
        while fork != NONE && self.fit::<I>(fork) {
            fork = self.at(fork).parent;
        }
    }

    /// Adds a vertex's subtree to `tree`. False if it has more than `depth` forks on a path.
    fn write(&self, vertex: u32, tree: &mut Forks, parent: Parent, depth: usize) -> Result<bool> {
        let [left, right] = self.at(vertex).children;
        if left == NONE {
            tree.link(parent, self.at(vertex).link);
            return Ok(true);
        }
        let fork = tree.add_fork(parent)?;
        Ok(depth > 0
            && self.write(left, tree, Some((fork, 0)), depth - 1)?
            && self.write(right, tree, Some((fork, 1)), depth - 1)?)
    }
}
