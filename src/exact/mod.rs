//! Exact signs of determinants, and nothing else.

pub(crate) mod plane;
pub(crate) mod space;
pub(crate) mod wide;
