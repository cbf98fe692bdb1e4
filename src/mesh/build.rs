//! From triangles to a wide tree.
//!
//! A binary tree comes first. It is then collapsed so that the wide nodes' total area is least,
//! after Ylitie, Karras and Laine, "Efficient incoherent ray traversal on GPUs through compressed
//! wide BVHs" (2017).

use super::LEAF;
use super::split::{Bounds, split, split_evenly};
use super::tree::{Child, Leaf, MAX_DEPTH, Node, Tree, WIDE};
use crate::Result;
use crate::error::error;
use crate::exact::space;
use crate::memory::{TryGrow, reserved, reserved_in_huge_pages};
use crate::packet::Packet;
use crate::triangles::Source;

/// It keeps every index of a node or leaf within 31 bits.
const MAX_TRIANGLES: usize = 1 << 30;

pub(super) fn build(source: &Source<'_, impl Fn(usize) -> [f32; 3]>) -> Result<Tree> {
    let count = source.count;
    if count > MAX_TRIANGLES {
        return Err(error!(
            TooLarge,
            "{count} triangles; a mesh's limit is {MAX_TRIANGLES}"
        ));
    }
    source.check_counts()?;
    let mut boxes = reserved_in_huge_pages(count)?;
    source.check()?;
    for number in 0..count {
        let corners = source.triangle(number).corners;
        if space::normal(corners, 1.0)
            .iter()
            .any(|part| part.fraction != 0.0)
        {
            boxes.push(Bounds::of_triangle(corners, number as u32));
        }
    }
    if boxes.is_empty() {
        let mut nodes = reserved(1)?;
        nodes.push(Node::EMPTY);
        return Ok(Tree::new(nodes, Vec::new()));
    }

    let mut binary = Vec::new();
    let root = divide(&mut boxes, 0, 0, &mut binary)?.index;
    let leaf_count = binary.len().div_ceil(2);
    let mut collapse = Collapse {
        nodes: reserved_in_huge_pages(count_nodes(&binary, root))?,
        leaves: reserved_in_huge_pages(leaf_count)?,
        binary: &binary,
        pack: |first: usize, count: usize| {
            let boxes = boxes[first..first + count].iter();
            Leaf(Packet::of(
                boxes.map(|bounds| source.triangle(bounds.triangle_number())),
            ))
        },
    };
    collapse.nodes.push(Node::EMPTY);
    collapse.fill(0, root);
    Ok(Tree::new(collapse.nodes, collapse.leaves))
}

/// A node of the binary tree.
struct Binary {
    bounds: Bounds,
    kind: Kind,
}

enum Kind {
    Leaf {
        first: u32,
        count: u8,
    },
    Fork {
        children: [u32; 2],
        /// With `n + 1` slots in a wide node, how many the first child should get. 0 means that
        /// this subtree should take one slot, as a wide node of its own.
        shares: [u8; WIDE],
    },
}

struct Subtree {
    index: u32,
    /// With `n + 1` slots in a wide node, the least total area of the wide nodes below.
    areas: [f64; WIDE],
}

/// Recurses at most [`MAX_DEPTH`] deep.
fn divide(
    boxes: &mut [Bounds],
    first: usize,
    depth: usize,
    tree: &mut Vec<Binary>,
) -> Result<Subtree> {
    let mut areas = [0.0; WIDE];
    let node = if boxes.len() <= LEAF {
        let (first, count) = (first as u32, boxes.len() as u8);
        Binary {
            bounds: Bounds::of_all(boxes),
            kind: Kind::Leaf { first, count },
        }
    } else {
        // Halving from here on would just stay within the depth.
        let has_room = depth + (boxes.len().ilog2() as usize) + 1 < MAX_DEPTH;
        let middle = if has_room {
            split(boxes)
        } else {
            split_evenly(boxes)
        };
        let (left, right) = boxes.split_at_mut(middle);
        let left = divide(left, first, depth + 1, tree)?;
        let right = divide(right, first + middle, depth + 1, tree)?;
        let children = [left.index, right.index];
        let bounds = tree[left.index as usize]
            .bounds
            .union(tree[right.index as usize].bounds);
        let shares;
        (areas, shares) = share_slots(&left.areas, &right.areas, bounds.area());
        let kind = Kind::Fork { children, shares };
        Binary { bounds, kind }
    };
    tree.try_push(node)?;
    let index = tree.len() as u32 - 1;
    Ok(Subtree { index, areas })
}

fn share_slots(left: &[f64; WIDE], right: &[f64; WIDE], area: f64) -> ([f64; WIDE], [u8; WIDE]) {
    let (mut areas, mut shares) = ([f64::INFINITY; WIDE], [0; WIDE]);
    for slots in 2..=WIDE {
        for share in 1..slots {
            let total = left[share - 1] + right[slots - share - 1];
            if total < areas[slots - 1] {
                (areas[slots - 1], shares[slots - 1]) = (total, share as u8);
            }
        }
    }
    let alone = area + areas[WIDE - 1];
    for slots in 1..WIDE {
        if alone < areas[slots - 1] {
            (areas[slots - 1], shares[slots - 1]) = (alone, 0);
        }
    }
    (areas, shares)
}

/// Visits the subtrees that take the `slots` given to a binary node.
fn spread(binary: &[Binary], index: u32, slots: usize, visit: &mut impl FnMut(u32)) {
    match binary[index as usize].kind {
        Kind::Fork { children, shares } if shares[slots - 1] != 0 => {
            let share = usize::from(shares[slots - 1]);
            spread(binary, children[0], share, visit);
            spread(binary, children[1], slots - share, visit);
        }
        _ => visit(index),
    }
}

fn count_nodes(binary: &[Binary], index: u32) -> usize {
    let mut count = 1;
    spread(binary, index, WIDE, &mut |child| {
        if let Kind::Fork { .. } = binary[child as usize].kind {
            count += count_nodes(binary, child);
        }
    });
    count
}

/// Writes the wide tree, into vectors that already have room for it. Siblings lie side by side.
struct Collapse<'a, F> {
    binary: &'a [Binary],
    nodes: Vec<Node>,
    leaves: Vec<Leaf>,
    pack: F,
}

impl<F: Fn(usize, usize) -> Leaf> Collapse<'_, F> {
    fn fill(&mut self, node: usize, index: u32) {
        let (mut members, mut count) = ([0; WIDE], 0);
        spread(self.binary, index, WIDE, &mut |member| {
            members[count] = member;
            count += 1;
        });
        let mut forks = [None; WIDE];
        for (slot, &member) in members[..count].iter().enumerate() {
            let Binary { bounds, kind } = &self.binary[member as usize];
            let child = match *kind {
                Kind::Leaf { first, count } => {
                    self.leaves.push((self.pack)(first as usize, count.into()));
                    Child::leaf(self.leaves.len() - 1)
                }
                Kind::Fork { .. } => {
                    forks[slot] = Some((self.nodes.len(), member));
                    self.nodes.push(Node::EMPTY);
                    Child::node(self.nodes.len() - 1)
                }
            };
            self.nodes[node].set(slot, bounds.corners(), child);
        }
        for (node, member) in forks.into_iter().flatten() {
            self.fill(node, member);
        }
    }
}
