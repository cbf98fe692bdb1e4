//! A bounding volume hierarchy (BVH) with sixteen children a node. It sees only boxes, and is generic
//! in what a leaf holds.
//!
//! A build chooses the tree's *topology*: which primitives share a leaf, and which children share a
//! node. A *fit* then writes every leaf and box. So a refit is a build's last stage, run again.

mod aabb;
mod assemble;
mod build;
mod fit;
mod node;
mod primitives;
mod summary;
mod topology;
#[allow(unsafe_code)]
mod traverse;
#[allow(unsafe_code)]
mod tree;
#[cfg(test)]
mod validate;

pub(crate) use aabb::Aabb;
pub(crate) use node::WIDTH;
pub(crate) use primitives::{Contents, MAX_PRIMITIVES, Place, Primitives};
pub(crate) use summary::Summaries;
pub(crate) use traverse::*;
pub(crate) use tree::{Bvh, LeafRef, Member, Tree};
