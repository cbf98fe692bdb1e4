//! The BVH's nodes and leaves, and the typed views of them that traversals take.
//!
//! Both lie in one array of cache lines: first the nodes, with the root last, and then the leaves.

use std::hint::select_unpredictable;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Deref;
use std::ptr::NonNull;
use std::slice;

use super::aabb::Aabb;
use super::fit::{Storage, fit};
use super::node::{Child, Node, Planes};
use super::primitives::Primitives;
use super::topology::Topology;
use crate::memory::{Arc, Pages, shared, shared_bytes};
use crate::simd::{bits_of, prefetch};
use crate::{Build, Result};

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct CacheLine([MaybeUninit<u8>; 64]);

/// A tree whose leaves are `L`, with an `X` kept apart for each.
///
/// A fit has written every node, leaf and extra. Each child of a node is a node before it, or a leaf.
pub(crate) struct Bvh<L, X: Copy = ()> {
    lines: Pages<CacheLine>,
    node_count: usize,
    extras: Pages<MaybeUninit<X>>,
    topology: Arc<Topology>,
    bounds: Aabb,
    leaves: PhantomData<L>,
}

impl<L: Copy, X: Copy> Bvh<L, X> {
    /// Fits it to as many other primitives. An error changes nothing.
    pub(crate) fn refit(
        &mut self,
        primitives: &impl Primitives<Leaf = L, Extra = X>,
        build: &Build<'_>,
    ) -> Result<()> {
        let nodes = self.lines.as_mut_ptr().cast::<MaybeUninit<Node>>();
        // SAFETY: the lines have room for the nodes and then the leaves, and are aligned for both.
        let room = unsafe {
            let leaves = nodes.add(self.node_count).cast();
            Storage {
                nodes: slice::from_raw_parts_mut(nodes, self.node_count),
                leaves: slice::from_raw_parts_mut(leaves, self.extras.len()),
                extras: &mut self.extras,
            }
        };
        self.bounds = fit(&self.topology, room, primitives, build)?.bounds;
        Ok(())
    }

    /// A tree over at most [`super::MAX_PRIMITIVES`], in the shape of a `model` over as many, if there is one.
    pub(crate) fn build(
        primitives: &impl Primitives<Leaf = L, Extra = X>,
        model: Option<&Self>,
        build: &Build<'_>,
    ) -> Result<Self> {
        let topology = match model {
            Some(model) => model.topology.clone(),
            None => shared(super::build::topology(primitives, build)?)?,
        };
        let (node_count, leaf_count) = (topology.nodes(), topology.leaves());
        let node_bytes = node_count as u64 * size_of::<Node>() as u64;
        let leaf_bytes = leaf_count as u64 * size_of::<L>() as u64;
        if node_bytes.max(leaf_bytes) > Child::MAX_BYTES {
            refuse!(TooLarge: "the tree's nodes or leaves would take more than 64 GiB");
        }
        let lines = (node_bytes + leaf_bytes).div_ceil(size_of::<CacheLine>() as u64) as usize;
        let mut bvh = Self {
            lines: Pages::with_capacity(lines)?,
            node_count,
            extras: Pages::with_capacity(leaf_count)?,
            topology,
            bounds: Aabb::EMPTY,
            leaves: PhantomData,
        };
        // SAFETY: neither kind of item needs to be initialised.
        unsafe {
            bvh.lines.set_len(lines);
            bvh.extras.set_len(leaf_count);
        }
        bvh.refit(primitives, build)?;
        Ok(bvh)
    }

    /// How many primitives it was built over.
    pub(crate) fn count(&self) -> usize {
        self.topology.count
    }

    /// The union of its leaves' boxes, padded like any other.
    pub(crate) fn bounds(&self) -> Aabb {
        self.bounds.padded()
    }

    /// The memory that it keeps on the heap.
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.lines[..])
            + size_of_val(&self.extras[..])
            + shared_bytes::<Topology>()
            + self.topology.bytes()
    }

    /// `None` if it has no leaf.
    pub(crate) fn tree(&self) -> Option<Tree<'_, L>> {
        (!self.extras.is_empty()).then(|| Tree {
            base: self.base(),
            root: Child::ROOT,
            leaves: PhantomData,
        })
    }

    /// As [`Self::tree`], but a lone leaf is its own root, which only one ray's traversal allows.
    pub(crate) fn shortest_tree(&self) -> Option<Tree<'_, L>> {
        let mut tree = self.tree()?;
        if self.extras.len() == 1 {
            tree.root = Child(0);
        }
        Some(tree)
    }

    #[inline(always)]
    fn base(&self) -> NonNull<u8> {
        let nodes = NonNull::from(&self.lines[..]).cast::<Node>();
        // SAFETY: the lines start with that many nodes.
        unsafe { nodes.add(self.node_count) }.cast()
    }

    /// Children come before their parent.
    pub(super) fn nodes(&self) -> &[Node] {
        // SAFETY: the fit has written them.
        unsafe { slice::from_raw_parts(self.lines.as_ptr().cast(), self.node_count) }
    }

    /// The boxes in the root.
    pub(crate) fn top_boxes(&self) -> &Planes {
        &self.nodes()[self.node_count - 1].planes
    }

    /// [`Contents::flat`](super::Contents::flat) of all its primitives.
    pub(crate) fn flat(&self) -> u8 {
        let crossable = self.nodes()[self.node_count - 1].crossable;
        bits_of(8, |axes| crossable[axes] == 0) as u8
    }

    /// Every leaf, those with nothing to meet included.
    #[inline(always)]
    pub(crate) fn leaves(&self) -> &[L] {
        // SAFETY: the fit has written a leaf for each extra.
        unsafe { slice::from_raw_parts(self.base().as_ptr().cast(), self.extras.len()) }
    }

    /// In the order of [`Self::leaves`].
    #[inline(always)]
    pub(crate) fn extras(&self) -> &[X] {
        // SAFETY: the fit has written them.
        unsafe { slice::from_raw_parts(self.extras.as_ptr().cast(), self.extras.len()) }
    }

    pub(crate) fn topology(&self) -> &Topology {
        &self.topology
    }
}

