//! Fast paths in rounded arithmetic. Each gives the exact answer, or none.

pub(super) mod convex;
mod rounded;
pub(super) mod small;
pub(super) mod winding;
