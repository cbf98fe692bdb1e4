//! From triangles to a wide tree.
//!
//! A binary tree comes first. It is then collapsed so that the wide nodes' total area is least,
//! after Ylitie, Karras and Laine, "Efficient incoherent ray traversal on GPUs through compressed
//! wide BVHs" (2017).

use super::LEAF;
use super::node::{Child, Node, WIDE};
use super::slabs::pad;
use super::split::{Bounds, split, split_evenly};
use super::tree::{Leaf, MAX_DEPTH, MAX_TRIANGLES, Tree};
use crate::Result;
use crate::error::error;
use crate::exact::space;
use crate::memory::{TryGrow, reserved_in_huge_pages};
use crate::triangles::Source;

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
        return Tree::with_room(1, 0);
    }

    let mut binary = Vec::new();
    let root = divide(&mut boxes, 0, 0, &mut binary)?.index;
    let leaf_count = binary.len().div_ceil(2);
    let mut collapse = Collapse {
        tree: Tree::with_room(count_nodes(&binary, root), leaf_count)?,
        binary: &binary,
        pack: |first: usize, count: usize| {
            let mut cover = 0.0;
            let triangles = boxes[first..first + count].iter().map(|bounds| {
                let triangle = source.triangle(bounds.triangle_number());
                cover += area(triangle.corners);
                triangle
            });
            (Leaf::of(triangles), cover)
        },
    };
    collapse.fill(Child::ROOT, root);
    Ok(collapse.tree)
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

/// Writes the wide tree, which already has room for all of itself.
struct Collapse<'a, F> {
    binary: &'a [Binary],
    tree: Tree,
    pack: F,
}

impl<F: Fn(usize, usize) -> (Leaf, f64)> Collapse<'_, F> {
    fn fill(&mut self, place: Child, index: u32) -> Odds {
        let (mut members, mut count) = ([(0, Child::ROOT, Odds::default()); WIDE], 0);
        spread(self.binary, index, WIDE, &mut |member| {
            members[count].0 = member;
            count += 1;
        });
        let members = &mut members[..count];
        // All the children come first, so that they lie side by side.
        for (member, child, odds) in members.iter_mut() {
            let Binary { bounds, kind } = &self.binary[*member as usize];
            *child = match *kind {
                Kind::Leaf { first, count } => {
                    let (leaf, cover) = (self.pack)(first as usize, count.into());
                    let cost = bounds.area();
                    *odds = Odds { cover, cost };
                    self.tree.add_leaf(leaf)
                }
                Kind::Fork { .. } => self.tree.add_node(),
            };
        }
        for (member, child, odds) in members.iter_mut() {
            if !child.is_leaf() {
                *odds = self.fill(*child, *member);
            }
        }
        // A ray that wants any hit takes the slots in order.
        members.sort_unstable_by(|a, b| b.2.hits_a_visit().total_cmp(&a.2.hits_a_visit()));
        let (mut node, mut total) = (Node::EMPTY, Odds::default());
        total.cost = self.binary[index as usize].bounds.area();
        for (slot, &(member, child, odds)) in members.iter().enumerate() {
            let corners = self.binary[member as usize].bounds.corners();
            node.set(slot, pad(corners), child);
            total.cover += odds.cover;
            total.cost += odds.cost;
        }
        self.tree.set_node(place, node);
        total
    }
}

/// What a subtree offers a random ray.
#[derive(Clone, Copy, Default)]
struct Odds {
    /// The triangles' area: in proportion to the hits to expect.
    cover: f64,
    /// The boxes' area: in proportion to the visits to expect.
    cost: f64,
}

impl Odds {
    fn hits_a_visit(&self) -> f64 {
        self.cover / self.cost
    }
}

/// Twice a triangle's area, roughly.
fn area(corners: [[f32; 3]; 3]) -> f64 {
    let [a, b, c] = corners.map(|corner| corner.map(f64::from));
    let (p, q) = (space::minus(b, a), space::minus(c, a));
    let squares = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| (p[i] * q[j] - p[j] * q[i]).powi(2));
    squares.iter().sum::<f64>().sqrt()
}