/// A node or a leaf of a BVH that has leaves, and all below it.
pub(crate) struct Tree<'a, L> {
    pub(super) base: NonNull<u8>,
    pub(super) root: Child,
    pub(super) leaves: PhantomData<&'a [L]>,
}

// SAFETY: it is a shared reference to nodes and leaves.
unsafe impl<L: Sync> Send for Tree<'_, L> {}
// SAFETY: as above.
unsafe impl<L: Sync> Sync for Tree<'_, L> {}

/// A child is trusted, not checked, since a ray follows dozens. Only traversals can name one.
impl<'a, L> Tree<'a, L> {
    fn address(self, child: Child) -> *const u8 {
        let offset = child.0.cast_signed() as isize * Child::UNIT as isize;
        self.base.as_ptr().wrapping_offset(offset)
    }

    /// # Safety
    /// `child` is this tree's root or comes from one of its nodes, and is no leaf.
    #[inline(always)]
    pub(super) unsafe fn node(self, child: Child) -> &'a Node {
        // SAFETY: the fit wrote a node there.
        unsafe { &*self.address(child).cast() }
    }

    /// Panics if the root is a leaf, which that of a whole BVH never is.
    #[inline(always)]
    pub(super) fn root_node(self) -> &'a Node {
        assert!(!self.root.is_leaf());
        // SAFETY: it is the root, and no leaf.
        unsafe { self.node(self.root) }
    }

    /// # Safety
    /// `child` is this tree's root or comes from one of its nodes, and is a leaf.
    #[inline(always)]
    pub(super) unsafe fn leaf(self, child: Child) -> LeafRef<'a, L> {
        // SAFETY: the fit wrote a leaf there.
        let leaf = unsafe { &*self.address(child).cast() };
        LeafRef { leaf, child }
    }

    #[inline(always)]
    pub(crate) fn prefetch_root(self) {
        self.prefetch(self.root, 7);
    }

    /// Asks for the seven lines of a node, or the five of a leaf of triangles, with no branch.
    #[inline(always)]
    pub(super) fn prefetch_whole(self, child: Child) {
        let rest = select_unpredictable(child.is_leaf(), 0, (5 * 64 / Child::UNIT) as u32);
        self.prefetch(child, 5);
        self.prefetch(Child(child.0.wrapping_add(rest)), 2);
    }

    /// Asks for the first lines of a node or a leaf.
    #[inline(always)]
    pub(super) fn prefetch(self, child: Child, lines: usize) {
        for line in 0..lines {
            prefetch(self.address(child).wrapping_add(64 * line));
        }
    }
}

/// A node or a leaf, by its place in a tree. Nodes count back from the root.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Member {
    Node(usize),
    Leaf(usize),
}

impl Member {
    pub(crate) const ROOT: Self = Self::Node(0);

    pub(super) fn of<L>(child: Child) -> Self {
        match child.is_leaf() {
            true => Self::Leaf((child.0 / Child::leaf::<L>(1).0) as usize),
            false => Self::Node((!child.0 / Child::ROOT.0.wrapping_neg()) as usize),
        }
    }
}

/// A leaf that a traversal has reached.
pub(crate) struct LeafRef<'a, L> {
    leaf: &'a L,
    child: Child,
}

impl<'a, L> LeafRef<'a, L> {
    pub(crate) fn get(self) -> &'a L {
        self.leaf
    }

    /// Its place in [`Bvh::leaves`].
    pub(crate) fn index(self) -> u32 {
        self.child.0 / Child::leaf::<L>(1).0
    }
}

impl<L> Deref for LeafRef<'_, L> {
    type Target = L;

    fn deref(&self) -> &L {
        self.leaf
    }
}

/// The derived forms would ask the same of `L`.
macro_rules! copy {
    ($($view:ident)*) => {$(
        impl<L> Copy for $view<'_, L> {}

        impl<L> Clone for $view<'_, L> {
            fn clone(&self) -> Self {
                *self
            }
        }
    )*};
}

copy!(Tree LeafRef);
