//! A value for each subtree, and a traversal that such values steer.

use super::Bvh;
use super::tree::Member;
use crate::Result;
use crate::memory::filled;
use crate::simd::set_lanes;

/// A value for each node and leaf of a BVH.
pub(crate) struct Summaries<T> {
    nodes: Vec<T>,
    leaves: Vec<T>,
}

impl<T: Copy> Summaries<T> {
    pub(crate) fn of(&self, member: Member) -> T {
        match member {
            Member::Node(index) => self.nodes[index],
            Member::Leaf(index) => self.leaves[index],
        }
    }
}

impl<L: Copy, X: Copy> Bvh<L, X> {
    /// Gives each node the join of its children's values. `nothing` changes no join.
    pub(crate) fn summarise<T: Copy>(
        &self,
        leaves: Vec<T>,
        nothing: T,
        join: impl Fn(T, T) -> T,
    ) -> Result<Summaries<T>> {
        let nodes = filled(nothing, self.nodes().len())?;
        let mut all = Summaries { nodes, leaves };
        for (index, node) in self.nodes().iter().rev().enumerate().rev() {
            let children = set_lanes(node.used()).map(|slot| Member::of::<L>(node.child(slot)));
            all.nodes[index] = children.map(|child| all.of(child)).fold(nothing, &join);
        }
        Ok(all)
    }

    /// Visits each leaf under `member` whose box meets the ray that rises along +z from a point, but
    /// only through the subtrees that are wanted.
    pub(crate) fn wanted_leaves_above(
        &self,
        member: Member,
        point @ [x, y, z]: [f32; 3],
        is_wanted: &impl Fn(Member) -> bool,
        visit: &mut impl FnMut(usize),
    ) {
        let node = match member {
            _ if !is_wanted(member) => return,
            Member::Leaf(index) => return visit(index),
            Member::Node(index) => &self.nodes()[self.nodes().len() - 1 - index],
        };
        let [x0, x1, y0, y1, _, z1] = &node.planes;
        for k in set_lanes(node.used()) {
            if (x0[k] <= x) & (x <= x1[k]) & (y0[k] <= y) & (y <= y1[k]) & (z <= z1[k]) {
                self.wanted_leaves_above(Member::of::<L>(node.child(k)), point, is_wanted, visit);
            }
        }
    }
}
