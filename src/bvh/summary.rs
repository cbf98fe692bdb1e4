//! A value for each subtree, and a traversal that such values steer.

use std::ops::{Index, IndexMut};

use super::{Bvh, Child, WIDE};
use crate::Result;
use crate::memory::filled;

/// No node, and no leaf of a mesh, has fewer cache lines than this.
const MIN_LINES: usize = 4;

/// A value for each node and leaf of a mesh's BVH.
pub(crate) struct ByChild<T>(Vec<T>);

impl<T: Clone> ByChild<T> {
    pub(crate) fn new(bvh: &Bvh, value: T) -> Result<Self> {
        const { assert!(super::topology::NODE_LINES >= MIN_LINES) };
        Ok(Self(filled(value, bvh.line_count().div_ceil(MIN_LINES))?))
    }

    pub(crate) fn bytes(&self) -> usize {
        self.0.capacity() * size_of::<T>()
    }
}

impl<T> Index<Child> for ByChild<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, child: Child) -> &T {
        &self.0[child.0 as usize / 2 / MIN_LINES]
    }
}

impl<T> IndexMut<Child> for ByChild<T> {
    #[inline(always)]
    fn index_mut(&mut self, child: Child) -> &mut T {
        &mut self.0[child.0 as usize / 2 / MIN_LINES]
    }
}

impl Bvh {
    /// Joins into each node's value those of its children, from the leaves up.
    pub(crate) fn join_upward<T: Copy>(&self, values: &mut ByChild<T>, join: &impl Fn(T, T) -> T) {
        self.join_below(Child::ROOT, values, join);
    }

    fn join_below<T: Copy>(
        &self,
        parent: Child,
        values: &mut ByChild<T>,
        join: &impl Fn(T, T) -> T,
    ) {
        // SAFETY: it is the root or in a used slot, and is no leaf.
        let node = unsafe { self.nodes().node(parent) };
        for child in node
            .children
            .into_iter()
            .filter(|&child| child != Child::ROOT)
        {
            if !child.is_leaf() {
                self.join_below(child, values, join);
            }
            values[parent] = join(values[parent], values[child]);
        }
    }

    /// As [`Self::leaves_above`] for one point, but only through the subtrees that are wanted.
    pub(crate) fn wanted_leaves_above(
        &self,
        point: [f32; 3],
        is_wanted: &impl Fn(Child) -> bool,
        visit: &mut impl FnMut(Child),
    ) {
        self.rise_through(Child::ROOT, point, is_wanted, visit);
    }

    fn rise_through(
        &self,
        child: Child,
        point @ [x, y, z]: [f32; 3],
        is_wanted: &impl Fn(Child) -> bool,
        visit: &mut impl FnMut(Child),
    ) {
        if !is_wanted(child) {
            return;
        } else if child.is_leaf() {
            return visit(child);
        }
        // SAFETY: it is the root or in a used slot, as the ray meets no empty one, and is no leaf.
        let node = unsafe { self.nodes().node(child) };
        let [x0, x1, y0, y1, _, z1] = &node.planes;
        for k in 0..WIDE {
            if (x0[k] <= x) & (x <= x1[k]) & (y0[k] <= y) & (y <= y1[k]) & (z <= z1[k]) {
                self.rise_through(node.children[k], point, is_wanted, visit);
            }
        }
    }
}
