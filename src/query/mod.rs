//! Rays through a mesh or a scene: each file here joins a traversal to the tests of `geometry`.
//!
//! Each kernel is compiled for two kinds of search, the nearest hit and any hit. Filters and lists are
//! made of those.

mod batch;
mod many;
mod single;
mod stream;
mod target;
mod tile;
mod walk;

pub(crate) use batch::{Answers, Batched, Rays, Slots};
pub(crate) use many::{any_many, nearest_many};
pub(crate) use single::{all, any, nearest, nearest_into};
pub(crate) use target::Filter;
