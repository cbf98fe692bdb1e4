//! An eight-wide bounding volume hierarchy (BVH). It sees only boxes, and knows no triangle.
//!
//! A build chooses the tree's *topology*: which primitives share a leaf, and which children share a
//! node. A *fit* then writes every leaf and box. So a refit is a build's last stage, run again.

mod aabb;
#[allow(unsafe_code)]
mod above;
mod assemble;
mod build;
#[allow(unsafe_code)]
mod line;
#[allow(unsafe_code)]
mod nearest;
mod node;
#[allow(unsafe_code)]
mod options;
#[allow(unsafe_code)]
mod pair;
#[allow(unsafe_code)]
mod path;
mod refit;
#[allow(unsafe_code)]
mod summary;
mod topology;
#[allow(unsafe_code)]
pub(crate) mod trace;
#[allow(unsafe_code)]
mod tree;
#[cfg(test)]
#[allow(unsafe_code)]
mod validate;

pub(crate) use aabb::Aabb;
pub(crate) use above::WAVE;
pub(crate) use nearest::{SEATS, Searches, Seeker};
pub(crate) use node::{Child, Node, Row, WIDE};
pub(crate) use options::chunks;
pub use options::{Build, Quality};
pub(crate) use pair::BoxMap;
pub(crate) use summary::ByChild;
pub(crate) use topology::MAX_DEPTH;
pub(crate) use tree::Bvh;

/// The most primitives in a tree.
pub(crate) const MAX_PRIMITIVES: usize = 200_000_000;

/// What a tree is built over. Primitives are numbered from 0.
pub(crate) trait Primitives: Sync {
    /// What the tree stores for each leaf. It is aligned to at most 64 bytes.
    type Leaf: Copy;
    /// The most primitives in a leaf: 1, 2 or 4.
    const LEAF_SIZE: usize;

    fn count(&self) -> usize;

    /// Where the primitives from `first` on lie. This only steers the build.
    fn place(&self, first: usize, places: &mut [Place]);

    /// Hints that these will soon be packed.
    fn prefetch(&self, _numbers: &[u32]) {}

    /// Takes the primitives of up to [`WIDE`] leaves, and puts each leaf in turn, with a true
    /// account of it.
    fn pack(&self, leaves: &[&[u32]], put: impl FnMut(Self::Leaf, Contents));
}

/// A primitive's place in a build.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    /// Finite, and within 2^62.
    pub(crate) bounds: Aabb,
    /// No query can meet it until a refit. Such primitives get a subtree of their own.
    pub(crate) idle: bool,
}

/// What lies in a leaf or below a node.
#[derive(Clone, Copy)]
pub(crate) struct Contents {
    /// Holds all of it, without padding. [`Aabb::EMPTY`] if there is nothing to meet.
    pub(crate) bounds: Aabb,
    /// Bit `axes` is set if each primitive is exactly flat on some axis of that set. 0 is safe.
    pub(crate) flat: u8,
    /// Twice the area of its surfaces, roughly. It puts the likeliest blockers first.
    pub(crate) cover: f64,
}

impl Contents {
    pub(crate) const NOTHING: Self = Self {
        bounds: Aabb::EMPTY,
        flat: !1,
        cover: 0.0,
    };

    #[inline(always)]
    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(other.bounds),
            flat: self.flat & other.flat,
            cover: self.cover + other.cover,
        }
    }
}
