//! From a binary tree to the steps of a wide one, and their places in memory.

use super::binary::{Binary, Link};
use crate::Result;
use crate::bvh::topology::{NODE_LINES, NodeStep, Part, Step, Topology};
use crate::bvh::{Build, Child, WIDE};
use crate::error::error;
use crate::memory::{TryGrow, collected};

/// `top` may link to `subtrees`.
pub(super) fn collapse(
    top: &Binary,
    subtrees: &[Binary],
    count: usize,
    leaf_lines: usize,
    build: &Build<'_>,
) -> Result<Topology> {
    let part = |root| {
        Writer {
            subtrees,
            leaf_lines,
            home: top,
            part: Part::default(),
            roots: Vec::new(),
        }
        .write(root)
    };
    // A small tree is one part, and one task.
    let tree = match top.tree.root {
        Link::Subtree(index) => &subtrees[index as usize],
        _ => top,
    };
    let (top_part, roots) = part(At {
        tree,
        link: tree.tree.root,
    })?;
    let subtrees = build.map(roots, |root| Ok(part(root)?.0))?;
    let topology = Topology {
        top: top_part,
        subtrees,
        count,
        leaf_lines,
    };
    if topology.lines() >= Child::LINES {
        return Err(error!(TooLarge, "the tree would take more than 128 GiB"));
    }
    Ok(topology)
}

/// A place in one of the binary trees.
#[derive(Clone, Copy)]
struct At<'a> {
    tree: &'a Binary,
    link: Link,
}

/// Writes the wide nodes that start in one binary tree.
struct Writer<'a> {
    subtrees: &'a [Binary],
    leaf_lines: usize,
    home: &'a Binary,
    part: Part,
    /// The wide nodes below those that start in another tree.
    roots: Vec<At<'a>>,
}

impl<'a> Writer<'a> {
    fn write(mut self, root: At<'a>) -> Result<(Part, Vec<At<'a>>)> {
        (self.home, self.part.lines) = (root.tree, NODE_LINES);
        self.node(root, 0, 0)?;
        // The tree keeps these, so they must have no spare room.
        self.part.steps = collected(self.part.steps.iter().copied())?;
        self.part.numbers = collected(self.part.numbers.iter().copied())?;
        Ok((self.part, self.roots))
    }

    /// Recurses at most [`crate::bvh::MAX_DEPTH`] deep. `waiting` results are older than its own.
    fn node(&mut self, at: At<'a>, line: usize, waiting: usize) -> Result<()> {
        let (mut members, mut count) = ([at; WIDE], 0);
        self.spread(at, WIDE, &mut members, &mut count);
        let members = &members[..count];
        let forks = || members.iter().filter(|at| matches!(at.link, Link::Fork(_)));
        let home = self.home;
        let is_home = |at: &At<'_>| std::ptr::eq(at.tree, home);

        // All the children come first, so that they lie side by side.
        let mut next_line = self.part.lines;
        let leaf_line = next_line + NODE_LINES * forks().filter(|at| is_home(at)).count();
        let (nodes, leaves) = (forks().count(), count - forks().count());
        self.part.lines = leaf_line + leaves * self.leaf_lines;
        self.part.height = self.part.height.max(waiting + nodes.max(1));
        for (index, &fork) in forks().enumerate() {
            if is_home(&fork) {
                self.node(fork, next_line, waiting + index)?;
                next_line += NODE_LINES;
            } else {
                self.roots.try_push(fork)?;
                self.part.steps.try_push(Step::Subtree)?;
            }
        }
        let mut leaf_sizes = 0;
        for (leaf, member) in members
            .iter()
            .filter(|at| !matches!(at.link, Link::Fork(_)))
            .enumerate()
        {
            let numbers = &member.tree.numbers[member.link.range()];
            self.part.numbers.try_extend(numbers.iter().copied())?;
            leaf_sizes |= (numbers.len() as u16 - 1) << (2 * leaf);
        }
        self.part.steps.try_push(Step::Node(NodeStep {
            line: line as u32,
            leaf_line: leaf_line as u32,
            nodes: nodes as u8,
            leaves: leaves as u8,
            leaf_sizes,
        }))
    }

    /// Lists what takes the `slots` that are given to a place.
    fn spread(&self, at: At<'a>, slots: usize, members: &mut [At<'a>; WIDE], count: &mut usize) {
        match at.link {
            Link::Subtree(index) => {
                let tree = &self.subtrees[index as usize];
                self.spread(
                    At {
                        tree,
                        link: tree.tree.root,
                    },
                    slots,
                    members,
                    count,
                );
            }
            Link::Fork(index) if at.tree.shares[index as usize][slots - 1] != 0 => {
                let ([left, right], share) = (
                    at.tree.tree.forks[index as usize],
                    usize::from(at.tree.shares[index as usize][slots - 1]),
                );
                self.spread(At { link: left, ..at }, share, members, count);
                self.spread(At { link: right, ..at }, slots - share, members, count);
            }
            Link::Leaf { count: 0, .. } => {}
            _ => {
                members[*count] = at;
                *count += 1;
            }
        }
    }
}
