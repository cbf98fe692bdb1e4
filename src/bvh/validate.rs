//! Checks every invariant of a BVH, for the tests.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::node::{Child, Node, WIDTH};
use super::topology::{MAX_DEPTH, MAX_PUT_OFF};
use super::tree::Member;
use super::{Aabb, Bvh, Contents};

impl<L: Copy, X: Copy> Bvh<L, X> {
    /// Panics on a fault, and returns the most children that a traversal can put off. `contents`
    /// gives the true account of a leaf, from its place and the numbers of its primitives.
    pub(crate) fn validate(&self, contents: &dyn Fn(usize, &[u32]) -> Contents) -> usize {
        let leaves = Vec::from_iter(self.topology().numbers());
        let mut numbers = leaves.concat();
        numbers.sort_unstable();
        let is_each_once = numbers.into_iter().eq(0..self.count() as u32);
        assert!(is_each_once, "each primitive is in one leaf");

        let mut reached = Vec::new();
        let of_leaf = |leaf: usize| contents(leaf, leaves[leaf]);
        let (all, put_off) = self.validate_node(0, 1, &of_leaf, &mut reached);
        assert!(self.bounds().covers(&padded(all.bounds, 1.0)));
        assert_eq!(self.bounds().is_empty(), all.bounds.is_empty());
        assert!(put_off <= MAX_PUT_OFF, "{put_off} children are put off");

        reached.sort();
        let nodes = (0..self.nodes().len()).map(Member::Node);
        let stored = nodes.chain((0..self.leaves().len()).map(Member::Leaf));
        assert!(stored.eq(reached), "each node and leaf is reached once");
        put_off
    }

    /// Equal for trees of the same nodes, with the same primitives in each leaf.
    pub(crate) fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for node in self.nodes() {
            let planes = node.planes.map(|row| row.map(f32::to_bits));
            (planes, node.children, node.crossable).hash(&mut hasher);
        }
        Vec::from_iter(self.topology().numbers()).hash(&mut hasher);
        hasher.finish()
    }

    fn validate_node(
        &self,
        at: usize,
        depth: usize,
        of_leaf: &dyn Fn(usize) -> Contents,
        reached: &mut Vec<Member>,
    ) -> (Contents, usize) {
        assert!(depth <= MAX_DEPTH);
        reached.push(Member::Node(at));
        let node: &Node = &self.nodes()[self.nodes().len() - 1 - at];
        let (mut all, mut most_below) = (Contents::NOTHING, 0);
        for slot in 0..WIDTH {
            let (contents, put_off) = match Member::of::<L>(node.child(slot)) {
                _ if node.used() >> slot & 1 == 0 => {
                    assert_eq!(node.child(slot), Child(0), "an unused slot");
                    (Contents::NOTHING, 0)
                }
                leaf @ Member::Leaf(index) => {
                    reached.push(leaf);
                    (of_leaf(index), 0)
                }
                Member::Node(below) => {
                    assert!(below > at, "a child comes before its parent");
                    self.validate_node(below, depth + 1, of_leaf, reached)
                }
            };
            let [low, high] = [0, 1].map(|side| [0, 2, 4].map(|row| node.planes[row + side][slot]));
            let (stored, least) = (Aabb { low, high }, padded(contents.bounds, 1.0));
            assert!(stored.covers(&least), "{stored:?} must hold {least:?}");
            let is_tight = padded(least, 8.0).covers(&stored);
            assert!(is_tight, "{stored:?} is wider than {least:?}");
            for (axes, slots) in node.crossable.into_iter().enumerate().skip(1) {
                let is_flat = contents.flat >> axes & 1 != 0;
                assert!(is_flat || slots >> slot & 1 != 0, "a slot isn't flat");
            }
            (all, most_below) = (all.union(contents), most_below.max(put_off));
        }
        let others = node.used().count_ones().saturating_sub(1);
        (all, most_below + others as usize)
    }
}

/// Grown by some times what docs/exactness.md asks for.
fn padded(bounds: Aabb, times: f32) -> Aabb {
    if bounds.is_empty() {
        return bounds;
    }
    let drift = bounds.radius() * 2_f32.powi(-40) + f32::MIN_POSITIVE;
    let pad = |x: f32| times * (x.abs() * 4.0 * f32::EPSILON + drift);
    let Aabb { low, high } = bounds;
    Aabb::new(low.map(|x| x - pad(x)), high.map(|x| x + pad(x)))
}

#[test]
fn a_flat_floor_is_marked_in_the_root() {
    let tile = |x: f32| [[x, 0.5, 0.0], [x + 1.0, 0.5, 0.0], [x, 0.5, 1.0]];
    let floor = Vec::from_iter((0..100_u8).map(|x| tile(x.into())));
    let mesh = crate::Mesh::new(crate::Triangles::new(&floor)).unwrap();
    let root = mesh.data.triangles.bvh.floats().unwrap().nodes().last();
    let crossable = root.unwrap().crossable.map(|slots| slots & 1);
    assert_eq!(crossable, [1, 1, 0, 0, 1, 1, 0, 0]);
}
