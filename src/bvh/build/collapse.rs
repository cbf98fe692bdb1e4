//! From a binary tree to the steps of a wide one.

use super::binary::{Binary, Link};
use crate::bvh::node::WIDTH;
use crate::bvh::topology::{FitStep, MAX_DEPTH, MAX_PUT_OFF, NodeStep, Part, Topology};
use crate::memory::{TryGrow, collected};
use crate::{Build, Result};

/// `top` may link to `subtrees`.
pub(super) fn collapse<'a>(
    top: &'a Binary,
    subtrees: &'a [Binary],
    count: usize,
    build: &Build<'_>,
) -> Result<Topology> {
    let part = |(root, put_off): Root<'a>| {
        let mut writer = Writer {
            subtrees,
            home: root.tree,
            part: Part::default(),
            roots: Vec::new(),
        };
        writer.node(root, put_off, 0)?;
        // The tree keeps these, so they must have no spare room.
        writer.part.steps = collected(writer.part.steps.iter().copied())?;
        writer.part.numbers = collected(writer.part.numbers.iter().copied())?;
        Result::Ok((writer.part, writer.roots))
    };
    // A small tree is one part, and one task.
    let tree = match top.tree.root {
        Link::Subtree(index) => &subtrees[index as usize],
        _ => top,
    };
    let (top_part, roots) = part((At::root_of(tree), 0))?;
    let below = build.map(roots, |root| Ok(part(root)?.0))?;
    let parts = collected(below.into_iter().chain([top_part]))?;
    Ok(Topology { parts, count })
}

/// A place in one of the binary trees.
#[derive(Clone, Copy)]
struct At<'a> {
    tree: &'a Binary,
    link: Link,
}

impl<'a> At<'a> {
    fn root_of(tree: &'a Binary) -> Self {
        let link = tree.tree.root;
        Self { tree, link }
    }
}

/// Where a part starts, and how many children the nodes above it put off.
type Root<'a> = (At<'a>, usize);

/// Writes the wide nodes that start in one binary tree.
struct Writer<'a> {
    subtrees: &'a [Binary],
    home: &'a Binary,
    part: Part,
    /// The wide nodes below those that start in another tree.
    roots: Vec<Root<'a>>,
}

impl<'a> Writer<'a> {
    /// Recurses at most [`MAX_DEPTH`] deep. `waiting` results are older than its own.
    fn node(&mut self, at: At<'a>, put_off: usize, waiting: usize) -> Result<()> {
        let (mut members, mut count) = ([at; WIDTH], 0);
        match at.link {
            // This deep, nodes have two children, which keeps the traversals' stacks short.
            Link::Fork(index) if put_off + WIDTH + MAX_DEPTH > MAX_PUT_OFF => {
                for link in at.tree.tree.forks[index as usize] {
                    self.spread(At { link, ..at }, 1, &mut members, &mut count);
                }
            }
            _ => self.spread(at, WIDTH, &mut members, &mut count),
        }
        let (members, put_off) = (&members[..count], put_off + count.saturating_sub(1));
        let is_fork = |at: &&At<'_>| matches!(at.link, Link::Fork(_));
        let mut step = NodeStep::default();
        for &fork in members.iter().filter(is_fork) {
            if std::ptr::eq(fork.tree, self.home) {
                self.node(fork, put_off, waiting + usize::from(step.nodes))?;
            } else {
                self.roots.try_push((fork, put_off))?;
                self.part.steps.try_push(FitStep::Subtree)?;
            }
            step.nodes += 1;
        }
        for leaf in members.iter().filter(|at| !is_fork(at)) {
            let numbers = &leaf.tree.numbers[leaf.link.range()];
            self.part.numbers.try_extend(numbers.iter().copied())?;
            step.leaf_sizes |= (numbers.len() as u64 - 1) << (3 * step.leaves);
            step.leaves += 1;
        }
        let height = waiting + usize::from(step.nodes.max(1));
        self.part.height = self.part.height.max(height);
        self.part.nodes += 1;
        self.part.leaves += usize::from(step.leaves);
        self.part.steps.try_push(FitStep::Node(step))
    }

    /// Lists what takes the `slots` that are given to a place.
    fn spread(&self, at: At<'a>, slots: usize, members: &mut [At<'a>; WIDTH], count: &mut usize) {
        match at.link {
            Link::Subtree(index) => {
                let root = At::root_of(&self.subtrees[index as usize]);
                self.spread(root, slots, members, count);
            }
            Link::Fork(index) if at.tree.shares[index as usize][slots - 1] != 0 => {
                let [left, right] = at.tree.tree.forks[index as usize];
                let share = usize::from(at.tree.shares[index as usize][slots - 1]);
                self.spread(At { link: left, ..at }, share, members, count);
                self.spread(At { link: right, ..at }, slots - share, members, count);
            }
            Link::Leaf(_, 0) => {}
            _ => (members[*count], *count) = (at, *count + 1),
        }
    }
}
