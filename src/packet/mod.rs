//! The public packets of triangles, and rays against them.

mod calls;
mod filter;
mod layout;
mod shape;
mod single;
mod sweep;

pub(crate) use calls::{all, any, nearest, nearest_by_sweep, pack};
pub(crate) use layout::Width;
pub use layout::{Packet, Packet4, Packet4D, Packet8};
pub(crate) use single::nearest_in_one;
