//! A hierarchy of boxes over a list of items, eight consecutive ones to a node.
//!
//! It holds no links. The items are level 0, and node `i` of a level has the children
//! `8 i..8 i + 8` of the level below.

pub(super) mod hilbert;
pub(super) mod rtree;

use super::geometry::{Bounds, Boxes, WIDTH};
use crate::error::check_count;
use crate::simd::{Isa, prefetch_all};
use crate::{Result, memory};

/// The most items that a tree holds.
const MAX_ITEMS: usize = u32::MAX as usize;
const MAX_HEIGHT: usize = height_over(MAX_ITEMS) as usize;

/// How many levels of nodes stand above so many items.
#[inline(always)]
const fn height_over(items: usize) -> u32 {
    let bits = usize::BITS - items.saturating_sub(1).leading_zeros();
    bits.div_ceil(WIDTH.ilog2())
}

/// A place in a hierarchy.
#[derive(Clone, Copy)]
pub(crate) struct NodeId {
    pub(crate) level: u32,
    pub(crate) index: usize,
}

impl NodeId {
    #[inline(always)]
    pub(crate) fn child(self, lane: usize) -> Self {
        let (level, index) = (self.level - 1, self.index * WIDTH + lane);
        Self { level, index }
    }
}

/// A depth-first walk to the items below a node, in order.
pub(crate) struct Walk {
    /// The node to look at next, if `pending` is 1; otherwise the first of its siblings.
    at: NodeId,
    /// A byte of siblings still to visit for each level, the current one lowest.
    pending: u128,
}

impl Walk {
    pub(crate) fn below(at: NodeId) -> Self {
        Self { at, pending: 1 }
    }

    /// The next item. `choose` gives a bit for each of a node's children that is worth a visit.
    #[inline(always)]
    pub(crate) fn next(&mut self, mut choose: impl FnMut(NodeId) -> u32) -> Option<usize> {
        while self.pending != 0 {
            let siblings = self.pending as u8;
            if siblings == 0 {
                self.pending >>= WIDTH;
                self.at.level += 1;
                self.at.index = self.at.index / WIDTH / WIDTH * WIDTH;
                continue;
            }
            self.pending &= self.pending - 1;
            let index = self.at.index + siblings.trailing_zeros() as usize;
            if self.at.level == 0 {
                return Some(index);
            }
            let node = NodeId { index, ..self.at };
            let chosen = choose(node);
            if chosen != 0 {
                self.pending = self.pending << WIDTH | u128::from(chosen);
                self.at = node.child(0);
            }
        }
        None
    }
}

/// What a small tree needs comes first, to share a cache line.
#[repr(C)]
pub(crate) struct BoxTree {
    pub(crate) bounds: Bounds,
    nodes: Vec<Boxes>,
    height: u32,
    /// Where in `nodes` each level starts, from level 1 up.
    offsets: [u32; MAX_HEIGHT],
}

impl BoxTree {
    pub(crate) fn new(mut items: impl ExactSizeIterator<Item = Bounds>) -> Result<Self> {
        let count = items.len();
        check_count(count, MAX_ITEMS, "items")?;
        let mut tree = Self::unstored(count, Bounds::EMPTY);
        let offsets = &mut tree.offsets[..tree.height as usize];
        let (mut total, mut in_level) = (0, count);
        for offset in &mut *offsets {
            *offset = total as u32;
            in_level = in_level.div_ceil(WIDTH);
            total += in_level;
        }
        if total == 0 {
            return Ok(Self::unstored(count, items.next().unwrap_or(Bounds::EMPTY)));
        }
        let mut nodes = memory::filled(Boxes::EMPTY, total)?;
        for (item, bounds) in items.enumerate() {
            nodes[item / WIDTH].set(item % WIDTH, bounds);
        }
        for pair in offsets.windows(2) {
            let (below, above) = (pair[0] as usize, pair[1] as usize);
            for child in 0..above - below {
                let bounds = nodes[below + child].union();
                nodes[above + child / WIDTH].set(child % WIDTH, bounds);
            }
        }
        (tree.bounds, tree.nodes) = (nodes[total - 1].union(), nodes);
        Ok(tree)
    }

    /// A tree over so many items that holds none of its nodes.
    #[inline(always)]
    pub(crate) fn unstored(count: usize, bounds: Bounds) -> Self {
        Self {
            bounds,
            nodes: Vec::new(),
            height: height_over(count),
            offsets: [0; MAX_HEIGHT],
        }
    }

    #[inline(always)]
    pub(crate) fn root(&self) -> NodeId {
        let level = self.height;
        NodeId { level, index: 0 }
    }

    pub(crate) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// Where a node above level 0 comes when they are counted level by level, from the bottom.
    pub(crate) fn position(&self, node: NodeId) -> usize {
        self.offsets[node.level as usize - 1] as usize + node.index
    }

    /// The boxes of the children of a node above level 0.
    #[inline(always)]
    pub(crate) fn children(&self, node: NodeId) -> &Boxes {
        &self.nodes[self.position(node)]
    }

    /// As [`Self::children`], or `None` if the nodes aren't stored.
    #[inline(always)]
    pub(crate) fn stored(&self, node: NodeId) -> Option<&Boxes> {
        self.nodes.get(self.position(node))
    }

    /// The box of one item, in a tree of several.
    #[inline(always)]
    pub(crate) fn item(&self, index: usize) -> Bounds {
        self.nodes[index / WIDTH].get(index % WIDTH)
    }

    #[inline(always)]
    pub(crate) fn prefetch_root(&self) {
        self.nodes.last().inspect(|root| prefetch_all(*root));
    }

    /// A walk for [`Self::next_meeting`].
    #[inline(always)]
    pub(crate) fn search(&self, query: &Bounds) -> Walk {
        let (at, pending) = (self.root(), self.bounds.meets(query).into());
        Walk { at, pending }
    }

    /// The next item whose box meets `query`.
    #[inline(always)]
    pub(crate) fn next_meeting<I: Isa>(&self, walk: &mut Walk, query: &Bounds) -> Option<usize> {
        walk.next(inlined!(|node| self.children(node).meeting::<I>(query)))
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        memory::held(&self.nodes)
    }
}
