//! Rays and points through a snapshot.

mod lane;
mod packet;
mod point;
mod ray;
mod user;

pub use packet::trace_packet;
pub use point::find_near;
pub use ray::{Call, trace_one};
pub use user::invoke_filter;
