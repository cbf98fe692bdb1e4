//! Checks every invariant of a BVH, for the tests.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::Aabb;
use super::{Bvh, Child, Contents, MAX_DEPTH, WIDE};

impl Bvh {
    /// Panics on a fault, and returns the most nodes on a path. `contents` gives the true account
    /// of a leaf, from it and the numbers of its primitives.
    pub(crate) fn validate(&self, contents: &dyn Fn(Child, &[u32]) -> Contents) -> usize {
        let mut leaves = Vec::from_iter(self.topology().leaves());
        leaves.sort_by_key(|(leaf, _)| leaf.0);
        let mut numbers = Vec::from_iter(leaves.iter().flat_map(|(_, numbers)| *numbers).copied());
        numbers.sort_unstable();
        assert!(
            numbers.into_iter().eq(0..self.count() as u32),
            "each primitive is in one leaf"
        );

        let mut reached = Vec::new();
        let of_leaf = |leaf: Child| {
            let index = leaves.binary_search_by_key(&leaf.0, |(leaf, _)| leaf.0);
            contents(leaf, leaves[index.expect("a link to a leaf")].1)
        };
        let (all, depth) = self.validate_node(Child::ROOT, 1, &of_leaf, &mut reached);
        assert!(
            holds(self.bounds(), padded(all.bounds, 1.0))
                && self.bounds().is_empty() == all.bounds.is_empty()
        );

        reached.sort_by_key(|child| child.0);
        let end = reached.iter().fold(0, |line, child| {
            assert_eq!(
                child.0 as usize / 2,
                line,
                "nodes and leaves tile the lines"
            );
            line + if child.is_leaf() {
                self.topology().leaf_lines
            } else {
                super::topology::NODE_LINES
            }
        });
        assert_eq!(end, self.topology().lines());
        depth
    }

    /// Equal for trees of the same nodes, with the same primitives in each leaf.
    pub(crate) fn fingerprint(&self) -> u64 {
        let (mut hasher, mut waiting) = (DefaultHasher::new(), vec![Child::ROOT]);
        while let Some(at) = waiting.pop() {
            // SAFETY: the root, or a node's child that is no leaf.
            let node = unsafe { self.nodes().node(at) };
            let planes = node.planes.map(|row| row.map(f32::to_bits));
            (planes, node.children.map(|child| child.0), node.orders).hash(&mut hasher);
            waiting.extend(
                node.children
                    .iter()
                    .filter(|&&child| child != Child::ROOT && !child.is_leaf()),
            );
        }
        self.topology()
            .leaves()
            .for_each(|(_, numbers)| numbers.hash(&mut hasher));
        hasher.finish()
    }

    fn validate_node(
        &self,
        at: Child,
        depth: usize,
        of_leaf: &dyn Fn(Child) -> Contents,
        reached: &mut Vec<Child>,
    ) -> (Contents, usize) {
        assert!(
            depth <= MAX_DEPTH
                && at.0 as usize / 2 + super::topology::NODE_LINES <= self.topology().lines()
        );
        reached.push(at);
        // SAFETY: the root or a node's child, within the lines.
        let node = unsafe { self.nodes().node(at) };
        for order in node.orders {
            let slots = (0..WIDE).fold(0, |slots, rank| slots | 1 << (order >> (3 * rank) & 7));
            assert_eq!(slots, 0xff, "an order names each slot");
        }
        let (mut all, mut deepest) = (Contents::NOTHING, depth);
        for (slot, child) in node.children.into_iter().enumerate() {
            let (contents, depth) = match child {
                Child::ROOT => (Contents::NOTHING, depth),
                _ if child.is_leaf() => {
                    reached.push(child);
                    (of_leaf(child), depth)
                }
                _ => self.validate_node(child, depth + 1, of_leaf, reached),
            };
            let [low, high] = [0, 1].map(|side| [0, 2, 4].map(|row| node.planes[row + side][slot]));
            let (stored, least) = (Aabb { low, high }, padded(contents.bounds, 1.0));
            assert!(holds(stored, least), "{stored:?} must hold {least:?}");
            assert!(
                holds(padded(least, 8.0), stored),
                "{stored:?} is wider than {least:?}"
            );
            for (axes, order) in node.orders.into_iter().enumerate() {
                assert!(
                    !order >> (24 + slot) & 1 <= u32::from(contents.flat >> axes & 1),
                    "a slot isn't flat"
                );
            }
            (all, deepest) = (all.union(contents), deepest.max(depth));
        }
        (all, deepest)
    }
}

/// Grown by some times what docs/exactness.md asks for.
fn padded(bounds: Aabb, times: f32) -> Aabb {
    if bounds.is_empty() {
        return bounds;
    }
    let drift = bounds.radius() * 2_f32.powi(-40) + f32::MIN_POSITIVE;
    let pad = |x: f32| times * (x.abs() * 4.0 * f32::EPSILON + drift);
    Aabb {
        low: bounds.low.map(|x| x - pad(x)),
        high: bounds.high.map(|x| x + pad(x)),
    }
}

fn holds(outer: Aabb, inner: Aabb) -> bool {
    (0..3).all(|axis| outer.low[axis] <= inner.low[axis] && inner.high[axis] <= outer.high[axis])
}
